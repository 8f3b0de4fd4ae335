"""Count along a line of things: "the second sailor from the left"."""

from dataclasses import replace

from spacy_disambig.lang.shape import is_position
from spacy_disambig.lang.words import Word
from spacy_disambig.linking.comparison.further import note_unrecorded
from spacy_disambig.linking.reading.runs import read_phrase
from spacy_disambig.linking.setting import Setting
from spacy_disambig.linking.span import Ordinal, Span
from spacy_disambig.linking.table.table import Table
from spacy_disambig.world.world import World


def read_ordinals(spans: list[Span], text: str, setting: Setting) -> list[Span]:
    """Takes the ordinal and "from the left" out of the spans, so that what follows qualifies the noun."""
    spans = spans[:]
    for i in range(len(spans) - 1, 0, -1):
        phrase, origin = spans[i - 1].phrase, spans[i].phrase
        is_counted = origin.link == "from" and origin.attaches and phrase.words and phrase.words[0].lex.ordinal
        if not is_counted or phrase.entity or not _is_an_end(origin.words, setting.world):
            continue
        counted = read_phrase(replace(phrase, words=phrase.words[1:]), setting)[-1]
        if counted.open and setting.scope is not None:
            table = Table.of(setting.world, setting.scope)
            counted = counted._replace(table=table, open=False, head=counted.head or phrase.words[0])
        counted = counted._replace(end=origin.end, attributes=((origin.link_start, origin.end),))
        if distances := _distances(counted.table, origin.words, setting.world):
            spans[i - 1 : i + 1] = [counted._replace(ordinal=Ordinal(phrase.words[0], distances))]
        elif counted.table:  # with no line on record, "second" must not be taken for the number 2
            said = f"{phrase.words[0].text} {spans[i].quote(text)}"
            spans[i - 1 : i + 1] = [note_unrecorded(counted, setting, said)]
    return spans


def _is_an_end(words: list[Word], world: World) -> bool:
    return is_position(words, world.language) or (len(words) == 1 and words[0].key in world.axes)


def _distances(table: Table, origin: list[Word], world: World) -> dict[int, float]:
    for name, sign in (axis for word in origin for axis in world.axes.get(word.key, ())):
        if table.range_of(name):
            rows = table.where(lambda row: name in row.profile.measures).first()  # noqa: B023 - called at once
            return {row.index: -sign * row.profile.measures[name] for row in rows}
    return {}
