"""The learning curve: would more rows help?"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.forecast import COVERAGE, REACH, TIMES, Declined, Forecast, forecast
from petcore.analysis.grid import Grid, loss, mean, room
from petcore.analysis.sample_size import rows_to_develop
from petcore.analysis.study_evidence import evidence_of
from petcore.analysis.verdicts.advice import OUTLOOKS
from petcore.data.dataset import Dataset
from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell, with_interval
from petcore.report.chart import GUIDE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import guide, in_sentence, log_axis, metric_label, span
from petcore.report.topics.scope import Scope, focus, scope
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

_GAINS = ["gain", "gain_low", "gain_high"]


def more_data(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection, gaps=True)
    learner = focus(part, selection)
    grid, legend = part.grid.only(learners=[learner]), part.styles | part.emphasising(learner)
    metric, style = grid.finite(selection.metric), legend[learner]
    rows, scores = mean(grid["n_train"][0, 0]), mean(grid[metric][0, 0])
    table = pd.DataFrame(
        {
            "kind": "measured",
            "rows": rows,
            "score": scores,
        }
    )
    table[["low", "high", *_GAINS]] = np.nan
    lines = [_measured(part, name, metric, drawn) for name, drawn in part.emphasising(learner).items()]
    marks: list[Line | Box | Label] = list(lines)
    target = selection.target_score if np.isfinite(selection.target_score or 0) else None
    notes: tuple[str, ...] = (riley_sentence(study.dataset(part.grid.datasets[0])), *part.notes)
    caption = (
        f"{METRICS[metric].description} Filled markers are measured on {study.plan.design.tested_on}. The dashed line "
        "is a power law through them, carried on to twice and five times the rows; it assumes new rows like the old."
    )
    try:
        fitted = forecast(grid, metric)
    except Declined as reason:
        answer = [f"No forecast: {reason}."]
        if len(study.fits()) + len(study.failures()) < study.plan.n_fits:
            answer, notes = ["The curves grow as fits finish. A forecast follows once there are enough."], ()
    else:
        error = _error_of_the_level(study, grid, fitted)
        answer = [outlook(fitted)] + ([] if target is None else [_rows_needed(fitted, target, error)])
        ahead, points = (
            fitted.at(fitted.rows[-1] * times, error) for times in (np.geomspace(1, 5, 30), np.array(TIMES))
        )
        gains = pd.DataFrame(map(fitted.gain, TIMES), columns=_GAINS)
        table = pd.concat([table, points.assign(kind="forecast").join(gains)], ignore_index=True)
        name = f"Forecast, with {'its' if error else 'a'} {COVERAGE:.0%} band{'' if error else ' for the gain alone'}"
        if error:
            caption += " The band is wider than that of the gain, since another table would move the whole curve."
        legend[name] = replace(style, dashes=(3, 2), width=1.2)
        x, y, low, high = ahead.to_numpy().T
        marks.insert(0, Line(np.log10(x), y, replace(legend[name], marker=""), name, low, high, hollow=True))
        x, y, low, high = points.to_numpy().T
        tips = tuple(f"Forecast for {row.rows:,.0f} rows: {_band(row)}" for _, row in points.iterrows())
        marks.append(Line(np.log10(x), y, replace(style, width=0), name, low, high, True, hollow=True, tips=tips))

    x_axis = log_axis("Training rows (log scale)", np.log10(table["rows"]))
    if target is not None:
        marks.insert(0, guide(x_axis.limits, (target, target), "Target"))
        legend["Target"] = GUIDE
    # A far worse learner must not flatten the curve that matters: its last point is kept in sight, if not far off.
    own = span(table[["score", "low", "high"]], [] if target is None else [target], margin=0)
    reach = max(2 * np.ptp(own), 0.15 * room(metric, np.array(np.mean(own))))
    others = np.concatenate([line.y for line in lines])
    y_axis = Axis(metric_label(metric), span(own, others[(others > own[0] - reach) & (others < own[1] + reach)]))
    if beyond := [
        line.series for line in lines if not (abs(line.y - np.mean(y_axis.limits)) < np.ptp(y_axis.limits) / 2).any()
    ]:
        caption += f" Off the scale: {listing(beyond)}."
    return Exhibit(
        f"Learning curve of {learner}: {part.where}",
        tuple(filter(None, (*answer, *notes))),
        caption,
        Chart([Panel("", x_axis, y_axis, marks)], legend=legend),
        Table(table, {"rows": "Training rows", "low": "Band from", "high": "Band to"}, intervals={"gain": 4}),
    )


def _error_of_the_level(study: Study, grid: Grid, fitted: Forecast) -> float:
    """The standard error of the last measured score; 0 for a metric that has none."""
    last = grid.train_percents[np.nanargmin(np.abs(mean(grid["n_train"][0, 0]) - fitted.rows[-1]))]
    evidence = evidence_of(study, grid.only(train_percents=[last]))
    return float(np.nan_to_num(evidence.estimate(METRICS[fitted.metric], grid.learners[0]).error))


def _measured(part: Scope, name: str, metric: str, style: Style) -> Line:
    grid = part.grid.only(learners=[name])
    rows, scores = mean(grid["n_train"][0, 0]), mean(grid[metric][0, 0])
    tips = tuple(f"{name}, with {n:,.0f} rows: {format_cell(score)}" for n, score in zip(rows, scores, strict=True))
    links = tuple({"topic": "reliability", "learner": name, "train_percent": size} for size in grid.train_percents)
    return Line(np.log10(rows), np.where(np.isinf(scores), np.nan, scores), style, name, tips=tips, links=links)


def riley_sentence(data: Dataset) -> str:
    """The least rows for a regression, as a range, since the table shows only roughly how strong its signal is."""
    if data.classes is not None:
        return ""
    if (needed := rows_to_develop(data)) is None:
        return "No feature varies, so no number of rows would be enough."
    (weakest, strongest), fewest = needed.r_squared, _two_digits(needed.fewest, math.floor)
    if np.isinf(needed.most):
        rows = f"at least {fewest} rows, and perhaps far more"
        basis = f"Its Nagelkerke R² may be anything from 0 to {strongest:.2f}."
    else:
        most = _two_digits(needed.most, math.ceil)
        rows = f"{fewest} to {most} rows"
        basis = f"That is a 95% range, for a Nagelkerke R² of {weakest:.2g} to {strongest:.2g}."
    has = f"{len(data):,}"
    if needed.n_independent < len(data):
        has = f"{counted(needed.n_independent, 'group')}, and the rows of a group may count for as little as one"
    return (
        f"By Riley's criteria a regression with these {counted(needed.n_parameters, 'parameter')} needs {rows}; the "
        f"table has {has}. {basis}".strip()
        + " Trees usually need more."
    )


def _two_digits(rows: float, rounding: Callable[[float], int]) -> str:
    step = 10 ** max(0, len(str(int(rows))) - 2)
    return f"{rounding(rows / step) * step:,}"


def outlook(fitted: Forecast) -> str:
    """What more rows would bring, promising no more than the band does."""
    metric, score, rows = in_sentence(fitted.metric), format_cell(fitted.scores[-1]), fitted.rows[-1]
    _, headline = OUTLOOKS[fitted.status]
    if fitted.perfect:
        return f"{headline}: with {rows:,.0f} training rows the {metric} is {score}, the best possible."
    if fitted.flat:
        sizes = f"from {fitted.rows[0]:,.0f} training rows to {rows:,.0f}"
        return f"{headline}: the {metric} stays near {score} {sizes}."
    twice, five_times = (with_interval(fitted.gain(times), 4) for times in TIMES)
    return (
        f"{headline}. From {score} with {rows:,.0f} training rows, the {metric} is forecast to improve "
        f"by {twice} with twice as many, and by {five_times} with five times. The brackets are {COVERAGE:.0%} bands."
    )


def _band(row: pd.Series) -> str:
    return f"{format_cell(row.score)} ({format_cell(row.low)} to {format_cell(row.high)})"


def _rows_needed(fitted: Forecast, target: float, error: float) -> str:
    met = loss(fitted.metric, fitted.scores - target) <= 0
    if met[-1]:
        return f"The target of {target:g} is already met, first with {fitted.rows[met][0]:,.0f} rows."
    soonest, expected, latest = (float(f"{rows:.2g}") for rows in fitted.rows_for(target, error))
    if np.isinf(expected):
        chance = "" if np.isinf(soonest) else ", though the band does not rule it out"
        return f"The target of {target:g} is not within reach of {REACH} times the rows{chance}."
    upper = "or never" if np.isinf(latest) else f"or as many as {latest:,.0f}"
    return f"The target of {target:g} takes about {expected:,.0f} training rows: perhaps {soonest:,.0f}, {upper}."
