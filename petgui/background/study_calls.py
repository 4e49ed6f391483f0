"""What the window asks of its child processes. Only they import this module, which is slow to load."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from petcore.data.dataset import Dataset
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS
from petcore.files import writing
from petcore.report.characteristics import overview
from petcore.report.exhibit import ALL_SIZES, Exhibit, Selection, Table, Topic
from petcore.report.export import tables
from petcore.report.saved_selection import save_selection, saved_selection
from petcore.report.style import learner_style
from petcore.report.topics.registry import TOPICS, show, under
from petcore.report.topics.scope import settle, suits
from petcore.study.storage.reader import Study, open_study
from petgui.background.messages import Option, StudyHandle, TableColumn, ViewData

if TYPE_CHECKING:
    from petcore.report.export.figures import Width

_PREVIEW_LETTERS = 20_000


def get_ready() -> None:
    for topic in ("forecast", "summary"):
        TOPICS[topic].build.resolve()


def get_ready_to_export() -> None:
    """What a report needs loaded, while the user names its file."""
    from petcore.study.execution.warmup import warm_up

    import_module("petcore.report.export.folder")
    warm_up()


@lru_cache(maxsize=1)
def opened(handle: StudyHandle) -> Study:
    return open_study(handle.path)


def look(handle: StudyHandle, topic: Topic, selection: Selection) -> ViewData:
    study = opened(handle)
    study.refresh()
    study = under(study, topic, selection)
    settled, exhibit = (
        show(study, topic.name, selection) if topic.name in TOPICS else (settle(study, topic, selection), Exhibit(""))
    )
    controls = tuple(c for c in topic.reads if c != "bins" or BINNINGS[settled.binning].takes_bins)
    if topic.name in TOPICS and study.designs[1:]:
        controls, settled = ("design", *controls), replace(settled, design=study.plan.design.name)
    styles = {name: learner_style(name, study.learners) for name in study.plan.learners}
    options = _options(study, topic, settled)
    return replace(
        view_of(exhibit), topic=topic.name, selection=settled, controls=controls, options=options, learners=styles
    )


def describe(data: Dataset) -> ViewData:
    exhibit = overview(data)
    return view_of(replace(exhibit, table=None, detail=exhibit.table if data.features else None))


def saved_choices(handle: StudyHandle) -> Selection:
    return saved_selection(opened(handle))


def save_choices(handle: StudyHandle, selection: Selection) -> None:
    save_selection(opened(handle), selection)


def view_of(exhibit: Exhibit) -> ViewData:
    return ViewData(
        topic="",
        selection=Selection(),
        controls=(),
        options={},
        learners={},
        title=exhibit.title,
        answer=exhibit.answer,
        leads=exhibit.leads,
        caption=exhibit.caption,
        chart=exhibit.chart,
        table=_columns(exhibit.table),
        detail=_columns(exhibit.detail),
        has_text=bool(exhibit.text),
    )


def _columns(table: Table | None) -> dict[str, TableColumn]:
    if table is None:
        return {}
    table = table.readable(one_line=True)
    marks: dict[str, dict[int, str]] = {name: {} for name in table.frame}
    for (row, name), mark in table.marks.items():
        marks[name][row] = mark
    return {
        name: TableColumn(tables.heading(table, name), table.hints.get(name, ""), cells.to_numpy(), marks[name])
        for name, cells in table.frame.items()
    }


def _options(study: Study, topic: Topic, selection: Selection) -> dict[str, list[Option]]:
    plan = study.plan
    overall = [Option(None, "All data sets")] if not topic.one_dataset and len(plan.datasets) > 1 else []
    all_sizes = [Option(ALL_SIZES, "mean of all sizes")] if topic.any_size and len(plan.train_percents) > 1 else []
    kinds = {name: learner.variant for name, learner in study.learners.items() if suits(topic, learner)}
    fits = study.fits()
    rows = fits[fits["dataset"] == selection.dataset].groupby("train_percent")["n_train"].mean()
    sizes = [Option(size, f"{rows[size]:,.0f} rows" if size in rows else f"{size:g}%") for size in plan.train_percents]
    return {
        "dataset": overall + [Option(name, name) for name in study.file.plan.datasets],
        "design": [Option(each.name, each.name, f"Tested on {each.tested_on}.") for each in study.file.plan.designs],
        "train_percent": sizes + all_sizes,
        "learner": [Option(name, name, kind.spec.description if kind else "") for name, kind in kinds.items()],
        "metric": [Option(name, metric.label, metric.description) for name, metric in METRICS.items()],
        "binning": [Option(name, binning.label, binning.description) for name, binning in BINNINGS.items()],
        "repeat": [Option(repeat, str(repeat)) for repeat in range(1, plan.repeats + 1) if "repeat" in topic.reads],
    }


def _file(exhibit: Exhibit, suffix: str, width: "Width", dpi: int) -> bytes:
    if suffix == "txt":
        return exhibit.text.encode()
    if suffix in ("csv", "tex") and exhibit.table:
        return (tables.to_csv if suffix == "csv" else tables.to_latex)(exhibit.table).encode()
    from petcore.report.export.figures import render  # matplotlib is slow to load

    return render(exhibit, [suffix], width=width, dpi=dpi)[suffix]


def preview(
    handle: StudyHandle, topic: str, selection: Selection, suffix: str, width: "Width", dpi: int
) -> bytes | str:
    """A figure as PNG, or the start of a text."""
    _, exhibit = show(opened(handle), topic, selection)
    if suffix in ("pdf", "svg", "png"):
        return _file(exhibit, "png", width, dpi)
    return _file(exhibit, suffix, width, dpi).decode()[:_PREVIEW_LETTERS]


def save(
    handle: StudyHandle, topic: str, selection: Selection, suffix: str, width: "Width", dpi: int, path: Path
) -> None:
    """The file dialog has already asked about replacing."""
    _, exhibit = show(opened(handle), topic, selection)
    with writing(path, overwrite=True) as scratch:
        scratch.write_bytes(_file(exhibit, suffix, width, dpi))


def save_report(handle: StudyHandle, selection: Selection, path: Path) -> None:
    from petcore.report.export.folder import export_report

    export_report(opened(handle), [path], selection, overwrite=True)


def export_all(
    handle: StudyHandle, place: Path, selection: Selection, width: "Width", dpi: int, progress: Callable
) -> Path:
    """Into a new folder within `place`, which it returns."""
    from petcore.report.export.folder import export_study

    name = f"{handle.path.stem} export"
    folders = (place / (f"{name} ({number})" if number > 1 else name) for number in count(1))
    folder = next(folder for folder in folders if not os.path.lexists(folder))
    options: dict[str, Any] = {"width": width, "dpi": dpi, "progress": progress}
    export_study(opened(handle), folder, dataset=selection.dataset, selection=selection, **options)
    return folder
