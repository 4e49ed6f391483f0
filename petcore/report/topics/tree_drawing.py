"""A tree as boxes and lines."""

from dataclasses import replace

from petcore.models.outline import OutlineNode
from petcore.report.chart import GUIDE, INK, NEGATIVE, POSITIVE, Axis, Box, Label, Line, Panel
from petcore.report.topics.axes import UNIT, stroke
from petcore.report.words import wrapped


class TreeDrawing:
    """A few levels under `top`, from left to right. x counts levels, and y lines of text."""

    def __init__(
        self, nodes: list[OutlineNode], facts: list[str], top: int, levels: int, most_tips: int, lit: int | None = None
    ) -> None:
        """`facts` go under each node's test. `most_tips` is the number of boxes that may stand one above another.

        The node `lit` stands out.
        """
        children: list[list[int]] = [[] for _ in nodes]
        for i, node in enumerate(nodes[1:], 1):
            children[node.parent].append(i)
        self.nodes, self.facts, self.children, self.top, self.lit = nodes, facts, children, top, lit
        self.shown = {top: self._heaviest(children[top], most_tips - 1)}
        self.lines: list[Line] = []
        self.labels: list[Label] = []
        self.y = 0.0
        # Open nodes level by level, the fullest first, while there is room.
        n_tips, level = len(self.shown[top]), self.shown[top]
        for _ in range(levels - 1):
            for i in sorted(level, key=self._rows, reverse=True):
                if children[i] and n_tips + len(children[i]) - 1 <= most_tips:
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
        return sorted(sorted(among, key=lambda i: (i == self.lit, self._rows(i)), reverse=True)[:most])

    def _place(self, i: int, level: int) -> float:
        """Draw a node and what is shown below it, and return its y."""
        node, below, start = self.nodes[i], self.shown.get(i, []), self.y
        arrow = "◂ " if i == self.top and i else ""
        more = " ▸" if self.children[i] and not below else ""
        text = f"{wrapped(arrow + (node.test or 'All rows'), 26, 4)}\n{self.facts[i]}{more}"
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
        label = Label(level, y, text, style, "left", framed=True, tip=f"{node.test or 'All rows'}\n{self.facts[i]}")
        label = replace(label, lit=i == self.lit)
        goes_to = node.parent if arrow else i if self.children[i] and i != self.top else None
        self.labels.append(label if goes_to is None else replace(label, link={"node": goes_to}))
        return y
