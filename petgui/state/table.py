"""The user's table while it is being read: the choices so far, and what they make of it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from petcore.errors import PetError
from petcore.importing.choices import LAYOUT, Choices
from petgui.background import calls
from petgui.background.child import Child
from petgui.content.messages import FileVersion, TableLook, without_flags


class OpenTable(QObject):
    changed = Signal()
    read = Signal(object)  # the Dataset, whenever no question stands in its way
    refused = Signal(str)  # a choice, which has been taken back

    def __init__(self, parent: QObject, child: Child) -> None:
        super().__init__(parent)
        self.file: FileVersion | None = None
        self.look: TableLook | None = None
        self.trains, self.busy, self.problem = True, False, ""  # the problem is why the file cannot be read at all
        self._child, self._history = child, [Choices()]

    @property
    def choices(self) -> Choices:
        return self._history[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    @property
    def hindrance(self) -> str:
        """What keeps it from being run, in a few words."""
        if self.file is None or self.busy or self.look is None:
            return "" if self.file is None else "Reading the table…" if self.busy else "The table cannot be read"
        n_open = sum(notice.level in ("fault", "question") for notice in self.look.facts.notices)
        return f"{n_open} question{'s' * (n_open > 1)} before Run" if n_open else ""

    def open(self, path: Path | None, *, trains: bool = True) -> None:
        """Unless it `trains`, the table holds probabilities to check."""
        if self.busy:
            self._child.cancel()
        self.file = FileVersion.of(path.absolute()) if path else None
        self.trains, self.look, self._history = trains, None, [Choices()]
        self._ask()

    def read_again(self) -> None:
        self.file = self.file and FileVersion.of(self.file.path)
        self._ask()

    def change(self, changes: Mapping[str, Any]) -> None:
        """See `Choices.changed`."""
        choices = self.choices
        if self.look and not self.busy and changes.keys() - {"target", *LAYOUT}:
            choices = replace(choices, target=self.look.facts.target)  # a guess that the user has built on must stay
        try:
            self._history.append(choices.changed(changes))
        except PetError as error:
            self.refused.emit(str(error))
        else:
            self._ask()

    def description(self, column: str, key: str) -> str:
        """The column's label, unit or order, as the user gave it."""
        start = f"{column}="
        return next((each.removeprefix(start) for each in getattr(self.choices, key) if each.startswith(start)), "")

    def describe(self, column: str, texts: Mapping[str, str]) -> None:
        def with_own(key: str, words: str) -> tuple[str, ...]:
            others = (each for each in getattr(self.choices, key) if not each.startswith(f"{column}="))
            return (*others, f"{column}={words}") if words else tuple(others)

        self.change({key: with_own(key, words) for key, words in texts.items()})

    def undo(self) -> None:
        if self.can_undo:
            self._history.pop()
            self._ask()

    def _ask(self) -> None:
        self.busy, self.problem = self.file is not None, ""
        if self.file:
            self._call(calls.INSPECT_FILE, self._on_look)
        self.changed.emit()

    def _call(self, function: Any, done: Any) -> None:
        self._child.call(function, self.file, self.choices, self.trains, done=done, failed=self._on_refusal, key=self)

    def _on_look(self, look: TableLook) -> None:
        if not self._child.busy:  # with newer choices
            self.look, self.busy = look, not look.facts.obstacle
            if self.busy:
                self._call(calls.IMPORT_FILE, self._on_dataset)
            self._history[-1] = look.facts.choices
            self.changed.emit()

    def _on_dataset(self, data: object) -> None:
        if not self._child.busy:
            self.busy = False
            self.read.emit(data)
            self.changed.emit()

    def _on_refusal(self, message: str) -> None:
        if self._child.busy:
            return
        if self.look and self.can_undo:
            self.undo()
            self.refused.emit(message)
        else:
            self.look, self.busy, self.problem = None, False, without_flags(message)
            self.changed.emit()
