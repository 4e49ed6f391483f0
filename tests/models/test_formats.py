"""Models of every format open, and give the probabilities that they gave when they were saved.

`python -m tests.models.test_formats` writes those of the present format that are missing. The rest never change.
"""

import json
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from petcore import fit, load_model
from petcore.analysis.updating import updated
from petcore.models.importance import measure_importance
from petcore.models.model_file import FORMAT
from petcore.models.record_types import RECORD_TYPES
from petcore.report.model.card import card
from tests.learners.made_up import mixed, three_classes

FIXTURES = Path(__file__).parent / "fixtures"
LEARNERS = {  # between them they hold every type of record
    "blend": "PETBlend",
    "boosting": "GradientBoosting[trees=3;recalibrate=sigmoid]",
    "regression": "LogisticRegression",
    "tree": "CFT.LC.UP[recalibrate=isotonic]",
}


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_it_opens_and_predicts_as_it_did(number, name):
    rows = pd.read_csv(FIXTURES / f"format-{number}" / "rows.csv")
    model = load_model(FIXTURES / f"format-{number}" / f"{name}.petmodel")
    # Another processor's exp and log may differ in the last bit.
    np.testing.assert_allclose(model.predict(rows), rows[name], rtol=1e-9)
    assert (model.name, model.threshold) == (LEARNERS[name], 0.25)
    assert any(text.startswith("100 rows of made-up") for text in card(model).answer)


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("number", range(2, FORMAT + 1))
def test_a_model_of_several_classes_opens_and_predicts_as_it_did(number):
    rows, expected = (pd.read_csv(FIXTURES / f"format-{number}" / name) for name in ("rows.csv", "classes.csv"))
    model = load_model(FIXTURES / f"format-{number}" / "classes.petmodel")
    assert model.classes == tuple(expected)
    np.testing.assert_allclose(model.predict(rows), expected, rtol=1e-9)


def test_the_fixtures_hold_every_type_of_record():
    found = set()
    for path in FIXTURES.glob("*/*.petmodel"):
        with zipfile.ZipFile(path) as archive:
            json.loads(archive.read("model.json"), object_hook=lambda record: found.add(record.get("@")))
    assert found - {None} == set(RECORD_TYPES)


def write_fixtures(folder):
    warnings.filterwarnings("ignore", "Column")
    folder.mkdir(parents=True, exist_ok=True)
    train, test = mixed(100), mixed(200, seed=1)
    rows = pd.DataFrame(test.values[:20].round(2), columns=[feature.name for feature in test.features])
    for name in ("x2", "x3"):
        rows[name] = rows[name].map("c{:.0f}".format, na_action="ignore")
    rows.loc[0, "x2"], rows.loc[1, "x3"] = "new", "c4"
    chequered = replace(train, labels=(train.values[:, 2:].sum(axis=1) % 2 == 1) ^ (train.values[:, 0] > 1.5))
    if (folder / "rows.csv").exists():
        rows = pd.read_csv(folder / "rows.csv", engine="pyarrow")  # which reads every digit
    for name, learner in LEARNERS.items():
        if (folder / f"{name}.petmodel").exists():
            continue
        model = fit(learner, chequered if name == "blend" else train)  # so that its booster pairs two columns
        about = replace(
            model.card, record={"Accuracy": "It did well."}, importance=measure_importance(model.predictor, test)
        )
        model = replace(model, card=about, threshold=0.25)
        if name == "regression":
            model = updated(model, test)
        model.save(folder / f"{name}.petmodel")
        rows[name] = model.predict(rows)
    rows.to_csv(folder / "rows.csv", index=False, lineterminator="\n")
    if not (folder / "classes.petmodel").exists():
        model = fit("LogisticRegression", three_classes(100))
        model.save(folder / "classes.petmodel")
        expected = pd.DataFrame(model.predict(rows), columns=model.classes)
        expected.to_csv(folder / "classes.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write_fixtures(FIXTURES / f"format-{FORMAT}")
