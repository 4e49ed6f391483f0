"""Would more data help?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.forecast import COVERAGE, REACH, Declined, Forecast, forecast
from petcore.analysis.grid import loss, mean
from petcore.report.cells import format_cell
from petcore.report.chart import GUIDE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import guide, in_sentence, log_axis, metric_label, span
from petcore.report.topics.scope import focus, scope
from petcore.study.storage.reader import Study

TIMES = (2, 5)
_AHEAD = f"Forecast, with its {COVERAGE:.0%} band"


def more_data(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection, gaps=True)
    learner = focus(part, selection)
    grid, style = part.grid.only(learners=[learner]), part.styles[learner]
    metric = grid.finite(selection.metric)
    rows, scores = mean(grid["n_train"][0, 0]), mean(grid[metric][0, 0])
    table = pd.DataFrame({"kind": "measured", "rows": rows, "score": scores, "low": np.nan, "high": np.nan})
    tips = tuple(f"Measured with {n:,.0f} rows: {format_cell(score)}" for n, score in zip(rows, scores, strict=True))
    marks: list[Line | Box | Label] = [Line(np.log10(rows), scores, replace(style, dashes=()), learner, tips=tips)]
    legend = {learner: replace(style, dashes=())}
    target = selection.target_score if np.isfinite(selection.target_score or 0) else None
    try:
        fitted = forecast(grid, metric)
    except Declined as reason:
        answer = [f"No forecast: {reason}."]
    else:
        answer = [outlook(fitted)] + ([] if target is None else [_rows_needed(fitted, target)])
        ahead, points = (fitted.at(fitted.rows[-1] * times) for times in (np.geomspace(1, 5, 30), np.array(TIMES)))
        table = pd.concat([table, points.assign(kind="forecast")], ignore_index=True)
        legend[_AHEAD] = replace(style, dashes=(3, 2))
        x, y, low, high = ahead.to_numpy().T
        marks.insert(0, Line(np.log10(x), y, replace(legend[_AHEAD], marker=""), _AHEAD, low, high, hollow=True))
        x, y, low, high = points.to_numpy().T
        tips = tuple(f"Forecast for {row.rows:,.0f} rows: {_band(row)}" for _, row in points.iterrows())
        marks.append(Line(np.log10(x), y, replace(style, width=0), _AHEAD, low, high, True, hollow=True, tips=tips))

    x_axis = log_axis("Training rows (log scale)", np.log10(table["rows"]))
    if target is not None:
        marks.insert(0, guide(x_axis.limits, (target, target), "Target"))
        legend["Target"] = GUIDE
    y_axis = Axis(metric_label(metric), span(table[["score", "low", "high"]], [] if target is None else [target]))
    return Exhibit(
        f"Would more data help {learner}? {part.where}",
        tuple(answer),
        "Filled markers are measured. The dashed line is a power law through them, carried on to twice and five times "
        "the rows; it assumes that new rows are like the old.",
        Chart([Panel("", x_axis, y_axis, marks)], legend=legend),
        Table(table, {"rows": "Training rows", "low": "Band from", "high": "Band to"}),
    )


def outlook(fitted: Forecast) -> str:
    """What more rows would bring, promising no more than the band does."""
    metric, score, rows = in_sentence(fitted.metric), format_cell(fitted.scores[-1]), fitted.rows[-1]
    if fitted.perfect:
        return f"More data cannot help: with {rows:,.0f} training rows the {metric} is {score}, the best possible."
    if fitted.flat:
        sizes = f"from {fitted.rows[0]:,.0f} training rows to {rows:,.0f}"
        return f"More data has not helped so far: the {metric} stays near {score} {sizes}."
    twice, five_times = (row for _, row in fitted.at(fitted.rows[-1] * np.array(TIMES)).iterrows())
    helps = any(fitted.helps(times) for times in TIMES)
    return (
        ("More data should help." if helps else "It is not clear that more data would help.")
        + f" From {score} with {rows:,.0f} training rows, the "
        f"{metric} is forecast at {_band(twice)} with twice as many, and {_band(five_times)} with "
        "five times."
    )


def _band(row: pd.Series) -> str:
    return f"{format_cell(row.score)} ({format_cell(row.low)} to {format_cell(row.high)})"


def _rows_needed(fitted: Forecast, target: float) -> str:
    met = loss(fitted.metric, fitted.scores - target) <= 0
    if met[-1]:
        return f"The target of {target:g} is already met, first with {fitted.rows[met][0]:,.0f} rows."
    soonest, expected, latest = (float(f"{rows:.2g}") for rows in fitted.rows_for(target))
    if np.isinf(expected):
        chance = "" if np.isinf(soonest) else ", though the band does not rule it out"
        return f"The target of {target:g} is not within reach of {REACH} times the rows{chance}."
    upper = "or never" if np.isinf(latest) else f"or as many as {latest:,.0f}"
    return f"The target of {target:g} takes about {expected:,.0f} training rows: perhaps {soonest:,.0f}, {upper}."
