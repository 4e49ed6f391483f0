"""A fit's class counts per distinct probability, as the study file holds them."""

import zlib
from typing import TYPE_CHECKING

import numpy as np

from petcore.data.packing import inflate
from petcore.study.storage.format3 import DECIMALS

if TYPE_CHECKING:
    from petcore.evaluation.counts import Counts


def pack_counts(counts: "Counts") -> bytes:
    """Steps between probabilities, positives and negatives, as uint32 with like bytes together, which deflate well."""
    table = np.empty((3, len(counts.probabilities)), "<u4")
    table[0] = np.rint(counts.probabilities * 10**DECIMALS)
    table[0, 1:] = np.diff(table[0])
    table[1], table[2] = counts.positives, counts.negatives
    planes = table.view(np.uint8).reshape(3, -1, 4).transpose(0, 2, 1)
    return deflate(planes.tobytes())


def deflate(planes: bytes) -> bytes:
    deflater = zlib.compressobj(1, memLevel=6, strategy=zlib.Z_RLE)
    return deflater.compress(planes) + deflater.flush()


def unpack_counts(blob: bytes, n_test: int) -> "Counts":
    """Raises ValueError unless the blob holds distinct probabilities and counts for `n_test` rows."""
    from petcore.evaluation.counts import Counts

    planes = np.frombuffer(inflate(blob, 12 * n_test), np.uint8).reshape(3, 4, -1)
    table = np.stack([planes[:, byte] for byte in range(4)], axis=2).view("<u4")[..., 0]
    steps, positives, negatives = table.astype(np.float64)
    rows = positives + negatives
    if rows.sum() != n_test or not rows.all() or not steps[1:].all() or steps.sum() > 10**DECIMALS:
        raise ValueError("a fit's counts do not add up")
    return Counts(np.cumsum(steps) / 10**DECIMALS, positives, negatives)
