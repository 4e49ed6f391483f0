"""What a table's columns are: all that is needed to read more rows like its own."""

import math
import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np

UNSEEN = -1  # the code of a category that the training table does not have
PERCENT, TIME = "%", "time"  # units: the values are fractions; the values are days, so 06:00 is 0.25
_DECIMAL_MARKS, _DATE_ORDERS = (".", ","), ("dmy", "mdy", "ymd")

# What a column is to a study. A site or a time is a feature too, unless a design splits by it.
Role = Literal["feature", "outcome", "person", "follow-up", "weight", "site", "time", "score", "set aside"]


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numeric", "nominal", "date"]  # a date is a number: days since 1970-01-01
    categories: tuple[str, ...] = ()  # of a nominal feature, seen or not; a cell holds an index into them

    # The rest says how the table wrote the column. It plays no part in learning, or in comparing features.
    label: str = field(default="", compare=False)  # the file's description of it, to show beside the name
    measured_in: str = field(default="", compare=False)  # the user's word for its unit, such as mg/dL
    order: tuple[str, ...] = field(default=(), compare=False)  # the categories that the user wants shown first
    unit: str = field(default="", compare=False)  # PERCENT, TIME or a currency's sign
    spelling: str = field(default="", compare=False)  # its decimal mark or date order, where that mattered
    codes: tuple[str, ...] = field(default=(), compare=False)  # the file's code for each category, if it has codes
    missing: tuple[str, ...] = field(default=(), compare=False)  # the codes that the file declares missing
    missing_ranges: tuple[tuple[float, float], ...] = field(default=(), compare=False)  # likewise, from and to
    stray_hashes: tuple[int, ...] = field(default=(), compare=False)  # of other cells that were counted as missing
    magnitudes: tuple[float, ...] = field(default=(), compare=False)  # about the least and greatest size, zero apart

    def __post_init__(self) -> None:
        if len(self.codes) not in (0, len(self.categories)) or (self.categories and self.kind != "nominal"):
            raise ValueError("a column's categories do not fit its kind or its codes")
        if len(self.magnitudes) not in (0, 2) or not all(0 < size < math.inf for size in self.magnitudes):
            raise ValueError("a column's magnitudes are out of range")
        if self.spelling not in ("", *_DECIMAL_MARKS, *_DATE_ORDERS):
            raise ValueError("a column's spelling is unknown")

    @property
    def title(self) -> str:
        """What a table or a figure calls it."""
        return (self.label or self.name) + (f" ({self.measured_in})" if self.measured_in else "")

    @property
    def shown_order(self) -> list[int]:
        """The codes of its categories, in the user's order; or else by size, if they are numbers or bands.

        >>> Feature("size", "nominal", ("20-50", "<=20", ">50")).shown_order
        [1, 0, 2]
        """
        codes = list(range(len(self.categories)))
        sizes = [re.match(r"(<|≤|under |up to )?(>|≥|over )?[=(\[ ]*(-?\d+\.?\d*)", label) for label in self.categories]
        if (keys := [(float(size[3]), bool(size[2]) - bool(size[1])) for size in sizes if size]) and all(sizes):
            codes.sort(key=keys.__getitem__)
        place = {label: place for place, label in enumerate(self.order)}
        return sorted(codes, key=lambda code: place.get(self.categories[code], len(place)))


@dataclass(frozen=True)
class Spellings:
    """How the table wrote its cells. Each field is the import choice of that name."""

    missing: tuple[str, ...] = ()
    exact_labels: bool = False
    decimal: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *_DECIMAL_MARKS) or self.date_order not in (None, *_DATE_ORDERS):
            raise ValueError("a column's spelling is unknown")


@dataclass(frozen=True)
class OutcomeNames:
    """What the user calls the outcome and its classes. Each is empty unless given."""

    event: str = ""
    positive: str = ""
    negative: str = ""


@dataclass(frozen=True)
class ByHorizon:
    """The outcome is an event within a time. A row with any label but the event's or a competing one is censored."""

    follow_up: str  # the column of times
    horizon: float  # in that column's unit
    competing: tuple[str, ...] = ()  # the labels of events that rule this one out
    period: str = ""  # the horizon in words, such as "5 years"


@dataclass(frozen=True)
class Outcome:
    """How a table's column becomes the outcome: yes or no, an event by a horizon, or one of several classes."""

    column: Feature  # its categories are all the labels that it had, or the two sides of the threshold
    positives: tuple[str, ...]
    unknown: tuple[str, ...] = ()  # the labels that mean "not known"; their rows are left out
    threshold: float | None = None  # for a column of numbers
    rest_unlisted: bool = False  # an earlier release did not record which labels made up the negative class
    by_horizon: ByHorizon | None = None
    all_classes: bool = False  # each label is a class with a probability of its own


