"""Guess what a word that the world lacks stands for, where the language's table (everyday.py) has no answer.

Vectors may have one. But near is not the same: "cat" is nearer to "dog" than "box" is to "cube". So the word stays not
on record, a far guess needs the rest of the description to bear it out, and only the nearest of guesses is linked
without asking. With no vectors, every guess is a far one.
"""

import math
from collections.abc import Sequence, Set
from typing import NamedTuple

from spacy_disambig.lang.flags import NOUN_CLASSES, Pos, Role
from spacy_disambig.lang.nouns import Relation, Sort
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.meaning import FAR, NEAR, SAME
from spacy_disambig.linking.comparison.said import Said
from spacy_disambig.linking.comparison.words import compare_words
from spacy_disambig.linking.match import HeadMatch, Match
from spacy_disambig.linking.retrieval.everyday import is_only_described, noun_in, read_everyday_noun
from spacy_disambig.linking.retrieval.idioms import without_idle_miss
from spacy_disambig.linking.retrieval.own_nouns import own_nouns
from spacy_disambig.linking.retrieval.typos import corrected_readings
from spacy_disambig.linking.setting import Scope, Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY, Table
from spacy_disambig.mentions.phrase import POINTING, Clause
from spacy_disambig.mentions.tagging import OPENS_OBJECT
from spacy_disambig.semantic.encoders import WordVectors
from spacy_disambig.semantic.meanings import Meanings
from spacy_disambig.world.reach import Link
from spacy_disambig.world.world import World

SMALL_SCOPE = 100  # entities; in a larger one, only the world's nearest words are looked up

# Cosines.
_SAME_WORD_VECTOR = 0.9  # word vectors put "cat" as near to "dog" as "film" is to "movie"
_FAR_KIND = 0.33  # worth asking about, if it was mentioned last and this is its type
_AS_NEAR = 0.1  # how far behind the nearest noun another is still a rival

_PRUNED = 4  # words for each vector; in a full table, only a word's capitalised forms share one
_OPENS_OBJECT = (*OPENS_OBJECT, Role.QUESTION)


class Synonym(NamedTuple):
    """The `origin` of a match that is a guess."""

    noun: str
    key: str = ""  # the entity's own word; none where there are no vectors
    is_nearest: bool = False
    is_only_recalled: bool = False


def guess_nouns(spans: list[Span], setting: Setting, is_story: bool = False) -> list[Span]:
    """By the language's table, and where that has nothing, by vectors or by the rest of the description.

    "The photo of the smith" is left alone: it is about the smith. Stories are full of nouns that the world lacks.
    """
    spans = [without_idle_miss(span, setting.language) if span.table.is_missing else span for span in spans]
    for i, span in enumerate(() if is_story else spans):
        after = spans[i + 1] if i + 1 < len(spans) else None
        whole = after if after is not None and after.phrase.link == "of" else None
        if whole is None or not (whole.names_a_thing or whole.vague_noun):
            found = span if whole and not whole.names_something else read_everyday_noun(span, setting)
            if found is span:
                spans[i] = _guess_noun(span, setting)
            elif after is None or not _is_part_of(found, after):
                spans[i] = found
    return spans


def _is_part_of(guessed: Span, after: Span) -> bool:
    """ "How long is the cord on the kettle?" is about the kettle's own, and no cable that lies elsewhere."""
    phrase = after.phrase
    if phrase.link != "in" or not phrase.attaches or phrase.clause.imperative or not after.names_a_thing:
        return False
    holders = after.table.where(lambda row: not row.has_place_type).ids()
    return bool(holders) and not guessed.table.any(lambda row: row.leads_to(Link.HOLDERS, holders))


