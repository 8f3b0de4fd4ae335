"""A world's indexes: postings by key, the vocabulary, and a few numbers for each row.

A link is a node: the row that it points to, a negative number for a free label, or NOWHERE.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from operator import attrgetter

import numpy as np

from spacy_disambig.lang.language import Language
from spacy_disambig.lang.words import content_words
from spacy_disambig.types import Json
from spacy_disambig.world import keys
from spacy_disambig.world.entity import Entity
from spacy_disambig.world.postings import Array, Arrays, Postings, PostingsBuilder, hash_key
from spacy_disambig.world.profile import Profile
from spacy_disambig.world.relations import named_keys, relation_keys
from spacy_disambig.world.vocabulary import Vocabulary, is_code

NOWHERE = -1
LINKS = {"location": "things", "part_of": "parts", "parent_concept": "children"}  # and what counts them, at the far end
_LINK_KEYS = {"location": keys.LOCATED, "part_of": keys.PART, "parent_concept": keys.CHILD}
_BATCH = 100_000  # entities among which those of one form are analysed once


class Index:
    def __init__(self, rows: Mapping[str, int], language: Language) -> None:
        self._rows = rows
        self._language = language
        self.postings = PostingsBuilder().finish()
        self.vocabulary = Vocabulary()
        self.attributes_by_value: dict[str, dict[str, int]] = {}
        self.columns: Arrays = {}
        self.id_ranks: Array = np.zeros(0, np.int32)  # in the order of the ids; rows that were added later have none

    def copy(self, rows: Mapping[str, int]) -> "Index":
        other = copy(self)
        other._rows, other.postings, other.vocabulary = rows, self.postings.copy(), self.vocabulary.copy()
        other.attributes_by_value = {value: dict(uses) for value, uses in self.attributes_by_value.items()}
        other.columns = {name: column.copy() for name, column in self.columns.items()}
        return other

    def node(self, id_or_label: str | None) -> int:
        if id_or_label is None:
            return NOWHERE
        row = self._rows.get(id_or_label)
        return NOWHERE - 1 - (hash_key(id_or_label) >> 1) if row is None else row

    def build(self, entities: Sequence[Entity], make_profile: Callable[[Entity], Profile]) -> None:
        builder, size = PostingsBuilder(), len(entities)
        shapes, looks, wordings = [0] * size, [0] * size, [0] * size
        named: dict[str, set[int]] = defaultdict(set)
        for start in range(0, size, _BATCH):
            forms: dict[Hashable, list[int]] = defaultdict(list)
            for row, entity in enumerate(entities[start : start + _BATCH], start):
                forms[self.form(entity)].append(row)
                if entity.related or entity.event:
                    builder.add([row], self._association_keys(entity))
                if entity.relations:
                    builder.add([row], found := relation_keys(entity, self._rows, self._language))
                    for _, other, key in named_keys(found):
                        named[key].add(self._rows[other])
            for form, rows in forms.items():
                entity = entities[rows[0]]
                profile = make_profile(entity)
                builder.add(rows, keys.word_keys(entity, profile, self._language))
                self._count_words(profile, len(rows))
                shape, look = keys.shape_of(entity, profile, self._language), keys.look_of(entity)
                wording = hash_key(repr(form))
                for row in rows:
                    shapes[row], looks[row], wordings[row] = shape, look, wording
        for key, others in named.items():
            builder.add(list(others), {key: 0})
        for link, prefix in _LINK_KEYS.items():
            builder.add_column(prefix, list(map(attrgetter(link), entities)))
        self.postings = builder.finish()
        self.vocabulary.count_entities(entities, 1)
        self.columns = {"shape": np.array(shapes, np.int64), "look": np.array(looks, np.int64)}
        self.columns["form"] = np.array(wordings, np.int64)
        self.columns["prior"] = np.array([entity.prior for entity in entities], float)
        for link, counter in LINKS.items():
            nodes = self.columns[link] = np.array(list(map(self.node, map(attrgetter(link), entities))), np.int64)
            self.columns[counter] = np.bincount(nodes[nodes >= 0], minlength=size).astype(np.int32)
        self.id_ranks = _rank([entity.id for entity in entities])

    def form(self, entity: Entity) -> Hashable:
        """Equal for entities that have the same profile and words."""
        is_named_by_id = not is_code(entity.id) or not (entity.display or entity.name)
        label = None if entity.location in self._rows else entity.location
        return (
            keys.form_of(entity),
            is_named_by_id and entity.id,
            label,
            repr(entity.attributes) if entity.attributes else None,
        )

    def _association_keys(self, entity: Entity) -> dict[str, int]:
        found = {}
        for number, other in enumerate(sorted(set(entity.associations))):
            found[keys.ASSOCIATED + other] = 0
            found[f"{keys.NTH_ASSOCIATION}{number}"] = self.node(other)
            if other not in self._rows:
                words = content_words(other, self._language)
                found |= {keys.ASSOCIATED_WORD + word.key: 0 for word in words}
        for number, event in enumerate(sorted(set(entity.event))):
            found[f"{keys.NTH_EVENT}{number}"] = self.node(event)
        return found

    def _count_words(self, profile: Profile, change: int) -> None:
        self.vocabulary.count(profile, change)
        for attribute, values in profile.values.items():
            for value in values:
                uses = self.attributes_by_value.setdefault(value, {})
                uses[attribute] = uses.get(attribute, 0) + change
                if not uses[attribute]:
                    del uses[attribute]
                if not uses:
                    del self.attributes_by_value[value]

    def keys_of(self, entity: Entity, profile: Profile) -> dict[str, int]:
        links = {prefix + target: 0 for link, prefix in _LINK_KEYS.items() if (target := getattr(entity, link))}
        links |= relation_keys(entity, self._rows, self._language)
        return keys.word_keys(entity, profile, self._language) | links | self._association_keys(entity)

    def count(self, row: int, entity: Entity, profile: Profile, change: int) -> None:
        """Enter a row in every index but the postings (1), or take it out (-1)."""
        self._count_words(profile, change)
        self.vocabulary.count_entities([entity], change)
        if row >= len(self.columns["shape"]):
            self.columns = {name: np.pad(column, (0, row // 8 + 16)) for name, column in self.columns.items()}
        columns = self.columns
        for link, counter in LINKS.items():
            node = self.node(getattr(entity, link)) if change > 0 else columns[link].item(row)
            columns[link][row] = node if change > 0 else NOWHERE
            if node >= 0:
                columns[counter][node] += change
        if change > 0:
            columns["shape"][row] = keys.shape_of(entity, profile, self._language)
            columns["form"][row] = hash_key(repr(self.form(entity)))
            columns["look"][row], columns["prior"][row] = keys.look_of(entity), entity.prior

    def save(self, ids: Sequence[str]) -> tuple[Json, Arrays]:
        tables, counts = self.vocabulary.save()
        columns = {name: column[: len(ids)] for name, column in self.columns.items()}
        ranks = self.id_ranks if len(self.id_ranks) == len(ids) else _rank(ids)
        arrays = {**self.postings.to_arrays(), **columns, **counts, "id_ranks": ranks}
        return {"vocabulary": tables, "attributes_by_value": self.attributes_by_value}, arrays

    def restore(self, tables: Json, arrays: Arrays) -> None:
        self.postings = Postings({name: arrays[name] for name in ("keys", "starts", "rows", "payloads")})
        self.vocabulary.restore(tables["vocabulary"], arrays)
        self.attributes_by_value = tables["attributes_by_value"]
        self.columns = {name: arrays[name] for name in (*LINKS, *LINKS.values(), "shape", "form", "look", "prior")}
        self.id_ranks = arrays["id_ranks"]


def _rank(ids: Sequence[str]) -> Array:
    ranks = np.empty(len(ids), np.int32)
    ranks[sorted(range(len(ids)), key=ids.__getitem__)] = np.arange(len(ids))
    return ranks
