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
_ALL = list(STEPS | ASIDES)


class StepBar(QFrame):
    chosen = Signal(str)

    def __init__(self, choices: QWidget) -> None:
        super().__init__(objectName="head")  # type: ignore[call-arg]
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False, objectName="steps")  # type: ignore[call-arg]
        self.tabs.setAccessibleName("Steps")
        for place, (step, hint) in enumerate((STEPS | ASIDES).items()):
            self.tabs.addTab(f"{place + 1}  {step}" if step in STEPS else step)
            self.tabs.setTabToolTip(place, hint)
        self.tabs.currentChanged.connect(lambda place: self.chosen.emit(_ALL[place]))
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
        return _ALL[self.tabs.currentIndex()]

    def allows(self, step: str) -> bool:
        return self.tabs.isTabEnabled(_ALL.index(step))

    def allow(self, steps: Collection[str]) -> None:
        self.tabs.blockSignals(True)
        for place, step in enumerate(_ALL):
            self.tabs.setTabVisible(place, step in STEPS or step in steps)
            self.tabs.setTabEnabled(place, step in steps)
        self.tabs.blockSignals(False)

    def show_step(self, step: str) -> None:
        self.tabs.blockSignals(True)
        self.tabs.setCurrentIndex(_ALL.index(step))
        self.tabs.blockSignals(False)
        self._tools.setVisible(step != "Data")
