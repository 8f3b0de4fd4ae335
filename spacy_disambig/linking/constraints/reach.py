"""What is hidden or shut in: a command does not reach it, and no question or candidate gives it away."""

from collections.abc import Callable

from spacy_disambig.lang.actions import defaults
from spacy_disambig.lang.flags import Role
from spacy_disambig.linking.comparison.preferences import action_of
from spacy_disambig.linking.comparison.states import state_of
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
    frame = span.frame
    if frame is None:
        return setting.surroundings
    seen = setting.surroundings | frame.opened
    if frame.after_open_it and isinstance(setting, Situation):
        world, pronouns = setting.world, [one for one in setting.history.antecedents if one.way in ("it", "they")]
        rows = world.rows_of(pronouns[-1].entities if pronouns else ())
        return seen.union(row for row in rows if not state_of(Row(world, row), "locked"))
    return seen


def _is_decided(span: Span, setting: Setting) -> bool:
    """In "open it and take the coin", what is within reach must wait until "it" is known."""
    is_early = span.frame is not None and span.frame.after_open_it and not isinstance(setting, Situation)
    return needs_reach(span, setting) and not is_early


def keep_within_reach(span: Span, setting: Setting) -> Span:
    """A command for what is concealed names something that isn't there, and nothing concealed is a near miss."""
    if not setting.may_conceal or not span.table.nearest or (span.phrase.chosen and span.phrase.entity):
        return span
    seen, table = _seen(span, setting), span.table
    if _is_decided(span, setting) and (mask := table.mask(lambda row: row.is_concealed(seen), OUT_OF_REACH)):
        table = table.without(mask).as_missing()
    return span.with_table(table.with_misses(lambda row: not row.is_concealed(seen)))


@constraint(Stage.WORDS, Stage.QUALIFIED, Stage.CONTEXT)
def out_of_reach(table: Table, span: Span, setting: Setting) -> Mask | None:
    """For the candidates that come late: those of "all", of a pronoun, of a correction."""
    if span.frame is None or not _is_decided(span, setting):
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
    is_secret = _secrecy_test(span, situation)
    is_named = all(match.head <= HeadMatch.SECOND_NOUN and not match.needs_asking for match in table.matches)
    is_named = is_named and span.phrase.determiner != Role.INDEFINITE  # "is there a key here?"
    if is_named and (table.only or (span.many and not span.uncertain_set and table.all(is_secret))):
        return None
    return table.mask(is_secret, _SECRET)


def would_give_away(span: Span, situation: Situation) -> bool:
    """Whether a question about it would: "do you mean the ledger?"."""
    is_talk = situation.may_conceal and not span.phrase.pronoun and span.scene is None
    return is_talk and span.table.only is not None and _secrecy_test(span, situation)(span.table.only)


def _secrecy_test(span: Span, situation: Situation) -> Callable[[Row], bool]:
    seen = _seen(span, situation)
    return lambda row: row.is_concealed(seen) and not (situation.salience(row) or row.has_id_among(situation.known))
