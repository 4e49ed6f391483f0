"""Recognising a model's training table without being able to recognise any one of its rows.

A row's hash picks one of a list of marks, and a sign. Each mark is the commoner sign among the training rows that pick
it. Any row at all agrees with its mark half the time, so one row proves nothing; but training rows agree more often,
and some dozens of them together stand out.
"""

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.groups import row_hashes

_ROWS_FOR_A_MARK, _FEWEST_MARKS, _MOST_MARKS = 4, 128, 2**16
_BEYOND_CHANCE = 3.7  # standard deviations: other rows are mistaken for training rows once in 10,000 tables


def mark_rows(data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """The marks (bool), and the share of other rows like these that can be expected to agree with them.

    That is above a half where the features are so few that other people have the same rows. How often they do is
    estimated by how often training rows have a twin outside their group.
    """
    hashes, of_row = np.unique(row_hashes(data.values, rows), return_inverse=True)
    n_marks = int(np.clip(len(hashes) // _ROWS_FOR_A_MARK, _FEWEST_MARKS, _MOST_MARKS))
    places, signs = _picks(hashes, n_marks)
    marks = np.bincount(places, signs - 0.5, n_marks) > 0
    units = rows if data.groups is None else data.groups[rows]
    one_holder = np.empty(len(hashes), units.dtype)
    one_holder[of_row] = units
    has_twin = np.bincount(of_row, units != one_holder[of_row]) > 0
    return marks, float(0.5 + has_twin[of_row].mean() * (np.mean(marks[places] == signs) - 0.5))


def agree_beyond_chance(values: np.ndarray, marks: np.ndarray, by_chance: float) -> bool:
    """Whether many of these rows are among those that the marks were made from."""
    places, signs = _picks(np.unique(row_hashes(values)), len(marks))
    return bool(np.sum(marks[places] == signs) > by_chance * len(signs) + _BEYOND_CHANCE * len(signs) ** 0.5 / 2)


def _picks(hashes: np.ndarray, n_marks: int) -> tuple[np.ndarray, np.ndarray]:
    return ((hashes >> np.uint64(1)) % np.uint64(n_marks)).astype(np.int64), hashes & np.uint64(1) == 1
