"""A chart's panels in a grid, with hover, links, enlarging, and the same by keyboard."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsView, QToolTip

from petcore.report.chart import Chart, Panel
from petgui.charts.marks import Spot
from petgui.charts.panel import PanelItem, left_margin
from petgui.charts.pens import Pens
from petgui.common.widgets import plain_tip

_Key = Qt.Key


class _Place(NamedTuple):
    number: int
    panel: Panel
    area: QRectF
    left: float


class ChartView(pg.GraphicsView):
    followed = Signal(object)  # a link
    enlarged_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart([])
        self.enlarged: int | None = None
        self.panels: list[PanelItem] = []  # kept and reused, since making one takes longer than drawing it
        self._highlighted = ""
        self._pressed, self._spot_number = QPoint(), -1
        self._pending: list[_Place] = []
        self._ticker = QTimer(self, interval=2, timeout=self._draw_next)  # type: ignore[call-arg]
        self._ring = self.scene().addEllipse(-7, -7, 14, 14)
        self._ring.setZValue(10)
        self._ring.hide()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAcceptDrops(False)
        self.setAccessibleName("Chart")

    @property
    def drawing(self) -> bool:
        return bool(self._pending)

    def show_chart(self, chart: Chart) -> None:
        if _outline(chart) != _outline(self.chart):
            self._clear(None)
        self.chart = chart
        self._arrange()

    def highlight(self, series: str) -> None:
        self._highlighted, self._spot_number = series, -1
        self._arrange()

    def enlarge(self, index: int | None) -> None:
        self._clear(index)
        self._arrange()

    def _clear(self, enlarged: int | None) -> None:
        self.enlarged, self._spot_number = enlarged, -1
        self._ring.hide()
        for item in self.panels:
            item.hide()
            item.panel = None
        self.enlarged_changed.emit()

    def _rows(self) -> list[list[Panel]]:
        panels, columns = self.chart.panels, self.chart.columns
        return [panels[start : start + columns] for start in range(0, len(panels), columns)]

    def _heights(self, row: list[Panel]) -> tuple[float, float]:
        """The least and the most that suit a row of panels. An axis that runs down the page counts lines of text."""
        lines = [bottom - top for bottom, top in (panel.y.limits for panel in row)]
        least = max(1.05 * n + 3 if n > 0 else 7.5 for n in lines)
        most = max(2.6 * n + 4 if n > 0 else 1000 for n in lines)
        return least * self.fontMetrics().height(), most * self.fontMetrics().height()

    def height_range(self) -> tuple[int, int]:
        least, most = zip(*map(self._heights, self._rows()), strict=True)
        return math.ceil(sum(least)), math.ceil(sum(most))

    def _arrange(self) -> None:
        """Panels are drawn one to a tick, so that no repaint holds up the window."""
        if self.backgroundBrush().color() != QApplication.palette().base().color():
            self.setBackground(QApplication.palette().base().color())
        width, height = self.viewport().width(), self.viewport().height() - 4
        if self.enlarged is not None:
            panel = self.chart.panels[self.enlarged]
            left = left_margin(panel, self._font(), 0.4 * width)
            self._pending = [_Place(self.enlarged, panel, QRectF(0, 4, width, height), left)]
        else:
            self._pending = list(self._places(width, height)) if self.chart.panels else []
        self._ticker.start()

    def _places(self, width: float, height: float) -> Iterator[_Place]:
        rows, columns, top = list(map(_named_once, self._rows())), self.chart.columns, 4.0
        if rows[0][0].x.limits == rows[0][0].y.limits and columns == 1:  # it has a diagonal, so keep it near square
            width = min(width, 1.35 * height)
        shares, widths = self.chart.row_heights or [1.0] * len(rows), self.chart.column_widths or [1.0] * columns
        most = 0.4 * width / min(columns, 2)
        lefts = [
            max((left_margin(row[c], self._font(), most) for row in rows if row[c:]), default=0) for c in range(columns)
        ]
        plots = (width - sum(lefts)) / sum(widths)
        edges = list(accumulate((left + plots * share for left, share in zip(lefts, widths, strict=True)), initial=0))
        spare = self.fontMetrics().height()  # the last row holds the label of the x axis, and needs that much more
        for r, (row, share) in enumerate(zip(rows, shares, strict=True)):
            tall = round((height - spare) * share / sum(shares)) + spare * (r == len(rows) - 1)
            if row[0].y.limits[0] < row[0].y.limits[1]:
                tall = min(tall, round(1.4 * width / columns))
            for c, panel in enumerate(row):
                area = QRectF(round(edges[c]), top, round(edges[c + 1]) - round(edges[c]), tall)
                yield _Place(r * columns + c, panel, area, lefts[c])
            top += tall

    def _font(self) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.92)
        return font

    def _draw_next(self) -> None:
        if not self._pending:
            self._ticker.stop()
            return
        (index, panel, area, left), panels = self._pending.pop(0), self.chart.panels
        pens = Pens(QApplication.palette(), self.devicePixelRatioF())
        while len(self.panels) <= index:
            self.panels.append(PanelItem(self._font(), pens))
            self.panels[-1].hide()
            self.addItem(self.panels[-1])
        below, alone = index + self.chart.columns, self.enlarged is not None
        repeated = not alone and below < len(panels) and panels[below].x.label == panel.x.label
        self.panels[index].marks.highlighted = self._highlighted
        self.panels[index].draw(panel, area, pens, left=left, x_label=not repeated, zoomable=alone)

    def _under(self, position: QPoint) -> tuple[int | None, Spot | None]:
        at = self.mapToScene(position)
        for index, item in enumerate(self.panels):
            if item.isVisible() and item.geometry().contains(at):
                return index, item.marks.spot_at(at)
        return None, None

    def _point_out(self, spot: Spot | None) -> None:
        self._ring.setVisible(spot is not None)
        if spot is None:
            QToolTip.hideText()
            return
        self._ring.setPen(QPen(self.palette().text().color(), 1.5))
        self._ring.setPos(spot.position)
        QToolTip.showText(self.mapToGlobal(self.mapFromScene(spot.position)), plain_tip(spot.tip), self)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        _, spot = self._under(event.position().toPoint())
        self._point_out(spot)
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if spot and spot.link else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position().toPoint()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = QPoint(-100, -100)  # the first click has acted, and the second must not undo it

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        dragged = (event.position().toPoint() - self._pressed).manhattanLength() > 4
        if event.button() != Qt.MouseButton.LeftButton or dragged:
            return
        index, spot = self._under(self._pressed)
        if spot and spot.link:
            self._follow(spot.link)
        elif len(self.chart.panels) > 1:
            self.enlarge(index if self.enlarged is None else None)

    def _follow(self, link: dict) -> None:
        self._point_out(None)
        self._spot_number = -1
        self.followed.emit(link)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.enlarged is None:
            event.ignore()  # it scrolls the page
        else:
            QGraphicsView.wheelEvent(self, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        spots = [spot for item in self.panels if item.isVisible() for spot in item.marks.spots()]
        if _Key.Key_1 <= key < _Key.Key_1 + min(len(self.chart.panels), 9):
            self.enlarge(key - _Key.Key_1)
        elif key == _Key.Key_Escape:
            self.enlarge(None)
        elif key in (_Key.Key_Left, _Key.Key_Right) and spots:
            self._spot_number = (self._spot_number + (1 if key == _Key.Key_Right else -1)) % len(spots)
            self._point_out(spots[self._spot_number])
        elif key in (_Key.Key_Return, _Key.Key_Enter) and 0 <= self._spot_number < len(spots):
            if link := spots[self._spot_number].link:
                self._follow(link)
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._ring.hide()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange) and self.isVisible():
            self._arrange()
        return super().event(event)


def _named_once(row: list[Panel]) -> list[Panel]:
    """Names beside a row of panels are not repeated."""

    def unnamed(panel: Panel) -> Panel:
        return replace(panel, y=replace(panel.y, ticks=dict.fromkeys(panel.y.ticks or (), "")))

    return [
        row[0],
        *(unnamed(it) if it.y.ticks and it.y == before.y and not it.y.label else it for before, it in pairwise(row)),
    ]


def _outline(chart: Chart) -> tuple[int, int, tuple[float, ...]]:
    return len(chart.panels), chart.columns, chart.row_heights
