"""Replies about the list itself: "the second", "both", "either", "yes"."""

from itertools import pairwise

from spacy_disambig.dialogue.replies.positions import is_count, read_positions
from spacy_disambig.dialogue.replies.question import OpenQuestion, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.table.table import EMPTY, Table


def read_choice(words: list[Word], strays: list[Word], question: OpenQuestion) -> Reply | None:
    """`strays` are the words that are true of no option. "One moment" has one that is no way to choose either."""
    language = question.world.language
    choosing = language.replies["any"] | language.replies["middle"] | language.reply_positions.keys()
    if any(word.lex.number is None and word.lex.form not in choosing for word in strays):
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
        if not all(0 <= position < len(question.options) for position in positions) or _is_another_label(
            words, question
        ):
            return Reply(EMPTY)
        entities = [entity for position in positions for entity in question.options[position].entities]
        return several(question.pick("its place in the list", entities), len(positions), words, question)
    if len(question.options) == 1 and (Role.DEMONSTRATIVE in roles or question.says("agreeing", words)):
        return Reply(question.pick("agreeing"))
    return None


def several(table: Table, picks: int, words: list[Word], question: OpenQuestion) -> Reply:
    """ "1 and 2" means both; "1 or 2" means either."""
    is_either = picks > 1 and question.says("or", words)
    return Reply(table, many=picks > 1 and not is_either, any=is_either)


def _is_another_label(words: list[Word], question: OpenQuestion) -> bool:
    """Between Pump 3 and Pump 4, "1" is not the first of them."""
    are_numbered = all(any(map(str.isdigit, row.profile.label_words)) for row in question.sample)
    is_bare_number = all(word.lex.role or (word.lex.number is not None and not word.lex.ordinal) for word in words)
    return are_numbered and is_bare_number
