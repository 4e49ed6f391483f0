"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from petcore.data import limits
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.column_names import names_a_code
from petcore.importing.layout import CellGrid, find_table
from petcore.importing.notices import Notice
from petcore.importing.raw_table import THREADS, RawTable
from petcore.importing.readers.text import blocks
from petcore.importing.readers.typed_blocks import GAPS, Types, has_leading_zeros, spliced

_HEAD_ROWS = 100
_COLUMN_BYTES = 50_000  # of a block, for each column. Arrow is quickest on blocks that stay in the cache
_TEXT_BYTES = 1 << 17  # at either end of a long file, which stay text


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quote: str = '"'
    padded: bool = False  # spaces may stand between a separator and an opening quote

    @property
    def edges(self) -> str:
        return f"{self.separator}{self.quote}\n"

    def reader(self, lines: Iterator[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=self.padded, strict=strict
        )


def read_delimited(stream: BinaryIO, start: str, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    """`stream` is UTF-8, and `start` its first part."""
    csv.field_size_limit(limits.MAX_BYTES)
    head = io.StringIO(start).readlines()[:200]
    if "".join(head).count("\0") > sum(map(len, head)) / 3:
        raise PetError("This is not a table: it is binary. Save it as CSV in UTF-8.")
    if re.match(r'\s*(<[?!a-zA-Z][^,;\t]*>|\[?\s*\{\s*")', "".join(head[:3])):
        raise PetError("This looks like HTML, XML or JSON, which PET Lab does not read. Save the table as CSV.")
    hint = re.fullmatch(r'"?sep=([,;|\t :])"?\s*', head[0], re.IGNORECASE) if head else None
    dialect, width = _sniff(head[1:] if hint else head, choices.separator or (hint[1] if hint else None))
    beginning = stream.tell()
    likely_lines = (stream.seek(0, io.SEEK_END) - beginning) * (1 + start.count("\n")) / max(1, len(start))
    stream.seek(beginning)
    if 2 * likely_lines > min(limits.MAX_ROWS, limits.MAX_CELLS / width):  # counting is far quicker than parsing
        limits.check_size(sum(map(_count_lines, blocks(stream))) - 1 - bool(hint), width)
        stream.seek(beginning)
    if hint:  # Excel's way to name the separator
        stream.readline()
    if dialect.separator == " " or f"{dialect.separator} {dialect.quote}" in start:
        dialect = replace(dialect, padded=True)

    first = stream.tell()

    def read(types: Types | None) -> RawTable:
        notices: list[Notice] = []
        stream.seek(first)
        grid, typed = _read_grid(stream, 2 if hint else 1, dialect, width, types, notices)
        stream.seek(-1, io.SEEK_END)
        table = find_table(replace(grid, ends_well=stream.read() in b"\r\n"), choices.header, expected)
        table.notices += notices[:1]
        if not types or not typed:
            return table
        fits = len(table.columns) == len(types.columns) and not any(  # as codes, 1.10 is not 1.1
            names_a_code(name) and kind == pa.float64() for name, kind in zip(table.columns, types.columns, strict=True)
        )
        return spliced(table, typed, types.mark) if fits else read(None)

    # Rows to be scored come back as typed, so they keep their text.
    is_long = likely_lines > 50_000 and not expected and (choices.header or 0) < _HEAD_ROWS
    table = read(_types(start, dialect) if is_long else None)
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


def _types(start: str, dialect: _Dialect) -> Types | None:
    block = "".join(io.StringIO(start[:_TEXT_BYTES]).readlines()[_HEAD_ROWS:-1]).encode()
    sample = _read_regular(block, dialect)
    return Types.of(sample, has_leading_zeros(block, dialect.edges)) if sample else None


def _read_grid(
    stream: BinaryIO, line: int, dialect: _Dialect, width: int, types: Types | None, notices: list[Notice]
) -> tuple[CellGrid, list[tuple[int, pa.Table]]]:
    """The text; and apart from it the blocks that fit the `types`, each with its first line.

    Arrow reads the blocks that are regular, side by side. The first lines and any other block go row by row.
    """
    grids, n_rows = [CellGrid.of([], [])], -1
    typed: list[tuple[int, pa.Table]] = []
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[tuple[bytes, Future[pa.Table | None]]] = deque()
        pieces = _pieces(stream, min(width, 80) * _COLUMN_BYTES)

        def next_block() -> tuple[bytes, pa.Table | None]:
            for block, is_inner in islice(pieces, 2 * THREADS - len(ahead)):
                ahead.append((block, pool.submit(_read_regular, block, dialect, types if is_inner else None)))
            block, parsed = ahead.popleft() if ahead else (b"", None)
            return block, parsed and parsed.result()

        while True:
            limits.check_size(n_rows, width)
            block, regular = next_block()
            if not block:
                return CellGrid.stacked(grids), typed
            if regular is not None:
                if set(regular.schema.types) == {pa.string()}:
                    lines = np.arange(line, line + len(regular))
                    grids.append(CellGrid(regular.columns, lines, np.full(len(regular), regular.num_columns)))
                else:
                    typed.append((line, regular))
                line, n_rows = line + len(regular), n_rows + len(regular)
                continue
            rows, starts = [], []
            for row, texts in _records(block, lambda: next_block()[0], dialect):
                if len(texts) > 1:
                    notices += _check_quotes(texts, line, dialect, width)
                rows.append(row)
                starts.append(line)
                line += len(texts)
            grids.append(CellGrid.of(rows, starts))
            n_rows += len(rows)


def _pieces(stream: BinaryIO, size: int) -> Iterator[tuple[bytes, bool]]:
    """Runs of whole lines, and whether each lies well away from the file's ends."""
    start, end = stream.tell(), stream.seek(0, io.SEEK_END)
    stream.seek(start)
    yield b"".join(islice(stream, _HEAD_ROWS)), False
    yield from ((block, False) for block in islice(blocks(stream, _TEXT_BYTES), 1))
    yield from ((block, True) for block in blocks(stream, size, end - _TEXT_BYTES))
    yield from ((block, False) for block in blocks(stream))


def _records(block: bytes, more: Callable[[], bytes], dialect: _Dialect) -> Iterator[tuple[list[str], list[str]]]:
    """Each row of the block, with its lines. A row that is still open at its end takes `more`."""
    if f"{dialect.separator} {dialect.quote}".encode() in block:
        dialect = replace(dialect, padded=True)
    taken: list[str] = []

    def lines() -> Iterator[str]:
        rest = block
        while rest:
            for line in io.StringIO(rest.decode(), newline=None):
                taken.append(line)
                yield line
            rest = more() if taken else b""
        taken.append("")  # reached within a row only if its quote is still open

    for row in dialect.reader(lines()):
        yield row, taken.copy()
        taken.clear()


def _check_quotes(lines: list[str], line: int, dialect: _Dialect, width: int) -> list[Notice]:
    """A row may span lines only within quotes that close properly, and is suspect if each line is a full row."""
    try:
        list(dialect.reader((text.replace(dialect.quote + " ", dialect.quote) for text in lines), strict=True))
    except csv.Error as error:
        raise PetError(
            f"Line {line} opens a quote that is not closed. Close or remove it, or check that the file is complete."
        ) from error
    text = f"Quotes join lines {line} to {line + len(lines) - 1} into one row. If each is a row, remove them."
    are_rows = width > 2 and all(text.count(dialect.separator) == width - 1 for text in lines)
    return [Notice("joined-lines", text, "warning")] if are_rows else []


def _read_regular(block: bytes, dialect: _Dialect, types: Types | None = None) -> pa.Table | None:
    """The block at Arrow's speed, provided that each line is one row of the same width. As text, unless `types` fit."""
    first, last = block[: block.find(b"\n") + 1], block[block.rfind(b"\n", 0, -1) + 1 :]
    quote = dialect.quote.encode()
    if dialect.padded or not first.strip() or first.count(b"\r") > 1 or last.count(quote) % 2:
        return None
    names = [str(at) for at, _ in enumerate(next(dialect.reader(iter([first.decode().replace("\r", "")]))))]
    if types and (
        len(names) != len(types.columns) or (pa.int32() in types.columns and has_leading_zeros(block, dialect.edges))
    ):
        types = None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=dialect.separator, quote_char=dialect.quote, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types.columns if types else [pa.string()] * len(names), strict=True)),
                null_values=GAPS,
                decimal_point=types.mark if types else ".",
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return _read_regular(block, dialect) if types else None
    numbers = [column for column in table.columns if column.type != pa.string()]
    if numbers and all(column.null_count for column in numbers) and pc.coalesce(*numbers).null_count:
        return _read_regular(block, dialect)  # it may have empty rows
    return table if len(table) == _count_lines(block) + (not block.endswith(b"\n")) else None


def _count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))  # quicker than bytes.count
