"""A model as one SQL query. It is put together in DuckDB's dialect, and sqlglot writes the others.

Values that are used twice are worked out in stages, each a common table expression. Trees are a table of edges that
a recursive query walks, since databases limit how deeply an expression may nest.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sqlglot
from sqlglot import exp

from petcore.data.schema import UNSEEN, Feature
from petcore.errors import PetError
from petcore.standalone.form import EDGE, LEAST, NEGLIGIBLE, Form, Step
from petcore.standalone.handout import Handout, TooLarge, described

_MOST_COLUMNS, _MOST_JOINS = 1500, 60  # PostgreSQL allows 1,600 columns, and SQLite 64 tables
_LONGEST = 400  # characters of an expression that is written into another
_MOST_LISTED = 2000  # edges in one list of values; SQLite can join 500 lists
_MOST_NESTED = 5  # steps; SQLite's parser has a short stack
_CONDITIONS = {"less": "{0} < {1}", "equal": "{0} = {1}", "gap": "{0} IS NULL"}
_EXPRESSIONS = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / NULLIF({1}, 0))",
    "power": "CASE WHEN {0} = 0 AND {1} < 0 OR {0} < 0 AND {1} <> FLOOR({1}) THEN NULL ELSE POWER({0}, {1}) END",
    "exp": "CASE WHEN {0} < -700 THEN 0 WHEN {0} < 709 THEN EXP({0}) END",
    "log": "CASE WHEN {0} > 0 THEN LN({0}) END",
    "log10": "CASE WHEN {0} > 0 THEN LOG({0}) END",
    "sqrt": "CASE WHEN {0} >= 0 THEN SQRT({0}) END",
    "floor": "FLOOR({0})",
    "abs": "ABS({0})",
    "min": "CASE WHEN {0} < {1} THEN {0} ELSE {1} END",
    "max": "CASE WHEN {0} > {1} THEN {0} ELSE {1} END",
    # Veltkamp's splitting, since SQLite has no float32. The smallest numbers are whole multiples of the least one.
    "float32": f"CASE WHEN ABS({{0}}) < 1e-38 THEN FLOOR({{0}} / {LEAST} + 0.5e0) * {LEAST} "
    "ELSE {0} * 536870913 - ({0} * 536870913 - {0}) END",
    "feature": "{0}",
}
_WALK = """
SELECT id, 0, {start}, CAST(0 AS DOUBLE) FROM {stage} WHERE {start} > 0
UNION ALL
SELECT w.id, e.child, w.weight * {factor}, e.leaf
FROM {walk} AS w CROSS JOIN {stage} AS s CROSS JOIN {edges} AS e
WHERE s.id = w.id AND e.node = w.node AND w.weight * {factor} > {negligible}
"""
_FACTOR = "CASE WHEN {0} IS NULL THEN e.gap WHEN {0} > e.low AND {0} <= e.high THEN e.passed ELSE e.failed END"
_EDGE_COLUMNS = ("node", "child", "tested", "low", "high", "passed", "failed", "gap", "leaf")


def write_sql(handout: Handout, dialect: str, table: str) -> bytes:
    form, model = handout.form, handout.model
    if not all(parts := table.split(".")):
        raise PetError(f"'{table}' is not the name of a table. Give one such as patients, or clinic.patients.")
    source, query = ".".join(map(_name, parts)), _Query(form, dialect)
    added = [
        f"p.{query.columns[output]} AS {_name(name)}"
        for output, name in zip(form.outputs, handout.outputs, strict=True)
    ]
    if model.threshold is not None:
        positive, negative = _text(model.schema.positive), _text(model.schema.negative)
        holds = f"p.{query.columns[form.outputs[0]]} >= {_number(model.threshold)}"
        added.append(f"CASE WHEN {holds} THEN {positive} ELSE {negative} END AS decision")
    lines = [
        *handout.notes,
        *["Run SET jit = off first: compiling a long query takes far longer than running it."]
        * (dialect == "postgres"),
        "",
        "It reads these columns, in which NULL is a gap:",
        *(f"  {column.name}: {described(column, 'a date')}" for column in form.inputs),
        "",
        "To check it, make this table of made-up cases in an empty database. Each should get what it expects.",
        _check_table(handout, source, dialect) + ";",
    ]
    comment = "".join(f"-- {line}".rstrip() + "\n" for line in "\n".join(lines).splitlines())
    return f"{comment}\n{query.text(source, added)};\n".encode()


class _Query:
    def __init__(self, form: Form, dialect: str) -> None:
        self.form, self.dialect = form, dialect
        self.columns: dict[Step, str] = {}  # the steps that have a column of their own
        self._texts: dict[Step, str] = {}  # the expression of each step
        self._stages: dict[Step, int] = {}  # the first stage in which that expression can stand
        self._reads: dict[Step, set[Step]] = {}  # the columns that it reads
        depths: dict[Step, int] = {}
        uses = Counter(argument for each in form.steps for argument in each.arguments)
        repeated = {argument for each in form.steps if _repeats_its_arguments(each) for argument in each.arguments}
        for each in form.steps:
            inner = [argument for argument in each.arguments if argument not in self.columns]
            self._texts[each] = self._expression(each)
            self._reads[each] = set(each.arguments).difference(inner).union(*(self._reads[a] for a in inner))
            self._stages[each] = max((self._stages[read] + 1 for read in self._reads[each]), default=0)
            depths[each] = 1 + max((depths[argument] for argument in inner), default=0)
            is_long = len(self._texts[each]) > _LONGEST or depths[each] > _MOST_NESTED
            is_shared = (uses[each] > 1 or each in repeated) and each.kind not in ("constant", "gap")
            if each in form.outputs or each.kind in ("number", "category", "trees") or is_shared or is_long:
                self.columns[each] = f"v{len(self.columns) + 1}"

    def text(self, source: str, added: list[str]) -> str:
        names = [f"petlab_row.{_name(column.name)}" for column in self.form.inputs]
        given, table = ", ".join(f"{name} AS c{place}" for place, name in enumerate(names)), f"{source} AS petlab_row"
        parts = self._stage_parts()
        results, scored = ", ".join(added), f"petlab_{max(map(self._stages.__getitem__, self.columns))} AS p"
        # The databases differ in how a row can get its result, and keep both its place and just its own columns.
        if self.dialect == "sqlite":
            rows = f"SELECT ROW_NUMBER() OVER () AS id, * FROM (SELECT DISTINCT {given} FROM {table})"
            same = _balanced([f"r.c{place} IS {name}" for place, name in enumerate(names)], "AND")
            joined = f"{table} LEFT JOIN petlab_rows AS r ON {same} LEFT JOIN {scored} ON p.id = r.id"
            last = f"SELECT petlab_row.*, {results} FROM {joined}"
        else:
            rows = f"SELECT ROW_NUMBER() OVER () AS id, {given}, petlab_row AS whole FROM {table}"
            whole = "(r.whole).*" if self.dialect == "postgres" else "UNNEST(r.whole)"
            last = f"SELECT {whole}, {results} FROM petlab_rows AS r JOIN {scored} ON p.id = r.id ORDER BY r.id"
        parts.insert(0, self._part("petlab_rows", rows))
        return "WITH RECURSIVE\n" + ",\n".join(parts) + "\n" + _written(last, self.dialect)

    def _stage_parts(self) -> list[str]:
        n_stages = 1 + max(map(self._stages.__getitem__, self.columns))
        last_use = dict.fromkeys(self.form.outputs, n_stages)
        for each in self.columns:
            for read in self._reads[each]:
                last_use[read] = max(last_use.get(read, 0), self._stages[each])
        parts, tables, before = list[str](), dict[int, str](), "petlab_rows"
        for stage in range(n_stages):
            selected, joins = ["s.id"], []
            for each, name in self.columns.items():
                if self._stages[each] < stage < last_use[each]:
                    selected.append(name)
                elif self._stages[each] == stage and each.kind != "trees":
                    selected.append(f"CAST({self._texts[each]} AS DOUBLE) AS {name}")
                elif self._stages[each] == stage:
                    if id(each.data) not in tables:
                        tables[id(each.data)] = f"petlab_edges_{len(tables) + 1}"
                        parts.append(self._edges(tables[id(each.data)], each.data))
                    parts.append(self._walk(each, before, tables[id(each.data)]))
                    sums = f"SELECT id, SUM(weight * leaf) AS total FROM petlab_walk_{name} GROUP BY id"
                    joins.append(f"LEFT JOIN ({sums}) AS of_{name} ON of_{name}.id = s.id")
                    selected.append(f"COALESCE(of_{name}.total, 0) AS {name}")
            if len(selected) > _MOST_COLUMNS:
                raise TooLarge(f"it needs {len(selected):,} columns at once, and a query may have {_MOST_COLUMNS:,}")
            if len(joins) > _MOST_JOINS:
                raise TooLarge(f"it walks trees {len(joins)} times, and a query may do so {_MOST_JOINS} times")
            query = f"SELECT {', '.join(selected)} FROM {before} AS s {' '.join(joins)}"
            # Ungrouped, SQLite 3.40 expects fewer rows at each stage, and at last joins them without an index.
            parts.append(self._part(f"petlab_{stage}", query + " GROUP BY s.id" * (self.dialect == "sqlite")))
            before = f"petlab_{stage}"
        return parts

    def _part(self, name: str, query: str) -> str:
        return f"{name} AS MATERIALIZED (\n{_written(query, self.dialect)}\n)"

    def _walk(self, trees: Step, stage: str, edges: str) -> str:
        walk, inputs = f"petlab_walk_{self.columns[trees]}", list(map(self._value, trees.arguments))
        tested = " ".join(f"WHEN {at} THEN {_FACTOR.format(inputs[at])}" for at in np.unique(trees.data["input"]))
        start, factor = f"CAST({inputs[0]} AS DOUBLE)", f"CASE e.tested {tested} END"
        query = _WALK.format(start=start, stage=stage, walk=walk, edges=edges, factor=factor, negligible=NEGLIGIBLE)
        return f"{walk} (id, node, weight, leaf) AS (\n{_written(query, self.dialect)}\n)"

    def _edges(self, name: str, edges: np.ndarray) -> str:
        """A leaf leads to -1, where the walk ends. The list is only numbers, so it needs no translation."""
        edges = edges.copy()
        edges["child"][edges["child"] == 0] = -1
        rows = [f"({','.join(map(_number, row))})" for row in edges.tolist()]
        # SQLite misjudges the size of a long list, and then builds no index on it. Short lists and a limit mend that.
        lists = (",\n".join(rows[at : at + _MOST_LISTED]) for at in range(0, len(rows), _MOST_LISTED))
        listed = "\nUNION ALL ".join(f"SELECT * FROM (VALUES\n{each}\n) AS listed" for each in lists)
        casts = (
            f"CAST({c} AS {'DOUBLE' if EDGE[at].kind == 'f' else 'INT'}) AS {c}" for at, c in enumerate(_EDGE_COLUMNS)
        )
        typed = self._part(name, f"SELECT {', '.join(casts)} FROM {name}_listed LIMIT {len(rows)}")
        return f"{name}_listed ({', '.join(_EDGE_COLUMNS)}) AS (\n{listed}\n),\n{typed}"

    def _value(self, each: Step) -> str:
        return self.columns.get(each) or self._texts[each]

    def _condition(self, each: Step) -> str:
        if each.kind in _CONDITIONS and each not in self.columns:
            return _CONDITIONS[each.kind].format(*map(self._value, each.arguments))
        return f"{self._value(each)} <> 0"

    def _expression(self, each: Step) -> str:
        given, data = list(map(self._value, each.arguments)), each.data
        match each.kind:
            case "constant":
                return f"({_number(data)})" if data < 0 else _number(data)
            case "number":
                return self._number_in(f"c{data}", self.form.inputs[data])
            case "category":
                pairs = ((_text(word), code) for word, code in data[1].items())
                return _chosen(f"COALESCE(TRIM(CAST(c{data[0]} AS TEXT)), '')", pairs, UNSEEN)
            case "lookup":
                usual = Counter(data.tolist()).most_common(1)[0][0]
                codes = map(str, [*range(len(data) - 2), -2, UNSEEN])
                return _chosen(f"COALESCE({given[0]}, -2)", zip(codes, data.tolist(), strict=True), usual)
            case "curve":
                return _curve(given[0], *data)
            case "sum":
                terms = [t if w == 1 else f"{_number(w)} * {t}" for t, w in zip(given, data[1:], strict=True)]
                return f"({_balanced([_number(data[0]), *terms], '+')})"
            case "trees":
                return ""
            case "if":
                return f"CASE WHEN {self._condition(each.arguments[0])} THEN {given[1]} ELSE {given[2]} END"
            case kind if kind in _CONDITIONS:
                return f"CASE WHEN {_CONDITIONS[kind].format(*given)} THEN 1e0 ELSE 0e0 END"
        return _EXPRESSIONS[each.kind].format(*given)

    def _number_in(self, cell: str, column: Feature) -> str:
        if self.dialect == "sqlite":  # whose columns may hold anything, and which would take '' and 'NA' for 0
            if column.kind == "date":
                return f"JULIANDAY({cell}) - 2440587.5"
            return f"CASE WHEN CAST({cell} AS DOUBLE) = {cell} THEN CAST({cell} AS DOUBLE) END"
        if column.kind == "date":
            return f"CAST(EXTRACT(EPOCH FROM CAST({cell} AS TIMESTAMP)) AS DOUBLE) / 86400"
        return f"NULLIF(CAST({cell} AS DOUBLE), CAST('NaN' AS DOUBLE))"


def _repeats_its_arguments(each: Step) -> bool:
    return each.kind in ("trees", "curve", "lookup", "gap") or _EXPRESSIONS.get(each.kind, "").count("{0}") > 1


def _written(query: str, dialect: str) -> str:
    return sqlglot.transpile(query, read="duckdb", write=dialect, pretty=True)[0]


def _name(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def _text(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")


def _number(number: float) -> str:
    """With an exponent unless it is whole, since DuckDB would read 0.1 as a decimal of few places."""
    if math.isnan(number):
        return "NULL"
    text = repr(float(number))
    return text.removesuffix(".0") if text.endswith(".0") or "e" in text else f"{text}e0"


def _balanced(parts: Sequence[str], sign: str) -> str:
    if len(parts) <= 40:
        return f" {sign} ".join(parts)
    return _balanced([f"({_balanced(parts[at : at + 40], sign)})" for at in range(0, len(parts), 40)], sign)


def _chosen(key: str, pairs: Iterable[tuple[str, float]], otherwise: float) -> str:
    keys = defaultdict(list)
    for option, result in pairs:
        keys[_number(result)].append(option)
    keys.pop(_number(otherwise), None)
    cases = " ".join(f"WHEN {key} IN ({', '.join(options)}) THEN {result}" for result, options in keys.items())
    return f"CASE {cases} ELSE {_number(otherwise)} END" if cases else f"({_number(otherwise)})"


def _curve(value: str, places: np.ndarray, heights: np.ndarray) -> str:
    slopes = np.diff(heights) / np.diff(places)
    lines = (
        f"WHEN {value} < {_number(end)} THEN {_number(height)} + {_number(slope)} * ({value} - ({_number(start)}))"
        for start, end, height, slope in zip(places, places[1:], heights, slopes, strict=False)
    )
    first, last = f"WHEN {value} < {_number(places[0])} THEN {_number(heights[0])}", _number(heights[-1])
    return f"CASE {first} {' '.join(lines)} ELSE {last} END"


def _check_table(handout: Handout, source: str, dialect: str) -> str:
    def cell(column: Feature, value: Any) -> str:
        if column.kind == "nominal":
            return _text(value) if value else "NULL"
        return (
            _text(str(np.datetime64(int(value), "D"))) if column.kind == "date" and value == value else _number(value)
        )

    cases, inputs = handout.cases, handout.form.inputs
    names = [*(column.name for column in inputs), *(f"expected_{name}" for name in handout.outputs)]
    kinds = [{"nominal": "TEXT", "date": "DATE"}.get(column.kind, "DOUBLE") for column in inputs]
    kinds += ["DOUBLE"] * len(handout.outputs)
    columns = ", ".join(f"{_name(name)} {kind}" for name, kind in zip(names, kinds, strict=True))
    made = f"CREATE TABLE {source} ({columns})"
    rows = [
        "("
        + ", ".join([*(cell(c, cases.columns[c.name][case]) for c in inputs), *map(_number, expected.round(8))])
        + ")"
        for case, expected in enumerate(cases.probabilities)
    ]
    return ";\n".join(_written(query, dialect) for query in (made, f"INSERT INTO {source} VALUES {', '.join(rows)}"))
