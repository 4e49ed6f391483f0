"""Which columns to set aside unless asked: those that name or describe a row rather than measure it."""

import re

import numpy as np

from petcore.importing.guessing.columns import Column

_INDEX = re.compile(r"|unnamed: ?\d+|index|level_0|__index_level_0__|row ?names?|\.\.\.1|#")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[dD]$")
_MAYBE_IDENTIFIER = re.compile(r"(id|(^|[\W_])(no|nr|num|number|key|code|row))\.?$", re.IGNORECASE)


def reason_to_set_aside(column: Column, heading: str, declared: bool, n_columns: int) -> str:
    """A phrase such as 'an identifier', or '' for a column to keep."""
    if column.kind == "text":
        return "an identifier or free text"
    if declared or column.kind == "date":
        return ""
    if column.n_missing == len(column.values):
        return "" if any(notice.level == "fault" for notice in column.notices) else "empty"
    if column.kind == "nominal":
        return "an identifier" if len(column.categories) > 20 and _IDENTIFIER.search(column.name) else ""
    values = column.values[~np.isnan(column.values)]
    if (values != np.floor(values)).any():
        return ""
    is_index = _INDEX.fullmatch(heading.strip().casefold()) is not None
    is_named, may_be_named = _IDENTIFIER.search(column.name), _MAYBE_IDENTIFIER.search(column.name)
    is_run = values.max() - values.min() + 1 == len(values)
    if not (is_index or is_named or may_be_named or is_run):
        return ""
    n_distinct = len(np.unique(values))
    all_differ = n_distinct == len(values)
    if all_differ and is_index and (heading.strip() or column.name == "column 1") and values.max() < 100 * len(values):
        return "a row number"
    if (is_named and (all_differ or n_distinct > 20)) or (may_be_named and all_differ and n_distinct >= 10):
        return "an identifier"
    counts_rows = is_run and all_differ and n_distinct >= (10 if values.min() in (0, 1) else 200)
    return "a row number" if counts_rows and n_columns > 2 else ""
