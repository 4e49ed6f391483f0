"""All the marks of a panel as one graphics item. An item for each curve would take five times as long to update."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem

from petcore.report.chart import Box, Label, Line, Link
from petgui.kit.painting import colour_of, fill, metrics, pen_of, stamp
from petgui.kit.theme import colour, font

_REACH = 12  # pixels within which the pointer is on a point
_FADED = 0.2
_ALIGNMENTS = {
    "left": (0.0, Qt.AlignmentFlag.AlignLeft),
    "center": (0.5, Qt.AlignmentFlag.AlignHCenter),
    "right": (1.0, Qt.AlignmentFlag.AlignRight),
}


class Spot(NamedTuple):
    """Something that can be pointed at."""

    position: QPointF  # in the scene
    tip: str
    link: Link | None
    key: tuple[str, int]  # its series and its place there, which last while a study runs


class Marks(pg.GraphicsObject):
    """Paints in its view box's pixels, so that lines and markers keep their size at any zoom."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self.marks: list[Line | Box | Label] = []
        self.highlighted = ""
        self._box, self._area = box, QRectF()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        box.sigResized.connect(self._follow_box)
        box.sigRangeChanged.connect(self._follow_box)

    def _follow_box(self) -> None:
        self.prepareGeometryChange()
        self._area = self._box.rect()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def pixels(self, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        (left, right), (bottom, top) = self._box.viewRange()
        across, up = (np.asarray(x) - left) / (right - left), (np.asarray(y) - bottom) / (top - bottom)
        across, down = 1 - across if self._box.xInverted() else across, up if self._box.yInverted() else 1 - up
        return across * self._area.width(), down * self._area.height()

    def spots(self) -> list[Spot]:
        """Of the highlighted series, or else of all."""
        found = []
        for mark in self.marks:
            if isinstance(mark, Line) and mark.tips and not self._faded(mark):
                found += [self._point(mark, i) for i in np.flatnonzero(np.isfinite(mark.x + mark.y))]
            elif not isinstance(mark, Line) and mark.tip:
                found.append(self._patch(mark))
        return found

    def spot_at(self, scene_position: QPointF) -> Spot | None:
        at = self.mapFromScene(scene_position)
        nearest, least = None, float(_REACH)
        for mark in self.marks:
            if not isinstance(mark, Line):
                if mark.tip and self._rectangle(mark).contains(at) and least == _REACH:
                    nearest = self._patch(mark)
            elif mark.tips and not self._faded(mark):
                x, y = self.pixels(mark.x, mark.y)
                distances = np.nan_to_num(np.hypot(x - at.x(), y - at.y()), nan=np.inf)
                if distances.min() < least:
                    nearest, least = self._point(mark, distances.argmin()), distances.min()
        return nearest

    def spot_with(self, key: tuple[str, int]) -> Spot | None:
        for mark in self.marks:
            if not isinstance(mark, Line):
                if mark.tip == key[0]:
                    return self._patch(mark)
            elif key[1] < len(mark.tips) and (mark.series or mark.tips[0]) == key[0] and np.isfinite(mark.y[key[1]]):
                return self._point(mark, key[1])
        return None

    def _point(self, line: Line, i: Any) -> Spot:
        x, y = self.pixels(line.x[i], line.y[i])
        link = line.links[i] if line.links else None
        return Spot(self.mapToScene(float(x), float(y)), line.tips[i], link, (line.series or line.tips[0], int(i)))

    def _patch(self, mark: Box | Label) -> Spot:
        link = mark.link if isinstance(mark, Label) else None
        return Spot(self.mapToScene(self._rectangle(mark).center()), mark.tip, link, (mark.tip, 0))

    def _faded(self, mark: Line | Box) -> bool:
        return bool(self.highlighted and mark.series) and mark.series != self.highlighted

    def _rectangle(self, mark: Box | Label) -> QRectF:
        x, y = self.pixels(mark.x, mark.y)
        if isinstance(mark, Box):
            return QRectF(QPointF(x[0], y[0]), QPointF(x[1], y[1])).normalized()
        size = metrics(self._type()).size(0, mark.text)
        width, height = size.width() + 14 * mark.framed, size.height() + 6 * mark.framed
        return QRectF(float(x) - _ALIGNMENTS[mark.align][0] * width, float(y) - height / 2, width, height)

    def _type(self) -> str:
        return "note" if self._area.width() > 700 and self._area.height() > 520 else "tick"

    def paint(self, painter: QPainter, *_: Any) -> None:
        lines = [mark for mark in self.marks if isinstance(mark, Line)]
        banded = [line for line in lines if line.low is not None and not line.whiskers and not self._faded(line)]
        painter.setPen(Qt.PenStyle.NoPen)
        for mark in self.marks:
            if isinstance(mark, Box):
                opacity = mark.opacity * (_FADED if self._faded(mark) else 1)
                painter.fillRect(self._rectangle(mark), colour_of(mark.style, opacity))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line in banded:
            self._band(painter, line, 0.13 if len(banded) < 5 else 0.07)
        for line in sorted(lines, key=lambda line: line.series == self.highlighted):
            painter.setOpacity(_FADED if self._faded(line) else 1)
            self._line(painter, line)
        painter.setOpacity(1)
        painter.setFont(font(self._type()))
        taken: list[QRectF] = []
        for label in (mark for mark in self.marks if isinstance(mark, Label)):
            rectangle = self._rectangle(label)
            # Notes beside points give way to each other in a small panel. Names, which have rows, never do.
            if self._box.yInverted() or not any(map(rectangle.adjusted(0, 2, 0, -2).intersects, taken)):
                taken.append(rectangle)
                self._label(painter, label, rectangle)

    def _band(self, painter: QPainter, line: Line, opacity: float) -> None:
        (x, low), (_, high) = self.pixels(line.x, line.low), self.pixels(line.x, line.high)
        painter.setBrush(colour_of(line.style, opacity))
        for run in _runs(np.isfinite(x + low + high)):
            outline = np.concatenate([x[run], x[run][::-1]]), np.concatenate([low[run], high[run][::-1]])
            painter.drawPolygon(_polygon(*outline))

    def _line(self, painter: QPainter, line: Line) -> None:
        x, y = self.pixels(line.x, line.y)
        style, finite = line.style, np.isfinite(x + y)
        if line.whiskers and line.low is not None:
            low, high = self.pixels(line.x, line.low)[1], self.pixels(line.x, line.high)[1]
            ends = np.column_stack([x, low, x, high])[np.isfinite(x + low + high)]
            painter.setPen(QPen(colour_of(style), 1))
            painter.drawLines([QLineF(*end) for end in ends.tolist()])
        if style.width:
            painter.setPen(pen_of(style, 1.5 if line.series and line.series == self.highlighted else 1))
            for run in _runs(finite):
                painter.drawPolyline(_polygon(x[run], y[run]))
        if style.marker or line.sizes is not None:
            usual = 0.95 if self._area.width() < 280 else 1.25
            sizes = np.full(len(x), usual) if line.sizes is None else np.asarray(line.sizes).round(1)
            for size in set(sizes[finite].tolist()):
                same = finite & (sizes == size)
                stamp(painter, style, zip(x[same].tolist(), y[same].tolist(), strict=True), size, line.hollow)

    def _label(self, painter: QPainter, label: Label, rectangle: QRectF) -> None:
        if label.lit:
            fill(painter, rectangle.adjusted(-4, -4, 4, 4), colour_of(label.style, 0.3), 10)
        painter.setPen(colour_of(label.style))
        if label.framed:
            fill(painter, rectangle, colour("card"), 7)
            painter.setPen(QPen(colour("text"), 2) if label.lit else QPen(colour_of(label.style, 0.45), 1))
            painter.setBrush(colour_of(label.style, 0.25 if label.lit else 0.06))
            painter.drawRoundedRect(rectangle, 7, 7)
            painter.setPen(colour("text"))
            rectangle = rectangle.adjusted(7, 3, -7, -3)
        painter.drawText(rectangle, _ALIGNMENTS[label.align][1] | Qt.TextFlag.TextDontClip, label.text)


def _runs(present: np.ndarray) -> list[slice]:
    if present.all():
        return [slice(None)]
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


def _polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    return pg.functions.arrayToQPolygonF(x, y)
