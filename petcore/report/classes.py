"""What a report says of several classes, where that differs from a yes/no outcome."""

from collections.abc import Iterator
from dataclasses import replace

from petcore.analysis.classes import AllClasses
from petcore.data.classes import class_sizes
from petcore.data.dataset import Dataset
from petcore.evaluation.accuracy import BRIER, ERROR, LOG_LOSS
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.ranking import AUC
from petcore.report import performance
from petcore.report.account import Account, Validation
from petcore.report.cells import fixed, percent
from petcore.report.chart import Chart
from petcore.report.document import INDENT, Block, Figure, Paragraph, TableBlock, sentences
from petcore.report.performance import CI, LABELS, cell
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.classes import mean_confusion_matrix
from petcore.report.topics.registry import show
from petcore.report.words import amount
from petcore.words import listing

MEASURES = (BRIER, LOG_LOSS, ERROR, AUC)
METHODS = (
    "Overall accuracy was measured by the Brier score, summed over the classes (range 0 to 2), by the log loss, and by "
    "the error of the most probable class. Each class was then set against the rest. Discrimination was measured by "
    "the area under the receiver operating characteristic curve (AUC), whose mean over classes was weighted by their "
    "sizes and has a conservative interval. Calibration was assessed by its slope, the ratio of observed to expected "
    "cases (O/E), and the integrated calibration index (ICI) of a spline curve, without adjustment for the number of "
    "classes."
)
_OF_EACH = (AUC, SLOPE, OBSERVED_EXPECTED, ICI)
_FIGURES = {  # by topic: the labels of the axes, and the caption
    "calibration-curve": (
        ("Predicted probability", "Observed proportion"),
        "Calibration of {} for each class against the rest, in {}. Curves have 95% confidence bands; the diagonal "
        "marks perfect calibration.",
    ),
    "roc": (
        ("1 − specificity", "Sensitivity"),
        "Receiver operating characteristic curves of {} and any comparators for each class against the rest, in {}.",
    ),
}
_PANELS = 9  # of one figure


def sizes_in_words(table: Dataset) -> str:
    sizes = zip(table.schema.classes, class_sizes(table), strict=True)
    return listing([f"{label} in {n_rows:,} ({percent(n_rows / len(table))})" for label, n_rows in sizes], 99)


def _evidence(part: Assessment) -> AllClasses:
    assert isinstance(part.evidence, AllClasses)
    return part.evidence


def headline(part: Assessment, model: str) -> str:
    evidence = _evidence(part)
    brier, log_loss, _, auc = (cell(evidence.estimate(each, model), each) for each in MEASURES)
    found: dict[str, list[str]] = {}
    for label in part.schema.classes:
        found.setdefault(part.for_class(label).calibration(model).word, []).append(label)
    unclear = found.pop("cannot tell", [])
    return sentences(
        [
            f"The Brier score was {brier.replace('(', '(95% CI ')}, against {fixed(evidence.guessing(model), 4)} for "
            f"the class proportions alone. The log loss was {log_loss}, and the mean AUC {auc}.",
            *(f"Predictions were {word} for {listing(labels, 99)}." for word, labels in found.items()),
            unclear and f"Relevant miscalibration was neither shown nor excluded for {listing(unclear, 99)}.",
        ]
    )


def results(account: Account) -> Iterator[Block]:
    model, validations, classes = account.model, account.validations, account.data.schema.classes
    yield from (Paragraph(headline(each.part, model), each.name) for each in validations)
    rows = [["Observations per fit", *(f"{each.n_trained:,.0f}" for each in validations)]]
    for measure in MEASURES:
        found = (cell(each.part.evidence.estimate(measure, model), measure) for each in validations)
        rows.append(["Mean AUC" if measure is AUC else measure.label, *found])
    yield TableBlock(
        [["", *(each.name for each in validations)], *rows], f"Performance of {model} over all classes", CI
    )

    rows = [["Class", *(LABELS.get(each.label, each.label) for each in _OF_EACH)]]
    for validation in validations:
        rows += [[validation.name]] * bool(validations[1:])
        for label in classes:
            found = (cell(_evidence(validation.part).of_class(label).estimate(m, model), m, "\n") for m in _OF_EACH)
            rows.append([INDENT * bool(validations[1:]) + label, *found])
    note = f"{CI} Ideal values are 1 for the slope and O/E ratio, and 0 for the ICI."
    yield TableBlock(rows, f"Performance of {model} for each class against the rest", note)
    for validation in validations:
        yield from _figures(account, validation)


def _figures(account: Account, validation: Validation) -> Iterator[Figure]:
    for topic, ((x, y), caption) in _FIGURES.items():
        panels, legend = [], {}
        for label in account.data.schema.classes:
            if chart := show(validation.part, topic, replace(account.selection, positive=label))[1].chart:
                panel, legend = chart.panels[0], chart.legend
                panels.append(replace(panel, title=label, x=replace(panel.x, label=x), y=replace(panel.y, label=y)))
        for some in (panels[start : start + _PANELS] for start in range(0, len(panels), _PANELS)):
            chart = Chart(some, 2 if len(some) in (2, 4) else 3, legend)
            yield Figure(chart, caption.format(account.model, validation.name.lower()))


def classification(account: Account) -> Iterator[Block]:
    classes = account.data.schema.classes
    yield Paragraph("Each observation was assigned to its most probable class.")
    for validation in account.validations:
        matrix = mean_confusion_matrix(_evidence(validation.part), account.model)
        rows = [
            [label, *map(amount, row), percent(row[place] / row.sum()) if row.any() else ""]
            for place, (label, row) in enumerate(zip(classes, matrix, strict=True))
        ]
        title = f"Confusion matrix of {account.model} in {validation.name.lower()}"
        note = "Columns are the assigned classes."
        note += " Counts are means over the repeats." * bool(validation.part.evidence.repeats(account.model)[1:])
        yield TableBlock([["Observed class", *classes, "Sensitivity"], *rows], title, note)


def subgroups(account: Account) -> Iterator[Block]:
    for label in account.data.schema.classes:
        each = [replace(validation, part=validation.part.for_class(label)) for validation in account.validations]
        yield from performance.subgroups(replace(account, validations=each), f" for {label} against the rest")
