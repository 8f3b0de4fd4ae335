"""Constraints that need only the scope, and how the words compare with each candidate."""

from spacy_disambig.linking.match import Code, HeadMatch
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.table import Mask, Table

NOT_IN_SCOPE = Code("not_in_scope", "outside the scope", is_near_miss=False)
_EXPLAINS_LESS = Code("explains_less", "another explains more of the words", is_near_miss=False)


@constraint(Stage.SCOPE)
def out_of_scope(table: Table, span: Span, setting: Setting) -> Mask | None:
    scope = setting.scope
    return None if scope is None else table.mask(lambda row: not row.is_among(scope), NOT_IN_SCOPE)


@constraint(Stage.WORDS)
def contradicted(table: Table, span: Span, setting: Setting) -> Mask:
    """Another colour, number, owner or place. The comparison gives the code."""
    return table.column(lambda row: row.match.conflict)


@constraint(Stage.COVERAGE)
def explains_less(table: Table, span: Span, setting: Setting) -> Mask | None:
    """One that all the words are true of shuts out those for which some are merely not on record.

    Then one that has the head as its noun shuts out those that it only describes.
    """
    if table.only:
        return None
    least, head = min([(match.unexplained, match.head) for match in table.matches])
    weakest = max(head, HeadMatch.NOUN)
    return table.mask(lambda row: row.match.unexplained > least or row.match.head > weakest, _EXPLAINS_LESS)
