"""Read a table as a spreadsheet saves it: any delimiter, a title above the header, empty rows and columns."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from spacy_disambig.files.streams import LONGEST_LINE, FileError

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_MOST_TITLE_LINES = 30
_SEVERAL_CELLS = re.compile(r"\W*\w[^,;\t]*[,;\t]\W*\w")
_NO_DATA = re.compile(r"\s*(?:```\s*|:?---[-:\s]*)?")  # a table pasted from Markdown has a rule and a code fence
_NOT_CLOSED = "a double quote is not closed where its cell ends. Close it, and double any inside."
_TWO_TABLES = "this row is a header, but so is row {}. Save each table in a file of its own."

Judge = Callable[[list[str]], int]  # how well these cells would do as the header; 0 for not at all


class Row(NamedTuple):
    number: int  # as a spreadsheet counts: a cell with line breaks is still one row
    cells: list[str]
    problem: str = ""


def plain_name(heading: str) -> str:
    """ "Primary Aliases", "primary-aliases" and "primaryAliases" are one name."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", heading.strip().rstrip(":*").strip()).lower()


def find_header(lines: list[str], judge: Judge, usual: str = ",") -> tuple[str, int] | None:
    """The delimiter and the header's row. A title may hold a column's name too, so the best row wins."""
    best, found = (0, 0), None
    for delimiter in dict.fromkeys([usual, *DELIMITERS]):
        for row in split_rows(lines[:_MOST_TITLE_LINES], delimiter):
            merit = (judge(row.cells), 0 if found and found[0] == delimiter else len(row.cells))
            if merit[0] and merit > best:
                best, found = (merit[0], len(row.cells)), (delimiter, row.number)
    return found


class Table:
    """`advice` says what a header must have."""

    def __init__(self, lines: Iterator[str], judge: Judge, advice: str, usual: str = ",") -> None:
        start = list(islice(lines, _MOST_TITLE_LINES))
        found = find_header(start, judge, usual)
        if found is None:
            widest = max(start, key=lambda line: bool(_SEVERAL_CELLS.match(line)), default="").strip()
            raise FileError(f'{advice} The table begins "{" ".join(widest.split())[:200]}".')
        self.delimiter, number = found
        self.rest = split_rows(chain(start, lines), self.delimiter)
        *self.titles, self.header = islice(self.rest, number)
        self.headings = [cell.strip() for cell in self.header.cells]
        self._judge, self._first_heading = judge, self.headings[0].lower()
        filled = [row for row in self.titles if len(_filled(row.cells)) > 1]
        if upper := next((row for row in filled[:-1] if self._is_header(row.cells)), None):
            raise FileError(_TWO_TABLES.format(self.header.number), upper.number)

    def __iter__(self) -> Iterator[Row]:
        """The rows that hold data, each at least as wide as the header."""
        return filter(None, map(self.checked, self.rest))

    def checked(self, row: Row) -> Row | None:
        cells, width = row.cells, len(self.headings)
        if _NO_DATA.fullmatch("".join(cells)) or cells == self.header.cells:  # joined exports repeat their header
            return None
        if cells[0].strip().lower() == self._first_heading and self._is_header(cells):
            is_repeat = list(map(plain_name, cells)) == list(map(plain_name, self.headings))
            return None if is_repeat else row._replace(problem=_TWO_TABLES.format(self.header.number))
        if not row.problem and "".join(cells[width:]).strip():
            mark = DELIMITERS[self.delimiter]
            problem = f"{len(cells)} cells, but {width} headings. Put double quotes around a cell that holds a {mark}."
            return row._replace(problem=problem)
        return row if len(cells) >= width else row._replace(cells=cells + [""] * (width - len(cells)))

    def _is_header(self, cells: list[str]) -> bool:
        """A row of data may hold a column's name or two, but is not mostly made of them."""
        return self._judge(cells) > max(1, len(_filled(cells)) * 2 / 3)

    def refuse_repeats(self, names: Iterable[str]) -> None:
        """`names` are what the headings mean, in order."""
        seen: dict[str, int] = {}
        for column, name in enumerate(names, 1):
            if name and seen.setdefault(name, column) != column:
                problem = f'columns {seen[name]} and {column} are both "{name}". Merge them or rename one.'
                raise FileError(problem, self.header.number)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def split_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Valid CSV reads as `csv` reads it. A stray quote spoils its own row only: the lines after it are read again."""
    source, waiting, number = iter(lines), deque[str](), 0

    def continued(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        # A quote that is open here would run into the same fault as the one that these lines are read again for.
        room = 0 if waiting else LONGEST_LINE
        while room > 0 and (line := next(source, None)):
            taken.append(line)
            room -= len(line)
            yield line

    while (line := waiting.popleft() if waiting else next(source, None)) is not None:
        number += 1
        if '"' not in line:
            yield Row(number, line.rstrip("\n").split(delimiter))
            continue
        taken = [line]
        cells = _read_record(continued(taken), delimiter)
        if cells is not None and not (delimiter == "\t" and _are_unquoted_rows(taken, len(cells))):
            yield Row(number, cells)
            continue
        waiting.extend(taken[1:])
        yield Row(number, line.rstrip("\n").split(delimiter), "" if delimiter == "\t" else _NOT_CLOSED)


def _read_record(lines: Iterator[str], delimiter: str) -> list[str] | None:
    limit = csv.field_size_limit(LONGEST_LINE)  # it is the whole process's, so it is put back
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    finally:
        csv.field_size_limit(limit)


def _are_unquoted_rows(lines: list[str], width: int) -> bool:
    """Many tools quote nothing between tabs, so two quotes may pair up across lines that are each a whole row."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)
