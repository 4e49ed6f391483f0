"""Rows that count more than once, in the trees, the ensembles and recalibration."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from petcore.boosting.grower import Binned, Grower
from petcore.boosting.splitting import Rule
from petcore.learners.training import new_cancel_flag
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train
from tests.learners.made_up import dataset, mixed, training_on

AVERAGED = ["baggedC4.4", "RDTF", "PETForest", "PETBoost", "PETBlend"]
RECALIBRATED = ["C4.4[recalibrate=sigmoid]", "C4.4[recalibrate=isotonic]"]


def weighted(data, weights):
    return replace(training_on(data), weights=np.asarray(weights, float))


def said(learner, training, test):
    return train(parse_variant(learner), training).predict(test)


@pytest.mark.parametrize("learner", ["C4.4", "C4.5P", "CFT.LC.UP", "ShrunkTree", "CalibratedCFT"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_a_single_tree_takes_counts_as_repeated_rows(learner, gaps):
    data, test, counts = mixed(300, gaps=gaps), mixed(100, seed=1), np.random.default_rng(0).integers(0, 5, 300)
    expected = said(learner, training_on(data.take(np.repeat(np.arange(300), counts))), test)
    assert_allclose(said(learner, weighted(data, counts), test), expected, atol=1e-9)


def test_boosted_trees_take_counts_as_repeated_rows():
    random = np.random.default_rng(0)
    codes, counts = random.integers(1, 9, (300, 3)).astype(np.uint8), random.integers(1, 5, 300)
    labels = (codes[:, 0] + random.normal(0, 2, 300) > 4).astype(np.int8)

    def odds(rows, weights):
        binned = Binned(codes[rows].T.copy(), codes[rows], np.full(3, 8), np.ones(3, bool))
        rule = Rule(4, 3, 0.3, 3, rows=1.0, noise=0.0)
        grower = Grower(binned, labels[rows], np.ones(len(rows), bool), 1.0, rule, 0, new_cancel_flag(), weights)
        grower.grow(5)
        return grower.odds

    rows = np.repeat(np.arange(300), counts)
    assert_allclose(odds(np.arange(300), counts)[rows], odds(rows, None), rtol=1e-4)


@pytest.mark.parametrize("learner", [*AVERAGED, *RECALIBRATED])
def test_weights_of_one_change_nothing_and_rows_of_no_weight_are_not_seen(learner):
    data, test = mixed(300), mixed(100, seed=1)
    expected = said(learner, training_on(data.take(range(200))), test)
    assert_allclose(said(learner, weighted(data, np.arange(300) < 200), test), expected, atol=1e-9)


@pytest.mark.parametrize("learner", [*AVERAGED, *RECALIBRATED])
def test_weights_undo_a_case_control_sample(learner):
    random = np.random.default_rng(0)
    values = random.integers(0, 3, (12_000, 2))
    truth = np.array([0.05, 0.1, 0.3])[values[:, 0]]
    data = dataset(values, random.random(12_000) < truth, [3, 0])
    sample = data.take((data.labels == 1) | (random.random(12_000) < 0.2))
    weights = np.where(sample.labels, 1, 5)
    assert np.abs(said(learner, weighted(sample, weights / weights.mean()), data) - truth).mean() < 0.02
