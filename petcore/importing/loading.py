"""From a catalogue name, a file or a DataFrame to a data set."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from petcore.data import catalogue
from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.data.schema import Feature, Recipe
from petcore.data.synthetic import noise_percent, noisy_dataset
from petcore.errors import PetError, unknown
from petcore.files import protect, user_path
from petcore.importing.choices import NAMES, Choices

if TYPE_CHECKING:
    import pandas as pd

    from petcore.importing.column_reader import ColumnReader
    from petcore.importing.raw_table import RawTable
    from petcore.importing.reading import Reading


def load_dataset(
    source: "str | os.PathLike[str] | pd.DataFrame",
    *,
    target: str | None = None,
    positive: str | float | Sequence[str | float] | None = None,
    threshold: float | None = None,
    all_classes: bool = False,
    follow_up: str | None = None,
    horizon: float | None = None,
    competing: str | float | Sequence[str | float] | None = None,
    weights: str | None = None,
    counts: str | None = None,
    prevalence: float | None = None,
    event: str | None = None,
    positive_name: str | None = None,
    negative_name: str | None = None,
    numeric: Sequence[str] = (),
    nominal: Sequence[str] = (),
    date: Sequence[str] = (),
    ignore: Sequence[str] = (),
    use: Sequence[str] = (),
    scores: Sequence[str] = (),
    where: str | Sequence[str] = (),
    derive: str | Sequence[str] | Mapping[str, str] = (),
    label: Sequence[str] | Mapping[str, str] = (),
    unit: Sequence[str] | Mapping[str, str] = (),
    order: Sequence[str] | Mapping[str, Sequence[str]] = (),
    group: str | None = None,
    group_identical: bool = False,
    no_group: bool = False,
    missing: Sequence[str] = (),
    exact_labels: bool = False,
    decimal: str | None = None,
    date_order: str | None = None,
    sheet: str | None = None,
    separator: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    skip_test_file: bool = False,
    all_rows: bool = False,
    name: str | None = None,
) -> Dataset:
    """Load a bundled set by name, a file by path, or a pandas DataFrame.

    Whatever is not given is guessed, and the result's `origin.notes` tell how. Bad input, or a guess that cannot
    safely be made, raises PetError.

    target, positive: the outcome column and the label, or labels, of its positive class.
    threshold: for an outcome of numbers; rows above it are positive.
    all_classes: give each label of the outcome a probability of its own.
    follow_up, horizon, competing: for the risk by a time: the column of times, or "START,END" for two of dates; that
        time, in the column's unit; and the labels of events that rule this one out.
    weights, counts, prevalence: a column of sampling weights; one of cases per row; the true share of positives.
    event: what to call the outcome after "probability of", such as "death within 14 days".
    positive_name, negative_name: what to call the two classes.
    numeric, nominal, date: columns to read as that kind.
    ignore, use: columns to set aside, and columns to use as features whatever they look like.
    scores: columns of another model's probabilities, which are never learned from.
    where, derive: conditions that a row must meet, as "age >= 18"; new columns, as "bmi = kg / m ** 2".
    label, unit, order: by column, what to call it, its unit, and the order in which to show its categories.
    group, group_identical: keep rows together in every split, by a column's values or by being identical.
    no_group: treat every row as a case of its own, though an id repeats or rows are copies.
    missing: more words or numbers that stand for a missing value.
    exact_labels: keep 'Yes' and 'yes' apart.
    decimal, date_order: '.' or ','; 'dmy', 'mdy' or 'ymd'. For columns whose own cells leave it open.
    sheet, separator, header, encoding: the layout. `header` is a line number from 1, or 0 for none.
    skip_test_file: do not join a C4.5 .test file to its .data file.
    all_rows: keep the rows that a workbook hides, or that Qualtrics marks as previews, tests or spam.
    name: what to call the data set, by default the file's stem.

    >>> load_dataset("sonar", positive="mine")
    <Dataset sonar: 208 rows, 60 features, positive 'mine'>
    """
    choices = Choices.of({key: value for key, value in locals().items() if key not in ("source", "name")})
    built_in = _built_in(source)
    data = built_in and _with_class_chosen(built_in, choices)
    if data:
        return replace(data, name=name) if name else data

    from petcore.importing.column_reader import ColumnReader

    reader = ColumnReader(read_table(source, choices))
    with naming(source):
        return dataset_from(reading_of(reader, choices, source), source, name)


def read_table(source: object, choices: Choices, expected: Sequence[Feature] = ()) -> "RawTable":
    """`expected` are columns known in advance, which help to find the header over a row or two."""
    from petcore.importing.readers.formats import read_file
    from petcore.importing.readers.frames import read_frame
    from petcore.importing.side_columns import table_of

    if isinstance(source, Dataset):
        return table_of(source)
    if _is_frame(source):
        with naming(source):
            return read_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise PetError(f"Data must be a bundled name, a path or a pandas DataFrame, not a {type(source).__name__}.")
    path = user_path(source)
    if built_in := _built_in(source):
        return table_of(built_in)
    if _in_catalogue(source):
        if not catalogue.is_available(str(source)):
            raise catalogue.absent(str(source))
        path = catalogue.downloaded_path(str(source))
    elif source == path.stem and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a long name)
        raise unknown("data set or file", str(source), CATALOGUE)
    protect(path)
    with naming(source):
        return read_file(path, choices, expected)


def reading_of(reader: "ColumnReader", choices: Choices, source: object, *, trains: bool = True) -> "Reading":
    """One of the paper's sets keeps its positive class, and all its rows and columns."""
    from petcore.importing.reading import Reading

    entry = _entry(source, reader.table)
    usual = entry.positive if entry else built_in.positive if (built_in := _built_in(source)) else ""
    return Reading(reader, choices, trains=trains, usual_positive=usual)


