"""Seeded worlds of any size, and dialogue logs for them. A few words, rooms and things take most of the use (Zipf).

One entity in twenty is a sword. Every world has the landmarks below, so that the same turn can be timed at any size.
"""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, TypeVar

Json = dict[str, Any]
Item = TypeVar("Item")

SMALLEST = 100
LANDMARKS: Json = {
    "armoury": {"display": "armoury", "type": "room"},
    "crypt": {"display": "crypt", "type": "room"},
    "quartermaster": {"display": "Berengar", "type": "person", "pronoun": "he", "location": "crypt"},
    "armoury_sword": {"display": "iron sword", "ambiguous_aliases": ["sword"], "location": "armoury"},
    "vorpal_sword": {"display": "vorpal sword", "ambiguous_aliases": ["sword"], "location": "crypt"},
    "owned_sword": {"display": "steel sword", "ambiguous_aliases": ["sword"], "part_of": "quartermaster"},
}

_SYLLABLES = [first + vowel + last for first in "bdgkmrtvz" for vowel in "aeiou" for last in ("l", "n", "r", "sk")]
_NOUNS = (  # noqa: SIM905
    "coin key torch potion shield chest barrel book ring rope lamp dagger helmet apple bottle cloak scroll hammer map "
    "candle arrow boot bell flute mirror basket ladder bucket axe spear goblet banner saddle anvil drum kettle"
).split()
_MATERIALS = ("iron", "wooden", "steel", "brass", "silver", "leather", "copper", "golden", "glass", "stone")
_ADJECTIVES = ("old", "small", "rusty", "heavy", "red", "broken", "blue", "long", "ornate", "green", "dusty", "black")
_ROOMS = ("hall", "cellar", "tower", "market", "yard", "cave", "kitchen", "library", "stable", "shrine")
_TRADES = ("guard", "farmer", "merchant", "blacksmith", "priest", "baker", "sailor", "hunter", "healer", "scribe")
_DESCRIPTIONS = ("Lost in a wager.", "It smells of smoke.", "A gift from a sailor.", "Dug out of a barrow.")
_CHATTER = (
    "Okay, that sounds good to me.",
    "Wait, what are we doing again?",
    "I think we should rest before we go any further.",
    "Yes.",
    "Well, I'm not sure that was a good idea, but it's done now.",
)
_SENTENCES = ("Take {}.", "Look at {}.", "Where is {}?", "I want to know more about {}.", "Have you seen {} today?")


class Zipf(Generic[Item]):
    """Draws the nth item 1/n times as often as the first."""

    def __init__(self, items: Sequence[Item], rng: random.Random) -> None:
        self.items, self.rng = items, rng
        self.shares = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))

    def draw(self) -> Item:
        return self.rng.choices(self.items, cum_weights=self.shares)[0]


def coined_word(number: int) -> str:
    """A different word for every number, and none of them English."""
    number += len(_SYLLABLES)
    word = ""
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def make_world(size: int, seed: int = 0) -> Json:
    return {"entities": dict(make_entities(size, seed))}


