import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import petcore
from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.settings import SETTINGS
from petcore.sklearn import PETClassifier

OURS = ("ShrunkTree", "CalibratedCFT", "PETForest")


@pytest.fixture(scope="module")
def patients():
    """Categories, text, booleans, dates, durations and numbers, most with gaps. The rarer class sorts first."""
    random, n = np.random.default_rng(0), 300
    X = pd.DataFrame(
        {
            "ward": pd.Categorical(random.choice(["west", "east", None], n), ["west", "north", "east"]),
            "diet": random.choice(["plain", "rich", "lean", None], n),
            "smokes": random.random(n) < 0.4,
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 90, n), "D"),
            "stay": pd.to_timedelta(random.integers(0, 50, n), "h"),
            "age": pd.array(random.integers(20, 90, n), "Int64"),
            "dose": random.normal(size=n),
        }
    )
    risk = X.dose + X.smokes + (X.ward == "west") + (X.diet == "rich") + (X.seen.dt.month == 2) + random.normal(size=n)
    X.loc[::9, "age"], X.loc[::11, "dose"], X.loc[::13, "seen"] = None, None, None
    return X, pd.Series(np.where(risk > 2, "ill", "well"))


def excused(estimator):
    reason = "a row's copies are held out together, and repeated rows one by one"
    return {} if estimator.learner != "PETForest" else {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [PETClassifier("PETForest", trees=6), PETClassifier("ShrunkTree"), PETClassifier("CalibratedCFT")],
    expected_failed_checks=excused,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:.*shifted")
def test_whole_weights_are_counts_and_others_have_no_scale(patients):
    (X, y), counts = patients, np.random.default_rng(0).integers(0, 4, 300)

    def said(*arguments):
        return PETClassifier("C4.4").fit(*arguments).predict_proba(X)

    rows = np.repeat(np.arange(300), counts)
    assert_allclose(said(X, y, counts), said(X.iloc[rows], y.iloc[rows]))
    assert_allclose(said(X, y, counts / 8), said(X, y, counts * 8192))
    assert said(X, y, np.where(y == "ill", 2.5, 0.5))[:, 0].mean() > said(X, y)[:, 0].mean() + 0.03


def test_every_setting_is_a_parameter():
    assert set(PETClassifier().get_params()) == {"learner", "random_state", *SETTINGS}


@pytest.mark.parametrize("learner", [*PAPER_LEARNERS, *OURS, "RDTF[recalibrate=sigmoid]"])
@pytest.mark.parametrize("positive", ["ill", "well"])
def test_same_probabilities_as_fit(patients, learner, positive):
    X, y = patients
    data = petcore.load_dataset(X.assign(y=y), target="y", positive=positive)
    expected = petcore.fit(learner, data.take(range(200)), seed=7).predict(data.take(range(200, 300)))
    model = PETClassifier(learner, random_state=7).fit(X[:200], y[:200])
    assert_allclose(model.predict_proba(X[200:])[:, list(model.classes_).index(positive)], expected, atol=1e-9)


def test_an_array_with_gaps_gives_the_same_as_fit():
    data = petcore.load_dataset("breast-wisc")
    assert np.isnan(data.values).any()
    model = PETClassifier().fit(data.values, data.labels)
    assert_array_equal(model.predict_proba(data.values)[:, 1], petcore.fit("PETBlend", data).predict(data))


def test_keywords_override_settings_in_the_name(patients):
    X, y = patients
    by_keyword = PETClassifier("RDTF[trees=9;depth=2]", trees=np.int64(3)).fit(X, y)
    assert_array_equal(by_keyword.predict_proba(X), PETClassifier("RDTF[trees=3;depth=2]").fit(X, y).predict_proba(X))


def test_categories_are_matched_by_value_and_new_ones_are_average(patients):
    X, y = patients
    model = PETClassifier("PETForest", trees=10).fit(X, y)
    recoded = X.assign(ward=X.ward.astype("str"), diet=pd.Categorical(X.diet, ["rich", "plain", "lean"]))
    recoded = recoded.astype({"smokes": "boolean", "age": object, "dose": object})
    assert_array_equal(model.predict_proba(recoded), model.predict_proba(X))
    tree = PETClassifier("C4.4").fit(X, y)  # a tree divides a row with a gap among the branches
    with pytest.warns(UserWarning, match="Column 'diet'"):
        assert_array_equal(tree.predict_proba(X.assign(diet="raw")), tree.predict_proba(X.assign(diet=None)))
        assert not np.array_equal(model.predict_proba(X.assign(diet="raw")), model.predict_proba(X))


def test_a_row_of_gaps_gets_the_base_rate(patients):
    X, y = patients
    X = X.assign(empty=None, born=datetime.date(1980, 1, 1))
    blank = pd.DataFrame([dict.fromkeys(X)])
    assert PETClassifier("FullC4.5").fit(X, y).predict_proba(blank)[0, 0] == pytest.approx((y == "ill").mean())


def test_cross_val_score_matches_fitting_each_fold(patients):
    X, y = patients
    data, folds = petcore.load_dataset(X.assign(y=y), target="y"), list(StratifiedKFold(3).split(X, y))
    scores = cross_val_score(PETClassifier("ShrunkTree"), X, y, cv=folds, scoring="roc_auc")
    for score, (train, test) in zip(scores, folds, strict=True):
        probabilities = petcore.fit("ShrunkTree", data.take(train)).predict(data.take(test))
        assert score == pytest.approx(petcore.score(data.labels[test], probabilities.round(12))["auc"], abs=1e-3)


def test_grid_search_over_a_pipeline_and_pickle(patients):
    X, y = patients
    scale = make_column_transformer((StandardScaler(), ["dose"]), remainder="passthrough").set_output(
        transform="pandas"
    )
    pipeline = make_pipeline(scale, PETClassifier("ShrunkTree"))
    grid = {"petclassifier__shrinkage": [0, 30, 1e6]}
    search = GridSearchCV(pipeline, grid, scoring="neg_brier_score", cv=3, error_score="raise").fit(X, y == "ill")
    named = [PETClassifier(f"ShrunkTree[shrinkage={value}]") for value in grid["petclassifier__shrinkage"]]
    unscaled = [cross_val_score(model, X, y == "ill", scoring="neg_brier_score", cv=3).mean() for model in named]
    assert len(set(unscaled)) == 3
    assert_allclose(search.cv_results_["mean_test_score"], unscaled)
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))


