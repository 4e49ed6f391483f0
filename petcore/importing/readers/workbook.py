"""Excel and OpenDocument spreadsheets."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from petcore.data import limits
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.labels import Lookup
from petcore.importing.layout import CellGrid, find_table
from petcore.importing.notices import Notice, count, listing, quoted
from petcore.importing.raw_table import RawTable, clock
from petcore.importing.readers.sheet_marks import Marks, check_unpacked_size, ods_marks, xls_marks, xlsx_marks

_BATCH_ROWS = 10_000


def read_workbook(raw: bytes, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
        if archive:
            check_unpacked_size(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sorted(about, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
        if not names:
            raise PetError("The workbook has no sheet of cells.")
        if choices.sheet is None:
            sheet = _likeliest_sheet(book, names, bool(expected))
        else:
            sheet = book.get_sheet_by_name(Lookup(names).find("sheet", choices.sheet))
        limits.check_size(sheet.height, sheet.width)
        if archive is None:
            marks = xls_marks(raw, sheet.name)
        else:
            marks = (ods_marks if "content.xml" in archive.namelist() else xlsx_marks)(archive, sheet.name)
        grid = _grid(sheet, marks)
    except (PetError, KeyboardInterrupt):
        raise
    except BaseException as error:  # calamine's PanicException is no Exception, and has no import
        if isinstance(error, OverflowError) or not isinstance(error, Exception):
            raise PetError(
                "The workbook is damaged, or a cell formatted as a time or date holds a number too large for one. "
                "Format that column as numbers."
            ) from error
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
    table.notices += _about_formulas(marks)
    return (
        table
        if choices.all_rows
        else table.without(_covered(marks.hidden_rows, len(grid.lines))[table.lines - 1], "hidden in the sheet")
    )


def _likeliest_sheet(book: CalamineWorkbook, names: list[str], may_be_short: bool) -> CalamineSheet:
    """The first sheet with more than a cover's few cells, or else the largest."""
    small = []
    for name in names:
        sheet = book.get_sheet_by_name(name)
        if sheet.width >= 2 and sheet.height >= (2 if may_be_short else 15):
            return sheet
        small.append(sheet)
    return max(small, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width))


def _about_formulas(marks: Marks) -> list[Notice]:
    notices = []
    if marks.errors:
        errors, (row, _) = listing(sorted(set(marks.errors.values()))), min(marks.errors)
        text = f"{count(len(marks.errors), 'cell')} with {errors} counted as missing, the first in row {row + 1}."
        notices.append(Notice("formula-errors", text))
    if marks.uncomputed:
        text = (
            f"{count(len(marks.uncomputed), 'formula')} without a saved value counted as missing, the first in row "
            f"{marks.uncomputed[0][0] + 1}. Open the workbook in a spreadsheet program, and save it again."
        )
        notices.append(Notice("uncomputed-formulas", text, "warning"))
    return notices


def _grid(sheet: CalamineSheet, marks: Marks) -> CellGrid:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or marks.merged:
        if left == right:  # a value merged down a column holds for each of those rows
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    pointed = {at for row in rows for at, cell in enumerate(row) if type(cell) is float and cell % 1}
    for at in {at for row in rows for at, cell in enumerate(row) if type(cell) is time}:
        for row in rows:  # among times of day, one of 24 hours or more arrives as a date in 1900
            if isinstance(row[at], date) and row[at].year == 1900:
                row[at] = pd.Timestamp(row[at]) - datetime(1899, 12, 31)
    for line, at in marks.percents:
        if line < len(rows) and at < len(rows[line]) and type(rows[line][at]) in (int, float):
            rows[line][at] = f"{100 * rows[line][at]:.15g}%"
    grids = [CellGrid.of([], [])]
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = [[_text(cell) for cell in row] for row in rows[start : start + _BATCH_ROWS]]
        grids.append(CellGrid.of(batch, range(start + 1, start + 1 + len(batch))))
    grid = CellGrid.stacked(grids)
    hidden = set(np.flatnonzero(_covered(marks.hidden_columns, len(grid.columns))).tolist())
    return replace(grid, line_word="row", pointed=pointed, hidden=hidden)


def _covered(spans: list[slice], size: int) -> np.ndarray:
    mask = np.zeros(size, bool)
    for span in spans:
        mask[span] = True
    return mask


def _text(cell: Any) -> str:
    if isinstance(cell, str) and re.fullmatch(r"-?PT\d{1,6}H\d+M[\d.]+S", cell):  # OpenDocument's, from 24 hours up
        cell = pd.Timedelta(cell)
    if isinstance(cell, timedelta):
        return clock(cell / timedelta(days=1))
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(" 00:00:00")
