"""What runs on a cluster's workers.

Every release must keep `version` here under this name, so that any other release can ask for it.
"""

from collections.abc import Mapping
from typing import Any

import distributed

import petcore.version
from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.training import Execution, new_cancel_flag
from petcore.study.execution.tasks import Task, TaskResult, run_tasks
from petcore.study.execution.warmup import warm_up


class StudyData(distributed.WorkerPlugin):
    """A run's data. The scheduler gives it to each worker once, and to any that joins or restarts."""

    def __init__(self, datasets: Mapping[str, Dataset]) -> None:
        self.datasets = dict(datasets)
        self.warm = False

    def setup(self, worker: Any) -> None:
        self.cancel = new_cancel_flag()

    def teardown(self, worker: Any) -> None:
        self.cancel[0] = 1  # the run is over, so stop the kernels that still work for it


def version() -> str:
    return petcore.version.VERSION


def require_version(found: object, wanted: str) -> None:
    if found != wanted:
        has = f"PET Lab {found}" if isinstance(found, str) else "no usable PET Lab"
        raise PetError(f"A worker of the cluster has {has}, and needs version {wanted}. Any finished fits are kept.")


def run_batch(batch: list[Task], data_name: str, wanted_version: str) -> list[TaskResult]:
    require_version(version(), wanted_version)  # this worker may have joined since the first check
    data: Any = distributed.get_worker().plugins[data_name]
    if not data.warm:
        warm_up()  # so that compiling is not timed as a fit
        data.warm = True
    return run_tasks(batch, data.datasets, Execution(data.cancel))
