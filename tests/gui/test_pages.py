"""What the pages show of a finished study, and how their charts and tables answer the pointer and the keyboard."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QToolTip,
    QWidget,
)

from petcore import analyse, run_study
from petcore.report.exhibit import Selection
from petcore.report.topics.registry import TOPICS, show
from petgui.cards.view_card import ViewCard
from tests.clinic import unscored

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit)


def test_every_topic_has_a_place_and_shows_what_scripts_get(user, finished):
    user.open(finished.path)
    for name, topic in TOPICS.items():
        if topic.step in ("Compare", "Validate") and name not in (
            "sweep",
            "class-share",
            "subgroups",
            "confusion",
            "reliability",
        ):
            page = user.go(topic.step, name)
            assert name in [*page.tabs.buttons, *(action.data() for action in page.more.menu().actions())]
            user.window.grab()
            view = page.body.findChild(ViewCard).view
            expected = show(finished, name, Selection())[1]
            assert len(view.chart.panels if view.chart else ()) == len(expected.chart.panels if expected.chart else ())
            assert (view.title, view.answer) == (expected.title, expected.answer)


def test_a_value_stays_after_hovering_and_a_click_opens_its_diagram(user, finished):
    user.open(finished.path)
    user.pick(user.top.pickers["dataset"], "liver")
    user.settle()
    chart = user.page.curves.chart
    mean = finished.scores().query("dataset == 'liver' and learner == 'C4.5P' and train_percent == 40")["mse"].mean()
    spot = chart.panels[0].marks.spot_with(("C4.5P", 1))
    for at in (chart.mapFromScene(spot.position), QPoint(2, 2)):
        user.qtbot.mouseMove(chart.viewport(), at)
        user.wait(lambda: chart.spot.tip == f"C4.5P: {mean:.4f} at 138 rows")
    places = sorted(place.center().y() for place in chart.panels[0].names.values())
    assert len(places) == 4 and np.diff(places).min() > 16

    user.qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=chart.mapFromScene(spot.position))
    user.settle()
    assert (user.page.tab, user.top.pickers["learner"].value, user.top.pickers["train_percent"].value) == (
        "reliability",
        "C4.5P",
        40,
    )
    user.lab.results.choose(binning="width", bins=4)
    user.settle()
    options = {"dataset": "liver", "train_percent": 40, "binning": "width", "bins": 4}
    expected = analyse(finished, "reliability", **options).query("learner == 'C4.5P'")
    assert [row[3].text for row in user.page.bins.board.rows] == [
        f"{share:.1%}" for share in expected["observed_share"]
    ]
    plot = user.page.diagram.chart.panels[0].box.size()
    assert plot.width() == pytest.approx(plot.height(), abs=1)


def test_an_enlarged_panel_is_exported_alone_without_a_hidden_learner(user, finished, tmp_path):
    user.open(finished.path)
    user.lab.results.choose(hidden=frozenset({"C4.5P"}))
    (card,) = user.go("Compare", "curves").cards()
    user.press(card.chart, "Down")
    user.press(card.chart, "7")
    user.settle()
    assert card.chart.panels[0].marks.highlighted == "C4.4"
    user.click(card.export)
    dialog = user.dialog()
    user.click(dialog.kinds["svg"])
    user.wait(dialog.picture.isVisible)
    user.save(dialog.save, tmp_path / "auc")
    texts = set(ElementTree.parse(tmp_path / "auc.svg").getroot().itertext())
    assert {text for text in texts if "is better" in text} == {"AUC (higher is better)"}
    assert "C4.4" in texts and "C4.5P" not in texts


def test_scores_sort_and_paste_at_full_precision(user, finished):
    user.open(finished.path)
    user.pick(user.top.pickers["dataset"], "liver")
    table = user.go("Compare", "results").cards()[0].table
    table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    table.copy()
    pasted = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t", index_col=0).iloc[:, 0]
    means = finished.scores().query("dataset == 'liver' and train_percent == 80").groupby("learner")["mse"].mean()
    pd.testing.assert_series_equal(pasted, means.sort_values(ascending=False), check_names=False, rtol=1e-12)


def test_exporting_everything_replaces_nothing(user, tmp_path):
    study = run_study("liver", tmp_path / "s.petlab", learners="C4.4", train_sizes=[50], repeats=2)
    (mine := tmp_path / "out" / "s export").mkdir(parents=True)
    (mine / "scores.csv").write_text("mine")
    user.open(study.path)
    user.lab.write_report()
    dialog = user.dialog()
    user.click(dialog.kinds[""])
    user.pick(dialog.dpi, "72")
    user.click(dialog.save)
    user.choose(mine.parent)
    user.wait(lambda: user.news.startswith("Saved"))
    assert (mine / "scores.csv").read_text() == "mine"
    pd.testing.assert_frame_equal(pd.read_csv(mine.parent / "s export (2)" / "scores.csv"), study.scores(), rtol=1e-12)


def test_the_paper_has_its_panels_first_and_its_claims_as_badges(user, tmp_path):
    user.open(run_study(["liver", "spect"], tmp_path / "s.petlab", train_sizes=[20, 80], repeats=2).path)
    (card,) = user.go("Paper").cards()
    assert len(card.view.chart.panels) == 9 and len({style.colour for style in card.view.chart.legend.values()}) >= 12
    assert user.page.headline.text().startswith("0 of the paper's")  # two data sets can show none
    badges = {row[0].badge.text for row in user.go("Paper", "claims").cards()[0].view.board.rows}
    assert badges == {"Cannot tell", "Not judged"}

    user.open(run_study("liver", tmp_path / "t.petlab", train_sizes=[30], repeats=1).path)
    assert "this study has other sizes" in user.go("Paper", "claims").body.findChild(ViewCard).message.label.text()


def test_the_lesson_starts_by_enter_and_goes_one_idea_a_step(user):
    user.press(user.page.lesson, "Return")
    user.wait(lambda: user.window.place == "Lesson")
    user.settle()
    lesson, seen = user.page, []
    while lesson.next.isEnabled():
        seen.append((lesson.tab, lesson.idea.title.text()))
        if lesson.idea.title.text() == "The lit leaf":
            (lit,) = [mark for mark in lesson.drawing.view.chart.panels[0].marks if getattr(mark, "lit", False)]
            assert lit.text.split("says ")[1].split()[0] in lesson.words.text()
        user.click(lesson.next)
        user.settle()
    assert len(seen) == len(set(seen)) > 10 and [idea for _, idea in seen].count("The lit leaf") == 3
    assert lesson.tab == "lesson-bagged"


def test_every_page_fits_and_its_controls_have_names_and_take_the_keyboard(user, save):
    def check():
        user.window.grab()
        assert user.window.size().toTuple() == (1280, 720)
        reached = []
        user.window.rail.stops["Home"].setFocus()
        while user.window.focusWidget() not in reached:
            reached.append(user.window.focusWidget())
            user.press(reached[-1], "Tab")
        if user.window.place == "Setup":
            learners = user.page.learners
            assert reached[reached.index(learners.clear) + 1] is learners.groups["Recommended"].buttons["PETBlend"]
        for widget in user.window.centralWidget().findChildren(QWidget):
            if isinstance(widget, CONTROLS) and widget.isVisible() and not isinstance(widget.parentWidget(), CONTROLS):
                name = widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)
                assert name and (widget in reached or not widget.isEnabled()), (widget, name)
            if isinstance(widget, QScrollArea) and widget.isVisible():
                assert widget.widget().width() <= widget.viewport().width(), user.window.place

    check()
    user.drop(save(unscored(200).to_csv(index=False)))
    user.settle()
    check()
    user.setup.change(learners=("LogisticRegression", "ShrunkTree"), repeats=1)
    user.run()
    user.window.set_theme("dark")
    for place in ("Home", "Setup", "Compare", "Validate", "Use"):
        for tab in list(user.go(place).tabs.buttons) or [""]:
            user.go(place, tab)
            check()
    assert user.window.grab().toImage().pixelColor(600, 2) == QColor("#171a22")


def test_a_term_explains_itself_when_it_gets_the_focus(user, finished):
    user.open(finished.path)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.page.tiles[0].setFocus()
    QTest.keyClick(user.window.windowHandle(), Qt.Key.Key_Tab)
    assert "AUC: The chance that a row" in QToolTip.text()


def test_the_focus_has_a_ring_only_from_a_press_of_tab_until_a_click(user, finished):
    user.open(finished.path)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    first, second = user.page.tiles[:2]
    first.setFocus()  # as when a page that had the focus is left
    assert not first.property("ring")
    QTest.keyClick(user.window.windowHandle(), Qt.Key.Key_Tab)
    assert second.property("ring") == "on"
    ringed = second.grab().toImage()
    QTest.mouseClick(user.window.windowHandle(), Qt.MouseButton.LeftButton, pos=QPoint(400, 2))
    assert not second.property("ring")
    assert second.grab().toImage() != ringed
