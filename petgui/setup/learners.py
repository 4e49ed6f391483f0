"""The learners to choose from, and the dialog that makes a variant of one."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from petcore.errors import PetError
from petcore.learners.registry import PAPER_LEARNERS, all_learners
from petcore.learners.settings import SETTINGS, STORED_SETTINGS
from petcore.learners.variants import find_variant, parse_variant, variant_name
from petcore.study.presets import PRESETS
from petgui.common.widgets import plain_label
from petgui.setup.checklist import Checklist, Row

_OTHERS, _STORED = "Other learners", "Results only"
_GROUPS = {
    "For your own table": PRESETS["best"].plan.learners,
    "The paper's learners": PAPER_LEARNERS,
    _OTHERS: (),
    _STORED: (),
}


class LearnerList(Checklist):
    def __init__(self) -> None:
        super().__init__("Learners")
        self._names = list(all_learners())

    def tick(self, names: Collection[str]) -> None:
        """Variants stay on offer once made; a study's outside classifiers go with the study."""
        self._names = list(dict.fromkeys([*filter(find_variant, self._names), *names]))
        places = {name: place for place, name in enumerate(all_learners())}
        self._names.sort(key=lambda name: places.get(_learner_of(name), len(places)))
        self.fill(sorted(map(_row, self._names), key=lambda row: list(_GROUPS).index(row.group)), names)

    def add(self, name: str) -> None:
        self.tick([*self.ticked(), name])
        self.reveal(name)
        self.changed.emit()

    def make_variant(self) -> "VariantDialog":
        current = self.currentItem()
        dialog = VariantDialog(self, _learner_of(current.text(0)) if current else "")
        dialog.made.connect(self.add)
        dialog.open()
        return dialog


def _learner_of(name: str) -> str:
    """The name without its settings; empty for what cannot be run here."""
    variant = find_variant(name)
    return variant.spec.name if variant else ""


def _row(name: str) -> Row:
    if (variant := find_variant(name)) is None:
        return Row(_STORED, name, "An earlier revision, a plug-in that is absent, or a classifier from Python.")
    given = "; ".join(f"{STORED_SETTINGS[key].label.lower()} {value}" for key, value in variant.given.items())
    line = f"{variant.spec.name} with {given}." if given else variant.spec.description
    return Row(next((group for group, names in _GROUPS.items() if name in names), _OTHERS), name, line)


class VariantDialog(QDialog):
    made = Signal(str)

    def __init__(self, parent: QWidget, learner: str) -> None:
        super().__init__(parent, windowTitle="Add a Variant")  # type: ignore[call-arg]
        self.finished.connect(self.deleteLater)
        self.learner, self._about, self.outcome = QComboBox(), plain_label(muted=True), plain_label(bold=True)
        self.learner.addItems(list(all_learners()))
        self.learner.setMaxVisibleItems(len(all_learners()))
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
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, rejected=self.reject, accepted=self.accept)  # type: ignore[call-overload]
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
        self._about.setText(all_learners()[self.learner.currentText()].description)
        for place, (name, field) in enumerate(self.fields.items(), 1):
            for row in (2 * place, 2 * place + 1):
                self._form.setRowVisible(row, name in self._defaults())
            if isinstance(field, QLineEdit):
                field.clear()
                default = self._defaults().get(name)
                field.setPlaceholderText("the learner's own" if default is None else f"{default:g}")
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
