"""The models, seeds, snapshots and sources of dbt's YAML, as a catalog. Names are those in the database."""

import re
from collections.abc import Iterator
from typing import Any

from spacy_disambig.importers.draft import (
    Draft,
    is_false,
    is_template,
    mapping,
    name_of,
    objects,
    text,
    texts,
    without_templates,
)
from spacy_disambig.types import Json

Columns = list[tuple[str, Json]]  # each with its place

_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")


def read_schema(documents: list[Any], draft: Draft) -> None:
    for document in (mapping(document, "the file") for document in documents):
        for section in ("models", "seeds", "snapshots"):
            for place, model in objects(document.get(section), section):
                _add_model(model, place, draft)
        for place, source in objects(document.get("sources"), "sources"):
            _add_source(source, place, draft)
    for entity in draft.entities.values():  # a test may name a model that is not here, which would be taken for a label
        if related := [target for target in entity.pop("related", ()) if target in draft.entities]:
            entity["related"] = related


def _add_model(model: Json, place: str, draft: Draft) -> None:
    """Its schema depends on the profile that dbt runs with, so it has none here."""
    name, config = name_of(model, "name", place), mapping(model.get("config"), f"{place}.config")
    if is_false(config.get("enabled")) or config.get("materialized") == "ephemeral":
        draft.leave_out("models that are disabled or ephemeral", name)
        return
    kind = "view" if config.get("materialized") in ("view", "materialized_view") else "table"
    fields = {"type": kind, "description": _description(model, place)}
    columns = list(objects(model.get("columns"), f"{place}.columns"))
    versions = list(objects(model.get("versions"), f"{place}.versions"))
    if not versions:
        _add_table(f"model.{name}", [_plain(config.get("alias"), place, draft), name], fields, columns, draft)
    for where, version in versions:
        own = f"{name}_v{name_of(version, 'v', where).replace('.', '_')}"
        alias = _plain(mapping(version.get("config"), f"{where}.config").get("alias"), where, draft)
        _add_table(f"model.{own}", [alias, own], fields, _columns_of_version(version, columns, where), draft)


def _columns_of_version(version: Json, columns: Columns, place: str) -> Columns:
    listed = list(objects(version.get("columns"), f"{place}.columns"))
    for where, rule in (item for item in listed if "include" in item[1]):
        included, excluded = texts(rule["include"], where), texts(rule.get("exclude"), where)
        takes_all = included in (["all"], ["*"])
        columns = [
            (at, one)
            for at, one in columns
            if (takes_all or one.get("name") in included) and one.get("name") not in excluded
        ]
    return [*(item for item in listed if "include" not in item[1]), *columns]


def _add_source(source: Json, place: str, draft: Draft) -> None:
    name = name_of(source, "name", place)
    if is_false(mapping(source.get("config"), f"{place}.config").get("enabled")):
        draft.leave_out("sources that are disabled", name)
        return
    schema = _plain(source.get("schema") or name, f"{place}.schema", draft)
    database = _plain(source.get("database"), f"{place}.database", draft) if schema else ""
    if database:
        draft.add(f"database.{database}", [database], {"type": "database"})
    owner = schema and ".".join(filter(None, ("schema", database, schema)))
    if owner:
        above = database and f"database.{database}"
        draft.add(
            owner, [schema, name], {"type": "schema", "part_of": above, "description": _description(source, place)}
        )
    for where, table in objects(source.get("tables"), f"{place}.tables"):
        own = name_of(table, "name", where)
        names = [_plain(table.get("identifier"), f"{where}.identifier", draft), own]
        fields = {"type": "table", "part_of": owner, "description": _description(table, where)}
        _add_table(
            f"source.{name}.{own}", names, fields, list(objects(table.get("columns"), f"{where}.columns")), draft
        )


def _add_table(key: str, names: list[str], fields: Json, columns: Columns, draft: Draft) -> None:
    draft.add(key, names, fields)
    if not columns:
        draft.leave_out("the columns of tables for which the YAML lists none", names[-1])
    for place, column in columns:
        name, data_type = name_of(column, "name", place), text(column.get("data_type"), f"{place}.data_type")
        own = {"type": "column", "part_of": key, "description": _description(column, place)}
        details = {"attributes": data_type and {"data_type": data_type}, "related": sorted({*_targets(column, place)})}
        draft.add(f"{key}.{name}", [name], own | details)


def _targets(column: Json, place: str) -> Iterator[str]:
    """The columns that its `relationships` tests and foreign keys lead to."""
    tests = column.get("data_tests") or column.get("tests")
    for test in tests if isinstance(tests, list) else ():
        given = mapping(test.get("relationships"), f"{place}.relationships") if isinstance(test, dict) else {}
        arguments = mapping(given.get("arguments", given), f"{place}.arguments")
        yield f"{_table_of(text(arguments.get('to'), place))}.{text(arguments.get('field'), place)}"
    for where, constraint in objects(column.get("constraints"), f"{place}.constraints"):
        table = _table_of(text(constraint.get("to"), where))
        yield from (f"{table}.{name}" for name in texts(constraint.get("to_columns"), where))


def _table_of(call: str) -> str:
    """The id for ref('orders'), ref('package', 'orders') or source('shop', 'orders')."""
    names = _QUOTED.findall(call)
    return ".".join(["source", *names] if "source(" in call else ["model", *names[-1:]])


def _description(item: Json, place: str) -> str:
    return without_templates(text(item.get("description"), f"{place}.description"))


def _plain(value: Any, place: str, draft: Draft) -> str:
    if is_template(name := text(value, place)):
        draft.leave_out("names that are Jinja", name)
        return ""
    return name
