"""What a file declares beside its cells: clocks, missing ranges, a weight, and what is hidden or no real response."""

import io
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from petcore import PetError, load_dataset
from petcore.data.schema import Feature
from petcore.importing.choices import Choices
from petcore.importing.guessing.columns import read_column
from petcore.importing.guessing.conventions import Conventions
from petcore.importing.loading import read_table
from tests.importing.sample import as_text, column_of

DAY = (date(2024, 3, 1) - date(1970, 1, 1)).days
SINCE_1960 = (date(2024, 3, 1) - date(1960, 1, 1)).days
SINCE_1582 = (date(2024, 3, 1) - date(1582, 10, 14)).days


def written(folder, kind, cells, **options):
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame({"x": cells}), path := folder / "table", **options)
    return path


@pytest.mark.parametrize(
    ("kind", "shown_as", "stored", "read_as", "days"),
    [
        ("sav", "TIME8", 50 * 3600, "numeric", 50 / 24),
        ("sav", "DTIME11", -3600, "numeric", -1 / 24),
        ("sav", "MOYR8", SINCE_1582 * 86400, "date", DAY),
        ("dta", "%-tdDD/NN/CCYY", SINCE_1960, "date", DAY),
        ("dta", "%tcMon_dd,_CCYY_HH:MM", (SINCE_1960 + 0.5) * 86400e3, "date", DAY + 0.5),
        ("dta", "%tcHH:MM", 6 * 3600e3, "numeric", 0.25),
        ("xport", "TIME8.", 26 * 3600, "numeric", 26 / 24),
        ("xport", "DTDATE9.", SINCE_1960 * 86400, "date", DAY),
        ("xport", "DATEGRP.", 3, "numeric", 3),
    ],
)
def test_a_display_format_tells_what_a_number_counts(tmp_path, kind, shown_as, stored, read_as, days):
    column = column_of(written(tmp_path, kind, [float(stored)], variable_format={"x": shown_as}))
    assert (column.kind, column.values[0]) == (read_as, pytest.approx(days, abs=1e-9))


def test_a_missing_range_holds_for_dates(tmp_path):
    declared = {"variable_format": {"x": "DATE11"}, "missing_ranges": {"x": [{"lo": -np.inf, "hi": 999}]}}
    path = written(tmp_path, "sav", [-99, SINCE_1582 * 86400.0], **declared)
    np.testing.assert_array_equal(column_of(path).values, [np.nan, DAY])


def test_a_missing_range_holds_for_values_that_only_new_rows_have(tmp_path, save):
    ranges = column_of(written(tmp_path, "sav", [1, 98], missing_ranges={"x": [{"lo": 97, "hi": 99}]})).missing_ranges
    assert ranges == ((97, 99),)
    for source in (save("x,y\n96,a\n97,a\n99,a\n"), pd.DataFrame({"x": [96, 97, 99]})):
        for kind in ("numeric", "nominal"):
            trained = Conventions(trained=Feature("x", kind, ("96",) * (kind == "nominal"), missing_ranges=ranges))
            column = read_column(read_table(source, Choices()), "x", kind, trained)
            assert np.isnan(column.values).tolist() == [False, True, True]


def test_a_date_beyond_the_calendar_is_named(tmp_path):
    path = written(tmp_path, "dta", [SINCE_1960, 20200315], variable_format={"x": "%td"})
    np.testing.assert_array_equal(column_of(path).values, [DAY, np.nan])
    (warning,) = read_table(path, Choices()).notices
    assert "20200315, in row 2" in warning.text and "20200315" not in warning.public


def test_spss_names_its_weight(tmp_path, save):
    frame = pd.DataFrame({"story": ["x" * 600], "town": ["y" * 20], "n": [3.0], "age": [40.0]})
    pyreadstat.write_sav(frame, path := tmp_path / "t.sav")
    assert read_table(path, Choices()).weight is None
    content = bytearray(path.read_bytes())
    content[76] = content[68] - 1  # the last slot but one
    assert read_table(save(bytes(content)), Choices()).weight == "n"


@pytest.mark.parametrize("version", [114, 118])
@pytest.mark.parametrize("n_bytes", [2, 25])
def test_a_stata_file_that_is_cut_in_its_labels_is_refused(save, version, n_bytes):
    pd.DataFrame({"smoker": pd.Categorical(["never", "daily"] * 99)}).to_stata(file := io.BytesIO(), version=version)
    with pytest.raises(PetError, match="cut short"):
        read_table(save(file.getvalue()[:-n_bytes]), Choices())


@pytest.mark.parametrize(("encoding", "town"), [("euc-kr", "부산"), ("euc-jp", "東京"), ("macintosh", "Köln")])
def test_any_encoding_that_python_knows(save, encoding, town):
    stand_in = "z" * len(town.encode(encoding))
    pd.DataFrame({"x": [stand_in]}).to_stata(file := io.BytesIO(), version=117)
    path = save(file.getvalue().replace(stand_in.encode(), town.encode(encoding)))
    assert column_of(path, encoding=encoding).categories == (town,)


