"""What a study covers, and how a request widens it."""

import numbers
import unicodedata
from dataclasses import dataclass, field, replace

from petcore.data.dataset import Dataset
from petcore.designs.design import Design, check_percent
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.variants import Variant

MAX_REPEATS = 10_000
MAX_FITS = 2_000_000
MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Plan:
    """The defaults are the paper's."""

    datasets: tuple[str, ...] = ()
    learners: tuple[str, ...] = PAPER_LEARNERS  # and outside scores, which go by their columns' names
    train_percents: tuple[float, ...] = RandomSplit.default_sizes
    repeats: int = RandomSplit.default_repeats
    seed: int = 0
    design: Design = field(default_factory=RandomSplit)

    @classmethod
    def for_design(cls, design: Design) -> "Plan":
        return cls(train_percents=design.default_sizes, repeats=design.default_repeats, design=design)

    @property
    def n_fits(self) -> int:
        n_splits = len(self.train_percents) * self.repeats * self.design.n_folds
        return len(self.datasets) * len(self.learners) * n_splits

    def check(self) -> None:
        for what, items in (
            ("data set", self.datasets),
            ("learner", self.learners),
            ("training size", self.train_percents),
        ):
            if not items:
                raise PetError(f"A study needs at least one {what}.")
        for name in (*self.datasets, *self.learners):
            if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
                raise PetError(f"{name!r} cannot be the name of a data set or learner. Rename it in plain text.")
        self.design.check_sizes(self.train_percents)
        check_whole("The number of repeats", self.repeats, 1, MAX_REPEATS)
        check_whole("The seed", self.seed, 0, MAX_SEED)
        if self.n_fits > MAX_FITS:
            raise PetError(f"That is {self.n_fits:,} fits, and a study holds at most {MAX_FITS:,}.")


def check_whole(what: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, numbers.Integral) or not low <= value <= high:
        raise PetError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}.")


def parse_percents(text: str) -> tuple[float, ...]:
    """
    >>> parse_percents("20, 2.5%,10")
    (2.5, 10.0, 20.0)
    """
    percents = set()
    for word in text.replace(",", " ").replace(";", " ").replace("%", " ").split():
        try:
            percents.add(float(word))
        except ValueError:
            raise PetError(f"The training size '{word}' is not a number. Write sizes as in 10, 20, 40.") from None
    if not percents:
        raise PetError("A study needs at least one training size, such as 10, 20, 40.")
    for percent in percents:
        check_percent("training size", percent, or_all=True)
    return tuple(sorted(percents))


class Conflict(PetError):
    """A request cannot join a stored study, though it could start a new one."""


@dataclass(frozen=True)
class Request:
    """What a user asks for. Whatever is left out comes from the stored plan or, in a new study, from the paper."""

    datasets: tuple[Dataset, ...] = ()
    variants: tuple[Variant, ...] = ()
    train_percents: tuple[float, ...] = ()
    repeats: int | None = None
    seed: int | None = None
    design: Design | None = None
    notes: tuple[str, ...] = ()  # to tell the user

    def check_design(self, stored: Plan) -> None:
        if self.design not in (None, stored.design):
            raise Conflict(f"The study tests on {stored.design.tested_on}. Start a new study for another test design.")

    def widen(self, stored: Plan | None, learners: tuple[str, ...]) -> Plan:
        """The plan that results. `learners` names the stored learners and the new ones together."""
        base = stored or Plan.for_design(self.design or RandomSplit())
        plan = Plan(
            datasets=tuple(dict.fromkeys([*base.datasets, *(data.name for data in self.datasets)])),
            learners=learners,
            train_percents=tuple(sorted(set(self.train_percents))) or base.train_percents,
            repeats=base.repeats if self.repeats is None else self.repeats,
            seed=base.seed if self.seed is None else self.seed,
            design=self.design or base.design,
        )
        plan.check()
        if stored is None:
            return plan
        if plan.seed != stored.seed:
            raise Conflict(f"The study was run with seed {stored.seed}, not {plan.seed}. Start a new study for that.")
        percents = tuple(sorted({*stored.train_percents, *plan.train_percents}))
        plan = replace(plan, train_percents=percents, repeats=max(stored.repeats, plan.repeats))
        plan.check()
        return plan
