"""Studies of several classes, held against scikit-learn's metrics."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics

import petcore
from petcore import PetError
from petcore.analysis.classes import AllClasses
from petcore.data.classes import table_for, with_classes
from petcore.data.dataset import SideColumn
from petcore.data.schema import Feature
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.evaluation.ranking import AUC
from petcore.models.score_file import score_rows
from petcore.report.contents import report
from petcore.report.exhibit import Selection
from petcore.report.export.html import to_html
from petcore.report.model import new_rows
from petcore.report.topics.registry import TOPICS, show
from tests.learners.made_up import dataset, three_classes

LEARNERS = ["LogisticRegression", "C4.4"]
CLASSES = ["high", "low", "mid"]  # as scikit-learn wants them
COLUMNS = [f"probability_{label}" for label in CLASSES]


def frame(n_rows, seed=0):
    data = three_classes(n_rows, seed, gaps=0)
    columns = {"a": data.values[:, 0].round(2), "b": data.values[:, 1].round(2)}
    columns["site"] = np.array(list("pqrs"))[data.values[:, 3].astype(int)]
    return pd.DataFrame(columns | {"grade": np.array(data.schema.classes)[data.classes.astype(int)]})


def load(table, **choices):
    return petcore.load_dataset(table, target="grade", all_classes=True, name="grades", **choices)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """On folds, by site, and on a test table."""
    folder = tmp_path_factory.mktemp("classes")
    frame(200, seed=1).to_csv(folder / "new.csv", index=False)
    designs = {"folds": 4, "split_by_site": "site", "test": folder / "new.csv"}
    options = {"learners": LEARNERS, "train_sizes": [50, 100], "repeats": 2, "out": folder / "s.petlab"}
    return petcore.run_study(load(frame(240)), **designs, **options)


def test_each_fits_scores_are_over_all_classes(study):
    scores = study.scores().query("learner == 'C4.4' and train_percent == 100 and design == '4 folds'")
    found = study.predictions("grades", "C4.4", "4 folds").groupby(["repeat", "fold"])
    for (_, fit), (_, rows) in zip(scores.iterrows(), found, strict=True):
        y, p = rows.label, rows[COLUMNS]
        assert fit.mse == pytest.approx(metrics.brier_score_loss(y, p))
        assert fit.cross_entropy == pytest.approx(metrics.log_loss(y, p) / np.log(2))
        assert fit.auc == pytest.approx(metrics.roc_auc_score(y, p, multi_class="ovr", average="weighted"))


def test_a_test_table_gets_students_interval_of_each_rows_loss(study):
    rows = study.predictions("grades", "LogisticRegression").query("repeat == 1")
    truth = pd.get_dummies(rows.label)[CLASSES].to_numpy()
    table = petcore.analyse(study, "validation").set_index("learner").loc["LogisticRegression"]
    p = rows[COLUMNS].to_numpy()
    for name, losses in (("mse", np.square(p - truth).sum(axis=1)), ("log_loss", -np.log(p[truth]))):
        expected = losses.mean(), *stats.ttest_1samp(losses, 0).confidence_interval()
        assert_allclose(table[[name, f"{name}_low", f"{name}_high"]].to_numpy(float), expected, rtol=1e-6)
    matrix = petcore.analyse(study, "confusion", learner="LogisticRegression").set_index("class").loc[CLASSES]
    expected = metrics.confusion_matrix(rows.label, np.array(CLASSES)[p.argmax(axis=1)])
    assert_array_equal(matrix[[f"likeliest_{label}" for label in CLASSES]], expected)
    assert_allclose(matrix.auc, metrics.roc_auc_score(truth, p, average=None))


def test_sites_are_pooled_over_all_classes(study):
    rows = study.predictions("grades", "C4.4", study.designs[1]).query("repeat == 1")
    found = petcore.analyse(study, "results", design=study.designs[1]).set_index("learner").mse["C4.4"]
    assert found == pytest.approx(metrics.brier_score_loss(rows.label, rows[COLUMNS]))


def test_a_view_of_one_class_has_its_probabilities_and_so_has_a_refit(study):
    rows = study.predictions("grades", "C4.4", "4 folds").query("repeat == 1").sort_values("row")
    for label in CLASSES:
        misses = petcore.analyse(study, "held-out", design="4 folds", learner="C4.4", positive=label).sort_values("row")
        assert_array_equal(misses.probability, rows[f"probability_{label}"])
        assert_array_equal(misses.outcome == label, rows.label == label)
        _, again = study.under("4 folds").for_class(label).refit("grades", "C4.4", 100.0)
        assert_allclose(again.probabilities, rows.query("fold == 1")[f"probability_{label}"], atol=1e-12)
    with pytest.raises(PetError, match="is about one class"):
        petcore.analyse(study, "roc")
    with pytest.raises(PetError, match="about all the classes together"):
        petcore.analyse(study, "summary", positive="low")


@pytest.mark.parametrize("design", range(3))
def test_every_view_says_whether_it_is_of_one_class_or_of_all(study, design):
    for name, topic in TOPICS.items():
        _, exhibit = show(study, name, Selection(design=study.designs[design], positive="mid"))
        if topic.step in ("Compare", "Validate") and exhibit.table:
            assert ("grade = mid, against the rest" if topic.by_class else "3 classes of grade") in exhibit.title
    summary = show(study, "summary", Selection(design=study.designs[design]))[1]
    assert summary.verdicts["Which model"].leader == "LogisticRegression"
    assert "Benefit" not in summary.leads and "summed over the classes" in " ".join(summary.answer)


def test_the_report_has_every_class_and_no_events(study):
    text = to_html(report(study, Selection())).decode()
    assert "had 3 classes" in text and "Confusion matrix of LogisticRegression in external validation" in text
    assert all(f"Odds ratios for {label} against the rest" in text for label in CLASSES)
    assert "With the event" not in text and "was binary" not in text


def test_a_saved_model_is_judged_on_new_rows_over_all_classes():
    model, rows = petcore.fit("LogisticRegression", load(frame(240))), frame(100, seed=2)
    scored = score_rows(model, model.read(rows))
    brier = metrics.brier_score_loss(rows.grade, scored.probabilities[:, np.argsort(model.classes)])
    assert f"over the classes, is {brier:.4f}" in " ".join(new_rows.validation(scored).answer)
    listed = new_rows.likeliest_rows(scored)[1]["probability_mid"]
    assert_array_equal(listed.numbers, model.predict(rows)[:, model.classes.index("mid")])


def test_a_class_that_is_told_apart_perfectly_leaves_the_mean_auc_a_narrow_interval():
    codes, random = np.arange(150) % 3, np.random.default_rng(0)
    given = np.eye(3)[codes] + random.random((150, 3)) * [0.1, 1.2, 1.2]
    given[codes == 0, 0] = 100
    data = with_classes(petcore.load_dataset("liver").take(np.arange(150)), codes, "abc")
    evidence = AllClasses.of(data, "model", given / given.sum(axis=1, keepdims=True))
    others = [evidence.of_class(label).estimate(AUC, "model").low for label in "bc"]
    assert evidence.estimate(AUC, "model").low == pytest.approx(np.mean([0.025 ** (1 / 50), *others]))


@pytest.mark.parametrize("design", [RandomSplit(), Folds(5)])
@pytest.mark.parametrize("groups", [None, np.arange(100) // 2])
def test_splits_are_stratified_by_every_class_whichever_is_shown(design, groups):
    codes = np.repeat([0, 1, 2, 3], [20, 50, 20, 10])
    data = with_classes(dataset(np.arange(100), codes == 0, groups=groups), codes, "abcd")
    size = 80 if design.n_folds == 1 else 100
    for repeat in range(1, 4):
        test = design.split(data, 0, repeat, 1, size).test
        assert_allclose(np.bincount(codes[test]), [4, 10, 4, 2], atol=0 if groups is None else 2)
        assert_array_equal(design.split(table_for(data, "d"), 0, repeat, 1, size).test, test)


def test_a_class_of_one_row_keeps_its_column_and_stops_nothing(tmp_path):
    table = frame(120)
    table.loc[0, "grade"] = "odd"
    study = petcore.run_study(
        load(table), learners=LEARNERS, folds=3, repeats=2, train_sizes=[100], out=tmp_path / "s.petlab"
    )
    found = study.predictions("grades", "C4.4")
    assert (
        not study.failures() and (found.probability_odd > 0).all() and np.isfinite(study.scores().cross_entropy).all()
    )
    assert petcore.analyse(study, "summary").attrs["verdicts"]["Which model"].leader == "LogisticRegression"
    assert "In no row is odd the likeliest" in petcore.analyse(study, "confusion").attrs["answer"]
    assert b"odd" in to_html(report(study, Selection()))


def test_weights_count_in_the_scores(tmp_path):
    data, weights = load(frame(150)), np.arange(150) % 3 + 1.0
    data = replace(data, extras=(*data.extras, SideColumn(Feature("w", "numeric"), weights, "weight")))
    study = petcore.run_study(data, learners=LEARNERS[:1], repeats=1, train_sizes=[60], out=tmp_path / "s.petlab")
    rows = study.predictions("grades", LEARNERS[0])
    expected = metrics.brier_score_loss(rows.label, rows[COLUMNS], sample_weight=weights[rows.row])
    assert study.scores().mse[0] == pytest.approx(expected)
    assert petcore.analyse(study, "validation").mse[0] == pytest.approx(expected)


@pytest.mark.parametrize("option", [{"class_shares": [30]}, {"scores": ["p"]}])
def test_what_needs_two_classes_is_refused(tmp_path, option):
    data = load(frame(100).assign(p=np.linspace(0, 1, 100) ** 2 % 0.37), use=["p"])
    with pytest.raises(PetError, match="needs a yes/no outcome, and grade has 3 classes"):
        petcore.run_study(data, learners=LEARNERS, out=tmp_path / "s.petlab", **option)
