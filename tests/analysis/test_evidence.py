"""Intervals under splits, folds and sites, on simulated tables whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit

from petcore.analysis.evidence import FixedRows
from petcore.evaluation.accuracy import BRIER, skill
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import SLOPE
from petcore.evaluation.counts import count
from petcore.evaluation.ranking import AUC
from tests.benchmarks.simulation import NOISE, SIGNAL, by_splits, draw, scored

MODEL = {"m": range(1, 9)}


def folds(random, weights, n_people, visits=1, n_repeats=1):
    return by_splits(random, draw(random, weights, n_people, visits), MODEL, n_repeats, 5)[0]


@pytest.mark.parametrize("measure", [BRIER, AUC])
def test_under_folds_the_error_follows_the_people_and_not_their_visits(measure):
    random = np.random.default_rng(0)
    values, errors = np.array([folds(random, SIGNAL, 150, 6).estimate(measure, "m")[::3] for _ in range(100)])[:, :2].T
    assert errors.mean() == pytest.approx(values.std(), rel=0.25)  # counting rows would give 0.4 of it


@pytest.mark.parametrize(("weights", "truth", "tolerance"), [(SIGNAL, 0.83, 0.035), (NOISE, 0, 0.2)])
def test_the_slope_under_folds_is_centred_on_the_truth(weights, truth, tolerance):
    """Pooling the folds gives about 0.77 and -0.45. The first truth is from 20,000 new rows for each model."""
    random = np.random.default_rng(0)
    slopes = [folds(random, weights, 300).estimate(SLOPE, "m") for _ in range(100)]
    assert np.mean([slope.value for slope in slopes]) == pytest.approx(truth, abs=tolerance)
    assert np.mean([not slope.excludes(truth) for slope in slopes]) >= 0.89


def test_a_few_sites_that_agree_give_no_narrower_an_interval_than_their_rows():
    random = np.random.default_rng(0)
    p = np.tile(random.random(200), 2)
    y, rows = np.tile(random.random(200) < p[:200], 2).astype(np.int8), np.arange(400)
    by_site, by_row = (FixedRows(rows, y, {"p": [p]}, sites=sites) for sites in (rows // 200, None))
    for measure in (AUC, BRIER, SLOPE):
        assert 1 <= by_site.estimate(measure, "p").error / by_row.estimate(measure, "p").error < 1.1


def test_the_calibration_gap_is_the_mean_distance_from_the_true_risk():
    random = np.random.default_rng(0)
    x = random.normal(size=200_000)
    truth, said = expit(-2.6 + 0.6 * x + 0.55 * x**2), expit(-2 + 0.8 * x)
    gap = scored(random, truth, said).estimate(ICI, "p")
    assert gap.value == pytest.approx(np.abs(truth - said).mean(), rel=0.05)
    assert gap.low < gap.value < gap.high < 1.1 * gap.value


def test_skill_by_hand():
    rows = FixedRows(np.arange(4), np.array([0, 0, 0, 1]), {"p": [np.array([0.1, 0.1, 0.3, 0.5])]})
    assert rows.estimate(skill(), "p").value == pytest.approx(1 - 0.09 / (0.25 * 0.75))
    assert rows.estimate(skill(0.5), "p").value == pytest.approx(1 - 0.09 / 0.25)


def test_the_calibration_gap_stays_small_where_two_knots_all_but_meet():
    """Probabilities of 0 are held at 0.001, and a third of the rows lie just above that."""
    said = np.concatenate([np.zeros(100), np.full(300, 0.0010004), np.linspace(0.01, 0.99, 300), np.ones(300)])
    labels = np.random.default_rng(0).random(len(said)) < said
    assert ICI.compute(count(labels, said)) < 0.03
