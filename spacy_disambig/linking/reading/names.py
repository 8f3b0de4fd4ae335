"""Set the name scan's reading of some words against the chunker's. It wins by explaining more of them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.pieces import Piece, Sort
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.closeness import closest
from spacy_disambig.linking.evidence.ordinary import may_be_ordinary
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.scan.scanner import Name, scan
from spacy_disambig.linking.scan.starts import find_starts
from spacy_disambig.linking.scan.stretches import find_stretches
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.linking.weights import preset
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Phrase, Proposal
from spacy_disambig.mentions.tagging import LONGEST_REQUEST
from spacy_disambig.world.world import World

Reader = Callable[[Phrase], list[Span]]

_LONG = 5  # words; the chunker's reading of so long a name is slow, and seldom right
_SEVERAL = 3
_BEYOND_THE_CHUNKER = ("respelt", "short_form", "word_sounds_like", "trait_as_noun")


def find_names(chunked: Chunked, setting: Setting, read: Reader) -> Iterator[Name]:
    """Those that would be a better reading than the chunker's, if their best candidate is likely enough."""
    world, settled = setting.world, set[int]()
    if world.catalog.is_within(setting.scope) or not (starts := find_starts(chunked, world)):
        return  # a catalog's names have a reader of their own
    phrases = sorted((phrase for phrase in chunked.phrases_and_owners() if phrase.words), key=_first_offset)
    is_story = len(chunked.words) > LONGEST_REQUEST
    for phrase in () if _is_mostly_capitals(chunked.words) else phrases:
        if _is_quick(phrase, world) and not starts.isdisjoint([word.start for word in phrase.words]):
            settled.update(word.start for span in read(phrase) if _is_settled(span, is_story) for word in span.words)
    for stretch in find_stretches(chunked, world, setting.scope, starts - settled) if starts - settled else ():
        for name in scan(stretch, setting.scope, preset()):
            first, last = (bisect_left(phrases, offset, key=_first_offset) for offset in (name.start, name.end))
            beneath = [one for one in phrases[max(first - 1, 0) : last] if _overlaps(one.words, name.start, name.end)]
            if _says_more(name, beneath, read):
                yield name


def _first_offset(phrase: Phrase) -> int:
    return phrase.words[0].start


def propose_names(chunked: Chunked, setting: Setting, read: Reader) -> list[Proposal]:
    """With a name whose code or number fits nothing, since no part of that should be linked either."""
    names = (name for name in find_names(chunked, setting, read) if name.is_likely or is_absent(name))
    return [Proposal(name.start, name.end, table=name.table()) for name in names]


def is_absent(name: Name) -> bool:
    has_code = _has_code(name.pieces)
    if name.stretch.is_title and (has_code or len(name.pieces) > _LONG):
        return True
    return name.is_contradicted and (has_code or len(name.explained) > 1)


def _is_mostly_capitals(words: list[Word]) -> bool:
    """Then it may be a listing, whose fragments are not worth the chunker's time."""
    return len(words) >= _LONG and 2 * sum([word.capital for word in words]) > len(words)


def _is_quick(phrase: Phrase, world: World) -> bool:
    return len(phrase.words) < _LONG or bool(world.named(name_key(phrase.words)))


def _overlaps(words: Sequence[Word], start: int, end: int) -> bool:
    return bool(words) and words[0].start < end and start < words[-1].end


def _is_settled(span: Span, is_story: bool) -> bool:
    if is_story and len(span.phrase.words) == 1 and span.table:
        return True  # one word leaves nothing to add up
    row = closest(span.table).only if span.words else None
    if row is None or row.match.unexplained:
        return False
    return row.match.head <= HeadMatch.NOUN and not _may_be_doubted(span)


def _may_be_doubted(span: Span) -> bool:
    """Several words that are only part of a name, with an everyday head. The fitted scan is the better judge."""
    return len(span.words) > 1 and may_be_ordinary(span) and not any(match.name for match in span.table.matches)


