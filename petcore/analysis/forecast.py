"""Would more data help? A power law through a learning curve, carried on to more rows.

It is fitted to the steps from each size to the next. Those are paired within a repeat, and so are far better known
than the curve's level, which moves with the luck of the whole table.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from petcore.analysis.grid import Grid, loss, mean, room, spread
from petcore.evaluation.registry import METRICS
from petcore.learners.spec import USUAL_CURVE_EXPONENT
from petcore.learners.variants import find_variant

COVERAGE = 0.9
TIMES = (2, 5)  # the rows, for which a forecast is given
REACH = 10  # a target that needs more than this many times the rows is not within reach
EXPONENTS = np.geomspace(0.1, 2, 60)
_Z = float(special.ndtri((1 + COVERAGE) / 2))
# Allowances for what repeats cannot show. They were set on simulated tables; `docs/analyses.md` has the checks.
_EXPONENT_SPREAD = 0.4  # the standard deviation of the exponent's logarithm, around the learner's usual one
_SHARED_VARIANCE = 0.05  # the share of a step's variance that all repeats have in common, as they use one table
_BEND = 0.4  # how far a step may stray from the law, in mean steps, for each halving of the rows below the most
_MODEL_ERROR = 0.3  # the standard deviation of the gain, as a share of it, since no curve is exactly a power law
_ROUNDING = 5e-5
_FLAT = 0.01  # of the way to the best score; rounding the classes' shares of a split moves a curve this much
_LITTLE = 0.02  # of that way too

Status = Literal["perfect", "flat", "little", "helps", "unclear"]


class Declined(Exception):
    """No forecast is made. The message finishes the sentence "No forecast: …"."""


class Gain(NamedTuple):
    """How much better the score gets, with its 90% band. A worse score is a negative gain."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Forecast:
    """gain = b·(1 − (rows / most rows)^−c), averaged over c, since a few sizes leave the exponent uncertain."""

    metric: str
    rows: np.ndarray  # (n_sizes,) the measured training sizes
    scores: np.ndarray  # (n_sizes,) and their means
    limits: np.ndarray  # (n_exponents,) b, the gain with endless rows
    variances: np.ndarray  # (n_exponents,) of b
    weights: np.ndarray  # (n_exponents,) summing to 1

    def gain(self, times: float) -> Gain:
        """With so many times the largest training set."""
        gains, margins = self._gains(np.array([times], float))
        most = room(self.metric, self.scores[-1])
        return Gain(*np.minimum(gains + np.array([0, -1, 1]) * margins, most).tolist())

    def at(self, rows: np.ndarray, error: float = 0.0) -> pd.DataFrame:
        """The score with so many training rows, and its 90% band.

        `error` is the standard error of the last measured score. Without it, the band is that of the gain alone.
        """
        gains, margins = self._gains(rows / self.rows[-1])
        centre, margins = self.scores[-1] - loss(self.metric, gains), np.hypot(margins, _Z * error)
        score, low, high = np.clip([centre, centre - margins, centre + margins], 0, METRICS[self.metric].ceiling)
        return pd.DataFrame({"rows": rows, "score": score, "low": low, "high": high})

    def _gains(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """And half the width of each one's band."""
        shares = 1 - times[:, None] ** -EXPONENTS
        gains = (shares * self.limits) @ self.weights
        variances = (shares**2 * self.variances + (shares * self.limits - gains[:, None]) ** 2) @ self.weights
        return gains, _Z * np.sqrt(variances + (_MODEL_ERROR * gains) ** 2)

    @property
    def perfect(self) -> bool:
        """Whether the last measured score, to the four decimals shown, is the best possible."""
        return bool(room(self.metric, self.scores[-1]) < _ROUNDING)

    @property
    def flat(self) -> bool:
        """Whether the measured scores are all but the same."""
        return bool(np.ptp(self.scores) <= _FLAT * room(self.metric, self.scores[0]))

    def helps(self, times: float) -> bool:
        """Whether the whole band of the gain is above 0, at so many times the rows."""
        return self.gain(times).low > _ROUNDING

    @property
    def status(self) -> Status:
        if self.perfect or self.flat:
            return "perfect" if self.perfect else "flat"
        if np.abs(self.gain(TIMES[-1])).max() < _LITTLE * room(self.metric, self.scores[-1]):
            return "little"
        return "helps" if any(map(self.helps, TIMES)) else "unclear"

    def rows_for(self, target: float, error: float = 0.0) -> tuple[float, float, float]:
        """Rows at which the band's better edge, the forecast and the worse edge reach a score; inf past REACH."""
        ahead = self.at(self.rows[-1] * np.geomspace(1, REACH, 500), error)
        reached = loss(self.metric, ahead[["low", "score", "high"]].to_numpy() - target) <= 0
        soonest, expected, latest = np.sort(np.where(reached, ahead[["rows"]], np.inf).min(axis=0))
        return soonest, expected, latest


def forecast(grid: Grid, metric: str) -> Forecast:
    """Fit the curve of one learner on one data set, or raise Declined."""
    if metric == "calibration":
        raise Declined("calibration follows the size of the test set as well as that of the training set")
    values, rows = grid[metric][0, 0], mean(grid["n_train"][0, 0])
    usable = ~np.isnan(spread(values))
    values, rows = values[usable], rows[usable]
    paired = loss(metric, values[:-1] - values[1:])
    if len(np.unique(rows)) < 3 or np.isnan(spread(paired)).any():
        raise Declined("it takes three training sizes or more, with two repeats or more of each")
    scores, steps = mean(values), mean(paired)
    noise = spread(paired) ** 2 * (1 / np.sum(~np.isnan(paired), axis=1) + _SHARED_VARIANCE)
    noise = np.maximum(noise, max(noise.max() / 100, 1e-18))  # repeats that happen to agree must not pin the curve
    negligible = _FLAT * room(metric, scores[0])
    if -steps.sum() > max(2 * np.sqrt(noise.sum()), negligible):
        raise Declined("the score gets worse as the training set grows")

    # Small training sets follow the law least, and say least about large ones.
    halvings = np.log2(rows[-1] / rows)
    mean_steps = steps.sum() * np.diff(halvings) / np.ptp(halvings)
    variances = noise + (_BEND * mean_steps * (halvings[:-1] + halvings[1:]) / 2) ** 2
    shapes = -np.diff((rows / rows[-1]) ** -EXPONENTS[:, None])  # (n_exponents, n_steps): what b multiplies
    precisions = np.sum(shapes**2 / variances, axis=1)
    limits = np.sum(shapes * steps / variances, axis=1) / precisions
    residuals = steps - limits[:, None] * shapes
    misfits = np.sum(residuals**2 / variances, axis=1)
    best, freedom = misfits.argmin(), len(steps) - 1
    # Many repeats expose even a trifling misfit, so it must also be large beside the curve's own rise or fall.
    large = max(0.2 * np.ptp(scores), negligible)
    if special.chdtrc(freedom, misfits[best]) < 0.01 and np.abs(residuals[best]).max() > large:
        raise Declined("a power law fits the measured curve poorly")

    variant = find_variant(grid.learners[0].partition(" (revision ")[0])  # an earlier revision learns alike
    inflation = max(1, misfits[best] / freedom)
    usual = variant.spec.curve_exponent if variant else USUAL_CURVE_EXPONENT
    surprises = (np.log(EXPONENTS / usual) / _EXPONENT_SPREAD) ** 2
    weights = np.exp(((misfits[best] - misfits) / inflation - surprises) / 2)
    return Forecast(metric, rows, scores, limits, inflation / precisions, weights / weights.sum())
