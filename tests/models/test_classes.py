"""Models of several classes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import brier_score_loss

import petcore
from petcore import PetError
from petcore.cli import main
from petcore.data.classes import table_for, with_classes
from petcore.learners.registry import BUILT_IN
from petcore.report.model.card import card
from tests.learners.made_up import dataset, three_classes


@pytest.fixture(scope="module")
def model():
    return petcore.fit("LogisticRegression", three_classes(300))


def write(path, data):
    frame = pd.DataFrame({"a": data.values[:, 0].round(2), "b": data.values[:, 1].round(2)})
    frame.assign(grade=np.array(data.schema.classes)[data.classes.astype(int)]).to_csv(path, index=False)
    return str(path)


def test_it_is_each_class_against_the_rest_normalised(model):
    train, test = three_classes(300), three_classes(50, seed=1)
    tables = (dataset(train.values, train.classes == code, [0, 0, 3, 5]) for code in range(3))
    alone = np.column_stack([petcore.fit("LogisticRegression", table).predict(test) for table in tables])
    assert model.classes == ("low", "mid", "high")
    assert_allclose(model.predict(test), alone / alone.sum(axis=1, keepdims=True), atol=1e-9)


@pytest.mark.parametrize("learner", [*BUILT_IN, "C4.4[recalibrate=isotonic]"])
def test_a_class_with_one_row_or_none_keeps_its_column(learner):
    codes = np.append(np.arange(39) % 2, 3)
    data = with_classes(dataset(codes + np.arange(40) / 100, codes == 0), codes, "abcd")
    probabilities = petcore.fit(learner, data).predict(data)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_allclose(probabilities[:, 3], 3 * probabilities[:, 2])  # 1.5 rows to 0.5
    assert probabilities[:, 2].min() > 0.005 and probabilities[codes == 0, 0].mean() > 0.7


def test_the_class_that_is_shown_first_changes_nothing():
    data = three_classes(80)
    first, second = (petcore.fit("RDTF", table_for(data, label)).predict(data) for label in ("low", "high"))
    assert_array_equal(first, second)


def test_an_explanation_takes_a_class(model):
    rows = three_classes(5, seed=1)
    for place, label in enumerate(model.classes):
        assert_allclose(model.explain(rows, positive=label).sum(axis=1), model.predict(rows)[:, place])
    with pytest.raises(PetError, match="Name the class to explain"):
        model.explain(rows)


def test_importance_is_over_all_classes(model):
    from petcore.models.importance import measure_importance

    rows = three_classes(200, seed=1)
    found = measure_importance(model.predictor, rows)
    assert found.mse == pytest.approx(brier_score_loss(rows.classes.astype(int), model.predict(rows)))
    assert model.importance(rows).feature[0] == "x0"


def test_a_threshold_is_refused(model):
    with pytest.raises(PetError, match="needs a yes/no outcome"):
        replace(model, threshold=0.3)


def test_the_commands_train_score_explain_and_update(tmp_path):
    train, new = write(tmp_path / "a.csv", three_classes(300)), write(tmp_path / "b.csv", three_classes(400, seed=1))
    saved, again, out = (str(tmp_path / name) for name in ("a.petmodel", "b.petmodel", "out.csv"))
    assert not main(["train", train, "--target", "grade", "--all-classes", "--learner", "C4.4", "--out", saved])
    assert not main(["update", saved, new, "--out", again])
    rows, models = pd.read_csv(new), [petcore.load_model(path) for path in (saved, again)]
    before, after = (brier_score_loss(rows.grade, each.predict(rows)[:, np.argsort(each.classes)]) for each in models)
    assert after < before
    assert "grade = " in card(models[1]).answer[1] and "each of the 3 classes of grade" in card(models[1]).title

    for more in ([], ["--positive", "mid"]):
        assert not main(["predict", again, new, "--out", out, "--explain", "--overwrite", *more])
        scored = pd.read_csv(out)
        columns = scored[[f"probability_{label}" for label in models[1].classes]]
        assert_allclose(columns, models[1].predict(rows))
        assert_array_equal("probability_" + scored.likeliest, columns.idxmax(axis=1))
        assert_array_equal(scored.explained, "mid" if more else scored.likeliest)
        explained = [row[f"probability_{row.explained}"] for _, row in scored.iterrows()]
        assert_allclose(scored.base + scored.from_a + scored.from_b, explained)
