import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import petcore
from petcore.errors import Cancelled
from petcore.learners.builtin import ensembles, pet_forest
from petcore.learners.builtin.pet_forest import draw_whole_groups, grow_forest
from petcore.learners.builtin.tree_predictors import Trees
from petcore.learners.training import Execution, derive_seed
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train as train_model
from petcore.trees.nodes import LEAF
from tests.learners.made_up import dataset, mixed, training_on, twins

# The root (30 rows, 8 positive) tests x0. Its first branch holds 20 negatives; its second (10 rows, 8 positive)
# tests x1, into 8 positives and 2 negatives.
TWO_TESTS = dataset([[0, 0]] * 16 + [[0, 1]] * 4 + [[1, 0]] * 8 + [[1, 1]] * 2, [0] * 20 + [1] * 8 + [0] * 2, [2, 2])
ROWS = dataset([[0, 0], [1, 0], [1, 1], [np.nan, 0]], [0] * 4, [2, 2])


def test_shrinkage_worked_by_hand():
    # Steps below the root are divided by 1 + 30/30, and those below its second branch by 1 + 30/10.
    first, second = 4 / 15 + (0 - 4 / 15) / 2, 4 / 15 + (4 / 5 - 4 / 15) / 2
    leaves = [first, second + (1 - 4 / 5) / 4, second + (0 - 4 / 5) / 4]
    assert_allclose(petcore.fit("ShrunkTree", TWO_TESTS).predict(ROWS), [*leaves, (2 * leaves[0] + leaves[1]) / 3])


def test_leak_worked_by_hand():
    root, inner = 10 / (10 + 30**0.75), 10 / (10 + 10**0.75)
    # Only the leaf of 8 positives adds anything. The row (1, 1) passes the first test towards it and fails the second.
    expected = (1 - root + root / 3) * (inner * 0.8)
    assert petcore.fit("CalibratedCFT", TWO_TESTS).predict(ROWS)[2] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ShrunkTree[shrinkage={}]", "CalibratedCFT[leak={}]"])
def test_the_setting_runs_from_the_full_tree_to_the_base_rate(name):
    train, test = mixed(300), mixed(100, seed=1)
    assert_allclose(petcore.fit(name.format(0), train).predict(test), petcore.fit("FullC4.5", train).predict(test))
    assert_allclose(petcore.fit(name.format(1e6), train).predict(test), train.labels.mean(), atol=2e-3)


def leaky_estimate(nodes, node, row):
    weight = node["positive"] + node["negative"]
    if node["feature"] == LEAF:
        return node["positive"] / weight
    children = nodes[node["first_child"] :][: node["n_children"]]
    below = {child["branch"]: leaky_estimate(nodes, child, row) for child in children}
    spread = sum(below[child["branch"]] * (child["positive"] + child["negative"]) / weight for child in children)
    value = row[node["feature"]]
    if np.isnan(value):
        return spread
    branch = int(value if np.isnan(node["threshold"]) else value > node["threshold"])
    leak = 10 / (10 + weight**0.75)
    return leak * spread + (1 - leak) * below.get(branch, node["positive"] / weight)


def test_calibrated_cft_against_a_plain_twin():
    train, test = mixed(200), mixed(270, seed=1)  # more rows than one block of the kernel
    nodes = petcore.fit("FullC4.5", train).predictor.batches[0].nodes
    assert len(nodes) > 20
    expected = [leaky_estimate(nodes, nodes[0], row) for row in test.values]
    assert_allclose(petcore.fit("CalibratedCFT", train).predict(test), expected)


