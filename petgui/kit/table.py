"""A table that sorts, marks the best, and pastes into a spreadsheet."""

import csv
import io
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QTableView

from petcore.files import spreadsheet_text
from petcore.report.cells import format_cell
from petgui.content.messages import TableColumn
from petgui.kit.controls import plain_tip
from petgui.kit.glossary import explain
from petgui.kit.theme import colour, font

_Role = Qt.ItemDataRole
_WIDEST = 360  # pixels; longer text wraps
_MOST_WRAPPED = 200  # rows
_MOST_COPIED = 20_000
_MOST_MEASURED = 60  # columns; the others keep the usual width
_MARK_HINTS = {"best": "The best.", "behind": "Clearly behind the best."}
_TEXT, _NUMBER = (
    Qt.AlignmentFlag.AlignVCenter | side for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.columns: list[TableColumn] = []
        self.order = np.arange(0)
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)
        self._roles = {  # looked up, since Qt asks for seven roles of every cell that it paints
            _Role.DisplayRole: lambda column, row: format_cell(column.cells[row]),
            _Role.TextAlignmentRole: lambda column, _: _NUMBER if _keys(column).dtype.kind in "fiu" else _TEXT,
            _Role.ToolTipRole: lambda column, row: _MARK_HINTS.get(column.marks.get(row)),
            _Role.FontRole: lambda column, row: font("strong") if column.marks.get(row) == "best" else None,
            _Role.BackgroundRole: lambda column, row: colour("tint") if column.marks.get(row) == "best" else None,
            _Role.ForegroundRole: lambda column, row: colour("muted" if column.marks.get(row) == "behind" else "text"),
        }

    def fill(self, columns: list[TableColumn]) -> None:
        self.beginResetModel()
        self.columns = columns
        self.order = self._sorted()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self.fill(self.columns)

    def _sorted(self) -> np.ndarray:
        column, order = self._sorting
        if not 0 <= column < len(self.columns):
            return np.arange(len(self.columns[0].cells) if self.columns else 0)
        keys = _keys(self.columns[column])
        if keys.dtype.kind not in "fiub":
            keys = np.unique([str(cell).casefold() for cell in keys], return_inverse=True)[1]
        sign = 1.0 if order == Qt.SortOrder.AscendingOrder else -1.0
        return np.argsort(sign * keys, kind="stable")  # undefined values come last either way

    def rowCount(self, parent: Any = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def data(self, index: Any, role: Any = _Role.DisplayRole) -> Any:
        answer = self._roles.get(role)
        return answer and answer(self.columns[index.column()], self.order[index.row()])

    def headerData(self, section: int, orientation: Qt.Orientation, role: Any = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _Role.DisplayRole:
            return _heading(column)
        if role == _Role.TextAlignmentRole:
            return self._roles[role](column, 0)
        return plain_tip(column.hint or explain(column.heading)) if role == _Role.ToolTipRole else None


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, sortingEnabled=True, tabKeyNavigation=False)  # type: ignore[call-arg]
        self.table = TableModel()
        self.setModel(self.table)
        self.verticalHeader().hide()
        self.horizontalHeader().setFont(font("label"))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.table.modelReset.connect(self._wrap)
        copy = QAction("Copy", self, shortcut=QKeySequence.StandardKey.Copy, triggered=self.copy)  # type: ignore[call-overload]
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.addAction(copy)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAccessibleName("Table")
        self._prose: list[int] = []

    def show_table(self, table: dict[str, TableColumn]) -> None:
        columns = list(table.values())
        if [column.heading for column in columns] != [column.heading for column in self.table.columns]:
            self.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
            self.table.fill([])  # or rows that were wrapped would keep their heights
        self._prose = []
        self.table.fill(columns)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        metrics = self.fontMetrics()  # Qt's own measuring asks the model for every role of every cell
        for place, column in enumerate(columns[:_MOST_MEASURED]):
            texts = [_longest(column), *_heading(column).split("\n")]
            width = int((1.1 if column.marks else 1.02) * max(map(metrics.horizontalAdvance, texts))) + 24
            self.setColumnWidth(place, width)
            if width > _WIDEST:
                self._prose.append(place)
        self._wrap()

    def _wrap(self) -> None:
        """Columns of long text share the room that the others leave."""
        if self._prose:
            others = sum(
                self.columnWidth(place) for place in range(self.table.columnCount()) if place not in self._prose
            )
            for place in self._prose:
                self.setColumnWidth(place, max((self.viewport().width() - others) // len(self._prose), _WIDEST // 2))
            if self.table.rowCount() <= _MOST_WRAPPED:
                self.resizeRowsToContents()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._wrap()

    def full_height(self) -> int:
        scrolls = self.horizontalHeader().length() > self.viewport().width()
        extra = self.horizontalScrollBar().sizeHint().height() * scrolls + 2 * self.frameWidth()
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + extra

    def copy(self) -> None:
        """The selected block, or else the whole table, with its headings and at full precision."""
        blocks = list(self.selectionModel().selection())  # type: ignore[call-overload]
        if len(blocks) == 1 and blocks[0].width() * blocks[0].height() == 1:
            blocks = []
        rows = sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})
        places = sorted({place for block in blocks for place in range(block.left(), block.right() + 1)})
        columns = [self.table.columns[place] for place in places] or self.table.columns
        order = self.table.order[rows] if rows else self.table.order
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        writer.writerow(spreadsheet_text(column.heading) for column in columns)
        writer.writerows(
            zip(*(map(_exact, column.cells[order[:_MOST_COPIED]].tolist()) for column in columns), strict=True)
        )
        if len(order) > _MOST_COPIED:
            writer.writerow([f"and {len(order) - _MOST_COPIED:,} more rows: export the table as CSV for all of them"])
        QApplication.clipboard().setText(text.getvalue())


def _keys(column: TableColumn) -> np.ndarray:
    return column.cells if column.numbers is None else column.numbers


def _exact(cell: object) -> object:
    if isinstance(cell, str):
        return spreadsheet_text(cell)
    return "" if cell != cell else cell


def _longest(column: TableColumn) -> str:
    return max(map(format_cell, column.cells[:60]), key=len, default="")


def _heading(column: TableColumn) -> str:
    """On two lines, where it would else widen its column."""
    heading = column.heading
    spaces = [place for place, letter in enumerate(heading) if letter == " " and place < len(heading) - 2]
    if len(heading) <= max(8, len(_longest(column))) or not spaces:
        return heading
    middle = min(spaces, key=lambda place: abs(place - len(heading) / 2))
    return f"{heading[:middle]}\n{heading[middle + 1 :]}"
