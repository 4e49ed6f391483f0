"""What every way of splitting rows can do."""

import numbers
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import PetError


class Split(NamedTuple):
    train: np.ndarray  # uint32 row positions, ascending
    test: np.ndarray

    @classmethod
    def of(cls, train: np.ndarray, test: np.ndarray) -> "Split":
        """From two masks."""
        return cls(np.flatnonzero(train).astype(np.uint32), np.flatnonzero(test).astype(np.uint32))


class Design(ABC):
    """A way of splitting rows. Each is a frozen dataclass, whose fields are its settings."""

    @abstractmethod
    def split(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> Split:
        """The same rows for every learner. Within a repeat and fold, larger training sets hold the smaller ones."""

    @abstractmethod
    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        """Raise PetError for sizes or settings that no data could satisfy."""

    @abstractmethod
    def check_data(self, data: Dataset) -> None:
        """Raise PetError for data that cannot be split so."""

    @property
    @abstractmethod
    def tested_on(self) -> str:
        """A phrase that finishes "The study tests on …"."""

    @property
    @abstractmethod
    def flags(self) -> list[str]:
        """What asks for it on the command line."""


def check_percent(what: str, percent: float) -> None:
    if not isinstance(percent, numbers.Real) or not 0 < percent < 100:
        shown = f"{percent:g}" if isinstance(percent, float) else repr(percent)
        raise PetError(f"A {what} is a percentage of the rows, above 0 and below 100; {shown} is not.")


def shuffled(n: int, seed: int) -> np.ndarray:
    from petcore.trees.randomness import permutation  # here, so that opening a study does not load numba

    return permutation(n, seed)
