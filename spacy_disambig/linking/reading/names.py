"""Set the name scan's reading of some words against the chunker's."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.pieces import SHORTEST_PART, Sort
from spacy_disambig.lang.words import Word, name_key
from spacy_disambig.linking.comparison.closeness import closest
from spacy_disambig.linking.learned import Observations, bundled_network
from spacy_disambig.linking.match import HeadMatch
from spacy_disambig.linking.reading.rivalry import observe_name, observe_rivals
from spacy_disambig.linking.scan.scanner import MARGIN, Name, scan
from spacy_disambig.linking.scan.starts import find_starts
from spacy_disambig.linking.scan.stretches import find_stretches
from spacy_disambig.linking.scan.titles import read_title
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.situation import Wording
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import POINTING, Phrase, Proposal
from spacy_disambig.mentions.tagging import LONGEST_REQUEST
from spacy_disambig.world.world import World

Reader = Callable[[Phrase], list[Span]]

_LONG = 5  # words; the chunker's reading of so long a name is slow, and seldom right
_COINED = 2.0  # log-odds
_WORTH_RANKING = 0.4  # the chance that the scan's reading is the better one
_START, _CAPITAL = attrgetter("start"), attrgetter("capital")


class Rival(NamedTuple):
    name: Name
    spans: list[Span]  # the chunker's, of the same words
    observations: Observations


def find_rivals(chunked: Chunked, setting: Setting, read: Reader) -> Iterator[Rival]:
    """The names among the words that the chunker has not settled. They may overlap."""
    world = setting.world
    if world.catalog.is_within(setting.scope):
        return  # a catalog's names have a reader of their own
    is_wide = not (len(chunked.words) > LONGEST_REQUEST or setting.is_open_ended or world.language.is_bare)
    if not (starts := find_starts(chunked, world, is_wide)):
        return
    phrases = [phrase for phrase in chunked.phrases_and_owners() if phrase.words]
    if not _is_mostly_capitals(chunked.words):
        starts -= _settled_words(phrases, starts, world, read, is_wide)
    if not starts:
        return
    phrases.sort(key=_first_offset)
    offsets, wording = list(map(_first_offset, phrases)), Wording(setting, chunked)
    for stretch in find_stretches(chunked, world, setting.scope, starts):
        for name in scan(stretch, setting.scope, starts):
            if starts.isdisjoint([word.start for piece in name.own for word in piece.words]) and name.is_plain:
                continue
            has_code = Sort.CODE in [piece.sort for piece in name.own]
            if world.language.is_bare and not has_code:
                continue  # with no lexicon, every word looks rare
            nearby = phrases[max(bisect_left(offsets, name.start) - 1, 0) : bisect_left(offsets, name.end)]
            beneath = [phrase for phrase in nearby if _overlaps(phrase.words, name)]
            if not _is_worth_reading(name, beneath, has_code):
                yield Rival(name, [], (*observe_name(name, beneath, wording), "unread"))
                continue
            spans = [span for phrase in beneath for span in read(phrase) if _overlaps(span.words, name)]
            if name.is_contradicted or (_adds_to(name, spans) and not _is_refuted(name, spans)):
                yield Rival(name, spans, observe_name(name, beneath, wording) + observe_rivals(name, spans))


def _settled_words(phrases: list[Phrase], starts: set[int], world: World, read: Reader, is_wide: bool) -> set[int]:
    """Their offsets. Only phrases that hold one of the starts are read."""
    settled: set[int] = set()
    for phrase in phrases:
        if not starts.isdisjoint(map(_START, phrase.words)) and _is_quick(phrase, world):
            for span in read(phrase):
                if _is_settled(span, is_wide):
                    settled.update(map(_START, span.words))
    return settled


def _adds_to(name: Name, spans: list[Span]) -> bool:
    """Whether it may say more than the chunker's spans do. The chunker knows more of everyday words than the scan."""
    if not name.is_marked and any(map(_needs_grammar, spans)):
        return False
    if not name.is_plain:
        return len(spans) != 1 or not _covers(spans[0], name) or _narrows(name, spans[0])
    if all(piece.sort == Sort.NUMBER and len(piece.key) < SHORTEST_PART for piece in name.own):
        return False
    if len(spans) > 1 and spans[0].names_a_thing and name.has("all_explained"):  # "rain jacket, olive, medium"
        return name.is_within_one_name
    is_understood = any(span.table and span.names_a_thing for span in spans)
    return not is_understood and name.is_unbroken and name.is_within_one_name


def _is_refuted(name: Name, spans: list[Span]) -> bool:
    """By the chunker's reading or by the words beside it. Nothing brings back what the words contradict."""
    if missing := [span for span in spans if span.is_missing]:
        if any(span.table.misses.any(lambda row: _contradicts(row, name)) for span in missing):
            return True
        if name.score < 0 and name.has("other_name"):
            return True  # both refuse it, and the chunker says so
    if name.drops_words and not _may_stand_apart(name, spans):
        return True
    if name.has("said_aside") and any(span.phrase.owner and span.is_named_outright for span in spans):
        return True  # the chunker knows more about owners
    return _is_a_modifier(name) or (name.is_a_guess and not name.has("all_explained"))


def _contradicts(row: Row, name: Name) -> bool:
    """The chunker has ruled the row out, for a reason that holds for the name too."""
    code = row.match.conflict
    if code is None or (code.words[1:] == ("name",) and not row.profile.person):  # the word is only strange
        return False
    if name.is_plain:
        return True
    is_unexplained = code.words and all(word.text != code.words[0] for piece in name.own for word in piece.words)
    return bool(is_unexplained) and row.is_among(name.leaders)


