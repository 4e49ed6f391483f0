"""What the user has chosen to see, and the feeds that keep each card fresh as that changes and as the study grows."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from petcore.report.exhibit import Selection, Step
from petcore.report.topics.registry import TOPICS
from petgui.background import calls
from petgui.background.child import Child, Children
from petgui.content.messages import FileVersion, Overview, Query, StudyHandle
from petgui.state.session import Session

_REST = 8  # live cards rest this many times as long as they took to build, to leave the cores to the study
_SHORTEST_REST, _LONGEST_REST = 0.3, 3.0  # seconds
_OVERDUE = 3.0  # seconds after which work that is no longer wanted is abandoned
_SHARED = ("dataset", "design", "train_percent", "learner", "positive", "hidden")
_COSTS = ("false_positive_cost", "false_negative_cost")


def ignore(_: object) -> None:
    pass


class Results(QObject):
    changed = Signal()  # some card may now have something else to show
    cleared = Signal()  # another study is open, or none

    def __init__(self, session: Session, children: Children) -> None:
        super().__init__(session)
        self.session, self.workers = session, children
        self.selection, self.overview = Selection(), Overview(Selection(), {}, ())
        self.model_file: FileVersion | None = None  # a saved model that is shown in the place of the study's
        self.file_threshold: float | None = None
        self.version = self.live_version = 0  # the second also counts the growth of a running study
        self.writing = False
        self._ticked_at: float | None = None
        self._is_stale = False
        self._restoring: StudyHandle | None = None  # the study whose saved choices are being read
        self._rest = QTimer(self, singleShot=True, timeout=self._tick)  # type: ignore[call-arg]
        session.replaced.connect(self._on_replaced)
        session.updated.connect(self.refresh)
        session.running_changed.connect(self.refresh)
        session.progressed.connect(self._on_progress)
        children.viewer.idle.connect(self._on_idle)

    @property
    def shown(self) -> Selection:
        """The user's choices, with those that were left open as the study fills them."""
        open_ones = (name for name in (*_SHARED[:5], "threshold") if getattr(self.selection, name) is None)
        return replace(self.selection, **{name: getattr(self.overview.selection, name) for name in open_ones})

    def choose(self, **changes: Any) -> None:
        if "train_percent" in changes:  # the model must not change under the user's hands
            changes.setdefault("learner", self.shown.learner)
        if changes.keys() & _COSTS:
            changes["threshold"] = None
        self.selection = replace(self.selection, **{"node": 0, **changes})
        if self.session.handle and changes.keys() & {"learner", "train_percent", "threshold"}:
            # A study that is read-only can still be viewed, so a refusal is no news.
            self.workers.viewer.call(
                calls.SAVE_CHOICES, self.session.handle, self.selection, done=ignore, failed=ignore
            )
        if (
            self.workers.modeller.seconds_at_work > _OVERDUE
            and changes.keys() & {"learner", "dataset"}
            and not self.writing
        ):
            self.workers.modeller.cancel()
            self.refresh()
        self.changed.emit()

    def show_model(self, path: Path | None, threshold: float | None = None) -> None:
        self.model_file, self.file_threshold = FileVersion.of(path) if path else None, threshold
        self.changed.emit()

    def refresh(self) -> None:
        self.version, self.live_version = self.version + 1, self.live_version + 1
        self.changed.emit()

    def query(self, function: Callable[..., Any], *arguments: Any, reads: tuple[str, ...] = ()) -> Query | None:
        """Of the study. `reads` names the fields of the selection that matter, beside those of the top bar."""
        if self.session.handle is None or self._restoring:
            return None
        fields = {*_SHARED, *reads, *(_COSTS if "threshold" in reads else ())}
        selection = Selection(**{name: getattr(self.selection, name) for name in fields})
        return Query(function, (self.session.handle, selection, *arguments))

    def topic(self, name: str) -> Query | None:
        return self.query(calls.TOPIC, name, reads=TOPICS[name].reads)

    def model_query(self, function: Callable[..., Any], *arguments: Any) -> Query | None:
        if self.model_file:
            return Query(
                function,
                (
                    self.model_file,
                    Selection(positive=self.selection.positive, threshold=self.file_threshold),
                    *arguments,
                ),
                trains=True,
            )
        query = None if self.session.running else self.query(function, *arguments, reads=("threshold",))
        return query and query._replace(trains=True)

    def overview_query(self, step: Step, one_dataset: bool) -> Query | None:
        return self.query(calls.OVERVIEW, step, one_dataset, reads=("threshold",))

    def show_overview(self, overview: Overview) -> None:
        if overview != self.overview:
            self.overview = overview
            self.changed.emit()

    def child_for(self, query: Query) -> Child:
        return self.workers.modeller if query.trains else self.workers.viewer

    def _on_replaced(self) -> None:
        self.selection, self.overview, self.model_file = Selection(), Overview(Selection(), {}, ()), None
        self._restoring = handle = self.session.handle
        self.cleared.emit()
        if handle:
            restore = partial(self._restore, handle)
            self.workers.viewer.call(calls.SAVED_CHOICES, handle, done=restore, failed=lambda _: restore(Selection()))
        self.refresh()

    def _restore(self, handle: StudyHandle, saved: Selection) -> None:
        if handle == self._restoring:
            self._restoring = None
            self.selection = saved if self.selection == Selection() else self.selection
            self.changed.emit()

    def _on_progress(self) -> None:
        self._is_stale = True
        self._tick()

    def _tick(self) -> None:
        if self._is_stale and not self._rest.isActive() and not self.workers.viewer.busy:
            self._is_stale, self._ticked_at = False, time.perf_counter()
            self.live_version += 1
            self._rest.start(round(1000 * _SHORTEST_REST))
            self.changed.emit()

    def _on_idle(self) -> None:
        took, self._ticked_at = time.perf_counter() - self._ticked_at if self._ticked_at else 0, None
        if took:
            self._rest.start(round(1000 * min(max(_REST * took, _SHORTEST_REST), _LONGEST_REST)))
        self._tick()


