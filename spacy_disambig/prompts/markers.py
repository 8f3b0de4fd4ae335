"""What a label may say in brackets: "Alice (human)", "Bob (deceased)", "Dave (nearby)"."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import Literal, get_args

from spacy_disambig.errors import DisambigError, did_you_mean
from spacy_disambig.lang.language import Language
from spacy_disambig.prompts.plain import plain_text
from spacy_disambig.world.world import World

Marker = Literal["kind", "status", "nearby"]
MARKERS: tuple[Marker, ...] = get_args(Marker)


def read_markers(given: str | Iterable[str]) -> frozenset[str]:
    markers = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for marker in markers:
        if marker not in MARKERS:
            advice = did_you_mean(str(marker), MARKERS) or f"The markers are {', '.join(MARKERS)}."
            raise DisambigError(f'markers: "{marker}" is not a marker. {advice}')
    return frozenset(markers)


def notes_on(row: int, markers: Collection[str], location: str | None, world: World) -> list[str]:
    shown = [marker for marker in markers if marker != "nearby" or _is_nearby(row, location, world)]
    return [note for marker, note in _all_notes(row, world).items() if marker in shown]


def possible_notes(row: int, world: World) -> Iterator[tuple[str, ...]]:
    """Whichever markers were chosen, and wherever the conversation was."""
    notes = list(_all_notes(row, world).values())
    return (chosen for size in range(1, len(notes) + 1) for chosen in combinations(notes, size))


def mark(label: str, notes: Collection[str], language: Language) -> str:
    if not notes:
        return label
    return language.prompts["marked"].format(name=label, markers=language.questions["separator"].join(notes))


def _all_notes(row: int, world: World) -> dict[str, str]:
    entity, language = world.entities[row], world.language
    statuses = (value for value in entity.attributes.get(language.prompts["status"], ()) if isinstance(value, str))
    notes = {
        "kind": entity.kind or "",
        "status": language.questions["separator"].join(statuses),
        "nearby": language.prompts["nearby"],
    }
    return {marker: text for marker, note in notes.items() if (text := plain_text(note.replace("_", " ")))}


def _is_nearby(row: int, location: str | None, world: World) -> bool:
    """A person stands for the place where they are, so the player's id will do for a location."""
    if location == world.entities[row].id:
        return False
    if location in world.rows and world.profiles[world.rows[location]].person:
        location = world.place_of(world.rows[location]) or location
    return location in world.holders(row)
