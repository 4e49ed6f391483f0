"""A report's results, with the validations side by side. The verdicts decide; here they get a journal's words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from petcore.analysis.inference import Interval
from petcore.analysis.reliability import base_rate, rows_per_repeat
from petcore.analysis.subgroups import COMPARED, FEWEST_EVENTS, FEWEST_SHOWN
from petcore.data.weights import is_weighted
from petcore.evaluation.accuracy import BRIER, ERROR, LOG_LOSS
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC
from petcore.evaluation.reviewers import PAIRED_MEASURES, REVIEWERS_MEASURES
from petcore.evaluation.thresholds import mean_confusion, net_benefit, shares_at
from petcore.report.account import Account
from petcore.report.cells import percent, with_interval
from petcore.report.chart import Chart
from petcore.report.document import INDENT, Block, Figure, Paragraph, TableBlock, sentences
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.registry import show
from petcore.report.words import amount
from petcore.words import listing

CI = "Values are estimates (95% CI)."
LABELS = {ICI.label: "ICI", OBSERVED_EXPECTED.label: "O/E ratio", "Flagged": "Proportion classified as positive"}
_RANKING = {"poor": ", which is worse than chance", "unclear": ", which is not clearly better than chance"}
_CALIBRATION = {
    "good": "The model was well calibrated",
    "unclear": "Relevant miscalibration was neither shown nor excluded",
    "undefined": "Calibration could not be assessed",
}
# Each figure's caption, and its panels: their places among the four figures, and the labels of their axes.
_FIGURES = {
    "Calibration and distribution of predicted risk for {}. The curve is shown with its 95% confidence band, and "
    "points are tenths of the observations; the diagonal marks perfect calibration. In the histograms, the vertical "
    "line marks the risk threshold, and the last bar includes all higher risks.": {
        0: ("Predicted risk", "Observed proportion"),
        3: ("Predicted risk", "Proportion of each outcome group"),
    },
    "Receiver operating characteristic curves and decision curves for {} and any comparators. The vertical line "
    "marks the risk threshold.": {1: ("1 − specificity", "Sensitivity"), 2: ("Risk threshold", "Net benefit")},
}


def cell(found: Interval, measure: Measure, between: str = " ") -> str:
    return with_interval(found, measure.decimals, between) or "not estimable"


def headline(part: Assessment, model: str) -> str:
    """Discrimination and calibration, for the summary."""
    auc, slope, ratio = (cell(part.evidence.estimate(each, model), each) for each in (AUC, SLOPE, OBSERVED_EXPECTED))
    text = f"The AUC was {auc.replace('(', '(95% CI ')}{_RANKING.get(part.ranking(model).status, '')}."
    if model in part.evidence.markers:
        return text
    verdict = part.calibration(model)
    words = _CALIBRATION.get(verdict.status, f"Predicted risks were {verdict.word}")
    return f"{text} {words}. The calibration slope was {slope}, and the observed/expected ratio {ratio}."


def _details(part: Assessment, model: str) -> str:
    calibration, benefit = part.calibration(model), part.benefit(model)
    parts = [headline(part, model)]
    if overall := calibration.overall:
        parts.append(
            f"The mean predicted risk was {percent(overall.predicted)}, and {percent(overall.observed)} had the event."
        )
    if worst := calibration.worst:
        first, last, predicted, observed = map(percent, worst)
        parts.append(f"For predicted risks of {first} to {last} (mean {predicted}), {observed} had the event.")
    if benefit.thresholds:
        ends = " to ".join(dict.fromkeys(percent(each, 0) for each in benefit.thresholds))
        parts.append(f"Net benefit was clearly above that of both default strategies at thresholds of {ends}.")
    elif benefit.status != "undefined":
        parts.append("At no threshold was net benefit clearly above that of both default strategies.")
    return sentences([*parts, *part.notes])


def _side_by_side(account: Account, rows: dict[str, Callable[[Assessment], str]]) -> list[list[str]]:
    parts = account.validations
    body = [[name, *(text(each.part) for each in parts)] for name, text in rows.items()]
    return [["", *(each.name for each in parts)], *body]


def _estimates(account: Account, measures: Sequence[Measure]) -> dict[str, Callable[[Assessment], str]]:
    def of(measure: Measure) -> Callable[[Assessment], str]:
        between = " " if len(account.validations) <= 3 else "\n"
        return lambda part: cell(part.evidence.estimate(measure, account.model), measure, between)

    suited = (each for each in measures if each.suits_markers or not account.is_marker)
    return {LABELS.get(each.label, each.label): of(each) for each in suited}


def performance(account: Account) -> Iterator[Block]:
    model, validations = account.model, account.validations
    yield from (Paragraph(_details(each.part, model), each.name if account.study else "") for each in validations)

    def counted(part: Assessment, *, events: bool) -> str:
        repeats = part.evidence.repeats(model)
        if is_weighted(data := part.table()):  # the weights' sums are no counts
            labels = data.labels[part.evidence.tested(model)]
            return f"{labels.sum() if events else len(labels):,}"
        return f"{rows_per_repeat(repeats) * (base_rate(repeats) if events else 1):,.0f}"

    sizes = {"Observations evaluated": lambda part: counted(part, events=False)}
    sizes["Events"] = lambda part: counted(part, events=True)
    rows = _side_by_side(account, sizes | _estimates(account, REVIEWERS_MEASURES))
    if account.study and not account.study.file.learners[model].is_score:
        rows.insert(1, ["Observations per fit", *(f"{each.n_trained:,.0f}" for each in validations)])
    measures = [each for each in REVIEWERS_MEASURES if not account.is_marker or each.suits_markers]
    causes = {v.part.evidence.estimate(each, model).cause: None for v in validations for each in measures}
    note = [
        CI,
        not account.is_marker and "Ideal values are 1 for the slope and O/E ratio, and 0 for the intercept and ICI.",
        *(f"A value or interval is absent where {cause}." for cause in causes if cause),
    ]
    yield TableBlock(rows, f"Performance of {model}", sentences(note))
    yield from _figures(account)


def _figures(account: Account) -> Iterator[Figure]:
    topic = "roc" if account.is_marker else "four-figures"
    charts = {v.name: chart for v in account.validations if (chart := show(v.part, topic, account.selection)[1].chart)}
    if account.is_marker:
        yield from (Figure(chart, "Receiver operating characteristic curves.") for chart in charts.values())
        return
    width = 3 if len(charts) in (3, 5, 6) else 2
    for caption, kinds in _FIGURES.items():
        for names in (list(charts)[start : start + width] for start in range(0, len(charts), width)):
            panels = [
                replace(
                    panel, title=name if account.study else "", x=replace(panel.x, label=x), y=replace(panel.y, label=y)
                )
                for place, (x, y) in kinds.items()
                for name in names
                for panel in [charts[name].panels[place]]
            ]
            drawn = {getattr(mark, "series", "") for panel in panels for mark in panel.marks}
            legend = {
                series: style for name in names for series, style in charts[name].legend.items() if series in drawn
            }
            yield Figure(Chart(panels, max(len(names), 2), legend), caption.format(account.model))


def at_threshold(account: Account) -> Iterator[Block]:
    if (at := account.selection.threshold) is None:
        return

    def count(cell: int) -> Callable[[Assessment], str]:
        return lambda part: amount(mean_confusion(part.evidence.repeats(account.model), np.array([at]))[cell].item())

    names = ("True positives", "False positives", "False negatives", "True negatives")
    rows = _estimates(account, [*shares_at(at).values(), net_benefit(at)])
    rows |= {name: count(cell) for cell, name in enumerate(names)}
    where = f"a cut-off of {at:.6g}" if account.is_marker else f"a risk threshold of {percent(at)}"
    note = CI
    if any(each.part.evidence.repeats(account.model)[1:] for each in account.validations):
        note += " Counts are means over the repeats."
    if any(map(is_weighted, account.tables.values())):
        note += " Counts are weighted, and scaled to the number of observations."
    yield Paragraph(f"Observations were classified as positive at or above {where}.")
    yield TableBlock(_side_by_side(account, rows), f"Classification by {account.model} at {where}", note)


def comparison(account: Account) -> Iterator[Block]:
    """Every model under each validation, and its paired differences from the reported one."""
    model, at = account.model, account.selection.threshold
    if all(len(each.part.models) == 1 for each in account.validations):
        return
    measures = [AUC] if at is None or account.is_marker else [AUC, BRIER, SLOPE, net_benefit(at)]
    paired = [each for each in PAIRED_MEASURES if each.suits_markers or not account.is_marker]
    if account.data.schema.classes:
        measures, paired = [BRIER, LOG_LOSS, ERROR, AUC], [BRIER, LOG_LOSS]
    values, gaps = ([["Model", *(each.label for each in some)]] for some in (measures, paired))
    for validation in account.validations:
        choice = validation.part.choice
        sides = {"clearly better": choice.ahead, "clearly worse": choice.behind, "not clearly different": choice.level}
        if found := [f"{words} for {listing(names, 6)}" for words, names in sides.items() if names]:
            text = f"Compared with {choice.leader}, the {choice.measure.label} was {', and '.join(found)}."
            yield Paragraph(text, validation.name if account.study else "")
        evidence, others = validation.part.evidence, [name for name in validation.part.models if name != model]
        heading, indent = ([[validation.name]], INDENT) if account.validations[1:] else ([], "")
        values += heading + [
            [indent + name, *(cell(evidence.estimate(each, name), each, "\n") for each in measures)]
            for name in (model, *others)
        ]
        gaps += heading * bool(others) + [
            [indent + name, *(cell(evidence.difference(each, name, model), each, "\n") for each in paired)]
            for name in others
        ]
    yield TableBlock(
        values, "Performance of all models", CI + " Net benefit is at the risk threshold." * (len(paired) > 2)
    )
    note = f"Values are each model's estimate minus that of {model} (95% CI, not adjusted for multiple comparisons)."
    yield TableBlock(gaps, f"Paired differences from {model}", note)


def subgroups(account: Account, of_class: str = "") -> Iterator[Block]:
    for validation in account.validations:
        exhibit, where = show(validation.part, "subgroups", account.selection)[1], validation.name.lower()
        if exhibit.chart and exhibit.table:
            for lead, text in zip(exhibit.leads, exhibit.answer, strict=True):
                yield Paragraph(
                    text, f"{validation.name}{of_class}, {lead[0].lower()}{lead[1:]}" if account.study else lead
                )
            title = f"Performance of {account.model}{of_class} by subgroup" + f" in {where}" * bool(account.study)
            yield Figure(
                exhibit.chart,
                f"{title}. Lines are 95% CIs, and counts are events of observations. Open markers denote subgroups "
                f"with fewer than {FEWEST_EVENTS} events or non-events, which were not compared.",
            )
            rows = [["Subgroup", "Events", *(LABELS.get(each.label, each.label) for each in COMPARED)]]
            for row in exhibit.table.frame.to_dict("records"):
                events = "" if np.isnan(row["rows"]) else f"{row['positives']:,.0f} of {row['rows']:,.0f}"
                found = {each: Interval(*(row[each.name + end] for end in ("", "_low", "_high"))) for each in COMPARED}
                rows.append([row["subgroup"], events, *(cell(found[each], each, "\n") for each in COMPARED)])
            yield TableBlock(rows, title, f"{CI} Subgroups of fewer than {FEWEST_SHOWN} observations are not shown.")
