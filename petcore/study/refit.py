"""Making one of a study's fits again from its seed, since a study keeps no models."""

from dataclasses import replace

import numpy as np

from petcore.errors import PetError
from petcore.evaluation.losses import mse
from petcore.evaluation.predictions import Predictions
from petcore.learners.spec import Ability
from petcore.learners.training import Execution
from petcore.models.model import Model, train
from petcore.study.execution.tasks import Task, prepare
from petcore.study.records import FitKey
from petcore.study.storage.format2 import DECIMALS
from petcore.study.storage.reader import Study


def refit(study: Study, key: FitKey) -> tuple[Model, Predictions]:
    """The fit's model, and what it says of the fit's test rows."""
    stored, data, plan = study.learners[key.learner], study.dataset(key.dataset), study.plan
    if stored.is_score:
        raise PetError(f"{key.learner} is a column of scores, with no model behind it here.")
    if (variant := stored.variant) is None or not stored.can(Ability.REFIT):
        raise PetError(f"{key.learner} came from outside this version of PET Lab, and the study keeps only its scores.")
    plan.design.check_data(data)
    task = Task(
        dataset=key.dataset,
        variants=(variant,),
        train_percent=key.train_percent,
        repeat=key.repeat,
        fold=key.fold,
        seed=plan.seed,
        design=plan.design,
    )
    training, rows = prepare(task, data, Execution())
    is_older = stored.revision != variant.spec.revision
    if is_older:  # revision 1 counted constant columns, and had Release 8's least gap
        training.columns = np.arange(len(data.features), dtype=np.uint32)
        if "min_gap" in variant.settings:
            variant = replace(variant, given=variant.given | {"min_gap": 1e-5})
    model, test = train(variant, training), data.take(rows)
    probabilities = model.predict(test).round(DECIMALS)
    predictions = Predictions(rows, test.labels, probabilities)
    if is_older and not _is_as_stored(study, key, predictions):
        raise PetError(f"{key.learner} has been corrected since this fit was made. Continue the study to fit it anew.")
    return model, predictions


def _is_as_stored(study: Study, key: FitKey, predictions: Predictions) -> bool:
    cell = (key.dataset, key.learner, key.train_percent)
    stored = dict(zip(study.keys(*cell), study.counts(*cell), strict=True))
    return key in stored and abs(mse(stored[key]) - mse(predictions.counts())) < 1e-9
