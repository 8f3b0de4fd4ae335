"""Evidence from who holds a thing."""

from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table


@feature("is only carried there", Kind.PHRASE, Needs.RIVALS, weight=-2.5)
def carried_there(table: Table, span: Span, situation: Situation) -> Column[bool] | None:
    """ "The flask in the cellar" is rather the one that lies there than the one that somebody there has."""
    places = (inner for inner in span.qualifiers if inner.phrase.link in ("in", "of") and not inner.phrase.negated)
    if span.many or not any(inner.table.all(lambda row: row.has_place_type) for inner in places):
        return None
    return None if table.all(lambda row: row.is_carried) else table.column(lambda row: row.is_carried)
