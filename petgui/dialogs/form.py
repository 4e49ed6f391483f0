"""A small dialog of labelled fields, and the ones that are made from it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QDialog, QWidget

from petcore.data.schema import Schema
from petcore.errors import PetError
from petcore.importing.choices import NAMES
from petcore.learners.registry import all_learners
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant, variant_name
from petgui.content.messages import Option
from petgui.kit.controls import Button, Picker, field, text
from petgui.kit.layouts import column, row, scrolling

_MOST_UNSCROLLED, _MOST_LABELLED = 6, 40  # fields; features
OUTCOME_NAMES = dict(
    zip(NAMES, ("The outcome, as in 'probability of …'", "The rows that have it", "The rows that do not"), strict=True)
)


class Entry(NamedTuple):
    label: str  # empty for a field that goes with the one before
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
                Picker(entry.label, entry.options)
                if entry.options
                else field(entry.label or key, entry.value, entry.example)
            )
            if isinstance(made, Picker):
                made.display(entry.value)
            self.fields[key] = made
            if entry.label:
                rows.addSpacing(6 * bool(rows.count()))
                rows.addWidget(text(entry.label, "medium"))
            rows.addWidget(made)
            if entry.hint:
                rows.addWidget(text(entry.hint, "note", "muted", wraps=True))
        rows.addStretch()
        self.ok = Button("OK", self._accept, "primary")
        self.ok.setMinimumWidth(80)
        self.ok.setDefault(True)
        heading = text(title, "section"), *([text(lead, tone="soft", wraps=True)] if lead else [])
        body = scrolling(rows) if len(entries) > _MOST_UNSCROLLED else rows
        buttons = row((self.problem, 1), Button("Cancel", self.reject), self.ok)
        self.setLayout(column(*heading, (body, 1), buttons, gap=12, margins=(22, 18, 22, 18)))
        self.resize(580, 640 if len(entries) > _MOST_UNSCROLLED else self.heightForWidth(580))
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


def ask_for_labels(parent: QWidget, schema: Schema, take: Callable[[dict[str, Any]], object]) -> None:
    """`take` gets those that were changed, as the keywords of `Study.relabel`."""
    names = zip(OUTCOME_NAMES.items(), (schema.event, schema.positive_name, schema.negative_name), strict=True)
    entries = {key: Entry(label, now) for (key, label), now in names if not schema.classes}
    for each in schema.features[:_MOST_LABELLED]:
        entries[f"label {each.name}"] = Entry(each.name, each.label, example="its label")
        if each.kind == "nominal":
            order = ", ".join(each.categories[code] for code in each.shown_order[:8])
            entries[f"order {each.name}"] = Entry("", ", ".join(each.order), example=f"its order, now {order}")
        else:
            entries[f"unit {each.name}"] = Entry("", each.measured_in, example="its unit")

    def gather(typed: dict[str, str]) -> None:
        keywords: dict[str, Any] = {}
        for key, words in typed.items():
            keyword, _, name = key.partition(" ")
            if words and words != entries[key].value:
                keywords[keyword] = [*keywords.get(keyword, ()), f"{name}={words}"] if name else words
        take(keywords)

    lead = "Tables, figures and the report use these words. Nothing is trained again."
    FormDialog(parent, "Edit the labels", lead, entries, gather)