class Feed(QObject):
    """Asks for what its widget shows, whenever that may have changed and the widget can be seen."""

    arrived = Signal(object)
    failed = Signal(str)
    emptied = Signal()  # there is nothing to ask for, or what was shown is of another study
    slow = Signal()  # something else has been asked for, and is long in coming

    def __init__(
        self, widget: QWidget, results: Results, ask: Callable[[], Query | None], *, live: bool = False
    ) -> None:
        """A `live` feed follows a running study."""
        super().__init__(widget)
        self.query: Query | None = None  # of what has arrived
        self.pending = False
        self._widget, self._results, self._ask, self._live = widget, results, ask, live
        self._asked: tuple[Query | None, int] | None = None
        self._era = 0  # replies to what was asked in an earlier one are dropped
        self._patience = QTimer(self, singleShot=True, interval=700, timeout=self.slow.emit)  # type: ignore[call-arg]
        self._soon = QTimer(self, singleShot=True, timeout=self._refresh)  # type: ignore[call-arg]
        widget.installEventFilter(self)
        results.changed.connect(self.refresh)
        results.cleared.connect(self._empty)

    @property
    def busy(self) -> bool:
        return self._widget.isVisible() and (self.pending or self._soon.isActive())

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.refresh()
        return False

    def refresh(self) -> None:
        self._soon.start()

    def _empty(self) -> None:
        self.query, self.pending, self._asked, self._era = None, False, None, self._era + 1
        self._patience.stop()
        self.emptied.emit()

    def _refresh(self) -> None:
        if not self._widget.isVisible():
            return
        results, query = self._results, self._ask()
        asked = query, results.live_version if self._live else results.version
        if query is None:
            self._empty()
        elif asked != self._asked:
            if query != self.query and not self._patience.isActive():
                self._patience.start()
            self._asked, self.pending = asked, True
            done, failed = (partial(self._end, asked, self._era, signal) for signal in (self.arrived, self.failed))
            results.child_for(query).call(calls.LOOK, query, done=done, failed=failed, key=self)

    def _end(self, asked: tuple[Query | None, int], era: int, signal: Any, reply: object) -> None:
        """An answer to an earlier question is shown too, so that a chart follows a slider as it moves."""
        if era == self._era:
            self.query, self.pending = asked[0], asked != self._asked
            self._patience.stop()
            signal.emit(reply)
