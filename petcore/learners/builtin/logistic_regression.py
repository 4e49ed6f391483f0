"""LogisticRegression, and its fit as plain data: what each value of each column adds to the log odds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.data.coarse import coarse_quantiles
from petcore.data.schema import UNSEEN
from petcore.errors import Cancelled
from petcore.learners.builtin.binary_trees import single_leaf
from petcore.learners.builtin.regression_terms import ColumnTerms, column_terms, spline_parts
from petcore.learners.meta.out_of_fold import FOLDS, deal_folds
from petcore.learners.meta.unseen import averaging_unseen
from petcore.learners.training import Execution, Predictor, Training
from petcore.logistic.clustered import clustered_covariance
from petcore.logistic.fit import ROUGH, fit_logistic, weighted_sums
from petcore.logistic.log_odds import logit, sigmoid

# The ridge is at full strength up to so many rows of the rarer class for each parameter, and fades with more.
_FEW_EVENTS, _LEAST_STRENGTH = 5, 0.01
_STRENGTHS = 10 ** np.arange(3, -2.5, -0.5)  # that cross-validation chooses among
_NO_PENALTY = 1e-6  # a precision that only keeps the fit finite where terms separate the classes
_OUTER_KNOTS = {3: 0.1, 7: 0.025}  # Harrell's quantiles; otherwise 0.05


class NumberTerm(NamedTuple):
    """A number adds slope · (value − median), and a gap adds `gap`. An error is NaN where there is none.

    A spline also adds cube · (value − knot)³ for each knot below the value, less what that comes to at the median.
    """

    median: float
    slope: float
    slope_error: float
    gap: float
    gap_error: float
    knots: tuple[float, ...] = ()
    cubes: tuple[float, ...] = ()
    knot_errors: tuple[float, ...] = ()  # of what a value at each knot adds

    def added(self, cells: np.ndarray) -> np.ndarray:
        cells = cells.astype(np.float64)
        logits = self.slope * (cells - self.median)
        if self.knots:
            logits += self.bent(cells) - self.bent(np.array([self.median]))
        return np.where(np.isnan(cells), self.gap, logits)

    def bent(self, cells: np.ndarray) -> np.ndarray:
        return np.sum(spline_parts(cells, self.knots)[:, 1:] * self.cubes, axis=1)


class CategoryTerm(NamedTuple):
    """Each array has a place for each category, and a last one for a gap."""

    logits: np.ndarray  # against the reference; NaN for what no training row had
    errors: np.ndarray  # their standard errors
    reference: int  # the commonest


@dataclass(frozen=True)
class LogOdds(Predictor):
    """It knows only the categories of its training rows, so `meta/unseen.py` must stand before it."""

    intercept: float
    numbers: dict[int, NumberTerm]  # by column
    categories: dict[int, CategoryTerm]
    n_groups: int = 0  # that the errors allow for; 0 if they take the rows as independent
    strength: float | None = None  # of the ridge; 0 without any penalty. Release 2.0.0 did not record it

    @property
    def critical_value(self) -> float:
        """How many standard errors a 95% interval reaches to either side."""
        from scipy.special import stdtrit

        return float(stdtrit(self.n_groups - 1 if self.n_groups else np.inf, 0.975))

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        logits = np.full(len(values), self.intercept)
        for column, number in self.numbers.items():
            logits += number.added(values[:, column])
        for column, category in self.categories.items():
            logits += np.nan_to_num(category.logits)[np.nan_to_num(values[:, column], nan=-1).astype(int)]
        return sigmoid(logits)


def regression_terms(training: Training, knots: int | None = None) -> dict[int, ColumnTerms]:
    """By column."""
    return {
        column: column_terms(
            _cells(training, column), training.data.n_categories[column], _knots(training, column, knots)
        )
        for column in training.columns.tolist()
    }


def _knots(training: Training, column: int, n_knots: int | None) -> tuple[float, ...]:
    """Knots that fall together count once. A column with too few distinct values has none, and stays straight."""
    if not n_knots or training.data.n_categories[column]:
        return ()
    cells = training.data.values[training.rows, column]
    levels, outer = np.unique(cells[~np.isnan(cells)]), _OUTER_KNOTS.get(n_knots, 0.05)
    if len(levels) < 2 * n_knots:
        return ()
    knots = np.unique(coarse_quantiles(training.data, training.rows, column, np.linspace(outer, 1 - outer, n_knots)))
    knots = knots[np.diff(levels.searchsorted(knots, "right"), append=len(levels) + 1) > 0]  # with values between them
    return tuple(float(str(knot)) for knot in knots) if len(knots) >= 3 else ()


def _cells(training: Training, column: int) -> np.ndarray:
    """A category that the schema does not know counts as a gap."""
    cells = training.data.values[training.rows, column]
    return np.where(cells == UNSEEN, np.nan, cells) if training.data.n_categories[column] else cells


def fit_logistic_regression(training: Training, knots: int | None = None, penalty: str = "auto") -> Predictor:
    if training.execution.cancel[0]:
        raise Cancelled
    labels, columns = training.labels, regression_terms(training, knots)
    if np.ptp(labels) == 0 or not columns:
        return single_leaf(training.base_rate)
    ends = np.cumsum([1, *(len(terms.ridge) for terms in columns.values())])
    places = dict(zip(columns, map(slice, ends, ends[1:]), strict=True))
    table, start = np.ones((len(labels), ends[-1])), np.zeros(ends[-1])
    for column, terms in columns.items():
        table[:, places[column]] = terms.of(_cells(training, column))
    start[0], weights = logit(training.base_rate), 1.0 if training.weights is None else training.weights
    strength = 0.0 if penalty == "none" else _usual_strength(columns, training)
    if penalty == "cv" and (folds := deal_folds(training)) is not None:
        strength = _best_strength(columns, training, table, folds)
    fit = fit_logistic(table, labels, weights, precision=_precision(columns, strength), start=start)

    units = training.units()
    n_groups = int(units.max() + 1) if units.max() + 1 < len(units) else 0
    covariances = [] if fit.curvature is None else [fit.covariance]
    if covariances and (n_groups or training.weights is not None):
        covariances.append(clustered_covariance(fit, table, labels, units, weights))

    intercept, numbers, categories = fit.coefficients[0], {}, {}
    for column, terms in columns.items():
        place = places[column]
        effects = _Effects(terms, fit.coefficients[place], [each[place, place] for each in covariances], strength > 0)
        if training.data.n_categories[column]:
            categories[column], at_reference = _category_term(training, column, effects)
        else:
            numbers[column], at_reference = _number_term(training, column, effects)
        intercept += at_reference
    regression = LogOdds(float(intercept), numbers, categories, n_groups, strength)
    return averaging_unseen(regression, training, knows_gaps=True)


def _usual_strength(columns: dict[int, ColumnTerms], training: Training) -> float:
    n_events = np.bincount(training.labels, training.weights).min()
    n_parameters = sum(terms.n_parameters for terms in columns.values())
    return float(np.clip((_FEW_EVENTS * n_parameters / n_events) ** 2, _LEAST_STRENGTH, 1))


def _best_strength(columns: dict[int, ColumnTerms], training: Training, table: np.ndarray, folds: np.ndarray) -> float:
    """That with the least log loss on held-out folds."""
    labels, losses = training.labels, np.zeros(len(_STRENGTHS))
    weights = np.ones(len(labels)) if training.weights is None else training.weights
    for fold in range(FOLDS):
        held, start = folds == fold, None
        rest, tested = (table[~held], labels[~held], weights[~held]), table[held]
        for place, strength in enumerate(_STRENGTHS):
            if training.execution.cancel[0]:
                raise Cancelled
            start = fit_logistic(
                *rest, precision=_precision(columns, strength), start=start, tolerance=ROUGH
            ).coefficients
            logits = weighted_sums(tested, start)
            losses[place] += np.sum(weights[held] * (np.logaddexp(0, logits) - labels[held] * logits))
    return float(_STRENGTHS[losses.argmin()])


def _precision(columns: dict[int, ColumnTerms], strength: float) -> np.ndarray:
    """Of the prior on each coefficient. The intercept comes first, and is free."""
    precision = np.concatenate([strength * terms.ridge + terms.caution for terms in columns.values()])
    return np.append(0, precision if strength else np.full(len(precision), _NO_PENALTY))


@dataclass(frozen=True)
class _Effects:
    """One column's part of the fit."""

    terms: ColumnTerms
    coefficients: np.ndarray
    covariances: list[np.ndarray]  # Wald's, and any for groups or weights. The wider counts: few may agree by chance
    is_penalised: bool

    def against(self, reference: float, values: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """What the reference adds to the log odds; then what each value adds beyond that, with its standard error."""
        terms = self.terms.of(np.append(reference, values))
        contrasts = terms[1:] - terms[0]
        variances = [np.einsum("vi,ij,vj->v", contrasts, each, contrasts) for each in self.covariances]
        errors = np.sqrt(np.max(variances, axis=0).clip(0)) if variances else np.full(len(values), np.nan)
        errors[np.isnan(values) & (self.terms.has_few_gaps and self.is_penalised)] = np.nan
        return np.sum(terms[0] * self.coefficients), np.sum(contrasts * self.coefficients, axis=1), errors


def _number_term(training: Training, column: int, effects: _Effects) -> tuple[NumberTerm, float]:
    median = coarse_quantiles(training.data, training.rows, column, np.array([0.5])).item()
    step = effects.terms.scale
    at_median, (rise, gap), (error, gap_error) = effects.against(median, np.array([median + step, np.nan]))
    term = NumberTerm(median, float(rise / step), float(error / step), float(gap), float(gap_error))
    if knots := effects.terms.knots:
        own = effects.coefficients[: len(effects.terms.centres)] / step
        slope, *cubes = np.sum(effects.terms.bends * own[1:], axis=1).tolist()
        errors = tuple(effects.against(median, np.array(knots))[2].tolist())
        term = NumberTerm(median, slope + float(own[0]), np.nan, term.gap, term.gap_error, knots, tuple(cubes), errors)
    return term, at_median


def _category_term(training: Training, column: int, effects: _Effects) -> tuple[CategoryTerm, float]:
    cells, n_categories = training.data.values[training.rows, column], training.data.n_categories[column]
    counts = np.bincount(cells[cells >= 0].astype(int), minlength=n_categories)
    seen, reference = np.flatnonzero(counts), int(counts.argmax())
    logits, errors = np.full((2, n_categories + 1), np.nan)
    slots = np.append(seen, n_categories)
    at_reference, logits[slots], errors[slots] = effects.against(reference, np.append(seen, np.nan))
    return CategoryTerm(logits, errors, reference), at_reference
