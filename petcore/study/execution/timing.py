"""How long work will take: a guess from its size, a trial where the data is large or odd, and then experience."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.random_split import RandomSplit
from petcore.learners.meta.out_of_fold import FOLDS
from petcore.learners.training import Execution
from petcore.learners.variants import Variant
from petcore.study.execution.tasks import Task, run_tasks
from petcore.study.plan import Arm
from petcore.study.splits import Tables, TablesByDesign
from petcore.trees.randomness import permutation

LONG_SECONDS = 15 * 60  # a plan that takes longer is warned of
_OVERHEAD_CELLS = 8000  # a fit of no rows takes as long as this many cells would
_TRIAL_SECONDS = 0.25
_NOTICEABLE = 0.5  # seconds; a shorter wait may be the computer's doing

Kind = tuple[str, tuple[str, ...], Arm]  # tasks that differ only in their repeat
# Seconds taken, and expected, by a kind of task, by its learners on its data set, and by all tasks.
Record = dict[Sequence[object], tuple[float, float]]


def in_words(seconds: float) -> str:
    """
    >>> [in_words(seconds) for seconds in (0.2, 47, 400, 30_000)]
    ['1 s', '45 s', '7 min', '8.3 h']
    """
    if seconds < 88:
        return f"{max(1, round(seconds)) if seconds < 20 else 5 * round(seconds / 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def _kind(task: Task) -> Kind:
    return task.arm.dataset, task.names, task.arm


def _cost(variant: Variant, cells: float) -> float:
    spec, settings = variant.spec, variant.settings
    trees = float(settings.get("trees") or 1) / float(spec.defaults.get("trees") or 1)
    seconds = spec.cost * (cells + _OVERHEAD_CELLS) / 1e6 + spec.root_cost * math.sqrt(cells / 1e6)
    return seconds * trees * (1 if settings["recalibrate"] == "none" else FOLDS)


def _guess(task: Task, data: Dataset) -> float:
    cells = data.values.size * (0.15 + task.arm.train_percent / 100)  # predicting costs something too
    costs = [_cost(variant, cells) for variant in task.variants] or [cells / 1e8]
    return max(costs) + 0.2 * (sum(costs) - max(costs)) + 3e-4 * len(costs)  # the others share most of the work


def _needs_trial(data: Dataset) -> bool:
    """Size alone misleads where CFT's rows × leaves takes over, or where missing values multiply rows."""
    if len(data) < 5000 or not data.values.size:  # scores alone are judged without features
        return False
    return data.values.size > 1e6 or data.n_categories.max() > 1000 or np.isnan(data.values[::7]).mean() > 0.15


def _trial(task: Task, data: Dataset, execution: Execution) -> float:
    """Time the task on ever larger samples, and carry the trend on to all the rows."""
    order = permutation(len(data), 0)
    order = order[
        np.argsort(~np.isin(order, [order[data.labels[order] == label][:2] for label in (0, 1)]), kind="stable")
    ]
    sizes, times = [250], []
    arm = Arm(data.name, RandomSplit(), min(task.arm.train_percent, 80))  # which suits any sample
    while True:
        sample = replace(data.take(order[: sizes[-1]]), groups=None)
        outcomes = run_tasks([replace(task, arm=arm)], {arm[:2]: Tables(sample, sample)}, execution)
        times += [outcome.seconds for outcome in outcomes]
        if execution.cancel[0]:
            return _guess(task, data)
        if len(times) >= 3 and (times[-1] > _TRIAL_SECONDS or 16 * sizes[-1] > len(data)):
            break
        sizes.append(2 * sizes[-1])
    power = min(2.0, max(1.1, math.log(times[-1] / times[-2], 2)))
    growth = _guess(task, data) / _guess(task, sample)
    return times[-1] * growth * (len(data) / sizes[-1]) ** (power - 1)


class TimeEstimate:
    """The seconds of one thread that each task is expected to take, corrected as tasks end or overrun."""

    def __init__(self, tasks: Iterable[Task], tables: TablesByDesign, execution: Execution) -> None:
        self._left: Counter[Kind] = Counter()
        examples: dict[tuple[str, tuple[str, ...]], dict[Kind, Task]] = defaultdict(dict)
        for task in tasks:
            kind = _kind(task)
            self._left[kind] += 1
            examples[kind[:2]][kind] = task
        datasets = {name: each.own for (name, _), each in tables.items()}
        odd = {name for name, data in datasets.items() if _needs_trial(data)}
        self._expected: dict[Kind, float] = {}
        for (name, _), sizes in examples.items():
            data, middle = datasets[name], list(sizes.values())[len(sizes) // 2]
            scale = _trial(middle, data, execution) / _guess(middle, data) if name in odd and middle.variants else 1.0
            self._expected |= {kind: scale * _guess(task, data) for kind, task in sizes.items()}
        self._record: Record = {}

    def seconds(self, task: Task) -> float:
        return self._seconds(_kind(task), self._record)

    def _seconds(self, kind: Kind, record: Record) -> float:
        for like in (kind, kind[:2], ()):
            if like in record:
                taken, expected = record[like]
                ease = 0.0 if like else 2.0  # a few tiny tasks say little about the large ones
                return self._expected[kind] * (taken + ease) / (expected + ease)
        return self._expected[kind]

    def _note(self, kind: Kind, seconds: float, record: Record) -> None:
        for like in (kind, kind[:2], ()):
            taken, expected = record.get(like, (0.0, 0.0))
            record[like] = taken + seconds, expected + self._expected[kind]

    def finish(self, task: Task, seconds: float) -> None:
        self._left[_kind(task)] -= 1
        self._note(_kind(task), seconds, self._record)

    def seconds_left(self, under_way: Iterable[tuple[Sequence[Task], float]] = ()) -> float:
        """`under_way` has the batches that have begun, and the seconds spent on each.

        An overdue batch is expected to need as long again as it is late, which at once raises the estimates of
        similar tasks.
        """
        left, record, to_finish = self._left.copy(), self._record.copy(), 0.0
        for batch, spent in under_way:
            due = sum(map(self.seconds, batch))
            rest = max(abs(due - spent), 0.1 * due)
            to_finish += rest
            for task in batch:
                left[_kind(task)] -= 1
                if spent > max(due, _NOTICEABLE):
                    self._note(_kind(task), (spent + rest) * self.seconds(task) / due, record)
        return to_finish + sum(self._seconds(kind, record) * count for kind, count in left.items() if count)
