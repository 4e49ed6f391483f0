"""Calibration in figures, and the parts of the Brier score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis import reliability
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import INTERCEPT, SLOPE
from petcore.report.cells import format_cell, with_interval
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import dot, guide, name_axis, span, stroke
from petcore.report.topics.scope import assess, averaged, scope
from petcore.report.topics.validation import measures_table, undefined_sentence
from petcore.study.storage.reader import Study
from petcore.words import listing

HEADERS = {
    "learner": "Model",
    "mse": "Brier score",
    "expected_calibration_error": "ECE",
    "debiased_calibration": "Debiased",
}
HINTS = {
    "mse": "Refinement + calibration + within bins.",
    "refinement": "The error left if each bin predicted its own share of positives.",
    "calibration": "The mean squared gap between what a bin predicts and what happens in it.",
    "within_bins": "What binning hides: the variance of p within bins, less twice its covariance with the outcome.",
    "noise_floor": "The calibration that a perfectly calibrated learner would score on test sets this small.",
    "debiased_calibration": "Calibration less its small-sample bias. Near 0 when calibrated, and may be negative.",
    "expected_calibration_error": "Expected calibration error: the mean absolute gap over the bins.",
}
_PARTS = {
    "refinement": ("Refinement", Style("#b9c4d0", "#66727f")),
    "calibration": ("Calibration", Style("#c8500a", "#ff944d")),
    "within_bins": ("Within bins (leftwards if negative)", Style("#12355b", "#8cc4f7")),
}
_DRAWN = {
    "ici": (ICI, 0, "0 is ideal"),
    "intercept": (INTERCEPT, 0, "← too high · too low →"),
    "slope": (SLOPE, 1, "← extreme · moderate →"),
}


def calibration(study: Study, selection: Selection) -> Exhibit:
    part = assess(study, selection)
    verdicts = {name: part.calibration(name) for name in part.models}
    verdicts = dict(sorted(verdicts.items(), key=lambda each: each[1].figures["ici"].value))
    measures = {column: measure for column, (measure, _, _) in _DRAWN.items()}
    found = {name: {c: each.figures[m.name] for c, m in measures.items()} for name, each in verdicts.items()}
    table, words = measures_table(found, measures), [each.word for each in verdicts.values()]
    parts = pd.DataFrame([reliability.decomposition(part.evidence.repeats(name)) for name in verdicts])
    parts = parts.drop(columns=["mse", "refinement", "within_bins"])

    names, panels = name_axis(list(verdicts)), []
    for column, (measure, ideal, label) in _DRAWN.items():
        marks: list[Line | Box | Label] = [guide((ideal, ideal), names.limits)]
        for i, (name, word) in enumerate(zip(verdicts, words, strict=True)):
            each = found[name][column]
            tip = f"{name}: {with_interval(each, measure.decimals)}, {word}"
            marks.append(stroke((each.low, each.high), (i, i), part.styles[name], 1))
            marks.append(dot(each.value, i, part.styles[name], tip, link={"topic": "reliability", "learner": name}))
        ends = np.array([row[column][:3] for row in found.values()])
        panels.append(
            Panel(measure.label, Axis(label, span(ideal, ends[:, 0], ends.clip(ideal - 2, ideal + 2))), names, marks)
        )

    groups: dict[str, list[str]] = {}
    for name, verdict in verdicts.items():
        groups.setdefault(verdict.headline, []).append(name)
    return Exhibit(
        f"Calibration: {part.where}",
        (" ".join(f"{headline}: {listing(some, 8)}." for headline, some in groups.items()), *part.notes),
        "The gap is the mean distance of the calibration curve from the diagonal, and decides the verdict: a fault is "
        "named only where it is both clear and large enough to matter. Lines are 95% intervals, for each model alone. "
        + undefined_sentence(found, measures),
        Chart(panels, 3),
        replace(
            table,
            frame=table.frame.assign(verdict=words).join(parts),
            headers=HEADERS | table.headers,
            hints=HINTS | table.hints,
            shown=("learner", "verdict", *measures, *parts),
        ),
        verdicts=dict(verdicts),
    )


def decomposition(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    columns = {name: part.grid.overall(name) for name in ("mse", "refinement", "calibration")}
    table = pd.DataFrame({"learner": part.grid.learners} | columns).sort_values("mse", ignore_index=True, kind="stable")
    table["within_bins"] = table["mse"] - table["refinement"] - table["calibration"]

    marks: list[Line | Box | Label] = []
    for i, row in table.iterrows():
        start = 0.0
        for column, (label, style) in _PARTS.items():
            # The remainder may run back over the bar, so it is drawn thinner.
            half, tip = 0.14 if column == "within_bins" else 0.36, f"{row.learner}, {label}: {format_cell(row[column])}"
            marks.append(Box((start, start + row[column]), (i - half, i + half), style, label, tip=tip))
            start += row[column]
        marks.append(replace(stroke((row.mse, row.mse), (i - 0.45, i + 0.45), INK, 1), series="Brier score"))
    x = Axis("Brier score (lower is better)", (0, span(0, table["mse"], table["refinement"] + table["calibration"])[1]))

    worst, sharpest = table.loc[table["calibration"].idxmax()], table.loc[table["refinement"].idxmin()]
    answer = (
        f"Calibration costs {worst.learner} {format_cell(worst.calibration)} of its Brier score of "
        f"{format_cell(worst.mse)}"
    )
    if len(table) > 1:
        answer += f", the most here. {sharpest.learner} has the lowest refinement, {format_cell(sharpest.refinement)}"
    if worst.calibration < 5e-5:
        answer = "Calibration costs no learner anything that shows in four decimals"
    return Exhibit(
        f"Parts of the Brier score: {averaged(part)}",
        (f"{answer}.", *part.notes),
        "The three parts, laid end to end, reach the Brier score. Recalibration can remove the calibration part, "
        "but not the "
        "refinement. Bins are the default ones, in which small test sets show some calibration error by chance.",
        Chart(
            [Panel("", x, name_axis(list(table["learner"])), marks)],
            legend=dict(_PARTS.values()) | {"Brier score": INK},
        ),
        Table(table, HEADERS, HINTS),
    )
