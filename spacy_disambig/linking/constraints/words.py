"""Constraints that need only the scope, and how the words compare with each candidate."""

from spacy_disambig.linking.match import Code, HeadMatch
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Mask, Table

NOT_IN_SCOPE = Code("not_in_scope", "outside the scope", is_near_miss=False)
_EXPLAINS_LESS = Code("explains_less", "another explains more of the words", is_near_miss=False)
_MOST_VARIANTS = 200  # among more, reading each one's names would be slow, and there is a question anyway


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

    Then one that has the head as its noun shuts out those that it only describes. But where the noun is
    only guessed at, amid a title, several words mean all that have them: "Tern lip balm", for "Tern Lip Balm Orange 4g"
    and "Tern Lip Balm Cherry 4g".
    """
    if table.only:
        return None
    least, head = min([(match.unexplained, match.head) for match in table.matches])
    weakest = max(head, HeadMatch.NOUN)
    may_be_variants = len(span.words) > 1 and head == HeadMatch.NOUN and table.size <= _MOST_VARIANTS
    if may_be_variants and any(match.head > weakest for match in table.matches):
        key = span.head.key if span.head else ""
        if not table.any(lambda row: row.match.unexplained == least and _is_surely_its_noun(key, row)):
            weakest = HeadMatch.MODIFIER
    return table.mask(lambda row: row.match.unexplained > least or row.match.head > weakest, _EXPLAINS_LESS)


def _is_surely_its_noun(key: str, row: Row) -> bool:
    profile = row.profile
    if row.match.head > HeadMatch.NOUN:
        return False
    if key in profile.kinds or profile.person or not profile.proper:
        return True
    return any(name.head == key for names in profile.names.values() for name in names)
