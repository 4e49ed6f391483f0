"""Loading the kernels behind the window's back, and compiling them on the first launch."""

import threading

from PySide6.QtCore import QObject, Signal

from petgui.background import calls
from petgui.background.child import Child
from petgui.background.threads import Jobs


class KernelLoader(QObject):
    said = Signal(str)  # what it is doing, where that takes long
    loaded = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.ready = threading.Event()
        self._jobs, self._compiler, self._closed = jobs, Child(self), False

    def load(self) -> None:
        if not self._closed:
            self._jobs.start(_why_compile, done=self._compile, failed=self._finish)

    def close(self) -> None:
        self._closed = True
        self._compiler.close()

    def _compile(self, message: str) -> None:
        if not message:
            self._load_kernels()
        elif not self._closed:
            self.said.emit(message)
            self._compiler.call(calls.WARM_UP, done=self._load_kernels, failed=self._load_kernels)

    def _load_kernels(self, *_: object) -> None:
        self._compiler.close()
        if not self._closed:
            self._jobs.start(_warm_up, done=self._finish, failed=self._finish)

    def _finish(self, _: object) -> None:
        self.ready.set()
        self.said.emit("")
        self.loaded.emit()


def _why_compile() -> str:
    from petcore.study.execution.warmup import COMPILING, is_compiled

    return "" if is_compiled() else COMPILING


def _warm_up() -> None:
    from petcore.study.execution.warmup import warm_up

    warm_up()
