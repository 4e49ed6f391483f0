"""Showing a run's progress on stderr, and stopping it on Ctrl-C."""

import math
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import Progress, WorkerFactory, run
from petcore.study.execution.timing import LONG_SECONDS, in_words
from petcore.study.execution.warmup import COMPILING, compile_side_by_side, is_compiled, warm_up
from petcore.study.storage.writer import Writer

_LOG_EVERY = 2.0  # seconds between lines, where stderr is no terminal


def follow(writer: Writer, open_workers: WorkerFactory) -> Progress:
    """Run the study to its end, and return the last report."""
    if not is_compiled():
        print(COMPILING, file=sys.stderr)
        compile_side_by_side()
    warm_up()
    console, start = Console(stderr=True, highlight=False), time.perf_counter()
    show = _draw_bar if console.is_interactive else _log_lines
    with _stopping_on_interrupt() as cancel, closing(run(writer, open_workers, cancel)) as reports:
        progress = show(_warning_if_long(reports, console), console)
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


def _warning_if_long(reports: Iterator[Progress], console: Console) -> Iterator[Progress]:
    first = next(reports)
    if first.seconds_left > LONG_SECONDS:
        console.print(
            f"This plan will take about {in_words(first.seconds_left)}. Ctrl-C stops it, and keeps what is done."
        )
    yield first
    yield from reports


def _draw_bar(reports: Iterator[Progress], console: Console) -> Progress:
    with Bar(BarColumn(), TextColumn("{task.description}"), console=console, auto_refresh=False, transient=True) as bar:
        row = bar.add_task("Starting")
        console.show_cursor()  # a killed program could not bring it back
        for progress in reports:
            done = progress.saved + progress.failed
            bar.update(row, completed=done, total=progress.total, description=_status(progress), refresh=True)
    return progress


def _log_lines(reports: Iterator[Progress], console: Console) -> Progress:
    logged = -math.inf
    for progress in reports:
        if time.perf_counter() - logged >= _LOG_EVERY and progress.saved + progress.failed < progress.total:
            console.print(_status(progress))
            logged = time.perf_counter()
    return progress


def _status(progress: Progress) -> str:
    return f"{_saved(progress)}, about {in_words(progress.seconds_left)} left"


def _saved(progress: Progress) -> str:
    return f"{progress.saved:,} of {progress.total:,} fits saved"
