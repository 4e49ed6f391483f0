"""Training a learner, which gives a model."""

from functools import partial
from numbers import Integral

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.weights import check_censoring, is_weighted
from petcore.errors import PetError
from petcore.learners.meta.each_class import EachClass, unlearned
from petcore.learners.meta.recalibration import recalibrate
from petcore.learners.plugins import why_broken
from petcore.learners.training import Execution, Predictor, Training
from petcore.learners.variants import Variant, parse_variant
from petcore.models.card import Card
from petcore.models.model import Model, require_dataset
from petcore.models.profile import TrainingRows


def _learn(variant: Variant, training: Training) -> tuple[Predictor, bool]:
    """The predictor, and whether it was to be recalibrated but could not be."""
    if training.by_class:
        fits = [(share, False) if (share := unlearned(each)) else _learn(variant, each) for each in training.by_class]
        schema, (parts, fell_back) = training.data.schema, zip(*fits, strict=True)
        return EachClass(parts, schema.classes.index(schema.positive)), any(fell_back)
    settings = variant.settings
    method = str(settings.pop("recalibrate"))
    fit_plain = partial(variant.spec.fit, **variant.spec.fixed, **settings)
    plain = fit_plain(training)
    predictor = plain if method == "none" else recalibrate(plain, training, fit_plain, method)
    return predictor or plain, predictor is None


def train(variant: Variant, training: Training) -> Model:
    predictor, fell_back = _learn(variant, training)
    return Model(
        name=variant.name,
        schema=training.data.schema,
        predictor=predictor,
        card=Card.of(training),
        trained_on=TrainingRows(training.data, training.given_rows),
        fell_back=fell_back,
    )


def fit(learner: str, data: Dataset, *, seed: int = 0) -> Model:
    """Train a learner, such as "C4.4" or "RDTF[trees=100]", on all the rows of `data`, on one thread."""
    require_dataset(data)
    if not isinstance(learner, str):
        raise PetError(f"The name of a learner is needed, such as 'C4.4', not a {type(learner).__name__}.")
    if not isinstance(seed, Integral):
        raise PetError(f"The seed must be a whole number, not {seed!r}.")
    if not len(data):
        raise PetError(f"{data.name} has no rows to train on.")
    training = Training.of(data, np.arange(len(data), dtype=np.uint32), int(seed), Execution())
    variant = parse_variant(learner)
    if problem := why_broken(variant.spec, weighted=is_weighted(data)):
        raise PetError(problem)
    check_censoring(data)
    return train(variant, training)
