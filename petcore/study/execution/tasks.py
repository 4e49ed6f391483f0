"""The unit of work: the missing fits that share their trees. A task's results depend on nothing but its inputs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import Design
from petcore.errors import Cancelled
from petcore.evaluation.losses import predicted_positives
from petcore.evaluation.predictions import Predictions
from petcore.evaluation.registry import METRICS
from petcore.learners.training import Execution, Training
from petcore.learners.variants import Variant
from petcore.models.model import train
from petcore.study.records import FitKey, FitResult
from petcore.study.storage.format2 import DECIMALS, STORED_METRICS
from petcore.study.storage.packed_counts import pack_counts
from petcore.study.storage.packed_predictions import pack_predictions

_UNTRAINED = {"seconds": np.nan, "leaves": np.nan, "unreached_share": np.nan, "fell_back": False}


@dataclass(frozen=True, kw_only=True)
class Task:
    dataset: str
    variants: tuple[Variant, ...] = ()
    scores: tuple[str, ...] = ()  # columns of outside scores, to be judged on the same test rows
    train_percent: float
    repeat: int
    fold: int = 1
    seed: int  # the study's
    design: Design
    keeps_predictions: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*(variant.name for variant in self.variants), *self.scores)

    def key(self, learner: str) -> FitKey:
        return FitKey(self.dataset, learner, self.train_percent, self.repeat, self.fold)


class TaskResult(NamedTuple):
    fits: list[FitResult]
    seconds: float


def prepare(task: Task, data: Dataset, execution: Execution) -> tuple[Training, np.ndarray]:
    """The task's training rows, and the positions of its test rows."""
    place = (data, task.seed, task.repeat, task.fold, task.train_percent)
    split = task.design.split(*place)
    return Training(data, split.train, task.design.learner_seed(*place), execution), split.test


def run_tasks(tasks: Sequence[Task], datasets: Mapping[str, Dataset], execution: Execution) -> list[TaskResult]:
    """Once cancelled, returns what was done by then."""
    return [_run_task(task, datasets[task.dataset], execution) for task in tasks if not execution.cancel[0]]


def _run_task(task: Task, data: Dataset, execution: Execution) -> TaskResult:
    start = time.perf_counter()
    training, test = prepare(task, data, execution)
    values, labels = data.values.take(test, axis=0), data.labels.take(test)
    values.flags.writeable = False
    fits = []
    for name in task.scores:
        predictions = Predictions(test, labels, data.with_role("score")[name].values[test].round(DECIMALS))
        fits.append(_scored(task.key(name), predictions, _UNTRAINED | {"n_train": len(training.rows)}))
    for variant in task.variants:
        try:
            probabilities, details = _fit_and_predict(variant, training, values)
            predictions, n_rows = (
                Predictions(test, labels, probabilities),
                len(data) if task.keeps_predictions else None,
            )
            fits.append(_scored(task.key(variant.name), predictions, details, n_rows))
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


def _scored(key: FitKey, predictions: Predictions, details: dict[str, float], n_rows: int | None = None) -> FitResult:
    """Given the rows of the data set, it keeps each test row's probability too."""
    counts = predictions.counts()
    scores = {name: METRICS[name].compute(counts) for name in STORED_METRICS}
    sizes = {"n_test": len(predictions.rows), "predicted_positives": predicted_positives(counts)}
    kept = b"" if n_rows is None else pack_predictions(predictions, counts, n_rows)
    return FitResult(key, scores | sizes | details, pack_counts(counts), kept)
