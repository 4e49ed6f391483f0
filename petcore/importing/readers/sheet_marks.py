"""What calamine does not tell of a sheet: percent formats, errors, formulas without a value, and what is hidden."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from xml.etree.ElementTree import Element, fromstring

import xlrd

from petcore.data import limits

Place = tuple[int, int]  # a cell's row and column, from 0

_CELL = rb'<c r="([A-Z]{1,3})(\d{1,9})"'
_BUILT_IN_PERCENTS = {"9", "10"}
_HIDDEN = rb'(?=[^>]* hidden="(?:1|true)")'


@dataclass
class Marks:
    percents: list[Place] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    uncomputed: list[Place] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # from and to
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


def check_unpacked_size(archive: zipfile.ZipFile) -> None:
    limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            # A sheet is read as a full rectangle, so one far-off cell could ask for more memory than there is.
            n_rows, letters = 0, b""
            for block in _blocks(archive, name):
                cells = re.findall(_CELL + rb"[^>/]*>", block)
                n_rows = max(n_rows, int(cells[-1][1]) if cells else 0)
                letters = max({letters, *(cell[0] for cell in cells)}, key=lambda text: (len(text), text))
            limits.check_size(n_rows, _column_number(letters))


def xls_marks(raw: bytes, name: str) -> Marks:
    book = xlrd.open_workbook(None, io.StringIO(), file_contents=raw, formatting_info=True, on_demand=True)
    sheet, marks = book.sheet_by_name(name), Marks()
    percents = {style.xf_index for style in book.xf_list if _is_percent(book.format_map[style.format_key].format_str)}
    for place in product(range(sheet.nrows), range(sheet.ncols)):
        if sheet.cell_type(*place) == xlrd.XL_CELL_ERROR:
            marks.errors[place] = xlrd.error_text_from_code[sheet.cell_value(*place)]
        elif sheet.cell_xf_index(*place) in percents:
            marks.percents.append(place)
    marks.hidden_rows = {at for at, row in sheet.rowinfo_map.items() if row.hidden}
    marks.hidden_columns = {at for at, column in sheet.colinfo_map.items() if column.hidden}
    return marks


def _ods_marks(archive: zipfile.ZipFile, name: str) -> Marks:
    marks, tables = Marks(), _elements(archive, "content.xml", "spreadsheet/{*}table")
    table = next(table for table in tables if _attributes(table)["name"] == name)
    for _, columns, about in _runs(table.iterfind(".//{*}table-column"), "columns"):
        if about.get("visibility", "visible") != "visible":
            marks.hidden_columns.update(columns)
    for row, rows, about in _runs(table.iterfind(".//{*}table-row"), "rows"):
        if about.get("visibility", "visible") != "visible":
            marks.hidden_rows.update(rows)
        for cell, columns, about in _runs(iter(row), "columns"):
            if about.get("value-type") == "percentage":
                marks.percents += product(rows, columns)
            elif about.get("value-type") == "error":
                marks.errors |= dict.fromkeys(product(rows, columns), "".join(cell.itertext()))
            if height := int(about.get("number-rows-spanned", 0)):
                right = columns[0] + int(about.get("number-columns-spanned", 1)) - 1
                marks.merged.append(((rows[0], columns[0]), (rows[0] + height - 1, right)))
    return marks


def _runs(elements: Iterator[Element], unit: str) -> Iterator[tuple[Element, range, dict[str, str]]]:
    """OpenDocument writes equal neighbours once. Yields each element, the places that it fills, and its attributes."""
    start = 0
    for element in elements:
        about = _attributes(element)
        stop = min(start + int(about.get(f"number-{unit}-repeated", 1)), limits.MAX_ROWS)
        yield element, range(start, start := stop), about


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def read_marks(archive: zipfile.ZipFile, sheet: str) -> Marks:
    """Those of an .xlsx or .ods file. None are found in an archive of another format."""
    marks, member = Marks(), _member(archive, sheet)
    if member is None:
        return _ods_marks(archive, sheet) if "content.xml" in archive.namelist() else marks
    styles = "|".join(_percent_styles(archive)).encode()
    for block in _blocks(archive, member):
        if styles:
            marks.percents += map(_place, re.finditer(_CELL + rb'[^>]*? s="(?:' + styles + rb')"', block))
        if b' t="e"' in block:
            found = re.finditer(_CELL + rb'[^>]*? t="e"[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(#[^<]+)', block)
            marks.errors |= {_place(match): match[3].decode() for match in found}
        if b"<f" in block:  # with t="str", no value is an empty text
            found = re.finditer(_CELL + rb'(?![^>]* t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>', block)
            marks.uncomputed += map(_place, found)
        marks.hidden_rows |= {int(row) - 1 for row in re.findall(b"<row" + _HIDDEN + rb'[^>]* r="(\d+)"', block)}
        for first, last in re.findall(b"<col" + _HIDDEN + rb'(?=[^>]* min="(\d+)")[^>]* max="(\d{1,5})"', block):
            marks.hidden_columns.update(range(int(first) - 1, int(last)))
    return marks


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """The sheet's XML, cut between cells."""
    rest = b""
    with archive.open(name) as xml:
        while block := xml.read(1 << 24):
            whole, start, last = (rest + block).rpartition(b"<c ")
            rest = start + last if start else b""
            yield whole
    yield rest


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    keys = {e.get("name"): _attributes(e).get("id") for e in _elements(archive, "xl/workbook.xml", "sheet")}
    links = {e.get("Id"): e.get("Target") for e in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")}
    target = links.get(keys.get(sheet))
    return target and posixpath.normpath(posixpath.join("xl", target)).lstrip("/")


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    own = _elements(archive, "xl/styles.xml", "numFmt")
    formats = _BUILT_IN_PERCENTS | {e.get("numFmtId") for e in own if _is_percent(e.get("formatCode"))}
    styles = _elements(archive, "xl/styles.xml", "cellXfs/{*}xf")
    return [str(index) for index, style in enumerate(styles) if style.get("numFmtId") in formats]


def _is_percent(number_format: str | None) -> bool:
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format or "")  # a quoted % scales nothing


def _elements(archive: zipfile.ZipFile, name: str, tag: str) -> list[Element]:
    return fromstring(archive.read(name)).findall(".//{*}" + tag) if name in archive.namelist() else []


def _place(cell: re.Match[bytes]) -> Place:
    return int(cell[2]) - 1, _column_number(cell[1]) - 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
