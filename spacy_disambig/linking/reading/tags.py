"""A language model repeats the labels that it was given, and "apple #k4m2" is no other apple.

A tag ends a label, so in "the key in the chest #k4m2" it may be the chest's or the key's.
"""

import re

from spacy_disambig.linking.match import Fit, Span
from spacy_disambig.linking.table.groups import keep_rows, rows_of
from spacy_disambig.world.tags import TAG, make_tag
from spacy_disambig.world.world import World


def keep_tagged(span: Span, text: str, world: World) -> None:
    """Before qualifiers are attached: a tag picks its bearer out of what the phrase allows."""
    for tag in _tags_in(span, text, world):
        if bearers := _bearers(span, tag, world):
            _keep(span, bearers, tag)


def require_tags(span: Span, text: str, world: World) -> None:
    """Afterwards: a tag that no qualifier bears must be the phrase's own, or the phrase names nothing."""
    for tag in _tags_in(span, text, world):
        if span.fits and not _is_of_a_qualifier(tag, span, world):
            _keep(span, _bearers(span, tag, world), tag)


def _tags_in(span: Span, text: str, world: World) -> list[re.Match[str]]:
    """What looks like a tag may be part of a real name."""
    tags = (*TAG.finditer(text, span.start, span.end), TAG.match(text, span.end + 1))
    return [tag for tag in tags if tag and not world.having(tag[1].lower())]


def _bearers(span: Span, tag: re.Match[str], world: World) -> list[Fit]:
    rows = rows_of(span.fits).tolist()
    return keep_rows(span.fits, {row for row in rows if make_tag(world.ids[row], len(tag[1])) == tag[1].lower()})


def _is_of_a_qualifier(tag: re.Match[str], span: Span, world: World) -> bool:
    return any(_bearers(inner, tag, world) or _is_of_a_qualifier(tag, inner, world) for inner in span.qualifiers)


def _keep(span: Span, bearers: list[Fit], tag: re.Match[str]) -> None:
    for fit in bearers:
        fit.matched = tuple(dict.fromkeys((*fit.matched, tag[0])))
        fit.unrecorded = tuple(words for words in fit.unrecorded if tag[1].lower() not in words.lower())
    span.narrow(bearers, f'"{tag[0]}" is not its tag')
    span.end = max(span.end, tag.end())
