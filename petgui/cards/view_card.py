"""The card that shows an exhibit: its words, its chart or table, the numbers behind it, and its export."""

import html
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from petcore.report.topics.registry import TOPICS
from petgui.cards.choices import FIELDS, control
from petgui.charts.view import ChartView
from petgui.content.messages import Query, View
from petgui.kit.board import BoardView
from petgui.kit.controls import Button, plain_tip, text
from petgui.kit.glossary import explain
from petgui.kit.layouts import column, frame
from petgui.kit.parts import Card, Message
from petgui.kit.table import TableView
from petgui.lab import Lab
from petgui.state.results import Feed

_MOST_UNSCROLLED = 13  # rows of a table
_ANY = 100_000  # pixels


class ViewCard(Card):
    displayed = Signal(object)  # a View
    picked = Signal(object)  # the key of a row of its board, or the place of a row of its table

    def __init__(
        self,
        lab: Lab,
        title: str,
        ask: Callable[[], Query | None],
        *,
        note: str = "",
        controls: Iterable[QWidget] = (),
        live: bool = False,
        wordy: bool = False,
        heights: tuple[int, int] = (24, 34),
    ) -> None:
        """A `wordy` card has its view's own title and caption. In another, the caption is the title's tooltip."""
        self.numbers = Button("", self._redisplay, "quiet", "table-bold", "Show the numbers")
        self.export = Button("", self.open_export, "quiet", "download-simple-bold", "Export this")
        super().__init__(title, note=note, tools=(*controls, self.numbers, self.export))
        self.view: View | None = None
        self.waiting = "This appears when the run ends."
        self.least = 280 * wordy  # pixels that a chart is given, where the page must scroll for them too
        self._lab, self._wordy, self._heights, self._name = lab, wordy, heights, title
        self.numbers.setCheckable(True)
        self.words, self.caption, self.message = (
            text(tone="soft", wraps=True),
            text("", "note", "muted", wraps=True),
            Message(),
        )
        self.tells = True  # whether it shows its view's words, or leaves them to a card beside it
        self.words.setTextFormat(Qt.TextFormat.RichText)  # only for the leads; every text is escaped
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._words = frame(
            column(self.words, margins=(0, 0, 0, 0) if wordy else (10, 5, 10, 5)), "" if wordy else "well"
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message)
        for part in (self._words, self._stack, self.caption) if wordy else (self._stack, self._words):
            self.body.addWidget(part, 100 * (part is self._stack))
        self.body.addStretch(0 if not wordy else 1)
        self.feed = Feed(self, lab.results, ask, live=live)
        self.feed.arrived.connect(self.display)
        self.feed.failed.connect(self._on_failure)
        self.feed.emptied.connect(lambda: self.say(self.waiting if lab.session.running else "", "hourglass"))
        self.feed.slow.connect(lambda: self.say("Working it out…", "hourglass"))
        self.say("", "hourglass")

    @classmethod
    def of_topic(cls, lab: Lab, name: str, ask: Callable[[], Query | None] | None = None, *more: QWidget) -> "ViewCard":
        controls = (*more, *(control(lab.results, each) for each in FIELDS if each in TOPICS[name].reads))
        ask = ask or (lambda: lab.results.topic(name))
        return cls(lab, TOPICS[name].label, ask, controls=controls, wordy=True, live=name in ("curves", "results"))

    @cached_property
    def chart(self) -> ChartView:
        made = ChartView()
        made.followed.connect(self._lab.follow)
        made.named.connect(self._choose_learner)
        made.setAccessibleName(f"Chart: {self._name}")
        return self._stacked(made)

    @cached_property
    def board(self) -> BoardView:
        made = BoardView(self._name, self._heights, most_unscrolled=30)
        made.picked.connect(lambda row, _: self.picked.emit(made.board.keys[row]) if made.board.keys else None)
        return self._stacked(made)

    @cached_property
    def table(self) -> TableView:
        made = TableView()
        made.activated.connect(lambda index: self.picked.emit(int(made.table.order[index.row()])))
        return self._stacked(made)

    @cached_property
    def detail(self) -> TableView:
        self.body.insertWidget(self.body.indexOf(self._stack) + 1, made := TableView())
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return made

    def _stacked(self, part: Any) -> Any:
        self._stack.addWidget(part)
        return part

    @property
    def content(self) -> QWidget:
        return self._stack.currentWidget() or self.message

    def open_export(self) -> None:
        panel = self.content.enlarged if isinstance(self.content, ChartView) else None
        self._lab.export(self.feed.query, self.view, panel, "csv" if self.numbers.isChecked() else None)

    def _choose_learner(self, name: str) -> None:
        if any(option.value == name for option in self._lab.results.overview.options.get("learner", ())):
            self._lab.results.choose(learner=name)

    def _on_failure(self, why: str) -> None:
        self.say(why, "hourglass" if self._lab.session.running else "info")

    def say(self, words: str, picture: str = "info") -> None:
        self.view = None
        self.message.say(words, picture)
        self._show(self.message, 100)
        for part in (self._words, self.caption, self.numbers, self.export, vars(self).get("detail", self.caption)):
            part.hide()

    def _redisplay(self) -> None:
        if self.view:
            self.display(self.view)

    def display(self, view: View) -> None:
        if not (view.chart or view.board or view.table or view.leads):
            self._on_failure("\n\n".join(view.answer))
            return
        self.view, as_numbers = view, bool(view.table) and (self.numbers.isChecked() or not (view.chart or view.board))
        self.numbers.setVisible(bool(view.table and (view.chart or view.board)))
        self.export.setVisible(bool(view.table or view.chart))
        leads = [f"<b>{html.escape(lead)}.</b> " for lead in view.leads] or [""] * len(view.answer)
        paragraphs = (lead + html.escape(words) for lead, words in zip(leads, view.answer, strict=True))
        self.words.setText(
            "".join(f"<p style='margin: {5 if view.leads else 3}px 0'>{paragraph}</p>" for paragraph in paragraphs)
        )
        self._words.setVisible(self.tells and bool(view.answer))
        if self._wordy:
            self.note.setText(view.title.partition(": ")[2] or view.title)
            self.caption.setText(view.caption)
            self.caption.setVisible(bool(view.caption))
        else:
            self.title.setToolTip(plain_tip(f"{view.caption}\n{explain(self.title.text())}".strip()))
            self.title.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        detail = view.detail
        if as_numbers:
            self.table.show_table(view.table)
            is_short = self._wordy and self.table.table.rowCount() <= _MOST_UNSCROLLED
            self._show(self.table, *([self.table.full_height()] * 2 if is_short else [260 if self._wordy else 100]))
        elif view.board:
            self.board.display(view.board)
            self._show(self.board, self.board.minimumHeight())
        elif view.chart:
            self.chart.display(view.chart)
            least, most = self.chart.height_range()
            self._show(self.chart, max(least, min(self.least, most)), most if self._wordy else _ANY)
            if self._wordy and most < 400:  # a few rows leave room for their numbers
                detail = detail or view.table
        else:
            self.message.say("")
            self._show(self.message, 0, 0)
        if detail or "detail" in vars(self):
            self.detail.show_table(detail)
            self.detail.setFixedHeight(self.detail.full_height())
            self.detail.setVisible(bool(detail))
        self.displayed.emit(view)

    def _show(self, part: QWidget, least: int, most: int = _ANY) -> None:
        self._stack.setCurrentWidget(part)
        self._stack.setMinimumHeight(least)
        self._stack.setMaximumHeight(most)
