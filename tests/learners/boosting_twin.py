"""Boosting in plain floats and masks: no histograms, no fixed point, and no lists of leaves."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from tests.trees.test_randomness import STEP, scramble


def stream(seed, number):
    state = scramble(scramble(seed) + (number + 1) * STEP)
    return ((scramble(state + turn * STEP) >> 11) / 2**53 for turn in count(1))


class Node(NamedTuple):
    rows: np.ndarray
    depth: int
    merit: float = 0.0
    passes: np.ndarray | None = None


def draw_tests(binned, columns, rule, random):
    """For each column drawn, the rows that pass each of its tests. Shuffles `columns`."""
    tests = []
    for place in range(min(rule.n_tried, len(columns))):
        other = place + int(next(random) * (len(columns) - place))
        columns[place], columns[other] = columns[other], columns[place]
        codes, ordered, width = binned.by_column[columns[place]].astype(int), binned.ordered[columns[place]], 1
        while ordered and codes.max() // width > rule.slots:
            width *= 2
        slots = np.where(codes, (codes + width - 1 + int(next(random) * width)) // width, 0)
        every = range(slots.max() + 1)
        ranges = [(low, high) for low in (0, 1) for high in every] if ordered else zip(every, every, strict=True)
        tests.append([(low <= slots) & (slots <= high) for low, high in ranges])
    return tests


def grow_leaves(tests, drawn, misses, variances, rule, random):
    """The rows of each leaf."""
    chance = np.sum(misses[drawn] ** 2) / variances[drawn].sum()

    def score(*sides):
        if min(variances[side].sum() for side in sides) < rule.least_variance:
            return 0
        return sum(misses[side].sum() ** 2 / (variances[side].sum() + rule.ridge) for side in sides)

    def judged(rows, depth):
        node, own = Node(rows, depth), rows & drawn
        for column in tests if depth < rule.depth else []:
            passes = max(column, key=lambda passes: score(own & passes, own & ~passes))
            gain = score(own & passes, own & ~passes) - score(own)
            if gain > 0 and (merit := math.sqrt(gain / chance) + rule.noise * next(random)) > node.merit:
                node = Node(rows, depth, merit, passes)
        return node

    nodes = [judged(np.ones(len(drawn), bool), 0)]
    while len(nodes) < rule.leaves and max(node.merit for node in nodes) > 0:
        place = np.argmax([node.merit for node in nodes])
        rows, depth, _, passes = nodes[place]
        nodes[place] = judged(rows & ~passes, depth + 1)
        nodes.append(judged(rows & passes, depth + 1))
    return [node.rows for node in nodes]


def boosted_logits(binned, labels, trains, odds, rule, seed, n_trees):
    logits, columns = np.full(len(labels), math.log(odds)), list(range(len(binned.by_column)))
    for number in range(n_trees):
        random, predicted = stream(seed, number), 1 / (1 + np.exp(-logits))
        misses, variances = (labels - predicted) * trains, predicted * (1 - predicted) * trains
        tests = draw_tests(binned, columns, rule, random)
        drawn = np.array([next(random) < rule.rows for _ in labels]) & trains
        for rows in grow_leaves(tests, drawn, misses, trains * np.abs(misses[trains]).mean() / 2, rule, random):
            logits[rows] += rule.rate * np.clip(misses[rows].sum() / (variances[rows].sum() + rule.ridge), -8, 8)
    return logits
