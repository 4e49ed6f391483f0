"""Excel and OpenDocument spreadsheets."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.labels import Lookup
from petcore.importing.layout import CellGrid, find_table
from petcore.importing.notices import Notice, listing, quoted
from petcore.importing.raw_table import RawTable

_BATCH_ROWS = 10_000


def read_workbook(raw: bytes, choices: Choices, expected: Collection[str]) -> RawTable:
    try:
        if raw.startswith(b"PK"):
            _check_unpacked_size(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sorted(about, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
        if not names:
            raise PetError("The workbook has no sheet of cells.")
        if choices.sheet is None:
            sheet = _likeliest_sheet(book, names, bool(expected))
        else:
            sheet = book.get_sheet_by_name(Lookup(names).find("sheet", choices.sheet))
        grid = _grid(sheet)
    except PetError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise PetError(
            "This is not a workbook that can be read: it is damaged, cut short, locked by a password, "
            "or another kind of archive. Save the table again as .xlsx or CSV."
        ) from error
    try:
        table = find_table(grid, choices.header, expected)
    except PetError as error:
        if len(names) == 1:
            raise
        raise PetError(f"Sheet {quoted(sheet.name)}: {error} The sheets are {listing(names)} (--sheet).") from error
    table.sheets, table.layout["sheet"] = tuple(names), sheet.name
    if len(names) > 1 and choices.sheet is None:
        others = listing([name for name in names if name != sheet.name])
        table.notices.insert(0, Notice("sheet", f"Read sheet {quoted(sheet.name)}, not {others}.", flag="--sheet NAME"))
    return table


def _check_unpacked_size(raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                # A sheet is read as a full rectangle, so one far-off cell could ask for more memory than there is.
                n_rows, letters = 0, b""
                with archive.open(name) as xml:
                    while block := xml.read(1 << 24):
                        cells = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', block)
                        n_rows = max(n_rows, int(cells[-1][1]) if cells else 0)
                        letters = max({letters, *(cell[0] for cell in cells)}, key=lambda text: (len(text), text))
                limits.check_size(n_rows, sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])))


def _likeliest_sheet(book: CalamineWorkbook, names: list[str], may_be_short: bool) -> CalamineSheet:
    """The first sheet with more than a cover's few cells, or else the largest."""
    small = []
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.width >= 2 and sheet.height >= (2 if may_be_short else 15):
            return sheet
        small.append(sheet)
    return max(small, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width))


def _grid(sheet: CalamineSheet) -> CellGrid:
    limits.check_size(sheet.height, sheet.width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right:  # a value merged down a column holds for each of those rows
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    grids = [CellGrid.of([], [])]
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = [[_text(cell) for cell in row] for row in rows[start : start + _BATCH_ROWS]]
        grids.append(CellGrid.of(batch, range(start + 1, start + 1 + len(batch))))
    grid = CellGrid.stacked(grids)
    pointed = {at for at in range(len(grid.columns)) if any(type(row[at]) is float and row[at] % 1 for row in rows)}
    return replace(grid, line_word="row", pointed=pointed)


def _text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(" 00:00:00")
