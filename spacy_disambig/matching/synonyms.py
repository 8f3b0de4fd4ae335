"""Guess, from vectors, what a word that the world lacks stands for: "couch" for a sofa, "spectacles" for glasses.

Near is not the same: "cat" is nearer to "dog" than "box" is to "cube". So the word stays not on record, a far guess
needs the rest of the description to bear it out, and only the nearest of guesses is linked without asking.
"""

from collections.abc import Iterator, Set

from spacy_disambig.lang.shape import is_position
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.matching.aspects import plain_traits
from spacy_disambig.matching.fit import Fit, Reference, Role, Term
from spacy_disambig.matching.lookup import Scope
from spacy_disambig.matching.modifiers import Said, apply_modifiers
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.world.world import World

# Cosines.
_SAME = 0.8  # may be linked
_NEAR = 0.6  # worth asking about
_FAR = 0.3  # worth asking about, if it is in scope and something else that was said is true of it
_AS_NEAR = 0.1  # how far behind the nearest noun another is still a rival

_SMALL_SCOPE = 100  # entities; in a larger one, only the world's nearest words are looked up


def guess_nouns(references: list[Reference], world: World, scope: Scope) -> list[Reference]:
    """ "The photo of the smith" is left alone: it is about the smith."""
    is_of_a_thing = [
        other.phrase.link == "of" and (other.names_a_thing or other.vague_noun) for other in references[1:]
    ]
    return [
        reference if is_skipped else _guess_noun(reference, world, scope)
        for reference, is_skipped in zip(references, [*is_of_a_thing, False], strict=False)
    ]


def _guess_noun(reference: Reference, world: World, scope: Scope) -> Reference:
    words = [word for word in reference.phrase.words if word.start >= reference.start]
    noun = _strange_noun(words, world) if _may_guess(reference) else None
    if noun is None or world.meanings is None:
        return reference
    is_at_hand = scope is not None and len(scope) <= _SMALL_SCOPE
    rows = scope if scope is not None and is_at_hand else _rows_near(noun, world, world.meanings, scope)
    nearest = _nearest_nouns(noun, rows, world, world.meanings)
    best = max((cosine for cosine, _ in nearest.values()), default=0)
    floor = max(best - _AS_NEAR, _FAR if is_at_hand and not reference.phrase.link else _NEAR)
    said, fits = Said(words, world), []
    for row, (cosine, key) in nearest.items():
        if cosine >= floor:
            fit = Fit(row, role=Role.HEAD, unrecorded=(noun.text,), guess=cosine, needs_asking=cosine < _SAME)
            fit.terms = (Term("synonym", cosine - 1, f'"{noun.text}" may mean "{key}"'),)
            if cosine == best:
                fit.terms += (Term("nearest_synonym", 1, "no other noun is nearer in meaning"),)
            fits.append(apply_modifiers(fit, said, [words.index(noun)]))
    fits = [fit for fit in fits if not fit.conflict and (fit.matched or "T" in noun.lex.tags)]
    fits = [fit for fit in fits if fit.guess >= _NEAR or fit.unexplained == 1]
    return Reference(reference.phrase, reference.start, words[-1].end, words, noun, fits) if fits else reference


def settle_guess(reference: Reference) -> None:
    """A guess that its qualifiers contradict, or a far one that nothing bears out, was no reference."""
    if any(fit.guess for fit in reference.fits or reference.misses):
        reference.fits = [fit for fit in reference.fits if fit.guess >= _NEAR or fit.matched]
        reference.misses, reference.unknown = [], False


def _may_guess(reference: Reference) -> bool:
    """Only for a phrase that picks something out, in a request. Stories are full of nouns that the world lacks."""
    phrase = reference.phrase
    if phrase.clause.prose or phrase.stand_in or phrase.quantifier or phrase.owner or reference.vague_noun:
        return False
    is_topic = phrase.start == phrase.clause.words[0].start  # "a green couch", on its own
    is_pointing = phrase.determiner in ("definite", "demonstrative") or is_topic
    is_commanded = phrase.clause.imperative and not phrase.determiner
    is_understood = reference.names_a_thing or any(fit.role == Role.NONE for fit in reference.fits)
    return (is_pointing or is_commanded) and not is_understood


