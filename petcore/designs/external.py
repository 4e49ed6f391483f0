"""Testing on a table that no learner is trained on."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.held_out import HeldOut, check_learnable, one_class_note
from petcore.errors import PetError


@dataclass(frozen=True)
class External(HeldOut):
    kind = "external"
    evidence = "rows"
    rank = 3

    table: str  # the test table's name

    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        return np.ones(len(data), bool), np.zeros(len(data), bool)

    def check_data(self, data: Dataset) -> None:
        check_learnable(data, np.ones(len(data), bool), "the training rows")

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        return one_class_note(tested, np.ones(len(tested), bool), "the test rows")

    @property
    def test_table(self) -> str:
        return self.table

    @property
    def name(self) -> str:
        return f"test: {self.table}"

    @property
    def tested_on(self) -> str:
        return f"the table {self.table}"

    @property
    def flags(self) -> list[str]:
        return [f"--test={self.table}"]


@dataclass(frozen=True)
class NoTraining(HeldOut):
    """Every row is tested. It suits outside scores alone."""

    kind = "no training"
    evidence = "rows"
    default_sizes = (100.0,)
    default_repeats = 1
    trains = False

    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(len(data), bool), np.ones(len(data), bool)

    def check_data(self, data: Dataset) -> None:
        if not len(data):
            raise PetError(f"{data.name} has no rows to judge.")

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        return one_class_note(data, np.ones(len(data), bool), "the rows")

    @property
    def name(self) -> str:
        return "no training"

    @property
    def tested_on(self) -> str:
        return "all the rows, with no training"

    @property
    def flags(self) -> list[str]:
        return []
