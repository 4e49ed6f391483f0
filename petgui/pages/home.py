"""Home: a new experiment, one's own table, recent studies, the paper and the lesson."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QStackedWidget, QWidget

from petcore.report.style import learner_style
from petgui.background import calls
from petgui.content.messages import Badge, Board, Cell, Column, Option, Query
from petgui.kit.board import BoardView
from petgui.kit.controls import Button, Chips, text
from petgui.kit.layouts import column, frame, row
from petgui.kit.painting import CENTRE, RIGHT, colour_of, fill, write
from petgui.kit.parts import Card, Message, Paint, Picture, drop_zone, emblem
from petgui.kit.theme import GUTTER, PADDING, colour
from petgui.lab import Lab
from petgui.pages.page import Page
from petgui.state.form import Form
from petgui.state.recovery import recent_studies, unsaved_studies
from petgui.state.results import Feed

_SOME_DATASETS = ("spam", "chess", "wdbc", "sonar")
_COLUMNS = (
    Column("Study", 2),
    Column("Error curve", 1),
    Column("Best model", 1),
    Column("Status"),
    Column("Changed", right=True),
)
_FORMATS = "CSV, Excel, SPSS, Stata, SAS, R, REDCap or Qualtrics"


def _invitation(picture: str, title: str, lead: str, middle: QWidget, *buttons: Button) -> QFrame:
    head = row(emblem(picture), (column(text(title, "section"), text(lead, tone="soft", wraps=True), gap=1), 1), gap=14)
    return frame(column(head, (middle, 1), row(buttons[0], ..., buttons[1]), gap=14, margins=(PADDING,) * 4), "card")


def _aside(paint: Paint, title: str, lead: str, button: Button) -> QFrame:
    words = column(text(title, "title"), text(lead, tone="soft", wraps=True), ..., row(button, ...), gap=4)
    return frame(row(Picture(paint, 116), (words, 1), gap=14, margins=(14, 14, 14, 14)), "card")


class HomePage(Page):
    first_tab = "home"

    def __init__(self, lab: Lab) -> None:
        lead = "Start with the data sets that come with PET Lab, or with your own."
        super().__init__(lab, "Find the model whose probabilities you can trust", lead)

    def make(self, tab: str) -> QLayout:
        lab, self.datasets, self.learners = self.lab, Chips(), Chips()
        self.datasets.chosen.connect(partial(self._switch, "datasets"))
        self.learners.chosen.connect(partial(self._switch, "learners"))
        self._split, choices = Picture(self._paint_split, height=28), QGridLayout()
        choices.setContentsMargins(16, 8, 16, 8)
        choices.setColumnStretch(1, 1)
        for place, (name, part) in enumerate(
            {"Data sets": self.datasets, "Learners": self.learners, "Split": self._split}.items()
        ):
            choices.addWidget(text(f"{name}   ", "label", "muted"), place, 0)
            choices.addLayout(column(..., part, ..., gap=0), place, 1)
        self.experiment = Button("Set up an experiment", self._set_up, "tonal", "arrow-right-bold")
        self.example = Button("Run a quick example", partial(lab.run_preset, "quick"), "link")
        self.choose = Button("Choose a file", lab.choose_table, "tonal", "folder-open-bold")
        self.check = Button("Check predictions I already have", partial(lab.choose_table, trains=False), "link")
        drop = drop_zone(
            lab.choose_table, "file-arrow-up", "Drop a file here", _FORMATS, "Your rows stay on this computer."
        )
        first = _invitation(
            "flask",
            "New experiment",
            "Pick data sets, learners and split ratios. Watch the curves grow.",
            frame(choices, "well"),
            self.experiment,
            self.example,
        )
        second = _invitation(
            "table",
            "Open your table",
            "Bring rows with an outcome to predict. Learn which model to trust.",
            drop,
            self.choose,
            self.check,
        )
        self.recent, self._stack_of_recent, none = (
            BoardView("Recent studies", (46, 54), most_unscrolled=3),
            QStackedWidget(),
            Message(),
        )
        none.say("Your studies will be listed here. Each is kept as it runs, so nothing is lost if you stop.", "clock")
        for part in (none, self.recent):
            self._stack_of_recent.addWidget(part)
        self.recent.picked.connect(lambda at, _: self._open(self.recent.board.keys[at]))
        self.open = Button("Open a study or model", lab.choose_study, "link")
        recent = Card("Recent studies", (self._stack_of_recent, 1), tools=(self.open,))
        self.paper = Button("Rerun", partial(lab.run_preset, "paper"), picture="play")
        self.lesson = Button("Start", partial(lab.run_preset, "lesson"), picture="graduation-cap")
        self.paper.setAccessibleName("Rerun the paper")
        self.lesson.setAccessibleName("Start the lesson")
        paper = _aside(
            _paint_panels,
            "Rerun the paper",
            "Repeat the 2005 study of probability trees, with its nine panels.",
            self.paper,
        )
        lesson = _aside(
            _paint_tree, "Lesson", "See why a pruned tree gives poor probabilities, and what mends it.", self.lesson
        )
        self._details: dict[Path, list[Cell]] = {}
        self.feed = Feed(recent, lab.results, self._ask_for_recent)
        self.feed.arrived.connect(self._show_recent)
        lab.setup.changed.connect(self._show_choices)
        self._show_choices()
        below = row((recent, 2), (column((paper, 1), (lesson, 1), gap=GUTTER), 1), gap=GUTTER)
        return column((row((first, 1), (second, 1), gap=GUTTER), 6), (below, 7), gap=GUTTER)

    def _switch(self, field: str, name: str) -> None:
        self.lab.setup.begin_experiment()
        self.lab.setup.switch(field, name)

    def _set_up(self) -> None:
        self.lab.setup.begin_experiment()
        self.lab.go("Setup")

    def _open(self, path: Path) -> None:
        study = self.lab.session.study
        if study and study.path == path:
            self.lab.go("Results")
        else:
            self.lab.open_file(path)

    def _show_choices(self) -> None:
        form = self.lab.setup.experiment
        self.datasets.display(
            [Option(name, name) for name in _SOME_DATASETS], form.datasets, partial(self._others, "data sets")
        )
        styles = {name: learner_style(name, form.learners) for name in form.learners}
        learners = [Option(name, name, style=styles.get(name)) for name in Form.learners]
        self.learners.display(learners, form.learners, partial(self._others, "learners"))
        self._split.update()

    def _others(self, what: str) -> Button:
        return Button("More…", self._set_up, "chip", tip=f"Choose among all the {what}.")

    def _paint_split(self, painter: QPainter, area: QRectF) -> None:
        share = (
            max(self.lab.setup.experiment.sizes, default=80)
            if max(self.lab.setup.experiment.sizes, default=100) < 100
            else 80
        )
        train = QRectF(0, 0, area.width() * min(max(share, 25), 82) / 100, area.height())
        fill(painter, train, colour("accent_line"), 6)
        fill(painter, area.adjusted(train.width() + 4, 0, 0, 0), colour("line"), 6)
        write(painter, train.adjusted(0, 0, -12, 0), f"Train {share:g}%", "label", "text", RIGHT)
        write(painter, area.adjusted(train.width() + 4, 0, 0, 0), f"Test {100 - share:g}%", "label", "soft", CENTRE)

    def _ask_for_recent(self) -> Query | None:
        session, self._paths = self.lab.session, tuple(recent_studies(self.lab.preferences))
        self._show_recent(self._details)
        running = session.study.path if session.study and session.running else None
        return Query(calls.RECENT, (self._paths, running)) if self._paths else None

    def _show_recent(self, details: dict[Path, list[Cell]]) -> None:
        self._details, rows, unsaved = details, [], unsaved_studies()
        for path in self._paths:
            kind = Cell(badge=Badge("good", "Model")) if path.suffix.lower() == ".petmodel" else Cell()
            first, *rest = details.get(path, [Cell(), Cell(), Cell(), kind, Cell()])
            below = " · ".join(
                filter(None, (first.below, "not yet named" if path in unsaved else f"in {path.parent.name}"))
            )
            rows.append([Cell(path.stem, bold=True, below=below, tip=str(path)), *rest])
        self.recent.display(Board(_COLUMNS, rows, keys=self._paths))
        self._stack_of_recent.setCurrentIndex(bool(rows))


def _paint_panels(painter: QPainter, area: QRectF) -> None:
    fill(painter, area, colour("page"), 8)
    for place in range(9):
        panel = QRectF(9 + place % 3 * 34, area.center().y() - 46 + place // 3 * 32, 30, 28)
        fill(painter, panel, colour("card"), 3)
        painter.setBrush(colour("card", 0))
        for line, name in enumerate("abc"):
            start, end = (4 + 4 * line, 16 + 4 * line)[:: -1 if place % 2 else 1]
            curve = QPainterPath(panel.topLeft() + QPointF(3, start))
            curve.quadTo(panel.topLeft() + QPointF(9, end), panel.topLeft() + QPointF(27, end))
            painter.setPen(QPen(colour_of(learner_style(name, "abc")), 1.2))
            painter.drawPath(curve)


def _paint_tree(painter: QPainter, area: QRectF) -> None:
    fill(painter, area, colour("page"), 8)
    root, fork, *leaves = (
        QPointF(x, area.center().y() + y) for x, y in ((60, -36), (36, -6), (23, 32), (61, 32), (90, -2))
    )
    painter.setPen(QPen(colour("edge"), 1.5))
    painter.drawLines([QLineF(root, fork), QLineF(root, leaves[2]), QLineF(fork, leaves[0]), QLineF(fork, leaves[1])])
    for node in (root, fork):
        fill(painter, QRectF(node.x() - 5, node.y() - 5, 10, 10), colour("muted"), 5)
    for leaf, says in zip(leaves, ("0%", "38%", "100%"), strict=True):
        box, is_lit = QRectF(leaf.x() - 10 - 2.6 * len(says), leaf.y() - 10, 20 + 5.2 * len(says), 20), says == "100%"
        fill(painter, box, colour("accent" if is_lit else "card"), 5)
        write(painter, box, says, "label", "on_accent" if is_lit else "soft", CENTRE)
