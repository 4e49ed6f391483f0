"""What ARFF and C4.5 files share: rows that must keep to the types declared for their columns."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.raw_table import Cells, Kind, RawTable, TypedCells
from petcore.words import counted, quoted, quoted_listing

Row = list[str | None] | dict[int, str | None]  # dense, or sparse by position; None is missing
_MOST_EXACT_CELLS = 25_000_000  # larger tables are held in single precision, which is all that learning uses


@dataclass
class Attribute:
    name: str
    kind: Kind
    categories: list[str] = field(default_factory=list)
    open_ended: bool = False  # its categories are whatever the rows hold
    to_number: Callable[[str], float] = float

    def __post_init__(self) -> None:
        self._codes = {category: code for code, category in enumerate(self.categories)}

    def value(self, text: str) -> float:
        """Raises KeyError or ValueError for a text that the declaration does not allow."""
        if self.kind in ("numeric", "date"):
            return self.to_number(text)
        if self.open_ended and text not in self._codes:
            self._codes[text] = len(self.categories)
            self.categories.append(text)
        return self._codes[text]


def read_declared(attributes: list[Attribute], rows: Iterable[tuple[int, Row]], n_rows: int) -> RawTable:
    """`rows` yields `n_rows` rows, each with its line number."""
    width = len(attributes)
    limits.check_size(n_rows, width)
    if not n_rows:
        raise PetError("The columns are declared, but there are no rows.")
    for attribute in attributes:
        if len(set(attribute.categories)) < len(attribute.categories):
            raise PetError(f"Column {quoted(attribute.name)} declares a value twice.")
    open_ended = [at for at, attribute in enumerate(attributes) if attribute.open_ended]
    values = np.zeros((width, n_rows), np.float64 if n_rows * width <= _MOST_EXACT_CELLS else np.float32)
    values[open_ended] = np.nan  # a sparse row leaves out zeros and first categories, and these have neither
    lines = np.empty(n_rows, dtype=np.int64)
    with np.errstate(over="ignore"):
        for index, (line, row) in enumerate(rows):
            lines[index] = line
            while isinstance(row, list) and len(row) > width and row[-1] is None:
                row.pop()
            n_values = len(row) if isinstance(row, list) else max(width, max(row, default=0) + 1)
            if n_values != width:
                cut = " The file seems to be cut short." if index == n_rows - 1 and n_values < width else ""
                raise PetError(f"Line {line} has {counted(n_values, 'value')} where {width} columns are declared.{cut}")
            for at, cell in enumerate(row) if isinstance(row, list) else row.items():
                try:
                    values[at, index] = math.nan if cell is None else attributes[at].value(cell)
                except (KeyError, ValueError) as error:
                    raise _not_allowed(attributes[at], cell or "", line) from error
    columns: list[Cells] = [
        TypedCells(attribute.name, attribute.kind, column, tuple(attribute.categories))
        for attribute, column in zip(attributes, values, strict=True)
    ]
    return RawTable.of(columns, lines, declared=True)


def _not_allowed(attribute: Attribute, cell: str, line: int) -> PetError:
    allowed = f"to be one of {quoted_listing(attribute.categories)}" if attribute.categories else attribute.kind
    return PetError(f"Line {line} has {quoted(cell)} in column {quoted(attribute.name)}, which is declared {allowed}.")
