"""The list of a table's columns, in which the role and kind of any number of them can be changed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from petcore.importing.facts import ColumnFacts
from petgui.common.widgets import plain_label, plain_tip
from petgui.importing.preview import TOP, CompactTable, Index, emphasis

_ROLES = {"feature": "Feature", "ignored": "Set aside", "target": "Outcome", "group": "Group"}
_ROLE_ITEMS = {
    "feature": "&Feature to learn from",
    "ignored": "&Set aside",
    "target": "&Outcome",
    "group": "&Group, whose rows stay on one side of every split",
}
_KIND_ITEMS = {"numeric": "&Numeric", "nominal": "Nominal (&categories)", "date": "&Date"}
_HEADINGS = ("Column", "Label", "Use as", "Read as", "Missing", "Values")
_LABEL, _KIND = _HEADINGS.index("Label"), _HEADINGS.index("Read as")


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: Sequence[ColumnFacts] = ()

    def show(self, columns: Sequence[ColumnFacts]) -> None:
        if columns and [column.name for column in columns] == [column.name for column in self.columns]:
            self.columns = columns  # no reset, so that the selection stays
            self.dataChanged.emit(self.index(0, 0), self.index(len(columns) - 1, len(_HEADINGS) - 1))
        else:
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return _HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            missing = f"{column.missing:,}" if column.missing else ""
            texts = (column.name, column.label, _ROLES[column.use], column.kind.capitalize(), missing, column.summary)
            return texts[index.column()] if role == Qt.ItemDataRole.DisplayRole else plain_tip(texts[index.column()])
        return emphasis(column, role)


class ColumnList(QWidget):
    role_chosen = Signal(list, str)  # column names, role
    kind_chosen = Signal(list, str)
    pointed_at = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._columns: Sequence[ColumnFacts] = ()
        self._model = _Model(self)
        self.search = QLineEdit(placeholderText="Find columns", clearButtonEnabled=True)
        self.search.setMaximumWidth(200)
        self.search.setAccessibleName("Find columns")
        self._hint = plain_label(muted=True)
        self.role_button = self._menu_button("Use &as", _ROLE_ITEMS, self._choose_role)
        self.kind_button = self._menu_button("&Read as", _KIND_ITEMS, self._choose_kind)
        self.view = CompactTable("Columns")
        self.view.setModel(self._model)
        self.view.setSelectionBehavior(self.view.SelectionBehavior.SelectRows)
        self.view.setShowGrid(False)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._context_menu = QMenu(self)
        for title, button in (("Use as", self.role_button), ("Read as", self.kind_button)):
            self._context_menu.addSection(title)
            self._context_menu.addActions(button.menu().actions())

        tools = QHBoxLayout()
        tools.addWidget(self.search)
        tools.addWidget(self._hint, 1)
        tools.addWidget(self.role_button)
        tools.addWidget(self.kind_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(tools)
        layout.addWidget(self.view)

        self.search.textChanged.connect(self._filter)
        self.view.selectionModel().selectionChanged.connect(self._on_selection)
        self.view.customContextMenuRequested.connect(partial(self._pop_up, self._context_menu))
        self.view.doubleClicked.connect(self._on_double_click)
        self._on_selection()

    def show_columns(self, columns: Sequence[ColumnFacts]) -> None:
        if [column.name for column in columns] != [column.name for column in self._columns]:
            has_labels = any(column.label for column in columns)
            self.view.setColumnHidden(_LABEL, not has_labels)
            for section, letters in enumerate((16 if has_labels else 26, 30, 11, 11, 9)):
                self.view.setColumnWidth(section, letters * self.fontMetrics().horizontalAdvance("x"))
        self._columns = columns
        self._filter()

    def _menu_button(self, caption: str, items: dict[str, str], choose: Callable[[str], None]) -> QPushButton:
        button = QPushButton(caption, autoDefault=False)
        menu = QMenu(button)
        for key, text in items.items():
            action = menu.addAction(text)
            action.setData(key)
            action.triggered.connect(partial(choose, key))
        button.setMenu(menu)
        return button

    def _choose_role(self, role: str) -> None:
        self.role_chosen.emit(self._selected(), role)

    def _choose_kind(self, kind: str) -> None:
        self.kind_chosen.emit(self._selected(), kind)

    def _selected(self) -> list[str]:
        spans = self.view.selectionModel().selection()  # listing every selected cell would be slow
        rows = {row for at in range(spans.count()) for row in range(spans.at(at).top(), spans.at(at).bottom() + 1)}
        return [self._model.columns[row].name for row in sorted(rows)]

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        self._model.show([column for column in self._columns if wanted in f"{column.name} {column.label}".casefold()])
        self._on_selection()

    def _on_selection(self) -> None:
        names = self._selected()
        self.role_button.setEnabled(bool(names))
        self.kind_button.setEnabled(bool(names))
        for action in self.role_button.menu().actions():
            action.setEnabled(len(names) == 1 or action.data() in ("feature", "ignored"))
        if names:
            self._hint.setText(f"{len(names):,} of {len(self._columns):,} selected")
            self.pointed_at.emit(names[0])
        elif self._model.columns:
            self._hint.setText("Select columns to change them.")
        else:
            self._hint.setText("No name or label contains that." if self._columns else "")

    def _on_double_click(self, index: QModelIndex) -> None:
        button = self.kind_button if index.column() == _KIND else self.role_button
        self._pop_up(button.menu(), self.view.visualRect(index).bottomLeft())

    def _pop_up(self, menu: QMenu, point: QPoint) -> None:
        if self._selected():
            menu.popup(self.view.viewport().mapToGlobal(point))
