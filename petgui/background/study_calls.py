"""What the window asks of its child processes. Only they import this module, which is slow to load."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from petcore.files import writing
from petcore.importing.new_rows import read_new_rows
from petcore.learners.registry import all_learners
from petcore.metrics.binning import BINNINGS
from petcore.metrics.registry import METRICS
from petcore.models.model import fit
from petcore.models.score_file import score_rows as score
from petcore.models.score_file import write_scored
from petcore.report.exhibit import ALL_SIZES, Exhibit, Selection, Table, Topic
from petcore.report.export import tables
from petcore.report.style import learner_style
from petcore.report.topics.registry import TOPICS, show
from petcore.study.storage.reader import Study, open_study
from petgui.background.messages import Option, StudyHandle, TableColumn, ViewData

if TYPE_CHECKING:
    from petcore.report.export.figures import Width

_PREVIEW_LETTERS = 20_000


def get_ready() -> None:
    for topic in ("curves", "summary"):
        TOPICS[topic].build.resolve()


@lru_cache(maxsize=1)
def _opened(handle: StudyHandle) -> Study:
    return open_study(handle.path)


def look(handle: StudyHandle, topic: str, selection: Selection) -> ViewData:
    study = _opened(handle)
    study.refresh()
    selection, exhibit = show(study, topic, selection)
    controls = tuple(c for c in TOPICS[topic].reads if c != "bins" or BINNINGS[selection.binning].takes_bins)
    styles = {name: learner_style(name, study.learners) for name in study.plan.learners}
    return ViewData(
        topic=topic,
        selection=selection,
        controls=controls,
        options=_options(study, TOPICS[topic]),
        learners=styles,
        title=exhibit.title,
        answer=exhibit.answer,
        caption=exhibit.caption,
        chart=exhibit.chart,
        table=_columns(exhibit.table),
        detail=_columns(exhibit.detail),
        has_text=bool(exhibit.text),
    )


def _columns(table: Table | None) -> dict[str, TableColumn]:
    if table is None:
        return {}
    table = table.readable(" ")
    marks: dict[str, dict[int, str]] = {name: {} for name in table.frame}
    for (row, name), mark in table.marks.items():
        marks[name][row] = mark
    return {
        name: TableColumn(tables.heading(table, name), table.hints.get(name, ""), cells.to_numpy(), marks[name])
        for name, cells in table.frame.items()
    }


def _options(study: Study, topic: Topic) -> dict[str, list[Option]]:
    plan = study.plan
    overall = [Option(None, "All data sets")] if not topic.one_dataset and len(plan.datasets) > 1 else []
    all_sizes = [Option(ALL_SIZES, "mean of all sizes")] if topic.any_size and len(plan.train_percents) > 1 else []
    kinds = {name: learner.variant for name, learner in study.learners.items() if learner.can(topic.learner_can)}
    return {
        "dataset": overall + [Option(name, name) for name in plan.datasets],
        "train_percent": [Option(size, f"{size:g}%") for size in plan.train_percents] + all_sizes,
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
    _, exhibit = show(_opened(handle), topic, selection)
    if suffix in ("pdf", "svg", "png"):
        return _file(exhibit, "png", width, dpi)
    return _file(exhibit, suffix, width, dpi).decode()[:_PREVIEW_LETTERS]


def save(
    handle: StudyHandle, topic: str, selection: Selection, suffix: str, width: "Width", dpi: int, path: Path
) -> None:
    """The file dialog has already asked about replacing."""
    _, exhibit = show(_opened(handle), topic, selection)
    with writing(path, overwrite=True) as scratch:
        scratch.write_bytes(_file(exhibit, suffix, width, dpi))


def clashes(handle: StudyHandle, folder: Path, dataset: str | None) -> list[Path]:
    from petcore.report.export.folder import clashes

    return clashes(_opened(handle), folder, dataset=dataset)


def export_all(
    handle: StudyHandle,
    folder: Path,
    selection: Selection,
    width: "Width",
    dpi: int,
    overwrite: bool,
    progress: Callable,
) -> int:
    from petcore.report.export.folder import export_study

    options: dict[str, Any] = {"width": width, "dpi": dpi, "overwrite": overwrite, "progress": progress}
    return len(export_study(_opened(handle), folder, dataset=selection.dataset, selection=selection, **options))


def score_rows(handle: StudyHandle, dataset: str, learner: str, new_rows: Path, out: Path) -> list[str]:
    study = _opened(handle)
    data = study.dataset(dataset)
    scored = score(fit(learner, data, seed=study.plan.seed), read_new_rows(new_rows, data.schema))
    return [*write_scored(scored, out, overwrite=True), *scored.notes]


def records(handle: StudyHandle, dataset: str) -> dict[str, str]:
    """Every learner that can be trained here, with what the study measured for it; the best first."""
    study, found = _opened(handle), {}
    selection, summary = show(study, "summary", Selection(dataset=dataset))
    for row in summary.table.frame.itertuples() if summary.table else ():
        standing = "the best, or cannot be told from it" if row.among_best else "clearly behind the best"
        found[row.learner] = (
            f"Trained on {selection.train_percent:g}% of the rows, its MSE on the others was {row.mse:.4f}, which "
            f"removes {row.skill:.0%} of the error of predicting the base rate. It is {standing}."
        )
    found |= {name: "Not measured on this data set." for name in all_learners() if name not in found}
    return {
        name: record
        for name, record in found.items()
        if name not in study.learners or study.learners[name].runs_by_name
    }
