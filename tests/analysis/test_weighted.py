"""Measures of censored rows and of rows with sampling weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import petcore
from petcore.data.censoring import FollowUp
from petcore.errors import PetError

KEY = ["score", "measure"]
R_TABLES = {"validation.csv": (0.4, 0.6), "competing.csv": (0.03, 0.05), "weighted.csv": (0.1, 0.15)}


def measures(*arguments, subgroup="all", **options):
    table = petcore.validate(*arguments, **options)
    return table[table["subgroup"] == subgroup].set_index(KEY)[["estimate", "low", "high"]]


@pytest.mark.parametrize("name", R_TABLES)
def test_estimates_are_those_of_r_and_intervals_are_as_wide(shared, name):
    folder = shared / "horizon-reference"
    rows, main, variants = (pd.read_csv(folder / file) for file in (name, "reference.csv", "variants.csv"))
    expected = pd.concat([variants[variants["variant"] == "censoring_estimated"], main]).query("table == @name")
    expected = expected.drop_duplicates(KEY).set_index(KEY)
    if "weight" in rows:
        labels, options = rows["outcome"], {"weights": rows["weight"]}
    else:
        labels, options = rows["status"], {"follow_up": rows["time"], "horizon": expected["horizon"].iloc[0]}
    found = measures(labels, rows[["p_small", "p_full"]], thresholds=R_TABLES[name], **options).loc[expected.index]
    assert len(found) == 18
    assert_allclose(found["estimate"], expected["estimate"], rtol=1e-6, atol=1e-8)
    assert_allclose(found["high"] - found["low"], expected["high"] - expected["low"], rtol=0.015)


def test_the_weights_worked_out_on_paper():
    # At time 2 the event leaves first, so 1 of 5 is censored. At the horizon 1 of 3 is, and counts as unknown.
    follow_up = FollowUp.of(np.array([1, 2, 2, 3, 4, 5, 6.0]), np.array([1, 1, 0, 2, 0, 1, 0]), 4)
    assert_allclose(follow_up.weights, [1, 1, 0, 5 / 4, 0, 15 / 8, 15 / 8])
    assert_allclose(follow_up.risk_by(np.array([0.5, 1, 4])), [0, 1 / 7, 2 / 7])


def cohort(n_rows, seed=0):
    random = np.random.default_rng(seed)
    rates = np.exp(random.normal(-0.5, 0.7, n_rows))
    events, ends = random.exponential(1 / rates).round(1), random.uniform(0, 2.5, n_rows).round(1)
    return (events <= ends).astype(int), 1 - np.exp(-rates), np.minimum(events, ends)


def test_the_influence_through_the_weights_is_what_a_slightly_heavier_row_changes():
    (status, p, times), sampling = cohort(80), np.random.default_rng(1).uniform(1, 3, 80)

    def brier(sampling):
        follow_up = FollowUp.of(times, status, 1, sampling).within(np.arange(80) % 2)
        return follow_up, np.average((p - follow_up.events) ** 2, weights=follow_up.weights)

    follow_up, value = brier(sampling)
    own = follow_up.weights * ((p - follow_up.events) ** 2 - value) / follow_up.weights.sum()
    changes = [(brier(sampling * (1 + 1e-6 * (np.arange(80) == row)))[1] - value) / 1e-6 for row in range(80)]
    assert_allclose(follow_up.through_weights(own), changes, atol=1e-7)


def test_a_subgroup_estimates_its_own_censoring():
    status, p, times = cohort(900)
    ends = np.repeat([9, 9, 0.6], 300)
    ends[600::2] = 9
    status, times, place = status * (times <= ends), np.minimum(times, ends), np.repeat(["a", "a", "b"], 300)
    options = {"horizon": 1, "subgroups": {"place": place}, "subgroup": "place=b"}
    alone = measures(status[600:], {"p": p[600:]}, follow_up=times[600:], horizon=1)
    assert_allclose(measures(status, {"p": p}, follow_up=times, **options), alone)


def test_a_subgroup_that_was_not_followed_to_the_horizon_gets_no_figures():
    status, p, times = cohort(300)
    table = petcore.validate(status, {"p": p}, follow_up=times, horizon=1, subgroups={"short": times < 0.8})
    assert table.query("subgroup == 'short=True'")["estimate"].isna().all()
    assert any("no row was followed as far as the horizon" in note for note in table.attrs["notes"])


def test_the_scale_of_sampling_weights_plays_no_part():
    random = np.random.default_rng(0)
    p, weights = random.random(300), random.uniform(1, 9, 300)
    y = random.random(300) < p
    assert_allclose(measures(y, {"p": p}, weights=weights * 5000), measures(y, {"p": p}, weights=weights), atol=1e-6)
    plain, equal = (measures(y, {"p": p}, weights=each).loc["p"] for each in (None, np.full(300, 5000)))
    assert_allclose(equal.loc[["mse", "auc"]], plain.loc[["mse", "auc"]])


def test_many_cases_of_little_weight_keep_their_auc_and_its_interval():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    p = 1 / (1 + np.exp(6 - y - random.normal(size=400)))
    found, plain = (measures(y, {"p": p}, weights=each).loc["p", "auc"] for each in (np.where(y, 1, 999), None))
    assert_allclose(found, plain)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 1}, "together"),
        ({"follow_up": np.ones(50)}, "together"),
        ({"follow_up": -np.ones(50), "horizon": 1}, "0 or more"),
        ({"follow_up": np.arange(50), "horizon": 45}, "latest that would do is 39"),
        ({"weights": np.arange(50)}, "above 0"),
        ({"weights": np.ones(3)}, "each of the 50"),
    ],
)
def test_bad_follow_up_or_weights_are_refused(options, message):
    with pytest.raises(PetError, match=message):
        petcore.validate(np.arange(50) % 2, {"p": np.full(50, 0.5)}, **options)
