"""Fields and sections that are taken for their author's own, though they have the name of one of ours, or nearly."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from spacy_disambig.authoring.findings import Finding, Mend, counted, quote
from spacy_disambig.errors import describe_value, did_you_mean
from spacy_disambig.world.reading.fields import ENTITY_FIELDS, LATER_FIELDS, is_relations, read_quantity
from spacy_disambig.world.reading.sections import EXAMPLES, HELD, TYPE, first_fault, is_surely_section
from spacy_disambig.world.reading.terms import term_key
from spacy_disambig.world.world import World

_FIELD_EXAMPLES = {"quantity": "a number, such as 12", "relations": '{"daughter": "lyra"}, with an id for each noun'}
_NEAR = 0.81  # "quality" is no slip


def check_shapes(world: World) -> Iterator[Finding]:
    yield from _ignored_sections(world)
    yield from _ignored_fields(world)
    yield from _idle_preferences(world)


def _ignored_sections(world: World) -> Iterator[Finding]:
    for name, section in world.sections().items():
        if name in EXAMPLES and (fault := first_fault(name, section)):
            message = f"It has another shape than expected, so it is ignored. {fault[0]}: {fault[1]}."
            mend = Mend(f"If it is not a section of your own, write it as {EXAMPLES[name]}.")
            yield Finding("ignored_section", "note", name, message, mend)
        elif name not in EXAMPLES and (meant := _meant(name, tuple(EXAMPLES))) and is_surely_section(meant, section):
            mend = Mend(f"If it is not, call it {quote(meant)}.")
            yield Finding("ignored_section", "note", name, "It is taken for a section of your own.", mend)
    for name in EXAMPLES:
        if name in world.rows and is_surely_section(name, world.records.fields(world.rows[name])):
            mend = Mend('If it is the section, put it beside "entities", and the entities under that.')
            yield Finding("ignored_section", "note", name, "It is read as an entity.", mend, (name,))


def _ignored_fields(world: World) -> Iterator[Finding]:
    """Once for each field, however many entities have it."""
    users: dict[tuple[str, str], list[tuple[str, Any]]] = defaultdict(list)  # by its name, and ours
    for entity_id, row in world.rows.items():
        for name, value in world.records.fields(row).items():
            if name in LATER_FIELDS and value not in (None, "") and not _has_shape(name, value):
                users[name, name].append((entity_id, value))
            elif name not in ENTITY_FIELDS and (meant := _meant(name, LATER_FIELDS)):
                users[name, meant].append((entity_id, value))
    for (name, meant), uses in users.items():
        first, value = uses[0]
        why = f"{quote(name)} is no field" if name != meant else f"It holds {describe_value(value)} of another shape"
        if name == meant and not isinstance(value, dict):
            why = f"It holds {describe_value(value)}"
        others = f" So it is in {counted(len(uses) - 1, 'other entity', 'other entities')}." if len(uses) > 1 else ""
        mend = Mend(f"If it is not, write {quote(meant)} as {_FIELD_EXAMPLES[meant]}.")
        message, ids = f"{why}, so it is taken for your own and ignored.{others}", tuple(key for key, _ in uses)
        yield Finding("ignored_field", "note", f"{first}.{name}", message, mend, ids)


def _idle_preferences(world: World) -> Iterator[Finding]:
    """A slip, or a column of remarks in a table of verbs."""
    entities = (world.entities[row] for row in world.rows.values()) if world.verbs else ()
    known = {TYPE, HELD, *(term_key(name) for entity in entities for name in entity.attributes)}
    for verb, roles in world.verbs.items():
        idle = [(role, name) for role in roles for name in roles[role] if term_key(name) not in known]
        for role, name in idle:
            mend = Mend(did_you_mean(name, known) or "Remove it, unless your program sets that attribute later.")
            message = f"No entity has the attribute {quote(name)}."
            yield Finding("dangling", "note", f"verbs.{verb}.{role}.{name}", message, mend)


def _has_shape(name: str, value: Any) -> bool:
    return is_relations(value) if name == "relations" else read_quantity(value) is not None


@lru_cache(maxsize=1000)
def _meant(name: str, known: tuple[str, ...]) -> str:
    return next((other for other in known if did_you_mean(name, [other], _NEAR)), "")
