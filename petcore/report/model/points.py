"""A regression's points table, the risk for each total, and what the rounding costs."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from petcore.learners.builtin.logistic_regression import LogOdds
from petcore.learners.training import Execution, Training
from petcore.models.batches import predict_values
from petcore.models.cell_text import cell_text
from petcore.models.model import Model
from petcore.models.points import Points, Scale, points_of
from petcore.models.profile import TrainingRows
from petcore.report.cells import percent
from petcore.report.exhibit import Exhibit, Table
from petcore.words import listing

_LEAST_RISK = 0.005  # totals with a risk nearer than this to none or all are listed together


def points_exhibits(model: Model, regression: LogOdds) -> list[Exhibit]:
    points, features = points_of(model, regression), model.schema.features
    if not points.scales:
        return []
    rows = [
        (features[column].title if place == 0 else "", value, int(number))
        for column, scale in points.scales.items()
        for place, (value, number) in enumerate(_lines(model, column, scale))
    ]
    answer = f"The points of all predictors are added up. Each point multiplies the odds by {np.exp(points.unit):.2f}."
    fitted = sorted({*regression.numbers, *regression.categories})
    if idle := [features[column].title for column in fitted if column not in points.scales]:
        answer += f" No points go to {listing(idle, 40)}."
    table = Table(pd.DataFrame(rows, columns=["Predictor", "Value", "Points"]))
    totals = Table(pd.DataFrame(_totals(points), columns=["total", "risk"]), {"total": "Total", "risk": "Probability"})
    return [
        Exhibit("Points", (f"{answer} {_cost(model, points)}",), table=table),
        Exhibit(f"Probability of {model.schema.event} for each total of points", table=totals),
    ]


def own_rows(model: Model) -> Training | None:
    """Only a model that has just been trained still knows them."""
    rows = model.trained_on
    return Training.of(rows.data, rows.rows, model.card.seed, Execution()) if isinstance(rows, TrainingRows) else None


def brier(training: Training, probabilities: np.ndarray) -> float:
    return float(np.average((probabilities - training.labels) ** 2, weights=training.weights))


def _lines(model: Model, column: int, scale: Scale) -> Iterator[tuple[str, float]]:
    feature, levels = model.schema.features[column], np.unique(model.profile.quantiles[column])
    if scale.cuts is None:
        alike = defaultdict(list)
        for code in feature.shown_order:
            if not np.isnan(scale.points[code]):
                alike[scale.points[code]].append(feature.categories[code])
        yield from ((", ".join(labels), number) for number, labels in alike.items())
    elif levels.tolist() == [0, 1]:
        yield from zip((cell_text(feature, level) for level in levels), scale.of(levels), strict=True)
    else:
        ends = ["", *(cell_text(feature, cut) for cut in scale.cuts), ""]
        for low, high, number in zip(ends, ends[1:], scale.points, strict=False):
            band = f"{low} to < {high}" if low and high else f"≥ {low}" if low else f"< {high}" if high else "any"
            yield band, number
    if model.profile.n_missing[column]:
        yield "missing", scale.points[-1]


def _totals(points: Points) -> list[tuple[str, str]]:
    totals = np.arange(int(sum(np.nanmax(scale.points) for scale in points.scales.values())) + 1)
    alike = defaultdict(list)
    for total, risk in zip(totals, points.risks(totals), strict=True):
        low, high = risk < _LEAST_RISK, risk > 1 - _LEAST_RISK
        alike[
            f"< {percent(_LEAST_RISK)}" if low else f"> {percent(1 - _LEAST_RISK)}" if high else percent(risk)
        ].append(total)
    return [(" to ".join(map(str, sorted({run[0], run[-1]}))), risk) for risk, run in alike.items()]


def _cost(model: Model, points: Points) -> str:
    training = own_rows(model)
    values = training.data.values[training.rows] if training else model.profile.reference_rows
    exact, rounded = predict_values(model.predictor, values), points.risks(points.totals(values))
    misses = 100 * np.abs(exact - rounded)
    rows = "the training rows" if training else f"{len(values)} made-up rows"
    text = (
        f"On {rows}, banding and rounding move the probability by {misses.mean():.1f} percentage points on average, "
        f"and by over {np.quantile(misses, 0.95):.1f} in one row of 20."
    )
    if training:
        by_points, by_equation = brier(training, rounded), brier(training, exact)
        text += f" The Brier score there is {by_points:.4f}, against {by_equation:.4f} for the equation."
    return text
