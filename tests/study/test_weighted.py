"""Studies and models of an event by a horizon, and of rows with sampling weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import petcore
from petcore.analysis.sample_size import rows_to_develop
from petcore.analysis.updating import updated
from petcore.data.weights import base_rate, follow_up_of, training_weights
from petcore.errors import PetError
from petcore.learners.registry import BUILT_IN
from petcore.report.characteristics import overview
from petcore.report.contents import report
from petcore.report.exhibit import Selection
from petcore.report.weighting import risk_over_time
from tests.learners.made_up import dataset, followed, sampled

BY_A_YEAR = {"target": "died", "positive": "1", "follow_up": "days", "horizon": 365}


def cohort(n_rows=600, seed=0, stay=lambda rows: 500):
    """People leave after a time with the mean `stay`. The risk within a year is `risk`."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"x": random.normal(size=n_rows).round(2), "ward": random.choice(["a", "b"], n_rows)})
    deaths = np.ceil(random.exponential(365 / -np.log1p(-risk(rows))))
    ends = np.ceil(random.exponential(stay(rows), n_rows))
    return rows.assign(days=np.minimum(deaths, ends), died=(deaths <= ends).astype(int))


def risk(rows):
    return expit(rows["x"].to_numpy() - 0.8)


def loaded(rows, **choices):
    return petcore.load_dataset(rows, **BY_A_YEAR | choices)


def kaplan_meier(rows):
    days, died = rows["days"].to_numpy(), rows["died"].to_numpy() == 1
    return 1 - np.prod([1 - np.sum(died & (days == day)) / np.sum(days >= day) for day in set(days[days <= 365])])


@pytest.mark.parametrize("learner", BUILT_IN)
def test_every_learner_gives_the_risk_that_censoring_hides(learner):
    rows = cohort(1500)
    data = followed(dataset(rows["x"].round(), rows["died"]), rows["days"], rows["died"], 365)
    assert data.labels.mean() < kaplan_meier(rows) - 0.07
    assert petcore.fit(learner, data).predict(data).mean() == pytest.approx(kaplan_meier(rows), abs=0.03)


def test_the_regression_is_scikit_learns_with_the_same_weights():
    random = np.random.default_rng(0)
    values, weights = random.normal(size=(3000, 2)), random.uniform(1, 20, 3000)
    data = sampled(dataset(values, random.random(3000) < expit(values[:, 0] - weights / 10)), weights)
    theirs = LogisticRegression(C=np.inf, tol=1e-8).fit(data.values, data.labels, weights)
    assert_allclose(
        petcore.fit("LogisticRegression", data).predict(data), theirs.predict_proba(values)[:, 1], atol=1e-3
    )


def test_a_training_set_is_weighted_by_its_own_rows_alone():
    rows, other = cohort(), cohort(seed=1)
    changed, first = pd.concat([rows[:300], other[300:]]), np.arange(300)
    assert_allclose(training_weights(loaded(rows), first), training_weights(loaded(changed), first))
    assert base_rate(loaded(rows), first) == pytest.approx(kaplan_meier(rows[:300]))


def test_censoring_that_depends_on_a_feature_is_allowed_for():
    rows = cohort(6000, stay=lambda rows: np.where(rows["ward"] == "a", 200, 5000))
    data = loaded(rows)
    assert follow_up_of(data).depends_on == ("ward",)
    said = petcore.fit("LogisticRegression", data).predict(data)
    assert_allclose(pd.Series(said - risk(rows)).groupby(rows["ward"]).mean(), 0, atol=0.025)
    assert not any(follow_up_of(loaded(cohort(seed=seed))).depends_on for seed in range(10))


