"""Columns as bytes. A tree tests whether a byte lies in a range."""

from typing import NamedTuple

import numpy as np

from petcore.boosting.leaves import MISSING, UNKNOWN

_MOST_BINS = UNKNOWN - 1
_MOST_NAMED = 32  # the categories of a column that a test can single out
_LEAST_FOR_RATES = 4  # with fewer categories, every subset is one category or all but one
_RATE_PRIOR = 10.0  # a category's rate is pulled to the table's as if by this many rows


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


class Binned(NamedTuple):
    """The training rows. A nominal feature may give two columns: one names its categories, and one rates them."""

    by_column: np.ndarray  # (n_columns, n_rows) uint8
    by_row: np.ndarray  # the same, transposed
    highest: np.ndarray  # (n_columns,) int64: the highest code
    ordered: np.ndarray  # (n_columns,) bool; if not, a test singles out one code


def _places(cells: np.ndarray, n_categories: int) -> np.ndarray:
    return np.where(np.isnan(cells), n_categories, cells).astype(np.intp)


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


def _rate_categories(
    column: int, places: np.ndarray, counts: np.ndarray, labels: np.ndarray, folds: np.ndarray
) -> tuple[Categories, np.ndarray]:
    """By their shares of positives. A training row's comes from the other folds, or it would hold its label."""
    shape = (folds.max() + 1, len(counts))
    cells = folds * len(counts) + places
    rows = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    excess = np.bincount(cells, labels - labels.mean(), np.prod(shape)).reshape(shape)
    held_out = ((excess.sum(axis=0) - excess) / (counts - rows + _RATE_PRIOR))[folds, places]
    edges = find_edges(held_out)
    lookup = 1 + np.searchsorted(edges, excess.sum(axis=0) / (counts + _RATE_PRIOR))
    return Categories(column, np.where(counts, lookup, UNKNOWN).astype(np.uint8)), 1 + np.searchsorted(edges, held_out)


def bin_rows(
    values: np.ndarray, columns: np.ndarray, n_categories: np.ndarray, labels: np.ndarray, folds: np.ndarray
) -> tuple[list[Numbers | Categories], Binned]:
    """How to code these columns of any rows, and the codes of the training rows, which `values` are."""
    coders: list[Numbers | Categories] = []
    codes, ordered = [], []

    def add(coder: Numbers | Categories, cells: np.ndarray, is_ordered: bool) -> None:
        coders.append(coder)
        codes.append(cells.astype(np.uint8))
        ordered.append(is_ordered)

    for column in columns.tolist():
        cells = values[:, column]
        if not n_categories[column]:
            numbers = Numbers(column, find_edges(cells), MISSING if np.isnan(cells).any() else UNKNOWN)
            add(numbers, numbers.codes(values), True)
            continue
        places = _places(np.where(cells < 0, np.nan, cells), n_categories[column])
        counts = np.bincount(places, minlength=n_categories[column] + 2)
        names = _name_categories(column, counts)
        add(names, names.lookup[places], False)
        if np.count_nonzero(counts) >= _LEAST_FOR_RATES:
            add(*_rate_categories(column, places, counts, labels, folds), True)
    by_column = np.array(codes, np.uint8).reshape(len(codes), len(values))
    return coders, Binned(
        by_column, by_column.T.copy(), by_column.max(axis=1).astype(np.int64), np.array(ordered, bool)
    )
