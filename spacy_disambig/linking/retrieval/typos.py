"""Correct one slip of the fingers: "blaksmith", "yelow", "livingroom". Never a digit, and never a real word."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from spacy_disambig.lang.words import Lexeme, Word, lexeme
from spacy_disambig.world.world import World

_SHORTEST = 4  # letters; nearly everything is one slip from a shorter word
_MOST_READINGS = 4


def corrected_readings(words: Sequence[Word], world: World, prose: bool) -> list[list[Word]]:
    """The words with their typos mended, in each way that they can be; nothing if they have none."""
    if not [word for word in words if not word.lex.real]:
        return []
    choices = [_corrections(word, world, prose) for word in words]
    if not any(choices):
        return []
    readings = product(*(mended or [[word]] for word, mended in zip(words, choices, strict=True)))
    return [[word for part in reading for word in part] for reading in islice(readings, _MOST_READINGS)]


def _corrections(word: Word, world: World, prose: bool) -> list[list[Word]]:
    lex, vocabulary = word.lex, world.vocabulary
    if lex.real or lex.key in vocabulary.words or not word.text.isalpha():
        return []
    if not _SHORTEST <= len(lex.form) <= 2 * vocabulary.longest_word + 2:
        return []
    key = ("typo", lex.form, prose)
    mendings: list[tuple[Lexeme, ...]] | None = world.memo.get(key)
    if mendings is None:
        mendings = world.memo.keep(key, _as_two_words(lex.form, world) or _one_slip_away(lex, world, prose))
    return [_respell(word, *mending) for mending in mendings]


def _respell(word: Word, first: Lexeme, second: Lexeme | None = None) -> list[Word]:
    if second is None:
        return [replace(word, lex=first)]
    cut = len(first.form)
    return [
        replace(word, text=word.text[:cut], end=word.start + cut, lex=first, possessive=False),
        replace(word, text=word.text[cut:], start=word.start + cut, lex=second, joined=True),
    ]


def _as_two_words(form: str, world: World) -> list[tuple[Lexeme, ...]]:
    for cut in range(2, len(form) - 1):
        first = lexeme(form[:cut], world.language)
        if first.role or first.key in world.vocabulary.words:
            second = lexeme(form[cut:], world.language)
            if (first.key, second.key) in world.vocabulary.pairs:
                return [(first, second)]
    return []


def _one_slip_away(lex: Lexeme, world: World, prose: bool) -> list[tuple[Lexeme, ...]]:
    form, known, language = lex.form, world.vocabulary.words, world.language
    ending = form.removeprefix(lex.key) if form.startswith(lex.key) else ""
    found = {edit for edit in edits(form, language.letters) if edit in known or edit in language.contrasts}
    if not found and lex.plural:
        found = {edit + ending for edit in edits(lex.key, language.letters) if edit in known}
    if prose:  # full of names that the world doesn't have, so the bar is higher
        found = {edit for edit in found if min(len(edit), len(form)) > _SHORTEST and edit[0] == form[0]}
    mended = (lexeme(edit, language) for edit in sorted(found) if len(edit) >= _SHORTEST - 1)
    return [(other,) for other in mended if not other.role and other.number is None]


def edits(form: str, letters: str) -> list[str]:
    """What one letter left out, swapped, added or changed makes of a word."""
    cuts = [(form[:i], form[i:], form[i + 1 :]) for i in range(len(form) + 1)]
    return [
        *[left + rest for left, _, rest in cuts],
        *[left + rest[:1] + right[:1] + rest[1:] for left, right, rest in cuts],
        *[f"{left}{letter}{end}" for left, *ends in cuts for end in ends for letter in letters],
    ]
