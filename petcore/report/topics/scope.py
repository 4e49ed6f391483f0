"""From a selection to the fits that it means, and the words for them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from petcore.analysis.evidence import Evidence
from petcore.analysis.grid import Grid, mean
from petcore.analysis.study_evidence import evidence_of, whole
from petcore.data.schema import Schema
from petcore.data.weights import base_rate
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS
from petcore.learners.spec import Ability
from petcore.report.chart import Style
from petcore.report.exhibit import ALL_SIZES, NothingToShow, Selection, Topic
from petcore.report.style import emphasising, learner_style
from petcore.report.topics.assessment import Assessment, outcome_words, threshold_of
from petcore.report.words import OVER_CLASSES
from petcore.study.cautions import cautions
from petcore.study.records import StoredLearner
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

MOST_BINS = 1000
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
        ranked = sorted(self.grid.ranked("mse"), key=lambda name: _is_superseded(study.learners[name]))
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


def findings(source: Source, dataset: str = "") -> list[str]:
    """What bears on the results of this design, in the data set and in any test table."""
    found = own_findings(source, dataset)
    if isinstance(source, Study) and (test := source.plan.design.test_table):
        first, *rest = source.file.descriptions[test].origin.findings or [""]
        found += [f"In the test table {test}: {first}", *rest] if first else []
    return found


def own_findings(source: Source, dataset: str) -> list[str]:
    """What was found in reading the data set, and in splitting its rows."""
    if isinstance(source, Assessment):
        markers = [
            f"{name} leaves 0 to 1, so it is judged as a raw marker, by its ranking alone. If it is a percentage, "
            "divide it by 100 to have its calibration judged."
            for name in source.evidence.markers
        ]
        return [*source.table().origin.findings, *markers]
    found = list(source.descriptions[dataset].origin.findings)
    for view in (view for view in map(source.under, source.designs) if dataset in view.plan.datasets):
        warnings = [each for each in cautions(view, dataset) if each.level == "warning" and each.name != "constant"]
        found += [each.public or each.sentence for each in warnings]
    return list(dict.fromkeys(found))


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


def settle(study: Study, topic: Topic, selection: Selection) -> Selection:
    """Replace what the study lacks, and fill in what was left open, in the same way for every topic.

    Fields that the topic does not read stay as they are.
    """
    plan, grid = study.plan, whole(study)
    dataset = selection.dataset if selection.dataset in plan.datasets else None
    if dataset is None and (topic.one_dataset or len(plan.datasets) == 1):
        dataset = (grid.datasets or plan.datasets)[0]
    if dataset is not None and "dataset" in topic.reads:
        grid = grid.only(datasets=[dataset])

    size = selection.train_percent
    if size not in plan.train_percents:
        size = (grid.complete_sizes().train_percents or grid.train_percents or plan.train_percents)[-1]
    ranked = _ranked_internally(study, dataset if "dataset" in topic.reads else None, size)
    suitable = [name for name in (*ranked, *plan.learners) if suits(topic, study.learners[name])]
    learner = selection.learner
    if learner not in suitable:
        learner = min(
            suitable,
            key=lambda name: (
                name in selection.hidden,
                study.learners[name].is_score,
                _is_superseded(study.learners[name]),
            ),
            default=None,
        )

    settled: dict[str, Any] = {
        "dataset": dataset,
        "train_percent": ALL_SIZES if topic.any_size and selection.train_percent == ALL_SIZES else size,
        "learner": learner,
        "metric": selection.metric if selection.metric in METRICS else "mse",
        "binning": selection.binning if selection.binning in BINNINGS else Selection.binning,
        "bins": min(max(selection.bins, 1), MOST_BINS),
        "repeat": min(max(selection.repeat, 1), plan.repeats),
        "threshold": threshold_of(selection, _base_rate(study, dataset or plan.datasets[0])),
    }
    return replace(selection, **{field: value for field, value in settled.items() if field in topic.reads})


def _ranked_internally(study: Study, dataset: str | None, size: float) -> list[str]:
    """The learners from the best. A test table has no say in the choice of the model that it tests."""
    if not study.plan.design.trains:
        return whole(study).ranked("mse")
    if (internal := study.internal(dataset or study.plan.datasets[0])) is None:
        return []
    grid = whole(internal).only(datasets=None if dataset is None else [dataset])
    if size not in internal.plan.train_percents:
        size = (grid.complete_sizes().train_percents or internal.plan.train_percents)[-1]
    at_size = grid.only(train_percents=[size])
    return [name for name in (at_size.complete_datasets() or at_size).ranked("mse") if name in study.plan.learners]


def _base_rate(study: Study, dataset: str) -> float:
    """A test table has no say in the threshold that it tests."""
    about = study.descriptions[dataset]
    return base_rate(study.dataset(dataset)) if about.is_weighted else about.n_positive / about.n_rows


def _is_superseded(learner: StoredLearner) -> bool:
    """An earlier revision can no longer be trained, so it is the last to be chosen."""
    return learner.variant is not None and not learner.runs_by_name


def suits(topic: Topic, learner: StoredLearner) -> bool:
    return learner.can(topic.learner_can) and not (topic.needs_training and learner.is_score)
