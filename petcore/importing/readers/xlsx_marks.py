"""What calamine does not tell of an .xlsx sheet: its percent formats, its errors, and formulas without a value."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

from petcore.data import limits

Place = tuple[int, int]  # a cell's row and column, from 0

_CELL = rb'<c r="([A-Z]{1,3})(\d{1,9})"'
_BUILT_IN_PERCENTS = {"9", "10"}


@dataclass
class Marks:
    percents: list[Place] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    uncomputed: list[Place] = field(default_factory=list)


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


def read_marks(archive: zipfile.ZipFile, sheet: str) -> Marks:
    """None are found in an archive of another format."""
    marks, member = Marks(), _member(archive, sheet)
    if member is None:
        return marks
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
    about = next((e.attrib for e in _elements(archive, "workbook.xml", "sheet") if e.get("name") == sheet), {})
    key = next((value for name, value in about.items() if name.endswith("}id")), None)
    for link in _elements(archive, "_rels/workbook.xml.rels", "Relationship"):
        if link.get("Id") == key:
            return posixpath.normpath(posixpath.join("xl", link.get("Target", ""))).lstrip("/")
    return None


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    formats = _BUILT_IN_PERCENTS | {
        element.get("numFmtId")
        for element in _elements(archive, "styles.xml", "numFmt")
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", element.get("formatCode", ""))  # a quoted % scales nothing
    }
    styles = _elements(archive, "styles.xml", "cellXfs/{*}xf")
    return [str(index) for index, style in enumerate(styles) if style.get("numFmtId") in formats]


def _elements(archive: zipfile.ZipFile, name: str, tag: str) -> list[ElementTree.Element]:
    if f"xl/{name}" not in archive.namelist():
        return []
    return ElementTree.fromstring(archive.read(f"xl/{name}")).findall(".//{*}" + tag)


def _place(cell: re.Match[bytes]) -> Place:
    return int(cell[2]) - 1, _column_number(cell[1]) - 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
