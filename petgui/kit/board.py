"""A table with bars, intervals, small pictures and badges in its cells."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QLineF, QModelIndex, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView, QToolTip

from petgui.content.messages import Board, Cell
from petgui.kit import painting
from petgui.kit.controls import plain_tip
from petgui.kit.glossary import explain
from petgui.kit.painting import LEFT, RIGHT, colour_of, fill, width_of, write
from petgui.kit.theme import colour, font

_Role = Qt.ItemDataRole
_INSET, _WIDEST, _MEASURED = 7, 260, 40  # pixels beside a cell; of a column; and the rows that set its width
_FILLS = {"accent": "tint", "warn": "warn_fill", "muted": "sunk"}


class _Model(QAbstractTableModel):
    board = Board((), [])

    def rowCount(self, parent: Any = None) -> int:
        return len(self.board.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.board.columns)

    def data(self, index: Any, role: Any = _Role.DisplayRole) -> Any:
        if role not in (_Role.AccessibleTextRole, _Role.ToolTipRole):
            return None
        cell = self.board.rows[index.row()][index.column()]
        return (
            cell.words if role == _Role.AccessibleTextRole else plain_tip(cell.tip or explain(cell.text) or cell.words)
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: Any = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        column = self.board.columns[section]
        if role == _Role.ToolTipRole:
            return plain_tip(explain(column.heading))
        return {_Role.DisplayRole: column.heading, _Role.TextAlignmentRole: RIGHT if column.right else LEFT}.get(role)


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        board = index.model().board
        area = QRectF(option.rect).adjusted(_INSET, 0, -_INSET, 0)
        _draw(painter, area, board.rows[index.row()][index.column()], board.columns[index.column()].right)


class BoardView(QTableView):
    """Rows share the height, between the least and the most that suit them."""

    picked = Signal(int, int)  # a row and a column, by a click or by Enter

    def __init__(self, name: str, heights: tuple[int, int] = (25, 36), *, most_unscrolled: int = 12) -> None:
        super().__init__(showGrid=False, tabKeyNavigation=False)  # type: ignore[call-arg]
        self._model, self._heights, self._most = _Model(self), heights, most_unscrolled
        self._widths: list[float] = []
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(self.sizePolicy().Policy.Ignored, self.sizePolicy().Policy.Ignored)
        self.verticalHeader().hide()
        self.horizontalHeader().setFont(font("label"))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(lambda index: self.picked.emit(index.row(), index.column()))

    @property
    def board(self) -> Board:
        return self._model.board

    def display(self, board: Board) -> None:
        self._widths = [
            max(
                max(width_of(line, "label") for line in column.heading.split("\n")),
                min(max((_width(cells[at]) for cells in board.rows[:_MEASURED]), default=0), _WIDEST),
            )
            + 2 * _INSET
            + 2
            for at, column in enumerate(board.columns)
        ]
        if (len(board.rows), board.columns) == (len(self.board.rows), self.board.columns):
            self._model.board = board  # no reset, so that the place and the selection stay
        else:
            self._model.beginResetModel()
            self._model.board = board
            self._model.endResetModel()
        has_header = any(column.heading for column in board.columns)
        self.horizontalHeader().setVisible(has_header)
        above = self.horizontalHeader().sizeHint().height() if has_header else 0
        self.setMinimumHeight(above + self._heights[0] * min(len(board.rows), self._most) + 2)
        self._fit()
        self.viewport().update()

    def _fit(self) -> None:
        spare, stretches = self.viewport().width() - sum(self._widths), [each.stretch for each in self.board.columns]
        # Room that is lacking is taken from the widest columns, which are cut to one width.
        ordered = sorted(self._widths, reverse=True)
        most = max(((sum(ordered[:n]) + spare) / n for n in range(1, len(ordered) + 1)), default=0)
        for at, (width, share) in enumerate(zip(self._widths, stretches, strict=True)):
            self.setColumnWidth(
                at, int(width + spare * share / (sum(stretches) or 1) if spare > 0 else min(width, most))
            )
        above = 0 if self.horizontalHeader().isHidden() else self.horizontalHeader().sizeHint().height()
        even = (self.height() - above - 2) // max(len(self.board.rows), 1)
        self.verticalHeader().setDefaultSectionSize(min(max(even, self._heights[0]), self._heights[1]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, first = self.verticalHeader().defaultSectionSize(), max(self.rowAt(0), 0)
        with QPainter(self.viewport()) as painter:
            for at in range(first, min(len(self.board.rows), first + self.height() // size + 2)):
                area = QRectF(0, self.rowViewportPosition(at), self.viewport().width(), size)
                if tone := ("accent" if self.selectionModel().isRowSelected(at) else self.board.lit.get(at)):
                    fill(painter, area.adjusted(0, 1, 0, -1), colour(_FILLS[tone]), 6)
                elif at and not self.horizontalHeader().isHidden():
                    painter.fillRect(QRectF(0, area.top(), area.width(), 1), colour("line"))
            if self.hasFocus() and self.currentIndex().isValid():
                painter.setPen(QPen(colour("text"), 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1), 6, 6)
        super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentIndex().isValid():
            self.picked.emit(self.currentIndex().row(), self.currentIndex().column())
            return
        super().keyPressEvent(event)
        if (index := self.currentIndex()).isValid():
            tip = self.board.rows[index.row()][index.column()].tip or explain(
                self.board.columns[index.column()].heading
            )
            QToolTip.showText(self.corner_of(index), plain_tip(tip), self)

    def corner_of(self, index: QModelIndex) -> Any:
        return self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())


def _width(cell: Cell) -> float:
    parts = [
        max(width_of(cell.text, "strong" if cell.bold else "body"), width_of(cell.below, "note")),
        width_of(cell.note, "note") + 9 if cell.note else 0,
        20 if cell.marker or cell.icon else 0,
        38 if cell.opens_menu else 0,
        painting.badge_width(cell.badge) if cell.badge else 0,
        90 if cell.heights or cell.curve or cell.spans else 0 if cell.bar is None else 44,
    ]
    return sum(parts)


def _draw(painter: QPainter, area: QRectF, cell: Cell, right: bool) -> None:
    middle = area.center().y()
    if cell.opens_menu:
        box = QRectF(area.left(), middle - 13, area.width(), 26)
        fill(painter, box, colour("warn_edge" if cell.tone == "warn" else _FILLS.get(cell.tone, "line")), 6)
        if cell.tone not in ("accent", "muted"):
            fill(painter, box.adjusted(1, 1, -1, -1), colour("card"), 5)
        painting.draw_icon(painter, box.right() - 19, middle, "caret-down-bold", "muted", 11)
        area = area.adjusted(8, 0, -20, 0)
    if cell.marker:
        painting.stamp(painter, cell.marker, [(area.left() + 5, middle)])
    if cell.icon:
        painting.draw_icon(painter, area.left(), middle, cell.icon, cell.tone.replace("text", "muted"))
    area = area.adjusted(20 if cell.marker or cell.icon else 0, 0, 0, 0)
    role = "strong" if cell.bold else "label" if cell.opens_menu else "body"
    if cell.below:
        half = 34 if area.height() > 55 and width_of(cell.below, "note") > area.width() else 17
        write(painter, QRectF(area.left(), middle - (half + 17) / 2, area.width(), 18), cell.text, role, cell.tone)
        write(painter, QRectF(area.left(), middle - half / 2 + 9, area.width(), half), cell.below, "note", "muted")
    elif cell.text:
        taken = write(painter, area, cell.text, role, cell.tone, RIGHT if right else LEFT) + 9
        area = area.adjusted(0, 0, -40, 0) if right else area.adjusted(taken, 0, 0, 0)
    if cell.note:
        write(painter, QRectF(area.left(), middle - 9, area.width(), 18), cell.note, "note", "muted")
    if cell.badge:
        painting.draw_badge(painter, area.left(), middle, cell.badge)
    if cell.bar is not None:
        thick, look = (4, ("soft", "line")) if cell.text else (8, ("accent" if cell.bold else "accent_line", ""))
        painting.draw_bar(painter, QRectF(area.left(), middle - thick / 2, area.width(), thick), cell.bar, *look)
    if cell.heights:
        shade = {"text": "accent_line", "muted": "edge", "warn": "warn_edge"}.get(cell.tone, cell.tone)
        draw_heights(painter, QRectF(area.left(), middle - 11, area.width(), 22), cell.heights, shade)
    if cell.curve:
        _draw_curve(painter, QRectF(area.left(), middle - 15, min(area.width(), 140), 30), cell.curve)
    if cell.spans or cell.reference is not None:
        _draw_spans(painter, area, cell)


def draw_heights(painter: QPainter, area: QRectF, heights: tuple[float, ...], tone: str) -> None:
    """Bars from the area's bottom; or, for negative heights, hanging from its top."""
    step = min(area.width() / len(heights), 28)
    for place, share in enumerate(heights):
        tall = max(abs(share) * area.height(), 1.5 if share else 0)
        top = area.top() if share < 0 else area.bottom() - tall
        fill(painter, QRectF(area.left() + place * step, top, step * 0.8, tall), colour(tone), 1.5)


