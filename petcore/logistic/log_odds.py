"""From probabilities to log odds, and back."""

import numpy as np
from numpy.typing import ArrayLike


def logit(probabilities: ArrayLike) -> np.ndarray:
    """The log odds, which are infinite at 0 and 1.

    >>> logit([0, 0.5, 0.75]).round(4).tolist()
    [-inf, 0.0, 1.0986]
    """
    p = np.asarray(probabilities, np.float64)
    with np.errstate(divide="ignore"):
        return np.log(p / (1 - p))


def sigmoid(logits: ArrayLike) -> np.ndarray:
    """The probabilities that have these log odds. Even the smallest keep their digits.

    >>> print(f"{sigmoid(0)} {sigmoid(-100):.3g}")
    0.5 3.72e-44
    """
    with np.errstate(invalid="ignore"):  # NaN stays NaN
        return np.exp(-np.logaddexp(0, np.negative(logits)))


def quick_sigmoid(logits: np.ndarray) -> np.ndarray:
    """`sigmoid` to within 2·10⁻¹⁶, for inner loops. The last bits of saved ensembles' probabilities depend on it."""
    return 0.5 + 0.5 * np.tanh(logits / 2)
