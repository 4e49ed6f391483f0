"""What acting on the probabilities yields: ROC, precision–recall, lift and cost. Each is a mean over repeats."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from petcore.evaluation.confusion import Confusion, confusion
from petcore.evaluation.counts import Counts

# Closer together near 0, where the curves bend most.
STEPS = np.unique(np.concatenate([np.linspace(0, 0.05, 41), np.linspace(0, 1, 161)]).round(9))


def roc(repeats: Sequence[Counts]) -> pd.DataFrame:
    """The true positive rate at fixed false positive rates, so that the area beneath is the mean AUC."""
    rates = [np.interp(STEPS, false / false[-1], true / true[-1]) for true, false in _taken(repeats)]
    return _from_origin("false_positive_rate", "true_positive_rate", rates)


def lift(repeats: Sequence[Counts]) -> pd.DataFrame:
    """The share of positives found against the share of rows taken, best first."""
    found = [
        np.interp(STEPS * (true[-1] + false[-1]), true + false, true) / true[-1] for true, false in _taken(repeats)
    ]
    return _from_origin("share_taken", "share_found", found)


def precision_recall(repeats: Sequence[Counts]) -> pd.DataFrame:
    """Precision on first reaching each recall. Within tied rows the counts, not the precisions, run straight."""
    recall, curves = STEPS[1:], []
    for true, false in _taken(repeats):
        found = recall * true[-1]
        after = np.searchsorted(true, found - 1e-9)
        before = after - 1
        wrong = false[before] + (false[after] - false[before]) * (found - true[before]) / (true[after] - true[before])
        curves.append(found / (found + wrong))
    return pd.DataFrame({"recall": recall, "precision": np.mean(curves, axis=0) if curves else np.nan})


def break_even(false_positive_cost: float, false_negative_cost: float) -> float:
    """The probability from which saying yes is cheaper, if the probabilities are calibrated."""
    return round(false_positive_cost / (false_positive_cost + false_negative_cost), 12)


def cost_per_row(cells: Confusion, false_positive_cost: float, false_negative_cost: float) -> np.ndarray:
    total = cells.false_positives * false_positive_cost + cells.false_negatives * false_negative_cost
    return total / np.sum(cells, axis=0)


def cheapest_cut_off(counts: Counts, false_positive_cost: float, false_negative_cost: float) -> float:
    """Where each class's mistakes cost in inverse proportion to its size, this is Youden's."""
    costs = cost_per_row(confusion(counts, counts.probabilities), false_positive_cost, false_negative_cost)
    return float(counts.probabilities[np.argmin(costs)])


def _running(counts: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(counts) + 1)
    np.cumsum(counts, out=totals[1:])
    return totals


def _taken(repeats: Sequence[Counts]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Positives and negatives taken as the threshold falls, for each repeat that has both classes."""
    taken = [(_running(counts.positives[::-1]), _running(counts.negatives[::-1])) for counts in repeats]
    return [(true, false) for true, false in taken if true[-1] and false[-1]]


def _from_origin(x: str, y: str, curves: list[np.ndarray]) -> pd.DataFrame:
    heights = np.append(0, np.mean(curves, axis=0)) if curves else np.nan
    return pd.DataFrame({x: np.append(0, STEPS), y: heights}).drop_duplicates(ignore_index=True)
