"""The smooth calibration curve, and its mean distance from the diagonal: the ICI of Austin and Steyerberg (2019)."""

from functools import cache
from itertools import count

import numpy as np
from scipy import special

from petcore.evaluation.binning import merge_close, quantiles
from petcore.evaluation.calibration_line import clipping_bound, fit_to_counts
from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import Bounds, Measure, Measured
from petcore.logistic.log_odds import logit, sigmoid

_KNOTS = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}  # Harrell's quantiles
_LEAST_SPACING = 0.01  # of two knots, as a part of the span of all
_MOST_LEVELS = 5  # distinct probabilities that each get their own observed share, in place of a spline
_DRAWS, _POINTS = 1000, 60  # of the simulation behind the interval


class Curve:
    """The share of positives at each probability: a logistic regression on a restricted cubic spline of logit p."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts = merge_close([counts])
        self.rows, self._bound = counts.positives + counts.negatives, clipping_bound(counts)
        n_events = min(counts.sizes())
        self._knots = _apart(self._x(quantiles(counts, _KNOTS[3 if n_events < 50 else 4 if n_events < 500 else 5])))
        self._levels = np.unique(self._x(counts.probabilities))
        # Half a row that agrees with the model, spread over all, keeps the fit finite where a tail has one class.
        prior, p = 0.5 * self.rows / self.rows.sum(), sigmoid(self._x(counts.probabilities))
        padded = Counts(counts.probabilities, counts.positives + prior * p, counts.negatives + prior * (1 - p))
        self._fit = fit_to_counts(self._terms(counts.probabilities), padded)
        self.gaps = self.at(counts.probabilities) - counts.probabilities  # observed less predicted

    @property
    def is_smooth(self) -> bool:
        return len(self._levels) > _MOST_LEVELS

    def _x(self, p: np.ndarray) -> np.ndarray:
        return logit(p.clip(self._bound, 1 - self._bound))

    def _terms(self, p: np.ndarray) -> np.ndarray:
        """(n_terms, len(p)). The spline runs straight beyond its outer knots."""
        x = self._x(p)
        if not self.is_smooth:
            return np.eye(len(self._levels))[:, np.abs(x - self._levels[:, None]).argmin(axis=0)]
        knots = self._knots if len(self._knots) > 1 else self._levels[[0, -1]]
        x, knots = ((values - knots[0]) / np.ptp(knots) for values in (x, knots))
        cubes = np.maximum(x - knots[:, None], 0) ** 3
        bends = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
        return np.vstack([np.ones(len(x)), x, bends[:-1] - bends[-1]])

    def at(self, p: np.ndarray, errors: float = 0.0) -> np.ndarray:
        """The curve, or the edge of a band that lies so many standard errors above it."""
        terms = self._terms(p)
        logits = self._fit.coefficients @ terms
        if errors:
            logits = logits + errors * np.sqrt(np.abs(((self._fit.covariance @ terms) * terms).sum(axis=0)))
        return sigmoid(logits)

    def mean_gap(self) -> Measured:
        p, shares = self.counts.probabilities, self.rows / self.rows.sum()
        fitted, terms = p + self.gaps, self._terms(p)
        gradient = terms @ (shares * np.where(self.gaps < 0, -1, 1) * fitted * (1 - fitted))
        direction = self._fit.covariance @ gradient
        value, error = float(shares @ np.abs(self.gaps)), float(np.sqrt(abs(gradient @ direction))) + 1e-300
        return Measured(
            value,
            error,
            lambda y, p: direction @ self._terms(p) * (y - self.at(p)),
            bounds=lambda wider: self._bounds(value, wider / error),
        )

    def _bounds(self, found: float, noise: float) -> Bounds:
        """The true gaps, of this curve's shape, under which the gap that was found lies in the middle 95%.

        Chance alone bends a fitted curve, so the gap of a perfect model is never 0, and no symmetric interval would do.
        """
        from scipy.optimize import brentq

        if not found:
            return 0.0, 0.0
        p, rows = self.counts.probabilities, self.rows
        terms, unit = self._terms(p), self.gaps / found
        points, shares = np.arange(len(p)), rows / rows.sum()
        if len(p) > _POINTS:
            middles = (np.arange(_POINTS) + 0.5) / _POINTS
            points, shares = np.searchsorted(np.cumsum(shares), middles), np.full(_POINTS, 1 / _POINTS)
        seen = shares @ np.abs(self.gaps[points])

        def quantile(true_gap: float, level: float) -> float:
            truth = (p + true_gap * unit).clip(1e-9, 1 - 1e-9)
            variances = truth * (1 - truth)
            sizes, axes = np.linalg.eigh((terms * (rows * variances)) @ terms.T)
            root = axes / np.sqrt(sizes.clip(1e-12 * sizes[-1])) @ axes.T
            chance = _normal_draws()[:, : len(terms)] @ (noise * root @ terms[:, points] * variances[points])
            gaps = np.abs(true_gap * unit[points] + chance) @ shares
            return np.partition(gaps, place := int(level * _DRAWS))[place]

        def bound(level: float, target: float, least: float, most: float) -> float:
            if quantile(least, level) >= target:
                return least
            if quantile(most, level) <= target:
                return most
            return brentq(lambda gap: quantile(gap, level) - target, least, most, xtol=found / 1000)

        # A gap below what a perfect model usually shows is luck, and must not narrow the interval further.
        return bound(0.975, seen, 0.0, found), bound(0.025, max(seen, quantile(0, 0.5)), found, 1.0)


def _apart(knots: np.ndarray) -> np.ndarray:
    """Without those that crowd the knot before, since their terms would be too alike to be fitted."""
    return knots[np.diff(knots, prepend=-np.inf) > _LEAST_SPACING * np.ptp(knots)]


@cache
def _normal_draws() -> np.ndarray:
    """Halton's points, so evenly spread that a thousand are enough. scipy's take longer to import than to use."""
    primes = (n for n in count(2) if all(n % factor for factor in range(2, n)))
    bases = np.fromiter(primes, float, max(*_KNOTS, _MOST_LEVELS))[:, None]
    powers = bases ** np.arange(_DRAWS.bit_length())
    digits = np.arange(1, _DRAWS + 1)[:, None, None] // powers % bases
    return special.ndtri((digits / powers / bases).sum(axis=2))


ICI = Measure(
    "ici",
    "Calibration gap (ICI)",
    False,
    "The mean distance between a row's probability and the share of such rows that are positive. 0 is ideal.",
    with_error=lambda counts: Curve(counts).mean_gap(),
    kind="gap",
)
