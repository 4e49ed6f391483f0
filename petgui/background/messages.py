"""What a child process sends back for a view. It holds no DataFrame, so that the window need not load pandas."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from petcore.report.chart import Chart, Style
from petcore.report.exhibit import Selection


class StudyHandle(NamedTuple):
    """One opening of a study. The number tells it from an earlier file of the same name."""

    path: Path
    number: int


class TableColumn(NamedTuple):
    heading: str
    hint: str
    cells: np.ndarray
    marks: dict[int, str]  # "best" or "behind", by row
    numbers: np.ndarray | None = None  # where the cells are numbers as text: to sort by


class Option(NamedTuple):
    value: Any
    label: str
    hint: str = ""


@dataclass(frozen=True)
class ViewData:
    topic: str
    selection: Selection  # as settled on what the study holds
    controls: tuple[str, ...]  # the fields of the selection that matter
    options: dict[str, list[Option]]  # for those of them that are a choice
    learners: dict[str, Style]  # all of the study's
    title: str
    answer: tuple[str, ...]
    leads: tuple[str, ...]
    caption: str
    chart: Chart | None
    table: dict[str, TableColumn]
    detail: dict[str, TableColumn]
    has_text: bool
