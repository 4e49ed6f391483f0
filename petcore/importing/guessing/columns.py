"""From one column's cells to numbers, dates or categories."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.cells import recoded
from petcore.data.limits import MAX_NUMBER
from petcore.data.schema import PERCENT, TIME, word_hash
from petcore.importing.column_names import names_a_code
from petcore.importing.guessing.bulk import split_numbers
from petcore.importing.guessing.conventions import Conventions, settle
from petcore.importing.guessing.dates import CENTURY_TURN, SPREADSHEET_EPOCH, digit_form, names_a_date, read_dates
from petcore.importing.guessing.numbers import PLAIN, matches, read_numbers
from petcore.importing.guessing.units import scaling, unit_name
from petcore.importing.labels import ALWAYS_MISSING, MISSING_WORDS, TRUTH_WORDS, fold, tidy
from petcore.importing.notices import Fix, Level, Notice
from petcore.importing.raw_table import Cells, Kind, LongCells, RawTable, TextCells, TypedCells
from petcore.words import counted, joined, quoted, quoted_listing

_SPACE = " \t\n\r\0\xa0\u2009\u202f\u200b\u3000\ufeff"
_SAMPLE = 500
_LONG = 20_000
_MOST_GUESSED_CATEGORIES = 1000
_DECIMAL = re.compile(r"[-+]?\d+([.,]\d+)?")
_INTEGER = re.compile(r"-?\d+")
_LABEL_OR_MISSING = MISSING_WORDS - {"-"}  # beside '+', a '-' is plainly a label
_UNIT_NOTES = {
    PERCENT: "percentages were read as fractions: 15% is 0.15.",
    TIME: "times were read as fractions of a day: 6:00 is 0.25.",
}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: np.ndarray  # floats, NaN for missing; free text is all 0
    categories: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    settled: dict[str, str] = field(default_factory=dict)  # the `decimal` or `date_order` that it was read with
    unsure: bool = False  # its own cells did not settle that
    unit: str = ""
    codes: tuple[str, ...] = ()  # the file's code for each category, if they are value labels
    stray_words: tuple[str, ...] = ()  # the cells that were counted as missing with a warning
    missing_ranges: tuple[tuple[float, float], ...] = ()  # that the file declares, each with both its ends

    @cached_property
    def n_missing(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value; NaN if there is none."""
        return np.fmin.reduce(self.values), np.fmax.reduce(self.values)


def read_column(table: RawTable, name: str, kind: Kind | None, conventions: Conventions) -> Column:
    """Read a column as the given kind, or as the kind that its cells suggest."""
    cells, trained = table.columns[name], conventions.trained
    if kind is None and not table.declared and _holds_digit_dates(name, cells):
        kind = "date"
    column = None
    if isinstance(cells, TypedCells):
        if kind in (None, cells.kind) and (not trained or trained.unit == cells.unit):
            column = _typed(name, cells, conventions)
    elif kind in (None, "numeric") and (long := cells if isinstance(cells, LongCells) else split_numbers(cells)):
        column = _read_long(table, name, long, kind, conventions)
    column = column or _TextReader(table, name, _as_text(cells, kind), kind, conventions).read()
    if column.kind == "numeric" and np.abs(column.ends).max() > MAX_NUMBER:
        beyond = np.abs(column.values) > MAX_NUMBER
        fault = _beyond(table, name, np.flatnonzero(beyond))
        return replace(column, values=np.where(beyond, np.nan, column.values), notices=(fault,))
    return column


def _holds_digit_dates(name: str, cells: Cells) -> bool:
    is_number = isinstance(cells, TypedCells) and cells.kind == "numeric"
    return is_number and names_a_date(name) and digit_form(cells.texts(slice(4 * _SAMPLE)), name) is not None


def _as_text(cells: Cells, kind: Kind | None) -> TextCells:
    if isinstance(cells, TextCells):
        return cells
    if isinstance(cells, LongCells):
        return replace(cells.text, cells=pa.chunked_array([cells.texts()]))
    if kind == "numeric" and cells.codes:
        cells = replace(cells, categories=cells.codes)
    return TextCells(cells.heading, pa.chunked_array([cells.texts()]), ".")


def _read_long(
    table: RawTable, name: str, cells: LongCells, kind: Kind | None, conventions: Conventions
) -> Column | None:
    """The column as numbers, unless the cells that stayed text show it to be something else, or leave doubt."""
    part = replace(table, lines=table.lines[cells.is_text])
    column = _TextReader(part, name, cells.text, kind, conventions).read()
    if (
        column.kind != "numeric"
        or column.unit
        or column.unsure
        or column.settled.get("decimal", cells.mark) != cells.mark
    ):
        return None
    values = np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in cells.numbers.chunks], dtype=float)
    values = conventions.with_gaps(values)
    values[cells.is_text] = column.values
    return replace(column, values=values)


def _typed(name: str, cells: TypedCells, conventions: Conventions) -> Column:
    values, categories, codes = cells.values, cells.categories, cells.codes
    pairs = zip(categories, codes or categories, strict=True)
    kept = np.array(
        [tidy(pair[0]) not in ALWAYS_MISSING and not any(map(conventions.is_missing, pair)) for pair in pairs]
    )
    if cells.kind == "numeric":
        values = conventions.with_gaps(values)
    elif not kept.all():
        values = recoded(values, np.where(kept, np.cumsum(kept) - 1, np.nan))
        categories, codes = tuple(compress(categories, kept)), tuple(compress(codes, kept))
    notices = (Notice("signs", _UNIT_NOTES[TIME], columns=(name,)),) if cells.unit == TIME else ()
    column = Column(name, cells.kind, values, categories, notices, unit=cells.unit, codes=codes)
    return replace(column, missing_ranges=cells.missing_ranges)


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
        self.table, self.name, self.conventions = table, name, conventions
        self.kind, self.decimal = kind or cells.kind, cells.decimal
        self.notices: list[Notice] = []
        # Hashing a million cells that never repeat would take longer than reading them.
        if len(cells.cells) <= 2 * _SAMPLE or len(cells.cells[: 2 * _SAMPLE].unique()) < 1.8 * _SAMPLE:
            encoded = cells.cells.dictionary_encode().combine_chunks()
            self.texts, self.codes = pc.utf8_trim(encoded.dictionary, _SPACE), encoded.indices.to_numpy().astype(int)
        else:
            self.texts, self.codes = pc.utf8_trim(cells.texts(), _SPACE), np.arange(len(cells.cells))
        self._count()

    def read(self) -> Column:
        if self.kind is None and self._lists_choices():
            self.kind = "nominal"
        column = self._numbers() if self.kind in (None, "numeric") else None
        form = self._digit_form() if self.kind in (None, "date") else None
        if self.kind is None and not form and column and not column.unit and self._are_day_numbers(column):
            self.kind = "date"
        if self.kind == "date" or (self.kind is None and (not column or column.stray_words or form)):
            said, self.notices = self.notices, []
            if dates := self._dates(form):
                return dates
            self.notices = said
        if column is None or self._has_codes(column):
            return self._labels()
        return replace(column, notices=tuple(self.notices))

    def _merge_equal_texts(self) -> None:
        encoded = self.texts.dictionary_encode()
        if len(encoded.dictionary) < len(self.texts):
            self.texts, self.codes = encoded.dictionary, encoded.indices.to_numpy()[self.codes]
            self._count()

    def _count(self) -> None:
        self.counts = np.bincount(self.codes, minlength=len(self.texts))
        self.counts[_among(self.texts, ALWAYS_MISSING)] = 0

    def _say(self, name: str, text: str, level: Level = "note", *fixes: Fix, **rest: Any) -> None:
        self.notices.append(Notice(name, text, level, fixes, columns=(self.name,), **rest))

    def _numbers(self) -> Column | None:
        if self._fails_on_sample(lambda texts: read_numbers(texts).readings):
            return None
        numbers, trained = read_numbers(self.texts), self.conventions.trained
        declared = _among(self.texts, self.conventions.missing)
        plain = numbers.having("") & ~numbers.limits
        for values in numbers.readings.values():
            values[declared | (plain & self.conventions.are_missing(values))] = np.nan
            if trained and trained.magnitudes == (1, 1):  # a column of 0 and 1
                for truth, words in enumerate(TRUTH_WORDS):
                    values[_among(pc.utf8_lower(self.texts), words)] = truth
        written = np.fmin(*numbers.readings.values())
        scale = scaling(numbers, self.counts, trained)
        foreign = ~np.isnan(written) & np.isnan(scale.divisors) & ~self._missing_in_training()
        if trained and foreign.any():
            text = (
                f"the training table has {unit_name(trained.unit)}, but here it holds {self._cells(foreign, 3)}. "
                "Write these as it did."
            )
            self._say("other-unit", text, "fault")
        readings = {mark: values / scale.divisors for mark, values in numbers.readings.items()}
        column = self._measured("numeric", "decimal", readings, doubtful=_band_labels(written, numbers.limits))
        if column is None:
            return None
        if scale.rescaled.any():
            value = column.values[np.argmax(scale.rescaled[self.codes])]
            text = (
                f"only some values{', here or in training,' if trained else ''} have a % sign, so the scale of "
                f"{self._cells(scale.rescaled, 3)} was judged by their size: the first is {value:g}."
            )
            public = (
                f"only some values have a % sign, so the scale of {self._how_many(scale.rescaled)} was judged by size."
            )
            self._say("percent-sign", text, "warning", public=public)
        if scale.unit:
            self._say("signs", _UNIT_NOTES.get(scale.unit, f"'{scale.unit}' was dropped."))
        limits = numbers.limits & ~np.isnan(written)
        if limits.any():
            shown = quoted_listing(self.texts.filter(limits).unique().to_pylist(), 3)
            text = f"{shown} ({self._how_many(limits)}) was read as just beyond that limit."
            self._say("limits", text)
        return replace(column, unit=scale.unit)

    def _has_codes(self, column: Column) -> bool:
        """Whether leading zeros show the numbers to be codes. If all have one width, only the column's name can."""
        if self.kind or column.kind != "numeric" or column.unit:
            return False
        padded = matches(self.texts, r"^0\d")
        if not padded.any():
            return False
        digits = pc.binary_length(pc.extract_regex(self.texts, r"^(?P<digits>\d*)").flatten()[0]).to_numpy()
        ragged = digits[digits > 0].min() < digits[padded].max()
        if names_a_code(self.name) or (ragged and self.counts[padded].sum() >= max(2, 0.05 * self.counts.sum())):
            self.notices = []
            text = f"read as codes, since {self._where(padded)} has a leading zero. It can be read as numbers."
            self._say("leading-zeros", text, "note", self._read_as("numeric"))
            return True
        text = f"read as numbers, so {self._where(padded)} loses its leading zero. Codes can be read as nominal."
        public = f"read as numbers, so the leading zeros of {self._how_many(padded)} are lost."
        self._say("leading-zeros", text, "warning" if ragged else "note", self._read_as("nominal"), public=public)
        return False

    def _lists_choices(self) -> bool:
        """Whether it answers a survey's "select all that apply", where 1,3 is two choices and no decimal."""
        if not self.table.is_survey or not matches(self.texts.filter(self.counts > 0), r"^\d\d?(,\d\d?)*$").all():
            return False
        lists = [list(map(int, text.split(","))) for text in self.texts.filter(self.counts > 0).unique().to_pylist()]
        if not 1 == min(map(len, lists), default=0) < max(map(len, lists)) or any(c != sorted(set(c)) for c in lists):
            return False
        self._say("choices", "each list of choices was read as a category.", "note", self._read_as("numeric"))
        return True

    def _are_day_numbers(self, column: Column) -> bool:
        """Whether it is named as a date, and would lie in 1982 to 2050 as a spreadsheet counts days."""
        return names_a_date(self.name) and 30_000 < column.ends[0] <= column.ends[1] < 55_000

    def _digit_form(self) -> str | None:
        sample, trained = self.texts.take(self.codes[:: 1 + len(self.codes) // _SAMPLE]), self.conventions.trained
        return digit_form(sample, self.name, is_date=self.kind == "date", has_days=bool(trained and trained.spelling))

    def _dates(self, form: str | None) -> Column | None:
        if self._fails_on_sample(lambda texts: read_dates(texts, form)[0] | {"serial": _serials(texts, r"^\d{5}")}):
            return None
        readings, short_years = read_dates(self.texts, form)
        spelled = np.fmax.reduce(list(readings.values()))
        if np.isnan(spelled).all():
            serials = _serials(self.texts, r"^-?\d{1,5}" if self.kind else "^$")
        else:  # among dates, only numbers of about their size are day numbers
            serials = np.where(np.isnan(spelled), _serials(self.texts, r"^\d{5}"), np.nan)
            near = np.abs(serials - np.nanmedian(spelled)) < np.nanmax(spelled) - np.nanmin(spelled) + 10 * 365
            if not self.kind and near.sum() < 0.9 * (~np.isnan(serials)).sum():
                serials[:] = np.nan
        serials[self.conventions.are_missing(serials + SPREADSHEET_EPOCH)] = np.nan
        if not np.isnan(serials).all():
            readings = {order: np.fmax(days, serials) for order, days in readings.items()}
            self._say("serial-dates", "its numbers were read as a spreadsheet's day numbers.")
        for days in readings.values():
            days[_among(self.texts, self.conventions.missing)] = np.nan
        if short_years:
            first = 1900 + CENTURY_TURN
            text = f"two-digit years were placed in {first}–{first + 99}. If that is wrong, save them with four digits."
            self._say("short-years", text, "warning")
            # 31/01/24 could be a day in 2031, but those who put the year first use hyphens.
            usual = np.isnan(np.fmax(readings["dmy"], readings["mdy"])).sum() <= np.isnan(readings["ymd"]).sum()
            if usual and self.conventions.date_order != "ymd" and not matches(self.texts, r"^\d\d-\d\d-|^\d{6}$").any():
                del readings["ymd"]
        return self._measured("date", "date_order", readings)

    def _fails_on_sample(self, read: Callable[[pa.Array], dict[str, np.ndarray]]) -> bool:
        """Whether `read` understands so little of a sample that the whole of a long column need not be tried."""
        filled = np.flatnonzero(self.counts)
        if self.kind or len(filled) <= 4 * _SAMPLE:
            return not self.kind and not len(filled)
        sample = self.texts.take(filled[:: len(filled) // _SAMPLE])
        return bool(np.isnan(np.fmax.reduce(list(read(sample).values()))).mean() > 0.9)

    def _missing_in_training(self) -> np.ndarray:
        hashes = self.conventions.trained.stray_hashes if self.conventions.trained else ()
        words = self.texts.filter(~matches(self.texts, PLAIN)).unique().to_pylist() if hashes else ()
        return _among(self.texts, [word for word in words if word_hash(word) in hashes])

    def _measured(
        self, kind: Kind, choice: str, readings: dict[str, np.ndarray], doubtful: np.ndarray | np.bool_ = np.False_
    ) -> Column | None:
        """The column as numbers or dates, unless too few of its cells are. The `doubtful` ones count against that."""
        readable = ~np.isnan(np.fmax.reduce(list(readings.values())))
        blank = self._missing_words(np.flatnonzero(~readable & (self.counts > 0)))
        stray = ~readable & (self.counts > 0)
        stray[list(blank)] = False
        if not self.kind and not self._mostly(readable & ~doubtful, stray | doubtful, kind):
            return None
        known = self.decimal if choice == "decimal" else None
        settlement = settle(choice, readings, self.counts, self.conventions, known, self._where)
        values = readings[settlement.way]
        self.notices += [replace(notice, columns=(self.name,)) for notice in settlement.notices]
        words = sorted({word for word in blank.values() if not self.conventions.is_missing(word)})
        if words:
            text = f"{quoted_listing(words)} was read as missing, unless the column is nominal."
            self._say("missing-words", text, "note", self._read_as("nominal"))
        stray |= readable & np.isnan(values)
        as_in_training = stray & self._missing_in_training()
        if as_in_training.any():
            self._say("known-words", f"{self._cells(as_in_training, 3)} counted as missing, as in training.")
        stray &= ~as_in_training
        if stray.any():
            self._name_strays(stray, "number" if kind == "numeric" else "date")
        settled = {choice: settlement.way} if settlement.matters else {}
        column = Column(self.name, kind, values[self.codes], (), tuple(self.notices), settled, settlement.unsure)
        return replace(column, stray_words=tuple(self.texts.filter(stray).unique().to_pylist()))

    def _missing_words(self, indices: np.ndarray) -> dict[int, str]:
        texts = self.texts.take(indices)
        candidates = texts.unique().to_pylist()
        if len(candidates) > 4 * _SAMPLE and not self.kind:  # free text: only short words are worth a look
            candidates = [word for word in candidates if len(word) <= 4]
        words = [word for word in candidates if fold(word) in MISSING_WORDS or self.conventions.is_missing(word)]
        found = _among(texts, words)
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
            public = f"read as nominal, since beside numbers it holds words in {self._how_many(stray)}."
            self._say("numbers-and-words", text, "warning", self._read_as("numeric"), public=public)
        return bool(few)

    def _name_strays(self, stray: np.ndarray, noun: str) -> None:
        words = self.texts.filter(stray).unique().to_pylist()
        fixes = [self._read_as("nominal"), Fix("Keep as missing", {"missing": words})][: 2 if len(words) <= 3 else 1]
        advice = "Counted as missing; correct the file, or read the column as nominal."
        if self.kind:
            fixes, advice = [], "Counted as missing."
        noun += " such as 2025-12-31" if noun == "date" else ""
        text, public = (f"not a {noun}: {cells}." for cells in (self._cells(stray), self._how_many(stray)))
        self._say("stray-words", text, "warning", *fixes, advice=advice, public=public)

    def _read_as(self, kind: Kind) -> Fix:
        return Fix(f"Read as {kind}", {kind: [self.name]})

    def _how_many(self, which: np.ndarray) -> str:
        return counted(self.counts[which].sum(), "cell")

    def _cells(self, which: np.ndarray, most: int = 5) -> str:
        rows = np.flatnonzero(which[self.codes])
        return joined([self._cell(row) for row in rows[:most]], len(rows))

    def _where(self, which: np.ndarray) -> str:
        return self._cell(int(np.argmax(which[self.codes])))

    def _cell(self, row: int) -> str:
        return f"{quoted(self.texts[self.codes[row]].as_py())} in {self.table.place(row)}"

    def _labels(self) -> Column:
        too_many = len(self.texts[:_LONG].unique()) > 5 * _MOST_GUESSED_CATEGORIES
        if self.kind == "text" or (too_many and not self.kind):
            return self._free_text()
        self._merge_equal_texts()
        filled, n_filled = np.flatnonzero(self.counts), int(self.counts.sum())
        if not self.kind and len(filled) > 5 * _MOST_GUESSED_CATEGORIES:
            return self._free_text()
        spellings: dict[str, list[int]] = {}
        texts = self.texts.to_pylist()
        for index in filled[np.argsort(-self.counts[filled], kind="stable")].tolist():
            if not self.conventions.is_missing(texts[index]):
                spellings.setdefault(self.conventions.key(texts[index]), []).append(index)
        size = len(spellings)
        if not self.kind and (size > min(max(10, n_filled / 2), _MOST_GUESSED_CATEGORIES) or size == n_filled >= 5):
            return self._free_text()

        keys = _in_order(list(spellings))
        code_of = np.full(len(texts), np.nan, dtype=np.float32)
        for code, key in enumerate(keys):
            code_of[spellings[key]] = code
        categories = tuple(key if _INTEGER.fullmatch(key) else tidy(texts[spellings[key][0]]) for key in keys)
        variants = (sorted({tidy(texts[index]) for index in same}) for same in spellings.values() if len(same) > 1)
        merged = [quoted_listing(same) for same in variants if len(same) > 1]
        if merged:
            more = f", and likewise {counted(len(merged) - 1, 'more label')}" if merged[1:] else ""
            text = f"{merged[0]} were read as one label{more}. They can be kept apart."
            self._say("merged-labels", text, "note", Fix("Keep apart", {"exact_labels": True}))
        words = [label for key, label in zip(keys, categories, strict=True) if key.casefold() in _LABEL_OR_MISSING]
        if words:
            text = f"{quoted_listing(words)} was read as a category. It can count as missing instead."
            self._say("missing-word-kept", text, "note", Fix("Count as missing", {"missing": words}))
        return Column(self.name, "nominal", code_of[self.codes], categories, tuple(self.notices))

    def _free_text(self) -> Column:
        return Column(self.name, "text", np.where(self.counts > 0, np.float32(0), np.float32(np.nan))[self.codes])


def _among(texts: pa.Array, words: Collection[str]) -> np.ndarray:
    if not words:
        return np.zeros(len(texts), dtype=bool)
    return pc.is_in(texts, pa.array(list(words), pa.string())).to_numpy(zero_copy_only=False)


def _band_labels(values: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Beside 0, 1 and 2, or '20-30', a '>2' is a category. Beside measurements it is a lab's limit."""
    measured = values[~limits & ~np.isnan(values)]
    return limits & (
        not len(measured) or (measured.max() < measured.min() + 10 and (measured == np.floor(measured)).all())
    )


def _serials(texts: pa.Array, whole_part: str) -> np.ndarray:
    """As days since 1970, the texts that are a spreadsheet's day numbers and begin with that pattern."""
    days = np.full(len(texts), np.nan)
    found = matches(texts, whole_part + r"([.,]\d+)?$") & matches(texts, r"\d")
    days[found] = pc.replace_substring(texts.filter(found), ",", ".").cast(pa.float64()).to_numpy() - SPREADSHEET_EPOCH
    return days


def _in_order(keys: list[str]) -> list[str]:
    if all(_DECIMAL.fullmatch(key) for key in keys):
        return sorted(keys, key=lambda key: (float(key.replace(",", ".")), key))
    return sorted(keys)
