"""PETBoost and PETBlend. What holds for every learner is in test_properties.py."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import petcore
from petcore.boosting.binning import Pairs, bin_rows, find_edges
from petcore.boosting.grower import Grower
from petcore.boosting.leaves import LEAF, UNKNOWN, sum_trees
from petcore.boosting.splitting import Rule
from petcore.errors import Cancelled
from petcore.learners.builtin import booster, linear, pet_blend, pet_forest
from petcore.learners.builtin.booster import boost
from petcore.learners.training import new_cancel_flag
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train as train_model
from tests.learners.boosting_twin import boosted_logits
from tests.learners.made_up import dataset, mixed, training_on, twins

both = pytest.mark.parametrize("learner", ["PETBoost", "PETBlend"])


def binned_rows(data):
    columns, folds = np.arange(len(data.features)), np.arange(len(data)) % 5
    return bin_rows(data.values, columns, data.n_categories, data.labels, folds, new_cancel_flag())[1]


def halves(values, chances, n_categories=None):
    """Rows to train on, rows to test on, and the true probabilities of those."""
    data = dataset(values, np.random.default_rng(9).random(len(chances)) < chances, n_categories)
    half = len(data) // 2
    return data.take(range(half)), data.take(range(half, len(data))), chances[half:]


@pytest.mark.parametrize(
    "rule",
    [Rule(8, 4, 0.1, 3), Rule(16, 3, 0.5, 9, slots=5), Rule(5, 9, 0.3, 2, slots=254, rows=1.0, noise=0.0)],
)
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_the_trees_against_a_plain_twin(rule, gaps):
    data = mixed(400, gaps=gaps)
    binned, trains = binned_rows(data), np.arange(400) % 4 > 0
    grower = Grower(binned, data.labels, trains, 0.5, rule, 7, new_cancel_flag())
    leaves, sizes = map(np.concatenate, zip(grower.grow(2), grower.grow(4), strict=True))
    expected = boosted_logits(binned, data.labels, trains, 0.5, rule, 7, 6)
    assert sizes.min() > 3
    assert_allclose(np.log(grower.odds), expected, atol=1e-4)
    sums = sum_trees(leaves, np.cumsum(sizes), binned.by_column, new_cancel_flag())
    assert_allclose(np.log(0.5) + sums, expected, atol=1e-4)


def test_an_unknown_code_goes_both_ways():
    # The second leaf takes a quarter of the first by column 0, and the third half of the second by column 1.
    leaves = np.array([(1, 0, 0, 0, 0, 0), (10, 0.25, 0, 0, 1, 3), (100, 0.5, 1, 1, 2, 2)], LEAF)
    rows = np.array([[4, 2], [3, 1], [1, 2], [UNKNOWN, 2], [2, UNKNOWN], [UNKNOWN, UNKNOWN]], np.uint8)
    sums = sum_trees(leaves, np.array([3]), rows.T, new_cancel_flag())
    assert_allclose(sums, [1, 10, 100, 0.75 + 25, 55, 0.75 + 55 / 4])


def test_edges_lie_between_values_and_share_the_rows_evenly():
    assert_array_equal(find_edges(np.array([4, 1, np.nan, 2, 2])), [1.5, 3])
    cells = np.random.default_rng(0).lognormal(size=254 * 40)
    counts = np.bincount(np.searchsorted(find_edges(cells), cells))
    assert (len(counts), abs(counts - 40).max() <= 1) == (254, True)


def test_a_categorys_rate_does_not_hold_the_rows_own_label():
    random = np.random.default_rng(0)
    data = dataset(random.integers(0, 1000, 3000), random.random(3000) < 0.5, [1000])
    _, rates = binned_rows(data).by_column
    assert roc_auc_score(data.labels, rates) == pytest.approx(0.5, abs=0.04)


def test_categories_that_matter_only_together_are_paired():
    random = np.random.default_rng(0)
    values = random.integers(0, 8, (4000, 5))
    train, test, truth = halves(values, np.where((values[:, 1] + values[:, 3]) % 2, 0.9, 0.1), [8] * 5)
    model = petcore.fit("PETBoost", train)
    pairs = [(coder.first.column, coder.second.column) for coder in model.predictor.coders if isinstance(coder, Pairs)]
    assert pairs == [(1, 3)]
    assert np.abs(model.predict(test) - truth).mean() < 0.05


def test_it_stops_early_on_noise_and_goes_on_where_there_is_more_to_learn():
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 5))
    noise, rule = dataset(values, random.random(1000) < 0.5), dataset(values, values[:, 0] * values[:, 1] > 0)
    assert len(petcore.fit("PETBoost", noise).predictor.ends) < 50
    assert len(petcore.fit("PETBoost", rule).predictor.ends) > 200
    assert len(petcore.fit("PETBoost[trees=7]", rule).predictor.ends) == 7


def test_held_out_logits_keep_groups_whole():
    labels = twins(120).labels
    grouped, loose = (boost(training_on(twins(120, grouped=grouped)), 200)[1] for grouped in (True, False))
    assert roc_auc_score(labels, grouped) < 0.6 < 0.9 < roc_auc_score(labels, loose)


@both
def test_twins_in_a_group_earn_no_confidence(learner):
    new = dataset(np.random.default_rng(1).normal(size=(300, 30)), np.zeros(300))
    grouped, loose = (petcore.fit(learner, twins(120, grouped=grouped)).predict(new) for grouped in (True, False))
    assert grouped.std() < 0.12 < 0.2 < loose.std()


def test_each_part_gets_the_say_that_it_earns():
    values = np.random.default_rng(0).normal(size=(1500, 8))
    smooth, sharp = (
        petcore.fit("PETBlend", dataset(values, labels)).predictor
        for labels in (values.sum(axis=1) > 0, values[:, 0] * values[:, 1] > 0)
    )
    assert max(smooth.others.weights[1], smooth.weight) < 0.25
    assert sharp.weight > 0.5


def test_the_link_unbends_an_s_and_never_reorders_rows():
    random = np.random.default_rng(0)
    logits = random.uniform(-4, 4, 20_000)
    risks = expit(0.5 * logits + 2 * np.tanh(logits))
    link = pet_blend.fit_link(logits, random.random(len(logits)) < risks, None)
    assert np.abs(expit(logits) - risks).max() > 0.15
    assert_allclose(expit(pet_blend._linked(logits, link)), risks, atol=0.03)
    dipping = expit(logits - 3 * np.tanh(logits))
    assert pet_blend.fit_link(logits, random.random(len(logits)) < dipping, None) is None


def test_the_blend_is_never_certain():
    data = petcore.load_dataset("wdbc")
    said, rate = petcore.fit("PETBlend", data).predict(data), data.labels.mean()
    assert said.min() >= 0.1 * rate / 569 and 1 - said.max() >= 0.0999 * (1 - rate) / 569
    assert said.min() < 0.001 and said.max() > 0.999


def test_the_last_booster_leaves_out_columns_of_noise():
    values = np.random.default_rng(0).normal(size=(1500, 30))
    model = petcore.fit("PETBoost", dataset(values, (values[:, 7] > 0) & (values[:, 20] > values[:, 3]))).predictor
    columns = {coder.column for coder in model.coders}
    assert {3, 7, 20} <= columns
    assert len(columns) < 25


@both
def test_the_same_on_any_threads(learner):
    data, variant = mixed(600), parse_variant(learner)
    expected = train_model(variant, training_on(data)).predict(data)
    for threads in (2, 7):
        assert_array_equal(train_model(variant, training_on(data, threads=threads)).predict(data), expected)
    assert not np.array_equal(train_model(variant, training_on(data, seed=1)).predict(data), expected)


def test_a_study_makes_each_part_once_and_scores_as_if_each_learner_ran_alone(tmp_path, monkeypatch):
    def scores(name, learners):
        study = petcore.run_study([mixed(200)], tmp_path / name, learners=learners, train_sizes=[60], repeats=1)
        return study.scores().set_index("learner")["mse"].to_dict()

    def note_calls(module, name):
        make = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: made.append(name) or make(*arguments))

    learners, made = ["PETForest", "PETBlend", "PETBoost"], []
    alone = {learner: scores(f"{learner}.petlab", [learner])[learner] for learner in learners}
    for module, name in ((booster, "_boost"), (linear, "_fit_linear"), (pet_forest, "_grow_forest")):
        note_calls(module, name)
    assert scores("all.petlab", learners) == alone
    assert sorted(made) == ["_boost", "_fit_linear", "_grow_forest"]


@both
def test_stop(learner):
    training = training_on(mixed(100))
    training.execution.cancel[0] = 1
    with pytest.raises(Cancelled):
        train_model(parse_variant(learner), training)


def test_stop_reaches_into_a_run_of_trees():
    data, cancel = mixed(20_000), new_cancel_flag()
    grower = Grower(binned_rows(data), data.labels, np.ones(len(data), bool), 1.0, Rule(8, 4, 0.1, 3), 0, cancel)

    def stop_once_begun():
        while grower.odds[0] == 1:
            time.sleep(0.001)
        cancel[0] = 1

    threading.Thread(target=stop_once_begun, daemon=True).start()
    with pytest.raises(Cancelled):
        grower.grow(100_000)


@both
@pytest.mark.parametrize("n_rows", [1, 2, 5, 12, 40])
def test_tiny_tables(learner, n_rows):
    model, test = petcore.fit(learner, mixed(n_rows)), mixed(30, seed=1)
    assert (np.abs(model.predict(test) - 0.5) < 0.495).all()
    assert len(model.predict(test.take([]))) == 0


@both
@pytest.mark.parametrize("n_positives", [0, 1, 4, 5, 15])
def test_a_rare_outcome_that_nothing_foretells_stays_rare(learner, n_positives):
    train = replace(mixed(3000), labels=np.arange(3000) < n_positives)
    said = petcore.fit(learner, train).predict(mixed(1000, seed=1))
    assert said.min() > 0
    assert said.max() < 0.15
    assert said.mean() == pytest.approx(n_positives / 3000, abs=0.002)


@both
def test_a_rare_outcome_is_found_where_it_is(learner):
    values = np.random.default_rng(0).normal(size=(12_000, 4))
    train, test, truth = halves(values, expit(2 * values[:, 0] - 7))
    said = petcore.fit(learner, train).predict(test)
    assert said.mean() == pytest.approx(truth.mean(), rel=0.4)
    assert roc_auc_score(test.labels, said) > 0.85


@both
def test_constant_columns_alone_give_the_base_rate(learner):
    data = dataset([[1, np.nan, 0]] * 500, np.arange(500) < 100, [0, 0, 2])
    assert_allclose(petcore.fit(learner, data).predict(data), 0.2, atol=0.01)


@both
def test_thousands_of_categories_teach_what_they_can_and_a_rows_name_nothing(learner):
    random = np.random.default_rng(0)
    codes = random.integers(0, 2000, 24_000)
    values = np.column_stack([codes, random.permutation(24_000)])
    train, test, truth = halves(values, np.where(codes % 2, 0.85, 0.15), [2000, 24_000])
    said = petcore.fit(learner, train).predict(test)
    assert np.mean((said - truth) ** 2) < 0.25 * truth.var()
    assert said.mean() == pytest.approx(0.5, abs=0.03)
