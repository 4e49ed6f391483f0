"""One tab of the Use step, and those tabs that only show something."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from petcore.lazy import LazyFunction
from petgui.background import calls
from petgui.background.messages import ViewData
from petgui.background.model_messages import FileVersion, OpenModel
from petgui.common.widgets import horizontal
from petgui.use.worker import Worker
from petgui.views.page import Page


class Pane(QWidget):
    displayed = Signal()

    def __init__(self, worker: Worker, call: LazyFunction) -> None:
        super().__init__(objectName="paper")  # type: ignore[call-arg]
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.model: OpenModel | None = None
        self.shown: ViewData | None = None
        self.page, self.tools = Page(), QWidget()  # the tools stand beside the tabs
        self.columns, self.tool_row = horizontal(self, spacing=0), horizontal(self.tools, spacing=6)
        self.columns.addWidget(self.page, 1)
        self._worker, self._call = worker, call

    def set_model(self, model: OpenModel) -> None:
        self.model = model
        self.say("")

    def set_threshold(self, model: OpenModel) -> None:
        """The model is the same but for that, so what is on the screen can stay until it is refreshed."""
        self.model = model

    def refresh(self) -> None:
        """Called whenever it comes into view, or the model changes while it is."""
        self.ask()

    def ask(self, *arguments: Any) -> None:
        if self.model:
            failed = partial(self.say, "This cannot be shown")
            self._worker.ask(self._call, self.model.source, *arguments, done=self._display, failed=failed)

    def say(self, title: str, *paragraphs: str) -> None:
        self.shown = None
        self.page.show_message(title, *paragraphs)
        self.displayed.emit()

    def _display(self, shown: ViewData) -> None:
        self.shown = shown
        self.page.show_exhibit(shown, as_numbers=False)
        self.displayed.emit()


class FeaturesPane(Pane):
    def __init__(self, worker: Worker) -> None:
        super().__init__(worker, calls.MODEL_FEATURES)
        self.with_outcomes: FileVersion | None = None  # the new rows, if they have them
        self.feature = narrow_choice("Feature")
        label = QLabel("Feature")
        label.setBuddy(self.feature)
        self.tool_row.addWidget(label)
        self.tool_row.addWidget(self.feature)
        self.feature.activated.connect(self.refresh)
        self.page.chart.followed.connect(self._follow)

    def set_model(self, model: OpenModel) -> None:
        super().set_model(model)
        chosen, names = self.feature.currentText(), [field.feature.name for field in model.fields]
        self.feature.clear()
        self.feature.addItems(names)
        self.feature.setCurrentText(chosen)

    def refresh(self) -> None:
        if self.model:
            column = self.model.fields[self.feature.currentIndex()].column if self.model.fields else None
            self.ask(column, self.with_outcomes)

    def _follow(self, link: dict[str, int]) -> None:
        columns = [field.column for field in self.model.fields] if self.model else []
        if link["column"] in columns:
            self.feature.setCurrentIndex(columns.index(link["column"]))
            self.refresh()


def narrow_choice(name: str) -> QComboBox:
    """Its width does not depend on its items, which may be long or many."""
    box = QComboBox(maxVisibleItems=25, minimumContentsLength=14, accessibleName=name)  # type: ignore[call-arg]
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box
