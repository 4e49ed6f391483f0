"""From a selection to the fits that it means, and the words for them."""

from dataclasses import dataclass, replace
from typing import Any

from petcore.analysis.grid import Grid
from petcore.metrics.binning import BINNINGS
from petcore.metrics.registry import METRICS
from petcore.report.chart import Style
from petcore.report.exhibit import Selection, Topic
from petcore.report.style import learner_style
from petcore.report.words import counted, listing
from petcore.study.storage.reader import Study

MOST_BINS = 1000


class NothingToShow(Exception):
    """The message says why, and what to do."""


@dataclass(frozen=True)
class Scope:
    grid: Grid  # never empty
    dataset: str | None  # None where it spans several
    where: str  # for a title
    notes: tuple[str, ...]  # what it leaves out
    styles: dict[str, Style]  # of its learners


def whole(study: Study) -> Grid:
    return Grid.of(study.fits(), study.plan.datasets, study.plan.learners)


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
    sizes = study.plan.train_percents if selection.train_percent is None else [selection.train_percent]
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
        where = f"{dataset} (positive: {study.descriptions[dataset].schema.positive})"
    if len(grid.train_percents) == 1:
        where += f", trained on {grid.train_percents[0]:g}%"
    styles = {name: learner_style(name, study.learners) for name in grid.learners}
    return Scope(grid, dataset, where, (" ".join(notes),) if notes else (), styles)


def averaged(part: Scope) -> str:
    """`where`, for numbers that are means over the sizes."""
    n_sizes = len(part.grid.train_percents)
    return part.where + (f", mean of {n_sizes} training sizes" if n_sizes > 1 else "")


def focus(part: Scope, selection: Selection) -> str:
    if selection.learner is None or selection.learner not in part.grid.learners:
        raise NothingToShow(f"{selection.learner} has no results here. Choose another learner, or run the rest.")
    return selection.learner


def settle(study: Study, topic: Topic, selection: Selection) -> Selection:
    """Replace what the study lacks, and fill in what the topic needs. Fields that it does not read stay."""
    plan, grid = study.plan, whole(study)
    dataset = selection.dataset if selection.dataset in plan.datasets else None
    if dataset is None and "dataset" in topic.needs:
        dataset = (grid.datasets or plan.datasets)[0]
    if dataset is not None and "dataset" in topic.controls:
        grid = grid.only(datasets=[dataset])

    size = selection.train_percent if selection.train_percent in plan.train_percents else None
    if size is None and "train_percent" in topic.needs:
        size = (grid.train_percents or plan.train_percents)[-1]
    if size is not None and "train_percent" in topic.controls:
        grid = grid.only(train_percents=[size])

    learner = selection.learner
    suitable = [name for name in (*grid.ranked("mse"), *plan.learners) if study.learners[name].can(topic.learner_can)]
    if learner not in suitable:
        learner = min(suitable, key=lambda name: name in selection.hidden, default=None)

    settled: dict[str, Any] = {
        "dataset": dataset,
        "train_percent": size,
        "learner": learner,
        "metric": selection.metric if selection.metric in METRICS else "mse",
        "binning": selection.binning if selection.binning in BINNINGS else "default",
        "bins": min(max(selection.bins, 1), MOST_BINS),
        "repeat": min(max(selection.repeat, 1), plan.repeats),
    }
    return replace(selection, **{field: value for field, value in settled.items() if field in topic.controls})
