"""Read TOML, such as the files that ship inside the package."""

import sys
from importlib.resources import files
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


class TomlError(ValueError):
    pass


def parse_toml(text: str) -> dict[str, Any]:
    try:
        data: dict[str, Any] = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a huge number and deep nesting raise no TOMLDecodeError
        raise TomlError(str(error)) from None
    return data


def read_toml(package: str, name: str) -> dict[str, Any]:
    return parse_toml(files(package).joinpath(name).read_text(encoding="utf-8"))
