import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import chi2_contingency
from sklearn.metrics import roc_auc_score

import petcore
from petcore.learners.builtin.linear import choose_terms
from petcore.learners.builtin.pet_forest import draw_whole_groups, grow_forest
from petcore.learners.builtin.shortlists import shortlist
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train as train_model
from tests.learners.made_up import dataset, training_on


def noise(n_rows, n_columns):
    random = np.random.default_rng(0)
    return dataset(random.normal(size=(n_rows, n_columns)), random.random(n_rows) < 0.5)


@pytest.mark.parametrize("learner", ["PETForest", "PETBoost", "PETBlend"])
def test_one_strong_column_among_thousands_is_not_drowned(learner):
    values = noise(600, 3000).values
    data = dataset(values, values[:, 2777] > 0)
    train, test = data.take(range(100)), data.take(range(100, 600))
    assert petcore.score(test.labels, petcore.fit(learner, train).predict(test))["mse"] < 0.05


def test_a_shortlist_holds_the_columns_of_greatest_chi_squared_in_its_bag():
    data, bags = noise(120, 40), draw_whole_groups(np.arange(120), 0, range(2))

    def strength(cells, bag):
        sides = [cells > quartile for quartile in np.sort(cells)[[30, 60, 90]]]
        tables = [np.bincount(2 * side + data.labels, bag, 4).reshape(2, 2) for side in sides]
        return max(chi2_contingency(table, correction=False).statistic for table in tables)

    expected = [sorted(np.argsort([-strength(cells, bag) for cells in data.values.T])[:6]) for bag in bags]
    assert_array_equal(shortlist(training_on(data), bags, 6), expected)


def test_a_category_a_gap_or_a_rare_low_value_can_earn_a_place():
    data = noise(200, 50)
    values, labels = data.values.copy(), data.labels
    values[:, 3], values[:, 20] = np.where(labels, 1, np.arange(200) % 2 * 2), np.where(labels, np.nan, values[:, 20])
    values[:, 41] = ~((labels == 1) & (np.arange(200) % 3 == 0))
    data = dataset(values, labels, [0, 0, 0, 3] + [0] * 46)
    assert_array_equal(shortlist(training_on(data), np.ones((1, 200), np.uint8), 3), [[3, 20, 41]])


def test_shortlists_do_not_flatter_the_out_of_bag_estimates():
    data = noise(200, 2000)
    assert roc_auc_score(data.labels, grow_forest(training_on(data), 100, 1, None)[1]) < 0.6


def test_the_same_on_any_threads():
    data, variant = noise(60, 300), parse_variant("PETForest[trees=11]")
    assert_array_equal(*(train_model(variant, training_on(data, threads=n)).predict(data) for n in (1, 3)))


def test_the_linear_model_takes_the_columns_that_vary_most():
    values = (np.random.default_rng(0).random((400, 600)) < np.tile([0.02, 0.5], 300)).astype(float)
    ranks = choose_terms(values, np.zeros(600, int), np.arange(400)).ranks
    assert (len(ranks), {column % 2 for column in ranks}) == (256, {1})
