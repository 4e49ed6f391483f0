"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.layout import CellGrid, find_table
from petcore.importing.notices import Notice
from petcore.importing.raw_table import RawTable

_HEAD_ROWS = 100
_BATCH_CELLS = 500_000


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str = '"'
    padded: bool = False  # spaces may stand between a separator and an opening quote

    def reader(self, lines: Iterator[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=self.padded, strict=strict
        )


def read_delimited(content: bytes, choices: Choices, expected: Collection[str]) -> RawTable:
    """`content` is UTF-8 with line feeds."""
    csv.field_size_limit(limits.MAX_BYTES)
    head = [line.decode() for line in io.BytesIO(content[: content.find(b"\n", 500_000) + 1 or None]).readlines()[:200]]
    if "".join(head).count("\0") > sum(map(len, head)) / 3:
        raise PetError("This is not a table: it is binary. Save it as CSV in UTF-8.")
    if re.match(r'\s*(<[?!a-zA-Z][^,;\t]*>|\[?\s*\{\s*")', "".join(head[:3])):
        raise PetError("This looks like HTML, XML or JSON, which PET Lab does not read. Save the table as CSV.")
    hint = re.fullmatch(r'"?sep=([,;|\t :])"?\s*', head[0], re.IGNORECASE) if head else None
    if hint:  # Excel's way to name the separator
        content, head = content[content.find(b"\n") :] if head[1:] else b"", head[1:]
    dialect, width = _sniff(head, choices.separator or (hint[1] if hint else None))
    limits.check_size(content.count(b"\n") - 1, width)
    if dialect.separator == " " or f"{dialect.separator} {dialect.quote}".encode() in content:
        dialect = replace(dialect, padded=True)

    notices: list[Notice] = []
    grid = replace(_read_grid(content, dialect, width, notices), ends_well=content.endswith(b"\n"))
    table = find_table(grid, choices.header, expected)
    table.notices += notices[:1]
    table.layout["separator"] = dialect.separator
    return table


def _sniff(head: list[str], separator: str | None) -> tuple[_Dialect, int]:
    """The dialect under which most lines have one width, and that width."""

    def fit(dialect: _Dialect) -> tuple[float, int]:
        # Line by line, so that one stray quote cannot swallow the evidence.
        rows = (next(replace(dialect, padded=True).reader(iter([line.strip(" \n")]))) for line in head if line.strip())
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
        return (widths[width] / widths.total() if width > 1 else 0), width

    fits = {mark: fit(_Dialect(mark)) for mark in separator or "\t;|,"}
    best = max(fits, key=lambda mark: fits[mark][0])
    if not separator:
        # Decimal commas look like separators, but there is at most one to a value.
        if fits[","][0] >= fits[best][0] and fits[","][1] > fits[best][1] + 1:
            best = ","
        if fits[best][0] < 0.3 and fit(_Dialect(" "))[0] > 0.9:
            best = " "
    text, edge = "".join(head), re.escape(best)
    opened = re.findall(rf"(?m)(?:^|{edge}) *'", text)
    closed = re.findall(rf"(?m)(?:^|{edge}) *'(?:[^'\n]|'')*' *(?={edge}|$)", text)
    single = (
        '"' not in text and len(opened) == len(closed) > 0 and fit(_Dialect(best, "'"))[0] >= fit(_Dialect(best))[0]
    )
    dialect = _Dialect(best, "'" if single else '"')
    return dialect, fit(dialect)[1]


def _read_grid(content: bytes, dialect: _Dialect, width: int, notices: list[Notice]) -> CellGrid:
    stream = io.BytesIO(content)
    records = _records(stream, dialect, width, notices)
    grids, size = [CellGrid.of([], [])], _HEAD_ROWS
    while batch := list(islice(records, size)):
        lines, rows = zip(*batch, strict=True)
        grids.append(CellGrid.of(rows, lines))
        if len(grids) == 2 and (rest := _read_regular(content, stream.tell(), dialect, len(rows[-1]))):
            return CellGrid.stacked([*grids, rest])
        size = max(1, _BATCH_CELLS // width)
    return CellGrid.stacked(grids)


def _records(
    stream: io.BytesIO, dialect: _Dialect, width: int, notices: list[Notice]
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in stream:
            taken.append(line.decode())
            yield taken[-1]
        taken.append("")  # reached within a row only if its quote is still open

    line = 1
    for row in dialect.reader(lines()):
        if len(taken) > 1:
            _check_quotes(taken, line, dialect)
            if width > 2 and all(text.count(dialect.separator) == width - 1 for text in taken):
                text = (
                    f"Quotes join lines {line} to {line + len(taken) - 1} into one row. If each is a row, remove them."
                )
                notices.append(Notice("joined-lines", text, "warning"))
        yield line, row
        line += len(taken)
        taken.clear()


def _check_quotes(lines: list[str], line: int, dialect: _Dialect) -> None:
    """A row may span lines only within quotes that close properly."""
    try:
        list(dialect.reader((text.replace(dialect.quote + " ", dialect.quote) for text in lines), strict=True))
    except csv.Error as error:
        raise PetError(
            f"Line {line} opens a quote that is not closed. Close or remove it, or check that the file is complete."
        ) from error


def _read_regular(content: bytes, start: int, dialect: _Dialect, width: int) -> CellGrid | None:
    """The rest of the file at Arrow's speed, provided that each line is one row of the same width."""
    last_line = content[content.rfind(b"\n", 0, -1) + 1 :]
    if dialect.padded or not width or start == len(content) or last_line.count(dialect.quote.encode()) % 2:
        return None
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator, quote_char=dialect.quote, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != content.count(b"\n", start) + (not content.endswith(b"\n")):
        return None
    lines = content.count(b"\n", 0, start) + 1 + np.arange(len(table))
    return CellGrid(table.columns, lines, np.full(len(table), width))
