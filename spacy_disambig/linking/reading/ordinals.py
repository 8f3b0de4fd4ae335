"""Count along a line of things: "the second sailor from the left"."""

from dataclasses import replace
from typing import NamedTuple

from spacy_disambig.lang.shape import is_position
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.match import Fit, Span
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.retrieval.lookup import Scope
from spacy_disambig.linking.table.groups import spread
from spacy_disambig.world.world import World


class Count(NamedTuple):
    span: Span
    ordinal: Word
    along: dict[int, float]  # all that the noun fits, each with how far it is from the end that is counted from


def read_counts(spans: list[Span], world: World, scope: Scope) -> list[Count]:
    """Takes the ordinal and "from the left" out of the spans, so that what follows qualifies the noun."""
    counts = []
    for i in range(len(spans) - 1, 0, -1):
        phrase, origin = spans[i - 1].phrase, spans[i].phrase
        if origin.link != "from" or not (origin.attaches and phrase.words and phrase.words[0].lex.ordinal):
            continue
        counted = read_phrase(replace(phrase, words=phrase.words[1:]), world, scope)[-1]
        if counted.open and scope is not None:
            counted.fits, counted.open = [Fit(row) for row in scope], False
            counted.head = counted.head or phrase.words[0]
        if is_position(origin.words, world.language):
            counted.fits = spread(counted.fits)  # each has its own place in the line
        along = _distances(counted.fits, origin.words, world)
        if along:
            counted.fits = [fit for fit in counted.fits if fit.row in along]
            counted.end = origin.end
            counted.attributes.append((origin.link_start, origin.end))
            spans[i - 1 : i + 1] = [counted]
            counts.append(Count(counted, phrase.words[0], along))
    return counts


def _distances(fits: list[Fit], origin: list[Word], world: World) -> dict[int, float]:
    language = world.language
    if not is_position(origin, language):
        return {}
    measures = {fit.row: world.profiles[fit.row].measures for fit in fits}
    for name, sign in (axis for word in origin for axis in language.axes.get(word.key, ())):
        if along := {row: -sign * own[name] for row, own in measures.items() if name in own}:
            return along
    return {}


def settle_count(count: Count, world: World) -> None:
    """In "the second from the left with a cap", the count may be of them all, or of those with caps."""
    span, ordinal, along = count
    n = int(ordinal.lex.number or 0)
    left = {along[fit.row] for fit in span.fits}
    is_one_line = all(is_position(remark.phrase.words, world.language) for remark in span.remarks)
    lines = [left] if is_one_line else [left, set(along.values())]
    meant = [distance for line in lines for distance in sorted(line)[n - 1 : n]]
    span.narrow([fit for fit in span.fits if along[fit.row] in meant], f'"{ordinal.text}" is not true of it')
    for fit in span.fits:
        fit.matched += (ordinal.text,)
