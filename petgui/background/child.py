"""A child process for work that holds the GIL, which would stall the window even from a thread."""

import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QThread, Signal

from petgui.background.child_main import GRACE, receive, send, serve
from petgui.background.threads import STACK_BYTES


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    progress: Callable[[int, int], None] | None


class _PipeThread(QThread):
    """Starts the process, carries calls to it and waits for its replies, so that the GUI thread never does."""

    replied = Signal(object, str, object)  # the call, the kind of reply, its content

    def __init__(self) -> None:
        super().__init__()
        self.calls: SimpleQueue[_Call | None] = SimpleQueue()
        self._ended = False
        self.setStackSize(STACK_BYTES)

    def end(self) -> None:
        self._ended = True
        self.calls.put(None)

    def run(self) -> None:
        context = multiprocessing.get_context("spawn")
        pipe, far_end = context.Pipe()
        far_lifeline, lifeline = context.Pipe(duplex=False)
        process = context.Process(target=serve, args=(far_end, far_lifeline), daemon=True)
        process.start()
        far_end.close()
        far_lifeline.close()
        while (call := self.calls.get()) and not self._ended:
            try:
                send(pipe, "call", (call.function, call.arguments, call.progress is not None))
                while not self._ended:
                    if pipe.poll(0.02):
                        kind, content = receive(pipe)
                        self.replied.emit(call, kind, content)
                        if kind != "progress":
                            break
            except (EOFError, OSError):
                self.replied.emit(call, "died", "The work ended without an answer, perhaps for lack of memory.")
                break
        lifeline.close()
        pipe.close()
        process.join(GRACE)
        process.kill()
        process.join()


_retired: list[_PipeThread] = []  # kept until they end, since dropping a running QThread aborts the program


def await_children() -> None:
    """For the program's end. Until then nobody waits for a closed child."""
    while _retired:
        _retired.pop().wait()


class Child(QObject):
    """Runs one call at a time. The process stays, so what a function caches is there for the next call."""

    idle = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread: _PipeThread | None = None
        self._running: _Call | None = None
        self._waiting: dict[object, _Call] = {}
        self._started, self._heeded = 0.0, True

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def seconds_at_work(self) -> float:
        return time.perf_counter() - self._started if self._running else 0.0

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], None],
        failed: Callable[[str], None],
        progress: Callable[[int, int], None] | None = None,
        key: object = None,
    ) -> None:
        """`function` is module-level, and usually one of `calls`.

        A call replaces a waiting one with the same `key`, which is its function unless it is given. With `progress`,
        the function gets a keyword of that name.
        """
        self._waiting[key or function] = _Call(function, arguments, done, failed, progress)
        self._start_next()

    def cancel(self) -> None:
        """Drop all calls, killing the process if it is at work."""
        self._waiting.clear()
        if self._running:
            self._retire()

    def forget(self) -> None:
        """Drop all calls, but keep the process."""
        self._waiting.clear()
        self._heeded = False

    def close(self) -> None:
        self._waiting.clear()
        self._retire()

    def _retire(self) -> None:
        _retired[:] = [thread for thread in _retired if not thread.wait(0)]
        if self._thread:
            self._thread.end()
            _retired.append(self._thread)
        self._thread = self._running = None

    def _start_next(self) -> None:
        if self._running or not self._waiting:
            return
        if self._thread is None:
            self._thread = _PipeThread()
            self._thread.replied.connect(self._on_reply)
            self._thread.start()
        self._running = self._waiting.pop(next(iter(self._waiting)))
        self._started, self._heeded = time.perf_counter(), True
        self._thread.calls.put(self._running)

    def _on_reply(self, call: _Call, kind: str, content: Any) -> None:
        if call is not self._running:
            return
        if kind == "progress":
            if call.progress and self._heeded:
                call.progress(*content)
            return
        if kind == "died":
            self._retire()
        self._running, kind = None, kind if self._heeded else "unheeded"
        self._start_next()
        if kind == "done":
            call.done(content)
        elif kind == "bug":
            call.failed("Something unexpected went wrong.")
            raise RuntimeError(f"In a child process:\n{content}")
        elif kind != "unheeded":
            call.failed(content)
        if not self.busy:
            self.idle.emit()


class Children(NamedTuple):
    """One for each kind of work, so that none waits for another. Each process starts when it is first needed."""

    viewer: Child  # the views of a study
    modeller: Child  # trains a model, and keeps it
    reader: Child  # keeps the user's table
    writer: Child  # reports, which can be stopped by ending it

    @classmethod
    def make(cls) -> "Children":
        return cls(*(Child() for _ in cls._fields))

    def close(self) -> None:
        for child in self:
            child.close()
        await_children()
