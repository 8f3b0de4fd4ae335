"""Guess, from vectors, what a word that the world lacks stands for: "couch" for a sofa, "spectacles" for glasses.

Near is not the same: "cat" is nearer to "dog" than "box" is to "cube". So the word stays not on record, a far guess
needs the rest of the description to bear it out, and only the nearest of guesses is linked without asking. With no
vectors, every guess is a far one.
"""

import math
from collections.abc import Iterator, Sequence, Set

from spacy_disambig.lang.flags import NOUN_CLASSES, Pos, Role
from spacy_disambig.lang.shape import is_position, noun_of
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.attributes import plain_traits
from spacy_disambig.linking.comparison.words import Said, apply_modifiers
from spacy_disambig.linking.match import Fit, HeadMatch, Span, Term
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.table.groups import is_crowd
from spacy_disambig.mentions.phrase import Clause
from spacy_disambig.mentions.tagging import OPENS_OBJECT
from spacy_disambig.semantic.encoders import WordVectors
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.world.world import World

# Cosines.
_SAME = 0.8  # may be linked
_SAME_WORD_VECTOR = 0.9  # word vectors put "cat" as near to "dog" as "film" is to "movie"
_NEAR = 0.6  # worth asking about
_FAR = 0.3  # worth asking about, if it is in scope and something else that was said is true of it
_FAR_KIND = 0.33  # worth asking about, if it was mentioned last and this is its type
_AS_NEAR = 0.1  # how far behind the nearest noun another is still a rival

_SMALL_SCOPE = 100  # entities; in a larger one, only the world's nearest words are looked up
_MOST_BLIND_GUESSES = 4  # options worth asking about, with no vectors to go on
_PRUNED = 4  # words for each vector; in a full table, only a word's capitalised forms share one
_OPENS_OBJECT = (*OPENS_OBJECT, Role.QUESTION)
_POINTING = (Role.DEFINITE, Role.DEMONSTRATIVE)


def guess_nouns(spans: list[Span], world: World, scope: Scope) -> list[Span]:
    """ "The photo of the smith" is left alone: it is about the smith."""
    is_of_a_thing = [other.phrase.link == "of" and (other.names_a_thing or other.vague_noun) for other in spans[1:]]
    return [
        span if is_skipped else _guess_noun(span, world, scope)
        for span, is_skipped in zip(spans, [*is_of_a_thing, False], strict=False)
    ]


def _guess_noun(span: Span, world: World, scope: Scope) -> Span:
    meanings = world.meanings
    is_at_hand = scope is not None and len(scope) <= _SMALL_SCOPE
    if (meanings is None and not (is_at_hand and _is_asked_for(span, world))) or not _may_guess(span):
        return span
    words = [word for word in span.phrase.words if word.start >= span.start]
    if len(readings := corrected_readings(words, world, prose=False)) == 1:
        words = readings[0]
    noun = _strange_noun(words, world)
    if noun is None or noun.key in world.vocabulary.words:
        return span
    said = Said(words, world)
    # "The kitchen blender" says where to look, and nothing of what for.
    may_be_far = is_at_hand and not (span.phrase.link or said.places or said.owners)
    if meanings is None:
        term = Term("synonym", _FAR - 1, f'"{noun.text}" may be another word for it')
        rows = scope if scope is not None and may_be_far and not noun.lex.plural else ()
        fits = [_guess(row, noun, _FAR, True, term) for row in rows]
    else:
        near = scope if scope is not None and is_at_hand else _rows_near(noun, world, meanings, scope)
        fits = _nearest_fits(noun, near, _FAR if may_be_far else _NEAR, world, meanings)
    fits = [apply_modifiers(fit, said, [words.index(noun)]) for fit in fits]
    is_thing = (
        Pos.THING in noun.lex.tags and Pos.ROOM not in noun.lex.tags
    )  # "the bedroom" is near a flat, but only part of one
    fits = [fit for fit in fits if not fit.conflict and (fit.matched or is_thing or fit.guess >= _SAME)]
    fits = [fit for fit in fits if fit.guess >= _NEAR or fit.unexplained == 1]
    clause = span.phrase.clause
    if scope is None and not clause.imperative and words[-1].end - span.start < _length(clause) / 2:
        fits = [fit for fit in fits if fit.matched or not fit.needs_asking]  # said in passing: "is it about the cat?"
    return Span(span.phrase, span.start, words[-1].end, words, noun, fits) if fits else span


def _length(clause: Clause) -> int:
    return clause.words[-1].end - clause.first.start


def _guess(row: int, noun: Word, cosine: float, needs_asking: bool, *terms: Term) -> Fit:
    return Fit(row, head=HeadMatch.NOUN, unrecorded=(noun.text,), terms=terms, guess=cosine, needs_asking=needs_asking)


def _nearest_fits(noun: Word, rows: Set[int], floor: float, world: World, meanings: Meanings) -> list[Fit]:
    nearest = _nearest_nouns(noun, rows, world, meanings)
    best = max((cosine for cosine, _ in nearest.values()), default=0)
    fits = []
    for row, (cosine, key) in nearest.items():
        if cosine >= max(best - _AS_NEAR, floor):
            terms = [Term("synonym", cosine - 1, f'"{noun.text}" may mean "{key}"')]
            if cosine == best:
                terms.append(Term("nearest_synonym", 1, "no other noun is nearer in meaning"))
            fits.append(_guess(row, noun, cosine, cosine < _enough_to_link(meanings), *terms))
    return fits


