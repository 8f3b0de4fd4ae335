"""A concept's name means the concept by default, and a specific case of it where the context supports that more."""

from collections.abc import Callable

from spacy_disambig.linking.match import Code
from spacy_disambig.linking.registry import Kind, Needs, feature, measure_some
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table

UNSUPPORTED_CASE = Code("unsupported_case", "nothing points to this case of the concept", is_near_miss=False)
_SUPPORT = ("recent", "topic", "linked", "cue", "known", "here")  # the features that can point to a case


def is_supported_test(table: Table, span: Span, situation: Situation) -> Callable[[Row], bool | None]:
    """Whether a row has more support than its concept. None for one whose concept is no candidate."""
    concepts = table.where(lambda row: row.is_concept).ids()
    if not concepts:
        return lambda row: None
    kind = Kind.PRONOUN if span.phrase.pronoun else Kind.PHRASE
    measured = measure_some(_SUPPORT, span, situation, kind, situation.needs_met(table))
    theirs = {row.id: _support(row) for row in measured.where(lambda row: row.is_concept).first()}

    def is_ahead(row: Row) -> bool:
        concept = theirs.get(row.parent_concept or "")
        return concept is not None and any(value > concept.get(name, 0) for name, value in _support(row).items())

    supported = measured.where(lambda row: row.terms and is_ahead(row)).indexes()
    return lambda row: row.is_among(supported) if row.parent_concept in concepts else None


def _support(row: Row) -> dict[str, float]:
    return {term.feature: term.strength for term in row.terms}


@feature("the context points to this case of the concept", needs=Needs.RIVALS | Needs.CONCEPTS)
def specific(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    if not table.any(_concept_of):
        return None
    return table.column(is_supported_test(table, span, situation))


@feature("the concept in general", needs=Needs.CONCEPTS, singles_out=True)
def generic(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    if not table.any(lambda row: row.is_concept):
        return None
    is_supported = is_supported_test(table, span, situation)
    cases = table.plus(table.ruled_out(UNSUPPORTED_CASE))
    concepts = cases.distinct(_concept_of) - table.where(is_supported).distinct(_concept_of)
    return table.column(lambda row: row.is_concept and row.id in concepts)


def _concept_of(row: Row) -> str | None:
    return row.parent_concept
