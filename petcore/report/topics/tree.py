"""One fit's tree, made again from its seed."""

from dataclasses import replace

import pandas as pd

from petcore.errors import PetError
from petcore.learners.spec import Ability
from petcore.metrics.predictions import Predictions
from petcore.models.model import Model
from petcore.models.outline import OutlineNode, outline
from petcore.report.chart import GUIDE, INK, NEGATIVE, POSITIVE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import UNIT, stroke
from petcore.report.topics.scope import NothingToShow, Scope, focus, scope
from petcore.report.words import amount, counted, wrapped
from petcore.study.records import FitKey
from petcore.study.refit import refit
from petcore.study.storage.reader import Study

_LEVELS = 3
_MOST_TIPS = 10  # boxes one above another that still fit a small window


def tree(study: Study, selection: Selection) -> Exhibit:
    if selection.learner is None:
        raise NothingToShow("No learner here is a single tree. Add one, such as C4.5P or C4.4, and run the study.")
    part, model, _ = _again(study, selection)
    nodes, event = outline(model), part.schema.event
    children: list[list[int]] = [[] for _ in nodes]
    for i, node in enumerate(nodes[1:], 1):
        children[node.parent].append(i)
    top = selection.node if 0 <= selection.node < len(nodes) else 0

    n_leaves = sum(not below for below in children)
    answer = "This tree is a single leaf: it makes no test, and gives every row the same probability."
    if n_leaves > 1:
        depth = counted(max(node.depth for node in nodes), "test")
        answer = f"This tree has {n_leaves:,} leaves, is at most {depth} deep, and tests {nodes[0].feature} first."
    path, above = [], top
    while above:
        path.append(nodes[above].test)
        above = nodes[above].parent
    if path:
        answer += f" Shown: the rows with {'; '.join(reversed(path))}."
    caption = f"Each box gives its estimate p of {event}, and its training rows that are so. ▸ marks more below."
    if study.learners[selection.learner].can(Ability.ALL_LEAVES):
        caption += " A CFT predicts a weighted mean of all its leaves."

    title = f"Tree of {selection.learner}: {part.where}, repeat {selection.repeat}"
    fields = ("parent", "depth", "test", "feature", "positives", "negatives", "estimate")
    table = pd.DataFrame({"node": range(len(nodes))} | {f: [getattr(node, f) for node in nodes] for f in fields})
    lines = [f"{'|   ' * node.depth}{node.test or 'all rows'}: {_facts(node)}" for node in nodes]
    return Exhibit(
        title,
        (answer,),
        caption,
        Chart([_Drawing(nodes, children, top).panel()]),
        Table(table, {"test": "Reached by", "feature": "Tests"}),
        "\n".join([title, "", *lines, ""]),
    )


def _again(study: Study, selection: Selection) -> tuple[Scope, Model, Predictions]:
    part = scope(study, selection)
    learner = focus(part, selection)
    try:
        return part, *refit(
            study, FitKey(part.grid.datasets[0], learner, part.grid.train_percents[0], selection.repeat)
        )
    except PetError as error:
        raise NothingToShow(str(error)) from error


def _facts(node: OutlineNode) -> str:
    return f"p {node.estimate:.3f}, {amount(node.positives)} of {amount(node.positives + node.negatives)}"


class _Drawing:
    """A few levels under `top`, from left to right. x counts levels, and y lines of text."""

    def __init__(self, nodes: list[OutlineNode], children: list[list[int]], top: int) -> None:
        self.nodes, self.children, self.top = nodes, children, top
        self.shown = {top: self._heaviest(children[top], _MOST_TIPS - 1)}
        self.lines: list[Line] = []
        self.labels: list[Label] = []
        self.y = 0.0
        # Open nodes level by level, the fullest first, while there is room.
        n_tips, level = len(self.shown[top]), self.shown[top]
        for _ in range(_LEVELS - 1):
            for i in sorted(level, key=self._rows, reverse=True):
                if children[i] and n_tips + len(children[i]) - 1 <= _MOST_TIPS:
                    self.shown[i] = children[i]
                    n_tips += len(children[i]) - 1
            level = [child for i in level for child in self.shown.get(i, [])]

    def panel(self) -> Panel:
        self._place(self.top, 0)
        right = max(max(label.x for label in self.labels) + 1, 2)
        marks: list[Line | Box | Label] = [*self.lines, *self.labels]
        return Panel("", Axis("", (UNIT[0] * 2, right), {}), Axis("", (self.y + 0.3, -0.3), {}), marks)

    def _rows(self, i: int) -> float:
        return self.nodes[i].positives + self.nodes[i].negatives

    def _heaviest(self, among: list[int], most: int) -> list[int]:
        return sorted(sorted(among, key=self._rows, reverse=True)[:most])

    def _place(self, i: int, level: int) -> float:
        """Draw a node and what is shown below it, and return its y."""
        node, below, start = self.nodes[i], self.shown.get(i, []), self.y
        arrow = "◂ " if i == self.top and i else ""
        more = " ▸" if self.children[i] and not below else ""
        text = f"{wrapped(arrow + (node.test or 'All rows'), 26, 3)}\n{_facts(node)}{more}"
        ends = [self._place(child, level + 1) for child in below]
        if n_more := len(self.children[i]) - len(below) if below else 0:
            self.labels.append(Label(level + 1, self.y + 0.6, f"and {n_more:,} more, in the table", GUIDE, "left"))
            self.y += 1.2
        self.y = max(self.y, start + text.count("\n") + 1.6)
        y = (start + self.y) / 2
        for end in ends:
            fork = level + 0.92
            self.lines.append(stroke((level + 0.05, fork, fork, level + 1.05), (y, y, end, end), GUIDE, 0.7))
        style = INK if self.children[i] else POSITIVE if node.estimate > 0.5 else NEGATIVE
        label = Label(level, y, text, style, "left", framed=True, tip=f"{node.test or 'All rows'}\n{_facts(node)}")
        goes_to = node.parent if arrow else i if self.children[i] and i != self.top else None
        self.labels.append(label if goes_to is None else replace(label, link={"node": goes_to}))
        return y
