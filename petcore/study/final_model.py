"""The model that a study leads to: its learner trained on all the rows, and what matters to it on held-out ones."""

from dataclasses import replace

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.plugins import why_broken
from petcore.learners.training import Execution, Training, derive_seed
from petcore.learners.variants import Variant
from petcore.models.fitting import train
from petcore.models.importance import Importance, measure_importance, pooled
from petcore.models.model import Model
from petcore.study.storage.reader import Study
from petcore.trees.randomness import permutation

MOST_FEATURES = 500  # for importance
# Importance is part of every report, so its work is bounded however large the table is.
_MOST_TRAINING_ROWS, _MOST_TRAINING_CELLS, _MOST_FOLDS = 10_000, 200_000, 5
_PREDICTIONS, _LEAST_TEST_ROWS = 50_000, 200


def _trainable(study: Study, learner: str) -> Variant:
    stored = study.learners[learner]
    if stored.is_score:
        raise PetError(f"{learner} is a column of scores, with no model behind it here. Choose a learner.")
    if stored.variant is None or not stored.runs_by_name:
        raise PetError(f"{learner} came from outside this version of PET Lab, and the study keeps only its scores.")
    if problem := why_broken(stored.variant.spec):
        raise PetError(problem)
    return stored.variant


def final_model(study: Study, dataset: str, learner: str) -> Model:
    """As `petcore.fit` gives it, with the study's seed."""
    variant, data = _trainable(study, learner), study.dataset(dataset)
    return train(variant, Training.of(data, np.arange(len(data), dtype=np.uint32), study.plan.seed, Execution()))


def held_out_importance(study: Study, dataset: str, learner: str) -> Importance | None:
    """From the first repeat at the largest size: as many of its folds as give enough test rows. None past the limit."""
    variant, data, plan = _trainable(study, learner), study.dataset(dataset), study.plan
    n_features = len(data.features)
    if n_features > MOST_FEATURES:
        return None
    most_trained = min(_MOST_TRAINING_ROWS, max(_MOST_TRAINING_CELLS // n_features, 1000))
    most_tested = _most_tested(n_features)
    folds = _sample(np.arange(1, plan.design.n_folds + 1), _MOST_FOLDS).tolist()
    parts: list[Importance] = []
    n_tested, n_trained = [], []
    for fold in folds:
        place = (data, plan.seed, 1, fold, plan.train_percents[-1])
        split = study.split(dataset, plan.train_percents[-1], 1, fold)
        rows = _sample(split.train, most_trained)
        n_folds = min(len(folds), -(-most_tested // max(len(split.test), 1)))
        test = study.tested(dataset).take(_sample(split.test, most_tested // n_folds))
        if len(test) > 1 and len(parts) < n_folds:
            model = train(variant, Training.of(data, rows, plan.design.learner_seed(*place), Execution()))
            parts.append(measure_importance(model.predictor, test, most_tested // n_folds))
            n_tested.append(len(test))
            n_trained.append(len(rows))
    if not parts:
        return None
    fits = f"{len(parts)} fits to about" if parts[1:] else "a fit to"
    return pooled(parts, n_tested, f"{sum(n_tested):,} held-out rows, with {fits} {np.mean(n_trained):,.0f} others")


def importance_on(model: Model, data: Dataset) -> Importance | None:
    """For a model without a study: on new rows with outcomes, within the same bounds. None for its training rows."""
    if len(data.features) > MOST_FEATURES or len(data) < 2 or model.profile.recognises(data.values):
        return None
    most = _most_tested(len(data.features))
    test = data.take(_sample(np.arange(len(data)), most))
    return replace(measure_importance(model.predictor, test, most), rows=f"{len(test):,} rows of {data.name}")


def _most_tested(n_features: int) -> int:
    return min(max(_PREDICTIONS // n_features, _LEAST_TEST_ROWS), 10_000)


def _sample(rows: np.ndarray, most: int) -> np.ndarray:
    return np.sort(rows[permutation(len(rows), derive_seed("importance"))[:most]])
