"""The dialog between a user's file and a data set. It holds the choices; a child process does all the reading."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from petcore.errors import PetError
from petcore.importing.choices import LAYOUT, NAMES, Choices
from petcore.importing.facts import TableFacts
from petcore.importing.notices import count
from petgui.background import calls
from petgui.background.child import Child
from petgui.common.widgets import plain_label, push_button
from petgui.importing.columns import ColumnList
from petgui.importing.notices import NoticeList
from petgui.importing.options import OptionsForm
from petgui.importing.outcome import OutcomeForm
from petgui.importing.preview import Preview

_FLAG = re.compile(r" \(--[a-z-]+( [A-Z]+)?\)")  # a message's way out on the command line


class ImportDialog(QDialog):
    imported = Signal(object, bool)  # the Dataset, and whether to run at once

    def __init__(self, path: Path, parent: QWidget, *, trains: bool = True) -> None:
        """Unless it `trains`, the table holds probabilities to check, and nothing is said about learning."""
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self._path, self._trains = path.absolute(), trains
        self._history = [Choices()]
        self._attempt = 0
        self._findings: TableFacts | None = None
        self._child = Child(self)
        self._create_parts()
        self._lay_out()
        self._connect()
        self.resize(self.screen().availableSize().boundedTo(QSize(1180, 700)) - QSize(40, 50))

    @property
    def busy(self) -> bool:
        return self._child.busy

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        """However the dialog ends, even with its parent, no process stays behind."""
        if not event.spontaneous():
            self._child.close()
        super().hideEvent(event)

    def _create_parts(self) -> None:
        self.summary = plain_label(muted=True)
        self.outcome, self.notices = OutcomeForm(), NoticeList()
        self.columns, self.preview, self.options = ColumnList(), Preview(), OptionsForm()
        self.message = plain_label(scale=1.1)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(40)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.columns)
        self._tabs = QTabWidget()
        self._tabs.addTab(self.preview, "&First rows")
        self._tabs.addTab(self.options, "&Layout and spelling")
        self.undo_button = QPushButton("Undo")
        self.undo_button.setShortcut(QKeySequence.StandardKey.Undo)
        self.again_button = QPushButton("Read a&gain")
        self.again_button.setToolTip("Read the file again, after correcting it elsewhere")
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._progress.setMaximumWidth(120)
        self.status = plain_label()
        self.status.setForegroundRole(QPalette.ColorRole.BrightText)
        self.cancel_button = QPushButton("Cancel")
        self.run_button = push_button("Use and ru&n", tip="Start at once, with the settings that suit this table.")
        self.accept_button = QPushButton("&Use this data", default=True)
        self.accept_button.setProperty("primary", True)

    def _lay_out(self) -> None:
        table = QSplitter(orientation=Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        table.addWidget(self._pages)
        table.addWidget(self._tabs)
        table.setSizes([640, 360])
        side = QWidget()
        side.setFixedWidth(370)
        beside = QVBoxLayout(side)
        beside.setContentsMargins(0, 0, 0, 0)
        beside.addWidget(self.outcome)
        beside.addWidget(self.notices, 1)
        middle = QHBoxLayout()
        middle.setSpacing(16)
        middle.addWidget(table, 1)
        middle.addWidget(side)
        top = QHBoxLayout()
        top.setSpacing(16)
        title = plain_label(bold=True, scale=1.25)
        title.setWordWrap(False)
        title.setText(title.fontMetrics().elidedText(self._path.name, Qt.TextElideMode.ElideMiddle, 520))
        top.addWidget(title)
        top.addWidget(self.summary, 1)
        bottom = QHBoxLayout()
        bottom.setSpacing(8)
        for widget in (self.undo_button, self.again_button, self._progress, self.status):
            bottom.addWidget(widget, widget is self.status)
        for button in (self.cancel_button, self.run_button, self.accept_button):
            bottom.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 16, 12)
        layout.setSpacing(10)
        layout.addLayout(top)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)

    def _connect(self) -> None:
        for part in (self.outcome, self.notices, self.options):
            part.changed.connect(self._change)
        self.columns.role_chosen.connect(self._change_role)
        self.columns.kind_chosen.connect(self._change_kind)
        self.columns.pointed_at.connect(self.preview.scroll_to)
        self.undo_button.clicked.connect(self._undo)
        self.again_button.clicked.connect(self._read_again)
        self.cancel_button.clicked.connect(self.reject)
        self.accept_button.clicked.connect(lambda: self._call(calls.IMPORT_FILE, partial(self._on_dataset, run=False)))
        self.run_button.clicked.connect(lambda: self._call(calls.IMPORT_FILE, partial(self._on_dataset, run=True)))

    def _change(self, changes: Mapping[str, Any]) -> None:
        choices = self._history[-1]
        if self._findings and not self.busy and changes.keys() - {"target", *LAYOUT}:
            choices = replace(choices, target=self._findings.target)  # a guess that the user has built on must stay
        try:
            choices = choices.changed(changes)
        except PetError as error:
            self.status.setText(str(error))
            self.accept_button.setEnabled(False)  # or the Enter that ended a mistyped entry would go on to accept
            return
        if choices != self._history[-1]:
            self._history.append(choices)
        if changes.keys() <= set(NAMES) and not self.busy:
            self._show_state()  # reading again would disable the button whose click ended the typing
        else:
            self._look()

    def _change_role(self, names: Sequence[str], role: str) -> None:
        if role in ("target", "group"):
            self._change({role: names[0]})
            return
        assert self._findings
        roles = {column.name: column.use for column in self._findings.columns}
        moved = [name for name in names if roles[name] not in (role, "target")]
        if not moved and self._findings.target in names:
            self.status.setText("That is the outcome. Choose another outcome first.")
            return
        changes: dict[str, Any] = {"use" if role == "feature" else "ignore": moved}
        if self._findings.choices.group in moved:
            changes["group"] = None
        self._change(changes)

    def _change_kind(self, names: Sequence[str], kind: str) -> None:
        self._change({kind: list(names)})

    def _undo(self) -> None:
        self._history.pop()
        self._look()

    def _read_again(self) -> None:
        self._attempt += 1
        self._look()

    def _look(self) -> None:
        self._call(calls.INSPECT_FILE, self._on_look)
        if not self._findings:
            self.message.setText("Reading the file…")

    def _call(self, function: Callable[..., Any], done: Callable[[Any], None]) -> None:
        arguments = (self._path, self._history[-1], self._attempt, self._trains)
        self._child.call(function, *arguments, done=done, failed=self._on_refusal)
        self.status.clear()
        self._show_state()

    def _on_look(self, result: tuple[TableFacts, list[list[str]], list[int]]) -> None:
        if self.busy:  # with newer choices
            return
        findings, cells, lines = result
        is_first, self._findings = self._findings is None, findings
        self._history[-1] = findings.choices
        self.summary.setText(_summary(findings, self._trains))
        self.preview.show_rows(findings.columns, cells, lines)
        self._show_findings(refocus=is_first)

    def _on_refusal(self, message: str) -> None:
        if self.busy:
            return
        self._findings = None
        self.summary.clear()
        self.message.setText(f"This file cannot be used as it is.\n\n{_FLAG.sub('', message)}")
        self.preview.show_rows((), (), ())
        self._tabs.setCurrentWidget(self.options)
        self._show_findings(refocus=False)

    def _show_findings(self, *, refocus: bool) -> None:
        focused = self.focusWidget()
        refocus = refocus or not focused or self.notices.isAncestorOf(focused)
        self.columns.show_columns(self._findings.columns if self._findings else ())
        self.outcome.show_findings(self._findings)
        self.options.show_choices(self._history[-1], self._findings)
        self.notices.show_notices(self._findings.notices if self._findings else None)
        self._pages.setCurrentWidget(self.columns if self._findings else self.message)
        self._show_state()
        if refocus:
            (self.accept_button if self.accept_button.isEnabled() else self.notices).setFocus()

    def _show_state(self) -> None:
        self._progress.setVisible(self.busy)
        self.undo_button.setEnabled(len(self._history) > 1)
        self.accept_button.setEnabled(not self.busy and self._findings is not None and not self._findings.obstacle)
        self.run_button.setEnabled(self.accept_button.isEnabled())

    def _on_dataset(self, data: object, *, run: bool) -> None:
        if not self.busy:
            self.accept()
            self.imported.emit(data, run)


def _summary(findings: TableFacts, trains: bool) -> str:
    roles = [column.use for column in findings.columns]
    parts = [count(findings.n_rows, "row"), count(roles.count("feature"), "feature" if trains else "other column")]
    if "ignored" in roles:
        parts.append(f"{count(roles.count('ignored'), 'column')} set aside")
    return " · ".join(parts)
