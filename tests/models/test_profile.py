import pickle
from copy import copy
from dataclasses import replace

import numpy as np
import pytest

from petcore import PetError, fit, load_dataset, load_model
from petcore.data.coarse import coarse_quantiles
from petcore.data.schema import Feature
from petcore.logistic.log_odds import sigmoid
from petcore.models.batches import predict_values
from petcore.models.effects import effect
from petcore.study.final_model import importance_on
from tests.learners.made_up import dataset, mixed, twins


def close_columns(n_rows=3000):
    """Each pair is correlated at 0.95, and the risk follows the difference between two."""
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, 1)) * 0.95**0.5 + random.normal(size=(n_rows, 3)) * 0.05**0.5
    return dataset(x, random.random(n_rows) < sigmoid(-3 + 3 * (x[:, 0] - x[:, 1]) + 0.3 * x[:, 2]))


def test_the_base_is_the_mean_risk(shared):
    data = load_dataset(shared / "data/faults/verdicts/correlated.csv")
    model = fit("LogisticRegression", data)
    assert model.explain(data.take([0]))["base"][0] == pytest.approx(model.predict(data).mean(), abs=0.001)


def test_close_columns_give_the_effect_and_the_base_of_the_real_rows():
    data = close_columns()
    model, at_median = fit("PETBlend", data), data.values.copy()
    at_median[:, 2] = median = np.median(data.values[:, 2])
    found = np.interp(median, *effect(model.predictor, model.profile, 2))
    assert found == pytest.approx(predict_values(model.predictor, at_median).mean(), abs=0.005)
    assert model.explainer.base == pytest.approx(model.predict(data).mean(), abs=0.002)
    np.testing.assert_allclose(np.corrcoef(model.profile.reference_rows.T), np.corrcoef(data.values.T), atol=0.02)


def test_reference_rows_keep_ties_that_are_no_straight_line():
    random = np.random.default_rng(0)
    x, is_woman = random.uniform(-1, 1, 2000), random.random(2000) < 0.5
    is_pregnant, psa = is_woman & (random.random(2000) < 0.3), np.where(is_woman, np.nan, random.random(2000))
    values = np.column_stack([x, x**2, is_woman, is_pregnant, psa])
    model = fit("C4.4", dataset(values, random.random(2000) < 0.3, [0, 0, 2, 2, 0]))
    x, square, is_woman, is_pregnant, psa = model.profile.reference_rows.T
    assert np.abs(x**2 - square).mean() < 0.05
    assert is_pregnant.mean() == pytest.approx(0.15, abs=0.03)
    assert np.mean(is_pregnant > is_woman) < 0.01
    assert np.mean(np.isnan(psa) == is_woman) > 0.99


@pytest.mark.parametrize("name", ["liver", "house-votes", "hepatitis"])
def test_no_reference_row_is_one_persons(name):
    data = load_dataset(name)
    rows, copies = np.unique(np.nan_to_num(data.values, nan=-9), axis=0, return_counts=True)
    reference = np.nan_to_num(fit("C4.4", data).profile.reference_rows, nan=-9)
    assert not (reference[:, None] == rows[copies == 1]).all(axis=2).any()


def test_reference_rows_keep_their_distance_from_people_with_many_rows():
    data = twins(60, copies=20)
    distances = np.linalg.norm(fit("C4.4", data).profile.reference_rows[:, None] - data.values[::20], axis=2)
    assert distances.min() > 1.5  # two people lie about 7.7 apart


def stored_values(model, column):
    profile = model.profile
    return np.hstack([profile.quantiles[column], profile.reference_rows[:, column], model.core.numbers[column].median])


def test_birth_dates_are_kept_coarsely(shared):
    data = load_dataset(shared / "data/faults/safety/birth-dates.csv", use=["dob"])
    column = [feature.name for feature in data.features].index("dob")
    stored = stored_values(fit("LogisticRegression", data), column)
    assert not (stored % 10).any()
    assert np.isin(data.values[:, column], stored).sum() <= 3  # a round number may be someone's by chance


@pytest.mark.parametrize(
    ("kind", "copies", "grouped"), [("numeric", 1, False), ("numeric", 8, True), ("date", 8, False)]
)
def test_no_rare_value_is_kept(kind, copies, grouped):
    people = np.repeat(np.arange(101), copies)
    values = (2 * np.random.default_rng(0).choice(10_000, 101, replace=False) + 1)[people]  # odd, and so not round
    data = dataset(values, people % 2, groups=people if grouped else None)
    data = replace(data, schema=replace(data.schema, features=(Feature("born", kind),)))
    stored = stored_values(fit("LogisticRegression", data), 0)
    assert not np.isin(values, stored).any()
    assert stored[0] < values.min() < values.max() < stored[100]
    np.testing.assert_allclose(stored[:101], np.sort(values[::copies]), atol=2000)


