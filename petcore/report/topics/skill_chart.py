"""The chart of a summary: how much of the base rate's error each model removes."""

import numpy as np
import pandas as pd

from petcore.report.chart import Axis, Box, Chart, Label, Line, Link, Panel, Style
from petcore.report.topics.axes import dot, guide, name_axis, span, stroke

HEADERS = {
    "learner": "Model",
    "mse": "Brier score",
    "calibration_verdict": "Calibration",
    "among_best": "Not shown to be behind",
    "low": "95% from",
    "high": "95% to",
}
HINTS = {
    "skill": "The share of the error of predicting the base rate that the model removes.",
    "among_best": "Whether it has the best Brier score, or the data cannot settle that it is behind.",
}
CAPTION = (
    "Skill is how much lower the Brier score is than by always predicting the base rate: 0 is no better, and 1 is "
    "perfect. Lines are 95% intervals; open markers are clearly behind the best."
)


def skill_chart(table: pd.DataFrame, rows: list[tuple[str, Style, Link]], title: str) -> Chart:
    names = name_axis([name for name, _, _ in rows])
    marks: list[Line | Box | Label] = [guide((0, 0), names.limits)]
    for (i, row), (name, style, link) in zip(table.iterrows(), rows, strict=True):
        tip = f"{name}: skill {row.skill:.1%}" + ("" if np.isnan(row.low) else f" ({row.low:.1%} to {row.high:.1%})")
        marks.append(stroke((row.low, row.high), (i, i), style, max(1, style.width)))
        marks.append(dot(row.skill, i, style, tip, hollow=not row.among_best, link=link))
    limits = span(0, table[["skill", "low", "high"]], margin=0.03)
    return Chart([Panel(title, Axis("Skill over the base rate (higher is better)", limits), names, marks)])
