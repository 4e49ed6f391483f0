"""The reliability diagram."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from petcore.analysis.reliability import (
    consistency_band,
    decomposition,
    histogram,
    reliability_bins,
    rows_per_repeat,
)
from petcore.learners.training import all_cores
from petcore.report.cells import percent
from petcore.report.chart import GUIDE, INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.sentences import calibration_words
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.report.topics.calibration import HEADERS, HINTS
from petcore.report.topics.scope import assess
from petcore.study.storage.reader import Study
from petcore.words import counted

MOST_DRAWN = 300
_MOST_MARKED = 25  # more bins than this get no counts and no line
_BAND = "95% consistency band"
_BIN_HEADERS = {"learner": "Model", "bin_low": "Bin from", "bin_high": "Bin to", "low": "95% from", "high": "95% to"}


def diagram(study: Study, selection: Selection) -> Exhibit:
    part = assess(study, selection)
    learner, isotonic = part.focus(selection), selection.binning == "isotonic"
    worth = part.evidence.worth(learner)
    binned = partial(reliability_bins, binning=selection.binning, bins=selection.bins, most=MOST_DRAWN, worth=worth)
    with ThreadPoolExecutor(all_cores()) as pool:  # inflating and sorting release the GIL
        counts = dict(zip(part.styles, pool.map(part.evidence.repeats, part.styles), strict=True))
        bins = dict(zip(counts, pool.map(binned, counts.values()), strict=True))
    own, style = counts[learner], part.styles[learner]
    panel = reliability_panel(
        learner, bins[learner], style, part.schema.event, with_counts=selection.binning != "count"
    )
    top = panel.x.limits[1] / 1.02

    legend, pooled = {}, counted(len(own), "repeat")
    caption = "Each point is a bin of rows with like probabilities, with its 95% interval."
    caption += f" The shares are taken over {pooled}, and the numbers of rows are per repeat." * (len(own) > 1)
    if isotonic:
        at, low, high = consistency_band(own, worth).to_numpy().T
        legend[_BAND] = replace(INK, width=0)
        panel.marks[1:] = [Line(at, at, legend[_BAND], _BAND, low, high), _steps(learner, bins[learner], style)]
        caption = f"The isotonic (CORP) curve of {pooled} pooled; a calibrated model's would lie within the band."
    caption += " Below the diagonal, the probabilities are too high."
    if bins[learner]["rows"].sum() < rows_per_repeat(own) - 1e-6:
        caption += f" Of very many bins, {MOST_DRAWN} are shown, evenly spread over the rows."
    shares = histogram(own, 40, top)
    bars = [
        Box((low + top / 400, high - top / 400), (0, share), style, opacity=0.7, tip=f"{share:.1%} of the rows")
        for low, high, share in shares[["low", "high", "share"]].to_numpy()
    ]
    below = Panel("", panel.x, Axis("Rows", (0, 1.05 * shares["share"].max()), {0: ""}), list(bars))
    parts = pd.DataFrame([{"learner": learner} | decomposition(own, selection.binning, selection.bins)])
    table = pd.concat(bins, names=["learner"]).reset_index(level=0).reset_index(drop=True)
    return Exhibit(
        f"Reliability of {learner}: {part.where}",
        (calibration_words(learner, part.calibration(learner)),),
        caption,
        Chart([panel, below], 1, legend, (4.5, 1)),
        Table(table, _BIN_HEADERS, {"rows": "The mean number of rows per repeat."}),
        detail=Table(parts, HEADERS, HINTS) if selection.binning != "count" else None,
    )


def reliability_panel(name: str, bins: pd.DataFrame, style: Style, event: str, *, with_counts: bool) -> Panel:
    """The diagonal, then the bins, on axes that fit them."""
    top = round_top(max(bins["mean_probability"].max(), bins["observed_share"].max()) * 1.12)
    marks: list[Line | Box | Label] = [guide((0, top), (0, top)), _points(name, bins, style)]
    if with_counts and len(bins) <= _MOST_MARKED:
        marks += _counts(bins, top)
    return Panel("", risk_axis(f"Predicted probability of {event}", top), risk_axis("Observed share", top), marks)


def _tips(name: str, bins: pd.DataFrame) -> tuple[str, ...]:
    return tuple(
        f"{name}: {counted(_whole(rows), 'row')} from {percent(start)} to {percent(end)}\n"
        f"Predicted {percent(stated)}, observed {percent(share)} ({percent(low)} to {percent(high)})"
        for start, end, rows, stated, share, low, high in bins.to_numpy().tolist()
    )


def _whole(rows: float) -> int:
    return max(1, round(rows))


def _points(name: str, bins: pd.DataFrame, style: Style) -> Line:
    _, _, rows, x, y, low, high = bins.to_numpy().T
    few = len(bins) <= _MOST_MARKED
    sizes = (0.6 if few else 0.4) + np.sqrt(rows / rows.max())
    if not few:  # whiskers only where they say something, or they would fill the panel
        low, high = (np.where(high - low < 0.5, end, np.nan) for end in (low, high))
    style = replace(style, dashes=(), width=1 if few else 0)
    return Line(x, y, style, name, low, high, whiskers=True, sizes=sizes, tips=_tips(name, bins))


def _counts(bins: pd.DataFrame, top: float) -> list[Label]:
    """Each bin's rows beside its whisker, the fullest first, where there is room."""
    rows, (x, y, low, high) = bins["rows"].to_numpy(), bins.to_numpy()[:, 3:].T / top
    placed: dict[tuple[float, float], Label] = {}
    for i in np.argsort(-rows, kind="stable"):
        above = 0.12 if x[i] < 0.04 else 0.035  # in the corner the count would lie on the line
        spots = [at for at in (high[i] + above, low[i] - 0.035) if 0.01 < at < 1.005] or [0.5]
        for at in spots if y[i] >= x[i] else spots[::-1]:
            if all(abs(x[i] - other_x) > 0.09 or abs(at - other_y) > 0.05 for other_x, other_y in placed):
                align: Literal["left", "center", "right"]
                align = "left" if x[i] < 0.04 else "right" if x[i] > 0.96 else "center"
                text, grey = f"{_whole(rows[i]):,}", replace(GUIDE, colour="#59606a")
                placed[x[i], at] = Label(x[i] * top, at * top, text, grey, align)
                break
    return list(placed.values())


def _steps(name: str, bins: pd.DataFrame, style: Style) -> Line:
    """Level across each bin, and straight between bins. A curve of one point needs its marker to be seen."""
    x, y = bins[["bin_low", "bin_high"]].to_numpy().ravel(), bins["observed_share"].to_numpy().repeat(2)
    style = replace(style, marker=style.marker if len(bins) < 4 else "", dashes=(), width=1.5)
    return Line(x, y, style, name, tips=tuple(tip for tip in _tips(name, bins) for _ in range(2)))
