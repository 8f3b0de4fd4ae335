"""Tell a count from a label, by what the world has: "10 gold" is counted; "the 7 key" is not."""

from collections.abc import Callable
from dataclasses import replace

from spacy_disambig.lang.flags import Role
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.closeness import closest, explains_all
from spacy_disambig.linking.evidence.stacks import has_stacks
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.mentions.counts import is_cardinal
from spacy_disambig.mentions.phrase import Phrase

Reader = Callable[[Phrase], list[Span]]


def may_hold_count(words: list[Word]) -> bool:
    return len(words) > 1 and any(word.lex.number is not None for word in words)


def read_counted(phrase: Phrase, setting: Setting, read: Reader) -> list[Span]:
    """As `read(phrase)`, unless a number among its words is no part of any name, and counts what they name."""
    plain = read(phrase)
    is_explained = len(plain) == 1 and plain[0].is_named_outright and plain[0].end == phrase.end
    if is_explained or phrase.count is not None:
        return plain
    return _with_number_first(phrase, setting, read) or _with_recipient(phrase, setting, read) or plain


def _with_number_first(phrase: Phrase, setting: Setting, read: Reader) -> list[Span] | None:
    start = int(phrase.maybe_verb and not is_cardinal(phrase.words[0]))  # "light 2 candles"
    number, *rest = phrase.words[start:]
    if not (is_cardinal(number) and rest) or rest[0].joined or rest[0].lex.form in setting.language.quantities.units:
        return None
    opening = number.start if start else phrase.start
    *others, last = read(replace(phrase, start=opening, words=rest, maybe_verb=False))
    is_plural = last.is_plural and not last.table.is_missing
    is_asked_for = not (phrase.determiner or phrase.clause.prose or phrase.link not in ("", "and", "apart"))
    if others or not (is_plural or has_stacks(last.table) or is_asked_for) or not _is_countable(last):
        return None
    if start and (not (is_plural or has_stacks(last.table)) or _opens_with_numbered(phrase, read)):
        return None
    return [with_count(last, number.lex.number)]


def _with_recipient(phrase: Phrase, setting: Setting, read: Reader) -> list[Span] | None:
    """ "Give Ada 10 gold"."""
    language, words = setting.language, phrase.words
    if phrase.clause.verb not in language.commands.first_roles or phrase.link not in ("", "and"):
        return None
    cut = next((i for i, word in enumerate(words[:-1]) if i and is_cardinal(word)), None)
    if cut is None or words[cut].joined or words[cut + 1].joined:
        return None
    first = read(replace(phrase, words=words[:cut], end=words[cut - 1].end, proform=None))
    second = Phrase(phrase.clause, words[cut].start, phrase.end, words[cut:], proform=phrase.proform)
    if first[-1].table.nearest.any(lambda row: row.profile.is_numbered or row.has_place_type):
        return None  # "show room 12 lights"
    counted = _with_number_first(second, setting, read)
    if counted is None and first[-1].is_person and is_cardinal(words[cut]):  # whatever is counted
        counted = read(replace(second, words=words[cut + 1 :], count=words[cut].lex.number))
    return counted and [*first, *counted]


def _opens_with_numbered(phrase: Phrase, read: Reader) -> bool:
    """The first word is a noun that takes labels: "pump 3 valves", where there are pumps 1 and 2."""
    alone = read(replace(phrase, words=phrase.words[:1], end=phrase.words[0].end, maybe_verb=False))[-1]
    return alone.table.nearest.any(lambda row: row.profile.is_numbered)


def _is_countable(span: Span) -> bool:
    """Among things that go by numbers, a number is a label even if none has it: "open 3 sluice"."""
    table = closest(span.table)
    if not explains_all(table):
        return False
    if span.is_plural or has_stacks(table):
        return True
    return not table.any(lambda row: row.profile.is_numbered or row.profile.person)


def with_count(span: Span, count: int | None) -> Span:
    return span._replace(phrase=replace(span.phrase, count=count))


def count_before_name(span: Span) -> Span:
    """ "2 Tern Kettle 900", where the name is one that the scan found."""
    phrase, first = span.phrase, span.words[0]
    is_outside = phrase.chosen is not None and first.end <= phrase.chosen.start
    is_count = is_outside and is_cardinal(first) and phrase.determiner != Role.DEFINITE and phrase.count is None
    return with_count(span, first.lex.number)._replace(words=span.words[1:]) if is_count else span
