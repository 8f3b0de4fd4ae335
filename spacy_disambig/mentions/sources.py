"""Sources of spans, besides the chunker's noun phrases and pronouns.

A source is a function of the chunked turn and the world. It yields the spans that it proposes, and need not know of
any other: they may overlap, and linking/reading/choice.py picks among them by how well their words fit the world.
"""

from collections.abc import Callable, Iterable, Iterator

from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.phrase import Proposal
from spacy_disambig.world.world import World

Source = Callable[[Chunked, World], Iterable[Proposal]]

SOURCES: dict[str, Source] = {}

# The labels with which spaCy's models mark amounts and times. "Today" and "two" are seldom names.
_NUMERIC_LABELS = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})


def source(function: Source) -> Source:
    SOURCES[function.__name__] = function
    return function


def propose(chunked: Chunked, world: World) -> list[Proposal]:
    """Sorted, so that the order of the sources decides nothing."""
    proposals: set[Proposal] = set()
    for name, function in SOURCES.items():
        for proposal in function(chunked, world):
            if proposal.entity and proposal.entity not in world.rows:
                raise ValueError(f'The source {name} linked a span to "{proposal.entity}", which is not in the world.')
            proposals.add(proposal)
    return sorted(proposals)


@source
def callers_spans(chunked: Chunked, world: World) -> Iterator[Proposal]:
    """`doc.ents`, or the span groups of the `spans` setting. One whose id is an entity's is linked to it."""
    for span in chunked.hints.given:
        entity = next((found for found in span.ids if found in world.rows), "")
        if entity or span.label not in _NUMERIC_LABELS:
            yield Proposal(span.start, span.end, entity)
