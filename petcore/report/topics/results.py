"""The table of scores."""

import numpy as np
import pandas as pd

from petcore.analysis.comparison import contenders
from petcore.evaluation.registry import METRICS
from petcore.report.exhibit import Exhibit, Mark, Selection, Table
from petcore.report.topics.scope import averaged, scope
from petcore.report.topics.standing import lead_sentence, untestable
from petcore.study.storage.reader import Study

_COUNTS = {
    "fits": ("Fits", "How many fits the means rest on."),
    "left_out": ("Left out", "Fits with an undefined score, such as AUC on one class, which its mean leaves out."),
    "no_positive_fits": ("No positive", "Fits that put no row above 0.5. Their precision counts as 0."),
    "fell_back": ("Fell back", "Fits with too few rows to recalibrate as usual."),
}


def results(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    grid = part.grid
    undefined = np.any([np.isnan(grid[metric]) for metric in METRICS], axis=0) & (grid.rows >= 0)
    flags = (grid.rows >= 0, undefined, grid["predicted_positives"] == 0, grid["fell_back"] > 0)
    table = pd.DataFrame(
        {"learner": grid.learners}
        | {metric: grid.overall(metric) for metric in METRICS}
        | {column: flag.sum(axis=(0, 2, 3)) for column, flag in zip(_COUNTS, flags, strict=True)}
    ).sort_values("mse", kind="stable", ignore_index=True)

    marks: dict[tuple[int, str], Mark] = {}
    for metric in METRICS if len(table) > 1 else ():
        level = contenders(grid, metric, part.fixed_rows)
        best = table.set_index("learner")[metric][level[0]] if level else np.nan
        for row, (name, score) in enumerate(zip(table["learner"], table[metric], strict=True)):
            if abs(score - best) < 1e-12:
                marks[row, metric] = "best"
            elif level and name not in level and not np.isnan(score) and not untestable(part, metric):
                marks[row, metric] = "behind"

    headers = {name: f"{metric.label} {'↑' if metric.higher_is_better else '↓'}" for name, metric in METRICS.items()}
    hints = {name: metric.description for name, metric in METRICS.items()}
    for column, (header, hint) in _COUNTS.items():
        headers[column], hints[column] = header, hint
    return Exhibit(
        f"Scores: {averaged(part)}",
        (lead_sentence(part, "mse"), *part.notes),
        "The best in each column is marked, and so are those clearly behind it (at 5%, Holm-adjusted). The rest are "
        "undecided, which does not make them equal. Cross entropy is the log loss in bits; ∞ means that some true "
        "label was given probability 0.",
        table=Table(table, headers | {"learner": "Model"}, hints, marks, minor=tuple(_COUNTS)),
    )