def test_censoring_that_depends_on_several_features_is_allowed_for():
    rows = cohort(9000, stay=lambda rows: np.where(rows["ward"] == "a", 400, 1200) * np.where(rows["x"] > 0, 0.5, 3))
    data = loaded(rows)
    assert set(follow_up_of(data).depends_on) == {"x", "ward"}
    misses = pd.Series(petcore.fit("LogisticRegression", data).predict(data) - risk(rows))
    assert_allclose(misses.groupby([rows["ward"], rows["x"] > 0]).mean(), 0, atol=0.025)


@pytest.mark.parametrize("horizon", [365, 1826])
def test_late_entry_that_leaves_a_risk_unknown_is_refused_by_name(horizon, tmp_path):
    random = np.random.default_rng(0)
    entry, deaths = random.uniform(0, 3650, 1500), random.exponential(3000, 1500)
    data = followed(dataset(entry, np.zeros(1500)), np.minimum(deaths, 3650 - entry), deaths < 3650 - entry, horizon)
    with pytest.raises(PetError, match="depends on 'x0'"):
        petcore.fit("C4.4", data)
    with pytest.raises(PetError, match="--ignore x0"):
        petcore.run_study([data], tmp_path / "study.petlab", learners=["C4.4"])


def test_the_shared_table_of_staggered_entry_is_refused(shared):
    path = shared / "data" / "faults" / "roles" / "staggered-entry.csv"
    for horizon in (365, 1826):
        with pytest.raises(PetError, match="depends on 'year'"):
            petcore.fit("C4.4", petcore.load_dataset(path, follow_up="followup_days", horizon=horizon))


def test_each_test_set_is_scored_as_validate_scores_it(tmp_path):
    rows, options = cohort(), {"learners": ["C4.4"], "repeats": 1, "jobs": 1}
    study = petcore.run_study([loaded(rows)], tmp_path / "study.petlab", folds=3, train_sizes=[50, 100], **options)
    name, study = study.plan.datasets[0], petcore.open_study(study.path)
    for size in (50, 100):
        stored, counts = study.scores().query("train_percent == @size"), study.counts(name, "C4.4", size)
        for fold, each in enumerate(study.held_out(name, "C4.4", size).values()):
            part = rows.iloc[each.rows]
            table = petcore.validate(part["died"], {"p": each.probabilities}, follow_up=part["days"], horizon=365)
            expected = table.query("score == 'p'").set_index("measure")["estimate"]
            assert_allclose(stored.iloc[fold][["mse", "auc"]].astype(float), expected[["mse", "auc"]])
            assert counts[fold].positives.sum() / len(part) == pytest.approx(kaplan_meier(part))


def test_sites_keep_their_weights_when_they_are_pooled(tmp_path):
    rows = cohort().assign(w=lambda rows: np.where(rows["ward"] == "a", 10, 50))
    data = loaded(rows, weights="w")
    options = {"learners": ["LogisticRegression"], "repeats": 1, "train_sizes": [100], "jobs": 1}
    study = petcore.run_study([data], tmp_path / "study.petlab", split_by_site="ward", **options)
    pooled = study.held_out_in_repeat(data.name, "LogisticRegression", 100, 1).counts()
    expected = sum(part["w"].sum() * kaplan_meier(part) for _, part in rows.groupby("ward")) / rows["w"].sum()
    assert pooled.positives.sum() / len(rows) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_shares": [30]}, "class shares cannot be combined"),
        ({"folds": 100}, "at most 60 folds"),
        ({"learners": [("near", KNeighborsClassifier())]}, "near cannot be run.*sample_weight"),
        ({"split_by_time": "entered"}, "test rows.*The latest that would do"),
    ],
)
def test_what_cannot_be_done_with_weights_is_refused(options, message, tmp_path):
    rows = cohort().assign(entered=lambda rows: (-rows["days"].clip(upper=400)).rank(method="first"))
    data = loaded(rows if "split_by_time" in options else rows.drop(columns="entered"), use=["x"])
    with pytest.raises(PetError, match=message):
        petcore.run_study([data], tmp_path / "study.petlab", **{"learners": ["C4.4"]} | options)


