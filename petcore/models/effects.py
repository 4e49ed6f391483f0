"""How the probability changes with one feature: its partial dependence, over the reference rows."""

from typing import NamedTuple

import numpy as np

from petcore.learners.training import Predictor
from petcore.models.batches import predict_values
from petcore.models.profile import Profile

_MOST_CATEGORIES = 20


class Effect(NamedTuple):
    values: np.ndarray  # numbers or category codes; a last NaN stands for a gap, if training rows had gaps
    probabilities: np.ndarray  # the mean, when every reference row is given that value


def effect(predictor: Predictor, profile: Profile, column: int) -> Effect:
    """A number runs over its training values from the 1st to the 99th percentile. Rare categories are left out."""
    if column in profile.counts:
        counts = profile.counts[column]
        values = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_CATEGORIES)])
    else:
        quantiles = profile.quantiles[column]
        values = np.unique(quantiles[1::2] if quantiles[1] < quantiles[-2] else quantiles)
        values = values[~np.isnan(values)]
    values = np.append(values, [np.nan] if profile.n_missing[column] else [])
    rows = np.tile(profile.reference_rows, (len(values), 1, 1))
    rows[..., column] = values[:, None]
    return Effect(values, predict_values(predictor, rows).mean(axis=1))
