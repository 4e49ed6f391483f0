"""A file of new rows: their probabilities and reasons and, where they have outcomes, the model's validation."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPlainTextEdit, QTableView, QWidget

from petgui.background import calls
from petgui.background.model_messages import Case, FileVersion, OpenModel, ScoredRows
from petgui.common.widgets import plain_label, push_button, vertical
from petgui.use.pane import Pane
from petgui.use.worker import Worker
from petgui.views.table import TableView

_MOST_NOTE_LINES = 5
_HAS_OUTCOMES = " These rows have outcomes, so the Validation tab shows how right the model is."
_INVITATION = (
    "Drop a table here, or choose Score a File. It needs the model's features as columns, in any order. If it has "
    "the outcome too, the model can be validated on it."
)


class RowsPane(Pane):
    scored = Signal()  # `rows` has changed
    case_wanted = Signal(object)

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker, calls.CASE_REASONS)
        self.rows: ScoredRows | None = None
        self._file: FileVersion | Path | None = None
        self.summary, self.table = plain_label(), TableView()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True, frameShape=QFrame.Shape.NoFrame)  # type: ignore[call-overload]
        self.notes.setObjectName("warnings")
        self.notes.setAccessibleName("Warnings about the new rows")
        self.explain = QCheckBox("With reasons", toolTip="Add a column for what each feature adds. This takes longer.")  # type: ignore[call-overload]
        self.flagged = QCheckBox("Flagged only")
        self.flagged.setToolTip("Save only the rows from the threshold up, the likeliest first: the list to act on.")
        self.save = push_button("Save Rows…", tip="Write the rows again as CSV, each with its probability.")
        self.try_it = push_button("Try This Row", self._try_current, "Open it in the form, to change its values.")
        self.table.setAccessibleName("Scored rows")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.selectionModel().currentRowChanged.connect(self._explain_current)
        self.table.model().modelReset.connect(self._choose_first, Qt.ConnectionType.QueuedConnection)
        self.table.activated.connect(self._try_current)
        self._side = QWidget()
        column = vertical(self._side, spacing=6, margins=(10, 10, 0, 6))
        for widget in (self.summary, self.notes, self.table):
            column.addWidget(widget)
        self.columns.insertWidget(0, self._side, 1)
        for tool in (self.try_it, self.flagged, self.explain, self.save):
            self.tool_row.addWidget(tool)
        self._show_rows(None)

    def set_model(self, model: OpenModel) -> None:
        """The file is scored again by another model of the same features."""
        if self.model and self.model.features != model.features:
            self._file = None
        super().set_model(model)
        self._show_rows(None)

    def set_threshold(self, model: OpenModel) -> None:
        super().set_threshold(model)
        self._is_stale = True

    def set_file(self, path: Path) -> None:
        self._file = path
        self._show_rows(None)

    def refresh(self) -> None:
        if self.rows and not self._is_stale:
            self._explain_current()
        elif self.model and self._file:
            name = (self._file if isinstance(self._file, Path) else self._file.path).name
            self.say(f"Scoring {name}…")
            self._worker.ask(
                calls.SCORE_FILE,
                self.model.source,
                self._file,
                done=self._show_rows,
                failed=lambda problem: self.say(f"{name} was not scored", problem),
                activity="Scoring…",
                has_progress=True,
            )
        else:
            self.say("Score new rows", _INVITATION)

    def _show_rows(self, rows: ScoredRows | None) -> None:
        self.rows, self._is_stale = rows, False
        for widget in (self._side, self.try_it, self.explain, self.save):
            widget.setVisible(rows is not None)
        self.flagged.setVisible(bool(rows and self.model and self.model.source.threshold is not None))
        if rows:
            self._file = rows.file
            self.summary.setText(rows.summary + (_HAS_OUTCOMES if rows.has_outcomes else ""))
            self.notes.setPlainText("\n".join(rows.notes))
            self.notes.setVisible(bool(rows.notes))
            self.notes.setFixedHeight(
                self.fontMetrics().lineSpacing() * min(2 * len(rows.notes), _MOST_NOTE_LINES) + 10
            )
            self.table.show_table(rows.table)
            self.say("")
        self.scored.emit()

    def _choose_first(self) -> None:
        if self.rows:
            self.table.selectRow(0)

    def _current(self) -> Case | None:
        if not self.rows or (row := self.table.currentIndex().row()) < 0:
            return None
        place, lines = self.table.table.order[row], self.rows.table["place"]
        return Case(self.rows.values[place], f"{lines.heading} {lines.cells[place]:,} of {self.rows.file.path.name}.")

    def _explain_current(self) -> None:
        if case := self._current():
            self.ask(case.values)

    def _try_current(self) -> None:
        if case := self._current():
            self.case_wanted.emit(case)


class ValidationPane(Pane):
    def __init__(self, worker: Worker, rows: RowsPane) -> None:
        super().__init__(worker, calls.MODEL_VALIDATION)
        self._rows = rows
        self.report = push_button("Save Report…", tip="The whole validation on these rows, for Word.")
        self.adapt = push_button(
            "Update for This Setting…", tip="Fit the intercept and slope again on these rows, and save a new model."
        )
        for tool in (self.adapt, self.report):
            self.tool_row.addWidget(tool)
        rows.scored.connect(lambda: self.say(""))

    def refresh(self) -> None:
        if self._rows.rows:
            self.ask(self._rows.rows.file)
