"""A single tree in words, node by node."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.learners.builtin.tree_predictors import Trees
from petcore.models.cell_text import cell_text
from petcore.models.model import Model
from petcore.trees.nodes import LEAF

_MOST_NAMED = 4


@dataclass(frozen=True)
class OutlineNode:
    parent: int  # a place in the outline; -1 at the root
    depth: int
    test: str  # what a row passes to get here from the parent
    feature: str  # the column tested here; "" at a leaf
    positives: float
    negatives: float
    estimate: float  # before any recalibration
    branch: int  # of the parent's test: 0 up to its threshold and 1 above, or a category's code; -1 for the others
    threshold: float  # of the test here


def is_single_tree(model: Model) -> bool:
    return isinstance(model.core, Trees) and model.core.n_trees == 1


def outline(model: Model) -> list[OutlineNode]:
    """In preorder. The categories that no training row brought to a test are one empty leaf."""
    trees = model.core
    if not isinstance(trees, Trees) or not is_single_tree(model):
        raise PetError(f"{model.name} is not a single tree.")
    nodes, estimates = trees.batches[0].nodes, trees.estimates[0].tolist()
    listed: list[OutlineNode] = []
    waiting: list[tuple[int | None, int, int, str]] = [(0, -1, 0, "")]
    while waiting:
        index, parent, depth, test = waiting.pop()
        if index is None:
            listed.append(OutlineNode(parent, depth, test, "", 0.0, 0.0, listed[parent].estimate, -1, np.nan))
            continue
        node = nodes[index]
        column, first = int(node["feature"]), int(node["first_child"])
        if column != LEAF:
            children = {int(nodes[child]["branch"]): child for child in range(first, first + int(node["n_children"]))}
            branches = _branches(model.schema.features[column], float(node["threshold"]), children)
            waiting += [(child, len(listed), depth + 1, text) for child, text in reversed(branches)]
        name = "" if column == LEAF else model.schema.features[column].name
        positives, negatives = float(node["positive"]), float(node["negative"])
        way = int(node["branch"]), float(node["threshold"])
        listed.append(OutlineNode(parent, depth, test, name, positives, negatives, estimates[index], *way))
    return listed


def rules(nodes: list[OutlineNode]) -> list[tuple[list[str], OutlineNode]]:
    """Each leaf, with the tests that lead to it. A number's limits are one test, with the tightest on each side."""
    found: list[tuple[list[str], OutlineNode]] = []
    paths: list[dict[str, dict[bool, str]]] = []  # for each depth, the tests so far by feature and side
    for place, node in enumerate(nodes):
        path = dict(paths[node.depth - 1]) if place else {}
        if place:
            parent = nodes[node.parent]
            is_above = node.branch == 1 and not np.isnan(parent.threshold)
            path[parent.feature] = path.get(parent.feature, {}) | {is_above: node.test}
        paths[node.depth :] = [path]
        if not node.feature:
            found.append(([_joined(sides) for sides in path.values()], node))
    return found


def _joined(sides: dict[bool, str]) -> str:
    """
    >>> _joined({True: "age > 48", False: "age ≤ 85"})
    '48 < age ≤ 85'
    """
    return f"{sides[True].rpartition(' > ')[2]} < {sides[False]}" if len(sides) == 2 else next(iter(sides.values()))


def rows_reaching(nodes: list[OutlineNode], data: Dataset) -> list[np.ndarray]:
    """The positions of each node's rows. A row that lacks a tested value goes no further."""
    columns = {feature.name: column for column, feature in enumerate(data.features)}
    reached = [np.arange(len(data))]
    taken: list[list[int]] = [[] for _ in nodes]  # the categories that have a branch of their own
    for node in nodes[1:]:
        above, column = reached[node.parent], columns[nodes[node.parent].feature]
        values = data.values[above, column]
        if data.features[column].kind != "nominal":
            threshold = nodes[node.parent].threshold
            passes = values > threshold if node.branch else values <= threshold
        elif node.branch >= 0:
            passes = values == node.branch
            taken[node.parent].append(node.branch)
        else:
            passes = (values >= 0) & ~np.isin(values, taken[node.parent])
        reached.append(above[passes])
    return reached


def _branches(feature: Feature, threshold: float, children: dict[int, int]) -> list[tuple[int | None, str]]:
    if feature.kind != "nominal":
        limit = cell_text(feature, threshold)
        return [(children[0], f"{feature.title} ≤ {limit}"), (children[1], f"{feature.title} > {limit}")]
    branches: list[tuple[int | None, str]] = [
        (child, f"{feature.title} = {feature.categories[code]}")
        for code in feature.shown_order
        if (child := children.get(code)) is not None
    ]
    n_unseen = len(feature.categories) - len(children)
    if n_unseen > _MOST_NAMED:
        branches.append((None, f"{feature.title} = any of {n_unseen:,} others"))
    elif n_unseen:
        unseen = (category for code, category in enumerate(feature.categories) if code not in children)
        branches.append((None, f"{feature.title} = {' or '.join(unseen)}"))
    return branches
