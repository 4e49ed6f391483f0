"""The lesson: from a pruned tree to bagging, one idea a step."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from petcore.report.topics.registry import TOPICS
from petgui.cards.choices import control
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Headline, Query, View
from petgui.kit.controls import Button, text
from petgui.kit.layouts import column, row
from petgui.kit.parts import Card
from petgui.kit.theme import GUTTER
from petgui.lab import Lab
from petgui.pages.page import Action, Page

_PARTS = [name for name, topic in TOPICS.items() if topic.step == "Lesson"]


class LessonPage(Page):
    first_tab, one_dataset = _PARTS[0], True

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._idea = 0  # the paragraph of this part; -1 is its last
        self.words, self.key = text(role="prose", wraps=True), text("", "note", "muted", wraps=True)
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.back = Button("Back", partial(self._move, -1), picture="arrow-left-bold")
        self.next = Button("Next", partial(self._move, 1), "primary", "arrow-right-bold")
        self.idea = Card("", (self.words, 1), row(self.back, (self.next.wide(), 1)))
        self.idea.setFixedWidth(320)
        self.drawing = ViewCard(lab, "", self._ask, controls=[control(lab.results, "repeat")])
        self.drawing.tells = False
        self.drawing.body.addWidget(self.key)
        self.drawing.displayed.connect(self._show_idea)
        self.offer_tabs({name: TOPICS[name].label for name in _PARTS})
        lab.results.cleared.connect(lambda: self.show_tab(_PARTS[0]))

    @property
    def action(self) -> Action:
        return Action("Open your table", "folder-open-bold", self.lab.choose_table)

    def _ask(self) -> Query | None:
        return None if self.lab.session.running else self.lab.results.topic(self.tab)

    def _make(self) -> QLayout:
        return row(self.idea, (column(self.drawing), 1), gap=GUTTER)

    def show_body(self, key: str, make: object) -> None:
        super().show_body("all", self._make)

    def show_tab(self, tab: str = "", idea: int = 0) -> None:
        if tab not in ("", self.tab) or not self.tab:
            self._idea = idea
            super().show_tab(tab)
            self.announce(Headline(TOPICS[self.tab].question, f"Part {_PARTS.index(self.tab) + 1} of {len(_PARTS)}"))
            self.drawing.title.setText(TOPICS[self.tab].label)
            self.lab.results.choose(node=0)

    def _show_idea(self, view: View) -> None:
        self._idea = min(self._idea % len(view.answer), len(view.answer) - 1)
        self.idea.title.setText(view.leads[self._idea])
        self.idea.note.setText(f"{self._idea + 1} of {len(view.answer)}")
        self.words.setText(view.answer[self._idea])
        self.key.setText(view.caption)
        self.back.setEnabled(bool(self._idea) or self.tab != _PARTS[0])
        self.next.setEnabled(self._idea + 1 < len(view.answer) or self.tab != _PARTS[-1])

    def _move(self, way: int) -> None:
        if self.drawing.view is None or self.drawing.feed.busy:
            return
        if 0 <= self._idea + way < len(self.drawing.view.answer):
            self._idea += way
            self._show_idea(self.drawing.view)
        else:
            self.show_tab(_PARTS[_PARTS.index(self.tab) + way], min(way, 0))
