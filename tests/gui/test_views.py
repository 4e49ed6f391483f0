import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from petcore import analyse
from petcore.report.topics.registry import TOPICS
from tests.report.contents import CONTENTS


def lines(user, panel=0):
    return {mark.series: mark for mark in user.page.chart.panels[panel].marks.marks if getattr(mark, "series", "")}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_what_each_view_shows(user, finished, theme):
    user.window.set_theme(theme)
    user.open(finished.path)
    for topic in TOPICS:
        user.look_at(topic)
        user.window.grab()
        page, expected = user.page, CONTENTS[topic]
        assert page.title.text().startswith(expected.title) and expected.words in page.answer, topic
        assert (len(page.chart.chart.panels) if page.chart.isVisible() else 0) == expected.panels, topic
        assert page.table.isVisible() == bool(expected.column and not expected.panels), topic
    assert (user.window.palette().base().color().lightness() < 128) == (theme == "dark")


def test_a_curve_is_the_mean_of_its_scores_and_a_click_opens_its_diagram(user, finished):
    user.open(finished.path, "curves")
    user.pick(user.views.shared.fields["dataset"], "house-votes")
    user.settle()
    scores = finished.scores().query("dataset == 'house-votes' and learner == 'CFT.LC.UP'")
    curve, chart = lines(user)["CFT.LC.UP"], user.page.chart
    np.testing.assert_allclose(curve.y, scores.groupby("train_percent")["mse"].mean())

    spot = next(spot for spot in chart.panels[0].marks.spots() if spot.tip == curve.tips[1])
    assert f"{curve.y[1]:.4f}" in spot.tip
    user.qtbot.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=chart.mapFromScene(spot.position))
    user.settle()
    shown = user.views.shown
    assert (shown.topic, shown.selection.learner, shown.selection.train_percent) == ("reliability", "CFT.LC.UP", 40)


def test_the_slider_and_the_binning_change_the_diagram(user, finished):
    user.open(finished.path, "reliability")
    fields = user.views.shared.fields | user.views.controls.fields
    user.qtbot.keyClick(fields["train_percent"].slider, Qt.Key.Key_Home)
    fields["binning"].activated.emit(2)
    user.settle()
    chosen = user.views.shown.selection
    assert chosen.train_percent == 20 and chosen.binning != "default"
    expected = analyse(finished, "reliability", dataset=chosen.dataset, train_percent=20, binning=chosen.binning)
    np.testing.assert_array_equal(user.views.shown.table["rows"].cells, expected["rows"])


def test_the_legend_hides_a_learner_and_keys_enlarge_a_panel(user, finished):
    user.open(finished.path, "curves")
    legend = user.page.legend
    legend.setCurrentRow(1)
    user.settle()
    assert user.page.chart.panels[0].marks.highlighted == "C4.4"
    user.qtbot.keyClick(legend, Qt.Key.Key_Space)
    user.settle()
    assert set(lines(user)) == {"C4.5P", "CFT.LC.UP", "RDTF"}
    user.qtbot.keyClick(user.page.chart, Qt.Key.Key_7)
    user.settle()
    assert [item.panel.title for item in user.page.chart.panels if item.isVisible()] == ["AUC (higher is better)"]


def test_results_sort_and_paste_at_full_precision(user, finished):
    user.open(finished.path, "results")
    user.pick(user.views.shared.fields["dataset"], "liver")
    user.settle()
    user.page.table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    user.page.table.copy()
    pasted = pd.read_csv(io.StringIO(QApplication.clipboard().text()), sep="\t", index_col=0).iloc[:, 0]
    means = finished.scores().query("dataset == 'liver' and train_percent == 80").groupby("learner")["mse"].mean()
    means = means.sort_values(ascending=False)
    assert list(pasted.index) == list(means.index)
    np.testing.assert_allclose(pasted, means, rtol=1e-12)
    assert user.page.table.model().index(3, 1).data(Qt.ItemDataRole.FontRole).bold()
