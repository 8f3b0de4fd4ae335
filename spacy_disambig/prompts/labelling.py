"""Choose each entity's label, and work out from a world which labels a reply may hold."""

import html
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Set
from itertools import chain, islice

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import Word, is_mark, name_key, split_words
from spacy_disambig.prompts.ids import Id
from spacy_disambig.prompts.label_index import LabelIndex, wording
from spacy_disambig.prompts.markers import mark, notes_on, possible_notes
from spacy_disambig.prompts.namesakes import MOST_COMPARED, Describer, rows_known_by
from spacy_disambig.prompts.sources import Named
from spacy_disambig.prompts.tags import rows_tagged, tagged_labels
from spacy_disambig.world.tags import LONG, SHORT, TAG, make_tag
from spacy_disambig.world.world import World

_LIKELY_LABELS = 3  # the description, and it with a short and a long tag


def label_by_name(entities: Collection[Named], index: LabelIndex, language: Language) -> dict[Id, str]:
    """Without a world, namesakes are known only as they turn up, and only a tag can tell them apart."""
    uses = Counter(wording(name) for _, name in entities)
    labels = {}
    for entity_id, name in entities:
        if uses[wording(name)] > 1:
            index.withhold(name)
        choices = chain([name], tagged_labels(name, entity_id, language))
        labels[entity_id] = next(label for label in choices if index.is_free(label, entity_id))
        index.enter(labels[entity_id], entity_id)
    return labels


def label_in_world(
    entities: Iterable[Named], index: LabelIndex, world: World, markers: Collection[str], location: str | None
) -> dict[Id, str]:
    describer = Describer(world)
    labels = {}
    for entity_id, _ in entities:
        row = world.rows[str(entity_id)]
        notes = notes_on(row, markers, location, world)
        for label in _choices(row, describer):
            marked = mark(label, notes, world.language)
            is_free = index.is_free(label, entity_id) and index.is_free(marked, entity_id)
            if is_free and not (notes and describer.is_name_of_another(marked, row)):
                index.enter(label, entity_id)  # a model may leave the markers out
                index.enter(marked, entity_id)
                labels[entity_id] = marked
                break
    return labels


def _choices(row: int, describer: Describer) -> Iterator[str]:
    """The labels that an entity may have, best first and without end."""
    world = describer.world
    entity_id = world.entities[row].id
    text, twins = describer.describe(row)
    if twins == [] and wording(text):
        yield text
    may_clash = twins is None or make_tag(entity_id) in {make_tag(world.entities[twin].id) for twin in twins}
    for label in tagged_labels(text, entity_id, world.language, LONG if may_clash else SHORT):
        if not describer.is_name_of_another(label, row):
            yield label


def present_labels(text: str, world: World) -> tuple[LabelIndex, LabelIndex]:
    """The labels, plain and marked, that the entities which this text names would be given now."""
    describer, plain, marked = Describer(world), LabelIndex(), LabelIndex()
    spellings = {text, html.unescape(text)}
    for row in {row for spelling in spellings for row in _rows_named_in(spelling, world)}:
        entity_id = world.entities[row].id
        for label in islice(_choices(row, describer), _LIKELY_LABELS):
            plain.enter(label, entity_id)
            for notes in possible_notes(row, world):
                marked.enter(mark(label, notes, world.language), entity_id)
    return plain, marked


def _rows_named_in(text: str, world: World) -> set[int]:
    words = [word for word in split_words(text, world.language) if not is_mark(word)]
    rows = {row for tag in TAG.findall(text) for row in rows_tagged(tag, world)}
    blocks: list[Set[int]] = []
    for key in set(_name_keys(words, world)):
        if len(namesakes := world.named(key)) > MOST_COMPARED:
            blocks.append(namesakes)
        else:
            rows.update(namesakes)
    for key in {word.key for word in words} if blocks else ():
        known = rows_known_by(key, world) or set()
        for few in ([row for row in known if row in block] for block in blocks):
            rows.update(few if len(few) <= MOST_COMPARED else ())
    return rows


def _name_keys(words: list[Word], world: World) -> Iterator[str]:
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            yield (key := name_key(words[start:end]))
            if key not in world.vocabulary.prefixes:
                break
