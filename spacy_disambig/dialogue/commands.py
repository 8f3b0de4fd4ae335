"""Write a turn's commands as users see them, each argument with the index of its mention."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.phrase import Frame
from spacy_disambig.types import Argument, Command, Mention

_START = attrgetter("start")


def write_commands(frames: Sequence[Frame], spans: Sequence[Span], mentions: Sequence[Mention]) -> tuple[Command, ...]:
    if not frames:
        return ()
    taken = sorted((mention.start, mention.end, i) for i, mention in enumerate(mentions) if mention.verb)
    by_start = {found[0]: at for at, found in enumerate(taken)}
    arguments: dict[int, list[Argument]] = {id(frame): [] for frame in frames}
    listed: set[int] = set()
    for span in spans:
        own = arguments.get(id(span.frame))
        if own is None or span.rejected or span.absorbed:
            continue
        at = by_start.get(span.start, bisect_right(taken, span.end - 1, key=lambda found: found[0]) - 1)
        if at >= 0 and taken[at][1] > span.start:
            start, end, index = taken[at]
            if index not in listed and (mentions[index].verb, mentions[index].role) == (span.verb, span.role):
                own.append(Argument(span.role, start, end, index))
                listed.add(index)
        elif span.phrase.link == "of" and own and own[-1].mention is None and own[-1].end + 1 == span.link_start:
            own[-1] = replace(own[-1], end=span.end)  # "a cup of tea"
        elif not own or own[-1].end <= span.start:
            own.append(Argument(span.role, span.start, span.end))
    return tuple([_write(frame, _with_extras(arguments[id(frame)], frame)) for frame in frames])


def _write(frame: Frame, arguments: tuple[Argument, ...]) -> Command:
    return Command(frame.verb, frame.negated, arguments, frame.action or frame.verb, frame.direction or None)


def _with_extras(arguments: list[Argument], frame: Frame) -> tuple[Argument, ...]:
    """Some of them turn out to be inside a mention."""
    if not frame.extras:
        return tuple(arguments)
    merged: list[Argument] = []
    for argument in sorted(arguments + frame.extras, key=_START):
        if not merged or merged[-1].end <= argument.start or argument.mention is not None:
            merged.append(argument)
    return tuple(merged)


def frames_beside(frames: Sequence[Frame], replies: Sequence[Mention]) -> list[Frame]:
    """A command that only frames a reply is no new one: "pull the green lever", "I'll take the second"."""
    if not replies:
        return []
    return [frame for frame in frames if not any(frame.start < one.end and one.start < frame.end for one in replies)]
