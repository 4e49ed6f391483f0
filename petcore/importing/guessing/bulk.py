"""The plain numbers of a long column at Arrow's speed, so that only its other cells need a closer look."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.importing.guessing.numbers import PLAIN, matches
from petcore.importing.raw_table import LongCells, TextCells, take

_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_LONG, _SAMPLE = 20_000, 2000


def split_numbers(cells: TextCells) -> LongCells | None:
    """A long column of mostly plain numbers, or None. A sample of those stays text, with every other cell."""
    if len(cells.cells) < _LONG or len((first := cells.texts(slice(1000))).unique()) < 250:
        return None
    mark = "," if matches(first, ",").sum() > matches(first, r"\.").sum() else "."
    if not matches(pc.replace_substring(first, mark, "."), PLAIN).any():
        return None
    values, empty = _plain_numbers(cells.cells, mark)
    is_text, n_plain = np.isnan(values) & ~empty, np.count_nonzero(~np.isnan(values))
    if np.count_nonzero(is_text) > n_plain:
        return None
    is_text[:: 1 + n_plain // _SAMPLE] = True
    text = replace(cells, cells=take(cells.cells, np.flatnonzero(is_text)))
    return LongCells(cells.heading, pa.chunked_array([values]), mark, text, is_text)


def _plain_numbers(cells: pa.ChunkedArray, mark: str) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's value if it is a number with that decimal mark and no more, else NaN; and which cells are empty."""
    values, empty = np.empty(len(cells)), np.ones(len(cells), bool)
    start = 0
    for chunk in cells.chunks:
        rows = slice(start, start := start + len(chunk))
        _, offsets, text = chunk.buffers()
        if not len(chunk) or not text:
            values[rows] = np.nan
            continue
        ends = np.frombuffer(offsets, np.int32)[chunk.offset : chunk.offset + len(chunk) + 1]
        if mark == ",":
            text = pa.py_buffer(text.to_pybytes().translate(_SWAP_MARKS))
        empty[rows] = ends[1:] == ends[:-1]
        # A cast fails as a whole. Few words end in a digit, so that cheap test spares most chunks the pattern.
        digits = np.frombuffer(text, np.uint8)
        first, second, last = (
            digits.take(at, mode="clip") - ord("0") for at in (ends[:-1], ends[:-1] + 1, ends[1:] - 1)
        )
        is_padded = (first == 0) & (second < 10) & (np.diff(ends) > 1)  # it may be a code
        likely = ~empty[rows] & (last < 10) & ~is_padded
        try:
            values[rows] = _cast(ends, text, likely)
        except pa.ArrowInvalid:
            values[rows] = _cast(ends, text, likely & matches(_strings(ends, text, None), PLAIN))
    return values, empty


def _cast(ends: np.ndarray, text: pa.Buffer, which: np.ndarray) -> np.ndarray:
    valid = pa.py_buffer(np.packbits(which, bitorder="little"))
    return _strings(ends, text, valid).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _strings(ends: np.ndarray, text: pa.Buffer, valid: pa.Buffer | None) -> pa.Array:
    return pa.StringArray.from_buffers(len(ends) - 1, pa.py_buffer(ends), text, valid)
