"""Correct one slip of the fingers: "blaksmith", "yelow", "livingroom". Never a digit, and never a real word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.world.world import World

_SHORTEST = 4  # letters; nearly everything is one slip from a shorter word
_MOST_READINGS = 4


def corrected_readings(words: Sequence[Word], world: World, prose: bool) -> list[list[Word]]:
    """The words with their typos mended, in each way that they can be; nothing if they have none."""
    choices = [_corrections(word, world, prose) for word in words]
    if not any(choices):
        return []
    readings = product(*(mended or [[word]] for word, mended in zip(words, choices, strict=True)))
    return [[word for part in reading for word in part] for reading in islice(readings, _MOST_READINGS)]


def _corrections(word: Word, world: World, prose: bool) -> list[list[Word]]:
    form, known, language = word.lex.form, world.vocabulary.words, world.language
    if word.lex.real or word.key in known or not word.text.isalpha():
        return []
    if not _SHORTEST <= len(form) <= 2 * world.vocabulary.longest_word + 2:
        return []
    halves = ([lexeme(form[:i], language), lexeme(form[i:], language)] for i in range(2, len(form) - 1))
    for first, second in halves:
        if (first.key, second.key) in world.vocabulary.pairs:
            middle = word.start + len(first.form)
            return [
                [
                    replace(word, text=word.text[: len(first.form)], end=middle, lex=first, possessive=False),
                    replace(word, text=word.text[len(first.form) :], start=middle, lex=second, joined=True),
                ]
            ]
    ending = form.removeprefix(word.key) if form.startswith(word.key) else ""
    found = {edit for edit in edits(form, language.letters) if edit in known or edit in language.contrasts}
    if not found and word.lex.plural:
        found = {edit + ending for edit in edits(word.key, language.letters) if edit in known}
    if prose:  # full of names that the world doesn't have, so the bar is higher
        found = {edit for edit in found if min(len(edit), len(form)) > _SHORTEST and edit[0] == form[0]}
    mended = (lexeme(edit, language) for edit in sorted(found) if len(edit) >= _SHORTEST - 1)
    return [[replace(word, lex=lex)] for lex in mended if not lex.role and lex.number is None]


def edits(form: str, letters: str) -> Iterator[str]:
    for i in range(len(form) + 1):
        left, right = form[:i], form[i:]
        yield left + right[1:]
        yield left + right[1:2] + right[:1] + right[2:]
        for letter in letters:
            yield left + letter + right
            yield left + letter + right[1:]
