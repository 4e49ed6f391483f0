"""The steps after a run: choosing a topic, asking the child process for it, and keeping it fresh while a study runs."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from petcore.report.exhibit import Selection, Topic
from petcore.report.topics.registry import TOPICS
from petcore.study.plan import Plan
from petgui.background import calls
from petgui.background.child import Child
from petgui.background.messages import StudyHandle, ViewData
from petgui.common.widgets import horizontal, one_shot_timer, push_button, vertical
from petgui.use.page import UsePage
from petgui.views.controls import OF_ONE_VIEW, SHARED, Controls
from petgui.views.page import Page
from petgui.views.topic_bar import TopicBar

# The Use step has a page of its own, which takes the same choices as the views.
USE = replace(
    TOPICS["threshold"], name="use", step="Use", reads=("dataset", "learner", "threshold"), needs_training=True
)
_TOPICS = TOPICS | {USE.name: USE}
_HOW_TO_OPEN = " Double-click one, or press Enter, to see its values and the model's reasons."
_REST = 10  # a live view rests this many times as long as it took to build, to leave the cores to the study
_FIRST_REST, _LONGEST_REST = 0.3, 3.0  # seconds; rests grow between these, since curves settle as repeats come in
_TIMEOUT = 3.0  # seconds after which a view that is no longer wanted is abandoned


class Views(QWidget):
    displayed = Signal()
    moved = Signal()  # to another topic

    def __init__(self, child: Child, use: UsePage) -> None:
        super().__init__()
        self.shown: ViewData | None = None
        self.topic, self.selection = TOPICS["summary"], Selection()
        self.user_chose_view = False  # whether the user has chosen a view since the study began to run
        self._child, self.use = child, use
        self._handle: StudyHandle | None = None
        self._plan = Plan()
        self._row_to_try: tuple[int, Selection] | None = None
        self._last_topics: dict[str, Topic] = {}
        self._asked: tuple[StudyHandle, Topic, Selection] | None = None
        self._asked_at, self._stale = 0.0, False
        self._least_rest = _FIRST_REST
        self._rest = one_shot_timer(self, self._refresh_if_stale)
        self._slow = one_shot_timer(self, self._say_working, 1000)

        self.topics, self.page, self._head, self._pages = TopicBar(), Page(), QWidget(), QStackedWidget()
        self.shared, self.controls = Controls(SHARED), Controls(OF_ONE_VIEW)  # the window finds the first its place
        self.numbers = QPushButton("Numbers", checkable=True, toolTip="Show the table behind the chart.")  # type: ignore[call-overload]
        self.export = push_button("Export…", tip="Save this figure or table, or everything.")
        self.elsewhere = push_button("Test Elsewhere…", tip="Test on another table, time or site, as a new study.")
        self.topics.chosen.connect(lambda name: self._follow({"topic": name}))
        for signal in (self.shared.edited, self.controls.edited, use.threshold.edited, self.page.chart.followed):
            signal.connect(self._follow)
        self.page.legend.hidden_changed.connect(lambda hidden: self._follow({"hidden": hidden}))
        self.page.table.activated.connect(self._try_row)
        self.numbers.toggled.connect(self._display)
        self._lay_out()

    def _lay_out(self) -> None:
        head = horizontal(self._head, spacing=6, margins=(10, 4, 8, 5))
        head.addWidget(self.topics)
        head.addStretch(1)
        for widget in (self.elsewhere, self.controls, self.numbers, self.export):
            head.addWidget(widget)
        self._pages.addWidget(self.page)
        self._pages.addWidget(self.use)
        column = vertical(self, spacing=0)
        column.addWidget(self._head)
        column.addWidget(self._pages, 1)

    @property
    def settled(self) -> bool:
        """Whether the screen shows what was last asked for."""
        return self._asked is None and not self._stale and not self.page.chart.drawing and self.use.settled

    def reset(self) -> None:
        """Forget what was shown and chosen, since another study is coming."""
        self._handle, self._asked, self.shown, self.selection = None, None, None, Selection()
        self._last_topics.clear()
        self._row_to_try = None
        self.use.close_model()
        for controls in (self.shared, self.controls):
            controls.hide()
        self.export.setEnabled(False)
        self.page.show_message("Reading the study…")

    def show_study(self, handle: StudyHandle | None, plan: Plan) -> None:
        is_new = self._handle is None
        self._handle, self._plan, self._asked, self._stale = handle, plan, None, False
        if handle and is_new:
            self._child.call(calls.SAVED_CHOICES, handle, done=partial(self._adopt, handle), failed=lambda _: None)
        elif self.shown:
            self._ask()

    def _adopt(self, handle: StudyHandle, saved: Selection) -> None:
        if handle == self._handle and self.selection == Selection() != saved:
            self.selection = saved
            self._ask()

    def topics_of(self, step: str) -> list[Topic]:
        """Those that can say something of this study."""
        return [t for t in _TOPICS.values() if t.step == step and (self._plan.design.trains or not t.needs_training)]

    def go_to_step(self, step: str) -> None:
        self.user_chose_view = True
        self.go_to(self._last_topics.get(step, (self.topics_of(step) or [USE])[0]).name)

    def go_to(self, name: str) -> None:
        topic = self.topic = self._last_topics[_TOPICS[name].step] = _TOPICS[name]
        self.topics.show_topics(self.topics_of(topic.step), topic)
        self._pages.setCurrentWidget(self.use if topic is USE else self.page)
        self._head.setVisible(topic is not USE)
        is_internal = self._plan.design.evidence == "splits" and len(self._plan.datasets) == 1
        self.elsewhere.setVisible(is_internal and name in ("summary", "validation"))
        self._ask_now()
        self.moved.emit()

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
        topic = changes.pop("topic", self.topic.name)
        if "train_percent" in changes and self.shown and "learner" in self.shown.controls:
            changes.setdefault("learner", self.shown.selection.learner)  # it must not change under a moving slider
        self.user_chose_view = True
        self.selection = replace(self.selection, **changes)
        self.go_to(topic)
        if self._handle and changes.keys() & {"learner", "train_percent", "threshold"}:
            # A study that is read-only can still be viewed, so a refusal is no news.
            self._child.call(
                calls.SAVE_CHOICES, self._handle, self.selection, done=lambda _: None, failed=lambda _: None
            )

    def _try_row(self, index: QModelIndex) -> None:
        if self.shown and self._opens_rows:
            number = self.shown.table["row"].cells[self.page.table.table.order[index.row()]]
            self._row_to_try = int(number), self.shown.selection
            self._follow({"topic": USE.name, "learner": self.shown.selection.learner})

    @property
    def _opens_rows(self) -> bool:
        return bool(self.shown and self.shown.topic == "held-out" and self.shown.table and self._plan.design.trains)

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

    def _arrive(self, asked: tuple[StudyHandle, Topic, Selection], reply: ViewData | str) -> None:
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
            self.shared.display(reply)
            (self.use.threshold if self.topic is USE else self.controls).display(reply)
        self._display()

    def _display(self) -> None:
        if self.shown:
            self.numbers.setEnabled(bool(self.shown.chart and self.shown.table))
            self.export.setEnabled(True)
            caption = self.shown.caption + (_HOW_TO_OPEN if self._opens_rows else "")
            self.page.show_exhibit(replace(self.shown, caption=caption), as_numbers=self.numbers.isChecked())
            if self.shown.topic == USE.name:
                self.use.show_study(self._handle, self.shown.selection)
                if self._row_to_try:
                    self.use.try_row(*self._row_to_try)
                self._row_to_try = None
            self.displayed.emit()

    def _say_working(self) -> None:
        if self._asked:
            self.setCursor(Qt.CursorShape.BusyCursor)
            self.page.show_message(self.topic.question, "Working it out…")
