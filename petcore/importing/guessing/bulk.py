"""The plain numbers of a long column at Arrow's speed, so that only its other cells need a closer look."""

import numpy as np
import pyarrow as pa

from petcore.importing.guessing.numbers import PLAIN, matches

_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def plain_numbers(cells: pa.ChunkedArray, mark: str) -> tuple[np.ndarray, np.ndarray]:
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
