"""A language model repeats the labels that it was given, and "apple #k4m2" is no other apple.

A tag ends a label, so in "the key in the chest #k4m2" it may be the chest's or the key's.
"""

import re

from spacy_disambig.linking.comparison.further import compare_further
from spacy_disambig.linking.match import NOT_ITS, Match
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Span
from spacy_disambig.linking.table.row import Row
from spacy_disambig.world.tags import TAG, make_tag
from spacy_disambig.world.world import World


def keep_tagged(span: Span, text: str, setting: Setting) -> Span:
    """Before qualifiers are attached: a tag picks its bearer out of what the phrase allows."""
    for tag in _tags_in(span, text, setting.world):
        if _bearers(span, tag, setting.world):
            span = _compare_tag(span, tag, setting)
    return span


def require_tags(span: Span, text: str, setting: Setting) -> Span:
    """Afterwards: a tag that no qualifier bears must be the phrase's own, or the phrase names nothing."""
    for tag in _tags_in(span, text, setting.world):
        if span.table and not _is_of_a_qualifier(tag, span, setting.world):
            span = _compare_tag(span, tag, setting)
    return span


def _tags_in(span: Span, text: str, world: World) -> list[re.Match[str]]:
    """What looks like a tag may be part of a real name."""
    tags = (*TAG.finditer(text, span.start, span.end), TAG.match(text, span.end + 1))
    return [tag for tag in tags if tag and not world.having(tag[1].lower())]


def _bearers(span: Span, tag: re.Match[str], world: World) -> list[int]:
    return [index for index in span.table.indexes() if make_tag(world.ids[index], len(tag[1])) == tag[1].lower()]


def _is_of_a_qualifier(tag: re.Match[str], span: Span, world: World) -> bool:
    return any(_bearers(inner, tag, world) or _is_of_a_qualifier(tag, inner, world) for inner in span.qualifiers)


def _compare_tag(span: Span, tag: re.Match[str], setting: Setting) -> Span:
    bearers = _bearers(span, tag, setting.world)

    def compare(row: Row) -> Match:
        match = row.match
        if not row.is_among(bearers):
            return match.with_conflict(NOT_ITS.about(tag[0], "tag"))
        return match._replace(
            matched=tuple(dict.fromkeys((*match.matched, tag[0]))),
            unrecorded=tuple(words for words in match.unrecorded if tag[1].lower() not in words.lower()),
        )

    return compare_further(span, setting, compare)._replace(end=max(span.end, tag.end()))
