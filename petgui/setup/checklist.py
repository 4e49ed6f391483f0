"""A list of things to tick, in groups, each with a line that explains it."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from petgui.common.widgets import one_shot_timer, plain_tip

_LINE = Qt.ItemDataRole.UserRole
_INDENT, _BOX = 13, 26  # pixels


class Row(NamedTuple):
    group: str
    name: str
    line: str
    hint: str = ""


class Checklist(QTreeWidget):
    changed = Signal()  # by the user

    def __init__(self, name: str) -> None:
        super().__init__(headerHidden=True, expandsOnDoubleClick=False, indentation=_INDENT)  # type: ignore[call-arg]
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(_TwoLines(self))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        settle = one_shot_timer(self, self.changed.emit)  # ticking a group changes many rows
        self.itemChanged.connect(lambda: settle.start(0))

    def fill(self, rows: list[Row], ticked: Collection[str]) -> None:
        """A group with nothing ticked is folded."""
        scrolled, groups = self.verticalScrollBar().value(), {}
        self.blockSignals(True)
        self.clear()
        for row in rows:
            if row.group not in groups:
                group = groups[row.group] = QTreeWidgetItem(self, [row.group])
                group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
                group.setCheckState(0, Qt.CheckState.Unchecked)
            item = QTreeWidgetItem(groups[row.group], [row.name])
            item.setData(0, _LINE, row.line)
            item.setToolTip(0, plain_tip(row.hint))
            item.setCheckState(0, Qt.CheckState.Checked if row.name in ticked else Qt.CheckState.Unchecked)
        for group in groups.values():
            group.setExpanded(group.checkState(0) != Qt.CheckState.Unchecked)
        self.blockSignals(False)
        self.verticalScrollBar().setValue(scrolled)

    def rows(self) -> Iterator[QTreeWidgetItem]:
        for group in filter(None, map(self.topLevelItem, range(self.topLevelItemCount()))):
            yield from filter(None, map(group.child, range(group.childCount())))

    def ticked(self) -> tuple[str, ...]:
        return tuple(item.text(0) for item in self.rows() if item.checkState(0) == Qt.CheckState.Checked)

    def reveal(self, name: str) -> None:
        for item in self.rows():
            if item.text(0) == name:
                self.setCurrentItem(item)

    def untick_all(self) -> None:
        for item in self.rows():
            item.setCheckState(0, Qt.CheckState.Unchecked)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()  # the lines wrap anew


class _TwoLines(QStyledItemDelegate):
    def __init__(self, view: Checklist) -> None:
        super().__init__(view)
        self._view = view

    def _small(self) -> QFont:
        font = self._view.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        return font

    def sizeHint(self, option: Any, index: Any) -> QSize:
        height, line = self._view.fontMetrics().height(), index.data(_LINE)
        if line is None:
            return QSize(0, height + 10)
        room = QRect(0, 0, self._view.viewport().width() - 2 * _INDENT - _BOX - 2, 1000)
        wrapped = QFontMetrics(self._small()).boundingRect(room, Qt.TextFlag.TextWordWrap, line)
        return QSize(0, height + min(wrapped.height(), 3 * height) + 5)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        box: Any = QStyleOptionViewItem(option)
        self.initStyleOption(box, index)
        name, box.text, line = box.text, "", index.data(_LINE)
        self._view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, box, painter, self._view)
        room, font = option.rect.adjusted(_BOX, 2 if line is not None else 5, -2, 0), self._view.font()
        font.setBold(line is None)
        painter.save()
        painter.setFont(font)
        painter.setPen(option.palette.text().color())
        painter.drawText(room, 0, QFontMetrics(font).elidedText(name, Qt.TextElideMode.ElideMiddle, room.width()))
        painter.setFont(self._small())
        painter.setPen(option.palette.placeholderText().color())
        painter.drawText(room.adjusted(0, QFontMetrics(font).height(), 0, 0), Qt.TextFlag.TextWordWrap, line or "")
        painter.restore()

    def editorEvent(self, event: Any, model: Any, option: Any, index: Any) -> bool:
        """A click anywhere on a row ticks it, as it does on a check box's label. One on a group's name unfolds it."""
        if event.type() == event.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton:
            if index.data(_LINE) is None and event.position().x() > option.rect.left() + _BOX:
                self._view.setExpanded(index, not self._view.isExpanded(index))
                return True
            ticked = index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked.value
            state = Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked
            return model.setData(index, state.value, Qt.ItemDataRole.CheckStateRole)
        return super().editorEvent(event, model, option, index)
