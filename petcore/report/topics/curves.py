"""Scores, tree size and fit time against training size."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.curves import learning_curves
from petcore.analysis.grid import loss, mean
from petcore.evaluation.registry import METRICS, PAPER_METRICS
from petcore.report.cells import format_cell
from petcore.report.chart import INK, Axis, Chart, Line, Panel
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import in_sentence, log_axis, metric_label, size_axis, span
from petcore.report.topics.scope import Scope, scope
from petcore.report.words import amount
from petcore.study.storage.reader import Study

CLIPPED = "Cross entropy clipped (the exact mean is ∞)"
_BANDS = "Bands are the mean ± one standard deviation of the repeats: their spread, not a confidence interval."
_GROWTH = {
    "leaves": "Leaves",
    "seconds": "Seconds to fit",
    "unreached_share": "CFT weight on leaves not reached",
}


def curves(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection, gaps=True)
    chosen = selection.learner if part.dataset else None  # overall, as in the paper, no learner stands out
    exhibit = metric_curves(part, PAPER_METRICS, bands=selection.bands, chosen=chosen)
    return replace(exhibit, answer=(trend(part, "mse"), *exhibit.answer))


def trend(part: Scope, metric: str) -> str:
    sizes, scores = part.grid.train_percents, mean(mean(part.grid[metric]), axis=0)
    best = int(np.argmin(np.nan_to_num(loss(metric, scores[:, -1]), nan=np.inf)))
    first, last = (format_cell(scores[best, end]) for end in (0, -1))
    text = f"Trained on {sizes[-1]:g}%, {part.grid.learners[best]} has the best {in_sentence(metric)}, {last}"
    return f"{text}; on {sizes[0]:g}% it had {first}." if first and sizes[1:] else f"{text}."


def metric_curves(part: Scope, metrics: Sequence[str], *, bands: bool, chosen: str | None = None) -> Exhibit:
    columns = [*metrics, "cross_entropy_clipped"] if "cross_entropy" in metrics else list(metrics)
    table = learning_curves(part.grid, columns)
    part = replace(part, styles=part.styles | part.emphasising(chosen))
    panels, legend = [], dict(part.styles)
    for metric in metrics:
        lines = _lines(part, table, metric, METRICS[metric].label, bands=bands)
        if metric == "cross_entropy" and np.isinf(table[metric]).any():
            # A curve is clipped along its whole length, so that it never mixes two measures.
            clipped = _lines(part, table, "cross_entropy_clipped", "∞ exactly; clipped", bands=bands)
            infinite = set(table["learner"][np.isinf(table[metric])])
            pairs = zip(lines, clipped, strict=True)
            lines = [replace(other, hollow=True) if line.series in infinite else line for line, other in pairs]
            legend[CLIPPED] = replace(INK, marker="o", width=0)
            lines.append(Line(np.array([np.nan]), np.array([np.nan]), legend[CLIPPED], CLIPPED, hollow=True))
        if chosen in part.styles:  # on top, and alone with its band
            lines = [line if line.series == chosen else replace(line, low=None, high=None) for line in lines]
            lines.sort(key=lambda line: line.series == chosen)
        panels.append(Panel(metric_label(metric), size_axis(part.grid.train_percents), _axis(lines), list(lines)))

    caption = "Means over repeats" + (
        "." if part.dataset else ", then over data sets, each with its own positive class."
    )
    if bands:
        caption += f" {_BANDS}"
    headers = {column: METRICS[column].label for column in columns}
    headers |= {f"{column}_sd": f"{label} SD" for column, label in headers.items()}
    chart = Chart(panels, min(3, len(panels)), legend)
    return Exhibit(f"Learning curves: {part.where}", part.notes, caption, chart, Table(table, headers))


def growth(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection, gaps=True)
    table = learning_curves(part.grid, list(_GROWTH))
    panels = []
    for column, label in _GROWTH.items():
        lines = _lines(part, table, column, label, bands=selection.bands)
        if column == "unreached_share":
            y = _axis(lines, "Share of all weight")
        else:
            lines = [_logarithmic(line) for line in lines]
            y = log_axis(f"{label} (log scale)", [line.y for line in lines])
        if drawn := [line for line in lines if np.isfinite(line.y).any()]:
            panels.append(Panel(label, size_axis(part.grid.train_percents), y, list(drawn)))

    answer = []
    cfts = table.dropna(subset=["unreached_share", "leaves"])
    cfts = cfts[cfts["leaves"] > 1]
    if len(cfts):
        name = cfts["learner"][cfts["unreached_share"].idxmax()]
        first, last = (cfts[cfts["learner"] == name].iloc[end] for end in (0, -1))
        text = (
            f"Trained on {last.train_percent:g}%, {name} has {amount(last.leaves)} leaves, and takes "
            f"{last.unreached_share:.0%} of a row's weight from leaves that the row does not reach"
        )
        earlier = f"; on {first.train_percent:g}%, {amount(first.leaves)} and {first.unreached_share:.0%}"
        answer.append(text + (earlier if first.train_percent < last.train_percent else "") + ".")
    caption = "Means over repeats. Times depend on the computer, and on what else it was doing."
    chart = Chart(panels, len(panels), part.styles) if panels else None
    headers = _GROWTH | {f"{column}_sd": f"{label} SD" for column, label in _GROWTH.items()}
    return Exhibit(f"Size and time: {part.where}", (*answer, *part.notes), caption, chart, Table(table, headers))


def _lines(part: Scope, table: pd.DataFrame, column: str, label: str, *, bands: bool) -> list[Line]:
    sizes = part.grid.train_percents
    means, deviations, repeats = (
        table[name].to_numpy().reshape(-1, len(sizes)) for name in (column, f"{column}_sd", "repeats")
    )
    means = np.where(np.isinf(means), np.nan, means)
    ceiling = METRICS[column].ceiling if column in METRICS else 1 if column == "unreached_share" else np.inf
    opens = {"topic": "reliability"} | ({"dataset": part.dataset} if part.dataset else {})
    lines = []
    for (name, style), y, deviation, n in zip(part.styles.items(), means, deviations, repeats, strict=True):
        tips = tuple(
            f"{name}, trained on {size:g}%\n{label}: {format_cell(value)}"
            + (f" ± {format_cell(sd)} over {count} repeats" if sd >= 0 else "")
            for size, value, sd, count in zip(sizes, y.tolist(), deviation.tolist(), n.tolist(), strict=True)
        )
        links = tuple(opens | {"learner": name, "train_percent": size} for size in sizes)
        low, high = (np.maximum(y - deviation, 0), np.minimum(y + deviation, ceiling)) if bands else (None, None)
        lines.append(Line(np.array(sizes), y, style, name, low, high, whiskers=len(sizes) == 1, tips=tips, links=links))
    return lines


def _axis(lines: list[Line], label: str = "") -> Axis:
    return Axis(label, span(*(part for line in lines for part in (line.y, line.low, line.high) if part is not None)))


def _logarithmic(line: Line) -> Line:
    def log(values: np.ndarray) -> np.ndarray:
        return np.log10(np.where(values > 0, values, np.nan))

    if line.low is None or line.high is None:
        return replace(line, y=log(line.y))
    return replace(line, y=log(line.y), low=log(line.low), high=log(line.high))
