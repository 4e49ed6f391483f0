"""The row of controls above a view: one for each field of a `Selection` that the topic reads."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QLabel, QLineEdit, QSlider, QSpinBox, QWidget

from petgui.background.messages import Option, ViewData
from petgui.common.widgets import horizontal, plain_tip


class _Choice(QComboBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=25, sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(50)
        self.setMaximumWidth(190)
        self._options: list[Option] = []
        self.activated.connect(lambda index: self.edited.emit(self._options[index].value))

    def display(self, value: Any, options: list[Option]) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            for index, option in enumerate(options):
                self.addItem(option.label)
                self.setItemData(index, plain_tip(option.hint), Qt.ItemDataRole.ToolTipRole)
        if options and not self.view().isVisible():
            self.setCurrentIndex(_place(value, options))
            self.setToolTip(plain_tip(options[self.currentIndex()].hint))


class _Size(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._options: list[Option] = []
        self.slider, self._label = QSlider(Qt.Orientation.Horizontal, pageStep=1), QLabel()  # type: ignore[call-overload]
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.setFixedWidth(100)
        self.slider.setAccessibleName("Training size")
        self.slider.valueChanged.connect(self._on_move)
        self.setFocusProxy(self.slider)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.slider)
        row.addWidget(self._label)

    def _on_move(self, index: int) -> None:
        self._label.setText(self._options[index].label)
        self.edited.emit(self._options[index].value)

    def display(self, value: Any, options: list[Option]) -> None:
        self._options = options
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(options) - 1)
        self.slider.setValue(_place(value, options))
        self.slider.blockSignals(False)
        self._label.setText(options[self.slider.value()].label)
        self._label.setFixedWidth(max(self.fontMetrics().horizontalAdvance(option.label) for option in options) + 2)


class _Bins(QSpinBox):
    edited = Signal(int)

    def __init__(self) -> None:
        super().__init__(minimum=1, maximum=1000, keyboardTracking=False)  # type: ignore[call-arg]
        self.valueChanged.connect(self.edited)

    def display(self, value: int, _: list[Option]) -> None:
        if not self.hasFocus():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)


class _Number(QLineEdit):
    """Any number from 0 up; with a placeholder, it may be left empty."""

    edited = Signal(object)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setFixedWidth(64)
        self._value: float | None = None
        self.editingFinished.connect(self._on_edit)

    def _on_edit(self) -> None:
        value: float | None
        try:
            value = float(self.text().replace(",", "."))
        except ValueError:
            value = None if self.placeholderText() and not self.text().strip() else math.nan
        if value is None or 0 <= value < math.inf:
            self._value = value
            self.edited.emit(value)
        self.setModified(False)
        self.display(self._value, [])

    def display(self, value: float | None, _: list[Option]) -> None:
        self._value = value
        if not self.isModified():
            self.setText("" if value is None else f"{value:g}")


class _Switch(QCheckBox):
    edited = Signal(bool)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.clicked.connect(self.edited)

    def display(self, value: bool, _: list[Option]) -> None:
        self.setChecked(value)


_FIELDS: dict[str, tuple[str, Callable[[], Any], str]] = {
    "dataset": ("Data", _Choice, "The data set to show."),
    "learner": ("Learner", _Choice, "The learner to show in detail."),
    "train_percent": ("Trained on", _Size, "The training size, as a share of the rows."),
    "metric": ("Metric", _Choice, "The score to judge by."),
    "repeat": ("Repeat", _Choice, "Each repeat shuffles the rows anew."),
    "binning": ("Bins", _Choice, "How probabilities are grouped."),
    "bins": ("", _Bins, "The number of bins."),
    "target_score": ("Target", partial(_Number, "none"), "A score to reach: how many rows would that take?"),
    "false_positive_cost": ("False alarm costs", _Number, "The cost of acting on a row that is not positive."),
    "false_negative_cost": ("Miss costs", _Number, "The cost of not acting on a row that is positive."),
    "bands": ("", partial(_Switch, "Bands"), "Show the spread of the repeats around each curve."),
}


class Controls(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        self._labels: dict[str, QLabel] = {}
        row = horizontal(self, spacing=5)
        for name, (text, make, hint) in _FIELDS.items():
            field = self.fields[name] = make()
            label = self._labels[name] = QLabel(text, toolTip=hint, indent=0 if name == "dataset" else 8)  # type: ignore[call-overload]
            label.setBuddy(field)
            field.setToolTip(hint)
            field.setAccessibleName(text or hint)
            field.edited.connect(lambda value, name=name: self.edited.emit({name: value}))
            for widget in (label, field):
                row.addWidget(widget)
                widget.hide()
        row.addStretch(1)

    def display(self, shown: ViewData) -> None:
        wanted = [name for name in shown.controls if name in self.fields and shown.options.get(name) != []]
        for name, field in self.fields.items():
            if name in wanted:
                field.display(getattr(shown.selection, name), shown.options.get(name, []))
            field.setVisible(name in wanted)
            self._labels[name].setVisible(name in wanted)
        self.setVisible(bool(wanted))


def _place(value: Any, options: list[Option]) -> int:
    return next((index for index, option in enumerate(options) if option.value == value), 0)
