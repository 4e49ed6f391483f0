"""Why one row got its probability: a step for each feature, from the base to there."""

from dataclasses import replace

import numpy as np

from petcore.models.batches import predict_values
from petcore.models.cell_text import cell_text
from petcore.models.drift import find_drift
from petcore.models.explain import MOST_EXACT
from petcore.models.model import Model
from petcore.report.cells import percent
from petcore.report.chart import ACCENT, GREY, GUIDE, INK, POSITIVE, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit
from petcore.report.topics.axes import name_axis, risk_axis, round_top, stroke
from petcore.words import counted, listing

_MOST_DRAWN = 10
_LOWERING = Style("#0a9b6a", "#35c48d")
_LEAST_NAMED = 0.1  # of the largest contribution


def reasons(model: Model, values: np.ndarray) -> Exhibit:
    """`values` is one row's cells, coded as a data set's."""
    rows, schema = np.asarray(values, np.float32)[None], model.schema
    probability, base = float(predict_values(model.predictor, rows)[0]), model.explainer.base
    contributions = model.explainer.contributions(rows)[0]
    order = np.argsort(-np.abs(contributions), kind="stable")[: np.count_nonzero(np.abs(contributions) > 1e-12)]
    n_drawn = len(order) if len(order) <= _MOST_DRAWN else _MOST_DRAWN - 1
    steps = [(schema.features[at].title, cell_text(schema.features[at], rows[0, at]), at) for at in order[:n_drawn]]
    named = [(f"{name} = {value}", float(contributions[at])) for name, value, at in steps]
    rest = [(counted(len(order) - n_drawn, "other feature"), float(contributions[order[n_drawn:]].sum()))]

    title = f"{percent(probability)} probability of {schema.event}"
    answer = f"The base, its mean for rows like the training ones, is {percent(base)}."
    for sign, verb in ((1, "Raising"), (-1, "Lowering")):
        if names := [name for name, size in named if sign * size >= _LEAST_NAMED * abs(named[0][1])][:3]:
            answer += f" {verb} it most: {listing(names)}."
    if model.threshold is not None:
        side = "at or above" if probability >= model.threshold else "below"
        title += f", {side} the threshold of {percent(model.threshold)}"
    caption = "Each bar is a feature's Shapley contribution, in percentage points. They lead from the base to this row."
    if len(model.explainer.columns) > MOST_EXACT:
        caption += " Their sum is exact, and each is estimated."
    chart = Chart([_waterfall(base, named + rest if len(order) > n_drawn else named)])
    return Exhibit(title, (answer, *_cautions(model, rows)), caption, chart)


def _cautions(model: Model, rows: np.ndarray) -> list[str]:
    found = find_drift(model.schema, model.profile, rows)
    titles = {feature.name: feature.title for feature in model.schema.features}
    unlike = [f"{titles[drift.feature]} is {'a ' * (drift.kind == 'new category')}{drift.kind}" for drift in found]
    return [f"Take care: this row is unlike the training rows, as {listing(unlike)}."] if found else []


def _waterfall(base: float, steps: list[tuple[str, float]]) -> Panel:
    levels = base + np.cumsum([0, *(size for _, size in steps)])
    x = risk_axis("Probability", round_top(levels.max()))
    top = x.limits[1]
    # Labels stand to the right of their bars, and on the way a sum may pass 0 or 1.
    x = replace(x, limits=(min(x.limits[0], levels.min()), max(top, levels.max() + 0.2 * top)))
    marks: list[Line | Box | Label] = []

    def bar(place: int, start: float, end: float, name: str, text: str, *, is_total: bool = False) -> None:
        style = (ACCENT if place else GREY) if is_total else POSITIVE if end > start else _LOWERING
        opacity = 1 if place else 0.5
        marks.append(Box((start, end), (place - 0.33, place + 0.33), style, opacity=opacity, tip=f"{name}: {text}"))
        marks.append(Label(max(start, end) + 0.012 * top, place, text, INK, "left"))

    bar(0, 0, base, "Base", percent(base), is_total=True)
    for place, (name, size) in enumerate(steps, 1):
        text = f"{100 * size:+.{1 if top > 0.05 else 3}f}"
        bar(place, levels[place - 1], levels[place], name, text if float(text) else text[1:])
    bar(len(levels), 0, levels[-1], "This row", percent(levels[-1]), is_total=True)
    marks += [stroke((level, level), (place + 0.33, place + 0.67), GUIDE, 0.6) for place, level in enumerate(levels)]
    return Panel("", x, name_axis(["Base", *(name for name, _ in steps), "This row"]), marks)
