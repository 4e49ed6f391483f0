"""Showing a run's progress on stderr, and stopping it on Ctrl-C."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain

import numpy as np

from petcore.cli.progress_bar import showing
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import Progress, WorkerFactory, run
from petcore.study.execution.timing import LONG_SECONDS, in_words
from petcore.study.execution.warmup import COMPILING, compile_side_by_side, is_compiled, warm_up
from petcore.study.storage.writer import Writer


def follow(writer: Writer, open_workers: WorkerFactory) -> Progress:
    """Run the study to its end, and return the last report."""
    if not is_compiled():
        print(COMPILING, file=sys.stderr)
        compile_side_by_side()
    warm_up()
    start = time.perf_counter()
    with _stopping_on_interrupt() as cancel, closing(run(writer, open_workers, cancel)) as reports:
        first = next(reports)
        if first.seconds_left > LONG_SECONDS:
            length = in_words(first.seconds_left)
            print(f"This plan will take about {length}. Ctrl-C stops it, and keeps what is done.", file=sys.stderr)
        with showing("Starting") as show:
            for progress in chain([first], reports):
                status = f"{_saved(progress)}, about {in_words(progress.seconds_left)} left"
                show(progress.saved + progress.failed, progress.total, status)
    if cancel[0]:
        raise KeyboardInterrupt(f"{_saved(progress)}; run the same command to continue.")
    print(f"{_saved(progress)} in {writer.study.path.name} ({in_words(time.perf_counter() - start)}).", file=sys.stderr)
    return progress


@contextmanager
def _stopping_on_interrupt() -> Iterator[np.ndarray]:
    """The first Ctrl-C raises the cancel flag, so that finished fits are still saved. The second ends the program."""
    cancel = new_cancel_flag()

    def stop(*_: object) -> None:
        cancel[0] = 1
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    previous = signal.signal(signal.SIGINT, stop)
    try:
        yield cancel
    finally:
        signal.signal(signal.SIGINT, previous)


def _saved(progress: Progress) -> str:
    return f"{progress.saved:,} of {progress.total:,} fits saved"
