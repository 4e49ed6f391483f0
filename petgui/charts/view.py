"""A chart's panels in a grid, with values on hover, links, enlarging, and the same by keyboard."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

from petcore.report.chart import Chart, LineEnd, Panel
from petgui.charts.marks import Spot
from petgui.charts.notes import Legend, callout_area, paint_callout
from petgui.charts.panel import PanelItem, left_margin
from petgui.kit.theme import colour

_Key = Qt.Key
_NARROW = 460  # pixels; in a narrower chart the lines are named in a legend


class _Place(NamedTuple):
    number: int
    panel: Panel
    area: QRectF
    left: float


class ChartView(pg.GraphicsView):
    followed = Signal(object)  # a link
    named = Signal(str)  # the name of a series was clicked

    def __init__(self) -> None:
        super().__init__(background=colour("card"))
        self.chart = Chart([])
        self.enlarged: int | None = None
        self.panels: list[PanelItem] = []  # kept and reused, since making one takes longer than drawing it
        self.highlighted = ""
        self.legend, self._ends = Legend(self.chart, {}, 0), list[LineEnd]()
        self.spot: Spot | None = None  # its value stays until another mark is pointed at
        self._pointed: tuple[int, tuple[str, int]] | None = None  # the panel and the key of that spot
        self._pressed, self._pending = QPoint(), list[_Place]()
        self._ticker = QTimer(self, interval=2, timeout=self._draw_next)  # type: ignore[call-arg]
        self.setAcceptDrops(False)
        self.setAccessibleName("Chart")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    @property
    def seen(self) -> Chart:
        """The whole chart, or its enlarged panel alone."""
        return self.chart if self.enlarged is None else self.chart.only(self.enlarged)

    def display(self, chart: Chart) -> None:
        if _outline(chart) != _outline(self.chart):
            self._clear(None)
        self.chart = chart
        self._arrange()

    def enlarge(self, index: int | None) -> None:
        self._clear(index)
        self._arrange()

    def _clear(self, enlarged: int | None) -> None:
        self.enlarged, self._pointed, self.spot = enlarged, None, None
        for item in self.panels:
            item.hide()
            item.panel = None

    def _highlight(self, series: str) -> None:
        if series != self.highlighted:
            self.highlighted = series
            self._arrange()

    def height_range(self) -> tuple[int, int]:
        """The least and the most that suit the chart. Only lines of text have a most."""
        rows = _rows(self.chart)
        lines = [max(bottom - top for bottom, top in (panel.y.limits for panel in row)) for row in rows]
        usual = 145 if len(rows) > 1 and not self.chart.row_heights else 155 / len(rows)
        least = sum(14.5 * n + 30 if n > 0 else usual for n in lines) + 30 * (len(rows) > 1)
        return math.ceil(least), math.ceil(sum(44 * n + 80 if n > 0 else 10_000 for n in lines))

    def _arrange(self) -> None:
        """Panels are drawn one to a tick, so that no repaint holds up the window."""
        if self.backgroundBrush().color() != colour("card"):
            self.setBackground(colour("card"))
        chart, width = self.seen, self.viewport().width()
        self._ends = chart.line_ends() if width > _NARROW else []
        unnamed = chart.legend.keys() - {end.name for end in self._ends}
        self.legend = Legend(chart, {name: style for name, style in chart.legend.items() if name in unnamed}, width)
        self._pending = list(_places(chart, width, self._legend_top)) if chart.panels else []
        self._ticker.start()

    @property
    def _legend_top(self) -> float:
        return self.viewport().height() - self.legend.height

    def _draw_next(self) -> None:
        if not self._pending:
            self._ticker.stop()
            return
        (index, panel, area, left), chart = self._pending.pop(0), self.seen
        while len(self.panels) <= index:
            self.panels.append(PanelItem())
            self.addItem(self.panels[-1])
        below, item = index + chart.columns, self.panels[index]
        repeated = below < len(chart.panels) and chart.panels[below].x.label == panel.x.label
        item.marks.highlighted = self.highlighted
        item.draw(panel, area, self._ends, left=left, x_label=not repeated, zoomable=self.enlarged is not None)
        number, key = self._pointed or (0, chart.pointed)
        if number == index:
            self._show_spot(item.marks.spot_with(key) if key else None)
        if not self._pending:
            self.viewport().update(0, int(self._legend_top), self.width(), self.legend.height)

    def drawForeground(self, painter: QPainter, exposed: Any) -> None:
        if exposed.bottom() > self._legend_top:
            self.legend.paint(painter, self._legend_top, self.highlighted)
        if self.spot:
            paint_callout(painter, self.spot, QRectF(self.viewport().rect()))

    def _show_spot(self, spot: Spot | None) -> None:
        for each in filter(None, (self.spot, spot)):
            area = callout_area(each, QRectF(self.viewport().rect()))
            self.viewport().update(area.adjusted(-24, -24, 24, 24).toRect())
        self.spot = spot
        self.setAccessibleDescription(spot.tip if spot else "")

    def _point_at(self, index: int, spot: Spot) -> None:
        self._pointed = index, spot.key
        self._show_spot(spot)

    def _under(self, position: QPoint) -> tuple[int | None, Spot | None, str]:
        """The panel, the mark and the name of a series that are there."""
        at, names = (
            self.mapToScene(position),
            {n: p.translated(0, self._legend_top) for n, p in self.legend.places.items()},
        )
        names |= self.panels[0].names if self._ends and self.panels else {}
        name = next((name for name, place in names.items() if place.contains(at)), "")
        for index, item in enumerate(self.panels):
            if not name and item.isVisible() and item.geometry().contains(at):
                return index, item.marks.spot_at(at), ""
        return None, None, name

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index, spot, name = self._under(event.position().toPoint())
        self._highlight(name)
        if spot and index is not None and spot != self.spot:
            self._point_at(index, spot)
        leads_on = name or (spot and spot.link) or (index is not None and self.chart.panels[1:])
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if leads_on else Qt.CursorShape.ArrowCursor)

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
        index, spot, name = self._under(self._pressed)
        if name:
            self.named.emit(name)
        elif spot and spot.link:
            self.followed.emit(spot.link)
        elif self.chart.panels[1:]:
            self.enlarge(index if self.enlarged is None else None)
        elif not spot:
            self._pointed = -1, ("", 0)
            self._show_spot(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.enlarged is None:
            event.ignore()  # it scrolls the page
        else:
            QGraphicsView.wheelEvent(self, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        spots = [(at, spot) for at, item in enumerate(self.panels) if item.isVisible() for spot in item.marks.spots()]
        if _Key.Key_1 <= key < _Key.Key_1 + min(len(self.chart.panels), 9):
            self.enlarge(key - _Key.Key_1)
        elif key == _Key.Key_Escape:
            self.enlarge(None)
        elif key in (_Key.Key_Left, _Key.Key_Right) and spots:
            now = next((n for n, (_, spot) in enumerate(spots) if spot == self.spot), -1)
            self._point_at(*spots[(now + (1 if key == _Key.Key_Right else -1)) % len(spots)])
        elif key in (_Key.Key_Up, _Key.Key_Down):
            names = ["", *self.chart.legend]
            now = names.index(self.highlighted) if self.highlighted in names else 0
            self._highlight(names[(now + (1 if key == _Key.Key_Down else -1)) % len(names)])
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self.spot and self.spot.link:
            self.followed.emit(self.spot.link)
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.DevicePixelRatioChange) and hasattr(self, "_ticker"):
            self._arrange()
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self._highlight("")
        return super().event(event)


def _rows(chart: Chart) -> list[list[Panel]]:
    return [chart.panels[start : start + chart.columns] for start in range(0, len(chart.panels), chart.columns)]


def _places(chart: Chart, width: float, height: float) -> Iterator[_Place]:
    rows, columns, top, indent = list(map(_named_once, _rows(chart))), chart.columns, 0.0, 0.0
    shares, widths = chart.row_heights or [1.0] * len(rows), chart.column_widths or [1.0] * columns
    most = 0.45 * width / min(columns, 2)
    lefts = [max((left_margin(row[c], most) for row in rows if row[c:]), default=0) for c in range(columns)]
    spare = 17  # the last row holds the label of the x axis, and needs that much more
    if rows[0][0].is_square and rows[1:] and columns == 1:  # what stands under a square panel is as wide
        narrow = min(width, round((height - spare) * shares[0] / sum(shares)) + lefts[0] - 15)
        indent, width = (width - narrow) // 2, narrow
    plots = (width - sum(lefts)) / sum(widths)
    edges = list(accumulate((left + plots * share for left, share in zip(lefts, widths, strict=True)), initial=indent))
    for r, (row, share) in enumerate(zip(rows, shares, strict=True)):
        tall = round((height - spare) * share / sum(shares)) + spare * (r == len(rows) - 1)
        for c, panel in enumerate(row):
            bottom, start = panel.y.limits
            limit = 44 * (bottom - start) + 60 if panel.counts_lines else 1.3 * (edges[c + 1] - edges[c])
            area = QRectF(round(edges[c]), top, round(edges[c + 1]) - round(edges[c]), min(tall, round(limit)))
            yield _Place(r * columns + c, panel, area, lefts[c])
        top += tall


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
