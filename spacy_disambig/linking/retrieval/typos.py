"""Read a phrase with its typos mended against the words of the world: "blaksmith", "yelow", "livingroom"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from spacy_disambig.lang.typos import IN_PROSE, USUAL, TypoPolicy, edits
from spacy_disambig.lang.words import Lexeme, Word, lexeme
from spacy_disambig.world.world import World

_MOST_READINGS = 4


def corrected_readings(words: Sequence[Word], world: World, prose: bool) -> list[list[Word]]:
    """The words with their typos mended, in each way that they can be; nothing if they have none."""
    for word in words:
        if not word.lex.real:
            break
    else:
        return []
    choices = [_corrections(word, world, prose) for word in words]
    if not any(choices):
        return []
    readings = product(*(mended or [[word]] for word, mended in zip(words, choices, strict=True)))
    return [[word for part in reading for word in part] for reading in islice(readings, _MOST_READINGS)]


def _corrections(word: Word, world: World, prose: bool) -> list[list[Word]]:
    lex, vocabulary = word.lex, world.vocabulary
    # A missing space is mended in prose as anywhere else, so the usual policy says which words are looked at.
    if not USUAL.suspects(lex.form, lex.real) or not word.text.isalpha() or (word.capital and word.text.isupper()):
        return []
    if lex.key in vocabulary.words or len(lex.form) > 2 * vocabulary.longest_word + 2:
        return []
    key = ("typo", lex.form, prose)
    mendings: list[tuple[Lexeme, ...]] | None = world.memo.get(key)
    if mendings is None:
        policy = IN_PROSE if prose else USUAL
        mendings = world.memo.keep(key, _as_two_words(lex.form, world) or _one_slip_away(lex, world, policy))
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


def _one_slip_away(lex: Lexeme, world: World, policy: TypoPolicy) -> list[tuple[Lexeme, ...]]:
    form, known, language = lex.form, world.vocabulary.words, world.language
    if not policy.suspects(form):
        return []
    slips = edits(form, language.letters)
    near = {*filter(known.__contains__, slips), *filter(language.contrasts.__contains__, slips)}
    found = sorted([meant for meant in near if policy.allows(form, meant)])
    if not found and lex.plural:  # the world's words are in the singular
        ending = form.removeprefix(lex.key) if form.startswith(lex.key) else ""
        plurals = {edit + ending for edit in filter(known.__contains__, edits(lex.key, language.letters))}
        found = sorted(meant for meant in plurals if policy.allows(form, meant))
    mended = (lexeme(meant, language) for meant in found)
    return [(other,) for other in mended if not other.role and other.number is None]
