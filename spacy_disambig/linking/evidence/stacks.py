"""Evidence from a count: "drop 5 potions" is about a stack that has so many."""

from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.listing import LISTED
from spacy_disambig.linking.table.table import Column, Table


def has_stacks(table: Table) -> bool:
    """Among thousands the first hundred must do, since the index knows nothing of stacks."""
    return any(row.entity.quantity is not None for row in table.first(LISTED))


@feature("there are fewer than {} of it", Kind.THIRD_PERSON, Needs.RIVALS, weight=-2.0)
def too_small_a_stack(table: Table, span: Span, situation: Situation) -> Column[tuple[float, int]] | None:
    """Only beside one that is large enough. Whether a stack will do is otherwise for the game to say."""
    count = span.phrase.count
    if not span.from_stack or count is None or table.size > LISTED:
        return None
    singles = table.tally(lambda row: row.entity.quantity is None)[True]  # they may make up the count together
    enough = table.where(
        lambda row: (singles if row.entity.quantity is None else row.entity.quantity) >= count
    ).indexes()
    return table.column(lambda row: None if row.is_among(enough) else (1.0, count)) if enough else None
