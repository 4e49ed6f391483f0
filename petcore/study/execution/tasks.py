"""The unit of work: the missing fits that share their trees. A task's results depend on nothing but its inputs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import Design
from petcore.errors import Cancelled
from petcore.learners.training import Execution, Training, derive_seed
from petcore.learners.variants import Variant
from petcore.metrics.losses import predicted_positives
from petcore.metrics.predictions import Predictions
from petcore.metrics.registry import METRICS
from petcore.models.model import train
from petcore.study.records import FitKey, FitResult
from petcore.study.storage.format1 import DECIMALS, STORED_METRICS
from petcore.study.storage.packed_counts import pack_counts


@dataclass(frozen=True, kw_only=True)
class Task:
    dataset: str
    variants: tuple[Variant, ...]
    train_percent: float
    repeat: int
    fold: int = 1
    seed: int  # the study's
    design: Design

    def key(self, learner: str) -> FitKey:
        return FitKey(self.dataset, learner, self.train_percent, self.repeat, self.fold)


class TaskResult(NamedTuple):
    fits: list[FitResult]
    seconds: float


def prepare(task: Task, data: Dataset, execution: Execution) -> tuple[Training, np.ndarray]:
    """The task's training rows, and the positions of its test rows."""
    split = task.design.split(data, task.seed, task.repeat, task.fold, task.train_percent)
    seed = derive_seed(task.seed, data.fingerprint, task.repeat, float(task.train_percent))
    return Training(data, split.train, seed, execution), split.test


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
        try:
            probabilities, details = _fit_and_predict(variant, training, values)
            fits.append(_scored(task.key(variant.name), Predictions(test, labels, probabilities), details))
        except Cancelled:
            break
        except Exception as error:  # one learner's fault must not end the study
            fits.append(FitResult(task.key(variant.name), failure=_describe(error)))
    return TaskResult(fits, time.perf_counter() - start)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory. Try fewer jobs, fewer trees or a depth limit."
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()


def _fit_and_predict(variant: Variant, training: Training, values: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    """The probabilities, and what there is to say of the fit."""
    start = training.clock()
    model = train(variant, training)
    probabilities, unreached_share = model.predictor.predict_with_share(values, training.execution)
    return probabilities.round(DECIMALS), {
        "seconds": training.clock() - start,
        "n_train": len(training.rows),
        "leaves": model.predictor.leaves(),
        "unreached_share": unreached_share,
        "fell_back": model.fell_back,
    }


def _scored(key: FitKey, predictions: Predictions, details: dict[str, float]) -> FitResult:
    counts = predictions.counts()
    scores = {name: METRICS[name].compute(counts) for name in STORED_METRICS}
    sizes = {"n_test": len(predictions.rows), "predicted_positives": predicted_positives(counts)}
    return FitResult(key, scores | sizes | details, pack_counts(counts))
