"""Giving a table's columns another role than a feature's: time, site, subgroup or outside score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from petcore.data.dataset import OUTCOME_ROLES, Dataset, SideColumn, SideRole
from petcore.data.schema import UNSEEN, Feature
from petcore.errors import PetError, unknown

NO_VALUE = "(missing)"  # the subgroup of rows with a gap
MOST_SUBGROUPS = 1000
_MOST_NUMBERS = 12  # a subgroup column with more distinct numbers is cut into quarters


def _columns(data: Dataset) -> list[SideColumn | Feature]:
    """Every column but the outcome, with the most exact form of each first."""
    extras = (column for column in data.extras if column.role not in ("status", "class"))
    return [*data.set_aside, *data.with_role("exact").values(), *data.features, *extras]


def names_in(data: Dataset) -> list[str]:
    return [column.name for column in _columns(data)]


def _named(data: Dataset, name: str) -> SideColumn | Feature | None:
    columns, folded = _columns(data), str(name).strip().casefold()
    matches = [each for each in columns if each.name == name] or [c for c in columns if c.name.casefold() == folded]
    return matches[0] if matches else None


def has_column(data: Dataset, name: str) -> bool:
    return _named(data, name) is not None


def find_column(data: Dataset, name: str) -> SideColumn:
    """A feature or any other column of the table, by its name in any letter case.

    What was set aside comes first: it has all its digits, and in a test table the categories that training never saw.
    """
    if (found := _named(data, name)) is None:
        if str(name).casefold() == data.target.casefold():
            raise PetError(f"{data.name}: '{name}' is the outcome, and can have no other role.")
        error = unknown("column of numbers, dates or categories called", str(name), names_in(data))
        raise PetError(f"{data.name}: {error}")
    if isinstance(found, SideColumn):
        return found
    return SideColumn(found, data.values[:, data.features.index(found)].astype(float))


def with_exact_copies(data: Dataset) -> Dataset:
    """A study keeps no column that was set aside, so give the role "exact" to a feature's more exact copy."""
    features = {feature.name: feature for feature in data.features if feature.name not in data.with_role("exact")}
    copies = {c.name: c for c in data.set_aside[::-1] if c.name in features and _is_more_exact(c, features[c.name])}
    exact = tuple(replace(column, role="exact") for column in copies.values())
    return replace(data, extras=data.extras + exact) if exact else data


def _is_more_exact(column: SideColumn, feature: Feature) -> bool:
    if column.feature != feature or feature.kind == "nominal":
        return column.feature != feature
    levels = np.unique(column.values)
    return bool((np.abs(levels) > 2**24).any()) or len(np.unique(levels.astype(np.float32))) < len(levels)


def with_extra(data: Dataset, column: SideColumn) -> Dataset:
    """The data with this column in its role. A score is no longer a feature; a design drops its own time or site."""
    extras = [other for other in data.extras if (other.name, other.role) != (column.name, column.role)]
    data = replace(data, extras=(*extras, column))
    return without_features(data, [column.name]) if column.role == "score" else data


def without_features(data: Dataset, names: Sequence[str]) -> Dataset:
    kept = [feature.name not in names for feature in data.features]
    if all(kept):
        return data
    features = tuple(feature for feature in data.features if feature.name not in names)
    dropped = tuple(find_column(data, feature.name) for feature in data.features if feature.name in names)
    schema = replace(data.schema, features=features)
    return replace(data, schema=schema, values=data.values[:, kept], set_aside=data.set_aside + dropped)


def without_columns(data: Dataset, names: Sequence[str]) -> Dataset:
    """As `without_features`, for names as a user types them. Those that the table lacks are passed over."""
    return without_features(data, [find_column(data, name).name for name in names if has_column(data, name)])


def in_role(data: Dataset, name: str, role: SideRole, *, or_marker: bool = False) -> SideColumn:
    """The column, checked and coded for its role."""
    column = find_column(data, name)
    try:
        code = {"time": _as_time, "site": _as_categories, "subgroup": as_subgroups, "score": _as_score}[role]
        if role == "score":
            check_score(column, data.row_numbers, or_marker=or_marker)
        return replace(code(column), role=role)
    except PetError as error:
        raise PetError(f"{data.name}: {error}") from None


