"""One panel of a chart, drawn by matplotlib. Sizes are in points."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from petcore.report.chart import Axis, Box, Label, Line, LineEnd, Panel, Style, spread_out
from petcore.report.words import printable, wrapped

TEXT = 7.5
SMALL_TEXT = 7.0
_SMALLEST_TEXT = 4.0
_LINE = 1.0
_MARKER = 3.4


def draw_panel(axes: Axes, panel: Panel, room: float, sharing: int) -> None:
    """`room` is the width that the panel has, labels included. `sharing` panels have one column of names."""
    boxes = [mark for mark in panel.marks if isinstance(mark, Box)]
    corners = [[(b.x[i], b.y[j]) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))] for b in boxes]
    fills = [to_rgba(box.style.colour, box.opacity) for box in boxes]
    axes.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0, zorder=1), autolim=False)
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits)
    for mark in panel.marks:
        if isinstance(mark, Line):
            _line(axes, mark)
        elif isinstance(mark, Label):
            _label(axes, mark)
    names = [text_width(tick_text(text, room * sharing), SMALL_TEXT) for text in (panel.y.ticks or {}).values()]
    beside = min(room * 0.8, room - 12 - max(names, default=0) / sharing)  # what is left beside the names of the rows
    axes.set_title(fitted(panel.title, beside, TEXT + 0.5), loc="left", y=1, pad=4, size=TEXT + 0.5)
    _axis(axes, "x", panel.x, beside * 0.75)
    _axis(axes, "y", panel.y, room * sharing)
    if not isinstance(panel.y.ticks, dict) or panel.y.limits[0] < panel.y.limits[1]:
        axes.grid(axis="y", color="#e9ebee", linewidth=0.4)


def name_lines(axes: Axes, ends: list[LineEnd], height: float) -> None:
    """Beside a panel of about that height, each name near the end of its line."""
    (bottom, top), beside = axes.get_ylim(), axes.get_yaxis_transform()
    places = spread_out(np.array([end.y for end in ends]), (top - bottom) * 9.5 / height, bottom, top)
    for end, y in zip(ends, places, strict=True):
        look: dict[str, Any] = line_options(end.style) | {"linewidth": 0.4, "markevery": [1], "clip_on": False}
        axes.plot([1, 1.025], [np.clip(end.y, bottom, top), y], transform=beside, **look)
        axes.add_artist(
            Text(1.04, y, printable(end.name), size=SMALL_TEXT, va="center", transform=beside, clip_on=False)
        )


def line_options(style: Style, *, hollow: bool = False) -> dict[str, Any]:
    return {
        "color": style.colour,
        "linewidth": _LINE * style.width,
        "linestyle": "none" if not style.width else (0, style.dashes) if style.dashes else "-",
        "marker": style.marker,
        "markersize": _MARKER * (1.5 if style.marker == "*" else 0.85 if style.marker in ("s", "D") else 1),
        "markerfacecolor": "white" if hollow else style.colour,
        "markeredgewidth": 0.7 if hollow else 0.3,
    }


def tick_text(text: str, room: float) -> str:
    return fitted(text, min(room * 0.4, 150), SMALL_TEXT)


def fitted(text: str, width: float, size: float) -> str:
    """The text, broken into lines no wider than `width`."""
    text = printable(text).replace("\n", " ")
    lines, letters = text, int(len(text) * width / max(text_width(text, size), 1)) + 4
    while text_width(lines, size) > width and letters > 2:
        lines, letters = wrapped(text, letters), letters - 2
    return lines


def text_width(text: str, size: float) -> float:
    """From its letters' own widths, since laying out a whole text takes matplotlib milliseconds."""
    families = tuple(rcParams["font.family"])
    return size * max(sum(_letter_width(letter, families) for letter in line) for line in text.split("\n"))


@cache
def _letter_width(letter: str, families: tuple[str, ...]) -> float:
    font = FontProperties(family=list(families), size=1)
    between, without = (text_to_path.get_text_width_height_descent(t, font, False)[0] for t in (f"|{letter}|", "||"))
    return between - without


def shrink_labels(axes: Axes) -> None:
    """Once the panel's size is known, make its labels smaller until none leaves it or covers another."""
    size = SMALL_TEXT
    labels = [text for text in axes.texts if not text.get_in_layout()]  # the names of lines stand outside
    while labels and size > _SMALLEST_TEXT:
        boxes = [text.get_window_extent().padded(2 if text.get_bbox_patch() else -1) for text in labels]
        inside = all(axes.bbox.x0 - 3 <= box.x0 and box.x1 <= axes.bbox.x1 + 3 for box in boxes)
        if inside and all(box.count_overlaps(boxes) <= 1 for box in boxes):
            return
        size -= 0.5
        for text in labels:
            text.set_fontsize(size)


def _line(axes: Axes, line: Line) -> None:
    colour, options = line.style.colour, line_options(line.style, hollow=line.hollow)
    if line.low is not None and line.high is not None:
        if line.whiskers:
            axes.vlines(line.x, line.low, line.high, colors=colour, linewidths=0.6, zorder=2)
        else:
            axes.fill_between(line.x, line.low, line.high, color=colour, alpha=0.12, linewidth=0, zorder=1)
    if line.sizes is None:
        axes.plot(line.x, line.y, **options)
        return
    options["marker"] = ""  # each is drawn below, at its own size
    axes.plot(line.x, line.y, **options)
    areas = (options["markersize"] * np.asarray(line.sizes)) ** 2
    axes.scatter(line.x, line.y, areas, options["markerfacecolor"], marker=line.style.marker or "o", zorder=2.5)


def _label(axes: Axes, label: Label) -> None:
    frame = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": label.style.colour, "linewidth": 0.7}
    if label.lit:
        frame |= {"linewidth": 2.2}
    axes.text(
        label.x,
        label.y,
        printable(label.text),
        size=SMALL_TEXT,
        color="#111111" if label.framed else label.style.colour,
        ha=label.align,
        va="center",
        bbox=frame if label.framed else None,
        in_layout=False,
    )


def _axis(axes: Axes, which: str, spec: Axis, room: float) -> None:
    axis, spine = (axes.xaxis, axes.spines["bottom"]) if which == "x" else (axes.yaxis, axes.spines["left"])
    axis.set_label_text(fitted(spec.label, room * (1.2 if which == "x" else 0.7), TEXT))
    if spec.ticks is None:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
    else:
        ticks = {at: text for at, text in spec.ticks.items() if min(spec.limits) <= at <= max(spec.limits)}
        axis.set_ticks(list(ticks), [tick_text(text, room) for text in ticks.values()])
        spine.set_visible(bool(ticks))
