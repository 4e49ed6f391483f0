"""From a table and the user's choices to a data set, and an account of every guess on the way."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data import groups
from petcore.data.dataset import Dataset, Origin, SideColumn, loses_digits, row_blocks
from petcore.data.limits import MAX_CATEGORIES
from petcore.data.schema import TIME, Feature, Recipe, Schema, Spellings, YesNo, word_hash
from petcore.errors import PetError
from petcore.importing.choices import KINDS, Choices
from petcore.importing.findings import ColumnFacts, Findings, Role
from petcore.importing.guessing.columns import Column, read_column
from petcore.importing.guessing.conventions import Conventions
from petcore.importing.guessing.identifiers import FORM_STATUS, reason_to_set_aside, repeats
from petcore.importing.guessing.numbers import matches
from petcore.importing.guessing.outcome import MOST_CLASSES, Outcome, guess_target, read_outcome
from petcore.importing.guessing.suspects import suspicions
from petcore.importing.guessing.units import magnitudes
from petcore.importing.labels import Lookup
from petcore.importing.notices import Fix, Notice, count, gathered, printable, quoted
from petcore.importing.raw_table import THREADS, Kind, RawTable, TypedCells, clock

_SPELLINGS = {"numeric": "decimal", "date": "date_order"}  # the choice that settles each kind


class ColumnReader:
    """Reads a table's columns, and remembers them, so that changing one choice does not read all again."""

    def __init__(self, table: RawTable) -> None:
        self.table, self._names = table, Lookup(table.columns)
        self._known: dict[str, dict[tuple[Kind | None, Conventions], Column]] = {}

    def conventions(self, choices: Choices) -> Conventions:
        points_are_usual = self.table.layout.get("separator") != ";"
        return Conventions(choices.missing, choices.exact_labels, choices.decimal, choices.date_order, points_are_usual)

    def one(self, name: str, kind: Kind | None, conventions: Conventions, trained: Feature | None = None) -> Column:
        conventions = conventions.of_column(name, self._names, trained)
        known = self._known.setdefault(name, {})
        if (kind, conventions) not in known:
            if len(known) == 3:
                del known[next(iter(known))]
            known[kind, conventions] = read_column(self.table, name, kind, conventions)
        return known[kind, conventions]

    def all(
        self,
        kinds: Mapping[str, Kind | None],
        choices: Choices,
        usual: Choices | None = None,
        trained: Mapping[str, Feature] | None = None,
    ) -> dict[str, Column]:
        """A column that cannot tell its decimal mark or date order follows the others, or else `usual`.

        Before either, it follows its `trained` feature, unless another column shows that this file has other habits.
        """
        given, features = self.conventions(choices), trained or {}
        with _threads(self.table) as pool:
            read = pool.map(lambda name: self.one(name, kinds[name], given, features.get(name)), kinds)
            columns = dict(zip(kinds, read, strict=True))
        spelled = {name: feature.spelling for name, feature in features.items() if feature.spelling}
        for kind, key in _SPELLINGS.items():
            shown = {name: c.settled[key] for name, c in columns.items() if key in c.settled and not c.unsure}
            ways = set(shown.values())
            hint = next(iter(ways)) if len(ways) == 1 else None if ways else getattr(usual, key, None)
            same_habits = all(spelled.get(name) == way for name, way in shown.items())
            for name, column in columns.items():
                if column.unsure and column.kind == kind:
                    way: Any = getattr(choices, key) or (same_habits and spelled.get(name)) or hint
                    columns[name] = self.one(name, kinds[name], replace(given, **{key: way}), features.get(name))
        return columns


