"""A chart's styles as Qt pens and markers."""

import math
from functools import lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPalette, QPen, QPixmap

from petcore.report.chart import Style
from petgui.common.theme import is_dark

_LINE = 1.6  # pixels
_MARKER = 7.0
_SYMBOLS = {  # pyqtgraph's name for each marker, and a scale at which they all look as large
    "o": ("o", 0.95),
    "s": ("s", 0.85),
    "^": ("t1", 1.05),
    "v": ("t", 1.05),
    "D": ("d", 1.25),
    "P": ("+", 1.15),
    "X": ("x", 1.15),
    "*": ("star", 1.35),
}


class Pens:
    """For one palette and one screen."""

    def __init__(self, palette: QPalette, pixel_ratio: float) -> None:
        self.palette, self._pixel_ratio, self._dark = palette, pixel_ratio, is_dark(palette)

    def colour(self, style: Style, opacity: float = 1.0) -> QColor:
        colour = QColor(style.dark_colour if self._dark else style.colour)
        colour.setAlphaF(opacity)
        return colour

    def line(self, style: Style, boldness: float = 1.0) -> QPen:
        pen = QPen(self.colour(style), _LINE * style.width * boldness)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if style.dashes:
            pen.setDashPattern(list(style.dashes))
        return pen

    def stamp(self, painter: QPainter, style: Style, x: list[float], y: list[float], size: float, hollow: bool) -> None:
        """Put the style's marker on each point."""
        edge = self.colour(style).name()
        fill = self.palette.base().color().name() if hollow else edge
        marker = _marker(style.marker or "o", round(size, 1), edge, fill, self._pixel_ratio)
        half = marker.width() / self._pixel_ratio / 2
        for at_x, at_y in zip(x, y, strict=True):
            painter.drawPixmap(QPointF(at_x - half, at_y - half), marker)


@lru_cache(maxsize=2048)
def _marker(shape: str, size: float, edge: str, fill: str, pixel_ratio: float) -> QPixmap:
    symbol, scale = _SYMBOLS[shape]
    diameter = _MARKER * size * scale
    side = math.ceil((diameter + 3) * pixel_ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        outline = QPen(QColor(edge), (0.5 if edge == fill else 1.2) / diameter)
        drawSymbol(painter, symbol, diameter * pixel_ratio, outline, QBrush(QColor(fill)))
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap
