"""Reading a table's columns, each in the light of how the others are spelled."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data.schema import Feature, word_hash
from petcore.importing.choices import Choices
from petcore.importing.guessing.columns import Column, read_column
from petcore.importing.guessing.conventions import Conventions
from petcore.importing.guessing.numbers import matches
from petcore.importing.guessing.units import magnitudes
from petcore.importing.labels import Lookup
from petcore.importing.raw_table import THREADS, Cells, Kind, RawTable, TypedCells

SPELLINGS = {"numeric": "decimal", "date": "date_order"}  # the choice that settles each kind


class ColumnReader:
    """Reads a table's columns, and remembers them, so that changing one choice does not read all again."""

    def __init__(self, table: RawTable) -> None:
        self.table, self.names = table, Lookup(table.columns)
        self._known: dict[str, dict[tuple[Kind | None, Conventions], Column]] = {}

    def conventions(self, choices: Choices) -> Conventions:
        points_are_usual = self.table.layout.get("separator") != ";"
        return Conventions(choices.missing, choices.exact_labels, choices.decimal, choices.date_order, points_are_usual)

    def one(self, name: str, kind: Kind | None, conventions: Conventions, trained: Feature | None = None) -> Column:
        conventions = conventions.of_column(name, self.names, trained)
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
        """Read these columns, each as its kind or, for None, as its cells suggest.

        Where a column's cells leave its decimal mark or date order open, the first of these settles it: the user's
        choice; its `trained` feature, if no column here is spelled otherwise than in training; the table's other
        columns; and `usual`, which is how the training table was spelled.
        """
        given, features = self.conventions(choices), trained or {}
        with self.threads() as pool:
            read = pool.map(lambda name: self.one(name, kinds[name], given, features.get(name)), kinds)
            columns = dict(zip(kinds, read, strict=True))
        spelled = {name: feature.spelling for name, feature in features.items() if feature.spelling}
        for kind, key in SPELLINGS.items():
            shown = {name: c.settled[key] for name, c in columns.items() if key in c.settled and not c.unsure}
            ways = set(shown.values())
            hint = next(iter(ways)) if len(ways) == 1 else None if ways else getattr(usual, key, None)
            same_habits = all(spelled.get(name) == way for name, way in shown.items())
            for name, column in columns.items():
                if column.unsure and column.kind == kind:
                    way: Any = getattr(choices, key) or (same_habits and spelled.get(name)) or hint
                    columns[name] = self.one(name, kinds[name], replace(given, **{key: way}), features.get(name))
        return columns

    def as_labels(self, name: str, choices: Choices) -> Column:
        return self.one(name, "nominal", self.conventions(choices))

    def with_columns(self, columns: Mapping[str, Cells]) -> "ColumnReader":
        """A reader of the table with these columns added, or in the place of those with their names."""
        reader = ColumnReader(replace(self.table, columns={**self.table.columns, **columns}))
        reader._known = {name: known for name, known in self._known.items() if name not in columns}
        return reader

    def feature(self, column: Column) -> Feature:
        """The column's description, with what is needed to read it in the same way in another table."""
        assert column.kind != "text"
        cells, spelling = self.table.columns[column.name], next(iter(column.settled.values()), "")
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
            missing_ranges=column.missing_ranges,
            stray_hashes=tuple(map(word_hash, column.stray_words)),
            magnitudes=magnitudes(np.append(sample, column.ends)) if column.kind == "numeric" else (),
        )

    def threads(self) -> ThreadPoolExecutor:
        """Arrow and numpy release the GIL, which pays on long columns."""
        return ThreadPoolExecutor(THREADS if len(self.table) > 50_000 else 1)
