"""Rows to be scored: read as the training table was, and written back with their probabilities."""

import os
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from petcore.data.dataset import Dataset, Origin
from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.guessing.columns import Column
from petcore.importing.labels import MISSING_WORDS, TRUTH_WORDS, Lookup, fold
from petcore.importing.loading import naming, read_table
from petcore.importing.notices import Notice, count, gathered, listing
from petcore.importing.raw_table import RawTable, unnamed
from petcore.importing.reading import ColumnReader

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class NewRows:
    data: Dataset  # the training table's features; every label is 0
    notes: tuple[str, ...]
    table: RawTable


def read_new_rows(source: "str | os.PathLike[str] | pd.DataFrame", schema: Schema, **layout: Any) -> NewRows:
    """Read a file or DataFrame as the table of `schema` was read. Columns are matched by name; no outcome is needed.

    `layout` takes `load_dataset`'s sheet, separator, header, encoding, decimal, date_order and missing, for this file.
    """
    trained = Choices.of(asdict(schema.spellings))
    given = Choices.of(layout)
    choices = replace(
        given, missing=trained.missing + given.missing, exact_labels=trained.exact_labels, skip_test_file=True
    )
    table = read_table(source, choices, schema.features)
    path = str(source) if isinstance(source, str | os.PathLike) else ""
    with naming(source):
        names = _match_columns(table, schema)
        features = dict(zip(names, schema.features, strict=True))
        if table.layout.get("separator") == "," and trained.decimal == ",":
            trained = replace(trained, decimal=None)  # this file was saved with other habits
            features = {name: replace(f, spelling="") if f.spelling == "," else f for name, f in features.items()}
        columns = ColumnReader(table).all({name: f.kind for name, f in features.items()}, choices, trained, features)
        notices = [notice for notice in table.notices if notice.name != "no-header"]
        values = np.empty((len(table), len(names)), dtype=np.float32)
        for index, (name, feature) in enumerate(zip(names, schema.features, strict=True)):
            column = columns[name]
            if feature.kind == "nominal":
                values[:, index] = _recoded(column, feature, choices, notices)
            else:
                values[:, index] = column.values
                notices += _checked(column)
    data = Dataset(
        name=Path(path).stem or "data",
        schema=schema,
        values=values,
        labels=np.zeros(len(table), dtype=np.int8),
        row_numbers=np.arange(1, len(table) + 1),
        origin=Origin(path),
    )
    return NewRows(data, tuple(notice.sentence for notice in gathered(notices)), table)


def _match_columns(table: RawTable, schema: Schema) -> list[str]:
    """The table's name for each feature."""
    wanted = [feature.name for feature in schema.features]
    numbers = [re.fullmatch(r"column (\d+)", name) for name in (*wanted, schema.target)]
    if table.layout.get("header") == 0 and all(numbers):
        # Neither file names its columns, so leaving the outcome out moves those after it.
        *positions, target = (int(number[1]) - 1 for number in numbers if number)
        if len(table.columns) == max(*positions, target):
            wanted = [unnamed(position - (position > target)) for position in positions]
    lookup = Lookup(table.columns)
    absent = [name for name in wanted if lookup.get(name) is None]
    if absent:
        hint = " The file needs a header that names them." if table.layout.get("header") == 0 else ""
        noun = "columns" if len(absent) > 1 else "column"
        raise PetError(f"It lacks the {noun} {listing(absent, 10)}, used in training.{hint}")
    names = [lookup.find("column", name) for name in wanted]
    twice = [name for name in names if f"{name} (2)" in table.columns and f"{name} (2)" not in names]
    if twice and any(notice.name == "repeated-names" for notice in table.notices):
        table.notices.append(
            Notice("first-of-two", "the first of that name was used.", "warning", columns=tuple(twice))
        )
    return names


def known_labels(column: Column, feature: Feature, exact: bool) -> list[str | None]:
    """For each of the column's categories, the feature's that it is: by its label, its code, or its truth."""
    known, lookup = set(feature.categories), Lookup(feature.categories)
    codes = feature.codes or feature.categories
    by_code = dict(zip(codes, feature.categories, strict=True))
    by_number = {_number(code): label for code, label in by_code.items()}
    if None in by_number or len(by_number) < len(codes):
        by_number = {}  # otherwise 1.01 is the category 1.010, and 389 is 0389, as a spreadsheet rewrites them
    labels = []
    for label, code in zip(column.categories, column.codes or column.categories, strict=True):
        found = label if label in known else None if exact else lookup.get(label)
        if not (feature.codes and column.codes):  # two files that both label their codes may number them otherwise
            found = (
                found
                or by_code.get(code)
                or (None if exact or re.match(r"0\d", code) else by_number.get(_number(code)))
            )
        labels.append(found)
    by_truth = {_truth(label): label for label in feature.categories}
    truths = [_truth(label) for label in column.categories]
    all_truths = all(
        truth is not None or fold(label) in MISSING_WORDS
        for truth, label in zip(truths, column.categories, strict=True)
    )
    if all_truths and not exact and set(by_truth) == {False, True} and len(known) == 2:
        labels = [label or by_truth.get(truth) for label, truth in zip(labels, truths, strict=True)]
    return labels


def _truth(label: str) -> bool | None:
    return next((bool(truth) for truth, words in enumerate(TRUTH_WORDS) if fold(label) in words), None)


def _recoded(column: Column, feature: Feature, choices: Choices, notices: list[Notice]) -> np.ndarray:
    code_of: dict[str | None, int] = {label: code for code, label in enumerate(feature.categories)}
    labels = known_labels(column, feature, choices.exact_labels)
    absent = [np.nan if fold(word) in MISSING_WORDS else UNSEEN for word in column.categories]
    codes = np.array([*map(code_of.get, labels, absent), np.nan])
    cells = np.nan_to_num(column.values, nan=-1).astype(int)  # a gap takes the last code
    for name, which, fate in (
        ("unseen-categories", codes == UNSEEN, ", not seen in training, counted as an average category"),
        ("missing-categories", np.append(np.isnan(codes[:-1]), False), " counted as missing"),
    ):
        if which.any():
            words = [column.categories[code] for code in np.flatnonzero(which)]
            text = f"{listing(words)}{fate} in {count(int(which[cells].sum()), 'row')}."
            notices.append(Notice(name, text, "warning", columns=(column.name,)))
    return codes[cells]


def _number(label: str) -> float | None:
    return float(label.replace(",", ".")) if re.fullmatch(r"-?\d{1,15}([.,]\d+)?", label) else None


def _checked(column: Column) -> list[Notice]:
    for notice in column.notices:
        if notice.name == "stray-words":
            cells = replace(notice, advice="").sentence
            raise PetError(f"{cells} Correct or empty those cells, or count a word as missing (--missing WORD).")
        if notice.level in ("fault", "question"):
            raise PetError(replace(notice, fixes=notice.fixes[: 1 if notice.level == "fault" else None]).message)
    return [notice for notice in column.notices if notice.name != "missing-words"]
