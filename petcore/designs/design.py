"""What every way of splitting rows can do."""

import json
import numbers
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from petcore.data.dataset import Dataset, SideRole
from petcore.data.extras import without_features
from petcore.errors import PetError


class Split(NamedTuple):
    train: np.ndarray  # uint32 row positions, ascending
    test: np.ndarray

    @classmethod
    def of(cls, train: np.ndarray, test: np.ndarray) -> "Split":
        """From two masks."""
        return cls(np.flatnonzero(train).astype(np.uint32), np.flatnonzero(test).astype(np.uint32))


# What varies from one test set to the next, and so which question an interval answers.
EvidenceKind = Literal[
    "splits",  # the same rows, dealt anew: how would this learner do on another sample of this size?
    "rows",  # nothing: how would these fitted models do on more rows like the test rows?
    "sites",  # the site: how would they do at more sites like these?
]


@dataclass(frozen=True)
class Design(ABC):
    """A way of splitting rows. Its fields are its settings, and are stored with a study."""

    kind: ClassVar[str]
    evidence: ClassVar[EvidenceKind]
    default_sizes: ClassVar[tuple[float, ...]]
    default_repeats: ClassVar[int]
    trains: ClassVar[bool] = True
    rank: ClassVar[int] = 0  # a study lists its designs by this, and chooses its model under the first

    @abstractmethod
    def split(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> Split:
        """The same rows for every learner. Within a repeat and fold, larger training sets hold the smaller ones."""

    @abstractmethod
    def learner_seed(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> int:
        """The seed of the learners that are trained on that split."""

    @abstractmethod
    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        """Raise PetError for sizes or settings that no data could satisfy."""

    @abstractmethod
    def check_data(self, data: Dataset) -> None:
        """Raise PetError for data that cannot be split so."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What it is called in `scores()` and in a selection. Designs that differ have different names."""

    @property
    @abstractmethod
    def tested_on(self) -> str:
        """A phrase that finishes "The study tests on …"."""

    @property
    @abstractmethod
    def flags(self) -> list[str]:
        """What asks for it on the command line."""

    @property
    def n_folds(self) -> int:
        return 1

    @property
    def largest_size(self) -> float | None:
        """The size that trains on every row that is not tested. None if the test rows depend on the size."""
        return 100.0

    @property
    def test_table(self) -> str | None:
        """The name of the table that it tests on, if that is not the one that it trains on."""
        return None

    @property
    def splits_by(self) -> tuple[str, SideRole] | None:
        """The column that parts the rows, and its role."""
        return None

    def sees(self, column: str, role: SideRole | None) -> bool:
        """Another design's time or site is no concern of this one."""
        return role not in ("time", "site") or (column, role) == self.splits_by

    def prepare(self, data: Dataset) -> Dataset:
        """A study's table as it would be with this design alone, which never learns from the column it splits by."""
        extras = tuple(column for column in data.extras if self.sees(column.name, column.role))
        data = data if extras == data.extras else replace(data, extras=extras)
        return without_features(data, [self.splits_by[0]]) if self.splits_by else data

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        """What the user should know of how this data is split, such as the rows that are left out."""
        return []

    def describe(self, data: Dataset) -> str:
        """Where the rows of this data are parted, if `tested_on` leaves that open."""
        return ""

    def to_json(self) -> str:
        return json.dumps({"kind": self.kind} | asdict(self))


def check_both_classes(data: Dataset) -> None:
    """Each class must be able to stand on both sides of a split."""
    names = data.negative, data.positive
    if data.classes is not None:  # any but the commonest may be absent from one side
        commonest = data.schema.classes[int(data.classes[data.strata.argmin()])]
        names = commonest, f"not {commonest}"
    for label in (1, 0):
        name, rows = names[label], (data.strata > 0) == label
        if rows.sum() < 2:
            raise PetError(
                f"{data.name}: the class '{name}' has {rows.sum()} row(s), and a split needs two: "
                "one to train on and one to test."
            )
        if data.groups is not None and np.ptp(data.groups[rows]) == 0:
            raise PetError(
                f"{data.name}: all rows of the class '{name}' are in one group, so it cannot be on both sides "
                "of a split. Choose another group column, or none."
            )


def check_percent(what: str, percent: float, *, or_all: bool = False) -> None:
    if not isinstance(percent, numbers.Real) or not (0 < percent < 100 or (or_all and percent == 100)):
        shown = f"{percent:g}" if isinstance(percent, float) else repr(percent)
        most = "up to" if or_all else "below"
        raise PetError(f"A {what} is a percentage of the rows, above 0 and {most} 100; {shown} is not.")
