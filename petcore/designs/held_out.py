"""What the designs share that first hold rows out, and then train on shares of the rest."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.design import Design, Split, check_percent
from petcore.designs.sampling import subsample
from petcore.errors import PetError
from petcore.learners.training import derive_seed


@dataclass(frozen=True)
class HeldOut(Design):
    """No seed here depends on the data, so nothing in the test rows can change what is trained."""

    default_sizes: ClassVar[tuple[float, ...]] = (10.0, 20.0, 40.0, 60.0, 80.0, 100.0)
    default_repeats = 5

    @abstractmethod
    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the rows that may be trained on, and of those to test on."""

    def split(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> Split:
        train, test = self.hold_out(data, seed, repeat, fold)
        groups = None if data.groups is None else data.groups[train]
        rows = np.flatnonzero(train)
        train[rows] = subsample(data.strata[rows], groups, derive_seed(seed, repeat, fold, "subsample"), train_percent)
        return Split.of(train, test)

    def learner_seed(self, data: Dataset, seed: int, repeat: int, fold: int, train_percent: float) -> int:
        return derive_seed(seed, repeat, fold, float(train_percent))

    def check_sizes(self, train_percents: tuple[float, ...]) -> None:
        for percent in train_percents:
            check_percent("training size", percent, or_all=True)


def check_learnable(data: Dataset, train: np.ndarray, which: str) -> None:
    """`which` names the rows of the mask `train`."""
    if data.classes is not None and len(np.unique(data.classes[train])) > 1:
        return
    for label, name in ((1, data.positive), (0, data.negative)):
        if not (data.labels[train] == label).any():
            raise PetError(f"{data.name}: none of {which} is of the class '{name}', so there is nothing to learn.")


def one_class_note(data: Dataset, test: np.ndarray, which: str) -> list[str]:
    labels = (data.labels if data.classes is None else data.classes)[test]
    if labels.min() < labels.max():
        return []
    name = (data.schema.classes or (data.negative, data.positive))[int(labels[0])]
    return [f"All of {which} are of the class '{name}', so the AUC and the calibration line are undefined."]
