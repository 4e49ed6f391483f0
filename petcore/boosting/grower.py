"""Growing boosted trees, best leaf first."""

import math
from typing import Any, NamedTuple

import numpy as np

from petcore.boosting.leaves import LEAF, MISSING, UNKNOWN, find_leaves
from petcore.boosting.splitting import OPEN_NODE, TRIED, Rule, choose_test, miss_of, pack_gradient, variance_of
from petcore.errors import Cancelled
from petcore.jit import inlined, kernel
from petcore.trees.randomness import below, start_stream, uniform

_LONGEST_STEP = 8.0  # in logits, before the rate: Newton's step overshoots wildly where an outcome is rare


class Binned(NamedTuple):
    """The training rows as codes."""

    by_column: np.ndarray  # (n_columns, n_rows) uint8
    by_row: np.ndarray  # the same, transposed
    highest: np.ndarray  # (n_columns,) int64: the highest code
    ordered: np.ndarray  # (n_columns,) bool; if not, a test singles out one code

    def take(self, columns: np.ndarray) -> "Binned":
        return Binned(
            self.by_column[columns], self.by_row.take(columns, 1), self.highest[columns], self.ordered[columns]
        )


class _Workspace(NamedTuple):
    signs: np.ndarray  # (n_rows,) float32: a positive row's weight (at most 1), minus a negative's, 0 if held out
    odds: np.ndarray  # (n_rows,) by the trees so far
    misses: np.ndarray  # (n_rows,) the probability that they give to the wrong class
    gradients: np.ndarray  # (n_rows,) int64
    order: np.ndarray  # uint32: the rows drawn for this tree, leaf by leaf
    spare: np.ndarray
    slots: np.ndarray  # (n_rows, n_tried) uint16: the places of a drawn row in a histogram
    reached: np.ndarray  # (n_rows,) uint8: each row's leaf
    columns: np.ndarray  # uint32: all of them, with those being tried in front
    tried: np.ndarray  # TRIED
    nodes: np.ndarray  # OPEN_NODE
    histograms: np.ndarray  # (n_leaves, most slots) int64
    factors: np.ndarray  # what each leaf multiplies the odds by
    generator: np.ndarray
    cancel: np.ndarray
    weight: float  # of all the rows that are not held out


