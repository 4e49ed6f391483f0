import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import petcore
from petcore.learners.variants import outside_variant
from petcore.models.fitting import train
from petcore.sklearn import PETClassifier
from tests.learners.made_up import dataset, mixed, training_on

DATA = mixed(200)


class Broken(ClassifierMixin, BaseEstimator):
    def __init__(self, says=2.0, secret="hunter2"):
        self.says, self.secret = says, secret

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.full((len(X), 2), self.says)


def run(path, learners, **options):
    return petcore.run_study(DATA, path, learners=learners, **{"train_sizes": [50], "repeats": 2} | options)


def predictions(estimator, data=DATA):
    return train(outside_variant("mine", estimator), training_on(data)).predict(data)


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=5),
        HistGradientBoostingClassifier(max_iter=5),
        make_pipeline(StandardScaler(), "passthrough", LogisticRegression()),
        GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {"logisticregression__tol": [1e-4]}, cv=2),
        PETClassifier("PETForest", trees=5),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_classifier_copes_with_categories_and_gaps(estimator):
    assert petcore.score(DATA.labels, predictions(estimator))["auc"] > 0.75
    assert not hasattr(estimator, "classes_")  # a copy was fitted


def test_a_pipeline_with_its_own_imputer_gets_the_gaps():
    data = dataset(DATA.values[:, :2], DATA.labels)
    pipeline = make_pipeline(StandardScaler(), SimpleImputer(strategy="constant", fill_value=3), GaussianNB())
    ours, values = predictions(pipeline, data), data.values.astype(float)
    assert_allclose(ours, pipeline.fit(values, data.labels).predict_proba(values)[:, 1])


def test_a_pipeline_with_its_own_encoder_gets_named_columns_and_categories():
    encoder = OneHotEncoder(categories=[["c1"]], handle_unknown="ignore", sparse_output=False)
    pipeline = make_pipeline(make_column_transformer((encoder, ["x2"])), DecisionTreeClassifier())
    expected = pd.Series(DATA.labels).groupby(DATA.values[:, 2] == 1).transform("mean")
    assert_allclose(predictions(pipeline), expected)


def test_a_study_is_the_same_on_any_number_of_threads(tmp_path):
    learners = [("extra", ExtraTreesClassifier(4)), "RandomForest[trees=4]", "GradientBoosting[trees=4]"]
    learners += ["LogisticRegression", "PETForest[trees=4]"]
    one, three = (run(tmp_path / f"{jobs}.petlab", learners, jobs=jobs).scores() for jobs in (1, 3))
    assert len(one) == 10
    pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_a_study_keeps_the_scores_and_nothing_of_the_object(tmp_path):
    path = tmp_path / "s.petlab"
    run(path, {"mine": Broken(says=0.5)})
    assert petcore.open_study(path).scores().mse.tolist() == [0.25, 0.25]
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT name FROM learners").fetchall() == [("mine",)]
    assert not any(trace in path.read_bytes() for trace in (b"Broken", b"hunter2", b"test_outside"))


@pytest.mark.filterwarnings("ignore:.*'?bayes'?")
def test_a_study_is_continued_without_the_object_and_then_with_it(tmp_path):
    path = tmp_path / "s.petlab"
    run(path, ["C4.4", ("bayes", GaussianNB())])
    assert run(path, None, repeats=3).scores().learner.value_counts().to_dict() == {"C4.4": 3, "bayes": 2}
    with pytest.raises(petcore.PetError, match="another classifier named 'bayes'"):
        run(path, {"bayes": GaussianNB(var_smoothing=0.1)})
    at_once = run(tmp_path / "whole.petlab", ["C4.4", ("bayes", GaussianNB())], repeats=3)
    pd.testing.assert_frame_equal(run(path, {"bayes": GaussianNB()}).scores(), at_once.scores())


@pytest.mark.parametrize("says", [2.0, np.nan])
def test_a_broken_classifier_fails_alone(tmp_path, says):
    with pytest.warns(UserWarning, match="2 fits failed.*mine"):
        study = run(tmp_path / "s.petlab", [("mine", Broken(says)), "C4.4"])
    assert study.scores().learner.tolist() == ["C4.4"] * 2


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (GaussianNB(), "A learner is a name, or a pair"),
        (("randomforest", GaussianNB()), "name of a built-in learner"),
        (("mine", GaussianNB), "classifier object"),
        (("mine", LinearSVC()), "has predict_proba"),
    ],
)
def test_what_cannot_join_is_refused_before_a_file_is_made(tmp_path, learner, message):
    with pytest.raises(petcore.PetError, match=message):
        run(tmp_path / "s.petlab", [learner])
    assert not list(tmp_path.iterdir())
