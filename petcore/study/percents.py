"""Percentages as people type them: 10,20 or 10%, fractions such as 0.3, and splits such as 70/30."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

from petcore.designs.design import check_percent
from petcore.errors import PetError

Percents = str | float | Iterable[float | str]


def read_percents(what: str, given: Percents, *, or_all: bool = False, side: int = 0) -> tuple[float, ...]:
    """In ascending order. A split stands for its first part, or with `side` 1 for its second.

    Numbers are fractions if none is above 1 and none has a percent sign, though a lone 1 is one percent.

    >>> [read_percents("size", text, or_all=True) for text in ("20, 2.5%,10", "0.3 1", "0.3%", "0.5,1,2", "70/30")]
    [(2.5, 10.0, 20.0), (30.0, 100.0), (0.3,), (0.5, 1.0, 2.0), (70.0,)]
    """
    text = _as_text(given)
    words = re.sub(r"\s*([/:])\s*", r"\1", text.replace("%", " ")).replace(",", " ").replace(";", " ").split()
    if not words:
        raise PetError(f"A study needs at least one {what}, such as 10, 20, 40.")
    percents = [_number(what, word) for word in words if not is_split(word)]
    if "%" not in text and percents and 0 < min(percents) < 1 and max(percents) <= 1:
        percents = [float(100 * Decimal(repr(fraction))) for fraction in percents]  # 100 × 0.07 is not 7 in binary
    percents += [_parts(what, word)[side] for word in words if is_split(word)]
    for percent in percents:
        check_percent(what, percent, or_all=or_all)
    return tuple(sorted(set(percents)))


def is_split(given: Percents) -> bool:
    """Whether it names both sides of a split."""
    return bool(re.search("[/:]", _as_text(given)))


def spell_percents(percents: Iterable[float], between: str = ",") -> str:
    """Text that `read_percents` reads back.

    >>> spell_percents([0.5, 20.0])
    '0.5%,20'
    """
    return between.join(f"{percent:.15g}{'%' if percent < 1 else ''}" for percent in percents)


def _as_text(given: Percents) -> str:
    return " ".join(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else str(given)


def _number(what: str, word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise PetError(f"The {what} '{word}' is not a number. Write percentages, as in 10, 20, 40.") from None


def _parts(what: str, word: str) -> list[float]:
    parts = [_number(what, part) for part in re.split("[/:]", word)]
    if len(parts) != 2 or not any(math.isclose(sum(parts), whole) for whole in (1, 100)):
        raise PetError(f"A split has two parts that add up to 100, as in 70/30, and {word} does not.")
    return [round(100 * part / sum(parts), 9) for part in parts]
