"""The reviewer's table: every model's measures with their intervals, and its differences from the chosen one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from petcore.analysis.calibration import judge_calibration
from petcore.analysis.inference import Interval
from petcore.analysis.measures import AUC, BRIER, OBSERVED_EXPECTED, PAIRED_MEASURES, REVIEWERS_MEASURES, SLOPE, Measure
from petcore.analysis.reliability import base_rate, merge_close, rows_per_repeat
from petcore.analysis.sample_size import USEFUL_WIDTHS, rows_for_validation
from petcore.report.cells import with_interval
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.calibration import calibration_sentence
from petcore.report.topics.scope import Scope, focus, scope
from petcore.report.words import INTERVALS, counted, listing
from petcore.study.storage.reader import Study

_AIMS = {AUC: "the AUC to ±0.05", SLOPE: "the slope to ±0.1", OBSERVED_EXPECTED: "observed/expected to ±10%"}
FLATTERED = "A model that was picked for doing best on these rows is flattered by them."


def reviewers_table(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, evidence, models = focus(part, selection), part.evidence, part.grid.ranked("mse")
    measures, paired = ({each.name: each for each in some} for some in (REVIEWERS_MEASURES, PAIRED_MEASURES))
    found = {model: {name: evidence.estimate(each, model) for name, each in measures.items()} for model in models}
    gaps = {
        f"{model} less {learner}": {name: evidence.difference(each, model, learner) for name, each in paired.items()}
        for model in models
        if model != learner
    }
    own = {measure: found[learner][measure.name] for measure in REVIEWERS_MEASURES}
    answer = {
        "Tested on": tested_sentence(part, learner),
        "Accuracy": accuracy_sentence(learner, own[AUC], own[BRIER]),
        "Calibration": calibration_sentence(learner, judge_calibration(evidence, learner)),
        "Sample size": _precision(part, learner, own),
        "Undefined": _undefined(found, measures),
        "Note": " ".join(part.notes),
    }
    answer = {lead: text for lead, text in answer.items() if text}
    caption = f"Values with 95% intervals. {INTERVALS[study.plan.design.evidence]} {FLATTERED if gaps else ''}"
    return Exhibit(
        f"Validation of {learner}: {part.where}",
        tuple(answer.values()),
        caption.strip(),
        table=measures_table(found, measures),
        detail=measures_table(gaps, paired, "Paired difference") if gaps else None,
        leads=tuple(answer),
    )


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
        {name: measure.hint for name, measure in measures.items()},
        intervals={name: measure.decimals for name, measure in measures.items()},
    )


def tested_sentence(part: Scope, learner: str) -> str:
    repeats, design = part.counts(learner), part.study.plan.design
    n_rows, where = rows_per_repeat(repeats), design.tested_on[0].upper() + design.tested_on[1:]
    text = f"{where}: {counted(round(n_rows), 'row')}, {n_rows * base_rate(repeats):,.0f} of them positive"
    return f"{text}, in each of {len(repeats)} repeats." if repeats[1:] and design.evidence == "splits" else f"{text}."


def accuracy_sentence(learner: str, auc: Interval, brier: Interval) -> str:
    text = f"Its Brier score, the mean squared error of its probabilities, is {with_interval(brier, 4)}."
    if np.isnan(auc.value):
        return f"{learner} has no AUC, since {auc.cause}. {text}"
    return f"{learner} has an AUC of {with_interval(auc, 3)}, where 0.5 is chance and 1 a perfect ranking. {text}"


def _precision(part: Scope, learner: str, estimates: dict[Measure, Interval]) -> str:
    """How many rows a validation would need. Between sites it is their number that counts."""
    design = part.study.plan.design
    if design.evidence == "sites":
        return ""
    repeats = part.counts(learner)
    n_rows, errors = rows_per_repeat(repeats), {measure: estimates[measure].error for measure in USEFUL_WIDTHS}
    if design.evidence == "splits":  # as if the rows of all the repeats were new ones
        pooled = merge_close(repeats)
        n_rows, errors = n_rows * len(repeats), {measure: measure.compute(pooled).error for measure in USEFUL_WIDTHS}
    needs = rows_for_validation(n_rows, errors)
    if design.evidence == "rows":
        needs = {measure: rows for measure, rows in needs.items() if rows > n_rows}
        if not needs and all(estimates[measure].error > 0 for measure in USEFUL_WIDTHS):
            return "There are enough test rows: the intervals are within the widths that Riley et al. (2021) aim at."
    wants = [f"{float(f'{rows:.2g}'):,.0f} for {_AIMS[measure]}" for measure, rows in needs.items()]
    what = "Testing the final model on new rows" if design.evidence == "splits" else "A validation"
    return f"{what} needs about this many rows like these: {listing(wants)}." if wants else ""


def _undefined(found: Mapping[str, Mapping[str, Interval]], measures: Mapping[str, Measure]) -> str:
    by_cause: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for model, row in found.items():
        for name, estimate in row.items():
            if estimate.cause:
                models, labels = by_cause.setdefault(estimate.cause, ({}, {}))
                models[model] = labels[measures[name].label] = None
    return " ".join(
        f"For {listing(models)}, {cause}: see {listing(labels, 9)}." for cause, (models, labels) in by_cause.items()
    )
