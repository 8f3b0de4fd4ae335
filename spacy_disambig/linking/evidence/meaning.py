"""Evidence from vectors, and from guesses at a noun that the world lacks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.linking.comparison.attributes import is_plain_trait
from spacy_disambig.linking.comparison.meaning import MOST_COMPARED, NEAR, RELATED, cosines_with, nearness
from spacy_disambig.linking.evidence.claims import Clue, Leads, Options, leads, reason
from spacy_disambig.linking.evidence.hints import Hint, describing_words, first_hint
from spacy_disambig.linking.registry import Kind, Needs, feature
from spacy_disambig.linking.retrieval.clauses import clause_text, is_denied
from spacy_disambig.linking.retrieval.synonyms import SMALL_SCOPE, Synonym
from spacy_disambig.linking.situation import Situation
from spacy_disambig.linking.span import Claim, Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Column, Table
from spacy_disambig.semantic.meanings import Meanings


def _may_mean(strength: float, guess: Synonym) -> str:
    return f'"{guess.noun}" may mean "{guess.key}"' if guess.key else f'"{guess.noun}" may be another word for it'


@feature(_may_mean, Kind.PHRASE, Needs.GUESSES, singles_out=True)
def synonym(table: Table, span: Span, situation: Situation) -> Column[tuple[float, Any]]:
    return table.column(
        lambda row: (row.match.guess - 1, guess) if isinstance(guess := row.match.origin, Synonym) else None
    )


@feature("no other noun is nearer in meaning", Kind.PHRASE, Needs.GUESSES, singles_out=True)
def nearest_synonym(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return table.column(lambda row: isinstance(guess := row.match.origin, Synonym) and guess.is_nearest)


@feature("nothing else said fits it", Kind.PHRASE, Needs.GUESSES, singles_out=True)
def only_recalled(table: Table, span: Span, situation: Situation) -> Column[bool]:
    return table.column(lambda row: isinstance(guess := row.match.origin, Synonym) and guess.is_only_recalled)


@feature(
    reason('nearer in meaning to "{}"', 'further in meaning from "{}"'),
    Kind.PHRASE | Kind.REPLY,
    Needs.RIVALS | Needs.VECTORS,
)
def meaning(table: Table, span: Span, situation: Situation) -> Leads | None:
    """How near a reply that describes, or a clause such as "who fits hooves", is to each candidate."""

    def clues(claim: Claim, options: Options) -> Iterator[Clue]:
        # To a model, "no eggs" is near "eggs".
        if not any(stem(word, situation.language) in bag.lacks for word in claim.telling for bag in options.bags):
            said = situation.text[claim.telling[0].start : claim.telling[-1].end]
            yield Clue(nearness(cosines_with(said, options.indexes, situation.world)), (said,))

    if span.claims:
        return leads(table, span, situation, clues)
    if not span.phrase.details or table.size > MOST_COMPARED or is_denied(span, situation.language):
        return None
    said, indexes = clause_text(span, situation.text), sorted(table.indexes())
    cosines = cosines_with(said, indexes, situation.world)
    behind = dict(zip(indexes, nearness(cosines), strict=True)) if max(cosines) >= RELATED else {}
    return table.column(lambda row: (units, True, (said,), False) if (units := behind.get(row.index)) else None)


@feature('"{}" may mean "{}"', Kind.PHRASE, Needs.RIVALS | Needs.VECTORS, singles_out=True)
def similar_trait(table: Table, span: Span, situation: Situation) -> Column[tuple[Any, ...]] | None:
    """The trait that is nearest to a modifier, of all that any candidate has or is said to lack."""
    language, meanings, known = situation.language, situation.world.meanings, situation.world.vocabulary.words
    is_any = span.phrase.determiner == Role.INDEFINITE and bool(span.phrase.clause.verb)  # "find a cheap inn"
    if meanings is None or is_any or table.size > SMALL_SCOPE:
        return None
    modifiers = (word for words in describing_words(span) for word in words if word is not span.head)
    strange = (
        word
        for word in modifiers
        if word.lex.tags and not (word.lex.role or word.key in known or word.key in language.contrasts)
    )
    return first_hint(table, span, map(partial(_with_nearest_trait, table, meanings), strange))


def _with_nearest_trait(table: Table, meanings: Meanings, word: Word) -> Hint | None:
    rows = table.first()
    language = rows[0].world.language
    traits = {row.index: _traits_as_written(row) for row in rows}
    known = set().union(*traits.values())
    # With only "old" on record, "youthful" is nearest to that.
    classes = set().union(*(language.contrasts.get(trait, ()) for trait in known))
    keys = sorted(known.union(key for key, own in language.contrasts.items() if own & classes))
    cosine, nearest = max(zip(meanings.word_similarity(word.lex.form, keys), keys, strict=True), default=(0, ""))
    if cosine < NEAR or _may_be_opposite(word, nearest, rows):
        return None
    meant = sorted(language.synonyms.get(nearest, {nearest}))
    return lambda row: next(((cosine, word.text, trait) for trait in meant if traits[row.index].get(trait)), None)


def _may_be_opposite(word: Word, trait: str, rows: list[Row]) -> bool:
    """To vectors, "unlocked" is near "locked" and "shut" near "open". A noun, such as "glasses", has no opposite."""
    lex = lexeme(trait.split()[-1], rows[0].world.language)
    is_state = lex.tags[:1] != Pos.NOUN and any(lex.key in row.profile.flags for row in rows)
    return is_state or word.lex.form.endswith(trait)


def _traits_as_written(row: Row) -> dict[str, bool]:
    """The key of "glasses" is "glass", which means something else."""
    profile, attributes = row.profile, row.entity.attributes.items()
    flags = {
        name.replace("_", " "): value for name, values in attributes for value in values if isinstance(value, bool)
    }
    return {trait: True for trait in profile.traits() if is_plain_trait(trait, profile, row.world.language)} | flags
