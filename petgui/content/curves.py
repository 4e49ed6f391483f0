"""The charts of the Compare step: the learning curves as they grow, and reliability."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from petcore.analysis.forecast import COVERAGE, Declined, forecast
from petcore.analysis.grid import Grid, mean, spread
from petcore.analysis.study_evidence import whole
from petcore.data.weights import base_rate
from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell, percent
from petcore.report.chart import GREY, GUIDE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.style import emphasising, learner_style
from petcore.report.topics.axes import guide, metric_label, risk_axis, round_top, size_axis, span
from petcore.report.words import amount
from petcore.words import counted
from petgui.content.messages import Board, Cell, Column, StudyHandle
from petgui.content.study import opened, scoped, settled, topic
from petgui.content.views import Content

_MOST_FORECAST = 6  # learners; with more, only the chosen one's curve is carried on
_AHEAD = (2, 4)  # times the rows
_HEADERS = {"dataset": "Data set", "train_percent": "Train %", "rows": "Training rows", "sd": "SD of the repeats"}
_HEADERS |= {"low": "Band from", "high": "Band to"}
_NOTE = replace(GUIDE, dashes=())


def learning_curves(handle: StudyHandle, selection: Selection, running: bool) -> Exhibit:
    """Every learner's. Several data sets get a panel each; one alone also gets a forecast, once the run has ended."""
    study, chosen = settled(handle, selection, "Compare", one_dataset=False)
    if not study.plan.design.trains:
        raise NothingToShow("Nothing was trained here, so there is no learning curve. Validate judges these scores.")
    shown = [name for name in study.plan.learners if name not in chosen.hidden or name == chosen.learner]
    datasets = study.plan.datasets if chosen.dataset is None else (chosen.dataset,)
    if not (grid := whole(study).only(datasets, shown)):
        raise NothingToShow("No fit has finished yet. The curves grow here as the study runs.")
    metric, plain = grid.finite(chosen.metric), {name: learner_style(name, study.learners) for name in grid.learners}
    styles, table = emphasising(plain, chosen.learner), _measured(grid, metric)
    caption = f"{METRICS[metric].description} Each point is the mean of the repeats."
    if chosen.dataset is None:
        panels = [_small(name, table[table["dataset"] == name], styles, study.plan.train_percents) for name in datasets]
        columns = len(panels) if len(panels) <= 4 else min(math.ceil(len(panels) / 2), 6 if len(panels) > 12 else 4)
        for first in range(0, len(panels), columns):
            panels[first] = replace(panels[first], y=replace(panels[first].y, label=METRICS[metric].label))
        chart = Chart(panels, columns, plain | styles)
    else:
        if not running:
            carried = shown if len(shown) <= _MOST_FORECAST else [chosen.learner or ""]
            table = pd.concat([table, *_forecasts(grid, metric, carried)], ignore_index=True)
        share = (
            np.nan
            if study.descriptions[chosen.dataset].schema.classes or study.plan.design.evidence != "splits"
            else _base_rate(handle, chosen.dataset)
        )
        panel = _large(table, styles, chosen.learner, metric, share)
        own = table.query("learner == @chosen.learner and kind == 'measured'")
        chart = Chart(
            [panel], legend=plain | styles, pointed=(chosen.learner or "", len(own) - 1) if len(own) else None
        )
        caption += f" The band is one standard deviation of {chosen.learner}'s repeats; in the forecast, a "
        caption += f"{COVERAGE:.0%} band that assumes new rows like the old."
    where = chosen.dataset or counted(len(datasets), "data set")
    return Exhibit(
        f"Learning curves: {where}", (), caption, chart, Table(table, _HEADERS | {"score": METRICS[metric].label})
    )


@lru_cache(maxsize=20)
def _base_rate(handle: StudyHandle, dataset: str) -> float:
    return base_rate(opened(handle).dataset(dataset))


