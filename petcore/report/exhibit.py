"""What the user asks to see, and what is shown in answer."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from petcore.lazy import LazyFunction
from petcore.learners.spec import Ability
from petcore.report.cells import with_interval
from petcore.report.chart import Chart
from petcore.report.words import amount

if TYPE_CHECKING:
    import pandas as pd

    from petcore.analysis.verdicts.verdict import Verdict


Mark = Literal["best", "behind"]  # the best in its column, or clearly behind that
ALL_SIZES = 0.0  # as a training size: the mean over them all


class NothingToShow(Exception):
    """The message says why, and what to do."""


@dataclass(frozen=True)
class Selection:
    """What the user has chosen. It holds across the views, though a topic reads only the fields that it lists."""

    dataset: str | None = None  # None is all of them, overall
    design: str | None = None  # one of the study's `designs`, which every topic heeds; None suits the topic
    train_percent: float | None = None  # None is the largest
    learner: str | None = None  # None is the trained one with the best Brier score
    hidden: frozenset[str] = frozenset()  # learners that the user has switched off
    metric: str = "mse"
    binning: str = "count"
    bins: int = 10
    bands: bool = True
    target_score: float | None = None
    threshold: float | None = None  # None is where the two costs break even or, without them, the base rate
    false_positive_cost: float | None = None
    false_negative_cost: float | None = None
    repeat: int = 1
    node: int = 0  # the tree node at the top of the drawing
    positive: str | None = None  # of several classes, the one for a topic that is `by_class`; None is the table's own

    @property
    def costs(self) -> tuple[float, float] | None:
        """Of a false alarm and of a miss, if either was given. The other is then 1."""
        alarm, miss = self.false_positive_cost, self.false_negative_cost
        return None if alarm is miss is None else (1.0 if alarm is None else alarm, 1.0 if miss is None else miss)


@dataclass(frozen=True)
class Table:
    """Numbers at full precision, with what a reader needs beside them."""

    frame: "pd.DataFrame"  # with a plain 0..n-1 index
    headers: dict[str, str] = field(default_factory=dict)  # column → heading, where its name will not do
    hints: dict[str, str] = field(default_factory=dict)  # column → a line that explains it
    marks: dict[tuple[int, str], Mark] = field(default_factory=dict)  # by row and column
    minor: tuple[str, ...] = ()  # counts that a reader is spared where they are all 0
    shown: tuple[str, ...] = ()  # the columns for a reader, in order, if not all; CSV and `analyse` have every one
    intervals: dict[str, int] = field(default_factory=dict)  # column → decimals; its `_low` and `_high` join it
    counts: tuple[str, ...] = ()  # columns of rows, which may be means or weighted

    def readable(self, *, one_line: bool = False) -> "Table":
        """As a person should see it. Where over three intervals must fit across a page, each stands under its value."""
        before_interval = " " if one_line or len(self.intervals) <= 3 else "\n"
        ends = {f"{column}_{end}" for column in self.intervals for end in ("low", "high")}
        columns = [column for column in self.shown or self.frame if column not in ends]
        frame = self.frame[[column for column in columns if column not in self.minor or self.frame[column].any()]]
        joined = {
            column: [
                with_interval(row, decimals, before_interval)
                for row in self.frame[[column, f"{column}_low", f"{column}_high"]].to_numpy()
            ]
            for column, decimals in self.intervals.items()
        }
        joined |= {column: list(map(amount, self.frame[column])) for column in self.counts}
        return Table(frame.assign(**joined), self.headers, self.hints, self.marks)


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
    leads: tuple[str, ...] = ()  # a heading of a word or two for each paragraph, where there are many
    verdicts: "dict[str, Verdict]" = field(default_factory=dict)  # that its paragraphs were drawn from, by their leads


Step = Literal["Compare", "Validate", "Use", "Paper", "Lesson"]


Control = Literal[  # the fields of Selection
    "dataset",
    "design",
    "positive",
    "train_percent",
    "learner",
    "hidden",
    "metric",
    "binning",
    "bins",
    "bands",
    "target_score",
    "threshold",
    "false_positive_cost",
    "false_negative_cost",
    "repeat",
    "node",
]


@dataclass(frozen=True, kw_only=True)
class Topic:
    """One question that can be put to a study. The window shows it as a view, and an export as files."""

    name: str  # also the stem of its exported files
    step: Step
    label: str
    question: str  # one line
    build: LazyFunction  # from a study and a `Selection` to an `Exhibit`; validation views take an `Assessment` too
    reads: tuple[Control, ...] = ()  # the other fields of the selection keep their defaults
    one_dataset: bool = False  # it cannot span several
    any_size: bool = False  # it can take the mean over all sizes
    learner_can: Ability = Ability.NONE  # what its `learner` must be able to do
    needs_training: bool = False  # it says nothing of outside scores
    for_each_dataset: bool = False  # an export of several data sets has it for each
    all_classes: bool = False  # though it is about one data set, it takes several classes together
    needs_classes: bool = False  # it has nothing to show of a yes/no outcome

    @property
    def by_class(self) -> bool:
        """Whether, of several classes, it shows one against the rest."""
        return self.one_dataset and not self.all_classes
