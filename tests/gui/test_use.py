"""The Use step: keeping a model, scoring with it, and asking it why."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from petcore import fit, load_dataset, load_model, run_study
from petcore.report.cells import percent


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
    return run_study(
        [data], tmp_path / "s.petlab", learners=["C4.4", "LogisticRegression"], train_sizes=[70], repeats=3
    )


@pytest.fixture
def saved(data, tmp_path):
    fit("LogisticRegression", data).save(tmp_path / "m.petmodel")
    return tmp_path / "m.petmodel"


def drop(user, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *keys))
    user.settle()


def turn_to(user, pane):
    use = user.window.use
    user.wait(lambda: use.tabs.width() >= use.tabs.sizeHint().width())  # none is cut off
    at = use.tabs.tabRect(use.panes.index(pane)).center()
    user.qtbot.mouseClick(use.tabs, Qt.MouseButton.LeftButton, pos=at)
    user.settle()
    assert pane.isVisible()
    return pane.page


def write(user, button, path):
    user.click(button)
    user.choose(path)
    user.wait(lambda: path.name in user.window.banner.label.text())


def test_the_winner_is_saved_and_used_without_its_study(launch, study, data, tmp_path):
    user = launch()
    user.open(study.path)
    user.window.go_to_step("Use")
    user.settle()
    assert turn_to(user, user.window.use.features).answer.startswith("age matters most")
    user.window.use.threshold.fields["threshold"].percent.setValue(30)
    user.settle()
    write(user, user.window.use.save, tmp_path / "risk.petmodel")
    assert user.window.preferences.recent[0] == str(tmp_path / "risk.petmodel")
    user.leave()
    for path in (study.path, tmp_path / "ours.csv"):
        path.unlink()

    user, new = launch(), patients(300, 1, shift=-1)
    new.to_csv(tmp_path / "theirs.csv", index=False)
    use, expected = user.window.use, fit("LogisticRegression", data).predict(new)
    user.click(user.window.welcome.open)
    user.choose(tmp_path / "risk.petmodel")
    user.settle()
    assert "number 1 of 2 models" in use.about.page.answer
    drop(user, tmp_path / "theirs.csv")
    user.wait(lambda: use.rows.shown)
    assert use.rows.page.title.text().startswith(percent(expected.max()))
    assert f"Raising it most: age = {new['age'][expected.argmax()]}" in use.rows.page.answer

    use.rows.explain.setChecked(True)
    write(user, use.rows.save, tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    np.testing.assert_allclose(scored["probability"], expected)
    assert (scored["decision"] == "yes").tolist() == (expected >= 0.3).tolist()
    np.testing.assert_allclose(scored.loc[:, "base":].sum(axis=1), expected)

    use.own_threshold.fields["threshold"].cost.setValue(9)
    user.settle()
    use.rows.flagged.setChecked(True)
    write(user, use.rows.save, tmp_path / "flagged.csv")
    flagged, wanted = pd.read_csv(tmp_path / "flagged.csv"), scored[expected >= 0.1].assign(decision="yes")
    wanted = wanted.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
    assert flagged.pop("reasons")[0].startswith(f"age = {new['age'][expected.argmax()]}")
    pd.testing.assert_frame_equal(flagged, wanted)
    assert 0 < len(flagged) < len(scored)
    assert load_model(tmp_path / "risk.petmodel").threshold == 0.3

    assert "too high" in turn_to(user, use.validation).answer
    write(user, use.validation.adapt, tmp_path / "new.petmodel")
    assert load_model(tmp_path / "new.petmodel").predict(new).mean() == pytest.approx((new["died"] == "yes").mean())
    write(user, use.validation.report, tmp_path / "validation.docx")
    with zipfile.ZipFile(tmp_path / "validation.docx") as report:
        assert b"theirs.csv" in report.read("word/document.xml")


def test_the_probability_follows_the_form(user, saved):
    drop(user, saved)
    assert user.window.preferences.recent == [str(saved)]
    case = user.window.use.case
    page, editors = turn_to(user, case), case.form.editors
    user.pick(editors["ward"], "<b>south")
    user.type(editors["age"], "81")
    user.settle()
    (expected,) = load_model(saved).predict(pd.DataFrame({"age": [81], "ward": ["<b>south"]}))
    assert page.title.text().startswith(percent(expected))
    assert "Take care" not in page.answer
    for typed, words in (("972", "age is out of range"), ("old", "For age, write a number")):
        user.type(editors["age"], typed)
        user.settle()
        assert words in page.answer
    assert "%" not in page.title.text()


def test_a_model_without_a_study_is_measured_on_new_rows(user, saved, tmp_path):
    features = user.window.use.features
    drop(user, saved)
    drop(user, tmp_path / "ours.csv")  # the training rows would mislead
    assert turn_to(user, features).answer.startswith("To see which features matter, score a file")
    patients(300, 1).to_csv(tmp_path / "theirs.csv", index=False)
    drop(user, tmp_path / "theirs.csv")
    assert turn_to(user, features).answer.startswith("age matters most")
    assert "300 rows of theirs.csv" in features.shown.caption


def test_a_held_out_row_opens_in_the_form(user, study, tmp_path):
    user.open(study.path, "held-out")
    table, case = user.page.table, user.window.use.case
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    number = user.views.shown.table["row"].cells[table.table.order[2]]
    table.setCurrentIndex(table.table.index(2, 0))
    user.qtbot.keyClick(table, Qt.Key.Key_Return)
    user.wait(lambda: case.isVisible() and case.shown)
    row = pd.read_csv(tmp_path / "ours.csv").iloc[number - 1]
    assert (case.form.editors["age"].text(), case.form.editors["ward"].currentText()) == (str(row.age), row.ward)
    assert case.origin.text().startswith(f"Row {number} of ours")


def test_faults_are_told_and_can_be_got_over(user, saved, save):
    use = user.window.use
    drop(user, save(saved.read_bytes()[:-50], "cut.petmodel"))
    assert "is damaged" in use.message.answer
    drop(user, saved)
    drop(user, save("age,sex\n50,F\n60,M\n"))
    assert "lacks the column 'ward'" in use.rows.page.answer
    drop(user, save("age,ward\n600,north\n60,north\n"))
    assert "'age': it is out of range in 1 of 2 rows" in use.rows.notes.toPlainText()
    assert not use.tabs.isTabVisible(use.panes.index(use.validation))


def test_a_long_job_can_be_stopped(user, tmp_path):
    data, use = load_dataset("wdbc"), user.window.use
    fit("PETForest", data).save(tmp_path / "m.petmodel")
    rows = pd.DataFrame(np.tile(data.values, (20, 1)), columns=[feature.name for feature in data.features])
    rows.to_csv(tmp_path / "many.csv", index=False)
    drop(user, tmp_path / "m.petmodel")
    drop(user, tmp_path / "many.csv")
    use.rows.explain.setChecked(True)
    user.click(use.rows.save)
    user.choose(tmp_path / "scored.csv")
    user.wait(lambda: use.worker.isVisible() and use.worker.bar.maximum() == len(rows))
    user.click(use.worker.stop)
    assert "probability of" in turn_to(user, use.case).title.text()
    assert not list(tmp_path.glob("*scored*"))
