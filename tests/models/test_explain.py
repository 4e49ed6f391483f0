from dataclasses import dataclass, replace
from itertools import combinations
from math import factorial

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression

import petcore
from petcore import PetError, fit
from petcore.learners.registry import BUILT_IN
from petcore.learners.training import Execution, Predictor
from petcore.models.effects import effect
from petcore.models.explain import MOST_EXACT
from petcore.report.model.formula import formula
from petcore.report.model.reasons import reasons
from tests.learners.made_up import dataset, mixed


@dataclass(frozen=True)
class Function(Predictor):
    of_columns: object

    def predict(self, values, execution):
        return self.of_columns(values.T.astype(float))


def uniform(n_rows, n_features, risk, seed=0):
    random = np.random.default_rng(seed)
    values = random.random((n_rows, n_features))
    return dataset(values, random.random(n_rows) < risk(values.T))


def model_of(risk, n_features):
    return replace(fit("C4.4", uniform(500, n_features, risk)), predictor=Function(risk))


def shapley(model, row):
    """By the definition: over every subset of the other features."""
    n, reference = len(row), model.explainer.reference

    def worth(subset):
        rows = np.where(np.isin(np.arange(n), subset), row, reference)
        rows.flags.writeable = False
        return model.predictor.predict(rows, Execution()).mean()

    worths = {frozenset(s): worth(s) for size in range(n + 1) for s in combinations(range(n), size)}
    return np.array(
        [
            sum(
                (worths[subset | {feature}] - without) * factorial(len(subset)) * factorial(n - len(subset) - 1)
                for subset, without in worths.items()
                if feature not in subset
            )
            / factorial(n)
            for feature in range(n)
        ]
    )


@pytest.mark.parametrize("learner", [*BUILT_IN, "C4.4[recalibrate=isotonic]"])
def test_few_features_are_explained_exactly(learner):
    model, rows = fit(learner, mixed(120)), mixed(3, seed=1, gaps=0.2)
    found = model.explain(rows)
    assert list(found) == ["base", "x0", "x1", "x2", "x3"]
    np.testing.assert_allclose(found.sum(axis=1), model.predict(rows), atol=1e-9)
    np.testing.assert_allclose(found.iloc[:, 1:], [shapley(model, row) for row in rows.values], atol=1e-9)


def test_many_features_are_exact_if_they_act_alone_or_in_pairs():
    def risk(x):
        return 0.3 * x[0] * x[1] + 0.3 * np.maximum(x[2], x[0]) + 0.4 * x[7] ** 2

    model, rows = model_of(risk, MOST_EXACT + 3), uniform(3, MOST_EXACT + 3, risk, seed=1)
    found = model.explain(rows)
    np.testing.assert_allclose(found.iloc[:, 1:], [shapley(model, row) for row in rows.values], atol=1e-12)
    assert not found[["x3", "x8"]].to_numpy().any()


def test_many_features_are_close_for_a_real_model(monkeypatch):
    data = petcore.load_dataset("breast-wisc")
    model, rows = fit("PETBlend", data), data.take(np.arange(5))
    found = model.explain(rows)
    assert len(data.features) > MOST_EXACT
    np.testing.assert_allclose(found.sum(axis=1), model.predict(rows), atol=1e-9)
    exact = np.array([shapley(model, row) for row in rows.values])
    assert np.abs(found.to_numpy()[:, 1:] - exact).sum() < 0.15 * np.abs(exact).sum()
    np.testing.assert_allclose(model.explain(rows.take([3])).iloc[0], found.iloc[3], atol=1e-12)
    assert found["base"][0] == pytest.approx(data.labels.mean(), abs=0.05)
    monkeypatch.setattr("petcore.models.explain._STEPS_EACH", 1000)  # the error is the sampling's, and no bias
    np.testing.assert_allclose(model.explain(rows).iloc[:, 1:], exact, atol=0.01)


def test_the_figure_leads_from_the_base_to_the_row():
    data = petcore.load_dataset("wdbc")
    model = fit("LogisticRegression", data)
    bars = [mark for mark in reasons(model, data.values[3]).chart.panels[0].marks if hasattr(mark, "opacity")]
    base, *steps, whole = [bar.x for bar in bars if getattr(bar, "tip", "")]
    assert [start for start, _ in steps] == [base[1], *(end for _, end in steps[:-1])]
    assert steps[-1][1] == whole[1] == pytest.approx(model.predict(data)[3])


def test_importance_is_scikit_learns():
    def risk(x):
        return 0.6 * x[0] + 0.3 * x[1]

    def minus_mse(_, values, labels):
        return -np.mean((risk(values.T) - labels) ** 2)

    test = uniform(2000, 3, risk, seed=1)
    found = model_of(risk, 3).importance(test)
    peer = permutation_importance(
        LogisticRegression(), test.values.copy(), test.labels, scoring=minus_mse, n_repeats=30, random_state=0
    )
    assert found["feature"].tolist() == ["x0", "x1", "x2"]
    np.testing.assert_allclose(found["importance"], peer.importances_mean, atol=0.006)


def test_the_interval_of_importance_covers_the_truth():
    def risk(x):
        return 0.1 + 0.8 * x[0]

    model, truth = model_of(risk, 1), 2 * 0.8**2 / 12  # twice the variance of the risk
    found = [model.importance(uniform(200, 1, risk, seed)).iloc[0] for seed in range(1, 201)]
    assert 0.9 <= np.mean([row.low <= truth <= row.high for row in found]) <= 0.99


def test_importance_needs_the_same_outcome():
    with pytest.raises(PetError, match="same target"):
        fit("C4.4", mixed(50)).importance(petcore.load_dataset("liver"))


def test_the_effect_of_a_feature_is_its_partial_dependence():
    model = model_of(lambda x: 0.5 * x[0] ** 2 + 0.4 * x[1], 2)
    values, probabilities = effect(model.predictor, model.profile, 0)
    np.testing.assert_allclose(probabilities, 0.5 * values**2 + 0.2, atol=0.015)
    assert values.min() < 0.05 < 0.95 < values.max()


def test_each_row_meets_one_rule_which_gives_its_probability():
    data = mixed(150, gaps=0)
    model = fit("C4.4", data)
    rules = formula(model, 1000).table.frame

    def passes(row, test):
        if " < " in test:
            low, rest = test.split(" < ")
            return passes(row, rest) and passes(row, f"{rest[:2]} > {low}")
        name, sign, value = test.split(" ", 2)
        cell = row[int(name[1])]
        if sign == "=":
            return f"c{cell:.0f}" in value.split(" or ")
        return (cell > np.float32(value)) == (sign == ">")

    for row, probability in zip(data.values, model.predict(data), strict=True):
        met = [all(passes(row, test) for test in rule.split(" and ")) for rule in rules["rule"]]
        assert rules["probability"][met].tolist() == [pytest.approx(probability)]
    assert rules["rows"].sum() == 150
    assert rules["rule"].str.contains(" < ").any()
    assert all(rule.count(name) <= 1 for rule in rules["rule"] for name in ("x0", "x1"))
