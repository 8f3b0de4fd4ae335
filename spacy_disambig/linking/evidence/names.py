"""Evidence from the name scan. linking/scan/terms.py works it out, since the scan needs it to choose its spans."""

from spacy_disambig.linking.match import Term
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.scan.scanner import Scanned
from spacy_disambig.linking.scan.terms import DOUBTS, REASONS
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table


@feature("", Kind.SCANNED, levels=REASONS, doubts=DOUBTS)
def name_pieces(table: Table, span: Span, situation: Situation) -> Column[list[Term]]:
    return table.column(lambda row: list(origin.terms) if isinstance(origin := row.match.origin, Scanned) else None)
