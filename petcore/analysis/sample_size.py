"""How many rows it takes to develop a model, and to validate one."""

import math
from typing import NamedTuple

import numpy as np

from petcore.analysis.inference import Z
from petcore.analysis.measures import AUC, OBSERVED_EXPECTED, SLOPE, Measure
from petcore.data.dataset import Dataset

# The widths of 95% intervals that Riley et al. (2021) aim at in an external validation.
USEFUL_WIDTHS = {AUC: 0.1, SLOPE: 0.2, OBSERVED_EXPECTED: 0.2}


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
    for_mean_risk = math.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))
    return RileyRows(for_shrinkage(0.9), for_shrinkage(little_optimism), for_mean_risk)


def n_parameters(data: Dataset) -> int:
    """Of a regression on the features: one for a number, and one fewer than its categories for the rest."""
    total = 0
    for column, is_nominal in zip(data.values.T, data.n_categories > 0, strict=True):
        known = column[~np.isnan(column)]
        total += max(0, len(np.unique(known)) - 1) if is_nominal else int(len(known) > 0 and np.ptp(known) > 0)
    return total


def rows_for_validation(n_rows: float, errors: dict[Measure, float]) -> dict[Measure, float]:
    """The rows that would narrow each interval to a useful width, from its standard error on `n_rows`."""
    return {each: n_rows * (2 * Z * error / USEFUL_WIDTHS[each]) ** 2 for each, error in errors.items() if error > 0}
