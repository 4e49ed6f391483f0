"""A table's first rows, as they were typed."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from petcore.importing.facts import ColumnFacts
from petgui.common.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()


class CompactTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)


def emphasis(column: ColumnFacts, role: int) -> Any:
    """The font or colour that shows a column's role: faint if set aside, bold for the outcome and the group."""
    if role == Qt.ItemDataRole.ForegroundRole and column.use == "ignored":
        return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
    if role == Qt.ItemDataRole.FontRole and column.use != "feature":
        font = QFont()
        font.setItalic(column.use == "ignored")
        font.setBold(column.use != "ignored")
        return font
    return None


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: Sequence[ColumnFacts] = ()
        self.cells: Sequence[Sequence[str]] = ()
        self.lines: Sequence[int] = ()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.lines[section]) if role == Qt.ItemDataRole.DisplayRole else None
        column = self.columns[section]
        return self._shown((role == Qt.ItemDataRole.ToolTipRole and column.label) or column.name, section, role)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self._shown(self.cells[index.column()][index.row()], index.column(), role)

    def _shown(self, text: str, column: int, role: int) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        return plain_tip(text) if role == Qt.ItemDataRole.ToolTipRole else emphasis(self.columns[column], role)


class Preview(CompactTable):
    def __init__(self) -> None:
        super().__init__("First rows")
        self._model = _Model(self)
        self.setModel(self._model)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionMode(self.SelectionMode.SingleSelection)

    def show_rows(self, columns: Sequence[ColumnFacts], cells: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        """`cells` holds the first cells of each column, and `lines` their places in the file."""
        self._model.beginResetModel()
        self._model.columns, self._model.cells, self._model.lines = columns, cells, lines
        self._model.endResetModel()
        letter = self.fontMetrics().horizontalAdvance("0")
        for position, (column, texts) in enumerate(zip(columns[:200], cells, strict=False)):
            self.setColumnWidth(position, letter * min(26, 3 + max(map(len, (column.name, *texts[:20])))))

    def scroll_to(self, name: str) -> None:
        names = [column.name for column in self._model.columns]
        if name in names:
            self.scrollTo(self._model.index(max(0, self.rowAt(0)), names.index(name)))
