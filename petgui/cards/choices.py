"""The controls in a card's head: one for each field of a `Selection` that its view reads."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QSlider, QWidget

from petgui.kit.controls import Button, Picker, Stepper, field, term, toggle
from petgui.kit.layouts import frame, row
from petgui.kit.painting import marker_icon
from petgui.state.results import Results


class _Percent(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 4)


class ThresholdSlider(QWidget):
    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal, minimum=1, maximum=99, accessibleName="Threshold")  # type: ignore[call-overload]
        self.percent = _Percent(minimum=0.01, maximum=99.99, suffix="%", keyboardTracking=False)  # type: ignore[call-arg]
        self.percent.setAccessibleName("Threshold in percent")
        self.percent.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.percent.setFixedWidth(74)
        self.slider.setMinimumWidth(90)
        self.slider.valueChanged.connect(self.percent.setValue)
        self.percent.valueChanged.connect(lambda percent: self.chosen.emit(round(percent / 100, 6)))
        self.setLayout(row((self.slider, 1), self.percent))

    def display(self, threshold: float | None) -> None:
        # A value that is already there is left alone, or a live view would undo what is being typed.
        if threshold and abs(self.percent.value() - 100 * threshold) > 0.005:
            self.percent.blockSignals(True)
            self.percent.setValue(100 * threshold)
            self.percent.blockSignals(False)
        self.slider.blockSignals(True)
        self.slider.setValue(round(self.percent.value()))
        self.slider.blockSignals(False)


def _number(name: str, choose: Callable[[float | None], object]) -> tuple[QWidget, Callable[[Any], object]]:
    """Any number from 0 up, or none."""
    line = field(name, placeholder="none")
    line.setFixedWidth(66)

    def take() -> None:
        if not line.isModified():
            return
        line.setModified(False)
        try:
            value = float(line.text().replace(",", "."))
        except ValueError:
            value = math.nan
        choose(value if 0 <= value < math.inf else None)

    def display(value: float | None) -> None:
        if not line.isModified():
            line.setText("" if value is None else f"{value:g}")

    line.editingFinished.connect(take)
    return frame(row(term(name), line, gap=5, margins=(8, 0, 0, 0))), display


def _learners(results: Results) -> Button:
    def fill() -> None:
        menu.clear()
        hidden = results.selection.hidden
        for name, label, _, style in results.overview.options.get("learner", ()):
            action = menu.addAction(label.replace("&", "&&") + ("  (hidden)" if name in hidden else ""))
            action.triggered.connect(partial(lambda name, *_: results.choose(hidden=hidden ^ {name}), name))
            if style and name not in hidden:
                action.setIcon(marker_icon(style))
        menu.addSeparator()
        menu.addAction("Show all", lambda: results.choose(hidden=frozenset()))

    button = Button("", None, "quiet", "eye-bold", "Show or hide learners")
    button.setMenu(menu := QMenu(button))
    menu.aboutToShow.connect(fill)
    return button


_NUMBERS = {
    "target_score": "Target",
    "false_positive_cost": "A false alarm costs",
    "false_negative_cost": "A miss costs",
}
FIELDS = ("metric", "binning", "bins", "repeat", "bands", "threshold", *_NUMBERS, "hidden")


def control(results: Results, name: str) -> QWidget:
    """It follows the selection, and changes it."""
    made: Any

    def choose(value: Any) -> None:
        results.choose(**{name: value})

    if name == "hidden":
        return _learners(results)
    if name in _NUMBERS:
        made, display = _number(_NUMBERS[name], choose)
    elif name == "bands":
        made = toggle("Bands", tip="Show the spread of the repeats round each curve.")
        made.clicked.connect(choose)
        display = made.setChecked
    elif name in ("metric", "binning"):
        made = Picker({"metric": "Measure", "binning": "Bins"}[name], prefix=True)
        made.chosen.connect(choose)
        display = lambda value: made.display(value, results.overview.options.get(name, ()))  # noqa: E731
    else:
        inner: Any = ThresholdSlider() if name == "threshold" else Stepper(name.capitalize(), 1000)
        inner.chosen.connect(choose)
        made, display = (
            frame(row(*([] if name == "bins" else [term(name.capitalize())]), inner, margins=(8, 0, 0, 0))),
            inner.display,
        )
    results.changed.connect(lambda: display(getattr(results.shown, name)))
    display(getattr(results.shown, name))
    return made
