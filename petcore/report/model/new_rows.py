"""What a model says of a table of new rows and, where they have outcomes, how right it is."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from petcore.importing.judged_rows import with_outcomes
from petcore.importing.scored_rows import with_probabilities
from petcore.models.drift import unusual_in_rows
from petcore.models.score_file import Scored
from petcore.report.cells import percent
from petcore.report.exhibit import Exhibit, Selection
from petcore.report.topics.assessment import Assessment, assess_classes, assess_scores
from petcore.report.topics.findings import findings
from petcore.report.topics.registry import show
from petcore.report.topics.summary import FINDINGS
from petcore.report.words import wrapped
from petcore.words import counted, listing

_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS = 5000, 30, 2_000_000
_MOST_LETTERS = 40


class ListedColumn(NamedTuple):
    heading: str
    texts: np.ndarray
    numbers: np.ndarray | None  # to sort by


def scoring_sentence(scored: Scored, source: str, n_listed: int) -> str:
    probabilities, threshold = scored.probabilities, scored.model.threshold
    if classes := scored.model.schema.classes:
        means = [f"{percent(mean)} for {label}" for label, mean in zip(classes, probabilities.mean(0), strict=True)]
        text = f"{source}: {counted(len(probabilities), 'row')}, with a mean probability of {listing(means, 12)}."
        return text + f" The first {n_listed:,} are listed; saving writes them all." * (n_listed < len(probabilities))
    text = (
        f"{source}: {counted(len(probabilities), 'row')}, with a mean probability of {percent(probabilities.mean())}."
    )
    if threshold is not None:
        text += f" Flagged, at {percent(threshold)} or more: {np.count_nonzero(probabilities >= threshold):,}."
    if n_listed < len(probabilities):
        text += f" The {n_listed:,} highest are listed; saving writes them all."
    return text


def likeliest_rows(scored: Scored) -> tuple[np.ndarray, dict[str, ListedColumn]]:
    """The positions of the rows with the highest probabilities, and their first columns as they were typed.

    With several classes they are the first rows.
    """
    model, table = scored.model, scored.rows.table
    n_rows = min(_MOST_ROWS, _MOST_CELLS // len(model.schema.features))
    classes = model.schema.classes
    rows = (np.arange(len(table)) if classes else np.argsort(-scored.probabilities, kind="stable"))[:n_rows]
    columns = {"place": ListedColumn(table.line_word.title(), table.lines[rows], None)}
    headings = {f"probability_{label}": f"Probability of {_short(label)}" for label in classes}
    for (key, heading), each in zip(
        (headings or {"probability": "Probability"}).items(), np.atleast_2d(scored.probabilities[rows].T), strict=True
    ):
        columns[key] = ListedColumn(heading, np.array([*map(percent, each)], object), each)
    if any(len(drift.rows) for drift in scored.rows.drift):
        columns["unusual"] = ListedColumn("Unusual", unusual_in_rows(scored.rows.drift, len(table))[rows], None)
    for place, (name, cells) in enumerate(list(table.columns.items())[:_MOST_COLUMNS]):
        texts = [_short(text) for text in cells.texts().take(rows).to_pylist()]
        columns[str(place)] = ListedColumn(_short(name), np.array(texts, object), _numbers(texts))
    return rows, columns


def _short(text: str) -> str:
    return wrapped(text, _MOST_LETTERS, 1) if len(text) > _MOST_LETTERS or "\n" in text else text


def _numbers(texts: list[str]) -> np.ndarray | None:
    try:
        return np.array([float(text.replace(",", ".") or "nan") for text in texts])
    except ValueError:
        return None


def assessment(scored: Scored) -> Assessment:
    """The model's probabilities, as a column of scores beside the rows' outcomes."""
    data = with_outcomes(scored.rows, scored.model.card.group)
    said = scored.model.name, scored.probabilities[data.row_numbers - 1]
    part = assess_classes(data, *said) if data.schema.classes else assess_scores(with_probabilities(data, *said))
    return replace(part, trained=frozenset(part.models))


def validation(scored: Scored) -> Exhibit:
    model, part, selection = scored.model, assessment(scored), Selection(threshold=scored.model.threshold)
    drawn = "confusion" if model.schema.classes else "calibration-curve"
    table, curve = (show(part, topic, selection)[1] for topic in ("validation", drawn))
    answer, data = dict(zip(table.leads, table.answer, strict=True)), part.table()
    if (len(data), data.labels.sum()) == (model.card.n_rows, model.card.n_positive):
        answer["Tested on"] += " They seem to be the training rows, which flatter a model."
    if warnings := findings(part):
        answer[FINDINGS] = " ".join(warnings)
    if model.threshold is not None and 0 < model.threshold < 1:
        answer["Threshold"] = show(part, "threshold", selection)[1].answer[0]
    title = f"Validation of {model.name} on {data.name}"
    chart = curve.chart and replace(curve.chart, legend={})
    return Exhibit(title, tuple(answer.values()), curve.caption, chart, leads=tuple(answer))
