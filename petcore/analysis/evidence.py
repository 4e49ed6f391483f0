"""From test sets to 95% intervals, in the way that suits how the rows were split."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby

import numpy as np
from scipy import special

from petcore.analysis.inference import ALPHA, Interval, Z, corrected_mean, wilson
from petcore.data.censoring import FollowUp
from petcore.data.dataset import Dataset
from petcore.data.weights import effective_rows, follow_up_of
from petcore.evaluation.binning import merge_close
from petcore.evaluation.calibration_curve import ICI, Curve
from petcore.evaluation.calibration_line import INTERCEPT, OBSERVED_EXPECTED, SLOPE, slope_near
from petcore.evaluation.counts import Counts, count, pool, tally
from petcore.evaluation.measure import NO_ROWS, NOT_FOLLOWED, ONE_CLASS, Measure, Measured
from petcore.evaluation.predictions import Predictions, joined
from petcore.evaluation.ranking import AUC
from petcore.logistic.log_odds import logit, sigmoid

MARKER = "it is a raw marker and not a probability"
_PARAMETERS = 10  # that a learner is taken to fit; see `Evidence._crosstalk`


class Evidence(ABC):
    """Several models' predictions for the same test rows. Models go by name."""

    markers: Collection[str] = ()  # the models that give no probability, but a number on a scale of their own
    signal_from: "Evidence | None" = None  # the real predictions, where these only carry each row's loss
    _why_none = NO_ROWS

    def __post_init__(self) -> None:
        self._estimates: dict[tuple[Measure, str], Interval] = {}

    def estimate(self, measure: Measure, model: str) -> Interval:
        if model in self.markers and not measure.suits_markers:
            return Interval(np.nan, cause=MARKER)
        if (measure, model) not in self._estimates:
            found = self._measure(measure, model) if self.repeats(model) else Measured(np.nan, cause=self._why_none)
            self._estimates[measure, model] = _interval(measure, found)
        return self._estimates[measure, model]

    @property
    def underlying(self) -> "Evidence":
        """The `Splits` or `FixedRows` that tell how the rows were tested."""
        return self

    def curve(self, model: str) -> tuple[Curve, float]:
        """The calibration curve, and how many of its standard errors a 95% band reaches to either side."""
        curve = Curve(self.pooled(model))
        return curve, Z * self.estimate(ICI, model).error / curve.mean_gap().error

    def _crosstalk(self, measure: Measure, model: str) -> float:
        """How much the variance grows since each row is also trained on, for the others.

        Where a learner fits only noise, two rows that agree by chance flatter each other, which doubles it. With k
        parameters and a signal of χ², that noise is k / (k + χ²) of what the learner fits. The part of
        a mean loss's variance that comes from the share of positives is the same for any learner, and does not grow.
        """
        if measure in (INTERCEPT, OBSERVED_EXPECTED):
            return 1.0
        if self.signal_from:
            return self.signal_from._crosstalk(measure, model)
        auc, error, *_ = AUC.measured(self.pooled(model))
        error *= self.widening(AUC, model)
        signal = (max(auc - 0.5, 0) / error) ** 2 if error > 0 else np.inf if auc > 0.5 else 0
        exposed = _within_classes(measure, self.pooled(model)) if measure.kind == "mean" else 1
        return 1 + exposed * _PARAMETERS / (_PARAMETERS + signal)

    @abstractmethod
    def repeats(self, model: str) -> list[Counts]:
        """The test rows of each repeat that has any."""

    @abstractmethod
    def widening(self, measure: Measure, model: str) -> float:
        """How many times as wide weights and clusters make the interval, against as many independent, equal rows."""

    @abstractmethod
    def worth(self, model: str) -> float:
        """How many equal rows a weighted row is worth, by Kish's rule. It is 1 without weights."""

    @abstractmethod
    def expected_ratio(self, model: str) -> float:
        """The mean probability of all the rows, over that of the counts, which lack the censored rows."""

    @abstractmethod
    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        """The model's value less the other's, paired."""

    @abstractmethod
    def within(self, chosen: np.ndarray) -> "Evidence":
        """The same for the test rows that a mask over the data set picks."""

    @abstractmethod
    def tested(self, model: str) -> np.ndarray:
        """The positions in the data set of all the rows that were tested."""

    @abstractmethod
    def _measure(self, measure: Measure, model: str) -> Measured:
        """With an error that allows for the design, so that the interval reaches Z of them to either side."""

    @abstractmethod
    def pooled(self, model: str) -> Counts:
        """All the repeats together, scaled down to as many independent rows as they are worth."""


