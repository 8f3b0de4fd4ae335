"""Evidence about those that a relation gives: "the mayor's daughter"."""

from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.retrieval.relatives import Fit, Related
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table


def _origins(table: Table) -> Column[Related]:
    return table.column(lambda row: origin if isinstance(origin := row.match.origin, Related) else None)


@feature('a relation makes it their "{}"', Kind.PHRASE, Needs.RELATIONS, weight=2.4)
def relative(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]]:
    return _origins(table).map(lambda origin: (1, origin.noun))


@feature('"{}" is only near to the relation on record', Kind.PHRASE, Needs.RELATIONS, weight=-1.0)
def near_relation(table: Table, span: Span, situation: Situation) -> Column[tuple[float, str]]:
    return _origins(table).map(lambda origin: (1, origin.noun) if origin.fit > Fit.SURE else None)


@feature("its owner is less likely meant than a rival's", Kind.PHRASE, Needs.RIVALS | Needs.RELATIONS, weight=-1.0)
def unlikely_owner(table: Table, span: Span, situation: Situation) -> Column[float]:
    """ "The smith's daughter" is that of the smith who is here, wherever she is herself."""
    return _origins(table).map(lambda origin: origin.doubt)