def _measured(grid: Grid, metric: str) -> pd.DataFrame:
    names = pd.MultiIndex.from_product([grid.datasets, grid.learners, grid.train_percents])
    numbers = {"rows": mean(grid["n_train"]), "score": mean(grid[metric]), "sd": spread(grid[metric])}
    table = names.to_frame(index=False, name=["dataset", "learner", "train_percent"]).assign(kind="measured")
    table = table.assign(**{name: values.ravel() for name, values in numbers.items()})
    table = table.assign(low=(table["score"] - table["sd"]).clip(lower=0), high=table["score"] + table["sd"])
    return table[np.isfinite(table["score"])].reset_index(drop=True)


def _forecasts(grid: Grid, metric: str, learners: list[str]) -> list[pd.DataFrame]:
    found = []
    for name in (name for name in learners if name in grid.learners):
        with suppress(Declined):
            fitted = forecast(grid.only(learners=[name]), metric)
            ahead = fitted.at(fitted.rows[-1] * np.array(_AHEAD))
            found.append(ahead.assign(dataset=grid.datasets[0], learner=name, kind="forecast"))
    return found


def _line(own: pd.DataFrame, x: np.ndarray, style: Style) -> Line:
    points = list(own[["dataset", "learner", "train_percent", "rows", "score"]].itertuples(index=False))
    tips = tuple(f"{name}: {format_cell(score)} at {rows:,.0f} rows" for _, name, _, rows, score in points)
    links = tuple(
        {"topic": "reliability", "dataset": dataset, "learner": name, "train_percent": size}
        for dataset, name, size, _, _ in points
    )
    return Line(x, own["score"].to_numpy(), style, points[0].learner, tips=tips, links=links)


def _small(dataset: str, table: pd.DataFrame, styles: dict[str, Style], sizes: tuple[float, ...]) -> Panel:
    curves = dict(list(table.groupby("learner")))
    lines = [_line(curves[n], curves[n]["train_percent"].to_numpy(), styles[n]) for n in styles if n in curves]
    x = replace(size_axis(sizes), label="Rows trained on (%)")
    return Panel(dataset, x, Axis("", span(table["score"]), None if lines else {}), list(lines))


def _large(table: pd.DataFrame, styles: dict[str, Style], chosen: str | None, metric: str, share: float) -> Panel:
    measured, ahead = (dict(list(table[table["kind"] == k].groupby("learner"))) for k in ("measured", "forecast"))
    sizes = np.unique(table.groupby(["kind", table["train_percent"].fillna(table["rows"].round())])["rows"].mean())
    x = Axis("Training rows", span(np.log10(sizes), margin=0.03), {np.log10(rows): f"{rows:,.0f}" for rows in sizes})
    low, high = span(table["score"], table.loc[table["learner"] == chosen, ["low", "high"]], margin=0.08)
    # The chosen learner's value hangs under its last point, and needs room there.
    low = min([low, *(measured[chosen]["score"].tail(1) - (high - low) / 4 if chosen in measured else ())])
    marks: list[Line | Box | Label] = []
    guess = share * (1 - share)
    if metric == "mse" and low < guess < high + (high - low) / 2:
        high = max(high, guess + (high - low) / 8)
        marks.append(replace(guide(x.limits, (guess, guess)), style=replace(GUIDE, dashes=(2, 3))))
        words = f"Guessing {percent(share, 0)} for every row  "
        marks.append(
            Label(
                x.limits[1],
                guess + (high - low) / 22,
                words,
                _NOTE,
                "right",
            )
        )
    if ahead:
        start = np.log10(max(own["rows"].max() for own in measured.values()))
        marks.insert(0, Box((start, x.limits[1]), (low, high), GREY, opacity=0.09))
        marks.append(Label(start, high - (high - low) / 20, "  Forecast", _NOTE, "left"))
    for name, style in ((name, style) for name, style in styles.items() if name in measured):
        own = measured[name]
        lines = [_line(own, np.log10(own["rows"].to_numpy()), style)]
        parts = [own]
        if name in ahead:
            parts.append(
                pd.concat([own.tail(1).assign(low=own["score"].iloc[-1], high=own["score"].iloc[-1]), ahead[name]])
            )
            rows, scores = parts[1][["rows", "score"]].to_numpy().T
            lines.append(Line(np.log10(rows), scores, replace(style, marker="", dashes=(3, 2)), name))
        for line, part in zip(lines, parts, strict=True):
            band = {"low": part["low"].to_numpy(), "high": part["high"].to_numpy(), "whiskers": len(part) == 1}
            marks.append(replace(line, **band) if name == chosen else line)
    return Panel("", x, Axis(metric_label(metric), (low, high)), marks)


