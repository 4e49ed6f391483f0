import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

import petcore
from petcore.learners.meta.out_of_fold import deal_folds
from petcore.learners.meta.recalibration import fit_isotonic, fit_sigmoid
from tests.learners.made_up import dataset, mixed, training_on, twins


def test_sigmoid_recovers_a_planted_distortion():
    random = np.random.default_rng(0)
    said = random.random(50_000)
    mapping = fit_sigmoid(said, random.random(50_000) < expit(-1 + 2 * logit(0.01 + 0.98 * said)))
    assert (mapping.intercept, mapping.slope) == pytest.approx((-1, 2), abs=0.05)


def test_sigmoid_moves_little_on_few_rows():
    mapping = fit_sigmoid(np.array([0.3, 0.4, 0.6, 0.7]), np.array([0, 0, 1, 1]))  # unpulled, the slope is infinite
    assert 1 < mapping.slope < 1.25


def test_sigmoid_never_turns_the_ranking_over_and_keeps_the_base_rate():
    labels = np.arange(2000) < 200
    said = np.where(labels, 0.05, 0.15)
    mapped = fit_sigmoid(said, labels)(said)
    assert mapped[0] < mapped[-1]
    assert mapped.mean() == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("name", ["C4.4", "LogisticRegression"])
def test_isotonic_against_cross_validation_by_hand(name):
    train, test = mixed(200), mixed(80, seed=1)
    folds, held_out = deal_folds(training_on(train)), np.empty(200)
    for fold in range(5):
        held_out[folds == fold] = petcore.fit(name, train.take(folds != fold)).predict(train.take(folds == fold))
    peer = IsotonicRegression(out_of_bounds="clip").fit(held_out, train.labels)
    expected = peer.predict(petcore.fit(name, train).predict(test))
    assert_allclose(petcore.fit(f"{name}[recalibrate=isotonic]", train).predict(test), expected, atol=1e-9)


def test_isotonic_of_one_value_is_the_base_rate():
    assert fit_isotonic(np.full(4, 0.9), np.array([0, 0, 0, 1]))(np.array([0.0, 1.0])).tolist() == [0.25, 0.25]


def test_folds_are_stratified_whichever_class_is_positive():
    labels = np.arange(100) < 15
    folds = deal_folds(training_on(dataset(range(100), labels)))
    assert np.bincount(folds[labels]).tolist() == [3] * 5
    assert np.bincount(folds).tolist() == [20] * 5
    assert_array_equal(deal_folds(training_on(dataset(range(100), ~labels))), folds)


def test_groups_stay_whole_so_that_twins_flatter_nothing():
    assert np.ptp(deal_folds(training_on(twins(100))).reshape(100, 4), axis=1).max() == 0
    grouped, loose = (
        petcore.fit("FullC4.5[recalibrate=sigmoid]", twins(100, grouped=grouped)).predict(twins(100))
        for grouped in (True, False)
    )
    assert np.abs(grouped - 0.5).max() < 0.15
    assert np.abs(loose - 0.5).min() > 0.3


@pytest.mark.parametrize(("positives", "group_size", "fell_back"), [(4, 1, True), (5, 1, False), (8, 2, True)])
def test_too_few_rows_or_groups_give_the_plain_learner(positives, group_size, fell_back):
    data = dataset(range(40), np.arange(40) < positives, groups=np.arange(40) // group_size)
    model = petcore.fit("C4.4[recalibrate=sigmoid]", data)
    assert model.fell_back == fell_back
    assert np.array_equal(model.predict(data), petcore.fit("C4.4", data).predict(data)) == fell_back


def test_a_study_counts_its_fallbacks(tmp_path):
    learners = ["C4.4", "C4.4[recalibrate=isotonic]"]  # 10% of hepatitis is 3 positives, and 40% is 13
    petcore.run_study("hepatitis", tmp_path / "s.petlab", learners=learners, train_sizes=[10, 40], repeats=3)
    fits = petcore.open_study(tmp_path / "s.petlab").fits().groupby(["learner", "train_percent"])
    assert fits.fell_back.sum().tolist() == [0, 0, 3, 0]
    plain_10, plain_40, mapped_10, mapped_40 = fits.mse.mean()
    assert plain_10 == mapped_10
    assert plain_40 != mapped_40
