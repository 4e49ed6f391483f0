"""From a table of one's own to the answer, a test table and the report."""

import docx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

from petcore import load_dataset, open_study, run_study
from petcore.data.schema import OutcomeNames
from petcore.study.presets import PRESETS
from tests.clinic import clinic, unscored
from tests.importing.sample import CLEAN


@pytest.fixture
def table(save):
    return save(unscored(300).to_csv(index=False), "clinic.csv")


def bring(user, path, button=None):
    user.click(button or user.page.choose)
    user.choose(path)
    user.settle()
    return user.page


def run_quickly(user):
    user.setup.change(learners=("LogisticRegression", "ShrunkTree"), sizes=(50.0, 100.0), repeats=1)
    user.run()


def cells(board, column):
    return {row[0].text: row[column] for row in board.rows}


def give(user, name, part, choice):
    columns = user.page.columns
    columns.board.setCurrentIndex(columns.board.model().index(list(cells(columns.board.board, 0)).index(name), part))
    user.press(columns.board, "Return")
    if choice:
        next(action for action in columns.menu.actions() if action.text() == choice).trigger()
        columns.menu.close()
        user.settle()


def test_a_table_gets_its_answer_in_4_clicks(user, save):
    data = bring(user, save(unscored(150).to_csv(index=False)))
    assert (data.target.currentText(), data.positive.currentText()) == ("died", "yes")
    user.run()
    assert user.clicks <= 4
    study, page = user.session.study, user.page
    assert (set(study.plan.learners), study.plan.design.n_folds) == (set(PRESETS["best"].plan.learners), 5)
    errors = study.scores().query("train_percent == 100").groupby("learner")["mse"].mean()
    assert page.headline.text().startswith(f"Use {errors.idxmin()}")
    assert page.tiles[0].figure[1::3] == (f"{errors.min():.3f}", ("best", f"Best of {len(errors)}"))
    assert page.reliance.view.board.rows[0][0].text == "marker"
    assert set(page.curves.view.table["learner"].cells) == set(page.curves.chart.panels[0].names) == set(errors.index)


def test_a_question_locks_run_until_it_is_answered(user, save):
    data = bring(user, save(clinic(200).to_csv(index=False)))
    assert (user.top.status.text(), user.top.button.isEnabled()) == ("1 question before Run", False)
    assert cells(data.columns.board.board, 4)["p_old"].text == "Probabilities?"
    user.click(data.answers[0])
    user.settle()
    run_quickly(user)
    assert user.session.study.learners["p_old"].is_score
    assert "p_old" not in [feature.name for feature in user.session.study.dataset("table").features]


def test_roles_filters_and_labels_can_be_changed_and_undone_and_are_stored(user, table):
    data = bring(user, table)
    give(user, "hospital", 4, "Set aside")
    give(user, "age", 4, "Set aside")
    user.click(data.columns.undo)
    user.settle()
    roles = {name: cell.text for name, cell in cells(data.columns.board.board, 4).items()}
    assert (roles["died"], roles["hospital"], roles["age"]) == ("Outcome", "Set aside", "Feature")
    user.click(data.columns.filter)
    user.fill({"where": "agee >= 40"})
    assert "agee" in user.answer("OK")
    user.settle()
    user.click(data.columns.filter)
    assert user.dialog().fields["where"].text() == "agee >= 40"
    user.dialog().reject()
    for button, typed in (
        (data.columns.filter, {"where": "age >= 40"}),
        (data.columns.derive, {"derive": "decades = age / 10"}),
        (data.rename, {"event": "death <b>in</b> hospital"}),
    ):
        user.settle()
        user.click(button)
        user.fill(typed)
    user.settle()
    give(user, "age", 0, "")
    user.fill({"label": "Age at entry", "unit": "years"})
    user.settle()
    assert data.columns.kept.text() == f"{(unscored(300)['age'] >= 40).sum()} of 300 rows kept"
    assert cells(data.columns.board.board, 0)["age"].note == "Age at entry (years)"
    assert max(cells(data.columns.board.board, 1)["decades"].heights) == 1
    user.click(data.columns.side.buttons["rows"])
    assert data.columns.rows.model().index(0, 2).data() == str(unscored(300)["age"][0])

    run_quickly(user)
    stored = open_study(user.session.study.path).dataset("clinic")
    assert [feature.title for feature in stored.features] == [
        "marker",
        "Age at entry (years)",
        "sex",
        "admitted",
        "decades",
    ]
    assert stored.schema.names == OutcomeNames("death <b>in</b> hospital")
    assert stored.fingerprint == load_dataset(table, **stored.origin.choices).fingerprint


def test_a_bad_table_is_explained_and_the_open_study_stays(user, finished, save):
    user.open(finished.path)
    user.drop(save(CLEAN + "1,2,3,4,5,6,7\n"))
    user.settle()
    assert "line 62" in user.page.columns.message.label.text().lower() and not user.top.button.isEnabled()
    assert user.go("Compare").board.view


