"""Predicting without a feature: the mean probability over the values that it had in training."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from petcore.data.schema import Schema
from petcore.learners.meta.each_class import EachClass
from petcore.learners.training import Execution, Predictor
from petcore.models.profile import N_QUANTILES, Profile
from petcore.trees.randomness import permutation

_STAND_INS = 25


@dataclass(frozen=True)
class AveragingAbsent(Predictor):
    plain: Predictor
    columns: list[int]
    stand_ins: np.ndarray  # (_STAND_INS, len(columns))

    def leaves(self) -> float:
        return self.plain.leaves()

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        total = np.zeros(len(values))
        for cells, n_times in zip(*np.unique(self.stand_ins, axis=0, return_counts=True), strict=True):
            filled = values.copy()
            filled[:, self.columns] = cells
            filled.flags.writeable = False  # as a data set's values are, or every kernel would be compiled again
            total += n_times * self.plain.predict(filled, execution)
        return total / _STAND_INS


def averaging_over(names: Collection[str], plain: Predictor, schema: Schema, profile: Profile) -> Predictor:
    if isinstance(plain, EachClass):
        return plain.wrapped(lambda part: averaging_over(names, part, schema, profile))
    columns = [at for at, feature in enumerate(schema.features) if feature.name in names]
    shares, stand_ins = (np.arange(_STAND_INS) + 0.5) / _STAND_INS, np.full((_STAND_INS, len(columns)), np.nan)
    for place, at in enumerate(columns):
        if at not in profile.counts:
            stand_ins[:, place] = profile.quantiles[at][np.round(shares * (N_QUANTILES - 1)).astype(int)]
        elif (counts := profile.counts[at]).any():
            stand_ins[:, place] = np.searchsorted(np.cumsum(counts) / counts.sum(), shares)
        # Each column's values are shuffled in their own way, or the highest of all columns would share one row.
        stand_ins[:, place] = stand_ins[permutation(_STAND_INS, at), place]
    return AveragingAbsent(plain, columns, stand_ins) if columns else plain
