"""A user's table as it is read. The child keeps it, so that a changed choice need not read the file again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from petcore.data.censoring import FollowUp
from petcore.data.dataset import Dataset
from petcore.data.schema import Feature
from petcore.data.weights import base_rate, follow_up_of
from petcore.errors import PetError
from petcore.files import protect
from petcore.importing.choices import LAYOUT, Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.guessing.columns import Column
from petcore.importing.inspection import Inspection, inspect_table
from petcore.importing.readers.formats import read_file
from petcore.importing.targets import period
from petcore.models.new_rows import read_test_table
from petgui.content.matching import matched
from petgui.content.messages import FileVersion, Mismatch, Option, RiskOverTime, SecondFile, TableLook

_MOST_ROWS, _MOST_CELLS, _MOST_LETTERS = 200, 20_000, 200
_BINS, _SAMPLE = 20, 20_000
_HORIZONS: dict[str, tuple[float, ...]] = {
    "days": (30, 90, 365, 730, 1826, 3652),
    "months": (3, 6, 12, 24, 60, 120),
    "years": (1, 2, 3, 5, 10),
}


def unchanged(file: FileVersion) -> Path:
    if FileVersion.of(file.path) != file:
        raise PetError(f"{file.path.name} has changed since it was opened. Open it again.")
    return file.path


def look(file: FileVersion, choices: Choices, trains: bool) -> TableLook:
    facts, data, reader = _inspected(file, choices, trains)
    kinds: dict[str, Any] = {column.name: column.kind for column in facts.columns}
    table, read = reader.table, reader.all(kinds, facts.choices)
    values = {name: column.values for name, column in read.items()}
    heights = np.full((len(facts.columns), _BINS), np.nan, np.float32)
    for row, column in zip(heights, read.values(), strict=True):
        if column.kind != "text":
            cells = column.values[:: 1 + len(table) // _SAMPLE]
            if column.kind == "nominal":  # in the order in which the categories are listed
                order = Feature(column.name, "nominal", column.categories).shown_order
                cells = np.argsort(order)[cells[~np.isnan(cells)].astype(int)]
            counts = _counts(cells, cells, column.kind)
            row[: len(counts)] = counts
    by_outcome: tuple[tuple[float, ...], ...] = ()
    asked, target = "".join(facts.obstacle.columns[:1]) if facts.obstacle else "", read.get(facts.target or "")
    positive = _rows_with(target, facts.choices.positive or [facts.positive or ""])
    if target and positive.any() and asked in read and read[asked].kind == "numeric":
        sides = positive, ~positive & ~np.isnan(target.values)
        by_outcome = tuple(tuple(_counts(values[asked][side], values[asked], "numeric").tolist()) for side in sides)
    follow_up = None
    if name := facts.choices.follow_up:
        followed = follow_up_of(data) if data else None
        if not data and target and name in read:
            known, status = read[name].values >= 0, positive + 2 * _rows_with(target, facts.choices.competing)
            followed = FollowUp.of(read[name].values[known], status[known], np.nan) if known.any() else None
        follow_up = _risk_over_time(facts.choices, name, followed)
    first = slice(min(_MOST_ROWS, max(3, _MOST_CELLS // len(table.columns))))
    typed = [[text[:_MOST_LETTERS] for text in column.texts(first).to_pylist()] for column in table.columns.values()]
    rows, event = (np.array(typed, object), table.lines[first]), data.schema.event if data else ""
    return TableLook(
        facts, len(table), heights, by_outcome, *rows, event, base_rate(data) if data else np.nan, follow_up
    )


def _rows_with(column: Column | None, labels: Sequence[str]) -> np.ndarray:
    if column is None:
        return np.zeros(0, bool)
    spelled = enumerate(column.categories) if column.categories else ((v, f"{v:g}") for v in np.unique(column.values))
    return np.isin(column.values, [code for code, label in spelled if label in labels])


def _risk_over_time(choices: Choices, name: str, followed: FollowUp | None) -> RiskOverTime:
    """It goes as far as enough rows are followed. Until two dates have been read as a time, there is no curve."""
    given = choices.described(Feature(name, "numeric")).measured_in
    unit = next((each for each in _HORIZONS if period(7, name, given).endswith(each)), "" if followed else "days")
    times, risks, usual = np.empty(0), np.empty(0), list(_HORIZONS.get(unit, ()))
    if followed:
        times = np.unique([float(f"{time:.2g}") for time in np.linspace(0, followed.times.max(), 100)])
        times = times[followed.allows(times)]
        risks, last = replace(followed, horizon=np.inf).risk_by(times), times.max(initial=0)
        usual = [each for each in usual if each <= last] or [float(f"{last * part:.1g}") for part in (0.2, 0.4, 0.7)]
    horizons = sorted(set(filter(None, [*map(float, usual[-4:]), choices.horizon])))
    labels = [period(each, name, unit) if unit else f"{each:,g}" for each in horizons]
    return RiskOverTime(times, risks, unit, list(map(Option, horizons, labels)))


def _counts(cells: np.ndarray, scale: np.ndarray, kind: str) -> np.ndarray:
    """A histogram whose highest bar is 1, in bins that suit the values of `scale`."""
    levels = np.unique(scale[np.isfinite(scale)])
    if kind == "nominal" or len(levels) <= _BINS:
        counts = (cells[:, None] == levels[:_BINS]).sum(axis=0)
    else:
        counts = np.histogram(cells[np.isfinite(cells)], _BINS, (float(levels[0]), float(levels[-1])))[0]
    return counts / counts.max(initial=1)


def dataset(file: FileVersion, choices: Choices, trains: bool) -> Dataset | None:
    """The data set that the last `look` described."""
    return _inspected(file, choices, trains).data


@lru_cache(maxsize=1)
def _inspected(file: FileVersion, choices: Choices, trains: bool) -> Inspection:
    return inspect_table(_reader(file, _layout(choices)), choices, file.path, trains=trains)


@lru_cache(maxsize=1)
def _reader(file: FileVersion, layout: Choices) -> ColumnReader:
    protect(file.path)
    return ColumnReader(read_file(file.path, layout))


def _layout(choices: Choices) -> Choices:
    return Choices(**{key: getattr(choices, key) for key in LAYOUT})


def test_table(second: SecondFile, like: Dataset) -> Dataset | Mismatch:
    def read(trial: SecondFile) -> Dataset:
        return read_test_table(unchanged(trial.file), like, (), dict(trial.match), trial.without)

    return matched(read, second, like.schema, judged=True)
