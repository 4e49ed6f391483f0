"""The learners to choose from, and the dialog that makes a variant of one."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from petcore.errors import PetError
from petcore.learners.registry import LEARNERS
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant, variant_name
from petgui.common.widgets import plain_label
from petgui.setup.checklist import Checklist, Row


class LearnerList(Checklist):
    def __init__(self) -> None:
        super().__init__("Learners")
        self._names = list(LEARNERS)

    def tick(self, names: Collection[str]) -> None:
        """Variants stay on offer once made; a study's outside classifiers go with the study."""
        self._names = list(dict.fromkeys([*filter(_can_run, self._names), *names]))
        places = {name: place for place, name in enumerate(LEARNERS)}
        self._names.sort(key=lambda name: places.get(name.partition("[")[0], len(places)))
        self.fill([_row(name) for name in self._names], names)

    def add(self, name: str) -> None:
        self.tick([*self.ticked(), name])
        self.reveal(name)
        self.changed.emit()

    def make_variant(self) -> "VariantDialog":
        current = self.currentItem()
        dialog = VariantDialog(self, current.text(0).partition("[")[0] if current else "")
        dialog.made.connect(self.add)
        dialog.open()
        return dialog


def _can_run(name: str) -> bool:
    try:
        parse_variant(name)
    except PetError:
        return False
    return True


def _row(name: str) -> Row:
    if not _can_run(name):
        return Row("Scores only", name, "Fitted outside this version of PET Lab, so it cannot be run here.")
    variant = parse_variant(name)
    given = "; ".join(f"{SETTINGS[key].label.lower()} {value}" for key, value in variant.given.items())
    line = f"{variant.learner.name} with {given}." if given else variant.learner.description
    return Row(f"{variant.learner.family} learners", name, line)


class VariantDialog(QDialog):
    made = Signal(str)

    def __init__(self, parent: QWidget, learner: str) -> None:
        super().__init__(parent, windowTitle="Add a Variant")
        self.finished.connect(self.deleteLater)
        self.learner, self._about, self.outcome = QComboBox(), plain_label(muted=True), plain_label(bold=True)
        self.learner.addItems(list(LEARNERS))
        self.learner.setMaxVisibleItems(len(LEARNERS))
        self.learner.setCurrentText(learner)
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self._form = QFormLayout(verticalSpacing=3)
        self._form.addRow("Learner", self.learner)
        self._form.addRow("", self._about)
        for name, setting in SETTINGS.items():
            field = self.fields[name] = QComboBox() if setting.words else QLineEdit()
            if isinstance(field, QComboBox):
                field.addItems(setting.words)
                field.currentTextChanged.connect(self._check)
            else:
                field.textChanged.connect(self._check)
            self._form.addRow(setting.label, field)
            self._form.addRow("", plain_label(setting.description, muted=True, scale=0.92))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, rejected=self.reject, accepted=self.accept)
        self.add = buttons.addButton("Add", QDialogButtonBox.ButtonRole.AcceptRole)
        self.accepted.connect(lambda: self.made.emit(self._name()))
        column = QVBoxLayout(self)
        column.addLayout(self._form)
        column.addStretch()
        column.addWidget(self.outcome)
        column.addWidget(buttons)
        self.learner.currentTextChanged.connect(self._show_settings)
        self._show_settings()
        self.resize(600, 420)

    def _defaults(self) -> dict:
        return parse_variant(self.learner.currentText()).settings

    def _show_settings(self) -> None:
        self._about.setText(LEARNERS[self.learner.currentText()].description)
        for place, (name, field) in enumerate(self.fields.items(), 1):
            for row in (2 * place, 2 * place + 1):
                self._form.setRowVisible(row, name in self._defaults())
            if isinstance(field, QLineEdit):
                field.clear()
                field.setPlaceholderText(str(self._defaults().get(name) or "the learner's own"))
        self._check()

    def _name(self) -> str:
        given, defaults = {}, self._defaults()
        for name, field in self.fields.items():
            text = field.currentText() if isinstance(field, QComboBox) else field.text().strip()
            if name in defaults and text and (value := SETTINGS[name].parse(name, text)) != defaults[name]:
                given[name] = value
        if not given:
            raise PetError("Change a setting, and the variant can run beside the learner itself.")
        return variant_name(self.learner.currentText(), given)

    def _check(self) -> None:
        try:
            self.outcome.setText(f"Adds {self._name()}")
            self.add.setEnabled(True)
        except PetError as error:
            self.outcome.setText(str(error))
            self.add.setEnabled(False)
