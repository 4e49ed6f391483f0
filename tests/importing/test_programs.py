"""The files of SPSS, Stata, SAS and R, and of other programs that learn from tables."""

import bz2
import gzip
import io
import lzma
from importlib.resources import files

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from petcore import PetError, load_dataset
from petcore.data import limits
from petcore.importing.second_table import SecondTable
from petcore.models.new_rows import read_test_table
from tests.importing.sample import CLEAN, LABELS, N_ROWS, VALUES, WARDS, assert_clean, findings, notice

FRAME = pd.read_csv(io.StringIO(CLEAN), parse_dates=["seen"])
DATED = FRAME.assign(seen=FRAME["seen"].dt.date)
SPELLED = FRAME.assign(seen=FRAME["seen"].astype(str)).astype({"ward": object, "seen": object, "relapsed": object})
CODED = DATED.assign(ward=VALUES[:, 2].astype(int) + 1, relapsed=np.subtract(1, LABELS), dose=FRAME["dose"].fillna(-9))
VALUE_LABELS = {"ward": dict(enumerate(WARDS, 1)), "relapsed": {0: "yes", 1: "no"}}
WRITERS = {
    "sav": lambda path: pyreadstat.write_sav(DATED, path),
    "zsav": lambda path: pyreadstat.write_sav(DATED, path, compress=True),
    "dta": lambda path: FRAME.to_stata(path, write_index=False, convert_dates={"seen": "td"}, version=118),
    "114.dta": lambda path: FRAME.to_stata(path, write_index=False, convert_dates={"seen": "td"}, version=114),
    "xpt": lambda path: pyreadstat.write_xport(DATED, path),
    "rds": lambda path: rdata.write_rds(path, SPELLED),
    "RData": lambda path: rdata.write_rda(path, {"note": np.arange(3.0), "trial": SPELLED}, compression="xz"),
    "feather": FRAME.to_feather,
    "parquet": FRAME.to_parquet,
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "csv.bz2": lambda path: path.write_bytes(bz2.compress(CLEAN.encode())),
    "csv.xz": lambda path: path.write_bytes(lzma.compress(CLEAN.encode())),
}
R_FILES = files("rdata") / "tests" / "data" / "generated"


@pytest.fixture(params=WRITERS)
def written(request, tmp_path):
    WRITERS[request.param](path := tmp_path / f"table.{request.param}")
    return path


def test_it_is_read_and_scored_like_the_clean_table_whatever_its_name(written, save):
    assert_clean(load_dataset(written.rename(path := written.with_name("misnamed.csv"))))
    assert_clean(read_test_table(path, load_dataset(save(CLEAN))))


