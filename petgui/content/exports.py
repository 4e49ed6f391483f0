"""Writing what a card shows, the report, or everything."""

import os
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from petcore.files import writing
from petcore.report.exhibit import Exhibit, Selection
from petcore.report.export import tables
from petcore.report.export.figures import render
from petcore.report.export.folder import export_report, export_study
from petgui.content.messages import Order, StudyHandle
from petgui.content.study import opened
from petgui.content.views import result_of

_PREVIEW_LETTERS, _PREVIEW_DPI = 20_000, 170


def _exhibit(order: Order) -> Exhibit:
    exhibit = result_of(order.query)
    chart = exhibit.chart.only(order.panel) if exhibit.chart and order.panel is not None else exhibit.chart
    return replace(exhibit, title=order.title, chart=chart)


def _file(exhibit: Exhibit, order: Order) -> bytes:
    if order.suffix == "txt":
        return exhibit.text.encode()
    if order.suffix in ("csv", "tex") and exhibit.table:
        return (tables.to_csv if order.suffix == "csv" else tables.to_latex)(exhibit.table).encode()
    return render(exhibit, [order.suffix], width=order.width, dpi=order.dpi, font=order.font)[order.suffix]


def preview(order: Order) -> bytes | str:
    """A figure as PNG, or the start of a text."""
    if order.suffix in ("pdf", "svg", "png"):
        return _file(_exhibit(order), order._replace(suffix="png", dpi=_PREVIEW_DPI))
    return _file(_exhibit(order), order).decode()[:_PREVIEW_LETTERS]


def save(order: Order, with_numbers: bool, path: Path) -> str:
    """The file dialog has asked about replacing that file. The numbers beside it replace nothing."""
    exhibit, paths = _exhibit(order), [path]
    if with_numbers:
        paths.append(_unused(path.parent, path.stem, ".csv"))
    for each in paths:
        with writing(each, overwrite=each == path) as scratch:
            scratch.write_bytes(_file(exhibit, order._replace(suffix=each.suffix[1:].lower())))
    return f"Saved {' and '.join(each.name for each in paths)}."


def save_report(handle: StudyHandle, selection: Selection, path: Path) -> str:
    export_report(opened(handle), [path], selection, overwrite=True)
    return f"Saved {path.name}."


def export_all(handle: StudyHandle, selection: Selection, order: Order, place: Path, progress: Callable) -> str:
    folder = _unused(place, f"{handle.path.stem} export", "")
    options: dict[str, Any] = {"width": order.width, "dpi": order.dpi, "progress": progress}
    export_study(opened(handle), folder, dataset=selection.dataset, selection=selection, **options)
    return f"Saved everything in the new folder {folder.name}."


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    paths = (folder / f"{stem}{f' ({number})' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))