def _guess_noun(span: Span, setting: Setting) -> Span:
    world, scope, meanings = setting.world, setting.scope, setting.world.meanings
    is_at_hand = scope is not None and len(scope) <= SMALL_SCOPE
    is_described = is_at_hand and is_only_described(span, world.language)
    if (meanings is None and not is_described) or not _may_guess(span):
        return span
    words = [word for word in span.phrase.words if word.start >= span.start]
    if len(readings := corrected_readings(words, world, prose=False)) == 1:
        words = readings[0]
    noun = _strange_noun(words, world)
    if noun is None or noun.key in world.vocabulary.words:
        return span
    said = Said(words, world)
    # "The cellar whisk" says where to look, and nothing of what for.
    may_be_far = is_at_hand and not (span.phrase.link or said.places or said.owners)
    # "The cabin" is near a ship, but only part of one.
    is_thing = Pos.THING in noun.lex.tags and Pos.ROOM not in noun.lex.tags
    clause = span.phrase.clause  # in "is it about the cat?", the cat comes up in passing
    is_in_passing = scope is None and not clause.imperative and words[-1].end - span.start < _length(clause) / 2

    def is_borne_out(match: Match) -> bool:
        stands_alone = (is_thing or match.guess >= SAME) and not (is_in_passing and match.needs_asking)
        is_near_enough = match.guess >= NEAR or match.unexplained == 1
        return is_near_enough and not match.conflict and (bool(match.matched) or stands_alone)

    def borne_out(table: Table) -> Table:
        table = table.compared(lambda row: compare_words(row, said, row.match, [words.index(noun)]))
        return table.where(lambda row: is_borne_out(row.match) and not _is_known_to_differ(noun, row))

    table = EMPTY
    if meanings is not None:
        near = scope if scope is not None and is_at_hand else _rows_near(noun, world, meanings, scope)
        table = borne_out(_nearest(noun, near, FAR if may_be_far else NEAR, world, meanings))
    if not table and scope is not None and is_described and may_be_far and not noun.lex.plural:
        table = borne_out(Table.of(world, scope, _guess(Synonym(noun.text), FAR, needs_asking=True)))
    return Span(span.phrase, span.start, words[-1].end, words, noun, table) if table else span


def _is_known_to_differ(noun: Word, row: Row) -> bool:
    """To vectors, a musician is near a lute, a cat near a dog and a knife near a spoon. The table knows better."""
    nouns, match = row.world.language.nouns, row.match
    assert isinstance(match.origin, Synonym)
    key, sorts = match.origin.key, set(nouns.sorts(noun.key, rarest=0))
    if not key and sorts != {Sort.PERSON}:
        return False  # whoever only describes may say "the picture" of a person
    own = set().union(*(nouns.sorts(word, rarest=0) for word in ([key] if key else own_nouns(row.index, row.world))))
    is_alive = row.profile.person or not own.isdisjoint(Sort.ALIVE)
    if sorts and not (sorts & own) and sorts.isdisjoint(Sort.ALIVE) == is_alive:
        return True
    if match.matched or not match.needs_asking:
        return False
    relations = {tie.relation for tie in nouns.relatives(noun.key).get(key, ())}
    return relations == {Relation.SISTER} or (not relations and sorts == own == {Sort.CREATURE})


def _length(clause: Clause) -> int:
    return clause.words[-1].end - clause.first.start


def _guess(synonym: Synonym, cosine: float, needs_asking: bool) -> Match:
    return Match(
        head=HeadMatch.NOUN, unrecorded=(synonym.noun,), guess=cosine, needs_asking=needs_asking, origin=synonym
    )


def _nearest(noun: Word, rows: Set[int], floor: float, world: World, meanings: Meanings) -> Table:
    nearest = _nearest_nouns(noun, rows, world, meanings)
    best = max((cosine for cosine, _ in nearest.values()), default=0)
    matches = {
        row: _guess(Synonym(noun.text, key, cosine == best), cosine, cosine < _enough_to_link(meanings))
        for row, (cosine, key) in nearest.items()
        if cosine >= max(best - _AS_NEAR, floor)
    }
    return Table.of_matches(world, matches)


