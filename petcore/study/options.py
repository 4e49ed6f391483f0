"""Reading the values of the options that the command line and Python share."""

from collections.abc import Iterable, Mapping
from typing import Any

from petcore.data.dataset import Dataset
from petcore.data.extras import names_in
from petcore.errors import PetError
from petcore.importing.column_names import listed_names
from petcore.learners.training import all_cores, new_cancel_flag
from petcore.learners.variants import Variant, outside_variant, parse_sweep, split_names
from petcore.study.execution.runner import WorkerFactory, on_threads
from petcore.study.plan import check_whole

MAX_JOBS = 1024
Columns = str | Iterable[str]
Learners = str | Iterable[str | tuple[str, Any]] | Mapping[str, Any]


def read_learners(learners: Any) -> tuple[Variant, ...]:
    if isinstance(learners, str):
        learners = split_names(learners)
    elif isinstance(learners, Mapping):
        learners = learners.items()
    elif not isinstance(learners, Iterable) or hasattr(learners, "get_params"):  # a forest is iterable
        learners = [learners]
    variants = tuple(variant for item in learners for variant in _read_learner(item))
    if not variants:
        raise PetError("A study needs at least one learner.")
    return variants


def _read_learner(item: Any) -> list[Variant]:
    match item:
        case str():
            return parse_sweep(item)
        case (name, classifier):
            return [outside_variant(name, classifier)]
    raise PetError(f"A learner is a name, or a pair ('name', classifier); this {type(item).__name__} is neither.")


def column_names(names: Columns | None, *tables: Dataset) -> tuple[str, ...]:
    """The columns that an option lists, where a comma may be part of the name of a column of these tables."""
    return listed_names(names, [name for data in tables for name in names_in(data)])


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