@pytest.mark.parametrize(
    ("label", "design"),
    [("The latest rows by admitted", {"split_by_time": "admitted"}), ("Each hospital", {"split_by_site": "hospital"})],
)
def test_each_design_gives_the_command_lines_numbers(user, table, tmp_path, label, design):
    user.click(bring(user, table).change)
    user.pick(user.page.splits.design, label)
    run_quickly(user)
    options = {"learners": ["LogisticRegression", "ShrunkTree"], "train_sizes": [50, 100], "repeats": 1}
    assert user.session.study.scores().equals(run_study(table, tmp_path / "line.petlab", **design, **options).scores())

    user.pick(user.go("Validate", "subgroups").subgroup, "age")
    user.settle()
    assert any(name.startswith("age: up to") for name in user.page.cards()[0].view.table["subgroup"].cells)


def test_a_test_table_is_matched_and_stands_beside_the_internal_results(launch, table, save, tmp_path):
    user, elsewhere = launch(), clinic(200, seed=1).assign(admitted=unscored(200)["admitted"])
    bring(user, table)
    run_quickly(user)
    path = user.session.study.path
    user.click(user.go("Validate").add_test)
    user.choose(
        save(
            elsewhere.assign(age=elsewhere["age"] * 12).rename(columns={"age": "months"}).to_csv(index=False),
            "elsewhere.csv",
        )
    )
    user.fill({"age": "Work it out", "=age": "month / 12"})
    user.settle()
    again = user.dialog()
    assert "month" in again.problem.text() and again.fields["=age"].text() == "month / 12"
    user.fill({"=age": "months / 12"})
    user.wait(lambda: len(user.session.study.designs) == 2)
    user.settle()
    assert (user.session.study.path, user.window.place, user.setup.form.subgroups) == (path, "Validate", ("sex",))
    assert (
        user.session.study.under("test: elsewhere.csv").tested("clinic").values[:, 1].tolist()
        == elsewhere["age"].tolist()
    )
    assert [column.heading.split()[1] for column in user.page.measures.view.board.columns[1:3]] == [
        "Internal",
        "External",
    ]

    user.pick(user.top.pickers["learner"], "p_old")
    user.type(user.page.threshold.slider.percent, "30\r")
    user.settle()
    died, flagged = elsewhere["died"] == "yes", elsewhere["p_old"] >= 0.3
    auc, measures = f"{roc_auc_score(died, elsewhere['p_old']):.3f}", cells(user.page.measures.view.board, 1)
    assert (measures["AUC"].text, measures["Brier score"].text) == (
        auc,
        f"{brier_score_loss(died, elsewhere['p_old']):.4f}",
    )
    assert user.page.threshold.shown.counts == tuple(
        str((a & b).sum()) for a in (died, ~died) for b in (flagged, ~flagged)
    )
    user.click(user.top.button)
    user.save(user.dialog().save, tmp_path / "report")
    assert f"The AUC was {auc}" in " ".join(
        paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs
    )

    user.leave()
    again = launch()
    again.open(user.session.study.path)
    assert (again.lab.results.shown.threshold, again.setup.sources["clinic"].size[0]) == (0.3, 300)
    assert again.setup.outlook.action == "" and again.setup.form.test.name == "elsewhere.csv"


def test_checking_predictions_trains_nothing_and_offers_no_mere_share(user, save):
    rows = clinic(200)
    bring(user, save(rows.assign(humidity=(rows.index % 97) / 100).to_csv(index=False)), user.page.check)
    user.run()
    assert (user.session.study.plan.learners, user.window.place) == (("p_old",), "Validate")
    assert user.page.headline.text().startswith(("p_old ranks well", "p_old beats chance"))
    assert not user.window.rail.stops["Use"].isEnabled() and not user.top.pickers["train_percent"].isVisible()
    assert user.go("Compare").curves.message.label.text().startswith("Nothing was trained")


def test_a_horizon_is_chosen_on_the_curve_of_risk_over_time(user, save):
    random = np.random.default_rng(0)
    age = random.integers(40, 90, 300)
    event, lost = random.exponential(2500 * np.exp((65 - age) / 15)).round() + 1, random.integers(200, 4000, 300)
    rows = pd.DataFrame({"age": age, "time": np.minimum(event, lost), "status": (event <= lost) * 1})
    data = bring(user, save(rows.to_csv(index=False)))
    for button in (lambda: data.answers[0], lambda: data.horizon.unit.buttons["days"]):
        user.click(button())
        user.settle()
    assert not user.top.button.isEnabled()
    user.click(data.horizon.usual.buttons[1826])
    user.settle()
    survival = stats.ecdf(stats.CensoredData.right_censored(rows["time"], rows["status"] == 0)).sf
    curve = data.horizon.chart.chart.panels[0].marks[-1]
    np.testing.assert_allclose(curve.y, 1 - survival.evaluate(curve.x), atol=1e-9)
    assert (data.within.currentText(), data.predicted.text()) == ("5 years", "status within 5 years")
    run_quickly(user)
    observed = float(user.go("Validate").lead.text().split(", and ")[1].split("%")[0])
    assert observed == pytest.approx(100 * (1 - survival.evaluate(1826)), abs=1)


