"""Excel and OpenDocument spreadsheets."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from petcore.data import limits
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.labels import Lookup
from petcore.importing.layout import CellGrid, find_table
from petcore.importing.notices import Notice
from petcore.importing.raw_table import RawTable, clock
from petcore.importing.readers.sheet_marks import Marks, Place, check_unpacked_size, read_marks, xls_marks
from petcore.words import counted, quoted, quoted_listing


def read_workbook(raw: bytes, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
    if archive:
        check_unpacked_size(archive)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sorted(about, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
        if not names:
            raise PetError("The workbook has no sheet of cells.")
        wanted = names if choices.sheet is None else [Lookup(names).find("sheet", choices.sheet)]
        sheet = _likeliest_sheet(book, wanted, bool(expected))
        limits.check_size(sheet.height, sheet.width)
        rows = sheet.to_python(skip_empty_area=False)
    except BaseException as error:
        if type(error).__name__ not in ("OverflowError", "PanicException"):  # the second has no import
            raise
        raise PetError("The workbook is damaged, or a number is too large for its format of a time or date.") from error
    marks = read_marks(archive, sheet.name) if archive else xls_marks(raw, sheet.name)
    try:
        table = find_table(_grid(rows, sheet.merged_cell_ranges or marks.merged, marks), choices.header, expected)
    except PetError as error:
        if len(names) == 1:
            raise
        raise PetError(
            f"Sheet {quoted(sheet.name)}: {error} The sheets are {quoted_listing(names)} (--sheet)."
        ) from error
    table.sheets, table.layout["sheet"] = tuple(names), sheet.name
    table.notices += _about_formulas(marks)
    is_hidden = np.isin(table.lines - 1, list(marks.hidden_rows))
    return table if choices.all_rows else table.without(is_hidden, "hidden in the sheet")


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
        errors, (row, _) = quoted_listing(sorted(set(marks.errors.values()))), min(marks.errors)
        text = f"{counted(len(marks.errors), 'cell')} with {errors} counted as missing, the first in row {row + 1}."
        notices.append(Notice("formula-errors", text))
    if marks.uncomputed:
        text = (
            f"{counted(len(marks.uncomputed), 'formula')} without a saved value counted as missing, the first in row "
            f"{marks.uncomputed[0][0] + 1}. Open the workbook in a spreadsheet program, and save it again."
        )
        notices.append(Notice("uncomputed-formulas", text, "warning"))
    return notices


def _grid(rows: list[list[Any]], merged: Sequence[tuple[Place, Place]], marks: Marks) -> CellGrid:
    for (top, left), (bottom, right) in merged:
        if left == right:  # a value merged down a column holds for each of those rows
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    columns = list(map(list, zip(*rows, strict=True)))
    pointed = {at for at, cells in enumerate(columns) if any(type(cell) is float and cell % 1 for cell in cells)}
    for line, at in marks.percents:
        if line < len(rows) and at < len(columns) and type(columns[at][line]) in (int, float):
            columns[at][line] = f"{100 * columns[at][line]:.15g}%"
    lines, lengths = np.arange(1, len(rows) + 1), np.full(len(rows), len(columns))
    return CellGrid(list(map(_texts, columns)), lines, lengths, "row", pointed=pointed, hidden=marks.hidden_columns)


def _texts(cells: list[Any]) -> pa.ChunkedArray:
    if time in map(type, cells):  # among times of day, one of 24 hours or more arrives as a date in 1900
        start = datetime(1899, 12, 31)
        cells = [pd.Timestamp(cell) - start if isinstance(cell, date) and cell.year == 1900 else cell for cell in cells]
    return pa.chunked_array([list(map(_text, cells))], pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, str) and re.fullmatch(r"-?PT\d{1,6}H\d+M[\d.]+S", cell):  # OpenDocument's, from 24 hours up
        cell = pd.Timedelta(cell)
    if isinstance(cell, timedelta):
        return clock(cell / timedelta(days=1))
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).upper() if isinstance(cell, bool) else str(cell).removesuffix(" 00:00:00")
