"""What ARFF and C4.5 files share: rows that must keep to the types declared for their columns."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.notices import count, listing, quoted
from petcore.importing.raw_table import Cells, Kind, RawTable, TypedCells

Row = list[str | None] | dict[int, str | None]  # dense, or sparse by position; None is missing
_MOST_EXACT_CELLS = 25_000_000  # larger tables are held in single precision, which is all that learning uses


@dataclass
class Attribute:
    name: str
    kind: Kind
    categories: list[str] = field(default_factory=list)
    open_ended: bool = False  # its categories are whatever the rows hold
    to_number: Callable[[str], float] = float

    def converter(self) -> Callable[[str], float]:
        """Raises KeyError or ValueError for a value that the declaration does not allow."""
        if self.kind in ("numeric", "date"):
            return self.to_number
        codes = {category: code for code, category in enumerate(self.categories)}
        if len(codes) < len(self.categories):
            raise PetError(f"Column {quoted(self.name)} declares a value twice.")

        def code_of(text: str) -> int:
            if text not in codes:
                codes[text] = len(codes)
                self.categories.append(text)
            return codes[text]

        return code_of if self.open_ended else codes.__getitem__


def read_declared(attributes: list[Attribute], rows: Iterable[tuple[int, Row]], n_rows: int) -> RawTable:
    """`rows` yields `n_rows` rows, each with its line number."""
    width = len(attributes)
    limits.check_size(n_rows, width)
    if not n_rows:
        raise PetError("The columns are declared, but there are no rows.")
    converters = [attribute.converter() for attribute in attributes]
    open_ended = [at for at, attribute in enumerate(attributes) if attribute.open_ended]
    values = np.zeros((width, n_rows), np.float64 if n_rows * width <= _MOST_EXACT_CELLS else np.float32)
    values[open_ended] = np.nan  # a sparse row leaves out zeros and first categories, and these have neither
    lines = np.empty(n_rows, dtype=np.int64)
    with np.errstate(over="ignore"):
        for index, (line, row) in enumerate(rows):
            lines[index] = line
            try:
                if isinstance(row, dict):
                    for at, cell in row.items():
                        values[at, index] = math.nan if cell is None else converters[at](cell)
                else:
                    while len(row) > width and row[-1] is None:
                        row.pop()
                    cells = zip(converters, row, strict=True)
                    values[:, index] = [math.nan if cell is None else convert(cell) for convert, cell in cells]
            except (LookupError, ValueError) as error:
                raise PetError(f"Line {line} {_fault(attributes, row, index == n_rows - 1)}") from error
    columns: list[Cells] = [
        TypedCells(attribute.name, attribute.kind, column, tuple(attribute.categories))
        for attribute, column in zip(attributes, values, strict=True)
    ]
    table = RawTable.of(columns, lines)
    table.declared = True
    return table


def _fault(attributes: list[Attribute], row: Row, is_last: bool) -> str:
    if isinstance(row, list) and len(row) != len(attributes):
        cut = " The file seems to be cut short." if is_last and len(row) < len(attributes) else ""
        return f"has {count(len(row), 'value')} where {len(attributes)} columns are declared.{cut}"
    for at, cell in row.items() if isinstance(row, dict) else enumerate(row):
        if at >= len(attributes):
            break
        attribute = attributes[at]
        try:
            if cell is not None:
                attribute.converter()(cell)
        except (KeyError, ValueError):
            allowed = f"to be one of {listing(attribute.categories)}" if attribute.categories else attribute.kind
            return f"has {quoted(cell or '')} in column {quoted(attribute.name)}, which is declared {allowed}."
    return f"has a value for a column past the {len(attributes)} that are declared."
