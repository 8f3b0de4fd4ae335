"""A seeded catalog of any size, and its products' titles as another shop would write them.

A catalog begins with every smaller one of the same seed, so the same titles can be looked up at any size. Products come
in families, whose members differ only by colour, size and model number. A few brands have most of the families.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import count, product
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from benchmarks.worlds import Json, coined_word

_VOLUMES, _LENGTHS = ("1 L", "1.5 L", "2 L", "3 L", "5 L"), ("20 cm", "24 cm", "28 cm", "32 cm", "45 cm")
_POWERS, _MEMORIES = ("350 W", "600 W", "900 W", "1200 W"), ("32 GB", "64 GB", "128 GB", "256 GB")
_SCREENS, _WEIGHTS = ("14 inch", "16 inch", "24 inch", "27 inch"), ("2 kg", "4 kg", "8 kg", "12 kg")
_KINDS = {
    _VOLUMES: "Kettle, Pressure Cooker, Slow Cooker, Water Bottle, Air Fryer, Humidifier, Watering Can, Saucepan",
    _LENGTHS: "Frying Pan, Chef Knife, Desk Fan, Wall Clock, Table Lamp, Cutting Board, Plant Pot, Pipe Wrench",
    _POWERS: "Blender, Hammer Drill, Angle Grinder, Hair Dryer, Vacuum Cleaner, Toaster, Space Heater, Hedge Trimmer",
    _MEMORIES: "Memory Card, Flash Drive, Tablet, Music Player, Action Camera, Voice Recorder, Game Console",
    _SCREENS: "Monitor, Laptop Sleeve, Television, Suitcase, Photo Frame, Drawing Pad",
    _WEIGHTS: "Dumbbell, Weighted Blanket, Anchor, Kitchen Scale, Medicine Ball",
}
_SIZES = {kind: sizes for sizes, kinds in _KINDS.items() for kind in kinds.split(", ")}
_SERIES = (  # noqa: SIM905
    "Summit Harbor Meadow Falcon Aurora Atlas Breeze Canyon Comet Delta Echo Ember Forge Glacier Horizon Jade Lagoon "
    "Maple Nova Oasis Orbit Pioneer Prism Quartz Ranger Ridge Sierra Spark Studio Tempo Tundra Vista Voyager Zenith"
).split()
_FEATURES = ("Compact", "Digital", "Portable", "Classic", "Premium", "Heavy Duty", "Lightweight", "Professional")
_COLOURS = ("Black", "White", "Silver", "Red", "Blue", "Green", "Grey", "Yellow")
_PADDING = ("New", "Genuine", "Free Shipping", "Best Seller", "Retail Box", "with Warranty", "Official", "Home Use")
_WITH_MODEL = 0.75  # of the families
_UNSOLD = 0.12  # of the products that are made


class Product(NamedTuple):
    id: str | None  # None where the catalog lacks it
    brand: str
    series: str
    feature: str
    kind: str
    model: str
    colour: str
    size: str

    def fields(self) -> Json:
        name = " ".join(filter(None, (self.brand, self.series, self.model, self.feature, self.kind)))
        attributes = {"brand": self.brand, "color": self.colour}
        return {"display": f"{name}, {self.size}, {self.colour}", "type": "product", "attributes": attributes}


def make_products(size: int, seed: int = 0) -> Iterator[Product]:
    """Until `size` of them are in the catalog. Those that it lacks are mostly siblings of some that it has."""
    rng, sold = random.Random(seed), 0
    for made in _in_families(rng):
        if sold == size:
            return
        is_sold = rng.random() >= _UNSOLD
        yield made._replace(id=f"sku_{sold}") if is_sold else made
        sold += is_sold


def _in_families(rng: random.Random) -> Iterator[Product]:
    kinds, taken = list(_SIZES), set[object]()
    for number in count():
        brand = _coined(rng, 40 + number // 40, 0)
        series = rng.choice(_SERIES) if rng.random() < 0.5 else _coined(rng, 200 + number // 4, 100_000)
        kind, feature = rng.choice(kinds), rng.choice(_FEATURES) * (rng.random() < 0.6)
        letters, digits = "".join(rng.choices(ascii_uppercase, k=rng.choice((2, 3, 3)))), rng.randrange(10, 1000)
        if not taken.isdisjoint(keys := ((brand, series, kind), (letters, digits))):
            continue
        taken.update(keys)
        stem = f"{letters}{rng.choice(('-', ''))}{digits}" if rng.random() < _WITH_MODEL else ""
        colours, sizes = rng.sample(_COLOURS, rng.randint(1, 3)), rng.sample(_SIZES[kind], rng.randint(1, 2))
        for (step, size), colour in product(enumerate(sizes), colours):
            ending = (colour[0] + colour[-1]).upper() * (len(colours) > 1)
            yield Product(None, brand, series, feature, kind, stem and f"{stem}{5 * step}{ending}", colour, size)


def _coined(rng: random.Random, choices: int, first: int) -> str:
    """The nth comes about 1/n times as often as the first."""
    return coined_word(first + 37 * int(choices ** rng.random())).title()


def make_titles(size: int, titles: int, seed: int = 0) -> list[Json]:
    """A labelled log. Each turn is about another product, of a catalog of this size or missing from it."""
    rng, products = random.Random(seed), list(make_products(size, seed))
    return [
        {"text": _retitle(one, rng), "gold": [{"entities": [one.id]}] if one.id else []}
        for one in rng.sample(products, titles)
    ]


def _retitle(one: Product, rng: random.Random) -> str:
    """It keeps what tells the product from every other: its model number, or else all but its feature."""
    model = _respell_model(one.model, rng) if rng.random() < 0.85 else ""
    size = rng.choice((one.size, one.size.replace(" ", ""), one.size.replace(" ", "-")))
    series, colour, size = (part * (not model or rng.random() < 0.7) for part in (one.series, one.colour, size))
    middle = [series, model, one.feature * (rng.random() < 0.5), one.kind, size, colour]
    for _ in range(rng.randint(0, 2)):
        middle.insert(rng.randrange(len(middle)), middle.pop(rng.randrange(len(middle))))
    parts = [*middle, f"by {one.brand}"] if rng.random() < 0.1 else [one.brand, *middle]
    parts = list(filter(None, [*parts, *rng.sample(_PADDING, rng.choice((0, 0, 1, 2)))]))
    if rng.random() < 0.2:
        longest = max(" ".join(parts).split(), key=lambda word: len(word) * word.isalpha())
        parts = [part.replace(longest, _slip(longest, rng)) for part in parts]
    return parts[0] + "".join(rng.choice((" ", " ", " ", " ", " - ", ", ")) + part for part in parts[1:])


def _respell_model(model: str, rng: random.Random) -> str:
    closed = model.replace("-", "")
    rest = closed.lstrip(ascii_uppercase)
    return model and closed.removesuffix(rest) + rng.choice(("", "-", " ")) + rest


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    left, letter, right = word[:at], word[at], word[at + 1 :]
    return left + rng.choice((right, right[0] + letter + right[1:], rng.choice(ascii_lowercase) + right))


def catalog_of(products: Iterable[Product]) -> Iterator[tuple[str, Json]]:
    return ((one.id, one.fields()) for one in products if one.id)
