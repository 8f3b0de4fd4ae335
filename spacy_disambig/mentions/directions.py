"""Read the many ways to say which way a thing faces: "pointing to the left", "turned away from us", "front-facing".

Each becomes two words, the name of the world's attribute and a plain direction. A world with no such attribute has no
use for this, and its "looking back" stays a verb.
"""

from dataclasses import replace
from typing import NamedTuple

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, lexeme
from spacy_disambig.world.vocabulary import Vocabulary

_LONGEST = 6  # words after the verb: "slightly to the left hand side"


class Facing(NamedTuple):
    words: list[Word]
    length: int  # how many words of the text it covers
    follows_noun: bool


def read_facing(words: list[Word], start: int, vocabulary: Vocabulary, language: Language) -> Facing | None:
    first, following = words[start], words[start + 1 : start + 1 + _LONGEST]
    is_verb = first.lex.form in language.facing_verbs
    is_shown = (
        len(following) > 3 and following[0].lex.role == Role.THEIR and language.links.get(first.lex.form) == "with"
    )
    if not (is_verb or is_shown or (following and following[0].lex.form in language.facing_suffixes)):
        return None
    name = next((name for name in language.facing_attributes if name in vocabulary.attributes), None)
    if name is None:
        return None
    attribute = lexeme(name, language)
    if is_shown:  # "with its back to us"
        tail = _length_of_tail(following[2:], language)
        if following[1].key not in language.directions.values() or following[1 + tail].lex.form not in language.viewers:
            return None
        shown = replace(following[1], end=following[1 + tail].end)
        return Facing([replace(first, lex=attribute), shown], 3 + tail, follows_noun=True)
    if not is_verb:
        way = _plain_direction(first, language)
        # In "the sailor on the left facing right", the verb has a direction of its own.
        if way is None or first.lex.role or read_facing(words, start + 1, vocabulary, language):
            return None
        is_last = len(following) == 1 or bool(following[1].lex.role)  # "the duck, left-facing"
        return Facing([way, replace(following[0], lex=attribute)], 2, follows_noun=start > 0 and is_last)
    for i, word in enumerate(following):
        if way := _plain_direction(word, language):
            length = i + 1 + _length_of_tail(following[i + 1 :], language)
            way.end = following[length - 1].end
            return Facing([replace(first, lex=attribute), way], length + 1, follows_noun=True)
        if word.lex.form not in language.facing_glue:
            break
    return None


def _plain_direction(word: Word, language: Language) -> Word | None:
    if word.lex.form in language.directions:
        return replace(word, lex=lexeme(language.directions[word.lex.form], language))
    return replace(word) if language.is_position(word.key) else None


def _length_of_tail(words: list[Word], language: Language) -> int:
    """What adds nothing to a direction: "away *from the viewer*", "to the left *hand side*"."""
    length = 0
    for i, word in enumerate(words):
        if word.lex.form in language.viewers or word.key in language.position_nouns:
            length = i + 1
        elif word.lex.form not in language.facing_glue:
            break
    return length