def _enough_to_link(meanings: Meanings) -> float:
    """A table that was pruned to save space gives "cat" and "dog" the very same vector."""
    encoder = meanings.encoder
    if not isinstance(encoder, WordVectors):
        return SAME
    table = encoder.vocab.vectors
    return math.inf if table.n_keys > _PRUNED * table.shape[0] else _SAME_WORD_VECTOR


def guess_among(span: Span, mentioned: Sequence[Set[int]], world: World) -> Table:
    """ "The vessel" or "the feast", for an entity of one of these mentions, of which the last is the latest."""
    phrase, meanings = span.phrase, world.meanings
    is_bare = len(phrase.words) == 1 and not (phrase.proform or phrase.owner or span.of_another)
    noun = _strange_noun(phrase.words, world) if is_bare and phrase.determiner in POINTING else None
    if meanings is None or not mentioned or noun is None or noun.lex.plural or _means_something_else(noun, world):
        return EMPTY
    table = _nearest(noun, set().union(*mentioned), SAME, world, meanings)
    if table or not _may_rename(noun, span, world):
        return table
    matches = {}
    for row in sorted(mentioned[-1]):
        kinds = sorted(world.profiles[row].kinds - world.language.generic_types)
        cosine, kind = max(zip(meanings.word_similarity(noun.lex.form, kinds), kinds, strict=True), default=(0, ""))
        if cosine >= _FAR_KIND:
            matches[row] = _guess(Synonym(noun.text, kind, is_only_recalled=True), cosine, needs_asking=True)
    return Table.of_matches(world, matches)


def _may_rename(noun: Word, span: Span, world: World) -> bool:
    """Whether a noun that is far in meaning may still be another word for what was mentioned last.

    A place, a person, a part or an amount is mostly something *of* it: a feast's hall, a ship's captain, an inn's
    lobby. Nor does "in the mood" name anything, or "does that interest you?".
    """
    phrase, tags = span.phrase, noun.lex.tags
    following = next(phrase.clause.words_from(noun.end), None)
    leads_on = following is not None and (
        world.language.links.get(following.lex.form) == "of" or following.lex.role in _OPENS_OBJECT
    )
    is_classed = not set(tags).isdisjoint(NOUN_CLASSES + Pos.GERUND) or noun.key in world.language.units
    return not (is_classed or leads_on or phrase.link == "in")


def _means_something_else(noun: Word, world: World) -> bool:
    """The world has things of this very kind. A word in some title is no such claim on it."""
    profiles = (world.profiles[row] for row in world.having(noun.key))
    return any(noun.key in profile.kinds or (noun.key in profile.heads and not profile.proper) for profile in profiles)


def _may_guess(span: Span) -> bool:
    """Only for a phrase that picks something out, in a request. Stories are full of nouns that the world lacks."""
    phrase = span.phrase
    if phrase.clause.prose or phrase.proform or phrase.quantifier or phrase.owner or span.vague_noun:
        return False
    is_topic = phrase.start == phrase.clause.first.start  # "a green couch", on its own
    is_pointing = phrase.determiner in POINTING or is_topic
    is_commanded = phrase.clause.imperative and not phrase.determiner
    is_understood = span.names_a_thing or any(match.head == HeadMatch.NONE for match in span.table.matches)
    return (is_pointing or is_commanded) and not is_understood


def _strange_noun(words: list[Word], world: World) -> Word | None:
    """The phrase's noun, if it is an ordinary word for some kind of thing. Only a position may follow it."""
    noun = noun_in(words, world.language)
    if noun is None or noun.marked_as_name or noun.key in world.vocabulary.attributes or Pos.NOUN not in noun.lex.tags:
        return None
    is_quality = Pos.QUALITY in noun.lex.tags and Pos.THING not in noun.lex.tags
    is_vague = noun.key in world.language.vague_nouns | world.language.generic_types | world.language.position_nouns
    return None if is_quality or is_vague or world.language.is_position(noun.key) else noun


def _rows_near(noun: Word, world: World, meanings: Meanings, scope: Scope) -> Set[int]:
    keys = [key for key, cosine in meanings.nearest_words(noun.key) if cosine >= NEAR]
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
