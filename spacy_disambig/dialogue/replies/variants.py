"""Replies that pick among the variants of a product: "large", "256 gb", "navy, size 9", "the biggest"."""

from collections.abc import Hashable

from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply, picking_the_rest
from spacy_disambig.dialogue.variants import MOST_VARIANTS, SIZE, Aspect, aspects_of, is_colour, value_key
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.quantities import forms_of
from spacy_disambig.lang.words import Word, is_mark, lexeme, split_words
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.chunker import Chunked

Pick = tuple[int, list[int]]  # an aspect, by its number, and the rows that have the value

_LONGEST_REPLY, _LONGEST_VALUE = 16, 5  # words
_LINKS = ("in", "with")


def read_variant(chunked: Chunked, question: OpenQuestion) -> Reply | None:
    """None unless the turn gives some of their values and says nothing else."""
    words, world = [word for word in chunked.words if not is_mark(word)], question.world
    if not 0 < len(words) <= _LONGEST_REPLY or words[0].lex.role in (Role.BE, Role.AUXILIARY):
        return None
    if question.pool.size > MOST_VARIANTS or not (aspects := aspects_of(sorted(question.pool.indexes()), world)):
        return None
    picks: dict[int, list[int]] = {}
    said: list[Word] = []
    i = 0
    while i < len(words):
        found, length = _value_at(words[i:], chunked.text, aspects, question)
        if len(found) > 1 or (found and found[0][0] in picks):
            return None  # a value of two aspects, or two values of one
        if not (found or _is_padding(words[i], aspects, question)):
            return None
        picks.update(found)
        said += words[i : i + length] if found else ()
        i += length
    if not picks:
        return None
    rows = frozenset.intersection(*map(frozenset, picks.values()))
    table = picking_the_rest(question.pool.where(lambda row: row.is_among(rows)), "its variant") if rows else EMPTY
    return Reply(table, words=said, explained={word.start for word in words}, is_exact=True)


def _value_at(words: list[Word], text: str, aspects: list[Aspect], question: OpenQuestion) -> tuple[list[Pick], int]:
    """The aspects that have the longest value that these words begin with, and its length in words."""
    language, word = question.world.language, words[0]
    is_counting = words[1].lex.form in language.quantities.units if words[1:] else not text[: word.start].strip()
    if word.lex.role == Role.PROFORM and not is_counting:
        return [], 1
    is_spelt = word.lex.number is not None and not word.lex.ordinal
    for length in range(min(_LONGEST_VALUE, len(words)), 0, -1):
        end = words[length - 1].end
        key = value_key(f"{word.lex.number}{text[word.end : end]}" if is_spelt else text[word.start : end], language)
        if picks := _having(key, aspects, language) or _like(key, aspects, question):
            return picks, length
    return _other_colour(word, aspects, language) or _extreme(word, aspects, language), 1


def _having(key: Hashable, aspects: list[Aspect], language: Language) -> list[Pick]:
    values = ((number, *item) for number, aspect in enumerate(aspects) for item in aspect.values.items())
    return [(number, rows) for number, value, rows in values if value_key(value, language) == key]


def _like(key: Hashable, aspects: list[Aspect], question: OpenQuestion) -> list[Pick]:
    """A number without its unit, "256" for 256GB; or a size that they don't come in."""
    language, quantities = question.world.language, question.world.language.quantities
    for number, aspect in enumerate(aspects):
        for value, rows in aspect.values.items() if aspect.is_ordered else ():
            if key == ((quantities.amount(value) or (None,))[0], None):
                # Among 500GB, 1TB and 2TB, "2" is as well the second.
                others = [(i, None) for i, option in enumerate(question.options, 1) if option.label != value]
                return [(number, [] if key in others else rows)]
    for number, aspect in enumerate(aspects):
        if aspect.is_ordered and _are_alike(key, value_key(min(aspect.values), language), quantities.size_order):
            return [(number, [])]
    return []


def _other_colour(word: Word, aspects: list[Aspect], language: Language) -> list[Pick]:
    """A colour that the variants don't come in picks none of them."""
    similar = language.synonyms.get(word.key, {word.key}).union(language.colours.finer.get(word.key, ()))
    for number, aspect in enumerate(aspects) if is_colour(word.text, language) else ():
        forms = {lexeme(form, language).key for value in aspect.values for form in forms_of(value)}
        if similar.isdisjoint(forms) and any(is_colour(form, language) for form in forms):
            return [(number, [])]
    return []


def _extreme(word: Word, aspects: list[Aspect], language: Language) -> list[Pick]:
    """ "The biggest", where one aspect has an order."""
    ordered = [number for number, aspect in enumerate(aspects) if aspect.is_ordered]
    ranks = (scale.ranks.get(word.lex.root) for scale in language.scales if SIZE in scale.attributes)
    if len(ordered) != 1 or Pos.COMPARATIVE not in word.lex.tags or not (rank := next(ranks, None)):
        return []
    return [(ordered[0], list(aspects[ordered[0]].values.values())[-1 if rank > 0 else 0])]


def _are_alike(key: Hashable, other: Hashable, sizes: list[str]) -> bool:
    """Both are sizes, or amounts of one quantity."""
    if isinstance(key, tuple) and isinstance(other, tuple):
        return bool(key[1] == other[1])
    return key in sizes and other in sizes


def _is_padding(word: Word, aspects: list[Aspect], question: OpenQuestion) -> bool:
    language = question.world.language
    if word.lex.form in language.replies["negating"] or word.lex.form in language.negating_links:
        return False
    if word.lex.role == Role.BE:
        return False  # "large is wrong"
    names = {own.key for aspect in aspects for own in split_words(aspect.name, language)}
    is_about_all = word.key in names or word.key in question.kinds or word.key in language.quantities.size_attributes
    is_wanting = word.lex.root in language.replies["wishing"] or word.lex.form not in language.replies["objecting"]
    is_refusing = word.lex.form in language.replies["refusing"]
    return (
        is_about_all
        or language.links.get(word.lex.form) in _LINKS
        or (question.is_padding(word) and is_wanting and not is_refusing)
    )
