"""What a cell holds, where it should be more than text."""

import ast
import json
import re
from typing import Any

_SEPARATORS = (r"[|\n]", ";", r"(?<!\d),|,(?!\d{3}\b)")  # but not the comma of "1,000 coins"
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?(?<=[-+]\d\d))?", re.ASCII)
DECIMAL_COMMA = re.compile(r"[-+]?(0|[1-9]\d*),\d+", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\xa0\u202f])\d{3}(?:\1\d{3}){0,3}((?!\1)[.,]\d+)?", re.ASCII)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.])\d{3}", re.ASCII)


class CellError(Exception):
    """What is wrong with a cell, and how to mend it."""


def read_literal(cell: str) -> Any:
    """JSON, or a list or dict as Python prints it, which is what pandas writes."""
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        try:
            return json.loads(json.dumps(ast.literal_eval(cell)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise CellError(f"{cell[:40]} starts like JSON, but is not. Check its quotes and brackets.") from None


def read_list(cell: str) -> list[Any]:
    """Only the strongest separator in a cell counts, so "Smith, John | Johnny" is two."""
    if cell.startswith("[") and cell.endswith("]"):
        if cell[1:].lstrip().startswith(('"', "'", "{")):
            value = read_literal(cell)
            return value if isinstance(value, list) else [value]
        cell = cell[1:-1]
    for separator in _SEPARATORS:
        if len(parts := re.split(separator, cell)) > 1:
            break
    return [text for part in parts if (text := part.strip())]


def write_list(values: list[Any], separator: str) -> str:
    """Write the values so that `read_list` gives them back."""
    texts = list(map(str, values))
    plain = (separator.join(texts), " | ".join(texts))
    return next((cell for cell in plain if read_list(cell) == texts), json.dumps(texts, ensure_ascii=False))


def read_scalar(text: str) -> str | int | float | bool:
    """A number or a truth value only where it can be nothing else: "007", "no", "3e5" and dates stay text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] or number[3] else int(text)
    return text


def read_values(cell: str, has_decimal_commas: bool) -> list[Any]:
    """Texts, numbers and truth values. A table with semicolons may come from where 1,5 is a number."""
    if (grouped := THOUSANDS.fullmatch(cell)) and (grouped[1] == "," or has_decimal_commas):
        whole, decimal = cell.replace(grouped[1], ""), cell.replace(",", ".").rstrip("0").rstrip(".")
        decimal += "0" * (len(decimal) == len(cell))
        raise CellError(f'"{cell}" could be thousands or a fraction. Write {whole} or {decimal}.')
    if (grouped := _GROUPED.fullmatch(cell)) and (grouped[1] != "." or has_decimal_commas or grouped[2]):
        return [read_scalar(cell.replace(grouped[1], "").replace(",", "."))]
    if DECIMAL_COMMA.fullmatch(cell):
        return [float(cell.replace(",", "."))]
    return [read_scalar(value) if isinstance(value, str) and cell[0] != "[" else value for value in read_list(cell)]
