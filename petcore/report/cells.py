"""How a value reads in a table or a sentence."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np


def format_cell(value: object) -> str:
    """Four decimals for a score, fewer as numbers grow; an undefined value is empty.

    >>> [format_cell(value) for value in (0.08712, 12.5, 48842.0, 3, 2e-6, float("inf"), float("nan"), True)]
    ['0.0871', '12.5', '48842', '3', '2.0e-06', '∞', '', 'yes']
    """
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral) or not isinstance(value, Real):
        return "" if value is None else str(value)
    number = float(value)
    if not math.isfinite(number):
        return "" if math.isnan(number) else "∞" if number > 0 else "-∞"
    if abs(number) < 1e-12:  # what rounding leaves of an exact zero
        return "0.0000"
    if abs(number) < 5e-5:
        return f"{number:.1e}"
    if abs(number) < 2:
        return f"{number:.4f}"
    return f"{number:.{2 if abs(number) < 100 else 1}f}".rstrip("0").rstrip(".")


def fixed(value: float, decimals: int) -> str:
    """
    >>> fixed(-0.001, 2), fixed(-1.5, 2), fixed(float("inf"), 2)
    ('0.00', '-1.50', '∞')
    """
    return f"{value:z.{decimals}f}" if math.isfinite(value) else format_cell(value)


def percent(share: float, decimals: int = 1) -> str:
    """With more decimals where it would else read as none or all, and is not.

    >>> percent(0.127), percent(0.0004), percent(0.9996, 0), percent(-1e-9, 0)
    ('12.7%', '0.04%', '99.96%', '0%')
    """
    for places in range(decimals, 4):
        if round(abs(share) * 100, places) not in (0, 100):
            return f"{share:.{places}%}"
    return f"{share:z.0%}"


def with_interval(found: Sequence[Any], decimals: int, between: str = " ") -> str:
    """A value, then its interval if it has one that shows at this precision.

    >>> with_interval((0.5, 0.401, 0.62), 2), with_interval((1, 1, 1), 2), with_interval((1, math.nan, math.nan), 1)
    ('0.50 (0.40 to 0.62)', '1.00', '1.0')
    """
    value, low, high = (fixed(number, decimals) for number in found[:3])
    return value if low == high else f"{value}{between}({low} to {high})"
