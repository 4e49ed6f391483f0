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


def pack_predictions(predictions: "Predictions", counts: "Counts", n_rows: int) -> bytes:
    """A bit for each of the data set's rows; then each test row's place in the counts, with like bytes together."""
    tested = np.zeros(n_rows, bool)
    tested[predictions.rows] = True
    places = np.searchsorted(counts.probabilities, predictions.probabilities).astype("<u4")
    return deflate(np.packbits(tested).tobytes() + places.view(np.uint8).reshape(-1, 4).T.tobytes())


def unpack_predictions(blob: bytes, counts: "Counts", data: Dataset) -> "Predictions":
    """`data` is the table that was tested on. Raises ValueError unless the rows add up to the counts."""
    from petcore.evaluation.predictions import Predictions

    labels = data.labels
    n_test, n_bytes = int(counts.positives.sum() + counts.negatives.sum()), (len(labels) + 7) // 8
    raw = np.frombuffer(inflate(blob, n_bytes + 4 * n_test), np.uint8)
    rows = np.flatnonzero(np.unpackbits(raw[:n_bytes], count=len(labels)))
    places = raw[n_bytes:].reshape(4, n_test).T.copy().view("<u4").ravel()
    probabilities, tested = counts.probabilities[places], labels[rows]
    for label, expected in ((1, counts.positives), (0, counts.negatives)):
        if not np.array_equal(np.bincount(places[tested == label], minlength=len(expected)), expected):
            raise ValueError("a fit's predictions do not add up")
    return Predictions.of(data, rows, probabilities)


def pack_classes(predictions: "Predictions", n_rows: int) -> bytes:
    """With several classes: the same bits, and then each class's probabilities, as whole billionths."""
    tested = np.zeros(n_rows, bool)
    tested[predictions.rows] = True
    billionths = np.rint(predictions.probabilities.T * 10**DECIMALS).astype("<u4", order="C")
    return deflate(np.packbits(tested).tobytes() + billionths.view(np.uint8).reshape(-1, 4).T.tobytes())


def unpack_classes(blob: bytes, n_test: int, data: Dataset) -> "Predictions":
    """Raises ValueError unless there are `n_test` rows, whose probabilities sum to 1."""
    from petcore.evaluation.predictions import Predictions

    n_bytes, n_classes = (len(data) + 7) // 8, len(data.schema.classes)
    raw = np.frombuffer(inflate(blob, n_bytes + 4 * n_test * n_classes), np.uint8)
    rows = np.flatnonzero(np.unpackbits(raw[:n_bytes], count=len(data)))
    probabilities = raw[n_bytes:].reshape(4, -1).T.copy().view("<u4").reshape(n_classes, n_test).T / 10**DECIMALS
    if len(rows) != n_test or probabilities.max() > 1 or not np.allclose(probabilities.sum(axis=1), 1):
        raise ValueError("a fit's predictions do not add up")
    return Predictions.of(data, rows, probabilities)
