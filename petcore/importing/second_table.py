"""A second table, taken through the training table's recipe: a test table, rows to score, or one case."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from petcore.data.cells import distinct, recoded
from petcore.data.dataset import Dataset, Origin
from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.errors import Misfit, PetError
from petcore.files import command_line
from petcore.importing.choices import Choices
from petcore.importing.column_names import respellings
from petcore.importing.column_reader import ColumnReader
from petcore.importing.expressions.on_table import cells_of, rows_meeting, value_of
from petcore.importing.expressions.syntax import as_name, as_text, definition, parse
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.names import means_unknown
from petcore.importing.guessing.outcome import as_classes, cut_at
from petcore.importing.labels import MISSING_WORDS, Lookup, fold
from petcore.importing.loading import naming, read_table
from petcore.importing.notices import Notice
from petcore.importing.raw_table import Cells, unnamed
from petcore.importing.recoding import AmbiguousCodes, known_labels
from petcore.words import counted, quoted, quoted_listing

FEW_ROWS = 5  # fewer cannot show that a whole column is wrong


def way_out(name: str, example: str = "…") -> str:
    match, without = command_line(["--match", f"{as_name(name)} = {example}"]), command_line(["--without", name])
    return f"Say how to get it from this table's columns ({match}), or go on without it ({without})."


class _Absent(Misfit):
    pass


def _absent(*names: str, hint: str = "") -> _Absent:
    noun = "columns" if names[1:] else "column"
    text = f"It lacks the {noun} {quoted_listing(names, 10)}, used in training. {hint or way_out(names[0], 'COLUMN')}"
    return _Absent(text, *names)


class SecondTable:
    """`data` has every row, with the training features and no outcome yet. A table that does not fit is refused."""

    def __init__(
        self,
        source: object,
        schema: Schema,
        match: str | Iterable[str] | Mapping[str, str] = (),
        without: str | Iterable[str] = (),
        **layout: Any,
    ) -> None:
        """`layout` takes `load_dataset`'s sheet, separator, header, encoding, decimal, date_order and missing."""
        self.source, self.schema, recipe = source, schema, schema.recipe
        self._usual = Choices.of(asdict(schema.spellings))
        given = Choices.of(layout | {"derive": match, "ignore": without})
        missing, exact = self._usual.missing + given.missing, self._usual.exact_labels
        self.choices = replace(given, missing=missing, exact_labels=exact, skip_test_file=True)
        self.table = read_table(source, self.choices, (*schema.features, *recipe.sources))
        self.notices = [notice for notice in self.table.notices if notice.name != "no-header"]
        self.reader = ColumnReader(self.table)
        self.taken_as_is: set[str] = set()  # the columns that the user matched to themselves
        self._failed: dict[str, PetError] = {}  # derived columns, which matter only if they are asked for
        self._truths: set[str] = set()
        with naming(source):
            names = list(
                dict.fromkeys([*(f.name for f in (*schema.features, *recipe.sources)), *recipe.roles, schema.target])
            )
            self._names = Lookup(names + list(dict(recipe.derived)))
            self._without = set(Choices(ignore=given.ignore).with_exact_names(names).ignore)
            self._number_columns()
            self.choices = replace(self.choices, derive=given.derive + self._respelled(names))
            self.matched = self._match(self.choices.derive)
            self._derive(self.matched - {source.name for source in recipe.sources} | self._derived_already())
            self.data = self._as_dataset(self._feature_values())

    def lacks(self, name: str) -> bool:
        """Whether the user said that this table goes without the column."""
        return name in self._without

    def outcome_codes(self) -> np.ndarray | None:
        """Each row's place among the training labels, -1 for another negative, or NaN. None if there is no outcome.

        A label that training did not have is refused.
        """
        schema, rule = self.schema, self.schema.outcome
        if isinstance(error := self._failed.get(schema.target), _Absent) or not self.reader.names.get(schema.target):
            return None
        if error:
            raise error
        name = self.reader.names.find("column", schema.target)
        column = self.reader.one(name, None, self.reader.conventions(self.choices))
        positive = rule.column.categories.index(rule.positives[0])
        if schema.target in self._truths and not rule.all_classes:
            return np.select([column.values == 1, column.values == 0], [positive, -1], np.nan)
        if column.kind == "numeric":
            column = as_classes(column) if rule.threshold is None else cut_at(column, rule.threshold)
        else:
            column = self.reader.as_labels(name, self.choices)

        sides = {schema.positive: positive, schema.negative: -1} if not rule.all_classes else {}  # as in a data set
        sides |= {label: code for code, label in enumerate(rule.column.categories)}
        try:
            found = known_labels(column, rule.column, exact=False)
        except AmbiguousCodes:
            found = [None] * len(column.categories)
        values = [sides.get(known or label) for known, label in zip(found, column.categories, strict=True)]
        present = distinct(column.values).astype(int)
        new = [column.categories[code] for code in present if values[code] is None]
        new = [label for label in new if not (means_unknown(label) or label in rule.unknown)]
        if new and rule.rest_unlisted and positive in values:
            values = [-1 if label in new else value for label, value in zip(column.categories, values, strict=True)]
        elif new:
            example = f"{as_name(schema.target)} = {as_name(name)} in ({as_text(new[-1])}, …)"
            raise Misfit(
                f"The outcome {quoted(schema.target)} holds {quoted_listing(new)}, but in training its labels were "
                f"{_labels_of(rule.column)}. Say which rows are {quoted(schema.positive)} "
                f"({command_line(['--match', example])}).",
                schema.target,
            )
        return recoded(column.values, values)

    def meeting_filter(self) -> dict[str, np.ndarray]:
        """For each of the training table's conditions that can be told here, the rows that meet it."""
        found = {}
        for condition in self.schema.recipe.where:
            with suppress(_Absent):
                found[condition] = rows_meeting(condition, self.column, len(self.table))
        return found

    def _number_columns(self) -> None:
        """Where neither file names its columns, leaving the outcome out moves those after it."""
        wanted = [feature.name for feature in self.schema.features]
        numbers = [re.fullmatch(r"column (\d+)", name) for name in (*wanted, self.schema.target)]
        if self.table.layout.get("header") == 0 and all(numbers):
            *positions, target = (int(number[1]) - 1 for number in numbers if number)
            if len(self.table.columns) == max(*positions, target):
                moved = {unnamed(place + (place >= target)): c for place, c in enumerate(self.table.columns.values())}
                self.reader = ColumnReader(replace(self.table, columns=moved))

    def _respelled(self, names: list[str]) -> tuple[str, ...]:
        """A match for each column that is named as in training but for what parts its words: Visit Date, visit_date."""
        recipe = self.schema.recipe
        matched = {self._names.get(definition(match)[0]) for match in self.choices.derive}
        unused = {name for name, role in recipe.roles.items() if role == "set aside"} | set(dict(recipe.derived))
        settled = self._without | matched | (unused - {source.name for source in recipe.sources})
        sought = [name for name in names if name not in settled and not self.reader.names.get(name)]
        spare = [name for name in self.reader.table.columns if not self._names.get(name)]
        return tuple(f"{as_name(name)} = {as_name(found)}" for name, found in respellings(sought, spare).items())

    def _match(self, matches: Iterable[str]) -> set[str]:
        """Each is worked out from the table's own columns, so two can be swapped."""
        reader, made = self.reader, dict[str, Cells]()
        units = {feature.name: feature.unit for feature in (*self.schema.features, *self.schema.recipe.sources)}

        def own(typed: str) -> Column:
            name = reader.names.find("column", typed)
            column = reader.one(name, None, reader.conventions(self.choices))
            self._accept(column)
            return reader.as_labels(name, self.choices) if column.kind == "text" else column

        for typed, expression in map(definition, matches):
            name = self._names.find("training column", typed)
            if (node := parse(expression)).kind == "column":
                made[name] = reader.table.columns[reader.names.find("column", str(node.value))]
                self.taken_as_is |= {name} if fold(str(node.value)) == fold(name) else set()
            else:
                value = value_of(expression, own)
                made[name] = replace(cells_of(name, value, len(self.table)), unit=units.get(name, ""))
                self._truths |= {name} if value.kind == "truth" else set()
            text = f"taken from this table as {expression}."
            self.notices.append(Notice("matched", text, "finding", columns=(name,)))
        self.reader = reader.with_columns({reader.names.get(name) or name: cells for name, cells in made.items()})
        return set(made)

    def _derived_already(self) -> set[str]:
        return set(dict(self.source.schema.recipe.derived)) if isinstance(self.source, Dataset) else set()

    def _derive(self, skipping: set[str]) -> None:
        """A table that has a derived column, and not all that it is made from, keeps its own."""
        self.derived: set[str] = set()
        for name, expression in self.schema.recipe.derived:
            if name in skipping:
                continue
            inputs = {self._names.get(typed) for typed in parse(expression).columns()}
            if inputs & self._without:
                self._without.add(name)
                continue
            try:
                cells = cells_of(name, value_of(expression, self.column), len(self.table))
                self.reader = self.reader.with_columns({self.reader.names.get(name) or name: cells})
                self.derived.add(name)
            except PetError as error:
                if not isinstance(error, _Absent) or name in inputs or not self.reader.names.get(name):
                    self._failed[name] = error

    def column(self, typed: str) -> Column:
        """A column that the recipe names, read as in training."""
        trained = self._names.find("column", typed)
        if trained in self._failed:
            raise self._failed[trained]
        if (name := self.reader.names.get(trained)) is None or trained in self._without:
            raise _absent(trained)
        feature = next((f for f in self.schema.recipe.sources if f.name == trained), None)
        if feature is None or trained in self.derived:
            return self.reader.one(name, None, self.reader.conventions(self.choices))
        column = self._read({name: feature})[name]
        checks = len(self.table) - column.n_missing >= FEW_ROWS and trained not in self.taken_as_is
        if feature.kind == "nominal":
            codes = self._training_codes(column, feature)
            if checks and np.mean(codes == UNSEEN) > 0.5:
                raise otherwise_coded(column, feature)
            codes[codes == UNSEEN] = len(feature.categories)
            categories, numbers = (*feature.categories, "(another)"), feature.codes and (*feature.codes, "")
            n_used = len(categories) - (not (codes == len(feature.categories)).any())
            return Column(trained, "nominal", codes, categories[:n_used], codes=numbers[:n_used])
        self._accept(column)
        sizes = np.abs(column.values[np.abs(column.values) > 0])
        if checks and feature.magnitudes and len(sizes) and feature.name not in [f.name for f in self.schema.features]:
            (least, greatest), usual = feature.magnitudes, np.median(sizes)
            if not least / 1.5 <= usual <= greatest * 1.5:
                raise Misfit(
                    f"The column {quoted(trained)} seems to be in another unit: it is about {usual:.3g} here, and was "
                    f"{least:.3g} to {greatest:.3g} in training. {way_out(trained, as_name(name) + ' * FACTOR')}",
                    trained,
                )
        return column

    def _read(self, features: dict[str, Feature]) -> dict[str, Column]:
        usual = self._usual
        if self.table.layout.get("separator") == "," and usual.decimal == ",":
            usual = replace(usual, decimal=None)  # this file was saved with other habits
            features = {name: replace(f, spelling="") if f.spelling == "," else f for name, f in features.items()}
        return self.reader.all({name: f.kind for name, f in features.items()}, self.choices, usual, features)

    def _feature_values(self) -> np.ndarray:
        features, table = self.schema.features, self.table
        wanted = [feature for feature in features if feature.name not in self._without]
        errors = [self._failed[feature.name] for feature in wanted if feature.name in self._failed]
        by_name: dict[str, Feature] = {}  # where training had both 'Dose' and 'dose', one column is not both
        for feature in wanted:
            if (found := self.reader.names.get(feature.name)) and self._names.get(found) == feature.name:
                by_name[found] = feature
        present = {feature.name for feature in by_name.values()}
        absent = [f.name for f in wanted if f.name not in self._failed and f.name not in present]
        absent += [name for error in errors if isinstance(error, _Absent) for name in error.columns]
        # A column that never varied in training is not used, so it need not be there.
        constant = {f.name for f in wanted if f.kind == "nominal" and len(f.categories) < 2}
        if absent := [name for name in dict.fromkeys(absent) if name not in constant]:
            hint = "The file needs a header that names them." if table.layout.get("header") == 0 else ""
            raise _absent(*absent, hint=hint)
        if errors:
            raise errors[0]
        if twice := [name for name in by_name if f"{name} (2)" in table.columns and f"{name} (2)" not in by_name]:
            self.notices.append(
                Notice("first-of-two", "the first of that name was used.", "warning", columns=tuple(twice))
            )

        values = np.full((len(table), len(features)), np.nan, np.float32)
        place = {feature.name: at for at, feature in enumerate(features)}
        self.columns = {by_name[name].name: column for name, column in self._read(by_name).items()}
        for feature in by_name.values():
            column = self.columns[feature.name]
            values[:, place[feature.name]] = (
                self._training_codes(column, feature) if feature.kind == "nominal" else self._accept(column).values
            )
        values.flags.writeable = False
        return values

    def _as_dataset(self, values: np.ndarray) -> Dataset:
        without = tuple(feature.name for feature in self.schema.features if feature.name in self._without)
        if without:
            text = "not available in this table, so each probability is an average over the values seen in training."
            self.notices.append(Notice("without", text, "finding", columns=without))
        given = self.source if isinstance(self.source, Dataset) else None
        name = given.origin.source if given else Path(self.source).name if isinstance(self.source, str | Path) else ""
        made = {"match": list(self.choices.derive), "without": list(self.choices.ignore)}
        origin = Origin(name, {key: value for key, value in made.items() if value}, without=without)
        numbers = given.row_numbers if given else np.arange(1, len(values) + 1)
        labels = np.zeros(len(values), np.int8)
        return Dataset(
            name or (given.name if given else "test table"), self.schema, values, labels, numbers, None, origin
        )

    def _training_codes(self, column: Column, feature: Feature) -> np.ndarray:
        code_of: dict[str | None, int] = {label: code for code, label in enumerate(feature.categories)}
        try:
            labels = known_labels(column, feature, self.choices.exact_labels)
        except AmbiguousCodes:
            raise otherwise_coded(column, feature) from None
        absent = [np.nan if fold(word) in MISSING_WORDS else UNSEEN for word in column.categories]
        codes = np.array([*map(code_of.get, labels, absent), np.nan])
        cells = np.nan_to_num(column.values, nan=-1).astype(int)  # a gap takes the last code
        occurs = np.bincount(cells + 1, minlength=len(codes))[1:] > 0
        for name, which, fate in (
            ("unseen-categories", codes[:-1] == UNSEEN, "not seen in training, counted as an average category"),
            ("missing-categories", np.isnan(codes[:-1]), "counted as missing"),
        ):
            if words := [column.categories[code] for code in np.flatnonzero(which & occurs)]:
                rows = counted(int(np.append(which, False)[cells].sum()), "row")
                text, public = f"{quoted_listing(words)}, {fate} in {rows}.", f"a label {fate} in {rows}."
                self.notices.append(Notice(name, text, "warning", columns=(feature.name,), public=public))
        return codes[cells]

    def _accept(self, column: Column) -> Column:
        for notice in column.notices:
            if notice.name == "stray-words":
                cells = replace(notice, advice="").sentence
                raise PetError(f"{cells} Correct or empty those cells, or count a word as missing (--missing WORD).")
            if notice.level in ("fault", "question"):
                raise PetError(replace(notice, fixes=notice.fixes[: 1 if notice.level == "fault" else None]).message)
        self.notices += [notice for notice in column.notices if notice.name != "missing-words"]
        return column


def _labels_of(feature: Feature) -> str:
    codes = feature.codes if feature.codes != feature.categories else ()
    return quoted_listing(feature.categories) + (f" (coded {', '.join(codes[:5])})" if codes else "")


def otherwise_coded(column: Column, feature: Feature) -> Misfit:
    here = [column.categories[int(code)] for code in distinct(column.values)]
    example = f"if({as_name(column.name)} == {as_text(here[-1])}, {as_text(feature.categories[-1])}, …)"
    return Misfit(
        f"The column {quoted(feature.name)} is coded otherwise: it holds {quoted_listing(here)} here, and held "
        f"{_labels_of(feature)} in training. {way_out(feature.name, example)}",
        feature.name,
    )
