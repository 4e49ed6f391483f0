"""The learning curve: would more rows help?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import entropy

from petcore.analysis.forecast import COVERAGE, REACH, Declined, Forecast, forecast
from petcore.analysis.grid import loss, mean, room
from petcore.analysis.sample_size import largest_r_squared, n_parameters, riley_rows
from petcore.analysis.study_evidence import whole
from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell
from petcore.report.chart import GUIDE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import guide, in_sentence, log_axis, metric_label, span
from petcore.report.topics.scope import Scope, focus, scope
from petcore.report.words import counted, listing
from petcore.study.storage.reader import Study

TIMES = (2, 5)
_LITTLE = 0.02  # of the way to a perfect score
_AHEAD = f"Forecast, with its {COVERAGE:.0%} band"


def more_data(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection, gaps=True)
    learner = focus(part, selection)
    grid, legend = part.grid.only(learners=[learner]), part.styles | part.emphasising(learner)
    metric, style = grid.finite(selection.metric), legend[learner]
    rows, scores = mean(grid["n_train"][0, 0]), mean(grid[metric][0, 0])
    table = pd.DataFrame({"kind": "measured", "rows": rows, "score": scores, "low": np.nan, "high": np.nan})
    lines = [_measured(part, name, metric, drawn) for name, drawn in part.emphasising(learner).items()]
    marks: list[Line | Box | Label] = list(lines)
    target = selection.target_score if np.isfinite(selection.target_score or 0) else None
    notes: tuple[str, ...] = (riley_sentence(part), *part.notes)
    try:
        fitted = forecast(grid, metric)
    except Declined as reason:
        answer = [f"No forecast: {reason}."]
        if len(study.fits()) + len(study.failures()) < study.plan.n_fits:
            answer, notes = ["The curves grow as fits finish. A forecast follows once there are enough."], ()
    else:
        answer = [outlook(fitted)] + ([] if target is None else [_rows_needed(fitted, target)])
        ahead, points = (fitted.at(fitted.rows[-1] * times) for times in (np.geomspace(1, 5, 30), np.array(TIMES)))
        table = pd.concat([table, points.assign(kind="forecast")], ignore_index=True)
        legend[_AHEAD] = replace(style, dashes=(3, 2), width=1.2)
        x, y, low, high = ahead.to_numpy().T
        marks.insert(0, Line(np.log10(x), y, replace(legend[_AHEAD], marker=""), _AHEAD, low, high, hollow=True))
        x, y, low, high = points.to_numpy().T
        tips = tuple(f"Forecast for {row.rows:,.0f} rows: {_band(row)}" for _, row in points.iterrows())
        marks.append(Line(np.log10(x), y, replace(style, width=0), _AHEAD, low, high, True, hollow=True, tips=tips))

    x_axis = log_axis("Training rows (log scale)", np.log10(table["rows"]))
    if target is not None:
        marks.insert(0, guide(x_axis.limits, (target, target), "Target"))
        legend["Target"] = GUIDE
    # A far worse learner must not flatten the curve that matters: its last point is kept in sight, if not far off.
    own = span(table[["score", "low", "high"]], [] if target is None else [target], margin=0)
    reach = max(2 * np.ptp(own), 0.15 * room(metric, np.array(np.mean(own))))
    others = np.concatenate([line.y for line in lines])
    y_axis = Axis(metric_label(metric), span(own, others[(others > own[0] - reach) & (others < own[1] + reach)]))
    caption = (
        f"{METRICS[metric].description} Filled markers are measured on {study.plan.design.tested_on}. The dashed line "
        "is a power law through them, carried on to twice and five times the rows; it assumes new rows like the old."
    )
    if beyond := [
        line.series for line in lines if not (abs(line.y - np.mean(y_axis.limits)) < np.ptp(y_axis.limits) / 2).any()
    ]:
        caption += f" Off the scale: {listing(beyond)}."
    return Exhibit(
        f"Learning curve of {learner}: {part.where}",
        tuple(filter(None, (*answer, *notes))),
        caption,
        Chart([Panel("", x_axis, y_axis, marks)], legend=legend),
        Table(table, {"rows": "Training rows", "low": "Band from", "high": "Band to"}),
    )


def _measured(part: Scope, name: str, metric: str, style: Style) -> Line:
    grid = part.grid.only(learners=[name])
    rows, scores = mean(grid["n_train"][0, 0]), mean(grid[metric][0, 0])
    tips = tuple(f"{name}, with {n:,.0f} rows: {format_cell(score)}" for n, score in zip(rows, scores, strict=True))
    links = tuple({"topic": "reliability", "learner": name, "train_percent": size} for size in grid.train_percents)
    return Line(np.log10(rows), np.where(np.isinf(scores), np.nan, scores), style, name, tips=tips, links=links)


def riley_sentence(part: Scope) -> str:
    """The least rows for a regression, with the R² that the best learner reached."""
    data = part.study.dataset(part.grid.datasets[0])
    share, k = float(data.labels.mean()), n_parameters(data)
    trained = whole(part.study).only([data.name], [n for n, each in part.study.learners.items() if not each.is_score])
    if not (k and trained):
        return "No feature varies, so no number of rows would be enough." if not k else ""
    # Against the test rows' own base rate, whose variance is refinement + resolution.
    tested = 0.5 - np.sqrt(max(0.25 - np.nanmean((trained["refinement"] + trained["resolution"])[0, :, -1]), 0))
    gain = entropy([tested, 1 - tested]) - np.log(2) * np.nanmin(mean(trained["cross_entropy_clipped"][0, :, -1]))
    reached = (1 - np.exp(-2 * gain)) / max(largest_r_squared(tested), 1e-12)
    basis = (
        "that the best learner reached on the test rows"
        if reached > 0.02
        else "assumed, since the learners found next to none"
    )
    nagelkerke = min(reached, 0.9) if reached > 0.02 else 0.15
    least = riley_rows(k, share, nagelkerke * largest_r_squared(share)).least
    return (
        f"By Riley's criteria a regression with these {counted(k, 'parameter')} needs at least {least:,} rows (at the "
        f"Nagelkerke R² of {nagelkerke:.2f} {basis}), and the table has {len(data):,}. Trees usually need more."
    )


def outlook(fitted: Forecast) -> str:
    """What more rows would bring, promising no more than the band does."""
    metric, score, rows = in_sentence(fitted.metric), format_cell(fitted.scores[-1]), fitted.rows[-1]
    if fitted.perfect:
        return f"More rows cannot help: with {rows:,.0f} training rows the {metric} is {score}, the best possible."
    if fitted.flat:
        sizes = f"from {fitted.rows[0]:,.0f} training rows to {rows:,.0f}"
        return f"More rows have not helped so far: the {metric} stays near {score} {sizes}."
    twice, five_times = (row for _, row in fitted.at(fitted.rows[-1] * np.array(TIMES)).iterrows())
    helps = any(fitted.helps(times) for times in TIMES)
    most = np.abs(five_times[["low", "high"]] - fitted.scores[-1]).max()
    verdict = "More rows should help." if helps else "It is not clear that more rows would help."
    if most < _LITTLE * room(fitted.metric, fitted.scores[-1]):
        verdict = "More rows would bring little."
    return (
        verdict + f" From {score} with {rows:,.0f} training rows, the "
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
