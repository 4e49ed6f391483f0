"""Every export gives the model's own probabilities, for every learner that it takes, in the program that it is for."""

import json

import numpy as np
import pandas as pd
import pytest

from petcore.learners.training import Predictor
from petcore.models.record_types import RECORD_TYPES
from petcore.standalone.export import export_model, why_not
from petcore.standalone.form import evaluate
from petcore.standalone.predictors import lower
from tests.standalone import running
from tests.standalone.awkward import EXAMPLES, LEARNERS, example

pytestmark = pytest.mark.timeout(600)


def assert_agrees(found, name, tolerance=1e-6):
    np.testing.assert_allclose(np.array(found, float), example(name).expected, rtol=0, atol=tolerance, err_msg=name)


def probabilities(frame, prefix="probability"):
    return frame[[name for name in frame if str(name).startswith(prefix)]].to_numpy(float)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_plain_form(name):
    model, rows = example(name).model, example(name).rows
    assert_agrees(evaluate(lower(model), running.as_columns(rows)), name)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("n_rows", [12, 60, 900])
def test_the_plain_form_on_other_tables(learner, n_rows):
    each = example(learner, n_rows, n_rows)
    found = evaluate(lower(each.model), running.as_columns(each.rows))
    np.testing.assert_allclose(found, each.expected, rtol=0, atol=1e-6)


def test_the_examples_hold_every_kind_of_predictor_that_can_be_saved():
    def kinds(part):
        parts = part if isinstance(part, tuple) else vars(part).values() if isinstance(part, Predictor) else ()
        return {type(part)}.union(*map(kinds, parts))

    found = set().union(*(kinds(example(name).model.predictor) for name in EXAMPLES))
    assert {each[0] for each in RECORD_TYPES.values() if issubclass(each[0], Predictor)} <= found


@pytest.mark.parametrize("name", EXAMPLES)
def test_onnx(name, tmp_path, needs):
    needs(module="onnxruntime")
    import onnx

    export_model(example(name).model, tmp_path / "m.onnx")
    onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)
    session = running.onnx_session(tmp_path / "m.onnx")
    assert_agrees(running.run_onnx(session, example(name).rows)["probability"], name, 1e-5)
    checks = json.loads(session.get_modelmeta().custom_metadata_map["check_cases"])
    found = running.run_onnx(session, pd.DataFrame(checks["inputs"]))
    np.testing.assert_allclose(found["probability"], checks["probability"], atol=1e-5)
    if name.startswith("updated"):
        assert (found["decision"] == np.where(found["probability"] >= 0.3, "ill", "well")).all()


@pytest.mark.parametrize("name", EXAMPLES)
def test_sql(name, database, tmp_path):
    dialect, connection = database
    model, rows = example(name).model, example(name).rows
    export_model(model, tmp_path / "m.sql", dialect=dialect)
    connection.fill(rows.assign(id=range(len(rows))))
    found = connection.run((tmp_path / "m.sql").read_text("utf-8"))
    added = [f"probability_{label}" for label in model.schema.classes] or ["probability"]
    assert list(found) == [*rows, "id", *added, *["decision"] * (model.threshold is not None)]
    assert_agrees(found[added], name)
    if name.startswith("updated"):
        assert (found["decision"] == np.where(found["probability"] >= 0.3, "ill", "well")).all()


@pytest.mark.parametrize("name", ["C4.5P", "classes C4.4", "derived LogisticRegression"])
def test_the_check_cases_in_a_querys_comment_run(name, database, tmp_path):
    dialect, connection = database
    export_model(example(name).model, tmp_path / "m.sql", dialect=dialect, table="checks")
    query = (tmp_path / "m.sql").read_text("utf-8")
    comment = "\n".join(line[3:] for line in query.splitlines() if line.startswith("--"))
    connection.run("DROP TABLE IF EXISTS checks")
    for statement in comment[comment.index("CREATE TABLE") :].split(";\n"):
        connection.run(statement)
    found = connection.run(query)
    assert len(found) == 6
    np.testing.assert_allclose(probabilities(found), probabilities(found, "expected"), atol=1e-6)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_page(name, page, tmp_path):
    export_model(example(name).model, tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    assert page.inner_text("#checked") == "Checked against PET Lab"
    assert_agrees(running.type_cases(page, example(name).rows), name)


def test_the_sheet(tmp_path, needs):
    needs(program=running.LIBREOFFICE, name="LibreOffice")
    names = [name for name in EXAMPLES if not why_not(example(name).model, ".xlsx")]
    paths = [tmp_path / f"{at}.xlsx" for at in range(len(names))]
    for name, path in zip(names, paths, strict=True):
        export_model(example(name).model, path)
        running.fill_sheet(path, example(name).rows)
    assert len(names) >= 20
    for name, found in zip(names, running.recalculated(paths, tmp_path), strict=True):
        assert_agrees(probabilities(found[found["Case"] == "typed"]), name)
        np.testing.assert_allclose(probabilities(found[:6]), probabilities(found[:6], "expected"), atol=1e-6)
        assert [column for column in found if column in example(name).rows] == list(example(name).rows)
        if name.startswith("updated"):
            assert (found["decision"] == np.where(found["probability"] >= 0.3, "ill", "well")).all()
