"""Growing boosted trees, best leaf first."""

import math
from typing import Any, NamedTuple

import numpy as np

from petcore.boosting.binning import Binned
from petcore.boosting.leaves import find_leaves
from petcore.jit import inlined, kernel
from petcore.trees.randomness import below, start_stream, uniform


class Rule(NamedTuple):
    leaves: int = 16
    depth: int = 6
    rate: float = 0.1
    ridge: float = 3.0
    rows: float = 0.5
    columns: float = 0.5
    slots: int = 16
    noise: float = 0.0
    least_gain: float = 0.0
    least_curvature: float = 0.1
    all_rows: int = 0
    focus: float = 0.0
    smooth: float = 0.0
    reuse: float = 1.0


TRIED = np.dtype(
    [("column", np.uint32), ("start", np.uint32), ("end", np.uint32), ("jitter", np.uint32), ("shift", np.uint32)]
)
BUD = np.dtype(
    [(n, np.int64) for n in ("start", "end", "sum", "depth", "tried", "low", "high", "taken", "line")]
    + [("gain", np.float64), ("value", np.float64)]
)


class Workspace(NamedTuple):
    pulls: np.ndarray
    rows: np.ndarray
    order: np.ndarray
    spare: np.ndarray
    slots: np.ndarray
    columns: np.ndarray
    tried: np.ndarray
    buds: np.ndarray
    histograms: np.ndarray
    reached: np.ndarray
    factors: np.ndarray
    sums: np.ndarray
    used: np.ndarray
    generator: np.ndarray


