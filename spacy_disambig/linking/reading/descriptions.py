"""Read one phrase as words about another: "with a beard", "on the left", "of many colours", "that isn't red"."""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos
from spacy_disambig.lang.shape import is_position, noun_of
from spacy_disambig.linking.comparison.words import Said, apply_modifiers
from spacy_disambig.linking.match import Fit, Span, closest, least_unexplained
from spacy_disambig.linking.retrieval.lookup import Scope, look_up
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.table.groups import blank_fits, divide_by_words
from spacy_disambig.world.world import World


def describe(
    outer: Span,
    inner: Span,
    text: str,
    world: World,
    scope: Scope,
    names_another: bool = False,
    may_rule_out: bool = True,
) -> bool:
    """Narrow the outer phrase, if the inner one's words bear on its entities.

    Where those words name another thing, they count only for an entity that is on record as being with it: "the wall
    with engravings" is one thing, but "unlock chest with key" is two, even if the chest answers to "lock".
    """
    phrase = inner.phrase
    if not inner.words or phrase.proform or inner.qualifiers or (phrase.link == "in" and is_named(outer, world)):
        return False
    fits = _pool(inner, world, scope) if outer.open else outer.fits
    readings = corrected_readings(phrase.words, world, phrase.clause.prose)
    words = readings[0] if len(readings) == 1 and phrase.link != "named" else phrase.words
    mended = {word.text for word in words if word not in phrase.words}
    said = Said(words, world, is_name=phrase.link == "named")
    fits = divide_by_words(fits, words, world)
    trials = [
        Fit(fit.row) if names_another and not _has_landmark(fit.row, said) else apply_modifiers(Fit(fit.row), said)
        for fit in fits
    ]
    if _is_about_another_thing(inner, trials, world):
        return False
    if phrase.negated:
        is_on_record = any(trial.matched or trial.described or trial.conflict for trial in trials)
        trials = [_negated(trial, inner.quote(text)) for trial in trials] if is_on_record else []
    fits_some = any((trial.matched or trial.described) and not trial.conflict for trial in trials)
    contradicts_all = may_rule_out and bool(trials) and all(trial.conflict for trial in trials)
    is_placed = is_position(phrase.words, world.language) and phrase.clause.verb not in world.language.shifting_verbs
    may_be_another = inner.names_something and not (phrase.negated or (is_placed and not inner.names_a_thing))
    if not fits_some and (not contradicts_all or outer.open or may_be_another):
        return False
    kept = [_combine(fit, trial, mended) for fit, trial in zip(fits, trials, strict=True) if not trial.conflict]
    outer.narrow(least_unexplained(kept), f'"{inner.quote(text)}" is not true of it')
    outer.open, inner.absorbed = False, True
    outer.start, outer.end = min(outer.start, inner.start), max(outer.end, phrase.end)
    outer.attributes.append((inner.link_start, phrase.end))
    outer.remarks.append(inner)
    return True


def _pool(inner: Span, world: World, scope: Scope) -> list[Fit]:
    """What "the one" may be, given the phrase after it."""
    if inner.phrase.negated and scope is not None:
        return blank_fits(scope, world)
    return [Fit(fit.row, group=fit.group) for fit in look_up(inner.phrase.words, None, world, scope).fits]


def _is_about_another_thing(inner: Span, trials: list[Fit], world: World) -> bool:
    """In "the ball on the big plinth", it is not the ball that is big."""
    phrase, noun = inner.phrase, noun_of(inner.phrase.words, world.language)
    modifiers = [word for word in phrase.words if word is not noun]
    if any(noun.text in trial.matched + trial.described for trial in trials):
        return False
    if phrase.link == "near" and not any(word.marked_as_name for word in phrase.words):
        return True
    tags = noun.lex.tags
    is_thing = Pos.THING in tags or (
        Pos.NOUN in tags and Pos.PLACE not in tags and phrase.link == "in" and bool(phrase.determiner)
    )
    is_strange = Pos.ROOM not in tags and all(noun.text in trial.unrecorded for trial in trials)
    return is_thing and is_strange and all(word.lex.tags[:1] == Pos.ADJECTIVE for word in modifiers)


def is_named(span: Span, world: World) -> bool:
    """A proper name needs no telling apart: "see Hamlet in Leeds"."""
    fits = closest(span.fits)
    return len(fits) == 1 and fits[0].whole and world.profiles[fits[0].row].proper


def _has_landmark(row: int, said: Said) -> bool:
    profile = said.world.profiles[row]
    return not said.keys.isdisjoint(profile.landmarks.union(profile.flags, *profile.attributes.values()))


def _negated(trial: Fit, quote: str) -> Fit:
    has_it = (trial.matched or trial.described) and not (trial.unrecorded or trial.conflict)
    return Fit(trial.row, conflict="has it") if has_it else Fit(trial.row, matched=(quote,))


def _combine(fit: Fit, trial: Fit, mended: set[str]) -> Fit:
    return replace(
        fit,
        tier="typo" if mended.difference(trial.unrecorded) else fit.tier,
        loose=fit.loose + trial.loose,
        matched=fit.matched + trial.matched,
        described=fit.described + trial.described,
        unrecorded=fit.unrecorded + trial.unrecorded,
    )
