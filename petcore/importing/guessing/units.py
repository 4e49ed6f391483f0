"""Bringing a column's numbers to one unit: its own commonest, or that of the training table."""

from dataclasses import dataclass

import numpy as np

from petcore.data.schema import PERCENT, TIME, Feature
from petcore.importing.guessing.numbers import Numbers

_MANY = 20  # rows; among this many, some number is expected to come near the column's greatest
_NAMES = {"": "plain numbers", PERCENT: "percentages with their sign", TIME: "times such as 8:30"}


@dataclass(frozen=True)
class Scaling:
    unit: str
    divisors: np.ndarray  # for each text; NaN where it cannot be brought to the unit
    rescaled: np.ndarray  # the texts whose scale had to be judged by their size


def magnitudes(values: np.ndarray) -> tuple[float, ...]:
    """The least and the greatest size, zero apart; nothing if there is none."""
    sizes = np.abs(values)
    greatest = float(np.fmax.reduce(sizes, initial=0))
    return (float(np.min(sizes, where=sizes > 0, initial=greatest)), greatest) if 0 < greatest < np.inf else ()


def unit_name(unit: str) -> str:
    return _NAMES.get(unit, f"amounts in {unit}")


def scaling(numbers: Numbers, counts: np.ndarray, trained: Feature | None) -> Scaling:
    """`counts` says how many rows hold each text."""
    sizes = np.fmin(*(np.abs(values) for values in numbers.readings.values()))
    bare, signed = numbers.having(""), numbers.having(PERCENT)
    rows = np.bincount(numbers.unit_codes, counts * ~np.isnan(sizes), len(numbers.units))
    marked = numbers.units[1 + int(np.argmax(rows[1:]))] if rows[1:].any() else ""
    mostly_bare = counts[bare & (sizes > 0)].sum() > rows[1:].max(initial=0)
    unit = trained.unit if trained else marked
    if not trained and unit == TIME and mostly_bare:
        unit = ""
    elif trained and not unit and marked not in (PERCENT, TIME):
        unit = marked  # a currency's sign changes no value

    fits = numbers.having(unit) | (sizes == 0) | (bare & (unit not in (PERCENT, TIME)))
    divisors = np.where(fits, np.where(signed, 100.0, 1.0), np.nan)
    odd = ((bare if unit else signed) & (sizes > 0)) if unit in ("", PERCENT) else np.zeros(len(sizes), bool)
    if trained:
        divisor = _divisor(sizes[odd], counts[odd].sum(), trained.magnitudes)
    elif unit == PERCENT and mostly_bare:
        # The few with a sign show what the others are: 15% belongs among fractions, or among numbers such as 12.
        theirs = _divisor(sizes[signed], 1, magnitudes(sizes[odd]))
        if np.isnan(theirs):
            return Scaling("", np.where(bare | (sizes == 0), 1.0, np.nan), np.zeros_like(odd))
        divisor = 100 / theirs
    else:
        divisor = _divisor(sizes[odd], 1, magnitudes(sizes[signed] / 100))
    divisors[odd] = divisor
    return Scaling(unit, divisors, odd & ~np.isnan(divisors))


def _divisor(sizes: np.ndarray, n_rows: int, known: tuple[float, ...]) -> float:
    """100 or 1, whichever alone brings the sizes among the `known` magnitudes; NaN if that leaves doubt."""
    if not known or not (sizes > 0).any():
        return np.nan
    top, (least, greatest) = np.nanmax(sizes), known
    least = max(least, greatest / 5) if n_rows >= _MANY else least
    for low, high in ((least, greatest), (least / 10, greatest * 2)):
        fitting = [divisor for divisor in (100.0, 1.0) if low <= top / divisor <= high]
        if fitting:
            return np.nan if fitting[1:] else fitting[0]
    return np.nan
