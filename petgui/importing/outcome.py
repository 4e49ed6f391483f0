"""The choice of the outcome column, of its positive class or threshold, and of what to call them."""

from functools import partial

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from petcore.importing.choices import NAMES
from petcore.importing.facts import TableFacts
from petcore.importing.notices import count
from petgui.common.widgets import plain_label

_NAME_TIPS = {
    "event": "What charts and reports call the outcome, such as: death within 14 days",
    "positive_name": "What to call the positive class, such as: died",
    "negative_name": "What to call the other class, such as: survived",
}


class OutcomeForm(QWidget):
    changed = Signal(object)  # for `Choices.changed`

    def __init__(self) -> None:
        super().__init__()
        self.target, self.positive = _long_list("Choose a column"), _long_list("Choose a class")
        self.threshold = QLineEdit(placeholderText="Rows above it are positive")
        self.names = {key: QLineEdit(maxLength=80) for key in NAMES}
        self.counts = plain_label(muted=True)
        self._labels: list[str] = []
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow("&Outcome", self.target)
        self._form.addRow("&Threshold", self.threshold)
        self._form.addRow("&Positive class", self.positive)
        self._form.addRow("Proba&bility of", self.names["event"])
        classes = QHBoxLayout()
        classes.addWidget(self.names["positive_name"])
        classes.addWidget(self.names["negative_name"])
        self._form.addRow("Class names", classes)
        self._form.addRow(self.counts)
        for key, field in self.names.items():
            field.setAccessibleName(key.replace("_", " ").capitalize())
            field.setToolTip(_NAME_TIPS[key])
            field.editingFinished.connect(partial(self._on_name, key))
        self.target.textActivated.connect(self._on_target)
        self.positive.activated.connect(self._on_positive)
        self.threshold.editingFinished.connect(self._on_threshold)
        self.show_findings(None)

    def show_findings(self, findings: TableFacts | None) -> None:
        self.setEnabled(findings is not None)
        self._form.setRowVisible(self.threshold, bool(findings and findings.takes_threshold))
        classes = findings.classes if findings else {}
        names = [column.name for column in findings.columns] if findings else []
        self._labels = list(classes)
        _fill(self.target, names, names, findings.target if findings else None)
        texts = [f"{label}  ({count(size, 'row')})" for label, size in classes.items()]
        _fill(self.positive, texts, self._labels, findings.positive if findings else None)
        self.positive.setEnabled(bool(classes))
        threshold = findings.choices.threshold if findings else None
        self.threshold.setText("" if threshold is None else f"{threshold:.12g}")
        self._show_names(findings)

    def _show_names(self, findings: TableFacts | None) -> None:
        schema = findings.outcome if findings else None
        usual = (schema.event, schema.positive, schema.negative) if schema else ("", "", "")
        for (key, field), text in zip(self.names.items(), usual, strict=True):
            field.setEnabled(schema is not None)
            field.setPlaceholderText(text)
            if not field.isModified():  # the user may be typing in it
                field.setText((findings and getattr(findings.choices, key)) or "")
        self.counts.setText(_balance(findings.classes, schema.positive) if findings and schema else "")

    def _on_name(self, key: str) -> None:
        if self.names[key].isModified():
            self.names[key].setModified(False)
            self.changed.emit({key: self.names[key].text()})

    def _on_target(self, name: str) -> None:
        self.changed.emit({"target": name})

    def _on_positive(self, index: int) -> None:
        self.changed.emit({"positive": self._labels[index]})

    def _on_threshold(self) -> None:
        if self.threshold.isModified():
            self.threshold.setModified(False)
            self.changed.emit({"threshold": self.threshold.text().strip() or None, "positive": None})


def _long_list(placeholder: str) -> QComboBox:
    """A combo box that does not measure its items, of which there may be thousands."""
    box = QComboBox(placeholderText=placeholder, maxVisibleItems=20)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setStyleSheet("QComboBox { combobox-popup: 0; }")
    box.setModel(QStringListModel(box))
    box.view().setProperty("uniformItemSizes", True)
    return box


def _fill(box: QComboBox, texts: list[str], keys: list[str], current: str | None) -> None:
    box.clear()
    box.addItems(texts)
    box.setCurrentIndex(-1 if current is None else keys.index(current))


def _balance(classes: dict[str, int], positive: str) -> str:
    total = sum(classes.values())
    return f"{classes[positive]:,} of {count(total, 'row')} ({classes[positive] / total:.1%}) are positive."
