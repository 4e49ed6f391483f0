"""What a learner is given, and what it gives back."""

import hashlib
import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from petcore.data.classes import yes_no_tables
from petcore.data.dataset import Dataset
from petcore.data.weights import training_weights

T = TypeVar("T")


def derive_seed(*parts: object) -> int:
    """A seed that depends on the parts alone, on every machine."""
    return int.from_bytes(hashlib.sha256("|".join(map(str, parts)).encode()).digest()[:8], "little") >> 1


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def new_cancel_flag() -> np.ndarray:
    """Setting its one element stops every kernel that was given it."""
    return np.zeros(1, np.uint8)


@dataclass(frozen=True)
class Execution:
    """How work is carried out. It never changes a result."""

    cancel: np.ndarray = field(default_factory=new_cancel_flag)
    threads: int = 1

    def map_ranges(self, work: Callable[[range], T], n: int, most: int | None = None) -> list[T]:
        """Do `work` on consecutive parts of range(n), each of at most `most` items."""
        if self.threads == 1 and n <= (most or n):
            return [work(range(n))]
        step = max(1, min(math.ceil(n / self.threads), most or n))
        parts = [range(start, min(n, start + step)) for start in range(0, max(1, n), step)]
        if self.threads == 1:
            return [work(part) for part in parts]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, parts))


@dataclass
class Training:
    """The training rows, and the trees already grown on them."""

    data: Dataset
    rows: np.ndarray  # uint32, ascending
    seed: int
    execution: Execution
    weights: np.ndarray | None = None  # for each of `rows`; a row of weight 2 counts twice, but is held out whole
    _seconds_saved: float = 0.0
    _shared: dict[Hashable, tuple[Any, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, rows: np.ndarray, seed: int, execution: Execution) -> "Training":
        """With the weights that the data set's sampling and censoring call for."""
        return cls(data, rows, seed, execution, training_weights(data, rows))

    def __post_init__(self) -> None:
        self.given_rows = self.rows  # those of no weight too
        if self.weights is not None:  # a row that weighs nothing must not even move a cut
            self.rows, self.weights = self.rows[self.weights > 0], self.weights[self.weights > 0].astype(np.float64)

    def weights_of(self, places: np.ndarray) -> np.ndarray | None:
        """The weights of some of the training rows, if they have any."""
        return None if self.weights is None else self.weights[places]

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """Make something once for all the learners that need it."""
        if key in self._shared:
            self._seconds_saved += self._shared[key][1]
        else:
            start = self.clock()
            self._shared[key] = make(), self.clock() - start
        return self._shared[key][0]

    def clock(self) -> float:
        """Seconds that count shared work each time it is used, so a learner is timed as if it ran alone."""
        return self._seconds_saved + sum(each._seconds_saved for each in self.by_class) + time.perf_counter()

    @cached_property
    def by_class(self) -> list["Training"]:
        """With several classes: these rows, for each class against the rest."""
        tables = () if self.data.classes is None else yes_no_tables(self.data)
        return [self.of(data, self.rows, derive_seed(self.seed, n), self.execution) for n, data in enumerate(tables)]

    @property
    def labels(self) -> np.ndarray:
        return self.data.labels[self.rows]

    @property
    def base_rate(self) -> float:
        return float(np.average(self.labels, weights=self.weights))

    @cached_property
    def columns(self) -> np.ndarray:
        """The positions (uint32) of the features that vary in these rows. The others must not change a result."""
        from petcore.trees.ranking import varying_features  # not before it is needed, since it loads numba

        return varying_features(self.data, self.rows)

    def units(self) -> np.ndarray:
        """For each training row, a number from 0 that it shares with the rest of its group."""
        if self.data.groups is None:
            return np.arange(len(self.rows))
        return np.unique(self.data.groups[self.rows], return_inverse=True)[1]


class Predictor(ABC):
    """What a learner has learned."""

    @abstractmethod
    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        """Each row's probability (float64). `values` is laid out, and has been checked, as a `Dataset`'s."""

    def predict_with_share(self, values: np.ndarray, execution: Execution) -> tuple[np.ndarray, float]:
        """The probabilities, and a CFT's mean share of weight from leaves that a row does not reach."""
        return self.predict(values, execution), math.nan

    def leaves(self) -> float:
        """The mean number in a tree; NaN if that has no meaning."""
        return math.nan
