"""A few made-up cases with their probabilities, by which whoever receives an export can check it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from petcore.data.schema import Feature
from petcore.importing.second_table import SecondTable
from petcore.models.model import Model
from petcore.standalone.form import Form

_N_CASES, _WITH_GAPS, _WITH_NEW = 6, 4, 5
_NEW_CATEGORY = "a new category"
_SOME_DAY = 18_262  # 1 January 2020


@dataclass(frozen=True)
class Cases:
    columns: dict[str, list[Any]]  # as `evaluate` takes them
    probabilities: np.ndarray  # (n_cases, n_outputs), from the model itself


def check_cases(model: Model, form: Form) -> Cases:
    """They come from the model's made-up reference rows. One has gaps, and one a category that is new."""
    columns = {feature.name: _made_up(model, feature) for feature in form.inputs}
    for feature in form.inputs[::3]:
        columns[feature.name][_WITH_GAPS] = "" if feature.kind == "nominal" else np.nan
    sources = {source.name for source in model.schema.recipe.sources}
    for feature in [each for each in form.inputs if each.kind == "nominal" and each.name not in sources][:1]:
        columns[feature.name][_WITH_NEW] = _NEW_CATEGORY
    frame = pd.DataFrame(columns)
    for feature in form.inputs:
        if feature.kind == "date":
            frame[feature.name] = pd.to_datetime(frame[feature.name], unit="D")
        elif feature.kind == "nominal":
            frame[feature.name] = frame[feature.name].replace("", None).astype("category")
    # One at a time, since a few made-up rows together may look like a table that does not fit.
    rows = [SecondTable(frame.iloc[[case]], model.schema).data for case in range(_N_CASES)]
    return Cases(columns, np.array([np.ravel(model.predict(row)) for row in rows]))


def place_of(model: Model, column: Feature) -> int | None:
    """Its place among the features; None if it only feeds derived columns."""
    is_own = column.name not in dict(model.schema.recipe.derived) and column in model.schema.features
    return model.schema.features.index(column) if is_own else None


def _made_up(model: Model, column: Feature) -> list[Any]:
    turns = np.arange(_N_CASES)
    if (place := place_of(model, column)) is not None:
        cells = model.profile.reference[0, :: 32 // _N_CASES, place][:_N_CASES]
    elif column.kind == "nominal":
        cells = turns % max(1, len(column.categories))
    elif column.kind == "date":
        cells = _SOME_DAY + 100 * turns
    elif column.magnitudes == (1, 1):
        cells = turns % 2
    else:
        least, greatest = column.magnitudes or (1, 1)
        cells = np.geomspace(least, greatest, 3 * _N_CASES)[_N_CASES + turns]
    if column.kind == "nominal":
        return [column.categories[int(cell)] if 0 <= cell < len(column.categories) else "" for cell in cells]
    return [float(np.floor(cell)) if column.kind == "date" else float(f"{cell:.4g}") for cell in cells]
