"""The columns that a study may split or break results down by, kept as exactly as they were typed."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from petcore.data.dataset import Dataset, SideColumn, loses_digits
from petcore.data.limits import MAX_CATEGORIES
from petcore.data.schema import Feature
from petcore.importing.choices import Choices
from petcore.importing.column_names import key_name, words_of
from petcore.importing.column_reader import ColumnReader
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.names import SITE
from petcore.importing.labels import fold, number_in
from petcore.importing.raw_table import Cells, RawTable, TypedCells

_FIRST_ROWS, _MOST_CODES = 2000, 200


def side_columns(
    reader: ColumnReader, choices: Choices, columns: Iterable[Column], features: Collection[str], kept: np.ndarray
) -> tuple[SideColumn, ...]:
    """Those that are no features, and a copy of any feature whose values, as seven digits, would merge its codes."""
    found = []
    for column in columns:
        if _holds_codes(column, reader):
            column = reader.as_labels(column.name, choices)
        elif column.kind == "text" or (column.name in features and not _needs_more_digits(column)):
            continue
        feature = Feature(column.name, column.kind, column.categories)  # type: ignore[arg-type]
        found.append(SideColumn(feature, column.values[kept].astype(float)))
    return tuple(found)


def table_of(data: Dataset) -> RawTable:
    """A data set as a table again, so that it can be read in another way."""
    keys = set(map(key_name, data.schema.recipe.roles))
    columns = {column.name: (column.feature, column.values) for column in data.set_aside if column.name not in keys}
    columns |= {feature.name: (feature, values) for feature, values in zip(data.features, data.values.T, strict=True)}
    cells: list[Cells] = [
        TypedCells(
            f.name, f.kind, np.where(values < 0, np.nan, values) if f.categories else values, f.categories, unit=f.unit
        )
        for f, values in columns.values()
    ]
    outcome = (
        (data.labels, (data.negative, data.positive)) if data.classes is None else (data.classes, data.schema.classes)
    )
    cells.append(TypedCells(data.target, "nominal", outcome[0].astype(float), outcome[1]))
    return replace(RawTable.of(cells, data.row_numbers), line_word="row", declared=True, target=data.target)


def _needs_more_digits(column: Column) -> bool:
    return column.kind != "nominal" and (column.ends[1] > 2**24 or loses_digits(column.values[:200]))


def _holds_codes(column: Column, reader: ColumnReader) -> bool:
    """Text that repeats; or decimals such as 1.1 and 1.10, which are two sites and one number."""
    cells = reader.table.columns[column.name]
    if column.kind == "text":
        texts = cells.texts(slice(2 * MAX_CATEGORIES))
        return len(texts.unique()) <= min(MAX_CATEGORIES, 0.75 * len(texts))
    first = column.values[:_FIRST_ROWS]
    if (
        column.kind != "numeric"
        or not (first % 1 > 0).any()
        or len(np.unique(first)) > min(_MOST_CODES, len(first) / 5)
    ):
        return False
    labels = {fold(text) for text in cells.texts(slice(_FIRST_ROWS)).unique().to_pylist() if number_in(text.strip())}
    return bool(SITE.fullmatch(words_of(column.name))) or len(set(map(number_in, labels))) < len(labels)
