import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_info

import petcore
from petcore.learners.training import derive_seed
from tests.learners.made_up import dataset, mixed

YARDSTICKS = ["RandomForest[trees=5]", "GradientBoosting[trees=5]", "LogisticRegression"]
TRAIN, TEST = mixed(250), mixed(60, seed=1)
SEED = derive_seed(0, "scikit-learn") % 2**32


def dummies(data):
    """Each category seen in training, then whether the cell is missing."""
    first, second = data.values[:, 2:].T
    return np.column_stack([first[:, None] == range(3), np.isnan(first), second[:, None] == range(4), np.isnan(second)])


def check(name, peer, encode, atol=1e-12):
    expected = peer.fit(encode(TRAIN), TRAIN.labels).predict_proba(encode(TEST))[:, 1]
    assert_allclose(petcore.fit(name, TRAIN).predict(TEST), expected, atol=atol)


def test_random_forest_gets_dummies_and_raw_gaps():
    peer = RandomForestClassifier(100, random_state=SEED)
    check("RandomForest", peer, lambda data: np.column_stack([dummies(data), data.values[:, :2]]))


def test_gradient_boosting_gets_native_categories_and_gaps():
    def frame(data):
        return pd.DataFrame(data.values[:, [2, 3, 0, 1]], columns=list("abcd")).astype(dict.fromkeys("ab", "category"))

    check("GradientBoosting[trees=20]", HistGradientBoostingClassifier(max_iter=20, random_state=SEED), frame)


@pytest.mark.parametrize("name", YARDSTICKS)
@pytest.mark.parametrize("n_categories", [0, 3])
def test_constant_and_empty_columns_beside_a_useful_one(name, n_categories):
    labels = np.arange(40) % 2
    kinds = [n_categories] * 3
    train = dataset(np.column_stack([labels, np.ones(40), np.full(40, np.nan)]), labels, kinds)
    low, high, unknown = petcore.fit(name, train).predict(dataset([[0, 2, 2], [1, 2, 2], [np.nan] * 3], [0] * 3, kinds))
    assert low < 0.5 < high
    assert 0 <= unknown <= 1


@pytest.mark.parametrize("name", YARDSTICKS)
@pytest.mark.parametrize("cell", [1, np.nan])
def test_no_useful_column_gives_the_base_rate(name, cell):
    data = dataset([[cell, cell]] * 200, np.arange(200) < 50, [0, 2])
    assert_allclose(petcore.fit(name, data).predict(data), 0.25, atol=0.04)


@pytest.mark.parametrize("name", YARDSTICKS)
def test_a_column_of_many_categories(name):
    random = np.random.default_rng(0)
    codes = np.where(random.random(3000) < 0.8, random.integers(4000, 4010, 3000), random.integers(0, 4000, 3000))
    data = dataset(np.where(random.random(3000) < 0.02, np.nan, codes), codes >= 4005, [4010])
    model, test = petcore.fit(name, data.take(range(2500))), data.take(range(2500, 3000))
    assert roc_auc_score(test.labels, model.predict(test)) > 0.98


@pytest.mark.parametrize("name", YARDSTICKS)
def test_tiny_training_sets(name):
    data = dataset([[0, 0], [1, 0], [8, 1], [9, 1]], [0, 0, 1, 1], [0, 2])
    whole = petcore.fit(name, data)
    assert whole.predict(data)[0] < 0.5 < whole.predict(data)[3]
    assert len(whole.predict(data.take([]))) == 0
    assert np.isfinite(petcore.fit(name, data.take([0, 3])).predict(data)).all()
    assert petcore.fit(name, data.take([0, 1])).predict(data).tolist() == [0] * 4
    assert petcore.fit(name, data.take([3])).predict(data).tolist() == [1] * 4


def test_gradient_boosting_with_one_positive_among_many_rows():
    data = dataset(range(10_001), np.arange(10_001) == 0)  # past 10,000 rows it would set some of each class aside
    assert np.median(petcore.fit("GradientBoosting[trees=2]", data).predict(data)) < 0.001


def test_thread_limits_are_put_back():
    before = threadpool_info()
    petcore.fit("RandomForest[trees=5]", TRAIN)
    assert threadpool_info() == before
