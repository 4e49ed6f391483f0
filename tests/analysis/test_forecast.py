import numpy as np
import pandas as pd
import pytest

from petcore import analyse, run_study
from petcore.analysis.forecast import Declined, forecast
from petcore.logistic.log_odds import sigmoid
from tests.learners.made_up import dataset

SIZES = (10.0, 20.0, 40.0, 60.0, 80.0)


def law(rows):
    return 0.1 + 2 * np.asarray(rows, dtype=float) ** -0.5


@pytest.fixture
def fit(grid_of):
    def make(means, metric="mse", noise=1e-4, sizes=SIZES, repeats=10):
        values = np.random.default_rng(0).normal(np.array(means)[:, None], noise, (len(sizes), repeats))
        return forecast(grid_of(sizes=sizes, **{metric: values[None, None]}), metric)

    return make


def test_a_planted_power_law_is_carried_on(fit):
    fitted = fit(law(10 * np.array(SIZES)))
    for times in (2, 5):
        gain, truth = fitted.gain(times), law(800) - law(800 * times)
        assert gain.low < truth < gain.high
        assert gain.value == pytest.approx(truth, rel=0.3)  # the exponent is drawn towards the usual one
    assert fitted.helps(2)
    soonest, expected, latest = fitted.rows_for(0.15)
    assert soonest < expected < latest
    assert soonest < 1600 < latest
    assert np.isinf(fitted.rows_for(0.08)[1])


def test_a_rising_score_stays_within_its_range(fit):
    fitted = fit(1.16 - law(10 * np.array(SIZES)), "auc")
    assert fitted.helps(2)
    assert fitted.at(np.array([4000]))["high"][0] == 1


def test_a_flat_curve_promises_nothing(fit):
    assert not fit([0.2] * 5, noise=0.02).helps(5)
    assert not fit([0.0] * 5, noise=0).helps(5)


@pytest.mark.parametrize(
    ("means", "options", "reason"),
    [
        ([0.3, 0.3, 0.3, 0.1, 0.1], {}, "poorly"),
        ([0.1, 0.2, 0.25, 0.27, 0.28], {}, "worse"),
        ([0.3, 0.2], {"sizes": (10.0, 20.0)}, "three training sizes"),
        ([0.3, 0.2, 0.15, 0.13, 0.12], {"repeats": 1}, "two repeats"),
    ],
)
def test_declines(fit, means, options, reason):
    with pytest.raises(Declined, match=reason):
        fit(means, **options)


def test_the_luck_of_a_test_set_moves_the_level_and_not_the_gain(grid_of):
    values = np.random.default_rng(0).normal(law(10 * np.array(SIZES))[:, None], 1e-3, (5, 10))
    steady, lucky = (
        forecast(grid_of(sizes=SIZES, mse=(values + luck)[None, None]), "mse") for luck in (0, np.linspace(0, 0.1, 10))
    )
    assert lucky.gain(5) == pytest.approx(steady.gain(5))


def test_the_band_of_the_score_holds_the_error_of_its_level(fit):
    fitted = fit(law(10 * np.array(SIZES)))
    (row,) = fitted.at(np.array([800]), error=0.01).itertuples()
    assert (row.score, row.high - row.score) == pytest.approx((fitted.scores[-1], 0.01645), abs=1e-5)


def test_on_small_tables_the_band_covers_and_the_gain_is_not_inflated(tmp_path):
    def table(seed, n_rows):
        random = np.random.default_rng(seed)
        values = random.normal(size=(n_rows, 10))
        return dataset(values, random.random(n_rows) < sigmoid(-1.5 + values[:, :4] @ [0.5, 0.4, 0.3, 0.2]))

    options = {"learners": ["LogisticRegression"], "folds": 5, "train_sizes": [10, 25, 50, 100], "repeats": 1}
    studies = (run_study([table(seed, 300)], tmp_path / f"{seed}.petlab", jobs=1, **options) for seed in range(12))
    found = pd.concat(analyse(study, "forecast").query("rows > 1000") for study in studies)
    # On endless new rows, the Brier score is 0.153 with 1,200 training rows, which is 0.006 better than with 240.
    assert ((found["low"] < 0.153) & (found["high"] > 0.153)).sum() >= 9
    assert found["gain"].mean() == pytest.approx(0.006, abs=0.003)
