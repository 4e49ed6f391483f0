"""The four figures that Van Calster et al. call essential: calibration, ROC, net benefit, and the spread of risk."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from petcore.analysis.reliability import base_rate, histogram, reliability_bins
from petcore.evaluation import thresholds
from petcore.evaluation.binning import merge_close, quantiles
from petcore.logistic.log_odds import logit, sigmoid
from petcore.report.cells import percent
from petcore.report.chart import GUIDE, INK, NEGATIVE, POSITIVE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.sentences import benefit_words, calibration_words
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.report.topics.decisions import roc_panel
from petcore.report.topics.reliability import reliability_panel
from petcore.report.topics.scope import Source, assess

_ALL, _NONE = "Act on all", "Act on none"
_STRATEGIES = {_ALL: replace(INK, width=0.8), _NONE: replace(INK, dashes=(1, 2), width=0.8)}


class _Figure(NamedTuple):
    panel: Panel
    legend: dict[str, Style]
    table: pd.DataFrame
    answer: str
    caption: str


def calibration_curve(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    return _alone("Calibration", part, selection, _calibration(part, part.focus(selection, needs_probabilities=True)))


def decision_curve(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    return _alone(
        "Decision curve",
        part,
        selection,
        _decisions(part, part.focus(selection, needs_probabilities=True), selection.threshold),
    )


def risk_distribution(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    return _alone(
        "Distribution of risk",
        part,
        selection,
        _risks(part, part.focus(selection, needs_probabilities=True), selection.threshold),
    )


def _alone(title: str, part: Assessment, selection: Selection, figure: _Figure) -> Exhibit:
    title, chart = f"{title} of {selection.learner}: {part.where}", Chart([figure.panel], legend=figure.legend)
    return Exhibit(title, (figure.answer, *part.notes), figure.caption, chart, Table(figure.table))


def four_figures(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner = part.focus(selection, needs_probabilities=True)
    calibration = _calibration(part, learner)
    decisions, risks = (make(part, learner, selection.threshold) for make in (_decisions, _risks))
    panels = {
        "Calibration": calibration.panel,
        "ROC curve": roc_panel(part, learner),
        "Decision curve": decisions.panel,
        "Distribution of risk": risks.panel,
    }
    return Exhibit(
        f"Four figures for {learner}: {part.where}",
        (f"{part.calibration(learner).headline}. {decisions.answer}", *part.notes),
        "Calibration: the smooth curve with its 95% band, and tenths of the rows; the diagonal is ideal. Net benefit "
        "counts true positives, less false positives weighed by the threshold's odds. Upright lines mark the "
        "threshold. The last bar of risks also holds any higher ones.",
        Chart([replace(panel, title=title) for title, panel in panels.items()], 2, decisions.legend | risks.legend),
        Table(calibration.table),
    )


def _calibration(part: Assessment, learner: str) -> _Figure:
    """The chosen model, beside any outside scores."""
    own = part.evidence.repeats(learner)
    styles = {name: style for name, style in part.lines(learner).items() if name == learner or name not in part.trained}
    curves = {name: _smooth_curve(part, name) for name in styles}
    bins, curve = reliability_bins(own, "count", 10, worth=part.evidence.worth(learner)), curves[learner]
    panel = reliability_panel(learner, bins, part.styles[learner], part.schema.event, with_counts=False)
    caption = "Points are tenths of the rows, with 95% intervals. Below the diagonal, the probabilities are too high."
    table = bins.rename(columns={"mean_probability": "probability"})[["probability", "observed_share", "low", "high"]]
    if curve is not None:
        top = round_top(max(curve["probability"].max(), curve["observed_share"].max(), bins["observed_share"].max()))
        points = panel.marks[1]
        assert isinstance(points, Line)
        marks: list[Line | Box | Label] = [guide((0, top), (0, top))]
        for name, found in curves.items():
            if found is not None:
                x, y, low, high = found.to_numpy().T
                marks.append(Line(x, y, styles[name], name, *((low, high) if name == learner else (None, None))))
        marks.append(replace(points, style=replace(points.style, width=0), sizes=None, hollow=True))
        panel, table = Panel("", risk_axis(panel.x.label, top), risk_axis(panel.y.label, top), marks), curve
        caption = f"The smooth curve covers the middle 99% of the risks, with its 95% band. {caption}"
    answer = calibration_words(learner, part.calibration(learner))
    return _Figure(panel, styles, table, answer, caption)


def _smooth_curve(part: Assessment, model: str) -> pd.DataFrame | None:
    """Over the middle 99% of the rows, with its 95% band; None if they take few values."""
    curve, reach = part.evidence.curve(model)
    if not curve.is_smooth:
        return None
    first, last = quantiles(curve.counts, (0.005, 0.995))
    start, stop = logit(np.clip([first, last], 1e-4, 1 - 1e-4))
    by_logit = sigmoid(np.linspace(start, stop, 40))
    at = np.union1d(np.linspace(first, last, 60), by_logit.clip(first, last))
    band = {"observed_share": 0, "low": -reach, "high": reach}
    return pd.DataFrame({"probability": at} | {name: curve.at(at, errors) for name, errors in band.items()})


def highest_risk(part: Assessment, learner: str, threshold: float | None) -> float:
    """A round limit that holds 99% of the rows, and the threshold."""
    return round_top(max(quantiles(merge_close(part.evidence.repeats(learner)), [0.99])[0], 1.2 * (threshold or 0)))


def _decisions(part: Assessment, learner: str, threshold: float | None) -> _Figure:
    top, share = highest_risk(part, learner, threshold), base_rate(part.evidence.repeats(learner))
    at = np.arange(1, 101) * top / 100
    at = at[at < 1]
    lines = {name: style for name, style in part.styles.items() if name not in part.evidence.markers} | part.lines(
        learner
    )
    curves = {
        name: thresholds.decision_curve(thresholds.mean_confusion(part.evidence.repeats(name), at), at)
        for name in lines
    }
    curves |= {_ALL: share - (1 - share) * at / (1 - at), _NONE: np.zeros(len(at))}
    styles = _STRATEGIES | part.lines(learner)
    y = Axis("Net benefit (higher is better)", (-0.12 * max(share, 1e-4), 1.05 * max(share, 1e-4)))
    marks: list[Line | Box | Label] = [_upright(threshold, y)]
    for name, style in styles.items():
        tips = tuple(
            f"{name}, acting from {percent(t)}: {value:.4f}" for t, value in zip(at, curves[name], strict=True)
        )
        marks.append(Line(at, curves[name], style, name, tips=tips, links=tuple({"threshold": float(t)} for t in at)))

    answer = benefit_words(learner, part.benefit(learner))
    caption = "Net benefit is true positives per row, less false positives weighed by the threshold's odds."
    table = pd.concat(
        {name: pd.DataFrame({"threshold": at, "net_benefit": v}) for name, v in curves.items()}, names=["learner"]
    )
    table = table.reset_index(level=0).reset_index(drop=True)
    panel = Panel("", risk_axis("Threshold for acting", top), y, marks)
    return _Figure(panel, lines | _STRATEGIES, table, answer, caption)


def _risks(part: Assessment, learner: str, threshold: float | None) -> _Figure:
    own, top = part.evidence.repeats(learner), highest_risk(part, learner, threshold)
    table, pooled = histogram(own, 30, top).drop(columns="share"), merge_close(own)
    positive, negative = part.schema.positive_name, part.schema.negative_name
    sides = {
        f"Outcome: {positive}": (POSITIVE, 1, "share_of_positives"),
        f"Outcome: {negative}": (NEGATIVE, -1, "share_of_negatives"),
    }
    up, down = (max(table[column].max(), 0.05) for _, _, column in sides.values())
    step = 0.5 if up + down > 1.2 else 0.2 if up + down > 0.6 else 0.1 if up + down > 0.25 else 0.05
    ticks = {float(at): f"{abs(at):.0%}" for at in np.arange(-20, 21) * step if -1.08 * down <= at <= 1.08 * up}
    y = Axis("Share of each outcome's rows", (-1.08 * down, 1.08 * up), ticks)
    marks: list[Line | Box | Label] = []
    for name, (style, sign, column) in sides.items():
        for low, high, share in table[["low", "high", column]].to_numpy():
            tip = f"{name}: {share:.1%} of its rows, from {percent(low)} to {percent(high)}"
            marks.append(Box((low + top / 300, high - top / 300), (0, sign * share), style, name, 0.8, tip))
    marks.append(_upright(threshold, y))
    medians = [
        f"{percent(quantiles(pooled._replace(**{other: 0 * rows}), [0.5])[0])} where the outcome is {name}"
        for name, rows, other in ((positive, pooled.positives, "negatives"), (negative, pooled.negatives, "positives"))
        if rows.any()
    ]
    caption = "Each outcome's bars add up to 100%, and the last also holds any higher risks."
    panel = Panel("", risk_axis(f"Predicted probability of {part.schema.event}", top), y, marks)
    legend = {name: style for name, (style, _, _) in sides.items()}
    return _Figure(panel, legend, table, f"The median probability is {', and '.join(medians)}.", caption)


def _upright(threshold: float | None, y: Axis) -> Line:
    return Line(np.full(2, threshold, float), np.array(y.limits), GUIDE)
