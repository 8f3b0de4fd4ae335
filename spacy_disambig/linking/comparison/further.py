"""Hold more words against a span's candidates: a qualifier, an owner, a tag. What they contradict is ruled out."""

from collections.abc import Callable

from spacy_disambig.linking.match import Code, Match
from spacy_disambig.linking.registry import Stage, constrain
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.linking.table.table import Test


def compare_further(span: Span, setting: Setting, compare: Callable[[Row], Match]) -> Span:
    if span.phrase.entity:
        return span  # the caller has said what it is
    return constrain(span.with_table(span.table.compared(compare)), setting, Stage.WORDS)


def hold_against(span: Span, setting: Setting, is_true: Test, otherwise: Code, words: str = "") -> Span:
    """Words that are true of some candidates, and contradict the rest. Those that are given count for the first."""

    def compare(row: Row) -> Match:
        if not is_true(row):
            return row.match.with_conflict(otherwise)
        return row.match.with_matched(words) if words else row.match

    return compare_further(span, setting, compare)


def note_unrecorded(span: Span, setting: Setting, words: str) -> Span:
    return compare_further(span, setting, lambda row: row.match.with_unrecorded(words))
