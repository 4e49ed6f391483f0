"""From test sets to 95% intervals, in the way that suits how the rows were split."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import stats

from petcore.analysis.grid import mean
from petcore.analysis.inference import ALPHA, Interval, Z, corrected_mean
from petcore.analysis.measures import CONSTANT, Measure, Measured
from petcore.analysis.reliability import merge_close, wilson
from petcore.evaluation.counts import Counts, count
from petcore.evaluation.predictions import Predictions


class Evidence(ABC):
    """Several models' predictions for the same test rows. Models go by name."""

    @abstractmethod
    def counts(self, model: str) -> list[Counts]:
        """One for each test set."""

    @abstractmethod
    def estimate(self, measure: Measure, model: str) -> Interval: ...

    @abstractmethod
    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        """The model's value less the other's, paired."""

    @abstractmethod
    def within(self, chosen: np.ndarray) -> "Evidence":
        """The same for the test rows that a mask over the data set picks."""

    @abstractmethod
    def tested(self, model: str) -> np.ndarray:
        """The positions in the data set of all the rows that were tested."""


def _measured(measure: Measure, counts: Counts) -> Measured:
    return measure.compute(counts) if len(counts.probabilities) else Measured(np.nan, cause="there are no rows")


def _interval(measure: Measure, value: float, error: float, quantile: float, cause: str = "") -> Interval:
    if not np.isfinite(error) or not np.isfinite(value):
        return Interval(value, cause=cause or "there are too few rows")
    margin = np.array([-1, 1]) * quantile * error
    with np.errstate(over="ignore"):
        low, high = (value * np.exp(margin) if measure.kind == "ratio" else value + margin).clip(*measure.possible)
    return Interval(float(value), float(low), float(high), float(error))


def _share_interval(value: float, n_rows: float, error: float = 0.0, quantile: float = Z) -> Interval:
    """Wilson's, on as many independent rows as would give this error, but no more than there are."""
    if error > 0:
        n_rows = min(n_rows, value * (1 - value) / (error * quantile / Z) ** 2)
    low, high = wilson(np.array(value), np.array(n_rows))
    return Interval(float(value), float(low), float(high), float(np.sqrt(value * (1 - value) / n_rows)))


def _t(freedom: float) -> float:
    return float(stats.t.ppf(1 - ALPHA / 2, freedom))