@dataclass(frozen=True)
class Recipe:
    """The steps from a table to its features and outcome. Every later table goes through the same steps."""

    outcome: Outcome | None = None  # None where the two classes are the column's only labels
    where: tuple[str, ...] = ()  # conditions that a row must meet
    derived: tuple[tuple[str, str], ...] = ()  # each new column's name and expression, in order
    sources: tuple[Feature, ...] = ()  # the table's own columns that those expressions read
    roles: dict[str, Role] = field(default_factory=dict)  # of the columns that are more than a feature, or less
    group: str = ""  # the id by which rows are kept together
    weights: str = ""  # the column of sampling weights
    counts: str = ""  # the column of how many cases each row stands for
    prevalence: float | None = None  # the population's share of positives, to which the classes are weighted


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    target: str  # the outcome's column
    positive: str  # the class whose probability is estimated, as the table spells it
    negative: str
    spellings: Spellings = Spellings()
    names: OutcomeNames = OutcomeNames()
    recipe: Recipe = field(default_factory=Recipe, compare=False)

    @property
    def event(self) -> str:
        """A phrase to follow "probability of".

        >>> Schema((), "died_14d", "1", "0").event, Schema((), "age", "> 48", "<= 48").event
        ('died_14d = 1', 'age > 48')
        """
        is_cut = self.positive_name.startswith(("<", ">"))
        event = f"{self.target} {'' if is_cut else '= '}{self.positive_name}"
        if by_horizon := self.outcome.by_horizon:
            is_flag = self.positive_name.lower() in ("1", "yes", "true")
            event = f"{self.target if is_flag else event} within {by_horizon.period}"
        return event if self.classes else self.names.event or event

    @property
    def subject(self) -> str:
        """As `event`, but for all that a model predicts. With several classes, `event` is only one of them."""
        return (
            f"each of the {len(self.classes)} classes of {self.names.event or self.target}"
            if self.classes
            else self.event
        )

    @property
    def classes(self) -> tuple[str, ...]:
        """Every class that gets a probability of its own; none where the outcome is yes or no."""
        return self.outcome.column.categories if self.outcome.all_classes else ()

    @property
    def positive_name(self) -> str:
        return self.names.positive or self.positive

    @property
    def negative_name(self) -> str:
        return self.names.negative or self.negative

    @property
    def outcome(self) -> Outcome:
        plain = Outcome(Feature(self.target, "nominal", (self.negative, self.positive)), (self.positive,))
        return self.recipe.outcome or plain

    @cached_property
    def n_categories(self) -> np.ndarray:
        """(n_features,) int32; 0 for a feature that is not nominal."""
        counts = np.array([len(f.categories) if f.kind == "nominal" else 0 for f in self.features], dtype=np.int32)
        counts.flags.writeable = False
        return counts

    def __getstate__(self) -> dict[str, Any]:
        # An array comes out of another process writable, which would compile every kernel a second time.
        return {name: value for name, value in self.__dict__.items() if name != "n_categories"}

    def to_json(self) -> dict[str, Any]:
        """Plain dicts and lists. A feature's empty fields are left out, since a table may have thousands."""
        plain = msgspec.json.decode(msgspec.json.encode(self))
        return plain | {"features": [{key: v for key, v in each.items() if v} for each in plain["features"]]}

    @classmethod
    def from_json(cls, raw: Any) -> "Schema":
        """Raises ValueError unless `raw` is what some release's `to_json` gives. Other keys are passed over."""
        try:
            return msgspec.convert(raw if "recipe" in raw else _upgraded(raw), cls)
        except (ValueError, AttributeError, KeyError, TypeError) as error:
            raise ValueError("the description of the columns is malformed") from error


def word_hash(word: str) -> int:
    """Enough to know a word again, and too little to recover it: countless texts share each value."""
    return zlib.crc32(word.encode()) & 0xFFFFF


def _upgraded(raw: dict[str, Any]) -> dict[str, Any]:
    """Releases 1 and 2 kept stray words as text, and the outcome's rule only in the names of its classes."""
    positive, negative = raw["positive"], raw["negative"]
    column = {"name": raw["target"], "kind": "nominal", "categories": [negative, positive]}
    outcome: dict[str, Any] = {"column": column | {"codes": raw.get("codes", [])}, "positives": [positive]}
    low, high = sorted((positive, negative))
    if (cut := re.fullmatch(r"<= (-?[\d.]+(?:e[-+]\d+)?)", low)) and high == f"> {cut[1]}":
        outcome["threshold"] = float(cut[1])
    outcome["rest_unlisted"] = negative == f"not {positive}"
    features = [each | {"stray_hashes": list(map(word_hash, each.get("stray_words", ())))} for each in raw["features"]]
    group = raw.get("origin", {}).get("choices", {}).get("group") or ""
    return raw | {"features": features, "recipe": {"outcome": outcome, "group": group}}
