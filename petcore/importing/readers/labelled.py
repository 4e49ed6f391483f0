"""What the files of statistics programs share: labels for variables and values, and codes that stand for missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from petcore.importing.labels import tidy
from petcore.importing.notices import Fix, Notice, joined, quoted
from petcore.importing.raw_table import Cells, RawTable, TypedCells
from petcore.importing.readers.frames import cells_of, table_of_cells


@dataclass(frozen=True)
class Variable:
    name: str
    values: pd.Series
    label: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing: Sequence[tuple[Any, Any]] = ()  # ranges of values, with both ends


def read_variables(variables: Sequence[Variable]) -> RawTable:
    notices: list[Notice] = []
    table = table_of_cells([_cells(variable, notices) for variable in variables], len(variables[0].values))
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
    else:  # a measurement, or a scale with names for its ends
        cells = cells_of(variable.name, values)
        if named:
            shown = joined([f"{_code(value)} is {quoted(labels[value])}" for value in named[:4]], len(named))
            text = f"only some values have labels, so all were read as they stand: {shown}. They can count as missing."
            fix = Fix("Count as missing", {"missing": [f"{variable.name}={_code(value)}" for value in named]})
            notices.append(Notice("some-labels", text, "note", (fix,), columns=(variable.name,)))
    if isinstance(cells, TypedCells):
        cells = replace(cells, missing=tuple(dict.fromkeys(map(_code, missing))))
    return replace(cells, label="" if variable.label == variable.name else tidy(variable.label))


def _within(value: Any, low: Any, high: Any) -> bool:
    comparable = isinstance(value, str) if isinstance(low, str) else isinstance(value, int | float)
    return comparable and low <= value <= high


def _code(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
