"""The one runner. It hands tasks to an executor, wherever that runs them, and saves what comes back."""

import math
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import numpy as np

from petcore.errors import Cancelled
from petcore.learners.training import Execution
from petcore.learners.variants import Variant
from petcore.study.execution.tasks import Task, TaskResult, run_tasks
from petcore.study.execution.timing import TimeEstimate
from petcore.study.plan import Arm, Plan
from petcore.study.records import FitKey, FitResult
from petcore.study.splits import TablesByDesign
from petcore.study.storage.writer import Writer

_SAVE_EVERY = 0.25  # seconds
_WORTH_THREADS = 0.2  # seconds; a shorter task gains nothing from being spread


@dataclass(frozen=True)
class Workers:
    """Somewhere to run tasks."""

    count: Callable[[], int]  # how many there are now, at least 1; raises if no result can be expected any more
    submit: Callable[[list[Task], int], "Future[list[TaskResult]]"]  # a batch, and the threads that it may use
    batch_seconds: float  # enough work for the cost of sending a batch not to matter


# Given the data and the cancel flag. Entering raises Cancelled if the flag goes up while workers are being found.
WorkerFactory = Callable[[TablesByDesign, np.ndarray], AbstractContextManager[Workers]]


def on_threads(jobs: int, make_executor: Callable[[int], Executor] = ThreadPoolExecutor) -> WorkerFactory:
    @contextmanager
    def open_workers(tables: TablesByDesign, cancel: np.ndarray) -> Iterator[Workers]:
        def submit(batch: list[Task], threads: int) -> "Future[list[TaskResult]]":
            return executor.submit(run_tasks, batch, tables, Execution(cancel, threads))

        with make_executor(jobs) as executor:
            yield Workers(lambda: jobs, submit, batch_seconds=0.03)

    return open_workers


@dataclass(frozen=True)
class Progress:
    saved: int  # fits that are safely in the file
    total: int
    failed: int
    seconds_left: float


def list_tasks(
    plan: Plan, tables: TablesByDesign, variants: Collection[Variant], finished: Collection[FitKey]
) -> list[Task]:
    """Repeat 1 of everything first, and small data sets before large, so whole curves appear early."""
    sharing: dict[str, list[Variant]] = {}
    for variant in sorted(variants, key=lambda variant: variant.settings.get("trees") or 0):  # more trees add to fewer
        sharing.setdefault(variant.spec.shares or f"only {variant.spec.name}", []).append(variant)

    def place(split: tuple[Arm, int]) -> tuple[object, ...]:
        (name, design, size, share), fold = split
        first = size if design.evidence == "sites" else fold  # a point of the curve needs every site
        return tables[name, design].own.values.size, name, plan.designs.index(design), share or 0, first, size, fold

    splits = sorted(((arm, fold) for arm in plan.arms for fold in range(1, arm.design.n_folds + 1)), key=place)
    largest = {design: plan.under(design).train_percents[-1] for design in plan.designs}
    tasks = []
    for repeat, (arm, fold) in product(range(1, plan.repeats + 1), splits):
        if repeat > plan.arms[arm]:
            continue
        keeps = arm.train_percent == largest[arm.design] or arm.design.evidence != "splits"
        task = partial(Task, arm=arm, repeat=repeat, fold=fold, seed=plan.seed, keeps_predictions=keeps)
        done = {name for name in plan.learners if (arm, name, repeat, fold) in finished} if finished else ()
        if scores := tuple(score for score in plan.scores.get(arm.tested, ()) if score not in done):
            tasks.append(task(scores=scores))
        missing = (tuple(variant for variant in group if variant.name not in done) for group in sharing.values())
        tasks += [task(variants=group) for group in missing if group]
    return tasks


