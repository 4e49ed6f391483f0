"""The light and dark looks."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
_COLOURS = {  # light, dark
    (_Role.Window,): ("#f3f4f6", "#24272c"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1a1c20"),
    (_Role.AlternateBase,): ("#f6f7f9", "#212429"),
    (_Role.Button,): ("#fbfbfc", "#33373e"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#22272e", "#dfe3e8"),
    (_Role.PlaceholderText,): ("#5f6772", "#9aa2ad"),
    (_Role.Highlight, _Role.Accent): ("#1f6fc5", "#3577c2"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1a62b0", "#7db7f5"),
    (_Role.BrightText,): ("#b3261e", "#ff9b92"),  # errors and warnings
    (_Role.Mid,): ("#d3d7dd", "#444a53"),
    (_Role.Midlight,): ("#e9ebef", "#2d3138"),
}
_STYLE = """
QPushButton[primary="true"] {
    background: palette(highlight); color: palette(highlighted-text);
    border: 2px solid palette(highlight); border-radius: 4px; padding: 5px 16px; font-weight: bold;
}
QPushButton[primary="true"]:focus, QPushButton[primary="true"]:hover { border-color: palette(text); }
QPushButton[primary="true"]:disabled {
    background: palette(mid); border-color: palette(mid); color: palette(placeholder-text);
}
QTabBar#steps::tab { padding: 7px 14px; border: none; border-bottom: 3px solid transparent; font-weight: bold; }
QTabBar#steps::tab:!selected { color: palette(placeholder-text); }
QTabBar#steps::tab:disabled { color: #8a9099; font-weight: normal; }
QToolButton#more::menu-indicator { image: none; }
QFrame#head { border-bottom: 1px solid palette(mid); }
QTabBar#steps::tab:selected { border-bottom-color: palette(highlight); }
QTabBar#topics::tab { padding: 2px 10px; margin-right: 3px; border: 1px solid transparent; border-radius: 9px; }
QTabBar#topics::tab:selected { background: palette(base); border-color: palette(highlight); }
QTabBar#steps::tab:hover, QTabBar#topics::tab:hover:!selected { background: palette(midlight); }
QTabBar#steps::tab:selected:focus, QTabBar#topics::tab:selected:focus { background: palette(mid); }
QCommandLinkButton { border: 1px solid palette(mid); border-radius: 6px; background: palette(window); }
QCommandLinkButton:hover, QCommandLinkButton:focus { border: 2px solid palette(highlight); }
QWidget#paper { background: palette(base); }
QTableView#results { gridline-color: palette(midlight); border: 1px solid palette(mid); }
QTableView#results QHeaderView { background: palette(window); }
QTableView#results QHeaderView::section {
    background: palette(window); padding: 3px 4px; border: none; border-bottom: 1px solid palette(mid);
}
QAbstractItemView::indicator:unchecked, QCheckBox::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid palette(placeholder-text); background: palette(base);
}
QWidget#paper > QLineEdit { border: 1px solid palette(mid); border-radius: 2px; padding: 1px; }
QPlainTextEdit#warnings { color: palette(bright-text); }
QFrame#banner { background: palette(midlight); border-left: 4px solid palette(highlight); }
"""


def apply_theme(app: QApplication, theme: str) -> None:
    dark = theme == "dark" or (theme == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    palette = QPalette(QColor(_COLOURS[_Role.Button,][dark]), QColor(_COLOURS[_Role.Window,][dark]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a9099"))
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(_STYLE)


def is_dark(palette: QPalette) -> bool:
    return palette.color(_Role.Base).lightness() < 128
