"""One panel of a chart: a title, two axes, the marks between them, and names at the ends of its lines."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPen

from petcore.report.chart import Axis, Box, LineEnd, Panel, spread_out
from petgui.charts.marks import Marks
from petgui.kit.painting import CENTRE, LEFT, RIGHT, colour_of, stamp, width_of, write
from petgui.kit.theme import colour, font

_GAP, _LINE = 7, 17  # pixels


def left_margin(panel: Panel, most: float) -> float:
    """The room that the y axis needs. Names wider than `most` wrap."""
    role = "note" if panel.counts_lines else "tick"
    widest = max((width_of(text, role) for text in _ticks(panel.y, panel.y.limits, 8).values()), default=0)
    return min(widest, most) + _GAP + 2 + (_LINE + 2) * bool(panel.y.label)


def _ticks(axis: Axis, seen: Sequence[float], most: float) -> dict[float, str]:
    """Those that are in sight: the axis's own, or else at most so many round numbers."""
    low, high = sorted(seen)
    if axis.ticks is not None:
        ticks = {at: text for at, text in axis.ticks.items() if low <= at <= high}
        if len(ticks) > most + 2 and all(text == f"{round(100 * at, 2):g}%" for at, text in ticks.items()):
            return {at: f"{round(100 * at, 2):g}%" for at in np.linspace(min(ticks), max(ticks), 3)}
        return ticks
    least = (high - low or 1) / min(max(most, 3.5), 8)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    return {n * step: f"{n * step:z,.{decimals}f}" for n in range(math.ceil(low / step), math.floor(high / step) + 1)}


