from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from petcore import fit, load_dataset
from petcore.logistic.log_odds import sigmoid
from petcore.report.model.formula import formula
from tests.learners.made_up import dataset, mixed


def regression(data):
    return fit("LogisticRegression", data)


def odds_ratio(model, term):
    table = formula(model, 100).table.frame
    (row,) = table[table["term"].str.startswith(term)][["odds_ratio", "odds_ratio_low", "odds_ratio_high"]].to_numpy()
    return row


@pytest.mark.parametrize("n_rows", [30, 300])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_no_coding_of_a_column_changes_the_model(n_rows, gaps):
    random = np.random.default_rng(0)
    exposed, number, kind = np.arange(n_rows) % 10 == 0, random.integers(0, 50, n_rows), random.integers(0, 4, n_rows)
    labels = random.random(n_rows) < sigmoid(2 * exposed + number / 25 - 2)
    values = np.column_stack([exposed, number, kind]).astype(float)
    values[random.random(values.shape) < gaps] = np.nan
    asked = np.vstack([values, np.where(np.eye(3), np.nan, [1, 7, 2])])

    def predictions(scale, shift, n_categories):
        model = regression(dataset(values * scale + shift, labels, n_categories))
        return model.predict(dataset(asked * scale + shift, np.zeros(len(asked)), n_categories))

    expected = predictions(1, 0, [0, 0, 4])
    assert_allclose(predictions(1, 0, [2, 0, 4]), expected, atol=1e-7)
    assert_allclose(predictions([-1, 2.0**-40, -1], [1, 0, 3], [2, 0, 4]), expected, atol=1e-7)
    assert_allclose(predictions([-5, -1000, 1], [7, 32, 0], [0, 0, 4]), expected, atol=1e-7)


def test_a_rare_exposure_has_one_odds_ratio_near_the_unpenalised(shared):
    models = [
        regression(load_dataset(shared / f"data/faults/verdicts/exposure-{coding}.csv")) for coding in ("yes-no", "1-0")
    ]
    words, numbers = (odds_ratio(model, "exposed") for model in models)
    assert_allclose(words, numbers, rtol=1e-6)
    assert words[0] == pytest.approx(9.85, rel=0.06)


def test_a_few_gaps_cannot_swing_it_but_many_count():
    def risk_with_a_gap(n_gaps):
        random = np.random.default_rng(0)
        values, has_gap = random.normal(size=1000), np.arange(1000) < n_gaps
        labels = np.where(has_gap, np.arange(1000) % 5 < 3, random.random(1000) < 0.2)
        model = regression(dataset(np.where(has_gap, np.nan, values), labels))
        return model.predict(dataset([np.nan], [0]))[0]

    assert risk_with_a_gap(13) < 0.27
    assert risk_with_a_gap(200) == pytest.approx(0.6, abs=0.01)


def test_clearing_a_blood_pressure_moves_no_patient_far(shared):
    data = load_dataset(shared / "data/faults/verdicts/diabetes.csv")
    model, cleared = regression(data), data.values.copy()
    cleared[:, [feature.name for feature in data.features].index("bp")] = np.nan
    assert np.abs(model.predict(replace(data, values=cleared)) - model.predict(data)).max() < 0.1
    assert np.isnan(odds_ratio(model, "bp missing")[1:]).all()


def test_with_many_rows_it_is_plain_maximum_likelihood():
    data = mixed(5000, gaps=0)
    model, numbers = regression(data), data.values[:, :2]
    dummies = [
        data.values[:, column] == code
        for column, n in ((2, 3), (3, 4))
        for code in range(n)
        if code != model.core.categories[column].reference
    ]
    peer = sm.Logit(data.labels, sm.add_constant(np.column_stack([numbers, *dummies]).astype(float))).fit(disp=0)
    table = formula(model, 100).table.frame
    assert_allclose(table["log_odds"], peer.params[1:], atol=1e-3)
    assert_allclose(table[["log_odds_low", "log_odds_high"]], peer.conf_int()[1:], atol=1e-3)


@pytest.mark.parametrize("n_columns", [20, 400])
def test_with_few_rows_it_is_a_ridge_on_standardised_numbers(n_columns):
    values = np.random.default_rng(0).normal(size=(100, n_columns))
    data, scaled = dataset(values, values[:, 0] > 0.5), (values - values.mean(axis=0)) / values.std(axis=0)
    peer = LogisticRegression(tol=1e-10, max_iter=1000).fit(scaled, data.labels)
    assert_allclose(regression(data).predict(data), peer.predict_proba(scaled)[:, 1], atol=1e-3)


def test_with_groups_the_error_is_that_of_leaving_each_out():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(40), 20)
    exposed = groups < 12
    labels = random.random(800) < sigmoid(random.normal(0, 1.5, 40)[groups])
    left_out = [
        sm.Logit(labels[groups != group], sm.add_constant(1.0 * exposed[groups != group])).fit(disp=0).params[1]
        for group in range(40)
    ]
    model = regression(dataset(exposed, labels, groups=groups))
    assert model.core.numbers[0].slope_error == pytest.approx(np.sqrt(39 * np.var(left_out)), rel=0.02)
    assert "allow for the 40 groups" in formula(model, 10).caption


def test_repeated_rows_of_a_person_widen_the_interval(shared):
    data = load_dataset(shared / "data/faults/verdicts/clustered.csv", group="pid", positive="1")
    assert_allclose(odds_ratio(regression(data), "exposed"), [1.19, 0.69, 2.07], rtol=0.04)


@pytest.mark.parametrize("n_groups", [1, 2, 3])
def test_very_few_groups_give_no_narrow_interval(n_groups):
    data, groups = mixed(300), np.arange(300) % n_groups
    loose, grouped = (odds_ratio(regression(each), "x0, per") for each in (data, replace(data, groups=groups)))
    assert not grouped[2] < loose[2]
