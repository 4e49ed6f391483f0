"""The dialog that matches a second table's columns to those of the training table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from petcore.errors import PetError
from petcore.importing.expressions.syntax import as_name
from petgui.content.messages import Mismatch, Option, SecondFile
from petgui.dialogs.form import Entry, FormDialog

_FORMULA, _ABSENT = Option(True, "Work it out with a formula"), Option(False, "This table does not have it")
_LEAD = "These columns were used in training. This table lacks them, or has them in another form."


def ask_for_match(parent: QWidget, second: SecondFile, misfit: Mismatch, take: Callable[[SecondFile], object]) -> None:
    """Earlier answers are shown again, so that a wrong one can be changed."""
    spelled, entries = {as_name(each.value): each.value for each in misfit.offered}, {}
    for name, why, suggestion, may_lack in misfit.wanted:
        formula = dict(second.match).get(name, suggestion)
        source = False if name in second.without else spelled.get(formula, bool(formula) or None)
        options = [_FORMULA, *[_ABSENT] * may_lack, *misfit.offered]
        entries[name] = Entry(f"Where is {name}?", source, options=options)
        example = "such as mmol * 18, band(size, 20, 50) or if(sex == 'M', 1, 0)"
        entries[f"={name}"] = Entry("", formula if source is True else "", why, example=example)

    def match(given: dict[str, Any]) -> None:
        formulas, without = [], []
        for name in (each.name for each in misfit.wanted):
            if given[name] is False:
                without.append(name)
            elif formula := given[f"={name}"] if given[name] in (True, None) else as_name(given[name]):
                formulas.append((name, formula))
            else:
                raise PetError(f"Say where {name} is, or how to work it out.")
        take(SecondFile(second.file, tuple(formulas), tuple(without)))

    def show_formula(name: str, source: object) -> None:
        dialog.fields[f"={name}"].setVisible(source is True)

    dialog = FormDialog(parent, f"Match the columns of {second.file.path.name}", _LEAD, entries, match)
    dialog.problem.setText(misfit.problem)
    for name in (each.name for each in misfit.wanted):
        dialog.fields[f"={name}"].setAccessibleName(f"Formula for {name}")
        dialog.fields[name].chosen.connect(partial(show_formula, name))
        show_formula(name, dialog.fields[name].value)
