"""How far the metrics agree."""

import numpy as np
import pandas as pd

from petcore.analysis.agreement import metric_agreement
from petcore.evaluation.registry import METRICS, PAPER_METRICS
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.axes import in_sentence, name_axis
from petcore.report.topics.scope import focus, scope
from petcore.study.storage.reader import Study

_SHORT = {
    "mse": "Brier",
    "cross_entropy": "CE",
    "error": "Err",
    "calibration": "Cal",
    "refinement": "Ref",
    "resolution": "Res",
}
_AGREES, _OPPOSES = Style("#3d8fd1", "#2f7fc1"), Style("#e07b2e", "#c9661c")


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
            answer.append(
                f"{title}, the Brier score agrees equally with every other metric ({with_mse[column].iloc[0]:z.2f})."
            )
        elif len(with_mse) > 1:
            most, least = (
                f"{in_sentence(r.other_metric)} ({r[column]:z.2f})" for _, r in with_mse.iloc[[-1, 0]].iterrows()
            )
            answer.append(f"{title}, the Brier score agrees most with {most} and least with {least}.")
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
