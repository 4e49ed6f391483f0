"""What a study's learners and outside scores said of each test row."""

import numpy as np
import pandas as pd

from petcore.errors import unknown
from petcore.evaluation.predictions import Predictions
from petcore.study.records import FitKey
from petcore.study.refit import refit
from petcore.study.storage.reader import Study


def held_out(study: Study, dataset: str, learner: str, train_percent: float) -> dict[FitKey, Predictions]:
    """For each finished fit. Where a learner's predictions were not kept, it is trained again."""
    keys = study.keys(dataset, learner, train_percent)
    if study.learners[learner].is_score:
        return {key: _of_score(study, key) for key in keys}
    stored = study.stored_predictions(dataset, learner, train_percent)
    return {key: kept or refit(study, key)[1] for key, kept in zip(keys, stored, strict=True)}


def held_out_in_repeat(study: Study, dataset: str, learner: str, train_percent: float, repeat: int) -> Predictions:
    """All the folds of one repeat together."""
    cell, folds = (dataset, learner, train_percent), []
    stored = dict(zip(study.keys(*cell), study.stored_predictions(*cell), strict=True))
    for key in (FitKey(*cell, repeat, fold) for fold in range(1, study.plan.design.n_folds + 1)):
        is_score = study.learners[learner].is_score
        folds.append(_of_score(study, key) if is_score else stored.get(key) or refit(study, key)[1])
    return Predictions(*map(np.concatenate, zip(*folds, strict=True)))


def _of_score(study: Study, key: FitKey) -> Predictions:
    data, plan = study.dataset(key.dataset), study.plan
    plan.design.check_data(data)
    rows = plan.design.split(data, plan.seed, key.repeat, key.fold, key.train_percent).test
    return Predictions(rows, data.labels[rows], data.with_role("score")[key.learner].values[rows])


def predictions_frame(study: Study, dataset: str, learner: str) -> pd.DataFrame:
    for what, name, known in (("data set", dataset, study.plan.datasets), ("learner", learner, study.plan.learners)):
        if name not in known:
            raise unknown(what, str(name), known)
    sizes = [size for size in study.plan.train_percents if study.keys(dataset, learner, size)]
    found = held_out(study, dataset, learner, sizes[-1]) if sizes else {}
    lengths, empty = (
        [len(each.rows) for each in found.values()],
        Predictions(np.empty(0, int), np.empty(0, int), np.empty(0)),
    )
    rows, labels, probabilities = map(np.concatenate, zip(empty, *found.values(), strict=True))
    return pd.DataFrame(
        {
            name: np.repeat([getattr(key, name) for key in found], lengths)
            for name in ("train_percent", "repeat", "fold")
        }
        | {"row": study.dataset(dataset).row_numbers[rows] - 1, "label": labels, "probability": probabilities}
    ).astype(dict.fromkeys(("repeat", "fold", "row", "label"), "int64"))