def _draw_curve(painter: QPainter, area: QRectF, heights: tuple[float, ...]) -> None:
    step = area.width() / max(len(heights) - 1, 1)
    points = [QPointF(area.left() + at * step, area.bottom() - 5 - share * 23) for at, share in enumerate(heights)]
    fill(painter, QRectF(points[-1].x() - 3, points[-1].y() - 3, 6, 6), colour("accent"), 3)
    painter.setBrush(colour("accent", 0.1))
    painter.drawPolygon(QPolygonF([area.bottomLeft(), *points, QPointF(points[-1].x(), area.bottom())]))
    painter.setPen(QPen(colour("accent"), 1.5))
    painter.drawPolyline(QPolygonF(points))


def _draw_spans(painter: QPainter, area: QRectF, cell: Cell) -> None:
    def x(share: float) -> float:
        return area.left() + 6 + share * (area.width() - 12)

    if cell.reference is not None:
        painter.setPen(QPen(colour("edge"), 1))
        painter.drawLine(QLineF(x(cell.reference), area.top(), x(cell.reference), area.bottom()))
    for place, (value, low, high, style) in enumerate(cell.spans):
        y = area.center().y() + 10 * (place - (len(cell.spans) - 1) / 2)
        if high > low:
            fill(painter, QRectF(x(low), y - 2, x(high) - x(low), 4), colour_of(style, 0.42), 2)
        painting.stamp(painter, style, [(x(value), y)], 1.1 if cell.spans[1:] else 1.3)
