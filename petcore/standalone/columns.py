"""Lowering a recipe: from the table's own columns, through any derived ones, to the features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.importing.expressions.syntax import Node, parse
from petcore.importing.expressions.values import Value, evaluate, truths
from petcore.importing.guessing.conventions import Conventions
from petcore.importing.labels import TRUTH_WORDS, Lookup, number_in, truth_in
from petcore.standalone.form import Step, constant, lookup, step, unless_gap

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "power"}
_GAP_WORDS = ("", "?", "#N/A", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "missing", "-", ".")


@dataclass(frozen=True)
class _Term:
    """A part of an expression."""

    step: Step
    like: Value  # what it gives for a table of no rows: its kind and categories, or its value if it is constant


def lower_columns(schema: Schema) -> tuple[list[Feature], list[Step]]:
    """The columns that must be given, and a step for each feature."""
    recipe, inputs = schema.recipe, list[Feature]()
    own = {feature.name: feature for feature in schema.features}
    own |= {
        source.name: source
        for source in recipe.sources
        if source != own.get(source.name) or source.name in dict(recipe.derived)
    }
    names, terms = Lookup([*own, *dict(recipe.derived)]), dict[str, _Term]()

    def column(typed: str, before: int) -> _Term:
        """As the derived column at the place `before` sees it, since one may take the name of its source."""
        name = names.find("column", typed)
        for place, (derived, expression) in reversed(list(enumerate(recipe.derived[:before]))):
            if derived == name:
                term = _term(parse(expression), lambda typed: column(typed, place))  # noqa: B023
                if term.like.kind != "nominal":
                    term = replace(term, step=_without_codes(term.step, conventions(name)))
                kind = "numeric" if term.like.kind == "truth" else term.like.kind
                return _Term(term.step, replace(term.like, kind=kind, cells=np.empty(0)))
        if name not in terms:
            feature = own[name]
            like = Value(feature.kind, np.empty(0), feature.categories, feature.codes)
            terms[name] = _Term(_read(len(inputs), feature, conventions(name)), like)
            inputs.append(feature)
        return terms[name]

    def conventions(name: str) -> Conventions:
        return Conventions(schema.spellings.missing, schema.spellings.exact_labels).of_column(
            name, names, own.get(name)
        )

    cells = [_as_feature(column(feature.name, len(recipe.derived)), feature) for feature in schema.features]
    return inputs, [step("feature", cell, data=place) for place, cell in enumerate(cells)]


def _read(place: int, feature: Feature, conventions: Conventions) -> Step:
    if feature.kind == "nominal":
        return step("category", data=(place, _spellings(feature, conventions)))
    return _without_codes(step("number", data=place), conventions)


def _without_codes(number: Step, conventions: Conventions) -> Step:
    """A code for a missing value, such as -999, becomes a gap."""
    codes = [code for word in conventions.missing if (code := number_in(word)) is not None]
    ranges = conventions.trained.missing_ranges if conventions.trained else ()
    rounded, result = step("float32", number), number
    for low, high in np.clip([*((code, code) for code in codes), *ranges], -3e38, 3e38).astype(np.float32).tolist():
        result = step("if", step("less", rounded, low) + step("less", high, rounded), result, np.nan)
    return result


def _spellings(feature: Feature, conventions: Conventions) -> dict[str, float]:
    """The code of each category as it is spelled, and in the other usual ways. A gap's is NaN."""

    def variants(words: Iterable[str]) -> list[str]:
        ways = (str,) if conventions.exact_labels else (str, str.lower, str.upper, str.capitalize, str.title)
        return [way(word) for word in words for way in ways]

    labels, found = Lookup(feature.categories), dict[str, float]()
    is_yes_no = sorted(map(str, map(truth_in, feature.categories))) == ["False", "True"]
    for code, label in enumerate(feature.categories):
        others = [feature.codes[code]] if feature.codes else []
        if not conventions.exact_labels:
            others += sorted(TRUTH_WORDS[bool(truth_in(label))]) if is_yes_no else []
            others += [f"{word}.0" for word in (label, *others) if word.removeprefix("-").isdecimal()]
        found |= dict.fromkeys(variants(others), code)
    found |= dict.fromkeys([*_GAP_WORDS, *variants(conventions.missing)], np.nan)
    codes = {label: code for code, label in enumerate(feature.categories)}
    for word in [*found, *variants(feature.categories)]:
        if (known := word if conventions.exact_labels else labels.get(word)) in codes:
            found[word] = codes[known]
    return found


def _as_feature(term: _Term, feature: Feature) -> Step:
    if feature.kind != "nominal":
        return step("float32", _numbers(term))
    if term.like.kind == "nominal":
        labels, place = Lookup(feature.categories), {label: code for code, label in enumerate(feature.categories)}
        return _recoded(term, [place.get(labels.get(label) or "", UNSEEN) for label in term.like.categories])
    code = unless_gap(term.step, UNSEEN)
    for at, label in enumerate(feature.categories):
        if (number := number_in(label)) is not None:
            code = step("if", step("equal", term.step, number), at, code)
    return code


def _recoded(term: _Term, codes: list[int]) -> Step:
    return term.step if codes == list(range(len(codes))) else lookup(term.step, [*codes, np.nan, UNSEEN])


def _each_category(term: _Term) -> Value:
    return replace(term.like, cells=np.arange(len(term.like.categories), dtype=float))


