"""From the options that the command line and Python share to a request, and to somewhere to run it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from petcore.data.catalogue import CATALOGUE, absent, is_available
from petcore.data.dataset import Dataset
from petcore.designs.design import check_percent
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError, unknown
from petcore.files import reporting
from petcore.importing.loading import load_dataset
from petcore.learners.training import all_cores, new_cancel_flag
from petcore.learners.variants import Variant, outside_variant, parse_variant, split_names
from petcore.study.evaluation import Evaluation
from petcore.study.execution.runner import WorkerFactory, on_threads
from petcore.study.plan import Request, check_whole, parse_percents
from petcore.study.presets import PRESETS
from petcore.study.storage.reader import open_study

if TYPE_CHECKING:
    import pandas as pd

MAX_JOBS = 1024
Source: TypeAlias = "str | os.PathLike[str] | Dataset | pd.DataFrame"
Learners = str | Iterable[str | tuple[str, Any]] | Mapping[str, Any]
Sizes = str | Iterable[float]


def make_request(
    out: Path,
    datasets: Sequence[Dataset],
    evaluation: Evaluation,
    *,
    preset: str | None,
    learners: Learners | None,
    train_sizes: Sizes | None,
    repeats: int | None,
    seed: int | None,
) -> Request:
    """Options override the preset, and `datasets` add to its own or take the place of those with their names."""
    with reporting(out, "written"):
        stored = open_study(out) if out.exists() else None
    if preset is not None and preset not in PRESETS:
        raise unknown("preset", str(preset), PRESETS)
    offered = None if preset is None else PRESETS[preset].plan
    notes: list[str] = []
    if offered:
        of_preset, notes = _load_preset_datasets(offered.datasets, datasets, stored.plan.datasets if stored else ())
        datasets = [*of_preset, *datasets]
    if not datasets and not stored:
        raise PetError(f"There is no study at {out} to continue. Name a data set or a preset to start one.")
    if stored:
        if not datasets and evaluation != Evaluation():
            datasets = list(map(stored.dataset, stored.plan.datasets))
        evaluation = evaluation.continuing(stored.plan.design) if datasets else evaluation
    datasets = list(map(evaluation.prepare, datasets))
    design = evaluation.design(datasets[0]) if evaluation.names_a_design else None

    if offered:
        design = design or (offered.design if offered.design != RandomSplit() else None)
        learners = offered.learners if learners is None else learners
        # A preset's sizes and repeats are meant for random splits.
        if isinstance(design or (stored.plan.design if stored else offered.design), RandomSplit):
            train_sizes = offered.train_percents if train_sizes is None else train_sizes
            repeats = offered.repeats if repeats is None else repeats
    variants = () if learners is None else _read_learners(learners)
    percents = () if train_sizes is None else _read_sizes(train_sizes)
    if percents and max(percents) < 1 and not (offered and percents == offered.train_percents):
        notes.append(f"Training sizes are percentages: {max(percents):g} is less than one row in a hundred.")
    return Request(tuple(datasets), variants, percents, repeats, seed, design, tuple(notes))


def _load_preset_datasets(
    names: Sequence[str], given: Sequence[Dataset], stored: Sequence[str]
) -> tuple[list[Dataset], list[str]]:
    """Those that the study still lacks, in the preset's order; and a note on each that is not to be had."""
    by_name = {data.name: data for data in given}
    datasets, notes = [], []
    for name in names:
        if name in by_name:
            datasets.append(by_name[name])
        elif name in stored:
            continue
        elif name in CATALOGUE and not is_available(name):
            notes.append(f"Going on without one of the preset's data sets: {absent(name)}")
        else:
            datasets.append(load_dataset(name))
    return datasets, notes


def _read_learners(learners: Any) -> tuple[Variant, ...]:
    if isinstance(learners, str):
        learners = split_names(learners)
    elif isinstance(learners, Mapping):
        learners = learners.items()
    elif not isinstance(learners, Iterable) or hasattr(learners, "get_params"):  # a forest is iterable
        learners = [learners]
    variants = tuple(map(_read_learner, learners))
    if not variants:
        raise PetError("A study needs at least one learner.")
    return variants


def _read_learner(item: Any) -> Variant:
    match item:
        case str():
            return parse_variant(item)
        case (name, classifier):
            return outside_variant(name, classifier)
    raise PetError(f"A learner is a name, or a pair ('name', classifier); this {type(item).__name__} is neither.")


def load_tables(
    sources: Sequence["Source"], choices: Mapping[str, Any], *, test: "Source | None", scores: Sequence[str]
) -> tuple[list[Dataset], Dataset | None]:
    """The data sets, read with the import choices; and any test table, read as the one data set was."""
    if test is None and scores:  # set aside as they are read, so that they keep all their digits
        choices = {**choices, "ignore": [*choices.get("ignore", ()), *scores]}
    datasets = [source if isinstance(source, Dataset) else load_dataset(source, **choices) for source in sources]
    if test is None:
        return datasets, None
    if len(datasets) != 1:
        raise PetError(f"A test table goes with one data set to train on, and {len(datasets)} were named.")
    from petcore.importing.external import read_external

    return datasets, read_external(test, datasets[0], scores)


def column_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """
    >>> column_names("a, b"), column_names(["a, b"]), column_names(None)
    (('a', 'b'), ('a, b',), ())
    """
    listed = [name.strip() for name in names.split(",")] if isinstance(names, str) else map(str, names or ())
    return tuple(dict.fromkeys(filter(None, listed)))


def _read_sizes(sizes: Sizes) -> tuple[float, ...]:
    if isinstance(sizes, str):
        return parse_percents(sizes)
    percents = tuple(sizes) if isinstance(sizes, Iterable) else (sizes,)
    if not percents:
        raise PetError("A study needs at least one training size.")
    for percent in percents:
        check_percent("training size", percent, or_all=True)
    return tuple(map(float, percents))


def choose_workers(jobs: int | None, scheduler: str | None) -> WorkerFactory:
    """A cluster is tried at once, so that a wrong address is refused before any file is made."""
    if scheduler is None:
        jobs = all_cores() if jobs is None else jobs
        check_whole("The number of jobs", jobs, 1, MAX_JOBS)
        return on_threads(int(jobs))
    if jobs is not None:
        raise PetError("Give a number of jobs or a scheduler, not both: a cluster's workers have their own threads.")
    from petcore.study.execution.cluster import on_cluster

    open_workers = on_cluster(scheduler)
    with open_workers({}, new_cancel_flag()):
        return open_workers
