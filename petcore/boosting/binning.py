"""Columns as bytes. A tree tests whether a byte lies in a range."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from petcore.boosting.grower import Binned
from petcore.boosting.leaves import MISSING, UNKNOWN
from petcore.errors import Cancelled

_MOST_BINS = UNKNOWN - 1
_MOST_NAMED = 32  # the categories of a column that a test can single out
_LEAST_FOR_RATES = 4  # with fewer categories, every subset is one category or all but one
_RATE_PRIOR = 10.0  # a category's rate is pulled to the table's as if by this many rows
_MOST_PAIRED, _MOST_PAIRS = 24, 4  # the columns among which pairs are sought, and the pairs kept
_LEAST_INTERACTION = 4.0  # in standard errors
PAIR_WIDTH = _MOST_NAMED + 2


class Numbers(NamedTuple):
    column: int
    edges: np.ndarray  # ascending; a value up to the first has the code 1
    gap: int  # MISSING, or UNKNOWN if no training row had a gap

    def codes(self, values: np.ndarray) -> np.ndarray:
        cells = values[:, self.column]
        return np.where(np.isnan(cells), self.gap, 1 + np.searchsorted(self.edges, cells))


class Categories(NamedTuple):
    column: int
    lookup: np.ndarray  # uint8: the code of each category, then of a gap, then of UNSEEN

    def codes(self, values: np.ndarray) -> np.ndarray:
        return self.lookup[_places(values[:, self.column], len(self.lookup) - 2)]


class Pairs(NamedTuple):
    """The combinations of two columns' named categories."""

    first: Categories
    second: Categories
    lookup: np.ndarray  # (PAIR_WIDTH²,) uint8

    def codes(self, values: np.ndarray) -> np.ndarray:
        return self.lookup[_combine(self.first.codes(values), self.second.codes(values))]


Coder = Numbers | Categories | Pairs


def _places(cells: np.ndarray, n_categories: int) -> np.ndarray:
    return np.where(np.isnan(cells), n_categories, cells).astype(np.intp)


def _combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """UNKNOWN takes the last line, and the last column."""
    return np.minimum(first, PAIR_WIDTH - 1).astype(np.intp) * PAIR_WIDTH + np.minimum(second, PAIR_WIDTH - 1)


def find_edges(cells: np.ndarray) -> np.ndarray:
    """Midway between distinct values; where those are too many, with about equally many rows between them."""
    levels, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    below = np.arange(len(levels) - 1)
    if len(levels) > _MOST_BINS:
        reach = np.cumsum(np.minimum(counts, len(cells) / _MOST_BINS))  # a common value needs only one bin
        below = np.flatnonzero(np.diff(np.ceil(reach / reach[-1] * _MOST_BINS)))[: _MOST_BINS - 1]
    return (levels[below].astype(np.float64) + levels[below + 1]) / 2


def _name_categories(column: int, counts: np.ndarray) -> Categories:
    """The commonest get a code each, and the others share 0."""
    lookup = np.zeros(len(counts), np.uint8)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_NAMED]
    lookup[commonest] = 1 + np.arange(len(commonest))
    lookup[counts == 0] = UNKNOWN
    return Categories(column, lookup)


