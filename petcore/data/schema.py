"""What a table's columns are: all that is needed to read more rows like its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

UNSEEN = -1  # the code of a category that the training table does not have


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numeric", "nominal", "date"]  # a date is a number: days since 1970-01-01
    categories: tuple[str, ...] = ()  # of a nominal feature, seen or not; a cell holds an index into them


@dataclass(frozen=True)
class Spellings:
    """How the table wrote its cells. Each field is the import choice of that name."""

    missing: tuple[str, ...] = ()
    exact_labels: bool = False
    decimal: str | None = None
    date_order: str | None = None

    @classmethod
    def of(cls, choices: Mapping[str, Any]) -> "Spellings":
        missing = tuple(map(str, choices.get("missing", ())))
        return cls(missing, bool(choices.get("exact_labels")), choices.get("decimal"), choices.get("date_order"))


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    target: str  # the outcome's column
    positive: str  # the class whose probability is estimated
    negative: str
    spellings: Spellings = Spellings()

    @cached_property
    def n_categories(self) -> np.ndarray:
        """(n_features,) int32; 0 for a feature that is not nominal."""
        counts = np.array([len(f.categories) if f.kind == "nominal" else 0 for f in self.features], dtype=np.int32)
        counts.flags.writeable = False
        return counts

    def __getstate__(self) -> dict[str, Any]:
        # An array comes out of another process writable, which would compile every kernel a second time.
        return {name: value for name, value in self.__dict__.items() if name != "n_categories"}
