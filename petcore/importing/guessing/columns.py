"""From one column's cells to numbers, dates or categories."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.importing.choices import DATE_ORDERS
from petcore.importing.guessing.conventions import Conventions, settle
from petcore.importing.guessing.dates import CENTURY_TURN, SPREADSHEET_EPOCH, read_dates
from petcore.importing.guessing.numbers import matches, read_numbers
from petcore.importing.labels import ALWAYS_MISSING, MISSING_WORDS, fold, tidy
from petcore.importing.notices import Fix, Level, Notice, count, joined, listing, quoted
from petcore.importing.raw_table import Cells, Kind, RawTable, TextCells, TypedCells

_SPACE = " \t\n\r\0\xa0\u2009\u202f\u200b\u3000\ufeff"
_SAMPLE = 500
_MOST_GUESSED_CATEGORIES = 1000
_LARGEST = float(np.finfo(np.float32).max)
_DECIMAL = re.compile(r"[-+]?\d+([.,]\d+)?")
_INTEGER = re.compile(r"-?\d+")
_LABEL_OR_MISSING = MISSING_WORDS - {"-"}  # beside '+', a '-' is plainly a label


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: np.ndarray  # floats, NaN for missing; free text is all 0
    categories: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    settled: dict[str, str] = field(default_factory=dict)  # the `decimal` or `date_order` that it was read with
    unsure: bool = False  # its own cells did not settle that

    @cached_property
    def n_missing(self) -> int:
        return int(np.isnan(self.values).sum())


def read_column(table: RawTable, name: str, kind: Kind | None, conventions: Conventions) -> Column:
    """Read a column as the given kind, or as the kind that its cells suggest."""
    cells = table.columns[name]
    if isinstance(cells, TypedCells) and kind in (None, cells.kind):
        column = _typed(name, cells, conventions)
    else:
        column = _TextReader(table, name, _as_text(cells), kind, conventions).read()
    if column.kind == "numeric":
        beyond = np.abs(column.values) > _LARGEST
        if beyond.any():
            fault = _beyond(table, name, np.flatnonzero(beyond))
            return replace(column, values=np.where(beyond, np.nan, column.values), notices=(fault,))
    return column


def _as_text(cells: Cells) -> TextCells:
    return cells if isinstance(cells, TextCells) else TextCells(cells.heading, cells.texts(), ".")


def _typed(name: str, cells: TypedCells, conventions: Conventions) -> Column:
    values, categories = cells.values, cells.categories
    if conventions.missing and cells.kind == "numeric":
        values = np.where(np.isin(values, conventions.missing_numbers.astype(values.dtype)), np.nan, values)
    elif conventions.missing and categories:
        kept = np.array([not conventions.is_missing(category) for category in categories])
        recoded = np.append(np.where(kept, np.cumsum(kept) - 1, np.nan), np.nan)
        values = recoded[np.nan_to_num(values, nan=-1).astype(int)]
        categories = tuple(category for category, keep in zip(categories, kept, strict=True) if keep)
    return Column(name, cells.kind, values, categories)


def _beyond(table: RawTable, name: str, rows: np.ndarray) -> Notice:
    words = [word.strip() for word in table.columns[name].texts().take(rows).unique().to_pylist()]
    text = (
        f"{table.place(rows[0])} holds {quoted(words[0])}, but numbers must be finite and within ±3.4e38. "
        "Correct the file, count such cells as missing, or set the column aside."
    )
    fixes = (Fix("Count as missing", {"missing": words}), Fix("Set aside", {"ignore": [name]}))
    return Notice("infinite", text, "fault", fixes, columns=(name,))


class _TextReader:
    """Works on a column's distinct texts: `texts[codes]` are its cells, and `counts` the rows that hold each text."""

    def __init__(
        self, table: RawTable, name: str, cells: TextCells, kind: Kind | None, conventions: Conventions
    ) -> None:
        self.table, self.name, self.kind, self.conventions, self.decimal = table, name, kind, conventions, cells.decimal
        self.notices: list[Notice] = []
        self.texts, self.codes = pc.utf8_trim(cells.cells, _SPACE), np.arange(len(cells.cells))
        # Hashing a million measurements that never repeat would take longer than reading them.
        if len(self.texts) <= 2 * _SAMPLE or len(self.texts[: 2 * _SAMPLE].unique()) < 1.8 * _SAMPLE:
            self._merge_equal_texts()
        else:
            self._count()

    def read(self) -> Column:
        column = None
        if self.kind in (None, "numeric"):
            column = self._numbers()
        if self.kind == "date" or (self.kind is None and (column is None or self._all_compact_dates())):
            column = self._dates() or column
        return column or self._labels()

    def _merge_equal_texts(self) -> None:
        encoded = self.texts.dictionary_encode()
        self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy()[self.codes]
        self._count()

    def _count(self) -> None:
        missing = pc.is_in(self.texts, pa.array(ALWAYS_MISSING)).to_numpy(zero_copy_only=False)
        self.counts = np.bincount(self.codes, minlength=len(self.texts)) * ~missing

    def _say(self, name: str, text: str, level: Level = "note", *fixes: Fix) -> None:
        self.notices.append(Notice(name, text, level, fixes, columns=(self.name,)))

    def _numbers(self) -> Column | None:
        if self._hopeless(lambda texts: read_numbers(texts, np.ones(len(texts)))[0]):
            return None
        readings, sign = read_numbers(self.texts, self.counts)
        for values in readings.values():
            values[np.isin(values, self.conventions.missing_numbers)] = np.nan
        column = self._measured("numeric", "decimal", readings)
        if column and sign:
            text = "percentages were read as fractions: 15% is 0.15." if sign == "%" else f"'{sign}' was dropped."
            return replace(column, notices=(*column.notices, Notice("signs", text, columns=(self.name,))))
        return column

    def _all_compact_dates(self) -> bool:
        pattern = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
        filled = np.flatnonzero(self.counts)
        return all(matches(self.texts.take(some), pattern).all() for some in (filled[:20], filled))

    def _dates(self) -> Column | None:
        if self._hopeless(lambda texts: read_dates(texts)[0]):
            return None
        readings, short_years = read_dates(self.texts)
        if self.kind == "date" and np.isnan(np.fmax.reduce(list(readings.values()))).all():
            serial = read_numbers(self.texts, self.counts)[0][self.conventions.decimal or "."]
            days = np.where(np.abs(serial) < 1e6, serial - SPREADSHEET_EPOCH, np.nan)
            readings = dict.fromkeys(DATE_ORDERS, days)
            if not np.isnan(days).all():
                self._say("serial-dates", "its numbers were read as a spreadsheet's day numbers.")
        elif short_years:
            first = 1900 + CENTURY_TURN
            text = f"two-digit years were placed in {first}–{first + 99}. If that is wrong, save them with four digits."
            self._say("short-years", text, "warning")
            # 31/01/24 could be a day in 2031, but those who put the year first use hyphens.
            usual = np.isnan(np.fmax(readings["dmy"], readings["mdy"])).sum() <= np.isnan(readings["ymd"]).sum()
            if usual and self.conventions.date_order != "ymd" and not matches(self.texts, r"^\d\d-\d\d-").any():
                del readings["ymd"]
        column = self._measured("date", "date_order", readings)
        if column is None:
            self.notices = [notice for notice in self.notices if notice.name != "short-years"]
        return column

    def _hopeless(self, read: Callable[[pa.Array], dict[str, np.ndarray]]) -> bool:
        """Whether a sample shows that reading all of a long column this way would be in vain."""
        filled = np.flatnonzero(self.counts)
        if self.kind or len(filled) <= 4 * _SAMPLE:
            return not self.kind and not len(filled)
        sample = self.texts.take(filled[:: len(filled) // _SAMPLE])
        return bool(np.isnan(np.fmax.reduce(list(read(sample).values()))).mean() > 0.9)

    def _measured(self, kind: Kind, choice: str, readings: dict[str, np.ndarray]) -> Column | None:
        """The column as numbers or dates, unless too few of its cells are."""
        readable = ~np.isnan(np.fmax.reduce(list(readings.values())))
        blank = self._missing_words(np.flatnonzero(~readable & (self.counts > 0)))
        stray = ~readable & (self.counts > 0) & ~np.isin(np.arange(len(readable)), list(blank))
        if not self.kind and not self._mostly(readable, stray, kind):
            return None
        known = self.decimal if choice == "decimal" else None
        verdict = settle(choice, readings, self.counts, self.conventions, known, self._where)
        values = readings[verdict.way]
        self.notices += [replace(notice, columns=(self.name,)) for notice in verdict.notices]
        words = sorted({word for word in blank.values() if not self.conventions.is_missing(word)})
        if words:
            fix = Fix("Read as nominal", {"nominal": [self.name]})
            self._say(
                "missing-words", f"{listing(words)} was read as missing, unless the column is nominal.", "note", fix
            )
        stray |= readable & np.isnan(values)
        if stray.any():
            self._name_strays(stray, "number" if kind == "numeric" else "date")
        settled = {choice: verdict.way} if verdict.matters else {}
        return Column(self.name, kind, values[self.codes], (), tuple(self.notices), settled, verdict.unsure)

    def _missing_words(self, indices: np.ndarray) -> dict[int, str]:
        texts = self.texts.take(indices)
        candidates = texts.unique().to_pylist()
        if len(candidates) > 4 * _SAMPLE and not self.kind:  # free text: only short words are worth a look
            candidates = [word for word in candidates if len(word) <= 4]
        words = [word for word in candidates if fold(word) in MISSING_WORDS or self.conventions.is_missing(word)]
        found = pc.is_in(texts, pa.array(words, pa.string())).to_numpy(zero_copy_only=False)
        return dict(zip(indices[found].tolist(), texts.filter(found).to_pylist(), strict=True))

    def _mostly(self, readable: np.ndarray, stray: np.ndarray, kind: Kind) -> bool:
        n_readable, n_stray = self.counts[readable].sum(), self.counts[stray].sum()
        if not n_readable or not n_stray:
            return bool(n_readable)
        if readable.sum() <= 10:  # 0, 1, 2 and a frequent '3+' are categories
            few = n_stray <= max(2, 0.02 * n_readable) and n_readable >= 3 * n_stray
        else:
            few = n_stray <= max(2, 0.12 * n_readable) or len(self.texts.filter(stray).unique()) <= 5
        if not few and n_readable >= n_stray and kind == "numeric":
            text = f"read as nominal, since beside numbers it holds {self._cells(stray)}. As numeric, those go missing."
            self._say("numbers-and-words", text, "warning", Fix("Read as numeric", {"numeric": [self.name]}))
        return bool(few)

    def _name_strays(self, stray: np.ndarray, noun: str) -> None:
        text, about = f"not a {noun}: {self._cells(stray)}.", (self.name,)
        if self.kind:
            self.notices.append(Notice("stray-words", text, "warning", columns=about, advice="Counted as missing."))
            return
        words = self.texts.filter(stray).unique().to_pylist()
        accept = Fix("Keep as missing", {"missing": words})
        advice = "Counted as missing; correct the file, or read the column as nominal."
        fixes = (Fix("Read as nominal", {"nominal": [self.name]}), *([accept] if len(words) <= 3 else []))
        self.notices.append(Notice("stray-words", text, "warning", fixes, columns=about, advice=advice))

    def _cells(self, which: np.ndarray, most: int = 5) -> str:
        rows = np.flatnonzero(which[self.codes])
        return joined([self._cell(row) for row in rows[:most]], len(rows))

    def _where(self, which: np.ndarray) -> str:
        return self._cell(int(np.argmax(which[self.codes])))

    def _cell(self, row: int) -> str:
        return f"{quoted(self.texts[self.codes[row]].as_py())} in {self.table.place(row)}"

    def _labels(self) -> Column:
        self._merge_equal_texts()
        filled, n_filled = np.flatnonzero(self.counts), int(self.counts.sum())
        as_text = Column(self.name, "text", np.where(self.counts > 0, 0, np.nan).astype(np.float32)[self.codes])
        if not self.kind and len(filled) > 5 * _MOST_GUESSED_CATEGORIES:
            return as_text
        spellings: dict[str, list[int]] = {}
        texts = self.texts.to_pylist()
        for index in filled[np.argsort(-self.counts[filled], kind="stable")].tolist():
            if not self.conventions.is_missing(texts[index]):
                spellings.setdefault(self.conventions.key(texts[index]), []).append(index)
        size = len(spellings)
        if not self.kind and (size > min(max(10, n_filled / 2), _MOST_GUESSED_CATEGORIES) or size == n_filled >= 5):
            return as_text

        keys = _in_order(list(spellings))
        code_of = np.full(len(texts), np.nan, dtype=np.float32)
        for code, key in enumerate(keys):
            code_of[spellings[key]] = code
        categories = tuple(key if _INTEGER.fullmatch(key) else tidy(texts[spellings[key][0]]) for key in keys)
        variants = (sorted({tidy(texts[index]) for index in same}) for same in spellings.values() if len(same) > 1)
        merged = [listing(same) for same in variants if len(same) > 1]
        if merged:
            more = f", and likewise {count(len(merged) - 1, 'more label')}" if merged[1:] else ""
            text = f"{merged[0]} were read as one label{more}. They can be kept apart."
            self._say("merged-labels", text, "note", Fix("Keep apart", {"exact_labels": True}))
        words = [label for key, label in zip(keys, categories, strict=True) if key.casefold() in _LABEL_OR_MISSING]
        if words:
            text = f"{listing(words)} was read as a category. It can count as missing instead."
            self._say("missing-word-kept", text, "note", Fix("Count as missing", {"missing": words}))
        return Column(self.name, "nominal", code_of[self.codes], categories, tuple(self.notices))


def _in_order(keys: list[str]) -> list[str]:
    if all(_DECIMAL.fullmatch(key) for key in keys):
        return sorted(keys, key=lambda key: (float(key.replace(",", ".")), key))
    return sorted(keys)
