"""Working out an expression on whole columns. As in R and SQL, a gap stays a gap unless the rest settles the answer."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from petcore.data.cells import recoded
from petcore.errors import PetError, unknown
from petcore.importing.expressions.syntax import Node
from petcore.importing.labels import Lookup, number_in, truth_in

_MANY_ROWS = 10  # fewer may well lack a label by chance
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power}
_RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}


@dataclass(frozen=True, eq=False)
class Value:
    kind: Literal["numeric", "date", "nominal", "truth"]
    cells: Any  # floats, or one float for all rows; NaN for a gap. A category is its index, and a truth 1 or 0
    categories: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()  # the file's code for each category
    column: str = ""  # the name of the column that it is, if it is one

    @property
    def text(self) -> str | None:
        """The text, if it is one that was typed in the expression."""
        return self.categories[0] if self.kind == "nominal" and np.ndim(self.cells) == 0 and self.cells == 0 else None


def evaluate(node: Node, column: Callable[[str], Value]) -> Value:
    """`column` gives a column by the name that was typed."""
    if node.kind == "column":
        return column(str(node.value))
    if node.kind == "number":
        return Value("numeric", node.value)
    if node.kind == "text":
        return Value("nominal", 0.0, (str(node.value),))
    values = [evaluate(argument, column) for argument in node.arguments]
    with np.errstate(all="ignore"):
        if node.kind in _ARITHMETIC:
            return _arithmetic(node.kind, *values)
        if node.kind in _RELATIONS:
            return _compared(node.kind, *values)
        return _called(str(node.value), values) if node.kind == "call" else _logic(node.kind, values)


def truths(value: Value) -> Any:
    """1, 0 or NaN for each row. A column of yes and no, or of 1 and 0, is a condition as it stands."""
    if value.kind == "nominal" and None not in (found := list(map(truth_in, value.categories))):
        return recoded(value.cells, found)
    if value.kind in ("truth", "numeric") and np.isin(np.nan_to_num(value.cells), (0, 1)).all():
        return value.cells
    raise PetError(f"{_named(value)} is not true or false. Compare it with something, as in age >= 18.")


def _numbers(value: Value) -> Any:
    if value.kind != "nominal":
        return value.cells
    for found in (list(map(number_in, value.codes or value.categories)), list(map(truth_in, value.categories))):
        if None not in found:
            return recoded(value.cells, found)
    if value.text is not None:
        raise PetError(f"'{value.text}' is text, and a number is needed. A column's name goes in `backticks`.")
    raise PetError(f"{_named(value)} holds words, such as '{value.categories[0]}', and numbers are needed.")


def _named(value: Value) -> str:
    return f"'{value.column}'" if value.column else "A part of it"


def _finite(cells: Any) -> Any:
    if np.ndim(cells) == 0:  # a plain float is compared at the precision of the column beside it
        return float(cells) if np.isfinite(cells) else np.nan
    return np.where(np.isfinite(cells), cells, np.nan)


def _as_days(value: Value) -> Value:
    if value.text is None:
        return value
    try:
        return Value("date", float(np.datetime64(value.text, "s").astype(np.int64)) / 86400)
    except ValueError:
        raise PetError(f"'{value.text}' is not a date. Write one as '2025-12-31'.") from None


def _arithmetic(sign: str, left: Value, right: Value) -> Value:
    if "date" in (left.kind, right.kind):
        left, right = _as_days(left), _as_days(right)
    dates = (left.kind == "date", right.kind == "date")
    if any(dates) and not ((sign == "-" and dates[0]) or (sign == "+" and not all(dates))):
        raise PetError("A date can only be moved by a number of days, or be taken from another date.")
    return Value("date" if sum(dates) == 1 else "numeric", _finite(_ARITHMETIC[sign](_numbers(left), _numbers(right))))


def _compared(sign: str, left: Value, right: Value) -> Value:
    if "date" in (left.kind, right.kind):
        left, right = _as_days(left), _as_days(right)
        if left.kind != right.kind:
            raise PetError("A date is compared with another date, such as '2025-12-31'. For its year, use year().")
    if left.kind == right.kind == "nominal" and sign in ("==", "!="):
        left, right = (right, left) if left.text is not None else (left, right)
        lookup, place = Lookup(left.categories), {label: index for index, label in enumerate(left.categories)}
        if (
            right.text is not None
            and left.column
            and np.size(left.cells) >= _MANY_ROWS
            and right.text not in left.codes
        ):
            lookup.find(f"value of '{left.column}' called", right.text)  # a mistyped label would just match no row
        by_code = dict(zip(left.codes, left.categories, strict=False))
        found = [place.get(lookup.get(label) or by_code.get(label, ""), -1) for label in right.categories]
        first, second = left.cells, recoded(right.cells, found)
    else:
        first, second = _numbers(left), _numbers(right)
    return Value("truth", np.where(np.isnan(first) | np.isnan(second), np.nan, _RELATIONS[sign](first, second)))


def _logic(word: str, values: list[Value]) -> Value:
    if word == "not":
        return Value("truth", 1 - truths(values[0]))
    # With a gap as a half, "and" is the least and "or" the greatest.
    joined = reduce(np.minimum if word == "and" else np.maximum, (np.nan_to_num(truths(v), nan=0.5) for v in values))
    return Value("truth", np.where(joined == 0.5, np.nan, joined))


def _alike(*values: Value) -> tuple[Value, list[Any]]:
    """A value of the kind that these share, and the cells of each in its terms."""
    kinds = {value.kind for value in values}
    if kinds == {"nominal"}:
        place = {label: i for i, label in enumerate(dict.fromkeys(c for v in values for c in v.categories))}
        return Value("nominal", 0.0, tuple(place)), [recoded(v.cells, [place[c] for c in v.categories]) for v in values]
    return Value(kinds.pop() if len(kinds) == 1 else "numeric", 0.0), list(map(_numbers, values))


def _if(condition: Value, then: Value, otherwise: Value) -> Value:
    holds, (like, cells) = truths(condition), _alike(then, otherwise)
    return Value(like.kind, np.where(np.isnan(holds), np.nan, np.where(holds == 1, *cells)), like.categories)


def _first_known(*values: Value) -> Value:
    like, cells = _alike(*values)
    return Value(like.kind, reduce(lambda a, b: np.where(np.isnan(a), b, a), cells), like.categories)


def _extreme(pick: Any, *values: Value) -> Value:
    is_date = all(value.kind == "date" for value in values)
    return Value("date" if is_date else "numeric", reduce(pick, map(_numbers, values)))


def _band(value: Value, *given: Value) -> Value:
    """A value that equals a cut is in the band below it, as with R's `cut`."""
    names = tuple(each.text for each in given if each.text is not None)
    cuts = [each.cells for each in given if each.text is None]
    if not cuts or any(map(np.ndim, cuts)) or any(a >= b for a, b in pairwise(cuts)):
        raise PetError("band() takes rising numbers as its cuts, as in band(size, 20, 50).")
    if names and not len(set(names)) == len(names) == len(cuts) + 1:
        raise PetError(f"band() makes {len(cuts) + 1} bands here, and so needs that many different names, or none.")
    ends, cells = [f"{cut:.12g}" for cut in cuts], _numbers(value)
    names = names or (f"<={ends[0]}", *(f"{a}-{b}" for a, b in pairwise(ends)), f">{ends[-1]}")
    return Value("nominal", np.where(np.isnan(cells), np.nan, sum(cells > cut for cut in cuts)), names)


