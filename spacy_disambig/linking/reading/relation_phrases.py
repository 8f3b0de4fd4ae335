"""Find the noun of a relation among a phrase's words: "the mayor's youngest *daughter* Lyra", "my *father in law*"."""

from bisect import bisect_left
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.relation_nouns import RelationSense, nouns_of
from spacy_disambig.lang.typos import IN_PROSE
from spacy_disambig.lang.words import Word, lexeme, up_to_mark
from spacy_disambig.mentions.phrase import Phrase
from spacy_disambig.world.world import World

_LONGEST_NOUN = 4  # words
_START = attrgetter("start")


class RelationPhrase(NamedTuple):
    sense: RelationSense
    before: list[Word]
    noun: list[Word]  # it may reach past the phrase, which the chunker ended at a preposition
    after: list[Word]
    is_typo: bool = False

    def head(self, text: str, world: World) -> Word:
        """The noun as one word. Like a name, it has no tags: with its owner, it is never just an ordinary word."""
        first, last = self.noun[0], self.noun[-1]
        key = " ".join(word.key for word in self.noun)
        is_plural = any(word.lex.plural for word in self.noun) or key in world.language.relations.collective
        lex = replace(last.lex, key=key, role="", tags="", number=None, ordinal=False, plural=is_plural)
        said = text[first.start : last.start] + last.text
        return Word(said, first.start, last.end, lex, last.possessive, opening=first.opening, capital=first.capital)


def find_relation(phrase: Phrase, start: int, world: World, is_owned: bool = False) -> RelationPhrase | None:
    """Among its words from this offset on. A slip is mended only where an owner shows that a relation may be meant."""
    words = [word for word in phrase.words if word.start >= start]
    if not words or phrase.proform or phrase.entity:
        return None
    if phrase.comparison is not None:  # "best friend"
        words = sorted([*words, phrase.comparison[0]], key=_START)
    if found := _find(words, phrase, world):
        return found
    mended = [_mended(word, world) for word in words] if is_owned and world.relations.exist else words
    return found._replace(is_typo=True) if mended != words and (found := _find(mended, phrase, world)) else None


def _find(words: list[Word], phrase: Phrase, world: World) -> RelationPhrase | None:
    """The last, or the first where the noun leads. "Captain" in "Captain Hale" is a title."""
    nouns, relations = nouns_of(world.language), world.relations
    found, i = None, 0
    while i < len(words):
        word, length = words[i], 1
        is_title = word.capital and any(after.capital for after in words[i + 1 : i + 2])
        if (word.key in nouns.openings or relations.opens_noun(word.key)) and not is_title:
            following = [*words[i:], *_words_after(words[-1], phrase)][:_LONGEST_NOUN]
            for size in range(len(following), 0, -1):
                sense = nouns.sense_of(following[:size])
                if (sense.is_listed or relations.is_written(sense.kind)) and not following[size - 1].lex.role:
                    before, after = (_without_comparison(side, phrase) for side in (words[:i], words[i + size :]))
                    found, length = RelationPhrase(sense, before, following[:size], after), size
                    break
        if found and world.language.grammar.head_first:
            break
        i += length
    return found


def _words_after(last: Word, phrase: Phrase) -> list[Word]:
    """Past the phrase's end, if a preposition is next."""
    words = phrase.clause.words
    position = bisect_left(words, last.end, key=_START)
    following = up_to_mark(words[position : position + _LONGEST_NOUN])
    return following if following and following[0].lex.role == Role.LINK else []


def _without_comparison(words: list[Word], phrase: Phrase) -> list[Word]:
    return [word for word in words if phrase.comparison is None or word is not phrase.comparison[0]]


def _mended(word: Word, world: World) -> Word:
    language, form = world.language, word.lex.form
    if not IN_PROSE.suspects(form, word.lex.real) or word.marked_as_name or word.key in world.vocabulary.words:
        return word
    meant = IN_PROSE.corrections(form, language.letters, nouns_of(language).forms.__contains__)
    return replace(word, lex=lexeme(meant[0], language)) if len(meant) == 1 else word
