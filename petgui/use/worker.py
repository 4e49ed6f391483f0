"""The child process that holds the model, and the strip that shows what it is doing."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QProgressBar, QWidget

from petcore.lazy import LazyFunction
from petgui.background.child import Child
from petgui.common.widgets import horizontal, one_shot_timer, plain_label, push_button

_PATIENCE = 400  # milliseconds after which work is shown


class _Job(NamedTuple):
    activity: str
    failed: Callable[[str], None]
    writes: bool


class Worker(QWidget):
    """Only the newest call of each function is answered."""

    def __init__(self) -> None:
        super().__init__()
        self._child = Child(self)
        self._jobs: dict[LazyFunction, _Job] = {}
        self._slow = one_shot_timer(self, self.show, _PATIENCE)
        self.activity = plain_label()
        self.activity.setWordWrap(False)
        self.bar = QProgressBar(textVisible=False, accessibleName="Progress")  # type: ignore[call-arg]
        self.bar.setFixedSize(140, 10)
        self.stop = push_button("Stop", self._stop)
        row = horizontal(self, spacing=8)
        for widget in (self.activity, self.bar, self.stop):
            row.addWidget(widget)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the page would jump
        self.setSizePolicy(policy)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def ask(
        self,
        function: LazyFunction,
        *arguments: Any,
        done: Callable[[Any], None],
        failed: Callable[[str], None],
        activity: str = "Working…",
        writes: bool = False,
        has_progress: bool = False,
    ) -> None:
        job = self._jobs[function] = _Job(activity, failed, writes)
        self._child.call(
            function,
            *arguments,
            done=partial(self._end, function, job, done),
            failed=partial(self._end, function, job, failed),
            progress=self._show_progress if has_progress else None,
        )
        self._describe()

    def forget(self, function: LazyFunction) -> None:
        self._jobs.pop(function, None)
        self._describe()

    def abandon(self) -> None:
        """Another model is wanted. A file that is being written is finished all the same."""
        self._jobs = {function: job for function, job in self._jobs.items() if job.writes}
        if not self._jobs and not self.isHidden():  # quick work is over sooner than a new process starts
            self._child.cancel()
        self._describe()

    def shut_down(self) -> None:
        self._jobs.clear()
        self._child.close()

    def _stop(self) -> None:
        jobs, self._jobs = self._jobs, {}
        self._child.cancel()
        self._describe()
        for job in jobs.values():
            if not job.writes:
                job.failed("Stopped.")

    def _end(self, function: LazyFunction, job: _Job, then: Callable[[Any], None], reply: Any) -> None:
        is_newest = self._jobs.get(function) is job
        if is_newest:
            del self._jobs[function]
        self.bar.setMaximum(0)
        if is_newest or job.writes:
            then(reply)
        self._describe()

    def _describe(self) -> None:
        if self._jobs:
            self.activity.setText(next(iter(self._jobs.values())).activity)
            if self.isHidden() and not self._slow.isActive():
                self.bar.setMaximum(0)
                self._slow.start()
        else:
            self._slow.stop()
            self.hide()

    def _show_progress(self, done: int, total: int) -> None:
        self.bar.setMaximum(total)
        self.bar.setValue(done)
