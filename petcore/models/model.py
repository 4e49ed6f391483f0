"""Fitting a learner, and the fitted model."""

from functools import partial
from importlib import import_module
from numbers import Integral

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.meta.recalibration import Recalibrated, fit_mapping
from petcore.learners.training import Execution, Predictor, Training
from petcore.learners.variants import Variant, parse_variant


class Model:
    """A fitted learner. Get one from `fit`."""

    def __init__(self, variant: Variant, training: Training) -> None:
        module, _, function = variant.learner.fit.partition(":")
        settings = variant.settings
        method = str(settings.pop("recalibrate"))
        fit_plain = partial(
            getattr(import_module(f"petcore.learners.builtin.{module}"), function), **variant.learner.fixed, **settings
        )
        plain = fit_plain(training)
        mapping = None if method == "none" else fit_mapping(training, fit_plain, method)

        self.name = variant.name
        self.positive = training.data.positive
        self.features = training.data.features
        self.predictor: Predictor = plain if mapping is None else Recalibrated(plain, mapping)
        self.fell_back = method != "none" and mapping is None  # too few rows to recalibrate

    def __repr__(self) -> str:
        return f"<Model {self.name}: the probability of '{self.positive}'>"

    def predict(self, data: Dataset) -> np.ndarray:
        """For each row, the probability (float64) of the class that was positive in training."""
        _require_dataset(data)
        if data.features != self.features:
            raise PetError(
                f"{data.name} does not have the columns and categories that {self.name} was trained on. "
                "Take both parts from one data set with `take`."
            )
        return self.predictor.predict(data.values, Execution()).probabilities


def _require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise PetError(f"A data set from petcore.load_dataset is needed, not a {type(data).__name__}.")


def fit(learner: str, data: Dataset, *, seed: int = 0) -> Model:
    """Train a learner, such as "C4.4" or "RDTF[trees=100]", on all the rows of `data`, on one thread."""
    _require_dataset(data)
    if not isinstance(learner, str):
        raise PetError(f"The name of a learner is needed, such as 'C4.4', not a {type(learner).__name__}.")
    if not isinstance(seed, Integral):
        raise PetError(f"The seed must be a whole number, not {seed!r}.")
    if not len(data):
        raise PetError(f"{data.name} has no rows to train on.")
    training = Training(data, np.arange(len(data), dtype=np.uint32), int(seed), Execution())
    return Model(parse_variant(learner), training)
