"""What every page can reach: the state of the window, and the actions that take more than one part of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from petcore.data.catalogue import CATALOGUE, download
from petcore.errors import PetError
from petcore.report.topics.registry import TOPICS
from petcore.study.presets import PRESETS
from petgui.background import calls
from petgui.background.child import Child, Children
from petgui.background.kernel_loader import KernelLoader
from petgui.background.threads import Jobs
from petgui.content.messages import FileVersion, Mismatch, Order, Query, SecondFile, View, without_flags
from petgui.dialogs.common import STUDIES, ask, choose_data, choose_file, choose_folder, choose_name, tell
from petgui.dialogs.export import EVERYTHING, WHOLE, ExportDialog
from petgui.dialogs.form import ask_for_labels
from petgui.dialogs.matching import ask_for_match
from petgui.state.draft import named_source
from petgui.state.preferences import Preferences
from petgui.state.results import Results
from petgui.state.session import Session
from petgui.state.setup import Setup
from petgui.state.table import OpenTable

ELSEWHERE = "Another study is being set up. To add to this one, open it again from the menu."


class Lab(QObject):
    went = Signal(str, str)  # to a page, and to one of its tabs or else to where the user left it
    said = Signal(str, object)  # news that needs no answer, and what can be done about it by label
    case_wanted = Signal(object)

    def __init__(self, window: QWidget, preferences: Preferences, children: Children) -> None:
        super().__init__(window)
        self.window, self.preferences, self.workers, self.jobs = window, preferences, children, Jobs(self)
        self.kernels = KernelLoader(self.jobs)
        self.session = Session(self.jobs, self.kernels)
        self.results, self.table = Results(self.session, children), OpenTable(self, children.reader)
        self.setup = Setup(self.session, self.table, self.kernels, self.jobs, preferences)
        for signal in (self.session.refused, self.table.refused):
            signal.connect(self.tell)
        self.session.noted.connect(self.say)

    def go(self, page: str, tab: str = "") -> None:
        self.went.emit(page, tab)

    def say(self, words: str, offers: dict[str, Callable[[], object]] | None = None) -> None:
        self.said.emit(words, offers)

    def tell(self, problem: str) -> None:
        self.say("")
        tell(self.window, without_flags(problem))

    def follow(self, link: dict[str, Any]) -> None:
        """A link of a chart."""
        changes = dict(link)
        topic = changes.pop("topic", "")
        self.results.choose(**changes)
        if topic:
            self.go(TOPICS[topic].step, topic)

    def choose_study(self) -> None:
        choose_file(self.window, self.preferences, "Open a Study or a Model", STUDIES, self.open_file)

    def choose_table(self, *, trains: bool = True, joins: bool = False) -> None:
        choose_data(self.window, self.preferences, partial(self.open_table, trains=trains, joins=joins))

    def open_file(self, path: Path) -> None:
        if path.suffix.lower() == ".petlab":
            self.session.open(path)
        elif path.suffix.lower() == ".petmodel":
            self.results.show_model(path)
            self.preferences.remember(path.absolute())
            self.go("Use", "overview")
        else:
            self.open_table(path)

    def open_table(self, path: Path, *, trains: bool = True, joins: bool = False) -> None:
        self.setup.open_table(path, trains=trains, joins=joins)
        self.go("Data")

    def run_preset(self, name: str, out: Path | None = None) -> None:
        self.setup.open_table(None)
        self.setup.show_preset(name)
        self.session.run(self.setup.draft(), out)
        if absent := [each for each in PRESETS[name].datasets if each not in self.setup.form.datasets]:
            offers: dict[str, Any] = {f"Add {each}…": partial(self.offer_dataset, each) for each in absent}
            self.say(f"Going on without {' and '.join(absent)}, which PET Lab cannot include.", offers)

    def offer_dataset(self, name: str) -> None:
        """One of the catalogue's that does not ship."""
        entry = CATALOGUE[name]

        def found(path: Path | None) -> None:
            if path:
                self.preferences.located[name] = str(path)
                self.preferences.save()
            self.setup.sources[name] = self.setup.built_in(name)
            self.setup.switch("datasets", name)
            self.say(f"{name} is now among the data sets.")

        def fetch(work: Callable[[], Path | None]) -> None:
            self.say(f"Getting {name}…")
            self.jobs.start(work, done=found, failed=self.tell)

        def locate() -> None:
            choose_data(self.window, self.preferences, lambda path: fetch(partial(_checked_copy, name, path)))

        ways, how = {"Locate My Copy…": locate}, "It may not be redistributed. If you have a copy, point to it."
        if entry.access == "download":
            ways, how = (
                {"Download": lambda: fetch(partial(download, name))} | ways,
                f"It can be downloaded from {entry.url}",
            )
        ask(self.window, f"{name} does not come with PET Lab.", f"{how}\n\n{entry.credit}", ways)

    def choose_test_table(self, *, runs: bool) -> None:
        """If it `runs`, the study goes on at once to test on it."""
        choose_data(
            self.window, self.preferences, lambda path: self.read_test_table(SecondFile(FileVersion.of(path)), runs)
        )

    def read_test_table(self, second: SecondFile, runs: bool) -> None:
        def arrive(found: Any) -> None:
            self.say("")
            if isinstance(found, Mismatch):
                ask_for_match(self.window, second, found, lambda matched: self.read_test_table(matched, runs))
            elif own is self.setup.data:
                self.setup.take_test(found, self.setup.start if runs else lambda: None)

        own = self.setup.data
        self.say(f"Reading {second.file.path.name}…")
        self.workers.viewer.call(
            calls.LOOK, Query(calls.READ_TEST, (second, own)), done=arrive, failed=self.tell, key=self
        )

    def try_learner(self, name: str) -> None:
        """Show it, and first run it if the open study lacks it."""
        if self.session.study and name not in self.session.study.file.plan.learners:
            if not self.setup.is_of_study:
                self.tell(ELSEWHERE)
                return
            self.setup.change(learners=tuple(dict.fromkeys([*self.setup.form.learners, name])))
            self.setup.start()
        self.results.choose(learner=name)

    def save_as(self) -> None:
        if self.session.study:
            choose_name(self.window, self.preferences, self.session.study.path.stem, "petlab", self.session.save_as)

    def edit_labels(self) -> None:
        """Those of the open study, which is then opened anew. Nothing is trained again."""

        def save(keywords: dict[str, Any]) -> None:
            self.workers.viewer.call(calls.SAVE_LABELS, handle, keywords, done=self.session.open, failed=self.tell)

        if (study := self.session.study) and (handle := self.session.handle):
            ask_for_labels(self.window, study.descriptions[study.plan.datasets[0]].schema, save)

    def discard(self) -> None:
        ask(self.window, "Discard this study?", "Its results will be deleted.", {"Discard": self.session.discard})

    def export(
        self, query: Query | None, view: View | None, panel: int | None = None, suffix: str | None = None
    ) -> None:
        if query:
            dialog = ExportDialog(self.window, self.results.child_for(query), query, view, panel, suffix)
            dialog.ordered.connect(self._export)
            dialog.open()

    def write_report(self) -> None:
        self.export(self.results.topic("summary"), None, suffix="docx")

    def _export(self, order: Order, with_numbers: bool) -> None:
        handle, selection, writer = self.session.handle, self.results.selection, self.workers.writer
        if order.suffix == EVERYTHING:
            everything = partial(self._write, writer, calls.EXPORT_ALL, (handle, selection, order), True)
            choose_folder(self.window, self.preferences, everything)
        elif order.suffix in WHOLE and handle:
            self.save(writer, calls.SAVE_REPORT, (handle, selection), f"{handle.path.stem} report", order.suffix)
        else:
            stem = order.title.replace(":", ",").split(" (")[0] or "figure"
            self.save(self.results.child_for(order.query), calls.SAVE, (order, with_numbers), stem, order.suffix)

    def save(self, child: Child, call: Any, arguments: tuple, stem: str, suffix: str, *, reports: bool = False) -> None:
        """Ask for a name, and have the child write there. One that `reports` takes `progress`."""
        choose_name(self.window, self.preferences, stem, suffix, partial(self._write, child, call, arguments, reports))

    def _write(self, child: Child, call: Any, arguments: tuple, reports: bool, path: Path) -> None:
        def end(report: Callable[[str], None], words: str) -> None:
            self.results.writing = False
            report(words)

        def stop() -> None:
            child.cancel()
            end(self.say, f"{path.name} was not saved.")
            self.results.refresh()

        def advance(done: int, total: int) -> None:
            self.say(f"Saving {path.name}: {done / max(total, 1):.0%}", {"Stop": stop})

        self.results.writing = True
        self.say(f"Saving {path.name}…", {"Stop": stop})
        done, failed = partial(end, partial(self._announce_file, path)), partial(end, self.tell)
        child.call(call, *arguments, path, done=done, failed=failed, progress=advance if reports else None, key=path)

    def _announce_file(self, path: Path, words: str) -> None:
        opening = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
        if is_model := path.suffix.lower() == ".petmodel":
            self.preferences.remember(path.absolute())
        self.say(words, {"Open it": partial(self.open_file, path) if is_model else opening})


def _checked_copy(name: str, path: Path) -> Path:
    load, entry = named_source(name, str(path)).load, CATALOGUE[name]
    data = load() if load else None
    if data is None or (len(data), data.labels.sum()) != (entry.n_rows, entry.n_positive):
        raise PetError(f"{path} is not {name}, which has {entry.n_rows:,} rows, {entry.n_positive} of them positive.")
    return path
