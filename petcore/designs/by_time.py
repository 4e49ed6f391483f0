"""Training on the earlier rows, and testing on the latest."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset, SideRole
from petcore.data.extras import spelled
from petcore.designs.design import check_percent
from petcore.designs.held_out import HeldOut, check_learnable, one_class_note
from petcore.errors import PetError


@dataclass(frozen=True)
class ByTime(HeldOut):
    kind = "time"
    evidence = "rows"
    rank = 2

    column: str
    test_percent: float = 25.0

    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """A group that spans the cut keeps its early rows. To drop those would choose training rows by their future."""
        times, cut = self._times(data), self._cut(data)
        train, test = times < cut, times >= cut
        if data.groups is not None:
            test &= ~np.isin(data.groups, data.groups[train])
        return train, test

    def _times(self, data: Dataset) -> np.ndarray:
        return data.with_role("time")[self.column].values

    def _cut(self, data: Dataset) -> float:
        """The first time that is tested: of those that part no equal times, the nearest to the share asked for."""
        times = self._times(data)
        levels, counts = np.unique(times[~np.isnan(times)], return_counts=True)
        if len(levels) < 2:
            raise PetError(f"{data.name}: the column '{self.column}' needs two different times to be split by.")
        n_later = counts.sum() - np.cumsum(counts)[:-1]
        return levels[1 + np.abs(n_later - counts.sum() * self.test_percent / 100).argmin()]

    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        check_percent("test size", self.test_percent)
        super().check_sizes(train_percents)

    def check_data(self, data: Dataset) -> None:
        if self.column not in data.with_role("time"):
            raise PetError(f"{data.name} has no time column '{self.column}'.")
        train, test = self.hold_out(data, 0, 1, 1)
        check_learnable(data, train, f"the rows before {self.start(data)}")
        if not test.any():
            raise PetError(
                f"{data.name}: every group has rows before {self.start(data)}, so none is left to test on. To test "
                "on later rows of the same groups, give --no-group in place of any --group."
            )

    def start(self, data: Dataset) -> str:
        return spelled(data.with_role("time")[self.column].feature, self._cut(data))

    def describe(self, data: Dataset) -> str:
        train, test = self.hold_out(data, 0, 1, 1)
        early = f"the {train.sum():,} rows with {self.column} before {self.start(data)}"
        return f"Training uses {early}, and {test.sum():,} later ones are tested."

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        (train, test), notes = self.hold_out(data, 0, 1, 1), []
        n_undated = int(np.isnan(self._times(data)).sum())
        if n_undated:
            notes.append(f"Rows without a readable {self.column} are left out: {n_undated:,}.")
        if n_returning := len(data) - n_undated - train.sum() - test.sum():
            notes.append(f"Later rows whose group was already seen in training are left out: {n_returning:,}.")
        return notes + one_class_note(data, test, "the test rows")

    @property
    def splits_by(self) -> tuple[str, SideRole]:
        return self.column, "time"

    @property
    def name(self) -> str:
        return f"time: {self.column}" + (
            "" if self.test_percent == ByTime.test_percent else f" {self.test_percent:.15g}%"
        )

    @property
    def tested_on(self) -> str:
        return f"the latest rows by {self.column}"  # equal times can keep the share far from `test_percent`

    @property
    def flags(self) -> list[str]:
        return [f"--split-by-time={self.column}", "--test-size", f"{self.test_percent:.15g}"]
