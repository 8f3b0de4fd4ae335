"""Add a function to the command line. Options that several commands share are declared once, as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer


def add_command(app: typer.Typer, function: Callable[..., None], name: str = "", **settings: Any) -> None:
    """A parameter that is a dataclass becomes an option for each of its fields."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {one.name: one.annotation for one in own if is_dataclass(one.annotation)}
    members = {key: inspect.signature(group).parameters for key, group in groups.items()}
    flat = [member for one in own for member in members.get(one.name, {one.name: one}).values()]

    def run(**given: Any) -> None:
        for key, group in groups.items():
            given[key] = group(**{member: given.pop(member) for member in members[key]})
        function(**given)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in flat}
    text = inspect.getdoc(function) or ""
    help = text.replace("\n\nExample", "\n\n\b\nExample")  # so marked, it is not wrapped, and can be copied
    app.command(name or function.__name__, help=help, short_help=text.partition("\n")[0], **settings)(run)
