"""The measures that reviewers ask for, each of one set of predictions. docs/validation.md has the formulas.

A measure comes with its standard error for independent rows, and with each row's influence: how far that row moves it.
Sums of influences give the errors of paired differences, and of rows that come in groups.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from petcore.analysis.inference import Bounds
from petcore.evaluation.counts import Counts
from petcore.logistic.fit import LogisticFit, fit_logistic

ByRow = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from labels and probabilities to a number for each row

CONSTANT = "every row has the same probability"
_ONE_CLASS = "the rows hold one class only"
_SEPARATED = "the probabilities separate the classes completely"


class Measured(NamedTuple):
    value: float
    error: float = np.nan
    influence: ByRow | None = None
    cause: str = ""  # why the value or its error is undefined
    n_rows: float = 0  # that a share is taken of


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    label: str
    hint: str
    compute: Callable[[Counts], Measured]
    # A mean gets Student's interval, and a share Wilson's. The rest get a normal one: a ratio, of its logarithm.
    kind: Literal["mean", "share", "ratio", "coefficient", "rank"]
    possible: Bounds = (-np.inf, np.inf)
    decimals: int = 3


def _sizes(counts: Counts) -> tuple[float, float]:
    return float(counts.positives.sum()), float(counts.negatives.sum())


def _mean_of(by_row: ByRow, counts: Counts) -> Measured:
    n_rows, sides = sum(_sizes(counts)), []
    for label, rows in ((True, counts.positives), (False, counts.negatives)):
        with np.errstate(divide="ignore"):
            sides.append((rows[rows > 0], by_row(np.array(label), counts.probabilities[rows > 0])))
    mean = sum(rows @ values for rows, values in sides) / n_rows
    if np.isinf(mean):
        return Measured(mean, cause="an outcome occurred that was given a probability of exactly 0")
    squares = sum(rows @ (values - mean) ** 2 for rows, values in sides)
    error = np.sqrt(squares / (n_rows - 1) / n_rows) if n_rows > 1 else np.nan
    return Measured(mean, error, lambda y, p: (by_row(y, p) - mean) / n_rows)


def _squared_error(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    return (p - y) ** 2


def _surprise(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    return -np.log(np.where(y, p, 1 - p))


def _skill(counts: Counts) -> Measured:
    (n_positive, n_negative), brier = _sizes(counts), _mean_of(_squared_error, counts).value
    share = n_positive / (n_positive + n_negative)
    if not (base := share * (1 - share)):
        return Measured(np.nan, cause=_ONE_CLASS)
    # The ratio of two means, as the mean of its linear part.
    excess = _mean_of(lambda y, p: (brier * (y - share) ** 2 / base - (p - y) ** 2) / base, counts)
    return excess._replace(value=1 - brier / base)


def _auc(counts: Counts) -> Measured:
    """With the variance of DeLong, DeLong and Clarke-Pearson (1988)."""
    n_positive, n_negative = _sizes(counts)
    if not (n_positive and n_negative):
        return Measured(np.nan, cause=_ONE_CLASS)
    beaten = (np.cumsum(counts.negatives) - counts.negatives / 2) / n_negative  # by a positive at each probability
    beating = 1 - (np.cumsum(counts.positives) - counts.positives / 2) / n_positive
    auc = float(counts.positives @ beaten / n_positive)

    def influence(y: np.ndarray, p: np.ndarray) -> np.ndarray:
        order, place = np.argsort(p), np.empty(len(p), np.intp)  # a search in order is several times as fast
        place[order] = np.searchsorted(counts.probabilities, p[order])
        return np.where(y, (beaten[place] - auc) / n_positive, (beating[place] - auc) / n_negative)

    if min(n_positive, n_negative) < 2:
        return Measured(auc, cause="one class has a single row")
    variance = counts.positives @ (beaten - auc) ** 2 / (n_positive - 1) / n_positive
    variance += counts.negatives @ (beating - auc) ** 2 / (n_negative - 1) / n_negative
    if variance < 1e-20 and len(counts.probabilities) > 1:
        return Measured(auc, np.nan, influence, _SEPARATED)
    return Measured(auc, np.sqrt(variance), influence)


def separates(counts: Counts) -> bool:
    """Whether some threshold has no positive row on one side and no negative on the other."""
    yes, no = counts.probabilities[counts.positives > 0], counts.probabilities[counts.negatives > 0]
    return not (len(yes) and len(no)) or yes.min() >= no.max() or no.min() >= yes.max()


def fit_to_counts(terms: np.ndarray, counts: Counts, offset: np.ndarray | float = 0.0) -> LogisticFit:
    """`terms` is (n_terms, n_probabilities)."""
    rows = counts.positives + counts.negatives
    return fit_logistic(terms.T, counts.positives / np.where(rows, rows, 1), rows, offset=offset)


def _why_no_line(counts: Counts) -> str:
    if not all(_sizes(counts)):
        return _ONE_CLASS
    return "some probabilities are exactly 0 or 1" if clipping_bound(counts) else ""


def _intercept(counts: Counts) -> Measured:
    if cause := _why_no_line(counts):
        return Measured(np.nan, cause=cause)
    logits = special.logit(counts.probabilities)
    fit = fit_to_counts(np.ones((1, len(logits))), counts, offset=logits)
    value, variance = fit.coefficients[0], fit.covariance[0, 0]
    return Measured(value, np.sqrt(variance), lambda y, p: variance * (y - special.expit(value + special.logit(p))))


def calibration_line(counts: Counts) -> tuple[float, Measured]:
    """The intercept that goes with the calibration slope, and that slope: logit p' = intercept + slope · logit p."""
    cause = _why_no_line(counts)
    if not cause and separates(counts):
        cause = CONSTANT if counts.probabilities[0] == counts.probabilities[-1] else _SEPARATED
    if cause:
        return np.nan, Measured(np.nan, cause=cause)
    logits = special.logit(counts.probabilities)
    centre = logits.mean()
    fit = fit_to_counts(np.stack([np.ones(len(logits)), logits - centre]), counts)
    (level, slope), covariance = fit.coefficients, fit.covariance

    def influence(y: np.ndarray, p: np.ndarray) -> np.ndarray:
        x = special.logit(p) - centre
        return (covariance[1, 0] + covariance[1, 1] * x) * (y - special.expit(level + slope * x))

    return level - slope * centre, Measured(slope, np.sqrt(covariance[1, 1]), influence)


