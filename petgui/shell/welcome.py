"""The start screen."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QPalette
from PySide6.QtWidgets import (
    QCommandLinkButton,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from petcore.report.words import PAPER
from petgui.common.widgets import plain_label, plain_tip, vertical
from petgui.state.recovery import unsaved_studies


class Welcome(QWidget):
    study_wanted = Signal(Path)

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.data = QCommandLinkButton(
            "Open my data", "Find the best model for a table with a yes/no outcome. You can also drop the file here."
        )
        self.check = QCommandLinkButton(
            "Check my predictions", "Validate probabilities that you already have, with no training."
        )
        self.open = QCommandLinkButton(
            "Open a study or a model", "Go on with earlier work, or score new rows with a saved model."
        )
        self.lesson = QCommandLinkButton(
            "Take the lesson", "Why a pruned tree gives poor probabilities, and what mends them."
        )
        self.paper = QCommandLinkButton(
            "Reproduce the paper", f"The study of {PAPER}: twelve learners on 18 data sets."
        )
        self.built_in = QCommandLinkButton("Try built-in data", "Pick data sets, learners and training sizes yourself.")
        self._heading, self.recent = plain_label("Recent studies and models", bold=True), QListWidget()
        self.recent.setSpacing(2)
        self.recent.setMaximumHeight(170)
        self.recent.setFrameShape(QFrame.Shape.NoFrame)
        self.recent.setAccessibleName("Recent studies and models")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: self.study_wanted.emit(item.data(Qt.ItemDataRole.UserRole)))

        question = "Whose probabilities can I trust with the data I have, and would more data help?"
        middle = QWidget(maximumWidth=880)
        column = vertical(middle, spacing=8)
        column.addStretch(2)
        column.addWidget(plain_label("PET Lab", bold=True, scale=2.4))
        column.addWidget(plain_label(question, muted=True, scale=1.15))
        column.addSpacing(14)
        grid = QGridLayout()
        for place, button in enumerate((self.data, self.check, self.open, self.lesson, self.paper, self.built_in)):
            grid.addWidget(button, place % 3, place // 3)
            grid.setColumnStretch(place // 3, 1)
            button.setIcon(QIcon())  # the style's arrow is black, even on a dark page
            button.setFixedHeight(round(4.8 * self.fontMetrics().height()))
        column.addLayout(grid)
        column.addSpacing(10)
        column.addWidget(self._heading)
        column.addWidget(self.recent)
        column.addStretch(3)
        QHBoxLayout(self).addWidget(middle)

    def show_recent(self, studies: list[Path]) -> None:
        self.recent.clear()
        for path, label in labelled(studies).items():
            item = QListWidgetItem(label, self.recent)
            item.setData(Qt.ItemDataRole.UserRole, path)
            item.setToolTip(plain_tip(str(path)))
            item.setForeground(self.palette().link())
        for widget in (self._heading, self.recent):
            widget.setVisible(bool(studies))


def labelled(studies: list[Path]) -> dict[Path, str]:
    unsaved = unsaved_studies()

    def label(path: Path) -> str:
        kind = "a model, " if path.suffix.lower() == ".petmodel" else ""
        return f"{path.stem} ({kind}{'not saved' if path in unsaved else f'in {path.parent.name}'})"

    return {path: label(path) for path in studies}
