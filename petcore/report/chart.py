"""A chart as plain data. The window and matplotlib each draw this, so a view and its export cannot disagree."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

Marker = Literal["", "o", "s", "^", "v", "D", "P", "X", "*"]  # as matplotlib names them
Link = dict[str, Any]  # what a click changes: fields of a Selection, and "topic" to open another topic


@dataclass(frozen=True)
class Style:
    colour: str  # "#rrggbb" on a light ground
    dark_colour: str  # on a dark ground
    marker: Marker = ""
    dashes: tuple[float, ...] = ()  # on and off lengths in line widths; none is solid
    width: float = 1.0  # relative to a learner's curve; 0 draws no line


INK = Style("#22272e", "#dfe3e8")
POSITIVE, NEGATIVE = Style("#c8500a", "#ff944d"), Style("#1f77c4", "#6cb2f2")  # the two classes
GUIDE = Style("#8a9099", "#8a9099", dashes=(4, 3), width=0.7)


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


@dataclass(frozen=True)
class Chart:
    panels: list[Panel]  # row by row
    columns: int = 1
    legend: dict[str, Style] = field(default_factory=dict)
    row_heights: tuple[float, ...] = ()  # relative; none makes the rows equal
    column_widths: tuple[float, ...] = ()  # likewise
