"""The setup as a whole: what would run, how long that would take, and the Run button."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from petcore.errors import PetError
from petcore.learners.training import new_cancel_flag
from petcore.study.plan import Plan
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs
from petgui.common.widgets import one_shot_timer, plain_label, push_button, vertical
from petgui.setup.checklist import Checklist
from petgui.setup.datasets import DatasetList
from petgui.setup.design import DesignForm
from petgui.setup.draft import Draft, stored_sources
from petgui.setup.learners import LearnerList
from petgui.state.preferences import Preferences
from petgui.state.session import Session


class SetupPanel(QWidget):
    file_wanted = Signal()

    def __init__(self, session: Session, kernels: KernelLoader, jobs: Jobs, preferences: Preferences) -> None:
        super().__init__(minimumWidth=270)
        self._session, self._kernels, self._jobs = session, kernels, jobs
        self.datasets, self.learners, self.design = DatasetList(jobs, preferences), LearnerList(), DesignForm()
        self.lists, self.outlook = QTabWidget(), plain_label()
        self.outlook.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.outlook.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.run = push_button("Run", self.start)
        self.run.setProperty("primary", True)
        self._cancel_estimate = new_cancel_flag()
        self._pause = one_shot_timer(self, self._estimate, 300)

        self._add_list(self.datasets, "Add a File…", self.file_wanted.emit)
        self._add_list(self.learners, "Add a Variant…", self.learners.make_variant)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 4, 6)
        column.addWidget(self.lists, 1)
        for widget in (self.design, self.outlook, self.run):
            column.addWidget(widget)
        for signal in (self.datasets.changed, self.learners.changed, self.design.changed):
            signal.connect(self._recount)
        session.running_changed.connect(self._recount)
        kernels.loaded.connect(self._recount)
        session.replaced.connect(self._show_study)
        session.updated.connect(self._show_study)
        self._show_study()

    def _add_list(self, checklist: Checklist, label: str, add: Callable[[], object]) -> None:
        buttons = QHBoxLayout()
        buttons.setContentsMargins(4, 0, 4, 4)
        page = QWidget()
        column = vertical(page, spacing=4)
        column.addWidget(checklist)
        column.addLayout(buttons)
        buttons.addWidget(push_button(label, add))
        buttons.addWidget(push_button("Untick All", checklist.untick_all))
        self.lists.addTab(page, "")

    def _show_study(self) -> None:
        study = self._session.study
        self.datasets.show_stored(stored_sources(study) if study else [])
        self.show_plan(study.plan if study else Plan())

    def show_plan(self, plan: Plan) -> None:
        self.datasets.tick(plan.datasets)
        self.learners.tick(plan.learners)
        self.design.show_plan(plan)
        self._recount()

    def draft(self) -> Draft:
        """Raises PetError, saying what to mend."""
        sources = tuple(source for name in self.datasets.ticked() if (source := self.datasets.sources[name]).load)
        if not sources:
            raise PetError("Tick a data set, or add a file of your own.")
        plan = self.design.fill_in(Plan(tuple(source.name for source in sources), self.learners.ticked()))
        draft = Draft(plan, sources, self.design.jobs.value(), self.design.scheduler.text().strip())
        if not draft.variants():
            raise PetError("Tick a learner.")
        plan.check()
        return draft

    def start(self) -> None:
        if self.run.isEnabled():
            self._session.run(self.draft())

    def abandon_estimate(self) -> None:
        self._pause.stop()
        self._cancel_estimate[0] = 1

    def _recount(self) -> None:
        self.abandon_estimate()
        self.lists.setTabText(0, f"Data sets ({len(self.datasets.ticked())})")
        self.lists.setTabText(1, f"Learners ({len(self.learners.ticked())})")
        try:
            draft = self.draft()
        except PetError as error:
            self._offer("Run", False, str(error), alarm=bool(self.datasets.ticked()))
            return
        study, n_fits = self._session.study, draft.plan.n_fits
        if self._session.running and self._session.draft:
            n_more = n_fits - self._session.draft.plan.n_fits
            if study and n_more > 0 and draft.continues(study):
                self._offer("Add to the Run", True, f"{n_more:,} more fits.")
            else:
                self._offer("Running…", False, f"{self._session.draft.plan.n_fits:,} fits.")
            return
        if study is None:
            self._offer("Run", True, f"{n_fits:,} fits.")
        elif departure := draft.departure(study):
            self._offer("Run as a New Study", True, f"The open study {departure}, and is kept. {n_fits:,} fits.")
        elif n_fits > study.n_finished:
            self._offer("Continue", True, f"{n_fits - study.n_finished:,} of {n_fits:,} fits are still to do.")
        else:
            self._offer("Run", False, f"All {n_fits:,} fits are done. Add data, learners, sizes or repeats to go on.")
        if self.run.isEnabled() and self._kernels.ready.is_set() and not draft.scheduler:
            self._pause.start()

    def _offer(self, label: str, enabled: bool, outlook: str, *, alarm: bool = False) -> None:
        self.run.setText(label)
        self.run.setEnabled(enabled)
        self._say(outlook, alarm)

    def _say(self, outlook: str, alarm: bool) -> None:
        self.outlook.setText(outlook)
        self.outlook.setForegroundRole(QPalette.ColorRole.BrightText if alarm else QPalette.ColorRole.WindowText)

    def _estimate(self) -> None:
        cancel = self._cancel_estimate = new_cancel_flag()

        def show(seconds: float) -> None:
            from petcore.study.execution.timing import LONG_SECONDS, in_words

            if not cancel[0]:
                long = seconds > LONG_SECONDS
                advice = " That is long; fewer repeats or learners would be quicker." if long else ""
                self._say(f"{self.outlook.text()} About {in_words(seconds)}.{advice}", long)

        # What keeps a plan from being timed is reported when it is run.
        self._jobs.start(partial(self.draft().seconds, self._session.study, cancel), done=show, failed=lambda _: None)
