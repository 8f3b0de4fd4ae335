"""References that lead nowhere. The validator lets these pass, since each could be a free label."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from spacy_disambig.authoring.findings import Edit, Finding, Mend, counted, quote
from spacy_disambig.authoring.probe import Probe
from spacy_disambig.world.world import World


def check_references(probe: Probe) -> Iterator[Finding]:
    world = probe.world
    uses: dict[str, list[Edit]] = defaultdict(list)
    balance: dict[str | int, int] = defaultdict(int)  # by field: how many more of its values are ids than are not
    for use in _references(world):
        balance[use.path[-1]] += 1 if use.old in world.rows else -1
        if use.old is not None and use.old not in world.rows:
            uses[use.old].append(use)
    for label, edits in probe.progress(uses.items(), "References", "labels"):
        if meant := _meant(probe, label, edits):
            mend = Mend(f"Write {quote(meant)}.", tuple(Edit(edit.path, label, meant) for edit in edits))
        elif "_" in label and balance[edits[0].path[-1]] > 0:
            mend = Mend("Add an entity with this id.", (Edit.of(label, "display", new=label.replace("_", " ")),))
        else:
            continue
        elsewhere = f" It is used in {counted(len(edits), 'place')}." if len(edits) > 1 else ""
        message = f"{quote(label)} is no entity's id, so it is only a label.{elsewhere}"
        ids = tuple(str(edit.path[1]) for edit in edits if edit.path[0] == "entities")
        yield Finding("dangling", "warning", _place(edits[0]), message, mend, ids)
    yield from _own_locations(world)
    yield from _idle_cues(world)


def _references(world: World) -> Iterator[Edit]:
    """Each reference, as the edit that would remove it."""
    for entity in (world.entities[row] for row in world.rows.values()):
        if entity.location is not None:
            yield Edit.of(entity.id, "location", entity.location)
        for field in ("related", "event"):
            yield from (Edit.of(entity.id, field, target) for target in getattr(entity, field))
    for position, fact in enumerate(world.facts.values()):
        if fact.object is not None:
            yield Edit(("facts", position, "object"), fact.object)


def _place(edit: Edit) -> str:
    section, key, field = edit.path
    return f"{key}.{field}" if section == "entities" else f"{section}[{key}].{field}"


def ids_meant(probe: Probe, label: str) -> Iterator[str]:
    """The entity that has this label as its name, and ids that are a slip away."""
    world, key = probe.world, probe.world.key_of(label)
    named = (world.entities[row] for row in world.named(key))
    called = list(islice((entity.id for entity in named if world.key_of(entity.label) == key), 2))
    yield from called if len(called) == 1 else ()
    yield from probe.near_ids.to(label)


def _meant(probe: Probe, label: str, uses: list[Edit]) -> str | None:
    for other in ids_meant(probe, label):
        edits = [Edit(use.path, label, other) for use in uses if use.path[0] == "entities"]
        if all(edit.path[1] != other for edit in edits) and probe.works(edits, lambda: True):  # it makes no cycle
            return other
    return None


def _own_locations(world: World) -> Iterator[Finding]:
    for entity_id, fields in world.data["entities"].items():
        if fields.get("location") is not None and str(fields["location"]) == entity_id:
            edit = Edit.of(entity_id, "location", entity_id)
            message, mend = "It is its own location, which is ignored.", Mend("Remove it, or name the place.", (edit,))
            yield Finding("dangling", "warning", _place(edit), message, mend, (entity_id,))


def _idle_cues(world: World) -> Iterator[Finding]:
    targets = {name for entity in world.entities for name in (entity.id, entity.type, entity.subtype)}
    for key, words in world.kind_cues.items():
        if words and key not in targets:
            mend = Mend("Give an entity this type, or remove them.", tuple(Edit(("cues", key), word) for word in words))
            message = f"{quote(key)} is no type, subtype or id, so these cues favour nothing."
            yield Finding("dangling", "warning", f"cues.{key}", message, mend)
