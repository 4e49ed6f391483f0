"""Validate: the measures that reviewers ask for, inside the table and outside it."""

from functools import partial

from PySide6.QtWidgets import QLayout

from petcore.report.topics.registry import TOPICS
from petgui.background import calls
from petgui.cards.threshold import ThresholdCard
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Headline, Option, Query
from petgui.kit.controls import Button, Picker
from petgui.kit.layouts import column
from petgui.lab import ELSEWHERE, Lab
from petgui.pages.page import Action, Page, grid
from petgui.state.results import Feed

_TABS = {"overview": "Overview", "threshold": "Threshold", "subgroups": "Subgroups"}
_FIGURES = {
    "calibration-curve": "Calibration",
    "roc": "ROC curve",
    "decision-curve": "Decision curve",
    "risk-distribution": "Spread of risk",
}


class ValidatePage(Page):
    step, first_tab, one_dataset = "Validate", "overview", True

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.add_test = Button("Add a test table", partial(lab.choose_test_table, runs=True), picture="plus-bold")
        self.tools.addWidget(self.add_test)
        self.feed = Feed(
            self, lab.results, lambda: lab.results.query(calls.VERDICT) if self.tab == "overview" else None
        )
        self.feed.arrived.connect(self.announce)
        self.feed.failed.connect(lambda why: self.announce(Headline("There is nothing to validate yet", why)))
        self.feed.emptied.connect(self._announce_tab)
        for signal in (lab.results.changed, lab.setup.changed):
            signal.connect(self._follow)
        self._follow()

    @property
    def choices(self) -> tuple[str, ...]:
        by_class = self.tab not in TOPICS or TOPICS[self.tab].by_class
        return "dataset", "design", "learner", "train_percent", *["positive"] * by_class

    @property
    def action(self) -> Action:
        return Action("Write report", "file-text-bold", self.lab.write_report)

    def _follow(self) -> None:
        setup, has_classes = self.lab.setup, bool(self.lab.results.overview.options.get("positive"))
        tabs = _TABS | ({"confusion": "Confusion"} if has_classes else {})
        topics = (topic for topic in TOPICS.values() if topic.step == "Validate" and not topic.needs_classes)
        self.offer_tabs(tabs, [topic.name for topic in topics if topic.name not in tabs])
        self.add_test.setVisible(setup.form.design.trains and len(setup.form.datasets) == 1)
        self.add_test.setEnabled(setup.data is not None and setup.is_of_study)
        self.add_test.setToolTip("" if setup.is_of_study else ELSEWHERE)

    def show_tab(self, tab: str = "") -> None:
        super().show_tab(tab)
        self.feed.refresh()

    def _announce_tab(self) -> None:
        self.announce(Headline(TOPICS[self.tab].question, "") if self.tab in TOPICS else Headline("Validate", " "))

    def make(self, tab: str) -> QLayout:
        lab, results = self.lab, self.lab.results
        if tab == "subgroups":
            return self._make_subgroups()
        if tab != "overview":
            card = ViewCard.of_topic(lab, tab)
            if tab == "held-out":
                card.picked.connect(partial(self._try_row, card))
                card.displayed.connect(
                    lambda view: card.caption.setText(f"{view.caption} Double-click one to see why.")
                )
            return column(card)
        ask = partial(results.query, calls.MEASURES, reads=("threshold",))
        self.measures = ViewCard(lab, "Measures", ask, note="Grey numbers are 95% intervals", heights=(30, 42))
        self.threshold = ThresholdCard(results)
        self.figures = [
            ViewCard(lab, title, partial(results.query, calls.FIGURE, name, reads=TOPICS[name].reads))
            for name, title in _FIGURES.items()
        ]
        for card in self.figures:
            card.least = 210
        return grid((1, [(self.measures, 3), (self.threshold, 1)]), (1, [(card, 1) for card in self.figures]))

    def _make_subgroups(self) -> QLayout:
        setup, self.subgroup = self.lab.setup, Picker("Add a column", prefix=True)

        def offer() -> None:
            names = [name for name in setup.uses.subgroups[:200] if name not in setup.form.subgroups]
            self.subgroup.display(None, [Option(name, name) for name in names])
            self.subgroup.setEnabled(bool(names) and setup.is_of_study)
            self.subgroup.setToolTip("" if setup.is_of_study else ELSEWHERE)

        def add(name: str) -> None:
            setup.switch("subgroups", name)
            setup.start()

        setup.changed.connect(offer)
        self.subgroup.chosen.connect(add)
        offer()
        return column(ViewCard.of_topic(self.lab, "subgroups", None, self.subgroup))

    def _try_row(self, card: ViewCard, place: int) -> None:
        lab, query = self.lab, card.feed.query
        if card.view and query and lab.session.study and lab.session.study.plan.design.trains:
            case = Query(calls.HELD_OUT_CASE, (*query.arguments[:2], int(card.view.table["row"].cells[place])))
            lab.workers.viewer.call(calls.LOOK, case, done=lab.case_wanted.emit, failed=lab.tell, key=self)
