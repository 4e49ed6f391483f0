"""What a study is: a list of arms, and a list of learners to train in each."""

import numbers
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

from petcore.designs.design import Design, check_percent
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.learners.registry import PAPER_LEARNERS

MAX_REPEATS = 10_000
MAX_FITS = 2_000_000
MAX_SEED = 2**63 - 1


class Conflict(PetError):
    """A request cannot join a stored study, though it could start a new one."""


class Arm(NamedTuple):
    """One way to draw training and test rows. Every learner gets the same rows from it."""

    dataset: str
    design: Design
    train_percent: float
    class_share: float | None = None  # percent of positives among the training rows; None leaves the natural share

    @property
    def tested(self) -> str:
        """The name of the table that holds its test rows."""
        return self.design.test_table or self.dataset


def arms_of(
    datasets: Iterable[str], design: Design, sizes: Iterable[float], repeats: int, class_shares: Iterable[float] = ()
) -> dict[Arm, int]:
    """Every combination, each with its repeats. The natural share is always among them."""
    combinations = product(datasets, sorted(sizes), [None, *sorted(class_shares)])
    return {Arm(dataset, design, size, share): repeats for dataset, size, share in combinations}


@dataclass(frozen=True)
class Plan:
    # The repeats of each arm. One whose class share the table cannot supply has none.
    arms: Mapping[Arm, int] = field(default_factory=dict)
    learners: tuple[str, ...] = PAPER_LEARNERS  # and outside scores, which go by their columns' names
    seed: int = 0
    scores: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the outside scores that each table has

    @cached_property
    def datasets(self) -> tuple[str, ...]:
        """Those that are trained on. A test table is not among them."""
        return tuple(dict.fromkeys(arm.dataset for arm in self.arms))

    @cached_property
    def designs(self) -> tuple[Design, ...]:
        """From the most internal to the test tables."""
        return tuple(sorted(dict.fromkeys(arm.design for arm in self.arms), key=lambda design: design.rank))

    @property
    def design(self) -> Design:
        """The first of `designs`. A plan without arms has the paper's design, sizes and repeats."""
        return self.designs[0] if self.arms else RandomSplit()

    @cached_property
    def train_percents(self) -> tuple[float, ...]:
        return tuple(sorted({arm.train_percent for arm in self.arms})) or RandomSplit.default_sizes

    @cached_property
    def class_shares(self) -> tuple[float, ...]:
        return tuple(sorted({arm.class_share for arm in self.arms if arm.class_share is not None}))

    @property
    def repeats(self) -> int:
        return max(self.arms.values(), default=RandomSplit.default_repeats)

    @cached_property
    def n_fits(self) -> int:
        return sum(n * arm.design.n_folds * len(self.learners_in(arm.tested)) for arm, n in self.arms.items())

    def learners_in(self, *tables: str) -> tuple[str, ...]:
        """Without the outside scores that none of these tables has."""
        absent = {name for names in self.scores.values() for name in names}
        absent.difference_update(*(self.scores.get(table, ()) for table in tables))
        return tuple(name for name in self.learners if name not in absent)

    def under(self, design: Design) -> "Plan":
        arms = {arm: repeats for arm, repeats in self.arms.items() if arm.design == design}
        return replace(self, arms=arms, learners=self.learners_in(*(arm.tested for arm in arms)))

    def at(self, class_share: float | None) -> "Plan":
        return replace(self, arms={arm: n for arm, n in self.arms.items() if arm.class_share == class_share and n})

    def widened(self, other: "Plan") -> "Plan":
        """The arms and learners of both, its own first. A design gets every combination, so no curve has a gap."""
        both, arms = replace(self, arms={**self.arms, **other.arms}), dict(self.arms)
        for design in dict.fromkeys(arm.design for arm in both.arms):
            part = both.under(design)
            repeats = max(n for plan in (self, other) for n in plan.under(design).arms.values())
            arms |= arms_of(part.datasets, design, part.train_percents, repeats, part.class_shares)
        learners = tuple(dict.fromkeys([*self.learners, *other.learners]))
        return Plan(arms, learners, self.seed, {**self.scores, **other.scores})

    def check(self) -> None:
        for what, items in (("data set", self.arms), ("learner", self.learners)):
            if not items:
                raise PetError(f"A study needs at least one {what}.")
        for name in (*self.datasets, *self.learners):
            if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                raise PetError(f"{name!r} cannot be the name of a data set or learner. Rename it in plain text.")
        for arm, repeats in self.arms.items():
            arm.design.check_sizes((arm.train_percent,))
            check_whole("The number of repeats", repeats, int(arm.class_share is None), MAX_REPEATS)
            if arm.class_share is not None:
                check_percent("class share", arm.class_share)
                if arm.design.largest_size is None or not arm.design.trains:
                    raise PetError("Class shares are compared on the same test rows, so they need a fixed test share.")
        check_whole("The seed", self.seed, 0, MAX_SEED)
        if self.n_fits > MAX_FITS:
            raise PetError(f"That is {self.n_fits:,} fits, and a study holds at most {MAX_FITS:,}.")


def check_whole(what: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, numbers.Integral) or not low <= value <= high:
        raise PetError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}.")
