"""From a table and the user's choices to a data set, and an account of every guess on the way."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np

from petcore.data import groups
from petcore.data.cells import distinct
from petcore.data.dataset import Dataset, Origin, SideColumn, loses_digits, row_blocks
from petcore.data.limits import MAX_CATEGORIES
from petcore.data.schema import TIME, Feature, Recipe, Schema, Spellings
from petcore.errors import PetError
from petcore.importing.assignment import Assignment
from petcore.importing.choices import KINDS, Choices
from petcore.importing.column_names import key_name, listed_names, words_of
from petcore.importing.column_reader import SPELLINGS, ColumnReader
from petcore.importing.expressions.on_table import cells_of, rows_meeting, value_of
from petcore.importing.expressions.syntax import as_name, definition
from petcore.importing.facts import ColumnFacts, TableFacts
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.names import SITE
from petcore.importing.guessing.outcome import (
    MOST_CLASSES,
    ReadOutcome,
    as_classes,
    guess_target,
    is_binary,
    read_outcome,
    which_outcome,
)
from petcore.importing.guessing.people import LEAST_COPIES, copies
from petcore.importing.guessing.roles import FORM_STATUS
from petcore.importing.guessing.suspects import suspicions
from petcore.importing.notices import Fix, Notice, findings_in, gathered, refusal
from petcore.importing.raw_table import TypedCells, clock
from petcore.importing.side_columns import side_columns
from petcore.importing.targets import NOT_KNOWN, RowFlow, Targets, period, targets_of
from petcore.words import counted, one_line, quoted

_DAYS = "days of follow-up"  # the column that is derived from two dates


class Reading:
    """One reading of a table. `facts` describes it even while a question or fault stands in the way."""

    def __init__(
        self, reader: ColumnReader, choices: Choices, *, trains: bool = True, usual_positive: str = ""
    ) -> None:
        """Unless it `trains`, no column is a feature. A table with a `usual_positive` raises no question."""
        if len(reader.table.columns) < 2:
            raise PetError("Only one column was found. If there are more, name their separator (--separator).")
        self.table, self._reader, self._usual_positive = reader.table, reader, usual_positive
        self._notices = list(reader.table.notices)
        self._flow = RowFlow.of(reader.table, self._notices)
        choices.check_together()
        self._definitions = [(reader.names.get(name) or name, text) for name, text in map(definition, choices.derive)]
        if choices.follow_up and len(dates := listed_names(choices.follow_up, reader.table.columns)) == 2:
            self._definitions.append((_DAYS, f"{as_name(dates[1])} - {as_name(dates[0])}"))
        self._typed_follow_up = choices.follow_up
        if _DAYS in dict(self._definitions):
            choices = replace(choices, follow_up=_DAYS)
        self._choices = choices = choices.with_exact_names([*reader.table.columns, *dict(self._definitions)])
        self._sources: dict[str, Feature] = {}  # the table's own columns that expressions read
        self._made_from: dict[str, set[str]] = {}  # for each derived column, all that it rests on
        self._columns = self._read_columns()
        self._derive()
        self._filter()
        self._choices = choices = self._with_declared_weight(choices)

        self._roles = roles = Assignment(self._reader.table, self._columns, choices, trains)
        self._target = choices.target or reader.table.target or self._guess_target()
        self._takes_threshold = False
        self._outcome = self._read_outcome(self._target) if self._target else ReadOutcome()
        is_known = bool(usual_positive) and usual_positive in self._outcome.classes
        self._recipe = self._make_recipe()
        self._targets = None if self._outcome.codes is None else self._read_targets(self._outcome.codes)
        parts = {part for name in (self._target, choices.follow_up) for part in self._made_from.get(name or "", ())}
        roles.settle(self._target, self._targets.labels if self._targets else None, parts, is_known)
        self._notices += roles.notices
        self._features = [column for name, column in self._columns.items() if roles.use(name) == "feature"]
        self._comment_on_columns(asks=not is_known)
        if trains and not self._features:
            text = "No column is left to learn from. Use one of those set aside."
            self._notices.append(Notice("no-features", text, "fault", flag="--use COLUMN"))
        seeks_copies = not (is_known or choices.counts)
        self._groups = self._group_rows(self._targets, seeks_copies=seeks_copies) if self._targets else None

    @property
    def reader(self) -> ColumnReader:
        """Of the table with its derived columns."""
        return self._reader

    @property
    def _kept(self) -> np.ndarray:
        return self._flow.kept

    @cached_property
    def facts(self) -> TableFacts:
        outcome, table = self._outcome, self._reader.table
        classes, counts = outcome.classes, self._targets.counts if self._targets else None
        if outcome.codes is not None:
            sizes = np.bincount(
                outcome.codes[self._kept].astype(int), None if counts is None else counts[self._kept], len(classes)
            )
            classes = dict(zip(classes, map(int, sizes), strict=True))
        return TableFacts(
            int(self._kept.sum()) if counts is None else sum(classes.values()),
            tuple(map(self._facts, self._columns.values())),
            self._target,
            outcome.positive,
            outcome.negative,
            classes,
            self._takes_threshold,
            tuple(gathered(self._notices)),
            replace(self._choices, follow_up=self._typed_follow_up) if _DAYS in self._columns else self._choices,
            table.sheets,
            table.layout,
        )

    def dataset(self, name: str, source: str) -> Dataset:
        outcome, kept, notices = self._outcome, self._kept, gathered(self._notices)
        if error := refusal(self._notices):
            raise error
        assert self._target and outcome.positive is not None and self._targets
        features, values = self._learned
        n_read = len(kept) + sum(self._reader.table.left_out.values())
        notes = tuple(notice.message for notice in notices)
        origin = Origin(
            source, self._choices_to_store(), "", notes, (n_read,), findings_in(notices), self._flow.left_out
        )
        recipe = replace(
            self._recipe, sources=tuple(self._sources.values()), roles=self._roles.roles(), group=self._roles.group
        )
        spellings, names = msgspec.convert(origin.choices, Spellings), self._choices.outcome_names
        schema = Schema(features, self._target, outcome.positive, outcome.negative, spellings, names, recipe)
        aside = (column for name, column in self._columns.items() if name != self._target)
        others = side_columns(self._reader, self._choices, aside, {f.name for f in features}, kept)
        others = tuple(replace(column, feature=self._choices.described(column.feature)) for column in others)
        others += tuple(SideColumn(Feature(key_name(name), "numeric"), keys[kept]) for name, keys in self._roles.ids())
        labels = self._targets.labels[kept]
        data = Dataset(name, schema, values, labels, np.flatnonzero(kept) + 1, self._groups, origin, others)
        return self._targets.applied_to(data, kept)

    def _read_columns(self) -> dict[str, Column]:
        kinds: dict[str, Any] = dict.fromkeys(self._reader.table.columns)
        kinds |= {name: kind for kind in KINDS for name in getattr(self._choices, kind) if name in kinds}
        columns = self._reader.all(kinds, self._choices)
        wanted = [name for name in self._choices.use if name in columns and columns[name].kind == "text"]
        # Long codes for sites would merge at the seven digits that a number keeps.
        codes = (column for name, column in columns.items() if not kinds[name] and SITE.fullmatch(words_of(name)))
        wanted += [c.name for c in codes if c.kind == "numeric" and c.ends[0] > 2**24 and loses_digits(c.values)]
        return columns | {name: self._reader.as_labels(name, self._choices) for name in wanted}

    def _column_for_expression(self, typed: str, read: set[str]) -> Column:
        name = self._reader.names.find("column", typed)
        column = self._columns[name]
        column = self._reader.as_labels(name, self._choices) if column.kind == "text" else column
        if name not in (*self._made_from, *self._sources):
            self._sources[name] = self._reader.feature(column)
            self._notices += [notice for notice in column.notices if notice.level != "note"]
        read |= {name, *self._made_from.get(name, ())}
        return column

    def _derive(self) -> None:
        for name, expression in self._definitions:
            read: set[str] = set()
            value = value_of(expression, partial(self._column_for_expression, read=read))
            self._reader = self._reader.with_columns({name: cells_of(name, value, len(self._reader.table))})
            kind: Any = next((kind for kind in KINDS if name in getattr(self._choices, kind)), None)
            self._columns[name] = self._reader.one(name, kind, self._reader.conventions(self._choices))
            self._made_from[name] = read

    def _filter(self) -> None:
        for condition in self._choices.where:
            meeting = rows_meeting(condition, partial(self._column_for_expression, read=set()), len(self._kept))
            if not (self._kept & meeting).any():
                raise PetError(f"No row is left by the filter {condition!r}.")
            self._flow.leave_out(~meeting, f"Not meeting {condition}")

    def _with_declared_weight(self, choices: Choices) -> Choices:
        """Use the column that the file declares as its weight. As in SPSS, whole numbers count cases."""
        name = self.table.weight
        is_chosen = choices.weights or choices.counts or choices.prevalence
        if not name or is_chosen or name in (*choices.use, *choices.ignore):
            return choices
        are_counts = not (self._columns[name].values % 1 > 0).any()
        text = (
            f"the file declares it as {'the number of cases in each row' if are_counts else 'the weight of each row'}."
        )
        fixes = (Fix("Sampling weights", {"weights": name}),) if are_counts else ()
        self._notices.append(
            Notice("declared-weight", text, "note", (*fixes, Fix("Set aside", {"ignore": [name]})), columns=(name,))
        )
        return replace(choices, counts=name) if are_counts else replace(choices, weights=name)

    def _make_recipe(self) -> Recipe:
        choices, rule = self._choices, self._outcome.rule
        if choices.follow_up and choices.horizon is None:
            text = (
                f"By what time should the risk be estimated? It runs from {_summary(self._columns[choices.follow_up])}."
            )
            self._notices.append(
                Notice("needs-horizon", text, "question", flag="--horizon T", columns=(choices.follow_up,))
            )
        elif rule and (by_horizon := rule.by_horizon):
            unit = choices.described(Feature(by_horizon.follow_up, "numeric")).measured_in
            words = period(by_horizon.horizon, by_horizon.follow_up, unit)
            rule = replace(rule, by_horizon=replace(by_horizon, period=words))
        weights, counts = choices.weights or "", choices.counts or ""
        return Recipe(
            rule, choices.where, tuple(self._definitions), weights=weights, counts=counts, prevalence=choices.prevalence
        )

    def _read_targets(self, codes: np.ndarray) -> Targets:
        def column(name: str) -> Column:
            is_time = name == self._choices.follow_up  # as a source, its unit is checked in a second table
            return self._column_for_expression(name, set()) if is_time else self._columns[name]

        return targets_of(self._recipe, codes, column, self._flow)

    def _among_kept(self, column: Column) -> Column:
        return column if self._kept.all() else replace(column, values=np.where(self._kept, column.values, np.nan))

    def _guess_target(self) -> str | None:
        # A derived column comes last, but that does not make it the outcome.
        names = sorted(self._roles.candidates(), key=lambda name: name not in self._made_from)
        usable = [self._among_kept(self._columns[name]) for name in names]
        if self._reader.table.declared:  # such a file declares its class as nominal, so a 0/1 number is no rival
            usable = [column for column in usable if column.kind == "nominal" or column is usable[-1]]
        target, notices = guess_target(usable, self._choices)
        is_form = FORM_STATUS in map(self._roles.reason, self._columns)  # in REDCap, the order tells nothing
        if target and is_form and sum(map(is_binary, usable)) > 1:
            notices, target = [which_outcome([self._columns[target], *filter(is_binary, usable)])], None
        elif target and is_form:
            text = f"{quoted(target)} was taken as the outcome, but a REDCap export does not say which is."
            notices = [Notice("outcome-guessed", text, "warning", flag="--target COLUMN")]
        self._notices += notices
        return target

    def _read_outcome(self, name: str) -> ReadOutcome:
        column, choices = self._among_kept(self._columns[name]), self._choices
        if column.kind == "numeric":
            n_distinct = len(distinct(column.values))
            self._takes_threshold = n_distinct > 2 or choices.threshold is not None
            if choices.threshold is None and (n_distinct <= MOST_CLASSES or choices.positive):
                column = as_classes(column)
        elif column.kind != "nominal":
            column = self._among_kept(self._reader.as_labels(name, choices))
        if not self._takes_threshold:
            self._columns[name] = column
        outcome = read_outcome(self._reader.table, column, choices, self._usual_positive)
        self._notices += outcome.notices
        return outcome

    @cached_property
    def _learned(self) -> tuple[tuple[Feature, ...], np.ndarray]:
        """The features, and their values in the rows that are kept."""
        columns = self._features if self._kept.all() else list(map(self._kept_rows, self._features))
        values = np.empty((self._kept.sum(), len(columns)), dtype=np.float32)

        def fill(rows: slice) -> None:
            values[rows] = np.array([column.values[rows] for column in columns], np.float32).T

        with self._reader.threads() as pool:
            list(pool.map(fill, row_blocks(*values.shape) if columns else ()))
            features = tuple(map(self._choices.described, pool.map(self._reader.feature, columns)))
        values.flags.writeable = False  # so the data set need not copy it
        return features, values

    def _kept_rows(self, column: Column) -> Column:
        values, categories = column.values[self._kept].astype(np.float32), column.categories
        if categories and not isinstance(self._reader.table.columns[column.name], TypedCells):
            # A label seen only in rows that are left out is no category.
            known = ~np.isnan(values)
            seen, values[known] = np.unique(values[known], return_inverse=True)
            categories = tuple(categories[int(code)] for code in seen)
        return replace(column, values=values, categories=categories)

    def _group_rows(self, targets: Targets, *, seeks_copies: bool) -> np.ndarray | None:
        """Group the rows of one person, and copies of a row. Rows that are equal only by chance are left apart."""
        choices, keys = self._choices, self._roles.group_keys
        together = None if keys is None else groups.numbered(keys[self._kept])
        if not self._features or not (choices.group_identical or (seeks_copies and not choices.no_group)):
            return together
        values, labels = self._learned[1], targets.labels[self._kept].astype(np.int8)
        n_copies, by_chance = copies(values, labels, together)
        if choices.group_identical and 4 * by_chance > len(labels):
            text = "Identical rows were not kept together: with so few different values, they match by chance."
            self._notices.append(Notice("chance-copies", text, "finding"))
            return together
        if not choices.group_identical:
            if n_copies < max(5 * (by_chance + 1), LEAST_COPIES * len(labels)):
                return together
            text = (
                f"{counted(n_copies, 'row')} repeat another in every feature and the outcome, far more than chance "
                "explains. The copies stay on one side of every split."
            )
            self._notices.append(Notice("repeated-rows", text, "finding", (Fix("Keep apart", {"no_group": True}),)))
        identical = groups.numbered(groups.labelled_hashes(values, labels))
        return identical if together is None else groups.merged(together, identical)

    def _comment_on_columns(self, *, asks: bool) -> None:
        for name, column in self._columns.items():
            if name == self._target:
                told = any(notice.name == "outcome-missing-word" for notice in self._outcome.notices)
                self._notices += [n for n in column.notices if not (told and n.name == "missing-word-kept")]
            elif self._roles.use(name) == "feature":
                self._notices += [*column.notices, *self._limits_of(column)]
                if asks and name not in (*self._choices.use, *self._roles.asked):
                    self._notices += suspicions(self._among_kept(column))

    def _limits_of(self, column: Column) -> list[Notice]:
        name = column.name
        if len(column.categories) > MAX_CATEGORIES and not self._reader.table.declared:
            text = f"has {len(column.categories):,} categories, and the limit is {MAX_CATEGORIES:,}. Set it aside."
            return [Notice("many-categories", text, "fault", (Fix("Set aside", {"ignore": [name]}),), columns=(name,))]
        if column.kind != "nominal" and loses_digits(column.values):
            text = "values are kept to seven digits, which makes some of these equal. Subtract their common part."
            return [Notice("precision", text, "warning", flag="--derive", columns=(name,))]
        return []

    def _facts(self, column: Column) -> ColumnFacts:
        name, use = column.name, self._roles.use(column.name)
        reason = self._roles.reason(name) if use in ("ignored", "group") else ""
        n_missing = self._flow.left_out.get(NOT_KNOWN, column.n_missing) if use == "target" else column.n_missing
        label, role = self._reader.table.columns[name].label, self._roles.role(name)
        return ColumnFacts(name, column.kind, use, role, n_missing, reason or _summary(column), label)

    def _choices_to_store(self) -> dict[str, Any]:
        """The choices, with what new rows need in order to be read the same way."""
        stored = replace(self._choices, follow_up=self._typed_follow_up).to_dict()
        for key in SPELLINGS.values():
            ways = {column.settled[key] for column in self._columns.values() if key in column.settled}
            if len(ways) == 1 and ways != {"."}:
                stored.setdefault(key, ways.pop())
        return stored


def _summary(column: Column) -> str:
    if column.kind == "text" or column.n_missing == len(column.values):
        return ""
    if column.kind == "nominal":
        order = Feature(column.name, "nominal", column.categories).shown_order
        shown = " | ".join(one_line(label[:40]) for label in (column.categories[code] for code in order[:5]))
        return f"{shown} and {len(column.categories) - 5:,} more" if column.categories[5:] else shown
    ends = column.ends
    if column.kind == "date":
        return " to ".join(str(np.datetime64(int(np.floor(end)), "D")) for end in ends)
    return " to ".join(clock(end) if column.unit == TIME else f"{end:.7g}" for end in ends)
