"""Settling what a cell alone cannot: whether 1,234 is about one or a thousand, and 01/02 January or February."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from petcore.data.schema import Feature
from petcore.importing.choices import DATE_ORDERS
from petcore.importing.guessing.numbers import read_numbers
from petcore.importing.labels import Lookup, fold, tidy
from petcore.importing.notices import Fix, Notice

_WAYS = {".": "decimal point", ",": "decimal comma", **DATE_ORDERS}


@dataclass(frozen=True)
class Conventions:
    """How a whole file spells things: as the user chose, or as its plainer columns show."""

    missing: tuple[str, ...] = ()
    exact_labels: bool = False
    decimal: str | None = None
    date_order: str | None = None
    points_are_usual: bool = True  # unlike in a file with semicolons, where 1.234 may well be a thousand
    trained: Feature | None = None  # in new rows: how the training table wrote this column

    def of_column(self, name: str, columns: Lookup, trained: Feature | None) -> "Conventions":
        """A missing word given as COLUMN=WORD holds for that column alone."""
        words = list(trained.missing) if trained else []
        for word in self.missing:
            column, _, own = word.rpartition("=")
            meant = columns.get(column) if column else None
            if meant in (None, name):
                words.append(own if meant else word)
        return replace(self, missing=tuple(words), trained=trained)

    def key(self, label: str) -> str:
        return tidy(label) if self.exact_labels else fold(label)

    def is_missing(self, text: str) -> bool:
        if self.trained and self.trained.missing_ranges and re.fullmatch(r"-?\d+(\.\d+)?", text):
            return bool(self.are_missing(np.array(float(text))))
        return bool(self.missing) and self.key(text) in self._missing_keys

    def are_missing(self, values: np.ndarray) -> np.ndarray:
        found = np.isin(values, self._missing_numbers.astype(values.dtype))
        for low, high in self.trained.missing_ranges if self.trained else ():
            found |= (low <= values) & (values <= high)
        return found

    def with_gaps(self, values: np.ndarray) -> np.ndarray:
        has_codes = self.missing or (self.trained and self.trained.missing_ranges)
        return np.where(self.are_missing(values), np.nan, values) if has_codes else values

    @cached_property
    def _missing_keys(self) -> set[str]:
        return {self.key(word) for word in self.missing}

    @cached_property
    def _missing_numbers(self) -> np.ndarray:
        numbers = read_numbers(pa.array(self.missing, pa.string()))
        point, comma = numbers.readings["."], numbers.readings[","]
        return np.where(np.isnan(point), comma, point)[numbers.having("") & ~numbers.limits]


@dataclass(frozen=True)
class Settlement:
    way: str  # a key of the readings
    matters: bool = False  # another way would have given other values
    unsure: bool = False  # the column's own cells did not settle it
    notices: tuple[Notice, ...] = ()


def settle(
    choice: str,
    readings: dict[str, np.ndarray],
    counts: np.ndarray,
    conventions: Conventions,
    known: str | None,
    where: Callable[[np.ndarray], str],
) -> Settlement:
    """Choose among a column's readings, one for each value of `choice`. `where` names the first cell of a mask."""
    valid = {way: ~np.isnan(values) for way, values in readings.items()}
    readable = np.logical_or.reduce(list(valid.values()))
    ways = sorted(readings, key=lambda way: -counts[valid[way]].sum())
    best = ways[0]
    complete = [way for way in ways if (valid[way] == readable).all()]
    twofold = np.fmax.reduce(list(readings.values())) > np.fmin.reduce(list(readings.values()))
    if len(complete) == len(ways) and not twofold.any():
        return Settlement(best)
    if known and (known in complete or not complete):
        return Settlement(known)

    given = getattr(conventions, choice)
    if len(complete) == 1:
        # One mistyped 2,5 must not turn every 1.234 around it into a thousand.
        proof = counts[valid[best] & ~valid[ways[1]]].sum()
        if best != "," or 10 * proof >= counts[twofold].sum():
            return Settlement(best, True, False, _told(best))
    if given in readings and (given in complete or len(complete) < 2):
        return Settlement(given, True, True, _told(given))

    rivals = complete if len(complete) > 1 else ways[:2]
    fixes = tuple(Fix(_WAYS[way].capitalize(), {choice: way}) for way in readings if way in rivals)
    either = " or ".join(_WAYS[way] for way in readings if way in rivals)
    if not complete:
        odd = readable & ~valid[best]
        if not twofold.any() and 10 * counts[odd].sum() <= counts[readable].sum():
            return Settlement(best, True, False, _told(best))  # the few others are named as strays
        text = (
            f"{where(valid[best] & ~valid[ways[1]])} and {where(odd)} are written in different ways. Choose {either}."
        )
    elif choice == "decimal" and conventions.points_are_usual and _only_points(readings, twofold) and "." in complete:
        return Settlement(".", True, True)
    else:
        text = f"{where(twofold)} can be read in more than one way. Choose {either}."
    name = "ambiguous-numbers" if choice == "decimal" else "ambiguous-dates"
    return Settlement(best, False, True, (Notice(name, text, "question", fixes),))


def _only_points(readings: dict[str, np.ndarray], twofold: np.ndarray) -> bool:
    return bool((np.abs(readings["."][twofold]) < np.abs(readings[","][twofold])).all())


def _told(way: str) -> tuple[Notice, ...]:
    if way in DATE_ORDERS:
        return (Notice("date-order", f"dates were read {_WAYS[way]}."),)
    return (Notice("decimal-comma", "numbers were read with a decimal comma."),) if way == "," else ()
