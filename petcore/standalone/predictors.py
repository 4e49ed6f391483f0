"""Lowering: from each kind of predictor to the steps that give its probability."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from petcore.boosting import binning
from petcore.boosting.leaves import MISSING, UNKNOWN
from petcore.data.schema import UNSEEN
from petcore.learners.builtin.binary_trees import BinaryTrees
from petcore.learners.builtin.booster import Booster
from petcore.learners.builtin.linear import Linear
from petcore.learners.builtin.logistic_regression import LogOdds, NumberTerm
from petcore.learners.builtin.network import Network
from petcore.learners.builtin.pet_blend import BENDS, Blend
from petcore.learners.builtin.pet_forest import ForestWithLinear
from petcore.learners.builtin.tree_predictors import AllLeaves, Trees
from petcore.learners.meta.each_class import FLOOR, EachClass
from petcore.learners.meta.recalibration import Isotonic, Recalibrated, Sigmoid
from petcore.learners.meta.unseen import STAND_INS, AveragingUnseen, is_among
from petcore.learners.training import Predictor
from petcore.models.model import Model
from petcore.models.model_file import cannot_be_saved
from petcore.models.updated import Updated
from petcore.standalone import edges
from petcore.standalone.columns import lower_columns
from petcore.standalone.form import Form, Step, constant, form_of, lookup, step, unless_gap, weighted_sum


@dataclass(frozen=True)
class _Row:
    cells: list[Step]  # one for each feature
    n_categories: np.ndarray
    learner: str
    is_needed: Step = field(default_factory=lambda: constant(1))  # where it is 0, trees are not walked
    tables: dict[int, np.ndarray] = field(default_factory=dict)  # of edges, by the id of their predictor

    def codes(self, column: int) -> np.ndarray:
        """Every value that a nominal cell can have, in the order of a lookup's table."""
        return np.array([*range(self.n_categories[column]), np.nan, UNSEEN], np.float32)

    def table(self, predictor: Predictor, make: Callable[[Any], np.ndarray]) -> np.ndarray:
        if id(predictor) not in self.tables:
            self.tables[id(predictor)] = make(predictor)
        return self.tables[id(predictor)]

    def walk(self, table: np.ndarray, inputs: list[Step]) -> Step:
        if not table["child"].any() and not table["input"].any():
            return constant(table["value"].sum())
        is_tested = np.isin(np.arange(1, len(inputs) + 1), table["input"])
        tested = (each if is_read else 0 for each, is_read in zip(inputs, is_tested, strict=True))
        return step("trees", self.is_needed, *tested, data=table)


def lower(model: Model) -> Form:
    """The plain form of a model, from the table's own columns to the probabilities."""
    inputs, cells = lower_columns(model.schema)
    row = _Row(cells, model.schema.n_categories, model.name)
    if not isinstance(model.predictor, EachClass):
        return form_of(inputs, [_probability(model.predictor, row)])
    parts = [_probability(part, row) + FLOOR for part in model.predictor.parts]
    total = weighted_sum(parts, np.ones(len(parts)))
    return form_of(inputs, [part / total for part in parts])


def _probability(predictor: Predictor, row: _Row) -> Step:
    match predictor:
        case Trees():
            return _trees(predictor, row)
        case BinaryTrees():
            total = row.walk(row.table(predictor, edges.of_binary_trees), row.cells)
            first = predictor.first_logit
            return total / len(predictor.roots) if first is None else _sigmoid(total + first)
        case Blend(floor=floor, ceiling=ceiling):
            return _sigmoid(_log_odds(predictor, row)) * (ceiling - floor) + floor
        case Booster() | ForestWithLinear() | LogOdds():
            return _sigmoid(_log_odds(predictor, row))
        case AveragingUnseen():
            return _averaging_unseen(predictor, row)
        case Recalibrated(plain, Sigmoid(intercept, slope)):
            return _sigmoid(_bounded_logit(_probability(plain, row)) * slope + intercept)
        case Recalibrated(plain, Isotonic(predicted, observed)):
            return _curve(_probability(plain, row), predicted, observed)
        case Updated(plain, intercept, slope, bound):
            return _sigmoid(_logit(_clipped(_probability(plain, row), bound, 1 - bound)) * slope + intercept)
    raise cannot_be_saved(row.learner)


def _log_odds(predictor: Booster | ForestWithLinear | Blend | LogOdds, row: _Row) -> Step:
    match predictor:
        case Booster(coders, _, ends, intercept):
            if not len(ends):
                return constant(intercept)
            return row.walk(edges.of_booster(predictor), [_coded(coder, row) for coder in coders]) + intercept
        case ForestWithLinear(forest, linear, weights):
            parts = [_bounded_logit(_trees(forest, row)), *([_linear(linear, row)] if linear else [])]
            return weighted_sum(parts, weights[1:], weights[0])
        case Blend(others, booster, weight, link):
            summed = _log_odds(others, row) + _log_odds(booster, row) * weight
            bends = [_sigmoid((summed - bend) * 2) * 2 - 1 for bend in BENDS]  # tanh
            return summed if link is None else weighted_sum([summed, *bends], link[1:], link[0])
    numbers = [_number_term(term, row.cells[column]) for column, term in predictor.numbers.items()]
    categories = [
        lookup(row.cells[column], np.nan_to_num([*term.logits, 0])) for column, term in predictor.categories.items()
    ]
    of_numbers = weighted_sum(numbers, np.ones(len(numbers)), predictor.intercept)  # which all stand-ins share
    return weighted_sum([of_numbers, *categories], np.ones(1 + len(categories)))


