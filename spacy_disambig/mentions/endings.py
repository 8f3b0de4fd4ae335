"""Guess which of the world's words a word is inflected from, in a language whose endings are not known."""

from collections.abc import Iterator
from functools import lru_cache

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.world.vocabulary import Vocabulary

_LONGEST_ENDING = 3  # letters, and at most half as many as the stem has
_SHORTEST_STEM = 4
_SHORTEST_SUPPORTED_STEM = 3


def bases_alone(word: Word, vocabulary: Vocabulary, language: Language) -> list[str]:
    """Letters were added, or took the place of a last vowel. Anything looser would turn verbs into their nouns."""
    if word.key in vocabulary.words or word.key in vocabulary.names:
        return [word.key]
    if word.key in language.stop_words:
        return []
    stems = list(_stems(word, _SHORTEST_STEM))
    bases = [*stems, *(stem + vowel for stem in stems for vowel in language.vowels)]
    return [base for base in bases if base in vocabulary.words]


def bases_in_name(word: Word, vocabulary: Vocabulary, language: Language) -> list[str]:
    """Where a neighbour bears the guess out, any short ending may stand for another. The likeliest comes first."""
    stems = list(_stems(word, _SHORTEST_SUPPORTED_STEM))
    if word.key.isalpha() and len(word.key) >= _SHORTEST_SUPPORTED_STEM and word.key not in language.stop_words:
        stems.insert(0, word.key)
    bases = (stem + ending for stem in stems for ending in _endings(language))
    return [word.key, *(base for base in bases if base in vocabulary.words and base != word.key)]


def _stems(word: Word, shortest: int) -> Iterator[str]:
    """The longest first. A word with a digit is a label, and has no endings."""
    key = word.key
    for cut in () if word.lex.role or any(map(str.isdigit, key)) else range(1, _LONGEST_ENDING + 1):
        if len(key) - cut >= shortest and cut <= max(2, (len(key) - cut) // 2):
            yield key[:-cut]


@lru_cache(maxsize=16)
def _endings(language: Language) -> list[str]:
    return ["", *language.letters, *(vowel + letter for vowel in language.vowels for letter in language.letters)]
