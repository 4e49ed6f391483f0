import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from petcore.errors import Cancelled
from petcore.learners.builtin import network
from petcore.learners.builtin.linear import fit_linear
from petcore.learners.builtin.network import fit_network
from petcore.learners.meta.out_of_fold import deal_folds
from tests.learners.made_up import dataset, mixed, training_on, twins


def fitted(data):
    training = training_on(data)
    return fit_network(training, fit_linear(training)[0].terms, deal_folds(training))


def test_its_logits_are_the_formulas():
    model, values = fitted(mixed(200))[0], mixed(50, seed=1).values
    table = model.terms.of(values)
    assert_allclose(model.logits(values), table @ model.weights + np.maximum(table @ model.hidden, 0) @ model.outputs)


def test_the_gradient_against_differences(monkeypatch):
    monkeypatch.setattr(network, "_sum_inputs", network._sum_inputs.py_func)
    random = np.random.default_rng(0)
    state, row, says = np.zeros((4, 4, 80)), np.array([1, 0, -0.7]), np.array([1, 0, 2, 1, 1.0])
    state[0] = random.normal(0, 0.3, (4, 80))

    def loss(weights):
        logits = 0.4 + (np.maximum(row @ weights[:-1], 0) * weights[-1]).reshape(5, 16).sum(axis=1)
        lengths = np.linalg.norm(weights[1:-1].reshape(2, 5, 16), axis=2)
        return says @ np.logaddexp(0, -logits) + 0.3 * lengths.sum() + 0.1 * np.sum(weights**2) / 2

    network._start_gradient.py_func(state, 0.3, 0.1)
    network._add_gradient.py_func(row, 1, says, 0.4, state, np.empty(80))
    steps = 1e-6 * np.eye(320).reshape(320, 4, 80)
    expected = [(loss(state[0] + step) - loss(state[0] - step)) / 2e-6 for step in steps]
    assert_allclose(state[1].ravel(), expected, atol=1e-5)


def test_it_learns_a_slanted_band_among_columns_of_noise():
    random = np.random.default_rng(0)
    values = random.uniform(-1, 1, (3000, 10))
    truth = expit(3 - 6 * np.abs(values[:, :3].sum(axis=1)))
    model, _ = fitted(dataset(values, random.random(3000) < truth).take(range(2000)))
    assert np.abs(expit(model.logits(values)) - truth)[2000:].mean() < 0.06


def test_held_out_logits_keep_groups_whole():
    grouped, loose = (fitted(twins(120, grouped=grouped))[1] for grouped in (True, False))
    assert roc_auc_score(twins(120).labels, grouped) < 0.62 < 0.8 < roc_auc_score(twins(120).labels, loose)


def test_stop():
    training = training_on(mixed(100))
    terms = fit_linear(training)[0].terms
    training.execution.cancel[0] = 1
    with pytest.raises(Cancelled):
        fit_network(training, terms, deal_folds(training))
