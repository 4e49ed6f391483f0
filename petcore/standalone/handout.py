"""What every export is written from."""

from dataclasses import dataclass

from petcore.data.schema import PERCENT, TIME, Feature
from petcore.models.model import Model
from petcore.report.cells import percent
from petcore.standalone.cases import Cases
from petcore.standalone.form import Form


class TooLarge(Exception):
    """The model does not fit the format. The message says in what way, without a full stop."""


@dataclass(frozen=True)
class Handout:
    model: Model
    form: Form
    cases: Cases

    @property
    def title(self) -> str:
        return f"Probability of {self.model.schema.subject}"

    @property
    def outputs(self) -> list[str]:
        """Their names, as `petcore predict` writes them."""
        return [f"probability_{label}" for label in self.model.schema.classes] or ["probability"]

    @property
    def notes(self) -> list[str]:
        model, schema = self.model, self.model.schema
        lines = [
            f"{self.title}, by {model.name}. It was trained on {model.card.n_rows:,} rows on {model.card.day}, "
            f"by PET Lab {model.card.version}.",
            *(f"It is meant for rows where {condition}." for condition in schema.recipe.where),
        ]
        if model.threshold is not None:
            lines.append(
                f"The decision is {schema.positive} from a probability of {percent(model.threshold)} up, and "
                f"otherwise {schema.negative}."
            )
        return lines


def described(column: Feature, date: str) -> str:
    """What to put in a column. `date` says how the format takes one."""
    if column.kind == "nominal":
        labels = [column.categories[code] for code in column.shown_order]
        what = ", ".join(labels[:12]) + (f" or {len(labels) - 12:,} others" if labels[12:] else "")
    else:
        units = {PERCENT: "a fraction, so that 15% is 0.15", TIME: "a fraction of a day, so that 06:00 is 0.25"}
        what = date if column.kind == "date" else units.get(column.unit, "a number")
    return what if column.title == column.name else f"{column.title}: {what}"
