"""A model as an ONNX graph, in which each step is an [n, 1] tensor of doubles.

ONNX's own operator for trees sends a gap down one branch only, so ours are walked by a loop, as `evaluate` walks them.
"""

import json
from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from petcore.data.schema import UNSEEN
from petcore.errors import PetError
from petcore.standalone.form import NEGLIGIBLE, Step, first_edges
from petcore.standalone.handout import Handout, described

_FLOAT, _DOUBLE, _INTEGER, _TEXT = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT64, TensorProto.STRING
_DIRECT = {"add": "Add", "subtract": "Sub", "multiply": "Mul", "min": "Min", "max": "Max", "feature": "Identity"}
_DIRECT |= {"floor": "Floor", "abs": "Abs", "sqrt": "Sqrt"}
_UNBOUNDED = {"divide": "Div", "exp": "Exp", "log": "Log"}
_CONDITIONS = {"less": "Less", "equal": "Equal", "gap": "IsNaN"}


def write_onnx(handout: Handout) -> bytes:
    form, model = handout.form, handout.model
    names, graph = [column.name for column in form.inputs], _Graph()
    if taken := {"probability", "decision" * (model.threshold is not None)} & set(names):
        raise PetError(f"The column '{taken.pop()}' has the name of an output. Rename it, and train the model again.")
    # A derived column is worked out from its sources' full digits. The model itself reads only float32.
    sources = {source.name for source in model.schema.recipe.sources}
    kinds = [_TEXT if c.kind == "nominal" else _DOUBLE if c.name in sources else _FLOAT for c in form.inputs]
    inputs = [
        helper.make_tensor_value_info(column.name, kind, ["n", 1], described(column, "days since 1970-01-01"))
        for column, kind in zip(form.inputs, kinds, strict=True)
    ]
    graph.shape = graph.add("Shape", names[0])
    for each in form.steps:
        graph.values[each] = graph.step(each, names)
    joined = graph.add("Concat", *map(graph.whole, form.outputs), axis=1)
    graph.nodes.append(helper.make_node("Cast", [joined], ["probability"], to=_FLOAT))
    outputs = [helper.make_tensor_value_info("probability", _FLOAT, ["n", len(form.outputs)])]
    if model.threshold is not None:
        labels = np.array([model.schema.negative, model.schema.positive], object)
        is_positive = graph.add("Cast", graph.add("GreaterOrEqual", joined, model.threshold), to=_INTEGER)
        graph.nodes.append(helper.make_node("Gather", [graph.constant(labels), is_positive], ["decision"]))
        outputs.append(helper.make_tensor_value_info("decision", _TEXT, ["n", 1]))
    made = helper.make_model(
        helper.make_graph(graph.nodes, "petlab", inputs, outputs, list(graph.constants.values())),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2)],
        ir_version=8,
        producer_name="PET Lab",
        doc_string=" ".join(handout.notes),
    )
    cases = {name: [cell if cell == cell else None for cell in cells] for name, cells in handout.cases.columns.items()}
    checks = {"inputs": cases, "probability": handout.cases.probabilities.tolist()}
    helper.set_model_props(made, {"check_cases": json.dumps(checks), "classes": json.dumps(model.schema.classes)})
    return made.SerializeToString()


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: dict[Any, Any] = {}
        self.values: dict[Step, str] = {}
        self.shape = ""  # [n, 1]
        self._names = (f"petlab/{number}" for number in count())
        self._tables: dict[tuple[Step, ...], str] = {}

    def constant(self, value: Any) -> str:
        array = np.array(value)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self.constants:
            self.constants[key] = numpy_helper.from_array(array, next(self._names))
        return self.constants[key].name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not the name of a tensor becomes a constant."""
        given, name = [each if isinstance(each, str) else self.constant(each) for each in inputs], next(self._names)
        self.nodes.append(helper.make_node(operator, given, [name], **attributes))
        return name

    def whole(self, each: Step) -> str:
        """With a line for each row, even if it is constant."""
        return self.add("Expand", self.values[each], self.shape)

    def table(self, steps: tuple[Step, ...]) -> str:
        if steps not in self._tables:
            self._tables[steps] = self.add("Concat", *map(self.whole, steps), axis=1)
        return self._tables[steps]

    def step(self, each: Step, inputs: list[str]) -> str:
        add, given, data = self.add, [self.values[argument] for argument in each.arguments], each.data
        match each.kind:
            case "constant":
                return self.constant([[data]])
            case "number":
                return add("Cast", inputs[data], to=_DOUBLE)
            case "category":
                words = {"keys_strings": list(data[1]), "values_floats": list(map(float, data[1].values()))}
                codes = add("LabelEncoder", inputs[data[0]], domain="ai.onnx.ml", default_float=float(UNSEEN), **words)
                return add("Cast", codes, to=_DOUBLE)
            case "lookup":
                return add("Gather", data, add("Cast", add("Where", add("IsNaN", *given), -2.0, *given), to=_INTEGER))
            case "curve":
                return self._curve(given[0], *data)
            case "sum":
                return add("Add", add("MatMul", self.table(each.arguments), data[1:, None]), data[0])
            case "trees":
                return self._trees(data, self.whole(each.arguments[0]), self.table(each.arguments), len(given))
            case "if":
                return add("Where", add("Cast", given[0], to=TensorProto.BOOL), *given[1:])
            case "float32":  # by Veltkamp's splitting, since an optimiser may drop a pair of casts
                scaled = add("Mul", given[0], 2.0**29 + 1)
                return add("Sub", scaled, add("Sub", scaled, given[0]))
            case "power":
                return self._finite(add("Add", add("Pow", *given), add("Mul", add("Add", *given), 0.0)))
            case "log10":  # a whole answer must be exact, since a cut may lie on it
                rough = self._finite(add("Div", add("Log", *given), np.log(10)))
                whole = add("Floor", add("Add", rough, 0.5))
                return add("Where", add("Equal", add("Pow", 10.0, whole), *given), whole, rough)
            case kind if kind in _CONDITIONS:
                return add("Cast", add(_CONDITIONS[kind], *given), to=_DOUBLE)
            case kind if kind in _UNBOUNDED:
                return self._finite(add(_UNBOUNDED[kind], *given))
        return add(_DIRECT[each.kind], *given)

    def _finite(self, value: str) -> str:
        return self.add("Where", self.add("Less", self.add("Abs", value), np.inf), value, np.nan)

    def _curve(self, value: str, places: np.ndarray, heights: np.ndarray) -> str:
        add, n_halvings = self.add, len(places).bit_length()
        padded = np.append(places, np.full(2**n_halvings - len(places), np.inf))
        value, at = add("Max", value, places[0]), self.constant([[0]])
        for size in 2 ** np.arange(n_halvings)[::-1]:
            further = add("Add", at, size)
            at = add("Where", add("Less", value, add("Gather", padded, further)), at, further)
        slope = add("Gather", np.append(np.diff(heights) / np.diff(places), 0), at)
        return add("Add", add("Gather", heights, at), add("Mul", slope, add("Sub", value, add("Gather", places, at))))

    def _trees(self, edges: np.ndarray, start: str, table: str, width: int) -> str:
        add, first = self.add, first_edges(edges)
        weights, cells = add("Reshape", start, [-1]), add("Reshape", table, [-1])
        rows = add("Reshape", add("NonZero", add("Greater", weights, 0.0)), [-1])
        state = [rows, add("Mul", rows, 0), add("Gather", weights, rows), add("Mul", weights, 0.0)]
        goes_on = add("Greater", add("Size", rows), 0)

        outer, self.nodes = self.nodes, []
        before = [next(self._names) for _ in range(6)]
        rows, nodes, weights, total = before[2:]
        # Each walker becomes one for each edge of its node. `owner` says which walker that was.
        sizes = add("Gather", np.diff(first), nodes)
        starts, n_edges = add("CumSum", sizes, 0, exclusive=1), add("ReduceSum", sizes, keepdims=0)
        places = add("Range", 0, n_edges, 1)
        marks = add("ScatterElements", add("Mul", places, 0), starts, add("Min", sizes, 1))
        owner = add("Sub", add("CumSum", marks, 0), 1)
        taken = add("Add", places, add("GatherElements", add("Sub", add("Gather", first, nodes), starts), owner))
        rows = add("GatherElements", rows, owner)
        edge = {name: add("GatherElements", edges[name], taken) for name in edges.dtype.names[1:]}  # type: ignore[index]
        cell = add(
            "GatherElements", cells, add("Add", add("Mul", rows, width), add("Cast", edge["input"], to=_INTEGER))
        )
        passes = add("And", add("Less", edge["low"], cell), add("LessOrEqual", cell, edge["high"]))
        factor = add("Where", add("IsNaN", cell), edge["unknown"], add("Where", passes, edge["passed"], edge["failed"]))
        weights = add("Mul", add("GatherElements", weights, owner), factor)
        total = add("ScatterElements", total, rows, add("Mul", weights, edge["value"]), reduction="add")
        nodes = add("Cast", edge["child"], to=_INTEGER)
        kept = add(
            "Reshape", add("NonZero", add("And", add("Greater", weights, NEGLIGIBLE), add("Greater", nodes, 0))), [-1]
        )
        after = [
            add("Greater", add("Size", kept), 0),
            *(add("GatherElements", each, kept) for each in (rows, nodes, weights)),
            total,
        ]
        body = helper.make_graph(self.nodes, next(self._names), _loop_values(before), _loop_values(after))
        self.nodes = outer

        results = [next(self._names) for _ in state]
        self.nodes.append(helper.make_node("Loop", ["", goes_on, *state], results, body=body))
        return add("Reshape", results[-1], [-1, 1])


def _loop_values(names: list[str]) -> list[Any]:
    """The turn, whether to go on, each walker's row, node and weight, and each row's total. A result has no turn."""
    kinds = [_INTEGER, TensorProto.BOOL, _INTEGER, _INTEGER, _DOUBLE, _DOUBLE]
    shapes: list[Any] = [[], [], [None], [None], [None], [None]]
    return list(map(helper.make_tensor_value_info, names, kinds[-len(names) :], shapes[-len(names) :]))
