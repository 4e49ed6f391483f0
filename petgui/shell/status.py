"""The bar at the bottom, with a run's progress, and the banner for news that needs no answer."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QPushButton, QSizePolicy, QStatusBar

from petgui.common.widgets import plain_caption, plain_label, push_button
from petgui.state.session import Session

if TYPE_CHECKING:
    from petcore.study.execution.runner import Progress


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._activity, self._run = session, "", ""
        self.label, self.bar = plain_label(), QProgressBar(maximumWidth=260, maximumHeight=16, textVisible=False)  # type: ignore[call-arg]
        self.label.setWordWrap(False)
        self.label.setIndent(6)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.stop = push_button("Stop", session.stop, "Stop the run. What is done is kept.")
        self.addWidget(self.label, 1)
        self.addPermanentWidget(self.bar)
        self.addPermanentWidget(self.stop)
        self.setMinimumHeight(self.stop.sizeHint().height() + 6)
        session.progressed.connect(self._on_progress)
        for signal in (session.running_changed, session.replaced, session.updated):
            signal.connect(self._show)
        self._show()

    def show_activity(self, activity: str) -> None:
        """Something else that is going on; empty when it has ended."""
        self._activity = activity
        self._show()

    def _on_progress(self, progress: "Progress") -> None:
        from petcore.study.execution.timing import in_words

        failed = f", {progress.failed:,} failed" if progress.failed else ""
        left = in_words(progress.seconds_left)
        self._run = f"{progress.saved:,} of {progress.total:,} fits saved{failed}; about {left} left"
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.saved + progress.failed)
        self._show()

    def _show(self) -> None:
        session, study = self._session, self._session.study
        if not session.running:
            self._run = ""
            self.bar.setMaximum(0)
        starting = "Starting…" if session.running else ""
        text = "Stopping…" if session.stopping else self._activity or self._run or starting
        if study and not text:
            where = "kept among the recent studies until you choose Save As" if session.unsaved else f"in {study.path}"
            text = f"{study.n_finished:,} of {study.n_fits:,} fits, {where}"
        self.label.setText(text)
        self.bar.setVisible(session.running or bool(self._activity))
        self.stop.setVisible(session.running)
        self.stop.setEnabled(not session.stopping)


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__(objectName="banner", visible=False)  # type: ignore[call-arg]
        self.label = plain_label()
        self.buttons: list[QPushButton] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 4, 6, 4)
        self._row.addWidget(self.label, 1)
        self._row.addWidget(push_button("Dismiss", self.hide))

    def announce(self, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        while self.buttons:
            self.buttons[-1].hide()
            self.buttons.pop().deleteLater()
        for label, act in (offers or {}).items():
            button = QPushButton(plain_caption(label))
            button.clicked.connect(lambda *_, act=act: act())
            self.buttons.append(button)
            self._row.insertWidget(len(self.buttons), button)
        self.label.setText(text)
        self.show()
