"""A fit's test rows, and which of its distinct probabilities each got, as the study file holds them."""

from typing import TYPE_CHECKING

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import inflate
from petcore.study.storage.format3 import DECIMALS
from petcore.study.storage.packed_counts import deflate

if TYPE_CHECKING:
    from petcore.evaluation.counts import Counts
    from petcore.evaluation.predictions import Predictions


def _pack(rows: np.ndarray, n_rows: int, numbers: np.ndarray) -> bytes:
    """A bit for each row of the table, set for these `rows`; then the numbers as uint32, with like bytes together."""
    tested = np.zeros(n_rows, bool)
    tested[rows] = True
    planes = numbers.astype("<u4", order="C").view(np.uint8).reshape(-1, 4).T
    return deflate(np.packbits(tested).tobytes() + planes.tobytes())


def _unpack(blob: bytes, n_rows: int, n_numbers: int) -> tuple[np.ndarray, np.ndarray]:
    n_bytes = (n_rows + 7) // 8
    raw = np.frombuffer(inflate(blob, n_bytes + 4 * n_numbers), np.uint8)
    rows = np.flatnonzero(np.unpackbits(raw[:n_bytes], count=n_rows))
    return rows, raw[n_bytes:].reshape(4, n_numbers).T.copy().view("<u4").ravel()


def pack_predictions(predictions: "Predictions", counts: "Counts", n_rows: int) -> bytes:
    """The numbers are each test row's place in the counts."""
    return _pack(predictions.rows, n_rows, np.searchsorted(counts.probabilities, predictions.probabilities))


def unpack_predictions(blob: bytes, counts: "Counts", data: Dataset) -> "Predictions":
    """`data` is the table that was tested on. Raises ValueError unless the rows add up to the counts."""
    from petcore.evaluation.predictions import Predictions

    rows, places = _unpack(blob, len(data), int(counts.positives.sum() + counts.negatives.sum()))
    probabilities, tested = counts.probabilities[places], data.labels[rows]
    for label, expected in ((1, counts.positives), (0, counts.negatives)):
        if not np.array_equal(np.bincount(places[tested == label], minlength=len(expected)), expected):
            raise ValueError("a fit's predictions do not add up")
    return Predictions.of(data, rows, probabilities)


def pack_classes(predictions: "Predictions", n_rows: int) -> bytes:
    """With several classes, the numbers are each class's probabilities, as whole billionths."""
    return _pack(predictions.rows, n_rows, np.rint(predictions.probabilities.T * 10**DECIMALS))


def unpack_classes(blob: bytes, n_test: int, data: Dataset) -> "Predictions":
    """Raises ValueError unless there are `n_test` rows, whose probabilities sum to 1."""
    from petcore.evaluation.predictions import Predictions

    rows, billionths = _unpack(blob, len(data), n_test * len(data.schema.classes))
    probabilities = billionths.reshape(-1, n_test).T / 10**DECIMALS
    if len(rows) != n_test or probabilities.max() > 1 or not np.allclose(probabilities.sum(axis=1), 1):
        raise ValueError("a fit's predictions do not add up")
    return Predictions.of(data, rows, probabilities)
