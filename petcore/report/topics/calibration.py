"""Calibration in figures, and the parts of the Brier score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis import reliability
from petcore.analysis.calibration import CANNOT_TELL, WELL_CALIBRATED, Calibration, judge_calibration
from petcore.analysis.reliability import overconfidence
from petcore.report.cells import format_cell, percent, with_interval
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import dot, guide, name_axis, span, stroke
from petcore.report.topics.scope import averaged, scope
from petcore.report.words import listing
from petcore.study.storage.reader import Study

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
    "slope": "Of the outcome on logit p. Below 1 the probabilities are too extreme, above 1 too timid.",
    "intercept": "With the slope held at 1. Below 0 the probabilities are too high, above 0 too low.",
}
_PARTS = {
    "refinement": ("Refinement", Style("#b9c4d0", "#66727f")),
    "calibration": ("Calibration", Style("#c8500a", "#ff944d")),
    "within_bins": ("Within bins (leftwards if negative)", Style("#12355b", "#8cc4f7")),
}
_LINE = {"intercept": 2, "slope": 2}


def calibration_sentence(learner: str, found: Calibration) -> str:
    verdict = "not clearly miscalibrated" if found.verdict == CANNOT_TELL else found.verdict
    if found.constant:
        return (
            f"{learner} gives every row the same probability, {percent(found.mean_probability)}, and "
            f"{percent(found.observed_share)} of the rows are positive. That is {verdict}. It tells no rows apart."
        )
    text = f"The probabilities of {learner} are {verdict}"
    if found.verdict == WELL_CALIBRATED and (found.intercept.excludes(0) or found.slope.excludes(1)):
        text += ", but for a departure too small to matter"
    text += f". They average {percent(found.mean_probability)}, and {percent(found.observed_share)} of the rows are"
    if np.isnan(found.intercept.value):
        return f"{text} positive; with one class there is no calibration line."
    if np.isnan(found.slope.value):
        return f"{text} positive. They separate the two classes completely, so there is no calibration slope."
    return (
        f"{text} positive. The calibration intercept is {with_interval(found.intercept, 2)} and the slope "
        f"{with_interval(found.slope, 2)}, where 0 and 1 are ideal."
    ) + (" For these two, probabilities of exactly 0 or 1 were moved just inside." if found.was_clipped else "")


def calibration(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    rows, clipped = [], []
    for name in part.grid.ranked("calibration"):
        repeats = part.counts(name)
        found, gap = judge_calibration(part.evidence, name), overconfidence(repeats, part.grid.test_ratio)
        rows.append(
            {"learner": name}
            | reliability.decomposition(repeats)
            | {"slope": found.slope.value, "intercept": found.intercept.value}
            | {"overconfidence": float(gap.mean), "low": float(gap.low), "high": float(gap.high)}
            | {"verdict": found.verdict, "slope_low": found.slope.low, "slope_high": found.slope.high}
            | {"intercept_low": found.intercept.low, "intercept_high": found.intercept.high}
        )
        clipped += [name] if found.was_clipped else []
    table = pd.DataFrame(rows).drop(columns=["mse", "refinement", "within_bins"])

    names = name_axis(list(table["learner"]))
    panels = []
    for column, ideal, ends in (("intercept", 0, "too high · too low"), ("slope", 1, "too extreme · too timid")):
        marks: list[Line | Box | Label] = [guide((ideal, ideal), names.limits)]
        intervals = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
        for i, (name, verdict, found) in enumerate(zip(table["learner"], table["verdict"], intervals, strict=True)):
            tip = f"{name}: {column} {with_interval(found.tolist(), 2)}, {verdict}"
            marks.append(stroke(found[1:], (i, i), part.styles[name], 1))
            marks.append(dot(found[0], i, part.styles[name], tip, link={"topic": "reliability", "learner": name}))
        x = Axis(f"← {ends} →", span(ideal, intervals[:, 0], intervals.clip(ideal - 2, ideal + 2)))
        panels.append(Panel(f"Calibration {column}", x, names, marks))

    groups = {verdict: list(group) for verdict, group in table.groupby("verdict")["learner"]}
    answer = [f"{verdict.capitalize()}: {listing(groups[verdict], 8)}." for verdict in sorted(groups, reverse=True)]
    caption = (
        "A calibrated learner has an intercept of 0 and a slope of 1. Lines are 95% intervals, for each learner alone. "
        "A fault is named only where it is both clear and large enough to matter."
    )
    if clipped:
        caption += f" Probabilities of exactly 0 or 1 were moved just inside, for {listing(clipped)}."
    return Exhibit(
        f"Calibration: {part.where}",
        (" ".join(answer), *part.notes),
        caption,
        Chart(panels, 2),
        Table(table, HEADERS, HINTS, shown=("learner", "verdict", *_LINE, *table.columns[1:5]), intervals=_LINE),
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
