"""Replies with a range or a price: "the one under $50", "under 50", "the cheapest over 2 kg", "not the $30 one"."""

from collections.abc import Callable
from dataclasses import replace

from spacy_disambig.dialogue.replies.question import OpenQuestion, Picked, Reply
from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word, is_mark, split_words
from spacy_disambig.linking.comparison.ranges import Verdict, range_test
from spacy_disambig.linking.match import Match
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import EMPTY
from spacy_disambig.mentions.chunker import Chunked
from spacy_disambig.mentions.ranges import Range, ranges_in, without_ranges

ReadRest = Callable[[Chunked, OpenQuestion], Reply | None]


def ranges_about(chunked: Chunked, question: OpenQuestion) -> dict[Range, Verdict]:
    """The turn's ranges that are about an attribute of the options."""
    tests = {said: _test(said, question) for said in ranges_in(chunked.text, question.world.language)}
    return {said: test for said, test in tests.items() if test}


def read_ranges(tests: dict[Range, Verdict], chunked: Chunked, question: OpenQuestion, read: ReadRest) -> Reply | None:
    """The ranges narrow the options, and `read` picks among those by the other words."""
    language = question.world.language
    rest = without_ranges(chunked, list(tests), question.world)
    others = [word for word in rest.words if not is_mark(word)]
    words = [word for word in split_words(chunked.text, language) if not is_mark(word) or _is_in(word, tests)]
    setting_verbs = language.quantities.words["setting"] - language.replies["wishing"]
    if words[0].lex.role == Role.BE or chunked.verb in setting_verbs:
        return None  # "is it under $50?", "keep it under 50"
    is_objection = len(rest.words) > 1 and rest.words[1].lex.role == Role.COMMA  # "no, over $100"
    denials = [
        word
        for word in others[is_objection:]
        if word.lex.role in (Role.NOT, Role.EXCEPT) or question.says("negating", [word])
    ]
    is_alone = all(question.is_padding(word) or word.lex.role == Role.AND or word in denials for word in others)
    is_denied = len(denials) == 1 and denials[0].lex.role in (Role.NOT, Role.EXCEPT) and is_alone

    def verdict(row: Row) -> bool | None:
        verdicts = [test(row) for test in tests.values()]
        return is_denied if False in verdicts else None if None in verdicts else not is_denied

    def picked(row: Row) -> Match:
        return row.match._replace(origin=Picked(words=tuple(said.text for said in tests)) if verdict(row) else None)

    left = question.pool.where(lambda row: verdict(row) is not False)
    is_plural = any(word.lex.role == Role.PROFORM and not word.lex.number for word in others)
    reply = Reply(left, many=is_plural) if is_alone else read(rest, replace(question, pool=left or question.pool))
    if reply is None:
        return None
    # What else is denied is not clear: "not red and under $50".
    table = EMPTY if not left or (denials and not is_denied) else reply.table.compared(picked)
    start = min([said.start for said in tests] + [word.start for word in reply.words])
    end = max([said.end for said in tests] + [word.end for word in reply.words])
    said = [word for word in words if start <= word.start < end or word.lex.role in (Role.DEFINITE, Role.PROFORM)]
    is_unsure = not table.any(verdict)
    explained = {word.start for word in said}
    return replace(reply, table=table, words=said, explained=explained, is_exact=True, may_be_a_remark=is_unsure)


def _is_in(word: Word, tests: dict[Range, Verdict]) -> bool:
    return any(said.start <= word.start < said.end for said in tests)


def _test(said: Range, question: OpenQuestion) -> Verdict | None:
    """With no unit and no price to go by, a number is about the one numeric attribute that the options have."""
    test = range_test(said, question.pool, question.world)
    if test is None and said.is_bare:
        names = {name for row in question.sample for name in row.profile.measures}
        return range_test(said._replace(noun=min(names)), question.pool, question.world) if len(names) == 1 else None
    return test
