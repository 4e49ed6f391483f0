"""The four figures that Van Calster et al. call essential: calibration, ROC, net benefit, and the spread of risk."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from petcore.analysis import net_benefit
from petcore.analysis.calibration import judge_calibration, smooth_curve
from petcore.analysis.measures import INTERCEPT, clipped
from petcore.analysis.reliability import base_rate, histogram, merge_close, quantiles, reliability_bins
from petcore.report.cells import percent
from petcore.report.chart import GUIDE, INK, NEGATIVE, POSITIVE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.report.topics.calibration import calibration_sentence
from petcore.report.topics.decisions import plain_lines, roc_panel
from petcore.report.topics.reliability import reliability_panel
from petcore.report.topics.scope import Scope, focus, scope
from petcore.study.storage.reader import Study

_ALL, _NONE = "Act on all", "Act on none"
_STRATEGIES = {_ALL: replace(INK, width=0.8), _NONE: replace(INK, dashes=(1, 2), width=0.8)}


class _Figure(NamedTuple):
    panel: Panel
    legend: dict[str, Style]
    table: pd.DataFrame
    answer: str
    caption: str


def calibration_curve(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    return _alone("Calibration", part, selection, _calibration(part, focus(part, selection)))


def decision_curve(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    return _alone("Decision curve", part, selection, _decisions(part, focus(part, selection), selection.threshold))


def risk_distribution(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    return _alone("Distribution of risk", part, selection, _risks(part, focus(part, selection), selection.threshold))


def _alone(title: str, part: Scope, selection: Selection, figure: _Figure) -> Exhibit:
    title, chart = f"{title} of {selection.learner}: {part.where}", Chart([figure.panel], legend=figure.legend)
    return Exhibit(title, (figure.answer, *part.notes), figure.caption, chart, Table(figure.table))


def four_figures(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner = focus(part, selection)
    calibration = _calibration(part, learner)
    decisions, risks = (make(part, learner, selection.threshold) for make in (_decisions, _risks))
    panels = {
        "Calibration": calibration.panel,
        "ROC curve": roc_panel(part, learner),
        "Decision curve": decisions.panel,
        "Distribution of risk": risks.panel,
    }
    verdict = judge_calibration(part.evidence, learner).verdict.replace("cannot tell", "not clearly miscalibrated")
    return Exhibit(
        f"Four figures for {learner}: {part.where}",
        (f"The probabilities of {learner} are {verdict}. {decisions.answer}", *part.notes),
        "Calibration: the smooth curve with its 95% band, and tenths of the rows; the diagonal is ideal. Net benefit "
        "counts true positives, less false positives weighed by the threshold's odds. Upright lines mark the "
        "threshold. The last bar of risks also holds any higher ones.",
        Chart([replace(panel, title=title) for title, panel in panels.items()], 2, decisions.legend | risks.legend),
        Table(calibration.table),
    )


def _calibration(part: Scope, learner: str) -> _Figure:
    """The chosen model, beside any outside scores."""
    own, rows = part.counts(learner), part.fixed_rows
    widen = 1.0
    if rows is not None and rows.is_clustered:  # by as much as the clusters widen the intercept's interval
        alone = replace(rows, groups=None, sites=None)
        errors = [each.estimate(clipped(INTERCEPT), learner).error for each in (rows, alone)]
        widen = float(np.fmax(1, errors[0] / errors[1]))
    styles = {n: s for n, s in plain_lines(part, learner).items() if n == learner or part.study.learners[n].is_score}
    curves = {name: smooth_curve(own if name == learner else part.counts(name), widen) for name in styles}
    bins, curve = reliability_bins(own, "count", 10), curves[learner]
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
    answer = calibration_sentence(learner, judge_calibration(part.evidence, learner))
    return _Figure(panel, styles, table, answer, caption)


def highest_risk(part: Scope, learner: str, threshold: float | None) -> float:
    """A round limit that holds 99% of the rows, and the threshold."""
    return round_top(max(quantiles(merge_close(part.counts(learner)), [0.99])[0], 1.2 * (threshold or 0)))


def _decisions(part: Scope, learner: str, threshold: float | None) -> _Figure:
    top, share = highest_risk(part, learner, threshold), base_rate(part.counts(learner))
    at = np.arange(1, 101) * top / 100
    at = at[at < 1]
    curves = {name: net_benefit.decision_curve(part.counts(name), at) for name in part.styles}
    curves |= {_ALL: share - (1 - share) * at / (1 - at), _NONE: np.zeros(len(at))}
    styles = _STRATEGIES | plain_lines(part, learner)
    y = Axis("Net benefit (higher is better)", (-0.12 * max(share, 1e-4), 1.05 * max(share, 1e-4)))
    marks: list[Line | Box | Label] = [_upright(threshold, y)]
    for name, style in styles.items():
        tips = tuple(
            f"{name}, acting from {percent(t)}: {value:.4f}" for t, value in zip(at, curves[name], strict=True)
        )
        marks.append(Line(at, curves[name], style, name, tips=tips, links=tuple({"threshold": float(t)} for t in at)))

    # The longest run of thresholds at which it gains a hundredth of the positives over both plain strategies.
    gains = curves[learner] - np.maximum(curves[_ALL], 0) > 0.01 * min(share, 1 - share)
    runs = np.flatnonzero(np.diff(gains, prepend=False, append=False)).reshape(-1, 2)
    answer = f"At no threshold is acting on {learner} better than both acting on all rows and acting on none."
    if len(runs):
        first, end = runs[np.argmax(runs[:, 1] - runs[:, 0])]
        span = (
            f"from {percent(at[first], 0)} to {percent(at[end - 1], 0)}"
            if end - first > 1
            else f"near {percent(at[first], 0)}"
        )
        span += " and perhaps beyond" if end == len(at) and top < 1 else ""
        answer = f"Acting on {learner} beats acting on all rows, and on none, at thresholds {span}."
    caption = "Net benefit is true positives per row, less false positives weighed by the threshold's odds."
    table = pd.concat(
        {name: pd.DataFrame({"threshold": at, "net_benefit": v}) for name, v in curves.items()}, names=["learner"]
    )
    table = table.reset_index(level=0).reset_index(drop=True)
    panel = Panel("", risk_axis("Threshold for acting", top), y, marks)
    return _Figure(panel, part.styles | plain_lines(part, learner) | _STRATEGIES, table, answer, caption)


def _risks(part: Scope, learner: str, threshold: float | None) -> _Figure:
    own, top = part.counts(learner), highest_risk(part, learner, threshold)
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
