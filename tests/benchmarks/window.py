"""The real window: how soon it appears, how long its thread ever stalls, and what it adds to a run.

A stall is the gap between two ticks of a 2 ms timer. Beside the longest stands the most processor time that the
window's thread used in any one gap, which other work on the computer does not lengthen.
Run this on a display, such as Xvfb's.
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path


class Watch:
    """The window, with a timer that notes every gap."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        from petgui.app import launch

        self.app, self.window = launch()
        self.gaps, self._last = [], (time.perf_counter(), time.thread_time())
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=self._tick)
        self._timer.start()
        self.until(self.window.windowHandle().isExposed)
        self.window.repaint()
        self.appeared = time.time()

    def _tick(self):
        now = time.perf_counter(), time.thread_time()
        self.gaps.append((now[0] - self._last[0], now[1] - self._last[1]))
        self._last = now

    def until(self, condition):
        """Returns the seconds waited."""
        from PySide6.QtCore import QEventLoop, QTimer

        start, loop = time.perf_counter(), QEventLoop()
        poll = QTimer(interval=10, timeout=lambda: condition() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()
        return time.perf_counter() - start

    def settle(self):
        return self.until(lambda: self.window.is_settled)

    def has_curves(self):
        cards = self.window.page.cards() if self.window.place in ("Compare", "Paper") else []
        return any(card.view.chart and not card.chart.busy for card in cards)

    def stalls(self):
        (gaps, own), self.gaps = zip(*self.gaps, strict=True), []
        n_long = sum(gap > 0.05 for gap in gaps)
        return f"{1000 * max(gaps):.0f} ms ({n_long} over 50 ms; processor time {1000 * max(own):.0f} ms)"

    def close(self):
        self.window.close()
        while self.window.isVisible():
            self.app.processEvents()
        self.window.lab.workers.close()


def visit_all(watch, steps):
    """The slowest of these pages' tabs, on its first visit."""
    window, times = watch.window, []
    for place in steps:
        window.go(place)
        times.append((watch.settle(), place))
        for tab in [*window.page.tabs.buttons, *(action.data() for action in window.page.more.menu().actions())]:
            window.go(place, tab)
            times.append((watch.settle(), tab))
    return "{:.2f} s ({})".format(*max(times))


def paper(watch, folder):
    window, lab = watch.window, watch.window.lab
    watch.gaps.clear()
    yield "The engine is loaded, after a further", f"{watch.until(lab.kernels.ready.is_set):.1f} s"
    yield "Longest stall meanwhile", watch.stalls()

    start = time.perf_counter()
    lab.run_preset("paper", folder / "window.petlab")
    watch.until(watch.has_curves)
    yield "First curves, after Run", f"{time.perf_counter() - start:.1f} s"
    watch.until(lambda: not lab.session.running)
    yield f"{lab.session.study.n_finished:,} fits, after Run", f"{time.perf_counter() - start:.0f} s"
    yield "Longest stall meanwhile", watch.stalls()

    yield "The slowest view, on its first visit", visit_all(watch, ("Paper", "Compare", "Validate"))
    yield "Longest stall over all views", watch.stalls()

    n_done = lab.session.study.n_finished
    lab.setup.change(repeats=40)
    lab.setup.start()
    watch.until(lambda: window.top.bar.value() > n_done + 1000)  # by then it is at work on the largest set
    lab.session.stop()
    yield "Stop", f"{watch.until(lambda: not lab.session.running):.2f} s"


def own_table(watch, folder):
    """With the defaults throughout."""
    from petgui.background import calls

    window, lab = watch.window, watch.window.lab
    watch.until(lab.kernels.ready.is_set)
    watch.gaps.clear()
    lab.open_file(folder / "own.csv")
    watch.settle()
    start = time.perf_counter()
    window.top.button.click()
    watch.until(watch.has_curves)
    yield "A table of 10,000 rows by 20: first curves, after Run", f"{time.perf_counter() - start:.1f} s"
    watch.until(lambda: not lab.session.running and window.page.tiles[0].figure.badge)
    yield "The answer, after Run", f"{time.perf_counter() - start:.0f} s"
    yield "The slowest view, on its first visit", visit_all(watch, ("Compare", "Validate", "Use"))

    arguments = lab.session.handle, lab.results.selection, folder / "report.docx"
    lab.workers.writer.call(calls.SAVE_REPORT, *arguments, done=len, failed=print)
    yield "The report as Word", f"{watch.settle():.1f} s"
    yield "Longest stall, from opening the file to the report", watch.stalls()


def large_files(watch, folder):
    window, lab = watch.window, watch.window.lab
    watch.until(lab.kernels.ready.is_set)
    watch.gaps.clear()
    lab.open_file(folder / "large.csv")
    yield "Reading a million rows by 20 columns", f"{watch.until(window.top.button.isEnabled):.1f} s"
    yield "Longest stall until they are ready to run", watch.stalls()

    lab.open_file(folder / "wide.csv")
    yield "Reading 500 rows by 5,000 columns", f"{watch.until(window.top.button.isEnabled):.1f} s"
    columns = window.page.columns
    for act in (
        *[partial(columns.board.verticalScrollBar().setValue, at) for at in range(0, 5000, 250)],
        *[partial(columns.search.setText, words) for words in ("x", "x4", "x49", "")],
        columns.side.buttons["rows"].click,
        partial(window.go, "Setup"),
    ):
        act()
        watch.until(lambda: True)
    yield "Longest stall in reading, scrolling and searching them", watch.stalls()


def play(scene, folder):
    """In a new process. Returns the seconds until its window appeared, and its peak memory."""
    from tests.benchmarks.common import run_python

    start, usage = time.time(), run_python("-m", __name__, scene, folder)
    print(usage.output, end="")
    return json.loads(Path(folder, "appeared").read_text()) - start, usage.megabytes


def main():
    import pyarrow.csv
    from sklearn.datasets import make_classification

    from petgui.state.preferences import Preferences
    from tests.benchmarks.common import own_folders, paper_sources, print_header, print_row
    from tests.benchmarks.loading import tables
    from tests.benchmarks.paper import run_paper

    print_header("In the window", "")
    with tempfile.TemporaryDirectory() as folder, own_folders(folder):
        Preferences(located={Path(source).stem: source for source in paper_sources() if Path(source).is_file()}).save()
        appeared, megabytes = play("paper", folder)
        print_row("The window appears", f"{appeared:.2f} s")
        print_row("Peak memory, child processes included", f"{megabytes:,.0f} MB")
        print_row("The same study on the command line", f"{run_paper(Path(folder, 'line.petlab'), 2).seconds:.0f} s")
        values, labels = make_classification(10_000, 20, n_informative=8, weights=[0.8], flip_y=0.1, random_state=0)
        own = {f"x{i}": column.round(3) for i, column in enumerate(values.T)} | {"outcome": labels}
        pyarrow.csv.write_csv(pyarrow.table(own), Path(folder, "own.csv"))
        play("own_table", folder)
        pyarrow.csv.write_csv(next(tables())[1], Path(folder, "large.csv"))
        values, labels = make_classification(500, 5000, random_state=0)
        wide = {f"x{i}": column.round(3) for i, column in enumerate(values.T)} | {"outcome": labels}
        pyarrow.csv.write_csv(pyarrow.table(wide), Path(folder, "wide.csv"))
        play("large_files", folder)


if __name__ == "__main__":
    watch, place = Watch(), Path(sys.argv[2])
    (place / "appeared").write_text(json.dumps(watch.appeared))
    for row in globals()[sys.argv[1]](watch, place):
        print("| " + " | ".join(row) + " |", flush=True)
    watch.close()
