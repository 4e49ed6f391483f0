"""A small clean table, and ways to write and compare it."""

import csv
import io
from datetime import date, timedelta

import numpy as np

from petcore.importing.choices import Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.guessing.columns import read_column
from petcore.importing.guessing.conventions import Conventions
from petcore.importing.inspection import inspect_table
from petcore.importing.loading import read_table

N_ROWS = 60
HEADER = ["age", "dose", "ward", "seen", "relapsed"]
WARDS = ["King's Cross", "North", "South, upper"]
AGES = [20 + (7 * row) % 41 for row in range(N_ROWS)]
DOSES = [None if row % 13 == 5 else (row * 37 % 90 + 1) / 4 for row in range(N_ROWS)]
DAYS = [date(2023, 1, 1) + timedelta(11 * row) for row in range(N_ROWS)]
LABELS = [int(row % 3 == 0 or row % 10 == 1) for row in range(N_ROWS)]
VALUES = np.array(
    [
        [age, np.nan if dose is None else dose, row * row % 5 % 3, (day - date(1970, 1, 1)).days]
        for row, (age, dose, day) in enumerate(zip(AGES, DOSES, DAYS, strict=True))
    ],
    np.float32,
)
VALUES[::7, 2] = 2


def rows(spell_day=date.isoformat, decimal="."):
    return [
        [str(age), "" if dose is None else str(dose).replace(".", decimal), WARDS[int(ward)], spell_day(day), outcome]
        for age, dose, ward, day, outcome in zip(
            AGES, DOSES, VALUES[:, 2], DAYS, ["yes" if label else "no" for label in LABELS], strict=True
        )
    ]


def as_text(lines, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(lines)
    return text.getvalue()


def with_column(name, cells):
    """The clean table with one more column, in front."""
    return as_text([[name, *HEADER], *([cell, *row] for cell, row in zip(cells, rows(), strict=True))])


CLEAN = as_text([HEADER, *rows()])


def assert_clean(data):
    assert [feature.kind for feature in data.features] == ["numeric", "numeric", "nominal", "date"]
    np.testing.assert_array_equal(data.values, VALUES)
    assert data.labels.tolist() == LABELS


def column_of(source, name="x", **choices):
    """One column by itself, before it is given a role."""
    chosen = Choices.of(choices)
    return read_column(read_table(source, chosen), name, None, Conventions(date_order=chosen.date_order))


def findings(source, **choices):
    chosen = Choices.of(choices)
    return inspect_table(ColumnReader(read_table(source, chosen)), chosen, source)[0]


def notice(source, name, **choices):
    (found,) = [notice for notice in findings(source, **choices).notices if notice.name == name]
    return found
