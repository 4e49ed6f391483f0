"""Rows of controls above a view: one control for each field of a `Selection` that the topic reads."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSlider,
    QSpinBox,
    QWidget,
)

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
    """Any number from 0 up, or none."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__(placeholderText="none")
        self.setFixedWidth(64)
        self._value: float | None = None
        self.editingFinished.connect(self._on_edit)

    def _on_edit(self) -> None:
        value: float | None
        try:
            value = float(self.text().replace(",", "."))
        except ValueError:
            value = math.nan if self.text().strip() else None
        if value is None or 0 <= value < math.inf:
            self._value = value
            self.edited.emit(value)
        self.setModified(False)
        self.display(self._value, [])

    def display(self, value: float | None, _: list[Option]) -> None:
        self._value = value
        if not self.isModified():
            self.setText("" if value is None else f"{value:g}")


class _Threshold(QWidget):
    """A probability, and the ratio of costs for which it is right. Either sets the other."""

    edited = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.percent = QDoubleSpinBox(minimum=0.01, maximum=99.99, suffix="%", accessibleName="Threshold")  # type: ignore[call-arg]
        self.cost = QDoubleSpinBox(minimum=0.01, maximum=9999, accessibleName="False alarms that a miss costs")  # type: ignore[call-arg]
        self.percent.valueChanged.connect(lambda percent: self.edited.emit(round(percent / 100, 6)))
        self.cost.valueChanged.connect(lambda cost: self.edited.emit(1 / (1 + cost)))
        self.setFocusProxy(self.percent)
        row = horizontal(self, spacing=5)
        for widget in (self.percent, QLabel("as a miss costs"), self.cost, QLabel("false alarms")):
            row.addWidget(widget)
        for box in (self.percent, self.cost):
            box.setKeyboardTracking(False)

    def display(self, value: float, _: list[Option]) -> None:
        for box, number in ((self.percent, 100 * value), (self.cost, (1 - value) / value)):
            if abs(box.value() - number) > 0.005:  # or a live view would undo what is being typed
                box.blockSignals(True)
                box.setValue(number)
                box.blockSignals(False)


class _Switch(QCheckBox):
    edited = Signal(bool)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.clicked.connect(self.edited)

    def display(self, value: bool, _: list[Option]) -> None:
        self.setChecked(value)


_FIELDS: dict[str, tuple[str, Callable[[], Any], str]] = {
    "dataset": ("Data", _Choice, "The data set to show."),
    "design": ("Tested on", _Choice, "The test rows to show. The model is chosen on the first of these."),
    "learner": ("Model", _Choice, "The model for every view and export. At first it is the best one."),
    "train_percent": ("Trained on", _Size, "The training size for every view and export."),
    "metric": ("Metric", _Choice, "The score to judge by."),
    "repeat": ("Repeat", _Choice, "Each repeat shuffles the rows anew."),
    "binning": ("Bins", _Choice, "How probabilities are grouped."),
    "bins": ("", _Bins, "The number of bins."),
    "target_score": ("Target", _Number, "A score to reach: how many rows would that take?"),
    "threshold": ("Act at", _Threshold, "The probability from which you would act. At first it is the base rate."),
    "false_positive_cost": ("False alarm costs", _Number, "In any unit. The two costs set the threshold."),
    "false_negative_cost": ("Miss costs", _Number, "In the same unit."),
    "bands": ("", partial(_Switch, "Bands"), "Show the spread of the repeats around each curve."),
}
SHARED = ("dataset", "design", "learner", "train_percent")  # these stand beside the steps
OF_ONE_VIEW = tuple(name for name in _FIELDS if name not in SHARED)


class Controls(QWidget):
    edited = Signal(object)

    def __init__(self, names: Collection[str]) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        self._labels: dict[str, QLabel] = {}
        row = horizontal(self, spacing=5)
        for name in names:
            text, make, hint = _FIELDS[name]
            field = self.fields[name] = make()
            label = self._labels[name] = QLabel(text, toolTip=hint, indent=0 if name == "dataset" else 8)  # type: ignore[call-overload]
            label.setBuddy(field)
            field.setToolTip(hint)
            field.setAccessibleName(text or hint)
            reopens = {"threshold": None} if name.endswith("_cost") else {}
            field.edited.connect(lambda value, name=name, reopens=reopens: self.edited.emit({name: value} | reopens))
            for widget in (label, field):
                row.addWidget(widget)
                widget.hide()

    def display(self, shown: ViewData) -> None:
        no_choice = {name for name, options in shown.options.items() if len(options) < 2}
        wanted = [name for name in shown.controls if name in self.fields and name not in no_choice]
        self.show_values({name: getattr(shown.selection, name) for name in wanted}, shown.options)

    def show_values(self, wanted: dict[str, Any], options: dict[str, list[Option]]) -> None:
        """The other fields are hidden."""
        for name, field in self.fields.items():
            if name in wanted:
                field.display(wanted[name], options.get(name, []))
            field.setVisible(name in wanted)
            self._labels[name].setVisible(name in wanted)
        self.setVisible(bool(wanted))


def _place(value: Any, options: list[Option]) -> int:
    return next((index for index, option in enumerate(options) if option.value == value), 0)
