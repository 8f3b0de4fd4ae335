"""Cut words down further than the lexicon does, so that "Hungarian" finds "Hungary" and "spicy" finds "spices"."""

from functools import lru_cache

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, lexeme

_SHORTEST_STEM = 4  # letters


def stem(word: Word, language: Language) -> str:
    """Nothing for a function word. "Woman", "female" and "her" all come to "she"."""
    gender = language.gendered.get(word.key) or language.pronouns.get(word.lex.form)
    if gender is not None and gender in language.gendered.values():
        return gender
    return "" if word.lex.role else _without_ending(word.lex.root, language)


@lru_cache(maxsize=50_000)
def stem_of_key(key: str, language: Language) -> str:
    """For a word of an identifier, where function words count too: what "treated" and "treatment" share."""
    return _without_ending(lexeme(key, language).root, language)


@lru_cache(maxsize=50_000)
def _without_ending(root: str, language: Language) -> str:
    stems = (root.removesuffix(ending) for ending in language.stem_endings)
    return min((found for found in stems if len(found) >= _SHORTEST_STEM), key=len, default=root)


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by their spelling. It is 1 where one holds the other, as "cyberpunk" holds "punk"."""
    if min(len(one), len(other)) < _SHORTEST_STEM or not (one.isalpha() and other.isalpha()):
        return 0
    if one in other or other in one:
        return 1
    ours, theirs = _triples(one), _triples(other)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


@lru_cache(maxsize=50_000)
def _triples(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset(padded[i : i + 3] for i in range(len(word)))
