"""Finding the table in a grid of cells: under any titles, over any totals, with or without a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.limits import check_size
from petcore.errors import PetError
from petcore.importing.labels import ALWAYS_MISSING, MISSING_WORDS, fold
from petcore.importing.notices import Fix, Notice, count, quoted
from petcore.importing.raw_table import Cells, RawTable, TextCells

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _MOST_FOOTER_ROWS = 300, 120, 20
_NUMBER_OR_DATE = re.compile(r"[-+($€£¥ ]*[.,]?\d[-+\d.,:/' ]*(e[-+]?\d+|t[-+\d:.z]+)?[ %$€£¥)]*")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean|median|count)( \w+| ?\(.*\))?:?")
_MISSING = MISSING_WORDS | {fold(word) for word in ALWAYS_MISSING}


def _joined(parts: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Array:
    """In one copy, since a large file's columns must not be held a third time."""
    chunks: list[pa.Array] = []
    for part in parts:
        chunks += part.chunks if isinstance(part, pa.ChunkedArray) else [part]
    return pa.concat_arrays(chunks)


@dataclass(frozen=True)
class CellGrid:
    """Every row of a file or sheet as text, padded to one width."""

    columns: list[pa.Array]  # a grid that is yet to be stacked may hold ChunkedArrays
    lines: np.ndarray  # (n_rows,) the line on which each row starts
    lengths: np.ndarray  # (n_rows,) the cells of each row before padding
    line_word: str = "line"
    ends_well: bool = True  # with a line end, as a file that was cut short seldom does
    pointed: Collection[int] = ()  # the columns known to have a decimal point

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "CellGrid":
        lists = pa.array(rows, pa.list_(pa.string()))
        starts, lengths = lists.offsets.to_numpy()[:-1], np.diff(lists.offsets.to_numpy())
        width = int(lengths.max(initial=0))
        check_size(len(rows) - 1, width)
        cells = pa.concat_arrays([lists.values, pa.array([""])])
        columns = [cells.take(np.where(lengths > at, starts + at, len(cells) - 1)) for at in range(width)]
        return cls(columns, np.array(lines, dtype=np.int64), lengths)

    @classmethod
    def stacked(cls, grids: Sequence["CellGrid"]) -> "CellGrid":
        width = max(len(grid.columns) for grid in grids)
        check_size(sum(len(grid.lines) for grid in grids) - 1, width)
        padded = [grid.columns + [pa.repeat("", len(grid.lines))] * (width - len(grid.columns)) for grid in grids]
        columns = [_joined(parts) for parts in zip(*padded, strict=True)]
        return cls(columns, np.concatenate([g.lines for g in grids]), np.concatenate([g.lengths for g in grids]))

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]

    def place(self, index: int) -> str:
        return f"{self.line_word} {self.lines[index]}"

    def quote(self, index: int) -> str:
        return f"{self.place(index)} ({quoted(' '.join(cell for cell in self.row(index) if cell.strip()))})"


def find_table(grid: CellGrid, header: int | None, expected: Collection[str] = ()) -> RawTable:
    """`header` is the user's choice of line. `expected` names columns known in advance, as for new rows."""
    filled = np.array([_is_filled(column) for column in grid.columns]).reshape(len(grid.columns), len(grid.lines))
    rows = np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise PetError("There is nothing in it.")
    sample = _Sample(grid, rows, filled)
    if header is None:
        names_at, start = sample.guess_header({fold(name) for name in expected})
    elif header == 0:
        names_at, start = None, sample.first_wide_row()
    else:
        names_at = int(np.searchsorted(grid.lines[rows], header))
        if names_at == len(rows) or grid.lines[rows[names_at]] != header:
            raise PetError(f"The header cannot be in {grid.line_word} {header}, which is empty.")
        start = names_at + 1

    notices = []
    n_above = start if names_at is None else names_at
    if n_above:
        text = f"{count(n_above, grid.line_word)} above the table left out, from {grid.quote(rows[0])}."
        notices.append(Notice("title", text))
    headings = [""] * len(grid.columns) if names_at is None else grid.row(rows[names_at])
    if names_at is None:
        line = int(grid.lines[rows[start]])
        text = f"There is no header: {grid.place(rows[start])} was read as data, unless it names the columns."
        if header is None:
            notices.append(Notice("no-header", text, "note", (Fix("Use as header", {"header": line}),)))
    elif not expected and sample.holds_units(start):
        notices.append(Notice("units", f"Left out {grid.quote(rows[start])}, which seems to hold units."))
        start += 1
    body = _without_footer(grid, rows[start:], filled, notices)
    if names_at is not None:
        body = _without_repeated_headers(grid, body, headings, notices)
    if not len(body):
        raise PetError(f"There are no rows under the header in {grid.place(rows[names_at or 0])}.")

    whole = body[-1] - body[0] + 1 == len(body)
    filled = filled[:, body]
    headings = _check_widths(grid, body, filled, headings, None if names_at is None else int(rows[names_at]))
    keep_all = names_at is None and bool(expected)  # a lone new row may well have an empty cell
    positions = [at for at, heading in enumerate(headings) if keep_all or heading.strip() or filled[at].any()]
    columns: list[Cells] = []
    for at in positions:
        cells = grid.columns[at][body[0] : body[-1] + 1] if whole else grid.columns[at].take(body)
        columns.append(TextCells(headings[at], cells, "." if at in grid.pointed else None))
    table = RawTable.of(columns, grid.lines[body], positions)
    table.notices[:0] = notices
    table.line_word = grid.line_word
    table.layout["header"] = 0 if names_at is None else int(grid.lines[rows[names_at]])
    return table