def test_random_state(patients):
    X, y = patients
    model = PETClassifier("RDTF", random_state=np.random.RandomState(1))
    first, again = (clone(model).fit(X, y).predict_proba(X) for _ in range(2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, model.set_params(random_state=None).fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": "PETForrest"}, "Did you mean 'PETForest'"),
        ({"learner": "C4.4", "trees": 5}, "has no setting 'trees'"),
        ({"learner": "PETForest", "trees": 2.5}, "trees must be a whole number"),
    ],
)
def test_bad_settings_are_named(patients, settings, message):
    with pytest.raises(ValueError, match=message):
        PETClassifier(**settings).fit(*patients)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(dose="high"), "'dose' must hold numbers"),
        (lambda X: X.assign(dose=X.seen), "'dose' must hold numbers"),
        (lambda X: X.assign(seen=3), "'seen' must hold dates"),
        (lambda X: X.assign(dose=np.inf), "must be finite"),
        (lambda X: X.drop(columns="age"), "missing:\n- age"),
        (lambda X: X.iloc[:, ::-1], "same order"),
    ],
)
def test_bad_new_rows_are_named(patients, change, message):
    X, y = patients
    with pytest.raises(ValueError, match=message):
        PETClassifier("C4.4").fit(X, y).predict(change(X))


def test_a_missing_outcome_is_refused(patients):
    X, y = patients
    with pytest.raises(ValueError, match="outcome is missing"):
        PETClassifier().fit(X, y.mask(y.index == 3))


def test_a_large_common_part_costs_no_accuracy():
    z = np.random.default_rng(0).normal(size=(400, 1))
    X, y = 1.7e9 + 10 * z, z[:, 0] > 0
    assert PETClassifier("C4.4").fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.97
