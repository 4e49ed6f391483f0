"""Row weights, the precision-recall area, and markers on any scale, against scikit-learn and repeated rows."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from petcore import validate
from petcore.analysis.evidence import FixedRows
from petcore.evaluation.accuracy import BRIER, LOG_LOSS
from petcore.evaluation.calibration_line import INTERCEPT, OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.counts import count
from petcore.evaluation.predictions import Predictions, joined
from petcore.evaluation.ranking import AUC, AVERAGE_PRECISION
from petcore.evaluation.reviewers import REVIEWERS_MEASURES
from petcore.evaluation.thresholds import net_benefit, shares_at

RANDOM = np.random.default_rng(0)
P = expit(RANDOM.normal(-1, 1.2, 400)).round(2).clip(0.01, 0.99)
Y, WEIGHTS = (RANDOM.random(400) < P).astype(np.int8), RANDOM.integers(0, 4, 400)


def rows(weights=None):
    return FixedRows(np.arange(len(Y)), Y, {"p": [P]}, weights=weights)


@pytest.mark.parametrize("weights", [None, WEIGHTS * 0.37])
@pytest.mark.parametrize(
    ("measure", "theirs"),
    [
        (AUC, metrics.roc_auc_score),
        (AVERAGE_PRECISION, metrics.average_precision_score),
        (BRIER, metrics.brier_score_loss),
        (LOG_LOSS, metrics.log_loss),
    ],
)
def test_values_equal_scikit_learns(measure, theirs, weights):
    assert rows(weights).estimate(measure, "p").value == pytest.approx(theirs(Y, P, sample_weight=weights))


@pytest.mark.parametrize("measure", [SLOPE, INTERCEPT, OBSERVED_EXPECTED, net_benefit(0.2), *shares_at(0.2).values()])
def test_whole_weights_give_the_values_of_repeated_rows(measure):
    repeated = count(np.repeat(Y, WEIGHTS), np.repeat(P, WEIGHTS))
    assert rows(WEIGHTS).estimate(measure, "p").value == pytest.approx(measure.compute(repeated))


@pytest.mark.parametrize("measure", REVIEWERS_MEASURES, ids=lambda measure: measure.name)
def test_uneven_weights_widen_an_interval_and_their_scale_plays_no_part(measure):
    uneven = np.where(np.arange(len(Y)) % 5, 1.0, 12.0)
    plain, small, large = (rows(weights).estimate(measure, "p") for weights in (None, uneven, 1000 * uneven))
    assert small[:3] == pytest.approx(large[:3], rel=1e-3)
    assert small.error > 1.1 * plain.error


def test_the_error_of_the_precision_recall_area_is_the_bootstraps():
    draws = np.random.default_rng(1).integers(0, len(Y), (1000, len(Y)))
    spread = np.std([AVERAGE_PRECISION.compute(count(Y[drawn], P[drawn])) for drawn in draws])
    assert rows().estimate(AVERAGE_PRECISION, "p").error == pytest.approx(spread, rel=0.1)


def test_predictions_keep_their_weights():
    whole = Predictions(np.arange(len(Y)), Y, P, WEIGHTS * 1.0)
    again = joined([whole.take(np.arange(100)), whole.take(np.arange(100, 400))])
    assert BRIER.compute(again.counts()) == pytest.approx(np.average((P - Y) ** 2, weights=WEIGHTS))


def test_a_marker_on_any_scale_is_judged_by_its_ranking_and_at_its_own_cut_offs():
    marker = (P * 300).round() - 40
    table = validate(Y, {"p": P, "crp": marker}, thresholds=[0.2, 20])
    found = table.set_index(["score", "measure"])[["estimate", "low", "high"]]
    for name in ("auc", "average_precision"):
        assert list(found.loc["crp", name]) == pytest.approx(list(found.loc["p", name]))
    assert found["estimate"]["crp", "sensitivity_20"] == pytest.approx(np.mean(marker[Y == 1] >= 20))
    assert found.loc["crp"].loc[["mse", "calibration_slope", "ici", "net_benefit_0.2"]].isna().all(axis=None)
    assert "sensitivity_20" not in found.loc["p"].index
    assert any("crp" in note and "raw marker" in note for note in table.attrs["notes"])
