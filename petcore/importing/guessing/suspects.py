"""Numbers that may not be measurements. A guess could spoil real values, so the user is asked."""

from collections.abc import Iterator

import numpy as np

from petcore.importing.column_names import names_a_code
from petcore.importing.expressions.syntax import as_name
from petcore.importing.guessing.columns import Column
from petcore.importing.notices import Fix, Notice
from petcore.words import counted, joined

_SAMPLE = 2000
_NINES = [10**digits - 1 for digits in range(1, 10)]
# A column is suspect only if one of these is its least or greatest value. Their companions then go with them.
_CODES = np.array([*_NINES, 99.9, 99.99, 999.9, 999.99, 9999.9, 777, 888, 998, 7777, 8888, 9998, -1, -7, -8, -88, -98])
_CODES = np.concatenate([_CODES, -_CODES[_CODES > 0]])
_COMPANIONS = np.array([7, 8, 77, 88, 97, 98, 996, 997, 9997, -2, -3, -77, -97, -997])


def suspicions(column: Column) -> list[Notice]:
    if column.kind != "numeric" or column.n_missing == len(column.values):
        return []
    sample = column.values[:: 1 + len(column.values) // _SAMPLE]
    sample = sample[~np.isnan(sample)]
    return [*_codes(column, sample)] or [*_missing_codes(column, sample)] or [*_two_scales(column, sample)]


def _codes(column: Column, sample: np.ndarray) -> Iterator[Notice]:
    told = any(notice.name == "leading-zeros" for notice in column.notices)
    if told or not names_a_code(column.name) or (sample % 1).any():
        return
    if 3 <= len(np.unique(sample)) <= len(sample) / 2:
        text = (
            "looks like a code, but was read as a number, whose order counts. "
            "It can be read as categories, keep rows together, or be set aside."
        )
        fixes = (
            Fix("Read as nominal", {"nominal": [column.name]}),
            Fix("Keep together", {"group": column.name}),
            Fix("Set aside", {"ignore": [column.name]}),
        )
        yield Notice("code-as-number", text, "note", fixes, columns=(column.name,))


def _missing_codes(column: Column, sample: np.ndarray) -> Iterator[Notice]:
    """A usual code that is twice the size of any other value, or alone below zero. An age of 99 is neither."""
    values = column.values
    codes = _CODES.astype(values.dtype)
    largest = np.abs(sample[~np.isin(sample, codes) & ~np.isin(sample, _COMPANIONS)]).max(initial=0)
    ends = [end for end in column.ends if end in codes and (end < 0 or end >= 2 * largest)]
    if not ends:
        return
    distinct, sizes = np.unique(values, return_counts=True)
    distinct, sizes = distinct[~np.isnan(distinct)], sizes[~np.isnan(distinct)]
    usual = np.isin(distinct, codes) | np.isin(distinct, _COMPANIONS)
    others = distinct[~usual]
    if len(others) < 2:
        return
    apart = np.abs(distinct) >= 2 * np.abs(others).max()
    if others.min() >= 0 and len(others) >= 5 and not (-1 in distinct and -2 in distinct and others.max() < 20):
        apart |= distinct < 0
    found = usual & apart
    if sizes[found].sum() < 2:
        found &= np.abs(distinct) > 9  # one 9 may well be the tail of a count
    if not np.isin(ends, distinct[found]).any():
        return
    words = [f"{code:.9g}" if code % 1 == 0 else f"{code:g}" for code in distinct[found][::-1]]
    cells = [f"{word} ({counted(size, 'cell')})" for word, size in zip(words, sizes[found][::-1], strict=True)]
    text = (
        f"{joined(cells, len(cells))} {'stand' if words[1:] else 'stands'} apart from the other values, "
        f"{distinct[~found].min():.7g} to {distinct[~found].max():.7g}, and may mean missing. "
        "Is it a code, or a real value?"
    )
    fix = Fix("Count as missing", {"missing": [f"{column.name}={word}" for word in words]})
    yield Notice("missing-codes", text, "question", (fix, _as_it_is(column)), columns=(column.name,))


def _as_it_is(column: Column) -> Fix:
    return Fix("Use as it is", {"use": [column.name]})


def _two_scales(column: Column, sample: np.ndarray) -> Iterator[Notice]:
    """Fractions beside percentages, as when some cells have lost a format that the file does not tell."""
    small, large = sample[(sample > 0) & (sample <= 1)], sample[sample > 1]
    if len(large) < 2 or (sample < 0).any() or large.max() > 100 or len(np.unique(small)) < 3:
        return
    if large.min() >= 5 * small.max() and small.min() <= np.median(large) / 100 <= small.max():
        text = (
            f"holds fractions ({small.min():.3g} to {small.max():.3g}) and what look like percentages "
            f"({large.min():.3g} to {large.max():.3g}). If they are one measure, bring them to one scale."
        )
        name = as_name(column.name)
        fix = Fix("Read all as fractions", {"derive": [f"{name} = if({name} > 1, {name} / 100, {name})"]})
        yield Notice("two-scales", text, "question", (fix, _as_it_is(column)), columns=(column.name,))
