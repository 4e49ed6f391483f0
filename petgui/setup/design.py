"""Training sizes and repeats, with the rarer settings folded away."""

import os
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QToolButton, QWidget

from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.study.plan import MAX_REPEATS, Plan, parse_percents


class DesignForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sizes, self.seed = QLineEdit(), QLineEdit()
        self.repeats = QSpinBox(minimum=1, maximum=MAX_REPEATS)
        self.test_size = QDoubleSpinBox(maximum=99, decimals=1, singleStep=5, prefix="a fixed ", suffix="%")
        self.test_size.setSpecialValueText("all the other rows")
        self.jobs = QSpinBox(minimum=1, maximum=1024, value=os.cpu_count() or 1)
        self.scheduler = QLineEdit(placeholderText="none: this computer")
        self.more = QToolButton(text="More settings", checkable=True, autoRaise=True)  # type: ignore[call-arg]
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._test_percent: float | None = None

        self._form = QFormLayout(self, verticalSpacing=4)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._add("Train on (%)", self.sizes, "The shares of the rows to train on: one point of the curve each.")
        self._add("Repeats", self.repeats, "How often the rows are shuffled anew. More give steadier curves.")
        self._form.addRow(self.more)
        self._add("Test on", self.test_size, "The rows left after training, or one set that is the same at all sizes.")
        self._add("Seed", self.seed, "The same seed gives the same splits and the same numbers.")
        self._add("Threads", self.jobs, "How many fits run at once. It never changes a result.")
        self._add("Cluster", self.scheduler, "The address of a Dask scheduler, such as tcp://host:8786.")
        for text in (self.sizes, self.seed, self.scheduler):
            text.textChanged.connect(self.changed)
        for number in (self.repeats, self.test_size, self.jobs):
            number.valueChanged.connect(self.changed)
        self.more.toggled.connect(self._unfold)
        self._unfold(False)

    def _add(self, label: str, field: QWidget, hint: str) -> None:
        self._form.addRow(label, field)
        field.setToolTip(hint)
        self._form.labelForField(field).setToolTip(hint)

    def _unfold(self, unfolded: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        for field in (self.test_size, self.seed, self.jobs, self.scheduler):
            self._form.setRowVisible(field, unfolded)

    def show_plan(self, plan: Plan) -> None:
        self._test_percent = plan.design.test_percent if isinstance(plan.design, RandomSplit) else None
        self.sizes.setText(", ".join(repr(float(size)).removesuffix(".0") for size in plan.train_percents))
        self.repeats.setValue(plan.repeats)
        self.test_size.setValue(self._test_percent or 0)
        self.seed.setText(str(plan.seed))

    def fill_in(self, plan: Plan) -> Plan:
        try:
            seed = int(self.seed.text())
        except ValueError:
            raise PetError("The seed must be a whole number.") from None
        test_percent = self.test_size.value() or None
        if self._test_percent and test_percent == round(self._test_percent, 1):
            test_percent = self._test_percent  # a stored one may have more decimals than are shown
        sizes = parse_percents(self.sizes.text())
        design = RandomSplit(test_percent)
        return replace(plan, train_percents=sizes, repeats=self.repeats.value(), seed=seed, design=design)
