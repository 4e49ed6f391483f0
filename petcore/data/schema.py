"""What a table's columns are: all that is needed to read more rows like its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

UNSEEN = -1  # the code of a category that the training table does not have
PERCENT, TIME = "%", "time"  # units: the values are fractions; the values are days, so 06:00 is 0.25
_DECIMAL_MARKS, _DATE_ORDERS = (".", ","), ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["numeric", "nominal", "date"]  # a date is a number: days since 1970-01-01
    categories: tuple[str, ...] = ()  # of a nominal feature, seen or not; a cell holds an index into them

    # The rest says how the table wrote the column. It plays no part in learning, or in comparing features.
    label: str = field(default="", compare=False)  # the file's description of it, to show beside the name
    unit: str = field(default="", compare=False)  # PERCENT, TIME or a currency's sign
    spelling: str = field(default="", compare=False)  # its decimal mark or date order, where that mattered
    codes: tuple[str, ...] = field(default=(), compare=False)  # the file's code for each category, if it has codes
    missing: tuple[str, ...] = field(default=(), compare=False)  # the codes that the file declares missing
    stray_words: tuple[str, ...] = field(default=(), compare=False)  # other cells that were counted as missing
    magnitudes: tuple[float, ...] = field(default=(), compare=False)  # the least and greatest size, zero apart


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
class OutcomeNames:
    """What the user calls the outcome and its classes. Each is empty unless given."""

    event: str = ""
    positive: str = ""
    negative: str = ""


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    target: str  # the outcome's column
    positive: str  # the class whose probability is estimated, as the table spells it
    negative: str
    spellings: Spellings = Spellings()
    names: OutcomeNames = OutcomeNames()
    codes: tuple[str, ...] = field(default=(), compare=False)  # the file's for the negative and the positive class

    @property
    def event(self) -> str:
        """A phrase to follow "probability of".

        >>> Schema((), "died_14d", "1", "0").event, Schema((), "age", "> 48", "<= 48").event
        ('died_14d = 1', 'age > 48')
        """
        is_cut = self.positive_name.startswith(("<", ">"))
        return self.names.event or f"{self.target} {'' if is_cut else '= '}{self.positive_name}"

    @property
    def positive_name(self) -> str:
        return self.names.positive or self.positive

    @property
    def negative_name(self) -> str:
        return self.names.negative or self.negative

    @property
    def outcome(self) -> Feature:
        """The outcome as a column, whose categories are the negative and the positive class."""
        return Feature(
            self.target, "nominal", (self.negative, self.positive), codes=self.codes if self.codes[1:] else ()
        )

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
        """Plain dicts and lists, without the fields that are at their defaults."""
        return {
            "features": [_to_json(feature) | {"categories": list(feature.categories)} for feature in self.features],
            "target": self.target,
            "positive": self.positive,
            "negative": self.negative,
            "spellings": _to_json(self.spellings),
            "names": _to_json(self.names),
        } | ({"codes": list(self.codes)} if self.codes else {})

    @classmethod
    def from_json(cls, raw: Any) -> "Schema":
        """Raises ValueError unless `raw` is what some release's `to_json` gives. Other keys are passed over."""
        try:
            spellings, names = raw.get("spellings", {}), raw.get("names", {})
            return cls(
                tuple(_feature(feature) for feature in raw["features"]),
                _text(raw["target"]),
                _text(raw["positive"]),
                _text(raw["negative"]),
                Spellings(
                    _texts(spellings.get("missing", [])),
                    _one_of(spellings.get("exact_labels", False), False, True),
                    _one_of(spellings.get("decimal"), None, *_DECIMAL_MARKS),
                    _one_of(spellings.get("date_order"), None, *_DATE_ORDERS),
                ),
                OutcomeNames(*(_text(names.get(key, "")) for key in ("event", "positive", "negative"))),
                _texts(raw.get("codes", []))[:2],
            )
        except (AttributeError, KeyError, TypeError, OverflowError) as error:
            raise ValueError("the description of the columns is malformed") from error


def _to_json(record: Any) -> dict[str, Any]:
    values = {f.name: getattr(record, f.name) for f in fields(record) if getattr(record, f.name) != f.default}
    return {key: list(value) if isinstance(value, tuple) else value for key, value in values.items()}


def _feature(raw: Any) -> Feature:
    feature = Feature(
        _text(raw["name"]),
        _one_of(raw["kind"], "numeric", "nominal", "date"),
        _texts(raw["categories"]),
        label=_text(raw.get("label", "")),
        unit=_text(raw.get("unit", "")),
        spelling=_one_of(raw.get("spelling", ""), "", *_DECIMAL_MARKS, *_DATE_ORDERS),
        codes=_texts(raw.get("codes", [])),
        missing=_texts(raw.get("missing", [])),
        stray_words=_texts(raw.get("stray_words", [])),
        magnitudes=tuple(float(size) for size in raw.get("magnitudes", [])),
    )
    if len(feature.codes) not in (0, len(feature.categories)) or (feature.categories and feature.kind != "nominal"):
        raise ValueError("a column's categories do not fit its kind or its codes")
    if len(feature.magnitudes) not in (0, 2) or not all(0 < size < math.inf for size in feature.magnitudes):
        raise ValueError("a column's magnitudes are out of range")
    return feature


def _one_of(value: Any, *allowed: Any) -> Any:
    if value not in allowed:
        raise ValueError("a column's kind or spelling is unknown")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("not a text")
    return value


def _texts(items: Any) -> tuple[str, ...]:
    if not isinstance(items, list):
        raise TypeError("not a list")
    return tuple(map(_text, items))
