"""The rarer choices: a file's layout, and how it spells numbers, dates and missing values."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from petcore.importing.choices import DATE_ORDERS, SEPARATORS, Choices
from petcore.importing.facts import TableFacts

_GUESS = "Guess"
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift_jis", "gb18030", "euc_kr")
_HEADER_LINES = {"0": "none"} | {str(line): str(line) for line in range(1, 11)}
_CAPTIONS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "header": "Header in line",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
}
_TICKS = {
    "group_identical": "Keep identical rows on one side of every split",
    "exact_labels": "Keep 'Yes' and 'yes' apart",
    "skip_test_file": "Leave out the .test file",
    "all_rows": "Keep hidden rows, previews and spam",
}


class OptionsForm(QWidget):
    changed = Signal(object)  # for `Choices.changed`

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.lists = {
            "sheet": self._list("sheet", {}, typed=True),
            "separator": self._list("separator", {mark: name for name, mark in SEPARATORS.items()}, typed=True),
            "header": self._list("header", _HEADER_LINES, typed=True),
            "encoding": self._list("encoding", {name: name for name in _ENCODINGS}, typed=True),
            "decimal": self._list("decimal", {".": "point (1.5)", ",": "comma (1,5)"}),
            "date_order": self._list("date_order", DATE_ORDERS),
        }
        self.missing = QLineEdit(placeholderText="such as -999; unknown")
        self.missing.editingFinished.connect(self._on_missing)
        self.ticks = {key: QCheckBox(text) for key, text in _TICKS.items()}

        self._left, self._right = QFormLayout(), QFormLayout()
        layout = QHBoxLayout(self)
        layout.setSpacing(24)
        for form in (self._left, self._right):
            form.setSpacing(5)
            layout.addLayout(form, 1)
        for key, caption in _CAPTIONS.items():
            self._left.addRow(caption, self.lists[key])
        self._right.addRow("Unclear dates", self.lists["date_order"])
        self._right.addRow("Also missing", self.missing)
        for key, tick in self.ticks.items():
            tick.clicked[bool].connect(partial(self._choose, key))  # type: ignore[index]
            self._right.addRow(tick)

    def show_choices(self, choices: Choices, findings: TableFacts | None) -> None:
        """Without findings the file was refused, and any layout choice may be the way out."""
        used = findings.layout if findings else {}
        if findings:
            self.lists["sheet"].clear()
            for name in (None, *findings.sheets):
                self.lists["sheet"].addItem(name or _GUESS, name)
        shown = used | choices.to_dict()
        for key, box in self.lists.items():
            value = str(shown.get(key, ""))
            if value and box.findData(value) < 0:
                box.addItem(value, value)
            box.setCurrentIndex(box.findData(value) if value else 0)
            box.setEditText(box.itemText(box.currentIndex()))
        self.missing.setText("; ".join(choices.missing))
        for key, tick in self.ticks.items():
            tick.setChecked(getattr(choices, key))
        for key in ("sheet", "separator", "header"):
            self._left.setRowVisible(self.lists[key], not findings or key in used)
        self._left.setRowVisible(self.lists["encoding"], "sheet" not in used)
        said = {notice.name for notice in findings.notices} if findings else {"marked-rows"}
        self._right.setRowVisible(self.ticks["skip_test_file"], "test-file" in said or choices.skip_test_file)
        self._right.setRowVisible(self.ticks["all_rows"], "marked-rows" in said or choices.all_rows)

    def _list(self, key: str, items: dict[str, str], *, typed: bool = False) -> QComboBox:
        box = QComboBox(editable=typed)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.addItem(_GUESS)
        for value, text in items.items():
            box.addItem(text, value)
        box.activated.connect(partial(self._on_list, key))
        return box

    def _on_list(self, key: str, index: int) -> None:
        box = self.lists[key]
        self._choose(key, box.itemData(index) or (box.itemText(index) if index else None))

    def _on_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self._choose("missing", tuple(word.strip() for word in self.missing.text().split(";") if word.strip()))

    def _choose(self, key: str, value: object) -> None:
        self.changed.emit({key: value})