def _fitting(painter: QPainter, area: QRectF, text: str, role: str, tone: str, align: Qt.AlignmentFlag) -> None:
    """A name is never cut: it wraps where there is the height, and else gets smaller."""
    text, face, flags = " ".join(text.split()), QFont(font(role)), align | Qt.TextFlag.TextDontClip
    if (excess := width_of(text, role) / max(area.width(), 1)) > 1.01:
        lines = max(int(area.height() // 11), 1)
        flags |= Qt.TextFlag.TextWordWrap if lines > 1 else Qt.TextFlag.TextSingleLine
        fitting = face.pixelSize() / excess * (0.85 * lines if lines > 1 else 1)
        face.setPixelSize(max(min(int(fitting), face.pixelSize() - (lines > 1)), 7))
    painter.setFont(face)
    painter.setPen(colour(tone))
    painter.drawText(area, flags, text)


class PanelItem(pg.GraphicsWidget):
    """The axes are painted here, as plain text: pyqtgraph's own would read a title as HTML, and drop long names."""

    def __init__(self) -> None:
        super().__init__()
        self.panel: Panel | None = None
        self.box = pg.ViewBox(self, enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.setZValue(1)
        self.box.sigRangeChanged.connect(lambda: self.update())
        self.marks = Marks(self.box)
        self.names: dict[str, QRectF] = {}  # where the names of the lines stand
        self._ends: Sequence[LineEnd] = ()
        self._x_label, self._left, self._plot = "", 0.0, QRectF()

    def draw(
        self, panel: Panel, area: QRectF, ends: Sequence[LineEnd], *, left: float, x_label: bool, zoomable: bool
    ) -> None:
        """`left` is the room for the y axis; see `left_margin`."""
        # A zoom that the user made lasts while the study runs and the limits drift.
        keep_zoom = zoomable and self.panel and self.box.viewRange() != _ranges(self.panel)
        self.panel, self._x_label, self.marks.marks = panel, panel.x.label * x_label, panel.marks
        self._ends, self._left = ends, left
        self.show()
        self.setGeometry(area)
        top: float = _LINE + 5 if panel.title else _GAP
        below = (_LINE + 3) * (panel.x.ticks != {}) + _LINE * bool(self._x_label)
        right = max((width_of(end.name, "strong") + 36 for end in ends), default=14)
        width, height = max(area.width() - left - right, 1), max(area.height() - top - below - 2, 1)
        if panel.is_square and not panel.title:
            side = min(width, height)
            left, top, width, height = left + (width - side) / 2, top + (height - side) / 2, side, side
        self._plot = QRectF(left, top, width, height).toRect().toRectF()
        self.box.setGeometry(self._plot)
        self.box.setMouseEnabled(zoomable, zoomable)
        self.box.invertX(panel.x.limits[0] > panel.x.limits[1])
        self.box.invertY(panel.counts_lines)
        if not keep_zoom:
            self.box.setRange(None, *_ranges(panel), padding=0)
        self.marks.update()
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if (panel := self.panel) is None:
            return
        plot, edge = self._plot, self._plot.left() - self._left
        self._paint_y(painter, panel, edge + (_LINE + 2) * bool(panel.y.label))
        self._paint_x(painter, panel)
        self._paint_ends(painter)
        start = min(plot.left(), max(_GAP, self.width() - width_of(panel.title, "strong") - _GAP))
        _fitting(painter, QRectF(start, 1, self.width() - start, _LINE), panel.title, "strong", "text", LEFT)
        reach = min(plot.center().x(), self.width() - plot.center().x())
        under = QRectF(plot.center().x() - reach, plot.bottom() + _LINE + 4, 2 * reach, _LINE)
        _fitting(painter, under, self._x_label, "note", "muted", CENTRE)
        painter.rotate(-90)
        reach = min(plot.center().y(), self.height() - plot.center().y())
        beside = QRectF(-plot.center().y() - reach, edge, 2 * reach, _LINE)
        is_long = width_of(panel.y.label, "note") > beside.width()
        _fitting(
            painter, beside, panel.y.label.partition(" (")[0] if is_long else panel.y.label, "note", "muted", CENTRE
        )

    def _paint_y(self, painter: QPainter, panel: Panel, start: float) -> None:
        plot, ticks = self._plot, _ticks(panel.y, self.box.viewRange()[1], self._plot.height() / 26)
        # Rows of bars or cells need no lines to guide the eye.
        barred = panel.counts_lines and any(isinstance(mark, Box) and mark.tip for mark in panel.marks)
        step, last = plot.height() / max(len(ticks), 1), math.inf
        look = ("note", "soft") if panel.counts_lines else ("tick", "muted")
        for y, text in zip(self.marks.pixels(0, list(ticks))[1] + plot.top(), ticks.values(), strict=True):
            if not barred:
                painter.fillRect(QRectF(plot.left(), round(y), plot.width(), 1), colour("line"))
            if panel.counts_lines or abs(y - last) > 14:
                _fitting(painter, QRectF(start, y - step / 2, plot.left() - start - _GAP, step), text, *look, RIGHT)
                last = y

    def _paint_x(self, painter: QPainter, panel: Panel) -> None:
        plot, ticks = self._plot, _ticks(panel.x, self.box.viewRange()[0], self._plot.width() / 60)
        if panel.x.ticks != {}:
            painter.fillRect(QRectF(plot.left(), plot.bottom(), plot.width(), 1), colour("edge"))
        taken = -math.inf
        for x, text in sorted(zip(self.marks.pixels(list(ticks), 0)[0] + plot.left(), ticks.values(), strict=True)):
            half = width_of(text, "tick") / 2
            if panel.is_square:
                painter.fillRect(QRectF(round(x), plot.top(), 1, plot.height()), colour("line"))
            if (x := min(x, self.width() - half)) - half > taken + 3:
                write(painter, QRectF(x - half, plot.bottom() + 3, 2 * half, _LINE), text, "tick", "muted", CENTRE)
                taken = x + half

    def _paint_ends(self, painter: QPainter) -> None:
        plot, self.names = self._plot, {}
        x, y = self.marks.pixels([end.x for end in self._ends], [end.y for end in self._ends])
        x, y = np.clip(x, 0, plot.width()) + plot.left(), np.clip(y, 0, plot.height()) + plot.top()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for end, from_x, from_y, at in zip(self._ends, x, y, spread_out(y, _LINE, 8, self.height() - 8), strict=True):
            painter.setOpacity(0.35 if self.marks.highlighted not in ("", end.name) else 1)
            painter.setPen(QPen(colour_of(end.style, 0.5), 1, Qt.PenStyle.DotLine))
            painter.drawLines([QLineF(from_x, from_y, plot.right(), from_y)])
            painter.setPen(QPen(colour_of(end.style, 0.6), 1))
            painter.drawLine(QLineF(plot.right(), from_y, plot.right() + 11, at))
            stamp(painter, end.style, [(plot.right() + 17, at)])
            area = self.names[end.name] = QRectF(plot.right() + 27, at - 8, self.width() - plot.right() - 27, 16)
            write(painter, area, end.name, *(("strong", "text") if end.style.width > 1 else ("note", "soft")))
        painter.setOpacity(1)


def _ranges(panel: Panel) -> list[list[float]]:
    return [sorted(panel.x.limits), sorted(panel.y.limits)]