def _of_number(function: Any, value: Value) -> Value:
    return Value("numeric", _finite(function(_numbers(value))))


def _round(value: Value, digits: Value | None = None) -> Value:
    scale = 1.0 if digits is None else np.power(10.0, _numbers(digits))
    return _of_number(lambda cells: np.sign(cells) * np.floor(np.abs(cells) * scale + 0.5) / scale, value)


def _of_date(part: Callable[[Any], Any], value: Value) -> Value:
    if value.kind != "date":
        raise PetError(f"{_named(value)} does not hold dates. It can be read as dates (--date).")
    days = np.floor(np.nan_to_num(value.cells)).astype(np.int64).astype("datetime64[D]")
    return Value("numeric", np.where(np.isnan(value.cells), np.nan, part(days.astype("datetime64[M]").astype(int))))


_ANY = 100
FUNCTIONS: dict[str, tuple[Callable[..., Value], int, int]] = {  # with the least and the most arguments
    **{f.__name__: (partial(_of_number, f), 1, 1) for f in (np.log, np.log10, np.exp, np.sqrt, np.floor)},
    "abs": (partial(_of_number, np.abs), 1, 1),
    "round": (_round, 1, 2),
    "min": (partial(_extreme, np.minimum), 2, _ANY),
    "max": (partial(_extreme, np.maximum), 2, _ANY),
    "if": (_if, 3, 3),
    "missing": (lambda value: Value("truth", np.isnan(value.cells) * 1.0), 1, 1),
    "coalesce": (_first_known, 2, _ANY),
    "band": (_band, 2, _ANY),
    "year": (partial(_of_date, lambda months: months // 12 + 1970), 1, 1),
    "month": (partial(_of_date, lambda months: months % 12 + 1), 1, 1),
}


def _called(name: str, values: list[Value]) -> Value:
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    function, least, most = FUNCTIONS[name]
    if not least <= len(values) <= most:
        wanted = str(least) if least == most else f"{least} to {most}"
        raise PetError(f"{name}() takes {wanted} {'values' if most > 1 else 'value'}, and was given {len(values)}.")
    return function(*values)
