"""The bar at the top: the four steps, the choices that hold across them, and the report."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTabBar, QWidget

from petgui.common.widgets import horizontal, push_button

STEPS = {
    "Data": "See the table, and choose learners and how to test.",
    "Compare": "Which model is best, and would more rows help?",
    "Validate": "The measures and figures that reviewers ask for.",
    "Use": "Save the model, see why it says what it says, and score new rows.",
}
ASIDES = {  # shown only for the studies that they are about
    "Paper": "The figures and claims of Zhang, Xu, Peng and Buckles (2005).",
    "Lesson": "Why a pruned tree gives poor probabilities.",
}


class StepBar(QFrame):
    chosen = Signal(str)

    def __init__(self, choices: QWidget) -> None:
        super().__init__(objectName="head")  # type: ignore[call-arg]
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False, objectName="steps")  # type: ignore[call-arg]
        self.tabs.setAccessibleName("Steps")
        self.tabs.currentChanged.connect(lambda: self.chosen.emit(self.step))
        self._listed: list[str] = []
        self.report = push_button("Report…", tip="Save a report for a journal or a colleague, as Word or HTML.")
        self._tools = QWidget()
        tools = horizontal(self._tools, spacing=10)
        tools.addWidget(choices)
        tools.addWidget(self.report)
        row = horizontal(self, spacing=10, margins=(8, 0, 8, 0))
        row.addWidget(self.tabs)
        row.addStretch(1)
        row.addWidget(self._tools)

    @property
    def step(self) -> str:
        return self._listed[self.tabs.currentIndex()]

    def allows(self, step: str) -> bool:
        return step in self._listed and self.tabs.isTabEnabled(self._listed.index(step))

    def allow(self, steps: Collection[str]) -> None:
        self._listed = [*STEPS, *(step for step in ASIDES if step in steps)]
        self.tabs.blockSignals(True)
        while self.tabs.count() > len(self._listed):
            self.tabs.removeTab(len(self._listed))
        for place, step in enumerate(self._listed):
            if place == self.tabs.count():
                self.tabs.addTab("")
            self.tabs.setTabText(place, f"{place + 1}  {step}" if step in STEPS else step)
            self.tabs.setTabToolTip(place, (STEPS | ASIDES)[step])
            self.tabs.setTabEnabled(place, step in steps)
        self.tabs.blockSignals(False)

    def show_step(self, step: str, *, with_tools: bool) -> None:
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(self._listed.index(step) if step in self._listed else 1)
        self.tabs.blockSignals(False)
        self._tools.setVisible(with_tools)