def _interval(measure: Measure, found: Measured) -> Interval:
    value, error = float(found.value), float(found.error)
    if not np.isfinite([value, error]).all():
        return Interval(value, cause=found.cause or "there are too few rows")
    margin = np.array([-Z, Z]) * error
    with np.errstate(over="ignore"):
        if found.bounds:
            ends = np.array(found.bounds(error))
        elif measure.kind == "share":  # Wilson's, on as many independent rows as would give this error
            n_rows = min(found.n_rows, value * (1 - value) / error**2) if 0 < value < 1 and error else found.n_rows
            ends = np.array(wilson(np.array(value), np.array(n_rows)))
        elif measure.kind == "area":
            ends = sigmoid(logit(value) + margin / (value * (1 - value)))
        else:
            ends = value * np.exp(margin) if measure.kind == "ratio" else value + margin
    low, high = ends.clip(*measure.possible).tolist()
    return Interval(value, low, high, error)


def _student(freedom: float) -> float:
    """How much wider Student's interval is than the normal one."""
    return float(special.stdtrit(freedom, 1 - ALPHA / 2)) / Z


def _scaled(repeats: Sequence[Counts], factor: float) -> Counts:
    counts = merge_close(repeats) if repeats[1:] else repeats[0]
    return Counts(counts.probabilities, counts.positives * factor, counts.negatives * factor)


def _mean_fit(measure: Measure, fits: Sequence[Measured]) -> Measured:
    """The mean value, with the error of one of them. Shares are pooled."""
    known = [fit for fit in fits if not np.isnan(fit.value)]
    if not known:
        return fits[0]
    if measure.kind == "share":
        n_rows = sum(fit.n_rows for fit in known) / len(fits)
        value = float(np.average([fit.value for fit in known], weights=[fit.n_rows for fit in known]))
        return Measured(value, np.sqrt(max(value * (1 - value), 0) / n_rows), n_rows=n_rows)
    errors = np.array([fit.error for fit in known if not np.isnan(fit.error)])
    error = np.sqrt(errors @ errors / len(known)) if len(errors) else np.nan
    value, cause = float(np.mean([fit.value for fit in known])), max(fit.cause for fit in known)
    return Measured(value, error, cause=cause, bounds=known[0].bounds)


