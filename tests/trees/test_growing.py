import numpy as np
import pytest

import petcore
from petcore.learners.training import new_cancel_flag
from petcore.trees import growing, subtrees
from petcore.trees.randomness import draw_bags
from petcore.trees.ranking import ranks_of, varying_features
from petcore.trees.splitting import C45, FOREST, Rule
from tests.learners.made_up import dataset, fit_as_release_8
from tests.trees import twins
from tests.trees.helpers import assert_same_tree, awkward, trees_in, trees_of


def lettered(rows, n_categories):
    """'?d-' is a negative row with a missing value, then the fourth category."""
    values = [[np.nan if letter == "?" else "abcd".index(letter) for letter in row[:2]] for row in rows.split()]
    return dataset(values, [row[2] == "+" for row in rows.split()], n_categories)


def tree_of(learner, data):
    return trees_of(petcore.fit(learner, data), data)[0]


def grow(data, rule, bags, first_tree=0):
    rows = np.arange(len(data), dtype=np.uint32)
    features = varying_features(data, rows)
    return trees_in([growing.grow(ranks_of(data), rows, features, bags, rule, 7, first_tree, new_cancel_flag())], data)


@pytest.mark.parametrize("seed", range(60))
def test_c45_equals_its_twin(seed):
    data = awkward(seed)
    assert_same_tree(tree_of("FullC4.5", data), twins.grow(data, twins.all_cases(data)))


@pytest.mark.parametrize(("seed", "min_cases", "depth"), [(1, 1, 99), (2, 5, 99), (3, 30, 99), (4, 2, 1), (8, 1, 3)])
def test_c45_with_settings_equals_its_twin(seed, min_cases, depth):
    data = awkward(seed, 150)
    expected = twins.grow(data, twins.all_cases(data), min_cases, depth)
    assert_same_tree(tree_of(f"FullC4.5[min_cases={min_cases};depth={depth}]", data), expected)


@pytest.mark.parametrize("seed", range(20))
def test_c45_with_release_8s_gap_equals_its_twin(seed):
    data = awkward(seed)
    tree = trees_of(fit_as_release_8("FullC4.5", data), data)[0]
    assert_same_tree(tree, twins.grow(data, twins.all_cases(data), min_gap=1e-5))


@pytest.mark.parametrize("seed", [5, 6, 7])
def test_c45_equals_its_twin_on_columns_with_hundreds_of_values(seed):
    data = awkward(seed, 700)
    assert_same_tree(tree_of("FullC4.5", data), twins.grow(data, twins.all_cases(data)))


@pytest.mark.parametrize("seed", range(100, 112))
def test_a_bag_of_weights_grows_the_tree_of_the_repeated_rows(seed):
    data = awkward(seed)
    bags = draw_bags(len(data), seed, range(3))
    for bag, tree in zip(bags, grow(data, Rule(C45, 2, 99, len(data.features)), bags), strict=True):
        repeated = data.take(np.repeat(np.arange(len(data)), bag))
        assert_same_tree(tree, twins.grow(repeated, twins.all_cases(repeated)))


@pytest.mark.parametrize("seed", range(6))
def test_rows_outside_the_training_set_play_no_part(seed):
    data, rows = awkward(seed, 400), np.arange(0, 400, 3, dtype=np.uint32)
    once, rule = np.ones((1, len(rows)), np.uint8), Rule(C45, 2, 99, len(data.features))
    batch = growing.grow(ranks_of(data), rows, varying_features(data, rows), once, rule, 0, 0, new_cancel_flag())
    assert_same_tree(trees_in([batch], data)[0], tree_of("FullC4.5", data.take(rows)))


def test_a_many_valued_feature_alone_cannot_split():
    assert not tree_of("FullC4.5", lettered("?d- ad- bb+ bb+ bb+ bb- bc-", [2, 4])).children


def test_no_feature_is_many_valued_when_all_would_be():
    model = petcore.fit("FullC4.5", data := lettered("?d- bd+ bd- c?+ cd+ cd+ cd-", [3, 4]))
    assert (trees_of(model, data)[0].feature, model.predictor.leaves()) == (0, 3)


def test_the_last_of_equal_branches_is_raised():
    model = petcore.fit("C4.5P", data := lettered("aa+ aa+ ab- ad+ ba- ba- bc- bd+ bd+ bd-", [2, 4]))
    assert (trees_of(model, data)[0].feature, model.predictor.leaves()) == (1, 5)


@pytest.mark.parametrize("learner", ["FullC4.5", "RDTF"])
@pytest.mark.parametrize(("low", "high"), [(3e38, 3.4e38), (-3.4e38, 3.4e38), (1e6, 1e6 + 0.0625), (-0.0, 1.0)])
def test_extreme_and_neighbouring_values_are_parted(learner, low, high):
    data = dataset([low] * 4 + [high] * 4, [0] * 4 + [1] * 4)
    assert petcore.fit(learner, data).predict(data).tolist() == data.labels.tolist()


