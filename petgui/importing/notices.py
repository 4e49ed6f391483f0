"""What the reader has to say about a table, each with its fixes as buttons."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from petcore.importing.notices import Notice
from petgui.common.widgets import plain_caption, plain_label, plain_tip

_LOOKS = {  # heading, colour of the edge
    "fault": ("Cannot be used yet", "palette(bright-text)"),
    "question": ("Your choice is needed", "palette(highlight)"),
    "warning": ("Warning", "#d9930d"),
    "finding": ("Done for you", "palette(mid)"),
    "note": ("", "palette(mid)"),
}
_BUTTONS_ACROSS, _BUTTON_TEXT_WIDTH = 2, 150


class NoticeList(QScrollArea):
    changed = Signal(object)  # for `Choices.changed`

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Warnings and notes")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.notices: Sequence[Notice] = ()

    def show_notices(self, notices: Sequence[Notice] | None) -> None:
        """None stands for a table that has not been read."""
        self.notices = notices or ()
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        for notice in self.notices:
            layout.addWidget(self._card(notice))
        if notices is not None and not notices:
            layout.addWidget(plain_label("No warnings: the table was read as it stands.", muted=True))
        layout.addStretch()
        if old := self.takeWidget():
            old.deleteLater()  # one of its buttons may still be in its click
        self.setWidget(page)
        previous: QWidget = self
        for button in page.findChildren(QPushButton):
            QWidget.setTabOrder(previous, button)
            previous = button

    def _card(self, notice: Notice) -> QFrame:
        heading, colour = _LOOKS[notice.level]
        card = QFrame()
        card.setObjectName("card")
        card.setStyleSheet(f"#card {{ background: palette(base); border-left: 4px solid {colour}; }}")
        layout = QVBoxLayout(card)
        layout.setContentsMargins(10, 7, 8, 8)
        layout.setSpacing(4)
        if heading:
            layout.addWidget(plain_label(heading, bold=True))
        text = plain_label(notice.sentence)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(1)  # or one long word would widen every card
        layout.addWidget(text)
        buttons = QGridLayout()
        buttons.setColumnStretch(_BUTTONS_ACROSS, 1)
        for place, fix in enumerate(notice.fixes):
            caption = self.fontMetrics().elidedText(fix.label, Qt.TextElideMode.ElideRight, _BUTTON_TEXT_WIDTH)
            button = QPushButton(plain_caption(caption))
            button.setToolTip(plain_tip("" if caption == fix.label else fix.label))
            button.clicked.connect(partial(self._on_fix, fix.changes))
            buttons.addWidget(button, *divmod(place, _BUTTONS_ACROSS))
        layout.addLayout(buttons)
        return card

    def _on_fix(self, changes: dict[str, object]) -> None:
        self.changed.emit(changes)
