"""One fit's tree, made again from its seed, with what became of its claims on the held-out rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from petcore.errors import PetError
from petcore.learners.spec import Ability
from petcore.models.outline import OutlineNode, outline, rows_reaching
from petcore.report.cells import percent
from petcore.report.chart import Chart
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.scope import Scope, focus, scope
from petcore.report.topics.tree_drawing import TreeDrawing
from petcore.report.words import amount
from petcore.study.storage.reader import Study
from petcore.words import counted

HEADERS = {
    "test": "Reached by",
    "feature": "Tests",
    "held_out_rows": "Held-out rows",
    "held_out_share": "Held-out share",
}


class CheckedTree(NamedTuple):
    nodes: list[OutlineNode]
    table: pd.DataFrame  # a row for each node

    @property
    def leaves(self) -> pd.DataFrame:
        return self.table[self.table["feature"] == ""]

    def facts(self, between: str = "\n") -> list[str]:
        return [
            f"says {percent(node.estimate, 0)} ({_basis(node)})"
            + ("" if np.isnan(share) else f"{between}came true {percent(share, 0)}")
            for node, share in zip(self.nodes, self.table["held_out_share"], strict=True)
        ]

    def top(self, node: int) -> tuple[int, str]:
        """The node to draw from, and a sentence on the way to it."""
        top = above = node if 0 <= node < len(self.nodes) else 0
        path = []
        while above:
            path.append(self.nodes[above].test)
            above = self.nodes[above].parent
        return top, f" Shown: the rows with {'; '.join(reversed(path))}." if path else ""


def _basis(node: OutlineNode) -> str:
    n_rows = node.positives + node.negatives
    return f"{amount(node.positives)} of {amount(n_rows)}" if n_rows else "no rows"


def checked_tree(part: Scope, learner: str, repeat: int) -> CheckedTree:
    dataset = part.grid.datasets[0]
    try:
        model, predictions = part.study.refit(dataset, learner, part.grid.train_percents[0], repeat)
    except PetError as error:
        raise NothingToShow(str(error)) from error
    nodes = outline(model)
    labels = [
        predictions.targets[rows] for rows in rows_reaching(nodes, part.study.tested(dataset).take(predictions.rows))
    ]
    fields = ("parent", "depth", "test", "feature", "positives", "negatives", "estimate")
    table = pd.DataFrame({"node": range(len(nodes))} | {f: [getattr(node, f) for node in nodes] for f in fields})
    shares = [each.mean() if len(each) else np.nan for each in labels]
    return CheckedTree(nodes, table.assign(held_out_rows=list(map(len, labels)), held_out_share=shares))


def boxes_caption(event: str) -> str:
    return (
        f"Each box gives the probability of {event} that it claims, the training rows behind that, and how often it "
        "came true in held-out rows. Orange leaves say yes, and blue ones no. Click a box marked ▸ to see below it."
    )


def tree(study: Study, selection: Selection) -> Exhibit:
    if selection.learner is None:
        raise NothingToShow("No learner here is a single tree. Add one, such as C4.5P or C4.4, and run the study.")
    part = scope(study, selection)
    checked = checked_tree(part, focus(part, selection), selection.repeat)
    nodes, facts, (top, way) = checked.nodes, checked.facts(", "), checked.top(selection.node)
    answer = "This tree is a single leaf: it makes no test, and gives every row the same probability."
    if (n_leaves := len(checked.leaves)) > 1:
        depth = counted(max(node.depth for node in nodes), "test")
        first = next(feature for feature in part.schema.features if feature.name == nodes[0].feature)
        answer = f"This tree has {n_leaves:,} leaves, is at most {depth} deep, and tests {first.title} first."
    caption = boxes_caption(part.schema.event)
    if study.learners[selection.learner].can(Ability.ALL_LEAVES):
        caption += " A CFT predicts a weighted mean of all its leaves."

    title = f"Tree of {selection.learner}: {part.where}, repeat {selection.repeat}"
    lines = [f"{'|   ' * node.depth}{node.test or 'all rows'}: {fact}" for node, fact in zip(nodes, facts, strict=True)]
    return Exhibit(
        title,
        (answer + way,),
        caption,
        Chart([TreeDrawing(nodes, checked.facts(), top, levels=3, most_tips=8).panel()]),
        Table(checked.table, HEADERS),
        "\n".join([title, "", *lines, ""]),
    )
