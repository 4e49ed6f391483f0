"""A feature's value as a person would write it, and back."""

import math
import re
from datetime import datetime, timedelta

import numpy as np

from petcore.data.schema import PERCENT, TIME, Feature
from petcore.errors import PetError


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


def cell_value(feature: Feature, text: str) -> float:
    """The number or date that was typed into a form. Nothing at all is a gap.

    >>> share, seen = Feature("share", "numeric", unit=PERCENT), Feature("seen", "date")
    >>> cell_value(share, "7,5"), cell_value(share, "7.5 %"), cell_value(seen, "1970-01-02 12:00"), cell_value(seen, "")
    (0.075, 0.075, 1.5, nan)
    """
    typed = text.strip().replace("−", "-")
    if not typed:
        return math.nan
    if feature.kind == "date":
        try:
            return (datetime.fromisoformat(typed) - datetime(1970, 1, 1)) / timedelta(days=1)
        except (ValueError, TypeError):
            raise PetError("write the date as 2025-12-31.") from None
    if feature.unit == TIME:
        if not (clock := re.fullmatch(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?", typed)):
            raise PetError("write the time as 14:30.")
        hours, minutes, seconds = map(int, clock.groups("0"))
        return (hours * 3600 + minutes * 60 + seconds) / 86400
    typed = typed.strip(f"{feature.unit} ")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        raise PetError(f"write {typed.replace(',', '')} or {typed.replace(',', '.')}.")
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", typed):
        raise PetError("write a number, or nothing if it is missing.")
    number = float(typed.replace(",", "."))
    if abs(number) > 3e38:
        raise PetError("the number is too large.")
    return number / 100 if feature.unit == PERCENT else number
