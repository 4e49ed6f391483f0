"""A long file, most of which is read without its text, gives what it would give as text."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from petcore import PetError
from petcore.importing.choices import Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.inspection import inspect_table
from petcore.importing.loading import read_table
from petcore.importing.raw_table import LongCells
from petcore.importing.readers import delimited

N_ROWS, DEEP = 60_000, 45_000
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": np.arange(N_ROWS) // 2,
        "dose": np.where(RANDOM.random(N_ROWS) < 0.02, np.nan, RANDOM.uniform(1, 99, N_ROWS).round(2)),
        "count": RANDOM.integers(0, 400, N_ROWS),
        "day": RANDOM.choice([20200101, 20211231], N_ROWS),
        "ward": RANDOM.choice(["north", "south"], N_ROWS),
        "outcome": RANDOM.integers(0, 2, N_ROWS),
    }
)
LINES = FRAME.to_csv(index=False, lineterminator="\n").splitlines(keepends=True)
ODD = ["pending", "<0.01", '"1,234.5"', "15%", "0389", "1e300", "-999", '"two\nlines"', "1,2"]


def outcome(path, choices):
    try:
        table = read_table(path, choices)
        found, data, _ = inspect_table(ColumnReader(table), choices, path)
    except PetError as error:
        return str(error)
    return replace(found, notices=[n.name for n in found.notices]), data and data.fingerprint, table.lines.tolist()


@pytest.fixture
def assert_as_text(save, monkeypatch):
    def compare(text, **given):
        path, choices = save(text), Choices.of(given)
        typed = outcome(path, choices)
        monkeypatch.setattr(delimited, "_types", lambda *_: None)
        assert typed == outcome(path, choices)

    return compare


def test_plain_columns_keep_no_text(save):
    table = read_table(save("".join(LINES)), Choices())
    assert [isinstance(cells, LongCells) for cells in table.columns.values()] == [True] * 4 + [False, True]
    assert table.columns["count"].texts().to_pylist() == FRAME["count"].astype(str).tolist()


@pytest.mark.parametrize("line", [*(f"1,2.5,{cell},20200101,north,1\n" for cell in ODD), "\n", ",,,,,\n", LINES[0]])
def test_an_odd_line_deep_in_it(assert_as_text, line):
    assert_as_text("".join([*LINES[:DEEP], line, *LINES[DEEP:]]))


@pytest.mark.parametrize("given", [{"nominal": "count", "group": "id"}, {"missing": "7"}, {"decimal": ","}])
def test_choices(assert_as_text, given):
    assert_as_text("".join(LINES), **given)


def test_other_habits(assert_as_text):
    text = FRAME.to_csv(sep=";", decimal=",", na_rep="NA", lineterminator="\r\n")
    assert_as_text(f"A title\r\n\r\n{text}Total;1;2;3;4;;5\r\n")


def test_codes_with_a_point_keep_their_text(save):
    table = read_table(save("site,age\n" + "1.10,40\n1.1,50\n" * 60_000), Choices())
    assert table.columns["site"].texts().to_pylist() == ["1.10", "1.1"] * 60_000
