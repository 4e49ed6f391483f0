"""What a measure is. docs/validation.md has the formulas.

Most measures come with their standard error for independent rows, and with each row's influence: how far that row
moves the value. Sums of influences give the errors of paired differences, of weighted rows and of rows in groups.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

import numpy as np

from petcore.evaluation.counts import Counts

Bounds = tuple[float, float]
ByRow = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from targets and probabilities to a number for each row

# Why a value or its interval is undefined.
NO_ROWS = "there are no rows"
NOT_FOLLOWED = "no row was followed as far as the horizon"
ONE_CLASS = "the rows hold one class only"
CONSTANT = "every row has the same probability"
SEPARATED = "the positive rows are completely separated from the rest"


class Measured(NamedTuple):
    value: float
    error: float = np.nan
    influence: ByRow | None = None
    cause: str = ""  # why the value or its error is undefined
    n_rows: float = 0  # that a share is taken of
    bounds: Callable[[float], Bounds] | None = None  # from an error to the interval, where that is far from normal


@dataclass(frozen=True)
class Measure:
    """Give `value`, `with_error`, or both where the value alone is much quicker to compute."""

    name: str
    label: str
    higher_is_better: bool | None  # None where the best value lies between the ends
    description: str
    value: Callable[[Counts], float] | None = None
    _: KW_ONLY
    with_error: Callable[[Counts], Measured] | None = None
    # A mean gets Student's interval, a share Wilson's, and a gap its own. The rest get a normal one: of its logarithm
    # for a ratio, and of its logit for an area.
    kind: Literal["mean", "share", "gap", "ratio", "area", "coefficient", "rank"] = "mean"
    possible: Bounds = (0, 1)
    decimals: int = 3

    @property
    def ceiling(self) -> float:
        return self.possible[1]

    @property
    def suits_markers(self) -> bool:
        """Whether it needs only the order of the rows, so that the numbers need not be probabilities."""
        return self.kind in ("rank", "area", "share")

    def compute(self, counts: Counts) -> float:
        """The value alone; NaN where it is undefined."""
        return self.value(counts) if self.value and len(counts.probabilities) else float(self.measured(counts).value)

    def measured(self, counts: Counts) -> Measured:
        if not len(counts.probabilities):
            return Measured(np.nan, cause=NO_ROWS)
        return self.with_error(counts) if self.with_error else Measured(self.compute(counts))


def mean_of(by_row: ByRow, counts: Counts) -> Measured:
    sides = []
    for target, rows in ((True, counts.positives), (False, counts.negatives)):
        with np.errstate(divide="ignore"):
            sides.append((rows[rows > 0], by_row(np.array(target), counts.probabilities[rows > 0])))
    n_rows = sum(counts.sizes())
    mean = sum(rows @ values for rows, values in sides) / n_rows
    if np.isinf(mean):
        return Measured(mean, cause="an outcome occurred that was given a probability of exactly 0")
    squares = sum(rows @ (values - mean) ** 2 for rows, values in sides)
    error = np.sqrt(squares / (n_rows - 1) / n_rows) if n_rows > 1 else np.nan
    return Measured(mean, error, lambda y, p: (by_row(y, p) - mean) / n_rows)
