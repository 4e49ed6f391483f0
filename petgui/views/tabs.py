"""Choosing a topic, asking the child process for it, and keeping it fresh while a study runs."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTabBar, QWidget

from petcore.report.exhibit import Selection
from petcore.report.topics.registry import TOPICS
from petgui.background import calls
from petgui.background.child import Child
from petgui.background.messages import StudyHandle, ViewData
from petgui.common.widgets import one_shot_timer, push_button, vertical
from petgui.views.controls import Controls
from petgui.views.page import Page

TABS = tuple(dict.fromkeys(topic.step for topic in TOPICS.values()))
_REST = 10  # a live view rests this many times as long as it took to build, to leave the cores to the study
_FIRST_REST, _LONGEST_REST = 0.3, 3.0  # seconds; rests grow between these, since curves settle as repeats come in
_TIMEOUT = 3.0  # seconds after which a view that is no longer wanted is abandoned


class Views(QWidget):
    displayed = Signal()

    def __init__(self, child: Child) -> None:
        super().__init__()
        self.shown: ViewData | None = None
        self.topic, self.selection = "summary", Selection()
        self.user_chose_view = False  # whether the user has chosen a view since the study began to run
        self._child = child
        self._handle: StudyHandle | None = None
        self._last_topics: dict[str, str] = {}
        self._asked: tuple[StudyHandle, str, Selection] | None = None
        self._asked_at, self._stale = 0.0, False
        self._least_rest = _FIRST_REST
        self._rest = one_shot_timer(self, self._refresh_if_stale)
        self._slow = one_shot_timer(self, self._say_working, 1000)

        self.tabs, self.topics = QTabBar(expanding=False, drawBase=False), QTabBar(expanding=False, drawBase=False)
        self.tabs.setObjectName("tabs")
        self.topics.setObjectName("topics")
        for tab in TABS:
            self.tabs.addTab(tab)
        self.controls, self.page = Controls(), Page()
        self.numbers = QPushButton("Numbers", checkable=True, toolTip="Show the table behind the chart.")  # type: ignore[call-overload]
        self.score = push_button("Score Rows…", tip="Train a learner on all the rows, and score a file of new ones.")
        self.export = push_button("Export…", tip="Save this figure or table, or everything.")
        self.tabs.currentChanged.connect(lambda index: self.go_to_tab(TABS[index]))
        self.topics.currentChanged.connect(lambda index: self._follow({"topic": self.topics.tabData(index)}))
        self.controls.edited.connect(self._edit)
        self.page.chart.followed.connect(self._follow)
        self.page.legend.hidden_changed.connect(lambda hidden: self._edit({"hidden": hidden}))
        self.numbers.toggled.connect(self._display)
        self._lay_out()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        top.addWidget(self.tabs, 1)
        top.addWidget(self.numbers)
        top.addWidget(self.score)
        top.addWidget(self.export)
        head = vertical(spacing=5, margins=(8, 2, 8, 6))
        head.addLayout(top)
        head.addWidget(self.topics)
        head.addWidget(self.controls)
        column = vertical(self, spacing=0)
        column.addLayout(head)
        column.addWidget(self.page, 1)

    @property
    def settled(self) -> bool:
        """Whether the screen shows what was last asked for."""
        return self._asked is None and not self._stale and not self.page.chart.drawing

    def reset(self) -> None:
        """Forget what was shown and chosen, since another study is coming."""
        self._handle, self._asked, self.shown, self.selection = None, None, None, Selection()
        self.controls.hide()
        self.export.setEnabled(False)
        self.page.show_message("Reading the study…")

    def show_study(self, handle: StudyHandle | None, *, with_paper: bool = False) -> None:
        self.tabs.blockSignals(True)
        self.tabs.setTabVisible(TABS.index("Paper"), with_paper)
        self.tabs.blockSignals(False)
        self._handle, self._asked, self._stale = handle, None, False
        if self.shown:
            self._ask()

    def go_to_tab(self, tab: str) -> None:
        if self.tabs.isTabVisible(TABS.index(tab)):
            first = next(name for name, topic in TOPICS.items() if topic.step == tab)
            self._follow({"topic": self._last_topics.get(tab, first)})

    def go_to(self, topic: str) -> None:
        self.topic, tab = topic, TOPICS[topic].step
        self._last_topics[tab] = topic
        siblings = [other for other in TOPICS.values() if other.step == tab]
        for bar in (self.tabs, self.topics):
            bar.blockSignals(True)
        self.tabs.setCurrentIndex(TABS.index(tab))
        if self.topics.tabData(0) != siblings[0].name:
            while self.topics.count():
                self.topics.removeTab(0)
            for place, sibling in enumerate(siblings):
                self.topics.addTab(sibling.label)
                self.topics.setTabData(place, sibling.name)
                self.topics.setTabToolTip(place, sibling.question)
        self.topics.setCurrentIndex(siblings.index(TOPICS[topic]))
        self.topics.setVisible(len(siblings) > 1)
        for bar in (self.tabs, self.topics):
            bar.blockSignals(False)
        self._ask_now()

    def refresh(self) -> None:
        """The study has grown."""
        self._stale = self._handle is not None
        self._refresh_if_stale()

    def catch_up(self) -> None:
        """A run has ended, so there is no reason to rest."""
        self._rest.stop()
        self._least_rest = _FIRST_REST
        self.refresh()

    def _follow(self, link: dict[str, Any]) -> None:
        changes: dict[str, Any] = {"node": 0, **link}
        topic = changes.pop("topic", self.topic)
        self.user_chose_view = True
        self.selection = replace(self.selection, **changes)
        self.go_to(topic)

    def _edit(self, changes: dict[str, Any]) -> None:
        # The learner shown by default is the best one, which must not change under a moving slider.
        keeps_learner = self.shown and "learner" in self.shown.controls and "hidden" not in changes
        self._follow({"learner": self.shown.selection.learner} | changes if self.shown and keeps_learner else changes)

    def _refresh_if_stale(self) -> None:
        if self._stale and self._asked is None and not self._rest.isActive():
            self._ask()

    def _ask_now(self) -> None:
        if self._asked and self.shown and time.perf_counter() - self._asked_at > _TIMEOUT:
            self._child.cancel()
        self._slow.start()
        self._least_rest = _FIRST_REST
        self._ask()

    def _ask(self) -> None:
        if self._handle is None:
            return
        asked = self._asked = (self._handle, self.topic, self.selection)
        self._asked_at, self._stale = time.perf_counter(), False
        self._child.call(
            calls.LOOK,
            *asked,
            done=partial(self._arrive, asked),
            failed=partial(self._arrive, asked),
        )

    def _arrive(self, asked: tuple[StudyHandle, str, Selection], reply: ViewData | str) -> None:
        newest = asked is self._asked
        if newest:
            self._asked = None
            self._slow.stop()
            self.unsetCursor()
            took = time.perf_counter() - self._asked_at if self.shown and self.shown.chart else 0
            self._rest.start(round(1000 * min(max(_REST * took, self._least_rest), _LONGEST_REST)))
            self._least_rest += 0.1
        if asked[:2] != (self._handle, self.topic):
            return
        if isinstance(reply, str):
            self.page.show_message("This cannot be shown", reply)
            return
        if self.shown is None or self.shown.topic != reply.topic:
            self.page.chart.enlarge(None)
        self.shown = reply
        if newest:  # an older reply would pull a moving slider back
            self.controls.display(reply)
        self._display()

    def _display(self) -> None:
        if self.shown:
            self.numbers.setEnabled(bool(self.shown.chart and self.shown.table))
            self.export.setEnabled(True)
            self.page.show_exhibit(self.shown, as_numbers=self.numbers.isChecked())
            self.displayed.emit()

    def _say_working(self) -> None:
        if self._asked:
            self.setCursor(Qt.CursorShape.BusyCursor)
            self.page.show_message(TOPICS[self.topic].question, "Working it out…")
