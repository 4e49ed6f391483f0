"""The Use step: keeping a model, scoring with it, and asking it why."""

import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score

from petcore import fit, load_dataset, load_model, run_study


def patients(n_rows, seed, shift=0):
    random = np.random.default_rng(seed)
    age, ward = random.integers(40, 90, n_rows), random.choice(["north", "<b>south"], n_rows)
    died = random.logistic(size=n_rows) < (age - 70) / 10 + (ward == "north") / 2 + shift
    return pd.DataFrame({"age": age, "ward": ward, "died": np.where(died, "yes", "no")})


@pytest.fixture
def data(tmp_path):
    patients(400, 0).to_csv(tmp_path / "ours.csv", index=False)
    return load_dataset(tmp_path / "ours.csv", positive="yes")


@pytest.fixture
def study(data, tmp_path):
    learners = ["C4.4", "LogisticRegression"]
    return run_study([data], tmp_path / "s.petlab", learners=learners, train_sizes=[70], repeats=3)


@pytest.fixture
def saved(data, tmp_path):
    fit("LogisticRegression", data).save(tmp_path / "m.petmodel")
    return tmp_path / "m.petmodel"


def drop(user, path):
    user.drop(path)
    user.settle()
    return user.page


def test_the_winner_is_saved_and_used_without_its_study(launch, study, data, tmp_path):
    user = launch()
    user.open(study.path)
    use = user.go("Use")
    assert (use.headline.text(), use.ranking.view.board.rows[0][0].text) == ("Put LogisticRegression to work", "age")
    user.type(use.threshold.percent, "30\r")
    user.settle()
    user.save(user.top.button, tmp_path / "risk.petmodel")
    user.leave()
    for path in (study.path, tmp_path / "ours.csv"):
        path.unlink()

    user, new = launch(), patients(300, 1, shift=-1)
    new.to_csv(tmp_path / "theirs.csv", index=False)
    expected = fit("LogisticRegression", data).predict(new)
    user.settle()
    user.page.recent.picked.emit(0, 0)
    assert "number 1 of 2 models" in user.go("Use", "about").body.findChild(type(use.ranking)).words.text()
    use = drop(user, tmp_path / "theirs.csv")
    assert use.why.view.data.probability == pytest.approx(expected.max())

    user.click(use.explain)
    user.save(use.save_rows, tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    np.testing.assert_allclose(scored["probability"], expected)
    assert (scored["decision"] == "yes").tolist() == (expected >= 0.3).tolist()
    np.testing.assert_allclose(scored.loc[:, "base":].sum(axis=1), expected)

    user.type(use.threshold.percent, "10\r")
    user.settle()
    user.click(use.flagged)
    user.save(use.save_rows, tmp_path / "flagged.csv")
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "flagged.csv")["probability"], -np.sort(-expected[expected >= 0.1])
    )
    assert load_model(tmp_path / "risk.petmodel").threshold == 0.3

    user.click(use.tabs.buttons["validation"])
    user.settle()
    assert "too high" in use.cards()[0].words.text()
    user.save(use.adapt, tmp_path / "new.petmodel")
    assert load_model(tmp_path / "new.petmodel").predict(new).mean() == pytest.approx((new["died"] == "yes").mean())
    user.save(use.report, tmp_path / "validation.docx")
    with zipfile.ZipFile(tmp_path / "validation.docx") as report:
        assert f"{roc_auc_score(new['died'] == 'yes', expected):.3f}" in report.read("word/document.xml").decode()


def test_the_probability_follows_the_form(user, saved):
    case = drop(user, saved).case
    user.pick(case.editors["ward"], "<b>south")
    user.type(case.editors["age"], "81")
    user.settle()
    (expected,) = load_model(saved).predict(pd.DataFrame({"age": [81], "ward": ["<b>south"]}))
    assert case.risk.probability == pytest.approx(expected) and not case.why.view.answer
    user.type(case.editors["age"], "972")
    user.settle()
    assert "age is out of range" in case.why.words.text()
    user.type(case.editors["age"], "old")
    user.settle()
    assert case.risk is None and case.why.message.label.text().startswith("For age, type a value such as")
    assert [name for name, editor in case.editors.items() if editor.property("tone")] == ["age"]
    user.type(case.editors["age"], "81")
    user.settle()
    assert case.risk and not case.editors["age"].property("tone")


def test_a_column_of_0_and_1_is_a_choice(user, tmp_path):
    rows = patients(300, 0).assign(ward=lambda rows: (rows["ward"] == "north").astype(int))
    model = fit("LogisticRegression", load_dataset(rows, positive="yes"))
    model.save(tmp_path / "m.petmodel")
    case = drop(user, tmp_path / "m.petmodel").case
    for label, value in (("0", 0), ("1", 1), ("missing", np.nan)):
        user.pick(case.editors["ward"], label)
        user.settle()
        (expected,) = model.predict(pd.DataFrame({"age": [case.editors["age"].text()], "ward": [value]}))
        assert case.risk.probability == pytest.approx(expected)


def test_a_miscalibrated_model_is_recalibrated_with_one_click(user, tmp_path):
    rows = patients(2000, 0).assign(noise=np.random.default_rng(0).normal(size=2000))
    data = load_dataset(rows, positive="yes")
    user.open(run_study([data], tmp_path / "s.petlab", learners=["CFT.FE.UP"], train_sizes=[40, 70], repeats=3).path)
    assert "its probabilities were too moderate" in user.go("Use").lead.text()
    assert user.go("Validate").remedy.isVisible()
    user.click(user.go("Compare").remedy.buttons[0])
    user.wait(lambda: user.session.study.n_finished == 12)
    user.settle()
    errors, added = user.session.study.scores().groupby("learner")["mse"].mean(), user.top.pickers["learner"].value
    assert added.startswith("CFT.FE.UP[recalibrate=") and errors[added] < errors["CFT.FE.UP"]
    assert user.session.study.path == tmp_path / "s.petlab" and user.page.curves.title.text() == "Learning curve"
    user.pick(user.top.pickers["learner"], "CFT.FE.UP")
    user.settle()
    assert user.page.remedy.buttons[0].text() == "Show it"


