"""Cutting a tree back to the few rules that do most."""

import numpy as np

from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import LEAF, NODE, TIE

_Choice = tuple[float, frozenset[int]]  # the squared error on the training rows, and the nodes that keep their tests


def cut_back(tree: TreeBatch, most_leaves: int) -> TreeBatch:
    """The top of the tree with the least Brier score, within so many leaves. A test's empty leaves count as one."""
    nodes = tree.nodes
    errors = (nodes["positive"] * nodes["negative"] / (nodes["positive"] + nodes["negative"])).tolist()

    def children(index: int) -> range:
        return range(first := int(nodes["first_child"][index]), first + int(nodes["n_children"][index]))

    def choices(index: int, room: int) -> dict[int, _Choice]:
        """By the number of leaves."""
        below = children(index)
        n_empty = int(len(below) < tree.n_categories[nodes["feature"][index]])
        found: dict[int, _Choice] = {}
        if below and len(below) + n_empty <= room:
            found = {n_empty: (0.0, frozenset({index}))}
            for child in below:
                options, joined = choices(child, room + 1 - len(below) - n_empty), dict[int, _Choice]()
                for n, (error, kept) in found.items():
                    for more, (its_error, its_kept) in options.items():
                        if n + more <= room and error + its_error < joined.get(n + more, (np.inf,))[0] - TIE:
                            joined[n + more] = (error + its_error, kept | its_kept)
                found = joined
        return {1: (errors[index], frozenset())} | {n: found[n] for n in sorted(found) if n > 1}

    best = choices(0, most_leaves).values()
    least = min(error for error, _ in best)
    kept = next(kept for error, kept in best if error <= least + TIE)
    order = [0]
    for index in order:
        order += children(index) if index in kept else ()
    small, is_leaf = np.zeros(len(order), NODE), ~np.isin(order, list(kept))
    small[:] = nodes[order]
    for name, value in {"feature": LEAF, "threshold": np.nan, "listed": 0, "n_children": 0}.items():
        small[name][is_leaf] = value
    small["first_child"] = (1 + np.cumsum(small["n_children"]) - small["n_children"]) * ~is_leaf
    return tree._replace(nodes=small)
