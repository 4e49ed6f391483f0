"""Choosing the reader for a file: by its content where that tells, since extensions often mislead."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from petcore.data.catalogue import load_bundled
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.guessing.numbers import matches
from petcore.importing.notices import Fix, Notice
from petcore.importing.raw_table import RawTable, TypedCells
from petcore.importing.readers import c45
from petcore.importing.readers.arff import is_arff, read_arff
from petcore.importing.readers.declared import Attribute
from petcore.importing.readers.delimited import read_delimited
from petcore.importing.readers.frames import read_feather, read_parquet
from petcore.importing.readers.libsvm import is_libsvm, read_libsvm
from petcore.importing.readers.readstat import read_readstat
from petcore.importing.readers.text import as_utf8, decode, open_bytes, with_line_feeds
from petcore.importing.readers.workbook import read_workbook
from petcore.words import counted, quoted, quoted_listing

_FORMATS = {  # each with its name and its signature
    "workbook": ("spreadsheet", rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "parquet": ("Parquet", rb"PAR1\x15"),
    "feather": ("Feather", rb"ARROW1\0"),
    "r": ("R", rb"RD[XAB][23]\r?\n|X\n\0\0\0[\x02\x03]|B\n[\x02\x03]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n"),
    "sav": ("SPSS", rb"\$FL[23]"),
    "por": ("SPSS", rb".{0,45}ASCII SPSS PORT FILE"),
    "dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sas7bdat": ("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
_OTHER_CAUSES = {
    "workbook": ", locked by a password, or another kind of archive. Save the table again as .xlsx or CSV.",
    "r": ", or holds an object that cannot be read outside R. Save the data frame alone, with saveRDS.",
}
_REFUSED = {
    rb"SQLite format 3": "This is a study or another database, not a table.",
    rb".{8}ENCRYPTEDS[AP]": "The SPSS file is encrypted. Save it again without a password.",
    rb"PARE[\0-\x08\x0e-\x1f]|PARE.{1,3}\0": "The Parquet file is encrypted. Save it again without encryption.",
    rb"FEA1\0": "This is Feather's first version, which Arrow has given up. Save it again with today's Arrow.",
    rb"\*\*COMPRESSED\*\*": "This is a SAS CPORT file, which only SAS reads. Save the table as .sas7bdat or XPORT.",
    rb"\0{12}\xc2\xea\x81\x63": "This is a SAS catalogue of formats. Open the .sas7bdat file instead.",
}
_BINARY_SUFFIXES = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt", ".rds", ".rdata", ".rda", ".parquet", ".feather")
_NO_RESPONSE = r"(?i)^(1|2|8|9|12|17|40)$|preview|test|spam"  # Qualtrics' statuses, as codes or as words
_NO_RESPONSE_MEANS = "marked in 'Status' as a preview, a test or spam"


def read_file(path: Path, choices: Choices, expected: Sequence[Feature] = ()) -> RawTable:
    """`expected` are columns known in advance, which help to find the header over a row or two."""
    try:
        if not path.is_file():
            raise PetError("This is a folder, not a file." if path.is_dir() else "There is no such file.")
        table = _read_c45(path, choices) or _read_single(path, choices, expected)
    except OSError as error:
        raise PetError(f"The file cannot be read: {error.strerror or error}.") from error
    if choices.sheet is None and (others := [name for name in table.sheets if name != table.layout["sheet"]]):
        text = f"Read the table {quoted(str(table.layout['sheet']))}, not {quoted_listing(others)}."
        table.notices.insert(0, Notice("sheet", text, flag="--sheet NAME"))
    if table.layout.get("encoding") == "cp1252" and choices.encoding is None:  # nothing tells 8-bit code pages apart
        text = "The text is not UTF-8, and was read as Windows-1252 (cp1252). If its letters look wrong, name another."
        table.notices.append(Notice("encoding", text, flag="--encoding NAME"))
    if table.is_survey and "Status" in table.columns and not choices.all_rows:
        return table.without(matches(table.columns["Status"].texts(), _NO_RESPONSE), _NO_RESPONSE_MEANS)
    return table


def _read_single(path: Path, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    with open_bytes(path) as stream:
        start = stream.read(256)
        stream.seek(0)
        if not start:
            raise PetError("The file is empty.")
        for signature, cause in _REFUSED.items():
            if re.match(signature, start, re.DOTALL):
                raise PetError(cause)
        for kind, (_, signature) in _FORMATS.items():
            if re.match(signature, start, re.DOTALL):
                return _read_binary(stream.read(), kind, choices, expected)
        try:
            return _read_text(stream, path.name, choices, expected)
        except PetError as error:
            if path.suffix.lower() not in _BINARY_SUFFIXES:
                raise
            text = f"It is named as a {path.suffix} file, but is none: it is damaged, encrypted or misnamed."
            raise PetError(text) from error


def _read_binary(raw: bytes, kind: str, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    program = _FORMATS[kind][0]
    try:
        if kind == "workbook":
            return read_workbook(raw, choices, expected)
        if kind == "r":
            from petcore.importing.readers.r_data import read_r_data  # its library is slow to import

            return read_r_data(raw, choices)
        if kind in ("parquet", "feather"):
            return read_parquet(raw) if kind == "parquet" else read_feather(raw)
        return read_readstat(raw, kind, program, choices.encoding)
    except (PetError, MemoryError):
        raise
    except Exception as error:  # the parsers let through whatever bad bytes lead to
        rest = _OTHER_CAUSES.get(kind, ". Copy it again, or save it again.")
        raise PetError(f"The {program} file is damaged or cut short{rest}") from error


def _read_text(stream: BinaryIO, name: str, choices: Choices, expected: Sequence[Feature]) -> RawTable:
    stream, encoding = as_utf8(stream, choices.encoding)
    start = stream.tell()
    head = with_line_feeds(stream.read(500_000).decode(errors="ignore"))
    stream.seek(start)
    if is_arff(head):
        table = read_arff(with_line_feeds(stream.read().decode()))
    elif name == "sick-euthyroid.data" and head.startswith(("sick-euthyroid,", "negative,")):
        # UCI's file has no header: the class comes first, then the columns of hypothyroid.
        features = [Attribute(f.name, f.kind, list(f.categories)) for f in load_bundled("hypothyroid").features]
        classes = Attribute("class", "nominal", ["sick-euthyroid", "negative"])
        table = c45.read_rows([classes, *features], 0, stream.read().decode())
    elif choices.separator is None and is_libsvm(head):
        table = read_libsvm(stream.read(), expected)
    else:
        table = read_delimited(stream, head, choices, expected)
    table.layout["encoding"] = encoding
    return table


def _read_c45(path: Path, choices: Choices) -> RawTable | None:
    suffix = path.suffix.lower()
    if suffix not in (".names", ".data", ".test"):
        return None
    names, data, test = (
        path.with_suffix(other.upper() if path.suffix.isupper() else other) if other != suffix else path
        for other in (".names", ".data", ".test")
    )
    declared = c45.read_names(_text_of(names, choices)[0]) if names.is_file() else None
    if declared is None:
        if suffix == ".names":
            raise PetError(f"This does not declare classes and columns as C4.5 does. Open {data.name} instead.")
        return None

    def rows_of(file: Path) -> RawTable:
        try:
            if not file.is_file():
                raise PetError("There is no such file, and the rows should be in it.")
            text, encoding = _text_of(file, choices)
            return replace(c45.read_rows(*declared, text), layout={"encoding": encoding})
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
    text = f"Joined on the {counted(len(more), 'row')} of {test.name}. They can be left out."
    table.notices.append(Notice("test-file", text, "note", (Fix("Leave out", {"skip_test_file": True}),)))
    return table


def _text_of(path: Path, choices: Choices) -> tuple[str, str]:
    with open_bytes(path) as stream:
        return decode(stream.read(), choices.encoding)
