"""Columns that know the outcome too well, or know it the wrong way round."""

import numpy as np

GIVES_AWAY = 0.98  # the balanced accuracy of one column alone


def gives_away(cells: np.ndarray, n_categories: int, labels: np.ndarray) -> bool:
    negatives, positives = cells[labels == 0], cells[labels == 1]
    if min(len(negatives), len(positives)) < 5 or len(cells) < 50:  # an honest column may separate so few rows
        return False
    if n_categories:
        return _by_category(negatives, positives, n_categories) >= GIVES_AWAY
    few = (side[:: 1 + len(side) // 50] for side in (negatives, positives))
    return _by_threshold(*few) >= 0.85 and _by_threshold(negatives, positives) >= GIVES_AWAY


def is_filled_for_one_class(cells: np.ndarray, labels: np.ndarray) -> bool:
    """As only the dead have a cause of death."""
    filled, sizes = np.bincount(labels[~np.isnan(cells)], minlength=2), np.bincount(labels, minlength=2)
    own = int(np.argmax(filled / np.maximum(sizes, 1)))
    expected = filled[own] / max(sizes[own], 1) * sizes[1 - own]  # of the other class, if gaps fell alike
    return bool(filled[own] >= max(10, sizes[own] / 5) and expected >= 10 + 50 * filled[1 - own])


def is_share(cells: np.ndarray) -> bool:
    """Whether it could be a probability: between 0 and 1 in every row, and not just a flag."""
    return bool(cells.min() >= 0 and cells.max() <= 1 and len(np.unique(cells)) > 2)


def fits_as_probability(cells: np.ndarray, labels: np.ndarray) -> bool:
    """Whether, as it stands, it is a better probability than the base rate, and about as high."""
    return bool(np.mean((cells - labels) ** 2) < 0.97 * labels.var() and abs(cells.mean() - labels.mean()) < 0.05)


def runs_backwards(cells: np.ndarray, labels: np.ndarray) -> bool:
    """Whether it is lower for the positive class, beyond chance."""
    covariance = np.mean(cells * (labels - labels.mean()))
    return bool(covariance < -2 * cells.std() * labels.std() / np.sqrt(len(cells)) < 0)


def _by_threshold(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The balanced accuracy of the best cut, with missing values on whichever side suits."""
    negatives, positives = np.sort(negatives), np.sort(positives)  # NaN sorts last
    cuts = np.concatenate([negatives, positives, [-np.inf]])
    cuts = cuts[~np.isnan(cuts)]
    lead = np.searchsorted(negatives, cuts, "right") / len(negatives)
    lead -= np.searchsorted(positives, cuts, "right") / len(positives)
    missing_lead = np.isnan(negatives).sum() / len(negatives) - np.isnan(positives).sum() / len(positives)
    return float(1 + max(np.abs(lead).max(), np.abs(lead + missing_lead).max())) / 2


def _by_category(negatives: np.ndarray, positives: np.ndarray, size: int) -> float:
    """The balanced accuracy of judging each row by the other rows of its category."""
    counts = [
        np.bincount(np.nan_to_num(codes, nan=size).astype(int), minlength=size + 1) for codes in (negatives, positives)
    ]
    recalls = [
        own[(own - 1) / own.sum() > other / other.sum()].sum() / own.sum() for own, other in (counts, counts[::-1])
    ]
    return float(np.mean(recalls))