def make_entities(size: int, seed: int = 0) -> Iterator[tuple[str, Json]]:
    """Exactly `size` entities: regions, rooms in them, people, swords and other things."""
    if size < SMALLEST:
        raise ValueError(f"A generated world has at least {SMALLEST} entities, not {size}.")
    rng = random.Random(seed)
    regions = [f"region_{number}" for number in range(max(2, size // 2000))]
    rooms = [f"room_{number}" for number in range(size // 25)]
    people = [f"person_{number}" for number in range(size // 10)]
    names = [coined_word(number).title() for number in range(size // 5)]
    region, room, person, name = (Zipf(items, rng) for items in (regions, rooms, people, names))
    noun, material, adjective, kind, trade = (
        Zipf(items, rng) for items in (_NOUNS, _MATERIALS, _ADJECTIVES, _ROOMS, _TRADES)
    )

    def thing(head: str) -> Json:
        fields: Json = {"display": f"{material.draw()} {head}", "ambiguous_aliases": [head]}
        if rng.random() < 0.1:
            fields["display"] = f"{head} of {name.draw()}"
        if rng.random() < 0.5:
            fields["adjectives"] = [adjective.draw()]
        if rng.random() < 0.2:
            fields["attributes"] = {"price": rng.randrange(1, 500)}
        if rng.random() < 0.05:
            fields["description"] = rng.choice(_DESCRIPTIONS)
        if rng.random() < 0.02:
            fields["prior"] = rng.choice((0.5, 2, 3))
        return fields | ({"part_of": person.draw()} if rng.random() < 0.15 else {"location": room.draw()})

    yield from json.loads(json.dumps(LANDMARKS)).items()
    for number, key in enumerate(regions):
        yield key, {"display": coined_word(size + number).title(), "type": "region"}
    for number, key in enumerate(rooms):
        display = f"{coined_word(2 * size + number).title()} {kind.draw()}"
        yield key, {"display": display, "type": "room", "location": region.draw()}
    for key in people:
        fields = {"display": f"{name.draw()} {rng.choice(names)}", "type": "person", "location": room.draw()}
        yield key, fields | {"pronoun": rng.choice(("he", "she")), "ambiguous_aliases": [trade.draw()]}
    swords = size // 20 - sum(key.endswith("sword") for key in LANDMARKS)
    for number in range(swords):
        yield f"sword_{number}", thing("sword")
    for number in range(size - len(LANDMARKS) - len(regions) - len(rooms) - len(people) - swords):
        yield f"thing_{number}", thing(noun.draw())


def make_armouries(swords: int, seed: int = 0) -> Iterator[tuple[str, Json]]:
    """So many swords, each in a room of its own. One is the landmark in the armoury."""
    rng = random.Random(seed)
    yield from ((key, dict(LANDMARKS[key])) for key in ("armoury", "armoury_sword"))
    for number in range(swords - 1):
        room, display = f"room_{number}", f"{rng.choice(_MATERIALS)} sword"
        yield room, {"display": f"{coined_word(number).title()} {rng.choice(_ROOMS)}", "type": "room"}
        yield f"sword_{number}", {"display": display, "ambiguous_aliases": ["sword"], "location": room}


def aliases_of(entities: Iterable[tuple[str, Json]]) -> Iterator[tuple[str, str]]:
    """Every (id, name) that the world lists: what a ruler would be given."""
    for key, fields in entities:
        for alias in (fields["display"], *fields.get("ambiguous_aliases", ())):
            yield key, alias


def make_log(world: Json, turns: int, seed: int = 0, dialogues: int = 20, unseen: float = 0.0) -> Iterator[Json]:
    """Interleaved dialogues about a generated world. `unseen` is the share of turns with a word never used before."""
    rng = random.Random(seed)
    entities = world["entities"]
    placed = [fields for fields in entities.values() if "ambiguous_aliases" in fields and "location" in fields]
    rng.shuffle(placed)
    subject, dialogue = Zipf(placed, rng), Zipf(range(dialogues), rng)
    for number in range(turns):
        turn: Json = {"dialogue": f"d{dialogue.draw()}", "speaker": rng.choice(("player", "player", "guide"))}
        fields, chance = subject.draw(), rng.random()
        noun, sentence = fields["ambiguous_aliases"][0], rng.choice(_SENTENCES)
        if chance < 0.4:
            turn["text"] = rng.choice(_CHATTER)
        elif chance < 0.6:
            turn |= {"text": sentence.format(f"the {noun}"), "context": {"location": fields["location"]}}
        elif chance < 0.8:
            turn["text"] = sentence.format(fields["display"] if "pronoun" in fields else f"the {fields['display']}")
        elif chance < 0.9:
            turn["text"] = sentence.format(f"the {noun} in the {entities[fields['location']]['display']}")
        else:
            turn["text"] = sentence.format(rng.choice(("it", "him", "her", "the other one", f"the {noun}")))
        if rng.random() < unseen:
            turn["text"] += f" It was very {coined_word(10**9 + number)}."
        yield turn


def write_world(path: Path, size: int, seed: int = 0) -> Path:
    return write_entities(path, make_entities(size, seed))


def write_entities(path: Path, entities: Iterable[tuple[str, Json]]) -> Path:
    """One at a time, so that a huge world is never held in memory."""
    with path.open("w", encoding="utf-8") as file:
        for position, (key, fields) in enumerate(entities):
            file.write((",\n" if position else '{"entities": {\n') + f"{json.dumps(key)}: {json.dumps(fields)}")
        file.write("\n}}\n")
    return path


def write_log(path: Path, turns: Iterable[Json]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(turn) + "\n" for turn in turns)
    return path
