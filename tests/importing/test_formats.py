import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from petcore import PetError, load_dataset
from tests.importing.sample import CLEAN, HEADER, N_ROWS, VALUES, WARDS, assert_clean, findings, notice, rows

NAMES = "yes, no. | the classes\nage: continuous.\nward: north, south, east.\nid: ignore.\n"


@pytest.fixture
def frame():
    return pd.read_csv(io.StringIO(CLEAN), parse_dates=["seen"])


def test_a_data_frame(frame):
    assert_clean(load_dataset(frame))
    assert_clean(load_dataset(frame.convert_dtypes().astype({"ward": "category"})))


def test_parquet(frame, tmp_path):
    frame.to_parquet(tmp_path / "table.parquet")
    assert_clean(load_dataset(tmp_path / "table.parquet"))


def test_parquet_with_broken_text_is_refused(frame, save):
    content = frame.to_parquet(compression=None).replace(b"North", b"No\xffth")
    with pytest.raises(PetError, match="damaged"):
        load_dataset(save(content, "table.parquet"))


def test_a_workbooks_cover_is_passed_over_and_any_sheet_can_be_chosen(frame, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A study of relapse"]}).to_excel(book, sheet_name="Cover", index=False)
        frame.to_excel(book, sheet_name="All", startrow=2, startcol=1, index=False)
        frame[:30].to_excel(book, sheet_name="Half", index=False)
    assert_clean(load_dataset(path))
    assert "'All'" in notice(path, "sheet").text
    assert len(load_dataset(path, sheet="half")) == 30
    with pytest.raises(PetError, match="Did you mean 'Half'"):
        load_dataset(path, sheet="Halv")


def test_an_old_workbook(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for line, row in enumerate([HEADER, *rows()]):
        for place, cell in enumerate(row):
            sheet.write(line, place, float(cell) if line and place < 2 and cell else cell)
    book.save(tmp_path / "book.xls")
    assert_clean(load_dataset(tmp_path / "book.xls"))


def test_one_far_off_cell_is_refused_before_the_sheet_is_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(PetError, match="limit"):
        load_dataset(tmp_path / "book.xlsx")


def test_a_workbook_whose_directory_points_before_its_start_is_refused(frame, save):
    frame.to_excel(book := io.BytesIO())
    content = bytearray(book.getvalue())
    content[-4] = 0x7F  # the third byte of the directory's offset
    with pytest.raises(PetError, match="damaged"):
        load_dataset(save(bytes(content), "book.xlsx"))


def test_arff_keeps_its_declared_kinds(save):
    wards = ",".join(f'"{ward}"' for ward in WARDS)
    lines = [f'{number},{dose or "?"},"{ward}",{outcome}' for number, (_, dose, ward, _, outcome) in enumerate(rows())]
    head = (
        f"@relation r\n@attribute id numeric\n@attribute dose real\n@attribute w {{{wards}}}\n@attribute c {{no,yes}}"
    )
    data = load_dataset(save("\n".join([head, "@data", *lines]), "table.arff"))
    np.testing.assert_array_equal(data.values, np.column_stack([range(N_ROWS), VALUES[:, 1:3]]))


def test_a_cell_left_out_of_a_sparse_row_is_zero_or_the_first_value(save):
    head = "@relation r\n@attribute a numeric\n@attribute b {u,v}\n@attribute c {no,yes}\n@data\n"
    data = load_dataset(save(head + "{0 2.5,2 yes}\n{1 v}\n{}\n{0 ?,2 yes}\n{0 1}\n", "table.arff"))
    np.testing.assert_array_equal(data.values, [[2.5, 0], [0, 1], [0, 0], [np.nan, 0], [1, 0]])
    assert data.labels.tolist() == [1, 0, 0, 1, 0]


def test_an_undeclared_arff_value_is_named(save):
    with pytest.raises(PetError, match=r"(?i)line 6.*'w'"):
        load_dataset(save("@relation r\n@attribute b {u,v}\n@attribute c {no,yes}\n@data\nu,no\nw,yes\n", "t.arff"))


def test_c45_files_are_joined_with_a_note(save):
    names = save(NAMES, "set.names")
    data = save("1, north, a, yes.\n2, ?, b, no\n3, south, c, no\n?, north, d, yes\n", "set.data")
    save("5, south, e, no.\n", "set.test")
    for path in (names, data):
        np.testing.assert_array_equal(load_dataset(path).values, [[1, 0], [2, np.nan], [3, 1], [np.nan, 0], [5, 1]])
    assert load_dataset(data).features[1].categories == ("north", "south", "east")
    assert findings(data, **notice(data, "test-file").fixes[0].changes).n_rows == 4