def test_a_model_without_a_study_is_measured_on_new_rows_that_are_matched(user, saved, tmp_path):
    use = drop(user, saved)
    assert use.ranking.message.label.text().startswith("To see which features matter, score a file")
    new = patients(300, 1)
    new.rename(columns={"ward": "unit"}).to_csv(tmp_path / "theirs.csv", index=False)
    user.drop(tmp_path / "theirs.csv")
    user.fill({"ward": "unit"})
    user.settle()
    np.testing.assert_allclose(use.scored.table["probability"].numbers, -np.sort(-load_model(saved).predict(new)))
    assert user.go("Use", "overview").ranking.view.board.rows[0][0].text == "age"


def test_a_held_out_row_opens_in_the_form(user, study, tmp_path):
    user.open(study.path)
    (card,) = user.go("Validate", "held-out").cards()
    card.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    number = card.view.table["row"].cells[card.table.table.order[2]]
    card.table.setCurrentIndex(card.table.table.index(2, 0))
    user.press(card.table, "Return")
    user.wait(lambda: user.window.place == "Use")
    user.settle()
    row, case = pd.read_csv(tmp_path / "ours.csv").iloc[number - 1], user.page.case
    assert (case.editors["age"].text(), case.editors["ward"].currentText()) == (str(row.age), row.ward)
    assert case.note.text().startswith(f"Row {number} of ours")


def test_faults_are_told_and_can_be_got_over(user, saved, save):
    use = drop(user, save(saved.read_bytes()[:-50], "cut.petmodel"))
    assert "is damaged" in use.lead.text() and not user.top.button.isEnabled()
    drop(user, saved)
    drop(user, save("age,ward\n600,north\n60,north\n"))
    assert "'age': it is out of range in 1 of 2 rows" in use.notes.label.text()
    assert "validation" not in use.tabs.buttons


def test_a_long_job_can_be_stopped(user, tmp_path):
    data = load_dataset("wdbc")
    fit("PETForest", data).save(tmp_path / "m.petmodel")
    rows = pd.DataFrame(np.tile(data.values, (20, 1)), columns=[feature.name for feature in data.features])
    rows.to_csv(tmp_path / "many.csv", index=False)
    drop(user, tmp_path / "m.petmodel")
    use = drop(user, tmp_path / "many.csv")
    user.click(use.explain)
    user.click(use.save_rows)
    user.choose(tmp_path / "scored.csv")
    user.wait(lambda: "%" in user.news)
    user.click(user.window.news.buttons[0])
    assert user.go("Use", "overview").case.risk
    assert not list(tmp_path.glob("*scored*"))


def test_the_model_is_printed_and_handed_over(user, saved, tmp_path):
    use, new = drop(user, saved), patients(20, 1)
    user.click(use.formats["sql"])
    user.pick(user.dialog().fields["dialect"], "SQLite")
    user.save(user.dialog().ok, tmp_path / "risk.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("cases", database, index=False)
        scored = pd.read_sql((tmp_path / "risk.sql").read_text(encoding="utf-8"), database)
    np.testing.assert_allclose(scored["probability"], load_model(saved).predict(new), atol=1e-6)
    (card,) = user.go("Use", "formula").cards()
    assert len(card.view.data) > 1 and any("age" in str(cell) for cell in next(iter(card.view.table.values())).cells)


def test_several_classes_are_compared_together_and_shown_one_at_a_time(user, save):
    rows = load_iris(as_frame=True)
    table = save(rows.data.assign(species=rows.target_names[rows.target]).to_csv(index=False), "iris.csv")
    user.pick(drop(user, table).positive, "one of 3 classes")
    user.settle()
    assert user.page.predicted.text() == "each class of species"
    user.click(user.page.answers[-1])  # the petals all but give one class away, and are features all the same
    user.settle()
    user.setup.change(learners=("C4.4", "LogisticRegression"), sizes=(100.0,), repeats=1)
    user.run()
    assert (
        user.page.tiles[0].figure.value == f"{user.session.study.scores().groupby('learner')['mse'].mean().min():.3f}"
    )

    validate = user.go("Validate")
    user.pick(user.top.pickers["learner"], "LogisticRegression")
    user.pick(user.top.pickers["positive"], "virginica")
    user.settle()
    assert "virginica" in validate.lead.text() and validate.threshold.shown.outcomes == ("50 with it", "100 without")
    assert user.go("Validate", "confusion").cards()[0].view.title.startswith("Confusion")

    use, model = (
        user.go("Use"),
        fit("LogisticRegression", load_dataset(table, all_classes=True, use=rows.feature_names)),
    )
    expected = model.predict(pd.DataFrame([{name: line.text() for name, line in use.case.editors.items()}]))[0]
    assert use.case.risk.probability == pytest.approx(expected[model.classes.index("virginica")], abs=1e-6)
    assert use.case.risk.classes == pytest.approx(dict(zip(model.classes, expected, strict=True)), abs=1e-6)
    user.pick(use.positive, "The likeliest")
    user.settle()
    assert use.case.risk.probability == pytest.approx(expected.max(), abs=1e-6) and "versicolor" in use.case.risk.event
    assert use.feature.currentText() == use.ranking.view.board.rows[0][0].text