def run(writer: Writer, open_workers: WorkerFactory, cancel: np.ndarray) -> Generator[Progress, None, None]:
    """Run the study's missing fits, reporting before the first and after each save. Raise `cancel` to stop."""
    job = _Run(writer, cancel)
    if job.unfinished:
        try:
            with open_workers(writer.tables, cancel) as workers:
                yield from job.run(workers)
            return
        except Cancelled:
            pass
    yield job.progress(n_workers=1)


class _Run:
    def __init__(self, writer: Writer, cancel: np.ndarray) -> None:
        study = writer.study.file
        study.refresh()
        self._writer, self._cancel = writer, cancel
        self._waiting = deque(list_tasks(study.plan, writer.tables, writer.variants, study.finished()))
        self._running: dict[Future[list[TaskResult]], list[Task]] = {}
        self._unsaved: list[FitResult] = []
        self._saved, self._failed = study.n_finished, 0
        self._total = self._saved + sum(len(task.names) for task in self._waiting)
        self._estimate = TimeEstimate(self._waiting, writer.tables, Execution(cancel))
        self._work_left = self._estimate.seconds_left()  # of one thread, as of the last report
        self._began: dict[Future[list[TaskResult]], float] = {}

    @property
    def unfinished(self) -> bool:
        return bool(self._running or (self._waiting and not self._cancel[0]))

    def run(self, workers: Workers) -> Iterator[Progress]:
        yield self.progress(workers.count())
        last_save = time.perf_counter()
        try:
            while self.unfinished:
                n_workers = workers.count()
                self._hand_out(workers, n_workers)
                self._collect()
                if time.perf_counter() - last_save >= _SAVE_EVERY or not self.unfinished:
                    last_save = time.perf_counter()
                    self._save()
                    yield self.progress(n_workers)
        except BaseException:
            self._cancel[0] = 1
            self._save()
            raise

    def _hand_out(self, workers: Workers, n_workers: int) -> None:
        """Two batches for each worker, so that none stands idle during a save."""
        while self._waiting and len(self._running) < 2 * n_workers and not self._cancel[0]:
            batch = [self._waiting.popleft()]
            seconds = self._estimate.seconds(batch[0])
            while self._waiting and seconds + self._estimate.seconds(self._waiting[0]) <= workers.batch_seconds:
                batch.append(self._waiting.popleft())
                seconds += self._estimate.seconds(batch[-1])
            self._running[workers.submit(batch, self._threads_for(seconds, n_workers))] = batch
        now = time.perf_counter()  # batches begin in the order in which they were sent
        self._began = {future: self._began.get(future, now) for future in islice(self._running, n_workers)}

    def _threads_for(self, seconds: float, n_workers: int) -> int:
        """A task gets as large a share of the cores as it is of the work that is left, so that none stands idle."""
        if seconds < _WORTH_THREADS:
            return 1
        if len(self._waiting) < n_workers:
            return n_workers
        return math.ceil(n_workers * seconds / max(self._work_left, seconds))

    def _collect(self) -> None:
        if self._cancel[0]:
            self._running = {future: batch for future, batch in self._running.items() if not future.cancel()}
        done, _ = wait(self._running, timeout=0.1, return_when=FIRST_COMPLETED)
        for future in sorted(done, key=lambda future: future.exception() is not None):  # keep results before raising
            batch = self._running.pop(future)
            for task, result in zip(batch, future.result(), strict=False):  # a cancelled batch returns fewer
                self._unsaved += result.fits
                self._estimate.finish(task, result.seconds)

    def _save(self) -> None:
        fits, self._unsaved = self._unsaved, []
        if fits:
            self._writer.save(fits)
            n_failed = sum(bool(fit.failure) for fit in fits)
            self._failed += n_failed
            self._saved += len(fits) - n_failed

    def progress(self, n_workers: int) -> Progress:
        now = time.perf_counter()
        self._work_left = self._estimate.seconds_left(
            (self._running[future], now - began) for future, began in self._began.items() if future in self._running
        )
        return Progress(self._saved, self._total, self._failed, self._work_left / n_workers)
