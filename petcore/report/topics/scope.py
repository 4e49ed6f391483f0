"""From a selection to the fits that it means, and the words for them."""

from dataclasses import dataclass
from functools import cached_property

from petcore.analysis.evidence import Evidence
from petcore.analysis.grid import Grid, mean
from petcore.analysis.study_evidence import evidence_of, whole
from petcore.data.schema import Schema
from petcore.data.weights import base_rate
from petcore.learners.spec import Ability
from petcore.report.chart import Style
from petcore.report.exhibit import NothingToShow, Selection
from petcore.report.style import emphasising, learner_style
from petcore.report.topics.assessment import Assessment, outcome_words
from petcore.report.words import OVER_CLASSES
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

Source = Study | Assessment  # of a validation view


@dataclass(frozen=True)
class Scope:
    """The fits that a selection means."""

    study: Study
    grid: Grid  # never empty
    dataset: str | None  # None where it spans several
    where: str  # for a title
    notes: tuple[str, ...]  # what it leaves out; a topic adds them to its answer
    styles: dict[str, Style]  # of its learners
    learner: str | None = None  # the selected one

    @cached_property
    def evidence(self) -> Evidence:
        """For intervals on one data set."""
        return evidence_of(self.study, self.grid)

    @property
    def fixed_rows(self) -> Evidence | None:
        """The test rows, where they and not the repeats are the evidence."""
        if self.dataset is None or self.study.plan.design.evidence == "splits":
            return None
        return self.evidence

    @property
    def schema(self) -> Schema:
        return self.study.descriptions[self.grid.datasets[0]].schema

    @cached_property
    def assessment(self) -> Assessment:
        """Of its first data set, at its last size."""
        study, dataset, design = self.study, self.grid.datasets[0], self.study.plan.design
        ranked = sorted(self.grid.ranked("mse"), key=lambda name: study.learners[name].is_superseded)
        learners = {name: study.learners[name] for name in ranked}
        rate = None
        if design.evidence == "rows" and trains(study):
            rate = base_rate(study.dataset(dataset), study.split(dataset, 100.0).train)
        return Assessment(
            evidence=self.evidence,
            models=tuple(learners),
            styles=self.styles,
            schema=self.schema,
            table=lambda: study.tested(dataset),
            where=self.where,
            tested_on=design.tested_on,
            n_models=len(study.plan.learners),
            trained=frozenset(name for name, each in learners.items() if not each.is_score),
            readable=frozenset(name for name, each in learners.items() if each.can(Ability.READABLE)),
            training_rate=rate,
            harder_tests=tuple(each.tested_on for each in study.file.plan.designs if each.evidence != "splits"),
            named=self.learner if design.test_table else None,
            notes=self.notes,
        )

    def emphasising(self, learner: str | None) -> dict[str, Style]:
        return emphasising(self.styles, learner)


def trains(source: Source) -> bool:
    return not isinstance(source, Assessment) and not all(each.is_score for each in source.learners.values())


def assess(source: Source, selection: Selection) -> Assessment:
    return source if isinstance(source, Assessment) else scope(source, selection).assessment


def scope(study: Study, selection: Selection, *, gaps: bool = False) -> Scope:
    """The selected fits, cut down until every learner has the same data sets and sizes.

    With `gaps`, one data set keeps the sizes that only some learners have.
    """
    grid = whole(study)
    if not grid:
        if failures := study.failures():
            raise NothingToShow(f"No fit has succeeded. The first failure: {failures[0]}")
        raise NothingToShow("No fit has finished yet. Results appear as the study runs; run it if it has stopped.")
    shown = [name for name in grid.learners if name not in selection.hidden or name == selection.learner]
    if not shown:
        raise NothingToShow("Every learner with results is hidden. Switch one on in the legend.")
    datasets = study.plan.datasets if selection.dataset is None else [selection.dataset]
    sizes = [selection.train_percent] if selection.train_percent else study.plan.train_percents
    grid = grid.only(datasets, shown, sizes)
    if grid and len(datasets) > 1:
        grid = grid.complete_datasets()
        if not grid:
            raise NothingToShow("No data set has results for every learner and size yet. Choose one, or run the rest.")
    elif grid and not gaps:
        grid = grid.complete_sizes()
    if not grid:
        raise NothingToShow("There are no results for this choice yet. Choose another, or run the rest of the study.")

    notes = []
    if absent := [name for name in datasets if name not in grid.datasets]:
        notes.append(
            f"This covers {len(grid.datasets)} of {len(datasets)} data sets: some learner or size has no result "
            f"on {listing(absent, 3)}."
        )
    if absent := [name for name in study.plan.learners if name not in grid.learners and name not in selection.hidden]:
        notes.append(f"There are no results here for {listing(absent)}.")
    if absent := [f"{size:g}%" for size in sizes if size not in grid.train_percents]:
        notes.append(f"Training on {listing(absent)} is left out, for lack of results.")

    dataset = grid.datasets[0] if len(grid.datasets) == 1 else None
    where = counted(len(grid.datasets), "data set")
    if dataset is not None:
        schema = study.descriptions[dataset].schema
        where = f"{dataset} ({outcome_words(schema, of_one_class=study.file.positive is not None)})"
    if study.file.positive is None and any(study.descriptions[name].schema.classes for name in grid.datasets):
        notes.append(OVER_CLASSES)
    chosen = study.learners.get(selection.learner or "")
    if len(grid.train_percents) == 1 and trains(study) and not (chosen and chosen.is_score):
        size = f"{grid.train_percents[0]:g}%" if dataset is None else f"{mean(grid['n_train'].ravel()):,.0f} rows"
        where += f", trained on {size}"
    if (design := study.plan.design).trains and design.evidence != "splits":
        where += f", tested on {design.test_table or design.tested_on}"
    styles = {name: learner_style(name, study.learners) for name in grid.learners}
    return Scope(study, grid, dataset, where, (" ".join(notes),) if notes else (), styles, selection.learner)


def averaged(part: Scope) -> str:
    """`where`, for numbers that are means over the sizes."""
    n_sizes = len(part.grid.train_percents)
    return part.where + (f", mean of {n_sizes} training sizes" if n_sizes > 1 else "")


def focus(part: Scope, selection: Selection) -> str:
    if selection.learner is None or selection.learner not in part.grid.learners:
        raise NothingToShow(f"{selection.learner} has no results here. Choose another learner, or run the rest.")
    return selection.learner
