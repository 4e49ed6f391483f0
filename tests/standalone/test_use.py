"""The exports as their users meet them: the command, its refusals, the page's answer, and other people's tables."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from petcore import fit, load_dataset
from petcore.cli import main
from petcore.errors import PetError
from petcore.standalone.export import FORMATS, export_model
from petcore.standalone.form import evaluate
from petcore.standalone.predictors import lower
from tests.standalone import running
from tests.standalone.awkward import LABELS, NAME, clinic, example

pytestmark = [pytest.mark.timeout(600), pytest.mark.filterwarnings("ignore:Column", "ignore:Every training row")]


@pytest.fixture(scope="module")
def model():
    choices = {"label": {"kg": "Weight"}, "unit": {"kg": "kg"}, "derive": ["bmi = kg / m ** 2"], "ignore": ["seen"]}
    data = load_dataset(clinic(0, 300), target="y", positive="ill", where="kg > 50", **choices)
    return replace(fit("LogisticRegression", data), threshold=0.4)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "m.petmodel")
    return str(tmp_path / "m.petmodel")


def test_the_command_writes_a_query_for_a_named_table_and_replaces_nothing(saved, model, tmp_path, capsys):
    command = [
        "export",
        saved,
        str(tmp_path / "q.sql"),
        "--dialect",
        "SQLite",
        "--table",
        "my rows",
        "--decide-at",
        "0.9",
    ]
    assert main(command) == 0
    rows = clinic(1, 30).drop(columns="seen")
    with running.database("sqlite") as database:
        database.fill(rows, '"my rows"')
        found = database.run((tmp_path / "q.sql").read_text("utf-8"))
    np.testing.assert_allclose(found["probability"], model.predict(rows), atol=1e-9)
    assert list(found["decision"]) == list(np.where(model.predict(rows) >= 0.9, "ill", "well"))
    assert main(command) == 2
    assert "already exists" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["out.pdf"], "End its name in .html"),
        (["out.sql", "--dialect", "cobol"], "cobol"),
        (["out.sql", "--table", "a..b"], "not the name of a table"),
        (["out.html", "--table", "rows"], "as a .sql file"),
        (["out.html", "--label", "height=Height"], "height"),
        (["out.html", "--learner", "C4.4"], "is for exporting a study"),
    ],
)
def test_the_command_refuses_what_it_cannot_do(saved, tmp_path, capsys, words, message):
    assert main(["export", saved, str(tmp_path / words[0]), *words[1:]]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["m.petmodel"]


def test_the_command_gives_a_page_labels_and_units(saved, page, tmp_path):
    words = ["--label", "m=Height", "--unit", "m=metres", "--order", "ward=south", "--event", "illness"]
    assert main(["export", saved, str(tmp_path / "m.html"), *words]) == 0
    running.open_page(page, tmp_path / "m.html")
    assert page.inner_text("h1") == "Probability of illness"
    assert page.get_by_label("Weight").count() == 1
    assert page.get_by_label("Height").locator("..").inner_text() == "metres"
    assert page.get_by_label("ward").locator("option").all_inner_texts()[1] == "south"


def test_a_model_too_large_is_refused_with_what_would_fit(tmp_path, monkeypatch):
    forest = example("RDTF[trees=4]").model
    with pytest.raises(PetError, match=r"too large for a spreadsheet.*\.html, \.sql or \.onnx"):
        export_model(forest, tmp_path / "m.xlsx")
    monkeypatch.setitem(FORMATS, ".sql", FORMATS[".sql"]._replace(most_edges=10))
    with pytest.raises(PetError, match=r"too large for a query: its trees have [\d,]+ branches.* as \.html or \.onnx"):
        export_model(forest, tmp_path / "m.sql")
    monkeypatch.setattr("petcore.standalone.sheet._MOST_COLUMNS", 20)
    with pytest.raises(PetError, match=r"a spreadsheet: its workings need \d+ columns.* as \.html or \.onnx"):
        export_model(example("C4.4").model, tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())


def test_categories_are_known_in_their_usual_spellings(model):
    rows = pd.DataFrame(
        {"kg": 70.0, "m": 1.7, "ward": ["NORTH", "North", "NA", "?"], "smokes": ["Y", "1", "No", "false"]}
    )
    plain = rows.assign(ward=["north", "north", None, None], smokes=["yes", "yes", "no", "no"])
    np.testing.assert_allclose(evaluate(lower(model), running.as_columns(rows))[:, 0], model.predict(plain))


def test_sql_reads_booleans_integers_and_rows_that_repeat(model, database, tmp_path):
    dialect, connection = database
    export_model(model, tmp_path / "m.sql", dialect=dialect)
    rows = pd.DataFrame({"kg": [70, 81, 70], "m": [2, 1, 2], "ward": "east ", "smokes": [True, False, True]})
    connection.fill(rows)
    found = connection.run((tmp_path / "m.sql").read_text("utf-8"))
    np.testing.assert_allclose(found["probability"], model.predict(rows), atol=1e-9)


def test_sqlite_takes_empty_text_for_a_gap_and_not_for_zero(model, tmp_path):
    export_model(model, tmp_path / "m.sql", dialect="sqlite")
    rows = pd.DataFrame({"kg": ["70.5", "", "NA"], "m": "1.7", "ward": "", "smokes": "no"})  # as a CSV is imported
    with running.database("sqlite") as database:
        database.fill(rows)
        found = database.run((tmp_path / "m.sql").read_text("utf-8"))
    np.testing.assert_allclose(found["probability"], model.predict(rows.assign(kg=[70.5, None, None])), atol=1e-9)


def sqlite_work(model, rows, path):
    """Thousands of instructions of SQLite's machine, which unlike a time are the same in every run."""
    export_model(model, path, dialect="sqlite", overwrite=True)
    ticks = []
    with running.database("sqlite") as database:
        database.fill(rows)
        database.connection.set_progress_handler(lambda: ticks.append(1), 1000)
        found = database.run(path.read_text("utf-8"))
    np.testing.assert_allclose(found["probability"], model.predict(rows), atol=1e-6)
    return len(ticks)


