import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from petcore.learners.builtin import linear
from petcore.learners.builtin.linear import choose_terms, fit_linear
from petcore.learners.meta.out_of_fold import deal_folds
from tests.learners.made_up import dataset, mixed, training_on, twins


def peer(terms, labels, ridge):
    """The weights. scikit-learn's penalty is 1, so the terms are scaled to make it `ridge`."""
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    return model.fit(terms / ridge**0.5, labels).coef_[0] / ridge**0.5


def test_terms_worked_by_hand():
    """The two runs of five have the means 3 and 20.6, which a step of 8 makes 0 and 24."""
    numbers = [1, 2, 3, 4, 5, 6, 7, 8, 9, 73]
    values = np.column_stack([numbers, [0, 0, 0, 0, 2, 2, 2, 2, np.nan, np.nan], [7] * 9 + [np.nan]])
    terms = choose_terms(values, np.array([0, 3, 0]), np.arange(10))
    low, high = (-0.5 - 6.9 / 24) / 2, (0.45 + 17.1 / 24) / 2  # by rank and by value; within the knots the mean is 6.9
    rows = np.array([[-5, 0, 7], [12, 2, 9], [1e9, 1, 7], [np.nan, np.nan, np.nan]])
    assert_allclose(terms.of(rows), [[1, 1, 0, low], [1, 0, 1, (low + high) / 2], [1, 0.4, 0.4, high], [1, 0, 0, 0]])


@pytest.mark.parametrize("copies", [1, 40])
def test_the_knots_give_no_ones_value_away(copies):
    own = np.random.default_rng(0).lognormal(10, size=60).astype(np.float32)
    groups = np.repeat(np.arange(60), copies)
    model, _ = fit_linear(training_on(dataset(own[groups], groups % 2, groups=groups)))
    knots, _ = model.terms.ranks[0]
    assert (len(knots), np.isin(knots, own).any()) == (12, False)


def test_held_out_logits_against_scikit_learn():
    data = mixed(150, gaps=0)
    model, held_out = fit_linear(training_on(data))
    ranks = model.terms.of(data.values)[:, -2:]
    dummies = [data.values[:, column] == code for column in (2, 3) for code in range(5)]
    terms = np.column_stack([np.full(150, 5), ranks, *dummies])  # a constant of 5 has a 25th of the ridge
    folds = deal_folds(training_on(data))
    said = np.array([terms @ peer(terms[folds != fold], data.labels[folds != fold], 0.1) for fold in range(5)])
    assert_allclose(held_out, said[folds, np.arange(150)], atol=1e-5)
    assert_allclose(model.logits(data.values), said.mean(axis=0), atol=1e-5)


def test_held_out_logits_keep_groups_whole():
    grouped, loose = (fit_linear(training_on(twins(60, grouped=grouped)))[1] for grouped in (True, False))
    assert roc_auc_score(twins(60).labels, grouped) < 0.6 < 0.7 < roc_auc_score(twins(60).labels, loose)


def test_many_rows_and_categories_are_capped(monkeypatch):
    monkeypatch.setattr(linear, "_MOST_ROWS", 600)
    random = np.random.default_rng(0)
    values = np.column_stack([random.integers(0, 2000, 5000), np.linspace(0, 1, 5000)])
    data = dataset(values, values[:, 1] > 0.8, [2000, 0])  # sorted by class
    model, held_out = fit_linear(training_on(data))
    assert (len(model.weights), list(model.terms.ranks)) == (257, [1])
    assert roc_auc_score(data.labels, held_out) > 0.98
    assert_array_equal(model.logits(data.values)[4500:], model.logits(data.values[4500:]))