def _strange_noun(words: list[Word], world: World) -> Word | None:
    """The phrase's noun, if it is an ordinary word that the world lacks. Only a position may follow it."""
    end = next((i for i in range(1, len(words)) if is_position(words[i:], world.language)), len(words))
    noun = words[end - 1] if words else None
    if noun is None or noun.marked_as_name or noun.key in world.vocabulary.words or "n" not in noun.lex.tags:
        return None
    is_quality = "Q" in noun.lex.tags and "T" not in noun.lex.tags
    is_vague = noun.key in world.language.vague_nouns | world.language.generic_types | world.language.position_nouns
    return None if is_quality or is_vague or world.language.is_position(noun.key) else noun


def _rows_near(noun: Word, world: World, meanings: Meanings, scope: Scope) -> Set[int]:
    keys = [key for key, cosine in meanings.nearest_words(noun.key) if cosine >= _NEAR]
    rows = set().union(*map(world.having, keys))
    return rows if scope is None else rows & scope


def _nearest_nouns(noun: Word, rows: Set[int], world: World, meanings: Meanings) -> dict[int, tuple[float, str]]:
    """For each entity, the cosine of its nearest noun, and that noun."""
    nouns = {row: _nouns_for(row, noun.lex.plural, world) for row in sorted(rows)}
    keys = sorted(set().union(*nouns.values()))
    cosines = dict(zip(keys, meanings.word_similarity(noun.lex.form, keys), strict=True))
    return {row: max((cosines[key], key) for key in own) for row, own in nouns.items() if own}


def _nouns_for(row: int, plural: bool, world: World) -> set[str]:
    """A guess never widens into a set, so a plural can only be a name like "glasses". A proper name has no synonym."""
    profile, language = world.profiles[row], world.language
    names = [name for names in profile.names.values() for name in names if name.plural == plural]
    heads = {name.head for name in names if not (profile.person and name.text[0].isupper())}
    if plural:
        return {form for form in profile.written if lexeme(form, language).key in heads}
    return (heads | profile.kinds) - language.generic_types


def with_similar_trait(fits: list[Fit], word: Word, world: World) -> Iterator[tuple[int, Term]]:
    """Those that have the trait that is nearest to a modifier, of all that any of them has or is said to lack."""
    language = world.language
    is_strange = word.lex.tags and not (word.key in world.vocabulary.words or word.key in language.contrasts)
    if world.meanings is None or not is_strange or word.lex.role or len(fits) > _SMALL_SCOPE:
        return
    traits = {fit.row: _traits_as_written(fit.row, world) for fit in fits}
    known = set().union(*traits.values())
    # With only "old" on record, "youthful" is nearest to that.
    classes = set().union(*(language.contrasts.get(trait, ()) for trait in known))
    keys = sorted(known.union(key for key, own in language.contrasts.items() if own & classes))
    cosine, nearest = max(zip(world.meanings.word_similarity(word.lex.form, keys), keys, strict=True), default=(0, ""))
    meant = language.synonyms.get(nearest, {nearest})
    for row, own in traits.items() if cosine >= _NEAR else ():
        if true := [trait for trait in sorted(meant) if own.get(trait)]:
            yield row, Term("similar_trait", cosine, f'"{word.text}" may mean "{true[0]}"')


def _traits_as_written(row: int, world: World) -> dict[str, bool]:
    """The key of "glasses" is "glass", which means something else."""
    attributes = world.entities[row].attributes.items()
    flags = {
        name.replace("_", " "): value for name, values in attributes for value in values if isinstance(value, bool)
    }
    return dict.fromkeys(plain_traits(world.profiles[row], world.language), True) | flags
