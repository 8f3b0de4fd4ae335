"""Read a noun as a kind of relation: "dad" is a parent who is a "he", and "sworn foe" is just what it says."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy_disambig.lang.grammar import FEMININE
from spacy_disambig.lang.language import Language, load_language
from spacy_disambig.lang.words import Word, is_mark, name_key, split_words

_AS_WRITTEN = "="  # it opens the kind of a noun that the language doesn't list


class RelationSense(NamedTuple):
    kind: str
    pronoun: str = ""  # of those that it can be said of

    @property
    def is_listed(self) -> bool:
        return not self.kind.startswith(_AS_WRITTEN)


class RelationNouns:
    def __init__(self, language: Language) -> None:
        self._has_gender = language.grammar.gender is not None
        self._senses: dict[str, RelationSense] = {}
        self.openings: set[str] = set()  # the key of each noun's first word
        self.forms: set[str] = set()  # and its form, for correcting typos
        for noun, kind, pronoun in language.relations.nouns:
            if words := words_of(noun, language):
                self._senses[_key(words)] = RelationSense(kind, pronoun)
                self.openings.add(words[0].key)
                self.forms.add(words[0].lex.form)

    def sense_of(self, words: Sequence[Word]) -> RelationSense:
        sense = self._senses.get(_key(words)) or self._senses.get(name_key(words))
        if sense is None:
            return RelationSense(_AS_WRITTEN + name_key(words))
        covers_both = self._has_gender and sense.pronoun == "he" and any(word.lex.plural for word in words)
        return RelationSense(sense.kind) if covers_both else sense


@lru_cache(maxsize=16)
def nouns_of(language: Language) -> RelationNouns:
    return RelationNouns(language)


def words_of(noun: str, language: Language) -> list[Word]:
    return [word for word in split_words(noun, language) if not is_mark(word)]


@lru_cache(maxsize=10_000)
def senses_written(noun: str, language: Language) -> tuple[RelationSense, ...]:
    """The senses of a noun in a world's `relations`. English nouns belong to the format, so they always count."""
    sense = nouns_of(language).sense_of(words_of(noun, language))
    if sense.is_listed or language is (english := load_language("en")):
        return (sense,)
    return sense, *(other for other in senses_written(noun, english) if other.is_listed)


def _key(words: Sequence[Word]) -> str:
    """A feminine noun may have the key of the masculine."""
    return name_key(words) + "/" * any(word.lex.gender == FEMININE for word in words)
