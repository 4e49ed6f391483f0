"""K-fold cross-validation: every row is held out once in each repeat."""

import numbers
from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import check_both_classes
from petcore.designs.held_out import HeldOut
from petcore.designs.sampling import Units, deal, shuffled
from petcore.errors import PetError
from petcore.learners.training import derive_seed

MOST_FOLDS = 1000


@dataclass(frozen=True)
class Folds(HeldOut):
    kind = "folds"
    evidence = "splits"

    k: int

    @property
    def n_folds(self) -> int:
        return self.k

    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        units = Units.of(data.strata, data.groups)
        drawn = shuffled(len(units.sizes), derive_seed(seed, repeat, "folds"))
        # Units with positives are dealt first, and large ones before small, so that both spread evenly.
        order = drawn[np.lexsort((-units.sizes[drawn], -units.strata[drawn]))]
        folds = np.argsort(order) % self.k + 1 if data.groups is None else deal(order, self.k)
        test = (folds == fold)[units.of_row]
        return ~test, test

    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        if not isinstance(self.k, numbers.Integral) or not 2 <= self.k <= MOST_FOLDS:
            raise PetError(f"The number of folds must be a whole number from 2 to {MOST_FOLDS:,}, not {self.k!r}.")
        super().check_sizes(train_percents)

    def check_data(self, data: Dataset) -> None:
        check_both_classes(data)
        if (n_units := len(Units.of(data.labels, data.groups).sizes)) < self.k:
            noun = "rows" if data.groups is None else "groups"
            raise PetError(f"{data.name} has {n_units:,} {noun}, too few for {self.k:,} folds.")

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        shares = Units.of(data.labels, data.groups).shares
        if (fewest := min(np.count_nonzero(shares > 0), np.count_nonzero(shares < 1))) >= self.k:
            return []
        return [f"The rarer class can reach only {fewest:,} of the {self.k:,} folds, so the others have no AUC."]

    @property
    def name(self) -> str:
        return f"{self.k} folds"

    @property
    def tested_on(self) -> str:
        return f"each of {self.k:,} folds in turn"

    @property
    def flags(self) -> list[str]:
        return ["--folds", str(self.k)]
