import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss
from statsmodels.stats.proportion import proportion_confint

from petcore.analysis import reliability
from petcore.evaluation.counts import count


def predictions(n, seed, sharpening=1.0):
    random = np.random.default_rng(seed)
    truth = random.uniform(0.05, 0.95, n)
    return (random.random(n) < truth).astype(int), expit(sharpening * logit(truth))


def test_bins_pool_the_repeats_but_intervals_rest_on_one():
    y, p = predictions(600, 0)
    bins = reliability.reliability_bins([count(y[:300], p[:300]), count(y[300:], p[300:])])
    observed, stated = calibration_curve(y, p, n_bins=10)  # ⌈log₂ 300⌉ + 1
    rows = np.histogram(p, 10, (0, 1))[0] / 2
    expected = np.array([rows, stated, observed, *proportion_confint(observed * rows, rows, method="wilson")])
    assert pytest.approx(expected) == bins.iloc[:, 2:].to_numpy().T


def test_histogram_equals_numpys():
    y, p = predictions(500, 1)
    p[:2] = 0, 1
    assert list(reliability.histogram([count(y, p)])["share"]) == pytest.approx(np.histogram(p, 20, (0, 1))[0] / 500)


def test_decomposition_by_hand():
    parts = reliability.decomposition([count([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.8])], "width", 2)
    variance, covariance = 0.02 / 4, 0.1 / 4
    assert parts == pytest.approx(
        {
            "mse": (0.01 + 0.04 + 0.49 + 0.04) / 4,
            "refinement": 3 * (2 / 9) / 4,
            "calibration": (3 * (2 / 15) ** 2 + 0.04) / 4,
            "within_bins": variance - 2 * covariance,
            "noise_floor": (0.16 + 0.16) / 4,
            "debiased_calibration": (3 * (2 / 15) ** 2 + 0.04 - 1 / 3) / 4,
            "expected_calibration_error": (0.4 + 0.2) / 4,
        }
    )


def test_a_calibrated_learner_scores_its_noise_floor_and_debiases_to_zero():
    parts = reliability.decomposition([count(*predictions(200, seed)) for seed in range(300)])
    assert parts["calibration"] == pytest.approx(parts["noise_floor"], rel=0.08)
    assert abs(parts["debiased_calibration"]) < 0.08 * parts["noise_floor"]


def test_isotonic_calibration_is_what_recalibrating_gains():
    y, p = predictions(400, 2, 2.0)
    parts = reliability.decomposition([count(y, p)], "isotonic")
    gain = brier_score_loss(y, p) - brier_score_loss(y, IsotonicRegression().fit_transform(p, y))
    assert parts["calibration"] == pytest.approx(gain)
    assert np.isnan(parts["noise_floor"])


def test_the_consistency_band_holds_calibrated_curves_and_not_others():
    def inside(sharpening):
        band = reliability.consistency_band([count(*predictions(500, 0, sharpening))])
        fits = [IsotonicRegression(out_of_bounds="clip").fit(*predictions(500, s, sharpening)[::-1]) for s in range(60)]
        curves = np.array([fit.predict(band["probability"].to_numpy()) for fit in fits])
        return ((curves >= band["low"].to_numpy()) & (curves <= band["high"].to_numpy())).mean()

    assert inside(1) == pytest.approx(0.95, abs=0.03)
    assert inside(3) < 0.6
