"""A study's test sets, in the form that its design calls for."""

from collections.abc import Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from petcore.analysis.classes import AllClasses
from petcore.analysis.evidence import Evidence, FixedRows, Splits, first_predictions
from petcore.analysis.grid import Grid, mean
from petcore.data.classes import class_shares
from petcore.data.weights import is_weighted
from petcore.errors import PetError
from petcore.evaluation.classes import Loss, score_classes
from petcore.evaluation.counts import Counts, pool
from petcore.evaluation.losses import predicted_positives
from petcore.evaluation.predictions import Predictions, joined
from petcore.evaluation.registry import score_counts
from petcore.study.storage.reader import Study

_pooled_scores: WeakKeyDictionary[Study, dict[tuple, dict[str, float]]] = WeakKeyDictionary()
_last_rows: WeakKeyDictionary[Study, tuple[tuple, FixedRows]] = WeakKeyDictionary()


def whole(study: Study) -> Grid:
    """Every fit. Sites differ in size, and some have one class, so a repeat's sites count as one test set."""
    fits = _pool_sites(study) if study.plan.design.evidence == "sites" else study.fits()
    return Grid.of(fits, study.plan.datasets, study.plan.learners)


def _pool_sites(study: Study) -> pd.DataFrame:
    known, repeats = (
        _pooled_scores.setdefault(study, {}),
        study.fits().groupby(["dataset", "learner", "train_percent", "repeat"], sort=False),
    )
    table = repeats.mean()[repeats.size() == study.plan.design.n_folds].assign(fold=1)
    for cell in dict.fromkeys(key[:3] for key in table.index if key not in known):
        if (tested := study.tested(cell[0])).classes is not None:
            for repeat, folds in _classes_by_repeat(study, *cell).items():
                known[*cell, repeat] = score_classes(joined(folds), tested)
            continue
        for repeat, counts in _by_repeat(study, *cell).items():
            sizes = {"n_test": counts.positives.sum() + counts.negatives.sum()}
            known[*cell, repeat] = score_counts(counts) | sizes | {"predicted_positives": predicted_positives(counts)}
    pooled = pd.DataFrame([known[key] for key in table.index], index=table.index)
    return table.assign(**{column: pooled[column] for column in pooled}).reset_index()


def _by_repeat(study: Study, dataset: str, learner: str, size: float) -> dict[int, Counts]:
    """The folds of each finished repeat, pooled; or of the one that is under way, if none is finished."""
    fits = zip(study.keys(dataset, learner, size), study.counts(dataset, learner, size), strict=True)
    repeats = {repeat: [counts for _, counts in folds] for repeat, folds in groupby(fits, lambda fit: fit[0].repeat)}
    finished = {repeat: folds for repeat, folds in repeats.items() if len(folds) == study.plan.design.n_folds}
    return {repeat: pool(folds) if folds[1:] else folds[0] for repeat, folds in (finished or repeats).items()}


def _classes_by_repeat(study: Study, dataset: str, learner: str, size: float) -> dict[int, list[Predictions]]:
    """As `_by_repeat`, with each fold's predictions for all classes."""
    fits = study.held_out_classes(dataset, learner, size).items()
    repeats = {repeat: [each for _, each in folds] for repeat, folds in groupby(fits, lambda fit: fit[0].repeat)}
    return {repeat: folds for repeat, folds in repeats.items() if len(folds) == study.plan.design.n_folds} or repeats


def counts_by_repeat(study: Study, dataset: str, learner: str, size: float) -> list[Counts]:
    return list(_by_repeat(study, dataset, learner, size).values())


def evidence_of(study: Study, grid: Grid) -> Evidence:
    """For a grid of one data set. With splits it must have one size; fixed rows take the mean over its sizes."""
    (dataset,), size = grid.datasets, grid.train_percents[-1]
    if study.descriptions[dataset].schema.classes and study.file.positive is None:
        return _all_classes(study, grid)
    if study.plan.design.evidence != "splits":
        # One topic after another asks for the same rows, and they remember what was measured on them.
        key = study.file.plan_checksum, study.n_finished, dataset, grid.learners, grid.train_percents
        last = _last_rows.get(study)
        if last is None or last[0] != key:
            last = _last_rows[study] = key, _fixed_rows(study, dataset, grid.learners, grid.train_percents)
        return last[1]

    def counts_of(learner: str) -> dict[tuple[int, int], Counts]:
        splits = [(key.repeat, key.fold) for key in study.keys(dataset, learner, size)]
        return dict(zip(splits, study.counts(dataset, learner, size), strict=True))

    def predictions_of(learner: str) -> dict[tuple[int, int], Predictions]:
        return {(key.repeat, key.fold): each for key, each in study.held_out(dataset, learner, size).items()}

    def each_row_once(learner: str) -> FixedRows:
        """At the largest size, whose predictions are kept. With weights, those of every size are."""
        if is_weighted(data):
            return first_predictions(learner, study.held_out(dataset, learner, size).values(), data)
        largest = [each for each in study.plan.train_percents if study.keys(dataset, learner, each)][-1]
        try:
            return first_predictions(learner, study.held_out(dataset, learner, largest).values(), data)
        except PetError:  # format 1 kept none of a user's own classifier, so the base rate stands in
            return FixedRows.of(data, np.arange(len(data)), {learner: [np.full(len(data), data.labels.mean())]})

    data = study.dataset(dataset)
    share = 1.0 if study.plan.design.n_folds > 1 else float(mean(grid["n_test"].ravel())) / len(data)
    is_plain = data.groups is None and not is_weighted(data)
    return Splits(counts_of, predictions_of, grid.test_ratio, share, None if is_plain else each_row_once)


def _all_classes(study: Study, grid: Grid) -> AllClasses:
    (dataset,), shares = grid.datasets, None

    def through(positive: str, loss: Loss | None) -> Evidence:
        return evidence_of(study.for_class(positive, loss), grid)

    def predictions_of(learner: str) -> list[list[Predictions]]:
        return list(_classes_by_repeat(study, dataset, learner, grid.train_percents[-1]).values())

    if study.plan.design.evidence == "rows":
        shares = class_shares(study.dataset(dataset), study.split(dataset, 100.0).train)
    return AllClasses(study.tested(dataset), through, predictions_of, shares)


def _fixed_rows(study: Study, dataset: str, learners: Sequence[str], sizes: Sequence[float]) -> FixedRows:
    data, n_folds = study.tested(dataset), study.plan.design.n_folds
    rows, probabilities = np.empty(0, int), {}
    for learner in learners:
        columns = []
        for size in sizes[-1:] if study.learners[learner].is_score else sizes:
            for _, fits in groupby(study.held_out(dataset, learner, size).items(), lambda fit: fit[0].repeat):
                folds = [predictions for _, predictions in fits]
                if len(folds) == n_folds:
                    rows = np.concatenate([fold.rows for fold in folds])
                    columns.append(np.concatenate([fold.probabilities for fold in folds]))
        # A learner that draws nothing at random repeats itself.
        probabilities[learner] = columns[:1] if all(np.array_equal(c, columns[0]) for c in columns) else columns
    sites = list(data.with_role("site").values()) if study.plan.design.evidence == "sites" else []
    return FixedRows.of(data, rows, probabilities, sites[0].values if sites else None)
