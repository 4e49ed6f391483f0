"""A logistic regression as whole points, to be added up by hand (Sullivan et al., 2004)."""

import math
from dataclasses import dataclass

import numpy as np

from petcore.data.coarse import round_step
from petcore.learners.builtin.logistic_regression import LogOdds, NumberTerm
from petcore.learners.meta.recalibration import Recalibrated
from petcore.learners.training import Predictor
from petcore.logistic.log_odds import sigmoid
from petcore.models.model import Model
from petcore.models.updated import Updated

_LEAST_BANDS = 6  # into which most of a number's range is cut, before bands with equal points are joined
_POINTS_OF_THE_STRONGEST = 10  # at least
_MOST_FOR_A_POINT = math.log(2) / 2  # log odds


@dataclass(frozen=True)
class Scale:
    """One column's points: for each band or category, and last for a gap. NaN for a category that training lacked."""

    points: np.ndarray
    cuts: np.ndarray | None  # float32: where each band but the first begins; None for categories

    def of(self, cells: np.ndarray) -> np.ndarray:
        places = cells if self.cuts is None else np.searchsorted(self.cuts, cells, "right")
        found = self.points[np.where(np.isnan(cells), -1, places).astype(int)]
        return np.where(np.isnan(found), self.points[-1], found)


@dataclass(frozen=True)
class Points:
    scales: dict[int, Scale]  # by column; those that give every value the same points are left out
    log_odds: float  # of a total of 0
    unit: float  # the log odds of a point
    predictor: Predictor  # for any recalibration

    def totals(self, values: np.ndarray) -> np.ndarray:
        return sum((scale.of(values[:, column]) for column, scale in self.scales.items()), np.zeros(len(values)))

    def risks(self, totals: np.ndarray) -> np.ndarray:
        return _adjusted(self.predictor, sigmoid(self.log_odds + self.unit * totals))


def points_of(model: Model, regression: LogOdds) -> Points:
    profile, effects, cuts, shares = model.profile, {}, {}, {}
    for column in sorted({*regression.numbers, *regression.categories}):
        if column in regression.numbers:
            cuts[column], effects[column], known = _bands(regression.numbers[column], profile.quantiles[column])
        else:
            effects[column], known = regression.categories[column].logits, profile.counts[column]
        missing = profile.n_missing[column] / profile.n_rows
        shares[column] = np.append((1 - missing) * known / max(1, known.sum()), missing)
    widest = max(np.nanmax(effect) - np.nanmin(effect) for effect in effects.values())
    unit = float(np.clip(widest / _POINTS_OF_THE_STRONGEST, 1e-9, _MOST_FOR_A_POINT))
    log_odds, scales = regression.intercept, {}
    for column, effect in effects.items():
        points = np.round((effect - np.nanmin(effect)) / unit)
        log_odds += np.nansum(shares[column] * (effect - unit * points))  # so that rounding leaves the mean alone
        if np.nanmax(points) and column in cuts:
            changes = np.diff(points[:-1]) != 0
            scales[column] = Scale(points[np.r_[True, changes, True]], cuts[column][changes])
        elif np.nanmax(points):
            scales[column] = Scale(points, None)
    return Points(scales, float(log_odds), unit, model.predictor)


def _bands(term: NumberTerm, quantiles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Round cuts; what each band adds on average, and then a gap; and how many percentiles each band holds."""
    values = quantiles[1:-1] if quantiles[-2] > quantiles[1] else quantiles
    step = round_step(np.array((float(values[-1]) - float(values[0])) / _LEAST_BANDS or 1.0))
    starts, bands, sizes = np.unique(np.floor((values / step).round(4)), return_inverse=True, return_counts=True)
    cuts = (starts[1:] * step).astype(np.float32)
    return cuts, np.append(np.bincount(bands, term.added(values)) / sizes, term.gap), sizes


def _adjusted(predictor: Predictor, probabilities: np.ndarray) -> np.ndarray:
    if isinstance(predictor, Recalibrated | Updated):
        return predictor.mapping(_adjusted(predictor.plain, probabilities))
    return probabilities
