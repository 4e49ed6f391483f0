"""The table of scores, and how far its metrics agree."""

from typing import Literal

import numpy as np
import pandas as pd

from petcore.analysis.agreement import metric_agreement
from petcore.analysis.comparison import contenders
from petcore.analysis.inference import datasets_needed
from petcore.metrics.registry import METRICS, PAPER_METRICS
from petcore.report.cells import format_cell
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import in_sentence, name_axis
from petcore.report.topics.scope import NothingToShow, Scope, averaged, focus, scope
from petcore.report.words import listing
from petcore.study.storage.reader import Study

_COUNTS = {
    "fits": ("Fits", "How many fits the means rest on."),
    "left_out": ("Left out", "Fits with an undefined score, such as AUC on one class, which its mean leaves out."),
    "no_positive_fits": ("No positive", "Fits that put no row above 0.5. Their precision counts as 0."),
    "fell_back": ("Fell back", "Fits with too few rows to recalibrate as usual."),
}
_SHORT = {"cross_entropy": "CE", "error": "Err", "calibration": "Cal", "refinement": "Ref", "resolution": "Res"}
_AGREES, _OPPOSES = Style("#3d8fd1", "#2f7fc1"), Style("#e07b2e", "#c9661c")


def results(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    grid = part.grid
    undefined = np.any([np.isnan(grid[metric]) for metric in METRICS], axis=0) & (grid.rows >= 0)
    flags = (grid.rows >= 0, undefined, grid["predicted_positives"] == 0, grid["fell_back"] > 0)
    table = pd.DataFrame(
        {"learner": grid.learners}
        | {metric: grid.overall(metric) for metric in METRICS}
        | {column: flag.sum(axis=(0, 2, 3)) for column, flag in zip(_COUNTS, flags, strict=True)}
    )

    marks: dict[tuple[int, str], Literal["best", "tied"]] = {}
    testable = not untestable(part)  # if not, every cell would be marked
    level = {metric: contenders(grid, metric) for metric in METRICS}
    for metric, names in level.items():
        rows = [grid.learners.index(name) for name in names] if len(table) > 1 else []
        for row in rows:
            if abs(table[metric][row] - table[metric][rows[0]]) < 1e-12:
                marks[row, metric] = "best"
            elif testable:
                marks[row, metric] = "tied"

    headers = {name: f"{metric.label} {'↑' if metric.higher_is_better else '↓'}" for name, metric in METRICS.items()}
    hints = {name: metric.description for name, metric in METRICS.items()}
    for column, (header, hint) in _COUNTS.items():
        headers[column], hints[column] = header, hint
    test = "corrected paired t-tests" if part.dataset else "Wilcoxon tests over data sets"
    tied = f", and those that cannot be told from it ({test}, Holm-adjusted, at 5%)" if testable else ""
    return Exhibit(
        f"Scores: {averaged(part)}",
        (lead_sentence(part, "mse", level["mse"]), *part.notes),
        f"The best mean is marked{tied}. ∞ means that some true label was given probability 0.",
        table=Table(table, headers, hints, marks, minor=tuple(_COUNTS)),
    )


def untestable(part: Scope) -> str:
    """Why no difference between these learners could be significant, if that is so."""
    n_learners = len(part.grid.learners)
    needed = datasets_needed(n_learners * (n_learners - 1) // 2)
    if part.dataset is None and len(part.grid.datasets) < needed:
        return f"there are too few data sets to tell whether it is really better ({n_learners} learners need {needed})"
    if part.dataset is not None and part.grid.repeats.max() < 2:
        return "one repeat is too few to tell whether it is really better"
    return ""


def lead_sentence(part: Scope, metric: str, level: list[str]) -> str:
    """Who leads, and who cannot be told from the leader. `level` is the leader, then those."""
    score = format_cell(part.grid.overall(metric)[part.grid.learners.index(level[0])])
    if len(part.grid.learners) == 1:
        return f"The mean {in_sentence(metric)} of {level[0]} is {score}. Add a learner to compare it with."
    lead = f"{level[0]} has the best mean {in_sentence(metric)}, {score}"
    if reason := untestable(part):
        return f"{lead}, but {reason}."
    worse = [name for name in part.grid.learners if name not in level]
    if len(level) == 1:
        return f"{lead}, and is clearly better than {worse[0] if len(worse) == 1 else 'every other learner'}."
    rest = f"; it is clearly better than {listing(worse, 3) if len(worse) < 4 else f'the other {len(worse)}'}"
    return f"{lead}. {listing(level[1:], 5)} cannot be told from it{rest if worse else ''}."


def agreement(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner = focus(part, selection)
    table = metric_agreement(part.grid, learner)
    titles = {"across_learners": "Across learners", "within_learner": f"Across the fits of {learner}"}
    titles = {column: title for column, title in titles.items() if table[column].notna().any()}
    if not titles:
        raise NothingToShow("Rank correlations need three learners, or three fits of one, whose scores differ.")

    answer = []
    for column, title in titles.items():
        with_mse = table[table["metric"] == "mse"].dropna(subset=column).sort_values(column)
        if len(with_mse) > 1 and np.ptp(with_mse[column]) < 0.005:
            answer.append(f"{title}, MSE agrees equally with every other metric ({with_mse[column].iloc[0]:z.2f}).")
        elif len(with_mse) > 1:
            most, least = (
                f"{in_sentence(r.other_metric)} ({r[column]:z.2f})" for _, r in with_mse.iloc[[-1, 0]].iterrows()
            )
            answer.append(f"{title}, MSE agrees most with {most} and least with {least}.")
    caption = "Spearman's rank correlation within each data set, averaged, and signed so that 1 is full agreement."
    if part.grid.finite("cross_entropy") != "cross_entropy":
        caption += " Cross entropy is clipped where it is infinite."
    return Exhibit(
        f"Do the metrics agree? {part.where}",
        (" ".join(answer), *part.notes) if answer else part.notes,
        caption,
        Chart([_heat_map(table, column, title) for column, title in titles.items()], len(titles)),
        Table(table, {"within_learner": f"Within {learner}"}),
    )


def _heat_map(table: pd.DataFrame, column: str, title: str) -> Panel:
    marks: list[Line | Box | Label] = []
    for first, second, value in table[["metric", "other_metric", column]].itertuples(index=False):
        x, y = PAPER_METRICS.index(first), PAPER_METRICS.index(second) - 1
        if not np.isnan(value):
            tip = f"{METRICS[first].label} and {in_sentence(second)}: {value:.3f}"
            style = _AGREES if value > 0 else _OPPOSES
            marks.append(Box((x - 0.48, x + 0.48), (y - 0.47, y + 0.47), style, opacity=0.8 * value**2, tip=tip))
        marks.append(Label(x, y, "–" if np.isnan(value) else f"{value:.2f}".replace("-", "−"), INK))
    across = [_SHORT.get(metric, METRICS[metric].label) for metric in PAPER_METRICS[:-1]]
    down = [METRICS[m].label + (f" ({_SHORT[m]})" if m == "cross_entropy" else "") for m in PAPER_METRICS[1:]]
    return Panel(title, Axis("", (-0.55, len(across) - 0.45), dict(enumerate(across))), name_axis(down), marks)
