"""Split a reply that describes an option into what it says is true and what it says is not."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy_disambig.dialogue.replies.negation import excludes
from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.lacks import affixed
from spacy_disambig.lang.stems import stem
from spacy_disambig.lang.words import Word, is_mark


@dataclass(slots=True)
class Claim:
    is_denied: bool
    words: list[Word] = field(default_factory=list)  # with its function words
    telling: list[Word] = field(default_factory=list)  # those that could tell one option from another


def read_claims(words: list[Word], question: OpenQuestion) -> list[Claim]:
    """ "The one from the 70s, not the 80s" makes two claims."""
    claims = list(_split(words, question))
    for claim in claims:
        content = (word for word in claim.words if stem(word, question.world.language))
        claim.telling = [word for word in content if word.key not in question.kinds and not question.is_framing(word)]
    return [claim for claim in claims if claim.telling]


def _split(words: list[Word], question: OpenQuestion) -> Iterator[Claim]:
    claim, language = Claim(False), question.world.language
    tied, affixes = affixed(words, language), language.denying_affixes
    for i, word in enumerate(words):
        if word.start in tied:
            yield Claim(not claim.is_denied, [word])
        elif word.lex.form in affixes and any(other.start in tied for other in words[max(i - 1, 0) : i + 2]):
            continue
        elif _denies(word, words[i + 1 : i + 3], claim, question):
            yield claim
            claim = Claim(not claim.is_denied)  # "not the one without nuts" has nuts
        elif word.lex.role == Role.STOP or (claim.is_denied and _ends_denial(word, words[i + 1 : i + 2])):
            yield claim
            claim = Claim(False)
        else:
            claim.words.append(word)
    yield claim


def _denies(word: Word, after: list[Word], claim: Claim, question: OpenQuestion) -> bool:
    if not after or is_mark(after[0]) or word.marked_as_name:  # "no, the red one"; "the band No Doubt"
        return False
    if not (excludes(word, claim.words, question) or question.says("negating", [word])):
        return False
    if word.lex.role == Role.INDEFINITE and (after[0].lex.role or after[0].lex.number or question.is_framing(after[0])):
        return False  # "no the red one" only objects, and "No. 1" is a number
    is_aside = word.lex.role == Role.NOT and after[0].lex.role in (Role.DEFINITE, Role.INDEFINITE)
    return is_aside or not _is_in_a_story(claim.words, question)


def _is_in_a_story(before: list[Word], question: OpenQuestion) -> bool:
    """In "the one where she doesn't know her father", the "doesn't" is part of what happens."""
    openers = (i for i, word in enumerate(before) if question.says("narrating", [word]))
    return any(i and not question.is_framing(before[i - 1]) for i in openers)


def _ends_denial(word: Word, after: list[Word]) -> bool:
    """A comma ends it, unless it only parts the items of a list: "not the one with eggs, milk and flour"."""
    return word.lex.role == Role.BUT or (is_mark(word) and any(other.lex.role not in ("", Role.AND) for other in after))
