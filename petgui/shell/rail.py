"""The dark rail at the left: the steps, help and the settings."""

from collections.abc import Collection
from importlib.resources import files

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from petgui.kit.layouts import column, row
from petgui.kit.parts import Picture
from petgui.kit.theme import font, icon

STOPS = {  # label, icon, tooltip
    "Home": ("Home", "house", "Start something, or go back to earlier work."),
    "Data": ("1 Data", "table", "Choose the data, the learners and how to test."),
    "Compare": ("2 Compare", "chart-line", "Which model is best, and would more rows help?"),
    "Validate": ("3 Validate", "shield-check", "The measures and figures that reviewers ask for."),
    "Use": ("4 Use", "package", "See why the model says what it says, score new rows, and hand it over."),
    "Paper": ("Paper", "book-open", "The figures and claims of Zhang, Xu, Peng and Buckles (2005)."),
    "Lesson": ("Lesson", "graduation-cap", "Why a pruned tree gives poor probabilities."),
}
_ASIDES = ("Paper", "Lesson")  # shown only for the studies that they are about


class _Stop(QToolButton):
    def __init__(self, label: str, picture: str, tip: str = "") -> None:
        super().__init__(text=label, toolTip=tip, iconSize=QSize(20, 20))  # type: ignore[call-arg]
        self._picture = picture
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(font("rail"))
        self.setFixedSize(76, 56)
        self.light(False)

    def light(self, on: bool) -> None:
        self.setChecked(on)
        self.setIcon(
            icon(f"{self._picture}-fill", "rail_accent") if on else icon(self._picture, "rail_text", "rail_off")
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.menu():
                self.showMenu()
            else:
                self.click()
        else:
            super().keyPressEvent(event)


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self, help_menu: QMenu, settings: QMenu) -> None:
        super().__init__(objectName="rail")  # type: ignore[call-arg]
        self.stops = {name: _Stop(*about) for name, about in STOPS.items()}
        for name, stop in self.stops.items():
            stop.setCheckable(True)
            stop.clicked.connect(lambda _, name=name: self.chosen.emit(name))
        menus = _Stop("Help", "question"), _Stop("Settings", "gear")
        for button, menu in zip(menus, (help_menu, settings), strict=True):
            button.setMenu(menu)
        logo = QIcon(str(files("pet_resources") / "icon.svg"))
        mark = row(Picture(lambda painter, area: logo.paint(painter, area.toRect()), 34, 34), margins=(0, 0, 0, 14))
        self.setLayout(column(mark, *self.stops.values(), ..., *menus, gap=4, margins=(4, 11, 4, 6)))

    def display(self, current: str, allowed: Collection[str]) -> None:
        for name, stop in self.stops.items():
            stop.light(name == current)
            stop.setEnabled(name in allowed)
            stop.setVisible(name in allowed or name not in _ASIDES)
