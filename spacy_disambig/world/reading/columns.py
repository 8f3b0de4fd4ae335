"""Which of a user's columns or keys holds which field: as `--column` says, or as an export's headings make obvious."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from spacy_disambig.errors import DisambigError, did_you_mean, misspelt_key
from spacy_disambig.files.cells import THOUSANDS, CellError, read_values
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json
from spacy_disambig.world.entity import Value
from spacy_disambig.world.reading.fields import ENTITY_FIELDS, LIST_FIELDS, NAME_FIELDS, suggest_field

Columns = tuple[tuple[str, str], ...]  # each is a field, and the heading that the user gave for it

ALL_OTHERS = "*"
# Headings, the likeliest first.
IDS = (
    *("sku", "product_id", "item_id", "seller_sku", "item_sku", "product_code", "item_code", "item_number", "item_no"),
    *("article_number", "part_number", "stock_code", "code", "código", "identifier", "uid", "uuid", "handle", "slug"),
    *("key", "reference", "referencia", "ref", "asin", "isbn", "gtin", "ean", "upc", "barcode"),
)
TITLES = (
    *("title", "product_name", "product_title", "item_name", "item_title", "full_name", "label", "product", "item"),
    *("nombre", "título", "producto"),
)
_OF_EXPORTS = {
    "description": ("body_(html)", "product_description", "item_description", "descripción"),
    "type": ("product_type", "category", "categories", "product_category", "categoría"),
    "attributes.brand": ("brand", "brands", "vendor", "manufacturer", "marca"),
    "attributes.color": ("color", "colour"),
    "attributes.size": ("size", "talla"),
    "attributes.material": ("material",),
    "attributes.capacity": ("capacity",),
    "attributes.price": ("price", "variant_price", "regular_price", "unit_price", "retail_price", "precio"),
}
_GROUPS = ("attributes.", "relations.")
_CURRENCY = r"(?:[$€£¥₹]|USD|EUR|GBP|CAD|AUD|CHF|JPY|INR|MXN)"
_AMOUNT = re.compile(rf"{_CURRENCY}\s?(\d[\d.,'\s]{{0,20}})|(\d[\d.,'\s]{{0,20}}){_CURRENCY}")
_NO_VALUES = ("", "-", "n/a", "null", "nan", "inf", "-inf")
_LONGEST_VALUE = 60  # characters; nobody says a longer one


def is_field(name: str) -> bool:
    return name in ENTITY_FIELDS or (name.startswith(_GROUPS) and name not in _GROUPS)


def read_columns(given: Mapping[str, str | Sequence[str]] | Iterable[str] | None) -> Columns:
    """From options such as "id=SKU", or from a dict."""
    if isinstance(given, Mapping):
        lists = {field: names if isinstance(names, list | tuple) else [names] for field, names in given.items()}
        given = [f"{field}={name}" for field, names in lists.items() for name in names]
    columns: list[tuple[str, str]] = []
    for option in [given] if isinstance(given, str) else given or ():
        field, _, heading = (part.strip() for part in option.removeprefix("world.").partition("="))
        if not (is_field(field) and heading):
            known = f"A world's fields are {', '.join(ENTITY_FIELDS)}, attributes.NAME and relations.NOUN."
            advice = (heading and did_you_mean(field, ENTITY_FIELDS)) or known
            raise DisambigError(f"--column {option}: write FIELD=NAME, as in display=Title. {advice}")
        other = dict(columns).get(field, heading)
        if other != heading and field not in (*LIST_FIELDS, "attributes"):
            raise DisambigError(f'--column {option}: the {field} is "{other}" already. Give one name.')
        columns.append((field, heading))
    return tuple(dict.fromkeys(columns))


def obvious_id(names: Sequence[str]) -> str | None:
    """Among plain names. In "movie_id, title, director_id", it is the first."""
    first = next(filter(None, names), "")
    known = next((name for name in IDS if name in names), None)
    return first if first.endswith("_id") and known != "sku" else known


def obvious_title(names: Sequence[str]) -> str | None:
    """Among plain names. A `monster_id` goes with a `monster_name`."""
    subject = (obvious_id(names) or "").rpartition("_")[0]
    own = (f"{subject}_name", f"{subject}_title") if subject else ()
    return next((name for name in (*own, *TITLES) if name in names), None)


class Plan:
    """How to read the records that have these headings. `keys` is what each would be read as without a plan.

    A table is an export if its id or its name is in a column of another heading, named or obvious. Only then are other
    columns guessed, since any other table is a world whose author has chosen its fields.
    """

    def __init__(
        self, headings: Sequence[str], keys: Sequence[str], columns: Columns, guesses: bool, is_shop: bool = False
    ) -> None:
        self.headings, self.keys = headings, list(keys)
        self.named: list[tuple[int, str]] = []  # each is a column, and a field that it gives
        self.guessed: list[tuple[int, str]] = []  # a cell that can't be read as that field is no error
        self.found: set[tuple[str, str]] = set()  # which of `columns` it has
        self.slips: list[tuple[str, str]] = []  # each is a heading that is nearly a field's, and a suggestion
        self._names = list(map(plain_name, headings))
        self._take_named(columns)
        is_named = any(field in ("id", "display", "name") for _, field in self.named)
        self.is_export = is_shop or (guesses and self._guess_id_and_title()) or is_named
        if self.is_export:
            self._guess_details()
        if ("attributes", ALL_OTHERS) in columns:
            self.found.add(("attributes", ALL_OTHERS))
            self._take_others()
        # Where the table has an id of its own, a program may be reading its other columns, so they are kept too.
        moved = self.named if "id" in keys else [*self.named, *self.guessed]
        self.moved = {column for column, field in moved if not (field == "id" and self.keys[column] in NAME_FIELDS)}
        for column in self._free() if self.named or (is_shop and "id" not in keys) else ():
            if suggestion := suggest_field(self.keys[column], tuple(ENTITY_FIELDS)):
                self.slips.append((headings[column], suggestion))
                self.keys[column] = f"original_{self.keys[column]}"

    @property
    def fields(self) -> list[str]:
        """All that a record may get, with its author's own."""
        kept = (key for column, key in enumerate(self.keys) if column not in self.moved)
        return [*kept, *(field for _, field in (*self.named, *self.guessed))]

    @property
    def taken(self) -> dict[str, str]:
        """The field that each heading gives, where that is not its own."""
        return {self.headings[column]: field for column, field in sorted((*self.named, *self.guessed))}

    @property
    def unused(self) -> list[str]:
        """The headings that give no field, and that their author has not marked as their own."""
        return [self.headings[column] for column in self._free() if not self.keys[column].startswith("_")]

    def _free(self) -> list[int]:
        taken = {column for column, _ in (*self.named, *self.guessed)}
        return [column for column, key in enumerate(self.keys) if key and column not in taken and not is_field(key)]

    def _take_named(self, columns: Columns) -> None:
        for field, heading in columns:
            is_list = field == "attributes" and plain_name(heading) not in self._names
            parts = [part.strip() for part in heading.split(",")] if is_list else [heading]
            if set(map(plain_name, parts)) <= set(self._names):
                self.found.add((field, heading))
                for part in parts:
                    at = self.headings.index(part) if part in self.headings else self._names.index(plain_name(part))
                    self.named.append((at, self._attribute(at) if field == "attributes" else field))
        replaced = {field for _, field in self.named}.difference(LIST_FIELDS)
        self.keys = [f"original_{key}" if key in replaced else key for key in self.keys]

    def _guess_id_and_title(self) -> bool:
        fields = set(self._fields_so_far())
        key = None if "id" in fields else obvious_id(self._names)
        # In a world that has ids and aliases, a title is more likely "Doctor".
        is_world = "id" in self.keys and not set(NAME_FIELDS).isdisjoint(self.keys)
        title = None if is_world or fields & {"display", "name"} else obvious_title(self._names)
        if not (key or "id" in fields) or not (title or fields.intersection(NAME_FIELDS)):
            return False
        self.named += [(self._names.index(key), "id")] if key else []
        self.guessed += [(self._names.index(title), "display")] if title else []
        return bool(key or title)

    def _fields_so_far(self) -> list[str]:
        named = {column for column, field in self.named if field != "id"}
        return [*(key for column, key in enumerate(self.keys) if column not in named), *(f for _, f in self.named)]

    def _guess_details(self) -> None:
        fields, free = self._fields_so_far(), {self._names[column]: column for column in reversed(self._free())}
        for field, names in _OF_EXPORTS.items():
            if field not in fields and (name := next((name for name in names if name in free), None)):
                self.guessed.append((free[name], field))

    def _take_others(self) -> None:
        others = (column for column in self._free() if self._names[column] not in ("quantity", "relations"))
        self.guessed += [
            (column, self._attribute(column))
            for column in others
            if not self.keys[column].startswith(("_", "original_"))
        ]

    def _attribute(self, column: int) -> str:
        return "attributes." + ("_".join(re.findall(r"[^\W_]+", self._names[column])) or self._names[column])

    def apply(self, record: Json) -> Json:
        """To a record of JSON or YAML that has these keys, in this order."""
        values = list(record.values())
        fields = {key: values[column] for column, key in enumerate(self.keys) if column not in self.moved}
        for column, field in self.named:
            put(fields, field, values[column])
        for column, field in self.guessed:
            with suppress(CellError):
                put(fields, field, read_guessed(field, values[column]))
        return fields