def test_pet_forest_is_recalibrated_on_rows_that_each_tree_did_not_see():
    train, test = mixed(150), mixed(40, seed=1)
    model = petcore.fit("PETForest[trees=8;blend=none]", train, seed=3)
    forest, said, unseen = model.predictor.forest, [], []
    for name, batch, estimates in zip(("keen", "varied"), forest.batches, forest.estimates, strict=True):
        for root, bag in zip(
            batch.roots, draw_whole_groups(np.arange(150), derive_seed(3, name), range(4)), strict=True
        ):
            assert batch.nodes[root]["positive"] == bag @ train.labels.astype(int)  # this is the tree's own bag
            tree = Trees([batch._replace(roots=np.array([root]))], [estimates])
            said.append([tree.predict(data.values, Execution()) for data in (train, test)])
            unseen.append(bag == 0)
    judged = np.any(unseen, axis=0)
    assert not judged.all()
    out_of_bag = np.ma.array([own for own, _ in said], mask=~np.array(unseen)).mean(axis=0).compressed()

    def loss(weights):
        z = weights[0] + weights[1] * logit(0.01 + 0.98 * out_of_bag)
        return (
            np.sum(np.log1p(np.exp(z)) - train.labels[judged] * z) + 2 * weights[0] ** 2 + 5 * (weights[1] - 1.2) ** 2
        )

    intercept, slope = minimize(loss, [0, 1]).x
    mean = np.mean([new for _, new in said], axis=0)
    assert_allclose(model.predict(test), expit(intercept + slope * logit(0.01 + 0.98 * mean)), atol=1e-5)


def test_out_of_bag_estimates_keep_groups_whole():
    for grouped, low, high in ((True, 0.3, 0.6), (False, 0.95, 1)):
        data = twins(120, grouped=grouped)
        assert low <= roc_auc_score(data.labels, grow_forest(training_on(data), 40, 1, None)[1]) <= high


def test_a_large_tables_bags_are_capped(monkeypatch):
    monkeypatch.setattr(pet_forest, "_MOST_DRAWN", 50)
    forest, out_of_bag = grow_forest(training_on(mixed(400)), 4, 1, None)
    roots = np.concatenate([batch.nodes[batch.roots] for batch in forest.batches])
    assert_array_equal(roots["positive"] + roots["negative"], [50] * 4)
    assert not np.isnan(out_of_bag).any()


def test_the_linear_model_gets_the_say_that_it_earns():
    values = np.random.default_rng(0).normal(size=(600, 8))
    *_, forest, linear = petcore.fit("PETForest", dataset(values, values.sum(axis=1) > 0)).predictor.weights
    assert linear > forest
    *_, forest, linear = petcore.fit("PETForest", dataset(values, values[:, 0] * values[:, 1] > 0)).predictor.weights
    assert forest > 5 * linear


def test_pet_forest_is_the_same_on_any_threads_and_batches(monkeypatch):
    data, variant = mixed(200), parse_variant("PETForest[trees=11]")
    expected = train_model(variant, training_on(data)).predict(data)
    assert_array_equal(train_model(variant, training_on(data, threads=3)).predict(data), expected)
    monkeypatch.setattr(ensembles, "_ROWS_PER_CALL", 400)
    assert_array_equal(train_model(variant, training_on(data)).predict(data), expected)
    assert not np.array_equal(train_model(variant, training_on(data, seed=1)).predict(data), expected)


@pytest.mark.parametrize("trees", [1, 2, 3, 100])
@pytest.mark.parametrize("n_rows", [1, 2, 5, 40])
def test_pet_forest_with_few_trees_or_rows(trees, n_rows):
    model, test = petcore.fit(f"PETForest[trees={trees}]", mixed(n_rows)), mixed(30, seed=1)
    assert model.predictor.forest.n_trees == trees
    assert ((model.predict(test) > 0) & (model.predict(test) < 1)).all()
    assert len(model.predict(test.take([]))) == 0


def test_pet_forest_without_a_useful_column_says_the_base_rate():
    data = dataset([[1, np.nan, 0]] * 500, np.arange(500) < 100, [0, 0, 2])
    assert_allclose(petcore.fit("PETForest", data).predict(data), 0.2, atol=0.01)


@pytest.mark.parametrize("name", ["PETForest", "RandomForest", "C4.4[recalibrate=sigmoid]"])
def test_stop(name):
    training = training_on(mixed(100))
    training.execution.cancel[0] = 1
    with pytest.raises(Cancelled):
        train_model(parse_variant(name), training)
