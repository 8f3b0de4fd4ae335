"""Find the words with which a reply refuses an option. Taken for padding, "don't" would pick the very table refused."""

from itertools import pairwise

from spacy_disambig.dialogue.replies.question import OpenQuestion
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word
from spacy_disambig.sql.tokens import read_tokens


def find_denials(text: str, words: list[Word], question: OpenQuestion) -> list[Word]:
    """As in "not CRM", "don't use 2" and "CRM is wrong". An opening "no" or "wrong" only objects."""
    language, last = question.world.language, words[-1:]
    is_verdict = question.says("objecting", last) and (question.says("wrong", last) or question.says("declining", last))
    verdict = last if is_verdict and len(words) > 1 else []
    lacks = find_lacks(words, language)
    denials = [word for word in words if (_denies(word, language) and word not in lacks) or word in verdict]
    # `not_null` denies nothing.
    names = [token for token in read_tokens(text, question.world.catalog) if token.parts] if denials else []
    return [word for word in denials if not any(_is_inside(word, name.start, name.end) for name in names)]


def find_lacks(words: list[Word], language: Language) -> list[Word]:
    """The denial in "the one that doesn't have a city", which describes what is wanted."""
    return [
        word for word, verb in pairwise(words) if _denies(word, language) and verb.lex.form in language.having_verbs
    ]


def denies_all(denial: Word, content: list[Word], text: str) -> bool:
    """Whether it bears on all the other words, unlike that in "CRM, not the view" or "not Sales, CRM"."""
    if not content or content[0].start < denial.start < content[-1].start:
        return False
    return "," not in text[denial.end : content[-1].start]


def _denies(word: Word, language: Language) -> bool:
    return word.lex.role == Role.NOT or word.lex.form in language.catalog_words["denying"]


def _is_inside(word: Word, start: int, end: int) -> bool:
    return start <= word.start and word.end <= end and len(word.text) < end - start
