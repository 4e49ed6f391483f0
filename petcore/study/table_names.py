"""What a study calls its tables."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, count

from petcore.data.dataset import Dataset, Origin


def reading_name(data: Dataset, earlier: Origin, taken: Collection[str]) -> str | None:
    """A name for a second reading of a file, which says how it differs. None if it is no such thing."""
    ours, theirs = data.origin.choices, earlier.choices
    if data.origin.source != earlier.source:
        return None
    changed = [key for key in {**ours, **theirs} if _words(ours.get(key)) != _words(theirs.get(key))]
    if not changed:
        return None
    key = "target" if "target" in changed else changed[0]
    flag = key.replace("_", "-")
    return unused_name(f"{data.name} ({f'{flag} {_words(ours[key])}'.strip() if key in ours else f'no {flag}'})", taken)


def _words(choice: object) -> str | None:
    if choice is None or choice is True:
        return choice and ""
    return ", ".join(map(str, choice)) if isinstance(choice, list | tuple) else str(choice)


def unused_name(name: str, taken: Collection[str]) -> str:
    """
    >>> unused_name("test table", ["test table"])
    'test table 2'
    """
    names: Iterable[str] = chain([name], (f"{name} {number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def renamed(data: Dataset, name: str) -> Dataset:
    return data if name == data.name else replace(data, name=name)
