import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from petcore import fit, load_dataset
from petcore.cli import main
from tests.importing.sample import CLEAN, HEADER, as_text, rows


@pytest.fixture
def predict(save, tmp_path, capsys):
    """Gives the exit status, the rows written, and stderr."""

    def run(new_rows, *options, separator=","):
        out = tmp_path / "scored.csv"
        files = [save(CLEAN), save(new_rows, "new.csv"), "--out", out]
        status = main(["predict", *map(str, files), "--learner", "RDTF", *options])
        written = list(csv.reader(out.read_text("utf-8").splitlines(), delimiter=separator)) if out.exists() else None
        return status, written, capsys.readouterr().err

    return run


def test_columns_are_matched_by_name_and_come_back_as_typed(predict, save):
    typed = [
        [f"00{number}", *row[3::-1]] for number, row in enumerate(rows(lambda day: f"{day:%d %b %Y}", decimal=","))
    ]
    new_rows = as_text([["ticket", "seen", "WARD", "dose", "age"], *typed], delimiter=";")
    status, written, _ = predict(new_rows, separator=";")
    assert (status, written[0]) == (0, ["ticket", "seen", "WARD", "dose", "age", "probability"])
    assert [row[:-1] for row in written[1:]] == typed
    data = load_dataset(save(CLEAN))
    assert [float(row[-1].replace(",", ".")) for row in written[1:]] == fit("RDTF", data).predict(data).tolist()


@pytest.mark.parametrize(
    ("separator", "decimal", "encoding", "has_mark"),
    [
        (";", ",", "utf-8-sig", True),
        (";", ".", "utf-8", False),
        (",", ",", "utf-8", False),
        ("\t", ".", "utf-16", True),
    ],
)
def test_a_scored_file_follows_the_conventions_of_its_input(predict, separator, decimal, encoding, has_mark):
    new_rows = as_text([HEADER, *rows(decimal=decimal)], delimiter=separator).encode(encoding)
    _, (names, *written), _ = predict(new_rows, separator=separator)
    assert names == ["\ufeffage" if has_mark else "age", *HEADER[1:], "probability"]
    assert all(row[-1][1] == decimal for row in written)


def test_long_whole_numbers_keep_their_digits(predict):
    frame = pd.DataFrame(rows()[:2], columns=HEADER).assign(patient=[12345678901.0, 9007199254740991.0])
    frame.to_stata(file := io.BytesIO(), write_index=False)
    assert [row[5] for row in predict(file.getvalue())[1]] == ["patient", "12345678901", "9007199254740991"]


def test_one_row_with_an_unseen_category(predict, save):
    _, written, notes = predict("age,dose,ward,seen\n20,0.25,Annex,2023-01-01\n")
    data = load_dataset(save(CLEAN))
    gap = replace(data.take([0]), values=data.values[:1] * [1, 1, np.nan, 1])
    assert float(written[1][-1]) == fit("RDTF", data).predict(gap)[0]
    assert "'Annex', not seen in training" in notes


@pytest.mark.parametrize(
    ("new_rows", "cause"),
    [
        ("age,ward,seen\n20,North,2023-01-01\n", "lacks the column 'dose'"),
        ("age,dose,ward,seen\n20,high,North,2023-01-01\n", "'dose': not a number: 'high' in line 2"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(predict, new_rows, cause):
    status, written, message = predict(new_rows)
    assert (status, written) == (2, None)
    assert cause in message


def test_a_formula_stays_text(predict):
    _, written, _ = predict(as_text([["=name", *HEADER], ["=1+1", *rows()[0]]]))
    assert [row[0] for row in written] == ["'=name", "'=1+1"]


def test_nothing_is_replaced_unasked(predict, save):
    save("mine", "scored.csv")
    assert predict(CLEAN)[:2] == (2, [["mine"]])
    assert len(predict(CLEAN, "--overwrite")[1]) == 61
