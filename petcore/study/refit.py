"""Making one of a study's fits again from its seed, since a study keeps no models."""

from dataclasses import replace

import numpy as np

from petcore.errors import PetError
from petcore.evaluation.classes import as_yes_no
from petcore.evaluation.losses import mse
from petcore.evaluation.predictions import Predictions
from petcore.learners.spec import Ability
from petcore.learners.training import Execution
from petcore.models.model import Model
from petcore.study.execution.tasks import Sample
from petcore.study.records import FitKey
from petcore.study.storage.study_file import StudyFile

_SINCE_2_0 = ("PETBoost", "PETBlend")  # every other learner's revision 1 is that of release 1.0.0


def refit(file: StudyFile, key: FitKey) -> tuple[Model, Predictions]:
    """The fit's model, and what it says of the fit's test rows."""
    stored = file.learners[key.learner]
    if stored.is_score:
        raise PetError(f"{key.learner} is a column of scores, with no model behind it here.")
    if (variant := stored.variant) is None or not stored.can(Ability.REFIT):
        raise PetError(f"{key.learner} came from outside this version of PET Lab, and the study keeps only its scores.")
    sample = Sample.draw(key.arm, file.tables(*key.arm[:2]), file.plan.seed, key.repeat, key.fold, Execution())
    is_older = stored.revision != variant.spec.revision
    if is_older and stored.revision == "1" and variant.spec.name not in _SINCE_2_0:
        # Release 1.0.0 counted constant columns, and had Release 8's least gap.
        sample.training.columns = np.arange(len(sample.training.data.features), dtype=np.uint32)
        if variant.spec.grows_c45_trees:
            variant = replace(variant, given=variant.given | {"min_gap": 1e-5})
    model, predictions, _ = sample.fit(variant)
    if model.schema.classes:
        predictions = as_yes_no(predictions, sample.tested)
    if is_older and not _is_as_stored(file, key, predictions):
        raise PetError(f"{key.learner} has been corrected since this fit was made. Continue the study to fit it anew.")
    return model, predictions


def _is_as_stored(file: StudyFile, key: FitKey, predictions: Predictions) -> bool:
    stored = dict(zip(file.keys(key.arm, key.learner), file.counts(key.arm, key.learner), strict=True))
    return key in stored and abs(mse(stored[key]) - mse(predictions.counts())) < 1e-9
