"""The real window: how soon it appears, how long its thread ever stalls, and what it adds to a run.

A stall is the gap between two ticks of a 2 ms timer. Run this on a display, such as Xvfb's.
"""

import json
import sys
import tempfile
import time
from pathlib import Path


class Watch:
    """The window, with a timer that notes every gap."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        from petgui.app import launch

        self.app, self.window = launch()
        self.gaps, self._last = [], time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=self._tick)
        self._timer.start()
        self.until(self.window.windowHandle().isExposed)
        self.window.repaint()
        self.appeared = time.time()

    def _tick(self):
        self.gaps.append(time.perf_counter() - self._last)
        self._last = time.perf_counter()

    def until(self, condition):
        """Returns the seconds waited."""
        from PySide6.QtCore import QEventLoop, QTimer

        start, loop = time.perf_counter(), QEventLoop()
        poll = QTimer(interval=10, timeout=lambda: condition() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()
        return time.perf_counter() - start

    def stalls(self):
        gaps, self.gaps = self.gaps, []
        return f"{1000 * max(gaps):.0f} ms ({sum(gap > 0.033 for gap in gaps)} over 33 ms)"

    def close(self):
        self.window.close()
        while self.window.isVisible():
            self.app.processEvents()


def paper(watch, folder):
    window, views = watch.window, watch.window.views
    watch.gaps.clear()
    yield "The engine is loaded, after a further", f"{watch.until(window.kernels.ready.is_set):.1f} s"
    yield "Longest stall meanwhile", watch.stalls()
    start = time.perf_counter()
    window.run_preset("paper", folder / "window.petlab")
    watch.until(lambda: views.shown and views.shown.chart and not views.page.chart.drawing)
    yield "First curves, after Run", f"{time.perf_counter() - start:.1f} s"
    watch.until(lambda: not window.session.running)
    yield f"{window.session.study.n_finished:,} fits, after Run", f"{time.perf_counter() - start:.0f} s"
    yield "Longest stall meanwhile", watch.stalls()

    from petcore.report.topics.registry import TOPICS

    watch.until(lambda: views.settled)
    slowest = max(
        (views.go_to(topic) or watch.until(lambda: views.settled), topic)
        for topic in TOPICS
        if TOPICS[topic].step != "Lesson"
    )
    yield "The slowest view, on its first visit", f"{slowest[0]:.2f} s ({slowest[1]})"
    yield "Longest stall over all views", watch.stalls()

    window.setup.training.repeats.setValue(40)
    window.setup.start()
    watch.until(lambda: window.status.bar.value() > 21_600 + 1000)  # by then it is at work on the largest set
    window.session.stop()
    yield "Stop", f"{watch.until(lambda: not window.session.running):.2f} s"


def own_table(watch, folder):
    """With the defaults throughout."""
    from petgui.dialogs.export import ExportDialog
    from petgui.importing.dialog import ImportDialog

    window, views = watch.window, watch.window.views
    watch.until(window.kernels.ready.is_set)
    watch.gaps.clear()
    window.open_file(folder / "own.csv")
    watch.until(window.findChild(ImportDialog).accept_button.isEnabled)
    window.findChild(ImportDialog).accept_button.click()
    watch.until(lambda: window.setup.run.isEnabled() and window.data.page.chart.isVisible())
    start = time.perf_counter()
    window.setup.run.click()
    watch.until(lambda: views.shown and views.shown.chart and not views.page.chart.drawing)
    yield "A table of 10,000 rows by 20: first curves, after Run", f"{time.perf_counter() - start:.1f} s"
    watch.until(lambda: not window.session.running and views.settled)
    yield "The answer, after Run", f"{time.perf_counter() - start:.0f} s"
    topics = [topic.name for step in ("Compare", "Validate") for topic in views.topics_of(step)]
    slowest = max((views.go_to(topic) or watch.until(lambda: views.settled), topic) for topic in topics)
    yield "The slowest view, on its first visit", f"{slowest[0]:.2f} s ({slowest[1]})"
    window.export("docx")
    naming = time.perf_counter()
    watch.until(lambda: time.perf_counter() - naming > 3)  # as a user names the file
    window.findChild(ExportDialog)._save_report(folder / "report.docx")
    yield (
        "The report as Word, after Save",
        f"{watch.until(lambda: window.banner.label.text().startswith('Saved')):.1f} s",
    )
    window.go_to_step("Use")
    watch.until(lambda: views.settled)
    yield "Longest stall, from opening the file to the Use step", watch.stalls()


def large_file(watch, folder):
    from petgui.importing.dialog import ImportDialog

    watch.until(watch.window.kernels.ready.is_set)
    watch.gaps.clear()
    watch.window.open_file(folder / "large.csv")
    dialog = watch.window.findChild(ImportDialog)
    yield "Reading a million rows by 20 columns", f"{watch.until(dialog.accept_button.isEnabled):.1f} s"
    dialog.accept_button.click()
    watch.until(watch.window.setup.run.isEnabled)
    yield "Longest stall until they are ready to run", watch.stalls()
    watch.window.open_file(folder / "large.csv")
    start = time.perf_counter()
    watch.until(lambda: time.perf_counter() - start > 2)
    watch.window.findChildren(ImportDialog)[-1].reject()
    yield "Cancelling that", f"{time.perf_counter() - start - 2:.2f} s"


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
        play("large_file", folder)


if __name__ == "__main__":
    watch, place = Watch(), Path(sys.argv[2])
    (place / "appeared").write_text(json.dumps(watch.appeared))
    for row in globals()[sys.argv[1]](watch, place):
        print("| " + " | ".join(row) + " |", flush=True)
    watch.close()
