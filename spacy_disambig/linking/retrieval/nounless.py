"""Read phrases whose noun says next to nothing, or that have none: "the red thing", "beard, glasses"."""

from dataclasses import replace

from spacy_disambig.lang.shape import noun_of
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.attributes import stems
from spacy_disambig.linking.match import Fit, Reference
from spacy_disambig.linking.retrieval.lookup import Scope, look_up
from spacy_disambig.linking.table.groups import blank_fits
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.world import World


def read_vague_nouns(references: list[Reference], world: World, scope: Scope, is_story: bool) -> list[Reference]:
    vague = world.language.vague_nouns
    return [
        _read_vague_noun(reference, world, scope, is_story)
        if (words := reference.phrase.words) and noun_of(words, world.language).lex.key in vague
        else reference
        for reference in references
    ]


def _read_vague_noun(reference: Reference, world: World, scope: Scope, is_story: bool) -> Reference:
    """Such a noun does the work of "one", unless the world has a use for it. A story is too full of them."""
    phrase = reference.phrase
    if phrase.stand_in or phrase.owner or phrase.possessor or phrase.quantifier:
        return reference
    noun = noun_of(phrase.words, world.language)
    words = [word for word in phrase.words if word is not noun]
    if noun.lex.plural or noun.marked_as_name or world.having(noun.key):
        return reference
    if scope is None and (is_story or phrase.clause.prose or phrase.determiner not in ("definite", "demonstrative")):
        return reference
    vague = Reference(phrase, phrase.start, phrase.end, phrase.words, noun, open=not words, vague_noun=noun)
    if not words:
        return vague
    fits = look_up(words, None, world, scope).fits
    vague.fits = [fit for fit in fits if suits(noun, fit, world) and len(fit.matched) >= len(fit.unrecorded)]
    return vague if vague.fits else reference


def settle_vague_noun(reference: Reference, world: World) -> None:
    """ "The guy in the market" is no stall. With nothing said of him, he is left to be read as a pronoun."""
    if reference.vague_noun is not None:
        reference.fits = [fit for fit in reference.fits if suits(reference.vague_noun, fit, world)]
        reference.open = reference.unknown = False


def fill_gendered(reference: Reference, world: World, scope: Scope) -> None:
    """With nobody mentioned yet, "the woman" is one of the women in scope."""
    noun = reference.vague_noun
    if scope is not None and noun is not None and noun.key in world.language.gendered and not reference.fits:
        reference.fits = [fit for fit in blank_fits(scope, world) if suits(noun, fit, world)]
        reference.phrase.pronoun = "" if reference.fits else reference.phrase.pronoun


def suits(noun: Word, fit: Fit, world: World) -> bool:
    language = world.language
    if noun.key in language.gendered:
        return world.entities[fit.row].pronoun == language.gendered[noun.key]
    return world.profiles[fit.row].person == (noun.key in language.person_types)


def _has_feature(profile: Profile, nouns: set[str]) -> bool:
    return not (nouns.isdisjoint(profile.flags) and nouns.isdisjoint(profile.attributes))


def read_bare_details(references: list[Reference], world: World, scope: Scope) -> None:
    """A turn that only lists what is true of something in scope describes it: "glasses, white beard", "facing left"."""
    if scope is None or not references:
        return
    first = references[0]
    phrase = first.phrase
    if (
        first.names_a_thing
        or phrase.stand_in
        or not phrase.words
        or phrase.clause.verb
        or phrase.clause.prose
        or (phrase.negated and not phrase.determiner_denies)
    ):
        return
    if phrase.clause.asks_which or phrase.clause.asks_whether or phrase.link not in ("", "with", "in", "facing"):
        return
    if any(reference.is_named_outright for reference in references):
        return
    fits = look_up(phrase.words, None, world, scope).fits
    if phrase.determiner_denies:  # "no glasses"
        lacking = (row for row in scope if world.profiles[row].flags.get(phrase.words[0].key) is False)
        fits = [Fit(row, matched=(phrase.words[0].text,)) for row in lacking if len(phrase.words) == 1]
    elif phrase.link != "facing":  # any other value may well be an answer about something else: "in Leeds"
        nouns = set().union(*(stems(word, world.language) for word in phrase.words))
        fits = [fit for fit in fits if _has_feature(world.profiles[fit.row], nouns)]
    noun = noun_of(phrase.words, world.language)
    adjectives = {word.text for word in phrase.words if word is not noun and word.lex.tags[:1] == "a"}
    if fits := [fit for fit in fits if adjectives.issuperset(fit.unrecorded)]:
        start = first.link_start
        plain = replace(phrase, link="", determiner="", negated=False, one_of=True)  # "glasses" is no set
        references[0] = Reference(plain, start, phrase.end, phrase.words, noun, fits)