def test_a_pipeline_gets_the_weights_at_its_last_step(tmp_path):
    rows, own = cohort(3000), ("own", make_pipeline(StandardScaler(), LogisticRegression()))
    options = {"learners": [own], "folds": 2, "repeats": 1, "train_sizes": [100], "jobs": 1}
    study = petcore.run_study([loaded(rows)], tmp_path / "study.petlab", **options)
    said = study.predictions(study.plan.datasets[0], "own")["probability"]
    assert said.mean() == pytest.approx(kaplan_meier(rows), abs=0.02)


def test_a_saved_model_describes_all_its_rows_and_is_updated_with_weights(tmp_path):
    rows, new = cohort(2000), cohort(3000, seed=1)
    petcore.fit("LogisticRegression", loaded(rows)).save(tmp_path / "m.petmodel")
    model = petcore.load_model(tmp_path / "m.petmodel")
    assert (model.card.n_rows, model.profile.n_rows) == (2000, 2000)
    assert model.card.base_rate == pytest.approx(kaplan_meier(rows))
    assert updated(model, loaded(new)).predict(loaded(new)).mean() == pytest.approx(kaplan_meier(new), abs=0.01)
    rise = np.mean((risk(new) - risk(new)[::-1]) ** 2)
    found = model.importance(loaded(new)).iloc[0]
    assert found["feature"] == "x"
    assert found["low"] < rise < found["high"]


def test_a_case_control_sample_gives_the_populations_risks_and_explanations():
    random = np.random.default_rng(0)
    x = random.normal(size=100_000)
    ill = random.random(len(x)) < expit(1.2 * x - 5)
    rows = pd.DataFrame({"x": x.round(3), "ill": ill.astype(int)})
    sample = pd.concat([rows[ill][:500], rows[~ill][:500]]).sample(frac=1, random_state=0)
    data = petcore.load_dataset(sample, target="ill", positive="1", prevalence=ill.mean())
    model = petcore.fit("LogisticRegression", data)
    assert_allclose(model.predict(pd.DataFrame({"x": [0.0, 1, 2]})), expit(1.2 * np.arange(3) - 5), rtol=0.2)
    assert model.explain(data.take([0]))["base"].item() == pytest.approx(ill.mean(), rel=0.1)


def test_censoring_raises_the_rows_that_a_model_needs():
    whole, cut = (rows_to_develop(loaded(cohort(3000, stay=lambda _, stay=stay: stay))) for stay in (9000, 300))
    assert 1.3 < cut.fewest / whole.fewest < 3


def test_the_report_gives_the_censored_rows_and_the_weighting(tmp_path):
    rows, test = cohort(), cohort(400, seed=1)
    options = {"learners": ["LogisticRegression"], "repeats": 1, "train_sizes": [100], "jobs": 1}
    study = petcore.run_study([loaded(rows)], tmp_path / "study.petlab", test=loaded(test), **options)
    text = repr(report(study, Selection()))
    n_censored = [np.sum((each["died"] == 0) & (each["days"] <= 365)) for each in (rows, test)]
    assert "Censored by the horizon', '{}', '{}'".format(*n_censored) in text
    assert f"a risk of {kaplan_meier(test):.1%}, allowing for censoring" in text
    assert "reverse Kaplan–Meier" in text


def test_the_curve_for_choosing_a_horizon_is_kaplan_and_meiers():
    exhibit = risk_over_time(follow_up_of(loaded(rows := cohort())), "death", "days")
    assert f"{kaplan_meier(rows):.1%}" in overview(loaded(rows)).answer[0]
    at_a_year = exhibit.table.frame.set_index("time").loc[365]
    assert at_a_year.tolist() == pytest.approx([kaplan_meier(rows), np.sum(rows["days"] > 365)])
    assert exhibit.answer[0].endswith("The latest horizon that can be used is 1,120.")
    with pytest.raises(PetError, match="latest that would do is 1120"):
        loaded(rows, horizon=1500)
