"""Replies about the list itself: "the second", "both", "either", "yes"."""

from itertools import pairwise

from spacy_disambig.dialogue.replies.positions import is_count, read_positions
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word, is_mark
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.types import Option


def read_choice(words: list[Word], unexplained: list[Word], question: OpenQuestion) -> Reply | None:
    """`unexplained` words are true of no option. Each must be a way to choose, so "one moment" picks nothing."""
    language = question.world.language
    choosing = language.replies["any"] | language.replies["middle"] | language.reply_positions.keys()
    if any(word.lex.number is None and word.lex.form not in choosing for word in unexplained):
        return None
    roles = {word.lex.role for word in words}
    if question.says("any", words):
        return Reply(question.pick("any"), any=True)
    counts = (word.lex.number for before, word in pairwise(words) if is_count(word, before, language))
    if question.says("all", words) or len(question.options) in counts:
        if roles & {Role.BE, Role.SUBJECT}:  # "that's all"
            return None
        return Reply(question.pick("all"), many=Role.BOTH not in roles or (question.pool.size <= 2))
    if (positions := read_positions(words, len(question.options), language)) is not None:
        is_listed = all(0 <= position < len(question.options) for position in positions)
        if not is_listed or any(map(is_minus, words, words[1:])) or _is_another_label(words, question):
            return Reply(EMPTY)
        return choose_several("its place in the list", [question.options[i] for i in positions], words, question)
    if len(question.options) == 1 and (Role.DEMONSTRATIVE in roles or question.says("agreeing", words)):
        return Reply(question.pick("agreeing"))
    return None


def is_bare_choice(words: list[Word], question: OpenQuestion) -> bool:
    """Nothing but positions and padding."""
    positions = question.world.language.reply_positions
    said = (word for word in words if not (question.is_padding(word) or is_mark(word) or word.lex.role == Role.AND))
    return all(word.lex.number is not None or word.lex.form in positions for word in said)


def is_minus(word: Word, after: Word) -> bool:
    return word.text == "-" and word.end == after.start and after.text.isdigit()


def choose_several(how: str, options: list[Option], words: list[Word], question: OpenQuestion) -> Reply:
    """ "1 and 2" means both; "1 or 2" means either."""
    reply = question.choose(how, options)
    reply.any = len(options) > 1 and question.says("or", words)
    reply.many = len(options) > 1 and not reply.any
    return reply


def _is_another_label(words: list[Word], question: OpenQuestion) -> bool:
    """Between Pump 3 and Pump 4, "1" is not the first of them."""
    are_numbered = all(any(map(str.isdigit, row.profile.label_words)) for row in question.sample)
    is_bare_number = all(word.lex.role or (word.lex.number is not None and not word.lex.ordinal) for word in words)
    return are_numbered and is_bare_number and not question.is_numbered
