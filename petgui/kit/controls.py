"""Text, buttons, chips and pickers. Users' text is never read as markup, and all of them take the keyboard."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLabel,
    QLineEdit,
    QListView,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from petgui.content.messages import Option
from petgui.kit.glossary import explain
from petgui.kit.layouts import Flow, clear, row
from petgui.kit.painting import draw_icon, marker_icon, stamp, width_of, write
from petgui.kit.theme import font, icon

Act = Callable[[], object]
_BUTTONS = {  # height, font, the icon's tone
    "": (32, "medium", "soft"),
    "primary": (34, "strong", "on_accent"),
    "tonal": (34, "strong", "accent"),
    "quiet": (28, "medium", "soft"),
    "link": (28, "medium", "accent"),
    "chip": (28, "label", "soft"),
    "segment": (24, "label", "soft"),
    "tab": (32, "medium", "soft"),
}


def plain_tip(words: str) -> str:
    """A tooltip that shows the words as they are. Qt would guess whether they are markup."""
    wrap = "pre-wrap" if max(map(len, words.split("\n"))) > 60 else "pre"
    return f"<p style='white-space: {wrap}'>{html.escape(words)}</p>" if words else ""


def one_shot_timer(parent: QObject, act: Act, milliseconds: int = 0) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(act)
    return timer


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Change a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


def text(words: str = "", role: str = "body", tone: str = "", *, wraps: bool = False) -> QLabel:
    label = QLabel(words, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setFont(font(role))
    label.setProperty("tone", tone)
    label.setMinimumWidth(1 if wraps else 0)  # or one long word would widen the page
    return label


def term(words: str, role: str = "label", tone: str = "muted", hint: str = "") -> QLabel:
    """A label that explains itself when it is pointed at or has the focus."""
    label = text(words, role, tone)
    if hint := hint or explain(words):
        label.setToolTip(plain_tip(hint))
        label.setAccessibleDescription(hint)
        label.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return label


class Line(QLabel):
    """One line that gives way where there is no room. Its tooltip has all of it."""

    def __init__(self, words: str = "", role: str = "note", tone: str = "muted") -> None:
        super().__init__(words, textFormat=Qt.TextFormat.PlainText)
        self._role, self.tone = role, tone
        self.setFont(font(role))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, words: str) -> None:
        super().setText(words)
        self.setToolTip(plain_tip(words))

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            write(painter, QRectF(0, self.height() / 2 - 10, self.width(), 20), self.text(), self._role, self.tone)


class Button(QPushButton):
    def __init__(self, label: str, act: Act | None = None, kind: str = "", picture: str = "", tip: str = "") -> None:
        """`picture` is an icon's name. Without a label, the tip names the button."""
        super().__init__(autoDefault=True)  # so that Enter presses it, as Space does
        self._kind = kind
        self.setProperty("kind", kind)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(plain_tip(tip))
        self.setAccessibleName("" if label else tip)
        if kind in _BUTTONS:
            self.setFixedHeight(_BUTTONS[kind][0])
            self.setFont(font(_BUTTONS[kind][1]))
            self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.relabel(label, picture)
        if act:
            self.clicked.connect(lambda: act())

    def relabel(self, label: str, picture: str = "") -> None:
        self.setText(label.replace("&", "&&"))
        if picture:
            self.setIcon(icon(picture, _BUTTONS[self._kind][2]))
            self.setIconSize(QSize(20 if label else 16, 16))
            follows = picture.startswith(("arrow-right", "caret-down", "x-"))
            self.setLayoutDirection(Qt.LayoutDirection.RightToLeft if follows else Qt.LayoutDirection.LeftToRight)

    def wide(self) -> "Button":
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        return self


def toggle(label: str, on: bool = False, tip: str = "") -> Button:
    chip = Button(label, kind="chip", tip=tip)
    chip.setCheckable(True)
    chip.toggled.connect(lambda on: chip.relabel(label, "check-square-fill" if on else "square"))
    chip.relabel(label, "square")
    chip.setChecked(on)
    return chip


class _Options(QFrame):
    """A button for each option. They are made anew only when the options' labels change, so the focus stays."""

    chosen = Signal(object)

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.buttons: dict[Any, Button] = {}
        self._kind, self._labels = kind, list[str]()

    def _show(self, options: Sequence[Option], checked: Sequence[Any], picture: str = "") -> None:
        layout = self.layout()
        assert layout is not None
        if [option.label for option in options] != self._labels:
            clear(layout)
            self._labels, self.buttons = [option.label for option in options], {}
            for value, label, hint, _ in options:
                self.buttons[value] = button = Button(label, partial(self._choose, value), self._kind, picture, hint)
                button.setCheckable(True)
                layout.addWidget(button.wide())
                button.show()  # now, or the row would be empty for a moment
        for value, button in self.buttons.items():
            button.setChecked(value in checked)

    def _choose(self, value: Any) -> None:
        self.chosen.emit(value)


