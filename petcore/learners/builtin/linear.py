"""PETForest's second opinion: a ridge logistic regression, for the smooth trends that trees can only draw in steps.

Numbers enter half by rank and half by value, and are held within their outer knots, so that an outlier does no harm.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.errors import Cancelled
from petcore.learners.meta.out_of_fold import FOLDS, deal_folds
from petcore.learners.meta.unseen import is_among
from petcore.learners.training import Training, derive_seed
from petcore.logistic.fit import ROUGH, fit_logistic, weighted_sums
from petcore.trees.randomness import permutation

_RIDGE, _INTERCEPT_RIDGE = 0.1, 0.004
_MOST_TERMS, _MOST_ROWS = 256, 10_000  # a step of the fit costs rows × terms²
_MOST_KNOTS, _LEAST_HOLDERS = 16, 5
_BLOCK = 4096


class Indicators(NamedTuple):
    """The terms of one nominal column."""

    codes: np.ndarray  # the categories that have a term
    shares: np.ndarray  # of each among the training rows: the terms of an average row
    seen: np.ndarray  # every code of the training rows; NaN among them if any had a gap


@dataclass(frozen=True)
class Terms:
    """The constant 1, then a 0 or 1 for each category, then a score for each numeric column. A gap gives 0.

    A category that no training row had gives the categories' shares, and so does a gap where they had none.
    """

    categories: dict[int, Indicators]  # by column
    ranks: dict[int, tuple[np.ndarray, np.ndarray]]  # by column: its knots, and their scores within ±1

    def of(self, values: np.ndarray) -> np.ndarray:
        parts = [np.ones((len(values), 1))]
        for column, (codes, shares, seen) in self.categories.items():
            cells = values[:, column]
            parts.append(np.where(is_among(cells, seen)[:, None], cells[:, None] == codes, shares))
        parts += [np.interp(values[:, column], *scale)[:, None] for column, scale in self.ranks.items()]
        terms = np.hstack(parts)
        terms[np.isnan(terms)] = 0
        return terms


def _candidates(values: np.ndarray, n_categories: np.ndarray) -> list[int]:
    """The nominal columns, and of too many numeric ones those that lie most often off their middle value."""
    numeric = np.flatnonzero(n_categories == 0)
    if len(numeric) > _MOST_TERMS:
        ordered = np.sort(values[:, numeric], axis=0)
        middles = np.take_along_axis(ordered, np.count_nonzero(~np.isnan(ordered), axis=0)[None] // 2, axis=0)
        off = np.count_nonzero((ordered < middles) | (ordered > middles), axis=0)
        numeric = numeric[np.argsort(-off, kind="stable")[:_MOST_TERMS]]
    return np.union1d(np.flatnonzero(n_categories), numeric).tolist()


def _knots(cells: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few places in a numeric column without gaps, and their scores. They give no one's value away.

    Each is the mean of a run of at least five rows' (or groups') values, rounded to a power of two that suits its
    distance from the next. Unlike a decimal step, that leaves the scores alone when the unit is halved.
    """
    sizes = np.bincount(units)
    held = np.sort(np.bincount(units, cells)[sizes > 0] / sizes[sizes > 0])
    n_runs = max(1, min(_MOST_KNOTS, len(held) // _LEAST_HOLDERS))
    starts = np.arange(n_runs) * len(held) // n_runs
    means = np.unique((np.add.reduceat(held, starts) / np.diff(starts, append=len(held))).astype(np.float32))
    if len(means) < 2:
        return means[:0], np.empty(0)
    apart = np.diff(means.astype(float), prepend=-np.inf, append=np.inf)
    steps = 2 ** np.floor(np.log2(np.minimum(apart[:-1], apart[1:]) / 2))
    largest = np.finfo(np.float32).max
    knots = np.unique((np.round(means / steps) * steps).clip(-largest, largest).astype(np.float32))
    inside = np.sort(cells.astype(float)).clip(knots[0], knots[-1])
    ranks = (inside.searchsorted(knots) + inside.searchsorted(knots, "right")) / (2 * len(inside)) - 0.5
    return knots, (ranks + (knots - inside.mean()) / (float(knots[-1]) - float(knots[0]))) / 2


def choose_terms(values: np.ndarray, n_categories: np.ndarray, units: np.ndarray) -> Terms:
    """Those that vary most. The labels play no part, so cross-validation stays honest."""
    categories, ranks, rank_variances = {}, {}, []
    for column in _candidates(values, n_categories):
        cells = values[:, column]
        known = ~np.isnan(cells)
        if n_categories[column]:
            levels, counts = np.unique(cells[known], return_counts=True)
            if len(levels) > 1:
                categories[column] = Indicators(levels, counts / len(cells), np.unique(cells))
        elif known.any() and len((scale := _knots(cells[known], units[known]))[0]):
            ranks[column] = scale
            rank_variances.append(np.sum(np.interp(cells[known], *scale) ** 2) / len(cells))
    variances = [*(found.shares * (1 - found.shares) for found in categories.values()), np.array(rank_variances)]
    kept = np.argsort(np.argsort(-np.concatenate(variances), kind="stable")) < _MOST_TERMS
    *kept_codes, kept_ranks = np.split(kept, np.cumsum([len(part) for part in variances[:-1]], dtype=int))
    return Terms(
        {
            column: Indicators(found.codes[keep], found.shares[keep], found.seen)
            for (column, found), keep in zip(categories.items(), kept_codes, strict=True)
            if keep.any()
        },
        {column: ranks[column] for column, keep in zip(ranks, kept_ranks, strict=True) if keep},
    )


@dataclass(frozen=True)
class Linear:
    terms: Terms
    weights: np.ndarray

    def logits(self, values: np.ndarray) -> np.ndarray:
        logits = np.empty(len(values))
        for start in range(0, len(values), _BLOCK):
            block = slice(start, start + _BLOCK)
            logits[block] = self.weigh(self.terms.of(values[block]))
        return logits

    def weigh(self, table: np.ndarray) -> np.ndarray:
        return weighted_sums(table, self.weights)


def draw_sample(training: Training) -> np.ndarray:
    """The places of the training rows to learn from, in random order."""
    return permutation(len(training.rows), derive_seed(training.seed, "linear"))[:_MOST_ROWS]


def fit_linear(training: Training) -> tuple[Linear, np.ndarray] | None:
    """The mean of the folds' models, and each training row's held-out logit. None if the rows are too few."""
    return training.shared("linear", lambda: _fit_linear(training))


def _fit_linear(training: Training) -> tuple[Linear, np.ndarray] | None:
    folds = deal_folds(training)
    if folds is None:
        return None
    values, labels = training.data.values[training.rows], training.labels
    sample = draw_sample(training)
    counts = np.ones(len(sample)) if training.weights is None else training.weights[sample]
    terms = choose_terms(values[sample], training.data.n_categories, training.units()[sample])
    table = terms.of(values[sample])
    precision = np.full(table.shape[1], _RIDGE)
    precision[0] = _INTERCEPT_RIDGE

    weights, total, held_out = np.zeros(len(precision)), np.zeros(len(precision)), np.empty(len(labels))
    for fold in range(FOLDS):
        if training.execution.cancel[0]:
            raise Cancelled
        rest = folds[sample] != fold
        fitted = fit_logistic(
            table[rest], labels[sample][rest], counts[rest], precision=precision, start=weights, tolerance=ROUGH
        )
        weights = fitted.coefficients
        held_out[folds == fold] = Linear(terms, weights).logits(values[folds == fold])
        total += weights
    return Linear(terms, total / FOLDS), held_out
