"""Small files after faults that people have reported in other tools, each against its stated right result."""

import pandas as pd
import pytest

from petcore.cli import main
from tests.importing.sample import findings, notice

YES_NO = {"no": 28, "yes": 12}
AGE, BMI, SEX = "numeric 30 to 76", "numeric 19 to 33.4", "nominal F | M"
# The outcome, its classes, and the features. None has a missing cell.
TRUTH = {
    "percent-mixed.xlsx": ("outcome", YES_NO, [AGE, "numeric 0.35 to 0.65"]),
    "percent-mixed.csv": ("outcome", YES_NO, [AGE, "numeric 0.35 to 0.65"]),
    "orange-three-header-rows.tab": ("outcome", YES_NO, [AGE, BMI, SEX]),
    "icd9-leading-zeros.csv": ("outcome", YES_NO, [AGE, "nominal 0389 | 389 | 01882 | 1882 | 4280 and 1 more"]),
    "libsvm-dense.libsvm": ("label", {"-1": 28, "1": 12}, ["numeric 3 to 7", "numeric 1 to 4", "numeric 1 to 2"]),
    "qualtrics-three-header-rows.csv": ("Q4", YES_NO, [AGE, BMI, SEX]),
    "lab-below-limit.csv": ("outcome", YES_NO, [AGE, "numeric 0.00999 to 1.16"]),
    "dates-mixed-with-serials.csv": ("outcome", YES_NO, [AGE, "date 2018-07-22 to 2018-11-13"]),
    "r-named-rows.tsv": ("outcome", YES_NO, [AGE, BMI, SEX]),
    "keel-inputs-outputs.dat": ("Class", {"negative": 28, "positive": 12}, [AGE, BMI, SEX]),
    "stata-export.dta": ("outcome", YES_NO, [AGE, BMI, SEX]),
}


@pytest.fixture
def folder(shared):
    return shared / "data" / "misread"


@pytest.mark.parametrize("name", TRUTH)
def test_it_reads_as_it_should(folder, name):
    found = findings(folder / name)
    features = [f"{column.kind} {column.summary}" for column in found.columns if column.use == "feature"]
    assert (found.target, found.classes, features) == TRUTH[name]
    assert not found.obstacle and not any(column.missing for column in found.columns)


def test_a_form_status_is_no_outcome(folder):
    path = folder / "redcap-complete-last.csv"
    assert findings(path, target="readmit_30d").classes == {"0": 28, "1": 12}
    assert findings(path).target is None and "--target" in notice(path, "no-outcome").message


def test_an_identifier_that_repeats_is_a_group(folder):
    path = folder / "redcap-repeated-record-id.csv"
    assert findings(path).columns[0].use == "group"
    assert "20 values in 40 rows" in notice(path, "repeated-identifier").message


def test_missing_codes_are_pointed_out(folder):
    path = folder / "missing-code-999.csv"
    warning = notice(path, "missing-codes")
    assert "999 (4 cells) and -99 (2 cells)" in warning.message and "--missing" in warning.message
    for words in (["999", "-99"], warning.fixes[0].changes["missing"]):
        bmi = findings(path, missing=words).columns[1]
        assert (bmi.summary, bmi.missing) == ("19 to 33.4", 6)


def scores(train, new, out):
    assert main(["predict", str(train), str(new), "--learner", "C4.4", "--out", str(out)]) == 0
    return pd.read_csv(out)["probability"].round(4).tolist()


@pytest.mark.parametrize(
    ("stem", "new", "expected"),
    [
        ("percent-sign-dropped", "new", [0.0385, 0.8889]),
        ("percent-sign-added", "new", [0.0385, 0.8889]),
        ("true-false", "new-as-1-0", [0.875, 0.0714]),
    ],
)
def test_new_rows_in_another_spelling(folder, tmp_path, stem, new, expected):
    assert scores(folder / f"{stem}-train.csv", folder / f"{stem}-{new}.csv", tmp_path / "out.csv") == expected


def test_a_file_that_was_trained_on_can_be_scored(folder, tmp_path):
    path = folder / "lab-below-limit.csv"
    assert len(scores(path, path, tmp_path / "out.csv")) == 40