@dataclass(eq=False)
class FixedRows(Evidence):
    """One set of test rows. The intervals are for these fitted models, on more rows (or sites) like these.

    A model that was fitted several times has a column of probabilities for each, and gets the mean of their measures.
    """

    rows: np.ndarray  # positions in the data set
    targets: np.ndarray
    probabilities: Mapping[str, Sequence[np.ndarray]]
    groups: np.ndarray | None = None
    sites: np.ndarray | None = None
    weights: np.ndarray | None = None  # sampling weights, whose scale plays no part
    markers: Collection[str] = ()
    follow_up: FollowUp | None = None  # of these rows, with those weights

    @classmethod
    def of(
        cls,
        data: Dataset,
        rows: np.ndarray,
        probabilities: Mapping[str, Sequence[np.ndarray]],
        sites: np.ndarray | None = None,
        markers: Collection[str] = (),
    ) -> "FixedRows":
        """With the data set's own outcomes, groups and weights. `sites` cover the whole data set."""
        groups, sites, weights = (None if each is None else each[rows] for each in (data.groups, sites, data.weights))
        whole = follow_up_of(data)
        return cls(rows, data.labels[rows], probabilities, groups, sites, weights, markers, whole and whole.take(rows))

    @cached_property
    def row_weights(self) -> np.ndarray | None:
        """For sampling and censoring together, with a mean of 1. All are 0 if no row was followed for long enough."""
        weights = self.follow_up.weights * self.follow_up.reaches_horizon if self.follow_up else self.weights
        return weights / weights.mean() if weights is not None and weights.any() else weights

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.follow_up and not self.follow_up.reaches_horizon:
            self._why_none = NOT_FOLLOWED
        self._counts: dict[str, list[Counts]] = {}
        self._measures: dict[tuple[Measure, str], list[Measured]] = {}
        self._clusters = None  # each row's, from 0; None if the rows are independent
        for units in (self.groups, self.sites):
            found, clusters = np.unique([] if units is None else units, return_inverse=True)
            if 1 < len(found) < len(self.rows):
                self._clusters = clusters

    def repeats(self, model: str) -> list[Counts]:
        if model not in self._counts:
            counter = tally if model in self.markers else count
            columns = (counter(self.targets, column, self.row_weights) for column in self.probabilities[model])
            self._counts[model] = [counts for counts in columns if len(counts.probabilities)]
        return self._counts[model]

    def tested(self, model: str) -> np.ndarray:
        return self.rows

    def within(self, chosen: np.ndarray) -> "FixedRows":
        kept = np.flatnonzero(chosen[self.rows])
        probabilities = {model: [column[kept] for column in columns] for model, columns in self.probabilities.items()}
        groups, sites, weights = (None if v is None else v[kept] for v in (self.groups, self.sites, self.weights))
        rest = groups, sites, weights, self.markers, self.follow_up and self.follow_up.take(kept)
        return FixedRows(self.rows[kept], self.targets[kept], probabilities, *rest)

    def worth(self, model: str) -> float:
        return 1.0 if self.row_weights is None else effective_rows(self.row_weights) / len(self.rows)

    def expected_ratio(self, model: str) -> float:
        if not (self.follow_up and self.repeats(model)):
            return 1.0
        mean = np.mean(self.probabilities[model], axis=0)
        of_all, of_known = (np.average(mean, weights=weights) for weights in (self.weights, self.row_weights))
        return float(of_all / of_known) if of_known else 1.0

    def pooled(self, model: str) -> Counts:
        return _scaled(repeats := self.repeats(model), 1 / len(repeats))

    def _fits(self, measure: Measure, model: str) -> list[Measured]:
        if (measure, model) not in self._measures:
            repeats = self.repeats(model)
            fits = (
                [ICI.measured(self.pooled(model))] * len(repeats) if measure is ICI else map(measure.measured, repeats)
            )
            self._measures[measure, model] = list(fits)
        return self._measures[measure, model]

    def _influence(self, measure: Measure, model: str) -> np.ndarray:
        if self.follow_up and measure is OBSERVED_EXPECTED:
            return self._influence_on_ratio(self.follow_up, model)
        total, weights = np.zeros(len(self.rows)), self.row_weights
        known = slice(None) if weights is None else weights > 0
        for fit, column in zip(self._fits(measure, model), self.probabilities[model], strict=True):
            total[known] += fit.influence(self.targets[known], column[known]) if fit.influence else np.nan
        total = total / len(self.probabilities[model]) * (1 if weights is None else weights)
        return self.follow_up.through_weights(total) if self.follow_up else total

    def _influence_on_ratio(self, follow_up: FollowUp, model: str) -> np.ndarray:
        """Of observed to expected. As without censoring, the expected number is fixed for independent, equal rows."""
        known, events = follow_up.weights, follow_up.weights * self.targets
        influence = follow_up.through_weights(events / events.sum() - known / known.sum())
        if self._clusters is None and self.weights is None:
            return influence
        sampling, expected = follow_up.sampling, follow_up.sampling * np.mean(self.probabilities[model], axis=0)
        return influence - expected / expected.sum() + sampling / sampling.sum()

    def _by_row(self, measure: Measure, influence: np.ndarray) -> tuple[float, float]:
        """The standard error that these influences give if the rows are independent, and its degrees of freedom."""
        parts = [influence[self.targets == target] for target in (0, 1)] if measure.kind == "rank" else [influence]
        if min(map(len, parts)) < 2:
            return np.nan, np.inf
        error = np.sqrt(sum(part @ part * len(part) / (len(part) - 1) for part in parts))
        return error, len(influence) - 1 if measure.kind == "mean" else np.inf

    def _by_cluster(self, influence: np.ndarray, floor: tuple[float, float]) -> tuple[float, float]:
        """The jackknife over whole clusters, to first order. A few may agree by chance, so the rows set a floor."""
        if self._clusters is None:
            return floor
        sizes = np.bincount(self._clusters, self.weights)
        changes = np.bincount(self._clusters, influence) / np.maximum(1 - sizes / sizes.sum(), 1e-12)
        error, freedom = float(np.sqrt((1 - 1 / len(sizes)) * changes @ changes)), len(sizes) - 1
        return (error, freedom) if error * _student(freedom) > floor[0] * _student(floor[1]) else floor

    def widening(self, measure: Measure, model: str) -> float:
        if (self._clusters is None and self.row_weights is None) or not self.repeats(model):
            return 1.0
        plain = (
            _mean_fit(measure, self._fits(measure, model)).error,
            len(self.rows) - 1 if measure.kind == "mean" else np.inf,
        )
        if not plain[0] > 0:  # with no spread to go by, a cluster counts as one row
            size = 1.0 if self._clusters is None else len(self.rows) / (self._clusters.max() + 1)
            return float(np.sqrt(size / self.worth(model)))
        influence = self._influence(measure, model)
        error, freedom = self._by_cluster(
            influence, plain if self.row_weights is None else self._by_row(measure, influence)
        )
        return error * _student(freedom) / (plain[0] * _student(plain[1]))

    def _measure(self, measure: Measure, model: str) -> Measured:
        found, widening = _mean_fit(measure, self._fits(measure, model)), self.widening(measure, model)
        if self.sites is not None and self._clusters is not None:  # each site was trained on, for the others
            widening *= np.sqrt(self._crosstalk(measure, model))
        if measure is OBSERVED_EXPECTED:
            found = found._replace(value=found.value / self.expected_ratio(model))
        if measure.kind == "share":
            return found._replace(error=found.error * widening, n_rows=found.n_rows / widening**2)
        return found._replace(
            error=found.error * widening * (_student(len(self.rows) - 1) if measure.kind == "mean" else 1)
        )

    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        first, second = (self.estimate(measure, name) for name in (model, other))
        if not np.isfinite(value := first.value - second.value):
            return Interval(value, cause=max(first.cause, second.cause))
        influence = self._influence(measure, model) - self._influence(measure, other)
        error, freedom = self._by_cluster(influence, self._by_row(measure, influence))
        widest, margin = np.ptp(measure.possible), Z * _student(freedom) * error
        p = 2 * special.stdtr(freedom, -abs(value) / error) if error else float(value == 0)
        low, high = np.clip([value - margin, value + margin], -widest, widest).tolist()
        return Interval(value, low, high, error, p)


