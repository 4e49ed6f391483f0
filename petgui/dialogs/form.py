"""A small dialog of labelled fields, and the ones that are made from it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QDialog, QWidget

from petcore.errors import PetError
from petcore.importing.expressions.syntax import as_name
from petcore.learners.registry import all_learners
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant, variant_name
from petgui.content.messages import Mismatch, Option, SecondFile
from petgui.kit.controls import Button, Picker, field, text
from petgui.kit.layouts import column, row, scrolling

_MOST_UNSCROLLED = 6  # fields


class Entry(NamedTuple):
    label: str
    value: Any = ""
    hint: str = ""
    options: Sequence[Option] = ()  # with these it is a picker, and without them a line of text
    example: str = ""


class FormDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        lead: str,
        entries: Mapping[str, Entry],
        take: Callable[[dict[str, Any]], object],
    ) -> None:
        """`take` gets the values by their keys. If it raises PetError, the dialog stays and shows why."""
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        self.fields: dict[str, Any] = {}
        self._take, self.problem = take, text(tone="warn", wraps=True)
        rows = column(gap=4)
        for key, entry in entries.items():
            made = (
                Picker(entry.label, entry.options) if entry.options else field(entry.label, entry.value, entry.example)
            )
            if isinstance(made, Picker):
                made.display(entry.value)
            self.fields[key] = made
            rows.addWidget(text(entry.label, "medium"))
            rows.addWidget(made)
            if entry.hint:
                rows.addWidget(text(entry.hint, "note", "muted", wraps=True))
            rows.addSpacing(6)
        self.ok = Button("OK", self._accept, "primary")
        self.ok.setMinimumWidth(80)
        self.ok.setDefault(True)
        heading = text(title, "section"), *([text(lead, tone="soft", wraps=True)] if lead else [])
        body = scrolling(rows) if len(entries) > _MOST_UNSCROLLED else rows
        buttons = row((self.problem, 1), Button("Cancel", self.reject), self.ok)
        self.setLayout(column(*heading, (body, 1), buttons, gap=12, margins=(22, 18, 22, 18)))
        self.resize(540, 620 if len(entries) > _MOST_UNSCROLLED else self.heightForWidth(540))
        self.open()

    def _accept(self) -> None:
        try:
            self._take(
                {key: it.value if isinstance(it, Picker) else it.text().strip() for key, it in self.fields.items()}
            )
        except PetError as error:
            self.problem.setText(str(error))
        else:
            self.accept()


def ask_for_variant(parent: QWidget, learner: str, take: Callable[[str], object]) -> None:
    defaults, entries = parse_variant(learner).settings, {}
    for name, setting in ((name, SETTINGS[name]) for name in defaults):
        options, usual = [Option(word, word) for word in setting.words], defaults[name]
        example = "the learner's own" if usual is None else str(usual)
        entries[name] = Entry(setting.label, usual if options else "", setting.description, options, example)

    def make(typed: dict[str, str]) -> None:
        values = {name: SETTINGS[name].parse(name, words) for name, words in typed.items() if words}
        if not (given := {name: value for name, value in values.items() if value != defaults[name]}):
            raise PetError("Change a setting, and the variant can run beside the learner itself.")
        take(variant_name(learner, given))

    FormDialog(parent, f"A variant of {learner}", all_learners()[learner].description, entries, make)


def ask_for_match(parent: QWidget, second: SecondFile, misfit: Mismatch, take: Callable[[SecondFile], object]) -> None:
    """For each column that does not fit: which of this table's it is, how to work it out, or that there is none."""
    options = [Option("", "Work it out, as below"), Option(None, "This table does not have it"), *misfit.offered]
    entries = {}
    for name in misfit.wanted:
        entries[name] = Entry(f"Where is {name} in this table?", "", options=options)
        entries[f"={name}"] = Entry(f"Work out {name} as", example=f"such as {as_name(name)} * 10")

    def match(given: dict[str, Any]) -> None:
        matches, without = dict(each.split(" = ", 1) for each in second.match), list(second.without)
        for name in misfit.wanted:
            matches.pop(as_name(name), None)
            if expression := given[f"={name}"] or (given[name] and as_name(given[name])):
                matches[as_name(name)] = expression
            elif given[name] is None:
                without.append(name)
            else:
                raise PetError(f"Say where {name} is, or how to work it out.")
        take(SecondFile(second.file, tuple(map(" = ".join, matches.items())), tuple(without)))

    FormDialog(parent, f"Match the columns of {second.file.path.name}", misfit.message, entries, match)
