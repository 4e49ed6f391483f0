import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from petcore.analysis.evidence import FixedRows, Splits
from petcore.analysis.verdicts.calibration import judge_calibration
from petcore.evaluation.calibration_line import INTERCEPT, SLOPE, calibration_line
from petcore.evaluation.counts import count


def predictions(n, seed, slope=1.0, intercept=0.0, centre=0.0, spread=1.5):
    """Labels, and probabilities whose true calibration line is the given one."""
    random = np.random.default_rng(seed)
    logits = random.normal(centre, spread, n)
    return (random.random(n) < expit(intercept + centre + slope * (logits - centre))).astype(int), expit(logits)


def judge(test_sets):
    return judge_calibration(
        Splits(lambda _: {(i, 1): each for i, each in enumerate(test_sets)}, dict, 0.25, 0.2), "model"
    )


def judged(n, repeats=10, **line):
    return judge([count(*predictions(n, seed, **line)) for seed in range(repeats)])


def test_slope_and_intercept_equal_statsmodels():
    y, p = predictions(3000, 3, slope=0.6, intercept=-0.4)
    slope = sm.GLM(y, sm.add_constant(logit(p)), sm.families.Binomial()).fit(tol=1e-13)
    intercept = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=logit(p)).fit(tol=1e-13)
    level, line = calibration_line(count(y, p))
    assert (*line[:2], level) == pytest.approx((slope.params[1], slope.bse[1], slope.params[0]))
    assert INTERCEPT.measured(count(y, p))[:2] == pytest.approx((intercept.params[0], intercept.bse[0]))
    rows = FixedRows(np.arange(3000), y, {"p": [p]})
    assert rows.estimate(SLOPE, "p")[1:3] == pytest.approx(slope.conf_int()[1], rel=1e-4)
    assert rows.estimate(INTERCEPT, "p")[1:3] == pytest.approx(intercept.conf_int()[0], rel=1e-4)


@pytest.mark.parametrize("p", [[0.1, 0.2, 0.8, 0.9], [0.5] * 4])
def test_no_slope_where_none_exists(p):
    assert np.isnan(calibration_line(count([0, 0, 1, 1], p))[1].value)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ({"slope": 1.16}, "too moderate"),
        ({"slope": 0.865}, "too extreme"),
        ({"intercept": -0.4, "centre": -2}, "too high"),
        ({"intercept": 0.4}, "too low"),
        ({"intercept": -0.5, "slope": 0.5}, "too high and too extreme"),
        ({}, "well calibrated"),
        ({"slope": 1.05, "intercept": 0.05}, "well calibrated"),
        ({"slope": 0, "spread": 0.03}, "well calibrated"),  # a slope of 0, between 49% and 51%
    ],
)
def test_a_verdict_follows_the_line_where_its_size_matters(line, verdict):
    assert judged(100_000, repeats=4, **line).word == verdict


def test_few_rows_seldom_raise_a_false_alarm_and_never_vouch_for_a_learner():
    verdicts = [judge([count(*predictions(60, seed))]).word for seed in range(100)]
    assert verdicts.count("cannot tell") >= 85 and "well calibrated" not in verdicts


def test_risks_below_one_in_a_thousand_are_not_called_too_high():
    found = judged(400_000, repeats=3, centre=-8, spread=1)
    assert "too" not in found.word and abs(found.figures["calibration_intercept"].value) < 0.1


def test_probabilities_that_sort_every_row_but_stay_near_a_half_are_too_moderate():
    y = np.arange(200) % 2
    assert judge([count(y, 0.3 + 0.4 * y)] * 3).word == "too moderate"
    assert judge([count(y, y)] * 3).word == "well calibrated"
