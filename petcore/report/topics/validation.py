"""The reviewer's table: every model's measures with their intervals, and its differences from the chosen one."""

from collections.abc import Mapping, Sequence

import pandas as pd

from petcore.analysis.classes import AllClasses
from petcore.analysis.evidence import Evidence
from petcore.analysis.inference import Interval
from petcore.analysis.reliability import base_rate, rows_per_repeat
from petcore.analysis.sample_size import USEFUL_WIDTHS, rows_for_validation
from petcore.data.weights import is_weighted
from petcore.evaluation.accuracy import BRIER, ERROR, LOG_LOSS, skill
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC
from petcore.evaluation.reviewers import PAIRED_MEASURES, REVIEWERS_MEASURES
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.sentences import accuracy_words, calibration_words, ranking_words
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.classes import performance_over_classes
from petcore.report.topics.scope import Source, assess
from petcore.report.weighting import outcome_sentence
from petcore.words import counted, listing

_AIMS = {AUC: "the AUC to ±0.05", SLOPE: "the slope to ±0.1", OBSERVED_EXPECTED: "observed/expected to ±10%"}
FLATTERED = "A model that was picked for doing best on these rows is flattered by them."


def reviewers_table(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner, evidence, models = part.focus(selection), part.evidence, part.models
    only_markers = len(evidence.markers) == len(models)
    measures, paired = (
        {each.name: each for each in some if each.suits_markers or not only_markers} for some in measures_for(evidence)
    )
    found = {model: {name: evidence.estimate(each, model) for name, each in measures.items()} for model in models}
    gaps = {
        f"{model} less {learner}": {name: evidence.difference(each, model, learner) for name, each in paired.items()}
        for model in models
        if model != learner
    }
    answer = {
        "Tested on": tested_sentence(part, learner),
        **performance(part, learner),
        "Sample size": _precision(part, learner),
        "Undefined": undefined_sentence(found, measures),
        "Note": " ".join(part.notes),
    }
    answer = {lead: text for lead, text in answer.items() if text}
    caption = f"Values with 95% intervals. {part.intervals} {FLATTERED if gaps else ''}"
    return Exhibit(
        f"Validation of {learner}: {part.where}",
        tuple(answer.values()),
        caption.strip(),
        table=measures_table(found, measures),
        detail=measures_table(gaps, paired, "Paired difference") if gaps else None,
        leads=tuple(answer),
    )


def measures_for(evidence: Evidence) -> tuple[Sequence[Measure], Sequence[Measure]]:
    """Those to estimate, and those to compare."""
    if isinstance(evidence, AllClasses):
        return (BRIER, LOG_LOSS, ERROR, AUC), (BRIER, LOG_LOSS)
    return REVIEWERS_MEASURES, PAIRED_MEASURES


def measures_table(
    found: Mapping[str, Mapping[str, Interval]], measures: Mapping[str, Measure], heading: str = "Model"
) -> Table:
    """A row for each model, with each measure under its key and its interval beside it."""
    ends = {"": "value", "_low": "low", "_high": "high"}
    rows = [
        {"learner": model} | {name + end: getattr(row[name], field) for name in measures for end, field in ends.items()}
        for model, row in found.items()
    ]
    return Table(
        pd.DataFrame(rows),
        {"learner": heading} | {name: measure.label for name, measure in measures.items()},
        {name: measure.description for name, measure in measures.items()},
        intervals={name: measure.decimals for name, measure in measures.items()},
    )


def tested_sentence(part: Assessment, learner: str) -> str:
    repeats = part.evidence.repeats(learner)
    n_rows, where = rows_per_repeat(repeats), part.tested_on[0].upper() + part.tested_on[1:]
    text = f"{where}: {counted(round(n_rows), 'row')}, {n_rows * base_rate(repeats):,.0f} of them positive"
    if is_weighted(data := part.table()):
        rows = part.evidence.tested(learner)
        return f"{where}: {counted(len(rows), 'row')}. {outcome_sentence(data, rows, base_rate(repeats))}"
    if isinstance(part.evidence, AllClasses):
        sizes = zip(part.schema.classes, n_rows * part.evidence.shares(learner), strict=True)
        text = f"{where}: {counted(round(n_rows), 'row')} ({listing([f'{n:,.0f} {label}' for label, n in sizes], 12)})"
    return f"{text}, in each of {len(repeats)} repeats." if repeats[1:] and part.kind == "splits" else f"{text}."


def performance(part: Assessment, model: str) -> dict[str, str]:
    """Paragraphs by their leads."""
    if isinstance(part.evidence, AllClasses):
        return performance_over_classes(part, part.evidence, model)
    brier, gain = (part.evidence.estimate(each, model) for each in (BRIER, skill(part.training_rate)))
    return {
        "Ranking": ranking_words(model, part.ranking(model)),
        "Accuracy": accuracy_words(brier, gain, part.training_rate),
        "Calibration": calibration_words(model, part.calibration(model)),
    }


def _precision(part: Assessment, learner: str) -> str:
    """How many rows a validation would need. Between sites it is their number that counts."""
    if part.kind == "sites" or isinstance(part.evidence, AllClasses):
        return ""
    pooled, aims = (
        part.evidence.pooled(learner),
        [m for m in USEFUL_WIDTHS if m is AUC or learner not in part.evidence.markers],
    )
    n_rows, errors = sum(pooled.sizes()), {measure: part.evidence.estimate(measure, learner).error for measure in aims}
    if part.kind == "splits":  # as if the tested rows were new ones
        errors = {each: each.measured(pooled).error * part.evidence.widening(each, learner) for each in aims}
    needs = rows_for_validation(n_rows, errors)
    if part.kind == "rows":
        needs = {measure: rows for measure, rows in needs.items() if rows > n_rows}
        if not needs and all(error > 0 for error in errors.values()):
            return "There are enough test rows: the intervals are within the widths that Riley et al. (2021) aim at."
    wants = [f"{float(f'{rows:.2g}'):,.0f} for {_AIMS[measure]}" for measure, rows in needs.items()]
    what = "Testing the final model on new rows" if part.kind == "splits" else "A validation"
    return f"{what} needs about this many rows like these: {listing(wants)}." if wants else ""


def undefined_sentence(found: Mapping[str, Mapping[str, Interval]], measures: Mapping[str, Measure]) -> str:
    by_cause: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for model, row in found.items():
        for name, estimate in row.items():
            if estimate.cause:
                models, labels = by_cause.setdefault(estimate.cause, ({}, {}))
                models[model] = labels[measures[name].label] = None
    return " ".join(
        f"For {listing(models)}, {cause}, so a value or an interval is missing under {listing(labels, 9)}."
        for cause, (models, labels) in by_cause.items()
    )