def cohort(n_rows, seed):
    random = np.random.default_rng(seed)
    size, lost = random.integers(5, 80, n_rows), random.integers(1500, 4000, n_rows)
    recurs, dies = (random.exponential(days * np.exp((30 - size) / 40)).round() + 1 for days in (4000, 7000))
    dtime = np.minimum(dies, lost)
    ends = {"rtime": np.minimum(recurs, dtime), "recur": recurs <= dtime, "dtime": dtime, "death": dies <= lost}
    return pd.DataFrame({"age": random.integers(30, 80, n_rows), "size": size} | ends).astype(int)


def risk_by(days, times, events):
    return 1 - stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf.evaluate(days)


def test_a_derived_outcome_is_tested_on_a_table_that_has_it_whole(user, save):
    ours, theirs = cohort(500, 0), cohort(300, 1)
    bands = pd.cut(ours["size"], [0, 20, 50, 100], labels=["<=20", "20-50", ">50"])
    data = bring(user, save(ours.assign(size=bands, chemo=ours.index % 2).to_csv(index=False)))
    assert cells(data.columns.board.board, 2)["size"].text == "<=20, 20-50, >50"
    counts = bands.value_counts(sort=False)
    assert cells(data.columns.board.board, 1)["size"].heights == pytest.approx(tuple(counts / counts.max()))
    for formula in ("relapse = recur == 1 or death == 1", "days = if(recur == 1, rtime, dtime)"):
        user.click(data.columns.derive)
        user.fill({"derive": formula})
        user.settle()
    user.pick(data.target, "relapse")
    user.settle()
    user.click(next(button for button in data.answers if button.text() == "Follow-up time: days"))
    user.settle()
    curve = data.horizon.chart.chart.panels[0].marks[-1]
    np.testing.assert_allclose(curve.y, risk_by(curve.x, ours.rtime, ours.recur + ours.death > 0), atol=1e-9)
    user.click(data.horizon.usual.buttons[1826])
    user.settle()
    run_quickly(user)

    events = theirs.recur + theirs.death > 0
    user.click(user.go("Validate").add_test)
    user.choose(
        save(theirs[["age", "size"]].assign(rfstime=theirs.rtime, status=events * 1).to_csv(index=False), "b.csv")
    )
    fields = user.dialog().fields
    assert [name for name in fields if name[0] != "="] == ["relapse", "days", "chemo", "size"]
    assert fields["=size"].text() == "band(size, 20, 50)"
    user.fill({"relapse": "status", "days": "rfstime", "chemo": "This table does not"})
    user.wait(lambda: len(user.session.study.designs) == 2)
    user.settle()
    assert user.page.lead.text().endswith(f"and {risk_by(1826, theirs.rtime, events):.1%} had it.")
    assert user.page.warning.isVisible() and not user.go("Compare").warning.isVisible()


def test_follow_up_is_taken_from_two_dates(user, save):
    rows, entry = cohort(200, 0), pd.Timestamp("2001-01-01") + pd.to_timedelta(np.arange(200), "D")
    dated = rows[["size", "death"]].assign(entered=entry, seen=entry + pd.to_timedelta(rows.dtime.to_numpy(), "D"))
    data = bring(user, save(dated.to_csv(index=False)))
    give(user, "seen", 4, "Follow-up time")
    user.fill({})
    user.settle()
    curve = data.horizon.chart.chart.panels[0].marks[-1]
    np.testing.assert_allclose(curve.y, risk_by(curve.x, rows.dtime, rows.death == 1), atol=1e-9)


def test_a_finished_study_is_relabelled_without_a_new_fit(user, table):
    bring(user, table)
    run_quickly(user)
    study, handle = user.session.study, user.session.handle
    user.click(user.go("Data").labels)
    user.fill({"event": "death in hospital", "label marker": "Troponin", "unit marker": "ng/L"})
    user.wait(lambda: user.session.handle != handle)
    assert user.go("Compare").reliance.view.board.rows[0][0].text == "Troponin (ng/L)"
    assert "death in hospital" in user.go("Validate").lead.text()
    assert (user.session.study.path, user.setup.outlook.action) == (study.path, "")


def test_nothing_is_added_to_a_study_while_another_is_being_set_up(user, table, save):
    bring(user, table)
    run_quickly(user)
    user.drop(save(unscored(120).to_csv(index=False), "other.csv"))
    user.settle()
    assert (user.top.name.text(), user.top.button.text()) == ("New study", "Run as a new study")
    validate = user.go("Validate", "subgroups")
    assert not validate.add_test.isEnabled() and not validate.subgroup.isEnabled()


def test_columns_are_combined_into_an_outcome_from_its_menu(user, save):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 4)), columns=["age", "recur", "death", "y"])
    user.drop(save(rows.to_csv(index=False)))
    user.settle()
    user.pick(user.page.target, "Combine columns")
    user.fill({"name": "bad end", "rule": "recur == 1 or death == 1"})
    user.settle()
    facts = user.lab.table.look.facts
    assert user.page.target.currentText() == "bad end"
    assert facts.classes[facts.positive] == (rows["recur"] | rows["death"]).sum()
    assert user.window.windowTitle() == "New study – PET Lab"
