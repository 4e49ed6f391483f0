"""What passes between the window and its child processes. It holds no DataFrame, so the window need not load pandas."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from petcore.data.schema import Feature
from petcore.importing.facts import TableFacts
from petcore.report.chart import Chart, Style
from petcore.report.exhibit import Selection

QUESTIONS = ("How large is its error?", "Does it rank well?", "Does 70% mean 70%?", "Would more rows help?")
_FLAGS = re.compile(r' \(--[a-z-]+( [A-Z]+| "[^"]*"| [\w.,-]+)*\)')


def without_flags(message: str) -> str:
    """The engine's messages name their way out on the command line, which is no use in the window.

    >>> without_flags('Name it (--match "a = f(b)"), or count a word as missing (--missing WORD).')
    'Name it, or count a word as missing.'
    """
    return _FLAGS.sub("", message)


class StudyHandle(NamedTuple):
    """One opening of a study. The number tells it from an earlier file of the same name."""

    path: Path
    number: int


class FileVersion(NamedTuple):
    """A file as it was when it was chosen. A child that starts afresh must not read another under the same name."""

    path: Path
    changed: int  # nanoseconds
    size: int

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        about = path.stat() if path.is_file() else None  # whoever reads the file says that it is missing
        return cls(path, about.st_mtime_ns if about else 0, about.st_size if about else 0)


ModelSource = StudyHandle | FileVersion


class Query(NamedTuple):
    """A call whose result a card shows. An export makes the same call, so the two cannot disagree."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    trains: bool = False  # it needs a model, and so goes to the child that keeps one


class Option(NamedTuple):
    value: Any
    label: str
    hint: str = ""
    style: Style | None = None


class Overview(NamedTuple):
    """What a study holds."""

    selection: Selection  # with what the user left open filled in
    options: dict[str, list[Option]]  # by the field of the selection; "tree" lists the learners that are one tree
    sweeps: tuple[str, ...]  # the topics for what it varies beside the training size


class Badge(NamedTuple):
    status: str  # a verdict's, or another that the kit can draw
    text: str


class Figure(NamedTuple):
    question: str
    value: str = "–"
    interval: str = ""
    measure: str = ""
    badge: Badge | None = None
    finding: str = ""  # the verdict in full


class Remedy(NamedTuple):
    """For probabilities that are off. Without a recalibrated `learner` to run or show, the words lead to Use."""

    words: str
    learner: str = ""


class Headline(NamedTuple):
    title: str
    lead: str
    figures: tuple[Figure, ...] = ()
    warnings: tuple[str, ...] = ()
    remedy: Remedy | None = None


class Span(NamedTuple):
    """An estimate and its interval, as shares of a cell's width."""

    value: float
    low: float
    high: float
    style: Style


class Cell(NamedTuple):
    text: str = ""
    tone: str = "text"
    bold: bool = False
    note: str = ""  # after the text
    below: str = ""  # under it
    tip: str = ""
    marker: Style | None = None
    icon: str = ""
    opens_menu: bool = False
    badge: Badge | None = None
    bar: float | None = None  # this and the rest run from 0 to 1
    heights: tuple[float, ...] = ()
    curve: tuple[float, ...] = ()
    spans: tuple[Span, ...] = ()
    reference: float | None = None

    @property
    def words(self) -> str:
        return " ".join(filter(None, (self.text, self.note, self.below, self.badge and self.badge.text))) or self.tip


class Column(NamedTuple):
    heading: str = ""
    stretch: int = 0
    right: bool = False


class Board(NamedTuple):
    """A table with pictures in it."""

    columns: tuple[Column, ...]
    rows: Sequence[Sequence[Cell]]
    lit: Mapping[int, str] = {}  # the tones of the rows that stand out
    keys: Sequence[Any] = ()  # what each row stands for


class TableColumn(NamedTuple):
    heading: str
    hint: str
    cells: np.ndarray
    marks: dict[int, str]  # "best" or "behind", by row
    numbers: np.ndarray | None = None  # where the cells are numbers as text: to sort by


class View(NamedTuple):
    """An exhibit, ready to be shown."""

    title: str
    answer: tuple[str, ...]
    leads: tuple[str, ...]
    caption: str
    chart: Chart | None
    table: dict[str, TableColumn]
    detail: dict[str, TableColumn]
    has_text: bool
    board: Board | None
    data: Any  # for a card of its own kind


class Flagged(NamedTuple):
    """What acting at a threshold does. The counts are caught, missed, false alarms and cleared."""

    counts: tuple[str, ...]
    outcomes: tuple[str, str]
    sensitivity: str
    specificity: str
    weighting: str = ""  # why the counts are not those of the rows


class Field(NamedTuple):
    """A feature in the form of a case."""

    column: int
    feature: Feature
    hint: str  # what the training rows held
    is_flag: bool  # a number that is 0 or 1


class OpenModel(NamedTuple):
    name: str
    lead: str
    file_stem: str  # a name to save it under
    fields: list[Field]  # the features that it reads, the most important first
    typical: np.ndarray  # a row of medians and commonest categories
    threshold: float | None
    classes: tuple[str, ...]  # where there are several
    refusals: dict[str, str]  # by a file's ending: why the model cannot be handed over so, if it cannot
    formula: str  # "Odds ratios", "Rules" or ""
    can_be_saved: bool


class Case(NamedTuple):
    values: bytes  # one row as float32, coded as a data set's; bytes, so that two queries can be compared
    origin: str  # a few words on where it comes from


class Risk(NamedTuple):
    event: str
    probability: float
    badge: Badge | None
    classes: dict[str, float]  # of several: the probability of each, the likeliest first


class SecondFile(NamedTuple):
    """A test table or new rows, with the way in which its columns are matched to the training table's."""

    file: FileVersion
    match: tuple[tuple[str, str], ...] = ()  # a column of the training table, and its formula
    without: tuple[str, ...] = ()


class Unmatched(NamedTuple):
    """A column of the training table that a second table lacks, or has in another form."""

    name: str
    why: str
    suggestion: str  # a formula for it, if one is likely
    may_lack: bool


class Mismatch(NamedTuple):
    """Why a second table does not fit."""

    wanted: list[Unmatched]
    offered: list[Option]  # its own columns
    problem: str = ""  # with the matches that were given


class ScoredRows(NamedTuple):
    summary: str
    notes: list[str]
    table: dict[str, TableColumn]  # the rows with the highest probabilities, in that order
    values: np.ndarray  # of those rows
    has_outcomes: bool


class RiskOverTime(NamedTuple):
    """What there is to choose a horizon by."""

    times: np.ndarray
    risks: np.ndarray  # of the event by each of those times
    unit: str  # "days", "months" or "years", if that is known
    horizons: list[Option]  # usual ones, and the one that is chosen


class TableLook(NamedTuple):
    facts: TableFacts
    n_read: int
    heights: np.ndarray  # (n_columns, bins): a picture of each column, padded with NaN
    by_outcome: tuple[tuple[float, ...], ...]  # of the column that is asked about, among positives and negatives
    cells: np.ndarray  # (n_columns, first rows): as they were typed
    lines: np.ndarray
    event: str  # as in "probability of …"; empty while a question is open
    share: float  # of the rows that have it, allowing for any weights and for those lost to follow-up
    follow_up: RiskOverTime | None


class Order(NamedTuple):
    """How to export what a card shows."""

    query: Query
    panel: int | None  # the one that is enlarged
    title: str
    suffix: str
    width: Any
    dpi: int
    font: Any
