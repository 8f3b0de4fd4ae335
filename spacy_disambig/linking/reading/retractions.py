"""Link only what stands after a correction within a turn: "buy the axe, no wait, the bow".

The turn is read again with spaces in the place of what was taken back, so every other word keeps its offsets.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import is_label
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.closeness import closest
from spacy_disambig.linking.reading.counts import with_count
from spacy_disambig.linking.reading.lists import reread
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.mentions.retractions import Retraction

_MOST = 3  # in a turn, since each has it read again
_COMPARED = 10  # candidates of each phrase


class Amendment(NamedTuple):
    """What a span takes over from the one that it replaces."""

    start: int  # an offset in the span
    noun: Word | None = None  # "the red key, I mean the blue one"
    quantity: int | None = None
    role: str = ""  # where its place in the sentence does not show it
    verb_start: int = -1  # of the command that it has that role in


Reading = tuple[Chunked, list[Span]]
Reader = Callable[[Chunked, Setting, Sequence[Amendment]], Reading]


def read_retracted(chunked: Chunked, retractions: list[Retraction], setting: Setting, read: Reader) -> Reading:
    """As `read`, of the words that stand."""
    text, amendments, dropped = chunked.text, list[Amendment](), set[int]()

    def read_text(changed: str) -> Reading:
        again = find_phrases(changed, setting.world.vocabulary, setting.language, chunked.hints)
        return read(again, setting, amendments)

    for n, said in enumerate(retractions[:_MOST]):
        parted = probe = _blanked(text, said.start, said.end, ";")
        for later in retractions[n + 1 :]:
            probe = _blanked(probe, later.start, later.end, ";")
        reading, spans = read_text(probe)
        before = [frame for frame in reading.frames if frame.start < said.start]
        is_last = not any(word.start >= said.end and word.lex.role != Role.STOP for word in reading.words)
        is_new_command = any(not text[said.end : frame.start].strip() for frame in reading.frames[len(before) :])
        if is_new_command or is_last:
            if not (before and (said.cancels if is_last else said.is_sure)):
                continue
            if any(span.start >= said.end and span.phrase.pronoun not in ("", "speaker") for span in spans):
                text = parted  # "take the axe, no wait, drop *it*" still needs the axe
                dropped.add(before[-1].start)
            else:
                text = _blanked(text, before[-1].start, said.end)
        elif change := _replace_phrase(said, text, spans, setting):
            text = change[0]
            amendments.append(change[1])
    if text == chunked.text:
        return read(chunked, setting, ())
    reading, spans = read_text(text)
    spans = [
        span._replace(frame=None, role="") if span.frame and span.frame.start in dropped else span for span in spans
    ]
    return replace(
        reading, text=chunked.text, frames=[one for one in reading.frames if one.start not in dropped]
    ), spans


def _blanked(text: str, start: int, end: int, mark: str = "") -> str:
    return text[:start] + mark.ljust(end - start) + text[end:]


def _replace_phrase(said: Retraction, text: str, spans: list[Span], setting: Setting) -> tuple[str, Amendment] | None:
    """The text without the phrase that the next one replaces, if there is such a pair."""
    new = next((span for span in spans if span.start >= said.end), None)
    earlier = [span for span in _with_qualifiers(spans) if span.end <= said.start and not _is_fixed(span)]
    if new is None or not earlier or new.phrase.link in ("not", "except") or text[said.end : new.link_start].strip():
        return None
    rest = [word for word in new.phrase.clause.words if word.start >= new.end][:1]
    if new.phrase.pronoun not in ("", "he", "she") or any(_adds(word, setting) for word in rest):
        return None  # "I mean it", "sorry, the bow too"
    words, has_link = new.phrase.words, bool(new.phrase.link)
    counted = [span for span in earlier if span.phrase.count is not None]
    if counted and len(words) == 1 and is_cardinal(words[0]) and not new.phrase.determiner:
        old = counted[-1]  # "two ales, no wait, three"
        return _blanked(text, said.start, new.end), Amendment(old.start, quantity=words[0].lex.number)
    old = max(reversed(earlier), key=lambda span: _likeness(span, new))
    is_elliptic = _lacks_noun(new) and old.head is not None and not old.head.lex.role and old.names_something
    if not _replaces(new, old, said.is_sure, is_elliptic):
        return None
    amendment = Amendment(new.start, old.head if is_elliptic else None, old.phrase.count if is_elliptic else None)
    if not text[old.end : said.start].strip():
        return _blanked(text, old.link_start if has_link and old.phrase.link else old.start, said.end), amendment
    start = old.start if old.phrase.link in ("", "and") else old.link_start
    if old.frame is not None:
        amendment = amendment._replace(role=old.role, verb_start=old.frame.start)
    return _blanked(_blanked(text, start, old.end), said.start, said.end, "" if has_link else ";"), amendment


def _replaces(new: Span, old: Span, is_sure: bool, is_elliptic: bool) -> bool:
    if old.role and is_sure:
        return True
    if old.is_person != new.is_person:
        return False  # "open the door, sorry, Ada"
    if old.role:
        return new.names_something or bool(new.phrase.determiner) or is_elliptic
    # Outside a command, "I mean" mostly just goes on talking.
    after = next((word for word in new.phrase.clause.words if word.start >= new.end), None)
    ends_there = after is None or after.lex.role in (Role.STOP, Role.FILLER, Role.COMMA, Role.AND)
    are_things = old.names_something and not old.phrase.pronoun and (new.names_something or is_elliptic)
    return are_things and ends_there and (is_sure or is_elliptic)


def _with_qualifiers(spans: Sequence[Span]) -> Iterator[Span]:
    for span in spans:
        yield span
        yield from _with_qualifiers([inner for inner in span.qualifiers if inner.start > span.start])


def _is_fixed(span: Span) -> bool:
    """Nobody corrects "I" or "you", and what is rejected is taken back already."""
    return span.rejected or span.phrase.pronoun in ("speaker", "addressee")


def _adds(word: Word, setting: Setting) -> bool:
    return word.lex.role == Role.FILLER and word.lex.form in setting.language.replies["adding"]


def _lacks_noun(span: Span) -> bool:
    phrase = span.phrase
    if not phrase.words or (span.is_named_outright and not phrase.proform):
        return False
    return phrase.proform is not None or all(word.lex.tags[:1] == Pos.ADJECTIVE for word in phrase.words)


def _likeness(old: Span, new: Span) -> tuple[bool, ...]:
    """In "give the axe to Ada, no wait, the bow", the bow is more like the axe."""
    olds, news = ([row.profile for row in closest(span.table).first(_COMPARED)] for span in (old, new))
    return (
        bool(new.phrase.link) and old.phrase.link == new.phrase.link,
        old.is_person == new.is_person,
        any(a.heads & b.heads for a in olds for b in news),
        any(a.kinds & b.kinds for a in olds for b in news),
        not old.absorbed,
    )


def with_nouns(spans: list[Span], amendments: Sequence[Amendment], setting: Setting) -> list[Span]:
    """The spans, each with the noun and the count that it takes over."""
    for start, noun, count, *_ in amendments:
        for i in [i for i, span in enumerate(spans) if span.start <= start < span.end]:
            span = spans[i]
            if noun is not None:
                own = span.phrase.words
                leads = setting.language.grammar.head_first or all(map(is_label, own))
                words = [noun, *own] if leads else [*own, noun]
                span = reread(span, words, None, setting)
            if count is not None and (noun is None or span.phrase.count is None):
                span = with_count(span, count)
            spans = [*spans[:i], span, *spans[i + 1 :]]
    return spans


def with_roles(reading: Reading, amendments: Sequence[Amendment]) -> list[Span]:
    chunked, spans = reading
    for start, _, _, role, verb_start in amendments:
        frame = next((frame for frame in chunked.frames if frame.start == verb_start), None)
        if frame is not None:
            spans = [
                span._replace(frame=frame, role=role) if span.start <= start < span.end else span for span in spans
            ]
    return spans
