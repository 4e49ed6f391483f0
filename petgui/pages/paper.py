"""The paper of Zhang, Xu, Peng and Buckles: its nine panels, and its claims."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLayout

from petcore.report.topics.registry import TOPICS
from petcore.report.words import PAPER
from petgui.background import calls
from petgui.cards.choices import control
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Headline, Query
from petgui.kit.controls import Button
from petgui.kit.layouts import column
from petgui.lab import Lab
from petgui.pages.page import Action, Page
from petgui.state.results import Feed

_TABS = {"panels": "Nine panels", "claims": "Claims"}
_PLAIN = Headline("The paper's study", f"The nine measures of {PAPER}, against the share of rows trained on.")


class PaperPage(Page):
    first_tab = "panels"

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.offer_tabs(
            _TABS, [name for name, topic in TOPICS.items() if topic.step == "Paper" and name != "scoreboard"]
        )
        self.tools.addWidget(Button("Export", self.export, picture="export"))
        self.feed = Feed(self, lab.results, self._ask_for_claims)
        self.feed.arrived.connect(lambda view: self.announce(view.data or _PLAIN))
        self.feed.emptied.connect(lambda: self.announce(_PLAIN))
        self.announce(_PLAIN)

    @property
    def choices(self) -> tuple[str, ...]:
        return ("dataset",) if self.tab == "panels" else TOPICS[self.tab].reads if self.tab in TOPICS else ()

    @property
    def action(self) -> Action:
        return Action("Compare", "arrow-right-bold", partial(self.lab.go, "Compare"))

    def _ask_for_claims(self) -> Query | None:
        return None if self.lab.session.running else self.lab.results.query(calls.CLAIMS)

    def _ask_for_panels(self) -> Query | None:
        query = self.lab.results.topic("curves")
        return query and Query(query.function, (query.arguments[0], replace(query.arguments[1], bands=False), "curves"))

    def make(self, tab: str) -> QLayout:
        if tab == "panels":
            hiding, note = (
                control(self.lab.results, "hidden"),
                "Click a panel to enlarge it, or point at a name to follow it.",
            )
            return column(
                ViewCard(self.lab, "Learning curves", self._ask_for_panels, note=note, controls=[hiding], live=True)
            )
        if tab == "claims":
            return column(ViewCard(self.lab, "Claims and figures", self._ask_for_claims, wordy=True, heights=(56, 60)))
        return super().make(tab)
