"""What a user can decide about how a table is read. Whatever is left undecided is guessed."""

import codecs
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Any

from petcore.data.schema import Feature, OutcomeNames
from petcore.errors import PetError, unknown
from petcore.importing.column_names import listed_names
from petcore.importing.expressions.syntax import as_name
from petcore.importing.labels import Lookup
from petcore.words import one_line

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
KINDS = ("numeric", "nominal", "date")  # each is also the choice that lists the columns to read so
LAYOUT = ("sheet", "separator", "header", "encoding", "skip_test_file", "all_rows")  # these decide the table's cells
NAMES = ("event", "positive_name", "negative_name")  # these change only what the outcome is called
DESCRIPTIONS = ("label", "unit", "order")  # and these only how a column is shown
COLUMN_LISTS = (*KINDS, "ignore", "use", "scores")
ONE_COLUMN = ("target", "group", "follow_up", "weights", "counts")
_ABOUT_OUTCOME = ("positive", "threshold", "all_classes", "competing", "prevalence", *NAMES)
_ABOUT_COLUMNS = (*ONE_COLUMN, *_ABOUT_OUTCOME, "horizon", *COLUMN_LISTS, "where", "derive", *DESCRIPTIONS)


@dataclass(frozen=True)
class Choices:
    """Each field is a keyword of `load_dataset`, and a flag with hyphens for its underscores."""

    target: str | None = None
    positive: tuple[str, ...] = ()
    threshold: float | None = None
    all_classes: bool = False
    follow_up: str | None = None  # a column of times, or two of dates as START,END
    horizon: float | None = None
    competing: tuple[str, ...] = ()
    weights: str | None = None
    counts: str | None = None
    prevalence: float | None = None
    event: str | None = None
    positive_name: str | None = None
    negative_name: str | None = None
    numeric: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    derive: tuple[str, ...] = ()
    label: tuple[str, ...] = ()  # each is COLUMN=TEXT
    unit: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    group: str | None = None
    group_identical: bool = False
    no_group: bool = False
    missing: tuple[str, ...] = ()
    exact_labels: bool = False
    decimal: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    separator: str | None = None
    header: int | None = None  # the line that names the columns, from 1; 0 for none
    encoding: str | None = None
    skip_test_file: bool = False
    all_rows: bool = False  # also those that are hidden, or marked as no real response

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Choices":
        """Check and normalise keywords as they come from Python, flags or JSON."""
        defaults = {field.name: field.default for field in fields(cls)}
        tidied = {}
        for key, value in given.items():
            if key not in defaults:
                raise unknown("import choice", key, defaults)
            if value is not None:
                tidied[key] = _tidy(key, value, defaults[key])
        return cls(**tidied)

    def check_together(self) -> None:
        given = self.to_dict()
        for first, second in (
            *(("all_classes", other) for other in ("follow_up", "prevalence", "threshold")),
            *(("prevalence", other) for other in ("weights", "follow_up")),
            ("follow_up", "threshold"),
        ):
            if first in given and second in given:
                raise PetError(f"--{first} and --{second} cannot be used together.".replace("_", "-"))
        if not self.follow_up and (self.horizon is not None or self.competing):
            raise PetError("--horizon and --competing need the column of follow-up times (--follow-up).")

    def to_dict(self) -> dict[str, Any]:
        """The choices that were made, as JSON holds them."""
        made = ((f.name, getattr(self, f.name)) for f in fields(self) if getattr(self, f.name) != f.default)
        return {key: list(value) if isinstance(value, tuple) else value for key, value in made}

    @property
    def outcome_names(self) -> OutcomeNames:
        return OutcomeNames(self.event or "", self.positive_name or "", self.negative_name or "")

    def changed(self, changes: Mapping[str, Any]) -> "Choices":
        """These choices with some more, and without those that the change makes pointless.

        A `list` adds to a choice, and its columns leave the lists that contradict it. Anything else replaces.

        >>> Choices(target="a", positive="yes", ignore=("b", "c")).changed({"target": "b", "use": ["c"]}).to_dict()
        {'target': 'b', 'ignore': ['b'], 'use': ['c']}
        """
        merged = self.to_dict()
        differing = {key for key, value in changes.items() if merged.get(key) not in (value, [value])}
        if differing & {"sheet", "separator", "header", "encoding"}:  # the columns may be others now
            merged |= dict.fromkeys(_ABOUT_COLUMNS) | dict.fromkeys(["header"] if "sheet" in differing else [])
            merged = Choices.of(merged).to_dict()
        elif "target" in differing:
            merged |= dict.fromkeys(_ABOUT_OUTCOME)
        elif differing & {"positive", "threshold"}:
            merged |= dict.fromkeys(NAMES)
        for key, value in changes.items():
            if isinstance(value, list):
                moved = set(value)
                for rival in next((keys for keys in (KINDS, ("ignore", "use")) if key in keys), (key,)):
                    merged[rival] = [item for item in merged.get(rival, ()) if item not in moved]
                merged[key] += value
            else:
                merged[key] = value
        return Choices.of(merged)

    def described(self, feature: Feature) -> Feature:
        """With the label, the unit and the order of categories that were chosen for it. Names must be exact."""
        start = f"{feature.name}="
        label, unit, order = (
            next((item.removeprefix(start) for item in getattr(self, key) if item.startswith(start)), "")
            for key in DESCRIPTIONS
        )
        if not (label or unit or order):
            return feature
        lookup, what = Lookup(feature.categories), f"category of {feature.name!r} called"
        first = tuple(lookup.find(what, each) for each in listed_names(order, feature.categories))
        return replace(
            feature, label=label or feature.label, measured_in=unit or feature.measured_in, order=first or feature.order
        )

    def with_exact_names(self, names: list[str]) -> "Choices":
        """A column may be given in another letter case, by its number, or in a list with commas."""
        lookup = Lookup(names)

        def exact(name: str) -> str:
            if lookup.get(name) is None and name.isdecimal() and 1 <= int(name) <= len(names):
                return names[int(name) - 1]
            return lookup.find("column", name)

        changes: dict[str, Any] = {key: exact(name) for key in ONE_COLUMN if (name := getattr(self, key))}
        for key in COLUMN_LISTS:
            parts = [part for item in getattr(self, key) for part in listed_names(item, names)]
            if key == "scores":  # one may be in a test table only
                parts = [part for part in parts if lookup.get(part)]
            changes[key] = tuple(dict.fromkeys(map(exact, parts)))
        for key in DESCRIPTIONS:
            texts = {}
            for item in getattr(self, key):
                cuts = [at for at, letter in enumerate(item) if letter == "="]
                if not cuts:
                    raise PetError(f"--{key} takes COLUMN=TEXT, and {item!r} has no '='.")
                at = next((at for at in cuts if lookup.get(item[:at].strip())), cuts[0])
                texts[exact(item[:at].strip())] = item[at + 1 :].strip()  # the last one for a column holds
            changes[key] = tuple(f"{name}={text}" for name, text in texts.items() if text)
        for first, second in (*combinations(KINDS, 2), ("ignore", "use")):
            for name in set(changes[first]).intersection(changes[second]):
                raise PetError(f"The column {name!r} is given to both --{first} and --{second}.")
        return replace(self, **changes)


