"""However a table is saved, it reads as the clean one."""

import csv
import gzip

import pytest

from petcore import load_dataset
from petcore.importing.choices import Choices
from petcore.importing.loading import read_table
from tests.importing.sample import CLEAN, HEADER, as_text, assert_clean, rows

TABLE = [HEADER, *rows()]
SAVED = {
    "clean": CLEAN,
    "semicolons": as_text(TABLE, delimiter=";"),
    "tabs": as_text(TABLE, delimiter="\t"),
    "bars": as_text(TABLE, delimiter="|"),
    "decimal commas": as_text([HEADER, *rows(decimal=",")], delimiter=";"),
    "quoted decimal commas": as_text([HEADER, *rows(decimal=",")]),
    "Excel's hint": "sep=;\n" + as_text(TABLE, delimiter=";"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": as_text(TABLE, delimiter="\t").encode("utf-16"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Relapse study\nExported on Monday, by the ward\n\n" + CLEAN,
    "padded title": "Relapse study,,,,\n,,,,\n" + CLEAN,
    "dashes for units": as_text([HEADER, ["-", "-", "", "", ""], *rows()]),
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,,\n"),
    "empty columns": as_text([["", *row[:2], "", *row[2:]] for row in TABLE]),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": as_text([HEADER, *([*row, ""] for row in rows())]),
    "spaces": as_text([[f" {cell} " for cell in row] for row in TABLE]),
    "spaces before quotes": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in TABLE),
    "all quoted": as_text(TABLE, quoting=csv.QUOTE_ALL),
    "single quotes": as_text(TABLE, quoting=csv.QUOTE_ALL, quotechar="'"),
    "pandas' index": as_text([["", *HEADER], *([number, *row] for number, row in enumerate(rows()))]),
    "R's row names": as_text([HEADER, *([number, *row] for number, row in enumerate(rows(), 1))]),
    "no header": as_text(rows()),
    "letter case": CLEAN.replace("yes\n", "YES \n", 3).replace("no\n", "No\n", 4),
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,", 2).replace(",,", ",null,"),
}


@pytest.mark.parametrize("way", SAVED)
def test_it_reads_as_the_clean_table(save, way):
    assert_clean(load_dataset(save(SAVED[way])))


def test_names_and_classes_are_the_files(save):
    data = load_dataset(save(SAVED["padded title"], "ward 7.csv"))
    assert (data.name, data.target, data.positive, data.negative) == ("ward 7", "relapsed", "yes", "no")
    assert [feature.name for feature in data.features] == HEADER[:-1]
    assert data.features[2].categories == ("King's Cross", "North", "South, upper")


def test_windows_accents_are_kept(save):
    data = load_dataset(save(CLEAN.replace("North", "Nørre é").encode("cp1252")))
    assert data.features[2].categories[1] == "Nørre é"


@pytest.mark.parametrize("label", ["≥ 5", "−−−", "→←↑↓≤≥≠±∞", "北京"])
def test_symbols_in_utf8_are_never_taken_for_another_encoding(save, label):
    assert label in load_dataset(save(CLEAN.replace("North", label))).features[2].categories


def test_a_long_file_reads_as_its_first_rows_do(save):
    """Past the first rows another parser takes over."""
    data = load_dataset(save(as_text([HEADER, *rows() * 5])))
    assert len(data) == 300
    assert_clean(data.take(range(240, 300)))


def test_the_layout_can_be_given(save):
    path = save("a:b:c:d:e\n" + as_text(TABLE, delimiter=":"))
    assert_clean(load_dataset(path, separator=":", header=2))


def test_new_rows_may_have_units_that_the_training_table_lacks(save):
    features = load_dataset(save(CLEAN)).features
    assert len(read_table(save(as_text([HEADER, ["years", "mg", "", "", ""], *rows()])), Choices(), features)) == 60
