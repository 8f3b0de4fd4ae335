import csv
import datetime as dt
import io
import random
import re
import zipfile

import pytest
from workbook_helpers import edit_part, save_workbook

from spacy_disambig.files.streams import FileError
from spacy_disambig.files.workbooks import is_workbook, open_workbook, with_header

SHEET = "xl/worksheets/sheet1.xml"
pytestmark = pytest.mark.filterwarnings("error")


def rows_of(path):
    with path.open("rb") as stream, open_workbook(stream, path.name) as sheets:
        return {sheet.source: list(sheet.rows()) for sheet in sheets}


def test_a_cell_is_the_text_that_its_author_sees(tmp_path):
    cells = [
        ("007", "@", "007"),
        (7, "General", "7"),
        (7, "000", "007"),
        (1234, "000", "1234"),
        (42, '"SKU-"0000', "SKU-0042"),
        (123456, r"000\-0000", "012-3456"),
        (1.1, "0.00", "1.10"),
        (1.126, "0.00", "1.126"),
        (0.1 + 0.2, "General", "0.3"),
        (1200, "#,##0", "1200"),
        (-19.5, '"$"#,##0.00', "-19.5"),
        (0.075, "0.0%", "7.5%"),
        (4006381333931, "General", "4006381333931"),
        (1.23456789012346e18, "General", "1.23456789012346E+18"),
        (True, "General", "TRUE"),
        (False, "General", "FALSE"),
        (0, "General", "0"),
        (dt.date(2031, 2, 1), "dd/mm/yyyy", "2031-02-01"),
        (dt.datetime(2031, 2, 1), "yyyy-mm-dd h:mm", "2031-02-01 00:00:00"),
        (dt.datetime(2031, 2, 1, 9, 5, 1, 250000), "yyyy-mm-dd h:mm:ss", "2031-02-01 09:05:01.250"),
        (dt.time(9, 5), "h:mm", "09:05:00"),
        (dt.timedelta(hours=30, seconds=5), "[h]:mm:ss", "30:00:05"),
        ("#N/A", "General", "#N/A"),
        ("one_x000D_\ntwo", "General", "one\ntwo"),
    ]

    def change(book):
        for cell, (_, format, _) in zip(book.active[1], cells, strict=True):
            cell.number_format = format

    path = save_workbook(tmp_path / "a.xlsx", {"A": [[value for value, _, _ in cells]]}, change)
    assert rows_of(path) == {"a.xlsx": [[text for _, _, text in cells]]}


def test_its_lines_are_csv_with_the_rows_numbered_as_on_screen(tmp_path):
    rows = [["Props"], [], ["id", "note"], ["a", 'a 5" nail, bent;\n\nrusty'], [], ["", "x\u2028y"]]
    path = save_workbook(tmp_path / "a.xlsx", {"A": [*rows, [""], [None]]})
    with path.open("rb") as stream:
        assert is_workbook(stream)
        with open_workbook(stream, "a") as (sheet,):
            assert list(csv.reader(sheet.lines())) == rows == list(sheet.rows())


def test_a_workbook_may_come_through_a_pipe(tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    data = save_workbook(tmp_path / "a.xlsx", {"A": [["id"]]}).read_bytes()
    with open_workbook(io.BufferedReader(Pipe(data)), "stdin") as (sheet,):
        assert list(sheet.rows()) == [["id"]]


def test_a_formula_gives_its_saved_result_or_a_warning(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"A": [["a", "=1+1", '=""'], ["b", "=2+2", "=3+3"]]})
    edit_part(path, SHEET, lambda xml: re.sub(rb"1\+1</f><v ?/>", b"1+1</f><v>2</v>", xml))
    edit_part(path, SHEET, lambda xml: xml.replace(b'r="C1"', b'r="C1" t="str"'))
    with pytest.warns(UserWarning, match="a.xlsx: the formula in B2 has no saved result, nor have 1 more") as caught:
        assert rows_of(path) == {"a.xlsx": [["a", "2"], ["b"]]}
    assert len(caught) == 1