@pytest.mark.parametrize("name", ["derived LogisticRegression", "derived ShrunkTree"])
def test_sqlites_work_grows_only_in_step_with_the_rows(name, tmp_path):
    few, many = (sqlite_work(example(name).model, clinic(1, n), tmp_path / "m.sql") for n in (500, 2000))
    assert many < 4.4 * few


def test_sqlite_does_not_read_all_of_a_large_forest_at_each_node(tmp_path):
    data = load_dataset(clinic(0, 3000), target="y", positive="ill")
    forest = fit("RDTF[trees=12;depth=12]", data)
    assert 2**15 < (n_edges := lower(forest).n_edges) < 2**16  # a length that SQLite takes for a negative one
    assert 1000 * sqlite_work(forest, clinic(1, 3), tmp_path / "m.sql") < 300 * n_edges


def test_a_sheet_tells_apart_numbers_that_differ_only_in_their_last_digit(tmp_path, needs):
    needs(program=running.LIBREOFFICE, name="LibreOffice")
    derive = ["bmi = kg / m ** 2", "over = bmi >= 25", "exactly = bmi == 25", "whole = floor(bmi)"]
    frame = pd.concat([clinic(0, 200)[["kg", "m", "y"]], pd.DataFrame({"kg": [100] * 5, "m": 2, "y": "ill"})])
    model = fit("LogisticRegression", load_dataset(frame, target="y", positive="ill", derive=derive, no_group=True))
    rows = pd.DataFrame({"kg": [64, 72.25, 100], "m": [1.6, 1.7, 2]})
    assert list(np.sign(rows["kg"] / rows["m"] ** 2 - 25)) == [-1, 1, 0]
    export_model(model, tmp_path / "m.xlsx")
    running.fill_sheet(tmp_path / "m.xlsx", rows)
    (found,) = running.recalculated([tmp_path / "m.xlsx"], tmp_path)
    np.testing.assert_allclose(found["probability"][6:9].astype(float), model.predict(rows), atol=1e-9)