def is_meant_for_world(option: str) -> bool:
    """Whether FIELD=NAME names a field of a world, or nearly."""
    field = option.partition("=")[0].strip()
    return field.startswith("world.") or is_field(field) or bool(misspelt_key(field, ENTITY_FIELDS))


def put(fields: Json, field: str, value: Any) -> None:
    """A list is added to. `field` may be "attributes.NAME" or "relations.NOUN"."""
    group, _, name = field.partition(".")
    if value is None or value == "":
        return
    if name and isinstance(members := fields.get(group) or {}, dict):
        fields[group] = members | {name: value}
    elif field in LIST_FIELDS and fields.get(field):
        fields[field] = [*_listed(fields[field]), *_listed(value)]
    else:
        fields[field] = value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_guessed(field: str, value: Any, has_decimal_commas: bool = False) -> Any:
    """None for what is of no use in that field, such as a link among the attributes."""
    if field == "display":
        return value if isinstance(value, str) else None
    if not field.startswith("attributes."):
        text = value if isinstance(value, str) else ""
        return last_category(text) if field == "type" else text
    values = read_attribute(value, has_decimal_commas) if isinstance(value, str) and _is_said(value) else value
    said = [item for item in _listed(values) if isinstance(item, Value) and _is_said(str(item))]
    return said[0] if len(said) == 1 else said or None


def _is_said(text: str) -> bool:
    return len(text) <= _LONGEST_VALUE and "://" not in text and text.lower() not in _NO_VALUES


def last_category(text: str) -> str:
    """The narrowest part of the first of "Clothing > Hats, Sale"."""
    return text.partition(",")[0].rpartition(">")[2].strip()


def read_attribute(cell: str, has_decimal_commas: bool) -> Any:
    """A price is its number. It has no thousandths, so $1,200 is not in doubt."""
    if amount := _AMOUNT.fullmatch(cell):
        number = (amount[1] or amount[2]).strip().replace(" ", "\xa0")
        cell = re.sub("[.,]", "", number) if THOUSANDS.fullmatch(number) else number
    values = read_values(cell, has_decimal_commas)
    return values[0] if len(values) == 1 else values
