"""The Validate step: internal and external measures side by side, the threshold's counts, and the four figures."""

from dataclasses import replace

import numpy as np

from petcore.analysis.inference import Interval
from petcore.analysis.reliability import base_rate
from petcore.analysis.verdicts.benefit import benefit_at
from petcore.analysis.verdicts.ranking import WELL
from petcore.analysis.verdicts.verdict import Verdict
from petcore.evaluation.accuracy import BRIER
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.ranking import AUC
from petcore.evaluation.thresholds import mean_confusion, net_benefit, shares_at
from petcore.report.cells import fixed, percent
from petcore.report.chart import GREY, Box, Chart, Label, Line
from petcore.report.exhibit import Exhibit, NothingToShow, Selection
from petcore.report.topics.findings import findings
from petcore.report.topics.scope import Scope, focus
from petcore.report.topics.validation import measures_table
from petcore.report.weighting import allowed_for
from petgui.content.compare import ends, in_percent, spans
from petgui.content.messages import Badge, Board, Cell, Column, Flagged, Headline, StudyHandle
from petgui.content.remedy import remedy
from petgui.content.study import scoped, topic
from petgui.content.views import Content

_RANKINGS = {"good": "Beats chance", "poor": "Backwards", "unclear": "Unclear", "undefined": "Unknown"}
_BENEFITS = {"good": "Worth it", "poor": "Harmful", "unclear": "Unclear", "undefined": "Unknown"}
_CALIBRATIONS = {"good": "Calibrated", "poor": "Miscalibrated", "unclear": "Unclear", "undefined": "Unknown"}
_SCALES = {AUC: (0.5, 1), ICI: (0, 0.1), SLOPE: (0.5, 1.5), OBSERVED_EXPECTED: (0.5, 1.5)}  # at least
_AXES = {  # short enough for a small card
    "calibration-curve": ("Predicted", "Observed"),
    "roc": ("False alarms", "Cases caught"),
    "decision-curve": ("Threshold", "Net benefit"),
    "risk-distribution": ("Predicted", "Share of rows"),
}


def _sides(handle: StudyHandle, selection: Selection) -> tuple[dict[str, Scope], Selection]:
    """The design that is shown, last; and before it the internal one, if that is another and has the model."""
    part, chosen = scoped(handle, selection, "Validate", one_dataset=True)
    model, design, internal = focus(part, chosen), part.study.plan.design, part.study.internal(chosen.dataset or "")
    sides = {"Internal" if design.evidence == "splits" else "External" if design.trains else "All rows": part}
    if internal and internal.plan.design.evidence == "splits" != design.evidence and model in internal.plan.learners:
        try:
            inside, _ = scoped(handle, replace(chosen, design=internal.plan.design.name), "Validate", one_dataset=True)
        except NothingToShow:
            return sides, chosen
        sides = {"Internal": inside} | sides if model in inside.grid.learners else sides
    return sides, chosen


def headline(handle: StudyHandle, selection: Selection) -> Headline:
    part, chosen = scoped(handle, selection, "Validate", one_dataset=True)
    model, assessed = focus(part, chosen), part.assessment
    ranking, calibration = assessed.ranking(model), assessed.calibration(model)
    title = f"{model}: {ranking.headline.lower()}"
    if ranking.status == "good":
        title = f"{model} {'ranks well' if ranking.figures['auc'].value >= WELL else 'beats chance'}" + {
            "good": ", and is well calibrated",
            "poor": f", but its probabilities are {calibration.word}",
            "unclear": ", but its calibration is uncertain",
        }.get(calibration.status, "")
    lead = f"It was tested on {assessed.tested_on}."
    if overall := calibration.overall:
        expected, observed = percent(overall.predicted), percent(overall.observed)
        lead = f"Tested on {assessed.tested_on}, it expected {part.schema.event} in {expected}, and {observed} had it."
    return Headline(title, lead, warnings=tuple(findings(part.study, part.dataset or "")), remedy=remedy(part, model))


