"""Finding the table in a grid of cells: under any titles, over any totals, with or without a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.limits import check_size
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.column_names import words_of
from petcore.importing.header_rows import Header, Heading, known_header
from petcore.importing.labels import ALWAYS_MISSING, MISSING_WORDS, fold, tidy
from petcore.importing.notices import Fix, Notice
from petcore.importing.raw_table import Cells, RawTable, TextCells, take
from petcore.words import counted, quoted

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _MOST_FOOTER_ROWS = 300, 120, 20
_NUMBER_OR_DATE = re.compile(r"[-+($€£¥<>≤≥= ]*[.,]?\d[-+\d.,:/' ]*(e[-+]?\d+|t[-+\d:.z]+|[ap]m)?[ %$€£¥)]*")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean|median|count)( \w+| ?\(.*\))?:?")
_MISSING = MISSING_WORDS | {fold(word) for word in ALWAYS_MISSING}


@dataclass(frozen=True)
class CellGrid:
    """Every row of a file or sheet as text, padded to one width."""

    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # (n_rows,) the line on which each row starts
    lengths: np.ndarray  # (n_rows,) the cells of each row before padding
    line_word: str = "line"
    ends_well: bool = True  # with a line end, as a file that was cut short seldom does
    pointed: Collection[int] = ()  # the columns known to have a decimal point
    hidden: Collection[int] = ()  # the columns that a sheet does not show

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "CellGrid":
        lists = pa.array(rows, pa.list_(pa.string()))
        starts, lengths = lists.offsets.to_numpy()[:-1], np.diff(lists.offsets.to_numpy())
        width = int(lengths.max(initial=0))
        check_size(len(rows) - 1, width)
        cells = pa.concat_arrays([lists.values, pa.array([""])])
        columns = [cells.take(np.where(lengths > at, starts + at, len(cells) - 1)) for at in range(width)]
        return cls([pa.chunked_array([column]) for column in columns], np.array(lines, dtype=np.int64), lengths)

    @classmethod
    def stacked(cls, grids: Sequence["CellGrid"]) -> "CellGrid":
        width = max(len(grid.columns) for grid in grids)
        check_size(sum(len(grid.lines) for grid in grids) - 1, width)
        chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        for grid in grids:
            for at, column in enumerate(chunks):
                column += grid.columns[at].chunks if at < len(grid.columns) else [pa.repeat("", len(grid.lines))]
        columns = [pa.chunked_array(column, pa.string()) for column in chunks]
        return cls(columns, np.concatenate([g.lines for g in grids]), np.concatenate([g.lengths for g in grids]))

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]

    def place(self, index: int) -> str:
        return f"{self.line_word} {self.lines[index]}"

    def quote(self, index: int) -> str:
        return f"{self.place(index)} ({quoted(' '.join(cell for cell in self.row(index) if cell.strip()))})"


def find_table(grid: CellGrid, header: int | None, expected: Sequence[Feature] = ()) -> RawTable:
    """`header` is the user's choice of line. `expected` are columns known in advance, as for new rows."""
    reach = _reach(grid)
    rows = np.flatnonzero(reach)
    if not len(rows):
        raise PetError("There is nothing in it.")
    sample = _Sample(grid, rows)
    names_at, start = _header_place(grid, rows, sample, header, expected)
    notices = []
    n_above = start if names_at is None else names_at
    if n_above:
        text = f"{counted(n_above, grid.line_word)} above the table left out, from {grid.quote(rows[0])}."
        notices.append(Notice("title", text))

    if names_at is None:
        headings, names_row, body = [Heading("")] * len(grid.columns), None, rows[start:]
        text = f"There is no header: {grid.place(rows[start])} was read as data, unless it names the columns."
        if header is None:
            fix = Fix("Use as header", {"header": int(grid.lines[rows[start]])})
            notices.append(Notice("no-header", text, "note", (fix,)))
    else:
        names_row = int(rows[names_at])
        found = _known_header(grid, rows[names_at:]) or Header([Heading(name) for name in grid.row(names_row)])
        if found.n_rows == 1 and start < len(rows) and _holds_labels(grid, rows, sample, start, expected):
            text = f"Read {grid.quote(rows[start])} as the columns' units or labels, not as data."
            notices.append(Notice("units", text))
            names = [heading.name for heading in found.headings]
            found = Header.labelled(names, grid.row(rows[start]), rows[start] - names_row + 1)
        headings, body = found.headings, rows[np.searchsorted(rows, names_row + found.n_rows) :]
    body = _without_footer(grid, body, sample, notices)
    if names_row is not None:
        body = _without_repeated_headers(grid, body, grid.row(names_row), notices)
    if not len(body):
        raise PetError(f"There are no rows under the header in {grid.place(rows[names_at or 0])}.")

    headings = _check_widths(grid, body, reach[body], headings, names_row)
    *named, last = (heading.name.strip() for heading in headings)
    if named and all(named) and not last and (reach[body] > len(named)).all() and _has_row_names(grid, body, named[0]):
        text = (
            f"The last column has no name, and {quoted(named[0])} differs in every row. If it holds R's row names, "
            "each name stands one column too far left: put an empty cell before them."
        )
        notices.append(Notice("shifted-names", text, "warning"))
    keep_all = names_at is None and bool(expected)  # a lone new row may well have an empty cell
    positions, columns = [], list[Cells]()
    for at, heading in enumerate(headings):
        cells, mark = take(grid.columns[at], body), "." if at in grid.pointed else None
        if keep_all or heading.name.strip() or _is_filled(cells).any():
            positions.append(at)
            aside = "a hidden column" if at in grid.hidden else heading.aside
            columns.append(TextCells(heading.name, cells, mark, heading.kind, label=heading.label, aside=aside))
    table = RawTable.of(columns, grid.lines[body], positions, line_word=grid.line_word)
    by_role = {headings[at].role: name for name, at in zip(table.columns, positions, strict=True)}
    table.target, table.weight = by_role.get("outcome"), by_role.get("weight")
    table.notices[:0] = notices
    table.layout["header"] = 0 if names_row is None else int(grid.lines[names_row])
    return table


