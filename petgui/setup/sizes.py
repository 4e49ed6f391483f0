"""Training sizes and repeats, with the rarer settings folded away."""

import os
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QToolButton

from petcore.errors import PetError
from petcore.study.plan import MAX_REPEATS, Plan, parse_percents
from petgui.common.widgets import Form


class SizesForm(Form):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sizes, self.seed = QLineEdit(), QLineEdit()
        self.repeats = QSpinBox(minimum=1, maximum=MAX_REPEATS)
        self.jobs = QSpinBox(minimum=1, maximum=1024, value=os.cpu_count() or 1)
        self.scheduler = QLineEdit(placeholderText="none: this computer")
        self.more = QToolButton(text="More settings", checkable=True, autoRaise=True)  # type: ignore[call-arg]
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.add(
            "Train on (%)", self.sizes, "Shares of the rows that are left for training: a point of the curve each."
        )
        self.add("Repeats", self.repeats, "How often the rows are drawn anew. More give steadier curves.")
        self.rows.addRow(self.more)
        self.add("Seed", self.seed, "The same seed gives the same splits and the same numbers.")
        self.add("Threads", self.jobs, "How many fits run at once. It never changes a result.")
        self.add("Cluster", self.scheduler, "The address of a Dask scheduler, such as tcp://host:8786.")
        for text in (self.sizes, self.seed, self.scheduler):
            text.textChanged.connect(self.changed)
        for number in (self.repeats, self.jobs):
            number.valueChanged.connect(self.changed)
        self.more.toggled.connect(self._unfold)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        for field in (self.seed, self.jobs, self.scheduler):
            self.rows.setRowVisible(field, unfolded)

    def show_sizes(self, plan: Plan) -> None:
        self.sizes.setText(", ".join(repr(float(size)).removesuffix(".0") for size in plan.train_percents))
        self.repeats.setValue(plan.repeats)

    def fill_in(self, plan: Plan) -> Plan:
        try:
            seed = int(self.seed.text())
        except ValueError:
            raise PetError("The seed must be a whole number.") from None
        return replace(plan, train_percents=parse_percents(self.sizes.text()), repeats=self.repeats.value(), seed=seed)
