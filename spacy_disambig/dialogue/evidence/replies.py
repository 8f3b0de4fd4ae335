"""Evidence from a reply that picks outright. linking/evidence/claims.py weighs one that only describes."""

from spacy_disambig.dialogue.replies.question import Picked
from spacy_disambig.linking.explanations import Quoted
from spacy_disambig.linking.registry import Kind, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Column, Table


@feature(lambda strength, picked: f"picked by {picked.how or Quoted(picked.words)}", Kind.REPLY)
def answers(table: Table, span: Span, situation: Situation) -> Column[tuple[float, Picked]]:
    return table.column(lambda row: (1, origin) if isinstance(origin := row.match.origin, Picked) else None)