def _observed_expected(counts: Counts) -> Measured:
    observed, n_negative = _sizes(counts)
    expected = float(counts.probabilities @ (counts.positives + counts.negatives))
    if not expected:
        return Measured(np.inf if observed else np.nan, cause="every probability is 0")
    if not (observed and n_negative):
        return Measured(observed / expected, cause=_ONE_CLASS)
    error = np.sqrt(n_negative / (observed + n_negative) / observed)
    return Measured(observed / expected, error, lambda y, p: y / observed - p / expected)


AUC = Measure(
    name="auc",
    label="AUC",
    hint="The chance that a positive row gets a higher probability than a negative one. 0.5 is chance, and 1 perfect.",
    compute=_auc,
    kind="rank",
    possible=(0, 1),
)
BRIER = Measure(
    name="mse",
    label="Brier score",
    hint="The mean squared gap between probability and outcome. Lower is better, and 0 is perfect.",
    compute=partial(_mean_of, _squared_error),
    kind="mean",
    possible=(0, 1),
    decimals=4,
)
LOG_LOSS = Measure(
    name="log_loss",
    label="Log loss",
    hint="The mean of −ln of the probability given to what happened. Lower is better.",
    compute=partial(_mean_of, _surprise),
    kind="mean",
    possible=(0, np.inf),
)
SLOPE = Measure(
    name="calibration_slope",
    label="Calibration slope",
    hint="1 is ideal. Below 1 the probabilities are too extreme, and above 1 too timid.",
    compute=lambda counts: calibration_line(counts)[1],
    kind="coefficient",
    decimals=2,
)
INTERCEPT = Measure(
    name="calibration_intercept",
    label="Calibration intercept",
    hint="0 is ideal. Below 0 the probabilities are too high, and above 0 too low.",
    compute=_intercept,
    kind="coefficient",
    decimals=2,
)
OBSERVED_EXPECTED = Measure(
    name="observed_expected",
    label="Observed / expected",
    hint="The positives that occurred, over the number that the probabilities add up to. 1 is ideal.",
    compute=_observed_expected,
    kind="ratio",
    possible=(0, np.inf),
    decimals=2,
)
REVIEWERS_MEASURES = (AUC, BRIER, LOG_LOSS, SLOPE, INTERCEPT, OBSERVED_EXPECTED)
PAIRED_MEASURES = (AUC, BRIER, LOG_LOSS)
SKILL = replace(BRIER, name="skill", label="Skill", compute=_skill, possible=(-np.inf, 1))


def _loss_measure(by_row: ByRow) -> Measure:
    return replace(LOG_LOSS, compute=partial(_mean_of, by_row))


# The metrics that can be compared row by row.
BY_METRIC = {
    "mse": BRIER,
    "auc": AUC,
    "error": _loss_measure(lambda y, p: ((p > 0.5) != y).astype(float)),
    "cross_entropy": _loss_measure(lambda y, p: _surprise(y, p) / np.log(2)),
    "cross_entropy_clipped": _loss_measure(lambda y, p: _surprise(y, p.clip(0.001, 0.999)) / np.log(2)),
}


def clipping_bound(counts: Counts) -> float:
    """How far inside 0 and 1 to hold probabilities that reach them, so that they have logits; else 0."""
    if counts.probabilities[0] > 0 and counts.probabilities[-1] < 1:
        return 0.0
    sizes = _sizes(counts)
    return min(0.001, max(min(sizes) / sum(sizes) / 20, 1e-9))


@cache
def clipped(measure: Measure) -> Measure:
    """A calibration measure for learners that say exactly 0 or 1."""

    def compute(counts: Counts) -> Measured:
        bound = clipping_bound(counts)
        ends = (bound, 1 - bound)
        found = measure.compute(counts._replace(probabilities=counts.probabilities.clip(*ends)))
        influence = found.influence
        return found._replace(influence=influence and (lambda y, p: influence(y, p.clip(*ends))))

    return replace(measure, compute=compute)
