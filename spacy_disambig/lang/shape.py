"""Find the head of a name or phrase: "big rusty *key*", "*sack* of flour", "*sluice* 2", "*Gregor* the blacksmith"."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_article, is_mark


class Segment(NamedTuple):
    """A run of content words, and how it is tied to the one before: "of", "and", "the", another link, or not at all."""

    tie: str
    words: list[Word]


def split_segments(words: Sequence[Word], language: Language) -> list[Segment]:
    if not [word for word in words if word.lex.role]:
        return [Segment("", list(words))]
    segments = [Segment("", [])]
    words = [word for word in words if not is_mark(word)]
    for i, word in enumerate(words):
        last = i == len(words) - 1
        bound = last or word.joined or words[i + 1].joined  # "Lock-Up", "switch A"
        if bound or not (is_article(word) or word.lex.role in (Role.LINK, Role.AND)):
            segments[-1].words.append(word)
        elif segments[-1].words:
            tie = "the" if is_article(word) else language.links.get(word.lex.form, "and")
            segments.append(Segment(tie, []))
    return segments


def is_label(word: Word) -> bool:
    """A number or letter that tells things of one name apart."""
    return (word.lex.number is not None and not word.lex.ordinal) or len(word.lex.form) == 1


def find_head(words: Sequence[Word], language: Language) -> Word:
    """The last word of a segment that is not a label. Or the first, past what may lead it: "el gran *salón* norte"."""
    if language.grammar.head_first:
        pairs = zip(words, [*words[1:], None], strict=False)
        return next((word for word, after in pairs if not _leads(word, after, language)), words[-1])
    return next((word for word in reversed(words) if not is_label(word)), words[-1])


def _leads(word: Word, after: Word | None, language: Language) -> bool:
    if after is None or is_label(after):
        return False
    if word.lex.number is not None or (word.lex.role and not after.joined):
        return True
    if word.lex.form in language.titles:
        return after.capital or not after.lex.tags
    return word.key in language.grammar.leading and (Pos.NOUN in after.lex.tags or not after.lex.tags)


def noun_of(words: Sequence[Word], language: Language) -> Word:
    """The word in the noun's place, whatever it is."""
    return find_head(split_segments(words, language)[0].words, language) if language.grammar.head_first else words[-1]


def is_position(words: Sequence[Word], language: Language) -> bool:
    """Whether the words say only whereabouts something is: "far right-hand edge"."""
    return any(language.is_position(word.key) for word in words) and all(
        language.is_position(word.key) or word.key in language.position_nouns for word in words
    )
