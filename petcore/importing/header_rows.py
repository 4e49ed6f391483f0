"""The rows that some programs write between the names and the data: Qualtrics' questions, and Orange's types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from petcore.importing.labels import fold, tidy
from petcore.importing.raw_table import Kind

_ORANGE_KINDS: dict[str, Kind] = {"c": "numeric", "d": "nominal", "t": "date", "s": "text"}
_ORANGE_TYPE = re.compile(r"c|continuous|numeric|d|discrete|categorical|t|time|s|string|text")
_ORANGE_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight|\S+=.*")
_ORANGE_PREFIX = re.compile(r"([cmiw]?)([CDTS]?)([cmiw]?)#(.+)")
_ORANGE_ASIDE = {"m": "one of Orange's meta columns", "i": "a column that Orange ignores", "w": "Orange's row weights"}


@dataclass(frozen=True)
class Heading:
    name: str
    label: str = ""
    kind: Kind | None = None
    aside: str = ""  # why it is no feature
    role: str = ""  # "outcome" or "weight"


@dataclass(frozen=True)
class Header:
    headings: list[Heading]
    n_rows: int = 1

    @classmethod
    def labelled(cls, names: Sequence[str], labels: Sequence[str], n_rows: int = 2) -> "Header":
        pairs = zip(names, map(tidy, labels), strict=True)
        return cls([Heading(name, "" if label in (name, "-") else label) for name, label in pairs], n_rows)


def known_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The header that these first rows begin with, if it is in one of the programs' forms."""
    if len(rows) < 2:
        return None
    names, second, third = rows[0], rows[1], rows[2] if rows[2:] else []
    if _holds_import_ids(third):
        return Header.labelled(names, second, 3)
    if _holds_import_ids(second):
        return Header.labelled(names, names)
    pairs = {(fold(name), fold(label)) for name, label in zip(names, second, strict=True)}
    if pairs & {("responseid", "response id"), ("startdate", "start date"), ("v1", "responseid")}:
        return Header.labelled(names, second)
    return _orange_rows(names, second, third) or _orange_prefixes(names)


def _holds_import_ids(row: Sequence[str]) -> bool:
    return any(re.match(r"""\s*\{\s*["']ImportId["']""", cell) for cell in row)


def _orange_rows(names: Sequence[str], types: Sequence[str], flags: Sequence[str]) -> Header | None:
    types, words = [cell.strip() for cell in types], [re.split(r"(?<!\\) ", cell.strip()) for cell in flags]
    # A nominal column may list its values in place of its type.
    if not flags or not all(not cell or " " in cell or _ORANGE_TYPE.fullmatch(cell) for cell in types):
        return None
    if not all(_ORANGE_FLAG.fullmatch(word) for cell in words for word in cell if word):
        return None
    spelled_out = any(len(cell) > 1 and _ORANGE_TYPE.fullmatch(cell) for cell in types) or ["class"] in words
    if not spelled_out and not (all(types) and [""] in words):  # single letters could be a table's data
        return None
    headings = []
    for name, kind, cell in zip(names, types, words, strict=True):
        letter = "d" if " " in kind else {"numeric": "c", "categorical": "d", "text": "s"}.get(kind, kind[:1])
        headings.append(_orange_heading(name, letter, "".join(word[:1] for word in cell if "=" not in word)))
    return Header(headings, 3)


def _orange_prefixes(names: Sequence[str]) -> Header | None:
    found = [_ORANGE_PREFIX.fullmatch(name.strip()) for name in names]
    if not any(match and match[2] for match in found):
        return None
    return Header(
        [
            _orange_heading(match[4], match[2].lower(), match[1] + match[3])
            if match and match[4] != name.strip()[1:]
            else Heading(name)
            for name, match in zip(names, found, strict=True)
        ]
    )


def _orange_heading(name: str, kind: str, roles: str) -> Heading:
    aside = next((why for role, why in _ORANGE_ASIDE.items() if role in roles), "")
    return Heading(name, "", _ORANGE_KINDS.get(kind), aside, "outcome" if "c" in roles else "weight" * ("w" in roles))