def _header_place(
    grid: CellGrid, rows: np.ndarray, sample: "_Sample", header: int | None, expected: Sequence[Feature]
) -> tuple[int | None, int]:
    """Among the `rows` that are not empty: the one that names the columns, if any, and the next after any titles."""
    if header == 0:
        return None, sample.first_wide_row()
    if header is None:
        if _known_header(grid, rows):
            return 0, 1
        return sample.guess_header({fold(feature.name) for feature in expected})
    names_at = int(np.searchsorted(grid.lines[rows], header))
    if names_at == len(rows) or grid.lines[rows[names_at]] != header:
        raise PetError(f"The header cannot be in {grid.line_word} {header}, which is empty.")
    return names_at, names_at + 1


def _known_header(grid: CellGrid, rows: np.ndarray) -> Header | None:
    """`rows` are those that are not empty, from the names on. Orange's third row may be empty, though."""
    for top in (rows[:3], np.arange(rows[0], min(rows[0] + 3, len(grid.lines)))):
        if found := known_header([grid.row(at) for at in top]):
            return replace(found, n_rows=int(top[found.n_rows - 1] - top[0]) + 1)
    return None


def _holds_labels(grid: CellGrid, rows: np.ndarray, sample: "_Sample", at: int, expected: Sequence[Feature]) -> bool:
    """Whether the row under the names has units or labels. New rows may be too few to tell: there they must recur."""
    if (not expected or len(rows) > 10) and sample.holds_units(at):
        return True
    under = dict(zip(map(fold, grid.row(rows[at - 1])), map(tidy, grid.row(rows[at])), strict=True))
    labelled = [feature for feature in expected if feature.label]
    return bool(labelled) and all(under.get(fold(feature.name)) == feature.label for feature in labelled)


def _is_filled(column: pa.ChunkedArray) -> np.ndarray:
    return pc.and_not(pc.binary_length(column).cast(pa.bool_()), pc.utf8_is_space(column)).to_numpy()


def _reach(grid: CellGrid) -> np.ndarray:
    """For each row, the number of cells up to its last that is not empty."""
    reach, rows = np.zeros(len(grid.lines), np.int32), np.arange(len(grid.lines))
    for at in reversed(range(len(grid.columns))):
        if len(rows):
            filled = _is_filled(take(grid.columns[at], rows))
            reach[rows[filled]], rows = at + 1, rows[~filled]
    return reach


