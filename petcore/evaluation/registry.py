"""The metrics: the measures that a study takes of every fit. A new one is a function of `Counts` and a row here."""

from numpy.typing import ArrayLike

from petcore.evaluation import decomposition, losses, ordering
from petcore.evaluation.accuracy import BRIER, CLIPPED_CROSS_ENTROPY, CROSS_ENTROPY, ERROR
from petcore.evaluation.counts import Counts, count
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC

_ROWS = (
    BRIER,
    CROSS_ENTROPY,
    ERROR,
    Measure(
        "calibration",
        "Calibration",
        False,
        "Mean squared gap between a bin's probability and the share of it that was positive.",
        decomposition.calibration,
    ),
    Measure(
        "refinement",
        "Refinement",
        False,
        "How mixed the outcomes are within bins.",
        decomposition.refinement,
        possible=(0, 0.25),
    ),
    Measure(
        "resolution",
        "Resolution",
        True,
        "How far bins differ from the base rate.",
        decomposition.resolution,
        possible=(0, 0.25),
    ),
    AUC,
    Measure("aulc", "AULC", True, "Area under the lift chart: how early the positives are found.", ordering.aulc),
    Measure("precision", "Precision", True, "Share of positives among rows above 0.5.", losses.precision),
    CLIPPED_CROSS_ENTROPY,
)
METRICS = {metric.name: metric for metric in _ROWS}
PAPER_METRICS = tuple(METRICS)[:9]


def score_counts(counts: Counts) -> dict[str, float]:
    return {name: metric.compute(counts) for name, metric in METRICS.items()}


def score(labels: ArrayLike, probabilities: ArrayLike) -> dict[str, float]:
    """Every metric, by name, of probabilities against labels that are 0 or 1. An undefined one is NaN.

    >>> scores = score([0, 0, 1, 1], [0.0, 0.5, 0.5, 1.0])
    >>> scores["mse"], scores["cross_entropy"], scores["error"], scores["auc"], scores["precision"]
    (0.125, 0.5, 0.25, 0.875, 1.0)
    """
    return score_counts(count(labels, probabilities))
