import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import petcore
from petcore.evaluation.counts import count, pool

probabilities = st.sampled_from([0.0, -0.0, 0.25, 0.5, 1.0]) | st.floats(0, 1)
predictions = st.lists(st.tuples(st.integers(0, 1), probabilities), min_size=1, max_size=60).map(
    lambda rows: tuple(map(np.array, zip(*rows, strict=True)))
)


def test_every_metric_worked_by_hand():
    # Eight rows make four bins: {0.1, 0.2}, {0.25, 0.25}, {0.5}, {0.75, 0.9, 0.9}.
    scores = petcore.score([0, 0, 0, 1, 1, 0, 1, 1], [0.1, 0.2, 0.25, 0.25, 0.5, 0.75, 0.9, 0.9])
    bits = -math.log2(0.9 * 0.8 * 0.75 * 0.25 * 0.5 * 0.25 * 0.9 * 0.9) / 8
    assert scores == pytest.approx(
        {
            "mse": (0.01 + 0.04 + 0.0625 + 0.5625 + 0.25 + 0.5625 + 0.01 + 0.01) / 8,
            "cross_entropy": bits,
            "cross_entropy_clipped": bits,
            "error": 3 / 8,
            "calibration": (2 * 0.15**2 + 2 * 0.25**2 + 0.5**2 + 3 * (0.85 - 2 / 3) ** 2) / 8,
            "refinement": (2 / 4 + 3 * 2 / 9) / 8,
            "resolution": (2 / 4 + 1 / 4 + 3 / 36) / 8,
            "auc": 13.5 / 16,
            "aulc": (2 * 0.25 + 0.5 + 0.625 + 2 * 0.875 + 2) / 8,
            "precision": 2 / 3,
        }
    )


@pytest.mark.parametrize(("n_rows", "decimals"), [(30, 1), (1000, 2), (5000, 15)])
def test_metrics_equal_scikit_learns(n_rows, decimals):
    random = np.random.default_rng(n_rows)
    p = random.uniform(0.06, 0.94, n_rows).round(decimals)
    y = random.random(n_rows) < p**2
    expected = {
        "mse": metrics.brier_score_loss(y, p),
        "cross_entropy": metrics.log_loss(y, p) / math.log(2),
        "error": 1 - metrics.accuracy_score(y, p > 0.5),
        "auc": metrics.roc_auc_score(y, p),
        "precision": metrics.precision_score(y, p > 0.5),
    }
    scores = petcore.score(y, p)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@given(predictions)
def test_metrics_equal_their_definitions_row_by_row(prediction):
    y, p = prediction
    n_bins = math.ceil(math.log2(len(y))) + 1
    place = np.digitize(p, np.arange(1, n_bins) / n_bins)
    share, mean = (np.array([side[place == here].mean() for here in place]) for side in (y, p))
    with np.errstate(divide="ignore"):
        expected = {
            "mse": np.mean((y - p) ** 2),
            "cross_entropy": -np.log2(np.where(y, p, 1 - p)).mean(),
            "cross_entropy_clipped": -np.log2(np.where(y, p, 1 - p).clip(0.001, 0.999)).mean(),
            "calibration": np.mean((share - mean) ** 2),
            "refinement": np.mean(share * (1 - share)),
            "resolution": np.mean((share - y.mean()) ** 2),
        }
    scores = petcore.score(y, p)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)
    assert scores["resolution"] == pytest.approx(y.var() - scores["refinement"], abs=1e-12)
    within = np.mean((p - mean) ** 2) - 2 * np.mean((p - mean) * (y - share))
    assert scores["mse"] == pytest.approx(scores["calibration"] + scores["refinement"] + within, abs=1e-12)


@given(predictions.filter(lambda prediction: np.ptp(prediction[0])))
def test_areas_equal_the_pairs_and_the_lift_chart(prediction):
    y, p = prediction
    scores = petcore.score(y, p)
    assert scores["auc"] == pytest.approx(np.mean(np.sign(p[y == 1][:, None] - p[y == 0]) + 1) / 2)
    taken = [p >= cut for cut in [2, *np.unique(p)[::-1]]]
    lift = np.trapezoid([y[rows].sum() / y.sum() for rows in taken], [rows.mean() for rows in taken])
    assert scores["aulc"] == pytest.approx(lift)


@given(predictions, predictions)
def test_pooled_counts_are_those_of_all_the_rows(one, other):
    together = count(*(np.concatenate(sides) for sides in zip(one, other, strict=True)))
    assert np.array_equal(pool([count(*one), count(*other)]), together)


def test_what_is_undefined_is_nan():
    one_class = petcore.score([1, 1], [0.2, 0.5])
    assert [name for name, value in one_class.items() if math.isnan(value)] == ["auc", "aulc"]
    assert one_class["precision"] == 0
    assert all(map(math.isnan, petcore.score([], []).values()))


def test_a_wrong_certainty_costs_infinitely_many_bits():
    scores = petcore.score([1, 0], [0.0, 0.0])
    assert scores["cross_entropy"] == math.inf
    assert scores["cross_entropy_clipped"] == pytest.approx(-math.log2(0.001 * 0.999) / 2)


def test_any_layout_and_number_type_is_scored():
    y, p = np.array([0, 1, 1, 0]), np.array([0.25, 0.5, 1, 0.75])
    expected = petcore.score(y, p)
    for labels, given_p in [
        (y == 1, p.astype(np.float32)),
        (y[::-1].astype(np.int8), p[::-1]),
        (y.astype(">f8"), p.astype(">f8")),
        (tuple(y), np.column_stack([p, p])[:, 1]),
    ]:
        assert petcore.score(labels, given_p) == expected


@pytest.mark.parametrize(
    ("labels", "p", "message"),
    [
        ([0, 1], [0.5], "one probability for each label"),
        ([0, 1], [[0.5, 0.5], [0.5, 0.5]], "one probability for each label"),
        (1, 0.5, "one probability for each label"),
        (None, None, "one probability for each label"),
        ([0, 2], [0.5, 0.5], "0 or 1"),
        ([0, 0.5], [0.5, 0.5], "0 or 1"),
        ([0, math.nan], [0.5, 0.5], "0 or 1"),
        (["no", "yes"], [0.5, 0.5], "0 or 1"),
        ([0, 1], [0.5, [0.5]], "must be numbers"),
        ([0, 1], [0.5, 1.0000001], "between 0 and 1"),
        ([0, 1], [-1e-300, 0.5], "between 0 and 1"),
        ([0, 1], [0.5, math.nan], "none missing"),
        ([0, 1], [0.5, math.inf], "between 0 and 1"),
    ],
)
def test_bad_arrays_are_refused(labels, p, message):
    with pytest.raises(petcore.PetError, match=message):
        petcore.score(labels, p)