class _Sample:
    """The first rows that are not empty, folded, and what is usual in each of their columns."""

    def __init__(self, grid: CellGrid, rows: np.ndarray) -> None:
        rows = rows[:_SAMPLE_ROWS]
        used = np.flatnonzero([_is_filled(take(column, rows)).any() for column in grid.columns])
        if len(used) > _SAMPLE_COLUMNS:
            used = np.concatenate([used[: _SAMPLE_COLUMNS - 20], used[-20:]])
        columns = [[fold(cell[:200]) for cell in take(grid.columns[at], rows).to_pylist()] for at in used]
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
        if set(self.rows[at]) - {""} == {"-"}:
            return True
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


def _without_footer(grid: CellGrid, body: np.ndarray, sample: _Sample, notices: list[Notice]) -> np.ndarray:
    end = len(body)
    while end > max(1, len(body) - _MOST_FOOTER_ROWS):
        cells = {at: fold(cell) for at, cell in enumerate(grid.row(body[end - 1])) if cell.strip()}
        first, *others = cells.values()
        if others:
            column = grid.columns[min(cells)]
            summary = _SUMMARY.fullmatch(first) and all(_is_number(cell) or cell in _MISSING for cell in others)
            if not summary or pc.sum(pc.equal(column, column[body[end - 1]])).as_py() > 1:  # or it is a category
                break
        else:
            apart = grid.lines[body[end - 1]] > grid.lines[body[end - 2]] + 1
            whole = apart or grid.ends_well or end < len(body)
            remark = (whole and not _is_number(first) and (apart or re.search("[ :]", first))) or first == "```"
            if sample.usual_size < 2 or not (remark or _SUMMARY.fullmatch(first)):
                break
        end -= 1
    if end < len(body):
        text = (
            f"{counted(len(body) - end, grid.line_word)} of totals or remarks left out, from {grid.quote(body[end])}."
        )
        notices.append(Notice("footer", text))
    return body[:end]


def _without_repeated_headers(
    grid: CellGrid, body: np.ndarray, headings: list[str], notices: list[Notice]
) -> np.ndarray:
    same = body
    for column, heading in zip(grid.columns, headings, strict=True):
        if len(same) and heading.strip():
            cells = pc.utf8_trim(take(column, same), " \t\ufeff")
            same = same[pc.equal(cells, heading.strip()).to_numpy()]
    if not len(same):
        return body
    text = f"{counted(len(same), grid.line_word)} repeating the header left out, from {grid.place(same[0])}."
    notices.append(Notice("repeated-header", text))
    return np.setdiff1d(body, same)


def _check_widths(
    grid: CellGrid, body: np.ndarray, reach: np.ndarray, headings: list[Heading], header: int | None
) -> list[Heading]:
    """Refuse a row whose values could have slipped into other columns. Returns a heading for each column."""
    lengths = grid.lengths[body]
    usual = int(np.argmax(np.bincount(lengths)))
    width = usual if header is None else int(grid.lengths[header])
    if usual == width + 1 and (reach == usual).any() and _has_row_names(grid, body, headings[0].name):
        headings, width = [Heading("", aside="R's row names, which the header leaves out"), *headings], usual
    if width > usual or (width == usual and 2 * (reach < width).sum() > len(body)):
        # Separators at the ends of lines make no column, so a value that reaches past them has slipped.
        named = max((at + 1 for at, heading in enumerate(headings[:width]) if heading.name.strip()), default=0)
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
        raise PetError(
            f"{grid.place(row).capitalize()} has {counted(n_values, 'value')} where {others} {width}. {cause}"
        )
    return headings[:width]


def _has_row_names(grid: CellGrid, body: np.ndarray, heading: str) -> bool:
    """Whether the first cells name the rows, and are not those of the first `heading`, with the last name lost."""
    first, second = (take(column, body) for column in grid.columns[:2])
    if len(first.unique()) < len(body) or pc.all(pc.match_substring_regex(first, r"^-?\d+[.,]\d+$")).as_py():
        return False
    is_identifier = re.search(r"\b(id|no|nr|number|index|row|name)$|^#?$", words_of(heading))
    return not is_identifier or len(second.unique()) == len(body)
