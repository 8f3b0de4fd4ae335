"""Read each sheet of an .xlsx workbook as the lines of its CSV, so that a table has one reader however it was saved."""

import datetime
import io
import re
import shutil
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO, Any
from xml.parsers import expat

from spacy_disambig.files.streams import FileError
from spacy_disambig.files.tables import Judge, find_header

WORKBOOK_SUFFIXES = ("xlsx", "xlsm")

_DAMAGED = "the workbook is damaged or cut short. Copy it again, or open it in a spreadsheet and save it as .xlsx."
_TOO_LARGE = "the workbook unpacks to more than can be read safely. Save each sheet as CSV."
_OTHER_ARCHIVES = {
    "xl/workbook.bin": "a binary workbook. Save it as .xlsx or CSV",
    "content.xml": "an OpenDocument file. Save it as .xlsx or CSV",
    "Index/Document.iwa": "a Numbers or Pages file. Export it as .xlsx or CSV",
    "word/document.xml": "a Word document. Save it as plain text",
}
_LAST_ROW = 1_048_576
_MOST_BYTES = 2_000_000_000
# Real workbooks unpack to 10 or 20 times their size. A small one may grow more, since that does no harm.
_MOST_GROWTH, _ANY_GROWTH = 200, 20_000_000
_BATCH = 100  # rows
_ESCAPED_CONTROL = re.compile(r"_x00([01][0-9A-F])_")
_DECIMALS = re.compile(r"0\.(0{1,15})")
_CODE_PART = re.compile(r'0|"[^"]*"|\\.|[- ]')


def is_workbook(stream: io.BufferedReader) -> bool:
    """True of any zip archive: `open_workbook` says what else it is."""
    return stream.peek(4).startswith(b"PK\x03\x04")


class Worksheet:
    """`source` names it in messages: items.xlsx[People], or just items.xlsx if it has no other sheet."""

    def __init__(self, sheet: Any, source: str, archive: zipfile.ZipFile, part: str, most_characters: int) -> None:
        self.name: str = sheet.title
        self.source = source
        self._sheet, self._archive, self._part, self._most_characters = sheet, archive, part, most_characters
        self._layout: _Layout | None = None
        sheet.reset_dimensions()  # some programs state a size that is too small

    def rows(self) -> Iterator[list[str]]:
        """From row 1, with the empty rows between. Each call starts again."""
        merged: dict[int, tuple[int, str]] = {}  # by column: the last row that a merged cell covers, and its text
        layout, empty, left = self._read_layout(), 0, self._most_characters
        for number, cells in enumerate(self._texts(), 1):
            size = sum(map(len, cells))
            if (left := left - size - len(cells)) < 0:
                raise FileError(_TOO_LARGE)
            if not size:
                empty += 1
                continue
            # On screen, a cell that is merged downwards belongs to each row. Across, it is a title.
            merged = {column: cell for column, cell in merged.items() if cell[0] >= number}
            for column, last in layout.merged.get(number, ()):
                if column < len(cells) and cells[column]:
                    merged[column] = last, cells[column]
            for column, (_, text) in merged.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column], left = text, left - len(text)
            while not cells[-1]:
                cells.pop()
            yield from ([] for _ in range(empty))
            empty = 0
            yield cells

    def lines(self) -> Iterator[str]:
        """As `text_lines` would give its CSV. Every cell is quoted, so that no other delimiter can be seen in it."""
        for cells in self.rows():
            record = ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)
            yield from (line + "\n" for line in record.split("\n"))

    def _texts(self) -> Iterator[list[str]]:
        rows = self._sheet.iter_rows()
        while True:
            with _reading():
                batch = [[_text(cell) for cell in row] for row in islice(rows, _BATCH)]
            if not batch:
                return
            yield from batch

    def _read_layout(self) -> "_Layout":
        if self._layout is None:
            with _reading(), self._archive.open(self._part) as xml:
                self._layout = _Layout(xml)
            if count := self._layout.uncomputed:
                more = f", nor have {count - 1:,} more" if count > 1 else ""
                problem = f"the formula in {self._layout.first_uncomputed} has no saved result{more}"
                advice = "Such a cell is read as empty. Open the workbook in a spreadsheet and save it."
                warnings.warn(f"{self.source}: {problem}. {advice}", stacklevel=1)
        return self._layout


