"""Compare: the answer, with the curves in the card where they grew; reliability, scores and trees."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLayout

from petcore.report.topics.registry import TOPICS
from petgui.background import calls
from petgui.cards.choices import control
from petgui.cards.view_card import ViewCard
from petgui.content.messages import QUESTIONS, Figure, Headline, Option, Query, View
from petgui.kit.board import BoardView
from petgui.kit.controls import Button, Picker, Segments, text
from petgui.kit.layouts import column, frame, row
from petgui.kit.parts import Card, Tile
from petgui.kit.theme import GUTTER
from petgui.lab import Lab
from petgui.pages.page import Action, Page, grid
from petgui.state.results import Feed

_METRICS = [Option("mse", "Brier"), Option("log_loss", "Log loss"), Option("auc", "AUC")]
_VARIED = {"size": "Size", "sweep": "Setting", "class-share": "Class share"}
_TITLES = {"size": "Learning curve", "sweep": "Sweep of a setting", "class-share": "Class share"}
_NOTES = {
    "sweep": "Whiskers: 95% intervals of the gap to the best.",
    "class-share": "Above the dashed line, a share beats the natural one.",
}
_DETAILS = ("results", "results", "reliability", "forecast")  # where each tile leads
_RUNNING = Headline(
    "The curves are growing", "Each point moves as more repeats finish. The answer comes when the run ends."
)


class ComparePage(Page):
    first_tab = "answer"

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._answer: Headline | None = None
        self._varied = ""  # what the user has asked to see on the x axis
        self.tiles: list[Tile] = []
        self.tools.addWidget(Button("Export", self.export, picture="export"))
        self.feed = Feed(
            self, lab.results, lambda: self._once_ended(calls.ANSWER, self._x) if self.tab == "answer" else None
        )
        self.feed.arrived.connect(self._show_answer)
        self.feed.emptied.connect(lambda: self._show_answer(None))
        self.feed.failed.connect(lambda why: self._show_answer(Headline("There is no answer yet", why)))
        lab.results.changed.connect(self._follow)
        lab.results.cleared.connect(lambda: setattr(self, "_varied", ""))

    @property
    def choices(self) -> tuple[str, ...]:
        topic = TOPICS.get(self.tab, TOPICS["summary"])
        reads = (name for name in topic.reads if (self.tab, name) != ("tree", "learner"))  # its card has a picker
        return "design", *reads, *["positive"] * topic.by_class

    @property
    def action(self) -> Action:
        return Action("Validate", "arrow-right-bold", partial(self.lab.go, "Validate"))

    @property
    def _spans_several(self) -> bool:
        study = self.lab.session.study
        return bool(study and study.plan.datasets[1:]) and self.lab.results.selection.dataset is None

    @property
    def _x(self) -> str:
        return self._varied or (*self.lab.results.overview.sweeps, "size")[0]

    def _once_ended(self, call: Callable[..., object], *arguments: object) -> Query | None:
        return None if self.lab.session.running else self.lab.results.query(call, *arguments)

    def show_tab(self, tab: str = "") -> None:
        super().show_tab(tab)
        self.feed.refresh()
        self._follow()

    def _follow(self) -> None:
        study, has_tree = self.lab.session.study, self.lab.results.overview.options.get("tree")
        tabs = {"answer": "Answer", "reliability": "Reliability", "results": "All scores"} | (
            {"tree": "Trees"} if has_tree else {}
        )
        trains = bool(study and study.plan.design.trains)
        topics = (
            name for name, topic in TOPICS.items() if topic.step == "Compare" and (trains or not topic.needs_training)
        )
        unswept = _VARIED.keys() - self.lab.results.overview.sweeps
        self.offer_tabs(tabs, [name for name in topics if name not in (*tabs, *unswept, "tree")])
        if self.tab == "answer":
            self._arrange()
        self._show_answer(self._answer)

    def _show_answer(self, answer: Headline | None) -> None:
        self._answer, waiting = (
            answer,
            _RUNNING if self.lab.session.running else Headline("Working out the answer…", " "),
        )
        self.announce(Headline(TOPICS[self.tab].question, "") if self.tab in TOPICS else answer or waiting)
        for place, tile in enumerate(self.tiles):
            tile.display(answer.figures[place] if answer and answer.figures else Figure(QUESTIONS[place]))

    def make(self, tab: str) -> QLayout:
        return {"answer": self._make_answer, "reliability": self._make_reliability, "tree": self._make_tree}.get(
            tab, partial(super().make, tab)
        )()

    def _make_answer(self) -> QLayout:
        lab, results = self.lab, self.lab.results
        self.tiles = [Tile(partial(self.show_tab, topic)) for topic in _DETAILS]
        self.measure, self.varied = Segments(_METRICS), Segments()
        self.measure.chosen.connect(lambda metric: results.choose(metric=metric))
        self.varied.chosen.connect(self._vary)
        controls = self.varied, self.measure, control(results, "hidden")
        self.curves = ViewCard(lab, "Learning curve", self._ask_for_curves, controls=controls, live=True)
        self.board = ViewCard(
            lab, "Leaderboard", lambda: results.query(calls.LEADERBOARD, lab.session.running), live=True
        )
        self.board.displayed.connect(lambda view: self.board.note.setText(view.data))
        self.board.picked.connect(lambda name: results.choose(learner=name))
        self.reliability = ViewCard(
            lab, "Reliability", lambda: None if lab.session.running else results.query(calls.RELIABILITY, False)
        )
        self.reliability.displayed.connect(lambda view: self.reliability.note.setText(view.data))
        self.reliance = ViewCard(lab, "Relies most on", self._ask_for_reliance)
        self._grid = grid(
            (0, [(tile, 1) for tile in self.tiles]),
            (3, [(self.curves, 3), (self.reliability, 1)]),
            (2, [(self.board, 3), (self.reliance, 1)]),
        )
        self._is_wide, self.curves.least = False, 200
        return self._grid

    def _arrange(self) -> None:
        """The small multiples of several data sets take the whole width."""
        results, is_wide = self.lab.results, self._spans_several
        self.measure.display(results.selection.metric)
        self.varied.display(self._x, [Option(name, _VARIED[name]) for name in (*results.overview.sweeps, "size")])
        self.varied.setVisible(bool(results.overview.sweeps))
        self.curves.title.setText(_TITLES[self._x])
        note = "Click a panel to enlarge it." if is_wide else "Click a point for its reliability."
        self.curves.note.setText(_NOTES.get(self._x, note))
        self.curves.tells = self._x != "sweep"  # the page's lead has a sweep's finding
        if is_wide != self._is_wide:
            self._is_wide = is_wide
            for card, place in ((self.curves, (1, 0, 1, 3 + is_wide)), (self.reliability, (1 + is_wide, 3, 1, 1))):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *place)
            self.reliance.setVisible(not is_wide)

    def _vary(self, what: str) -> None:
        self._varied = what
        self._arrange()
        for feed in (self.feed, self.curves.feed):
            feed.refresh()

    def _ask_for_curves(self) -> Query | None:
        if self._x == "class-share":
            return self.lab.results.query(calls.CLASS_SHARES, reads=("metric",))
        if self._x == "sweep":
            return self.lab.results.topic(self._x)
        return self.lab.results.query(calls.LEARNING_CURVES, self.lab.session.running, reads=("metric",))

    def _ask_for_reliance(self) -> Query | None:
        study = self.lab.session.study
        query = self._once_ended(calls.IMPORTANCE, 5) if study and study.n_finished else None
        return query and query._replace(trains=True)

    def _make_reliability(self) -> QLayout:
        results, self.bins = self.lab.results, BoardView("Bins", (25, 36), most_unscrolled=6)
        self.diagram = ViewCard(
            self.lab,
            "Reliability",
            lambda: results.query(calls.RELIABILITY, True, reads=("binning", "bins")),
            note="The diagonal is ideal",
            controls=[control(results, name) for name in ("binning", "bins", "hidden")],
        )
        self.diagram.tells, finding = False, text(tone="soft", wraps=True)
        beside = Card("Bins", (self.bins, 1), frame(column(finding, margins=(10, 8, 10, 8)), "well"))

        def show_bins(view: View) -> None:
            self.bins.display(view.data)
            finding.setText(" ".join(view.answer))
            beside.note.setText(f"of {results.shown.learner}, averaged over the repeats")

        self.diagram.displayed.connect(show_bins)
        return row((self.diagram, 3), (beside, 2), gap=GUTTER)

    def _make_tree(self) -> QLayout:
        results, learner = self.lab.results, Picker("Tree of", prefix=True)

        picked: list[str] = []  # by the user, the latest first

        def ask() -> Query | None:
            trees = results.overview.options.get("tree", [])
            names = [option.value for option in trees]
            learner.display(next((n for n in (*picked, *names) if n in names), None), trees)
            query = results.topic("tree")
            return query and query._replace(
                arguments=(query.arguments[0], replace(query.arguments[1], learner=learner.value), "tree")
            )

        learner.chosen.connect(lambda name: picked.insert(0, name))
        learner.chosen.connect(lambda: results.choose(node=0))
        return column(ViewCard.of_topic(self.lab, "tree", ask, learner))