def _needs_grammar(span: Span) -> bool:
    """ "The blue one", "all the fans"."""
    return bool(span.phrase.proform or span.phrase.quantifier)


def _is_a_modifier(name: Name) -> bool:
    """One word carries no noun with it, unless it is a product's own: "wolf pelts" names no wolf."""
    last, profile = name.pieces[-1], name.best.spelt.profile
    if len(name.own) > 1 or last is name.own[0] or name.own[0].sort == Sort.CODE or name.has("all_explained"):
        return False
    return Pos.THING in last.word.lex.tags and (profile.person or name.has("whole_name") or not name.has_coined_word)


def _may_stand_apart(name: Name, spans: list[Span]) -> bool:
    """From the words beside it. "My Tern toaster" is no other Tern, and a slip needs them to bear it out."""
    is_cut = any(
        word.joined and name.start <= word.start <= name.end + 1 and word.end > name.end
        for span in spans
        for word in span.phrase.words
    )
    return not (is_cut or any(_only_modifies(name, span) for span in spans) or _is_a_slip(name) or name.is_only_traits)


def _is_a_slip(name: Name) -> bool:
    return len(name.own) == 1 and name.has("word_sounds_like")


def _only_modifies(name: Name, span: Span) -> bool:
    """ "The *bell* tower", "the *Harbour Guild* leader". With no determiner, two nouns of the world's may be a list."""
    last = span.phrase.words[-1]
    if last.start < name.end or last.lex.tags[:1] != Pos.NOUN or Pos.THING not in last.lex.tags:
        return False
    is_listed = last.key in name.stretch.world.vocabulary.heads and span.phrase.determiner not in POINTING
    return Pos.PERSON in last.lex.tags or (not is_listed and (name.is_plain or not name.own[-1].word.capital))


def _narrows(name: Name, span: Span) -> bool:
    if span.is_plural or (size := closest(span.table).size) < 2 or not name.has("all_explained"):
        return False
    leaders = name.leaders
    return len(leaders) < size and span.table.where(lambda row: row.is_among(leaders)).size == len(leaders)


def _covers(span: Span, name: Name) -> bool:
    is_around = span.start <= name.start and name.end <= span.end
    return is_around and (span.is_named_outright or (bool(span.table) and span.is_person))


def propose_names(chunked: Chunked, setting: Setting, read: Reader) -> Iterator[tuple[Name, float]]:
    """Those that may well be the better reading, each with the number of words that it is expected to explain."""
    if title := read_title(chunked, setting):
        yield title, len(title.own)
        return
    for name, _, observations in find_rivals(chunked, setting, read):
        if _is_absent(name) or (name.is_misheard and not name.drops_words):
            chance = 1.0
        else:
            chance = 1 / (1 + math.exp(-head_start(name) - bundled_network("reading").score(observations)))
        if chance >= _WORTH_RANKING:
            yield name, chance * len(name.own)


def head_start(name: Name) -> float:
    """The log-odds that the network corrects. For a rare word or a code, the scan's own fit says much already."""
    if name.is_plain:
        return 0
    is_sure = name.has("all_explained") and name.has_coined_word and not name.is_only_traits
    return min(max(name.score, _COINED * is_sure), MARGIN)


def _is_absent(name: Name) -> bool:
    """Its code or number contradicts, so no part of it may be linked either."""
    if name.drops_words or not name.is_contradicted:
        return False
    return name.is_unbroken and (len(name.own) > 1 or name.has("other_code"))


def _first_offset(phrase: Phrase) -> int:
    return phrase.words[0].start


def _is_mostly_capitals(words: list[Word]) -> bool:
    """Then it may be a listing, whose fragments are not worth the chunker's time."""
    return len(words) >= _LONG and 2 * sum(map(_CAPITAL, words)) > len(words)


def _is_quick(phrase: Phrase, world: World) -> bool:
    return len(phrase.words) < _LONG or bool(world.named(name_key(phrase.words)))


def _is_worth_reading(name: Name, phrases: list[Phrase], has_code: bool) -> bool:
    """The chunker is slow on a long name in a large catalog."""
    world = name.stretch.world
    if len(name.pieces) >= _LONG and (name.stretch.is_title or has_code):
        return any(len(one.words) > 1 and world.named(name_key(one.words)) for one in phrases)
    return not (has_code or name.drops_words) or all(_is_quick(phrase, world) for phrase in phrases)


def _overlaps(words: Sequence[Word], name: Name) -> bool:
    return bool(words) and words[0].start < name.end and name.start < words[-1].end


def _is_settled(span: Span, is_wide: bool) -> bool:
    """Every word is true of something that has the head as its noun, so the scan could add nothing."""
    if not span.words or not span.table:
        return False
    if not is_wide and len(span.phrase.words) == 1:
        return True  # one word leaves nothing to add up
    if (row := span.table.only) is not None:
        return row.match.head <= HeadMatch.NOUN and not row.match.unexplained
    table = closest(span.table)
    is_plain = table.only is not None or all(word.lex.tags and not word.marked_as_name for word in span.words)
    return is_plain and all(match.head <= HeadMatch.NOUN and not match.unexplained for match in table.matches)


def read_scanned(phrase: Phrase, found: Proposal, read: Reader) -> list[Span]:
    """Words before the name are part of it only if they describe."""
    before, own = phrase.words_around(found)
    head = next((word for word in reversed(own) if word.lex.tags[:1] == Pos.NOUN), own[-1])
    if all(word.lex.tags[:1] == Pos.ADJECTIVE for word in before):
        return [Span(phrase, phrase.start, phrase.end, phrase.words, head, found.table)]
    first, second = phrase.parted_at(found)
    return [*read(first), Span(second, second.start, second.end, own, head, found.table)]