def _as_time(column: SideColumn) -> SideColumn:
    if column.feature.kind == "nominal":
        example = f", such as '{column.feature.categories[0]}'" if column.feature.categories else ""
        raise PetError(
            f"The column '{column.name}' holds words{example}, and times must be dates or numbers. Correct the file, "
            "or read the column as dates (--date)."
        )
    return column


def _as_score(column: SideColumn) -> SideColumn:
    """A feature was kept to seven digits, which would put its 0.7 below a threshold of 0.7."""
    short = column.values.round(7)
    narrow = column.values.astype(np.float32)
    was_narrow = (narrow == column.values).all()
    return replace(column, values=np.where(was_narrow & (short.astype(np.float32) == narrow), short, column.values))


def check_score(column: SideColumn, row_numbers: np.ndarray, *, or_marker: bool = False) -> None:
    """Raise PetError unless every row has a probability; or, with `or_marker`, a number on any scale."""
    about, values = f"The score '{column.name}'", column.values
    if column.feature.kind != "numeric":
        raise PetError(f"{about} holds {'dates' if column.feature.kind == 'date' else 'words'}, not probabilities.")
    if (gaps := ~np.isfinite(values)).any():
        raise PetError(
            f"{about} is missing, or no number, in {gaps.sum():,} of {len(values):,} rows; the first is row "
            f"{row_numbers[gaps][0]}. Scores are compared on the same rows, so fill these in or remove the rows."
        )
    if len(values) and not or_marker and not 0 <= values.min() <= values.max() <= 1:
        is_percent = values.min() >= 0 and values.max() <= 100
        way_out = (
            "Is it a percentage? Then divide it by 100."
            if is_percent
            else "Judge a raw marker with `petcore validate`."
        )
        raise PetError(f"{about} runs from {values.min():g} to {values.max():g}, not within 0 to 1. {way_out}")


def _recoded(column: SideColumn, categories: tuple[str, ...], codes: np.ndarray) -> SideColumn:
    old = column.feature
    return SideColumn(Feature(old.name, "nominal", categories, old.label, old.measured_in, old.order), codes)


def _as_categories(column: SideColumn) -> SideColumn:
    """A category for each value that occurs."""
    known = ~np.isnan(column.values)
    levels, codes = np.unique(column.values[known], return_inverse=True)
    values = np.full(len(known), np.nan)
    values[known] = codes
    return _recoded(column, tuple(spelled(column.feature, v) for v in levels), values)


def as_subgroups(column: SideColumn) -> SideColumn:
    """Every row in one category. Rows with a gap have their own, and many different numbers are cut into quarters."""
    gaps = np.isnan(column.values)
    if column.feature.kind != "nominal" and len(np.unique(known := column.values[~gaps])) > _MOST_NUMBERS:
        cuts = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower"))
        ends = [spelled(column.feature, cut) for cut in cuts]
        names = (f"up to {ends[0]}", *(f"over {a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}")
        codes = np.where(gaps, np.nan, np.searchsorted(cuts, column.values))
        column = _recoded(column, names, codes)
    column = _as_categories(column)
    names = (*column.feature.categories, NO_VALUE) if gaps.any() else column.feature.categories
    if len(names) > MOST_SUBGROUPS:
        raise PetError(
            f"The column '{column.name}' would give {len(names):,} subgroups; the limit is {MOST_SUBGROUPS:,}."
        )
    return _recoded(column, names, np.nan_to_num(column.values, nan=len(names) - 1))


def spelled(feature: Feature, value: float) -> str:
    if feature.kind == "nominal":
        return "(not in training)" if value == UNSEEN else feature.categories[int(value)]
    if feature.kind == "date":
        return str(np.datetime64(round(value * 1440), "m")).removesuffix("T00:00").replace("T", " ")
    narrow = np.float32(value)
    return np.format_float_positional(narrow if narrow == value else value, trim="-")


def without_roles(data: Dataset) -> Dataset:
    """A study's table with its extras merely set aside, so that another study can give out roles anew."""
    features = {feature.name for feature in data.features}
    columns = [column for column in data.extras if column.role != "subgroup" or column.name not in features]
    columns.sort(key=lambda column: column.role == "subgroup")  # whose numbers may have been cut into quarters
    aside = tuple(replace(column, role=None) for column in columns if column.role not in OUTCOME_ROLES)
    return replace(data, set_aside=data.set_aside + aside, extras=tuple(c for c in columns if c.role in OUTCOME_ROLES))
