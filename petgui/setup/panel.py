"""The setup as a whole: what would run, how long that would take, and the Run button."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from petcore.data.dataset import Dataset
from petcore.designs.external import External, NoTraining
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.learners.training import new_cancel_flag
from petcore.study.percents import is_split
from petcore.study.plan import Arm, Plan, arms_of
from petcore.study.presets import PRESETS
from petcore.study.suggestions import ColumnUses, internal_arms, suggested_design, suggested_sizes
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs
from petgui.common.widgets import one_shot_timer, plain_label, push_button, vertical
from petgui.dialogs.common import choose_data
from petgui.setup.checklist import Checklist
from petgui.setup.datasets import DatasetList
from petgui.setup.design import DesignForm
from petgui.setup.learners import LearnerList
from petgui.setup.sizes import SizesForm
from petgui.setup.tables import Tables
from petgui.state.draft import Draft, as_run, stored_columns, stored_sources
from petgui.state.preferences import Preferences
from petgui.state.session import Session

_BEST = PRESETS["best"].plan.learners


class SetupPanel(QWidget):
    file_wanted = Signal()

    def __init__(
        self, session: Session, kernels: KernelLoader, jobs: Jobs, tables: Tables, preferences: Preferences
    ) -> None:
        super().__init__(minimumWidth=320)
        self._session, self._kernels, self._jobs, self.tables = session, kernels, jobs, tables
        self.datasets, self.learners = DatasetList(jobs, preferences), LearnerList()
        self.design, self.training = DesignForm(), SizesForm()
        self.lists, self.outlook = QTabWidget(accessibleName="Data sets and learners"), plain_label()  # type: ignore[call-arg]
        self.outlook.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.outlook.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.run = push_button("Run", self.start)
        self.run.setProperty("primary", True)
        self._cancel_estimate = new_cancel_flag()
        self._pause = one_shot_timer(self, self._estimate, 300)
        self._is_new = self._runs_at_once = False  # of a table that has been imported, and not yet examined
        self._internal: Plan | None = None  # the open study's internal validation
        self._choose_test = partial(choose_data, self, preferences, tables.read_test)

        self._add_list(self.datasets, "Add a File…", self.file_wanted.emit)
        self._add_list(self.learners, "Add a Variant…", self.learners.make_variant)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 6, 6)
        column.addWidget(self.lists, 1)
        for widget in (self.design, self.training, self.outlook, self.run):
            column.addWidget(widget)
        self.datasets.changed.connect(self._on_datasets)
        for signal in (self.learners.changed, self.design.changed, self.training.changed):
            signal.connect(self._recount)
        self.training.sizes.textEdited.connect(self._on_sizes)
        self.design.kind_chosen.connect(self._on_kind)
        self.design.file_wanted.connect(self._choose_test)
        tables.examined.connect(self._on_examined)
        tables.test_read.connect(self._suggest_columns)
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
        study, ran = self._session.study, self._session.source_draft
        self._internal = None
        if study is None:
            self.datasets.show_stored([])
            self.show_plan(Plan())
            return
        whole, stored = study.file.plan, stored_sources(study)
        used = {source.name: source for source in ran.sources} if ran else {}
        self.datasets.show_stored([as_run(stored[name], used.get(name)) for name in whole.datasets])
        # The form holds one design. The study keeps its others when it is continued.
        complete = [design for design in whole.designs if whole.under(design).datasets == whole.datasets]
        design = ran.plan.designs[-1] if ran else (complete or whole.designs)[-1]
        test = stored.get(design.test_table or "")
        self.tables.set_test(test and as_run(test, ran.test if ran else None))
        self._internal = None if whole.design.test_table else whole.under(whole.design)
        self.design.internal.setChecked(not test or self._internal is not None)
        shown = replace(whole.under(design), learners=whole.learners)
        self.show_plan(shown, stored_columns(study, "score"), stored_columns(study, "subgroup"))

    def show_plan(self, plan: Plan, scores: tuple[str, ...] = (), subgroups: tuple[str, ...] = ()) -> None:
        self._is_new = False
        self.datasets.tick(plan.datasets)
        self.learners.tick([name for name in plan.learners if name not in scores])
        self.design.show_design(plan.design)
        self.training.show_plan(plan)
        self._follow_tables()
        self._show_columns(scores, subgroups)

    def take_own(self, data: Dataset, *, trains: bool, run: bool) -> None:
        """Start afresh from one table, with what suits it."""
        name = self.datasets.add(data, alone=True)
        self.tables.set_test(None)
        self.design.internal.setChecked(True)
        design = suggested_design(len(data)) if trains else NoTraining()
        self.show_plan(Plan(arms_of([name], design, *suggested_sizes(design, len(data))), _BEST))
        self._is_new, self._runs_at_once = True, run

    def _on_sizes(self, text: str) -> None:
        if is_split(text) and self.design.kind is Folds:
            self.design.show_design(RandomSplit())
            self._recount()

    def _follow_tables(self) -> None:
        sources = [self.datasets.sources[name] for name in self.datasets.ticked()]
        self.tables.follow(sources[0] if len(sources) == 1 else None)

    def _on_datasets(self) -> None:
        """Columns that were named for one table mean nothing in another."""
        was = self.tables.own
        self._follow_tables()
        if was and self.tables.own != was:
            self.tables.set_test(None)
            if self.design.kind.evidence != "splits":
                self.design.show_design(suggested_design(0))
            self._show_columns((), ())
        self._recount()

    def _on_examined(self) -> None:
        if not (self._is_new and self.tables.uses.n_rows):
            self._show_columns(self.design.scores.ticked(), self.design.subgroups.ticked())
            return
        self._is_new = False
        self._suggest_columns()
        if self._runs_at_once:
            self.start()

    def _on_kind(self) -> None:
        if self.design.kind is External and self.tables.test is None:
            self._choose_test()
        self._suggest_columns()

    def _suggest_columns(self) -> None:
        """A column that the learners would be trained on is never taken from them unasked."""
        uses, trains = self._tested_uses(), self.design.kind.trains
        scores = [name for name in uses.likely.get("score", ()) if not trains or name not in self.tables.uses.features]
        kept = [name for name in self.design.subgroups.ticked() if name in uses.subgroups]
        self._show_columns(tuple(scores), tuple(kept) or uses.likely.get("subgroup", ()))
        with suppress(PetError):
            self.training.show_sizes(*suggested_sizes(self.design.design(), self.tables.uses.n_rows))

    def _tested_uses(self) -> ColumnUses:
        return self.tables.test_uses if self.design.kind is External else self.tables.uses

    def _show_columns(self, scores: tuple[str, ...], subgroups: tuple[str, ...]) -> None:
        self.design.offer(self.tables.uses, self.tables.test.name if self.tables.test else "")
        self.design.show_columns(self._tested_uses(), scores, subgroups)
        self.training.setVisible(self.design.kind.trains)
        self.lists.setTabVisible(1, self.design.kind.trains)
        self._recount()

    def draft(self) -> Draft:
        """Raises PetError, saying what to mend."""
        sources = tuple(source for name in self.datasets.ticked() if (source := self.datasets.sources[name]).load)
        if not sources:
            raise PetError("Tick a data set, or add a file of your own.")
        design, scores = self.design.design(), self.design.scores.ticked()
        names = [source.name for source in sources]
        plan = self.training.plan(names, design) if design.trains else Plan(arms_of(names, design, [100.0], 1))
        judged = {arm.tested: scores for arm in plan.arms if scores}
        if design.test_table and self.design.internal.isChecked():
            plan = replace(plan, arms={**self._internal_arms(plan), **plan.arms})
        learners = (*self.learners.ticked(), *scores) if design.trains else scores
        draft = Draft(
            plan=replace(plan, learners=learners, scores=judged),
            sources=sources,
            jobs=self.training.jobs.value(),
            scheduler=self.training.scheduler.text().strip(),
            test=self.tables.test if isinstance(design, External) else None,
            scores=scores,
            subgroups=self.design.subgroups.ticked(),
        )
        if design.trains and not draft.variants():
            raise PetError("Tick a learner.")
        if not learners:
            found = self.design.scores.count()
            raise PetError("Tick a column to judge." if found else "No column holds probabilities, from 0 to 1.")
        draft.plan.check()
        return draft

    def _internal_arms(self, external: Plan) -> Mapping[Arm, int]:
        """The open study's internal validation, or else one that suits the table."""
        if self._internal and self._internal.datasets == external.datasets:
            return self._internal.arms
        return internal_arms(external.arms, suggested_design(self.tables.uses.n_rows))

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
        study = self._session.study
        n_fits = draft.plan_with(study).n_fits
        if self._session.running and self._session.draft:
            n_running = self._session.draft.plan_with(study).n_fits
            n_more = n_fits - n_running
            if study and n_more > 0 and draft.continues(study):
                self._offer("Add to the Run", True, f"{n_more:,} more fits.")
            else:
                self._offer("Running…", False, f"{n_running:,} fits.")
            return
        if study is None:
            self._offer("Run", True, f"{n_fits:,} fits.")
        elif departure := draft.departure(study):
            self._offer("Run as a New Study", True, f"The open study {departure}, and is kept. {n_fits:,} fits.")
        elif n_fits > study.n_finished:
            self._offer("Continue", True, f"{n_fits - study.n_finished:,} of {n_fits:,} fits are still to do.")
        elif set(draft.subgroups) > set(stored_columns(study, "subgroup")):
            self._offer("Add the Subgroups", True, "Nothing needs to be trained again.")
            return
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
