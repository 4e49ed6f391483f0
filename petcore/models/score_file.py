"""Scoring new rows, and writing them again with what the model says of each."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.errors import PetError
from petcore.files import check_writable, spreadsheet_text, writing
from petcore.importing.guessing.numbers import read_numbers
from petcore.importing.labels import Lookup, fold
from petcore.importing.raw_table import RawTable
from petcore.models.batches import Progress, batches, map_batches, predict_outcome, silent
from petcore.models.cell_text import cell_text
from petcore.models.drift import unusual_in_rows
from petcore.models.model import Model
from petcore.models.new_rows import NewRows
from petcore.words import counted

_OTHER_FORMATS = (
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".feather", ".arff"),
    *(".petlab", ".petmodel", ".gz", ".bz2", ".xz", ".zip"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".rds", ".rdata", ".rda"),
)


@dataclass(frozen=True)
class Scored:
    model: Model
    rows: NewRows
    probabilities: np.ndarray  # with several classes, a column for each


def score_rows(model: Model, rows: NewRows, progress: Progress = silent) -> Scored:
    model = model.without(rows.data.origin.without)
    return Scored(model, rows, predict_outcome(model.predictor, rows.data.values, progress))


def has_outcomes(rows: NewRows) -> bool:
    """Whether the outcome's column is there, and not empty. Its labels may still turn out to be others."""
    try:
        labels = rows.outcome_codes()
    except PetError:
        return True
    return labels is not None and not np.isnan(labels).all()


def decisions(model: Model, probabilities: np.ndarray) -> np.ndarray:
    """For a model with a threshold: the class, as the training table spelled it."""
    return np.array([model.schema.negative, model.schema.positive], object)[(probabilities >= model.threshold) * 1]


def check_destination(out: Path, *, overwrite: bool) -> None:
    """Refuse now what would fail after the scoring."""
    if out.suffix.lower() in _OTHER_FORMATS:
        raise PetError(f"The scored rows are written as CSV, so {out.name} would be misnamed. End it in .csv.")
    check_writable(out, overwrite=overwrite)


def free_name(name: str, taken: Iterable[str]) -> str:
    """
    >>> free_name("probability", ["age"]), free_name("probability", ["Probability"])
    ('probability', 'probability_2')
    """
    folded = set(map(fold, taken))
    return next(free for n in count(1) if fold(free := f"{name}_{n}" if n > 1 else name) not in folded)


def write_scored(
    scored: Scored,
    out: Path,
    *,
    overwrite: bool,
    explain: bool = False,
    flagged_only: bool = False,
    positive: str | None = None,
    progress: Progress = silent,
) -> list[str]:
    """Write the rows as CSV in their file's conventions, each cell as it was typed, and then the new columns.

    `flagged_only` keeps the rows from the threshold up, the likeliest first. With several classes, `explain` is about
    the `positive` one, or else each row's likeliest. Returns a sentence on what was written, then one for each new
    column whose name was taken.
    """
    model, table, probabilities = scored.model, scored.rows.table, scored.probabilities
    chosen: slice | np.ndarray = slice(None)
    flagged = []  # the cells of the chosen rows, if not all are
    if flagged_only and model.threshold is not None:
        chosen = np.argsort(-probabilities, kind="stable")[: np.count_nonzero(probabilities >= model.threshold)]
        flagged = [cells.texts().take(chosen) for cells in table.columns.values()]
    probabilities = probabilities[chosen]
    added, n_rows = {"probability": probabilities}, len(probabilities)
    result = f"Wrote {counted(n_rows, 'row')} to {out}, with {model.name}'s probability of {model.schema.subject}."
    if classes := model.schema.classes:
        added = {f"probability_{label}": column for label, column in zip(classes, probabilities.T, strict=True)}
        added["likeliest"] = np.array(classes, object)[probabilities.argmax(axis=1)]
    if model.threshold is not None:
        added["decision"] = decisions(model, probabilities)
        result += f" Flagged, at {model.threshold:.3g} or more: {np.count_nonzero(probabilities >= model.threshold):,}."
    if any(len(drift.rows) for drift in scored.rows.drift):
        added["unusual"] = unusual_in_rows(scored.rows.drift, len(table))[chosen]
        result += f" Marked as unusual: {np.count_nonzero(added['unusual']):,}."
    if explain:
        if classes:
            added["explained"] = added["likeliest"] if positive is None else np.full(n_rows, positive, object)
        base, contributions = _explained(model, scored.rows.data.values[chosen], added.get("explained"), progress)
        if flagged:
            added["reasons"] = _raising_most(model, scored.rows.data.values[chosen], contributions)
        added["base"] = base
        added |= {f"from_{f.name}": part for f, part in zip(model.schema.features, contributions.T, strict=True)}

    names: dict[str, str] = {}
    for name in added:
        names[name] = free_name(name, [*table.columns, *names.values()] if classes else table.columns)
    has_header = table.layout.get("header") != 0
    headings = [cells.heading if has_header else name for name, cells in table.columns.items()]
    separator, decimal, encoding = _conventions(table, model)

    def lines(batch: slice) -> str:
        texts = [each[batch] for each in flagged] or [cells.texts(batch) for cells in table.columns.values()]
        return _csv_lines([*texts, *(_new_cells(column[batch], decimal) for column in added.values())], separator)

    parts = list(batches(n_rows, len(headings) + len(added)))
    with writing(out, overwrite=overwrite) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        file.write(_csv_lines([pa.array([heading]) for heading in (*headings, *names.values())], separator))
        file.writelines(map_batches(lines, parts, silent if explain else progress))
    renamed = [(name, free) for name, free in names.items() if name != free][:3]
    return [result, *(f"The file has a column '{name}' already, so the new one is '{free}'." for name, free in renamed)]


