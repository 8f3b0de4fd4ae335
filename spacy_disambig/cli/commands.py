"""Add a function to the command line. Options that several commands share are declared once, as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer

from spacy_disambig.cli.columns import share_columns


def add_command(app: typer.Typer, function: Callable[..., None], name: str = "", **settings: Any) -> None:
    """A parameter that is a dataclass becomes an option for each of its fields."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {one.name: one.annotation for one in own if is_dataclass(one.annotation)}
    members = {key: inspect.signature(group).parameters for key, group in groups.items()}
    flat = list({name: each for one in own for name, each in members.get(one.name, {one.name: one}).items()}.values())

    def run(**given: Any) -> None:
        values = {key: {member: given[member] for member in members[key]} for key in groups}
        if {"pipeline", "log_options"} <= groups.keys():  # both have --column
            shares = share_columns(given["column"], has_log=bool(given.get("logs", True)))
            values["pipeline"]["column"], values["log_options"]["column"] = shares
        given |= {key: group(**values[key]) for key, group in groups.items()}
        function(**{one.name: given[one.name] for one in own})

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in flat}
    text = inspect.getdoc(function) or ""
    help = text.replace("\n\nExample", "\n\n\b\nExample")  # so marked, it is not wrapped, and can be copied
    app.command(name or function.__name__, help=help, short_help=text.partition("\n")[0], **settings)(run)
