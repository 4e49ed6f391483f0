"""Training and test rows: stratified, nested within a repeat, and the same for every learner."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import Design, Split, check_both_classes, check_percent
from petcore.designs.sampling import Units, by_stratum, rounded_share, shuffled
from petcore.errors import PetError
from petcore.learners.training import derive_seed


@dataclass(frozen=True)
class RandomSplit(Design):
    kind = "random"
    evidence = "splits"
    default_sizes = (10.0, 20.0, 40.0, 60.0, 80.0)
    default_repeats = 20

    test_percent: float | None = None  # of one fixed test set for each repeat; None tests on all the other rows

    def split(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> Split:
        shuffle_seed = derive_seed(seed, data.fingerprint, repeat, "split")
        if data.groups is not None:
            return Split.of(*_split_groups(data, data.groups, shuffle_seed, train_percent, self.test_percent))
        train, test = np.zeros((2, len(data)), bool)
        for rows in by_stratum(shuffled(len(data), shuffle_seed), data.strata):
            n_train = _share(len(rows), train_percent)
            n_test = len(rows) - n_train if self.test_percent is None else _share(len(rows), self.test_percent)
            train[rows[: min(n_train, len(rows) - n_test)]] = test[rows[-n_test:]] = True
        return Split.of(train, test)

    def learner_seed(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> int:
        return derive_seed(seed, data.fingerprint, repeat, float(train_percent))

    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        for percent in train_percents:
            check_percent("training size", percent)
        if self.test_percent is not None:
            check_percent("test size", self.test_percent)
            if max(train_percents) + self.test_percent > 100 + 1e-9:
                raise PetError(
                    f"A training size of {max(train_percents):g}% does not fit beside a fixed test set of "
                    f"{self.test_percent:g}%. Lower one of them."
                )

    def check_data(self, data: Dataset) -> None:
        check_both_classes(data)

    @property
    def largest_size(self) -> float | None:
        return None if self.test_percent is None else round(100 - self.test_percent, 9)

    @property
    def name(self) -> str:
        return "random" if self.test_percent is None else f"random {self.test_percent:.15g}%"

    @property
    def tested_on(self) -> str:
        return "all the other rows" if self.test_percent is None else f"a fixed {self.test_percent:g}% of the rows"

    @property
    def flags(self) -> list[str]:
        return [] if self.test_percent is None else ["--test-size", f"{self.test_percent:.15g}"]


def _share(n_rows: int, percent: float) -> int:
    """Leaves a row on either side."""
    return min(n_rows - 1, rounded_share(n_rows, percent))


def _split_groups(
    data: Dataset, groups: np.ndarray, seed: int, train_percent: float, test_percent: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Line the groups up so that every stretch is about stratified, then cut nearest to the sizes asked for."""
    units = Units.of(data.strata, groups)
    group, sizes, share = units[:3]
    drawn = shuffled(len(sizes), seed)
    place = units.places(drawn)
    first, last = _with_both_classes(drawn, share[drawn])
    place[first], place[last] = -1, 2
    order = drawn[np.argsort(place[drawn], kind="stable")]
    rank, rows_up_to = np.argsort(order)[group], np.cumsum(sizes[order])

    def cut(percent: float) -> int:
        nearest = int(np.abs(rows_up_to - len(data) * percent / 100).argmin()) + 1
        return min(max(nearest, len(first)), len(order) - len(last))

    test_from = cut(train_percent if test_percent is None else 100 - test_percent)
    return rank < min(cut(train_percent), test_from), rank >= test_from


def _with_both_classes(groups: np.ndarray, share: np.ndarray) -> tuple[list[int], list[int]]:
    """Groups for either end of the line, so that both sides of any cut hold both classes."""
    positive, negative, mixed = groups[share == 1], groups[share == 0], groups[(share > 0) & (share < 1)]
    if min(len(positive), len(negative)) >= 2:
        return [positive[0], negative[0]], [positive[-1], negative[-1]]
    return [mixed[0]], [mixed[-1]] if len(mixed) >= 2 else [positive[-1], negative[-1]]