def measures(handle: StudyHandle, selection: Selection) -> Exhibit:
    sides, chosen = _sides(handle, selection)
    model, at, last = chosen.learner or "", chosen.threshold or 0.5, list(sides.values())[-1]
    assessed, ranking = last.assessment, last.assessment.ranking(model)

    def judged(verdict: Verdict, words: dict[str, str]) -> Cell:
        return Cell(badge=Badge(verdict.status, words[verdict.status]), tip=f"{verdict.headline}.")

    lines = [  # name, guide, measure, ideal value, verdict
        ("AUC", "0.5 is chance", AUC, 1, judged(ranking, _RANKINGS)),
        ("Brier score", "0 is perfect", BRIER, 0, Cell()),
        ("Mean miss", "0 is ideal", ICI, 0, judged(assessed.calibration(model), _CALIBRATIONS)),
        ("Calibration slope", "1 is ideal", SLOPE, 1, Cell()),
        ("Observed/expected", "1 is ideal", OBSERVED_EXPECTED, 1, Cell()),
        (
            "Net benefit",
            f"at {percent(at)}",
            net_benefit(at),
            None,
            judged(benefit_at(assessed.evidence, model, ranking, at), _BENEFITS),
        ),
    ][: 1 if model in assessed.evidence.markers else None]
    found = {
        side: {line[2].name: part.evidence.estimate(line[2], model) for line in lines} for side, part in sides.items()
    }
    styles, rows = [replace(GREY, marker="s"), last.styles[model]][-len(sides) :], []
    guess = min(base_rate(assessed.evidence.repeats(model)), 0.25)  # the scale of the other measures
    for name, hint, measure, ideal, verdict in lines:
        own = [each[measure.name] for each in found.values()]
        limits = [*_SCALES.get(measure, (0, guess)), *(end for each in own for end in each[:3] if np.isfinite(end))]
        line = None if ideal is None else spans([(Interval(ideal), GREY)], limits)[0].value
        digits = measure.decimals
        words = [in_percent(e) if measure is ICI else (fixed(e.value, digits), ends(e, digits)) for e in own]
        values = [Cell(v or "–", bold=True, note=n, tip=e.cause) for e, (v, n) in zip(own, words, strict=True)]
        picture = Cell(spans=spans(list(zip(own, styles, strict=True)), limits), reference=line)
        rows.append([Cell(name, note=hint), *values, picture, verdict])
    headings = [
        Column(f"{'■ ' if len(sides) > 1 and side == 'Internal' else '● '}{side}\n{part.study.plan.design.name}")
        for side, part in sides.items()
    ]
    picture_heading = "Side by side\nA line marks the ideal" if len(sides) > 1 else "Interval\nA line marks the ideal"
    return Content(
        f"Measures of {model}: {last.where}",
        caption=f"Grey numbers are 95% intervals. {assessed.intervals}",
        table=measures_table(found, {line[2].name: line[2] for line in lines}, "Tested on"),
        board=Board(
            (Column("Measure"), *headings, Column(picture_heading, 1), Column(f"Verdict\n{[*sides][-1]}")), rows
        ),
    )


def flagged(handle: StudyHandle, selection: Selection) -> Flagged:
    part, chosen = scoped(handle, selection, "Validate", one_dataset=True)
    model, at = part.assessment.focus(chosen, needs_probabilities=True), chosen.threshold or 0.5
    caught, false, missed, cleared = (
        cell.item() for cell in mean_confusion(part.evidence.repeats(model), np.array([at]))
    )
    shares = (part.evidence.estimate(shares_at(at)[name], model).value for name in ("sensitivity", "specificity"))
    outcomes = f"{caught + missed:,.0f} with it", f"{false + cleared:,.0f} without"
    counts = tuple(f"{count:,.0f}" for count in (caught, missed, false, cleared))
    sensitivity, specificity = (percent(share, 0) if share >= 0 else "–" for share in shares)
    weighting = f"The counts allow for {allowed_for(part.schema)}, so they differ from those in the table."
    if part.schema.outcome.by_horizon:
        weighting += " Rows that left before the horizon have no known outcome, and the others stand in for them."
    is_weighted = part.study.descriptions[part.dataset or ""].is_weighted
    return Flagged(counts, outcomes, sensitivity, specificity, weighting * is_weighted)


def figure(handle: StudyHandle, selection: Selection, name: str) -> Exhibit:
    """One of the four, for the chosen model alone. Calibration and ROC also show its internal curve, in grey."""
    sides, chosen = _sides(handle, selection)
    parts, model = list(sides.values()), chosen.learner or ""
    alone = replace(chosen, hidden=frozenset(parts[-1].study.learners) - {model})
    exhibit = topic(handle, alone, name)
    if exhibit.chart is None:
        return exhibit
    panel, legend = exhibit.chart.panels[0], exhibit.chart.legend
    marks: list[Line | Box | Label] = [mark for mark in panel.marks if not isinstance(mark, Label)]
    if parts[1:] and name in ("calibration-curve", "roc"):
        inside = topic(handle, replace(alone, design=parts[0].study.plan.design.name), name).chart
        curves = [m for m in inside.panels[0].marks if isinstance(m, Line) and m.series == model] if inside else []
        if curves:
            marks.insert(1, Line(curves[0].x, curves[0].y, GREY, "Internal"))
            marks = [replace(m, series="External") if isinstance(m, Line) and m.series == model else m for m in marks]
            legend = {"External": parts[-1].styles[model], "Internal": GREY}
    x, y = (replace(axis, label=label) for axis, label in zip((panel.x, panel.y), _AXES[name], strict=True))
    chart = Chart([replace(panel, x=x, y=y, marks=marks)], legend=legend if len(legend) > 1 else {})
    return replace(exhibit, chart=chart, answer=(), caption=f"{exhibit.answer[0]}\n{exhibit.caption}")