@contextmanager
def open_workbook(stream: io.BufferedReader, source: str) -> Iterator[list[Worksheet]]:
    """The sheets that are shown and hold something. There is a warning for one that is hidden."""
    with ExitStack() as stack:
        file: IO[bytes] = stream
        if not stream.seekable():  # an archive's index is at its end
            file = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file)
        most = min(_MOST_BYTES, max(_ANY_GROWTH, _MOST_GROWTH * file.seek(0, io.SEEK_END)))
        with _reading():
            _check_archive(stack.enter_context(zipfile.ZipFile(file)), most)
            from openpyxl.reader.excel import ExcelReader

            reader: Any = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            stack.enter_context(reader.archive)
            reader.read()
            parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
        if not parts:
            raise FileError('the workbook has no sheet that can be read. Save it as plain .xlsx, not as "Strict".')
        if parts.keys() - set(reader.wb.sheetnames):  # openpyxl passes over a sheet that is missing
            raise FileError(_DAMAGED)
        shown = []
        for sheet in reader.wb.worksheets:
            name = f"{source}[{sheet.title}]" if len(parts) > 1 else source
            worksheet = Worksheet(sheet, name, reader.archive, parts[sheet.title], most)
            if sheet.sheet_state != "visible":
                warnings.warn(f"{name}: left out, since the sheet is hidden.", stacklevel=1)
            elif any(worksheet.rows()):
                shown.append(worksheet)
        yield shown


def with_header(sheets: list[Worksheet], judge: Judge, lack: str) -> list[Worksheet]:
    """The others are notes or sums, and get a warning that ends in `lack`.

    If none has a header, the first is given, so that its reader says what is wrong with it.
    """
    tables = [sheet for sheet in sheets if find_header(list(islice(sheet.lines(), _BATCH)), judge)]
    for sheet in sheets if tables else ():
        if sheet not in tables:
            warnings.warn(f"{sheet.source}: left out, since {lack}.", stacklevel=1)
    return tables or sheets[:1]


@contextmanager
def _reading() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl tells of the styles and extensions that it would lose in saving
        try:
            yield
        except (FileError, ImportError):
            raise
        except Exception:  # zipfile, expat and openpyxl raise a dozen kinds of error for a damaged file
            raise FileError(_DAMAGED) from None


def _check_archive(archive: zipfile.ZipFile, most: int) -> None:
    names = set(archive.namelist())
    for name, kind in _OTHER_ARCHIVES.items():
        if name in names:
            raise FileError(f"not a text file or an .xlsx workbook, but {kind}.")
    if not any(name.startswith("xl/") for name in names):
        raise FileError("not a text file or an .xlsx workbook, but a zip archive. Unpack it.")
    if sum(member.file_size for member in archive.infolist()) > most:
        raise FileError(_TOO_LARGE)


class _Layout:
    """What openpyxl does not tell when it streams a sheet: merged cells, and formulas that were never computed."""

    def __init__(self, xml: IO[bytes]) -> None:
        self.merged: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by first row: column from 0, last row
        self.uncomputed, self.first_uncomputed = 0, ""
        self._row, self._cell = 0, dict[str, str]()
        self._awaits_value = False
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(xml)
        self._end_cell()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("/main ")[2]
        if name == "c":
            self._end_cell()
            self._cell = attributes
        elif name == "v" and self._awaits_value:
            self._parser.CharacterDataHandler = self._take_value
        elif name == "f":
            self._awaits_value = self._cell.get("t") != "str"  # the result may be an empty text
        elif name == "row":
            previous, self._row = self._row, int(float(attributes.get("r", self._row + 1)))
            if not previous < self._row <= _LAST_ROW:  # openpyxl would drop the row, or count up to it
                raise FileError(_DAMAGED)
        elif name == "mergeCell":
            from openpyxl.utils import range_boundaries

            column, first, _, last = range_boundaries(attributes["ref"])
            if column and first and last and last > first:
                self.merged[first].append((column - 1, last))

    def _take_value(self, text: str) -> None:
        self._awaits_value = self._awaits_value and text.isspace()

    def _end_cell(self) -> None:
        if self._awaits_value:
            self.uncomputed += 1
            self.first_uncomputed = self.first_uncomputed or self._cell.get("r", f"row {self._row}")
        self._awaits_value, self._parser.CharacterDataHandler = False, None


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value).replace("\0", "")
        return text.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _number(value, cell.number_format if cell.has_style else "")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # The order of day and month on screen depends on the reader's country, so dates are given as in ISO 8601.
    is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    text = str(value.date() if is_day and "h" not in cell.number_format.lower() else value)
    return text.removesuffix("000") if "." in text else text


def _number(value: float, format: str) -> str:
    """With the zeros that its format shows, as in 007 and 1.10. It is never rounded, grouped or given a currency."""
    if format.endswith("%") and not format.endswith("\\%"):
        return f"{value * 100:.15G}%"
    text = f"{value:.15G}"  # a spreadsheet keeps 15 digits
    if decimals := _DECIMALS.fullmatch(format):
        padded = f"{value:.{len(decimals[1])}f}"
        return padded if float(padded) == float(text) and "E" not in text else text
    parts = _CODE_PART.findall(format[:255])
    if not (text.isdigit() and parts.count("0") > 1 and "".join(parts) == format):
        return text
    digits = list(text.zfill(parts.count("0")))
    first = parts.index("0")
    for at in reversed(range(len(parts))):
        literal = parts[at][1:] if parts[at][0] == "\\" else parts[at].strip('"')
        parts[at] = "".join(digits) if at == first else digits.pop() if parts[at] == "0" else literal
    return "".join(parts)
