"""The one legend of all views: point at a learner to highlight it, and untick it to hide it."""

from PySide6.QtCore import QEvent, QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QListWidgetItem

from petcore.learners.variants import find_variant
from petcore.report.chart import Box, Chart, Line, Style
from petgui.charts.pens import Pens

_ICON = QSize(30, 14)
_WIDEST = 200
_Entry = tuple[str, Style, str, Qt.CheckState | None]  # name, style, kind of mark, tick


class Legend(QListWidget):
    highlighted = Signal(str)
    hidden_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, wordWrap=True, iconSize=_ICON, spacing=1)  # type: ignore[call-arg]
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAccessibleName("Legend")
        self._entries: list[_Entry] = []
        self.addAction(QAction("Show Only This Learner", self, triggered=self._hide_others))  # type: ignore[call-overload]
        self.addAction(QAction("Show All Learners", self, triggered=lambda: self.hidden_changed.emit(frozenset())))  # type: ignore[call-overload]
        self.itemEntered.connect(self._highlight)
        self.currentItemChanged.connect(self._highlight)
        self.viewportEntered.connect(self._highlight)
        self.itemChanged.connect(self._on_tick)

    def show_entries(self, chart: Chart, learners: dict[str, Style], hidden: frozenset[str]) -> None:
        """`learners` can be ticked; the chart's other series are listed after them."""
        ticks = {name: Qt.CheckState.Unchecked if name in hidden else Qt.CheckState.Checked for name in learners}
        kinds = _kinds(chart)
        entries = [
            (name, style, "line" if name in learners else kinds.get(name, "line"), ticks.get(name))
            for name, style in (learners | chart.legend).items()
        ]
        if entries != self._entries:
            self._entries = entries
            self._fill()

    def _fill(self) -> None:
        pens = Pens(QApplication.palette(), self.devicePixelRatioF())
        self.blockSignals(True)
        while self.count() > len(self._entries):
            self.takeItem(self.count() - 1)
        for row, (name, style, kind, tick) in enumerate(self._entries):
            item = self.item(row) or QListWidgetItem(self)
            variant = find_variant(name)
            item.setText(name)
            item.setIcon(_icon(pens, style, kind, self.devicePixelRatioF()))
            # A tooltip would cover the chart.
            item.setStatusTip(f" {name}: {variant.spec.description}" if variant else f" {name}")
            item.setData(Qt.ItemDataRole.CheckStateRole, tick)
        self.blockSignals(False)
        words = [word for name, _, _, tick in self._entries for word in ([name] if tick is not None else name.split())]
        longest = max(map(self.fontMetrics().horizontalAdvance, words), default=0)
        self.setFixedWidth(min(max(longest, 90) + _ICON.width() + 42, _WIDEST))

    def _highlight(self, item: QListWidgetItem | None = None, *_: object) -> None:
        hidden = item and item.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Unchecked.value
        self.highlighted.emit(item.text() if item and not hidden else "")

    def _learners(self) -> list[QListWidgetItem]:
        return [self.item(row) for row, entry in enumerate(self._entries) if entry[3] is not None]

    def _on_tick(self, item: QListWidgetItem) -> None:
        self._entries[self.row(item)] = (*self._entries[self.row(item)][:3], item.checkState())
        unticked = (other.text() for other in self._learners() if other.checkState() == Qt.CheckState.Unchecked)
        self.hidden_changed.emit(frozenset(unticked))
        self._highlight(item)

    def _hide_others(self) -> None:
        if self.currentItem() in self._learners():
            others = (item.text() for item in self._learners() if item is not self.currentItem())
            self.hidden_changed.emit(frozenset(others))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._highlight()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._highlight()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._fill()


def _kinds(chart: Chart) -> dict[str, str]:
    """Each series as it is first drawn."""
    kinds: dict[str, str] = {}
    for mark in (mark for panel in chart.panels for mark in panel.marks):
        if isinstance(mark, Box):
            kinds.setdefault(mark.series, "box")
        elif isinstance(mark, Line):
            band = mark.low is not None and not (mark.style.width or mark.style.marker)
            kinds.setdefault(mark.series, "band" if band else "hollow" if mark.hollow else "line")
    return kinds


def _icon(pens: Pens, style: Style, kind: str, pixel_ratio: float) -> QIcon:
    pixmap = QPixmap(_ICON * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    width, middle = _ICON.width(), _ICON.height() / 2
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if kind in ("box", "band"):
            painter.fillRect(QRectF(4, 2, width - 8, 10), pens.colour(style, 0.9 if kind == "box" else 0.2))
        else:
            if style.width:
                painter.setPen(pens.line(style))
                painter.drawLine(QLineF(0, middle, width, middle))
            if style.marker:
                pens.stamp(painter, style, [width / 2], [middle], 1.1, kind == "hollow")
    return QIcon(pixmap)
