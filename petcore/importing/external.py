"""A test table: read as the training table was, with its outcomes and its other columns."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from petcore.data.dataset import Dataset, Origin, SideColumn
from petcore.data.extras import find_column, spelled, without_features
from petcore.data.groups import numbered
from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.guessing.columns import Column
from petcore.importing.labels import MISSING_WORDS, Lookup, fold
from petcore.importing.loading import naming
from petcore.importing.new_rows import NewRows, known_labels, read_new_rows
from petcore.importing.notices import count, listing, quoted
from petcore.importing.reading import ColumnReader

if TYPE_CHECKING:
    import pandas as pd


def read_external(
    source: "str | os.PathLike[str] | Dataset | pd.DataFrame", like: Dataset, scores: Sequence[str] = ()
) -> Dataset:
    """The rows that have an outcome, with the features of `like` but for `scores`. Every column is set aside too."""
    wanted = {fold(name) for name in scores}
    like = without_features(like, [feature.name for feature in like.features if fold(feature.name) in wanted])
    if isinstance(source, Dataset):
        return _recoded(source, like.schema)
    rows = read_new_rows(source, like.schema)
    group = like.origin.choices.get("group")
    with naming(source):
        data = with_outcomes(rows, group)
    reader, choices = ColumnReader(rows.table), _choices(like.schema)
    columns = reader.all(dict.fromkeys(rows.table.columns), choices)
    others = tuple(
        SideColumn(Feature(name, column.kind, column.categories), column.values.astype(float)[data.row_numbers - 1])
        for name, column in columns.items()
        if column.kind != "text" and fold(name) != fold(like.target)
    )
    notes = data.origin.notes
    if group and (keys := _group_keys(rows, group)):
        notes += tuple(_shared_groups(like, group, keys))
    return replace(data, set_aside=others, origin=replace(data.origin, notes=notes))


def with_outcomes(rows: NewRows, group: str | None) -> Dataset:
    """Those of the rows that have an outcome; in groups, if the table has that column."""
    labels, target = read_outcomes(rows), quoted(rows.data.target)
    if labels is None:
        raise PetError(f"It lacks the outcome column {target}, which a test table needs.")
    kept, notes = ~np.isnan(labels), rows.notes
    if not kept.any():
        raise PetError(f"The outcome {target} has no values.")
    if not kept.all():
        notes += (f"{count(int((~kept).sum()), 'row')} without an outcome left out.",)
    keys = _group_keys(rows, group) if group else None
    file_name = Path(rows.data.origin.source).name or "test table"
    return replace(
        rows.data,
        name=file_name,
        labels=np.nan_to_num(labels),
        groups=numbered(keys.values) if keys else None,
        origin=Origin(file_name, notes=notes, n_read=(len(kept),)),
    ).take(kept)


def _group_keys(rows: NewRows, group: str) -> Column | None:
    reader, name = ColumnReader(rows.table), Lookup(rows.table.columns).get(group)
    return reader.one(name, "nominal", reader.conventions(_choices(rows.data.schema))) if name else None


def read_outcomes(rows: NewRows) -> np.ndarray | None:
    """1, 0 or NaN for each row; None where the table has no outcome column. Other labels are refused."""
    schema, reader = rows.data.schema, ColumnReader(rows.table)
    if (name := Lookup(rows.table.columns).get(schema.target)) is None:
        return None
    conventions = reader.conventions(_choices(schema))
    column, sides = reader.one(name, None, conventions), sorted((schema.positive, schema.negative))
    cut = re.fullmatch(r"<= (-?[\d.]+(?:e[-+]\d+)?)", sides[0])
    if cut and sides[1] == f"> {cut[1]}" and column.kind == "numeric":
        above = column.values > column.values.dtype.type(cut[1])
        return np.where(np.isnan(column.values), np.nan, above == (schema.positive == sides[1]))
    if column.kind == "numeric":
        levels, codes = np.unique(column.values, return_inverse=True)
        column = replace(column, categories=tuple(np.format_float_positional(level + 0, trim="-") for level in levels))
    else:
        column = reader.one(name, "nominal", conventions)
        codes = np.nan_to_num(column.values, nan=-1).astype(int)
    return _classes(column, np.unique(codes), schema)[codes]


def _classes(column: Column, present: np.ndarray, schema: Schema) -> np.ndarray:
    against_rest = schema.negative == f"not {schema.positive}"
    labels, found = [*column.categories, "nan"], [*known_labels(column, schema.outcome.column, exact=False), None]
    gaps = [side is None and fold(label) in MISSING_WORDS for label, side in zip(labels, found, strict=True)]
    others = [labels[code] for code in present if found[code] is None and not gaps[code]]
    if others and not (against_rest and schema.positive in found):
        raise PetError(
            f"The outcome {quoted(schema.target)} holds {listing(others)}, but in training its classes were "
            f"{quoted(schema.positive)} and {quoted(schema.negative)}. Spell them alike in both tables."
        )
    return np.where(gaps, np.nan, [side == schema.positive for side in found])


def _choices(schema: Schema) -> Choices:
    return Choices(missing=schema.spellings.missing, exact_labels=schema.spellings.exact_labels)


def _shared_groups(like: Dataset, group: str, keys: Column) -> list[str]:
    if group not in [column.name for column in like.set_aside]:
        return []
    own = find_column(like, group)
    trained = {fold(spelled(own.feature, value)) for value in np.unique(own.values[~np.isnan(own.values)])}
    if n_shared := len(trained.intersection(map(fold, keys.categories))):
        return [
            f"{count(n_shared, 'value')} of {quoted(group)} also occur in training. If they are the same groups, "
            "the results are flattered."
        ]
    return []


def _recoded(test: Dataset, schema: Schema) -> Dataset:
    """A data set that was read on its own, in the codes of the training table."""
    if (fold(test.positive), fold(test.negative)) not in (
        pair := (fold(schema.positive), fold(schema.negative)),
        pair[::-1],
    ):
        raise PetError(f"{test.name}: its classes are not {quoted(schema.positive)} and {quoted(schema.negative)}.")
    values = np.empty((len(test), len(schema.features)), np.float32)
    for index, feature in enumerate(schema.features):
        column = find_column(test, feature.name)
        if column.feature.kind != feature.kind:
            raise PetError(
                f"{test.name}: {quoted(feature.name)} is {column.feature.kind}, and in training {feature.kind}."
            )
        values[:, index] = column.values
        if feature.kind == "nominal":
            lookup, code_of = Lookup(feature.categories), {label: i for i, label in enumerate(feature.categories)}
            codes = [code_of.get(lookup.get(label) or "", UNSEEN) for label in column.feature.categories]
            values[column.values >= 0, index] = np.take(codes, column.values[column.values >= 0].astype(int))
    own = without_features(test, [feature.name for feature in test.features])
    labels = test.labels if fold(test.positive) == pair[0] else 1 - test.labels
    return replace(own, schema=schema, values=values, labels=labels)
