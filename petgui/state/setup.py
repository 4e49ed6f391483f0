"""The study that is being put together: its form, the data sets to choose from, and what Run would do."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.designs.external import NoTraining
from petcore.errors import PetError
from petcore.learners.training import new_cancel_flag
from petcore.study.column_uses import ColumnUses, column_uses
from petcore.study.presets import PRESETS
from petcore.study.suggestions import suggested_design, suggested_sizes
from petcore.study.table_names import reading_name, renamed
from petcore.words import counted
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs
from petgui.state.draft import Draft, Source, as_run, imported, named_source, stored_columns, stored_sources
from petgui.state.form import Form
from petgui.state.preferences import Preferences
from petgui.state.session import Session
from petgui.state.table import OpenTable


class Outlook(NamedTuple):
    """What the Run button would do. Without an action, the text says why there is none."""

    action: str
    text: str
    n_fits: int = 0
    is_problem: bool = False


class Setup(QObject):
    changed = Signal()

    def __init__(
        self, session: Session, table: OpenTable, kernels: KernelLoader, jobs: Jobs, preferences: Preferences
    ) -> None:
        super().__init__(session)
        self._session, self._table, self._kernels, self._jobs, self._preferences = (
            session,
            table,
            kernels,
            jobs,
            preferences,
        )
        self.form, self.outlook = Form(), Outlook("", "")
        self.is_of_study = False  # whether Run would go on with the open study, and not start another
        self.duration = ""  # that the run would take, in words
        self.sources = {name: self.built_in(name) for name in CATALOGUE}
        self.data: Dataset | None = None  # the rows of the one chosen data set, and what its columns could be used for
        self.uses = ColumnUses()
        self.table_name = ""  # of the data set that the open table became
        self.table_joins = False  # whether that table is added to the chosen data sets, or takes their place
        self._loaded: object = None
        self._suggests = False  # the subgroups of a new table, once it has been examined
        self._cancel_estimate = new_cancel_flag()
        self._pause = QTimer(self, singleShot=True, interval=300, timeout=self._estimate)  # type: ignore[call-arg]
        table.read.connect(self._take_table)
        for signal in (session.replaced, session.updated):
            signal.connect(self._follow_study)
        for signal in (session.running_changed, kernels.loaded, table.changed):
            signal.connect(self._recount)
        self._recount()

    @property
    def busy(self) -> bool:
        return self._table.busy or (self._loaded is not None and self.data is None)

    @property
    def reads_table(self) -> bool:
        """Whether the open table is, or is about to be, among the data sets."""
        return self._table.file is not None and self.table_name in ("", *self.form.datasets)

    def built_in(self, name: str) -> Source:
        located = self._preferences.located.get(name, "")
        return named_source(name, located if located and Path(located).is_file() else "")

    def change(self, **changes: Any) -> None:
        if changes.get("datasets", self.form.datasets) != self.form.datasets:
            # Columns that were named for one table mean nothing in another.
            design = self.form.design if self.form.design.evidence == "splits" else suggested_design(0)
            changes = {"test": None, "scores": (), "subgroups": (), "design": design} | changes
        self.show(replace(self.form, **changes))

    def switch(self, field: str, name: Any) -> None:
        """Add a name to one of the form's lists, or take it out."""
        names = getattr(self.form, field)
        self.change(**{field: tuple(each for each in names if each != name) if name in names else (*names, name)})

    def show(self, form: Form) -> None:
        self.form = form
        load = self.sources[form.datasets[0]].load if len(form.datasets) == 1 else None
        if load is not self._loaded:
            self._loaded, self.data, self.uses = load, None, ColumnUses()
            if load:
                self._examine(load, self._on_examined)
        self._recount()

    @property
    def experiment(self) -> Form:
        """The form, unless it is that of the open table or study: a new experiment does not start from those."""
        study = self._session.study
        is_taken = self.reads_table or (study and study.file.plan.datasets == self.form.datasets)
        return Form(jobs=self.form.jobs) if is_taken else self.form

    def begin_experiment(self) -> None:
        form = self.experiment
        self.open_table(None)
        self.show(form)

    def show_preset(self, name: str) -> None:
        plan = PRESETS[name].plan
        self.sources |= {each: self.built_in(each) for each in plan.datasets}
        present = tuple(each for each in plan.datasets if self.sources[each].load)
        self.show(replace(self.form.with_plan(plan), datasets=present or self.form.datasets))

    def open_table(self, path: Path | None, *, trains: bool = True, joins: bool = False) -> None:
        self.table_name, self.table_joins = "", joins and bool(self.form.datasets)
        self._table.open(path, trains=trains)

    def take_test(self, test: Dataset, then: Callable[[], object]) -> None:
        def take(_: object, __: object, uses: ColumnUses) -> None:
            # A column that the learners are trained on is never taken from them unasked.
            scores = [name for name in uses.likely.get("score", ()) if name not in self.uses.features]
            self.change(test=imported(test), scores=tuple(dict.fromkeys([*self.form.scores, *scores])))
            then()

        self._examine(lambda: test, take)

    def drop_test(self) -> None:
        """With the scores that only it had."""
        own = self.data.schema.recipe.roles if self.data else {}
        design = suggested_design(self.uses.n_rows) if self.form.design.test_table else self.form.design
        self.change(test=None, design=design, scores=tuple(name for name in self.form.scores if name in own))

    def _examine(self, load: Callable[[], Dataset], then: Callable[..., None]) -> None:
        def work() -> tuple[Any, ...]:
            return load, (data := load()), column_uses(data)

        def failed(message: str) -> None:
            self._loaded = None
            self._session.refused.emit(message)

        self._jobs.start(work, done=lambda found: then(*found), failed=failed)

    def _on_examined(self, load: object, data: Dataset, uses: ColumnUses) -> None:
        if load is self._loaded:
            self.data, self.uses = data, uses
            if self._suggests:
                self.form = replace(self.form, subgroups=uses.likely.get("subgroup", ()))
            self._suggests = False
            self._recount()

    def _take_table(self, data: Dataset) -> None:
        """A new table starts from what suits it. One that was only read anew keeps what has been chosen since."""
        others = tuple(name for name in self.form.datasets if name != self.table_name) * self.table_joins
        if data.name in others and (origin := self.sources[data.name].origin):
            data = renamed(data, reading_name(data, origin, self.sources) or data.name)
        is_new, self.table_name, self.sources[data.name] = not self.table_name, data.name, imported(data)
        if others:
            self.change(datasets=tuple(dict.fromkeys([*others, data.name])))
            return
        scores = tuple(name for name, role in data.schema.recipe.roles.items() if role == "score")
        form = replace(self.form, datasets=(data.name,), scores=scores, test=None)
        if is_new or form.design.test_table:
            design = suggested_design(len(data)) if self._table.trains else NoTraining()
            sizes, repeats = suggested_sizes(design, len(data))
            form = form.with_plan(PRESETS["best"].plan)
            form = replace(form, datasets=(data.name,), design=design, sizes=sizes, repeats=repeats, scores=scores)
            self._suggests = True
        self.show(form)

    def _follow_study(self) -> None:
        study, ran = self._session.study, self._session.source_draft
        if study is None:
            self.open_table(None)
            self.show(Form(jobs=self.form.jobs))
            return
        whole, stored = study.file.plan, stored_sources(study)
        used = {source.name: source for source in (*ran.sources, ran.test) if source} if ran else {}
        stored = {name: as_run(source, used.get(name)) for name, source in stored.items()}
        self.sources |= {name: stored[name] for name in whole.datasets}
        if ran:
            self.show(replace(self.form, test=self.form.test and stored.get(self.form.test.name, self.form.test)))
            return
        # The form holds one design and one test table. The study keeps its others when it is continued.
        self.open_table(None)
        scores, test = stored_columns(study, "score"), whole.designs[-1].test_table
        form = self.form.with_plan(whole.under(whole.design))
        learners = tuple(name for name in whole.learners if name not in scores)
        test_source = stored.get(test or "") if whole.under(whole.designs[-1]).datasets == whole.datasets else None
        self.show(
            replace(
                form, learners=learners, scores=scores, subgroups=stored_columns(study, "subgroup"), test=test_source
            )
        )

    def draft(self) -> Draft:
        """Raises PetError, saying what to mend."""
        if self.reads_table and self._table.hindrance:
            raise PetError(self._table.hindrance)
        study = self._session.study
        return self.form.draft(self.sources, study.file.plan if study else None)

    def start(self) -> None:
        if self.outlook.action:
            self._session.run(self.draft())

    def abandon_estimate(self) -> None:
        self._pause.stop()
        self._cancel_estimate[0] = 1

    def _recount(self) -> None:
        self.abandon_estimate()
        self.duration, self.outlook = "", self._outlook()
        if self.outlook.n_fits and self.outlook.action and self._kernels.ready.is_set() and not self.form.scheduler:
            self._pause.start()
        self.changed.emit()

    def _outlook(self) -> Outlook:
        self.is_of_study = False
        try:
            draft = self.draft()
        except PetError as error:
            return Outlook("", str(error), is_problem=bool(self.form.datasets or self.reads_table) and not self.busy)
        if self._suggests and self.busy:
            return Outlook("", "Reading the table…")
        study, running = self._session.study, self._session.draft if self._session.running else None
        n_fits, self.is_of_study = draft.plan_with(study).n_fits, study is not None and draft.continues(study)
        if running:
            n_more = n_fits - running.plan_with(study).n_fits if self.is_of_study else 0
            return Outlook("Add to the run", f"{n_more:,} more fits", n_more) if n_more > 0 else Outlook("", "Running")
        if study is None or not self.is_of_study:
            return Outlook("Run as a new study" if study else "Run", counted(n_fits, "fit"), n_fits)
        if (n_left := n_fits - study.n_finished) > 0:
            return Outlook("Continue", f"{n_left:,} of {n_fits:,} fits to do", n_left)
        if set(draft.subgroups) > set(stored_columns(study, "subgroup")):
            return Outlook("Add the subgroups", "Nothing to train again")
        return Outlook("", f"All {n_fits:,} fits are done")

    def _estimate(self) -> None:
        cancel = self._cancel_estimate = new_cancel_flag()

        def show(seconds: float) -> None:
            from petcore.study.execution.timing import in_words  # slow to load, and loaded by now

            if not cancel[0]:
                self.duration = in_words(seconds)
                self.changed.emit()

        # What keeps a plan from being timed is reported when it is run.
        self._jobs.start(partial(self.draft().seconds, self._session.study, cancel), done=show, failed=lambda _: None)
