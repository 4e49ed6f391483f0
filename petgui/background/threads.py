"""QThreads for work that mostly releases the GIL: kernels, SQLite and downloads."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from petcore.errors import PetError

STACK_BYTES = 16 * 2**20  # what Python's own threads get on macOS; a QThread's 512 KB there is too little for numba


class _Thread(QThread):
    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self._work = work

    def run(self) -> None:
        self._work()


def _fulfil(future: Future, work: Callable[[], object]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


class QThreadExecutor(Executor):
    """The window's workers."""

    def __init__(self, n_threads: int) -> None:
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._threads = [_Thread(self._serve) for _ in range(n_threads)]
        for thread in self._threads:
            thread.start(QThread.Priority.LowPriority)

    def _serve(self) -> None:
        while work := self._queue.get():
            work()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future:
        future: Future = Future()
        self._queue.put(partial(_fulfil, future, partial(function, *arguments, **keywords)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Always waits, since dropping a running QThread aborts the program."""
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.wait()


class Jobs(QObject):
    """Runs each job in a thread of its own, and hands its outcome to the GUI thread."""

    idle = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[Future, tuple[QThread, Callable[[Any], None], Callable[[str], None]]] = {}
        self._ended.connect(self._on_end)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def start(self, work: Callable[[], Any], *, done: Callable[[Any], None], failed: Callable[[str], None]) -> None:
        future: Future = Future()
        future.add_done_callback(self._ended.emit)
        thread = _Thread(partial(_fulfil, future, work))
        self._running[future] = thread, done, failed
        thread.start()

    def _on_end(self, future: Future) -> None:
        thread, done, failed = self._running.pop(future)
        thread.wait()
        try:
            result = future.result()
        except PetError as error:
            failed(str(error))
        except MemoryError:
            failed("There is not enough memory. What was saved is whole; try fewer threads or less data.")
        except Exception:
            failed("")  # the error hook reports it
            raise
        else:
            done(result)
        finally:
            if not self._running:
                self.idle.emit()