def dataset_from(reading: "Reading", source: object, name: str | None = None) -> Dataset:
    """The data set under its name, with the catalogue's credit and caveat if it is one of those sets."""
    data = reading.dataset(name or _stem(source) or "data", "" if _is_frame(source) else Path(str(source)).name)
    if (entry := _entry(source, reading.table)) is None:
        return data
    known, origin = entry.origin, data.origin
    notes, findings = known.notes + origin.notes, known.findings + origin.findings
    return replace(data, origin=replace(origin, credit=entry.credit, notes=notes, findings=findings))


def _stem(source: object) -> str:
    given = "" if _is_frame(source) else str(source)
    return given if noise_percent(given) is not None else Path(re.sub(r"(?i)\.gz$", "", given)).stem


def _entry(source: object, table: "RawTable") -> catalogue.Entry | None:
    """A file is one of the catalogue's sets if it has that name and size."""
    entry = CATALOGUE.get(str(source) if _in_catalogue(source) else _stem(source))
    return entry if entry and (len(table), len(table.columns) - 1) == (entry.n_rows, entry.n_features) else None


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the source's name before the message of any PetError."""
    try:
        yield
    except PetError as error:
        name = source.name if isinstance(source, Dataset) else "DataFrame" if _is_frame(source) else source
        error.args = (f"{name}: {error}",)
        raise


def _built_in(source: object) -> Dataset | None:
    """The bundled or synthetic set of that name."""
    if not isinstance(source, str):
        return None
    if source in CATALOGUE and CATALOGUE[source].access == "bundled":
        return catalogue.load_bundled(source)
    percent = noise_percent(source)
    return None if percent is None else noisy_dataset(percent)


def _with_class_chosen(data: Dataset, choices: Choices) -> Dataset | None:
    """The set with its classes swapped or named, which needs no reader; None if the choices ask for more."""
    if set(choices.to_dict()) - {"target", "positive", *NAMES} or choices.target not in (None, data.target):
        return None
    if choices.positive not in ((), (data.positive,), (data.negative,)):
        return None
    made = {key: value for key, value in choices.to_dict().items() if key in NAMES}
    schema, labels = replace(data.schema, names=choices.outcome_names), data.labels
    if choices.positive == (data.negative,):
        made["positive"] = [data.negative]
        schema, labels = replace(schema, positive=data.negative, negative=data.positive, recipe=Recipe()), 1 - labels
    return replace(data, schema=schema, labels=labels, origin=replace(data.origin, choices=made)) if made else data


def _in_catalogue(source: object) -> bool:
    return isinstance(source, str) and source in CATALOGUE


def _is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame)
