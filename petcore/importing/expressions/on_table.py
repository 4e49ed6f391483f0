"""Expressions on a table's columns, with results that are columns like any other."""

from collections.abc import Callable

import numpy as np

from petcore.errors import PetError
from petcore.importing.expressions.syntax import parse
from petcore.importing.expressions.values import Value, evaluate, truths
from petcore.importing.guessing.columns import Column
from petcore.importing.raw_table import TypedCells

ColumnByName = Callable[[str], Column]


def value_of(expression: str, column_by_name: ColumnByName) -> Value:
    def value(name: str) -> Value:
        column = column_by_name(name)
        assert column.kind != "text"
        return Value(column.kind, column.values, column.categories, column.codes, column.name)

    try:
        return evaluate(parse(expression), value)
    except PetError as error:
        error.args = (f"In {expression!r}: {error}",)
        raise


def cells_of(name: str, value: Value, n_rows: int) -> TypedCells:
    """A truth becomes 1 or 0."""
    kind = "numeric" if value.kind == "truth" else value.kind
    return TypedCells(name, kind, np.full(n_rows, value.cells, float), value.categories, value.codes)


def rows_meeting(condition: str, column_by_name: ColumnByName, n_rows: int) -> np.ndarray:
    """A mask. A row for which the condition cannot be told, for a gap, does not meet it."""
    value = value_of(condition, column_by_name)
    try:
        return np.full(n_rows, truths(value) == 1)
    except PetError:
        raise PetError(f"The filter {condition!r} is not true or false. Write one such as age >= 18.") from None
