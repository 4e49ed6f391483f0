"""The data sets to choose from: the user's own, the catalogue's, and those of the open study."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMessageBox

from petcore.data.catalogue import CATALOGUE, download
from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.study.presets import PRESETS
from petcore.study.tables import reading_name, renamed
from petgui.background.threads import Jobs
from petgui.dialogs.common import ask, choose_data, tell
from petgui.setup.checklist import Checklist, Row
from petgui.state.draft import Source, imported, named_source
from petgui.state.preferences import Preferences

_GROUPS = ("Your data", "The paper's data sets", "Other built-in sets")
_BUILT_IN = tuple(dict.fromkeys([*CATALOGUE, *(name for preset in PRESETS.values() for name in preset.datasets)]))


class DatasetList(Checklist):
    busy_with = Signal(str)

    def __init__(self, jobs: Jobs, preferences: Preferences) -> None:
        super().__init__("Data sets")
        self._jobs, self._preferences = jobs, preferences
        self._built_in = {name: self._named(name) for name in _BUILT_IN}
        self._own: dict[str, Source] = {}
        self.sources = dict(self._built_in)
        self.changed.connect(self._offer_absent)

    def _named(self, name: str) -> Source:
        located = self._preferences.located.get(name, "")
        return named_source(name, located if located and Path(located).is_file() else "")

    def show_stored(self, stored: list[Source]) -> None:
        """Tick a study's data sets, which take the place of any others with their names."""
        self.sources = self._built_in | self._own | {source.name: source for source in stored}
        self.tick([source.name for source in stored])

    def tick(self, names: Collection[str]) -> None:
        rows = [Row(_group(s.name), s.name, s.line, s.hint) for s in self.sources.values()]
        rows.sort(key=lambda row: _GROUPS.index(row.group))
        self.fill(rows, [name for name in names if self.sources[name].load])

    def add(self, data: Dataset, *, alone: bool) -> str:
        """Returns its name. Added beside another reading of the same file, it gets a name of its own."""
        if not alone and data.name in self.ticked() and (origin := self.sources[data.name].origin):
            data = renamed(data, reading_name(data, origin, self.sources) or data.name)
        self._own[data.name] = imported(data)
        self._include(self._own[data.name], () if alone else self.ticked())
        return data.name

    def _include(self, source: Source, others: Collection[str]) -> None:
        self.sources[source.name] = source
        self.tick([*others, source.name])
        self.reveal(source.name)
        self.changed.emit()

    def _offer_absent(self) -> None:
        absent = [name for name in self.ticked() if self.sources[name].load is None]
        if absent:
            self.tick(self.ticked())
        if len(absent) == 1:  # and not when a whole group was ticked
            self.offer(absent[0])

    def offer(self, name: str) -> QMessageBox:
        entry = CATALOGUE[name]
        choices = {"Locate My Copy…": partial(choose_data, self, self._preferences, partial(self._locate, name))}
        how = "It may not be redistributed. If you have a copy, such as Weka's diabetes.arff, point to it."
        if entry.access == "download":
            choices = {"Download": partial(self._download, name), **choices}
            how = f"It can be downloaded from {entry.url}"
        return ask(self, f"{name} does not come with PET Lab.", f"{how}\n\n{entry.credit}", choices)

    def _download(self, name: str) -> None:
        self.busy_with.emit(f"Downloading {name}…")
        self._jobs.start(partial(download, name), done=lambda _: self._found(name), failed=self._not_found)

    def _locate(self, name: str, path: Path) -> None:
        def remember(_: None) -> None:
            self._preferences.located[name] = str(path)
            self._preferences.save()
            self._found(name)

        self.busy_with.emit(f"Reading {path.name}…")
        self._jobs.start(partial(_check_copy, name, path), done=remember, failed=self._not_found)

    def _found(self, name: str) -> None:
        self.busy_with.emit("")
        self._built_in[name] = self._named(name)
        self._include(self._built_in[name], self.ticked())

    def _not_found(self, message: str) -> None:
        self.busy_with.emit("")
        tell(self, message)


def _group(name: str) -> str:
    return _GROUPS[1 if name in PRESETS["paper"].datasets else 2 if name in _BUILT_IN else 0]


def _check_copy(name: str, path: Path) -> None:
    load, entry = named_source(name, str(path)).load, CATALOGUE[name]
    data = load() if load else None
    if data is None or (len(data), data.labels.sum()) != (entry.n_rows, entry.n_positive):
        raise PetError(f"{path} is not {name}, which has {entry.n_rows:,} rows, {entry.n_positive} of them positive.")
