"""Class counts per distinct probability: all that any metric, binning or curve needs to know of a prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from petcore.errors import PetError
from petcore.jit import kernel


class Counts(NamedTuple):
    """Three float64 arrays of one length. Weighted rows count by their weights."""

    probabilities: np.ndarray  # distinct and ascending; of a raw marker, its values
    positives: np.ndarray
    negatives: np.ndarray

    def sizes(self) -> tuple[float, float]:
        """The positive rows and the negative ones."""
        return float(self.positives.sum()), float(self.negatives.sum())

    def least_rows(self) -> tuple[float, float]:
        """As `sizes`, except that many rows of little weight are not taken for a few."""
        positives, negatives = (max(side.sum(), np.count_nonzero(side)) for side in self[1:])
        return float(positives), float(negatives)


def count(labels: ArrayLike, probabilities: ArrayLike, weights: np.ndarray | None = None) -> Counts:
    try:
        y, p = np.asarray(labels, np.float64), np.asarray(probabilities, np.float64)
    except (TypeError, ValueError) as error:
        raise PetError(f"Labels must be 0 or 1 and probabilities must be numbers: {error}.") from error
    if y.ndim != 1 or y.shape != p.shape:
        raise PetError(f"Give one probability for each label: the shapes are {p.shape} and {y.shape}.")
    positive = y == 1
    if not (positive | (y == 0)).all():
        raise PetError("Labels must be 0 or 1.")
    if len(p) and not (p.min() >= 0 and p.max() <= 1):
        raise PetError("Probabilities must lie between 0 and 1, with none missing.")
    if weights is not None:
        return tally(y, p, weights)
    # Such floats sort as their bits do, and shifting out the sign makes room for the label.
    keys = (p.view(np.uint64) << np.uint64(1)) | positive
    keys.sort()
    out = np.zeros((3, len(keys)))
    size = _merge(keys, out)
    return Counts(out[0, :size], out[1, :size], out[2, :size])


@kernel
def _merge(keys: np.ndarray, out: np.ndarray) -> int:
    place, previous = -1, ~np.uint64(0)
    for key in keys:
        bits, label = np.uint64(key >> np.uint64(1)), np.int64(key & np.uint64(1))
        place += bits != previous
        previous = bits
        out[0, place] = bits.view(np.float64)
        out[2 - label, place] += 1
    return place + 1


def tally(labels: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> Counts:
    """`count` for finite values on any scale. A row of no weight is left out."""
    weights = np.ones(len(values)) if weights is None else weights
    kept = weights > 0
    distinct, places = np.unique(values[kept].astype(np.float64), return_inverse=True)
    sides = (np.bincount(places, (weights * (labels == label))[kept]).astype(np.float64) for label in (1, 0))
    return Counts(distinct, *sides)


def pool(parts: Sequence[Counts]) -> Counts:
    """The counts of several predictions taken together."""
    probabilities, positives, negatives = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    order = np.argsort(probabilities)
    probabilities = probabilities[order]
    starts = np.flatnonzero(np.diff(probabilities, prepend=-np.inf))
    return Counts(probabilities[starts], *(np.add.reduceat(side[order], starts) for side in (positives, negatives)))
