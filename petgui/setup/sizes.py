"""Training sizes and repeats, with the rarer settings folded away."""

import os
from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QToolButton

from petcore.designs.design import Design
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.study.percents import is_split, read_percents, spell_percents
from petcore.study.plan import MAX_REPEATS, Plan, arms_of
from petgui.common.widgets import Form


class SizesForm(Form):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sizes, self.seed = QLineEdit(), QLineEdit()
        self.shares = QLineEdit(placeholderText="only the natural share")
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
        self.add("Positives (%)", self.shares, "Other shares of positives to train on, in training sets of one size.")
        self.add("Seed", self.seed, "The same seed gives the same splits and the same numbers.")
        self.add("Threads", self.jobs, "How many fits run at once. It never changes a result.")
        self.add("Cluster", self.scheduler, "The address of a Dask scheduler, such as tcp://host:8786.")
        for text in (self.sizes, self.shares, self.seed, self.scheduler):
            text.textChanged.connect(self.changed)
        for number in (self.repeats, self.jobs):
            number.valueChanged.connect(self.changed)
        self.more.toggled.connect(self._unfold)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        for field in (self.shares, self.seed, self.jobs, self.scheduler):
            self.rows.setRowVisible(field, unfolded)

    def show_sizes(self, sizes: Iterable[float], repeats: int) -> None:
        self.sizes.setText(spell_percents(sizes, ", "))
        self.repeats.setValue(repeats)

    def show_plan(self, plan: Plan) -> None:
        self.show_sizes(plan.train_percents, plan.repeats)
        self.shares.setText(spell_percents(plan.class_shares, ", "))
        self.seed.setText(str(plan.seed))
        self.more.setChecked(self.more.isChecked() or bool(plan.class_shares))

    def plan(self, datasets: Iterable[str], design: Design) -> Plan:
        """Raises PetError, saying what to mend."""
        try:
            seed = int(self.seed.text())
        except ValueError:
            raise PetError("The seed must be a whole number.") from None
        if is_split(self.sizes.text()) and not isinstance(design, RandomSplit):
            raise PetError("A split such as 70/30 goes with random splits. Test on those, or write percentages.")
        sizes = read_percents("training size", self.sizes.text(), or_all=True)
        shares = read_percents("class share", self.shares.text()) if self.shares.text().strip() else ()
        return Plan(arms_of(datasets, design, sizes, self.repeats.value(), shares), seed=seed)
