"""Rows that are like a table's, ties between columns included, though none of them is a real one.

The table is cut into neighbourhoods of similar rows. A made-up row mixes some rows of one neighbourhood with random
weights, some of them negative, so that the mixtures have the neighbourhood's mean and covariance. A category goes by
the weighted vote. A number keeps only its rank among the mixtures, and takes the column's coarse quantile at that rank.
"""

import numpy as np

from petcore.data.coarse import coarse_quantiles
from petcore.data.dataset import Dataset
from petcore.data.groups import row_hashes

_N_MIXED = 21
_LEAST_NEIGHBOURS = 20  # rows, or groups if there are groups
_MOST_SAMPLED = 4096  # rows
_MOST_COMPARED, _MOST_CATEGORIES = 100, 8  # columns, and categories of each, that decide which rows are similar


def made_up_rows(data: Dataset, rows: np.ndarray, n_wanted: int, random: np.random.RandomState) -> np.ndarray:
    """(n_wanted, n_features) float32. A mixture that happens to equal a row with no twin is left out, if any other is
    there to take its place."""
    sample = random.permutation(rows)[:_MOST_SAMPLED]
    values = data.values[sample]
    n_units = len(sample) if data.groups is None else len(np.unique(data.groups[sample]))
    least = _LEAST_NEIGHBOURS * len(sample) // n_units
    neighbourhoods = _neighbourhoods(coordinates(values, data.n_categories), np.arange(len(sample)), least)

    sizes = np.array([len(each) for each in neighbourhoods])
    homes = np.repeat(np.arange(len(sizes)), sizes)[np.arange(n_wanted) * len(sample) // n_wanted, None]
    places = (np.cumsum(sizes) - sizes)[homes] + random.randint(sizes[homes], size=(n_wanted, _N_MIXED))
    mixed = np.concatenate(neighbourhoods)[places]
    noise = random.choice([-1, 1], mixed.shape)  # with no tails, so that no row outweighs the rest
    weights = 1 / _N_MIXED + (noise - noise.mean(axis=1, keepdims=True)) / _N_MIXED**0.5

    made_up = np.full((n_wanted, values.shape[1]), np.nan, np.float32)
    for column, cells in enumerate(values.T):
        if data.n_categories[column]:
            codes, of_row = np.unique(cells, return_inverse=True)
            votes = np.zeros((n_wanted, len(codes)))
            np.add.at(votes, (np.arange(n_wanted)[:, None], of_row[mixed]), weights)
            made_up[:, column] = codes[votes.argmax(axis=1)]
        elif len(known := np.flatnonzero(np.sum(weights * np.isnan(cells)[mixed], axis=1) < 0.5)):
            order = known[np.argsort(np.sum(weights * _normal_scores(cells)[mixed], axis=1)[known], kind="stable")]
            made_up[order, column] = coarse_quantiles(data, rows, column, (np.arange(len(order)) + 0.5) / len(order))

    hashes, copies = np.unique(row_hashes(data.values, rows), return_counts=True)
    kept = np.flatnonzero(~np.isin(row_hashes(made_up), hashes[copies == 1]))
    return made_up[np.resize(kept, n_wanted)] if len(kept) else made_up


def coordinates(values: np.ndarray, n_categories: np.ndarray) -> np.ndarray:
    """(n_rows, n_coordinates): centred numbers of a like spread, which are close where rows are similar."""
    parts = [np.zeros(len(values))]
    for column in range(0, values.shape[1], 1 + values.shape[1] // (_MOST_COMPARED + 1)):
        cells = values[:, column]
        if (gaps := np.isnan(cells)).any():
            parts.append(2.0 * gaps)
        if n_categories[column]:
            codes, counts = np.unique(cells[~gaps], return_counts=True)
            parts += [1.5 * (cells == code) for code in codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]]
        else:
            parts.append(_normal_scores(cells))
    stacked = np.column_stack(parts)
    return stacked - stacked.mean(axis=0)


def _normal_scores(cells: np.ndarray) -> np.ndarray:
    """The ranks, spread as a standard normal variable is. A gap gets 0."""
    from scipy.special import ndtri

    known, scores = ~np.isnan(cells), np.zeros(len(cells))
    _, of_row, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    scores[known] = ndtri((np.cumsum(counts) - counts / 2) / len(of_row))[of_row]
    return scores


def _neighbourhoods(points: np.ndarray, rows: np.ndarray, least: int) -> list[np.ndarray]:
    """Cut the rows in two across the direction in which they vary most, for as long as each part keeps `least`."""
    if len(rows) < 2 * least:
        return [rows]
    centred = points[rows] - points[rows].mean(axis=0)
    along = np.einsum("rc,c->r", centred, centred[np.square(centred).sum(axis=1).argmax()])
    for _ in range(3):  # the power method
        along = np.einsum("rc,c->r", centred, np.einsum("rc,r->c", centred, along))
    fewest = max(least, len(rows) // 10)
    parts = np.split(rows[np.argsort(along, kind="stable")], [np.clip(np.sum(along < 0), fewest, len(rows) - fewest)])
    return [neighbourhood for part in parts for neighbourhood in _neighbourhoods(points, part, least)]
