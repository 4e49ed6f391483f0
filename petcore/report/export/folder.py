"""Everything at once: a study's scores, every topic's table and figure, and the report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pathvalidate import sanitize_filename

from petcore.analysis.curves import cell_means
from petcore.analysis.reliability import reliability_bins
from petcore.analysis.study_evidence import counts_by_repeat, whole
from petcore.analysis.subgroups import FEWEST_SHOWN
from petcore.analysis.validation import validation_table
from petcore.errors import PetError, unknown
from petcore.evaluation.registry import METRICS
from petcore.files import check_not_input, writing
from petcore.report.commands import commands_file
from petcore.report.contents import report
from petcore.report.exhibit import ALL_SIZES, Exhibit, NothingToShow, Selection, Table
from petcore.report.export.figures import Width, check_size, render
from petcore.report.export.html import to_html
from petcore.report.export.manifest import replace_export
from petcore.report.export.tables import to_csv, to_latex
from petcore.report.export.word import to_word
from petcore.report.saved_selection import saved_selection
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.defaults import settle
from petcore.report.topics.registry import TOPICS, show, under
from petcore.report.topics.scope import Source, assess, trains
from petcore.study.storage.reader import Study

REPORT_FILES = ("report.html", "report.docx", "commands.txt")
_SCORES = ("scores.csv", "summary.csv", "reliability.csv")
_VALIDATION = "validation.csv"
_WITHOUT_TRAINING = (
    "summary",
    "validation",
    "four-figures",
    "calibration-curve",
    "roc",
    "precision-recall",
    "decision-curve",
    "risk-distribution",
    "threshold",
    "subgroups",
)
_OF_EACH_DESIGN = ("results", "validation", "four-figures", "subgroups")
_OF_EACH_CLASS = ("reliability", "four-figures", "subgroups")
# Unless formats are asked for, these are drawn in all three, and a study's others as SVG, which is the quickest.
_CHIEF_FIGURES = ("curves", "reliability", "forecast", "four-figures", "subgroups")
_PANELS = ("calibration-curve", "roc", "decision-curve", "risk-distribution")  # which the four figures already hold
FIGURE_FORMATS = ("pdf", "svg", "png")
_MOST_LATEX_ROWS = 60  # a longer table is data to compute with, not to print


@dataclass(frozen=True)
class _Item:
    topic: str
    dataset: str | None
    paths: dict[str, Path]  # by suffix; a file is written only if the topic has something to put in it
    design: str | None = None  # None is the one that suits the topic
    positive: str | None = None  # of several classes


def _clashes(
    study: Source, folder: Path, dataset: str | None = None, figures: Sequence[str] | None = None
) -> list[Path]:
    """The existing files that an export may replace."""
    paths = [path for item in _items(study, folder, dataset, figures) for path in item.paths.values()]
    paths += [home / _VALIDATION for home in _design_folders(study, folder, dataset).values()]
    return _existing(
        [folder / name for name in (*(_SCORES if trains(study) else ()), _VALIDATION, *REPORT_FILES)] + paths
    )


def _existing(paths: list[Path]) -> list[Path]:
    try:
        return [path for path in paths if path.exists()]
    except OSError as error:
        raise PetError(f"{paths[0].parent} cannot be written: {error.strerror}.") from error


def _refuse(existing: list[Path]) -> None:
    if existing:
        more = f", as do {len(existing) - 1} more of the files" if len(existing) > 1 else ""
        raise PetError(f"{existing[0]} already exists{more}. Choose another folder, or allow replacing (--overwrite).")


def _check_finished(study: Source) -> None:
    if isinstance(study, Study) and not whole(study):
        raise PetError(f"{study.path} has no finished fit to export. Run the study first.")


def _write(path: Path, content: str | bytes, *, overwrite: bool) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PetError(f"The folder {path.parent} cannot be made: {error.strerror}.") from error
    with writing(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def export_report(study: Source, paths: list[Path], selection: Selection, *, overwrite: bool) -> None:
    """Each path ends as one of `REPORT_FILES` does."""
    _refuse([] if overwrite else _existing(paths))
    _check_finished(study)
    for path, content in _report_files(study, paths, selection).items():
        _write(path, content, overwrite=overwrite)


def _report_files(study: Source, paths: list[Path], selection: Selection) -> dict[Path, str | bytes]:
    document, writers = report(study, selection), {".html": to_html, ".docx": to_word}
    return {
        path: commands_file(study, selection) if path.suffix == ".txt" else writers[path.suffix.lower()](document)
        for path in paths
    }


def export_study(
    study: Source,
    folder: Path,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    dataset: str | None = None,
    selection: Selection | None = None,
    thresholds: Sequence[float] | None = None,
    width: Width = "two-column",
    dpi: int = 300,
    figures: Sequence[str] | None = None,
) -> list[Path]:
    """Write it all, and return the files. With `dataset`, the topics are those of that data set alone.

    `selection` is by default the one saved with the study. `progress` gets the steps done and their total.
    `figures` are the formats in which to draw every figure.
    """
    for kind in set(figures or ()).difference(FIGURE_FORMATS):
        raise unknown("format of figures", kind, FIGURE_FORMATS)
    check_size(width, dpi)
    clashes = _clashes(study, folder, dataset, figures)
    for path in clashes:  # before anything is written, or --overwrite is advised
        check_not_input(path)
    _refuse([] if overwrite else clashes)
    _check_finished(study)
    selection = selection or (saved_selection(study) if isinstance(study, Study) else Selection())
    items, selection = _items(study, folder, dataset, figures), replace(selection, dataset=dataset)
    is_one = dataset is not None or isinstance(study, Assessment) or len(study.file.plan.datasets) == 1
    tables = replace(selection, node=0)
    if not is_one and selection.train_percent is None:  # the paper's tables are means over the sizes
        tables = replace(tables, train_percent=ALL_SIZES)

    def steps() -> Iterator[dict[Path, str | bytes]]:
        yield _report_files(study, [folder / name for name in REPORT_FILES], selection)
        yield {folder / name: text for name, text in _scores(study).items()}
        designs = [(selection.design, folder), *_design_folders(study, folder, dataset).items()] if is_one else []
        texts = {home: _validation(study, replace(selection, design=name), thresholds) for name, home in designs}
        yield {home / _VALIDATION: text for home, text in texts.items() if text}
        for item in items:
            _, exhibit = show(
                study,
                item.topic,
                replace(tables, dataset=item.dataset, design=item.design or tables.design, positive=item.positive),
            )
            yield {
                item.paths[kind]: content for kind, content in _files(exhibit, item, width, dpi) if kind in item.paths
            }

    written = []
    for done, files in enumerate(steps(), 1):
        for path, content in files.items():
            _write(path, content, overwrite=overwrite)
            written.append(path)
        if progress is not None:
            progress(done, len(items) + 3)
    replace_export(folder, written, remove_earlier=overwrite)
    return written


def _scores(study: Source) -> dict[str, str]:
    if isinstance(study, Assessment) or not trains(study):
        return {}
    plan = study.file.plan
    views = [study.under(each.name, share) for each in plan.designs for share in (None, *plan.under(each).class_shares)]
    means, bins = zip(*(_means_and_bins(view) for view in views if whole(view)), strict=True)
    frames = study.scores(), pd.concat(means, ignore_index=True), pd.concat(bins, ignore_index=True)
    return {name: to_csv(Table(frame)) for name, frame in zip(_SCORES, frames, strict=True)}


def _means_and_bins(view: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    cells = cell_means(whole(view), list(METRICS))
    keys = cells[["dataset", "learner", "train_percent"]].itertuples(index=False, name=None)
    bins = {key: _bins(view, *key) for key in keys}
    reliability = pd.concat(bins, names=list(cells.columns[:3])).reset_index(level=[0, 1, 2])
    arm = {"design": view.plan.design.name, "class_share": view.class_share or np.nan}
    return cells.assign(**arm), reliability.assign(**arm)


def _bins(view: Study, dataset: str, learner: str, size: float) -> pd.DataFrame:
    if classes := view.descriptions[dataset].schema.classes:
        each = {
            label: reliability_bins(counts_by_repeat(view.for_class(label), dataset, learner, size))
            for label in classes
        }
        return pd.concat(each, names=["class"]).reset_index(level=0)
    return reliability_bins(counts_by_repeat(view, dataset, learner, size))


def _validation(source: Source, selection: Selection, thresholds: Sequence[float] | None) -> str:
    """Differences are from the first outside score, or else from the chosen model."""
    if isinstance(source, Study):
        source = under(source, TOPICS["validation"], selection)
        selection = settle(source, TOPICS["validation"], selection)
    try:
        part = assess(source, selection)
    except NothingToShow:
        return ""
    data = part.table()
    models = sorted(part.styles, key=lambda name: name != selection.learner)
    models = list(dict.fromkeys([*(name for name in data.with_role("score") if name in models), *models]))
    columns = list((data.with_role("subgroup") | data.with_role("site")).values())
    parts = {label: part.for_class(label) for label in data.schema.classes} or {"": part}
    found = {
        label: validation_table(each.evidence, models, columns, thresholds, FEWEST_SHOWN)
        for label, each in parts.items()
    }
    return to_csv(
        Table(
            pd.concat(found, names=["class"]).reset_index(level=0, drop=not data.schema.classes).reset_index(drop=True)
        )
    )


def _files(exhibit: Exhibit, item: _Item, width: Width, dpi: int) -> Iterator[tuple[str, bytes]]:
    if exhibit.table is not None:
        yield "csv", to_csv(exhibit.table).encode()
        if len(exhibit.table.frame) <= _MOST_LATEX_ROWS and len(exhibit.table.readable().frame.columns) <= 16:
            yield "tex", to_latex(exhibit.table).encode()
    if exhibit.text:
        yield "txt", exhibit.text.encode()
    if exhibit.chart is not None and (kinds := [kind for kind in FIGURE_FORMATS if kind in item.paths]):
        yield from render(exhibit, kinds, width=width, dpi=dpi).items()


def _items(study: Source, folder: Path, dataset: str | None, figures: Sequence[str] | None) -> list[_Item]:
    """With several classes, the chief topics that are about one of them have a folder for each."""
    items = []
    for item in _whole_items(study, folder, dataset, figures):
        topic = TOPICS[item.topic]
        if isinstance(study, Assessment):
            classes = study.schema.classes
        else:
            classes = study.file.descriptions[item.dataset or study.file.plan.datasets[0]].schema.classes
        if not (classes and topic.by_class):
            items += [item] * (bool(classes) or not topic.needs_classes)
        elif item.topic in _OF_EACH_CLASS:
            for label, home in _folder_names(classes).items():
                paths = {kind: path.parent / "classes" / home / path.name for kind, path in item.paths.items()}
                items.append(replace(item, paths=paths, positive=label))
    return items


def _whole_items(study: Source, folder: Path, dataset: str | None, figures: Sequence[str] | None) -> list[_Item]:
    """Of one data set, every topic. Of several, every topic that spans them, and the chief ones of each."""
    names = study.file.plan.datasets if isinstance(study, Study) else ()
    if dataset is not None and dataset not in names:
        raise unknown("data set", dataset, names)

    lesser = ("csv", "tex", *(("svg",) if figures is None else figures))
    has_markers = isinstance(study, Assessment) and bool(study.evidence.markers)  # which have no four figures

    def main(topic: str) -> _Item:
        usual: Sequence[str] = ()
        if topic in _CHIEF_FIGURES or TOPICS[topic].step == "Paper" or (topic == "roc" and has_markers):
            usual = FIGURE_FORMATS
        elif isinstance(study, Study) and topic not in _PANELS:
            usual = ("svg",)
        homes = {"tables": ("csv", "tex", "txt"), "figures": usual if figures is None else figures}
        paths = {kind: folder / home / f"{topic}.{kind}" for home, kinds in homes.items() for kind in kinds}
        return _Item(topic, dataset, paths)

    if not trains(study):
        return list(map(main, _WITHOUT_TRAINING))
    is_one = dataset is not None or len(names) == 1
    items = [
        _Item(topic, dataset, {kind: home / "views" / f"{topic}.{kind}" for kind in lesser}, design)
        for design, home in _design_folders(study, folder, dataset).items()
        for topic in _OF_EACH_DESIGN
        if is_one or not TOPICS[topic].one_dataset
    ]
    if is_one:
        return [main(name) for name, topic in TOPICS.items() if topic.step in ("Compare", "Validate")] + items
    items += [main(name) for name, topic in TOPICS.items() if not topic.one_dataset]
    for name, home in _folder_names(names).items():
        for topic in (topic.name for topic in TOPICS.values() if topic.for_each_dataset):
            paths = {kind: folder / "datasets" / home / f"{topic}.{kind}" for kind in lesser}
            items.append(_Item(topic, name, paths))
    return items


def _design_folders(study: Source, folder: Path, dataset: str | None) -> dict[str, Path]:
    """Where there are several designs, a folder for each."""
    arms = study.file.plan.arms if isinstance(study, Study) else ()
    names = tuple(dict.fromkeys(arm.design.name for arm in arms if dataset in (None, arm.dataset)))
    homes = _folder_names(tuple(name.replace(": ", " ") for name in names)).values()
    return {name: folder / "designs" / home for name, home in zip(names, homes, strict=True)} if names[1:] else {}


def _folder_names(names: tuple[str, ...]) -> dict[str, str]:
    """Each name as this system allows it, and distinct even where case is ignored."""
    folders: dict[str, str] = {}
    for name in names:
        safe = sanitize_filename(name, replacement_text="_", platform="auto", max_len=200).strip(". ") or "_"
        while safe.casefold() in map(str.casefold, folders.values()):
            safe += "_"
        folders[name] = safe
    return folders
