from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from petcore import PetError, load_dataset
from petcore.data.dataset import Dataset
from petcore.data.schema import Feature, Schema
from petcore.designs.random_split import RandomSplit

SIZES = (0.5, 2.5, 10, 33.3, 50, 80)
seeds, designs = st.integers(0, 2**63 - 1), st.sampled_from([None, 20.0, 1.0])


def table(labels, groups=None):
    rows = np.arange(len(labels))
    return Dataset(
        "t", Schema((Feature("x", "numeric"),), "y", "1", "0"), rows[:, None], np.array(labels), rows, groups
    )


def split(data, seed, repeat, train_percent, test_percent):
    return RandomSplit(test_percent).split(data, seed, repeat, 1, train_percent)


def check_splittable(data):
    RandomSplit().check_data(data)


def checked_splits(data, seed, test_percent):
    """Asserts what holds with and without groups."""
    splits = [split(data, seed, 1, size, test_percent) for size in SIZES]
    for train, test in splits:
        assert not set(train) & set(test)
        assert set(data.labels[train]) == set(data.labels[test]) == {0, 1}
        if test_percent is None:
            assert len(train) + len(test) == len(data)
        else:
            assert list(test) == list(splits[0].test)
    assert all(set(small.train) <= set(large.train) for small, large in pairwise(splits))
    return splits


@given(st.integers(2, 300), st.integers(2, 300), seeds, designs)
def test_splits_are_disjoint_nested_and_stratified(n_positive, n_negative, seed, test_percent):
    data = table([1] * n_positive + [0] * n_negative)
    for size, (train, test) in zip(SIZES, checked_splits(data, seed, test_percent), strict=True):
        for label, n_rows in ((1, n_positive), (0, n_negative)):
            assert abs((data.labels[train] == label).sum() - n_rows * size / 100) <= 1
            assert abs((data.labels[test] == label).sum() - n_rows * (test_percent or 100 - size) / 100) <= 1


@pytest.mark.parametrize(("n_rows", "percent", "n_train"), [(25, 10, 3), (24, 10, 2), (500, 2.9, 15), (3, 99, 2)])
def test_a_share_is_rounded_half_up_and_leaves_a_row(n_rows, percent, n_train):
    assert len(split(table([0, 1] * n_rows), 0, 1, percent, None).train) == 2 * n_train


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-3, 25)), min_size=4, max_size=120), seeds, designs)
def test_a_group_stays_on_one_side(rows, seed, test_percent):
    labels, groups = map(np.array, zip(*rows, strict=True))
    assume(all(len(set(groups[labels == label])) >= 2 for label in (0, 1)))
    for train, test in checked_splits(table(labels, groups), seed, test_percent):
        assert not set(groups[train]) & set(groups[test])
        assert np.isin(groups, groups[train]).sum() == len(train)
        assert np.isin(groups, groups[test]).sum() == len(test)


@pytest.mark.parametrize("by_group", [True, False])
def test_small_groups_keep_sizes_and_classes_near(by_group):
    random = np.random.default_rng(0)
    groups = random.integers(0, 500, 2000)
    data = table(random.random(500)[groups] < 0.2 if by_group else random.random(2000) < 0.2, groups)
    for repeat in range(1, 6):
        for size in (10, 50, 80):
            train = split(data, 0, repeat, size, None).train
            assert abs(len(train) - 20 * size) <= np.bincount(groups).max() / 2
            assert data.labels[train].mean() == pytest.approx(data.labels.mean(), abs=0.04)


def test_every_row_is_equally_likely_to_train():
    data = table([0, 1] * 10)
    times = np.bincount(np.concatenate([split(data, 0, repeat, 30, None).train for repeat in range(1000)]))
    assert np.abs(times - 300).max() < 4 * np.sqrt(1000 * 0.3 * 0.7)


def test_a_split_follows_the_seed_and_repeat_and_not_the_name():
    data = load_dataset("liver")
    first = list(split(data, 0, 1, 20, None).train)
    assert first == list(split(replace(data, name="other"), 0, 1, 20, None).train)
    assert first == list(split(data, 0, 1, 20, 20.0).train)
    assert first != list(split(data, 1, 1, 20, None).train)
    assert first != list(split(data, 0, 2, 20, None).train)


def test_a_class_that_cannot_be_on_both_sides_is_refused():
    with pytest.raises(PetError, match="a split needs two"):
        check_splittable(table([0, 0, 1]))
    with pytest.raises(PetError, match="are in one group"):
        check_splittable(table([0, 0, 1, 1], [1, 2, 3, 3]))
