"""What the user asks to see, and what is shown in answer."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from petcore.lazy import LazyFunction
from petcore.learners.spec import Ability
from petcore.report.chart import Chart

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Selection:
    """The state of the controls. A topic reads only the fields that it lists."""

    dataset: str | None = None  # None is all of them, overall
    train_percent: float | None = None  # None is the mean over all sizes
    learner: str | None = None
    hidden: frozenset[str] = frozenset()  # learners switched off in the legend
    metric: str = "mse"
    binning: str = "default"
    bins: int = 10
    bands: bool = True
    target_score: float | None = None
    false_positive_cost: float = 1.0
    false_negative_cost: float = 1.0
    repeat: int = 1
    node: int = 0  # the tree node at the top of the drawing


@dataclass(frozen=True)
class Table:
    """Numbers at full precision, with what a reader needs beside them."""

    frame: "pd.DataFrame"  # with a plain 0..n-1 index
    headers: dict[str, str] = field(default_factory=dict)  # column → heading, where its name will not do
    hints: dict[str, str] = field(default_factory=dict)  # column → a line that explains it
    marks: dict[tuple[int, str], Literal["best", "tied"]] = field(default_factory=dict)  # by row and column
    minor: tuple[str, ...] = ()  # counts that print leaves out where they are all 0
    shown: tuple[str, ...] = ()  # the columns for a reader, in order, if not all; CSV and `analyse` have every one

    @property
    def columns(self) -> list[str]:
        return list(self.shown or self.frame.columns)


@dataclass(frozen=True)
class Exhibit:
    """One view's content. Every string is plain text."""

    title: str
    answer: tuple[str, ...] = ()  # the finding, a short paragraph each; or why there is nothing to show yet
    caption: str = ""  # how to read it
    chart: Chart | None = None
    table: Table | None = None  # the numbers that the chart draws
    text: str = ""  # a form for a text file, where there is one
    detail: Table | None = None  # a few rows to show under the chart


Tab = Literal["Summary", "Curves", "Reliability", "Results", "Decisions", "Trees", "Paper"]


Control = Literal[  # the fields of Selection
    "dataset",
    "train_percent",
    "learner",
    "hidden",
    "metric",
    "binning",
    "bins",
    "bands",
    "target_score",
    "false_positive_cost",
    "false_negative_cost",
    "repeat",
    "node",
]


@dataclass(frozen=True, kw_only=True)
class Topic:
    """One question that can be put to a study. The window shows each as a view."""

    name: str  # also the stem of its exported files
    tab: Tab
    label: str
    question: str  # one line
    build: LazyFunction  # from a study and a `Selection` to an `Exhibit`
    needs: tuple[Control, ...] = ()  # the choices that it cannot do without; they are filled in before it is built
    takes: tuple[Control, ...] = ()  # the other choices that it reads
    learner_can: Ability = Ability.NONE  # what its `learner` must be able to do

    @property
    def controls(self) -> tuple[Control, ...]:
        return self.needs + self.takes
