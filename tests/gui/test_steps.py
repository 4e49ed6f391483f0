"""From a table of one's own to the answer, the reviewer's table and the report."""

import docx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QWidget
from sklearn.metrics import roc_auc_score

from petcore import run_study
from petcore.study.presets import PRESETS
from petgui.dialogs.export import ExportDialog
from petgui.importing.dialog import ImportDialog
from tests.clinic import clinic

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit)


@pytest.fixture
def table(save):
    return save(clinic(300).drop(columns="p_old").to_csv(index=False), "clinic.csv")


def bring(user, path, button=None):
    user.click(button or user.window.welcome.data)
    user.choose(path)
    user.click(user.dialog(ImportDialog).accept_button)
    user.wait(lambda: user.setup.tables.uses.n_rows)


def run_quickly(user):
    user.setup.learners.tick(["LogisticRegression", "ShrunkTree"])
    user.type(user.setup.training.sizes, "50, 100")
    user.run()
    user.wait(lambda: user.session.study)
    user.settle()


def test_ones_own_table_is_shown_and_starts_from_the_best_learners(user, table):
    bring(user, table)
    user.wait(lambda: "300 rows" in user.window.data.page.answer)
    plan = user.setup.draft().plan
    assert (set(plan.learners), plan.design.n_folds) == (set(PRESETS["best"].plan.learners), 5)
    assert "the latest rows by admitted, each hospital in turn, or another table" in user.setup.design.hint.text()


@pytest.mark.parametrize(
    ("label", "design"),
    [
        ("Folds", {"folds": 5}),
        ("The latest rows", {"split_by_time": "admitted"}),
        ("Each site", {"split_by_site": "hospital"}),
    ],
)
def test_each_design_gives_the_command_lines_numbers(user, table, tmp_path, label, design):
    bring(user, table)
    user.pick(user.setup.design.kinds, label)
    run_quickly(user)
    study = user.session.study
    options = {"learners": study.plan.learners, "train_sizes": [50, 100], "repeats": study.plan.repeats}
    assert study.scores().equals(run_study(table, tmp_path / "line.petlab", **design, **options).scores())
    best = study.scores().query("train_percent == 100").groupby("learner")["mse"].mean().idxmin()
    assert user.page.answer.startswith(f"Use {best}.")

    user.window.go_to_step("Data")
    user.tick_column(user.setup.design.subgroups, "age")
    assert user.setup.run.text() == "Add the Subgroups"
    user.run()
    user.settle()
    user.look_at("subgroups")
    assert any(name.startswith("age: up to") for name in user.views.shown.table["subgroup"].cells)


def test_an_internal_validation_offers_the_harder_tests(user, tmp_path):
    user.open(run_study("liver", tmp_path / "s.petlab", learners="C4.4", repeats=2).path, "validation")
    user.click(user.views.elsewhere)
    assert user.window.steps.step == "Data" and user.setup.design.kinds.view().isVisible()
    user.setup.design.kinds.hidePopup()


def test_from_a_test_table_to_the_report(user, table, save, tmp_path):
    elsewhere = clinic(200, seed=1)
    bring(user, table)
    user.pick(user.setup.design.kinds, "Another table")
    user.choose(save("a,died\n1,yes\n2,no\n", "other.csv"))
    assert "marker" in user.answer("OK")
    user.click(user.setup.design.file)
    user.choose(save(elsewhere.to_csv(index=False), "elsewhere.csv"))
    user.wait(lambda: user.setup.design.scores.ticked() == ("p_old",))
    run_quickly(user)
    assert user.session.study.designs == ("5 folds", "test: elsewhere.csv")
    user.look_at("validation")
    user.pick(user.views.shared.fields["design"], "5 folds")
    user.settle()
    assert "elsewhere.csv" not in user.views.shown.title
    user.pick(user.views.shared.fields["design"], "test: elsewhere.csv")
    user.settle()
    user.pick(user.views.shared.fields["learner"], "p_old")
    user.settle()
    said = f"p_old has an AUC of {roc_auc_score(elsewhere['died'] == 'yes', elsewhere['p_old']):.3f}"
    assert said in user.page.answer

    user.click(user.window.steps.report)
    user.click(user.dialog(ExportDialog).save)
    user.choose(tmp_path / "report")
    user.wait(lambda: user.window.banner.label.text().startswith("Saved"))
    assert said in " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "report.docx").paragraphs)


def test_checking_predictions_trains_nothing(user, save):
    bring(user, save(clinic(200).to_csv(index=False)), user.window.welcome.check)
    user.run()
    user.wait(lambda: user.session.study)
    user.settle()
    assert (user.session.study.plan.learners, user.views.shown.topic) == (("p_old",), "validation")
    assert not user.window.steps.allows("Use")


def test_the_choices_hold_across_views_and_are_there_on_reopening(launch, finished):
    user = launch()
    user.open(finished.path, "threshold")
    user.pick(user.views.shared.fields["learner"], "C4.5P")
    user.settle()
    user.qtbot.keyClick(user.views.shared.fields["train_percent"].slider, Qt.Key.Key_Home)
    user.type(user.views.controls.fields["threshold"].cost, "4\r")
    user.settle()
    user.look_at("four-figures")
    user.leave()
    again = launch()
    again.open(finished.path, "threshold")
    assert again.page.title.text().startswith("C4.5P at a threshold of 20.0%: liver (selector = 1), trained on 69 rows")


def test_the_lesson_runs_in_one_click(user):
    user.click(user.window.welcome.lesson)
    user.wait(lambda: user.session.study)
    user.settle()
    assert user.page.title.text().startswith("A pruned tree cannot tell rows apart")
    assert [panel.title for panel in user.page.chart.chart.panels][1] == "Reliability"


def test_every_control_has_a_name_and_takes_the_keyboard(user, table):
    def check():
        for widget in user.window.centralWidget().findChildren(QWidget):
            is_part = isinstance(widget.parentWidget(), CONTROLS)
            if isinstance(widget, CONTROLS) and widget.isVisible() and not is_part:
                name = widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)
                assert name and widget.focusPolicy() & Qt.FocusPolicy.TabFocus, (type(widget), name)

    check()
    bring(user, table)
    check()
    run_quickly(user)
    for step in ("Compare", "Validate", "Use"):
        for topic in user.views.topics_of(step):
            user.look_at(topic.name)
            check()
