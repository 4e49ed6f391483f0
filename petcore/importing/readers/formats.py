"""Choosing the reader for a file: by its content where that tells, since extensions often mislead."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from petcore.data.catalogue import load_bundled
from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.notices import Fix, Notice, count
from petcore.importing.raw_table import Cells, RawTable, TypedCells
from petcore.importing.readers import c45
from petcore.importing.readers.arff import is_arff, read_arff
from petcore.importing.readers.declared import Attribute
from petcore.importing.readers.delimited import read_delimited
from petcore.importing.readers.frames import read_parquet
from petcore.importing.readers.text import decode, read_bytes
from petcore.importing.readers.workbook import read_workbook


def read_file(path: Path, choices: Choices, expected: Collection[str] = ()) -> RawTable:
    """`expected` names columns known in advance, which helps to find the header over a row or two."""
    try:
        if not path.is_file():
            raise PetError("This is a folder, not a file." if path.is_dir() else "There is no such file.")
        return _read_c45(path, choices) or _read_single(path, choices, expected)
    except OSError as error:
        raise PetError(f"The file cannot be read: {error.strerror or error}.") from error


def table_of(data: Dataset) -> RawTable:
    """A data set as a table again, so that other choices can be made on it."""
    columns: list[Cells] = [
        TypedCells(feature.name, feature.kind, values, feature.categories)
        for feature, values in zip(data.features, data.values.T, strict=True)
    ]
    columns.append(TypedCells(data.target, "nominal", data.labels.astype(float), (data.negative, data.positive)))
    return replace(RawTable.of(columns, data.row_numbers), line_word="row", declared=True, target=data.target)


def _read_single(path: Path, choices: Choices, expected: Collection[str]) -> RawTable:
    raw = read_bytes(path)
    if not raw:
        raise PetError("The file is empty.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(raw, choices, expected)
    if raw.startswith(b"PAR1\x15"):
        return read_parquet(raw)
    if raw.startswith(b"SQLite format 3"):
        raise PetError("This is a study or another database, not a table.")
    text = decode(raw, choices.encoding)
    if is_arff(text):
        return read_arff(text)
    if path.name == "sick-euthyroid.data" and text.startswith(("sick-euthyroid,", "negative,")):
        # UCI's file has no header: the class comes first, then the columns of hypothyroid.
        features = [Attribute(f.name, f.kind, list(f.categories)) for f in load_bundled("hypothyroid").features]
        return c45.read_rows([Attribute("class", "nominal", ["sick-euthyroid", "negative"]), *features], 0, text)
    raw = text.encode()
    del text  # a large file should not be held twice
    return read_delimited(raw, choices, expected)


def _read_c45(path: Path, choices: Choices) -> RawTable | None:
    suffix = path.suffix.lower()
    if suffix not in (".names", ".data", ".test"):
        return None
    names, data, test = (
        path.with_suffix(other.upper() if path.suffix.isupper() else other) if other != suffix else path
        for other in (".names", ".data", ".test")
    )
    declared = c45.read_names(decode(read_bytes(names), choices.encoding)) if names.is_file() else None
    if declared is None:
        if suffix == ".names":
            raise PetError(f"This does not declare classes and columns as C4.5 does. Open {data.name} instead.")
        return None

    def rows_of(file: Path) -> RawTable:
        try:
            if not file.is_file():
                raise PetError("There is no such file, and the rows should be in it.")
            return c45.read_rows(*declared, decode(read_bytes(file), choices.encoding))
        except PetError as error:
            raise PetError(str(error) if file == path else f"{file.name}: {error}") from error

    table = rows_of(test if suffix == ".test" else data)
    if suffix == ".test" or choices.skip_test_file or not test.is_file() or not test.stat().st_size:
        return table
    more = rows_of(test)
    for name, cells in more.columns.items():
        first = table.columns[name]
        assert isinstance(first, TypedCells) and isinstance(cells, TypedCells)
        table.columns[name] = replace(cells, values=np.concatenate([first.values, cells.values]))
    table.lines = np.concatenate([table.lines, more.lines])
    text = f"Joined on the {count(len(more), 'row')} of {test.name}. They can be left out."
    table.notices.append(Notice("test-file", text, "note", (Fix("Leave out", {"skip_test_file": True}),)))
    return table
