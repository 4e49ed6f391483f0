"""The table of metrics. A new one is a function of `Counts` and a row here."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from petcore.evaluation import decomposition, losses, ordering
from petcore.evaluation.counts import Counts, count


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    higher_is_better: bool
    description: str
    compute: Callable[[Counts], float]
    ceiling: float = 1.0  # none is below 0


_ROWS = (
    Metric("mse", "Brier score", False, "Mean squared gap between probability and outcome: the MSE.", losses.mse),
    Metric(
        "cross_entropy",
        "Cross entropy",
        False,
        "Mean surprise at the outcome, in bits; infinite once a certainty was wrong.",
        losses.cross_entropy,
        math.inf,
    ),
    Metric("error", "Error", False, "Share of rows classed wrongly at a threshold of 0.5.", losses.error),
    Metric(
        "calibration",
        "Calibration",
        False,
        "Mean squared gap between a bin's probability and the share of it that was positive.",
        decomposition.calibration,
    ),
    Metric(
        "refinement", "Refinement", False, "How mixed the outcomes are within bins.", decomposition.refinement, 0.25
    ),
    Metric("resolution", "Resolution", True, "How far bins differ from the base rate.", decomposition.resolution, 0.25),
    Metric("auc", "AUC", True, "Chance that a positive row is ranked above a negative one.", ordering.auc),
    Metric("aulc", "AULC", True, "Area under the lift chart: how early the positives are found.", ordering.aulc),
    Metric("precision", "Precision", True, "Share of positives among rows above 0.5.", losses.precision),
    Metric(
        "cross_entropy_clipped",
        "Clipped cross entropy",
        False,
        "Cross entropy with probabilities held within 0.001 and 0.999, so always finite.",
        losses.cross_entropy_clipped,
        -math.log2(0.001),
    ),
)
METRICS = {metric.name: metric for metric in _ROWS}
PAPER_METRICS = tuple(METRICS)[:9]


def score_counts(counts: Counts) -> dict[str, float]:
    empty = len(counts.probabilities) == 0
    return {name: math.nan if empty else metric.compute(counts) for name, metric in METRICS.items()}


def score(labels: ArrayLike, probabilities: ArrayLike) -> dict[str, float]:
    """Every metric, by name, of probabilities against labels that are 0 or 1. An undefined one is NaN.

    >>> scores = score([0, 0, 1, 1], [0.0, 0.5, 0.5, 1.0])
    >>> scores["mse"], scores["cross_entropy"], scores["error"], scores["auc"], scores["precision"]
    (0.125, 0.5, 0.25, 0.875, 1.0)
    """
    return score_counts(count(labels, probabilities))
