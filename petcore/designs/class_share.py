"""Training sets of one size with a chosen share of positives, and the way back to the natural share."""

import numpy as np

from petcore.designs.sampling import rounded_share, shuffled


def rows_needed(n_rows: int, class_share: float) -> tuple[int, int]:
    """The negatives and the positives of a training set. It has at least one of each."""
    n_positive = min(rounded_share(n_rows, class_share), n_rows - 1)
    return n_rows - n_positive, n_positive


def can_supply(labels: np.ndarray, n_rows: int, class_share: float) -> bool:
    """Whether rows with these labels hold such a training set, with no row drawn twice."""
    return bool((np.bincount(labels, minlength=2) >= rows_needed(n_rows, class_share)).all())


def with_share(labels: np.ndarray, natural: np.ndarray, pool: np.ndarray, class_share: float, seed: int) -> np.ndarray:
    """As many rows as `natural` has, from `pool`, of which `class_share` percent are positive.

    The natural rows are drawn first, so that the sets differ no more than their shares demand.
    """
    drawn = pool[shuffled(len(pool), seed)]
    drawn = drawn[np.argsort(~np.isin(drawn, natural), kind="stable")]
    needed = rows_needed(len(natural), class_share)
    return np.sort(np.concatenate([drawn[labels[drawn] == label][:n] for label, n in enumerate(needed)]))


def odds_ratio(natural_labels: np.ndarray, trained_labels: np.ndarray) -> float:
    """What turns the odds of a model trained on the one share into odds for the natural share."""
    natural, trained = natural_labels.mean(), trained_labels.mean()
    return float(natural * (1 - trained) / (trained * (1 - natural)))


def with_odds_times(probabilities: np.ndarray, ratio: float) -> np.ndarray:
    """
    >>> with_odds_times(np.array([0.0, 0.5, 1.0]), 0.25)
    array([0. , 0.2, 1. ])
    """
    return probabilities * ratio / (probabilities * ratio + (1 - probabilities))