def test_a_time_is_what_the_clock_showed_in_its_zone(save):
    frame = pd.DataFrame({"x": pd.date_range("2024-03-01", periods=2, tz="Europe/Berlin"), "y": 1})
    for source in (frame, save(frame.to_parquet(), "t.parquet"), save(frame.to_csv(index=False))):
        assert column_of(source).values.tolist() == [DAY, DAY + 1]


def test_a_blank_category_is_missing():
    column = column_of(pd.DataFrame({"x": pd.Categorical(["", "no", " ", "yes"])}))
    assert (column.categories, np.isnan(column.values).tolist()) == (("no", "yes"), [True, False, True, False])


def test_categories_that_are_intervals_are_not_called_damage(save):
    pd.DataFrame({"band": pd.cut([1, 5], [0, 3, 9])}).to_feather(file := io.BytesIO())
    with pytest.raises(PetError, match=r"intervals.*astype\(str\)"):
        load_dataset(save(file.getvalue()))


@pytest.mark.parametrize("statuses", [("0", "1", "8"), ("IP Address", "Survey Preview", "Spam")])
def test_a_survey_is_read_without_its_previews_and_spam(save, statuses):
    answers = [[statuses[n % 3], f"R_{n}", "2024-03-01", ["1", "1,3"][n % 2], ["72,5", "8"][n % 2]] for n in range(12)]
    path = save(as_text([["Status", "ResponseId", "RecordedDate", "x", "kg"], *answers]))
    table = read_table(path, Choices())
    assert (table.lines.tolist(), list(table.left_out.values())) == ([2, 5, 8, 11], [8])
    assert len(read_table(path, Choices.of(table.notices[-1].fixes[0].changes))) == 12
    assert column_of(path).categories == ("1", "1,3")
    assert column_of(path, "kg").ends == (8, 72.5)


# One sheet in each format. Its fourth row and last column are hidden, and `site` is merged down.
NAMES = ["site", "ratio", "share", "stay", "note"]


def xlsx(file):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(NAMES)
    for n in range(4):
        sheet.append(["North", n or "#DIV/0!", 0.15, 25 / 24 if n else 0.5, 1])
        sheet.cell(n + 2, 3).number_format, sheet.cell(n + 2, 4).number_format = "0%", "h:mm"
    sheet.merge_cells("A2:A5")
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["E"].hidden = True
    book.save(file)


def xls(file):
    sheet = (book := xlwt.Workbook()).add_sheet("data")
    for at, name in enumerate(NAMES):
        sheet.write(0, at, name)
    sheet.write_merge(1, 4, 0, 0, "North")
    for n in range(4):
        sheet.write(n + 1, 1, n) if n else sheet.row(1).set_cell_error(1, "#DIV/0!")
        sheet.write(n + 1, 2, 0.15, xlwt.easyxf(num_format_str="0%"))
        sheet.write(n + 1, 3, 25 / 24 if n else 0.5, xlwt.easyxf(num_format_str="[h]:mm"))
        sheet.write(n + 1, 4, 1)
    sheet.row(3).hidden = sheet.col(4).hidden = True
    book.save(file)


def ods(file):
    def cell(kind, value="", text="", more=""):
        held = "time-value" if kind == "time" else "string-value" if kind == "string" else "value"
        return f'<table:table-cell office:value-type="{kind}" office:{held}="{value}" {more}>{text}</table:table-cell>'

    lines = ["".join(cell("string", name) for name in NAMES)]
    for n in range(4):
        site = "<table:covered-table-cell/>" if n else cell("string", "North", more='table:number-rows-spanned="4"')
        ratio = cell("float", n) if n else cell("string", "", "<text:p>#DIV/0!</text:p>", 'calcext:value-type="error"')
        lines.append(
            site + ratio + cell("percentage", 0.15) + cell("time", f"PT{25 if n else 12}H00M00S") + cell("float", 1)
        )
    hidden = 'table:visibility="collapse"'
    columns = f'<table:table-column table:number-columns-repeated="4"/><table:table-column {hidden}/>'
    rows = "".join(f"<table:table-row {hidden * (n == 3)}>{line}</table:table-row>" for n, line in enumerate(lines))
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext"))
    sheet = f'<office:spreadsheet><table:table table:name="data">{columns}{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>")


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_a_sheet_is_read_as_it_is_shown_in_every_format(save, write):
    write(file := io.BytesIO())
    table = read_table(path := save(file.getvalue()), Choices())
    assert {name: cells.texts().to_pylist() for name, cells in table.columns.items() if not cells.aside} == {
        "site": ["North"] * 3,
        "ratio": ["", "1", "3"],
        "share": ["15%"] * 3,
        "stay": ["12:00:00", "25:00:00", "25:00:00"],
    }
    assert [notice.name for notice in table.notices] == ["formula-errors", "marked-rows"]
    assert len(read_table(path, Choices(all_rows=True))) == 4
