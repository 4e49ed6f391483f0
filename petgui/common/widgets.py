"""Small widgets that several parts of the window use."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel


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