def _says_more(name: Name, phrases: list[Phrase], read: Reader) -> bool:
    pieces, explained, language = name.pieces, name.explained, name.stretch.world.language
    has_code, is_marked = _has_code(explained), any(piece.is_marked for piece in explained)
    if not explained or any(piece.key in language.denying_affixes and piece not in explained for piece in pieces):
        return False
    if language.is_bare and not has_code:
        return False  # with no lexicon, every word looks rare
    if not is_marked and not name.is_within_one_name:
        return False  # everyday words about a thing are the chunker's business
    if name.is_only_traits and not (has_code or name.has("trait_as_noun")):
        return False  # a town is not the inn that is in it
    if len(explained) == 1 and not has_code and not _may_stand_alone(name):
        return False
    world = name.stretch.world
    is_long = not all(_is_quick(phrase, world) for phrase in phrases)
    is_listing = (
        name.stretch.is_title and len(pieces) >= _LONG and not any(world.named(name_key(one.words)) for one in phrases)
    )
    if name.has("own_id") or is_listing or (is_long and has_code):
        return True
    spans = [span for phrase in phrases for span in read(phrase) if _overlaps(span.words, name.start, name.end)]
    leaders, tables = name.leaders, [closest(span.table) for span in spans if span.table]
    # A name that is said in full gives way only to a longer one, or to a model number.
    named = (table for table in tables if any(match.whole for match in table.matches))
    if not (has_code or name.is_within_one_name or all(_count_among(leaders, table) for table in named)):
        return False
    if not has_code and any(_is_named_in_full(table, leaders) for table in tables):
        return False  # it is found already
    understood = {word.start for span in spans for word in _understood(span)}
    if name.is_contradicted or any(word.start not in understood for piece in explained for word in piece.words):
        return True
    if not tables:
        return has_code or len(explained) >= _SEVERAL or (len(pieces) > 1 and name.has("all_explained"))
    if is_marked and len(spans) == 1 and _may_be_doubted(spans[0]) and tables[0].all(_is_proper):
        return _count_among(leaders, tables[0]) == tables[0].size
    if len(explained) == 1 and name.has("said_aside"):
        return False  # the chunker knows more about owners and places
    # The words are understood apart, and together they leave fewer.
    is_narrower = any(_count_among(leaders, table) == len(leaders) < table.size for table in tables)
    return (is_marked and is_narrower) or (has_code and len(tables) > 1 and name.is_unbroken)


def _may_stand_alone(name: Name) -> bool:
    """One word carries no others with it: "wolf pelts" names no wolf. An everyday one needs more than itself."""
    is_plain = name.explained[0].sort == Sort.WORD and not any(map(name.has, _BEYOND_THE_CHUNKER))
    return name.has("all_explained") and not (is_plain or name.has("misspelt"))  # the chunker mends typos


def _is_named_in_full(table: Table, leaders: frozenset[int]) -> bool:
    """By the chunker's reading, and with no number left over."""
    row = table.only
    if row is None or row.index not in leaders or row.match.name is None:
        return False
    return row.match.whole or (row.match.name.length > 2 and not any(map(str.isdigit, row.match.unrecorded)))


def _is_proper(row: Row) -> bool:
    return row.profile.proper


def _has_code(pieces: Sequence[Piece]) -> bool:
    return any(piece.sort == Sort.CODE for piece in pieces)


def _count_among(indexes: frozenset[int], table: Table) -> int:
    return table.where(lambda row: row.is_among(indexes)).size


def _understood(span: Span) -> list[Word]:
    """The words that are true of its best candidate, or of its nearest miss."""
    match = min(span.table.nearest.matches, key=lambda match: match.unexplained, default=None)
    if match is None:
        return []
    left = (*match.unrecorded, *match.described, *(match.conflict.words[:1] if match.conflict else ()))
    return [word for word in span.words if word.text not in left]


def read_scanned(phrase: Phrase, found: Proposal, read: Reader) -> list[Span]:
    """Words before the name are part of it only if they describe."""
    before, own = phrase.words_around(found)
    head = next((word for word in reversed(own) if word.lex.tags[:1] == Pos.NOUN), own[-1])
    if all(word.lex.tags[:1] == Pos.ADJECTIVE for word in before):
        return [Span(phrase, phrase.start, phrase.end, phrase.words, head, found.table)]
    first, second = phrase.parted_at(found)
    return [*read(first), Span(second, second.start, second.end, own, head, found.table)]
