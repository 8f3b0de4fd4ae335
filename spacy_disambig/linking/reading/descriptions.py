"""Read one phrase as words about another: "with a scar", "on the left", "of many colours", "that isn't red"."""

from spacy_disambig.lang.colours import COLOUR
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.shape import is_position, noun_of
from spacy_disambig.linking.comparison.closeness import has_proper_name
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.states import keys_for
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import BLANK, NOT_TRUE, Match
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.retrieval.lookup import look_up
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Table
from spacy_disambig.mentions.phrase import Phrase


def describe(
    outer: Span, inner: Span, text: str, setting: Setting, names_another: bool = False, may_rule_out: bool = True
) -> Span | None:
    """The outer span with the inner one as its last remark, if those words bear on its candidates.

    Where they name another thing, they count only for an entity that is on record as being with it: "the shield with
    rivets" is one thing, but "unlock chest with key" is two, even if the chest answers to "lock".
    """
    phrase, language = inner.phrase, setting.language
    if not inner.words or phrase.proform or phrase.entity or inner.qualifiers:
        return None
    is_variant = says_a_variant(phrase, language) and not outer.is_person
    if outer.phrase.entity or (phrase.link == "in" and has_proper_name(outer.table) and not is_variant):
        return None
    names_another = names_another and not is_variant
    table = _pool(inner, setting) if outer.open else outer.table
    readings = corrected_readings(phrase.words, setting.world, phrase.clause.prose)
    words = readings[0] if len(readings) == 1 and phrase.link != "named" else phrase.words
    before = phrase.clause.words_between(phrase.start, words[0].start) if phrase.count and phrase.link == "in" else []
    figures = [word for word in before if word.text.isdigit()]  # "the puzzle in 500 pieces" counts nothing
    is_name = phrase.link == "named" or bool(figures)
    said, quote = Said(figures + words, setting.world, is_name, phrase.negated), inner.quote(text)
    is_state = phrase.link == "is" and len(said.senses) == len(said.words)
    column = table.column(lambda row: compare_words(row, said) if not names_another or _is_with(row, said) else BLANK)
    trials = list(column.values)
    if _is_about_another_thing(inner, trials, language):
        return None
    if phrase.negated:
        is_on_record = any(trial.matched or trial.described or trial.conflict for trial in trials)
        trials = [_negated(trial, quote, is_state) for trial in trials] if is_on_record else []
    fits_some = any((trial.matched or trial.described) and not trial.conflict for trial in trials)
    contradicts_all = may_rule_out and bool(trials) and all(trial.conflict for trial in trials)
    is_placed = is_position(phrase.words, language) and phrase.clause.verb not in language.shifting_verbs
    only_describes = phrase.negated or is_variant or (is_placed and not inner.names_a_thing)
    may_be_another = inner.names_something and not only_describes
    # "The gate that is open" is not the closed one, whether or not the other's state is on record.
    rules_out_some = is_state and may_rule_out and not outer.open and any(trial.conflict for trial in trials)
    if not (fits_some or rules_out_some) and (not contradicts_all or outer.open or may_be_another):
        return None
    mended = {word.text for word in words if word not in phrase.words}

    def combine(match: Match, trial: Match) -> Match:
        trial = _negated(trial, quote, is_state) if phrase.negated else trial
        return match.with_conflict(NOT_TRUE.about(quote)) if trial.conflict else _combine(match, trial, mended)

    described = with_remark(outer, inner._replace(absorbed=True))._replace(
        table=table.revised(column, combine),
        open=False,
        start=min(outer.start, inner.start),
        end=max(outer.end, phrase.end),
        attributes=(*outer.attributes, (inner.link_start, phrase.end)),
    )
    return constrain(described, setting, Stage.WORDS, Stage.COVERAGE)


def with_remark(outer: Span, inner: Span) -> Span:
    """In place of an earlier reading of the same words."""
    return outer._replace(remarks=(*(remark for remark in outer.remarks if remark.start != inner.start), inner))


def says_a_variant(phrase: Phrase, language: Language) -> bool:
    """ "In dark red", "in XL", "size 9". One may pay in gold, so a colour that is a material too does not count."""
    if not 0 < len(phrase.words) <= 2 or phrase.determiner not in ("", Role.INDEFINITE):
        return False
    quantities, first, last = language.quantities, phrase.words[0], phrase.words[-1]
    if first.key in quantities.size_attributes and last is not first:
        return True
    if phrase.link != "in":
        return False
    if quantities.size(" ".join(word.text for word in phrase.words)):
        return True
    return not phrase.determiner and (language.contrasts.get(last.key) == {COLOUR} or last.key in quantities.colours)


def _pool(inner: Span, setting: Setting) -> Table:
    """What "the one" may be, given the phrase after it."""
    if inner.phrase.negated and setting.scope is not None:
        return Table.of(setting.world, setting.scope)
    pool = look_up(inner.phrase.words, None, setting).afresh()
    if inner.phrase.negated and (wanted := keys_for(Said(inner.phrase.words, setting.world), opposite=True)):
        return pool.plus(Table.having(setting.world, wanted))
    return pool


def _is_about_another_thing(inner: Span, trials: list[Match], language: Language) -> bool:
    """In "the ball on the big plinth", it is not the ball that is big."""
    phrase, noun = inner.phrase, noun_of(inner.phrase.words, language)
    modifiers = [word for word in phrase.words if word is not noun]
    if any(noun.text in trial.matched + trial.described for trial in trials):
        return False
    if phrase.link == "near" and not any(word.marked_as_name for word in phrase.words):
        return True
    tags = noun.lex.tags
    is_container = Pos.NOUN in tags and Pos.PLACE not in tags and phrase.link == "in" and bool(phrase.determiner)
    is_strange = Pos.ROOM not in tags and all(noun.text in trial.unrecorded for trial in trials)
    is_thing = Pos.THING in tags or is_container
    return is_thing and is_strange and all(word.lex.tags[:1] == Pos.ADJECTIVE for word in modifiers)


def _is_with(row: Row, said: Said) -> bool:
    profile = row.profile
    return any(key in profile.landmarks or key in profile.flags or profile.attributes_having(key) for key in said.keys)


def _negated(trial: Match, quote: str, is_state: bool) -> Match:
    """ "That isn't locked" suits what is on record as unlocked better than what has no lock."""
    has_it = (trial.matched or trial.described) and not (trial.unrecorded or trial.conflict)
    return Match(conflict=NOT_TRUE) if has_it else Match(matched=(quote,), loose=int(is_state and not trial.conflict))


def _combine(match: Match, trial: Match, mended: set[str]) -> Match:
    return match._replace(
        tier="typo" if mended.difference(trial.unrecorded) else match.tier,
        loose=match.loose + trial.loose,
        matched=match.matched + trial.matched,
        described=match.described + trial.described,
        unrecorded=match.unrecorded + trial.unrecorded,
    )
