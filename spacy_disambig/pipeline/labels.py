"""A label, and the mention that each of a turn's labels is about."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from spacy_disambig.types import Json, Mention, Status

LABEL_KEYS = ("status", "entities", "start", "end", "head", "modifiers", "kind", "verb", "role", "quantity")
OF_A_COMMAND = ("verb", "role", "quantity")


@dataclass(frozen=True, slots=True)
class Gold:
    """What one phrase should come to. None is for what the label leaves out."""

    status: Status
    entities: tuple[str, ...]
    start: int | None = None
    end: int | None = None
    head: str | None = None
    modifiers: tuple[str, ...] | None = None
    kind: str | None = None  # the row that it counts towards in a breakdown
    verb: str | None = None
    role: str | None = None
    quantity: int | None = None

    def to_dict(self) -> Json:
        values = {key: getattr(self, key) for key in LABEL_KEYS}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items() if v is not None}

    def is_met_by(self, mention: Mention) -> bool:
        return mention.status == self.status and set(mention.entities) == set(self.entities)

    def differences(self, mention: Mention) -> list[str]:
        """Which of its verb, role and quantity the mention does not have."""
        given = (key for key in OF_A_COMMAND if getattr(self, key) is not None)
        return [key for key in given if getattr(self, key) != getattr(mention, key)]


class Pair(NamedTuple):
    """With no mention, the label was missed. With no label, the link or question should not be there."""

    gold: Gold | None
    mention: Mention | None


def pair_labels(labels: Sequence[Gold], mentions: Sequence[Mention], partial: bool = False) -> list[Pair]:
    """Each label with its mention, then each link or question that no label accounts for.

    With `partial`, only some of a turn's phrases are labelled, so those are left out, unless `gold` is empty.
    A qualifier belongs to its mention and needs no label of its own. The mentions returned are the objects given.
    """
    labels = _regroup(labels, mentions)
    paired: dict[int, Mention] = {}
    _pair_by_place(labels, list(flatten(mentions)), paired)
    level = list(mentions)
    while level:  # a qualifier comes after its mention, so that a landmark never passes for the referent
        _pair_by_content(labels, level, paired)
        level = [inner for outer in level if _is_taken(outer, paired) for inner in outer.qualifiers]
    spare = [mention for mention in mentions if not _is_taken(mention, paired)]
    spare.sort(key=lambda mention: not mention.entities)
    for index, label in enumerate(labels):
        if spare and label.start is None and index not in paired:
            paired[index] = spare.pop(0)
    extra = [] if partial and labels else [mention for mention in spare if mention.entities]
    return [Pair(label, paired.get(index)) for index, label in enumerate(labels)] + [Pair(None, m) for m in extra]


def flatten(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Each mention, followed by its qualifiers."""
    for mention in mentions:
        yield mention
        yield from flatten(mention.qualifiers)


def _regroup(labels: Sequence[Gold], mentions: Sequence[Mention]) -> list[Gold]:
    """Without offsets, one label for a and b says the same as a label for each. Group them as the mentions do."""
    loose = [label for label in labels if label.start is None and label.status == "resolved" and label.head is None]
    wanted = {entity for label in loose for entity in label.entities}
    links = [mention for mention in mentions if mention.status == "resolved" and wanted.issuperset(mention.entities)]
    unmet = [label for label in loose if not any(map(label.is_met_by, flatten(mentions)))]
    spare = [link for link in links if not any(label.is_met_by(link) for label in labels)]
    if not unmet or {e for label in unmet for e in label.entities} != {e for link in spare for e in link.entities}:
        return list(labels)
    regrouped = [replace(unmet[0], entities=link.entities) for link in spare]
    return [label for label in labels if label not in unmet] + regrouped


def _pair_by_place(labels: list[Gold], mentions: list[Mention], paired: dict[int, Mention]) -> None:
    merits = [
        ((overlap, label.is_met_by(mention)), index, mention)
        for index, label in enumerate(labels)
        for mention in mentions
        if (overlap := _overlap(label, mention))
    ]
    _pair_best_first(merits, paired)


def _overlap(label: Gold, mention: Mention) -> float:
    """From 0 to 1. A label may cover a whole mention or only its head, but not just its qualifiers."""
    if label.start is None or label.end is None:
        return 0
    labelled, whole = set(range(label.start, label.end)), set(range(mention.start, mention.end))
    own = whole.difference(*(range(inner.start, inner.end) for inner in mention.qualifiers)) or whole
    if labelled.isdisjoint(own):
        return 0
    return max(len(labelled & span) / len(labelled | span) for span in (own, whole))


def _pair_by_content(labels: list[Gold], mentions: list[Mention], paired: dict[int, Mention]) -> None:
    merits = [
        (likeness, index, mention)
        for index, label in enumerate(labels)
        for mention in mentions
        if label.start is None and any(likeness := _likeness(label, mention))
    ]
    _pair_best_first(merits, paired)


def _likeness(label: Gold, mention: Mention) -> tuple[float, ...]:
    wanted = set(label.entities)
    return (
        label.is_met_by(mention),
        label.is_met_by(mention) and not label.differences(mention),
        label.head is not None and label.head.lower() == mention.head.lower(),
        not wanted.isdisjoint(mention.entities[:1]),
        not wanted.isdisjoint(mention.entities),
        any(candidate.id in wanted for candidate in mention.candidates),
    )


def _pair_best_first(merits: Sequence[tuple[tuple[float, ...], int, Mention]], paired: dict[int, Mention]) -> None:
    for _, index, mention in sorted(merits, key=lambda merit: merit[0], reverse=True):
        if index not in paired and not _is_taken(mention, paired):
            paired[index] = mention


def _is_taken(mention: Mention, paired: dict[int, Mention]) -> bool:
    return any(mention is taken for taken in paired.values())
