"""Fitting a learner, and the fitted model."""

from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.schema import Schema
from petcore.errors import PetError
from petcore.learners.meta.recalibration import recalibrate
from petcore.learners.plugins import why_broken
from petcore.learners.training import Execution, Predictor, Training
from petcore.learners.variants import Variant, parse_variant


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A fitted learner. Get one from `fit`."""

    name: str  # the learner's
    schema: Schema
    predictor: Predictor
    fell_back: bool = False  # it was to be recalibrated, but the rows were too few

    def __repr__(self) -> str:
        return f"<Model {self.name}: the probability of '{self.schema.positive}'>"

    def predict(self, data: Dataset) -> np.ndarray:
        """For each row, the probability (float64) of the class that was positive in training."""
        _require_dataset(data)
        if data.features != self.schema.features:
            raise PetError(
                f"{data.name} does not have the columns and categories that {self.name} was trained on. "
                "Take both parts from one data set with `take`."
            )
        return self.predictor.predict(data.values, Execution())


def train(variant: Variant, training: Training) -> Model:
    settings = variant.settings
    method = str(settings.pop("recalibrate"))
    fit_plain = partial(variant.spec.fit, **variant.spec.fixed, **settings)
    plain = fit_plain(training)
    predictor = plain if method == "none" else recalibrate(plain, training, fit_plain, method)
    return Model(variant.name, training.data.schema, predictor or plain, fell_back=predictor is None)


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
    variant = parse_variant(learner)
    if problem := why_broken(variant.spec):
        raise PetError(problem)
    return train(variant, training)
