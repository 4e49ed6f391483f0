"""A feature's value as a person would write it."""

import math

import numpy as np

from petcore.data.schema import PERCENT, TIME, Feature


def cell_text(feature: Feature, value: float) -> str:
    """
    >>> cell_text(Feature("dose", "numeric"), np.float32(0.1)), cell_text(Feature("seen", "date"), 1.5)
    ('0.1', '1970-01-02 12:00')
    >>> cell_text(Feature("share", "numeric", unit=PERCENT), np.float32(0.07)), cell_text(Feature("a", "date"), np.nan)
    ('7%', 'missing')
    """
    if math.isnan(value):
        return "missing"
    if feature.kind == "nominal":
        return feature.categories[int(value)] if value >= 0 else "a new category"
    if feature.kind == "date" and abs(value) < 1e7:
        return str(np.datetime64(round(float(value) * 1440), "m")).removesuffix("T00:00").replace("T", " ")
    if feature.unit == TIME and value >= 0:
        minutes, seconds = divmod(round(float(value) * 86400), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    shortest = float(str(np.float32(value)))
    return f"{shortest * 100:.9g}%" if feature.unit == PERCENT else f"{shortest:.9g}"
