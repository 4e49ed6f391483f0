"""A chart as plain data. The window and matplotlib each draw this, so a view and its export cannot disagree."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

Marker = Literal["", "o", "s", "^", "v", "D", "p", "P", "X", "*", "<", ">", "h"]  # as matplotlib names them
_MOST_ENDS, _LONGEST_AT_AN_END = 14, 32  # lines, and letters
Link = dict[str, Any]  # what a click changes: fields of a Selection, and "topic" to open another topic


@dataclass(frozen=True)
class Style:
    colour: str  # "#rrggbb" on a light ground
    dark_colour: str  # on a dark ground
    marker: Marker = ""
    dashes: tuple[float, ...] = ()  # on and off lengths in line widths; none is solid
    width: float = 1.0  # relative to a learner's curve; 0 draws no line


INK, ACCENT, GREY = Style("#2f3440", "#d5d9e2"), Style("#3450d6", "#8299ff"), Style("#8c93a5", "#7d8598")
POSITIVE, NEGATIVE = Style("#d57f00", "#f5a62e"), ACCENT  # the two classes
GUIDE = Style("#646b7e", "#939bad", dashes=(4, 3), width=0.6)


@dataclass(frozen=True)
class Line:
    """Points joined in order; NaN leaves a gap."""

    x: np.ndarray
    y: np.ndarray
    style: Style
    series: str = ""  # the legend entry that it belongs to
    low: np.ndarray | None = None  # with `high`, an interval on y at each point
    high: np.ndarray | None = None
    whiskers: bool = False  # draw the interval as whiskers, not as a band
    hollow: bool = False  # open markers: values that stand in for others, such as clipped or forecast ones
    sizes: np.ndarray | None = None  # of each marker, relative to the usual
    tips: tuple[str, ...] = ()  # plain text for each point, shown on hover
    links: tuple[Link, ...] = ()  # for each point


@dataclass(frozen=True)
class Box:
    """A filled rectangle: a bar, or a cell of a heat map."""

    x: tuple[float, float]
    y: tuple[float, float]
    style: Style
    series: str = ""
    opacity: float = 1.0
    tip: str = ""


@dataclass(frozen=True)
class Label:
    """Plain text, of one line or several, centred on y."""

    x: float
    y: float
    text: str
    style: Style = INK
    align: Literal["left", "center", "right"] = "center"
    framed: bool = False  # on the ground's colour, in a frame of the style's colour
    tip: str = ""
    link: Link | None = None
    lit: bool = False  # a framed label that the text is about


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]  # left to right, or bottom to top; may descend
    ticks: dict[float, str] | None = None  # None lets the drawing choose; with none at all the axis is hidden


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: list[Line | Box | Label] = field(default_factory=list)  # back to front

    @property
    def is_square(self) -> bool:
        """Whether both axes have one scale, as where there is a diagonal."""
        return self.x.limits == self.y.limits

    @property
    def counts_lines(self) -> bool:
        """A y axis that runs down the page counts lines of text."""
        return self.y.limits[0] > self.y.limits[1]


class LineEnd(NamedTuple):
    name: str
    style: Style
    x: float
    y: float


@dataclass(frozen=True)
class Chart:
    panels: list[Panel]  # row by row
    columns: int = 1
    legend: dict[str, Style] = field(default_factory=dict)
    row_heights: tuple[float, ...] = ()  # relative; none makes the rows equal
    column_widths: tuple[float, ...] = ()  # likewise
    pointed: tuple[str, int] | None = None  # the series and the point whose value the window shows at first

    def only(self, index: int) -> "Chart":
        """One panel alone, with the entries of the legend that it draws."""
        drawn = {mark.series for mark in self.panels[index].marks if not isinstance(mark, Label)}
        return Chart([self.panels[index]], legend={name: each for name, each in self.legend.items() if name in drawn})

    def line_ends(self) -> list[LineEnd]:
        """The series that are named where their lines end, in place of a legend. That takes one wide panel."""
        if len(self.panels) != 1 or self.panels[0].is_square or self.panels[0].counts_lines:
            return []
        ends: dict[str, LineEnd] = {}
        for line in (mark for mark in self.panels[0].marks if isinstance(mark, Line)):
            style, drawn = self.legend.get(line.series), np.flatnonzero(np.isfinite(line.x + line.y))
            if style and style.width and len(drawn) and len(line.series) <= _LONGEST_AT_AN_END:
                end = LineEnd(line.series, replace(style, dashes=()), line.x[drawn[-1]], line.y[drawn[-1]])
                ends[end.name] = max(end, ends.get(end.name, end), key=lambda each: each.x)
        return list(ends.values()) if len(ends) <= _MOST_ENDS else []


def spread_out(places: np.ndarray, step: float, low: float, high: float) -> np.ndarray:
    """Places for labels, in the same order and `step` apart, as near to these as they can be between the limits.

    >>> spread_out(np.array([5.0, 4.0, 9.9]), 2, 0, 9).tolist()
    [5.5, 3.5, 9.0]
    """
    order, step = np.argsort(places), min(step, (high - low) / max(len(places) - 1, 1))
    offsets, runs = step * np.arange(len(places)), list[list[float]]()
    for wanted in places[order] - offsets:  # labels that would touch move as one run, about its mean
        runs.append([wanted])
        while runs[1:] and np.mean(runs[-2]) > np.mean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    starts = np.array([np.mean(run) for run in runs for _ in run])
    return (np.clip(starts, low, high - offsets.max(initial=0)) + offsets)[np.argsort(order)]