def class_shares(handle: StudyHandle, selection: Selection) -> Exhibit:
    """Of the topic's panels, only that of the chosen metric; with the uncorrected curve, where that differs."""
    exhibit = topic(handle, selection, "class-share")
    if exhibit.chart is None:
        return exhibit
    label = METRICS["cross_entropy_clipped" if selection.metric == "cross_entropy" else selection.metric].label
    panel = [panel for panel in exhibit.chart.panels if panel.title.partition(",")[0] == label][-1]
    drawn = {mark.series for mark in panel.marks if isinstance(mark, Line)}
    legend = {name: style for name, style in exhibit.chart.legend.items() if name in drawn}
    panel = replace(panel, title="", y=replace(panel.y, label=f"Gain in {label}"))
    return replace(exhibit, chart=Chart([panel], legend=legend), answer=exhibit.answer[2:])


def reliability(handle: StudyHandle, selection: Selection, in_full: bool) -> Exhibit:
    """The chosen model among the others. A small card has room for two of them: the next best, and the worst."""
    part, chosen = scoped(handle, selection, "Compare", one_dataset=True)
    model, others = chosen.learner or "", [name for name in part.grid.ranked("mse") if name != chosen.learner]
    if not in_full:
        chosen = replace(chosen, hidden=chosen.hidden | set(others[1:-1]), binning="count", bins=6)
    exhibit = topic(handle, chosen, "reliability")
    if exhibit.chart is None or exhibit.table is None:
        return exhibit
    frame, (panel, below) = exhibit.table.frame, exhibit.chart.panels
    bins = dict(list(frame.groupby("learner", sort=False)))
    styles = emphasising({name: part.styles[name] for name in bins}, model)
    top = max(round_top(frame[["mean_probability", "observed_share"]].to_numpy().max()), panel.x.limits[1] / 1.02)
    rivals = [_binned(name, bins[name], style) for name, style in styles.items() if name != model]
    own = panel.marks[1:] if in_full else [_binned(model, bins[model], styles[model])]
    x, y = risk_axis(panel.x.label if in_full else "Predicted", top), risk_axis("Observed", top)
    panel, legend = Panel("", x, y, [guide((0, top), (0, top)), *rivals, *own]), styles | exhibit.chart.legend
    chart = replace(exhibit.chart, panels=[panel, replace(below, x=x)]) if in_full else Chart([panel])
    chart, answer = replace(chart, legend=legend), exhibit.answer * in_full
    return Content(
        exhibit.title,
        answer,
        exhibit.caption,
        chart,
        exhibit.table,
        data=_bins(bins[model]) if in_full else chosen.positive or part.dataset,
    )


def _binned(name: str, bins: pd.DataFrame, style: Style) -> Line:
    x, y = bins[["mean_probability", "observed_share"]].to_numpy().T
    tips = tuple(
        f"{name}\nPredicted {percent(said)}, observed {percent(seen)}" for said, seen in zip(x, y, strict=True)
    )
    return Line(x, y, style if len(bins) <= 25 else replace(style, marker=""), name, tips=tips)


def _ends(low: float, high: float) -> str:
    decimals = int(high - low < 0.02)  # or both ends might read the same
    return f"{percent(low, decimals)} to {percent(high, decimals)}"


def _bins(bins: pd.DataFrame) -> Board:
    rows = [
        [
            Cell(_ends(row.bin_low, row.bin_high), "soft"),
            Cell(amount(row.rows)),
            Cell(percent(row.mean_probability)),
            Cell(percent(row.observed_share), bold=True),
            Cell(f"{percent(row.low, 0)} to {percent(row.high, 0)}", "muted"),
        ]
        for row in bins.itertuples()
    ]
    numbers = (Column(heading, 1, right=True) for heading in ("Rows", "Predicted", "Observed", "95% interval"))
    return Board((Column("Bin", 1), *numbers), rows)
