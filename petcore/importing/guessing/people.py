"""Telling when several rows are of one person: by an id, by what such rows have in common, or by their being copies."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.groups import labelled_hashes
from petcore.importing.guessing.columns import Column
from petcore.importing.raw_table import RawTable

_LEAST_PAIRS = 20
LEAST_COPIES = 0.02  # of the rows; fewer hardly move a result


def keys_of(column: Column, table: RawTable, rows: slice = slice(None)) -> np.ndarray:
    """A float64 for each row's id, NaN for a gap. The same id has the same key in any table."""
    if column.kind in ("numeric", "date") and not np.abs(column.ends).max() >= 2**53:
        return column.values[rows].astype(float)
    texts = pc.ascii_lower(pc.ascii_trim_whitespace(table.columns[column.name].texts(rows)))
    keys = (_hashes(texts) >> np.uint64(11)).astype(float)
    is_number = pc.and_(pc.ascii_is_decimal(texts), pc.less(pc.binary_length(texts), 16))
    keys[is_number.to_numpy(zero_copy_only=False)] = texts.filter(is_number).cast("float64").to_numpy()
    return np.where(np.isnan(column.values[rows]), np.nan, keys)


def _hashes(texts: pa.Array) -> np.ndarray:
    """Of the last 64 bytes, eight at a time: a million Python strings would take longer than the rest of a reading."""
    tails = pc.binary_slice(texts.cast(pa.binary()), -64)
    width = -(-(pc.max(pc.binary_length(tails)).as_py() or 1) // 8) * 8
    padded = pc.binary_slice(pc.binary_join_element_wise(tails, bytes(width), b""), 0, width).cast(pa.binary(width))
    words = np.frombuffer(padded.buffers()[1], np.uint64, len(texts) * width // 8).reshape(len(texts), -1)
    hashes = np.zeros(len(texts), np.uint64)
    for word in words.T[::-1]:  # from the end, where a 0 hashes to 0, so the padding plays no part
        hashes = pd.util.hash_array(hashes ^ word)
    return hashes


def n_repeats(keys: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys)) == 0))


def agreement(keys: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    """How much more often two rows with one key are equal in `cells` than rows with neighbouring keys are: as a
    kappa, and as a standard score. Neighbours allow for a key that is a measurement, or that follows a sorting.
    """
    order = np.lexsort((np.random.default_rng(0).random(len(keys)), keys))  # a table may be sorted by `cells`
    order = order[~np.isnan(keys[order] + cells[order])]
    keys, cells = keys[order], cells[order]
    starts = np.flatnonzero(np.diff(keys)) + 1  # of each key's rows, but for the first key's
    starts = starts[(starts + 1 < len(keys)) & (keys[starts] == keys[np.minimum(starts + 1, len(keys) - 1)])]
    within, between = cells[starts] == cells[starts + 1], cells[starts] == cells[starts - 1]
    changes = np.sign(cells[starts] - cells[starts - 1])[~between]
    if len(starts) < _LEAST_PAIRS / 2 or not len(changes) or abs(changes.mean()) > 0.8:
        return 0.0, 0.0  # too few pairs, or cells that only rise or fall with the key, as a year of birth does with age
    both = (within.mean() + between.mean()) / 2
    lead = within.mean() - between.mean()
    return float(lead / (1 - between.mean())), float(lead / (np.sqrt(2 * both * (1 - both) / len(starts)) + 1e-9))


def acts_as_id(keys: np.ndarray, labels: np.ndarray, others: Iterable[np.ndarray], *, is_ordered: bool) -> bool:
    """Whether rows with one key share what a person's rows would: their outcome, or several other columns."""
    strength, z = agreement(keys, labels)
    if z > 4 and strength >= (0.4 if is_ordered else 0.9):  # unordered keys may just be a category that matters
        return True
    return z > 2 and sum(strength >= 0.95 and z > 4 for strength, z in (agreement(keys, c) for c in others)) >= 2


def are_same_people(keys: np.ndarray, other_keys: np.ndarray, rows: np.ndarray, other_rows: np.ndarray) -> bool:
    """Whether ids that two tables share are the same people, or just the same numbers. When in doubt, they are."""
    _, here, there = np.intersect1d(keys, other_keys, return_indices=True)
    if len(here) < _LEAST_PAIRS:
        return True
    first, second = (pd.DataFrame(np.vstack([rows[here], other_rows[there]])[:, :200]).rank().to_numpy()).reshape(
        2, len(here), -1
    )
    # Rows with one id must be nearer to each other than to the rows with the next id.
    gain = np.nan_to_num(np.abs(first[1:] - second[:-1]) - np.abs(first[1:] - second[1:]))
    return bool((gain.mean(axis=0) > 3.5 * gain.std(axis=0) / np.sqrt(len(gain))).any())


def copies(values: np.ndarray, labels: np.ndarray, groups: np.ndarray | None) -> tuple[int, int]:
    """How many rows repeat one of another group in everything, and about how many would by chance."""
    varied = np.argsort([n_repeats(np.nan_to_num(column)) for column in values[:500, :50].T])[:3]
    if n_repeats(labelled_hashes(values[:, varied], labels)) < LEAST_COPIES * len(values):  # quick, and enough for most
        return 0, 0
    hashes = labelled_hashes(values, labels)
    if not (observed := n_repeats(hashes) - (0 if groups is None else n_repeats(hashes + groups.astype(np.uint64)))):
        return 0, 0
    return observed, n_repeats(labelled_hashes(mixed_rows(values, labels), labels))


def mixed_rows(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row with every other column taken from another row of its class. Such rows match only by chance."""
    mixed, random = values.copy(), np.random.default_rng(0)
    for rows in (np.flatnonzero(labels == label) for label in np.unique(labels)):
        mixed[rows, ::2] = values[random.permutation(rows), ::2]
    return mixed
