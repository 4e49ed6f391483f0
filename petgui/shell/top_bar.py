"""The bar at the top: the study, the choices that hold on every page, the run's progress, and the next thing to do."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from petgui.kit.controls import Button, Line, Picker
from petgui.kit.layouts import column, frame, row
from petgui.kit.theme import MARGIN
from petgui.lab import Lab
from petgui.pages.page import Action

if TYPE_CHECKING:
    from petcore.study.execution.runner import Progress

_PICKERS = {"dataset": "Data set", "design": "Test", "positive": "Class", "learner": "Model", "train_percent": "Size"}
_ONLY_WITH_A_CHOICE = ("dataset", "design", "positive")


class TopBar(QFrame):
    def __init__(self, lab: Lab, study_menu: QMenu) -> None:
        super().__init__(objectName="top")  # type: ignore[call-arg]
        self._lab, self._action = lab, Action("", "", None)
        self._progress = ""
        self.name, self.where, self.status = Line("", "title", "text"), Line(), Line("", "label", "soft")
        self.menu = Button("", None, "quiet", "list-bold", "Open, save and export")
        self.menu.setMenu(study_menu)
        self.pickers = {field: Picker(name, prefix=True) for field, name in _PICKERS.items()}
        for field, picker in self.pickers.items():
            picker.chosen.connect(partial(self._choose, field))
            picker.setMaximumWidth(290)
        self.bar = QProgressBar(textVisible=False, accessibleName="Progress")  # type: ignore[call-arg]
        self.stop = Button("", lab.session.stop, "quiet", "stop-circle-bold", "Stop the run. What is done is kept.")
        (progress := frame(column(..., self.status, self.bar, ..., gap=3))).setFixedWidth(186)
        self.button = Button("", lambda: self._action.act and self._action.act(), "primary").wide()
        self.button.setMinimumWidth(130)
        self.name.setMinimumWidth(120)
        names = column(..., self.name, self.where, ..., gap=0)
        self.setLayout(
            row(
                self.menu,
                (names, 1),
                *self.pickers.values(),
                row(progress, self.stop, margins=(10, 0, 6, 0)),
                self.button,
                margins=(MARGIN - 6, 0, MARGIN, 0),
            )
        )
        self.setFixedHeight(56)
        lab.session.progressed.connect(self._on_progress)
        lab.session.running_changed.connect(self._on_running)

    def _choose(self, field: str, value: object) -> None:
        self._lab.results.choose(**{field: value})

    def _on_progress(self, progress: "Progress") -> None:
        from petcore.study.execution.timing import in_words  # slow to load, and loaded by now

        failed = f", {progress.failed:,} failed" if progress.failed else ""
        self._progress = f"{progress.saved:,} of {progress.total:,}{failed} · {in_words(progress.seconds_left)} left"
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.saved + progress.failed)
        self.status.setText("Stopping…" if self._lab.session.stopping else self._progress)

    def _on_running(self) -> None:
        self._progress = self._progress if self._lab.session.stopping else ""

    def display(self, action: Action | None, *, sets_up: bool, choices: Collection[str]) -> None:
        """On a page that `sets_up`, it speaks of the study to come. `choices` name the pickers that matter."""
        lab, session = self._lab, self._lab.session
        study = session.study if lab.setup.is_of_study or session.running or not sets_up else None
        self.name.setText(study.path.stem if study else "PET Lab" if not sets_up else "New study")
        where = (
            "Kept among the recent studies"
            if study and session.unsaved
            else f"Saved in {study.path.parent.name}"
            if study
            else ""
        )
        self.where.setText(where or ("Not run yet" if sets_up else "No study is open"))
        options = {field: lab.results.overview.options.get(field, []) * (field in choices) for field in self.pickers}
        for field, picker in self.pickers.items():
            wanted, settled = (getattr(each, field) for each in (lab.results.selection, lab.results.overview.selection))
            is_offered = wanted is not None and any(wanted == option.value for option in options[field])
            picker.display(wanted if is_offered else settled, options[field])
            picker.setVisible(len(options[field]) > (field in _ONLY_WITH_A_CHOICE))
        self._show_status(sets_up)
        self._action = action or Action("", "", None)
        self.button.relabel(self._action.label, self._action.picture)
        self.button.setEnabled(self._action.act is not None)
        self.button.setVisible(action is not None)

    def _show_status(self, sets_up: bool) -> None:
        session, setup, study = self._lab.session, self._lab.setup, self._lab.session.study
        self.stop.setVisible(session.running)
        self.stop.setEnabled(not session.stopping)
        self.status.tone, done, total = "soft", 0, 1
        if session.running:
            starting = "Getting the engine ready…" if not self._lab.kernels.ready.is_set() else "Starting…"
            words = "Stopping…" if session.stopping else self._progress or starting
            done, total = (self.bar.value(), self.bar.maximum()) if self._progress else (0, 0)
        elif sets_up:
            words = setup.outlook.text + (f" · about {setup.duration}" if setup.duration else "")
            self.status.tone = "warn" if setup.outlook.is_problem else "soft"
            done, total = (
                (study.n_finished, setup.outlook.n_fits + study.n_finished) if study and setup.is_of_study else (0, 1)
            )
        else:
            done, total = (study.n_finished, study.n_fits) if study else (0, 1)
            words = f"{done:,} of {total:,} fits done" if study else ""
        self.status.setText(words)
        self.bar.setMaximum(total)
        self.bar.setValue(done)
        self.bar.setVisible(bool(words))