class Reading:
    """One reading of a table. `findings` describes it even while a question or fault stands in the way."""

    def __init__(self, reader: ColumnReader, choices: Choices, *, for_learning: bool = True) -> None:
        self._reader, self._table, self._for_learning = reader, reader.table, for_learning
        self._choices = choices = _with_exact_names(choices, self._table)
        self._notices = list(self._table.notices)
        if len(self._table.columns) < 2:
            raise PetError("Only one column was found. If there are more, name their separator (--separator).")
        self._columns = self._read_columns()
        self._reasons = self._reasons_to_set_aside()
        self._target = choices.target or self._table.target or self._guess_target()
        self._takes_threshold = False
        self._outcome = self._read_outcome(self._target) if self._target else Outcome()
        self._kept = (
            np.ones(len(self._table), bool) if self._outcome.labels is None else ~np.isnan(self._outcome.labels)
        )
        self._features = [column for name, column in self._columns.items() if self._role(name) == "feature"]
        self._group_keys = self._read_group(choices.group) if choices.group else None
        self._comment_on_columns()
        self.findings = Findings(
            int(self._kept.sum()),
            tuple(self._facts(column) for column in self._columns.values()),
            self._target,
            self._outcome.positive,
            self._outcome.negative,
            self._outcome.classes,
            self._takes_threshold,
            tuple(gathered(self._notices)),
            choices,
            self._table.sheets,
            self._table.layout,
        )

    def dataset(self, name: str, source: str) -> Dataset:
        outcome, kept = self._outcome, self._kept
        if self.findings.obstacle:
            raise PetError(self.findings.obstacle.message)
        assert self._target and outcome.positive is not None and outcome.labels is not None
        columns = self._features if kept.all() else [self._kept_rows(column) for column in self._features]
        values = np.empty((kept.sum(), len(columns)), dtype=np.float32)

        def fill(rows: slice) -> None:
            values[rows] = np.array([column.values[rows] for column in columns], np.float32).T

        with _threads(self._table) as pool:
            list(pool.map(fill, row_blocks(*values.shape)))
            features = list(pool.map(self._feature, columns))
        values.flags.writeable = False  # so the data set need not copy it
        labels = outcome.labels[kept].astype(np.int8)
        together = None if self._group_keys is None else groups.numbered(self._group_keys[kept])
        if self._choices.group_identical:
            identical = groups.identical_rows(values, labels)
            together = identical if together is None else groups.merged(together, identical)
        notes = tuple(notice.message for notice in self.findings.notices)
        origin = Origin(source, self._choices_to_store(), "", notes, (len(kept),))
        spellings, names = Spellings.of(origin.choices), self._choices.outcome_names
        target, classes = self._columns[self._target], (outcome.negative, outcome.positive)
        code_of = dict(zip(target.categories, target.codes, strict=False))
        codes = tuple(code_of[label] for label in classes) if code_of.keys() >= set(classes) else ()
        rule = YesNo(Feature(self._target, "nominal", classes, codes=codes), classes[1:])
        schema = Schema(tuple(features), self._target, *classes[::-1], spellings, names, Recipe(rule))
        return Dataset(name, schema, values, labels, np.flatnonzero(kept) + 1, together, origin, self._set_aside())

    def _kept_rows(self, column: Column) -> Column:
        values, categories = column.values[self._kept].astype(np.float32), column.categories
        if categories and not isinstance(self._table.columns[column.name], TypedCells):
            # A label seen only in rows that are left out is no category.
            known = ~np.isnan(values)
            seen, values[known] = np.unique(values[known], return_inverse=True)
            categories = tuple(categories[int(code)] for code in seen)
        return replace(column, values=values, categories=categories)

    def _feature(self, column: Column) -> Feature:
        assert column.kind != "text"
        cells, spelling = self._table.columns[column.name], next(iter(column.settled.values()), "")
        if spelling == "." and not matches(cells.texts(slice(2000)), ",").any():
            spelling = ""  # a point alone does not tell what 1,234 would be
        sample = column.values[:: 1 + len(column.values) // 100_000]
        return Feature(
            column.name,
            column.kind,
            column.categories,
            label=cells.label,
            unit=column.unit,
            spelling=spelling,
            codes=column.codes,
            missing=cells.missing if isinstance(cells, TypedCells) else (),
            stray_hashes=tuple(map(word_hash, column.stray_words)),
            magnitudes=magnitudes(np.append(sample, column.ends)) if column.kind == "numeric" else (),
        )

    def _set_aside(self) -> tuple[SideColumn, ...]:
        return tuple(
            SideColumn(self._feature(column), column.values[self._kept].astype(float))
            for name, column in self._columns.items()
            if self._role(name) in ("ignored", "group") and column.kind != "text"
        )

    def _read_columns(self) -> dict[str, Column]:
        kinds: dict[str, Any] = dict.fromkeys(self._table.columns)
        kinds |= {name: kind for kind in KINDS for name in getattr(self._choices, kind)}
        columns = self._reader.all(kinds, self._choices)
        return columns | {name: self._as_labels(name) for name in self._choices.use if columns[name].kind == "text"}

    def _as_labels(self, name: str) -> Column:
        return self._reader.one(name, "nominal", self._reader.conventions(self._choices))

    def _reasons_to_set_aside(self) -> dict[str, str]:
        table, choices = self._table, self._choices
        wanted = {*choices.use, *choices.numeric, *choices.nominal, *choices.date}
        reasons = {name: reason_to_set_aside(c, table) for name, c in self._columns.items() if name not in wanted}
        return {name: reason for name, reason in reasons.items() if reason} | dict.fromkeys(choices.ignore, "")

    def _guess_target(self) -> str | None:
        usable = [c for name, c in self._columns.items() if name not in self._reasons and name != self._choices.group]
        if self._table.declared:  # such a file declares its class as nominal, so a 0/1 number is no rival
            usable = [column for column in usable if column.kind == "nominal" or column is usable[-1]]
        target, notices = guess_target(usable)
        if target and FORM_STATUS in self._reasons.values():
            text = f"{quoted(target)} was taken as the outcome, but a REDCap export does not say which is. Check it."
            notices = [Notice("outcome-guessed", text, "warning", flag="--target COLUMN")]
        self._notices += notices
        return target

    def _read_outcome(self, name: str) -> Outcome:
        column, choices = self._columns[name], self._choices
        if column.kind == "numeric":
            distinct = np.unique(column.values[~np.isnan(column.values)])
            self._takes_threshold = len(distinct) > 2 or choices.threshold is not None
            if choices.threshold is None and (len(distinct) <= MOST_CLASSES or choices.positive is not None):
                codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(distinct, column.values))
                labels = tuple(np.format_float_positional(value + 0, trim="-") for value in distinct)
                column = replace(column, kind="nominal", values=codes, categories=labels)
                if not self._takes_threshold:
                    self._columns[name] = column
        elif column.kind != "nominal":
            column = self._columns[name] = self._as_labels(name)
        outcome = read_outcome(self._table, column, choices)
        self._notices += outcome.notices
        return outcome

    def _read_group(self, name: str) -> np.ndarray:
        column = self._columns[name]
        # As labels, since long identifiers would merge as numbers.
        keys = np.where(np.isnan(column.values), np.nan, self._as_labels(name).values)
        n_alone = int(np.isnan(keys[self._kept]).sum())
        if name == self._target:
            self._notices.append(Notice("group-is-outcome", f"{quoted(name)} cannot be outcome and group.", "fault"))
        elif not groups.numbered(keys[self._kept]).any():
            text = f"All rows are in one group of {quoted(name)}, so they cannot be split. Choose another group."
            self._notices.append(Notice("one-group", text, "fault", flag="--group COLUMN"))
        elif n_alone:
            text = f"{count(n_alone, 'row')} without a value of {quoted(name)}: each is a group of its own."
            self._notices.append(Notice("no-group-rows", text))
        return keys

    def _role(self, name: str) -> Role:
        if name == self._target:
            return "target"
        return "group" if name == self._choices.group else "ignored" if name in self._reasons else "feature"

    def _comment_on_columns(self) -> None:
        for name, column in self._columns.items():
            role, reason, about = self._role(name), self._reasons.get(name), (name,)
            if role == "feature":
                self._notices += column.notices
                self._notices += self._limits_of(column)
                self._notices += suspicions(column)
            elif role == "target":
                told = any(notice.name == "outcome-missing-word" for notice in self._outcome.notices)
                self._notices += [n for n in column.notices if not (told and n.name == "missing-word-kept")]
            elif role == "ignored" and reason == "empty":
                self._notices.append(Notice("empty-column", "set aside, having no values.", columns=about))
            elif role == "ignored" and reason and not self._choices.group and (found := repeats(column, self._table)):
                self._notices += found
            elif role == "ignored" and reason:
                fixes = (Fix("Use anyway", {"use": [name]}),)
                text = f"set aside as {reason}, unless you want it used."
                self._notices.append(Notice("set-aside", text, "note", fixes, columns=about))
        if self._for_learning and not self._features:
            text = "No column is left to learn from. Use one of those set aside."
            self._notices.append(Notice("no-features", text, "fault", flag="--use COLUMN"))

    def _limits_of(self, column: Column) -> list[Notice]:
        name = column.name
        if len(column.categories) > MAX_CATEGORIES and not self._table.declared:
            text = f"has {len(column.categories):,} categories, and the limit is {MAX_CATEGORIES:,}. Set it aside."
            return [Notice("many-categories", text, "fault", (Fix("Set aside", {"ignore": [name]}),), columns=(name,))]
        if column.kind != "nominal" and loses_digits(column.values):
            text = "values are kept to seven digits, which makes some of these equal. Subtract their common part."
            return [Notice("precision", text, "warning", columns=(name,))]
        return []

    def _facts(self, column: Column) -> ColumnFacts:
        role = self._role(column.name)
        reason = self._reasons.get(column.name) if role == "ignored" else ""
        n_missing = max(column.n_missing, int((~self._kept).sum())) if role == "target" else column.n_missing
        label = self._table.columns[column.name].label
        return ColumnFacts(column.name, column.kind, role, n_missing, reason or _summary(column), label)

    def _choices_to_store(self) -> dict[str, Any]:
        """The choices, with what new rows need in order to be read the same way."""
        stored = self._choices.to_dict()
        for key in _SPELLINGS.values():
            ways = {column.settled[key] for column in self._columns.values() if key in column.settled}
            if len(ways) == 1 and ways != {"."}:
                stored.setdefault(key, ways.pop())
        return stored


