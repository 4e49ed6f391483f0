"""Files from other programs that were once misread, each against its right result."""

import pytest

from petcore import PetError
from petcore.importing.choices import Choices
from petcore.importing.loading import read_table
from tests.importing.sample import column_of

# The column, the number of rows, its gaps, and its first cells as they are written back.
TRUTH = {
    "readers/stay.sav": ("stay", 1000, 0, ["61:00:00", "26:00:00"]),
    "readers/date-missing-range.sav": ("seen", 200, 3, ["", ""]),
    "readers/date-missing-lo-thru.sav": ("seen", 200, 3, ["", ""]),
    "readers/time-missing-range.sav": ("t", 200, 2, ["", ""]),
    "readers/long-ids.dta": ("patient_id", 600, 0, ["12345678901", "12345678908"]),
    "readers/qualtrics.csv": ("Q2", 96, 0, []),
    "readers/frame-and-glm.RData": ("x", 200, 0, []),
    "reports/stata-styled-date.dta": ("admitted", 80, 0, ["2020-01-02"]),
    "reports/sas-dtdate.xpt": ("admitted", 80, 0, ["2020-01-02"]),
    "reports/one-far-date.dta": ("admitted", 80, 1, ["2020-01-02"]),
    "second-table/empty-level.rds": ("smoker", 600, 199, []),
}


@pytest.fixture
def folder(shared):
    return shared / "data" / "faults"


@pytest.mark.parametrize("file", TRUTH)
def test_it_reads_as_it_should(folder, file):
    name, n_rows, n_missing, first = TRUTH[file]
    column = column_of(folder / file, name)
    assert (len(column.values), column.n_missing) == (n_rows, n_missing)
    assert read_table(folder / file, Choices()).columns[name].texts().to_pylist()[: len(first)] == first


def test_r_shows_a_time_in_its_zone(folder):
    assert (
        read_table(folder / "readers/berlin-time.rds", Choices()).columns["admitted"].texts()[1].as_py() == "2024-03-01"
    )


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_one_sheet_in_three_formats(folder, suffix):
    path = folder / f"readers/workbook.{suffix}"
    site, ratio, gaps, stay = (column_of(path, name, all_rows=True) for name in ("site", "ratio", "na", "stay"))
    assert (len(site.categories), site.n_missing, ratio.n_missing + gaps.n_missing) == (6, 0, 21)
    assert stay.ends == pytest.approx((20 / 24, 69 / 24))
    table = read_table(path, Choices())
    assert len(table) == 40 and table.notices[0].text.startswith("21 cells")


@pytest.mark.parametrize(("file", "cause"), [("stata-cut.dta", "cut short"), ("pandas-cut.feather", "intervals")])
def test_it_is_refused_for_its_true_cause(folder, file, cause):
    with pytest.raises(PetError, match=cause):
        read_table(folder / "readers" / file, Choices())


def test_a_weight_and_an_encoding(folder):
    assert read_table(folder / "reports/weighted-cases.sav", Choices()).weight == "cases"
    assert column_of(folder / "readers/korean.dta", "city", encoding="euc-kr").categories == ("부산", "서울")
