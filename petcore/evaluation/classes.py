"""Scoring probabilities for several classes. Here a `Predictions` has a column of probabilities for each class."""

from typing import Literal

import numpy as np

from petcore.data.dataset import Dataset
from petcore.evaluation.predictions import Predictions
from petcore.evaluation.registry import METRICS

Loss = Literal["squared", "log", "error"]
# Each of these metrics is a mean over rows of a loss, times a factor.
BY_ROW: dict[str, tuple[Loss, float]] = {
    "mse": ("squared", 2),
    "log_loss": ("log", 1),
    "cross_entropy": ("log", 1),
    "cross_entropy_clipped": ("log", 1),
    "error": ("error", 1),
}
SUMMED = ("calibration", "refinement", "resolution")  # over the classes, as the Brier score is. The rest are averaged


def classes_of(predictions: Predictions, data: Dataset) -> np.ndarray:
    assert data.classes is not None
    return data.classes[predictions.rows].astype(int)


def as_yes_no(predictions: Predictions, data: Dataset, loss: Loss | None = None) -> Predictions:
    """The probabilities of the data set's positive class; or else those that give each row its loss over all classes.

    The second kind mean nothing but for that loss. They let its intervals be worked out as for a yes/no outcome.
    """
    given, classes = predictions.probabilities, classes_of(predictions, data)
    if loss is None:
        return predictions._replace(probabilities=given[:, data.schema.classes.index(data.positive)].copy())
    if loss == "squared":  # halved, so that it is at most 1
        right = 1 - np.sqrt(np.square(given - np.eye(given.shape[1])[classes]).sum(axis=1) / 2).clip(0, 1)
    else:
        right = given[np.arange(len(given)), classes] if loss == "log" else 1.0 * (given.argmax(axis=1) == classes)
    return predictions._replace(probabilities=np.where(predictions.targets, right, 1 - right))


def score_classes(predictions: Predictions, data: Dataset) -> dict[str, float]:
    """Every metric over all classes. A mean over classes is weighted by their sizes (Provost and Domingos, 2003)."""
    rows, _, probabilities, weights = predictions
    classes, scores = classes_of(predictions, data), {}
    each = [Predictions(rows, classes == code, column, weights).counts() for code, column in enumerate(probabilities.T)]
    for name, metric in METRICS.items():
        if name in BY_ROW:
            loss, factor = BY_ROW[name]
            scores[name] = factor * metric.compute(as_yes_no(predictions, data, loss).counts())
        elif name in SUMMED:
            scores[name] = sum(map(metric.compute, each))
        else:
            values, sizes = np.array([(metric.compute(one), n) for one in each if (n := one.sizes()[0])]).T
            scores[name] = float(np.average(values, weights=sizes))
    return scores | {"n_test": len(rows), "predicted_positives": int(np.sum(probabilities.max(axis=1) > 0.5))}


def confusion_matrix(predictions: Predictions, data: Dataset) -> np.ndarray:
    """The rows of each true class (down) by their likeliest class (across), which is the first on a tie."""
    n_classes, weights = len(data.schema.classes), predictions.weights
    cells = classes_of(predictions, data) * n_classes + predictions.probabilities.argmax(axis=1)
    scaled = None if weights is None else weights / weights.mean()
    return np.bincount(cells, scaled, n_classes**2).reshape(n_classes, n_classes)
