"""What charts, tables and tiles all paint: text, markers, bars and badges."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QIcon, QPainter, QPen, QPixmap

from petcore.report.chart import Style
from petgui.content.messages import Badge
from petgui.kit.theme import colour, font, icon, is_dark

_Align = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = (
    _Align.AlignVCenter | side for side in (_Align.AlignLeft, _Align.AlignHCenter, _Align.AlignRight)
)
_LINE, _MARKER = 1.6, 7.0  # pixels
_SYMBOLS = {  # pyqtgraph's name for each marker, and a scale at which they all look as large
    "o": ("o", 1.0),
    "s": ("s", 0.9),
    "^": ("t1", 1.1),
    "v": ("t", 1.1),
    "<": ("t3", 1.1),
    ">": ("t2", 1.1),
    "D": ("d", 1.25),
    "p": ("p", 1.1),
    "h": ("h", 1.1),
    "P": ("+", 1.15),
    "X": ("x", 1.15),
    "*": ("star", 1.35),
}
_BADGES = {  # tone, fill, icon
    "best": ("good", "good_fill", "trophy-fill"),
    "good": ("good", "good_fill", "check-circle-fill"),
    "poor": ("warn", "warn_fill", "warning-fill"),
    "unclear": ("soft", "sunk", "question-bold"),
    "undefined": ("soft", "sunk", "minus-bold"),
    "level": ("soft", "sunk", "equals-bold"),
    "behind": ("soft", "sunk", "arrow-down-bold"),
    "paused": ("soft", "sunk", "pause-circle-fill"),
    "running": ("accent", "tint", "circle-half-fill"),
    "flagged": ("warn", "warn_fill", "flag-fill"),
}


@cache
def metrics(role: str) -> QFontMetricsF:
    return QFontMetricsF(font(role))


def width_of(text: str, role: str) -> float:
    return metrics(role).horizontalAdvance(text) + 1


def write(
    painter: QPainter, area: QRectF, text: str, role: str = "body", tone: str = "text", align: _Align = LEFT
) -> float:
    """Plain text, on two lines if it needs them and has the room. Returns the width that it took."""
    painter.setFont(font(role))
    painter.setPen(colour(tone))
    room = area.width() * (1.8 if " " in text and area.height() >= 2 * metrics(role).height() else 1)
    shown = metrics(role).elidedText(text, Qt.TextElideMode.ElideRight, room + 1)
    wraps = Qt.TextFlag.TextWordWrap if room > area.width() else Qt.TextFlag.TextSingleLine
    painter.drawText(area, align | wraps, shown)
    return min(width_of(shown, role), area.width())


def fill(painter: QPainter, area: QRectF, shade: QColor, radius: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shade)
    radius = min(radius, area.width() / 2, area.height() / 2)
    painter.drawRoundedRect(area, radius, radius)


def draw_bar(painter: QPainter, area: QRectF, share: float, tone: str = "accent", track: str = "line") -> None:
    if track:
        fill(painter, area, colour(track), 5)
    if share > 0:
        fill(painter, QRectF(area.x(), area.y(), max(area.width() * share, 4), area.height()), colour(tone), 5)


def draw_icon(painter: QPainter, x: float, middle: float, name: str, tone: str = "soft", size: int = 14) -> None:
    icon(name, tone).paint(painter, round(x), round(middle - size / 2), size, size)


def badge_width(badge: Badge) -> float:
    return width_of(badge.text, "label") + 34


def draw_badge(painter: QPainter, x: float, middle: float, badge: Badge) -> None:
    (tone, ground, picture), area = _BADGES[badge.status], QRectF(x, middle - 11, badge_width(badge), 22)
    fill(painter, area, colour(ground), 11)
    draw_icon(painter, x + 6, middle, picture, tone)
    write(painter, area.adjusted(24, 0, 0, 0), badge.text, "label", tone)


def colour_of(style: Style, opacity: float = 1.0) -> QColor:
    found = QColor(style.dark_colour if is_dark() else style.colour)
    found.setAlphaF(opacity)
    return found


def pen_of(style: Style, boldness: float = 1.0) -> QPen:
    pen = QPen(colour_of(style), _LINE * style.width * boldness)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if style.dashes:
        pen.setDashPattern(list(style.dashes))
    return pen


def stamp(
    painter: QPainter, style: Style, points: Iterable[tuple[float, float]], size: float = 1.3, hollow: bool = False
) -> None:
    """Put the style's marker on each point."""
    ratio = painter.device().devicePixelRatioF()
    marker = _marker(style.marker or "o", round(size, 1), colour_of(style).name(), colour("card").name(), hollow, ratio)
    half = marker.width() / ratio / 2
    for x, y in points:
        painter.drawPixmap(QPointF(x - half, y - half), marker)


def marker_icon(style: Style) -> QIcon:
    return QIcon(_marker(style.marker or "o", 1.3, colour_of(style).name(), "transparent", False, 2.0))


@lru_cache(maxsize=2048)
def _marker(shape: str, size: float, shade: str, ground: str, hollow: bool, ratio: float) -> QPixmap:
    symbol, scale = _SYMBOLS[shape]
    diameter = _MARKER * size * scale
    side = math.ceil((diameter + 3) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        outline = QPen(QColor(shade if hollow else ground), (1.2 if hollow else 0.5) / diameter)
        drawSymbol(painter, symbol, diameter * ratio, outline, QBrush(QColor(ground if hollow else shade)))
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