def _rate(
    places: np.ndarray, n_places: int, labels: np.ndarray, folds: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Codes in order of the share of positives: of each place, and of each training row.

    A training row's comes from the other folds, or it would hold its own label.
    """
    shape = (folds.max() + 1, n_places)
    cells = folds * n_places + places
    rows = np.bincount(cells, weights, math.prod(shape)).reshape(shape)
    positives = np.bincount(cells, labels if weights is None else labels * weights, math.prod(shape)).reshape(shape)
    excess = positives - rows * (positives.sum() / rows.sum())
    held_out = (excess.sum(axis=0) - excess) / (rows.sum(axis=0) - rows + _RATE_PRIOR)
    edges = find_edges(held_out[folds, places])
    overall = excess.sum(axis=0) / (rows.sum(axis=0) + _RATE_PRIOR)
    return (1 + np.searchsorted(edges, overall)).astype(np.uint8), (1 + np.searchsorted(edges, held_out))[folds, places]


def _beyond_chance(excess: np.ndarray, rows: np.ndarray, freedom: int, variance: float) -> float:
    """How many standard errors the cells' χ² lies above its mean."""
    return float(np.sum(excess**2 / np.maximum(rows, 1)) / variance - freedom) / math.sqrt(2 * max(1, freedom))


def _main_effect(codes: np.ndarray, labels: np.ndarray) -> float:
    rows = np.bincount(codes)
    return _beyond_chance(
        np.bincount(codes, labels) - rows * labels.mean(), rows, int(np.count_nonzero(rows)) - 1, labels.var()
    )


def _interaction(first: np.ndarray, second: np.ndarray, labels: np.ndarray) -> float:
    """What two columns' combinations say beyond what each says alone."""
    counts = np.bincount(2 * _combine(first, second) + labels, minlength=2 * PAIR_WIDTH**2).reshape(PAIR_WIDTH, -1, 2)
    rows, excess = counts.sum(axis=2), counts[..., 1].astype(float)
    share, freedom = excess.sum() / len(labels), np.count_nonzero(rows) + 1
    for axis in (0, 1):
        line = rows.sum(axis, keepdims=True)
        excess -= rows * excess.sum(axis, keepdims=True) / np.maximum(line, 1)
        freedom -= np.count_nonzero(line)
    return _beyond_chance(excess, rows, int(freedom), share * (1 - share)) if freedom > 0 else 0.0


def _find_pairs(named: dict[int, np.ndarray], labels: np.ndarray) -> list[tuple[int, int]]:
    """The keys of those that interact most. A tree needs two tests for a combination, and neither hints at it."""
    strongest = sorted(named, key=lambda key: -_main_effect(named[key], labels))[:_MOST_PAIRED]
    found = {(a, b): _interaction(named[a], named[b], labels) for a, b in combinations(sorted(strongest), 2)}
    return [pair for pair in sorted(found, key=lambda pair: -found[pair]) if found[pair] > _LEAST_INTERACTION][
        :_MOST_PAIRS
    ]


def bin_rows(
    values: np.ndarray,
    columns: np.ndarray,
    n_categories: np.ndarray,
    labels: np.ndarray,
    folds: np.ndarray,
    cancel: np.ndarray,
    weights: np.ndarray | None = None,
) -> tuple[list[Coder], Binned]:
    """How to code these columns of any rows, and the codes of the training rows, which `values` are.

    A nominal feature may give two columns: one names its categories, and one rates them.
    """
    coders: list[Coder] = []
    codes, ordered, names, named = [], [], {}, {}

    def add(coder: Coder, cells: np.ndarray, is_ordered: bool) -> None:
        coders.append(coder)
        codes.append(cells.astype(np.uint8))
        ordered.append(is_ordered)

    for column in columns.tolist():
        if cancel[0]:
            raise Cancelled
        cells = values[:, column]
        if not n_categories[column]:
            numbers = Numbers(column, find_edges(cells), MISSING if np.isnan(cells).any() else UNKNOWN)
            add(numbers, numbers.codes(values), True)
            continue
        places = _places(np.where(cells < 0, np.nan, cells), n_categories[column])
        counts = np.bincount(places, minlength=n_categories[column] + 2)
        names[column] = _name_categories(column, counts)
        add(names[column], names[column].lookup[places], False)
        if np.count_nonzero(counts) > 2:
            named[column] = codes[-1]
        if np.count_nonzero(counts) >= _LEAST_FOR_RATES:
            lookup, held_out = _rate(places, len(counts), labels, folds, weights)
            lookup[counts == 0] = UNKNOWN
            add(Categories(column, lookup), held_out, True)
    for first, second in _find_pairs(named, labels):
        lookup, held_out = _rate(_combine(named[first], named[second]), PAIR_WIDTH**2, labels, folds, weights)
        lookup[-PAIR_WIDTH:] = lookup[PAIR_WIDTH - 1 :: PAIR_WIDTH] = UNKNOWN
        add(Pairs(names[first], names[second], lookup), held_out, True)
    by_column = np.array(codes, np.uint8).reshape(len(codes), len(values))
    return coders, Binned(
        by_column, by_column.T.copy(), by_column.max(axis=1).astype(np.int64), np.array(ordered, bool)
    )
