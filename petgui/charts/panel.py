"""One panel of a chart: a title, two axes and the marks between them."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from petcore.report.chart import Axis, Box, Panel
from petgui.charts.marks import Marks
from petgui.charts.pens import Pens

_GAP = 6


class _Ruler(pg.AxisItem):
    """An axis with one level of ticks, on round numbers."""

    def __init__(self, side: str, box: pg.ViewBox, parent: pg.GraphicsWidget) -> None:
        super().__init__(side, linkView=box, parent=parent, maxTickLength=3)
        self.setStyle(autoExpandTextSpace=False, hideOverlappingLabels=False, tickAlpha=255)

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        least = (high - low) / min(max(pixels / (22 if self.orientation == "left" else 55), 2.5), 8)
        decade = 10 ** math.floor(math.log10(least))
        return [(next(step * decade for step in (1, 2, 5, 10) if step * decade >= least), 0)]


def left_margin(panel: Panel, font: QFont, most: float) -> float:
    """The room that the y axis needs, with names no wider than `most`."""
    low, high = sorted(panel.y.limits)
    decimals = max(3, math.ceil(-math.log10((high - low) / 8 or 1)))  # as many as the closest ticks need
    metrics, names = QFontMetricsF(font), [f"{low:.{decimals}f}"] if panel.y.ticks is None else panel.y.ticks.values()
    widest = min(max(map(metrics.horizontalAdvance, names), default=0), most)
    return widest + 2 * _GAP + (metrics.height() + 2) * bool(panel.y.label)


class PanelItem(pg.GraphicsWidget):
    """Titles and axis labels are painted here, as plain text: pyqtgraph's own would be read as HTML."""

    def __init__(self, font: QFont, pens: Pens) -> None:
        super().__init__()
        self.panel: Panel | None = None
        self.setFont(font)
        self.box = pg.ViewBox(self, enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.setZValue(1)
        self.marks = Marks(self.box, pens)
        self._bottom, self._left = _Ruler("bottom", self.box, self), _Ruler("left", self.box, self)
        self._x_label = ""
        self._plot = QRectF()
        for ruler in (self._bottom, self._left):
            ruler.setTickFont(font)

    def draw(self, panel: Panel, area: QRectF, pens: Pens, *, left: float, x_label: bool, zoomable: bool) -> None:
        """`left` is the room for the y axis; see `left_margin`."""
        # A zoom that the user made lasts while the study runs and the limits drift.
        keep_zoom = zoomable and self.panel and self.box.viewRange() != _ranges(self.panel)
        self.panel, self._x_label, self.marks.marks, self.marks.pens = panel, panel.x.label * x_label, panel.marks, pens
        self.show()  # a hidden axis takes no size
        self._bottom.setVisible(panel.x.ticks != {})
        self._left.setVisible(panel.y.ticks != {})
        self.setGeometry(area)
        self._lay_out(panel, left, area.width(), area.height())
        self.box.setMouseEnabled(zoomable, zoomable)
        self.box.invertX(panel.x.limits[0] > panel.x.limits[1])
        self.box.invertY(panel.y.limits[0] > panel.y.limits[1])
        if not keep_zoom:
            self.box.setRange(None, *_ranges(panel), padding=0)
        for ruler, axis, room in ((self._bottom, panel.x, area.width()), (self._left, panel.y, self._plot.left() - 8)):
            ruler.setPen(pens.palette.placeholderText().color())
            ruler.setTextPen(pens.palette.text().color())
            ticks = [(at, self._elided(text, room)) for at, text in (axis.ticks or {}).items()]
            ruler.setTicks([ticks] if ticks else None)
        self.marks.update()
        self.update()

    def _lay_out(self, panel: Panel, left: float, width: float, height: float) -> None:
        metrics = QFontMetricsF(self.font())
        line = metrics.height()
        top = line + _GAP if panel.title else _GAP
        below = (line + _GAP) * (panel.x.ticks != {}) + line * bool(self._x_label) + 2
        self._plot = QRectF(left, top, max(width - left - 2 * _GAP, 1), max(height - top - below, 1)).toRect().toRectF()
        self.box.setGeometry(self._plot)
        self._left.setWidth(self._plot.left())
        self._left.setGeometry(0, self._plot.top(), self._plot.left(), self._plot.height())
        self._bottom.setHeight(line + _GAP)
        self._bottom.setGeometry(self._plot.left(), self._plot.bottom(), self._plot.width(), line + _GAP)

    def _elided(self, text: str, room: float, font: QFont | None = None) -> str:
        return QFontMetricsF(font or self.font()).elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, room)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.panel is None:
            return
        panel, plot, palette = self.panel, self._plot, self.marks.pens.palette
        painter.setPen(QPen(palette.midlight().color(), 1))
        for y in self.marks.pixels(0, self._grid(panel.y))[1] + plot.top():
            if plot.top() <= y <= plot.bottom():
                painter.drawLine(QLineF(plot.left(), y, plot.right(), y))

        line, centred = QFontMetricsF(self.font()).height(), Qt.AlignmentFlag.AlignCenter
        bold = self.font()
        bold.setBold(True)
        start = min(plot.left(), max(_GAP, self.width() - QFontMetricsF(bold).horizontalAdvance(panel.title) - _GAP))
        painter.setPen(palette.text().color())
        painter.setFont(bold)
        painter.drawText(QRectF(start, 1, self.width(), line), self._elided(panel.title, self.width() - start, bold))
        painter.setFont(self.font())
        painter.setPen(palette.placeholderText().color())
        under = QRectF(plot.left() - 2 * _GAP, self.height() - line - 2, plot.width() + 4 * _GAP, line)
        painter.drawText(under, centred, self._elided(self._x_label, under.width()))
        painter.rotate(-90)
        painter.drawText(
            QRectF(-self.height(), 2, self.height(), line), centred, self._elided(panel.y.label, self.height())
        )

    def _grid(self, axis: Axis) -> list[float]:
        if axis.ticks is not None:  # rows of bars or cells need no lines to guide the eye
            barred = self.box.yInverted() and any(isinstance(mark, Box) and mark.tip for mark in self.marks.marks)
            return [] if barred else list(axis.ticks)
        return self._left.tickValues(*self.box.viewRange()[1], self._plot.height())[0][1]


def _ranges(panel: Panel) -> list[list[float]]:
    return [sorted(panel.x.limits), sorted(panel.y.limits)]
