"""The plain form of a model: a list of steps, each of which gives one number for a row. NaN is a gap.

`evaluate` is the reference for what each step means. An export translates these steps, and knows no learner.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from petcore.data.schema import UNSEEN, Feature

# Trees are a table of edges. A row starts at node 0 with a weight, and follows every edge out of each node that it
# reaches. An edge multiplies the weight by one of three factors, and then adds weight × value to the result.
EDGE = np.dtype(
    [
        ("node", np.int32),  # that it leaves; the table is in this order, and node 0 leads to the root of every tree
        ("child", np.int32),  # the later node that it leads to; 0 at a leaf
        ("input", np.int32),  # the step's argument that it tests
        ("low", np.float64),  # the test is low < input <= high
        ("high", np.float64),
        ("passed", np.float64),
        ("failed", np.float64),
        ("unknown", np.float64),  # the factor for a gap
        ("value", np.float64),
    ]
)
FAR = 1e39  # beyond every float32
LEAST = 2.0**-149  # the least float32 above 0
NEGLIGIBLE = 1e-100  # a lighter row is followed no further


@dataclass(frozen=True, eq=False)
class Step:
    kind: str
    arguments: tuple["Step", ...] = ()
    data: Any = None

    def __add__(self, other: "Operand") -> "Step":
        return step("add", self, other)

    def __sub__(self, other: "Operand") -> "Step":
        return step("subtract", self, other)

    def __mul__(self, other: "Operand") -> "Step":
        return step("multiply", self, other)

    def __truediv__(self, other: "Operand") -> "Step":
        return step("divide", self, other)


Operand = Step | float


def step(kind: str, *arguments: Operand, data: Any = None) -> Step:
    return Step(kind, tuple(a if isinstance(a, Step) else constant(a) for a in arguments), data)


def constant(number: float) -> Step:
    return Step("constant", (), float(number))


def unless_gap(value: Step, result: Operand, gap: Operand = np.nan) -> Step:
    return step("if", step("gap", value), gap, result)


def lookup(code: Step, table: Any) -> Step:
    """`table` has a number for each category, then for a gap, and last for a new category."""
    return step("lookup", code, data=np.array(table, float))


def weighted_sum(terms: Sequence[Step], weights: Any, start: float = 0.0) -> Step:
    return step("sum", *terms, data=np.append(start, weights)) if terms else constant(start)


@dataclass(frozen=True)
class Form:
    inputs: list[Feature]  # the table's own columns: text for a nominal one, and otherwise a number
    steps: list[Step]  # each comes after its arguments, and no two are alike
    outputs: list[Step]  # the probability, or that of each class

    @property
    def tables(self) -> list[np.ndarray]:
        """Of edges. Several steps may walk the same one."""
        return list({id(each.data): each.data for each in self.steps if each.kind == "trees"}.values())

    @property
    def n_edges(self) -> int:
        return sum(map(len, self.tables))


def form_of(inputs: list[Feature], outputs: Iterable[Step]) -> Form:
    by_content: dict[tuple[Any, ...], Step] = {}
    done: dict[Step, Step] = {}

    def visit(old: Step) -> Step:
        if old not in done:
            arguments = tuple(map(visit, old.arguments))
            content = old.data.tobytes() if isinstance(old.data, np.ndarray) else repr(old.data)
            key = (old.kind, arguments, id(old.data) if old.kind == "trees" else content)
            done[old] = by_content.setdefault(key, Step(old.kind, arguments, old.data))
        return done[old]

    results = [visit(output) for output in outputs]
    return Form(inputs, list(by_content.values()), results)


def first_edges(edges: np.ndarray) -> np.ndarray:
    """Where each node's edges begin, and then where the last node's end."""
    return np.searchsorted(edges["node"], np.arange(edges["node"][-1] + 2))


def _finite(numbers: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(numbers), numbers, np.nan)


# A gap in arithmetic gives a gap, as does a result that is no finite number. A comparison with a gap is false.
_ELEMENTARY: dict[str, Any] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": lambda base, exponent: np.where(np.isnan(base + exponent), np.nan, base**exponent),
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "abs": np.abs,
    "min": np.minimum,  # neither of these two is ever given a gap
    "max": np.maximum,
    "less": np.less,
    "equal": np.equal,
    "gap": np.isnan,
    "if": np.where,  # the condition is 1 or 0
    "float32": np.float32,
    "feature": np.positive,  # marks the value of the feature at the place `data`, from which the model starts
}


def evaluate(form: Form, columns: Mapping[str, Sequence[Any]]) -> np.ndarray:
    """(n_rows, n_outputs). A gap is NaN among numbers, and "" among texts."""
    found: dict[Step, np.ndarray] = {}
    n_rows = len(next(iter(columns.values())))
    result: Any
    for each in form.steps:
        given, data = [found[argument] for argument in each.arguments], each.data
        with np.errstate(all="ignore"):
            match each.kind:
                case "constant":
                    result = np.full(n_rows, data)
                case "number":
                    result = columns[form.inputs[data].name]
                case "category":  # the input's place, and the code of each spelling
                    result = [data[1].get(text, UNSEEN) for text in columns[form.inputs[data[0]].name]]
                case "lookup":
                    result = data[np.nan_to_num(given[0], nan=-2).astype(int)]
                case "curve":  # straight lines between points, and level beyond them; it is never given a gap
                    result = np.interp(given[0], *data)
                case "sum":
                    result = data[0] + data[1:] @ given
                case "trees":  # the first argument is the weight at the start
                    result = _sum_trees(data, np.array(given))
                case _:
                    result = _ELEMENTARY[each.kind](*given)
        found[each] = _finite(np.asarray(result, float))
    return np.column_stack([found[output] for output in form.outputs])


def _sum_trees(edges: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    first, total = first_edges(edges), np.zeros(inputs.shape[1])
    rows = np.flatnonzero(inputs[0])
    nodes, weights = np.zeros_like(rows), inputs[0, rows]
    while len(rows):
        sizes = first[nodes + 1] - first[nodes]
        taken = edges[np.arange(sizes.sum()) + np.repeat(first[nodes] + sizes - np.cumsum(sizes), sizes)]
        rows = np.repeat(rows, sizes)
        cells = inputs[taken["input"], rows]
        factors = np.where((taken["low"] < cells) & (cells <= taken["high"]), taken["passed"], taken["failed"])
        weights = np.repeat(weights, sizes) * np.where(np.isnan(cells), taken["unknown"], factors)
        total += np.bincount(rows, weights * taken["value"], len(total))
        goes_on = (weights > NEGLIGIBLE) & (taken["child"] > 0)
        rows, nodes, weights = rows[goes_on], taken["child"][goes_on], weights[goes_on]
    return total