class Grower:
    """One booster in the making. Rows that it does not train on get its odds too, and change nothing."""

    def __init__(
        self,
        binned: Binned,
        labels: np.ndarray,
        trains: np.ndarray,
        odds: float,
        rule: Rule,
        seed: int,
        cancel: np.ndarray,
        weights: np.ndarray | None = None,
    ) -> None:
        n_rows, n_columns = binned.by_row.shape
        width = int(binned.highest[~binned.ordered].max(initial=rule.slots)) + 3  # the most slots of a column
        n_tried = min(rule.n_tried, n_columns, 2**16 // width)
        signs = (2 * labels - 1) * trains
        if weights is not None:  # the fixed point has room for weights up to 1
            signs, most = signs * weights / weights.max(), float(weights.max())
            rule = rule._replace(ridge=rule.ridge / most, least_variance=rule.least_variance / most)
        self.odds = np.full(n_rows, odds)
        self._binned, self._rule, self._seed, self._n_trees = binned, rule, seed, 0
        self._work = _Workspace(
            signs=signs.astype(np.float32),
            odds=self.odds,
            misses=np.empty(n_rows),
            gradients=np.empty(n_rows, np.int64),
            order=np.empty(n_rows + 1, np.uint32),
            spare=np.empty(n_rows + 1, np.uint32),
            slots=np.empty((n_rows, n_tried), np.uint16),
            reached=np.empty(n_rows, np.uint8),
            columns=np.arange(n_columns, dtype=np.uint32),
            tried=np.empty(n_tried, TRIED),
            nodes=np.empty(rule.leaves, OPEN_NODE),
            histograms=np.empty((rule.leaves, n_tried * width), np.int64),
            factors=np.empty(rule.leaves),
            generator=np.empty(1, np.uint64),
            cancel=cancel,
            weight=float(np.abs(signs).sum()),
        )

    def grow(self, n_trees: int) -> tuple[np.ndarray, np.ndarray]:
        """The leaves of that many more trees, one after another, and how many each has."""
        trees, sizes = np.zeros((n_trees, self._rule.leaves), LEAF), np.zeros(n_trees, np.int64)
        _add_trees(self._work, self._binned, self._rule, self._seed, self._n_trees, trees, sizes)
        if self._work.cancel[0]:
            raise Cancelled
        self._n_trees += n_trees
        return trees[np.arange(self._rule.leaves) < sizes[:, None]], sizes


@inlined
def _find_gradients(work: _Workspace) -> float:
    """Returns the fixed point's 1: as large as lets the misses fit in 31 bits, so that rare outcomes keep digits."""
    signs, misses, total = work.signs, work.misses, 0
    for row in range(len(signs)):
        odds = work.odds[row]
        misses[row] = (1.0 if signs[row] > 0 else odds) / (1 + odds)
        total += np.int32(abs(signs[row]) * misses[row] * 2.0**24) + 1  # type: ignore[assignment]
    unit = 2.0**54 / max(total, 2**24)
    # Tests are chosen as if every row had the mean variance, which is half the mean miss. By their own variances, a few
    # mislabelled rows among confident ones would draw the tests to themselves.
    variance = total * 2.0**-25 / work.weight * unit
    for row in range(len(signs)):
        work.gradients[row] = pack_gradient(signs[row] * misses[row] * unit, abs(signs[row]) * variance)
    return unit


@inlined
def _draw_columns(work: _Workspace, binned: Binned, rule: Rule) -> int:
    """Returns the number of slots."""
    n_slots = 0
    for place in range(len(work.tried)):
        other = place + below(work.generator, len(work.columns) - place)
        column = work.columns[other]
        work.columns[other], work.columns[place] = work.columns[place], column
        tried, shift = work.tried[place], 0
        while binned.ordered[column] and binned.highest[column] >> shift > rule.slots:
            shift += 1
        offset = (1 << shift) - 1 + below(work.generator, 1 << shift)
        tried["column"], tried["ordered"], tried["shift"], tried["offset"] = (
            column,
            binned.ordered[column],
            shift,
            offset,
        )
        tried["start"] = n_slots
        n_slots += ((binned.highest[column] + offset) >> shift) + 1
        tried["end"] = n_slots
    return n_slots


@inlined
def _draw_rows(work: _Workspace, binned: Binned, rule: Rule, root: Any) -> float:
    """Makes them the root's. Returns the sum of their squared misses."""
    n, gradient, squares = np.uint64(0), 0, 0.0
    for row in range(len(work.signs)):
        work.order[n] = row
        n += np.uint64((uniform(work.generator) < rule.rows) & (work.signs[row] != 0))
    for row in work.order[:n]:
        gradient += work.gradients[row]
        squares += (work.signs[row] * work.misses[row]) ** 2
        codes, slots = binned.by_row[row], work.slots[row]
        for place in range(len(slots)):
            tried = work.tried[place]
            code = codes[tried["column"]]
            slot = (code + tried["offset"]) >> (tried["shift"] & 7)
            slots[place] = tried["start"] + slot * np.uint64(code != MISSING)
    root["start"], root["end"], root["gradient"], root["depth"], root["histogram"], root["merit"] = (
        0,
        n,
        gradient,
        0,
        0,
        0,
    )
    return squares


@inlined
def _fill(work: _Workspace, node: Any, n_slots: int) -> None:
    histogram = work.histograms[node["histogram"]]
    for slot in range(n_slots):
        histogram[slot] = 0
    for row in work.order[node["start"] : node["end"]]:
        gradient, slots = work.gradients[row], work.slots[row]
        for place in range(len(slots)):
            histogram[slots[place]] += gradient


@inlined
def _split(work: _Workspace, old: Any, new: Any, leaf: Any) -> None:
    """Moves the rows that pass `old`'s best test to `new`, and writes the test in `leaf`."""
    place = np.uint64(old["tried"])
    tried, order = work.tried[place], work.order[old["start"] : old["end"]]
    low, span = tried["start"] + old["low"], np.uint64(old["high"] - old["low"])
    n_staying = n_moving = np.uint64(0)
    for row in order:
        moves = np.uint64(np.uint64(work.slots[row, place] - low) <= span)
        order[n_staying] = work.spare[n_moving] = row
        n_moving += moves
        n_staying += np.uint64(1) - moves
    for index in range(n_moving):
        order[n_staying + np.uint64(index)] = work.spare[index]
    highest = ((old["high"] + 1) << np.int64(tried["shift"])) - 1 - np.int64(tried["offset"])
    leaf["column"], leaf["share"] = tried["column"], n_moving / len(order)
    leaf["low"], leaf["high"] = old["low"], min(UNKNOWN - 1, max(MISSING, highest))
    new["start"], new["end"], new["gradient"] = old["start"] + np.int64(n_staying), old["end"], old["taken"]
    old["end"], old["gradient"] = new["start"], old["gradient"] - old["taken"]
    old["depth"] = new["depth"] = old["depth"] + 1
    old["merit"] = new["merit"] = 0


@inlined
def _part_histogram(work: _Workspace, old: Any, new: Any, free: int, n_slots: int) -> None:
    """Only the smaller leaf is counted. The other has what is left."""
    small, large = (new, old) if new["end"] - new["start"] < old["end"] - old["start"] else (old, new)
    large["histogram"], small["histogram"] = old["histogram"], free
    _fill(work, small, n_slots)
    part, rest = work.histograms[free], work.histograms[large["histogram"]]
    for slot in range(n_slots):
        rest[slot] -= part[slot]


@inlined
def _set_values(work: _Workspace, binned: Binned, rule: Rule, tree: np.ndarray, unit: float) -> None:
    find_leaves(tree, binned.by_column, work.reached)
    for place in range(len(tree)):
        work.nodes[place]["gradient"] = 0
    for row in range(len(work.reached)):
        miss = work.signs[row] * work.misses[row] * unit
        work.gradients[row] = pack_gradient(miss, abs(miss) * (1 - work.misses[row]))
    for row in range(len(work.reached)):
        work.nodes[work.reached[row]]["gradient"] += work.gradients[row]
    for place in range(len(tree)):
        gradient = work.nodes[place]["gradient"]
        step = miss_of(gradient) / (variance_of(gradient) + rule.ridge * unit)
        tree[place]["value"] = rule.rate * min(_LONGEST_STEP, max(-_LONGEST_STEP, step))
        work.factors[place] = math.exp(np.float64(tree[place]["value"]))
    for row in range(len(work.reached)):
        work.odds[row] *= work.factors[work.reached[row]]


@kernel
def _add_trees(
    work: _Workspace, binned: Binned, rule: Rule, seed: int, first: int, trees: np.ndarray, sizes: np.ndarray
) -> None:
    for number in range(len(trees)):
        if work.cancel[0]:
            return
        start_stream(work.generator, seed, first + number)
        tree, nodes = trees[number], work.nodes
        unit, n_slots = _find_gradients(work), _draw_columns(work, binned, rule)
        squares = _draw_rows(work, binned, rule, nodes[0])
        spread = unit * (squares * unit / (variance_of(nodes[0]["gradient"]) + 1) + 1e-9)
        _fill(work, nodes[0], n_slots)
        size, parent = 1, 0
        while size < rule.leaves:
            if nodes[parent]["depth"] < rule.depth:
                if size > 1:
                    _part_histogram(work, nodes[parent], nodes[size - 1], size - 1, n_slots)
                for turn in range(min(2, size)):
                    node = nodes[size - 1 if turn else parent]
                    choose_test(
                        node, work.histograms[node["histogram"]], work.tried, rule, unit, spread, work.generator
                    )
            parent = 0
            for place in range(size):
                if nodes[place]["merit"] > nodes[parent]["merit"]:
                    parent = place
            if nodes[parent]["merit"] == 0:
                break
            tree[size]["parent"] = parent
            _split(work, nodes[parent], nodes[size], tree[size])
            size += 1
        sizes[number] = size
        _set_values(work, binned, rule, tree[:size], unit)
