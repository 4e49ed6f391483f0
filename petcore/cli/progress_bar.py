"""Progress on stderr: a bar at a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_EVERY = 2.0  # seconds between lines


@contextmanager
def showing(activity: str) -> Iterator[Callable[..., None]]:
    """Yields a function that is told how much is done, of how much, and perhaps what to say of it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console, logged = Console(stderr=True, highlight=False, markup=False), time.perf_counter()

    def show(done: int, total: int, status: str = "") -> None:
        nonlocal logged
        status = status or f"{activity}: {done:,} of {total:,}"
        bar.update(row, completed=done, total=total, description=status)
        if not console.is_interactive and done < total and time.perf_counter() - logged >= _LOG_EVERY:
            console.print(status)
            logged = time.perf_counter()

    columns = BarColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_interactive) as bar:
        row = bar.add_task(activity, total=None)
        console.show_cursor()  # a killed program could not bring it back
        yield show
