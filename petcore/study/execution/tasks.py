"""The unit of work: the missing fits that share their trees. A task's results depend on nothing but its inputs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.weights import is_weighted
from petcore.designs.class_share import with_odds_times
from petcore.errors import Cancelled
from petcore.evaluation.classes import score_classes
from petcore.evaluation.losses import predicted_positives
from petcore.evaluation.predictions import Predictions
from petcore.evaluation.registry import METRICS
from petcore.learners.meta.each_class import EachClass
from petcore.learners.training import Execution, Training
from petcore.learners.variants import Variant
from petcore.models.fitting import train
from petcore.models.model import Model
from petcore.study.plan import Arm
from petcore.study.records import FitKey, FitResult
from petcore.study.splits import Rows, Tables, TablesByDesign, draw_rows
from petcore.study.storage.format3 import DECIMALS, DETAILS, STORED_METRICS
from petcore.study.storage.packed_counts import pack_counts
from petcore.study.storage.packed_predictions import pack_classes, pack_predictions

_UNTRAINED = dict.fromkeys(DETAILS, np.nan) | {"fell_back": False}


@dataclass(frozen=True, kw_only=True)
class Task:
    arm: Arm
    variants: tuple[Variant, ...] = ()
    scores: tuple[str, ...] = ()  # columns of outside scores, to be judged on the same test rows
    repeat: int = 1
    fold: int = 1
    seed: int = 0  # the study's
    keeps_predictions: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*(variant.name for variant in self.variants), *self.scores)

    def key(self, learner: str) -> FitKey:
        return FitKey(self.arm, learner, self.repeat, self.fold)


class TaskResult(NamedTuple):
    fits: list[FitResult]
    seconds: float


class Sample(NamedTuple):
    """The training rows and the test rows of one repeat and fold, which all learners share."""

    training: Training
    rows: Rows
    values: np.ndarray  # of the test rows
    tested: Dataset  # the table that holds them

    @classmethod
    def draw(cls, arm: Arm, tables: Tables, seed: int, repeat: int, fold: int, execution: Execution) -> "Sample":
        rows = draw_rows(arm, tables, seed, repeat, fold)
        learner_seed = arm.design.learner_seed(tables.own, seed, repeat, fold, arm.train_percent)
        values = tables.tested.values.take(rows.test, axis=0)
        values.flags.writeable = False
        training = Training.of(tables.own, rows.train, learner_seed, execution)
        return cls(training, rows, values, tables.tested)

    def fit(self, variant: Variant) -> tuple[Model, Predictions, dict[str, float]]:
        """The model, what it says of the test rows, and the details of the fit."""
        training, start = self.training, self.training.clock()
        model = train(variant, training)
        predictor = model.without(self.tested.origin.without).predictor
        if isinstance(predictor, EachClass):
            probabilities, unreached_share = predictor.predict_all(self.values, training.execution)
        else:
            probabilities, unreached_share = predictor.predict_with_share(self.values, training.execution)
        if self.rows.odds_ratio > 0:
            probabilities = with_odds_times(probabilities, self.rows.odds_ratio)
        details = {
            "seconds": training.clock() - start,
            "n_train": len(training.rows),
            "leaves": model.predictor.leaves(),
            "unreached_share": unreached_share,
            "fell_back": model.fell_back,
            "odds_ratio": self.rows.odds_ratio,
        }
        return model, Predictions.of(self.tested, self.rows.test, probabilities.round(DECIMALS)), details


def run_tasks(tasks: Sequence[Task], tables: TablesByDesign, execution: Execution) -> list[TaskResult]:
    """Once cancelled, returns what was done by then."""
    return [_run_task(task, tables[task.arm[:2]], execution) for task in tasks if not execution.cancel[0]]


def _run_task(task: Task, tables: Tables, execution: Execution) -> TaskResult:
    start = time.perf_counter()
    sample = Sample.draw(task.arm, tables, task.seed, task.repeat, task.fold, execution)
    test, weighted = sample.rows.test, is_weighted(tables.tested)
    n_rows = len(tables.tested) if task.keeps_predictions or weighted else None
    fits = []
    for name in task.scores:
        probabilities = tables.tested.with_role("score")[name].values[test].round(DECIMALS)
        details = _UNTRAINED | {"n_train": len(sample.rows.train)}
        predictions = Predictions.of(tables.tested, test, probabilities)
        fits.append(_scored(task.key(name), predictions, details, n_rows if weighted else None))
    for variant in task.variants:
        try:
            key, (_, predictions, details) = task.key(variant.name), sample.fit(variant)
            if tables.tested.classes is None:
                fits.append(_scored(key, predictions, details, n_rows))
            else:  # counts cannot hold what a row was given for all classes, so every fit keeps its rows
                scores = details | score_classes(predictions, tables.tested)
                fits.append(FitResult(key, scores, predictions=pack_classes(predictions, len(tables.tested))))
        except Cancelled:
            break
        except Exception as error:  # one learner's fault must not end the study
            fits.append(FitResult(task.key(variant.name), failure=_describe(error)))
    return TaskResult(fits, time.perf_counter() - start)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory. Try fewer jobs, fewer trees or a depth limit."
    return f"{type(error).__name__}: {error}".encode(errors="replace").decode()


def _scored(key: FitKey, predictions: Predictions, details: dict[str, float], n_rows: int | None = None) -> FitResult:
    """Given the rows of the tested table, it keeps each test row's probability too."""
    counts = predictions.counts()
    scores = {name: METRICS[name].compute(counts) for name in STORED_METRICS}
    if predictions.weights is not None:  # the file counts every row once
        counts = predictions._replace(weights=None).counts()
    sizes = {"n_test": len(predictions.rows), "predicted_positives": predicted_positives(counts)}
    kept = b"" if n_rows is None else pack_predictions(predictions, counts, n_rows)
    return FitResult(key, details | scores | sizes, pack_counts(counts), kept)
