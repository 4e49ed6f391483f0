"""Loading the kernels behind the window's back, and compiling them on the first launch."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from petgui.background import calls
from petgui.background.child import Child
from petgui.background.threads import Jobs

_Work = tuple[str, tuple[Callable[[], None], ...]]  # what to say, and the parts to compile side by side


class KernelLoader(QObject):
    said = Signal(str)  # what it is doing, where that takes long
    loaded = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.ready = threading.Event()
        self._jobs, self._closed = jobs, False
        self._compilers: list[Child] = []

    def load(self) -> None:
        if not self._closed:
            self._jobs.start(_what_to_compile, done=self._compile, failed=self._finish)

    def close(self) -> None:
        self._closed = True
        self._end_compilers()

    def _end_compilers(self) -> None:
        while self._compilers:
            self._compilers.pop().close()

    def _compile(self, work: _Work | None) -> None:
        if not work:
            self._load_kernels()
        elif not self._closed:
            message, parts = work
            self.said.emit(message)
            self._compilers = [Child(self) for _ in parts]
            for compiler, part in zip(self._compilers, parts, strict=True):
                compiler.call(calls.COMPILE_PART, part, done=self._compile_rest, failed=self._compile_rest)

    def _compile_rest(self, _: object) -> None:
        if not any(compiler.busy for compiler in self._compilers):
            self._compilers[0].call(calls.WARM_UP, done=self._load_kernels, failed=self._load_kernels)

    def _load_kernels(self, *_: object) -> None:
        self._end_compilers()
        if not self._closed:
            self._jobs.start(_warm_up, done=self._finish, failed=self._finish)

    def _finish(self, _: object) -> None:
        self.ready.set()
        self.said.emit("")
        self.loaded.emit()


def _what_to_compile() -> _Work | None:
    from petcore.study.execution.warmup import COMPILING, PARTS, is_compiled

    return None if is_compiled() else (COMPILING, PARTS)


def _warm_up() -> None:
    from petcore.study.execution.warmup import warm_up

    warm_up()
