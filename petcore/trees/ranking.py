"""Columns as small integers. A number's code is its rank among its column's distinct values, which is exact,
and lets a node count its rows by code instead of sorting them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from petcore.data.dataset import Dataset
from petcore.jit import by_reference, inlined, kernel

NARROW = 255  # a column with at most this many levels has codes, the missing one too, that fit a byte
_CELLS_PER_SORT = 2**21
_MISSING_KEY = 0xFFFFFFFF


class Ranks(NamedTuple):
    codes: np.ndarray  # (n_features, n_rows) uint32; a missing cell has the code n_levels
    narrow: np.ndarray  # (n_rows, n_features) uint8; the same codes, valid for narrow columns only
    levels: np.ndarray  # (n_features, n_rows) float32; a numeric column's distinct values, ascending
    n_levels: np.ndarray  # (n_features,) int64
    n_categories: np.ndarray  # (n_features,) int32; 0 for a numeric column
    gaps: np.ndarray  # (n_features,) bool; whether any cell is missing
    labels: np.ndarray  # (n_rows,) int8
    # (n_features, n_rows) uint32; a numeric column's rows above its lowest value, in order of value. Each is
    # 4·row + 2·label, plus 1 if it is the first of its value.
    ascending: np.ndarray
    n_above: np.ndarray  # (n_features,) int64; how many those are
    most_levels: int = 0
    has_gaps: bool = False
    weights: np.ndarray = np.empty(0)  # (n_rows,) float64; empty if each row weighs 1


_known: WeakKeyDictionary[Dataset, Ranks] = WeakKeyDictionary()
_lock = threading.Lock()


def ranks_of(data: Dataset, threads: int = 1) -> Ranks:
    """Worked out once for each data set."""
    with _lock:
        if (ranks := _known.get(data)) is None:
            ranks = _known[data] = _rank(data, threads)
        return ranks


def _rank(data: Dataset, threads: int) -> Ranks:
    n_rows, n_features = data.values.shape
    ranks = Ranks(
        codes=np.empty((n_features, n_rows), np.uint32),
        narrow=np.empty((n_rows, n_features), np.uint8),
        levels=np.empty((n_features, n_rows), np.float32),
        n_levels=data.n_categories.astype(np.int64),
        n_categories=data.n_categories,
        gaps=np.zeros(n_features, np.bool_),
        labels=data.labels,
        ascending=np.empty((n_features, n_rows), np.uint32),
        n_above=np.zeros(n_features, np.int64),
    )

    def code_numbers(features: np.ndarray) -> None:
        keys = np.empty((len(features), n_rows), np.uint64)
        _make_keys(data.values, data.labels, features, keys)
        keys.sort()
        _code_numbers(keys, features, ranks)

    _code_categories(data.values, ranks)
    (numeric,), step = (data.n_categories == 0).nonzero(), max(1, _CELLS_PER_SORT // n_rows)
    parts = [numeric[start : start + step] for start in range(0, len(numeric), step)]
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(code_numbers, parts))
    else:
        for part in parts:
            code_numbers(part)
    return ranks._replace(most_levels=max(ranks.n_levels.tolist(), default=0), has_gaps=True in ranks.gaps.tolist())


@kernel
def _code_categories(values: np.ndarray, ranks: Ranks) -> None:
    n_rows, ranks = len(values), by_reference(ranks)
    for start in range(0, n_rows, 256):  # a block of rows stays in the cache across its columns
        for feature in range(values.shape[1]):
            if not ranks.n_categories[feature]:
                continue
            missing, gaps = np.float32(ranks.n_levels[feature]), False
            for row in range(np.uint64(start), np.uint64(min(start + 256, n_rows))):
                value = values[row, feature]
                known = value >= 0  # neither missing nor unseen
                gaps |= not known
                code = np.int32(value if known else missing)
                ranks.codes[feature, row] = code
                ranks.narrow[row, feature] = code
            ranks.gaps[feature] |= gaps


@kernel
def _make_keys(values: np.ndarray, labels: np.ndarray, features: np.ndarray, keys: np.ndarray) -> None:
    """Each key is a value's bits, changed to sort as the value does, above 2·row + label."""
    for start in range(0, len(values), 256):
        for column, feature in enumerate(features):
            for row in range(np.uint64(start), np.uint64(min(start + 256, len(values)))):
                value = np.float32(values[row, feature] + np.float32(0))  # -0 becomes 0
                bits = np.int64(value.view(np.uint32))
                key = bits ^ (0xFFFFFFFF if bits >> 31 else 0x80000000)
                keys[column, row] = ((key if value == value else _MISSING_KEY) << 32) | 2 * np.int64(row) + labels[row]


@kernel
def _code_numbers(keys: np.ndarray, features: np.ndarray, ranks: Ranks) -> None:
    ranks = by_reference(ranks)
    for column, feature in enumerate(features):
        codes, levels, ascending = ranks.codes[feature], ranks.levels[feature], ranks.ascending[feature]
        code, previous, n_above = -1, -1, np.uint64(0)
        for packed in keys[column]:
            key, case = np.int64(packed >> np.uint64(32)), np.uint32(packed)
            is_new = key != previous
            code += is_new
            previous = key  # type: ignore[assignment]
            codes[case >> 1] = code
            bits = np.uint32(key ^ (0x80000000 if key >> 31 else 0xFFFFFFFF))
            levels[np.uint64(code)] = bits.view(np.float32)
            ascending[n_above] = 2 * case + is_new
            n_above += np.uint64(code > 0)
        ranks.n_above[feature] = n_above
        ranks.gaps[feature] = previous == _MISSING_KEY
        ranks.n_levels[feature] = code + 1 - ranks.gaps[feature]
        if ranks.n_levels[feature] <= NARROW:
            for row in range(len(codes)):
                ranks.narrow[row, feature] = codes[row]


def varying_features(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The positions (uint32) of the features in which `rows` are not all alike. A gap counts as a value."""
    features = np.empty(len(data.features), np.uint32)
    return features[: _list_varying(data.values, rows, features)]


@kernel
def _list_varying(values: np.ndarray, rows: np.ndarray, features: np.ndarray) -> int:
    n_varying = 0
    for feature in range(values.shape[1]):
        first = values[rows[0], feature]
        for row in rows:
            value = values[row, feature]
            if value != first and (value == value or first == first):
                features[n_varying] = feature
                n_varying += 1
                break
    return n_varying


@inlined
def rank_up_to(levels: np.ndarray, threshold: float, low: int, high: int) -> int:
    """The highest code in [low, high) whose level is at most the threshold; `low` must be one."""
    left = high - low
    while left > 1:
        half = left >> 1
        low += half * (levels[np.uint64(low + half)] <= threshold)
        left -= half
    return low


@inlined
def midpoint(low: np.float32, high: np.float32) -> np.float32:
    """In float32, as C4.5 has it; `low` where rounding or overflow would not part the two."""
    middle = np.float32(low + high) * np.float32(0.5)
    return middle if low <= middle < high else low
