"""The reliability diagram."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from petcore.analysis.calibration import judge_calibration
from petcore.analysis.reliability import (
    consistency_band,
    decomposition,
    histogram,
    reliability_bins,
    rows_per_repeat,
)
from petcore.report.chart import GUIDE, INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import UNIT, guide
from petcore.report.topics.calibration import HEADERS, HINTS, calibration_sentence
from petcore.report.topics.scope import focus, scope
from petcore.report.words import amount, counted
from petcore.study.execution.runner import all_cores
from petcore.study.storage.reader import Study

MOST_DRAWN = 300
_MOST_MARKED = 25  # more bins than this get no counts and no line
_BAND = "95% consistency band"
_BIN_HEADERS = {"bin_low": "Bin from", "bin_high": "Bin to", "low": "95% from", "high": "95% to"}


def diagram(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, isotonic = focus(part, selection), selection.binning == "isotonic"
    dataset, size = part.grid.datasets[0], part.grid.train_percents[0]
    binned = partial(reliability_bins, binning=selection.binning, bins=selection.bins, most=MOST_DRAWN)
    with ThreadPoolExecutor(all_cores()) as pool:  # inflating and sorting release the GIL
        counts = dict(zip(part.styles, pool.map(lambda n: study.counts(dataset, n, size), part.styles), strict=True))
        bins = dict(zip(counts, pool.map(binned, counts.values()), strict=True))
    shares = {name: histogram(repeats) for name, repeats in counts.items()}

    x = Axis(f"Predicted probability of ‘{study.descriptions[dataset].schema.positive}’", UNIT)
    y, diagonal, style = Axis("Observed share", UNIT), guide((0, 1), (0, 1)), part.styles[learner]
    legend = dict(part.styles)
    if isotonic:
        at, low, high = consistency_band(counts[learner]).to_numpy().T
        legend[_BAND] = replace(INK, width=0)
        marks = [Line(at, at, legend[_BAND], _BAND, low, high), _steps(learner, bins[learner], style, 1.5)]
    else:
        marks = _in_detail(learner, bins[learner], style)
    tallest = max(table["share"].max() for table in shares.values())
    height = Axis("Share of rows", (0, 1.05 * tallest))
    bars = [
        Box((low + 0.003, high - 0.003), (0, share), style, opacity=0.7, tip=f"{share:.1%} from {low:g} to {high:g}")
        for low, high, share in shares[learner].to_numpy()
    ]
    top, bottom = [Panel(learner, x, y, [diagonal, *marks])], [Panel("", x, height, list(bars))]
    if len(counts) > 1:
        order = sorted(counts, key=lambda name: name == learner)  # the one in focus is drawn last
        draw = _steps if isotonic else _in_outline
        lines = [draw(name, bins[name], part.styles[name], 1.5 if name == learner else 0.7) for name in order]
        outlines = [_outline(name, shares[name], part.styles[name]) for name in order]
        top.append(Panel("All shown learners", x, y, [diagonal, *lines]))
        bottom.append(Panel("", x, height, list(outlines)))

    pooled = counted(len(counts[learner]), "repeat")
    caption = f"Bins pool {pooled}; counts and 95% Wilson intervals are those of one test set."
    if isotonic:
        caption = f"The isotonic (CORP) curve of {pooled} pooled; a calibrated learner's would lie within the band."
    caption += " Below the diagonal, the probabilities are too high."
    if any(table["rows"].sum() < rows_per_repeat(counts[name]) - 1e-6 for name, table in bins.items()):
        caption += f" Of very many bins, {MOST_DRAWN} are shown, evenly spread over the rows."
    parts = pd.DataFrame([{"learner": learner} | decomposition(counts[learner], selection.binning, selection.bins)])
    table = pd.concat(bins, names=["learner"]).reset_index(level=0).reset_index(drop=True)
    return Exhibit(
        f"Reliability: {part.where}",
        (calibration_sentence(learner, judge_calibration(counts[learner], part.grid.test_ratio)),),
        caption,
        Chart(top + bottom, len(top), legend, (3.5, 1)),
        Table(table, _BIN_HEADERS, {"rows": "The mean number of rows per repeat."}),
        detail=Table(parts, HEADERS, HINTS),
    )


def _tips(name: str, bins: pd.DataFrame) -> tuple[str, ...]:
    return tuple(
        f"{name}: {amount(rows)} rows from {start:.3g} to {end:.3g}\n"
        f"Predicted {stated:.3f}, observed {share:.3f} ({low:.3f} to {high:.3f})"
        for start, end, rows, stated, share, low, high in bins.to_numpy().tolist()
    )


def _in_detail(name: str, bins: pd.DataFrame, style: Style) -> list:
    _, _, rows, x, y, low, high = bins.to_numpy().T
    few = len(bins) <= _MOST_MARKED
    sizes = (0.8 if few else 0.4) + np.sqrt(rows / rows.max())
    if not few:  # whiskers only where they say something, or they would fill the panel
        low, high = (np.where(high - low < 0.5, end, np.nan) for end in (low, high))
    style = replace(style, dashes=(), width=1 if few else 0)
    marks: list[Line | Label] = [Line(x, y, style, name, low, high, True, sizes=sizes, tips=_tips(name, bins))]
    placed: list[tuple[float, float]] = []
    for i in np.argsort(-rows, kind="stable") if few else ():
        above = 0.12 if x[i] < 0.04 else 0.035  # in the corner the count would lie on the line
        spots = [at for at in (high[i] + above, low[i] - 0.035) if 0.01 < at < 1.005] or [0.5]
        for at in spots if y[i] >= x[i] else spots[::-1]:
            if all(abs(x[i] - other_x) > 0.09 or abs(at - other_y) > 0.05 for other_x, other_y in placed):
                placed.append((x[i], at))
                align: Literal["left", "center", "right"]
                align = "left" if x[i] < 0.04 else "right" if x[i] > 0.96 else "center"
                marks.append(Label(x[i], at, amount(rows[i]), replace(GUIDE, colour="#59606a"), align))
                break
    return marks


def _in_outline(name: str, bins: pd.DataFrame, style: Style, width: float) -> Line:
    x, y = bins["mean_probability"].to_numpy(), bins["observed_share"].to_numpy()
    style = replace(style, width=width if len(bins) <= _MOST_MARKED else 0)
    links = ({"learner": name},) * len(x)
    return Line(x, y, style, name, sizes=np.full(len(x), 0.7), tips=_tips(name, bins), links=links)


def _steps(name: str, bins: pd.DataFrame, style: Style, width: float) -> Line:
    """Level across each bin, and straight between bins. A curve of one point needs its marker to be seen."""
    x, y = bins[["bin_low", "bin_high"]].to_numpy().ravel(), bins["observed_share"].to_numpy().repeat(2)
    style = replace(style, marker=style.marker if len(bins) < 4 else "", width=width)
    tips = tuple(tip for tip in _tips(name, bins) for _ in range(2))
    return Line(x, y, style, name, tips=tips, links=({"learner": name},) * len(x))


def _outline(name: str, shares: pd.DataFrame, style: Style) -> Line:
    low, high, share = shares.to_numpy().T
    return Line((low + high) / 2, share, replace(style, marker="", width=0.7), name)