def test_names_and_categories_stay_text_in_a_sheet(tmp_path):
    export_model(example("LogisticRegression").model, tmp_path / "m.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "m.xlsx") for row in sheet for cell in row]
    assert {NAME, *LABELS} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not [cell for cell in cells if cell.data_type == "f" and ("script" in cell.value or "2*3" in cell.value)]


def test_the_page_offers_0_and_1_as_a_choice_and_words_a_derived_outcome(page, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 3)), columns=["treated", "recur", "death"])
    data = load_dataset(rows.assign(age=range(300)), target="bad", derive=["bad = recur + death > 0"], use=["age"])
    export_model(model := fit("LogisticRegression", data), tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    assert page.get_by_label("treated").locator("option").all_inner_texts() == ["Not known", "0", "1"]
    page.get_by_label("age").fill("50")
    for label, value in (("0", 0), ("1", 1), ("Not known", np.nan)):
        page.get_by_label("treated").select_option(label)
        (expected,) = model.predict(pd.DataFrame({"treated": [value], "age": [50]}))
        assert float(page.get_attribute("#probability", "data-exact")) == pytest.approx(expected)
    assert "bad was derived as recur + death > 0" in page.inner_text("dl") and "--" not in page.inner_text("dl")


def test_the_page_answers_flags_and_refuses_as_one_types(model, page, tmp_path):
    export_model(model, tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    assert "meant for cases where kg > 50" in page.inner_text("header")
    assert not page.inner_text("#flags")
    page.get_by_label("Weight").fill("190,5")
    page.fill("#input-1", "1.8")
    page.get_by_label("ward").select_option("north")
    page.get_by_label("smokes").select_option("Not known")
    expected = model.predict(pd.DataFrame({"kg": [190.5], "m": 1.8, "ward": "north", "smokes": None}))[0]
    assert float(page.get_attribute("#probability", "data-exact")) == pytest.approx(expected)
    assert page.inner_text("#decision") == "At or above the 40% threshold"
    assert "Weight is 190.5 kg, outside the training range" in page.inner_text("#flags")
    page.get_by_label("Weight").fill("1,234")
    assert (page.inner_text("#probability"), page.locator("#reasons").is_visible()) == ("–", False)
    page.get_by_text("Reset").click()
    assert page.inner_text("#probability").endswith("%")


@pytest.mark.parametrize(
    ("probability", "shown"), [(0.394, "39%"), (0.396, "39.6%"), (0.39996, "39.996%"), (0.4, "40%")]
)
def test_the_page_never_rounds_a_probability_across_its_threshold(probability, shown, model, page, tmp_path):
    export_model(model, tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    assert page.evaluate("p => percent(p)", probability) == shown


@pytest.mark.parametrize("name", ["few features", "PETForest[trees=6]"])
def test_the_pages_reasons_are_the_models(name, model, page, tmp_path):
    model, rows = (model, clinic(1, 1)) if name == "few features" else (example(name).model, example(name).rows[1:2])
    export_model(model, tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    script = """async row => {
        const model = await ready, work = explain(model, content.explainer, model.read(row), 0);
        for (let turn; ; ) if ((turn = work.next()).done) return [turn.value.base, ...turn.value.parts];
    }"""
    columns = running.as_columns(rows)
    row = [cell if (cell := columns[column.name][0]) == cell else None for column in lower(model).inputs]
    np.testing.assert_allclose(page.evaluate(script, row), model.explain(rows).iloc[0], atol=1e-6)


def test_the_page_keeps_text_as_text_and_fits_a_phone(page, tmp_path):
    export_model(example("C4.5P").model, tmp_path / "m.html")
    page.set_viewport_size({"width": 360, "height": 740})
    running.open_page(page, tmp_path / "m.html")
    assert page.get_by_label(NAME).count() == 1
    assert set(LABELS) <= set(page.locator("option").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_asks_only_for_what_a_small_tree_tests(page, tmp_path):
    stump = fit("ShrunkTree[leaves=2]", load_dataset(clinic(0, 300), target="y", positive="ill"))
    export_model(stump, tmp_path / "m.html")
    running.open_page(page, tmp_path / "m.html")
    assert page.locator(".field:visible label > span").all_inner_texts() == ["kg"]


def test_a_page_that_was_altered_says_so(model, page, tmp_path):
    export_model(model, path := tmp_path / "m.html")
    path.write_text(path.read_text("utf-8").replace("a, b) => a - b,", "a, b) => a + b,"), "utf-8")
    running.open_page(page, path)
    assert page.inner_text("#checked").startswith("Do not use")
