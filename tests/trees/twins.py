"""Plain twins of the tree kernels: recursive, on raw values, and with no shortcut.

A tree is a `Node`. `cases` are a node's rows and their weights.
"""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

TIE = 1e-9


@dataclass
class Node:
    positive: float
    negative: float
    feature: int | None = None
    threshold: np.float32 | None = None
    children: list["Node"] = field(default_factory=list)  # one for each branch, empty leaves too

    @property
    def weight(self):
        return self.positive + self.negative

    @property
    def errors(self):
        return min(self.positive, self.negative)

    def as_leaf(self):
        return Node(self.positive, self.negative)

    def preorder(self):
        return [self, *(node for child in self.children for node in child.preorder())]


class Cases(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray


def all_cases(data, counts=None):
    counts = np.ones(len(data)) if counts is None else np.asarray(counts, float)
    return Cases(np.flatnonzero(counts), counts[counts > 0])


def leaf_of(data, cases):
    positive = data.labels[cases.rows] == 1
    return Node(cases.weights[positive].sum(), cases.weights[~positive].sum())


def branch_of(values, threshold):
    """NaN where the value is missing."""
    return values if threshold is None else np.where(np.isnan(values), np.nan, values > threshold)


def send_down(data, cases, feature, threshold):
    branch = branch_of(data.values[cases.rows, feature], threshold)
    missing = np.isnan(branch)
    parts = []
    for code in range(data.n_categories[feature] or 2):
        share = cases.weights[branch == code].sum() / cases.weights[~missing].sum()
        weights = cases.weights * np.where(missing, share, branch == code)
        parts.append(Cases(cases.rows[weights > 0], weights[weights > 0]))
    return parts


def _information(*weights):
    return sum(sign * x * math.log2(x) for sign, x in [(1, sum(weights)), *((-1, x) for x in weights)] if x > 0)


def gain_of(data, cases, feature, threshold):
    """The gain, the split information, and the weight that each branch gets from rows with a value."""
    branch = branch_of(data.values[cases.rows, feature], threshold)
    leaves = [
        leaf_of(data, Cases(cases.rows[branch == code], cases.weights[branch == code]))
        for code in range(data.n_categories[feature] or 2)
    ]
    before = _information(sum(leaf.positive for leaf in leaves), sum(leaf.negative for leaf in leaves))
    after = sum(_information(leaf.positive, leaf.negative) for leaf in leaves)
    sizes, total = [leaf.weight for leaf in leaves], cases.weights.sum()
    return (before - after) / total, _information(cases.weights[np.isnan(branch)].sum(), *sizes) / total, sizes


def distinct_values(data, cases, feature):
    values = data.values[cases.rows, feature]
    return np.unique(values[~np.isnan(values)])


class Candidate(NamedTuple):
    feature: int
    gain: float
    info: float
    between: tuple | None = None


def _nominal_candidate(data, cases, feature, min_cases):
    gain, info, sizes = gain_of(data, cases, feature, None)
    return Candidate(feature, gain, info) if sum(size >= min_cases - TIE for size in sizes) >= 2 else None


def _numeric_candidate(data, cases, feature, min_cases, min_gap):
    cuts = []
    for low, high in pairwise(distinct_values(data, cases, feature)):
        gain, info, sizes = gain_of(data, cases, feature, low)
        if float(low) < float(high) - min_gap and min(sizes) >= max(min_cases, min(25, 0.05 * sum(sizes))) - TIE:
            cuts.append(Candidate(feature, gain, info, (low, high)))
    best = None
    for cut in cuts:
        gain = cut.gain - math.log2(len(cuts)) / cases.weights.sum()
        if gain > (best.gain if best else 0) + TIE:
            best = cut._replace(gain=gain)
    return best


def _choose(data, cases, root, min_cases, min_gap):
    varies = [len(np.unique(column)) > 1 for column in data.values[root.rows].T]
    many_valued = 10 * data.n_categories >= 3 * root.weights.sum()
    many_valued &= not many_valued[varies].all()
    scored = [
        _nominal_candidate(data, cases, feature, min_cases)
        if n_categories
        else _numeric_candidate(data, cases, feature, min_cases, min_gap)
        for feature, n_categories in enumerate(data.n_categories)
    ]
    candidates = [candidate for candidate in scored if candidate]
    gains = [candidate.gain for candidate in candidates if not many_valued[candidate.feature]]
    chosen, best = None, -0.001
    for candidate in candidates if gains else ():
        eligible = candidate.gain >= np.mean(gains) - 0.001 - TIE and candidate.info > 0.001 + TIE
        if eligible and candidate.gain / candidate.info > best + TIE:
            chosen, best = candidate, candidate.gain / candidate.info
    return chosen


def midpoint(low, high):
    with np.errstate(over="ignore"):
        middle = (low + high) / np.float32(2)
    return middle if low <= middle < high else low


def grow(data, root, min_cases=2, depth=math.inf, min_gap=0, cases=None):
    cases = cases or root
    node = leaf_of(data, cases)
    if node.errors <= TIE or node.weight < 2 * min_cases - TIE or depth == 0:
        return node
    if test := _choose(data, cases, root, min_cases, min_gap):
        node.feature = test.feature
        if test.between:
            trained_on = distinct_values(data, root, test.feature)
            node.threshold = trained_on[trained_on <= midpoint(*test.between)].max()
        parts = send_down(data, cases, node.feature, node.threshold)
        node.children = [grow(data, root, min_cases, depth - 1, min_gap, part) for part in parts]
    return node


def _training_errors(node):
    return sum(map(_training_errors, node.children)) if node.children else node.errors


def collapse(node):
    if _training_errors(node) >= node.errors - 0.001 - TIE:
        return node.as_leaf()
    return replace(node, children=[collapse(child) for child in node.children])


def _margin(weight, errors, confidence, z):
    faultless = weight * (1 - confidence ** (1 / weight))
    if errors < 1e-6 - TIE:
        return faultless
    if errors < 0.9999 - TIE:
        return faultless + errors * (_margin(weight, 1, confidence, z) - faultless)
    c = errors + 0.5
    if c >= weight - TIE:
        return 0.67 * (weight - errors)
    return weight * (c + z**2 / 2 + math.sqrt(z**2 * (c * (1 - c / weight) + z**2 / 4))) / (weight + z**2) - errors


def _expected_errors(leaf, confidence):
    return leaf.errors + _margin(leaf.weight, leaf.errors, *confidence) if leaf.weight else 0.0


def _trial(data, node, cases, confidence):
    if not (node.children and len(cases.rows)):
        return _expected_errors(leaf_of(data, cases), confidence)
    parts = send_down(data, cases, node.feature, node.threshold)
    return sum(_trial(data, child, part, confidence) for child, part in zip(node.children, parts, strict=True))


def prune(data, node, cases, confidence=(0.25, 0.6925)):
    """The pruned tree and its expected errors. `doubt` is the confidence and its deviate."""
    leaf = leaf_of(data, cases)
    as_leaf = _expected_errors(leaf, confidence)
    if not (node.children and len(cases.rows)):
        return leaf, as_leaf
    parts = send_down(data, cases, node.feature, node.threshold)
    pruned = [prune(data, child, part, confidence) for child, part in zip(node.children, parts, strict=True)]
    children, as_tree = [child for child, _ in pruned], sum(errors for _, errors in pruned)
    heaviest = max(child.weight for child in children)
    largest = [child for child in children if child.weight >= heaviest - TIE * leaf.weight][-1]
    as_branch = _trial(data, largest, cases, confidence)
    if as_leaf <= min(as_branch, as_tree) + 0.1 + TIE:
        return leaf, as_leaf
    if as_branch <= as_tree + 0.1 + TIE:
        return prune(data, largest, cases, confidence)
    return replace(leaf, feature=node.feature, threshold=node.threshold, children=children), as_tree


def _estimate(node, parent, laplace):
    node = node if node.weight else parent
    return (node.positive + laplace) / (node.weight + 2 * laplace)


def weighted_leaves(node, row, laplace, factor, parent=None):
    """(weight, estimate) of every leaf. `factor(node, child, passed)` weighs a branch; `passed` is 1 or 0, or the
    branch's share of the training weight where the row lacks the value."""
    if not node.children:
        return [(1.0, _estimate(node, parent, laplace))]
    branch = branch_of(row[node.feature], node.threshold)
    leaves = []
    for code, child in enumerate(node.children):
        weight = factor(node, child, child.weight / node.weight if np.isnan(branch) else float(branch == code))
        if weight:
            leaves += [(weight * w, p) for w, p in weighted_leaves(child, row, laplace, factor, node)]
    return leaves


def predict(tree, values, laplace=False, factor=lambda node, child, passed: passed):
    leaves = [np.array(weighted_leaves(tree, row, laplace, factor)) for row in values]
    return np.array([np.average(pairs[:, 1], weights=pairs[:, 0]) for pairs in leaves])


def confused(confusion):
    return lambda node, child, passed: passed + confusion * (1 - passed)