def test_a_cut_file_is_refused(written, save):
    content = written.read_bytes()
    for size in (len(content) // 10, len(content) * 3 // 4):
        with pytest.raises(PetError, match="cut short"):
            load_dataset(save(content[:size], written.name))


def test_the_limits_hold(written, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", N_ROWS - 5)
    with pytest.raises(PetError, match="the limit is 55"):
        load_dataset(written)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.sav", b"\x1c" + bytes(7) + b"ENCRYPTEDSAV\x15" + bytes(99), "encrypted"),
        ("t.parquet", b"PARE" + bytes(99) + b"PARE", "encrypted"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(999), "password"),
        ("t.xpt", b"**COMPRESSED** " * 9, "CPORT"),
        ("t.dta", bytes(range(256)), "named as a .dta file"),
        ("t.sas7bdat", bytes(12) + b"\xc2\xea\x81\x60" + bytes(999), "SAS file is damaged"),
        ("t.libsvm", b"1 1:2 2:3\n0 1:1 2:5\n" * 20 + b"1 1:", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(save, name, content, cause):
    with pytest.raises(PetError, match=cause):
        load_dataset(save(content, name))


def test_labels_and_declared_missing_values_carry_over_to_new_rows(tmp_path, save):
    path, declared = tmp_path / "table.sav", {"dose": [{"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(
        CODED, path, column_labels={"dose": "Dose (mg)"}, variable_value_labels=VALUE_LABELS, missing_ranges=declared
    )
    assert_clean(data := load_dataset(path))
    assert (data.features[1].label, data.features[2].categories, data.positive) == ("Dose (mg)", tuple(WARDS), "yes")
    assert_clean(read_test_table(save(CLEAN), data))
    coded = save(CODED.to_csv(index=False))
    with pytest.raises(PetError, match=r"'yes' and 'no' \(coded 0, 1\)"):  # 1 could be the code for no, or mean yes
        read_test_table(coded, data)
    assert_clean(read_test_table(coded, data, match=["relapsed = relapsed == 0"]))


def test_a_scale_with_names_for_its_ends_stays_numeric(tmp_path):
    pyreadstat.write_dta(CODED, path := tmp_path / "t.dta", variable_value_labels={"age": {20: "youngest"}})
    np.testing.assert_array_equal(load_dataset(path, use="dose").values[:, 0], VALUES[:, 0])
    assert "20 is 'youngest'" in notice(path, "some-labels").text


def test_a_file_that_stata_wrote_is_what_pandas_reads():
    path = files("statsmodels") / "sandbox" / "regression" / "tests" / "griliches76.dta"
    data, frame = load_dataset(path, target="mrt"), pd.read_stata(path)
    np.testing.assert_array_equal(data.values, frame.drop(columns="mrt").to_numpy(np.float32))


@pytest.mark.parametrize("form", ["xdr__version_3.rda", "ascii__version_2.rda", "binary__version_3.rds"])
def test_files_that_r_wrote(form):
    found = findings(R_FILES / f"test_dataframe_dtypes_with_na__{form}")
    summaries = {"int": "10 to 30", "float": "1.1 to 3.3", "string": "x | y | z", "bool": "FALSE | TRUE"}
    assert {column.name: column.summary for column in found.columns} == summaries
    assert [column.missing for column in found.columns] == [1] * 4
    assert [notice.columns for notice in found.notices if notice.name == "nested"] == [("complex",)]


def test_an_r_file_without_a_table_says_so():
    with pytest.raises(PetError, match="no data frame"):
        load_dataset(R_FILES.parent / "test_vector.rda")


def test_a_compressed_feather_file_is_unpacked(save):
    FRAME.to_feather(buffer := io.BytesIO(), compression="zstd")
    assert_clean(load_dataset(save(gzip.compress(buffer.getvalue()), "table.feather.gz")))


def test_sparse_libsvm_rows_may_lack_the_last_feature(save):
    data = load_dataset(save("+1 1:2 3:1\n-1 2:5 # a remark\n+1 3:4\n-1 1:1\n", "train.txt"))
    np.testing.assert_array_equal(data.values, [[2, 0, 1], [0, 5, 0], [0, 0, 4], [1, 0, 0]])
    np.testing.assert_array_equal(SecondTable(save("0 2:7\n", "new.txt"), data.schema).data.values, [[0, 7, 0]])


@pytest.mark.parametrize(("period", "last"), [("tm", "2024-10-01"), ("tq", "2024-10-01"), ("th", "2024-07-01")])
def test_statas_months_and_quarters_are_dates(tmp_path, period, last):
    FRAME.to_stata(path := tmp_path / "t.dta", write_index=False, convert_dates={"seen": period})
    assert findings(path).columns[3].summary == f"2023-01-01 to {last}"


@pytest.mark.parametrize("shown_as", ["MONYY7", "WORDDATE18"])
def test_a_sas_date_is_one_however_it_is_shown(tmp_path, shown_as):
    pyreadstat.write_xport(DATED, path := tmp_path / "t.xpt", variable_format={"seen": shown_as})
    assert_clean(load_dataset(path))
