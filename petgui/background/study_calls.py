"""What the window asks of its child processes. Only they import this module, which is slow to load."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from petcore.files import writing
from petcore.learners.registry import LEARNERS
from petcore.metrics.binning import BINNINGS
from petcore.metrics.registry import METRICS
from petcore.models.score_file import score_file
from petcore.report.exhibit import Exhibit, Selection, Table, Topic
from petcore.report.export import tables
from petcore.report.style import learner_style
from petcore.report.topics.registry import TOPICS, show
from petcore.report.topics.scope import suits
from petcore.study.storage.reader import Study, open_study
from petgui.background.messages import Option, StudyHandle, TableColumn, ViewData

_PREVIEW_LETTERS = 20_000


def get_ready() -> None:
    import_module("petcore.report.topics.curves")
    import_module("petcore.report.topics.summary")


@lru_cache(maxsize=1)
def _opened(handle: StudyHandle) -> Study:
    return open_study(handle.path)


def look(handle: StudyHandle, topic: str, selection: Selection) -> ViewData:
    study = _opened(handle)
    study.refresh()
    selection, exhibit = show(study, topic, selection)
    controls = tuple(c for c in TOPICS[topic].controls if c != "bins" or BINNINGS[selection.binning].takes_bins)
    styles = {name: learner_style(name, study.plan.learners) for name in study.plan.learners}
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
    marks: dict[str, dict[int, str]] = {name: {} for name in table.frame}
    for (row, name), mark in table.marks.items():
        marks[name][row] = mark
    return {
        name: TableColumn(tables.heading(table, name), table.hints.get(name, ""), cells.to_numpy(), marks[name])
        for name, cells in table.frame[table.columns].items()
    }


def _options(study: Study, topic: Topic) -> dict[str, list[Option]]:
    plan = study.plan
    overall = [Option(None, "All data sets")] * ("dataset" not in topic.needs and len(plan.datasets) > 1)
    all_sizes = [Option(None, "all sizes")] * ("train_percent" not in topic.needs and len(plan.train_percents) > 1)
    kinds = {name: LEARNERS.get(name.partition("[")[0]) for name in plan.learners if suits(topic.name, name)}
    return {
        "dataset": overall + [Option(name, name) for name in plan.datasets],
        "train_percent": [Option(size, f"{size:g}%") for size in plan.train_percents] + all_sizes,
        "learner": [Option(name, name, kind.description if kind else "") for name, kind in kinds.items()],
        "metric": [Option(name, metric.label, metric.description) for name, metric in METRICS.items()],
        "binning": [Option(name, binning.label, binning.description) for name, binning in BINNINGS.items()],
        "repeat": [Option(repeat, str(repeat)) for repeat in range(1, plan.repeats + 1) if "repeat" in topic.controls],
    }


def _file(exhibit: Exhibit, suffix: str, width: str, dpi: int) -> bytes:
    if suffix == "txt":
        return exhibit.text.encode()
    if suffix in ("csv", "tex") and exhibit.table:
        return (tables.to_csv if suffix == "csv" else tables.to_latex)(exhibit.table).encode()
    return import_module("petcore.report.export.figures").render(exhibit, [suffix], width=width, dpi=dpi)[suffix]


def preview(handle: StudyHandle, topic: str, selection: Selection, suffix: str, width: str, dpi: int) -> bytes | str:
    """A figure as PNG, or the start of a text."""
    _, exhibit = show(_opened(handle), topic, selection)
    if suffix in ("pdf", "svg", "png"):
        return _file(exhibit, "png", width, dpi)
    return _file(exhibit, suffix, width, dpi).decode()[:_PREVIEW_LETTERS]


def save(handle: StudyHandle, topic: str, selection: Selection, suffix: str, width: str, dpi: int, path: Path) -> None:
    """The file dialog has already asked about replacing."""
    _, exhibit = show(_opened(handle), topic, selection)
    with writing(path, overwrite=True) as scratch:
        scratch.write_bytes(_file(exhibit, suffix, width, dpi))


def clashes(handle: StudyHandle, folder: Path, dataset: str | None) -> list[Path]:
    return import_module("petcore.report.export.folder").clashes(_opened(handle), folder, dataset=dataset)


def export_all(
    handle: StudyHandle, folder: Path, selection: Selection, width: str, dpi: int, overwrite: bool, progress: Callable
) -> int:
    export = import_module("petcore.report.export.folder").export_study
    options = {"width": width, "dpi": dpi, "overwrite": overwrite, "progress": progress}
    return len(export(_opened(handle), folder, dataset=selection.dataset, selection=selection, **options))


def score_rows(handle: StudyHandle, dataset: str, learner: str, new_rows: Path, out: Path) -> list[str]:
    study = _opened(handle)
    return score_file(study.dataset(dataset), learner, study.plan.seed, new_rows, out, overwrite=True)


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
    found |= {name: "Not measured on this data set." for name in LEARNERS if name not in found}
    return {name: record for name, record in found.items() if name.partition("[")[0] in LEARNERS}