def test_both_zeros_are_one_value():
    assert not tree_of("RDTF", dataset([-0.0] * 4 + [0.0] * 4, [0] * 4 + [1] * 4)).children


def test_a_tree_deeper_than_any_call_stack():
    data = dataset(np.arange(60_000), np.arange(60_000) // 40 % 2)
    model = petcore.fit("C4.5P", data)
    assert model.predictor.leaves() == 1500
    assert (model.predict(data) == data.labels).all()


def replay(data, node, cases, depth=0):
    """Each node with the cases that reach it, and its depth, having checked its class weights."""
    assert_same_tree(node.as_leaf(), twins.leaf_of(data, cases))
    yield node, cases, depth
    if node.children:
        for child, part in zip(node.children, twins.send_down(data, cases, node.feature, node.threshold), strict=True):
            yield from replay(data, child, part, depth + 1)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("learner", ["RDTH", "RDTF"])
def test_random_trees_follow_their_rules(learner, seed):
    data = awkward(seed)
    n_varying = sum(len(np.unique(column)) > 1 for column in data.values.T)
    limit = n_varying if learner == "RDTF" else max(1, n_varying // 2)
    for tree in trees_of(petcore.fit(f"{learner}[trees=2]", data, seed=seed), data):
        for node, cases, depth in replay(data, tree, twins.all_cases(data)):
            values = [twins.distinct_values(data, cases, feature) for feature in range(len(data.features))]
            may_split = depth < limit and node.errors > twins.TIE and node.weight >= 2 - twins.TIE
            assert bool(node.children) == (may_split and max(map(len, values)) > 1)
            if node.children:
                known = values[node.feature]
                assert len(known) > 1
                if node.threshold is not None:
                    assert node.threshold in ((known[:, None] + known) / 2)[np.triu_indices(len(known), 1)]


def test_random_tests_are_drawn_evenly():
    data = dataset([[0, 5, 0, 1], [1, 5, 1, np.nan], [3, 5, 0, 1], [3, 5, 1, 1]], [0, 1, 0, 1], [0, 0, 2, 0])
    roots = trees_of(petcore.fit("RDTF[trees=4000;depth=1]", data), data)
    tests = [(root.feature, root.threshold) for root in roots]
    # The first row is any of four, and the second any with another value: 0 and 1 meet in 2·(1/4)·(1/3) of draws.
    chances = {(2, None): 1 / 2, (0, 0.5): 1 / 12, (0, 1.5): 5 / 24, (0, 2.0): 5 / 24}
    assert {test: tests.count(test) / 4000 for test in set(tests)} == pytest.approx(chances, abs=0.025)


@pytest.mark.parametrize("seed", range(12))
def test_a_forest_takes_turns_with_best_and_random_cuts(seed):
    data = awkward(seed)
    bags = draw_bags(len(data), seed, range(2))
    for index, tree in enumerate(grow(data, Rule(FOREST, 1, 99, 2), bags)):
        for node, cases, _ in replay(data, tree, twins.all_cases(data, bags[index])):
            if node.threshold is None:
                continue
            known = twins.distinct_values(data, cases, node.feature)
            assert known[0] <= node.threshold < known[-1]
            if index == 0:
                cuts = [twins.gain_of(data, cases, node.feature, value) for value in known[:-1]]
                best = max(gain for gain, _, sizes in cuts if min(sizes) >= 1 - twins.TIE)
                assert twins.gain_of(data, cases, node.feature, node.threshold)[0] == pytest.approx(best, abs=1e-8)


def test_a_tree_does_not_depend_on_its_batch():
    data = awkward(4, 200)
    bags, rule = draw_bags(200, 0, range(5)), Rule(FOREST, 1, 99, 2)
    for index, tree in enumerate(grow(data, rule, bags)):
        assert_same_tree(tree, grow(data, rule, bags[index : index + 1], index)[0], tolerance=0)


@pytest.mark.parametrize("seed", range(24))
def test_threads_grow_the_very_nodes_of_one_thread(seed, monkeypatch):
    data, rows, handed_over = awkward(seed, 3000), np.arange(3000, dtype=np.uint32), []
    split_off = subtrees._split_off
    monkeypatch.setattr(subtrees, "_LEAST_CELLS", 1)
    monkeypatch.setattr(subtrees, "_split_off", lambda growth: handed_over.append(1) or split_off(growth))
    what = (ranks_of(data), rows, varying_features(data, rows), Rule(C45, 2, 99, len(data.features)))
    one, three = (subtrees.grow_one(*what, threads, new_cancel_flag()).nodes for threads in (1, 3))
    assert handed_over or len(one) < 10
    for field in one.dtype.names:
        np.testing.assert_array_equal(three[field], one[field])