def _number_term(term: NumberTerm, cell: Step) -> Step:
    added = (cell - term.median) * term.slope
    if term.knots:
        known, (*knots, last), cubes = unless_gap(cell, cell, 0), term.knots, term.cubes[:-1]
        parts = [step("power", _clipped(known, knot, last) - knot, 3) for knot in knots]
        last_slope = 3 * np.sum(np.subtract(last, knots) ** 2 * cubes)
        at_median = term.bent(np.array([term.median])).item()
        added += weighted_sum([*parts, step("max", known - last, 0)], [*cubes, last_slope], -at_median)
    return unless_gap(cell, added, term.gap)


def _trees(trees: Trees, row: _Row) -> Step:
    table = edges.of_trees(trees)
    inputs = [
        step("if", step("less", cell, 0), np.nan, cell) if n_categories else cell
        for cell, n_categories in zip(row.cells, row.n_categories, strict=True)
    ]
    if not isinstance(trees, AllLeaves):
        return row.walk(table, inputs) / trees.n_trees
    weights = table.copy()
    weights["value"] = table["child"] == 0
    return row.walk(table, inputs) / row.walk(weights, inputs)


def _coded(coder: binning.Coder, row: _Row) -> Step:
    if isinstance(coder, binning.Numbers):
        cell = row.cells[coder.column]
        return unless_gap(cell, cell, edges.GAP_BELOW_ALL) if coder.gap == MISSING else cell
    codes = np.where(coder.lookup == UNKNOWN, np.nan, coder.lookup)
    if isinstance(coder, binning.Categories):
        return lookup(row.cells[coder.column], codes)
    width = binning.PAIR_WIDTH
    first, second = (lookup(row.cells[c.column], np.minimum(c.lookup, width - 1)) for c in (coder.first, coder.second))
    return lookup(first * width + second, [*codes, np.nan, np.nan])


def _linear(linear: Linear, row: _Row) -> Step:
    terms = []
    for column, (codes, shares, seen) in linear.terms.categories.items():
        cells = row.codes(column)
        table = np.where(is_among(cells, seen)[:, None], cells[:, None] == codes, shares)
        terms += [lookup(row.cells[column], each) for each in table.T]
    for column, scale in linear.terms.ranks.items():
        cell = row.cells[column]
        terms.append(unless_gap(cell, _curve(unless_gap(cell, cell, 0), *scale), 0))
    total = weighted_sum(terms, linear.weights[1:], linear.weights[0])
    if not isinstance(linear, Network):
        return total
    hinges = [step("max", weighted_sum(terms, unit[1:], unit[0]), 0) for unit in linear.hidden.T]
    return total + weighted_sum(hinges, linear.outputs)


def _averaging_unseen(averaging: AveragingUnseen, row: _Row) -> Step:
    is_unseen = {column: ~is_among(row.codes(column), found.seen) for column, found in averaging.columns.items()}
    flags = [lookup(row.cells[column], table) for column, table in is_unseen.items()]
    is_affected = step("less", 0, weighted_sum(flags, np.ones(len(flags))))
    turns = []
    for turn in range(STAND_INS):
        cells = list(row.cells)
        for (column, found), flag in zip(averaging.columns.items(), flags, strict=True):
            cells[column] = step("if", flag, float(found.stand_ins[turn]), cells[column])
        is_needed = is_affected if turn else row.is_needed
        turns.append(_probability(averaging.plain, replace(row, cells=cells, is_needed=is_needed)))
    return step("if", is_affected, weighted_sum(turns, np.ones(STAND_INS)) / STAND_INS, turns[0])


def _curve(value: Step, places: np.ndarray, heights: np.ndarray) -> Step:
    """Without the points inside a level stretch, which change nothing."""
    bends = (np.diff(heights, prepend=np.nan) != 0) | (np.diff(heights, append=np.nan) != 0)
    if np.ptp(heights) == 0:
        return constant(heights[0])
    return step("curve", value, data=np.array([places[bends], heights[bends]], float))


def _clipped(value: Step, low: float, high: float) -> Step:
    return step("min", step("max", value, low), high)


def _sigmoid(logits: Step) -> Step:
    return constant(1) / (step("exp", _clipped(logits, -200, 200) * -1) + 1)  # some databases refuse to overflow


def _logit(probability: Step) -> Step:
    return step("log", probability / (constant(1) - probability))


def _bounded_logit(probability: Step) -> Step:
    return _logit(probability * 0.98 + 0.01)
