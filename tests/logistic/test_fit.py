import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from petcore.logistic.fit import fit_logistic
from petcore.logistic.log_odds import logit, sigmoid


@pytest.mark.parametrize(("n_rows", "n_terms", "noise"), [(200, 5, 1), (200, 5, 0), (15, 40, 1)])
@pytest.mark.parametrize("density", [0.1, 0.6])
def test_a_prior_against_scikit_learn(n_rows, n_terms, noise, density):
    random = np.random.default_rng(0)
    terms = random.normal(size=(n_rows, n_terms)) * (random.random((n_rows, n_terms)) < density)
    labels = terms[:, 0] + noise * random.normal(size=n_rows) > 0
    peer = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-10).fit(terms, labels)
    for start in (None, np.full(n_terms, 20.0)):
        assert_allclose(fit_logistic(terms, labels, precision=1.0, start=start).coefficients, peer.coef_[0], atol=1e-6)


def test_weights_and_an_offset_against_statsmodels():
    random = np.random.default_rng(0)
    terms, offset = sm.add_constant(random.normal(size=(203, 3))), random.normal(size=203)
    labels, weights = random.random(203) < sigmoid(terms[:, 1] + offset), random.integers(0, 5, 203)
    peer = sm.GLM(labels, terms, sm.families.Binomial(), offset, freq_weights=weights).fit(tol=1e-13)
    fit = fit_logistic(terms, labels, weights, offset=offset)
    assert_allclose(fit.coefficients, peer.params, atol=1e-9)
    assert_allclose(fit.covariance, peer.cov_params(), atol=1e-8)


@pytest.mark.parametrize("offset", [-690.0, -40.0, 36.0])
def test_an_offset_far_from_the_truth_is_undone(offset):
    fit = fit_logistic(np.ones((10, 1)), np.arange(10) < 3, offset=offset)
    assert fit.coefficients[0] == pytest.approx(logit(0.3) - offset)


def test_terms_that_repeat_each_other_still_predict():
    terms = np.column_stack([np.ones(40), np.arange(40) < 20, np.arange(40) < 20, np.zeros(40)])
    labels = np.arange(40) % 20 < np.where(np.arange(40) < 20, 5, 12)
    assert_allclose(sigmoid(terms[[0, -1]] @ fit_logistic(terms, labels).coefficients), [0.25, 0.6])
