"""Make workbooks for tests."""

import zipfile

from openpyxl import Workbook


def save_workbook(path, sheets, change=None):
    """`sheets` has the rows of each by its name. `change` is given the workbook before it is saved."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(path)
    return path


def edit_part(path, name, edit):
    """For what openpyxl can't write. If `edit` gives None, the part is dropped."""
    with zipfile.ZipFile(path) as archive:
        parts = {member: archive.read(member) for member in archive.namelist()}
    edited = edit(parts.get(name, b""))
    assert edited != parts.get(name)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in (parts | {name: edited}).items():
            if data is not None:
                archive.writestr(member, data)
    return path
