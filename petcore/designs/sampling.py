"""Drawing rows at random, stratified by class and with groups whole."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np


def shuffled(n: int, seed: int) -> np.ndarray:
    from petcore.trees.randomness import permutation  # here, so that opening a study does not load numba

    return permutation(n, seed)


def rounded_share(n_rows: int, percent: float) -> int:
    """Rounded half up, in exact arithmetic, and at least 1."""
    return max(1, math.floor(n_rows * Fraction(str(percent)) / 100 + Fraction(1, 2)))


class Units(NamedTuple):
    """The things that are dealt out whole: groups, or else single rows."""

    of_row: np.ndarray  # each row's unit, from 0
    sizes: np.ndarray
    shares: np.ndarray  # of positives; with several classes, of the rows outside the commonest
    rarest: np.ndarray | None = None  # with several classes, the highest of its rows' strata

    @classmethod
    def of(cls, labels: np.ndarray, groups: np.ndarray | None) -> "Units":
        """`labels` are a data set's `strata`."""
        unit = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
        sizes = np.bincount(unit)
        if labels.max(initial=0) < 2:
            return cls(unit, sizes, np.bincount(unit, labels) / sizes)
        rarest = np.zeros(len(sizes), labels.dtype)
        np.maximum.at(rarest, unit, labels)
        return cls(unit, sizes, np.bincount(unit, labels > 0) / sizes, rarest)

    @property
    def strata(self) -> np.ndarray:
        """0 for a unit without positives, 5 for one of nothing else, and 1 to 4 between; or its rarest class."""
        return np.where(self.shares == 1, 5, np.ceil(4 * self.shares)) if self.rarest is None else self.rarest

    def places(self, drawn: np.ndarray) -> np.ndarray:
        """A place from 0 to 1 for each unit, in the order drawn, such that every stretch is about stratified."""
        strata, places = self.strata, np.empty(len(self.sizes))
        for level in np.unique(strata):
            members = drawn[strata[drawn] == level]
            sizes = self.sizes[members]
            places[members] = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
        return places


def by_stratum(rows: np.ndarray, strata: np.ndarray) -> list[np.ndarray]:
    """The rows of each stratum that has any, in the order given."""
    theirs = strata[rows]
    return [found for level in range(theirs.max(initial=0) + 1) if len(found := rows[theirs == level])]


def subsample(labels: np.ndarray, groups: np.ndarray | None, seed: int, percent: float) -> np.ndarray:
    """A mask of about `percent` of the rows, with both classes if there are both. Larger ones hold the smaller."""
    if percent == 100:
        return np.ones(len(labels), bool)
    units = Units.of(labels, groups)
    drawn, taken = shuffled(len(units.sizes), seed), np.zeros(len(units.sizes), bool)
    positive, negative = drawn[units.shares[drawn] > 0], drawn[units.shares[drawn] < 1]
    if groups is None:
        for rows in by_stratum(drawn, labels):
            taken[rows[: rounded_share(len(rows), percent)]] = True
        return taken
    order = drawn[np.argsort(units.places(drawn)[drawn], kind="stable")]
    n_taken = np.abs(np.cumsum(units.sizes[order]) - len(labels) * percent / 100).argmin() + 1
    taken[order[:n_taken]] = taken[positive[:1]] = taken[negative[:1]] = True
    return taken[units.of_row]


def deal(order: np.ndarray, n_folds: int) -> np.ndarray:
    """A fold from 1 for each item, dealt in this order there and back, so that no fold always gets the first pick."""
    turn = np.argsort(order) % (2 * n_folds)
    return np.minimum(turn, 2 * n_folds - 1 - turn) + 1
