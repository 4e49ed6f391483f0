"""The main window: the frame round the pages, and which page is shown."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget, QToolTip, QWidget

from petcore.study.plan import Plan
from petcore.study.presets import PRESETS
from petgui.background import calls
from petgui.background.child import Children
from petgui.charts.view import ChartView
from petgui.kit.controls import Act, one_shot_timer, restyle
from petgui.kit.layouts import column, frame, row, tab_stops
from petgui.kit.parts import Banner
from petgui.kit.theme import apply_theme
from petgui.lab import Lab
from petgui.pages.compare import ComparePage
from petgui.pages.data import DataPage
from petgui.pages.home import HomePage
from petgui.pages.lesson import LessonPage
from petgui.pages.page import Action, Page
from petgui.pages.paper import PaperPage
from petgui.pages.setup import SetupPage
from petgui.pages.use import UsePage
from petgui.pages.validate import ValidatePage
from petgui.shell.menus import Menus
from petgui.shell.rail import Rail
from petgui.shell.top_bar import TopBar
from petgui.state.preferences import Preferences
from petgui.state.recovery import interrupted_studies
from petgui.state.results import Feed, ignore

_PAGES: dict[str, type[Page]] = {
    "Home": HomePage,
    "Setup": SetupPage,
    "Data": DataPage,
    "Compare": ComparePage,
    "Validate": ValidatePage,
    "Use": UsePage,
    "Paper": PaperPage,
    "Lesson": LessonPage,
}
_NEWS_SECONDS = 12
_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange


class Window(QMainWindow):
    def __init__(self, children: Children) -> None:
        super().__init__(acceptDrops=True)  # type: ignore[call-arg]
        preferences, trouble = Preferences.load()
        apply_theme(preferences.theme)
        self.lab = lab = Lab(self, preferences, children)
        self.pages: dict[str, Any] = {}  # each is made when it is first shown
        self.place, self._closing, self._engine_news = "Home", False, ""
        menus, self._stack = Menus(lab, self._export, self.set_theme), QStackedWidget()
        self.rail, self.top = Rail(menus.help, menus.settings), TopBar(lab, menus.study)
        self.setCentralWidget(frame(row(self.rail, (column(self.top, (self._stack, 1), gap=0), 1), gap=0)))
        self.news = Banner("toast")
        self.news.setParent(self)
        self._old_news = one_shot_timer(self, self.news.hide, 1000 * _NEWS_SECONDS)
        self.feed = Feed(
            self.top, lab.results, lambda: lab.results.overview_query(self.page.step, self.page.one_dataset), live=True
        )
        self._connect()
        if not self.restoreGeometry(QByteArray.fromHex(preferences.geometry.encode())):
            self.resize((self.screen().availableSize() - QSize(4, 32)).boundedTo(QSize(1440, 900)))
        self._on_replaced()
        lab.say(trouble)
        for path in interrupted_studies():
            words = f"PET Lab ended unexpectedly while {path.stem} was open. Its finished fits are safe."
            lab.say(words, {"Reopen it": partial(lab.session.open, path)})
        QTimer.singleShot(50, self, self._get_ready)  # once the window has been painted

    def _connect(self) -> None:
        lab, session, app = self.lab, self.lab.session, QApplication.instance()
        self.rail.chosen.connect(lambda name: self.go("Step 1" if name == "Data" else name))
        self.feed.arrived.connect(lab.results.show_overview)
        lab.went.connect(self.go)
        lab.said.connect(self._show_news)
        lab.case_wanted.connect(self._try_case)
        lab.kernels.said.connect(self._on_engine_news)
        lab.kernels.loaded.connect(lambda: self._prepare(self._preparations()))
        session.replaced.connect(self._on_replaced)
        session.updated.connect(self._on_updated)
        session.ran.connect(self._on_ran)
        for signal in (lab.results.changed, lab.setup.changed):
            signal.connect(self._show_frame)
        lab.jobs.idle.connect(lambda: self._closing and self.close())
        app.focusChanged.connect(self._on_focus)  # type: ignore[union-attr]
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    @property
    def page(self) -> Any:
        return self.pages[self.place]

    @property
    def is_settled(self) -> bool:
        """Whether all work has ended, and the screen shows what was last asked for."""
        lab = self.lab
        at_work = lab.session.running or lab.jobs.busy or lab.setup.busy or any(child.busy for child in lab.workers)
        parts: list[Feed | ChartView] = [*self.findChildren(Feed), *self.findChildren(ChartView)]
        return not (at_work or any(part.busy for part in parts))

    def _get_ready(self) -> None:
        if not self._closing:
            self.lab.kernels.load()
            self.lab.workers.viewer.call(calls.GET_READY, done=ignore, failed=ignore)

    def _preparations(self) -> Iterator[Act]:
        for place in ("Setup", "Data", "Compare", "Validate", "Use"):
            yield partial(self._make_page, place)
            yield from self.pages[place].preparations()

    def _prepare(self, pieces: Iterator[Act]) -> None:
        """The largest pages are made ahead, a piece at a time. Made at a click, one would hold the window up."""
        if not self._closing and (piece := next(pieces, None)):
            piece()
            QTimer.singleShot(20, self, partial(self._prepare, pieces))

    def _on_engine_news(self, words: str) -> None:
        if words or self.news.label.text() == self._engine_news:
            self.lab.say(words)
        self._engine_news = words

    def set_theme(self, theme: str) -> None:
        self.lab.preferences.theme = theme
        apply_theme(theme)
        self.lab.setup.changed.emit()  # its chips hold pictures of the markers

    def _follow_system_theme(self) -> None:
        self.set_theme(self.lab.preferences.theme)

    def allowed(self) -> list[str]:
        study, places = self.lab.session.study, ["Home", "Setup", "Data"]
        if study:
            plan = study.file.plan
            places += ["Compare", "Validate", *["Use"] * plan.design.trains, *["Lesson"] * _is_lesson(plan)]
            places += ["Paper"] * (_is_the_papers(plan) and not _is_lesson(plan))
        return places + ["Use"] * bool(self.lab.results.model_file)

    def go(self, place: str, tab: str = "") -> None:
        """Beside the pages' names, "Step 1" is whichever of its two pages suits, and "Results" the study's first."""
        if place == "Step 1":
            place = "Data" if self.lab.setup.reads_table and self.place != "Data" else "Setup"
        elif place == "Results" and self.lab.session.study:
            place, tab = _first_place(self.lab.session.study.file.plan)
        if place not in self.allowed():
            return
        self._make_page(place)
        if place != self.place and self._old_news.isActive():
            self.news.hide()
        self.place = place
        self._place_news()
        self.page.show_tab(tab)
        self._stack.setCurrentWidget(self.page)
        self._show_frame()

    def _make_page(self, place: str) -> None:
        if place not in self.pages:
            self.pages[place] = _PAGES[place](self.lab)
            self.pages[place].changed.connect(self._show_frame)
            self._stack.addWidget(self.pages[place])

    def _show_frame(self) -> None:
        if self.place not in self.pages:
            return
        lab, sets_up = self.lab, self.place in ("Setup", "Data")
        self.rail.display("Data" if sets_up else self.place, self.allowed())
        action, outlook = self.page.action, lab.setup.outlook
        if lab.session.study and (
            self.place == "Home"
            or (
                sets_up
                and not outlook.action
                and not outlook.is_problem
                and not lab.setup.busy
                and lab.setup.form.datasets
            )
        ):
            action = Action(
                "Watch the run" if lab.session.running else "See the results",
                "arrow-right-bold",
                partial(self.go, "Results"),
            )
        elif sets_up or (outlook.action == "Continue" and self.place == "Compare"):
            action = Action(
                outlook.action or "Run",
                "play-fill" if outlook.action else "lock-simple",
                lab.setup.start if outlook.action else None,
            )
        self.top.display(action, sets_up=sets_up, choices=self.page.choices)
        name = self.top.name.text().replace("[*]", "[*][*]")
        self.setWindowTitle(name if name == "PET Lab" else f"{name} – PET Lab")
        self.feed.refresh()

    def _export(self) -> None:
        self.page.export()

    def _try_case(self, case: object) -> None:
        self.lab.results.show_model(None)
        self.go("Use")
        self.page.try_case(case)

    def _on_replaced(self) -> None:
        self._on_updated()
        if not self.lab.session.running:
            self.news.hide()
        self.go("Results" if self.lab.session.study else "Home")

    def _on_updated(self) -> None:
        session, study = self.lab.session, self.lab.session.study
        if study:
            self.lab.preferences.remember(study.path)
        if session.running and self.place in ("Home", "Setup", "Data"):
            self.go("Results")

    def _on_ran(self, failures: list[str]) -> None:
        if failures and self.place != "Compare":  # which says so itself
            self.lab.say(f"{len(failures):,} fits failed, and the others are saved. The first: {failures[0]}")

    def _show_news(self, words: str, offers: dict | None) -> None:
        """News that offers nothing but to open a file goes by itself."""
        self.news.announce(words, (offers or {}) | {"Dismiss": self.news.hide})
        if offers and "Open it" in offers:
            self._old_news.start()
        else:
            self._old_news.stop()
        self._place_news()

    def _place_news(self) -> None:
        buttons = sum(button.sizeHint().width() + 8 for button in self.news.buttons)
        width = min(self.news.label.fontMetrics().horizontalAdvance(self.news.label.text()) + buttons + 90, 860)
        height = max(self.news.heightForWidth(width), 50)
        below = 100 if self.place == "Use" else 24  # there it must not cover the ways to hand a model over
        left = (self.width() + self.rail.width() - width) // 2
        self.news.setGeometry(left, self.height() - height - below, width, height)
        self.news.raise_()

    def _on_focus(self, _: QWidget | None, now: QWidget | None) -> None:
        """From a press of Tab until the next click, the focus has a ring, and is told what the pointer would be."""
        if now is None or now.focusPolicy() != Qt.FocusPolicy.TabFocus:
            return
        by_tab = self.testAttribute(_BY_KEYBOARD)
        restyle(now, "ring", "on" * (by_tab or now.window() is not self))
        now.update()
        if by_tab and now.window() is self:
            QToolTip.showText(now.mapToGlobal(now.rect().bottomLeft()), now.toolTip(), now)

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self)  # which sees every click and key, whatever widget it is meant for

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self.setAttribute(_BY_KEYBOARD)
        elif event.type() == QEvent.Type.MouseButtonPress:
            self.setAttribute(_BY_KEYBOARD, False)
            self._on_focus(None, self.focusWidget())
        return False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab follows the layout. Qt's own order is that of making, which puts every chip and tab last."""
        stops, now = [*tab_stops(self.centralWidget()), *tab_stops(self.news)], self.focusWidget()
        if now not in stops:
            return super().focusNextPrevChild(forwards)
        reason = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
        stops[(stops.index(now) + (1 if forwards else -1)) % len(stops)].setFocus(reason)
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_news()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        """A table that is dropped on a model is meant to be scored."""
        path = Path(event.mimeData().urls()[0].toLocalFile())
        is_rows = self.place == "Use" and path.suffix.lower() not in (".petlab", ".petmodel")
        (self.page.score_file if is_rows else self.lab.open_file)(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        """While a run saves its last fits the window stays; it closes itself once every thread has ended."""
        self._closing, lab = True, self.lab
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        lab.session.close()
        lab.kernels.close()
        lab.setup.abandon_estimate()
        if lab.jobs.busy:
            self.setEnabled(False)
            event.ignore()
            return
        for child in lab.workers:
            child.forget()
        lab.preferences.geometry = bytes(self.saveGeometry().data()).hex()
        lab.preferences.save()


def _is_lesson(plan: Plan) -> bool:
    lesson = PRESETS["lesson"].plan
    return plan.datasets == lesson.datasets and set(plan.learners) == set(lesson.learners)


def _is_the_papers(plan: Plan) -> bool:
    """Whether it has all of the paper's learners on some of its data sets, or is the study of label noise."""
    paper = PRESETS["paper"].plan
    has_learners = set(paper.learners) <= set(plan.learners) and not set(paper.datasets).isdisjoint(plan.datasets)
    return has_learners or not set(PRESETS["noise"].datasets).isdisjoint(plan.datasets)


def _first_place(plan: Plan) -> tuple[str, str]:
    if _is_lesson(plan):
        return "Lesson", ""
    if _is_the_papers(plan) and len(plan.datasets) > len(PRESETS["quick"].datasets):
        return "Paper", "panels"
    return ("Compare", "answer") if plan.design.trains else ("Validate", "overview")
