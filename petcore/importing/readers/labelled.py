"""What the files of statistics programs share: labels for variables and values, and codes that stand for missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from petcore.data.limits import MAX_NUMBER
from petcore.data.schema import TIME
from petcore.importing.labels import tidy
from petcore.importing.notices import Fix, Notice
from petcore.importing.raw_table import Cells, RawTable, TypedCells
from petcore.importing.readers.frames import cells_of_series, table_of_cells
from petcore.words import counted, joined, quoted

_CALENDAR = (-719162, 2932897)  # the years 1 to 9999, in days since 1970


class Clock(NamedTuple):
    seconds: float  # in the unit that a column's numbers count
    origin: float | None = None  # the day that is 0, since 1970; None for a duration


@dataclass(frozen=True)
class Variable:
    name: str
    values: pd.Series
    label: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing: Sequence[tuple[Any, Any]] = ()  # ranges of values, with both ends
    clock: Clock | None = None  # for dates and times


def read_variables(variables: Sequence[Variable]) -> RawTable:
    notices: list[Notice] = []
    columns = [replace(_cells(v, notices), label="" if v.label == v.name else tidy(v.label)) for v in variables]
    table = table_of_cells(columns, len(variables[0].values))
    table.notices += notices
    return table


def _cells(variable: Variable, notices: list[Notice]) -> Cells:
    values, labels = variable.values, variable.value_labels
    seen = values.dropna().unique().tolist() if labels or variable.missing else []
    missing = [low for low, high in variable.missing if low == high]
    missing += [value for value in seen if any(_within(value, low, high) for low, high in variable.missing)]
    if missing:
        values = values.mask(values.isin(missing))
    seen = sorted(value for value in seen if value not in missing and value != "")
    named = [value for value in seen if value in labels]
    if 2 * len(named) > len(seen):
        codes = tuple(map(_code, seen))
        names = [tidy(labels.get(value, "")) or code for value, code in zip(seen, codes, strict=True)]
        twice = pd.Index(names).duplicated(keep=False)
        categories = tuple(f"{n} ({code})" if again else n for n, code, again in zip(names, codes, twice, strict=True))
        places = pd.Index(seen).get_indexer(values)
        cells: Cells = TypedCells(variable.name, "nominal", np.where(places < 0, np.nan, places), categories, codes)
    elif variable.clock:
        return _times(variable, values.to_numpy(float), variable.clock, notices)
    else:  # a measurement, or a scale with names for its ends
        cells = cells_of_series(variable.name, values)
        if named:
            shown = joined([f"{_code(value)} is {quoted(labels[value])}" for value in named[:4]], len(named))
            text = f"only some values have labels, so all were read as they stand: {shown}. They can count as missing."
            fix = Fix("Count as missing", {"missing": [f"{variable.name}={_code(value)}" for value in named]})
            notices.append(Notice("some-labels", text, "note", (fix,), columns=(variable.name,)))
    if isinstance(cells, TypedCells):
        ranges = tuple((max(low, -MAX_NUMBER), min(high, MAX_NUMBER)) for low, high in variable.missing if low != high)
        cells = replace(cells, missing=tuple(dict.fromkeys(map(_code, missing))), missing_ranges=ranges)
    return cells


def _times(variable: Variable, numbers: np.ndarray, clock: Clock, notices: list[Notice]) -> TypedCells:
    days = numbers / (86400 / clock.seconds) + (clock.origin or 0)
    far = np.flatnonzero((days < _CALENDAR[0]) | (days >= _CALENDAR[1]))
    if len(far):
        public = f"{counted(len(far), 'value')} outside the years 1 to 9999 counted as missing."
        text = f"{public} The first is stored as {numbers[far[0]]:.15g}, in row {far[0] + 1}."
        notices.append(Notice("far-dates", text, "warning", columns=(variable.name,), public=public))
        days[far] = np.nan
    is_date = clock.origin is not None
    return TypedCells(variable.name, "date" if is_date else "numeric", days, unit="" if is_date else TIME)


def _within(value: Any, low: Any, high: Any) -> bool:
    comparable = isinstance(value, str) if isinstance(low, str) else isinstance(value, int | float)
    return comparable and low <= value <= high


def _code(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
