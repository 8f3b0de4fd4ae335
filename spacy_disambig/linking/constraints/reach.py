"""What is hidden or shut in: a command does not reach it, and no question or candidate gives it away."""

from spacy_disambig.lang.actions import defaults
from spacy_disambig.linking.comparison.preferences import action_of
from spacy_disambig.linking.match import Code, HeadMatch
from spacy_disambig.linking.registry import Stage, constraint
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Mask, Table
from spacy_disambig.types import OBJECT

OUT_OF_REACH = Code("out_of_reach", "is hidden or shut in", is_near_miss=False)
_SECRET = Code("secret", "is hidden or shut in, and has not come up", is_near_miss=False)


def needs_reach(span: Span, setting: Setting) -> bool:
    """ "Take the ledger" does. "Ask about the ledger" and "look for it" only talk of it."""
    if span.frame is None or not setting.may_conceal or action_of(span, setting) in defaults().remote:
        return False
    return span.role == OBJECT or span.role not in setting.language.actions.topical


def _seen(span: Span, setting: Setting) -> frozenset[int]:
    return setting.surroundings | span.frame.opened if span.frame else setting.surroundings


def keep_within_reach(span: Span, setting: Setting) -> Span:
    """A command for what is concealed names something that isn't there, and nothing concealed is a near miss."""
    if not setting.may_conceal or not span.table.nearest or (span.phrase.chosen and span.phrase.entity):
        return span
    seen, table = _seen(span, setting), span.table
    if needs_reach(span, setting) and (mask := table.mask(lambda row: row.is_concealed(seen), OUT_OF_REACH)):
        table = table.without(mask).as_missing()
    return span.with_table(table.with_misses(lambda row: not row.is_concealed(seen)))


@constraint(Stage.WORDS, Stage.QUALIFIED, Stage.CONTEXT)
def out_of_reach(table: Table, span: Span, setting: Setting) -> Mask | None:
    """For the candidates that come late: those of "all", of a pronoun, of a correction."""
    if not needs_reach(span, setting):
        return None
    seen = _seen(span, setting)
    if span.phrase.pronoun and not span.many and isinstance(setting, Situation):
        # Where the thing last talked of is out of reach, "take it" is not about the one before.
        latest = max(table.distinct(setting.salience))
        if latest and table.all(lambda row: setting.salience(row) < latest or row.is_concealed(seen)):
            return table.mask(lambda row: True, OUT_OF_REACH)
    return table.mask(lambda row: row.is_concealed(seen), OUT_OF_REACH)


@constraint()
def secret(table: Table, span: Span, situation: Situation) -> Mask | None:
    """Talk links what is concealed only where the words mean nothing else, or where it has come up or is known."""
    if not situation.may_conceal or span.phrase.pronoun or span.scene is not None or needs_reach(span, situation):
        return None
    if span.frame is not None and action_of(span, situation) in defaults().revealing:
        return None
    seen = _seen(span, situation)

    def is_secret(row: Row) -> bool:
        return row.is_concealed(seen) and not (situation.salience(row) or row.has_id_among(situation.known))

    is_named = all(match.head <= HeadMatch.SECOND_NOUN and not match.needs_asking for match in table.matches)
    if is_named and (table.only or (span.many and not span.uncertain_set and table.all(is_secret))):
        return None
    return table.mask(is_secret, _SECRET)