def _explained(
    model: Model, values: np.ndarray, classes: np.ndarray | None, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's base and contributions. `classes` has the class to explain for each row, if there are several."""
    if classes is None:
        return np.full(len(values), model.explainer.base), model.explainer.contributions(values, progress)
    base, contributions = np.empty(len(values)), np.empty(values.shape)
    for label in dict.fromkeys(classes):
        rows = classes == label
        base[rows], contributions[rows] = _explained(model.for_class(label), values[rows], None, progress)
    return base, contributions


def _conventions(table: RawTable, model: Model) -> tuple[str, str, str]:
    """The separator, decimal mark and encoding under which the program that wrote the rows opens them again."""
    if "separator" not in table.layout:
        return ",", ".", "utf-8"
    separator, names = str(table.layout["separator"]).replace(" ", ","), Lookup(table.columns)
    numeric = [name for f in model.schema.features if f.kind == "numeric" and (name := names.get(f.name))]
    cells = pa.chunked_array([table.columns[name].texts(slice(1000)) for name in numeric], pa.string())
    readings = read_numbers(pc.utf8_trim_whitespace(cells.combine_chunks())).readings
    points, commas = (np.count_nonzero(~np.isnan(readings[mark])) for mark in ".,")
    decimal = "," if commas > points or (commas == points and separator == ";") else "."
    # Without a byte-order mark, Excel takes UTF-8 for the local code page.
    return separator, decimal, "utf-8" if table.layout["encoding"] == "utf-8" else "utf-8-sig"


def _new_cells(values: np.ndarray, decimal: str) -> pa.Array:
    if values.dtype == object:
        return pa.array(values)
    return pa.array([str(number).replace(".", decimal) for number in values.tolist()])


def _raising_most(model: Model, values: np.ndarray, contributions: np.ndarray) -> np.ndarray:
    """For each row, up to three features and their values, in words."""
    features, texts = model.schema.features, []
    for row, parts in zip(values, contributions, strict=True):
        columns = [at for at in np.argsort(-parts, kind="stable")[:3] if parts[at] > 0]
        texts.append("; ".join(f"{features[at].name} = {cell_text(features[at], row[at])}" for at in columns))
    return np.array(texts, object)


def _csv_lines(columns: list[pa.Array], separator: str) -> str:
    """As the csv module writes them, but a column at a time. Arrow's own writer would quote every cell."""
    rows = pc.binary_join_element_wise(*(_csv_cells(cells, separator) for cells in columns), separator)
    return "\r\n".join([*rows.to_pylist(), ""])


def _csv_cells(cells: pa.Array, separator: str) -> pa.Array:
    special = f'"\\r\\n{re.escape(separator)}'
    if pc.all(pc.match_substring_regex(cells, rf"^(-?[0-9.]*|[\pL\pN][^{special}]*)$")).as_py():  # plainly no formula
        return cells
    texts = map(spreadsheet_text, cells.to_pylist())
    return pa.array(
        ['"' + text.replace('"', '""') + '"' if re.search(f"[{special}]", text) else text for text in texts]
    )