def _within_classes(measure: Measure, counts: Counts) -> float:
    """The part of a measure's variance that would be left if the number of rows in each class were fixed."""
    total = between = 0.0
    if influence := measure.measured(counts).influence:
        for target, rows in ((True, counts.positives), (False, counts.negatives)):
            moves = influence(np.full(np.count_nonzero(rows), target), counts.probabilities[rows > 0])
            total += rows[rows > 0] @ moves**2
            between += (rows[rows > 0] @ moves) ** 2 / (rows.sum() or 1)
    return 1 - between / total if total else 1.0


BySplit = tuple[int, int]  # a repeat and a fold


@dataclass(eq=False)
class Splits(Evidence):
    """Test sets dealt again and again from the same rows, so that more repeats soon add no evidence.

    A measure has the variance of all the tested rows, each counted once, and that of the fits about their mean.
    A paired difference has Nadeau and Bengio's. docs/validation.md has the formulas.
    """

    counts_of: Callable[[str], Mapping[BySplit, Counts]]  # a model's, in order
    predictions_of: Callable[[str], Mapping[BySplit, Predictions]]  # needed for subgroups only
    test_ratio: float  # test rows per training row
    tested_share: float  # of the table's rows, in one repeat
    # Where rows have groups or weights: each row's first prediction, which shows how much wider they make an interval.
    each_row_once: Callable[[str], FixedRows] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.counts_of, self.predictions_of = cache(self.counts_of), cache(self.predictions_of)
        self.each_row_once = self.each_row_once and cache(self.each_row_once)
        self._repeats: dict[str, list[Counts]] = {}
        self._pools: dict[str, Counts] = {}

    def _sets(self, model: str) -> dict[BySplit, Counts]:
        return {split: counts for split, counts in self.counts_of(model).items() if len(counts.probabilities)}

    def repeats(self, model: str) -> list[Counts]:
        """A repeat whose folds are still under way is left out, unless it is the only one."""
        if model not in self._repeats:
            found = [
                [counts for _, counts in sets] for _, sets in groupby(self.counts_of(model).items(), lambda s: s[0][0])
            ]
            whole = (pool(sets) if sets[1:] else sets[0] for sets in found if len(sets) == max(map(len, found)))
            self._repeats[model] = [counts for counts in whole if len(counts.probabilities)]
        return self._repeats[model]

    def pools_folds(self, model: str) -> bool:
        """Whether some fold has too few rows of a class to be measured alone, so that each repeat is one test set."""
        sets = self._sets(model)
        return any(fold > 1 for _, fold in sets) and any(min(counts.least_rows()) < 2 for counts in sets.values())

    def tested(self, model: str) -> np.ndarray:
        return np.unique(np.concatenate([each.rows for each in self.predictions_of(model).values()]))

    def within(self, chosen: np.ndarray) -> "Splits":
        once = self.each_row_once
        part = once and cache(lambda model: once(model).within(chosen))

        @cache
        def predictions_of(model: str) -> dict[BySplit, Predictions]:
            found = {split: each.take(chosen[each.rows]) for split, each in self.predictions_of(model).items()}
            if not part or (weights := part(model).row_weights) is None:
                return found
            # A subgroup has censoring of its own, and too few rows in one test set to estimate it there.
            rows = part(model).rows
            return {s: each._replace(weights=weights[np.searchsorted(rows, each.rows)]) for s, each in found.items()}

        def counts_of(model: str) -> dict[BySplit, Counts]:
            return {split: each.counts() for split, each in predictions_of(model).items()}

        return replace(self, counts_of=counts_of, predictions_of=predictions_of, each_row_once=part)

    def widening(self, measure: Measure, model: str) -> float:
        return self.each_row_once(model).widening(measure, model) if self.each_row_once else 1.0

    def worth(self, model: str) -> float:
        return self.each_row_once(model).worth(model) if self.each_row_once else 1.0

    def expected_ratio(self, model: str) -> float:
        if not (self.each_row_once and (once := self.each_row_once(model)).follow_up):
            return 1.0
        every = joined(list(self.predictions_of(model).values()))
        sampling = once.follow_up.sampling[np.searchsorted(once.rows, every.rows)]
        of_all, of_known = (np.average(every.probabilities, weights=each) for each in (sampling, every.weights))
        return float(of_all / of_known) if of_known else 1.0

    def _left(self, model: str) -> float:
        """The part of one repeat's variance that is left in the mean of them all."""
        return self.tested_share + (1 - self.tested_share) / len(self.repeats(model))

    def pooled(self, model: str) -> Counts:
        if model not in self._pools:
            self._pools[model] = _scaled(repeats := self.repeats(model), 1 / (len(repeats) * self._left(model)))
        return self._pools[model]

    def _measure(self, measure: Measure, model: str) -> Measured:
        widening = self.widening(measure, model)
        if measure in (INTERCEPT, OBSERVED_EXPECTED, ICI):  # a small test set gives these a bias, or no value
            found = measure.measured(self.pooled(model))
            if measure is OBSERVED_EXPECTED:
                found = found._replace(value=found.value / self.expected_ratio(model))
            return found._replace(error=found.error * widening * np.sqrt(self._crosstalk(measure, model)))

        repeats = self.repeats(model)
        sets = repeats if self.pools_folds(model) else list(self._sets(model).values())
        left = self._left(model) * sum(sets[0].sizes()) / sum(repeats[0].sizes())  # of one test set's variance
        if measure is SLOPE:  # pooling would flatten it, since each model has learned from the others' test rows
            if (start := SLOPE.measured(self.pooled(model))).cause:
                return start
            fits = [slope_near(start.value, merge_close([counts])) for counts in sets]
        else:
            fits = [measure.measured(counts) for counts in sets]
        found = _mean_fit(measure, fits)
        if measure.kind == "area":  # a few positives give it an upward bias
            found = (pooled := measure.measured(self.pooled(model)))._replace(error=pooled.error / np.sqrt(left))
        if found.cause == ONE_CLASS and all(self.pooled(model).sizes()):
            return found._replace(cause="each test set holds one class only")

        one_set, values = (found.error * widening) ** 2, np.array([fit.value for fit in fits if np.isfinite(fit.value)])
        variance = one_set * left * self._crosstalk(measure, model)
        if len(values) > 1:
            between_fits = max(values.var(ddof=1) - one_set * (1 - left), 0)
            variance += between_fits / len(values) * _student(len(values) - 1) ** 2
        return found._replace(error=np.sqrt(variance), n_rows=found.n_rows / left / widening**2)

    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        if measure.kind != "mean" and self.pools_folds(model):
            value = self.estimate(measure, model).value - self.estimate(measure, other).value
            return Interval(value, cause="the folds are too small to be compared one by one")
        first, second = self._sets(model), self._sets(other)
        values = [measure.compute(counts) - measure.compute(second[s]) for s, counts in first.items() if s in second]
        widest = float(np.ptp(measure.possible))
        found = corrected_mean(np.array(values or [np.nan]), self.test_ratio, (-widest, widest))
        return Interval(float(found.mean), float(found.low), float(found.high), p=float(found.p))


def first_predictions(model: str, splits: Collection[Predictions], data: Dataset) -> FixedRows:
    """Each row as it was first tested, in the data set's order."""
    every = joined(list(splits))
    rows, first = np.unique(every.rows, return_index=True)
    return FixedRows.of(data, rows, {model: [every.probabilities[first]]})
