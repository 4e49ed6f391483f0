"""Making one of a study's fits again from its seed, since a study keeps no models."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from petcore.designs.random_split import check_splittable
from petcore.errors import PetError
from petcore.learners.training import Execution
from petcore.models.model import Model
from petcore.study.execution.tasks import Task, prepare
from petcore.study.storage.format1 import DECIMALS
from petcore.study.storage.reader import Study

if TYPE_CHECKING:
    import pandas as pd


def _refit(study: Study, dataset: str, learner: str, train_percent: float, repeat: int) -> tuple[Model, np.ndarray]:
    stored, data = study.learners[learner], study.dataset(dataset)
    if (variant := stored.variant) is None:
        raise PetError(f"{learner} came from outside this version of PET Lab, and the study keeps only its scores.")
    check_splittable(data)
    task = Task(dataset, (variant,), train_percent, repeat, study.plan.seed, study.plan.test_percent)
    training, test = prepare(task, data, Execution())
    if stored.revision == str(variant.learner.revision):
        return Model(variant, training), test

    # Revision 1 had Release 8's least gap, and counted constant columns. What else has changed shows in the score.
    training.columns = np.arange(len(data.features), dtype=np.uint32)
    if "min_gap" in variant.settings:
        variant = replace(variant, given=variant.given | {"min_gap": 1e-5})
    model, rows = Model(variant, training), data.take(test)
    key = ["dataset", "learner", "train_percent", "repeat"]
    recorded = study.fits().set_index(key)["mse"].get((dataset, learner, train_percent, repeat), np.nan)
    if not abs(np.mean((model.predict(rows) - rows.labels) ** 2) - recorded) < 1e-8:
        raise PetError(f"{learner} has been corrected since this fit was made. Continue the study to fit it anew.")
    return model, test


def refit(study: Study, dataset: str, learner: str, train_percent: float, repeat: int) -> Model:
    return _refit(study, dataset, learner, train_percent, repeat)[0]


def held_out(study: Study, dataset: str, learner: str, train_percent: float, repeat: int) -> "pd.DataFrame":
    """Each test row's number in the source, its outcome (1 for the positive class), and the probability given."""
    import pandas as pd

    model, rows = _refit(study, dataset, learner, train_percent, repeat)
    test = study.dataset(dataset).take(rows)
    return pd.DataFrame(
        {"row": test.row_numbers, "outcome": test.labels, "probability": model.predict(test).round(DECIMALS)}
    )
