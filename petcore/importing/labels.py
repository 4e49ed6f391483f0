"""When two spellings are one label, and which words stand for a missing value."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from petcore.errors import unknown

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "#SPILL!")
ALWAYS_MISSING = ("", "?", *SPREADSHEET_ERRORS)
# Folded. Among numbers or dates these are missing; among labels they may well be labels.
MISSING_WORDS = frozenset(
    {"na", "n/a", "n.a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "nil", "missing", "(blank)"}
    | {"\\n", "-", "--", "---", ".", "..", "..."}
)
TRUTH_WORDS = (frozenset({"0", "false", "f", "no", "n"}), frozenset({"1", "true", "t", "yes", "y"}))  # folded
_PUNCTUATION = str.maketrans("‘’“”‐–—−", "''\"\"----")
_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\ufeff]|^'(?=[-+=@])")
_WHOLE_NUMBER = re.compile(r"([-+]?\d+)[.,]0{1,2}")
_FULL_STOP = re.compile(r"(?<=\w)\.$")


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen, or the apostrophe that guards it in a spreadsheet."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


@lru_cache(maxsize=10_000)
def fold(text: str) -> str:
    """What all spellings of one label share.

    >>> [fold(text) for text in ("YES ", "Yes.", "1.0", "Don’t")]
    ['yes', 'yes', '1', "don't"]
    """
    text = unicodedata.normalize("NFKC", tidy(text)).casefold().translate(_PUNCTUATION)
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else _FULL_STOP.sub("", text)


def number_in(label: str) -> float | None:
    return float(label.replace(",", ".")) if re.fullmatch(r"-?\d{1,15}([.,]\d+)?", label) else None


def truth_in(label: str) -> bool | None:
    return next((bool(truth) for truth, words in enumerate(TRUTH_WORDS) if fold(label) in words), None)


class Lookup:
    """Finds a name as it is spelled, or else by folding, provided that leaves no doubt."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._folded: dict[str, str | None] = {}

    def get(self, name: str) -> str | None:
        if name in self._names:
            return name
        if not self._folded:
            for known in self._names:
                key = fold(known)
                self._folded[key] = None if key in self._folded else known
        return self._folded.get(fold(name))

    def find(self, what: str, name: str) -> str:
        found = self.get(name)
        if found is None:
            raise unknown(what, name, self._names)
        return found