def _is_filled(column: pa.Array) -> np.ndarray:
    blank = pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column))
    return ~blank.to_numpy(zero_copy_only=False)


class _Sample:
    """The first rows that are not empty, folded, and what is usual in each of their columns."""

    def __init__(self, grid: CellGrid, rows: np.ndarray, filled: np.ndarray) -> None:
        rows = rows[:_SAMPLE_ROWS]
        used = np.flatnonzero(filled[:, rows].any(axis=1))
        if len(used) > _SAMPLE_COLUMNS:
            used = np.concatenate([used[: _SAMPLE_COLUMNS - 20], used[-20:]])
        columns = [[fold(cell[:200]) for cell in grid.columns[at].take(rows).to_pylist()] for at in used]
        self.rows = list(zip(*columns, strict=True))
        self.sizes = [sum(map(bool, row)) for row in self.rows]
        self.usual_size = sorted(self.sizes[len(rows) // 2 :])[(len(rows) - len(rows) // 2) // 2]
        self.seen = [Counter(cell for cell in column if cell not in _MISSING) for column in columns]
        self.numeric = []
        for column in columns:
            lower = [cell for cell in column[len(column) // 3 or 1 :] if cell not in _MISSING]
            self.numeric.append(2 * sum(map(_is_number, lower)) > len(lower))
        self.repetitive = [2 * len(seen) <= seen.total() + 3 for seen in self.seen]

    def first_wide_row(self) -> int:
        return next(at for at, size in enumerate(self.sizes) if size > 1 or self.usual_size < 2 or self._is_data(at))

    def guess_header(self, expected: set[str]) -> tuple[int | None, int]:
        """The row that names the columns, if any, and the first row of data."""
        known = [len(expected.intersection(row)) for row in self.rows]
        if max(known):
            return known.index(max(known)), known.index(max(known)) + 1
        wide = [at for at, size in enumerate(self.sizes) if 2 * size > self.usual_size]
        first_data = next((at for at in wide if self._is_data(at)), None)
        above = [at for at in wide if first_data is None or at < first_data]
        if first_data is not None:
            # Details such as "Rows, 60" can pass for data in a narrow table, but not over a fuller row of names.
            widest = max(self.sizes[: first_data + 1])
            above += [at for at in wide[:12] if self.sizes[at] > widest and self._names_numbers(at)][:1]
        if not above:
            return None, self.first_wide_row()
        # Names of column groups have gaps or repeats, and units come second.
        best = max(above[:30], key=lambda at: (len(set(self.rows[at]) - {""}), -at))
        if above[0] < best and self.sizes[above[0]] >= self.sizes[best] and not self._names_numbers(best):
            best = above[0]  # a header with a name twice, over a first row that is merely unusual
        return best, best + 1

    def holds_units(self, at: int) -> bool:
        if at + 2 >= len(self.rows) or not self._names_numbers(at, gaps=True):
            return False
        return not self._votes(at)[2] and self.rows[at] != self.rows[at - 1]

    def _names_numbers(self, at: int, gaps: bool = False) -> bool:
        """Whether the row has words, and only words, over the columns of numbers."""
        over = [cell for cell, numeric in zip(self.rows[at], self.numeric, strict=True) if numeric]
        words = [cell for cell in over if cell not in _MISSING]
        return bool(words) and (gaps or len(words) >= len(over) - 1) and not any(map(_is_number, words))

    def _is_data(self, at: int) -> bool:
        cells = [cell for cell in self.rows[at] if cell]
        if len(cells) > 2 and cells == [str(number) for number in range(len(cells))]:
            return at > 0 and self.sizes[at - 1] >= len(cells)  # how pandas names columns that have no names
        strange, numbers, familiar = self._votes(at)
        if familiar:
            return strange <= familiar + len(numbers)
        # Years or wavelengths can name columns, but they come in order.
        in_order = len(set(numbers)) == len(numbers) and sorted(numbers) in (numbers, numbers[::-1])
        return bool(numbers) and not (strange and in_order) and strange <= len(numbers)

    def _votes(self, at: int) -> tuple[int, list[tuple[int, str]], int]:
        """How unlike their columns a row's cells are; its numbers, as sort keys; and its cells that recur."""
        strange, numbers, familiar = 0, [], 0
        copies = self.rows.count(self.rows[at])
        for cell, numeric, repetitive, seen in zip(
            self.rows[at], self.numeric, self.repetitive, self.seen, strict=True
        ):
            if cell in _MISSING:
                continue
            if numeric and not _is_number(cell):
                strange += 2
                continue
            if numeric:
                numbers.append((len(re.split("[.,]", cell)[0]), cell))
            if repetitive and seen[cell] > copies:
                familiar += 1
            elif repetitive and not numeric:
                strange += 1
        return strange, numbers, familiar


def _is_number(cell: str) -> bool:
    return _NUMBER_OR_DATE.fullmatch(cell) is not None


def _without_footer(grid: CellGrid, body: np.ndarray, filled: np.ndarray, notices: list[Notice]) -> np.ndarray:
    end = len(body)
    usual_size = np.median(filled[:, body[:_SAMPLE_ROWS]].sum(axis=0)) if end else 0
    while end > max(1, len(body) - _MOST_FOOTER_ROWS):
        first, *others = [fold(cell) for cell in grid.row(body[end - 1]) if cell.strip()]
        if others:
            column = grid.columns[int(np.argmax(filled[:, body[end - 1]]))]
            is_label = pc.sum(pc.equal(column, column[body[end - 1]])).as_py() > 1
            summary = _SUMMARY.fullmatch(first) and all(_is_number(cell) or cell in _MISSING for cell in others)
            if is_label or not summary:
                break
        else:
            apart = grid.lines[body[end - 1]] > grid.lines[body[end - 2]] + 1
            whole = apart or grid.ends_well or end < len(body)
            remark = (whole and not _is_number(first) and (apart or re.search("[ :]", first))) or first == "```"
            if usual_size < 2 or not (remark or _SUMMARY.fullmatch(first)):
                break
        end -= 1
    if end < len(body):
        text = f"{count(len(body) - end, grid.line_word)} of totals or remarks left out, from {grid.quote(body[end])}."
        notices.append(Notice("footer", text))
    return body[:end]


def _without_repeated_headers(
    grid: CellGrid, body: np.ndarray, headings: list[str], notices: list[Notice]
) -> np.ndarray:
    same = body
    for column, heading in zip(grid.columns, headings, strict=True):
        if len(same) and heading.strip():
            cells = pc.utf8_trim(column.take(same), " \t\ufeff")
            same = same[pc.equal(cells, heading.strip()).to_numpy(zero_copy_only=False)]
    if not len(same):
        return body
    text = f"{count(len(same), grid.line_word)} repeating the header left out, from {grid.place(same[0])}."
    notices.append(Notice("repeated-header", text))
    return np.setdiff1d(body, same)


def _check_widths(
    grid: CellGrid, body: np.ndarray, filled: np.ndarray, headings: list[str], header: int | None
) -> list[str]:
    """Refuse a row whose values could have slipped into other columns. Returns a heading for each column."""
    lengths = grid.lengths[body]
    usual = int(np.argmax(np.bincount(lengths)))
    width = usual if header is None else int(grid.lengths[header])
    if usual == width + 1 and filled[width].any() and _numbers_rows(grid.columns[0].take(body), headings[0]):
        headings, width = ["", *headings], usual  # R names every column but that of the row numbers
    reach = len(filled) - np.argmax(filled[::-1], axis=0)
    if width > usual or (width == usual and 2 * (reach < width).sum() > len(body)):
        # Separators at the ends of lines make no column, so a value that reaches past them has slipped.
        named = max((at + 1 for at, heading in enumerate(headings[:width]) if heading.strip()), default=0)
        if (lengths[reach > max(named, np.median(reach))] > usual).all():
            width = max(named, int(reach[lengths <= usual].max()))
    wrong = np.flatnonzero((reach > width) | (lengths < width))
    if len(wrong):
        row, n_values = body[wrong[0]], int(max(reach[wrong[0]], min(lengths[wrong[0]], width)))
        if n_values > width:
            cause = "A value that holds the separator needs quotes around it."
        elif row == body[-1]:
            cause = "The file seems to be cut short."
        else:
            cause = "Leave an empty cell for each missing value."
        others = "the header has" if header is not None else "most lines have"
        raise PetError(f"{grid.place(row).capitalize()} has {count(n_values, 'value')} where {others} {width}. {cause}")
    return headings[:width]


def _numbers_rows(cells: pa.Array, heading: str) -> bool:
    """Whether the cells count from 1, under a heading that does not say so itself."""
    counts = cells.equals(pa.array(np.arange(1, len(cells) + 1)).cast(pa.string()))
    return counts and len(cells) > 1 and not re.search(r"(id|no|nr|number|index|row|#)$", fold(heading))
