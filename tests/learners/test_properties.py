"""What must hold for every learner."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import petcore
from petcore.cli import main
from petcore.data.schema import UNSEEN
from petcore.learners.registry import BUILT_IN
from tests.learners.made_up import dataset, fit_as_release_8, mixed

EVERY_LEARNER = [f"{name}[trees=12]" if "trees" in learner.defaults else name for name, learner in BUILT_IN.items()]
every_learner = pytest.mark.parametrize("learner", EVERY_LEARNER)


def auc(learner, train, test):
    return petcore.score(test.labels, petcore.fit(learner, train).predict(test))["auc"]


@every_learner
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**-10, 2.0**30])
def test_a_change_of_unit_changes_nothing(learner, unit):
    train, test = mixed(400), mixed(200, seed=1)
    rescaled = [replace(data, values=data.values * [unit, unit, 1, 1]) for data in (train, test)]
    expected = petcore.fit(learner, train).predict(test)
    assert_allclose(petcore.fit(learner, rescaled[0]).predict(rescaled[1]), expected, atol=1e-6)


@every_learner
def test_more_rows_do_no_harm_where_values_are_dense(learner):
    random = np.random.default_rng(0)
    values = random.normal(0, 1e-4, (23_000, 2))
    data = dataset(values, values[:, 0] + random.normal(0, 5e-5, len(values)) > 0)
    few, many = (auc(learner, data.take(range(n)), data.take(range(20_000, 23_000))) for n in (300, 20_000))
    assert many > max(0.8, few - 0.03)


def test_release_8s_gap_is_what_stops_a_tree_there():
    values = np.random.default_rng(0).uniform(0, 0.01, 20_000)
    data = dataset(values, values > 0.005)
    assert (fit_as_release_8("C4.4", data).predictor.leaves(), auc("C4.4", data, data)) == (1, 1)


@every_learner
def test_a_column_that_teaches_nothing_changes_nothing(learner):
    train, test = mixed(300), mixed(100, seed=1)

    def widened(data, extra):
        return dataset(
            np.hstack([np.broadcast_to(extra, (len(data), 3)), data.values]), data.labels, [3, 0, 0, 0, 0, 3, 5]
        )

    model = petcore.fit(learner, widened(train, [0, 7, np.nan]))
    expected = petcore.fit(learner, train).predict(test)
    for extra in ([0, 7, np.nan], [2, -50, 3], [UNSEEN, np.nan, 3]):
        assert_array_equal(model.predict(widened(test, extra)), expected)


@every_learner
@pytest.mark.parametrize("code", [3, UNSEEN], ids=["declared", "new"])
def test_an_unseen_category_acts_as_an_average_one(learner, code):
    """One site is large and safe and two are small and risky, as is a gap: so no one of them is average."""
    random = np.random.default_rng(0)
    site, x = random.choice([0, 1, 2, np.nan], 3000, p=[0.7, 0.1, 0.1, 0.1]), random.normal(size=3000)
    labels = x + 3 * (site != 0) + random.logistic(size=3000) > 2.5
    train = dataset(np.column_stack([site, x]), labels, [4, 0])
    model = petcore.fit(learner, train)
    unseen = model.predict(replace(train, values=np.column_stack([np.full(3000, code), x])))
    assert unseen.mean() == pytest.approx(model.predict(train).mean(), abs=0.06)


def test_the_country_of_the_stroke_trial_changes_nothing(shared, tmp_path):
    folder, means = shared / "validation-reference", []
    for ignored in ("hospital", "hospital,country"):
        files = [str(folder / "development.csv"), str(folder / "validation.csv"), "--out", str(tmp_path / "o.csv")]
        options = ["--learner", "LogisticRegression", "--target", "died_14d", "--ignore", ignored, "--overwrite"]
        assert main(["predict", *files, *options]) == 0
        means.append(pd.read_csv(tmp_path / "o.csv")["probability"].mean())
    assert means[0] == means[1] < 0.1
