"""A single tree in words, node by node."""

from dataclasses import dataclass

from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.learners.builtin.tree_predictors import Trees
from petcore.learners.meta.recalibration import Recalibrated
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


def outline(model: Model) -> list[OutlineNode]:
    """In preorder. The categories that no training row brought to a test are one empty leaf."""
    trees = model.predictor.plain if isinstance(model.predictor, Recalibrated) else model.predictor
    if not isinstance(trees, Trees) or trees.n_trees != 1:
        raise PetError(f"{model.name} is not a single tree.")
    nodes, estimates = trees.batches[0].nodes, trees.estimates[0].tolist()
    listed: list[OutlineNode] = []
    waiting: list[tuple[int | None, int, int, str]] = [(0, -1, 0, "")]
    while waiting:
        index, parent, depth, test = waiting.pop()
        if index is None:
            listed.append(OutlineNode(parent, depth, test, "", 0.0, 0.0, listed[parent].estimate))
            continue
        node = nodes[index]
        column, first = int(node["feature"]), int(node["first_child"])
        if column != LEAF:
            children = {int(nodes[child]["branch"]): child for child in range(first, first + int(node["n_children"]))}
            branches = _branches(model.schema.features[column], float(node["threshold"]), children)
            waiting += [(child, len(listed), depth + 1, text) for child, text in reversed(branches)]
        name = "" if column == LEAF else model.schema.features[column].name
        positives, negatives = float(node["positive"]), float(node["negative"])
        listed.append(OutlineNode(parent, depth, test, name, positives, negatives, estimates[index]))
    return listed


def _branches(feature: Feature, threshold: float, children: dict[int, int]) -> list[tuple[int | None, str]]:
    if feature.kind != "nominal":
        limit = cell_text(feature, threshold)
        return [(children[0], f"{feature.name} ≤ {limit}"), (children[1], f"{feature.name} > {limit}")]
    branches: list[tuple[int | None, str]] = [
        (child, f"{feature.name} = {feature.categories[code]}") for code, child in children.items()
    ]
    n_unseen = len(feature.categories) - len(children)
    if n_unseen > _MOST_NAMED:
        branches.append((None, f"{feature.name} = any of {n_unseen:,} others"))
    elif n_unseen:
        unseen = (category for code, category in enumerate(feature.categories) if code not in children)
        branches.append((None, f"{feature.name} = {' or '.join(unseen)}"))
    return branches
