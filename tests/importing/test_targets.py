"""Follow-up times, weights, counts and several classes, as they are read from a table and from a second one."""

import numpy as np
import pandas as pd
import pytest

from petcore import PetError, load_dataset
from petcore.models.new_rows import read_test_table
from tests.importing.sample import findings

N = 120
COHORT = pd.DataFrame(
    {
        "x": np.random.default_rng(0).normal(size=N),
        "days": np.arange(1, N + 1) * 10,
        "status": np.tile(["censored", "dead", "transplant"], N // 3),
    }
)
BY_A_YEAR = {"follow_up": "days", "horizon": 365, "competing": "transplant"}


def test_only_an_event_by_the_horizon_is_positive():
    data = load_dataset(COHORT, **BY_A_YEAR)
    assert (data.schema.event, [f.name for f in data.features]) == ("status = dead within 1 year", ["x"])
    assert data.labels.tolist() == [0, 1, 0] * 12 + [0] * 84
    assert (data.status.tolist(), data.follow_up.tolist()) == ([0, 1, 2] * 40, COHORT.days.tolist())


def test_follow_up_may_be_two_dates_in_both_tables():
    start = pd.to_datetime(np.arange(N) % 7 * 100, unit="D")
    dated = COHORT.drop(columns="days").assign(entry=start, left=start + pd.to_timedelta(COHORT.days, "D"))
    data = load_dataset(dated, **BY_A_YEAR | {"follow_up": "entry,left"})
    for table in (data, read_test_table(dated.assign(x=dated.x[::-1].values), data)):
        assert (table.follow_up.tolist(), table.labels.sum(), len(table.features)) == (COHORT.days.tolist(), 12, 1)


def test_a_horizon_is_asked_for_and_a_late_one_is_refused_with_the_latest():
    assert findings(COHORT, follow_up="days", positive="dead").obstacle.name == "needs-horizon"
    with pytest.raises(PetError, match=r"only 5 of 120 rows.*latest that would do is 1100"):
        load_dataset(COHORT, **BY_A_YEAR | {"horizon": 1150})
    assert load_dataset(COHORT, **BY_A_YEAR | {"horizon": 1100})


def test_follow_up_in_another_unit_stops_a_second_table():
    data = load_dataset(COHORT.assign(days=COHORT.days / 30), **BY_A_YEAR | {"horizon": 12})
    with pytest.raises(PetError, match="'days' seems to be in another unit"):
        read_test_table(COHORT, data)


def test_counts_give_the_repeated_rows():
    table = pd.DataFrame({"smoker": [0, 0, 1, 1, 1], "n": [30, 5, 12, 9, 0], "died": [0, 1, 0, 1, 1]})
    repeated = load_dataset(table.loc[table.index.repeat(table.n)].drop(columns="n"))
    data = load_dataset(table, counts="n")
    assert data.fingerprint == repeated.fingerprint == read_test_table(table, data).fingerprint
    assert findings(table, counts="n").classes == {"0": 42, "1": 14}


def test_the_weight_that_spss_declares_is_applied(shared):
    data = load_dataset(shared / "data" / "faults" / "reports" / "weighted-cases.sav")
    assert (len(data), data.labels.sum(), len(data.features)) == (1991, 423, 2)


def test_weights_and_a_prevalence():
    table = COHORT.drop(columns="days").assign(pw=np.arange(N) % 4, status=np.arange(N) % 3 == 0)
    data = load_dataset(table, weights="pw")
    assert (data.weights.tolist(), data.origin.left_out) == ([1, 2, 3] * 30, {"A weight of 0": 30})
    with pytest.raises(PetError, match="lacks the column 'pw'"):
        read_test_table(table.drop(columns="pw"), data)
    sample = load_dataset(table, ignore="pw", prevalence=0.02)
    assert np.average(sample.labels, weights=sample.weights) == pytest.approx(0.02)


def test_all_classes_keep_their_places_in_a_second_table():
    data = load_dataset(COHORT, all_classes=True, ignore="days")
    assert (data.schema.classes, data.classes.tolist()) == (("censored", "dead", "transplant"), [0, 1, 2] * 40)
    other = COHORT.assign(x=COHORT.x + 0.1).query("status != 'censored'")
    assert read_test_table(other, data).classes.tolist() == [1, 2] * 40
    with pytest.raises(PetError, match="--all-classes and --follow-up cannot be used together"):
        load_dataset(COHORT, all_classes=True, **BY_A_YEAR)


def test_of_two_times_each_is_offered_by_name_as_the_follow_up():
    rows = pd.DataFrame({"rtime": COHORT.days, "dtime": COHORT.days + 9, "age": COHORT.index % 7})
    question = findings(rows.assign(died=COHORT.days < 400)).obstacle
    offered = {fix.label: fix.changes.get("follow_up") for fix in question.fixes[:2]}
    assert offered == {"Follow-up time: rtime": "rtime", "Follow-up time: dtime": "dtime"}
