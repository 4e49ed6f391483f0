"""How many rows it takes to develop a model, and to validate one."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from petcore.analysis.inference import Z, wilson
from petcore.data.dataset import Dataset
from petcore.data.weights import base_rate
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC
from petcore.learners.builtin.logistic_regression import fit_logistic_regression, regression_terms
from petcore.learners.training import Execution, Training, derive_seed
from petcore.models.batches import predict_values
from petcore.trees.randomness import permutation

# The widths of 95% intervals that Riley et al. (2021) aim at in an external validation.
USEFUL_WIDTHS = {AUC: 0.1, SLOPE: 0.2, OBSERVED_EXPECTED: 0.2}
_STRONGEST = 0.9  # the highest R² (Nagelkerke's) that advice rests on
_MOST_CELLS = 2_000_000  # of the regression that finds the R²; a larger table is sampled
_rows_to_develop: "WeakKeyDictionary[Dataset, RowsToDevelop | None]" = WeakKeyDictionary()


class RileyRows(NamedTuple):
    """The least rows for a regression, by each criterion of Riley et al. (2020)."""

    for_shrinkage: int  # coefficients that need shrinking by at most 10%
    for_optimism: int  # an R² (Nagelkerke's) that flatters by at most 0.05
    for_mean_risk: int  # the overall risk to within 0.05

    @property
    def least(self) -> int:
        return max(self)


def largest_r_squared(prevalence: float) -> float:
    """Of Cox and Snell's."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


def riley_rows(n_parameters: int, prevalence: float, r_squared: float) -> RileyRows:
    """`r_squared` is Cox and Snell's, as the model is expected to reach it.

    >>> riley_rows(24, 0.174, 0.288)
    RileyRows(for_shrinkage=623, for_optimism=662, for_mean_risk=221)
    """

    def for_shrinkage(factor: float) -> int:
        return math.ceil(n_parameters / ((factor - 1) * math.log(1 - r_squared / factor)))

    little_optimism = r_squared / (r_squared + 0.05 * largest_r_squared(prevalence))
    return RileyRows(for_shrinkage(0.9), for_shrinkage(little_optimism), _rows_for_mean_risk(prevalence))


def _rows_for_mean_risk(prevalence: float) -> int:
    return math.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))


class RowsToDevelop(NamedTuple):
    """Riley's least rows for a regression on a table's features, as a 95% range."""

    n_parameters: int
    n_independent: int  # the table's rows, or its groups
    r_squared: tuple[float, float]  # the 95% interval of Nagelkerke's
    fewest: float
    most: float  # infinite if the signal may be none


def rows_to_develop(data: Dataset) -> RowsToDevelop | None:
    """None if no feature varies, or the table has one class."""
    if data not in _rows_to_develop:
        _rows_to_develop[data] = _find_rows_to_develop(data)
    return _rows_to_develop[data]


def _find_rows_to_develop(data: Dataset) -> RowsToDevelop | None:
    everything = Training.of(data, np.arange(len(data), dtype=np.uint32), 0, Execution())
    n_parameters, prevalence = _n_parameters(everything), base_rate(data)
    if not n_parameters or prevalence in (0, 1):
        return None
    rows = permutation(len(data), derive_seed("sample size"))
    if data.groups is not None:  # the criteria are for independent rows
        rows = rows[np.sort(np.unique(data.groups[rows], return_index=True)[1])]
    sample = np.sort(rows[: _MOST_CELLS // n_parameters]).astype(np.uint32)
    largest = largest_r_squared(prevalence)
    training = Training.of(data, sample, 0, Execution())
    low, high = np.minimum(_r_squared_interval(training), _STRONGEST * largest).tolist()
    worth = 1 if everything.weights is None else everything.weights.sum() / len(data)  # of a row, in equal rows
    n_equal = math.ceil(len(rows) * worth)
    rarest, commonest = wilson(np.array(min(prevalence, 1 - prevalence)), np.array(n_equal))

    def needed(r_squared: float, share: float) -> float:
        if not r_squared:
            return math.inf
        return math.ceil(max(*riley_rows(n_parameters, prevalence, r_squared)[:2], _rows_for_mean_risk(share)) / worth)

    fewest, most = needed(high, float(rarest)), needed(low, min(float(commonest), 0.5))
    return RowsToDevelop(n_parameters, len(rows), (low / largest, high / largest), fewest, most)


def _n_parameters(training: Training) -> int:
    return sum(terms.n_parameters for terms in regression_terms(training).values())


def _r_squared_interval(training: Training) -> tuple[float, float]:
    """Of Cox and Snell's R², as the regression would reach it with endless rows.

    The likelihood ratio statistic is about noncentral χ², with the noncentrality −n·ln(1 − R²). With more
    parameters than events that no longer holds, and any R² is possible.
    """
    labels, freedom = training.labels, _n_parameters(training)
    if not 0 < freedom <= min(np.count_nonzero(labels), np.count_nonzero(labels == 0)):
        return 0.0, 1.0
    fitted = predict_values(fit_logistic_regression(training), training.data.values[training.rows])
    weights = np.ones(len(labels)) if training.weights is None else training.weights
    gains = np.log(np.where(labels, fitted / training.base_rate, (1 - fitted) / (1 - training.base_rate)))
    statistic = 2 * np.sum(weights * gains)

    def r_squared(statistic: float, share_below: float) -> float:
        if special.chdtr(freedom, max(statistic, 0)) <= share_below:
            return 0.0
        return 1 - math.exp(-special.chndtrinc(statistic, freedom, share_below) / weights.sum())

    # A fit that is worse than chance usually gives is no proof that there is no signal.
    return r_squared(statistic, 0.975), r_squared(max(statistic, freedom), 0.025)


def rows_for_validation(n_rows: float, errors: dict[Measure, float]) -> dict[Measure, float]:
    """The rows that would narrow each interval to a useful width, from its standard error on `n_rows`."""
    return {each: n_rows * (2 * Z * error / USEFUL_WIDTHS[each]) ** 2 for each, error in errors.items() if error > 0}
