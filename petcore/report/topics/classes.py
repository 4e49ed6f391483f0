"""What is said of several classes together: how good a model is, and which classes it confuses."""

import numpy as np
import pandas as pd

from petcore.analysis.classes import AllClasses
from petcore.analysis.verdicts.calibration import judge_calibration
from petcore.evaluation.accuracy import BRIER, ERROR, LOG_LOSS
from petcore.evaluation.classes import confusion_matrix
from petcore.evaluation.predictions import joined
from petcore.evaluation.ranking import AUC
from petcore.report.cells import fixed, percent, with_interval
from petcore.report.chart import NEGATIVE, POSITIVE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.scope import Source, assess
from petcore.report.words import amount, wrapped
from petcore.words import listing

_MOST_NUMBERED = 12  # classes; beyond them the cells are too small for their numbers
_HEADERS = {"recall": "Found", "precision": "Right when named"}
_HINTS = {
    "recall": "The share of this class's rows in which it is the likeliest class: its sensitivity.",
    "precision": "Of the rows in which it is the likeliest class, the share that are of it.",
    "auc": "Of this class against the rest.",
}


def performance_over_classes(part: Assessment, evidence: AllClasses, model: str) -> dict[str, str]:
    """Paragraphs by their leads."""
    brier, log_loss, error, auc = (evidence.estimate(each, model) for each in (BRIER, LOG_LOSS, ERROR, AUC))
    whose = "the classes' shares" if evidence.trained_shares is None else "the classes' shares in training"
    accuracy = (
        f"Its Brier score, the squared error of its probabilities summed over the classes, is "
        f"{with_interval(brier, 4)}. Giving every row {whose} would score {fixed(evidence.guessing(model), 4)}. "
        + (
            "Its log loss is infinite, since some row's class was given a probability of 0."
            if np.isinf(log_loss.value)
            else f"Its log loss is {with_interval(log_loss, 3)}."
        )
        + f" The class that it finds likeliest is wrong in {with_interval([100 * end for end in error[:3]], 1)} of "
        "100 rows."
    )
    ranking = f"{part.ranking(model).headline}. {model} has no AUC, since {auc.cause}."
    if not np.isnan(auc.value):
        ranking = (
            f"{part.ranking(model).headline}. For each class against the rest, {model} has a mean AUC of "
            f"{with_interval(auc, 3)}, where 0.5 is chance and 1 is perfect."
        )
    by_verdict: dict[str, list[str]] = {}
    for label in part.schema.classes:
        by_verdict.setdefault(judge_calibration(evidence.of_class(label), model).headline, []).append(label)
    calibration = " ".join(f"{headline} for {listing(labels, 8)}." for headline, labels in by_verdict.items())
    return {"Accuracy": accuracy, "Ranking": ranking, "Calibration": calibration}


def mean_confusion_matrix(evidence: AllClasses, model: str) -> np.ndarray:
    """Of one repeat, on average."""
    return np.mean([confusion_matrix(joined(folds), evidence.data) for folds in evidence.predictions_of(model)], 0)


def confusion(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    if not isinstance(evidence := part.evidence, AllClasses):
        raise NothingToShow("The outcome is yes or no, so its confusion matrix is in the view Threshold.")
    model, classes = part.focus(selection), part.schema.classes
    matrix, aucs = mean_confusion_matrix(evidence, model), [evidence.of_class(c).estimate(AUC, model) for c in classes]
    with np.errstate(invalid="ignore"):
        shares, precision = matrix / matrix.sum(axis=1, keepdims=True), matrix.diagonal() / matrix.sum(axis=0)
    named = {f"likeliest_{label}": column for label, column in zip(classes, matrix.T, strict=True)}
    table = pd.DataFrame(
        {"class": classes, "rows": matrix.sum(axis=1), **named, "recall": shares.diagonal(), "precision": precision}
        | dict(zip(("auc", "auc_low", "auc_high"), np.transpose([auc[:3] for auc in aucs]), strict=True))
        | {"calibration": [judge_calibration(evidence.of_class(label), model).word for label in classes]}
    )

    answer = f"The likeliest class of {model} is right in {percent(matrix.trace() / matrix.sum())} of the test rows."
    true, said = divmod(int(np.argmax(matrix - np.diag(matrix.diagonal()))), len(classes))
    if true != said:
        answer += (
            f" Its commonest mistake is to take {classes[true]} for {classes[said]}, as it does in "
            f"{percent(shares[true, said])} of that class's rows."
        )
    if never := [label for label, n_rows in zip(classes, matrix.sum(axis=0), strict=True) if not n_rows]:
        answer += f" In no row is {listing(never, 8, 'or')} the likeliest."
    caption = "Each test row counts under its likeliest class. The shade of a cell is its share of the true class."
    headers = (
        _HEADERS | {"auc": "AUC"} | {name: f"Taken for {label}" for name, label in zip(named, classes, strict=True)}
    )
    return Exhibit(
        f"Confusion matrix of {model}: {part.where}",
        (answer, *part.notes),
        caption + " Counts are means over the repeats." * (len(evidence.predictions_of(model)) > 1),
        Chart([_panel(classes, matrix, np.nan_to_num(shares))]),
        Table(table, headers, _HINTS, intervals={"auc": 3}, counts=("rows", *named)),
    )


def _panel(classes: tuple[str, ...], matrix: np.ndarray, shares: np.ndarray) -> Panel:
    marks: list[Line | Box | Label] = []
    for (true, said), n_rows in np.ndenumerate(matrix):
        tip = f"{classes[true]} taken for {classes[said]}: {amount(n_rows)} ({percent(shares.item(true, said))})"
        cell, style = ((said - 0.48, said + 0.48), (true - 0.48, true + 0.48)), NEGATIVE if true == said else POSITIVE
        marks.append(Box(*cell, style, opacity=0.04 + 0.6 * shares[true, said], tip=tip))
        if len(classes) <= _MOST_NUMBERED:
            marks.append(Label(said, true, amount(n_rows), tip=tip))
    end = len(classes) - 0.5
    across, down = (
        {float(place): wrapped(label, width, lines) for place, label in enumerate(classes)}
        for width, lines in ((max(3, 60 // len(classes)), 2), (24, 1))
    )
    return Panel("", Axis("Likeliest class", (-0.5, end), across), Axis("True class", (end, -0.5), down), marks)
