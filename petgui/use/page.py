"""The Use step as one widget: a study's model or a saved one, with its tabs."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QStackedWidget, QTabBar, QWidget

from petcore.lazy import LazyFunction
from petcore.report.exhibit import Selection
from petcore.report.model import NOT_CAUSES
from petgui.background import calls
from petgui.background.messages import StudyHandle
from petgui.background.model_messages import Case, OpenModel, StudyModel
from petgui.common.widgets import horizontal, plain_label, push_button, vertical
from petgui.dialogs.common import choose_data, choose_name, tell
from petgui.state.preferences import Preferences
from petgui.use.case import CasePane
from petgui.use.new_rows import RowsPane, ValidationPane
from petgui.use.pane import FeaturesPane, Pane
from petgui.use.worker import Worker
from petgui.views.controls import Controls
from petgui.views.page import Page

_FIGURES = {"png": "PNG", "pdf": "PDF", "svg": "SVG"}


class UsePage(QWidget):
    saved = Signal(str, Path)  # a sentence, and the file that was written
    changed = Signal()  # to another model, or to none

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.model: OpenModel | None = None
        self._preferences = preferences
        self._of_study: StudyModel | None = None
        self._wanted: StudyModel | Path | None = None
        self._once_open: Callable[[], None] | None = None

        self.worker = worker = Worker()
        self.about, self.formula = Pane(worker, calls.MODEL_CARD), Pane(worker, calls.MODEL_FORMULA)
        self.features, self.case, self.rows = FeaturesPane(worker), CasePane(worker), RowsPane(worker)
        self.validation = ValidationPane(worker, self.rows)
        labels = ("About", "What matters", "", "Try a case", "New rows", "Validation")
        self.panes = [self.about, self.features, self.formula, self.case, self.rows, self.validation]
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False, objectName="topics")  # type: ignore[call-arg]
        self.tabs.setAccessibleName("Views of the model")
        for label in labels:
            self.tabs.addTab(label)
        self.title, self.subtitle, self.message = plain_label(bold=True, scale=1.1), plain_label(muted=True), Page()
        self.back = push_button("Back to the Study", self._open_study_model, "Close this file, for the study's model.")
        self.again = push_button("Try Again", lambda: self._open(self._wanted))
        self.score = push_button("Score a File…", self.choose_rows, "Give each row of a table its probability.")
        self.save = push_button("Save Model…", self.save_model, "Keep it as a file that opens without the study.")
        self.save.setProperty("primary", True)
        # The first is the study's. The second starts as a saved model's own, and never changes its file.
        self.threshold, self.own_threshold = Controls(["threshold"]), Controls(["threshold"])
        self.figure = QPushButton("Save Figure")
        self.figure.setMenu(QMenu(self.figure))
        for suffix, label in _FIGURES.items():
            self.figure.menu().addAction(f"As {label}…", partial(self._save_figure, suffix))
        self._stack = QStackedWidget()
        self._lay_out()
        self._connect()
        self._open(None)

    def _lay_out(self) -> None:
        head = horizontal(spacing=8, margins=(10, 5, 8, 2))
        names = vertical(spacing=0)
        for label in (self.title, self.subtitle):
            label.setWordWrap(False)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            names.addWidget(label)
        head.addLayout(names, 1)
        for widget in (self.threshold, self.own_threshold, self.again, self.back, self.score, self.save):
            head.addWidget(widget)
        bar = horizontal(spacing=6, margins=(10, 2, 8, 4))
        bar.addWidget(self.tabs)
        bar.addStretch(1)
        bar.addStrut(max(self.figure.sizeHint().height(), self.features.tools.sizeHint().height()))
        for pane in self.panes:
            bar.addWidget(pane.tools)
            self._stack.addWidget(pane)
        bar.addWidget(self.figure)
        self._stack.addWidget(self.message)
        foot = horizontal(spacing=8, margins=(10, 2, 8, 2))
        foot.addWidget(plain_label(NOT_CAUSES, muted=True, scale=0.92), 1)
        foot.addWidget(self.worker)
        column = vertical(self, spacing=0)
        column.addLayout(head)
        column.addLayout(bar)
        column.addWidget(self._stack, 1)
        column.addLayout(foot)
        rows, validation = self.rows, self.validation
        order = [self.again, self.back, self.score, self.save, self.tabs, self.features.feature, self.case.reset]
        order += [rows.try_it, rows.flagged, rows.explain, rows.save, validation.adapt, validation.report, self.figure]
        for before, after in pairwise([*order, self.case.search, rows.notes, rows.table]):
            self.setTabOrder(before, after)

    def _connect(self) -> None:
        self.tabs.currentChanged.connect(self._show_pane)
        for pane in self.panes:
            pane.displayed.connect(self._offer)
        self.own_threshold.edited.connect(lambda changes: self._set_threshold(changes["threshold"]))
        self.rows.scored.connect(self._on_scored)
        self.rows.case_wanted.connect(self._try)
        self.rows.save.clicked.connect(self._save_rows)
        self.validation.report.clicked.connect(self._save_report)
        self.validation.adapt.clicked.connect(self._save_updated)

    @property
    def pane(self) -> Pane:
        return self.panes[self.tabs.currentIndex()]

    @property
    def file(self) -> Path | None:
        """The saved model that is shown, or being opened, in place of a study's."""
        return self._wanted if isinstance(self._wanted, Path) else None

    @property
    def takes_rows(self) -> bool:
        """Whether a table that is opened now is meant to be scored."""
        return self.isVisible() and self.score.isEnabled()

    @property
    def settled(self) -> bool:
        """Whether the screen shows what was last asked for."""
        return not self.worker.busy and not self.pane.page.chart.drawing

    def show_study(self, handle: StudyHandle | None, selection: Selection) -> None:
        """Train the selection's learner on all of its data set. A saved model that is open stays so."""
        before, self._of_study = self._of_study, None
        if handle and selection.dataset and selection.learner:
            self._of_study = StudyModel(handle, selection.dataset, selection.learner, selection.threshold)
        if self._of_study == before:
            if self.model and not self.file and self.pane is self.about and not self.worker.busy:
                self.about.refresh()  # the study may have grown
        elif not self.file:
            self._follow_study(before)
        self._offer()

    def _follow_study(self, before: StudyModel | None) -> None:
        wanted = self._of_study
        if self.model and wanted and before and wanted == before._replace(threshold=wanted.threshold):
            self._wanted = wanted
            self._set_threshold(wanted.threshold)
        else:
            self._open(wanted)

    def _set_threshold(self, threshold: float | None) -> None:
        if self.model:
            self.model = self.model._replace(source=self.model.source._replace(threshold=threshold))
            for pane in self.panes:
                pane.set_threshold(self.model)
            self.pane.refresh()
            self._offer()

    def open_model(self, path: Path) -> None:
        self._open(path)

    def close_model(self) -> None:
        """Forget the model, saved or not, and the study."""
        self._of_study = self._once_open = None
        self._open(None)

    def score_file(self, path: Path) -> None:
        def score() -> None:
            self.rows.set_file(path)
            self._go_to(self.rows)

        self._when_open(score)

    def try_row(self, row_number: int, selection: Selection) -> None:
        """Put a row from the list of held-out ones into the form. `selection` is the one that the list was made by."""

        def fetch() -> None:
            failed = partial(tell, self)
            self.worker.ask(calls.HELD_OUT_CASE, self._of_study, row_number, selection, done=self._try, failed=failed)

        if self.file:
            self._open_study_model()
        self._when_open(fetch)

    def choose_rows(self) -> None:
        choose_data(self, self._preferences, self.score_file)

    def save_model(self) -> None:
        """It can be asked for while the model is still being trained."""
        if self.model:
            self._write(calls.SAVE_MODEL, self.model.file_stem, "petmodel")
        elif isinstance(self._wanted, StudyModel):
            self._write(calls.SAVE_MODEL, f"{self._wanted.dataset} {self._wanted.learner}", "petmodel")

    def shut_down(self) -> None:
        self.worker.shut_down()

    def _open_study_model(self) -> None:
        self._open(self._of_study)

    def _open(self, wanted: StudyModel | Path | None) -> None:
        self.worker.abandon()
        self._wanted, self.model = wanted, None
        if wanted is None:
            self._say("No model is open", "Run a study and choose a learner, or open a saved model.")
        else:
            activity = f"Opening {wanted.name}…" if isinstance(wanted, Path) else f"Training {wanted.learner}…"
            self.worker.ask(calls.OPEN_MODEL, wanted, done=self._on_open, failed=self._on_failed, activity=activity)
            self._say(
                activity, "" if self.file else "It learns from all the rows, and is then examined on held-out ones."
            )
        self.changed.emit()

    def _when_open(self, act: Callable[[], None]) -> None:
        if self.model:
            act()
        else:
            self._once_open = act

    def _on_open(self, model: OpenModel) -> None:
        self.model = model
        self.title.setText(model.title)
        self.subtitle.setText(model.subtitle)
        self.tabs.setTabText(self.panes.index(self.formula), model.formula)
        was_validating = self.pane is self.validation
        for pane in self.panes:
            pane.set_model(model)
        self._offer()
        self._go_to(self.rows if was_validating else self.pane)
        if act := self._once_open:
            self._once_open = None
            act()

    def _on_scored(self) -> None:
        rows = self.rows.rows
        self.features.with_outcomes = rows.file if rows and rows.has_outcomes else None
        self._offer()

    def _on_failed(self, problem: str) -> None:
        self._once_open = None
        self._say("There is no model to show", problem)
        self.again.show()

    def _say(self, title: str, text: str) -> None:
        self.title.clear()
        self.subtitle.clear()
        self.again.hide()
        self.message.show_message(title, text)
        self._stack.setCurrentWidget(self.message)
        self._offer()

    def _go_to(self, pane: Pane) -> None:
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(self.panes.index(pane))
        self._show_pane()

    def _show_pane(self) -> None:
        if self.model:
            self._stack.setCurrentWidget(self.pane)
            self.pane.refresh()
            self._offer()

    def _try(self, case: Case) -> None:
        self.case.set_case(case)
        self._go_to(self.case)

    def _offer(self) -> None:
        """Show and enable what can be done now."""
        model, rows = self.model, self.rows.rows
        self.tabs.setVisible(model is not None)
        if model:
            with QSignalBlocker(self.tabs):
                for pane, has in ((self.formula, model.formula), (self.validation, rows and rows.has_outcomes)):
                    if not has and self.pane is pane:
                        self.tabs.setCurrentIndex(0)
                    if self.tabs.isTabVisible(self.panes.index(pane)) != bool(has):
                        self.tabs.setTabVisible(self.panes.index(pane), bool(has))
                        self.tabs.updateGeometry()  # Qt does not, and would cut the last tab off
        for pane in self.panes:
            pane.tools.setVisible(model is not None and pane is self.pane)
        self.figure.setVisible(model is not None and self.pane not in (self.about, self.formula))
        self.figure.setEnabled(bool(self.pane.shown and self.pane.shown.chart))
        is_coming = self._wanted is not None and self.worker.busy
        self.score.setEnabled(model is not None or is_coming)
        self.save.setVisible(not self.file)
        self.threshold.setVisible(bool(self._of_study and not self.file))
        own = model.source.threshold if model and self.file else None
        self.own_threshold.show_values({"threshold": own} if own else {}, {})
        self.save.setEnabled(model.can_be_saved if model else is_coming)
        self.back.setVisible(bool(self.file and self._of_study))
        self.validation.adapt.setEnabled(bool(model and model.can_be_saved))

    def _write(self, call: LazyFunction, stem: str, suffix: str, *arguments: Any, has_progress: bool = False) -> None:
        """Ask for a name, and have the child write there what is on the screen now."""
        source = self.model.source if self.model else self._wanted

        def write(path: Path) -> None:
            self.worker.ask(
                call,
                source,
                *arguments,
                path,
                done=lambda sentence: self.saved.emit(sentence, path),
                failed=partial(tell, self),
                activity=f"Saving {path.name}…",
                writes=True,
                has_progress=has_progress,
            )

        choose_name(self, self._preferences, stem, suffix, write)

    def _save_figure(self, suffix: str) -> None:
        if self.model and self.pane.shown:
            stem = f"{self.model.file_stem} {self.tabs.tabText(self.tabs.currentIndex()).lower()}"
            self._write(calls.SAVE_FIGURE, stem, suffix, self.pane.shown)

    def _save_rows(self) -> None:
        if rows := self.rows.rows:
            options = self.rows.explain.isChecked(), self.rows.flagged.isChecked()
            self._write(
                calls.SAVE_SCORED, f"{rows.file.path.stem} scored", "csv", rows.file, *options, has_progress=True
            )

    def _save_report(self) -> None:
        if rows := self.rows.rows:
            self._write(calls.SAVE_VALIDATION, f"{rows.file.path.stem} validation", "docx", rows.file)

    def _save_updated(self) -> None:
        if self.model and (rows := self.rows.rows):
            self._write(calls.SAVE_UPDATED, f"{self.model.file_stem} for {rows.file.path.stem}", "petmodel", rows.file)
