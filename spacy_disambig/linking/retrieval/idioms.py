"""Notice a span that is part of an idiom. evidence/idioms.py weighs that against its candidates."""

from spacy_disambig.lang.idioms import Idiom
from spacy_disambig.lang.language import Language
from spacy_disambig.linking.match import NOT_MEANT
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row


def idiom_of(span: Span, language: Language) -> Idiom | None:
    head, phrase = span.head, span.phrase
    if head is None or phrase.entity or (phrase.is_scanned and len(span.words) > 1):
        return None
    return language.nouns.idioms.around(head, phrase.clause.words)


def is_more_than_its_noun(row: Row, idiom: Idiom) -> bool:
    """The words say more of it than chance would: "take a red seat", or a song that is called "By the Way"."""
    match = row.match
    is_described = any(word.lower() not in idiom.words or row.profile.proper for word in match.matched)
    return is_described or (match.name is not None and match.name.length > 1) or row.is_in_catalog


def without_idle_miss(span: Span, language: Language) -> Span:
    """With no candidate to weigh, an idiom is no mention, rather than one of something that isn't here."""
    idiom = idiom_of(span, language) if span.is_missing else None
    if idiom is None or span.table.misses.any(lambda row: is_more_than_its_noun(row, idiom)):
        return span
    return span.with_table(span.table.dismissed(NOT_MEANT))
