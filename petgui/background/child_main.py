"""What a child process does. It imports no Qt, so that it starts quickly."""

import _thread
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any

import numpy as np

from petcore.errors import PetError

GRACE = 1.0  # seconds to remove a half-written file, once told to end
_PIECE = 2**20  # bytes


def serve(pipe: Any, lifeline: Any) -> None:
    """Answer calls until the window closes its end of `lifeline`, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _unwind)
    with suppress(EOFError, OSError, SystemExit):
        threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
        while True:
            _, (function, arguments, reports) = receive(pipe)
            keywords = {"progress": lambda *state: send(pipe, "progress", state)} if reports else {}
            try:
                send(pipe, "done", function(*arguments, **keywords))
            except PetError as error:
                send(pipe, "refused", str(error))
            except MemoryError:
                send(pipe, "refused", "There is not enough memory for this. Close other programs, or use less data.")
            except Exception:
                send(pipe, "bug", traceback.format_exc())
    os._exit(0)  # a tidy exit would spend half a second on unloading libraries


def send(pipe: Any, kind: str, content: object) -> None:
    """Large arrays follow in pieces, since pickling one whole would hold the window's GIL for too long."""
    large: list[memoryview] = []

    def stays_in(buffer: pickle.PickleBuffer) -> bool:
        if len(buffer.raw()) > _PIECE:
            large.append(buffer.raw())
        return len(buffer.raw()) <= _PIECE

    pipe.send((kind, pickle.dumps(content, protocol=5, buffer_callback=stays_in), [len(part) for part in large]))
    for part in large:
        for start in range(0, len(part), _PIECE):
            pipe.send_bytes(part[start : start + _PIECE])


def receive(pipe: Any) -> tuple[str, Any]:
    kind, pickled, sizes = pipe.recv()
    large = [np.empty(size, np.uint8) for size in sizes]
    for part in large:
        for start in range(0, len(part), _PIECE):
            pipe.recv_bytes_into(part, start)
    return kind, pickle.loads(pickled, buffers=large)


def _unwind(*_: object) -> None:
    """End by an exception, so that scratch files are removed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _end_with(lifeline: Any) -> None:
    """No real signal would do, since on Windows one ends a process on the spot."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    _thread.interrupt_main(signal.SIGTERM)
    time.sleep(GRACE)
    os._exit(1)
