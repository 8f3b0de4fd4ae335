"""Find what a text says that something lacks: "no eggs or milk", "non-alcoholic", "gluten-free"."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word


def lacked(words: Sequence[Word], language: Language) -> set[int]:
    """The offsets of the words for what is lacking."""
    found = affixed(words, language)
    is_denied = False
    for word in words:
        if word.lex.form in language.replies["lacking"]:
            is_denied = not word.marked_as_name  # "the ship No Regrets"
        elif is_denied and not word.lex.role and word.lex.number is None:
            found.add(word.start)
        elif word.lex.form not in language.replies["or"] and word.lex.role != Role.INDEFINITE:
            is_denied = False
    return found


def affixed(words: Sequence[Word], language: Language) -> set[int]:
    """The offsets of the words that an affix denies: "non-*alcoholic*", "*gluten*-free"."""
    return {words[denied].start for denied, _ in denials(words, language)}


def denials(words: Sequence[Word], language: Language) -> Iterator[tuple[int, int]]:
    """The position of each word that an affix denies, and of that affix."""
    for i, (first, second) in enumerate(pairwise(words)):
        if first.lex.form in language.replies["lacking_before"] and not second.lex.role:
            yield i + 1, i
        elif second.lex.form in language.replies["lacking_after"] and second.joined:
            yield i, i + 1
