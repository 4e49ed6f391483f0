"""Try a case: a form of the model's features, whose probability and reasons follow as one types."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLineEdit, QScrollArea, QWidget

from petcore.data.schema import UNSEEN
from petcore.models.cell_text import cell_text
from petgui.background import calls
from petgui.background.model_messages import Case, Field, OpenModel
from petgui.common.widgets import plain_label, plain_tip, push_button, vertical
from petgui.use.pane import Pane, narrow_choice
from petgui.use.worker import Worker

_MOST_FIELDS = 40  # at a time
_TYPICAL = "A typical row: each number at its median, and each category at its commonest."


class CaseForm(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)  # type: ignore[call-arg]
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.values = np.empty(0, np.float32)
        self.editors: dict[str, QLineEdit | QComboBox] = {}  # by the feature's name
        self.typed: dict[str, str] = {}  # likewise: the texts that the user has changed

    def show_fields(self, fields: list[Field]) -> None:
        self.editors = {}
        paper = QWidget(objectName="paper")  # type: ignore[call-arg]
        grid = QGridLayout(paper, verticalSpacing=4)  # type: ignore[call-arg]
        grid.setContentsMargins(0, 0, 6, 0)
        for row, field in enumerate(fields):
            feature = field.feature
            editor = self._choice(field) if feature.kind == "nominal" else self._line(field)
            tip = "\n".join(filter(None, (feature.name, feature.label, field.hint and f"In training: {field.hint}")))
            for column, (text, room) in {0: (feature.name, 140), 2: (field.hint, 95)}.items():
                label = plain_label(
                    self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room), muted=column > 0
                )
                label.setWordWrap(False)
                label.setToolTip(plain_tip(tip))
                if text:
                    grid.addWidget(label, row, column)
            editor.setToolTip(plain_tip(tip))
            editor.setAccessibleName(feature.name)
            editor.setAccessibleDescription(tip)
            grid.addWidget(editor, row, 1, 1, 1 if field.hint else 2)
            self.editors[feature.name] = editor
        grid.setColumnStretch(1, 1)
        grid.setRowStretch(len(fields), 1)
        self.setWidget(paper)

    def _line(self, field: Field) -> QLineEdit:
        value = self.values[field.column]
        text = "" if math.isnan(value) else cell_text(field.feature, value)
        line = QLineEdit(self.typed.get(field.feature.name, text), placeholderText="missing")
        line.textEdited.connect(partial(self._on_typed, field))
        return line

    def _choice(self, field: Field) -> QComboBox:
        box, value, categories = narrow_choice(""), self.values[field.column], field.feature.categories
        box.setMinimumContentsLength(6)
        box.addItems([*categories, "(another)", "(missing)"])
        box.setCurrentIndex(len(categories) + 1 if math.isnan(value) else len(categories) if value < 0 else int(value))
        box.currentIndexChanged.connect(partial(self._on_chosen, field))
        return box

    def _on_typed(self, field: Field, text: str) -> None:
        self.typed[field.feature.name] = text
        self.edited.emit()

    def _on_chosen(self, field: Field, index: int) -> None:
        n_categories = len(field.feature.categories)
        self.values[field.column] = index if index < n_categories else (UNSEEN, np.nan)[index - n_categories]
        self.typed[field.feature.name] = (*field.feature.categories, "(another)", "")[index]
        self.edited.emit()


class CasePane(Pane):
    def __init__(self, worker: Worker) -> None:
        super().__init__(worker, calls.CASE_REASONS)
        self.form, self.origin = CaseForm(), plain_label(muted=True)
        self.search = QLineEdit(clearButtonEnabled=True, accessibleName="Find a feature")  # type: ignore[call-overload]
        self.reset = push_button("Reset", self._reset, "Go back to the row that the form began with.")
        self._case = Case(np.empty(0, np.float32), "")
        side = QWidget()
        side.setFixedWidth(390)
        column = vertical(side, spacing=6, margins=(14, 10, 0, 6))
        for widget in (self.origin, self.search, self.form):
            column.addWidget(widget)
        self.columns.insertWidget(0, side)
        self.tool_row.addWidget(self.reset)
        self.form.edited.connect(self._on_edited)
        self.search.textEdited.connect(self._on_search)

    def set_model(self, model: OpenModel) -> None:
        """A case stays in the form for another model of the same features, so that the two can be compared."""
        same = self.model is not None and self.model.features == model.features
        super().set_model(model)
        self.search.setVisible(len(model.fields) > _MOST_FIELDS)
        self.search.setPlaceholderText(f"Find among {len(model.fields):,} features; {_MOST_FIELDS} are shown")
        self.search.clear()
        if same:
            self._fill()
        else:
            self.set_case(Case(model.typical, _TYPICAL))

    def set_case(self, case: Case) -> None:
        self._case, self.form.values = case, np.array(case.values, np.float32)
        self.form.typed = {}
        self.origin.setText(case.origin)
        self._fill()

    def refresh(self) -> None:
        self.ask(self.form.values.copy(), dict(self.form.typed))

    def _fill(self) -> None:
        wanted, fields = self.search.text().casefold(), self.model.fields if self.model else []
        fields = [field for field in fields if wanted in f"{field.feature.name} {field.feature.label}".casefold()]
        self.form.show_fields(sorted(fields[:_MOST_FIELDS]))
        for before, after in pairwise([self.search, *self.form.editors.values(), self.page]):
            self.setTabOrder(before, after)

    def _on_search(self) -> None:
        self._fill()
        self.refresh()

    def _reset(self) -> None:
        self.set_case(self._case)
        self.refresh()

    def _on_edited(self) -> None:
        self.origin.setText(f"Changed from: {self._case.origin}")
        self.refresh()
