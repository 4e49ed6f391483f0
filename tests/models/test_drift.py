import numpy as np
import pandas as pd
import pytest

from petcore import fit, load_dataset
from petcore.learners.builtin.binary_trees import single_leaf
from petcore.models.drift import find_drift, unusual_in_rows
from petcore.models.profile import TrainingRows


def patients(n_rows, seed):
    random = np.random.default_rng(seed)
    columns = {
        "age": random.normal(65, 12, n_rows).round(),
        "crp": random.lognormal(1, 1, n_rows).round(1),
        "ward": random.choice(["north", "south", "east"], n_rows, p=[0.6, 0.3, 0.1]),
        "died": random.choice(["yes", "no"], n_rows),
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def model():
    return fit("C4.4", load_dataset(patients(1000, 0), target="died"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_rows", [1, 10, 300, 20_000])
def test_rows_like_the_training_rows_pass_quietly(model, n_rows):
    assert len(model.predict(patients(n_rows, n_rows))) == n_rows


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows.assign(age=rows["age"] * 12)[:4], "'age': it is out of range in all 4 rows"),
        (lambda rows: rows.assign(age=rows["age"] * 12)[:1], "'age': it is out of range in this row"),
        (lambda rows: rows.assign(age=840)[:1], "'age': it is out of range in this row, where it is 840. In training"),
        (lambda rows: rows.assign(age=rows["age"] - 10), "'age': it has shifted"),
        (lambda rows: rows.assign(crp=rows["crp"].mask(rows.index < 50)), "'crp': it is missing in 50 of 200 rows"),
        (
            lambda rows: rows.assign(ward=rows["ward"].mask(rows.index < 40, "annex")),
            "'ward': the category is one that no",
        ),
        (lambda rows: rows.assign(ward="east"), "'ward': its categories have shifted. 'east' is 100%"),
    ],
)
def test_the_column_is_named_and_no_other(model, change, words):
    with pytest.warns(UserWarning, match="Column") as caught:
        model.predict(change(patients(200, 1)))
    messages = [str(warning.message) for warning in caught]
    assert any(words in message for message in messages)
    assert all(words.split(":")[0] in message for message in messages)


def test_only_the_odd_rows_are_marked(model):
    values = load_dataset(patients(100, 2), target="died").values.copy()
    values[[3, 7], 0], values[7, 1] = 840, -50
    marks = unusual_in_rows(find_drift(model.schema, model.profile, values), 100)
    assert {row: mark for row, mark in enumerate(marks) if mark} == {
        3: "age: out of range",
        7: "age: out of range; crp: out of range",
    }


def test_random_halves_of_real_tables_seldom_differ():
    alarms = []
    for data in map(load_dataset, ("liver", "hepatitis", "house-votes", "ionosphere", "australian", "wdbc")):
        for seed in range(5):
            train, test = np.array_split(np.random.default_rng(seed).permutation(len(data)), 2)
            profile = TrainingRows(data, train).profile(single_leaf(0.5))
            alarms.append(bool(find_drift(data.schema, profile, data.values[test])))
    assert np.mean(alarms) <= 0.1


def test_a_shift_in_a_column_of_0_and_1_is_told_in_shares():
    trained, new = (patients(200, 0).assign(smokes=np.arange(200) % 10 < tenths) * 1 for tenths in (8, 3))
    with pytest.warns(UserWarning, match="It is above 0 in 30% of these rows, and was in about 80% of the training"):
        fit("C4.4", load_dataset(trained, target="died")).predict(new)
