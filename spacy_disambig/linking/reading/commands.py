"""Tell each span which verb takes it, and let the verb settle how the words around it are read."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from spacy_disambig.lang.actions import OPEN, UNLOCK, defaults
from spacy_disambig.linking.comparison.closeness import closest, explains_all, named_beyond_doubt
from spacy_disambig.linking.comparison.preferences import is_held, wants_held
from spacy_disambig.linking.comparison.relations import RELATIONS
from spacy_disambig.linking.comparison.states import state_of
from spacy_disambig.linking.reading.counts import with_count
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.joins import join
from spacy_disambig.linking.table.listing import LISTED
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.actions import direction_of
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.commands import read_commands
from spacy_disambig.mentions.offsets import covering
from spacy_disambig.mentions.phrase import Frame
from spacy_disambig.types import OBJECT

_END = attrgetter("end")


def with_commands(chunked: Chunked, spans: list[Span], setting: Setting) -> tuple[Chunked, list[Span]]:
    """One that turns out to be a particle or a direction names nothing."""
    if spans and spans[0].phrase.maybe_verb and len(spans[0].words) > 1 and setting.is_embodied:
        spans = [*_without_verb(spans[0], setting), *spans[1:]]
    frames, parts = read_commands(chunked, spans, setting.world)
    if not frames:
        return chunked, spans
    spans = spans[:]
    for i, (frame, role, start, count) in parts.items():
        span = spans[i] if count is None else with_count(spans[i], count)
        spans[i] = span._replace(frame=frame, role=role, start=start) if role else span.with_table(EMPTY)
    for i in parts:
        if i and spans[i].phrase.attaches and _is_apart(spans[i - 1], spans[i], setting):
            spans[i] = spans[i]._replace(phrase=replace(spans[i].phrase, attaches=False))
    if going := [frame for frame in frames if frame.direction]:
        is_going = covering(going)
        spans = [_as_direction(span, setting) if is_going(span.start) else span for span in spans]
    if len(frames) > 1 and setting.may_conceal:
        _note_opened(frames, spans)
    return chunked.with_frames(frames), spans


def with_frames(spans: list[Span], taken: Sequence[Span]) -> list[Span]:
    """A span that was read afresh, as "the smith's daughter" is, plays the part of the first that it covers."""

    def restore(span: Span) -> Span:
        at = bisect_right(taken, span.start, key=_END)
        old = taken[at] if at < len(taken) and taken[at].end <= span.end else None
        return span if old is None else span._replace(frame=old.frame, role=old.role)

    return [
        restore(span) if (span.words or span.waiting) and not (span.frame or span.absorbed) else span for span in spans
    ]


def _without_verb(span: Span, setting: Setting) -> list[Span]:
    """ "Light lantern" is a command, though the lantern's type is "light"."""
    phrase, first = span.phrase, span.words[0]
    if first is not phrase.words[0] or phrase.chosen or not span.table:
        return [span]
    is_verb = first.lex.form in setting.language.commands.verbs and span.head is not first
    if not is_verb or span.end < phrase.end or span.table.any(lambda row: first.key in row.profile.name_words):
        return [span]
    rest = phrase.words[1:]
    return read_phrase(replace(phrase, start=rest[0].start, words=rest, maybe_verb=False), setting)


def _is_apart(outer: Span, inner: Span, setting: Setting) -> bool:
    """The inner phrase is true of none of the outer's candidates, and need not be: "hit troll *with sword*"."""
    link, frame = inner.phrase.link, inner.frame
    if frame is None or outer.frame is not frame or link not in ("with", "in", "near") or inner.phrase.negated:
        return False
    if not (outer.table and explains_all(inner.table)):
        return False
    if link == "with":
        is_argument = inner.table.any(lambda row: is_held(row, setting))
    else:  # it says where something that is held is to go
        is_known = frame.action in setting.language.actions.names
        is_for_held = wants_held(outer, setting) if is_known else frame.verb not in setting.language.commands.verbs
        is_argument = bool(is_for_held) and outer.role == OBJECT and outer.table.any(lambda row: is_held(row, setting))
    named = named_beyond_doubt(outer.table)  # a person who is named needs no telling apart
    is_named = named is not None and named.profile.person and named.profile.proper and not outer.phrase.determiner
    if not (is_argument or (is_named and (link == "with" or frame.action in defaults().prefers))):
        return False
    return not join(setting.world, outer.table, RELATIONS[link], closest(inner.table))


def _as_direction(span: Span, setting: Setting) -> Span:
    """ "Go north" is not about the north door. An exit may be called just that, though."""
    if not direction_of(span.words, setting.language) or any(match.whole for match in span.table.matches):
        return span
    return span._replace(table=EMPTY, words=[], head=None, phrase=replace(span.phrase, words=[]))


def _note_opened(frames: list[Frame], spans: list[Span]) -> None:
    """In "open the box and take the coin", the coin will be within reach, unless the box stays locked."""
    opened, unlocked, named, opens_pronoun = frozenset[int](), frozenset[int](), EMPTY, False
    objects = defaultdict(list)  # by their frame's `id`
    for span in spans:
        if span.role == OBJECT:
            objects[id(span.frame)].append(span)
    for frame in frames:
        frame.opened, frame.after_open_it = opened, opens_pronoun
        for span in objects[id(frame)]:
            named = named if span.phrase.pronoun else closest(span.table)
            if frame.negated or frame.action not in (OPEN, UNLOCK) or named.size > LISTED:
                continue
            if frame.action == UNLOCK:
                unlocked |= named.indexes()
            else:
                opens_pronoun = opens_pronoun or (bool(span.phrase.pronoun) and not named)
                free = named.where(lambda row: not state_of(row, "locked")).indexes()
                opened |= free | (named.indexes() & unlocked)
