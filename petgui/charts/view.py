"""A chart's panels in a grid, with hover, links, enlarging, and the same by keyboard."""

import math
from itertools import accumulate, pairwise

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsView, QToolTip

from petcore.report.chart import Chart, Panel
from petgui.charts.marks import Spot
from petgui.charts.panel import PanelItem
from petgui.charts.pens import Pens
from petgui.common.widgets import plain_tip

_Key = Qt.Key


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
        self._pending: list[tuple[int, QRectF]] = []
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
        self.setMinimumHeight(self._least_height())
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

    def _least_height(self) -> int:
        line = self.fontMetrics().height()

        def lines(panel: Panel) -> float:  # an axis that runs down the page counts lines of text
            bottom, top = panel.y.limits
            return 1.05 * (bottom - top) + 3 if bottom > top else 7.5

        return math.ceil(line * sum(max(map(lines, row)) for row in self._rows()))

    def _arrange(self) -> None:
        """Panels are drawn one to a tick, so that no repaint holds up the window."""
        if self.backgroundBrush().color() != QApplication.palette().base().color():
            self.setBackground(QApplication.palette().base().color())
        width, height = self.viewport().width(), self.viewport().height() - 4
        if self.enlarged is not None:
            self._pending = [(self.enlarged, QRectF(0, 4, width, height))]
        else:
            rows, columns, top = self._rows(), self.chart.columns, 4.0
            shares = self.chart.row_heights or [1.0] * len(rows)
            widths = self.chart.column_widths or [1.0] * columns
            self._pending, edges = [], [round(width * edge / sum(widths)) for edge in accumulate(widths, initial=0)]
            for r, (row, share) in enumerate(zip(rows, shares, strict=True)):
                # The last row holds the label of the x axis, and needs that much more.
                spare = self.fontMetrics().height()
                tall = round((height - spare) * share / sum(shares)) + spare * (r == len(rows) - 1)
                bottom, upper = row[0].y.limits  # an axis that runs down the page counts lines of text
                tall = min(tall, round(1.4 * width / columns if bottom < upper else spare * (3 * (bottom - upper) + 4)))
                for c, (left, right) in enumerate(pairwise(edges[: len(row) + 1])):
                    self._pending.append((r * columns + c, QRectF(left, top, right - left, tall)))
                top += tall
        self._ticker.start()

    def _draw_next(self) -> None:
        if not self._pending:
            self._ticker.stop()
            return
        (index, area), panels = self._pending.pop(0), self.chart.panels
        pens = Pens(QApplication.palette(), self.devicePixelRatioF())
        while len(self.panels) <= index:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * 0.92)
            self.panels.append(PanelItem(font, pens))
            self.panels[-1].hide()
            self.addItem(self.panels[-1])
        below, alone = index + self.chart.columns, self.enlarged is not None
        repeated = not alone and below < len(panels) and panels[below].x.label == panels[index].x.label
        self.panels[index].marks.highlighted = self._highlighted
        self.panels[index].draw(panels[index], area, pens, x_label=not repeated, zoomable=alone)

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


def _outline(chart: Chart) -> tuple[int, int, tuple[float, ...]]:
    return len(chart.panels), chart.columns, chart.row_heights
