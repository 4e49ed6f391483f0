"""One case that is typed into a form. It is read as a table of one row, like any other new rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.errors import PetError
from petcore.models.cell_text import cell_text
from petcore.models.model import Model


def read_case(model: Model, values: np.ndarray, typed: Mapping[str, str]) -> np.ndarray:
    """The row `values` with the fields that were `typed`, and with whatever is derived from them."""
    features, derived = model.schema.features, model.schema.recipe.derived
    texts = {f.name: "" if np.isnan(cell) else cell_text(f, cell) for f, cell in zip(features, values, strict=True)}
    # A column that was derived in the place of its own source is shown as it came out, so it is not derived again.
    sources = {source.name for source in model.schema.recipe.sources}
    recipe = replace(model.schema.recipe, derived=tuple(each for each in derived if each[0] not in (*typed, *sources)))
    model = replace(model, schema=replace(model.schema, recipe=recipe))
    try:
        rows = model.read(pd.DataFrame([texts | dict(typed)], dtype="str"))
    except PetError as error:
        raise PetError(str(error).removeprefix("DataFrame: ")) from None
    return np.where([f.name in typed or f.name in rows.derived for f in features], rows.data.values[0], values)
