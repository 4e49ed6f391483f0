"""Scoring a file of new rows with a learner trained on all the rows of one of the study's data sets."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from petcore.learners.variants import parse_variant
from petcore.study.storage.reader import Study
from petgui.background import calls
from petgui.background.child import Child
from petgui.background.messages import StudyHandle
from petgui.common.widgets import plain_caption, plain_label
from petgui.dialogs.common import choose_data, choose_name, tell
from petgui.state.preferences import Preferences


class ScoringDialog(QDialog):
    scored = Signal(str, Path)  # what was written, with any notes; and the file

    def __init__(
        self, parent: QWidget, preferences: Preferences, viewer: Child, study: Study, handle: StudyHandle
    ) -> None:
        super().__init__(parent, windowTitle="Score New Rows")  # type: ignore[call-arg]
        self._preferences, self._viewer, self._study, self._handle = preferences, viewer, study, handle
        self._trainer = Child(self)
        self._open = True
        self._new_rows: Path | None = None
        self._records: dict[str, str] = {}
        self.datasets, self.learners = QComboBox(), QComboBox(maxVisibleItems=25)
        self.datasets.addItems(study.plan.datasets)
        self.meaning, self.record, self._about = plain_label(bold=True), plain_label(), plain_label(muted=True)
        self.file = QPushButton("Choose a File…", autoDefault=False)
        self._progress = QProgressBar(maximum=0, visible=False)  # type: ignore[call-arg]
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, rejected=self.reject, accepted=self._choose)  # type: ignore[call-overload]
        self.save = buttons.addButton("Score and Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save.setProperty("primary", True)
        self.save.setDefault(True)

        form = QFormLayout()
        form.addRow("Train on all of", self.datasets)
        form.addRow("Learner", self.learners)
        form.addRow("", self._about)
        form.addRow("In the study", self.record)
        form.addRow("New rows", self.file)
        form.addRow("", plain_label("It needs the same feature columns, in any order, and no outcome.", muted=True))
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addStretch()
        for widget in (self.meaning, self._progress, buttons):
            column.addWidget(widget)
        self.resize(640, 330)
        self.file.clicked.connect(lambda: choose_data(self, preferences, self.set_new_rows))
        self.datasets.currentTextChanged.connect(self._ask_for_records)
        self.learners.currentTextChanged.connect(self._describe)
        self._ask_for_records()

    def done(self, result: int) -> None:
        self._open = False
        self._trainer.close()
        super().done(result)
        self.deleteLater()

    def set_new_rows(self, path: Path) -> None:
        self._new_rows = path
        self.file.setText(plain_caption(path.name))
        self._describe()

    def _ask_for_records(self) -> None:
        dataset = self.datasets.currentText()
        about = self._study.descriptions[dataset]
        self.meaning.setText(
            f"The column 'probability' will give the chance that {about.schema.target} is {about.schema.positive}."
        )
        self.learners.clear()
        self._describe()

        def show(records: dict[str, str]) -> None:
            if self._open and dataset == self.datasets.currentText():
                self._records = records
                self.learners.clear()
                self.learners.addItems(list(records))

        self._viewer.call(calls.RECORDS, self._handle, dataset, done=show, failed=self._fail)

    def _describe(self) -> None:
        name = self.learners.currentText()
        self._about.setText(parse_variant(name).spec.description if name else "")
        self.record.setText(self._records.get(name, "Looking it up…"))
        self.save.setEnabled(bool(name and self._new_rows) and not self._trainer.busy)
        self._progress.setVisible(self._trainer.busy)

    def _choose(self) -> None:
        if self._new_rows:
            choose_name(self, self._preferences, f"{self._new_rows.stem} scored", "csv", self._score)

    def _score(self, out: Path) -> None:
        def succeed(messages: list[str]) -> None:
            self.scored.emit(" ".join(messages), out)
            self.accept()

        order = (self._handle, self.datasets.currentText(), self.learners.currentText(), self._new_rows, out)
        self._trainer.call(calls.SCORE_ROWS, *order, done=succeed, failed=self._fail)
        self._describe()

    def _fail(self, message: str) -> None:
        if self._open:
            self._describe()
            tell(self, message)