def new_workspace(binned: Binned, rule: Rule) -> Workspace:
    n_columns, n_rows = binned.by_column.shape
    n_tried = min(65536 // (max(32, rule.slots) + 3), max(min(n_columns, 3), math.ceil(rule.columns * n_columns)))
    return Workspace(
        np.empty(n_rows + 1, np.int64),
        np.empty(n_rows + 1, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        np.empty((n_rows, n_tried), np.uint16),
        np.arange(n_columns, dtype=np.uint32),
        np.empty(n_tried, TRIED),
        np.empty(256, BUD),
        np.empty((rule.leaves, n_tried * (max(32, rule.slots) + 3)), np.int64),
        np.empty(n_rows, np.uint8),
        np.empty(256),
        np.empty((256, 2)),
        np.zeros(n_tried, np.uint8),
        np.empty(1, np.uint64),
    )


@inlined
def _score(total: int, ridge: float) -> float:
    slope = np.float64(total >> 32)
    return slope * slope / (np.float64(total & 0xFFFFFFFF) + ridge)


@inlined
def _fill(work: Workspace, order: np.ndarray, histogram: np.ndarray) -> None:
    for slot in range(len(histogram)):
        histogram[slot] = 0
    for index in order:
        pull, slots = work.pulls[index], work.slots[index]
        for place in range(len(slots)):
            histogram[slots[place]] += pull


@inlined
def _choose(work: Workspace, binned: Binned, rule: Rule, bud: Any, unit: float, scale: float) -> None:
    histogram, total, ridge, least = (
        work.histograms[bud["line"]],
        bud["sum"],
        rule.ridge * unit,
        np.int64(rule.least_curvature * unit),
    )
    whole, most = _score(total, ridge), (total & 0xFFFFFFFF) - least
    bud["gain"] = 0
    if bud["depth"] >= rule.depth or most < least:
        return
    for place in range(len(work.tried)):
        tried = work.tried[place]
        sums = histogram[tried["start"] : tried["end"]]
        keep = -np.int64(binned.ordered[tried["column"]])
        best, low, high, taken = whole, 0, 0, 0
        for first in range(1 + (keep & (sums[0] != 0))):
            inside = 0
            for slot in range(np.uint64(first), np.uint64(len(sums))):
                inside = (inside & keep) + sums[slot]
                if least <= inside & 0xFFFFFFFF <= most:
                    score = _score(inside, ridge) + _score(total - inside, ridge)
                    if score > best:
                        best, low, high, taken = score, first if keep else np.int64(slot), np.int64(slot), inside  # type: ignore[assignment]
        gain = (best - whole) / unit / scale
        if gain > rule.least_gain:
            gain = (math.sqrt(gain) + rule.noise * uniform(work.generator)) * (rule.reuse if work.used[place] else 1.0)
            if gain > bud["gain"]:
                bud["gain"], bud["tried"], bud["low"], bud["high"], bud["taken"] = gain, place, low, high, taken


@kernel
def add_trees(
    work: Workspace,
    binned: Binned,
    rule: Rule,
    labels: np.ndarray,
    keys: np.ndarray,
    odds: np.ndarray,
    seed: int,
    first: int,
    trees: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """`keys` is 0 for a held-out row."""
    unit = 2.0**30 / max(len(labels), 1024)
    for number in range(len(trees)):
        start_stream(work.generator, seed, first + number)
        tree = trees[number]
        n_slots = 0
        for place in range(len(work.tried)):
            other = place + below(work.generator, len(work.columns) - place)
            column = work.columns[other]
            work.columns[other], work.columns[place] = work.columns[place], column
            tried, shift = work.tried[place], 0
            while binned.ordered[column] and binned.highest[column] >> shift > rule.slots:
                shift += 1
            jitter = (1 << shift) - 1 + below(work.generator, 1 << shift)
            tried["column"], tried["shift"], tried["jitter"], tried["start"] = column, shift, jitter, n_slots
            n_slots += ((binned.highest[column] + jitter) >> shift) + 1
            tried["end"] = n_slots
            work.used[place] = 0
        multiplier, bar = np.uint32(2 * below(work.generator, 2**31) + 1), np.uint32(rule.rows * (2**32 - 1))
        n = np.uint64(0)
        for row in range(len(labels)):
            work.rows[n] = row
            n += np.uint64((keys[row] != 0) & (np.uint32(keys[row] * multiplier) <= bar))
        total, squares = 0, 0.0
        for index in range(n):
            row = work.rows[index]
            q = 1 / (1 + odds[row])
            miss = labels[row] - 1 + q
            pull = (np.int64(miss * unit) << 32) + np.int64(q * (1 - q) * unit)
            squares += miss * miss
            work.pulls[index], work.order[index] = pull, index
            total += pull  # type: ignore[assignment]
            codes, slots = binned.by_row[row], work.slots[index]
            for place in range(len(slots)):
                tried = work.tried[place]
                code = codes[tried["column"]]
                slots[place] = tried["start"] + ((code + tried["jitter"]) >> (tried["shift"] & 7)) * np.uint64(
                    code != 0
                )
        scale = squares * unit / ((total & 0xFFFFFFFF) + 1) + 1e-9
        root = work.buds[0]
        root["start"], root["end"], root["sum"], root["depth"], root["line"] = 0, n, total, 0, 0
        root["value"] = (total >> 32) / ((total & 0xFFFFFFFF) + rule.ridge * unit)
        _fill(work, work.order[:n], work.histograms[0, :n_slots])
        _choose(work, binned, rule, root, unit, scale)
        size = 1
        tree[0]["column"] = tree[0]["parent"] = tree[0]["low"] = tree[0]["high"] = 0
        tree[0]["share"] = 1
        while size < rule.leaves:
            parent = 0
            for place in range(size):
                if work.buds[place]["gain"] > work.buds[parent]["gain"]:
                    parent = place
            old, new, leaf = work.buds[parent], work.buds[size], tree[size]
            if old["gain"] <= 0:
                break
            tried, place = work.tried[old["tried"]], np.uint64(old["tried"])  # type: ignore[assignment]
            work.used[place] = 1
            low, span = tried["start"] + old["low"], np.uint64(old["high"] - old["low"])
            order, n_stay, n_move = work.order[old["start"] : old["end"]], np.uint64(0), np.uint64(0)
            for index in order:
                moves = np.uint64(np.uint64(work.slots[index, place] - low) <= span)
                order[n_stay] = work.spare[n_move] = index
                n_move += moves
                n_stay += np.uint64(1) - moves
            for index in range(n_move):
                order[n_stay + index] = work.spare[index]
            leaf["column"], leaf["parent"], leaf["low"], leaf["share"] = (
                tried["column"],
                parent,
                old["low"],
                n_move / len(order),
            )
            leaf["high"] = (
                min(254, max(0, ((old["high"] + 1) << np.int64(tried["shift"])) - 1 - np.int64(tried["jitter"])))
                if old["high"]
                else 0
            )
            new["start"], new["end"], new["sum"] = old["start"] + np.int64(n_stay), old["end"], old["taken"]
            old["end"], old["sum"] = new["start"], old["sum"] - old["taken"]
            old["depth"] = new["depth"] = old["depth"] + 1
            before = old["value"]
            for bud in (old, new):
                bud["value"] = ((bud["sum"] >> 32) + before * rule.smooth * unit) / (
                    (bud["sum"] & 0xFFFFFFFF) + (rule.ridge + rule.smooth) * unit
                )
                bud["gain"] = 0
            size += 1
            if size < rule.leaves and old["depth"] < rule.depth:
                small, large = (new, old) if n_move < n_stay else (old, new)
                large["line"] = old["line"]
                small["line"] = size - 1
                part, rest = work.histograms[small["line"], :n_slots], work.histograms[large["line"], :n_slots]
                _fill(work, work.order[small["start"] : small["end"]], part)
                for slot in range(n_slots):
                    rest[slot] -= part[slot]
                for bud in (old, new):
                    _choose(work, binned, rule, bud, unit, scale)
        sizes[number] = size
        find_leaves(tree[:size], binned.by_column, work.reached)
        if rule.all_rows:
            for place in range(size):
                work.sums[place, 0] = work.sums[place, 1] = 0
            for row in range(len(labels)):
                q, w = 1 / (1 + odds[row]), np.float64(keys[row] != 0)
                work.sums[work.reached[row], 0] += w * (labels[row] - 1 + q)
                work.sums[work.reached[row], 1] += w * q * (1 - q)
            for place in range(size):
                work.buds[place]["value"] = work.sums[place, 0] / (work.sums[place, 1] + rule.ridge)
        for place in range(size):
            tree[place]["value"] = rule.rate * work.buds[place]["value"]
            work.factors[place] = math.exp(np.float64(tree[place]["value"]))
        for row in range(len(labels)):
            odds[row] *= work.factors[work.reached[row]]