def test_values_that_many_rows_share_are_kept():
    data = dataset(np.repeat([0.3, 1.75, 12], 20), np.arange(60) % 2)
    assert coarse_quantiles(data, np.arange(60), 0, np.array([0, 0.5, 1])).tolist() == data.values[::20, 0].tolist()


def test_importance_refuses_the_rows_of_a_noise_table(shared):
    data = load_dataset(shared / "data/faults/verdicts/noise.csv")
    with pytest.raises(PetError, match="training rows"):
        fit("PETBlend", data).importance(data)


@pytest.mark.parametrize(
    ("n_trained", "rows"), [(300, range(299)), (300, range(100)), (300, range(500)), (40, range(40))]
)
def test_importance_refuses_training_rows_after_saving_too(tmp_path, n_trained, rows):
    data = mixed(1000)
    model = fit("C4.4", data.take(range(n_trained)))
    model.save(tmp_path / "m.petmodel")
    for each in (model, load_model(tmp_path / "m.petmodel"), pickle.loads(pickle.dumps(model))):
        with pytest.raises(PetError, match="training rows"):
            each.importance(data.take(list(rows)[::-1]))
        assert len(each.importance(data.take(range(700, 1000)))) == 4


@pytest.mark.parametrize("n_features", [3, 8, 10, 14])
def test_other_people_with_the_same_few_answers_are_not_refused(n_features):
    random = np.random.default_rng(0)
    data = dataset(random.random((5000, n_features)) < 0.4, random.random(5000) < 0.5, [2] * n_features)
    profile = fit("C4.4", data.take(range(500))).profile
    assert not any(profile.recognises(data.values[500:end]) for end in (550, 1000, 5000))


def test_the_marks_cannot_tell_of_one_row():
    data = mixed(300)
    profile = fit("C4.4", data).profile
    assert profile.marks.size == 128  # bits
    assert not any(profile.recognises(data.values[[row]]) for row in range(300))


def test_a_model_without_marks_knows_its_whole_table():
    data = mixed(100)
    quantiles = np.full((4, 101), np.nan, np.float32)
    quantiles[:2] = np.nanquantile(data.values[:, :2], np.linspace(0, 1, 101), axis=0).T
    profile = replace(fit("C4.4", data).profile, marks=None, quantiles=quantiles)
    assert profile.recognises(data.values)
    assert not profile.recognises(mixed(100, seed=1).values)


def test_the_window_measures_no_importance_on_nearly_all_the_training_rows():
    model = fit("C4.4", mixed(300))
    assert importance_on(model, mixed(300).take(range(299))) is None
    assert importance_on(model, mixed(300, seed=1)).rise[0] > 0


@pytest.mark.parametrize("seed", range(25))
def test_an_awkward_table_gives_a_model_that_saves_and_explains(tmp_path, seed):
    random = np.random.default_rng(seed)
    n_rows = random.choice([2, 3, 6, 25, 150])
    numbers = random.standard_cauchy((n_rows, 3)).clip(-1e4, 1e4) * random.choice([0, 1e-30, 1, 1e34], 3)
    values = np.column_stack([numbers, random.integers(-1, 2, n_rows), random.integers(0, 140, n_rows)])
    values[random.random(values.shape) < random.choice([0, 0.1, 0.9, 1], 5)] = np.nan
    groups = random.integers(0, 4, n_rows) if seed % 3 == 0 else None
    data = dataset(values, np.arange(n_rows) % random.choice([2, 50]) == 0, [0, 0, 0, 2, 140], groups)
    fit("LogisticRegression", data).save(tmp_path / "m.petmodel")
    model = load_model(tmp_path / "m.petmodel")
    np.testing.assert_allclose(model.explain(data).sum(axis=1), model.predict(data), atol=1e-9)
    least, greatest = model.profile.quantiles[:, [0, -1]].T
    assert not ((data.values < least) | (data.values > greatest)).any()


def test_the_top_reason_is_that_against_the_real_rows():
    data = close_columns()
    explainer = fit("LogisticRegression", data).explainer
    exact = copy(explainer)
    exact.reference = data.values
    ours, theirs = (np.abs(each.contributions(data.values[:100])).argmax(axis=1) for each in (explainer, exact))
    assert np.mean(ours == theirs) >= 0.95
