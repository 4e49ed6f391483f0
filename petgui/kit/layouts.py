"""Rows, columns and wrapping lines of widgets."""

from collections.abc import Iterator
from types import EllipsisType
from typing import Any

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QLayoutItem, QScrollArea, QWidget

Part = QWidget | QLayout
Item = Part | tuple[Part, int] | EllipsisType  # a part; one with its stretch; or `...` for a gap that stretches
Margins = tuple[int, int, int, int]  # left, top, right, bottom
_NONE = (0, 0, 0, 0)


def row(*items: Item, gap: int = 8, margins: Margins = _NONE) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.LeftToRight), items, gap, margins)


def column(*items: Item, gap: int = 8, margins: Margins = _NONE) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.TopToBottom), items, gap, margins)


def _filled(layout: QBoxLayout, items: tuple[Item, ...], gap: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(*margins)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addStretch(1)
    return layout


def frame(layout: QLayout, kind: str = "") -> QFrame:
    """`kind` is one that the style sheet knows."""
    made = QFrame()
    made.setProperty("kind", kind)
    made.setLayout(layout)
    return made


class _Scrolled(QFrame):
    def heightForWidth(self, width: int) -> int:
        """It scrolls only once its parts are as small as they can be."""
        layout = self.layout()
        return layout.minimumHeightForWidth(width) if layout else 0


def scrolling(layout: QLayout, parent: QWidget | None = None) -> QScrollArea:
    """The layout goes in last, since every change of parent has all the widgets below it styled again."""
    area, inside = QScrollArea(parent, widgetResizable=True), _Scrolled()
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    inside.setObjectName("scrolled")
    area.setWidget(inside)
    inside.setLayout(layout)
    return area


def tab_stops(part: Part | None) -> Iterator[QWidget]:
    """What takes the keyboard, in the order in which it is laid out."""
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from tab_stops(item.widget() or item.layout())
    elif part and part.isVisible() and part.isEnabled():
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        else:
            yield from tab_stops(part.widget() if isinstance(part, QScrollArea) else part.layout())


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()  # it may still be in its own click
        elif inner := item.layout():
            clear(inner)


class Flow(QLayout):
    """Widgets side by side, on as many lines as they need."""

    def __init__(self, gap: int = 6) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self.setContentsMargins(*_NONE)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> Any:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> Any:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(60, 28)

    def minimumSize(self) -> QSize:
        return self.sizeHint()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area.width()):
            item.setGeometry(place.translated(area.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        places, x, y = [], 0, 0
        for item in (item for item in self._items if not item.isEmpty()):
            size = item.sizeHint().boundedTo(QSize(width, 1000))
            if x and x + size.width() > width:
                x, y = 0, y + size.height() + self._gap
            places.append((item, QRect(QPoint(x, y), size)))
            x += size.width() + self._gap
        return places
