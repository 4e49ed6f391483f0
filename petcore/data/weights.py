"""How much each row of a data set counts: its sampling weight, times what makes up for censoring."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from petcore.data.censoring import FEWEST_FOLLOWED, FollowUp
from petcore.data.dataset import Dataset
from petcore.errors import PetError

_CHANCE = 0.001  # of taking censoring to depend on some column, when it depends on none
_FEWEST_IN_A_BAND = 20
_MOST_FEATURES, _SWEEPS = 8, 10  # of the model of censoring
_follow_ups: WeakKeyDictionary[Dataset, FollowUp] = WeakKeyDictionary()


class _Search(NamedTuple):
    """How closely to look for a column on which censoring depends."""

    n_bands: int  # that a column is cut into
    least_excess: float  # the share of a band's rows that must be censored beyond what is expected, or short of it


_TO_ALLOW_FOR, _TO_REFUSE = _Search(10, 0.1), _Search(40, 0.25)


def is_weighted(data: Dataset) -> bool:
    return data.weights is not None or data.follow_up is not None


def follow_up_of(data: Dataset) -> FollowUp | None:
    """With a stratum for each site, and strata for the features on which censoring clearly depends, if any."""
    if (by_horizon := data.schema.outcome.by_horizon) is None or data.follow_up is None or data.status is None:
        return None
    if data not in _follow_ups:
        follow_up = FollowUp.of(data.follow_up, data.status, by_horizon.horizon, data.weights)
        for site in data.with_role("site").values():
            follow_up = follow_up.within(site.values)
        _follow_ups[data] = _stratified(follow_up, data)
    return _follow_ups[data]


def _stratified(whole: FollowUp, data: Dataset) -> FollowUp:
    """Rows that are about as prone to censoring share a stratum. Features are added while they clearly matter."""
    follow_up, chosen = whole, dict[str, np.ndarray]()
    while len(chosen) < _MOST_FEATURES and (found := _dependence(follow_up, data, _TO_ALLOW_FOR)):
        if found[0] in chosen:
            break
        chosen[found[0]] = found[1]
        proneness, expected = np.ones(len(data)), whole.surprises()[1]
        for bands in [*chosen.values()] * _SWEEPS:  # a proportional hazards model, one feature at a time
            seen, foreseen = (np.bincount(bands, each) + 0.5 for each in (whole.censored, expected * proneness))
            proneness *= (seen / foreseen)[bands]
        strata = _bands(proneness, _TO_ALLOW_FOR.n_bands, is_nominal=False) if len(chosen) > 1 else found[1]
        follow_up = replace(whole.within(strata), depends_on=tuple(chosen))
    return follow_up


def weights_of(data: Dataset, rows: np.ndarray | None = None) -> np.ndarray | None:
    """For all the rows, or for a test set among them. None if every row counts once.

    A test set estimates its own censoring, if it is large enough. The sampling weights of the whole table have a mean
    of 1, so that test sets can be pooled.
    """
    if not is_weighted(data):
        return None
    follow_up, scale = follow_up_of(data), 1 if data.weights is None else data.weights.mean()
    if follow_up is not None and rows is not None and not data.with_role("site"):
        followed, part = np.bincount(follow_up.strata, follow_up.followed), follow_up.take(rows)
        if followed.min() * len(rows) / len(data) >= FEWEST_FOLLOWED and part.reaches_horizon:
            return part.weights / scale
    weights = data.weights if follow_up is None else follow_up.weights
    assert weights is not None
    return (weights if rows is None else weights[rows]) / scale


def training_weights(data: Dataset, rows: np.ndarray) -> np.ndarray | None:
    """From these rows alone, and scaled so that they add up to as many equal rows as would tell as much.

    Learners go by the total weight in judging how far to trust the rows. Here the base rate's log odds have the
    variance 1/a + 1/b, where a and b are Kish's effective sizes of the two classes.
    """
    if not is_weighted(data):
        return None
    weights, labels = weights_of(data.take(rows)), data.labels[rows]
    assert weights is not None
    sides = [side for label in (0, 1) if (side := weights[labels == label]).any()]
    if not sides:  # every row was censored, so all that is known is that none had the event
        return np.ones(len(rows))
    return weights * sum(1 / side.sum() for side in sides) / sum(1 / effective_rows(side) for side in sides)


def effective_rows(weights: np.ndarray) -> float:
    """Kish's: how many equal rows give a mean that is as precise."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def base_rate(data: Dataset, rows: np.ndarray | None = None) -> float:
    """The share of positives that the rows stand for. By a horizon, it is Kaplan and Meier's risk."""
    labels, weights = data.labels if rows is None else data.labels[rows], weights_of(data, rows)
    return float(np.average(labels, weights=weights if weights is not None and weights.any() else None))


def check_censoring(data: Dataset) -> None:
    """Raise PetError if censoring depends on a column in a way that the weights cannot make up for."""
    follow_up = follow_up_of(data)
    if follow_up is None or not (found := _dependence(follow_up, data, _TO_REFUSE)):
        return
    name = found[0]
    way_out = "leave those rows out (--where)" if name in data.with_role("site") else f"leave it out (--ignore {name})"
    raise PetError(
        f"{data.name}: how long a row was followed depends on '{name}', more than weights can make up for. Where "
        f"few rows were followed as far as the horizon, the risk would come out too high. Choose a shorter horizon "
        f"(--horizon), or {way_out}."
    )


def _dependence(follow_up: FollowUp, data: Dataset, search: _Search) -> tuple[str, np.ndarray] | None:
    """The column on which censoring most clearly depends within the strata, by the log-rank test, with its bands."""
    from scipy.special import chdtri

    if not follow_up.censored.any():
        return None
    columns = [(site.feature, site.values) for site in data.with_role("site").values()]
    columns += zip(data.features, data.values.T, strict=True)
    (surprises, expected), clearest, found = follow_up.surprises(), 1.0, None
    for feature, cells in columns:
        bands = _bands(cells, search.n_bands, feature.kind == "nominal")
        sizes, excess, variances = (np.bincount(bands, each) for each in (None, surprises, expected))
        if len(sizes) > 1 and ((np.abs(excess) > search.least_excess * sizes) & (sizes >= _FEWEST_IN_A_BAND)).any():
            # Where under one is expected, a single censored row would look like proof.
            clarity = np.sum(excess**2 / np.maximum(variances, 1)) / chdtri(len(sizes) - 1, _CHANCE / len(columns))
            if clarity > clearest:
                clearest, found = clarity, (feature.name, bands)
    return found


def _bands(cells: np.ndarray, most: int, is_nominal: bool) -> np.ndarray:
    """Numbers from 0, for the values or, where there are many, for equal parts. Rare categories share one."""
    levels, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    most = max(2, min(most, len(cells) // (2 * _FEWEST_IN_A_BAND)))
    if is_nominal:
        bands = np.where(counts < _FEWEST_IN_A_BAND, -1, np.arange(len(levels)))
    elif len(levels) > most:
        bands = np.where(np.isnan(levels), -1, (np.cumsum(counts) - counts / 2) * most // len(cells))
    else:
        return codes
    return np.unique(bands, return_inverse=True)[1][codes]