def _threads(table: RawTable) -> ThreadPoolExecutor:
    """Arrow and numpy release the GIL, which pays on long columns."""
    return ThreadPoolExecutor(THREADS if len(table) > 50_000 else 1)


def _with_exact_names(choices: Choices, table: RawTable) -> Choices:
    """A column may be given in another letter case, by its number, or in a list with commas."""
    names, lookup = list(table.columns), Lookup(table.columns)

    def exact(name: str) -> str:
        if lookup.get(name) is None and name.isdecimal() and 1 <= int(name) <= len(names):
            return names[int(name) - 1]
        return lookup.find("column", name)

    changes: dict[str, Any] = {key: exact(name) for key in ("target", "group") if (name := getattr(choices, key))}
    for rivals in (KINDS, ("ignore", "use")):
        chosen: dict[str, str] = {}
        for key in rivals:
            parts = (
                part for item in getattr(choices, key) for part in ([item] if lookup.get(item) else item.split(","))
            )
            changes[key] = tuple(dict.fromkeys(map(exact, parts)))
            for name in changes[key]:
                if chosen.setdefault(name, key) != key:
                    raise PetError(f"Column {quoted(name)} is given to both --{chosen[name]} and --{key}.")
    return replace(choices, **changes)


def _summary(column: Column) -> str:
    if column.kind == "text" or column.n_missing == len(column.values):
        return ""
    if column.kind == "nominal":
        shown = " | ".join(printable(label[:40]) for label in column.categories[:5])
        return f"{shown} and {len(column.categories) - 5:,} more" if column.categories[5:] else shown
    ends = column.ends
    if column.kind == "date":
        return " to ".join(str(np.datetime64(int(np.floor(end)), "D")) for end in ends)
    return " to ".join(clock(end) if column.unit == TIME else f"{end:.7g}" for end in ends)
