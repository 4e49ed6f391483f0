"""The unit of work: the missing fits that share their trees. A task's results depend on nothing but its inputs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.random_split import split
from petcore.errors import Cancelled
from petcore.learners.training import Execution, Training, derive_seed
from petcore.learners.variants import Variant
from petcore.metrics.counts import count
from petcore.metrics.losses import predicted_positives
from petcore.metrics.registry import METRICS
from petcore.models.model import Model
from petcore.study.storage.format1 import DECIMALS, STORED_METRICS
from petcore.study.storage.packed_counts import pack_counts


@dataclass(frozen=True)
class Task:
    dataset: str
    variants: tuple[Variant, ...]
    train_percent: float
    repeat: int
    seed: int  # the study's
    test_percent: float | None


class Fit(NamedTuple):
    key: tuple[str, str, float, int]  # data set, learner, size, repeat
    numbers: tuple[float, ...] = ()  # the rest of schema.FIT_COLUMNS
    counts: bytes = b""
    failure: str = ""


class TaskResult(NamedTuple):
    fits: list[Fit]
    seconds: float


def prepare(task: Task, data: Dataset, execution: Execution) -> tuple[Training, np.ndarray]:
    """The task's training rows, and the positions of its test rows."""
    train, test = split(data, task.seed, task.repeat, task.train_percent, task.test_percent)
    seed = derive_seed(task.seed, data.fingerprint, task.repeat, float(task.train_percent))
    return Training(data, train, seed, execution), test


def run_tasks(tasks: Sequence[Task], datasets: Mapping[str, Dataset], execution: Execution) -> list[TaskResult]:
    """Once cancelled, returns what was done by then."""
    return [_run_task(task, datasets[task.dataset], execution) for task in tasks if not execution.cancel[0]]


def _run_task(task: Task, data: Dataset, execution: Execution) -> TaskResult:
    start = time.perf_counter()
    training, test = prepare(task, data, execution)
    values, labels = data.values.take(test, axis=0), data.labels.take(test)
    values.flags.writeable = False
    fits = []
    for variant in task.variants:
        key = (task.dataset, variant.name, task.train_percent, task.repeat)
        try:
            fits.append(Fit(key, *_score(variant, training, values, labels)))
        except Cancelled:
            break
        except Exception as error:  # one learner's fault must not end the study
            fits.append(Fit(key, failure=_describe(error)))
    return TaskResult(fits, time.perf_counter() - start)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory. Try fewer jobs, fewer trees or a depth limit."
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()


def _score(
    variant: Variant, training: Training, values: np.ndarray, labels: np.ndarray
) -> tuple[tuple[float, ...], bytes]:
    start = training.clock()
    model = Model(variant, training)
    probabilities, unreached_share = model.predictor.predict(values, training.execution)
    seconds = training.clock() - start
    counts = count(labels, probabilities.round(DECIMALS))
    scores = (METRICS[name].compute(counts) for name in STORED_METRICS)
    details = (model.predictor.leaves(), seconds, unreached_share, predicted_positives(counts), model.fell_back)
    return (len(training.rows), len(labels), *scores, *details), pack_counts(counts)
