"""Everything at once: a study's scores, every topic's table and figure, and the report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from pathvalidate import sanitize_filename

from petcore.analysis.curves import cell_means
from petcore.analysis.reliability import reliability_bins
from petcore.errors import PetError, unknown
from petcore.files import writing
from petcore.metrics.registry import METRICS
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.export.figures import Width, check_size, render
from petcore.report.export.html import Section, report_page
from petcore.report.export.tables import to_csv, to_latex
from petcore.report.topics.registry import TOPICS, show
from petcore.report.topics.scope import whole
from petcore.study.storage.reader import Study

_WHOLE_STUDY = ("scores.csv", "summary.csv", "reliability.csv", "report.html")
_FOR_EACH_DATASET = ("summary", "results", "curves", "forecast", "reliability")
_MOST_LATEX_ROWS = 60  # a longer table is data to compute with, not to print


@dataclass(frozen=True)
class _Item:
    topic: str
    dataset: str | None
    paths: dict[str, Path]  # by suffix; a file is written only if the topic has something to put in it
    main: bool = True


def clashes(study: Study, folder: Path, *, dataset: str | None = None) -> list[Path]:
    """The existing files that an export may replace."""
    paths = [folder / name for name in _WHOLE_STUDY]
    paths += [path for item in _items(study, folder, dataset) for path in item.paths.values()]
    try:
        return [path for path in paths if path.exists()]
    except OSError as error:
        raise PetError(f"{folder} cannot be written: {error.strerror}.") from error


def export_study(
    study: Study,
    folder: Path,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    dataset: str | None = None,
    selection: Selection = Selection(),  # noqa: B008 (frozen)
    width: Width = "two-column",
    dpi: int = 300,
) -> list[Path]:
    """Write it all, and return the files. With `dataset`, the topics are those of that data set alone.

    `selection` has the other choices, such as the costs, for every topic that reads them. `progress` gets the steps
    done and their total.
    """
    check_size(width, dpi)
    if not overwrite and (existing := clashes(study, folder, dataset=dataset)):
        more = f", as do {len(existing) - 1} more of the files" if len(existing) > 1 else ""
        raise PetError(f"{existing[0]} already exists{more}. Choose another folder, or allow replacing (--overwrite).")
    grid, items = whole(study), _items(study, folder, dataset)
    if not grid:
        raise PetError(f"{study.path} has no finished fit to export. Run the study first.")
    written: list[Path] = []
    steps = iter(range(1, total := len(grid.datasets) + len(items) + 2))

    def advance() -> None:
        if progress is not None:
            progress(next(steps), total - 1)

    def write(path: Path, content: str | bytes) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PetError(f"The folder {path.parent} cannot be made: {error.strerror}.") from error
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
        written.append(path)

    cells = cell_means(grid, list(METRICS))
    write(folder / "scores.csv", to_csv(Table(study.scores())))
    write(folder / "summary.csv", to_csv(Table(cells)))
    bins: dict[tuple, pd.DataFrame] = {}
    for _, keys in cells[["dataset", "learner", "train_percent"]].groupby("dataset", sort=False):
        bins |= {key: reliability_bins(study.counts(*key)) for key in keys.itertuples(index=False, name=None)}
        advance()
    reliability = pd.concat(bins, names=list(cells.columns[:3])).reset_index(level=[0, 1, 2]).reset_index(drop=True)
    write(folder / "reliability.csv", to_csv(Table(reliability)))

    sections = []
    for item in items:
        _, exhibit = show(study, item.topic, replace(selection, dataset=item.dataset, node=0))
        files = dict(_files(exhibit, item, width, dpi))
        for suffix in (suffix for suffix in item.paths if suffix in files):
            write(item.paths[suffix], files[suffix])
        if files:
            sections.append(Section(TOPICS[item.topic], None if item.main else item.dataset, exhibit, files.get("svg")))
        advance()
    write(folder / "report.html", report_page(study, sections))
    advance()
    return written


def _files(exhibit: Exhibit, item: _Item, width: Width, dpi: int) -> Iterator[tuple[str, bytes]]:
    if exhibit.table is not None:
        yield "csv", to_csv(exhibit.table).encode()
        if len(exhibit.table.frame) <= _MOST_LATEX_ROWS and len(exhibit.table.frame.columns) <= 16:
            yield "tex", to_latex(exhibit.table).encode()
    if exhibit.text:
        yield "txt", exhibit.text.encode()
    if exhibit.chart is not None:
        kinds = [kind for kind in ("pdf", "svg", "png") if kind in item.paths]
        yield from render(exhibit, kinds, width=width, dpi=dpi).items()


def _items(study: Study, folder: Path, dataset: str | None) -> list[_Item]:
    """Of one data set, every topic. Of several, every topic that spans them, and the chief ones of each."""
    names = study.plan.datasets
    if dataset is not None and dataset not in names:
        raise unknown("data set", dataset, names)

    def main(topic: str) -> _Item:
        homes = {"tables": ("csv", "tex", "txt"), "figures": ("pdf", "svg", "png")}
        paths = {kind: folder / home / f"{topic}.{kind}" for home, kinds in homes.items() for kind in kinds}
        return _Item(topic, dataset, paths)

    if dataset is not None or len(names) == 1:
        return [main(name) for name, topic in TOPICS.items() if topic.tab != "Paper"]
    items = [main(name) for name, topic in TOPICS.items() if "dataset" not in topic.needs]
    for name, home in _folder_names(names).items():
        for topic in _FOR_EACH_DATASET:
            paths = {kind: folder / "datasets" / home / f"{topic}.{kind}" for kind in ("csv", "tex", "pdf")}
            items.append(_Item(topic, name, paths, main=False))
    return items


def _folder_names(names: tuple[str, ...]) -> dict[str, str]:
    """Each name as this system allows it, and distinct even where case is ignored."""
    folders: dict[str, str] = {}
    for name in names:
        safe = sanitize_filename(name, replacement_text="_", platform="auto", max_len=200).strip(". ") or "_"
        while safe.casefold() in map(str.casefold, folders.values()):
            safe += "_"
        folders[name] = safe
    return folders
