"""The one ticked table and any test table: what their columns could be used for, and a view of the rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from petcore.data.dataset import Dataset
from petcore.study.suggestions import ColumnUses, column_uses
from petgui.background import calls
from petgui.background.child import Child
from petgui.background.threads import Jobs
from petgui.state.draft import Source, imported


class Tables(QObject):
    examined = Signal()  # `uses` has changed
    test_read = Signal()  # the user's test table is here, with its `test_uses`
    described = Signal(object)  # a ViewData, or why there is none
    refused = Signal(str)

    def __init__(self, jobs: Jobs, child: Child) -> None:
        super().__init__(jobs)
        self._jobs, self._child = jobs, child
        self.own: Source | None = None
        self.test: Source | None = None
        self.uses = self.test_uses = ColumnUses()
        self._data: Dataset | None = None

    def follow(self, source: Source | None) -> None:
        """None stands for several tables, or none."""
        was, self.own = self.own, source
        if (source and source.load) is (was and was.load):
            return
        self._data, self.uses = None, ColumnUses()
        self.examined.emit()
        if source and source.load:
            self._examine(source.load, self._on_own)

    def set_test(self, source: Source | None) -> None:
        was, self.test = self.test, source
        if (source and source.load) is not (was and was.load):
            self.test_uses = ColumnUses()
            if source and source.load:
                self._examine(source.load, self._on_stored_test)

    def read_test(self, path: Path) -> None:
        if (own := self._data) is None:
            return

        def examine(test: Dataset) -> None:
            self._examine(lambda: test, partial(self._on_new_test, own))

        self._child.call(calls.READ_TEST, path, own, done=examine, failed=self.refused.emit)

    def _examine(self, load: Callable[[], Dataset], then: Callable[..., None]) -> None:
        def work() -> tuple[Any, ...]:
            return load, (data := load()), column_uses(data)

        self._jobs.start(work, done=lambda found: then(*found), failed=self.described.emit)

    def _on_own(self, load: object, data: Dataset, uses: ColumnUses) -> None:
        if self.own and self.own.load is load:
            self._data, self.uses = data, uses
            self.examined.emit()

    def describe(self) -> None:
        def show(reply: object) -> None:
            if data is self._data:
                self.described.emit(reply)

        if (data := self._data) is not None:
            self._child.call(calls.DESCRIBE, data, done=show, failed=show)

    def _on_stored_test(self, load: object, _: Dataset, uses: ColumnUses) -> None:
        if self.test and self.test.load is load:
            self.test_uses = uses
            self.examined.emit()

    def _on_new_test(self, own: Dataset, _: object, test: Dataset, uses: ColumnUses) -> None:
        if own is self._data:
            self.test, self.test_uses = imported(test), uses
            self.test_read.emit()
