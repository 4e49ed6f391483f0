"""Small widgets that several parts of the window use."""

import html
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QBoxLayout, QFormLayout, QLabel, QPushButton, QWidget

Margins = tuple[int, int, int, int]  # left, top, right, bottom


def plain_label(text: str = "", *, muted: bool = False, bold: bool = False, scale: float = 1.0) -> QLabel:
    """A wrapping label whose text is never read as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    font = label.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would guess whether it is markup."""
    wrap = "pre-wrap" if max(map(len, text.split("\n"))) > 70 else "pre"
    return f"<p style='white-space: {wrap}'>{html.escape(text)}</p>" if text else ""


def plain_caption(text: str) -> str:
    """For a button, tab or menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def push_button(label: str, act: Callable[[], object] | None = None, tip: str = "") -> QPushButton:
    button = QPushButton(label)
    button.setToolTip(tip)
    button.setAutoDefault(True)  # so that Enter presses it, as Space does
    if act:
        button.clicked.connect(lambda: act())
    return button


class Form(QWidget):
    """Fields under one another. Labels have one width, so that forms line up."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self, verticalSpacing=4)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, text: str, field: QWidget, hint: str) -> None:
        label = QLabel(text, minimumWidth=12 * self.fontMetrics().averageCharWidth(), toolTip=hint)  # type: ignore[call-overload]
        label.setBuddy(field)
        field.setToolTip(hint)
        field.setAccessibleName(text)
        self.rows.addRow(label, field)


def one_shot_timer(parent: QObject, act: Callable[[], object], milliseconds: int = 0) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(act)
    return timer


def vertical(parent: QWidget | None = None, *, spacing: int, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parent, spacing, margins)


def horizontal(parent: QWidget | None = None, *, spacing: int, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parent, spacing, margins)


def _box(direction: QBoxLayout.Direction, parent: QWidget | None, spacing: int, margins: Margins) -> QBoxLayout:
    layout = QBoxLayout(direction, parent)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    return layout
