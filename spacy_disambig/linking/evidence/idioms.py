"""Evidence that a word is only part of an idiom: "in order to" names no Order, and "off my chest" no chest."""

from spacy_disambig.lang.idioms import Idiom
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.retrieval.idioms import idiom_of, is_more_than_its_noun
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table

_MAY_BE_LITERAL = 0.2  # the doubt about a command, where no scope says that the thing is at hand


@feature('"{}" is an idiom', Kind.PHRASE | Kind.SCANNED, doubts=True, weight=-13.0)
def idiom(table: Table, span: Span, situation: Situation) -> Column[tuple[float, Idiom]] | None:
    """A command means "take a seat" literally, if a seat is at hand."""
    found = idiom_of(span, situation.language)
    if found is None:
        return None
    clause = span.phrase.clause
    may_be_literal = clause.imperative and not (found.is_fixed or clause.prose)

    def doubt(row: Row) -> float:
        if is_more_than_its_noun(row, found):
            return 0
        if may_be_literal and not (row.match.guess or (row.profile.proper and not row.match.whole)):
            return 0 if situation.is_scoped else _MAY_BE_LITERAL
        return 1

    return table.column(lambda row: (strength, found) if (strength := doubt(row)) else None)