def as_flags(choices: Mapping[str, Any]) -> list[str]:
    """The command-line arguments that repeat stored choices, not yet quoted for a shell.

    >>> as_flags({"positive": "-1", "ignore": ["a", "b"], "separator": ";", "group_identical": True})
    ['--positive=-1', '--ignore', 'a', '--ignore', 'b', '--separator', 'semicolon', '--group-identical']
    """
    separator_names = {character: name for name, character in SEPARATORS.items()}
    arguments = []
    for key, value in choices.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            arguments.append(flag)
        elif value is not None and value is not False:
            for item in value if isinstance(value, list | tuple) else [value]:
                text = separator_names.get(str(item), str(item)) if key == "separator" else str(item)
                arguments += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return arguments


def _tidy(key: str, value: Any, default: Any) -> Any:
    if default == ():
        if isinstance(value, Mapping):  # from columns to their expressions, or descriptions
            texts = {name: text if isinstance(text, str) else ",".join(map(str, text)) for name, text in value.items()}
            value = [
                f"{as_name(name)} = {text}" if key == "derive" else f"{name}={text}" for name, text in texts.items()
            ]
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(dict.fromkeys(str(item) for item in items))
    if default is False:
        return bool(value)
    text = str(value)
    if key in NAMES:
        return " ".join(one_line(text).split()) or None
    if key in ("threshold", "horizon", "prevalence"):
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not abs(number) < 3.4e38:
            raise PetError(f"The {key} must be a number, not '{text}'.")
        if (key == "horizon" and number <= 0) or (key == "prevalence" and not 0 < number < 1):
            raise PetError(f"The {key} must be {'above 0' if key == 'horizon' else 'between 0 and 1'}, not {text}.")
        return number
    if key == "header":
        if not text.isdecimal():
            raise PetError(f"The header must be a line number, or 0 for none, not '{text}'.")
        return int(text)
    if key == "separator":
        text = SEPARATORS.get(text, text.replace("\\t", "\t"))
        if len(text) != 1 or not text.isascii() or text in "\"'\r\n\0":
            raise PetError(f"The separator must be one character or one of {', '.join(SEPARATORS)}, not '{value}'.")
    elif key == "decimal" and text not in (".", ","):
        raise PetError(f"The decimal mark must be '.' or ',', not '{text}'.")
    elif key == "date_order" and text not in DATE_ORDERS:
        raise unknown("date order", text, DATE_ORDERS)
    elif key == "encoding":
        try:
            return codecs.lookup(text).name.removesuffix("-sig")
        except (LookupError, ValueError) as error:
            raise PetError(f"There is no encoding '{text}'. Examples are utf-8, cp1250 and shift_jis.") from error
    return text