def _enough_to_link(meanings: Meanings) -> float:
    """A table that was pruned to save space gives "cat" and "dog" the very same vector."""
    encoder = meanings.encoder
    if not isinstance(encoder, WordVectors):
        return _SAME
    table = encoder.vocab.vectors
    return math.inf if table.n_keys > _PRUNED * table.shape[0] else _SAME_WORD_VECTOR


def settle_guess(span: Span, world: World) -> None:
    """A guess that its qualifiers contradict, or a far one that nothing bears out, was no reference."""
    if not any(fit.guess for fit in span.fits or span.misses):
        return
    # All sorts of things are in the kitchen. Without vectors, all sorts may be on the drum too.
    idle = sum(world.meanings is None or _is_a_place(inner, world) for inner in span.qualifiers)
    kept = [fit for fit in span.fits if fit.guess >= _NEAR or len(fit.matched) > idle]
    is_too_vague = world.meanings is None and len(kept) > _MOST_BLIND_GUESSES
    span.fits, span.misses, span.unknown = [] if is_too_vague else kept, [], False


def _is_a_place(span: Span, world: World) -> bool:
    types = ((world.entities[fit.row].type or "").lower() for fit in span.fits)
    return not span.fits or not world.language.place_types.isdisjoint(types)


def guess_among(span: Span, mentioned: Sequence[Set[int]], world: World) -> list[Fit]:
    """ "The film" or "the concert", for an entity of one of these mentions, of which the last is the latest."""
    phrase, meanings = span.phrase, world.meanings
    is_bare = len(phrase.words) == 1 and not (phrase.proform or phrase.owner or span.of_another)
    noun = _strange_noun(phrase.words, world) if is_bare and phrase.determiner in _POINTING else None
    if meanings is None or not mentioned or noun is None or noun.lex.plural or _means_something_else(noun, world):
        return []
    fits = _nearest_fits(noun, set().union(*mentioned), _SAME, world, meanings)
    if fits or not _may_rename(noun, span, world):
        return fits
    for row in sorted(mentioned[-1]):
        kinds = sorted(world.profiles[row].kinds - world.language.generic_types)
        cosine, kind = max(zip(meanings.word_similarity(noun.lex.form, kinds), kinds, strict=True), default=(0, ""))
        if cosine >= _FAR_KIND:
            near = Term("synonym", cosine - 1, f'"{noun.text}" may mean "{kind}"')
            fits.append(_guess(row, noun, cosine, True, near, Term("only_recalled", 1, "nothing else said fits it")))
    return fits


def _may_rename(noun: Word, span: Span, world: World) -> bool:
    """Whether a noun that is far in meaning may still be another word for what was mentioned last.

    A place, a person, a part or an amount is mostly something *of* it: a concert's venue, a film's director, a hotel's
    lobby. Nor does "in the mood" name anything, or "does that interest you?".
    """
    phrase, tags = span.phrase, noun.lex.tags
    following = next((word for word in phrase.clause.words if word.start >= noun.end), None)
    leads_on = following is not None and (
        world.language.links.get(following.lex.form) == "of" or following.lex.role in _OPENS_OBJECT
    )
    is_classed = not set(tags).isdisjoint(NOUN_CLASSES + Pos.GERUND) or noun.key in world.language.units
    return not (is_classed or leads_on or phrase.link == "in")


def _means_something_else(noun: Word, world: World) -> bool:
    """The world has things of this very kind. A word in some title is no such claim on it."""
    profiles = (world.profiles[row] for row in world.having(noun.key))
    return any(noun.key in profile.kinds or (noun.key in profile.heads and not profile.proper) for profile in profiles)


def _is_asked_for(span: Span, world: World) -> bool:
    """The turn does nothing but describe it, or pick it."""
    clause = span.phrase.clause
    if clause.sentence or clause.asks_which or clause.asks_whether:
        return False
    return clause.verb in world.language.picking_verbs or (
        not clause.imperative and span.phrase.start == clause.first.start
    )


def _may_guess(span: Span) -> bool:
    """Only for a phrase that picks something out, in a request. Stories are full of nouns that the world lacks."""
    phrase = span.phrase
    if phrase.clause.prose or phrase.proform or phrase.quantifier or phrase.owner or span.vague_noun:
        return False
    is_topic = phrase.start == phrase.clause.first.start  # "a green couch", on its own
    is_pointing = phrase.determiner in _POINTING or is_topic
    is_commanded = phrase.clause.imperative and not phrase.determiner
    is_understood = span.names_a_thing or any(fit.head == HeadMatch.NONE for fit in span.fits)
    return (is_pointing or is_commanded) and not is_understood


def _strange_noun(words: list[Word], world: World) -> Word | None:
    """The phrase's noun, if it is an ordinary word for some kind of thing. Only a position may follow it."""
    end = next((i for i in range(1, len(words)) if is_position(words[i:], world.language)), len(words))
    noun = noun_of(words[:end], world.language) if words else None
    if noun is None or noun.marked_as_name or noun.key in world.vocabulary.attributes or Pos.NOUN not in noun.lex.tags:
        return None
    is_quality = Pos.QUALITY in noun.lex.tags and Pos.THING not in noun.lex.tags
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
    if world.meanings is None or not is_strange or word.lex.role or len(fits) > _SMALL_SCOPE or is_crowd(fits):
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
