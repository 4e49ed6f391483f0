import pytest

import petcore
from petcore.trees.pruning import confidence_of, leaf_errors
from tests.trees import twins
from tests.trees.helpers import assert_same_tree, awkward, trees_of


@pytest.mark.parametrize(
    ("weight", "errors", "margin"),
    [(6, 0, 1.237797), (1.25, 0.25, 0.670115), (3, 0.5, 1.083491), (16, 1, 1.506894), (100, 20, 3.433300)],
)
def test_pessimistic_errors_of_a_leaf(weight, errors, margin):
    found = leaf_errors(float(errors), float(weight - errors), confidence_of(0.25))
    assert found == pytest.approx(errors + margin, abs=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_collapsing_and_pruning_equal_their_twins(seed):
    data = awkward(seed, 300)
    learners = ("FullC4.5", "C4.5UP", "C4.5P", "C4.5P[confidence=0.05]")
    full, collapsed, pruned, pruned_hard = (trees_of(petcore.fit(name, data), data)[0] for name in learners)
    assert_same_tree(collapsed, twins.collapse(full))
    assert_same_tree(pruned, twins.prune(data, collapsed, twins.all_cases(data))[0])
    assert_same_tree(pruned_hard, twins.prune(data, collapsed, twins.all_cases(data), (0.05, 1.65))[0])
