from dataclasses import replace

import numpy as np
import pytest

import petcore
from petcore.learners.training import Execution, new_cancel_flag
from petcore.trees.all_leaves import all_leaves
from petcore.trees.estimates import shrunk
from petcore.trees.prediction import add_predictions
from petcore.trees.randomness import draw_bags
from tests.learners.made_up import dataset
from tests.trees import twins
from tests.trees.helpers import awkward, trees_of


def parts(seed, n_test=30):
    """Training rows, and test rows of which some lack values that training always had."""
    data = awkward(seed, 100 + n_test)
    values = data.values.copy()
    values[100::3][np.random.default_rng(seed).random(values[100::3].shape) < 0.4] = np.nan
    data = replace(data, values=values)
    return data.take(np.arange(100)), data.take(np.arange(100, len(data)))


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(
    ("learner", "laplace"),
    [
        ("C4.5P", False),
        ("C4.4", True),
        ("baggedFullC4.5[trees=3]", False),
        ("baggedC4.4[trees=3]", True),
        ("RDTF[trees=3]", False),
    ],
)
def test_predictions_equal_the_twin(learner, laplace, seed):
    train, test = parts(seed)
    model = petcore.fit(learner, train)
    expected = np.mean([twins.predict(tree, test.values, laplace) for tree in trees_of(model, train)], axis=0)
    assert model.predict(test) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(
    ("learner", "laplace", "confusion"), [("CFT.FE.P", False, 0.3), ("CFT.LC.UP", True, 0.3), ("CFT.FE.UP", False, 1)]
)
def test_cft_equals_the_twin(learner, laplace, confusion, seed):
    train, test = parts(seed)
    model = petcore.fit(f"{learner}[confusion={confusion}]", train)
    expected = twins.predict(trees_of(model, train)[0], test.values, laplace, twins.confused(confusion))
    assert model.predict(test) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_leaks_shared_out_by_weight_equal_the_twin(seed):
    train, test = parts(seed)
    model = petcore.fit("FullC4.5", train)
    nodes, estimates = model.predictor.batches[0].nodes, model.predictor.estimates[0]
    leaks = 5 / (5 + nodes["positive"] + nodes["negative"])

    def factor(node, child, passed):
        leak = 5 / (5 + node.weight)
        return (1 - leak) * passed + leak * child.weight / node.weight

    found = all_leaves(nodes, estimates, leaks, True, test.values, test.n_categories, new_cancel_flag())[0]
    assert found == pytest.approx(twins.predict(trees_of(model, train)[0], test.values, False, factor), abs=1e-12)


@pytest.mark.parametrize("learner", ["RDTF[trees=5]", "CFT.LC.UP"])
@pytest.mark.parametrize("seed", [3, 4, 5])
def test_a_row_gets_the_same_bits_whatever_rows_are_beside_it(learner, seed, monkeypatch):
    monkeypatch.setattr("petcore.learners.builtin.tree_predictors._WALKS_FOR_A_THREAD", 1)
    train, test = parts(seed, 1500)
    model, some = petcore.fit(learner, train), np.arange(1499, 0, -37)
    together = model.predict(test)
    assert together[some].tolist() == [model.predict(test.take([row]))[0] for row in some]
    assert together.tolist() == model.predictor.predict(test.values, Execution(threads=3)).tolist()


def test_cft_worked_by_hand():
    # Leaves: c0 with 4 of 4 positive, c1 with 0 of 12, and the empty c2, which takes the root's 4 of 16.
    train = dataset([0] * 4 + [1] * 12, [1] * 4 + [0] * 12, [3])
    test = dataset([0, 1, 2, np.nan], [0] * 4, [3])
    probabilities, share = petcore.fit("CFT.FE.UP", train).predictor.predict_with_share(test.values, Execution())
    sums = [1 + 0.3 / 4, 0.3 + 0.3 / 4, 0.3 + 1 / 4, (0.25 + 0.3 * 0.75) + 0.3 / 4]
    assert probabilities == pytest.approx(np.array(sums) / 1.6)
    assert share == pytest.approx(0.6 / 1.6)


def test_shrinkage_worked_by_hand():
    train = dataset([0] * 4 + [1] * 12, [1] * 4 + [0] * 12, [3])
    nodes = petcore.fit("FullC4.5", train).predictor.batches[0].nodes
    assert shrunk(nodes, 16) == pytest.approx([0.25, 0.25 + 0.75 / 2, 0.25 / 2])


@pytest.mark.parametrize("seed", [3, 4])
def test_rows_in_a_bag_get_no_vote_from_its_tree(seed):
    data = awkward(seed, 60)
    model, bags, totals = petcore.fit("RDTF[trees=4]", data), draw_bags(60, 0, range(4)), np.zeros(60)
    batch, estimates = model.predictor.batches[0], model.predictor.estimates[0]
    add_predictions(batch, estimates, data.values, totals, new_cancel_flag(), bags)
    votes = np.array([twins.predict(tree, data.values) for tree in trees_of(model, data)])
    assert totals == pytest.approx((votes * (bags == 0)).sum(axis=0), abs=1e-12)