def test_a_cell_merged_downwards_belongs_to_each_row_that_has_anything_else(tmp_path):
    def change(book):
        for cells in ("A1:B1", "B2:B4"):
            book.active.merge_cells(cells)

    path = save_workbook(tmp_path / "a.xlsx", {"A": [["Props"], ["a", "hall"], [], ["b"], ["c"]]}, change)
    assert rows_of(path) == {"a.xlsx": [["Props"], ["a", "hall"], [], ["b", "hall"], ["c"]]}


def test_hidden_sheets_and_notes_are_left_out_with_a_warning_and_empty_ones_without(tmp_path):
    def change(book):
        book["Old"].sheet_state = "hidden"
        book["A"].row_dimensions[2].hidden = True  # as a filter leaves it

    sheets = {"Notes": [["Read me"]], "A": [["id"], ["a"]], "Old": [["id"]], "Empty": [], "B": [["id"]]}
    path = save_workbook(tmp_path / "a.xlsx", sheets, change)
    with pytest.warns(UserWarning) as caught, path.open("rb") as stream, open_workbook(stream, "a") as found:
        tables = with_header(found, lambda cells: "id" in cells, "it has no id")
        assert {sheet.source: list(sheet.rows()) for sheet in tables} == {"a[A]": [["id"], ["a"]], "a[B]": [["id"]]}
        assert with_header(found, lambda cells: 0, "") == found[:1]
    assert [str(warning.message) for warning in caught] == [
        "a[Old]: left out, since the sheet is hidden.",
        "a[Notes]: left out, since it has no id.",
    ]


def test_a_size_that_is_stated_too_small_loses_nothing(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"A": [["a", "b"], ["c", "d"]]})
    edit_part(path, SHEET, lambda xml: xml.replace(b"A1:B2", b"A1"))
    assert rows_of(path) == {"a.xlsx": [["a", "b"], ["c", "d"]]}


@pytest.mark.parametrize(
    ("part", "edit", "message"),
    [
        (SHEET, lambda xml: xml[:-30], "damaged"),
        (SHEET, lambda xml: None, "damaged"),
        (SHEET, lambda xml: xml.replace(b'<row r="2"', b'<row r="1"'), "damaged"),
        (SHEET, lambda xml: xml.replace(b'<row r="2"', b'<row r="4000000000"'), "damaged"),
        ("xl/styles.xml", lambda xml: xml + b" " * 30_000_000, "unpacks to more"),
        ("content.xml", lambda xml: b"<a/>", "an OpenDocument file. Save it as .xlsx"),
    ],
)
def test_a_broken_workbook_is_named_for_what_it_is(tmp_path, part, edit, message):
    path = edit_part(save_workbook(tmp_path / "a.xlsx", {"A": [["a"], ["b"]]}), part, edit)
    with pytest.raises(FileError, match=message):
        rows_of(path)


def test_a_long_text_that_is_repeated_without_end_is_refused(tmp_path):
    def change(book):
        book.active.merge_cells("A1:A1000")

    path = save_workbook(tmp_path / "a.xlsx", {"A": [["word " * 6000, 1], *[[None, 1]] * 999]}, change)
    with pytest.raises(FileError, match="unpacks to more"):
        rows_of(path)


def test_another_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "id")
    with pytest.raises(FileError, match=r"a zip archive\. Unpack it"):
        rows_of(tmp_path / "a.zip")


def test_damage_anywhere_gives_an_error_or_the_same_rows(tmp_path):
    path, chance = save_workbook(tmp_path / "a.xlsx", {"A": [["id", 1], ["a", 2.5]]}), random.Random(0)
    whole, expected = path.read_bytes(), rows_of(path)
    for _ in range(60):
        at = chance.randrange(4, len(whole))
        path.write_bytes(whole[:at] + chance.choice([b"", bytes([whole[at] ^ 255]) + whole[at + 1 :]]))
        try:
            assert rows_of(path) == expected
        except FileError as error:
            assert "workbook" in str(error)
