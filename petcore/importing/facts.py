"""How a table was read: what `petcore inspect` prints and the import dialog shows."""

from dataclasses import dataclass
from typing import Literal

from petcore.data.schema import Role, Schema
from petcore.importing.choices import Choices
from petcore.importing.notices import Notice

Use = Literal["feature", "target", "group", "ignored"]


@dataclass(frozen=True)
class ColumnFacts:
    name: str
    kind: str
    use: Use
    role: Role  # what it is, or is proposed to be while a question about it is open
    missing: int
    summary: str  # its range or its categories, or why it is set aside
    label: str = ""  # the file's description of it


@dataclass(frozen=True)
class TableFacts:
    n_rows: int  # those with an outcome, once that is known
    columns: tuple[ColumnFacts, ...]
    target: str | None
    positive: str | None
    negative: str
    classes: dict[str, int]
    takes_threshold: bool  # the outcome column holds more than two numbers
    notices: tuple[Notice, ...]  # gravest first
    choices: Choices  # as given, with columns under their exact names
    sheets: tuple[str, ...]
    layout: dict[str, str | int]  # the sheet, separator, header and encoding used, where the format has them

    @property
    def outcome(self) -> Schema | None:
        """The outcome and its names, once its classes are settled."""
        if self.target is None or self.positive is None or not self.negative:
            return None
        return Schema((), self.target, self.positive, self.negative, names=self.choices.outcome_names)

    @property
    def obstacle(self) -> Notice | None:
        """The fault or open question that keeps the table from being used."""
        return next((notice for notice in self.notices if notice.level in ("fault", "question")), None)