class Segments(_Options):
    """One of a few choices, side by side. With the kind "tab" they are a page's tabs."""

    def __init__(self, options: Sequence[Option] = (), kind: str = "segment") -> None:
        super().__init__(kind)
        self._options = options
        self.setProperty("kind", kind)
        self.setLayout(row(gap=18) if kind == "tab" else row(gap=0, margins=(2, 2, 2, 2)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.display(options[0].value if options else None, options)

    def display(self, value: Any, options: Sequence[Option] | None = None) -> None:
        self.value, self._options = value, self._options if options is None else options
        self._show(self._options, [value])

    def _choose(self, value: Any) -> None:
        self.display(value)
        super()._choose(value)


class Chips(_Options):
    """Any number of choices. A click says which one the user wants switched; `display` shows the result."""

    def __init__(self, *, removable: bool = False) -> None:
        super().__init__("chip")
        self._picture = "x-bold" if removable else ""
        self.setLayout(Flow())

    def display(self, options: Sequence[Option], checked: Sequence[Any], *after: Callable[[], QWidget]) -> None:
        """`after` make what follows the last chip."""
        self._show(options, checked, self._picture)
        layout: Any = self.layout()
        for make in after if layout.count() == len(options) else ():
            layout.addWidget(make())
        for option in options if not self._picture else ():
            self.buttons[option.value].setIconSize(QSize(13, 13) if option.style else QSize(0, 0))
            if option.style:
                self.buttons[option.value].setIcon(marker_icon(option.style))


class Picker(QComboBox):
    """One of many choices. Its name stands inside it, if it has a `prefix`."""

    chosen = Signal(object)

    def __init__(
        self, name: str, options: Sequence[Option] = (), *, prefix: bool = False, role: str = "medium"
    ) -> None:
        super().__init__(maxVisibleItems=16, placeholderText="" if prefix else "choose")
        self._prefix, self._role, self._options = name if prefix else "", role, list[Option]()
        self.setAccessibleName(name)
        self.setProperty("kind", role)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setView(QListView(uniformItemSizes=True))
        self.activated.connect(lambda: self.chosen.emit(self.value))
        self.currentIndexChanged.connect(self.updateGeometry)
        self.display(options[0].value if options else None, options)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()].value if self.currentIndex() >= 0 else None

    def display(self, value: Any, options: Sequence[Option] | None = None) -> None:
        if self.view().isVisible():  # a running study must not move the list under the pointer
            return
        if options is not None and list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([option.label for option in options])
            for index, option in enumerate(options[:200]):
                if option.hint:
                    self.setItemData(index, plain_tip(option.hint), Qt.ItemDataRole.ToolTipRole)
                if option.style:
                    self.setItemIcon(index, marker_icon(option.style))
            widest = max((width_of(option.label, "body") for option in options[:50]), default=0)
            self.view().setMinimumWidth(min(round(widest) + 60, 500))
        self.setCurrentIndex(next((at for at, option in enumerate(self._options) if option.value == value), -1))
        self.setToolTip(self.currentData(Qt.ItemDataRole.ToolTipRole) or "")

    def sizeHint(self) -> QSize:
        words = width_of(self._prefix, "body") + min(
            width_of(self.currentText() or self.placeholderText(), self._role), 340
        )
        return QSize(round(words) + 46 + 22 * bool(self._prefix), 38 if self._role == "headline" else 32)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(110, 40))

    def paintEvent(self, _: QPaintEvent) -> None:
        option, middle = QStyleOptionComboBox(), self.height() / 2
        self.initStyleOption(option)
        tone = "muted" if not self.isEnabled() else "accent" if self._role == "headline" else "text"
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            area = QRectF(11, middle - 15, self.width() - 37, 30)
            if self._prefix:
                area.setLeft(area.left() + write(painter, area, self._prefix, "body", "muted") + 6)
            if self.currentIndex() >= 0 and (style := self._options[self.currentIndex()].style):
                stamp(painter, style, [(area.left() + 5, middle)])
                area.setLeft(area.left() + 15)
            write(painter, area, self.currentText() or self.placeholderText(), self._role, tone)
            draw_icon(painter, self.width() - 23, middle, "caret-down-bold", tone.replace("text", "muted"), 12)


class Stepper(QWidget):
    """A whole number, between a minus and a plus."""

    chosen = Signal(object)

    def __init__(self, name: str, most: int) -> None:
        super().__init__()
        self.box = box = QSpinBox(minimum=1, maximum=most, keyboardTracking=False, accessibleName=name)  # type: ignore[call-arg]
        box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        box.setFixedWidth(58)
        box.valueChanged.connect(lambda value: self.chosen.emit(value))
        less = Button("", box.stepDown, "quiet", "minus-bold", f"{name}: one fewer")
        self.setLayout(row(less, box, Button("", box.stepUp, "quiet", "plus-bold", f"{name}: one more"), gap=2))

    def display(self, value: int) -> None:
        if value != self.box.value():
            self.box.blockSignals(True)
            self.box.setValue(value)
            self.box.blockSignals(False)


def field(name: str, value: str = "", placeholder: str = "", picture: str = "") -> QLineEdit:
    line = QLineEdit(value, placeholderText=placeholder)
    line.setAccessibleName(name)
    if picture:
        line.addAction(icon(picture, "muted"), QLineEdit.ActionPosition.LeadingPosition)
    return line