@dataclass(eq=False)
class FixedRows(Evidence):
    """One set of test rows. The intervals are for these fitted models, on more rows (or sites) like these.

    A model that was fitted several times has a column of probabilities for each, and gets the mean of their measures.
    """

    rows: np.ndarray  # positions in the data set
    labels: np.ndarray
    probabilities: Mapping[str, Sequence[np.ndarray]]
    groups: np.ndarray | None = None
    sites: np.ndarray | None = None
    _counts: dict[str, list[Counts]] = field(default_factory=dict)
    _measures: dict[tuple[Measure, str], list[Measured]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._clusters = None  # each row's, from 0; None if the rows are independent
        for units in (self.groups, self.sites):
            found, clusters = np.unique([] if units is None else units, return_inverse=True)
            if 1 < len(found) < len(self.rows):
                self._clusters = clusters

    @property
    def is_clustered(self) -> bool:
        return self._clusters is not None

    def counts(self, model: str) -> list[Counts]:
        if model not in self._counts:
            self._counts[model] = [count(self.labels, column) for column in self.probabilities[model]]
        return self._counts[model]

    def tested(self, model: str) -> np.ndarray:
        return self.rows

    def within(self, chosen: np.ndarray) -> "FixedRows":
        kept = np.flatnonzero(chosen[self.rows])
        probabilities = {model: [column[kept] for column in columns] for model, columns in self.probabilities.items()}
        groups, sites = (None if units is None else units[kept] for units in (self.groups, self.sites))
        return FixedRows(self.rows[kept], self.labels[kept], probabilities, groups, sites)

    def _fits(self, measure: Measure, model: str) -> list[Measured]:
        if (measure, model) not in self._measures:
            self._measures[measure, model] = [_measured(measure, counts) for counts in self.counts(model)]
        return self._measures[measure, model]

    def _influence(self, measure: Measure, model: str) -> np.ndarray:
        total = np.zeros(len(self.rows))
        for fit, column in zip(self._fits(measure, model), self.probabilities[model], strict=True):
            total += fit.influence(self.labels, column) if fit.influence else np.nan
        return total / len(self.probabilities[model])

    def _error(self, measure: Measure, influence: np.ndarray) -> tuple[float, float]:
        """The standard error that these influences give, and its degrees of freedom."""
        if self._clusters is not None:
            # The jackknife over whole clusters, to first order: what leaving each one out would change.
            sizes = np.bincount(self._clusters)
            changes = np.bincount(self._clusters, influence) / (1 - sizes / len(influence))
            return float(np.sqrt((1 - 1 / len(sizes)) * changes @ changes)), len(sizes) - 1
        parts = [influence[self.labels == label] for label in (0, 1)] if measure.kind == "rank" else [influence]
        if min(map(len, parts)) < 2:
            return np.nan, np.inf
        error = np.sqrt(sum(part @ part * len(part) / (len(part) - 1) for part in parts))
        return error, len(influence) - 1 if measure.kind == "mean" else np.inf

    def estimate(self, measure: Measure, model: str) -> Interval:
        fits = self._fits(measure, model)
        value, error = float(np.mean([fit.value for fit in fits])), float(np.mean([fit.error for fit in fits]))
        freedom = len(self.rows) - 1 if measure.kind == "mean" else np.inf
        if self.is_clustered and np.isfinite(error):
            error, freedom = self._error(measure, self._influence(measure, model))
        if measure.kind == "share" and np.isfinite(value):
            n_rows = float(np.mean([fit.n_rows for fit in fits]))
            return _share_interval(value, n_rows, error if self.is_clustered else 0, _t(freedom))
        return _interval(measure, value, error, _t(freedom), max(fit.cause for fit in fits))

    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        first, second = (self._fits(measure, name) for name in (model, other))
        value = float(np.mean([fit.value for fit in first])) - float(np.mean([fit.value for fit in second]))
        if not np.isfinite(value):
            return Interval(value, cause=max(fit.cause for fit in (*first, *second)))
        error, freedom = self._error(measure, self._influence(measure, model) - self._influence(measure, other))
        widest, margin = np.ptp(measure.possible), _t(freedom) * error
        p = 2 * stats.t.sf(abs(value) / error, freedom) if error else float(value == 0)
        low, high = np.clip([value - margin, value + margin], -widest, widest).tolist()
        return Interval(value, low, high, error, p)


@dataclass(eq=False)
class Splits(Evidence):
    """Test sets dealt again and again from the same rows. The intervals are for a learner, on another such sample.

    They are Nadeau and Bengio's, but never narrower than if all the rows had been one test set.
    """

    counts_of: Callable[[str], Mapping[tuple[int, int], Counts]]  # a model's, by repeat and fold
    predictions_of: Callable[[str], Mapping[tuple[int, int], Predictions]]  # needed for subgroups only
    test_ratio: float  # test rows per training row

    def __post_init__(self) -> None:
        self.counts_of, self.predictions_of = cache(self.counts_of), cache(self.predictions_of)

    def counts(self, model: str) -> list[Counts]:
        return [counts for counts in self.counts_of(model).values() if len(counts.probabilities)]

    def tested(self, model: str) -> np.ndarray:
        return np.unique(np.concatenate([each.rows for each in self.predictions_of(model).values()]))

    def within(self, chosen: np.ndarray) -> "Splits":
        @cache
        def predictions_of(model: str) -> dict[tuple[int, int], Predictions]:
            return {split: each.take(chosen[each.rows]) for split, each in self.predictions_of(model).items()}

        def counts_of(model: str) -> dict[tuple[int, int], Counts]:
            return {split: each.counts() for split, each in predictions_of(model).items()}

        return Splits(counts_of, predictions_of, self.test_ratio)

    def estimate(self, measure: Measure, model: str) -> Interval:
        if not (sets := self.counts(model)):
            return Interval(np.nan, cause="there are no rows")
        is_pooled = measure.kind in ("coefficient", "ratio")  # a small test set gives these a bias, or no value
        fits = [measure.compute(merge_close([counts]) if is_pooled else counts) for counts in sets]
        values = np.array([fit.value for fit in fits])
        errors = np.array([fit.error for fit in fits])
        value, one_set, cause = float(mean(values)), float(mean(errors)), max(fit.cause for fit in fits)
        if is_pooled:
            value, error, _, pooled_cause, _ = measure.compute(merge_close(sets))
            if all(fit.cause == CONSTANT for fit in fits):  # though the constant differs between the sets
                return Interval(np.nan, cause=CONSTANT)
            one_set, cause = error * np.sqrt(len(sets)), pooled_cause
            values = np.where(np.isnan(errors), np.nan, values)
            values = np.log(values) if measure.kind == "ratio" else values

        margin, error = Z * one_set, one_set
        if len(sets) > 1 and np.isfinite(values).mean() >= 0.8 and np.isfinite(value):
            spread = corrected_mean(values, self.test_ratio)
            all_rows = one_set * np.sqrt(self.test_ratio / (1 + self.test_ratio))
            margin = np.fmax(Z * all_rows, spread.high - spread.mean)
            error = margin / Z
        if measure.kind == "share" and np.isfinite(value):
            n_rows = np.mean([fit.n_rows for fit in fits]) * (1 + 1 / self.test_ratio if len(sets) > 1 else 1)
            return _share_interval(float(value), n_rows, error)
        return _interval(measure, float(value), (error or np.nan) if cause else error, Z, cause)

    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        first, second = self.counts_of(model), self.counts_of(other)
        shared = [split for split in first if split in second]
        one, two = ([float(_measured(measure, side[split]).value) for split in shared] for side in (first, second))
        values = np.array([a - b for a, b in zip(one, two, strict=True)] or [np.nan])
        widest = float(np.ptp(measure.possible))
        found = corrected_mean(values, self.test_ratio, (-widest, widest))
        return Interval(float(found.mean), float(found.low), float(found.high), p=float(found.p))
