"""Split a reply that describes an option into what it says is true and what it says is not."""

from collections.abc import Iterator

from spacy_disambig.dialogue.replies.negation import excludes
from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.span import Claim


def read_claims(words: list[Word], question: OpenQuestion) -> tuple[Claim, ...]:
    """ "The one from the 70s, not the 80s" makes two claims."""

    def is_telling(word: Word) -> bool:
        is_idle = word.key in question.kinds or question.is_framing(word)
        return not is_idle and bool(stem(word, question.world.language))

    claims = (Claim(is_denied, said, list(filter(is_telling, said))) for is_denied, said in _split(words, question))
    return tuple(claim for claim in claims if claim.telling)


def _split(words: list[Word], question: OpenQuestion) -> Iterator[tuple[bool, list[Word]]]:
    language, is_denied, said = question.world.language, False, list[Word]()
    tied, affixes = affixed(words, language), language.denying_affixes
    for i, word in enumerate(words):
        if word.start in tied:
            yield not is_denied, [word]
        elif word.lex.form in affixes and any(other.start in tied for other in words[max(i - 1, 0) : i + 2]):
            continue
        elif _denies(word, words[i + 1 : i + 3], said, question):
            yield is_denied, said
            is_denied, said = not is_denied, []  # "not the one without nuts" has nuts
        elif word.lex.role == Role.STOP or (is_denied and _ends_denial(word, words[i + 1 : i + 2])):
            yield is_denied, said
            is_denied, said = False, []
        else:
            said.append(word)
    yield is_denied, said


def _denies(word: Word, after: list[Word], before: list[Word], question: OpenQuestion) -> bool:
    if not after or is_mark(after[0]) or word.marked_as_name:  # "no, the red one"; "the band No Doubt"
        return False
    if not (excludes(word, before, question) or question.says("negating", [word])):
        return False
    if word.lex.role == Role.INDEFINITE and (after[0].lex.role or after[0].lex.number or question.is_framing(after[0])):
        return False  # "no the red one" only objects, and "No. 1" is a number
    is_aside = word.lex.role == Role.NOT and after[0].lex.role in (Role.DEFINITE, Role.INDEFINITE)
    return is_aside or not _is_in_a_story(before, question)


def _is_in_a_story(before: list[Word], question: OpenQuestion) -> bool:
    """In "the one where she doesn't know her father", the "doesn't" is part of what happens."""
    openers = (i for i, word in enumerate(before) if question.says("narrating", [word]))
    return any(i and not question.is_framing(before[i - 1]) for i in openers)


def _ends_denial(word: Word, after: list[Word]) -> bool:
    """A comma ends it, unless it only parts the items of a list: "not the one with eggs, milk and flour"."""
    return word.lex.role == Role.BUT or (is_mark(word) and any(other.lex.role not in ("", Role.AND) for other in after))
