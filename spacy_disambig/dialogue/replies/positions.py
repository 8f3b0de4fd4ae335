"""Read places in a list of options: "2", "the last", "the former", "the first two", "1 and 3"."""

from collections.abc import Sequence

from spacy_disambig.lang.agreement import is_plural
from spacy_disambig.lang.flags import Pos, Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word


def read_positions(words: Sequence[Word], count: int, language: Language) -> list[int] | None:
    """The positions count from 0, and may lie outside the list. None where the words give no position."""
    positions: list[int] = []
    before: Word | None = None
    for word in _with_counts_last(words, language) if language.grammar.head_first else words:
        number = language.reply_positions.get(word.lex.form, word.lex.number)
        if word.lex.form in language.replies["middle"] and count % 2:
            number = count // 2 + 1
        if number is not None and not _is_no_position(word, before):
            position = count + number if number < 0 else number - 1
            if positions and before is not None and _is_end_of_list(before, language) and _counts_from(before, word):
                start = positions.pop()  # "the first two", "the last two"
                size = min(number, count + 1)
                positions += range(start, start + size) if start == 0 else range(start - size + 1, start + 1)
            elif number == -1 and before is not None and before.lex.role == Role.LINK and positions:
                positions[-1] = count - 1 - positions[-1]  # "second to last"
            else:
                positions.append(position)
        before = word
    return list(dict.fromkeys(positions)) or None


def _with_counts_last(words: Sequence[Word], language: Language) -> list[Word]:
    """ "Los dos primeros" is "the first two". A count alone, "los tres", is no place in the list."""
    ordered = list(words)
    for i, word in reversed(list(enumerate(words))):
        if i and is_count(word, words[i - 1], language):
            after = [other for other in ordered[i + 1 : i + 2] if _is_end_of_list(other, language)]
            ordered[i : i + 1 + len(after)] = [*after, word] if after else []
    return ordered


def is_count(word: Word, before: Word, language: Language) -> bool:
    is_cardinal = word.lex.number is not None and not (word.lex.ordinal or word.lex.role)
    return is_cardinal and before.lex.role == Role.DEFINITE and is_plural(before.lex, language)


def _is_no_position(word: Word, before: Word | None) -> bool:
    """ "A second" is a moment, and "one" is a number only where no word leans on it."""
    if before is None:
        return False
    if word.lex.role == Role.PROFORM:
        stands_alone = before.lex.role in (Role.AND, Role.COMMA, Role.FILLER, Role.SUBJECT)
        return not stands_alone and before.lex.tags[:1] != Pos.VERB
    return before.lex.role == Role.INDEFINITE


def _counts_from(end: Word, number: Word) -> bool:
    return end.lex.role not in (Role.AND, Role.COMMA, Role.DEFINITE) and not number.lex.ordinal


def _is_end_of_list(word: Word, language: Language) -> bool:
    return (word.lex.ordinal and word.lex.number == 1) or word.lex.form in language.reply_positions