def _applied(node: Node, values: list[Value]) -> Value:
    """The node's own operation, on these values."""
    stand_ins = tuple(Node("column", value=str(place)) for place in range(len(values)))
    return evaluate(replace(node, arguments=stand_ins), lambda place: values[int(place)])


def _numbers(term: _Term, *, as_date: bool = False) -> Step:
    if term.like.kind != "nominal":
        return term.step
    if as_date and term.like.text is not None:
        return constant(_applied(Node("-"), [term.like, Value("date", 0.0)]).cells)
    numbers = _applied(Node("+"), [_each_category(term), Value("numeric", 0.0)]).cells
    return lookup(term.step, [*numbers, np.nan, np.nan])


def _truth(term: _Term) -> Step:
    if term.like.kind != "nominal":
        return term.step
    return lookup(term.step, [*truths(_each_category(term)), np.nan, np.nan])


def _unless_gaps(values: Iterable[Step], result: Step) -> Step:
    known = (value for value in values if value.kind != "constant" or np.isnan(value.data))
    return reduce(lambda inner, value: unless_gap(value, inner), known, result)


def _term(node: Node, column: Callable[[str], _Term]) -> _Term:
    if node.kind == "column":
        return column(str(node.value))
    terms = [_term(argument, column) for argument in node.arguments]
    like = _applied(node, [term.like for term in terms])
    if np.ndim(like.cells) == 0:
        return _Term(constant(like.cells), like)
    return _Term(_called(str(node.value), terms, like) if node.kind == "call" else _operated(node, terms), like)


def _operated(node: Node, terms: list[_Term]) -> Step:
    one, kinds = constant(1), {term.like.kind for term in terms}
    if node.kind == "not":
        return one - _truth(terms[0])
    if node.kind in ("and", "or"):  # with a gap as a half, "and" is the least and "or" the greatest
        halves = [unless_gap(truth, truth, 0.5) for truth in map(_truth, terms)]
        joined = reduce(lambda a, b: step("min" if node.kind == "and" else "max", a, b), halves)
        return step("if", step("equal", joined, 0.5), np.nan, joined)
    if kinds == {"nominal"} and node.kind in ("==", "!="):
        return _same_labels(node, *terms)
    left, right = (_numbers(term, as_date="date" in kinds) for term in terms)
    if node.kind in _ARITHMETIC:
        return step(_ARITHMETIC[node.kind], left, right)
    first, second = (right, left) if node.kind in (">", "<=") else (left, right)
    holds = step("equal" if node.kind in ("==", "!=") else "less", first, second)
    return _unless_gaps((left, right), one - holds if node.kind in ("!=", "<=", ">=") else holds)


def _same_labels(node: Node, left: _Term, right: _Term) -> Step:
    """Each of the right's categories is matched to the left's as the expression itself would match it."""
    left, right = (right, left) if left.like.text is not None else (left, right)
    matches = []
    for code in range(len(right.like.categories)):
        is_same = _applied(Node("=="), [_each_category(left), replace(right.like, cells=np.array([code], float))]).cells
        matches.append(is_same.argmax() if is_same.any() else -2)
    wanted = constant(matches[0]) if right.like.text is not None else lookup(right.step, [*matches, np.nan, UNSEEN])
    same = step("equal", left.step, wanted)
    return _unless_gaps((left.step, wanted), same if node.kind == "==" else constant(1) - same)


def _called(name: str, terms: list[_Term], like: Value) -> Step:
    def alike(term: _Term) -> Step:
        if like.kind != "nominal":
            return _numbers(term)
        return _recoded(term, [like.categories.index(label) for label in term.like.categories])

    match name:
        case "missing":
            return step("gap", terms[0].step)
        case "if":
            holds = _truth(terms[0])
            return unless_gap(holds, step("if", step("equal", holds, 1), alike(terms[1]), alike(terms[2])))
        case "coalesce":
            return reduce(lambda a, b: unless_gap(a, a, b), map(alike, terms))
        case "min" | "max":
            numbers = [_numbers(term) for term in terms]
            known = [unless_gap(number, number, 0) for number in numbers]
            return _unless_gaps(numbers, reduce(lambda a, b: step(name, a, b), known))
    number = _numbers(terms[0])
    match name:
        case "band":
            cuts = [step("less", term.step, number) for term in terms[1:] if term.like.text is None]
            return unless_gap(number, reduce(Step.__add__, cuts))
        case "round":
            scale = step("power", 10, _numbers(terms[1])) if terms[1:] else constant(1)
            size = step("floor", step("abs", number) * scale + 0.5) / scale
            return step("if", step("less", number, 0), size * -1, size)
        case "year" | "month":
            months = _months(number)
            years = step("floor", months / 12)
            return years if name == "year" else months - years * 12 + 1
    return step(name, number)


def _months(days: Step) -> Step:
    """Since January of the year 0. The sums count from 1 March, so that a leap day ends its year."""

    def whole(number: Step, divisor: int) -> Step:
        return step("floor", number / divisor)

    quarter_days = (step("floor", days) + 719_468) * 4 + 3
    centuries = whole(quarter_days, 146_097)
    in_century = whole(quarter_days - centuries * 146_097, 4) * 4 + 3
    years = whole(in_century, 1461)
    day = whole(in_century - years * 1461, 4)
    return (centuries * 100 + years) * 12 + whole(day * 5 + 2, 153) + 2
