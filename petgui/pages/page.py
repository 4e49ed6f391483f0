"""What all pages share: a headline, one sentence, tabs and tools, above a body for each tab."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLayout, QMenu, QSizePolicy, QStackedWidget, QWidget

from petcore.report.exhibit import Step
from petcore.report.topics.registry import TOPICS
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Headline, Option, Remedy
from petgui.dialogs.common import tell
from petgui.kit.controls import Act, Button, Segments, text
from petgui.kit.layouts import column, row, scrolling
from petgui.kit.parts import Banner
from petgui.kit.theme import GUTTER, MARGIN, font
from petgui.lab import Lab

_LONG = 42  # letters of a headline


class Action(NamedTuple):
    """For the main button of the top bar."""

    label: str
    picture: str
    act: Act | None


def grid(*lines: tuple[int, Sequence[tuple[QWidget, int]]]) -> QGridLayout:
    """Cards on four columns. Each line has its stretch, and its cards with the columns that each takes."""
    made = QGridLayout()
    made.setSpacing(GUTTER)
    for down, (stretch, cards) in enumerate(lines):
        made.setRowStretch(down, stretch)
        across = 0
        for card, span in cards:
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            made.addWidget(card, down, across, 1, span)
            across += span
    for across in range(4):
        made.setColumnStretch(across, 1)
    return made


class Page(QWidget):
    changed = Signal()  # its tab, or its main action
    step: Step = "Compare"  # which decides the design that it is about
    first_tab = ""

    def __init__(self, lab: Lab, title: str = "", lead: str = "") -> None:
        super().__init__()
        self.lab, self.tab = lab, ""
        self.headline, self.lead = text(title, "headline", wraps=True), text(lead, "lead", "soft", wraps=True)
        self.tabs, self.more, self.tools = Segments(kind="tab"), Button("More", None, "tab", "caret-down-bold"), row()
        self.tabs.chosen.connect(self.show_tab)
        self.more.setMenu(QMenu(self.more, toolTipsVisible=True))
        self.more.setCheckable(True)
        self.more.hide()
        self.warning, self._stack, self._bodies = Banner(), QStackedWidget(), dict[str, QWidget]()
        self.remedy, self._remedy = Banner(), Remedy("")
        self.heading = column(self.headline, self.lead, gap=1)
        head = row((self.heading, 1), self.tabs, self.more, self.tools, gap=18)
        head.addStrut(54)
        above = column(head, self.warning, self.remedy, gap=10, margins=(MARGIN, 12, MARGIN, 10))
        self.setLayout(column(above, (self._stack, 1), gap=0))

    @property
    def one_dataset(self) -> bool:
        """Whether it can be about only one of the study's data sets."""
        return self.tab in TOPICS and TOPICS[self.tab].one_dataset

    @property
    def choices(self) -> tuple[str, ...]:
        """The pickers of the top bar that bear on it."""
        return ()

    @property
    def action(self) -> Action | None:
        return None

    @property
    def body(self) -> QWidget:
        return self._stack.currentWidget() or self._stack

    def make(self, tab: str) -> QLayout:
        """The body of a tab. It is made when it is first shown."""
        return column(ViewCard.of_topic(self.lab, tab))

    def show_tab(self, tab: str = "") -> None:
        self.tab = tab or self.tab or self.first_tab
        self.show_body(self.tab, partial(self.make, self.tab))
        self.tabs.display(self.tab)
        self.more.setChecked(self.tab not in self.tabs.buttons)
        self.changed.emit()

    def show_body(self, key: str, make: Callable[[], QLayout]) -> None:
        self._stack.setCurrentWidget(self._body(key, make))

    def preparations(self) -> Iterator[Act]:
        """Short pieces of the work of its first visit, which the window may do beforehand."""
        yield partial(self._body, self.first_tab, partial(self.make, self.first_tab))

    def _body(self, key: str, make: Callable[[], QLayout]) -> QWidget:
        if key not in self._bodies:
            (layout := make()).setContentsMargins(MARGIN, 0, MARGIN, GUTTER)
            self._bodies[key] = scrolling(layout, self._stack)
            self._stack.addWidget(self._bodies[key])
        return self._bodies[key]

    def offer_tabs(self, tabs: dict[str, str], more: Sequence[str] = ()) -> None:
        """`more` are topics."""
        self.tabs.display(self.tab, [Option(*tab) for tab in tabs.items()])
        self.more.setVisible(bool(more))
        self.more.setChecked(self.tab in more)
        if [action.data() for action in self.more.menu().actions()] != list(more):
            self.more.menu().clear()
            for name in more:
                action = self.more.menu().addAction(TOPICS[name].label, partial(self.show_tab, name))
                action.setToolTip(TOPICS[name].question)
                action.setData(name)

    def announce(self, headline: Headline) -> None:
        self.headline.setFont(font("long headline" if len(headline.title) > _LONG else "headline"))
        self.headline.setText(headline.title)
        self.lead.setText(headline.lead)
        self.lead.setVisible(bool(headline.lead))
        first, *rest = headline.warnings or ("",)
        if first != self.warning.label.text():
            offers = {f"See all {len(rest) + 1}": partial(tell, self, "\n\n".join(headline.warnings))} if rest else {}
            self.warning.announce(first, offers)
        if (remedy := headline.remedy or Remedy("")) != self._remedy:
            self._remedy = remedy
            self.remedy.announce(remedy.words, self._way_to(remedy.learner))

    def _way_to(self, learner: str) -> dict[str, Act]:
        lab, study = self.lab, self.lab.session.study
        if not (learner and study):
            return {"Go to Use": partial(lab.go, "Use", "rows")}
        return {"Show it" if learner in study.plan.learners else "Recalibrate": partial(lab.try_learner, learner)}

    def cards(self) -> list[ViewCard]:
        """Those in sight that have something to export."""
        return [card for card in self.body.findChildren(ViewCard) if card.export.isVisible()]

    def export(self) -> None:
        """Its first card; or else the report."""
        (self.cards()[0].open_export if self.cards() else self.lab.write_report)()
