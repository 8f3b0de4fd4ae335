"""Read phrases whose noun says next to nothing, or that have none: "the red thing", "beard, glasses"."""

from dataclasses import replace

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import stems
from spacy_disambig.linking.match import Fit, Span
from spacy_disambig.linking.retrieval.lookup import Scope, look_up
from spacy_disambig.linking.table.groups import blank_fits
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.world import World


def read_vague_nouns(spans: list[Span], world: World, scope: Scope, is_story: bool) -> list[Span]:
    vague = world.language.vague_nouns
    return [
        _read_vague_noun(span, world, scope, is_story)
        if (words := span.phrase.words) and noun_of(words, world.language).lex.key in vague
        else span
        for span in spans
    ]


def _read_vague_noun(span: Span, world: World, scope: Scope, is_story: bool) -> Span:
    """Such a noun does the work of "one", unless the world has a use for it. A story is too full of them."""
    phrase = span.phrase
    if phrase.proform or phrase.owner or phrase.possessor or phrase.quantifier:
        return span
    noun = noun_of(phrase.words, world.language)
    words = [word for word in phrase.words if word is not noun]
    if noun.lex.plural or noun.marked_as_name or world.having(noun.key):
        return span
    if scope is None and (
        is_story or phrase.clause.prose or phrase.determiner not in (Role.DEFINITE, Role.DEMONSTRATIVE)
    ):
        return span
    vague = Span(phrase, phrase.start, phrase.end, phrase.words, noun, open=not words, vague_noun=noun)
    if not words:
        return vague
    fits = look_up(words, None, world, scope).fits
    vague.fits = [fit for fit in fits if suits(noun, fit, world) and len(fit.matched) >= len(fit.unrecorded)]
    return vague if vague.fits else span


def settle_vague_noun(span: Span, world: World) -> None:
    """ "The guy in the market" is no stall. With nothing said of him, he is left to be read as a pronoun."""
    if span.vague_noun is not None:
        span.fits = [fit for fit in span.fits if suits(span.vague_noun, fit, world)]
        span.open = span.unknown = False


def fill_gendered(span: Span, world: World, scope: Scope) -> None:
    """With nobody mentioned yet, "the woman" is one of the women in scope."""
    noun = span.vague_noun
    if scope is not None and noun is not None and noun.key in world.language.gendered and not span.fits:
        span.fits = [fit for fit in blank_fits(scope, world) if suits(noun, fit, world)]
        span.phrase.pronoun = "" if span.fits else span.phrase.pronoun


def suits(noun: Word, fit: Fit, world: World) -> bool:
    language = world.language
    if noun.key in language.gendered:
        return world.entities[fit.row].pronoun == language.gendered[noun.key]
    return world.profiles[fit.row].person == (noun.key in language.person_types)


def _has_feature(profile: Profile, nouns: set[str]) -> bool:
    return not (nouns.isdisjoint(profile.flags) and nouns.isdisjoint(profile.attributes))


def read_bare_details(spans: list[Span], world: World, scope: Scope) -> None:
    """A turn that only lists what is true of something in scope describes it: "glasses, white beard", "facing left"."""
    if scope is None or not spans:
        return
    first = spans[0]
    phrase = first.phrase
    if (
        first.names_a_thing
        or phrase.proform
        or not phrase.words
        or phrase.clause.verb
        or phrase.clause.prose
        or (phrase.negated and not phrase.determiner_denies)
    ):
        return
    if phrase.clause.asks_which or phrase.clause.asks_whether or phrase.link not in ("", "with", "in", "facing"):
        return
    if any(span.is_named_outright for span in spans):
        return
    fits = look_up(phrase.words, None, world, scope).fits
    if phrase.determiner_denies:  # "no glasses"
        lacking = (row for row in scope if world.profiles[row].flags.get(phrase.words[0].key) is False)
        fits = [Fit(row, matched=(phrase.words[0].text,)) for row in lacking if len(phrase.words) == 1]
    elif phrase.link != "facing":  # any other value may well be an answer about something else: "in Leeds"
        nouns = set().union(*(stems(word, world.language) for word in phrase.words))
        fits = [fit for fit in fits if _has_feature(world.profiles[fit.row], nouns)]
    noun = noun_of(phrase.words, world.language)
    adjectives = {word.text for word in phrase.words if word is not noun and word.lex.tags[:1] == Pos.ADJECTIVE}
    if fits := [fit for fit in fits if adjectives.issuperset(fit.unrecorded)]:
        start = first.link_start
        plain = replace(phrase, link="", determiner="", negated=False, one_of=True)  # "glasses" is no set
        spans[0] = Span(plain, start, phrase.end, phrase.words, noun, fits)
