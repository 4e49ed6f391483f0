"""Does a model do equally well in every subgroup, and what can be expected at a new site?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy
from scipy import special

from petcore.analysis.evidence import Evidence
from petcore.analysis.inference import ALPHA, Interval, holm
from petcore.data.dataset import SideColumn
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC
from petcore.evaluation.reviewers import CORE_MEASURES
from petcore.logistic.log_odds import logit, sigmoid

FEWEST_EVENTS = 10
FEWEST_SHOWN = 10  # rows; the outcomes of fewer would be the records of a few people
WITHHELD = f"it has fewer than {FEWEST_SHOWN} rows"
COMPARED = (AUC, SLOPE, OBSERVED_EXPECTED)  # a Brier score follows the base rate, which subgroups need not share


@dataclass(frozen=True)
class Subgroup:
    name: str
    n_rows: int
    n_positive: float  # NaN, like its estimates, where it has too few rows to be shown
    large_enough: bool
    estimates: dict[Measure, Interval]


def divide(evidence: Evidence, model: str, column: SideColumn) -> Iterator[tuple[str, Evidence]]:
    """Each of the column's categories that has test rows, with the evidence on it."""
    codes = set(np.unique(column.values[evidence.tested(model)]).tolist())
    for code in filter(codes.__contains__, column.feature.shown_order):
        yield column.feature.categories[code], evidence.within(column.values == code)


def by_subgroup(
    evidence: Evidence,
    model: str,
    labels: np.ndarray,
    column: SideColumn,
    measures: Sequence[Measure] = CORE_MEASURES,
) -> list[Subgroup]:
    """Those that have test rows. `labels` and `column` cover the whole data set."""
    found = []
    for name, part in divide(evidence, model, column):
        tested, sets = labels[part.tested(model)], part.repeats(model)
        n_rows, n_positive = len(tested), int(tested.sum())
        if n_rows < FEWEST_SHOWN:
            withheld = Interval(np.nan, cause=WITHHELD)
            found.append(Subgroup(name, n_rows, np.nan, False, dict.fromkeys(measures, withheld)))
            continue
        rows = sum(each.positives.sum() + each.negatives.sum() for each in sets)
        expected = n_rows * sum(each.probabilities @ (each.positives + each.negatives) for each in sets) / (rows or 1)
        # By the expected number too, since to pick on outcomes alone would drop the places where risks are too high.
        fewest = min(max(n_positive, expected), n_rows - min(n_positive, expected))
        estimates = {measure: part.estimate(measure, model) for measure in measures}
        found.append(Subgroup(name, n_rows, n_positive, bool(fewest >= FEWEST_EVENTS), estimates))
    return found


def _on_even_scale(measure: Measure, subgroups: Sequence[Subgroup]) -> tuple[np.ndarray, np.ndarray]:
    """The estimates that can be judged, and their variances: as logit AUC, ln O/E, or the slope itself."""
    usable = [each.estimates[measure] for each in subgroups if each.large_enough and each.estimates[measure].error > 0]
    values, errors = np.array([each.value for each in usable]), np.array([each.error for each in usable])
    if measure is AUC:
        inside = (values > 0) & (values < 1)
        return logit(values[inside]), (errors[inside] / (values * (1 - values))[inside]) ** 2
    return np.log(values) if measure.kind == "ratio" else values, errors**2


def _spread(values: np.ndarray, variances: np.ndarray) -> float:
    """Cochran's Q."""
    return float(np.sum((values - np.average(values, weights=1 / variances)) ** 2 / variances))


def differences(columns: dict[str, list[Subgroup]]) -> dict[tuple[str, Measure], float]:
    """For each column and measure, the p of "all alike", Holm-adjusted over them all. Untestable ones are absent."""
    p = {}
    for name, subgroups in columns.items():
        for measure in COMPARED:
            values, variances = _on_even_scale(measure, subgroups)
            if len(values) > 1:
                p[name, measure] = special.chdtrc(len(values) - 1, _spread(values, variances))
    return dict(zip(p, holm(np.array(list(p.values()))).tolist(), strict=True))


class Pooled(NamedTuple):
    mean: Interval
    new_site: Interval  # the range of the true value at one more site
    n_sites: int


def pool_sites(measure: Measure, sites: Sequence[Subgroup]) -> Pooled | None:
    """By random effects: Paule and Mandel's variance between sites, and a t interval. None with under three sites."""
    values, variances = _on_even_scale(measure, sites)
    if (n := len(values)) < 3:
        return None
    between = 0.0
    if _spread(values, variances) > n - 1:
        between = scipy.optimize.brentq(
            lambda extra: _spread(values, variances + extra) - (n - 1), 0, 2 * np.ptp(values) ** 2
        )
    weights = 1 / (variances + between)
    centre, variance = np.average(values, weights=weights), 1 / weights.sum()
    back = sigmoid if measure is AUC else np.exp if measure.kind == "ratio" else np.asarray

    def interval(spread: float, freedom: int) -> Interval:
        margin = special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(spread)
        return Interval(*back(centre + np.array([0, -margin, margin])).tolist())

    return Pooled(interval(variance, n - 1), interval(variance + between, n - 2), n)
