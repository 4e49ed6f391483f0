"""Sweeps of a setting and of the class share, from the rows that they train on to what their topics say."""

import re
from dataclasses import replace

import numpy as np
import pytest

from petcore import PetError, analyse, fit, load_dataset, run_study, score
from petcore.learners.builtin import ensembles
from petcore.report.exhibit import Selection
from petcore.report.topics.registry import show
from tests.clinic import unscored


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new.petlab"


@pytest.mark.parametrize("learner", ["baggedC4.4", "RDTF", "PETForest"])
def test_a_sweep_grows_each_tree_once_and_gives_the_bits_of_each_variant_alone(out, monkeypatch, learner):
    options, grown, grow = {"train_sizes": 50, "repeats": 1, "jobs": 1}, [], ensembles.grow
    monkeypatch.setattr(ensembles, "grow", lambda *given: grown.append(len(given[3])) or grow(*given))
    swept = run_study("liver", out, learners=f"{learner}[trees=25|1|6]", **options)
    assert sum(grown) == 25
    for trees in (1, 6, 25):
        name = f"{learner}[trees={trees}]"
        alone = run_study("liver", out.with_stem(str(trees)), learners=name, **options)
        assert swept.predictions("liver", name).equals(alone.predictions("liver", name))


@pytest.mark.parametrize(
    ("learners", "cause"), [("RDTF[trees=1|]", "whole number"), ("RDTF[tres=1|2]", "no setting 'tres'")]
)
def test_a_bad_sweep_is_named(out, learners, cause):
    with pytest.raises(PetError, match=cause):
        run_study("liver", out, learners=learners)


def test_one_model_cannot_be_a_sweep():
    with pytest.raises(PetError, match="Choose one value of trees"):
        fit("RDTF[trees=1|5]", load_dataset("liver"))


@pytest.mark.parametrize("design", [{}, {"split_by_time": "admitted"}], ids=["splits", "rows"])
def test_the_sweep_says_where_the_gain_ends(out, design):
    learners = "RDTF[trees=1|3|30|100],C4.4[depth=1|2],C4.4"
    study = run_study(unscored(1200), out, learners=learners, train_sizes=80, repeats=30, **design)
    table = analyse(study, "sweep")
    trees = table.query("setting == 'trees'")
    means = study.scores().groupby("learner")["mse"].mean()
    assert list(trees["value"]) == [1, 3, 30, 100]
    assert list(trees["mean"]) == pytest.approx(list(means[trees["learner"]]))
    assert list(trees["clearly_behind"][[trees.index[0], trees.index[-1]]]) == [True, False]
    assert (table["low"] <= table["mean"]).all() and (table["mean"] <= table["high"]).all()
    assert re.search("The gain all but ends at 30,|trees = 30. The gain ends there", table.attrs["answer"])
    depth, by_trees = show(study, "sweep", Selection())[1].chart.panels
    assert list(depth.x.ticks.values()) == ["1", "2", "no limit"]
    assert list(by_trees.marks[0].x) == pytest.approx(np.log10([1, 3, 30, 100]))


def test_a_sweep_that_stops_too_soon_says_so(out):
    study = run_study("spam", out, learners="RDTF[trees=1|4]", train_sizes=80, repeats=10)
    assert "The gain has not ended" in analyse(study, "sweep").attrs["answer"]


@pytest.mark.parametrize(
    "design",
    [{}, {"folds": 3}, {"split_by_site": "hospital"}, {"test": unscored(200, seed=1)}],
    ids=lambda d: str([*d]),
)
def test_class_shares_train_on_sets_of_one_size_and_test_on_the_same_rows(out, design):
    data = replace(load_dataset(unscored(), target="died"), groups=np.arange(600) // 2)
    study = run_study(data, out, learners="C4.4", class_shares="10,0.7%,70", train_sizes=30, repeats=2, **design)
    natural = study.split("data", 30.0, repeat=2)
    for share in (0.7, 10.0, 70.0):
        rows = study.under(class_share=share).split("data", 30.0, repeat=2)
        assert len(set(rows.train)) == len(natural.train) and list(rows.test) == list(natural.test)
        assert data.labels[rows.train].sum() == pytest.approx(len(rows.train) * share / 100, abs=0.5)
        assert "test" in design or set(data.groups[rows.train]).isdisjoint(data.groups[rows.test])
    assert list(study.scores()["class_share"].fillna(0).unique()) == [0, 0.7, 10, 70]
    assert len(analyse(study, "class-share")) == 3 * 3


def test_probabilities_are_corrected_to_the_natural_share_and_the_harm_of_not_doing_so_is_shown(out):
    data = load_dataset(unscored(3000).drop(columns="admitted"), target="died")
    study = run_study(data, out, learners="LogisticRegression", class_shares=85, train_sizes=30, repeats=3)
    view, errors, excess = study.under(class_share=85.0), [], []
    for repeat in (1, 2, 3):
        model, predictions = view.refit("data", "LogisticRegression", 30.0, repeat)
        test = data.take(predictions.rows)
        excess.append(np.mean([predictions.probabilities, model.predict(test)], axis=1) - test.labels.mean())
        errors.append(score(test.labels, model.predict(test))["mse"])
    corrected, uncorrected = np.mean(excess, axis=0)
    assert abs(corrected) < 0.04 and uncorrected > 0.2
    brier = analyse(study, "class-share").query("metric == 'mse'").iloc[0]
    assert brier["uncorrected"] == pytest.approx(np.mean(errors), abs=1e-6)
    assert brier["uncorrected"] > brier["mean"] + 0.05
    assert brier["gain"] == pytest.approx(study.fits()["mse"].mean() - view.fits()["mse"].mean())


def test_a_share_that_helps_is_named_with_its_metric(out):
    """With 2% positives, a natural training set of 100 rows has two to learn from."""
    rows = unscored(20_000).drop(columns="admitted")
    rare = rows[(rows["died"] == "no") | (rows.index % 35 == 0)]
    study = run_study(rare, out, learners="C4.4", class_shares=[50], train_sizes="0.8%", test=rare[::2], repeats=5)
    table = analyse(study, "class-share")
    assert table.set_index("metric")["verdict"]["auc"] == "better"
    assert "Another share beats the natural share" in table.attrs["answer"]
    assert "The AUC is clearly better with 50% positives" in table.attrs["answer"]


def test_a_share_that_the_table_cannot_supply_is_said_so_and_left_out(out):
    with pytest.warns(UserWarning, match="cannot supply 50% positives from a training size of 20% up.*of 7.5% would"):
        study = run_study("hypothyroid", out, learners="C4.4", class_shares="10,50", train_sizes=20, repeats=2)
    assert (set(study.scores()["class_share"].dropna()), study.n_finished) == ({10}, study.n_fits)
    assert "hypothyroid cannot supply 50% positives" in analyse(study, "class-share").attrs["answer"]


def test_without_a_size_the_largest_that_supplies_every_share_is_taken_and_old_fits_stay(out):
    before = run_study("hepatitis", out, learners="C4.4", repeats=2).scores()
    study = run_study([], out, class_shares="10,50")
    assert study.designs == ("random", "random 20%")
    assert study.under("random 20%").plan.train_percents == (30,)  # 26 positives are left, and 40% would need 31
    assert study.scores().query("design == 'random'").equals(before)
    assert set(analyse(study, "class-share")["class_share"]) == {10, 50}
