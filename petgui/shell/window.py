"""The main window, which joins the setup, the session and the views."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSize, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget, QWidget

from petcore.data.dataset import Dataset
from petcore.study.plan import Plan
from petcore.study.presets import PRESETS
from petgui.background import calls
from petgui.background.child import Child, await_children
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs
from petgui.common.theme import apply_theme
from petgui.common.widgets import vertical
from petgui.dialogs.common import STUDIES, ask, choose_data, choose_file, choose_name, tell
from petgui.dialogs.export import ExportDialog
from petgui.importing.dialog import ImportDialog
from petgui.setup.panel import SetupPanel
from petgui.setup.step import DataStep
from petgui.setup.tables import Tables
from petgui.shell.menus import add_menus
from petgui.shell.status import Banner, Status
from petgui.shell.steps import StepBar
from petgui.shell.welcome import Welcome
from petgui.state.preferences import Preferences
from petgui.state.recovery import interrupted_studies, recent_studies
from petgui.state.session import Session
from petgui.use.page import UsePage
from petgui.views.tabs import Views

_OF_THE_PAPER = {*PRESETS["paper"].datasets, *PRESETS["noise"].datasets}
_WAITING = "The study starts as soon as the engine is ready."


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__(acceptDrops=True)  # type: ignore[call-arg]
        self.preferences, trouble = Preferences.load()
        self.set_theme(self.preferences.theme)
        self.jobs, self.viewer = Jobs(self), Child(self)
        self.kernels = KernelLoader(self.jobs)
        self.session = Session(self.jobs, self.kernels)
        self.setup = SetupPanel(self.session, self.kernels, self.jobs, Tables(self.jobs, self.viewer), self.preferences)
        self.use = UsePage(self.preferences)
        self.welcome, self.data, self.views = Welcome(), DataStep(self.setup), Views(self.viewer, self.use)
        self.steps = StepBar(self.views.shared)
        self.banner, self.status, self.centre = Banner(), Status(self.session), QStackedWidget()
        self._closing = self._viewer_is_warm = False
        self._lay_out()
        self._connect()
        add_menus(self)
        self._on_replaced()
        if trouble:
            self.banner.announce(trouble)
        for path in interrupted_studies():
            text = f"PET Lab ended unexpectedly while {path.stem} was open. Its finished fits are safe."
            self.banner.announce(text, {"Reopen It": partial(self.session.open, path)})
        QTimer.singleShot(50, self, self._get_ready)  # once the window has been painted

    def _lay_out(self) -> None:
        for page in (self.welcome, self.data, self.views):
            self.centre.addWidget(page)
        self.setCentralWidget(QWidget())
        column = vertical(self.centralWidget(), spacing=0)
        column.addWidget(self.steps)
        column.addWidget(self.centre, 1)
        column.addWidget(self.banner)  # below, so that no button moves when it appears
        self.setStatusBar(self.status)
        if not self.restoreGeometry(QByteArray.fromHex(self.preferences.geometry.encode())):
            self.resize((self.screen().availableSize() - QSize(4, 32)).boundedTo(QSize(1500, 920)))

    def _connect(self) -> None:
        self.session.replaced.connect(self._on_replaced)
        self.session.updated.connect(self._on_updated)
        self.session.running_changed.connect(self._on_running_changed)
        self.session.progressed.connect(self.views.refresh)
        self.session.ran.connect(self._on_ran)
        self.session.noted.connect(self.banner.announce)
        self.session.refused.connect(partial(tell, self))
        self.kernels.said.connect(self.status.show_activity)
        self.kernels.loaded.connect(self._on_kernels_loaded)
        self.setup.datasets.busy_with.connect(self.status.show_activity)
        self.setup.file_wanted.connect(partial(self.choose_data, alone=False))
        self.setup.tables.refused.connect(partial(tell, self))
        self.welcome.data.clicked.connect(lambda: self.choose_data())
        self.welcome.check.clicked.connect(lambda: self.choose_data(trains=False))
        self.welcome.open.clicked.connect(self.choose_study)
        self.welcome.lesson.clicked.connect(lambda: self.run_preset("lesson"))
        self.welcome.paper.clicked.connect(lambda: self.run_preset("paper"))
        self.welcome.built_in.clicked.connect(lambda: self.go_to_step("Data"))
        self.steps.chosen.connect(self.go_to_step)
        self.steps.report.clicked.connect(lambda: self.export("docx"))
        self.views.moved.connect(self._show_views)
        self.views.displayed.connect(lambda: self.steps.report.setEnabled(True))
        self.welcome.study_wanted.connect(self.open_file)
        self.views.displayed.connect(self._warm_viewer)
        self.views.export.clicked.connect(lambda: self.export())
        self.views.elsewhere.clicked.connect(self._choose_design)
        self.use.saved.connect(self._announce_file)
        self.use.changed.connect(self._on_model_changed)
        self.jobs.idle.connect(lambda: self._closing and self.close())
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _get_ready(self) -> None:
        if not self._closing:
            self.kernels.load()
            self.viewer.call(calls.GET_READY, done=lambda _: None, failed=lambda _: None)

    def _on_kernels_loaded(self) -> None:
        if self.banner.label.text() == _WAITING:
            self.banner.hide()

    def _warm_viewer(self) -> None:
        """Load the kernels that the tree and held-out views need, at a moment when nothing waits for the child."""
        if not (self._viewer_is_warm or self.session.running) and self.kernels.ready.is_set():
            self._viewer_is_warm = True
            self.viewer.call(calls.WARM_UP, done=lambda _: None, failed=lambda _: None)

    def set_theme(self, theme: str) -> None:
        self.preferences.theme = theme
        app: Any = QApplication.instance()
        apply_theme(app, theme)

    def _follow_system_theme(self) -> None:
        self.set_theme(self.preferences.theme)

    def open_file(self, path: Path) -> None:
        if path.suffix.lower() == ".petlab":
            self.session.open(path)
        elif path.suffix.lower() == ".petmodel":
            self.use.open_model(path)
            self.go_to_step("Use")
        elif self.use.takes_rows:
            self.use.score_file(path)
        else:
            self.import_data(path)

    def choose_study(self) -> None:
        choose_file(self, self.preferences, "Open a Study or a Model", STUDIES, self.open_file)

    def choose_data(self, *, alone: bool = True, trains: bool = True) -> None:
        choose_data(self, self.preferences, partial(self.import_data, alone=alone, trains=trains))

    def import_data(self, path: Path, *, alone: bool = True, trains: bool = True) -> None:
        """The table joins the ticked data sets, or `alone` takes their place."""
        dialog = ImportDialog(path, self, trains=trains)
        dialog.imported.connect(partial(self._add_data, alone=alone, trains=trains))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _add_data(self, data: Dataset, run: bool, *, alone: bool, trains: bool) -> None:
        self.setup.lists.setCurrentIndex(0)
        if alone or not self.setup.datasets.ticked():
            self.setup.take_own(data, trains=trains, run=run)
        else:
            self.setup.datasets.add(data, alone=False)
            if run:
                self.setup.start()
        self.go_to_step("Data")
        self.setup.run.setFocus()

    def go_to_step(self, step: str) -> None:
        if step == "Data":
            self.views.user_chose_view = True
            self._show(self.data, step)
        elif self.steps.allows(step):
            self.views.go_to_step(step)

    def _choose_design(self) -> None:
        self.go_to_step("Data")
        self.setup.design.kinds.setFocus()
        self.setup.design.kinds.showPopup()

    def _show_views(self) -> None:
        self._show(self.views, self.views.topic.step)

    def _show(self, page: QWidget, step: str) -> None:
        self.steps.show_step(step, with_tools=step != "Data" and not (step == "Use" and self.use.file))
        self.steps.setVisible(page is not self.welcome)
        self.centre.setCurrentWidget(page)

    def run_preset(self, name: str, out: Path | None = None) -> None:
        self.setup.show_plan(PRESETS[name].plan)
        self.session.run(self.setup.draft(), out)
        if absent := [name for name in PRESETS[name].plan.datasets if name not in self.setup.datasets.ticked()]:
            offers = {f"Add {name}…": partial(self.setup.datasets.offer, name) for name in absent}
            self.banner.announce(f"Going on without {' and '.join(absent)}, which PET Lab cannot include.", offers)

    def save_as(self) -> None:
        if self.session.study:
            choose_name(self, self.preferences, self.session.study.path.stem, "petlab", self.session.save_as)

    def discard(self) -> None:
        ask(self, "Discard this study?", "Its results will be deleted.", {"Discard": self.session.discard})

    def export(self, kind: str | None = None) -> None:
        """`kind` is a file's ending, or EVERYTHING; by default it is the view's figure or table."""
        if self.session.handle and self.views.shown:
            dialog = ExportDialog(
                self, self.preferences, self.viewer, self.session.handle, self.views.shown, self.views.selection
            )
            if kind is not None:
                dialog.choose(kind)
            dialog.exported.connect(self._announce_file)
            dialog.open()

    def score_rows(self) -> None:
        self.go_to_step("Use")
        self.use.choose_rows()

    def _announce_file(self, text: str, path: Path) -> None:
        is_model = path.suffix.lower() == ".petmodel"
        if is_model:
            self.preferences.remember(path.absolute())
        opening = (
            partial(self.open_file, path) if is_model else partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
        )
        self.banner.announce(text, {"Open It": opening})

    def _on_model_changed(self) -> None:
        """A saved model needs no study, and takes no notice of the choices above the page."""
        self._allow_steps()
        if self.use.file:
            self.preferences.remember(self.use.file.absolute())
        if self.use.isVisible():
            self._show_views()

    def _allow_steps(self) -> None:
        steps = _steps_for(self.session.study.plan) if self.session.study else ["Data"]
        self.steps.allow([*steps, "Use"] if self.use.file else steps)

    def _on_replaced(self) -> None:
        self.views.reset()
        self.steps.report.setEnabled(False)
        self._on_updated()
        if self.session.running:
            return
        self.banner.hide()
        if self.session.study:
            self.views.go_to(_first_view(self.session.study.plan, live=False))
        else:
            self._show(self.welcome, "Data")
            self.welcome.show_recent(recent_studies(self.preferences))
            self.welcome.data.setFocus()

    def _on_updated(self) -> None:
        study = self.session.study
        name = f"{study.path.stem}{' (not saved)' if self.session.unsaved else ''} – " if study else ""
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}PET Lab")
        self.views.show_study(self.session.handle, study.plan if study else Plan())
        self._allow_steps()
        if study:
            self.preferences.remember(study.path)
        if study and self.session.running and not (self.views.user_chose_view and self.views.shown):
            self.views.go_to(_first_view(study.plan, live=True))
            self.steps.tabs.setFocus()

    def _on_running_changed(self) -> None:
        if not self.session.running:
            self.views.catch_up()
        elif not self.session.stopping:
            self.views.user_chose_view = False
            self.banner.hide()
            if not self.kernels.ready.is_set():
                self.banner.announce(_WAITING)

    def _on_ran(self, failures: list[str]) -> None:
        if self.session.study and not self.views.user_chose_view:
            self.views.go_to(_first_view(self.session.study.plan, live=False))
        if failures:
            self.banner.announce(f"{len(failures):,} fits failed, and the others are saved. The first: {failures[0]}")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        """While a run saves its last fits the window stays; it closes itself once every thread has ended."""
        self._closing = True
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.session.close()
        self.kernels.close()
        self.setup.abandon_estimate()
        if self.jobs.busy:
            self.setEnabled(False)
            event.ignore()
            return
        self.views.show_study(None, Plan())
        self.viewer.close()
        self.use.shut_down()
        await_children()
        self.preferences.geometry = bytes(self.saveGeometry().data()).hex()
        self.preferences.save()


def _is_lesson(plan: Plan) -> bool:
    lesson = PRESETS["lesson"].plan
    return plan.datasets == lesson.datasets and set(plan.learners) == set(lesson.learners)


def _steps_for(plan: Plan) -> list[str]:
    steps = ["Data", "Compare", "Validate", *(["Use"] if plan.design.trains else [])]
    if _is_lesson(plan):
        return [*steps, "Lesson"]
    return steps if _OF_THE_PAPER.isdisjoint(plan.datasets) else [*steps, "Paper"]


def _first_view(plan: Plan, *, live: bool) -> str:
    if _is_lesson(plan):
        return "lesson-pruned"
    if not plan.design.trains:
        return "validation"
    return "summary" if not live else "curves" if plan.datasets[1:] else "forecast"
