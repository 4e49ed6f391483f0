"""Would more data help? A power law through a learning curve, carried on to more rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from petcore.analysis.grid import Grid, loss, mean, room, spread
from petcore.evaluation.registry import METRICS

COVERAGE = 0.9
REACH = 10  # a target that needs more than this many times the rows is not within reach
EXPONENTS = np.geomspace(0.1, 2, 60)
MODEL_ERROR = 0.5  # no curve is exactly a power law: a standard deviation, as a share of the forecast change
_ROUNDING = 5e-5
_FLAT = 0.01  # of the way to the best score; rounding the classes' shares of a split moves a curve this much


class Declined(Exception):
    """No forecast is made. The message finishes the sentence "No forecast: …"."""


@dataclass(frozen=True)
class Forecast:
    """score = a + b·(rows / most rows)^−c, averaged over c, since a few sizes leave the exponent uncertain."""

    metric: str
    rows: np.ndarray  # (n_sizes,) the measured training sizes
    scores: np.ndarray  # (n_sizes,) and their means
    lines: np.ndarray  # (n_exponents, 2) a and b
    covariances: np.ndarray  # (n_exponents, 2, 2)
    weights: np.ndarray  # (n_exponents,) summing to 1
    noise: float  # the variance of a measured mean at the largest size

    def at(self, rows: np.ndarray) -> pd.DataFrame:
        """The score that a study like this one would measure with so many training rows, and its 90% band."""
        design = _design(np.append(rows, self.rows[-1]) / self.rows[-1])
        scores = np.einsum("cni,ci->cn", design, self.lines)
        centre = self.weights @ scores
        variance = self.weights @ (
            np.einsum("cni,cij,cnj->cn", design, self.covariances, design) + (scores - centre) ** 2
        )
        variance += self.noise + (MODEL_ERROR * (centre - centre[-1])) ** 2
        margin = stats.norm.ppf((1 + COVERAGE) / 2) * np.sqrt(variance)
        ceiling = METRICS[self.metric].ceiling
        score, low, high = np.clip([centre, centre - margin, centre + margin], 0, ceiling)[:, :-1]
        return pd.DataFrame({"rows": rows, "score": score, "low": low, "high": high})

    @property
    def perfect(self) -> bool:
        """Whether the last measured score, to the four decimals shown, is the best possible."""
        return bool(room(self.metric, self.scores[-1]) < _ROUNDING)

    @property
    def flat(self) -> bool:
        """Whether the measured scores are all but the same."""
        return bool(np.ptp(self.scores) <= _FLAT * room(self.metric, self.scores[0]))

    def helps(self, times: float) -> bool:
        """Whether the whole band at so many times the rows is better than the last measured score."""
        band = self.at(self.rows[-1:] * times)[["low", "high"]].to_numpy()
        return bool((loss(self.metric, band - self.scores[-1]) < -_ROUNDING).all())

    def rows_for(self, target: float) -> tuple[float, float, float]:
        """Rows at which the band's better edge, the forecast and the worse edge reach a score; inf past REACH."""
        ahead = self.at(self.rows[-1] * np.geomspace(1, REACH, 500))
        reached = loss(self.metric, ahead[["low", "score", "high"]].to_numpy() - target) <= 0
        soonest, expected, latest = np.sort(np.where(reached, ahead[["rows"]], np.inf).min(axis=0))
        return soonest, expected, latest


def forecast(grid: Grid, metric: str) -> Forecast:
    """Fit the curve of one learner on one data set, or raise Declined."""
    if metric == "calibration":
        raise Declined("calibration follows the size of the test set as well as that of the training set")
    values, rows = grid[metric][0, 0], mean(grid["n_train"][0, 0])
    deviations = spread(values)
    usable = ~np.isnan(deviations)
    if len(np.unique(rows[usable])) < 3:
        raise Declined("it takes three training sizes or more, with two repeats or more of each")
    values, rows, scores = values[usable], rows[usable], mean(values[usable])
    errors = deviations[usable] / np.sqrt((~np.isnan(values)).sum(axis=1))
    errors = np.maximum(errors, max(errors.max() / 10, 1e-9))  # repeats that happen to agree must not pin the curve
    if loss(metric, scores[-1] - scores[0]) > max(2 * np.hypot(errors[0], errors[-1]), _FLAT * room(metric, scores[0])):
        raise Declined("the score gets worse as the training set grows")

    design = _design(rows / rows[-1]) / errors[:, None]
    inverse = np.linalg.pinv(design)
    lines = inverse @ (scores / errors)
    residuals = np.einsum("cni,ci->cn", design, lines) - scores / errors
    misfit = (residuals**2).sum(axis=1)
    best, freedom = misfit.argmin(), len(rows) - 2
    # Many repeats expose even a trifling misfit, so it must also be large beside the curve's own rise or fall.
    large = max(0.1 * np.ptp(scores), _FLAT * room(metric, scores[0]))
    if stats.chi2.sf(misfit[best], freedom) < 0.01 and np.abs(residuals[best] * errors).max() > large:
        raise Declined("a power law fits the measured curve poorly")

    inflation = max(1, misfit[best] / freedom)
    weights = np.exp((misfit[best] - misfit) / (2 * inflation))
    covariances = inflation * inverse @ inverse.transpose(0, 2, 1)
    return Forecast(metric, rows, scores, lines, covariances, weights / weights.sum(), errors[-1] ** 2)


def _design(relative_rows: np.ndarray) -> np.ndarray:
    """(n_exponents, n_rows, 2): what a and b multiply."""
    powers = relative_rows ** -EXPONENTS[:, None]
    return np.stack([np.ones_like(powers), powers], axis=-1)
