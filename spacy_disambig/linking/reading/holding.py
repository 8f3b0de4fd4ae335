"""Hold who carries a thing against its candidates: "the flask *I am holding*", "the key *that Mott has*"."""

from collections.abc import Set
from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.further import compare_further, hold_against
from spacy_disambig.linking.comparison.preferences import is_held, wants_held
from spacy_disambig.linking.comparison.states import state_of
from spacy_disambig.linking.match import NOT_TRUE, Match
from spacy_disambig.linking.reading.holders import holders_named, keep_holding
from spacy_disambig.linking.retrieval.nounless import everything_inside
from spacy_disambig.linking.retrieval.wholes import fill_everything
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.joins import Relation, join
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.holding import BEFORE_VERB
from spacy_disambig.world.reach import Link

_IS_HELD_BY: Relation = ((Link.HOLDERS, Link.ITSELF),)

_FURTHEST_VERB = 200  # characters after its subject


def holder_called(pronoun: Word, setting: Setting) -> str | None:
    """ "You" is the speaker where nobody else is addressed: our questions say so, and people repeat their words."""
    kind = setting.language.pronouns.get(pronoun.lex.form)
    people = {"speaker": [setting.speaker], "addressee": [setting.addressee, setting.speaker]}.get(kind or "", [])
    return next((person for person in people if person in setting.world.rows), None)


def attach_holder(outer: Span, inner: Span, text: str, setting: Setting) -> tuple[Span, Span]:
    """Both spans, as they then stand."""
    states, phrase = setting.language.states, inner.phrase
    clause = _words_of_clause(inner, states.holding_cues)
    forms = {text for word in clause for text in (word.lex.form, word.key)}
    end = max(inner.end, *(word.end for word in clause))
    is_negated = any(word.lex.role == Role.NOT for word in clause) or not forms.isdisjoint(
        setting.language.negating_helpers
    )
    if phrase.pronoun in ("he", "she", "they") and not (is_negated or outer.possessor):
        return outer._replace(possessor=inner, end=end), inner._replace(absorbed=True)  # the dialogue knows who
    holders = _holders(inner, setting)
    if not holders:
        return outer, inner
    if outer.open and not is_negated:
        outer = outer._replace(table=everything_inside(holders, [], setting), open=False)
    holds = join(setting.world, outer.table, _IS_HELD_BY, holders)
    held = frozenset[int]().union(*holds.values())
    is_loose = not forms.isdisjoint(states.having)
    if is_loose and not held:
        return outer, inner
    quote, is_worn = text[phrase.link_start : end].strip(), not forms.isdisjoint(states.wearing)

    def is_so(row: Row) -> bool:
        return row.is_among(held) and not (is_worn and state_of(row, "worn") is False)

    def compare(row: Row) -> Match:
        if is_so(row) != is_negated:
            return row.match.with_matched(quote)
        is_unknown = not (held or row.is_placed or row.is_part)
        return row.match.with_unrecorded(quote) if is_unknown else row.match.with_conflict(NOT_TRUE.about(quote))

    outer = compare_further(outer, setting, compare)._replace(end=end)
    if is_worn and not is_negated and outer.table.any(lambda row: state_of(row, "worn")):
        outer = hold_against(outer, setting, lambda row: state_of(row, "worn"), NOT_TRUE.about(quote))
    if phrase.pronoun:
        return outer, inner._replace(absorbed=True)
    inner = keep_holding(inner._replace(table=holders, holds=holds, absorbed=True), frozenset(holds), setting)
    return outer._replace(qualifiers=(inner, *outer.qualifiers)), inner


def read_ground(spans: list[Span], text: str, setting: Setting) -> list[Span]:
    """ "The sword on the floor" is one that nobody holds. In "drop the sword on the floor", that is where it goes."""
    ground, spans = setting.language.actions.ground, spans[:]
    for i, inner in enumerate(spans):
        words = inner.phrase.words
        if i and len(words) == 1 and words[0].key in ground and _says_where_it_lies(spans[i - 1], inner, setting):
            outer = _lying(spans[i - 1], text[inner.link_start : inner.phrase.end], setting)
            absorbed = inner._replace(table=EMPTY, absorbed=True, phrase=replace(inner.phrase, link=""))
            spans[i - 1], spans[i] = outer._replace(end=inner.phrase.end), absorbed
    return spans


def _says_where_it_lies(outer: Span, inner: Span, setting: Setting) -> bool:
    phrase, language = inner.phrase, setting.language
    if phrase.link not in ("in", "from", "of") or not phrase.attaches or phrase.negated or phrase.predicate:
        return False
    if any(match.whole for match in inner.table.matches) or phrase.determiner not in ("", Role.DEFINITE):
        return False
    is_placing = phrase.clause.verb in language.placing_verbs or phrase.clause.verb in language.shifting_verbs
    is_goal = phrase.link == "in" and (is_placing or bool(wants_held(outer, setting)))
    return not is_goal and bool(setting.world.vocabulary.bearers) and (bool(outer.table) or outer.is_everything)


def _lying(span: Span, quote: str, setting: Setting) -> Span:
    """Rather right in the place than on a table there, though the record may not say what is on the floor."""
    place = {setting.location or ""}

    def is_loose(row: Row) -> bool:
        return not (row.is_borne or is_held(row, setting))

    if span.is_everything:
        span = fill_everything(span, setting)
    span = hold_against(span, setting, is_loose, NOT_TRUE.about(quote), quote)
    if span.table.any(lambda row: row.leads_to(Link.LOCATION, place)):
        return hold_against(span, setting, lambda row: row.leads_to(Link.LOCATION, place), NOT_TRUE.about(quote))
    return span


def _holders(inner: Span, setting: Setting) -> Table:
    phrase, world = inner.phrase, setting.world
    if not (phrase.pronoun and phrase.proform):
        return holders_named(inner, setting).table
    holder = holder_called(phrase.proform, setting)
    return Table.of(world, [world.rows[holder]]) if holder else EMPTY


def _words_of_clause(holder: Span, cues: Set[str]) -> list[Word]:
    """From its link to its verb, which may follow it."""
    phrase = holder.phrase
    words = phrase.clause.words_between(phrase.link_start, phrase.end + _FURTHEST_VERB)
    count = sum(word.start < phrase.end for word in words)
    for i, word in enumerate(words[count:], count):
        if word.lex.form in cues or word.key in cues:
            count = i + 1
        elif word.lex.role not in BEFORE_VERB:
            break
    return words[:count]
