"""What is painted over a chart's panels: its legend, and the value of the mark that was last pointed at."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from petcore.report.chart import Box, Chart, Line, Style
from petgui.charts.marks import Spot
from petgui.kit.painting import CENTRE, colour_of, fill, metrics, pen_of, stamp, width_of, write
from petgui.kit.theme import colour, font

_LINE = 18  # pixels


class Legend:
    """Its entries in lines of a given width, from the top left corner."""

    def __init__(self, chart: Chart, entries: dict[str, Style], width: float) -> None:
        self._entries, self._kinds = entries, _kinds(chart)
        # In a narrow chart the markers are enough, if every entry has one.
        self._sample = 10 if width < 300 and all(style.marker for style in entries.values()) else 22
        self.places: dict[str, QRectF] = {}
        lines: list[list[QRectF]] = [[]]
        for name in entries:
            size = QSizeF(min(self._sample + 5 + width_of(name, "note"), width), _LINE)
            if lines[-1] and lines[-1][-1].right() + 10 + size.width() > width:
                lines.append([])
            corner = QPointF(lines[-1][-1].right() + 10 if lines[-1] else 0, _LINE * (len(lines) - 1) + 2)
            lines[-1].append(self.places.setdefault(name, QRectF(corner, size)))
        for line in filter(None, lines):
            indent = (width - line[-1].right()) / 2
            for place in line:
                place.translate(indent, 0)
        self.height = _LINE * len(lines) + 2 if entries else 0

    def paint(self, painter: QPainter, top: float, highlighted: str) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for name, style in self._entries.items():
            area, kind = self.places[name].translated(0, top), self._kinds.get(name, "line")
            x, y = area.left(), area.center().y()
            painter.setOpacity(1 if highlighted in ("", name) else 0.35)
            if kind in ("box", "band"):
                fill(
                    painter,
                    QRectF(x + 4, y - 5, self._sample - 6, 10),
                    colour_of(style, 0.9 if kind == "box" else 0.2),
                    2,
                )
            elif style.width:
                painter.setPen(pen_of(style))
                painter.drawLine(QLineF(x, y, x + self._sample, y))
            if style.marker and kind in ("line", "hollow"):
                stamp(painter, style, [(x + self._sample / 2, y)], hollow=kind == "hollow")
            write(painter, area.adjusted(self._sample + 5, 0, 0, 0), name, "note", "soft")
        painter.setOpacity(1)


def _kinds(chart: Chart) -> dict[str, str]:
    """Each series as it is first drawn."""
    kinds: dict[str, str] = {}
    for mark in (mark for panel in chart.panels for mark in panel.marks):
        if isinstance(mark, Box):
            kinds.setdefault(mark.series, "box")
        elif isinstance(mark, Line) and mark.series not in kinds:
            band = mark.low is not None and not (mark.style.width or mark.style.marker)
            kinds[mark.series] = "band" if band else "hollow" if mark.hollow else "line"
    return kinds


def callout_area(spot: Spot, within: QRectF) -> QRectF:
    """Below and to the left of its mark, where there is room."""
    words = metrics("label").boundingRect(within.adjusted(0, 0, -20, 0), Qt.TextFlag.TextWordWrap, spot.tip)
    area, at = QRectF(0, 0, words.width() + 20, words.height() + 10), spot.position
    area.moveTopRight(at + QPointF(-8, 14))
    if area.bottom() > within.bottom() - 30:
        area.moveBottom(at.y() - 14)
    area.moveTo(max(area.left(), 1), max(area.top(), 1))
    return area


def paint_callout(painter: QPainter, spot: Spot, within: QRectF) -> None:
    area, at = callout_area(spot, within), spot.position
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour("text"), 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(at, 6.5, 6.5)
    stem = QLineF(QPointF(min(at.x(), area.right() - 6), area.top() if area.top() > at.y() else area.bottom()), at)
    stem.setLength(max(stem.length() - 6.5, 0.1))
    painter.drawLine(stem)
    fill(painter, area, colour("text"), 6)
    painter.setFont(font("label"))
    painter.setPen(colour("card"))
    painter.drawText(area.adjusted(9, 0, -9, 0), CENTRE | Qt.TextFlag.TextWordWrap, spot.tip)
