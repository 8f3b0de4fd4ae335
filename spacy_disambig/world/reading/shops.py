"""The product exports of Shopify and WooCommerce. Each variant is an entity, with its options as attributes."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from spacy_disambig.files.cells import read_list, read_scalar
from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import plain_name
from spacy_disambig.types import Json
from spacy_disambig.world.reading.columns import is_field, last_category, put

_TAG = re.compile(r"<[^<>]*>|\\n")
_SHOPIFY_OPTION = re.compile(r"option(\d)_name")
_WOOCOMMERCE_OPTION = re.compile(r"attribute_(\d+)_name")
_NO_OPTION = "Default Title"


class Product(NamedTuple):
    row: int
    record: Json  # what its columns give, as in any export
    cells: dict[str, str]  # those that are not empty, by their plain names


Shop = Callable[[Iterable[Product]], Iterator[tuple[int, Json]]]


def find_shop(headings: Iterable[str]) -> Shop | None:
    names = set(map(plain_name, headings))
    if {"title", "option1_value"} <= names and not names.isdisjoint(("handle", "url_handle")):
        return _read_shopify
    if {"type", "sku", "name", "regular_price"} <= names and not names.isdisjoint(("published", "attribute_1_name")):
        return _read_woocommerce
    return None


def _read_shopify(rows: Iterable[Product]) -> Iterator[tuple[int, Json]]:
    """A product's first row has its title. Each further row is a variant, or only another image."""
    by_handle: dict[str, list[Product]] = {}
    for row in rows:
        handle = row.cells.get("handle") or row.cells.get("url_handle") or row.cells.get("title")
        if not handle:
            raise FileError("this row has no handle and no title. Give it its product's handle.", row.row)
        by_handle.setdefault(handle, []).append(row)
    used = set(by_handle)
    for handle, group in by_handle.items():
        first = group[0]
        variants = [row for row in group if "option1_value" in row.cells] or [first]
        shared = {"display": first.cells.get("title", handle)} | _fields_of(first) | {"handle": handle}
        put(shared, "type", shared.get("type") or last_category(first.cells.get("product_category", "")))
        shared["description"] = _plain_text(first.record.get("description", ""))
        for number, row in enumerate(variants, 1):
            sku = (row.cells.get("variant_sku") or row.cells.get("sku") or "").removeprefix("'")
            spare = handle if len(variants) == 1 else f"{handle}/{number}"
            key = row.record.get("id") or (sku if sku and sku not in used else spare)  # Shopify lets SKUs repeat
            used.add(key)
            yield row.row, _filled({"id": key} | _shopify_variant(row, first, shared))


def _shopify_variant(row: Product, first: Product, shared: Json) -> Json:
    attributes = shared.get("attributes", {}) | row.record.get("attributes", {})
    record = shared | _fields_of(row) | {"attributes": attributes}
    for option in filter(None, map(_SHOPIFY_OPTION.fullmatch, first.cells)):
        value = row.cells.get(f"option{option[1]}_value", _NO_OPTION)
        if value != _NO_OPTION:
            put(record, f"attributes.{plain_name(first.cells[option[0]])}", read_scalar(value))
    return record


def _fields_of(row: Product) -> Json:
    """Without the shop's dozens of own columns."""
    return {key: value for key, value in row.record.items() if is_field(key) and key not in ("id", "description")}


def _read_woocommerce(rows: Iterable[Product]) -> Iterator[tuple[int, Json]]:
    """Each row is an entity. Its Type is "simple" or "variation", which nobody says, so its category replaces it."""
    products = list(rows)
    by_name: dict[str, Json] = {}  # as the column Parent has them
    for _, record, cells in products:
        put(record, "id", record.get("id") or cells.get("sku"))
        if record.get("type") == cells.get("type"):
            put(record, "original_type", record.pop("type", None))
            put(record, "type", last_category(cells.get("categories", "")))
        put(record, "description", _plain_text(record.get("description", "")))
        for option in filter(None, map(_WOOCOMMERCE_OPTION.fullmatch, cells)):
            values = list(map(read_scalar, read_list(cells.get(f"attribute_{option[1]}_value(s)", ""))))
            put(record, f"attributes.{plain_name(cells[option[0]])}", values[0] if len(values) == 1 else values or None)
        by_name |= {name: record for name in (cells.get("sku"), f"id:{cells.get('id')}") if name and "id" in record}
    parents = [(record, by_name.get(cells.get("parent", ""))) for _, record, cells in products]
    variations = [(record, parent) for record, parent in parents if parent is not None and parent is not record]
    narrowed = [(parent, name) for record, parent in variations for name in record.get("attributes", ())]
    for record, parent in variations:
        record["parent_concept"] = parent["id"]
        put(record, "type", record.get("type") or parent.get("type"))
        # A variation that leaves an attribute empty comes in all of its product's values.
        put(record, "attributes", parent.get("attributes", {}) | record.get("attributes", {}) or None)
    for parent, name in narrowed:  # or "the red one" would be the product, and never its red variation
        parent.get("attributes", {}).pop(name, None)
    yield from ((row, record) for row, record, _ in products)


def _plain_text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).split())


def _filled(record: Json) -> Json:
    return {key: value for key, value in record.items() if value not in ("", {}, [])}
