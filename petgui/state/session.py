"""The open study, and whatever is being done to it. One thing is done at a time, and each stops a run first."""

from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from petcore.errors import PetError
from petcore.learners.training import new_cancel_flag
from petcore.study.storage.reader import Study, open_study
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs, QThreadExecutor
from petgui.content.messages import StudyHandle
from petgui.state.draft import Draft
from petgui.state.recovery import OpenStudyMarker, new_unsaved_path, unsaved_studies


class Session(QObject):
    replaced = Signal()  # another study is open, or none
    updated = Signal()  # the same study has a new plan or a new name
    running_changed = Signal()
    progressed = Signal(object)  # a runner.Progress
    ran = Signal(object)  # a run has reached its end, with these failures
    refused = Signal(str)
    noted = Signal(str)  # something about a run that the user should know
    _began = Signal(object)

    def __init__(self, jobs: Jobs, kernels: KernelLoader) -> None:
        super().__init__(jobs)
        self.study: Study | None = None
        self.handle: StudyHandle | None = None
        self.unsaved = False
        self._jobs, self._kernels, self._marker, self._numbers = jobs, kernels, OpenStudyMarker(), count()
        self._steps: deque[Callable[[], None]] = deque()
        self._working = self._closed = False
        self._begun = False  # whether the latest run got as far as opening its study
        self._cancel: np.ndarray | None = None  # of the run under way
        self.draft: Draft | None = None  # of the latest run
        self.source_draft: Draft | None = None  # the same, while the study that it made is open
        self._began.connect(self._on_begin)

    @property
    def running(self) -> bool:
        return self._cancel is not None

    @property
    def stopping(self) -> bool:
        return self._cancel is not None and bool(self._cancel[0])

    @property
    def can_be_relabelled(self) -> bool:
        return self.study is not None and len(self.study.file.plan.datasets) == 1 and not self.running

    def new(self) -> None:
        self._then(partial(self._adopt, None))

    def open(self, path: Path) -> None:
        """A file that does not open changes nothing, and so stops no run."""
        if not (self.running and self.study and self.study.path == path.resolve()):
            self._jobs.start(
                lambda: open_study(path.resolve()),
                done=lambda study: self._then(partial(self._adopt, study)),
                failed=self.refused.emit,
            )

    def run(self, draft: Draft, path: Path | None = None) -> None:
        """Into `path`; or else into the open study if the draft continues it, and a new one if not."""
        self._then(partial(self._start, draft, path))

    def stop(self) -> None:
        if self._cancel is not None:
            self._cancel[0] = 1
            self.running_changed.emit()

    def save_as(self, path: Path) -> None:
        """A run under way goes on in the new file."""
        resume = self.draft if self.running and not self.stopping else None
        self._then(partial(self._copy, path.resolve()))
        if resume:
            self._then(lambda: self._start(resume, self.study.path if self.study and self._begun else None))

    def discard(self) -> None:
        self._then(self._delete)

    def close(self) -> None:
        self._closed = True
        self.stop()
        self._marker.place(None)

    def _then(self, step: Callable[[], None]) -> None:
        self._steps.append(step)
        self.stop()
        self._advance()

    def _advance(self) -> None:
        while self._steps and not self._working and not self._closed:
            self._steps.popleft()()

    def _work(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        def end(report: Callable[[Any], None], outcome: Any) -> None:
            self._working, self._cancel = False, None
            self.running_changed.emit()
            report(outcome)
            self._advance()

        self._working = True
        self._jobs.start(work, done=partial(end, done), failed=partial(end, self.refused.emit))

    def _adopt(self, study: Study | None, *, same: bool = False) -> None:
        if self._closed:
            return
        if not (same or self.running):
            self.source_draft = None
        self.study, self.unsaved = study, study is not None and study.path in unsaved_studies()
        if not (same and study and self.handle and self.handle.path == study.path):
            self.handle = StudyHandle(study.path, next(self._numbers)) if study else None
            self._marker.place(study.path if study else None)
        (self.updated if same else self.replaced).emit()

    def _on_begin(self, study: Study) -> None:
        self._begun, self.source_draft = True, self.draft
        self._adopt(study, same=self.study is not None and self.study.path == study.path)

    def _start(self, draft: Draft, path: Path | None) -> None:
        if self._steps:  # the user has since asked for something that would stop this run
            return
        draft = draft.drawn_from(self.study) if self.study else draft
        if path is None and self.study and draft.continues(self.study):
            path = self.study.path
        self._cancel, self.draft, self._begun = new_cancel_flag(), draft, False
        self._work(partial(self._run, draft, path, self._cancel), self._on_end)
        self.running_changed.emit()

    def _run(self, draft: Draft, path: Path | None, cancel: np.ndarray) -> list[str] | None:
        """In a thread. Returns the failures, or None if it was stopped."""
        while not self._kernels.ready.wait(0.05):
            if cancel[0]:
                return None
        from petcore.study.execution.runner import on_threads, run
        from petcore.study.storage.writer import open_writer

        open_workers = on_threads(draft.jobs, QThreadExecutor)
        if draft.scheduler:
            from petcore.study.execution.cluster import on_cluster

            open_workers = on_cluster(draft.scheduler)
        with open_writer(path or new_unsaved_path(draft.name), draft.request()) as writer:
            self._began.emit(writer.study)
            if writer.notes:
                self.noted.emit(" ".join(writer.notes))
            try:
                with closing(run(writer, open_workers, cancel)) as reports:
                    for progress in reports:
                        self.progressed.emit(progress)
            finally:
                with suppress(PetError):  # it must not hide why the run ended
                    writer.study.refresh()
            return None if cancel[0] else writer.study.failures()

    def _on_end(self, failures: list[str] | None) -> None:
        if failures is not None:
            self.ran.emit(failures)

    def _copy(self, path: Path) -> None:
        if self.study and self.study.path != path:
            self._work(partial(_saved_as, self.study, path, self.unsaved), partial(self._adopt, same=True))

    def _delete(self) -> None:
        if self.study and self.unsaved:
            self._work(partial(_remove, self.study.path), self._adopt)


def _saved_as(study: Study, path: Path, move: bool) -> Study:
    from petcore.study.storage.writer import sole_writer

    with sole_writer(path):
        study.file.save_copy(path, overwrite=True)  # the file dialog has asked
    copy = open_study(path)
    if move:
        with suppress(PetError):
            _remove(study.path)
    return copy


def _remove(path: Path) -> None:
    from petcore.study.storage.writer import sole_writer

    with sole_writer(path):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise PetError(f"{path} cannot be deleted: {error.strerror}.") from error
