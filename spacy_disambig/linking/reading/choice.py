"""Spans come from several sources, and may overlap. This picks the best set of them that don't."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from operator import attrgetter
from typing import Generic, TypeVar

from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.reading.learned import propose_learned
from spacy_disambig.linking.reading.names import propose_names
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.chunker import Chunked, find_phrases
from spacy_disambig.mentions.phrase import Phrase, Proposal
from spacy_disambig.mentions.sources import propose
from spacy_disambig.mentions.tagging import DETERMINERS

Item = TypeVar("Item")

_LINKED = 1e6  # a span that its source has linked beats any that is left to the words
_SCANNED = 1e3  # the scan proposes a name only where it is likely to beat the chunker
_CLOSING = ' \t\n.,;:!?"”)'
_PROPOSED = 0.5  # and where the words fit as well either way, a source's word counts


@dataclass(slots=True)
class Reading(Generic[Item]):
    start: int
    end: int
    merit: float
    item: Item


def best_readings(readings: Sequence[Reading[Item]]) -> list[Item]:
    """The items that don't overlap and have the most merit together, in the order of the text.

    Of equally good sets, the one with the earlier and then the longer reading wins.
    """
    if len(readings) < 2:
        return [reading.item for reading in readings if reading.merit > 0]
    ordered = sorted(readings, key=lambda reading: (reading.start, -reading.end))
    after = [bisect_left(ordered, reading.end, i + 1, key=attrgetter("start")) for i, reading in enumerate(ordered)]
    best = [0.0] * (len(ordered) + 1)  # from each reading on
    for i in reversed(range(len(ordered))):
        best[i] = max(ordered[i].merit + best[after[i]], best[i + 1])
    chosen, i = [], 0
    while i < len(ordered):
        is_taken = ordered[i].merit > 0 and ordered[i].merit + best[after[i]] >= best[i + 1]
        chosen += [ordered[i].item] if is_taken else []
        i = after[i] if is_taken else i + 1
    return chosen


def choose_spans(chunked: Chunked, setting: Setting) -> tuple[Chunked, list[Span]]:
    """Where another source beats the chunker, the turn is chunked again around its spans, to find their grammar."""
    readings: dict[int, list[Span]] = {}

    def read(phrase: Phrase) -> list[Span]:
        if id(phrase) not in readings:
            readings[id(phrase)] = read_phrase(phrase, setting)
        return readings[id(phrase)]

    chosen = []
    if names := list(propose_names(chunked, setting, read)):
        best = best_readings([Reading(name.start, name.end, merit, name) for name, merit in names])
        chosen = [Proposal(name.start, name.end, table=name.table()) for name in best]
    learned = propose_learned(chunked, setting.world)
    if (proposals := propose(chunked, setting.world)) or learned:
        # Labels have said what these words mean, which the scan could only guess.
        chosen = [name for name in chosen if not any(a.start <= name.start and name.end <= a.end for a in learned)]
        spans = [span for phrase in chunked.phrases for span in read(phrase)]
        rivals = [*_of_chunker(spans, setting), *(_of_proposal(proposal, chunked, setting) for proposal in proposals)]
        rivals += (Reading(name.start, name.end, _SCANNED, name) for name in chosen)
        rivals += (Reading(one.start, one.end, len(one.learned.split()) ** 2 + _PROPOSED, one) for one in learned)
        chosen = list(filter(None, best_readings(rivals)))
    if not chosen:
        return chunked, [span for phrase in chunked.phrases for span in read(phrase)]
    chosen.sort(key=attrgetter("start"))
    chunked = find_phrases(chunked.text, setting.world.vocabulary, setting.language, chunked.hints, chosen)
    return chunked, [span for phrase in chunked.phrases for span in read_phrase(phrase, setting)]


def _merit(span: Span) -> float:
    """How many words it accounts for, even by contradicting them. Squared, so that a name beats its parts."""
    content = sum(not word.lex.role for word in span.words)
    return max((max(content - len(match.unrecorded), 0) for match in span.table.nearest.matches), default=0) ** 2


def _of_chunker(spans: list[Span], setting: Setting) -> Iterator[Reading[Proposal | None]]:
    for span in spans:
        if span.words:
            yield Reading(span.words[0].start, span.words[-1].end, _merit(span), None)
        if span.phrase.owner is not None:
            yield from _of_chunker(read_phrase(span.phrase.owner, setting), setting)


def _of_proposal(proposal: Proposal, chunked: Chunked, setting: Setting) -> Reading[Proposal | None]:
    words = _words_in(proposal, chunked.words)
    if proposal.entity and (said := chunked.text[proposal.start : proposal.end].rstrip(_CLOSING)).strip():
        start, end = words[0].start if words else proposal.start, proposal.start + len(said)  # "C++" keeps its signs
        return Reading(start, end, _LINKED * max(len(words), 1), Proposal(start, end, proposal.entity))
    if not words:
        return Reading(proposal.start, proposal.end, 0, None)
    start, end = words[0].start, words[-1].end
    clause = chunked.clauses[bisect_right(chunked.clauses, start, key=lambda clause: clause.words[0].start) - 1]
    span = read_phrase(Phrase(clause, start, end, words), setting)[-1]
    # With function words inside, all but a whole name is better left to the chunker: "the key in the box".
    is_one_name = any(match.whole for match in span.table.nearest.matches) or not any(word.lex.role for word in words)
    merit = _merit(span) if is_one_name else 0
    is_padded = all(match.unrecorded for match in span.table.nearest.matches)  # a recogniser took in the verb
    return Reading(start, end, merit and merit + (-_PROPOSED if is_padded else _PROPOSED), Proposal(start, end))


def _words_in(proposal: Proposal, words: list[Word]) -> list[Word]:
    """Without marks, nor the determiners before it: those are for the chunker to read."""
    first = bisect_right(words, proposal.start, key=attrgetter("end"))
    inside = words[first : bisect_left(words, proposal.end, first, key=attrgetter("start"))]
    said = [word for word in inside if not is_mark(word)]
    return list(dropwhile(lambda word: word.lex.role in DETERMINERS, said)) or (said if proposal.entity else [])
