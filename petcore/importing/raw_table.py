"""A table as a reader hands it over: named columns of cells, before any guess about what they mean."""

import os
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.schema import TIME
from petcore.errors import PetError
from petcore.importing.labels import tidy
from petcore.importing.notices import Fix, Notice
from petcore.words import counted, quoted_listing

Kind = Literal["numeric", "nominal", "date", "text"]
THREADS = min(4, os.cpu_count() or 1)  # each holds a block or a column in several forms, so more would cost memory


@dataclass(frozen=True, eq=False)
class _Described:
    heading: str
    _: KW_ONLY
    label: str = ""  # the file's description of the column
    aside: str = ""  # why it is no feature, where the file says so


@dataclass(frozen=True, eq=False)
class TextCells(_Described):
    cells: pa.ChunkedArray  # strings, as typed
    decimal: str | None = None  # the decimal mark, where the format settles it
    kind: Kind | None = None  # where the file declares it

    def texts(self, rows: slice = slice(None)) -> pa.Array:
        return self.cells[rows].combine_chunks()


@dataclass(frozen=True, eq=False)
class TypedCells(_Described):
    kind: Kind
    values: np.ndarray  # floats, NaN for missing: numbers, days since 1970, or indices into the categories
    categories: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # the file's code for each category, if they are value labels
    missing: tuple[str, ...] = ()  # the codes that the file declares missing, which are NaN already
    missing_ranges: tuple[tuple[float, float], ...] = ()  # likewise, each with both its ends
    unit: str = ""

    def texts(self, rows: slice = slice(None)) -> pa.Array:
        values = self.values[rows]
        missing = np.isnan(values)
        if self.unit == TIME:
            texts = pa.array([None if days != days else clock(days) for days in values.tolist()], pa.string())
        elif self.kind == "numeric":
            texts = _spelled(pa.array(values, mask=missing))
        elif self.kind == "date":
            seconds = pa.array(np.round(np.nan_to_num(values).astype(float) * 86400).astype(np.int64), mask=missing)
            texts = pc.replace_substring(seconds.cast(pa.timestamp("s")).cast(pa.string()), " 00:00:00", "")
        else:
            codes = pa.array(np.nan_to_num(values).astype(np.int32), mask=missing)
            texts = pa.array(self.categories, pa.string()).take(codes)
        return texts.fill_null("")


@dataclass(frozen=True, eq=False)
class LongCells(_Described):
    """A column of a long text file, most of whose cells were plain numbers and are kept as such."""

    numbers: pa.ChunkedArray  # one for each row; null where it is missing or text
    mark: str  # the decimal mark that they had
    text: TextCells  # the other cells
    is_text: np.ndarray

    def texts(self, rows: slice = slice(None)) -> pa.Array:
        texts = pc.replace_substring(_spelled(self.numbers[rows].combine_chunks()), ".", self.mark).fill_null("")
        places = (np.cumsum(self.is_text[: rows.stop]) - 1)[rows][self.is_text[rows]]
        return pc.replace_with_mask(texts, self.is_text[rows], self.text.texts().take(places))


Cells = TextCells | TypedCells | LongCells


@dataclass(eq=False)
class RawTable:
    columns: dict[str, Cells]
    lines: np.ndarray  # (n_rows,) where each row stands in its source, from 1
    notices: list[Notice] = field(default_factory=list)
    line_word: str = "line"  # or "row"
    declared: bool = False  # the source states each column's type, so no number or category is set aside
    target: str | None = None  # the outcome, where the format names one
    weight: str | None = None  # the column by which the file says that its rows are weighted
    left_out: dict[str, int] = field(default_factory=dict)  # how many rows the file marks as no cases, by reason
    sheets: tuple[str, ...] = ()
    layout: dict[str, str | int] = field(default_factory=dict)  # the sheet, separator, header and encoding used

    @classmethod
    def of(cls, columns: list[Cells], lines: np.ndarray, positions: list[int] | None = None, **rest: Any) -> "RawTable":
        """Give every column a name of its own: its heading, or else its position."""
        named: dict[str, Cells] = {}
        repeated = []
        headings = [tidy(column.heading) for column in columns]
        taken, copies = set(headings), dict.fromkeys(headings, 1)
        for position, heading, column in zip(positions or range(len(columns)), headings, columns, strict=True):
            name = stem = heading or unnamed(position)
            while name in named or (name != heading and name in taken):
                copies[heading] += 1
                name = f"{stem} ({copies[heading]})"
            if heading and name != heading:
                repeated.append(name)
            named[name] = column
        text = f"Some columns share a name, so the later ones are called {quoted_listing(repeated or [''])}."
        return cls(named, lines, [Notice("repeated-names", text)] if repeated else [], **rest)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"

    @property
    def is_survey(self) -> bool:
        """Whether Qualtrics exported it."""
        return {"ResponseId", "RecordedDate"} <= self.columns.keys()

    def without(self, marked: np.ndarray, reason: str) -> "RawTable":
        """Leave out the rows that the file marks as no cases, and say so."""
        if not marked.any():
            return self
        if marked.all():
            raise PetError(f"Every row is {reason}. Keep them with --all-rows.")
        rows, n_marked = np.flatnonzero(~marked), int(marked.sum())
        columns: dict[str, Cells] = {}
        for name, cells in self.columns.items():
            if isinstance(cells, TypedCells):
                columns[name] = replace(cells, values=cells.values[rows])
            else:
                text = cells if isinstance(cells, TextCells) else cells.text
                columns[name] = replace(text, cells=pa.chunked_array([cells.texts().take(rows)]))
        said = f"Left out {counted(n_marked, 'row')} {reason}, the first in {self.place(int(marked.argmax()))}."
        notice = Notice("marked-rows", said, "note", (Fix("Keep them", {"all_rows": True}),))
        left_out = self.left_out | {reason: n_marked}
        return replace(
            self, columns=columns, lines=self.lines[rows], notices=[*self.notices, notice], left_out=left_out
        )


def take(cells: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    """The cells of rows that are in order. Arrow's own `take` would first join all the chunks."""
    if not len(rows) or rows[-1] - rows[0] == len(rows) - 1:
        return cells[rows[0] : rows[-1] + 1] if len(rows) else cells[:0]
    starts = np.cumsum([0, *map(len, cells.chunks)])
    parts = zip(cells.chunks, np.split(rows, np.searchsorted(rows, starts[1:-1])), starts, strict=False)
    return pa.chunked_array([chunk.take(some - start) for chunk, some, start in parts if len(some)])


def _spelled(numbers: pa.Array) -> pa.Array:
    """Whole numbers keep their digits, where Arrow would write 1.2345678901e+10."""
    is_whole = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 1e18))
    return pc.if_else(is_whole, numbers.cast(pa.int64(), safe=False).cast(pa.string()), numbers.cast(pa.string()))


def clock(days: float) -> str:
    """
    >>> clock(0.25), clock(-1.5 - 0.5 / 86400)
    ('6:00:00', '-36:00:00.5')
    """
    minutes, seconds = divmod(round(abs(days) * 86400, 6), 60)
    return f"{'-' if days < 0 else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")


def unnamed(position: int) -> str:
    return f"column {position + 1}"
