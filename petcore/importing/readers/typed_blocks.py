"""The blocks of a long CSV file whose numbers Arrow can read at once, without keeping their text.

The first and last lines, and each block with anything odd in it, stay text. The layout and every guess come from those.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.importing.guessing.numbers import matches
from petcore.importing.raw_table import LongCells, RawTable, TextCells

GAPS = ["", "?", "NA"]
_WHOLE = r"-?(0|[1-9]\d{0,8})"


@dataclass(frozen=True)
class Types:
    columns: tuple[pa.DataType, ...]
    mark: str  # the decimal mark

    @classmethod
    def of(cls, sample: pa.Table, has_leading_zeros: bool) -> "Types | None":
        """Only a column that leaves no doubt is typed: no code such as 0389, and no 1.234 that may be a thousand."""

        def of_column(cells: pa.ChunkedArray, mark: str) -> pa.DataType:
            texts = cells.filter(pc.invert(pc.is_in(cells, pa.array(GAPS)))).combine_chunks()
            if not len(texts) or not matches(texts, rf"^{_WHOLE}([{mark}]\d+)?([eE][-+]?\d+)?$").all():
                return pa.string()
            if matches(texts, rf"^{_WHOLE}$").all():
                return pa.string() if has_leading_zeros else pa.int32()
            return pa.float64() if matches(texts, rf"^-?0[{mark}]|[{mark}](\d\d?|\d{{4,}})$").any() else pa.string()

        found = [cls(tuple(of_column(cells, mark) for cells in sample.columns), mark) for mark in ".,"]
        best = min(found, key=lambda types: types.columns.count(pa.string()))
        has_last = matches(sample.columns[-1], ".").any()  # or a separator ends each line
        return best if has_last and set(best.columns) != {pa.string()} else None


def has_leading_zeros(block: bytes, edges: str) -> bool:
    """Whether a cell begins with a zero and a digit. `edges` are the characters that may stand before a cell."""
    text = np.frombuffer(block, np.uint8)
    for start in range(0, len(text), step := 1 << 16):
        piece = text[start : start + step + 2]
        before = reduce(np.logical_or, (piece[:-2] == edge for edge in edges.encode()))
        if (before & (piece[1:-1] == ord("0")) & (piece[2:] - ord("0") < 10)).any():
            return True
    return False


def spliced(table: RawTable, blocks: Sequence[tuple[int, pa.Table]], mark: str) -> RawTable:
    """The table with these blocks, each given with its first line, put in among its rows."""
    places = np.searchsorted(table.lines, [line for line, _ in blocks])
    runs = [slice(*ends) for ends in zip([0, *places], [*places, len(table)], strict=True)]

    def interleaved(own: np.ndarray | pa.ChunkedArray, others: Sequence) -> list:
        return [
            own[runs[0]],
            *(part for other, run in zip(others, runs[1:], strict=True) for part in (other, own[run])),
        ]

    lines = np.concatenate(interleaved(table.lines, [np.arange(line, line + len(block)) for line, block in blocks]))
    is_text = np.zeros(len(lines), bool)
    is_text[np.searchsorted(lines, table.lines)] = True
    columns = dict(table.columns)
    for at, (name, cells) in enumerate(table.columns.items()):
        assert isinstance(cells, TextCells)
        parts = [block.column(at) for _, block in blocks]
        if parts[0].type == pa.string():
            columns[name] = replace(cells, cells=_joined(interleaved(cells.cells, parts)))
        else:
            numbers = _joined(interleaved(pa.chunked_array([pa.nulls(len(table), parts[0].type)]), parts))
            columns[name] = LongCells(
                cells.heading, numbers, mark, cells, is_text, label=cells.label, aside=cells.aside
            )
    return replace(table, columns=columns, lines=lines)


def _joined(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks if len(chunk)])
