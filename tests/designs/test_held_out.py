"""Folds, times, sites and test tables: which rows are tested, and that nothing of them reaches training."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from petcore import PetError, analyse, load_dataset, open_study, run_study
from petcore.designs.folds import Folds
from tests.clinic import clinic, unscored
from tests.learners.made_up import mixed, twins

QUICK = {"learners": ["LogisticRegression", "C4.4"], "train_sizes": [50, 100], "repeats": 2}


@pytest.fixture
def run(tmp_path):
    def run(rows, **options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.petlab"
        return run_study(rows, path, **QUICK | options)

    return run


def held_out(study, learner="C4.4"):
    return study.predictions(study.plan.datasets[0], learner)


@pytest.mark.parametrize("data", [mixed(203), twins(40)], ids=["rows", "groups"])
def test_folds_test_each_row_once_with_nested_training_sets(data):
    tests = []
    for fold in range(1, 6):
        (few, test), (every, same) = (Folds(5).split(data, 0, 1, fold, size) for size in (30, 100))
        assert set(few) < set(every) == set(range(len(data))) - set(test) and list(test) == list(same)
        assert len(few) == pytest.approx(0.3 * len(every), abs=4)
        assert data.groups is None or set(data.groups[every]).isdisjoint(data.groups[test])
        tests.append(test)
    assert sorted(np.concatenate(tests)) == list(range(len(data)))
    assert np.ptp([data.labels[test].sum() for test in tests]) <= (1 if data.groups is None else 4)


def test_a_rule_that_turns_over_in_the_late_rows_collapses(run):
    rows = unscored(turned=lambda rows: rows.index >= 450).sample(frac=1, random_state=0)
    assert analyse(run(rows, folds=3), "validation")["auc"].max() > 0.65
    study = run(rows, split_by_time="admitted")
    assert analyse(study, "validation")["auc"].max() < 0.25
    assert set(rows.index[held_out(study)["row"]]) == set(range(450, 600))
    assert "None can be recommended" in analyse(study, "summary").attrs["answer"]


def test_a_rule_that_turns_over_at_one_site_collapses_there(run):
    study = run(unscored(turned=lambda rows: rows["hospital"] == "West"), split_by_site="hospital")
    table = analyse(study, "subgroups", learner="LogisticRegression")
    auc = table.set_index("subgroup")["auc"]
    assert auc["hospital: West"] < 0.2 and auc["hospital: North"] > 0.8
    assert "The AUC clearly differed, from 0.14 in West" in table.attrs["answer"]


@pytest.mark.parametrize("learner", ["PETBlend", "RandomForest", "ShrunkTree", "RDTF[recalibrate=isotonic]"])
def test_other_test_rows_change_no_prediction(run, learner):
    """Not their labels, their values or their categories: so ranks, encodings and recalibration never saw them."""
    train, test = unscored(150), unscored(60, seed=1)
    changed = test.assign(died=np.where(test["died"] == "yes", "no", "yes"))
    changed.loc[20:, ["marker", "age", "hospital"]] = [1e6, -5, "Elsewhere"]
    options = {"learners": [learner], "train_sizes": [100], "repeats": 1, "match": ["marker = marker", "age = age"]}
    one, other = (held_out(run(train, test=table, **options), learner)["probability"] for table in (test, changed))
    assert list(one[:20]) == list(other[:20]) and list(one[20:]) != list(other[20:])


def test_equal_times_stay_together_and_a_group_is_on_one_side(run):
    rows = unscored(400).assign(admitted=np.repeat([2019, 2020, 2021], [150, 130, 120]), patient=np.arange(400) % 350)
    study = run(load_dataset(rows, target="died", group="patient"), split_by_time="admitted")
    assert set(held_out(study)["row"]) == set(range(280, 350))  # the last 50 are of patients that were trained on


@pytest.mark.parametrize("design", [{}, {"folds": 3}, {"split_by_time": "admitted"}, {"split_by_site": "hospital"}])
def test_an_outside_score_is_judged_on_the_same_rows_and_never_learned_from(run, design):
    rows = unscored(300)
    rows["p_old"] = (0.2 + 0.6 * (rows["died"] == "yes") + rows["age"] / 1000).round(3)  # it gives the outcome away
    options = design | {"train_sizes": [60]}
    study = run(rows, scores="p_old", **options)
    own, outside = held_out(study), held_out(study, "p_old")
    assert list(own["row"]) == list(outside["row"])
    assert list(outside["probability"]) == list(rows["p_old"][outside["row"]])
    assert roc_auc_score(own["label"], own["probability"]) < 0.95
    assert analyse(study, "validation").set_index("learner")["auc"]["p_old"] == 1


def test_a_test_table_is_judged_as_scikit_learn_would_and_keeps_its_own_subgroups(run):
    test = clinic(300, seed=1).assign(hospital=np.repeat(["Oslo", "Rome"], 150))
    study = open_study(run(clinic().drop(columns="p_old"), test=test, scores="p_old", subgroups="hospital").path)
    table = analyse(study, "subgroups", learner="p_old").set_index("subgroup")
    assert list(table.index) == ["All", "hospital: Oslo", "hospital: Rome"]
    assert table["auc"].iloc[2] == pytest.approx(roc_auc_score(test["died"][150:] == "yes", test["p_old"][150:]))
    assert list(analyse(study, "forecast").query("kind == 'measured'")["rows"]) == pytest.approx([300, 600], abs=1)


def test_a_continued_study_keeps_its_design_and_gains_subgroups_without_training(run):
    rows = unscored(300)
    first = run(rows, split_by_site="hospital")
    again = run_study(rows, first.path, subgroups="sex")
    assert again.fits().equals(first.fits())
    assert "sex: F" in set(analyse(again, "subgroups")["subgroup"])
    assert run_study([], first.path, repeats=3).n_finished == 2 * 2 * 3 * 4


def test_test_rows_of_one_class_are_judged_as_far_as_they_can_be(run):
    table = analyse(run(unscored(), test=unscored(200, seed=1).query("died == 'no'")), "validation")
    assert table["auc"].isna().all() and table["mse"].notna().all()
    assert "one class only" in table.attrs["answer"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"test": unscored(50).drop(columns="marker")}, "marker"),
        ({}, {"test": unscored(50).drop(columns="died")}, "lacks the outcome column 'died'"),
        ({}, {"test": unscored(50).replace({"died": {"yes": "dead", "no": "alive"}})}, "--match"),
        ({}, {"test_size": 20, "folds": 3}, "the test rows are settled"),
        ({"p_old": np.arange(600) % 100}, {"scores": "p_old"}, "divide it by 100"),
        ({"p_old": [0.5, 0.25, None] * 200}, {"scores": "p_old"}, "in 200 of 600 rows; the first is row 3"),
        ({}, {"scores": "p_odl"}, "p_old"),
        ({}, {"subgroups": "died"}, "is the outcome"),
        ({"admitted": ["spring", "autumn"] * 300}, {"split_by_time": "admitted"}, "times must be dates or numbers"),
        ({"admitted": 2020}, {"split_by_time": "admitted"}, "two different times"),
        ({"died": ["no"] * 500 + ["yes", "no"] * 50}, {"split_by_time": "admitted"}, "nothing to learn"),
        ({"hospital": "North"}, {"split_by_site": "hospital"}, "two sites or more"),
        ({}, {"folds": 1}, "from 2 to"),
    ],
)
def test_bad_input_is_named_and_no_file_is_made(run, tmp_path, change, options, cause):
    with pytest.raises(PetError, match=cause):
        run((clinic() if "scores" in options else unscored()).assign(**change), **options)
    assert not list(tmp_path.iterdir())


def test_rows_without_a_time_are_left_out_and_counted(run):
    rows = unscored(400)
    rows.loc[::4, "admitted"] = pd.NaT
    study = run(rows, split_by_time="admitted")
    assert study.scores()[["n_train", "n_test"]].max().tolist() == [225, 75]
    assert "Rows without a readable admitted are left out: 100." in analyse(study, "summary").attrs["answer"]
