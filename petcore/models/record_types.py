"""Every type of record that a model file may hold, with the checks that make it safe to use.

Kernels check no bounds, so each index and size is checked here. The names on the list, and the records' fields, are
part of the format: a new field needs a default, and any other change a new format version.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from petcore.boosting import binning, leaves
from petcore.data.schema import UNSEEN, Schema
from petcore.learners.builtin.binary_trees import BINARY_NODE, N_SLOTS, BinaryTrees
from petcore.learners.builtin.booster import Booster
from petcore.learners.builtin.linear import Indicators, Linear, Terms
from petcore.learners.builtin.logistic_regression import CategoryTerm, LogOdds, NumberTerm
from petcore.learners.builtin.network import Network
from petcore.learners.builtin.pet_blend import BENDS, Blend
from petcore.learners.builtin.pet_forest import ForestWithLinear
from petcore.learners.builtin.tree_predictors import AllLeaves, Trees
from petcore.learners.meta.each_class import EachClass
from petcore.learners.meta.recalibration import Isotonic, Recalibrated, Sigmoid
from petcore.learners.meta.unseen import STAND_INS, AveragingUnseen, Categories
from petcore.models.card import Card
from petcore.models.importance import Importance
from petcore.models.plain_data import RecordType, require
from petcore.models.profile import N_QUANTILES, N_SETS, SET_SIZE, Profile
from petcore.models.updated import Updated
from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import LEAF, NODE, UNLISTED

_LARGEST = 1e100  # sums and products of a few such numbers stay finite


def _array(array: np.ndarray, dtype: Any, *shape: int | None) -> None:
    """None in the shape is any length."""
    fits = array.ndim == len(shape) and all(n in (None, found) for n, found in zip(shape, array.shape, strict=True))
    require(array.dtype == dtype and fits, "an array has the wrong type or size")


def _within(numbers: Any, low: float = -_LARGEST, high: float = _LARGEST, *, gaps: bool = False) -> None:
    numbers = np.asarray(numbers)
    numbers = numbers[~np.isnan(numbers)] if gaps else numbers
    require(not numbers.size or low <= float(numbers.min()) <= float(numbers.max()) <= high, "a number is out of range")


def _ascending(numbers: np.ndarray) -> None:
    _within(numbers)
    require(len(numbers) and (numbers[1:] >= numbers[:-1]).all(), "a list of numbers is out of order")


def _columns(columns: Iterable[int], schema: Schema, *, nominal: bool) -> None:
    for column in columns:
        known = 0 <= column < len(schema.features) and (schema.n_categories[column] > 0) == nominal
        require(known, "a column is unknown")


def _codes(cells: np.ndarray, n_categories: int) -> None:
    _within(cells, UNSEEN, n_categories - 1, gaps=True)
    require(not (cells > np.floor(cells)).any(), "a category is unknown")


def _one_parent_each(n_nodes: int, roots: np.ndarray, parents: np.ndarray, children: np.ndarray) -> None:
    """With children after their parents, so that every walk ends, and no row meets a node twice."""
    _array(roots, np.int64, None)
    _within(roots, 0, n_nodes - 1)
    _within(children, 0, n_nodes - 1)
    once = (np.bincount(np.concatenate([roots, children]), minlength=n_nodes) == 1).all()
    require(len(roots) and once and (children > parents).all(), "its nodes do not form trees")


def _no_check(record: Any, schema: Schema) -> None:
    """For a record that only holds others, or that is checked by the record that holds it and knows its column."""


def _tree_batch(batch: TreeBatch, schema: Schema) -> None:
    nodes = batch.nodes
    _array(nodes, NODE, None)
    _array(batch.n_categories, np.int32, len(schema.features))
    require(np.array_equal(batch.n_categories, schema.n_categories), "its trees are for other columns")
    features, sizes, listed = nodes["feature"].copy(), nodes["n_children"].astype(np.int64), nodes["listed"].copy()
    _within(features, LEAF, len(schema.features) - 1)
    is_leaf, inner = features == LEAF, np.flatnonzero(features != LEAF)
    require(np.array_equal(sizes == 0, is_leaf) and not listed[is_leaf].any(), "a leaf has children")
    sizes = sizes[inner]
    require(sizes.sum() < len(nodes), "its nodes do not form trees")

    starts = np.cumsum(sizes) - sizes  # of each inner node's children, among all children
    places = np.arange(sizes.sum()) - np.repeat(starts, sizes)
    children = np.repeat(nodes["first_child"][inner], sizes) + places
    _one_parent_each(len(nodes), batch.roots, np.repeat(inner, sizes), children)
    branches, n_categories = nodes["branch"][children], batch.n_categories[features[inner]]
    is_numeric, in_order = n_categories == 0, (branches[1:] > branches[:-1]) | (places[1:] == 0)
    bits = (branches < UNLISTED).astype(np.uint64) << (branches & 63).astype(np.uint64)
    require(
        in_order.all()
        and (branches[starts + sizes - 1] < np.where(is_numeric, 2, n_categories)).all()
        and (sizes[is_numeric] == 2).all()
        and np.array_equal(np.isnan(nodes["threshold"][inner]), ~is_numeric)
        and np.array_equal(np.add.reduceat(bits, starts), listed[inner]),
        "a test does not fit its branches",
    )

    positive, negative = nodes["positive"].copy(), nodes["negative"].copy()
    _within(positive, 0)
    _within(negative, 0)
    weights = positive + negative
    _within(weights, 1e-300)
    require((np.add.reduceat(weights[children], starts) <= weights[inner] * 1.001).all(), "a node's rows do not add up")


def _trees(trees: Trees, schema: Schema) -> None:
    require(0 < len(trees.batches) == len(trees.estimates), "its trees lack their estimates")
    for batch, estimates in zip(trees.batches, trees.estimates, strict=True):
        _array(estimates, np.float64, len(batch.nodes))
        _within(estimates, 0, 1)


def _all_leaves(tree: AllLeaves, schema: Schema) -> None:
    _trees(tree, schema)
    require(tree.n_trees == 1, "a single tree is several")
    _array(tree.leaks, np.float64, len(tree.estimates[0]))
    _within(tree.leaks, 0, 1)


def _indicators(indicators: Indicators, schema: Schema) -> None:
    for codes in (indicators.codes, indicators.seen):
        _array(codes, np.float32, None)
        require(len(codes), "a column has no categories")
    _array(indicators.shares, np.float64, len(indicators.codes))
    _within(indicators.shares, 0, 1)


def _terms(terms: Terms, schema: Schema) -> None:
    _columns(terms.categories, schema, nominal=True)
    _columns(terms.ranks, schema, nominal=False)
    for levels, ranks in terms.ranks.values():
        _array(levels, np.float32, None)
        _array(ranks, np.float64, len(levels))
        _ascending(levels)
        _within(ranks, -1, 1)


def _linear(linear: Linear, schema: Schema) -> None:
    n_terms = 1 + sum(len(found.codes) for found in linear.terms.categories.values()) + len(linear.terms.ranks)
    require(n_terms <= 4096, "a linear model has too many terms")
    _array(linear.weights, np.float64, n_terms)
    _within(linear.weights)


def _network(network: Network, schema: Schema) -> None:
    _linear(network, schema)
    _array(network.outputs, np.float64, None)
    _array(network.hidden, np.float64, len(network.weights), len(network.outputs))
    _within(np.append(network.hidden, network.outputs), -1e50, 1e50)  # they multiply each other


def _forest_with_linear(forest: ForestWithLinear, schema: Schema) -> None:
    require(len(forest.weights) == (3 if forest.linear else 2), "a blend lacks a weight")
    _within(forest.weights)


def _binned_numbers(coder: binning.Numbers, schema: Schema) -> None:
    _columns([coder.column], schema, nominal=False)
    _array(coder.edges, np.float64, None)
    _ascending(np.append(coder.edges, _LARGEST))
    require(len(coder.edges) < leaves.UNKNOWN and coder.gap in (leaves.MISSING, leaves.UNKNOWN), "a code is unknown")


def _binned_categories(coder: binning.Categories, schema: Schema) -> None:
    _columns([coder.column], schema, nominal=True)
    _array(coder.lookup, np.uint8, schema.n_categories[coder.column] + 2)


def _binned_pairs(coder: binning.Pairs, schema: Schema) -> None:
    _array(coder.lookup, np.uint8, binning.PAIR_WIDTH**2)


def _booster(booster: Booster, schema: Schema) -> None:
    found = booster.tree_leaves
    _array(found, leaves.LEAF, None)
    _array(booster.ends, np.int64, None)
    _within(booster.ends, 0, len(found))
    sizes = np.diff(booster.ends, prepend=0)
    _within(sizes, 1, leaves.MOST_LEAVES)
    require(sizes.sum() == len(found) and len(booster.coders) <= 4 * len(schema.features), "its sizes do not add up")
    places = np.arange(len(found)) - np.repeat(booster.ends - sizes, sizes)
    require((found["parent"] < np.maximum(places, 1)).all(), "its leaves do not form trees")
    _within(found["column"][places > 0], 0, len(booster.coders) - 1)
    _within(found["share"], 0, 1)
    _within(np.append(found["value"], booster.intercept), -1e6, 1e6)  # they are multiplied as float32


def _blend(blend: Blend, schema: Schema) -> None:
    require(blend.link is None or len(blend.link) == 2 + len(BENDS), "a link lacks a coefficient")
    _within([blend.weight, *(blend.link or [])])
    _within([blend.floor, blend.ceiling], 0, 1)


def _binary_trees(trees: BinaryTrees, schema: Schema) -> None:
    nodes = trees.nodes
    _array(nodes, BINARY_NODE, None)
    _array(trees.subsets, np.uint8, None, N_SLOTS)
    _within(nodes["feature"], -1, len(schema.features) - 1)
    _within(nodes["subset"], -1, len(trees.subsets) - 1)
    inner = np.flatnonzero(nodes["feature"] >= 0)
    children = np.concatenate([nodes["left"][inner], nodes["right"][inner]]).astype(np.int64)
    _one_parent_each(len(nodes), trees.roots, np.tile(inner, 2), children)
    _columns(trees.slots, schema, nominal=True)
    for column, slots in trees.slots.items():
        _array(slots, np.uint8, schema.n_categories[column] + 1)
    has_slots = np.isin(nodes["feature"][inner], list(trees.slots))
    require(np.array_equal(has_slots, nodes["subset"][inner] >= 0), "a test does not fit its column")
    if trees.first_logit is None:
        _within(nodes["value"], 0, 1)
    else:
        _within(np.append(nodes["value"], trees.first_logit))


def _number_term(term: NumberTerm, schema: Schema) -> None:
    _within([term.median, term.slope, term.gap, *term.cubes])
    _within([term.slope_error, term.gap_error, *term.knot_errors], 0, gaps=True)
    _within(term.knots, -1e39, 1e39)
    require(len(term.knots) == len(term.cubes) == len(term.knot_errors), "a spline lacks a coefficient")


def _log_odds(regression: LogOdds, schema: Schema) -> None:
    _within(regression.intercept)
    _within(regression.n_groups, 0, 2**31)
    _columns(regression.numbers, schema, nominal=False)
    _columns(regression.categories, schema, nominal=True)
    for column, term in regression.categories.items():
        for numbers in (term.logits, term.errors):
            _array(numbers, np.float64, schema.n_categories[column] + 1)
            _within(numbers, gaps=True)
        _within(term.reference, 0, schema.n_categories[column])


def _averaging_unseen(averaging: AveragingUnseen, schema: Schema) -> None:
    require(not hasattr(averaging.plain, "plain"), "a part is in the wrong place")  # each level could cost twentyfold
    _columns(averaging.columns, schema, nominal=True)
    for column, categories in averaging.columns.items():
        _array(categories.seen, np.float32, None)
        _array(categories.stand_ins, np.float32, STAND_INS)
        require(len(categories.seen), "a column has no categories")
        _codes(categories.stand_ins, schema.n_categories[column])


def _sigmoid(sigmoid: Sigmoid, schema: Schema) -> None:
    _within([sigmoid.intercept, sigmoid.slope])


def _isotonic(isotonic: Isotonic, schema: Schema) -> None:
    for probabilities in (isotonic.predicted, isotonic.observed):
        _array(probabilities, np.float64, len(isotonic.predicted))
        _ascending(probabilities)
        _within(probabilities, 0, 1 + 1e-9)


def _updated(updated: Updated, schema: Schema) -> None:
    _within([updated.intercept, updated.slope])
    _within(updated.bound, 1e-15, 0.5)


def _each_class(each: EachClass, schema: Schema) -> None:
    require(len(each.parts) == len(schema.classes), "a class lacks its model")
    require(each.positive == schema.classes.index(schema.positive), "a class is unknown")
    for part in each.parts:
        while hasattr(part, "plain"):
            part = part.plain
        require(not isinstance(part, EachClass), "a part is in the wrong place")


def _profile(profile: Profile, schema: Schema) -> None:
    n_features = len(schema.features)
    _within(profile.n_rows, 1, 2**31)
    _array(profile.n_missing, np.int64, n_features)
    _within(profile.n_missing, 0, profile.n_rows)
    _array(profile.quantiles, np.float32, n_features, N_QUANTILES)
    _array(profile.reference, np.float32, N_SETS, SET_SIZE, n_features)
    _within(profile.reference, gaps=True)
    if profile.marks is not None:
        _array(profile.marks, np.bool_, None)
        require(len(profile.marks), "its marks are missing")
    _within(profile.chance_agreement, 0.5, 1)
    is_nominal = np.array([feature.kind == "nominal" for feature in schema.features])
    has_numbers = ~is_nominal & (profile.n_missing < profile.n_rows)
    _within(profile.quantiles[has_numbers])
    require(np.isnan(profile.quantiles[~has_numbers]).all(), "a column has numbers that it should not")
    require(sorted(profile.counts) == np.flatnonzero(is_nominal).tolist(), "a column is unknown")
    for column, counts in profile.counts.items():
        _array(counts, np.int64, schema.n_categories[column])
        _within(counts, 0, profile.n_rows)
        _codes(profile.reference[..., column], len(counts))


def _importance(importance: Importance, schema: Schema) -> None:
    for numbers in (importance.rise, importance.margin):
        _array(numbers, np.float64, len(schema.features))
    _within(np.append(importance.rise, importance.mse), -2, 2)  # the most that a Brier score over several classes is
    _within(importance.margin, 0, gaps=True)


def _card(card: Card, schema: Schema) -> None:
    require(card.n_rows > 0 and 0 <= card.n_positive <= card.n_rows, "its rows do not add up")
    require(0 <= card.base_rate <= 1, "its share of positives is impossible")
    require(len(card.class_sizes) == len(schema.classes), "its classes do not add up")
    _within(card.class_sizes, 0, card.n_rows)


RECORD_TYPES = {
    "card": RecordType(Card, _card),
    "importance": RecordType(Importance, _importance),
    "profile": RecordType(Profile, _profile),
    "tree batch": RecordType(TreeBatch, _tree_batch),
    "trees": RecordType(Trees, _trees),
    "all leaves": RecordType(AllLeaves, _all_leaves),
    "indicators": RecordType(Indicators, _indicators),
    "terms": RecordType(Terms, _terms),
    "linear": RecordType(Linear, _linear),
    "network": RecordType(Network, _network),
    "forest with linear": RecordType(ForestWithLinear, _forest_with_linear),
    "binned numbers": RecordType(binning.Numbers, _binned_numbers),
    "binned categories": RecordType(binning.Categories, _binned_categories),
    "binned pairs": RecordType(binning.Pairs, _binned_pairs),
    "booster": RecordType(Booster, _booster),
    "blend": RecordType(Blend, _blend),
    "binary trees": RecordType(BinaryTrees, _binary_trees),
    "number term": RecordType(NumberTerm, _number_term),
    "category term": RecordType(CategoryTerm, _no_check),
    "log odds": RecordType(LogOdds, _log_odds),
    "categories": RecordType(Categories, _no_check),
    "averaging unseen": RecordType(AveragingUnseen, _averaging_unseen),
    "sigmoid": RecordType(Sigmoid, _sigmoid),
    "isotonic": RecordType(Isotonic, _isotonic),
    "recalibrated": RecordType(Recalibrated, _no_check),
    "updated": RecordType(Updated, _updated),
    "each class": RecordType(EachClass, _each_class),
}
