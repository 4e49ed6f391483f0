"""A logistic regression in full, so that a reader can work out its probability."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from petcore.data.schema import PERCENT, TIME, Feature, Schema
from petcore.importing.expressions.syntax import parse
from petcore.importing.labels import Lookup
from petcore.learners.builtin.logistic_regression import LogOdds
from petcore.learners.meta.recalibration import Recalibrated, Sigmoid
from petcore.learners.training import Predictor
from petcore.models.model import Model
from petcore.models.updated import Updated
from petcore.report.exhibit import Exhibit, Table
from petcore.words import listing

_UNITS = {"date": "days since 1 January 1970", PERCENT: "a fraction", TIME: "a fraction of a day"}


def equation(model: Model, regression: LogOdds) -> Exhibit:
    features, intercept, rows, splines = model.schema.features, regression.intercept, [], []
    for column, feature in enumerate(features):
        if number := regression.numbers.get(column):
            at_median = number.bent(np.array([number.median])).item() if number.knots else 0.0
            intercept -= at_median
            terms = [(_less(float(str(np.float32(number.median)))), number.slope)]
            terms += [(f"max(0, {_less(knot)})³", cube) for knot, cube in zip(number.knots, number.cubes, strict=True)]
            gap = number.gap + at_median
            splines += [feature.title] if number.knots else []
        elif category := regression.categories.get(column):
            seen = [code for code in feature.shown_order if not np.isnan(category.logits[code])]
            terms, gap = (
                [(f"x is {feature.categories[code]}", category.logits[code]) for code in seen],
                category.logits[-1],
            )
        else:
            continue
        (term, coefficient), *others = terms or [("", 0.0)]
        rows.append((_predictor(feature), term, _digits(coefficient), _digits(gap)))
        rows += [("", term, _digits(coefficient), "") for term, coefficient in others]
    table = pd.DataFrame(
        [("Intercept", "1", _digits(intercept), ""), *rows], columns=["predictor", "term", "coefficient", "missing"]
    )
    answer = [
        f"The probability of {model.schema.event} is 1 / (1 + exp(−L)), where L is the sum of each term times its "
        "coefficient, and x is the predictor's value. A missing predictor adds the number in the last column in place "
        "of all its terms."
    ]
    if regression.categories:
        answer.append("A category's term is 1 where it holds, and otherwise 0.")
    if splines:
        answer.append(f"The cubes make restricted cubic splines of {listing(splines, 40)}, with a knot in each cube.")
    if derived := _derived(model.schema):
        answer.append(f"Derived columns: {'; '.join(derived)}.")
    answer += _adjustments(model.predictor)
    headers = {"predictor": "Predictor", "term": "Term", "coefficient": "Coefficient", "missing": "If missing"}
    caption = "A category that is not listed gets the mean probability over the categories of the training rows."
    return Exhibit("Equation", (" ".join(answer),), caption * bool(regression.categories), table=Table(table, headers))


def _derived(schema: Schema) -> list[str]:
    """The definitions that the features rest on, and not those of the outcome."""
    needed, lines = [feature.name for feature in schema.features], list[str]()
    for name, expression in reversed(schema.recipe.derived):
        if Lookup(needed).get(name):
            needed += parse(expression).columns()
            lines.insert(0, f"{name} = {expression}")
    return lines


def _predictor(feature: Feature) -> str:
    unit = _UNITS.get(feature.kind) or _UNITS.get(feature.unit)
    return f"{feature.title}, as {unit}" if unit else feature.title


def _less(number: float) -> str:
    """
    >>> _less(54.0), _less(-0.5), _less(0.0)
    ('x − 54', 'x + 0.5', 'x')
    """
    return f"x {'−' if number > 0 else '+'} {abs(number):.12g}" if number else "x"


def _digits(number: float) -> str:
    return f"{number:z.7g}"


def _adjustments(predictor: Predictor) -> Iterator[str]:
    if isinstance(predictor, Recalibrated | Updated):
        yield from _adjustments(predictor.plain)
    match predictor:
        case Updated(_, intercept, slope, bound):
            held = f"p is first held between {bound:.3g} and 1 − {bound:.3g}"
        case Recalibrated(_, Sigmoid(intercept, slope)):
            held = "p is first replaced by 0.01 + 0.98 p"
        case Recalibrated():
            yield "That probability is then recalibrated by an isotonic curve, which only the model's file holds."
            return
        case _:
            return
    yield (
        f"That probability p is then recalibrated: {held}, and the final log odds are {_digits(intercept)} + "
        f"{_digits(slope)} × ln(p / (1 − p))."
    )
