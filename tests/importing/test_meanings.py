"""Values that mean something else than they seem to, in exports and in typed files."""

import io
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from petcore import PetError, load_dataset
from petcore.importing.second_table import SecondTable
from petcore.models.new_rows import read_test_table
from tests.importing.sample import (
    CLEAN,
    HEADER,
    LABELS,
    N_ROWS,
    as_text,
    assert_clean,
    findings,
    notice,
    rows,
    with_column,
)

NUMBERS = [str(row * 17 % 43 + 10.5) for row in range(N_ROWS)]
OUTCOMES = ["yes" if label else "no" for label in LABELS]


def names(path):
    return {notice.name for notice in findings(path).notices}


def workbook(path, cells, number_format="General"):
    book = openpyxl.Workbook()
    book.active.append(["x", "age", "outcome"])
    for row, (cell, outcome) in enumerate(zip(cells, OUTCOMES, strict=True)):
        book.active.append([cell, row % 17 + 0.5, outcome])
        book.active.cell(row + 2, 1).number_format = number_format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("cells", "is_code"),
    [
        (["9999", "9998", *NUMBERS[2:]], True),
        (["-1", "-1", *NUMBERS[2:]], True),
        (["999.9", *NUMBERS[1:]], True),
        ([row % 5 + 1 if row % 9 else 9 + 90 * (row % 2) for row in range(N_ROWS)], True),
        ([99, 99, *range(35, 93)], False),
        ([row % 10 for row in range(N_ROWS)], False),
        ([row % 3 - 1 for row in range(N_ROWS)], False),
        ([-99, *range(-90, 200, 5), 3], False),
    ],
)
def test_only_a_code_that_stands_apart_is_pointed_out(save, cells, is_code):
    assert ("missing-codes" in names(save(with_column("x", cells)))) == is_code


def test_a_code_can_be_missing_in_one_column_alone(save):
    data = load_dataset(save(with_column("x", ["20", *NUMBERS[1:]])), missing=["x=20"])
    np.testing.assert_array_equal(data.values[0, :2], [np.nan, 20])


@pytest.mark.parametrize(("low", "high"), [("<10.5", ">52.5"), ("< 10,5", "≥ 90"), ("<=10", ">90")])
def test_results_beyond_a_limit_stay_the_lowest_and_highest(save, low, high):
    cells = [low, high, *(number.replace(".", ",") if "," in low else number for number in NUMBERS[:-2])]
    path = save(with_column("egfr", cells))
    values = (data := load_dataset(path)).values[:, 0]
    assert values[0] < values[2:].min() and values[1] > values[2:].max()
    np.testing.assert_array_equal(SecondTable(path, data.schema).data.values, data.values)


def test_bands_are_categories(save):
    data = load_dataset(save(with_column("band", ["<40", "40-60", ">60"] * 20)))
    assert set(data.features[0].categories) == {"<40", "40-60", ">60"}


def test_a_site_code_is_pointed_out_with_the_ways_out(save):
    path = save(with_column("hospital", [1, 37, 212, 548] * 15))
    assert [[*fix.changes] for fix in notice(path, "code-as-number").fixes] == [["nominal"], ["group"], ["ignore"]]
    assert "code-as-number" not in names(save(with_column("hospital_days", [1, 3, 12, 48] * 15)))


def test_a_saved_index_is_no_feature(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    stacked = pd.concat([rows.reset_index(drop=True) for _, rows in frame.groupby("relapsed")])
    for name, write in (("t.parquet", stacked.to_parquet), ("t.csv", stacked.to_csv), ("t.xlsx", stacked.to_excel)):
        write(tmp_path / name)
        assert [feature.name for feature in load_dataset(tmp_path / name).features] == HEADER[:-1]


def test_parquet_codes_far_dates_and_times(tmp_path):
    columns = {
        "code": ["01", "1", "001"] * 20,
        "until": [datetime(9999, 12, 31), datetime(2020, 1, 1)] * 30,
        "at": [time(6), time(18), time(12)] * 20,
        "outcome": OUTCOMES,
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    summaries = [column.summary for column in findings(tmp_path / "t.parquet").columns]
    assert summaries[:2] == ["001 | 01 | 1", "2020-01-01 to 9999-12-31"]
    assert load_dataset(tmp_path / "t.parquet").values[:3, 2].tolist() == [0.25, 0.75, 0.5]


@pytest.mark.parametrize(("shown", "days"), [("h:mm", 1 / 96), ("mm:ss.0", 1 / 172_800), ("[h]:mm", 1 / 4)])
def test_a_workbooks_times_are_numbers(tmp_path, shown, days):
    cells = [days * (1 + row % 40) for row in range(N_ROWS)]
    np.testing.assert_allclose(load_dataset(workbook(tmp_path / "t.xlsx", cells, shown)).values[:, 0], cells, 1e-6)


def test_clock_times_in_text(save):
    data = load_dataset(save(with_column("at", ["6:00", "18:00:00", "3:00 PM"] * 20)))
    assert data.values[:3, 0].tolist() == [0.25, 0.75, 0.625]


@pytest.mark.parametrize(
    ("cell", "name", "cause"), [("#DIV/0!", "formula-errors", "#DIV/0!"), ("=B2*2", "uncomputed-formulas", "saved")]
)
def test_what_a_formula_left_is_told(tmp_path, cell, name, cause):
    path = workbook(tmp_path / "t.xlsx", [cell, *map(float, NUMBERS[1:])])
    assert cause in notice(path, name).text and findings(path).columns[0].missing == 1


def test_too_long_a_time_gets_one_message(tmp_path):
    with pytest.raises(PetError, match="too large"):
        load_dataset(workbook(tmp_path / "t.xlsx", [1e15] * N_ROWS, "[h]:mm"))


@pytest.mark.parametrize("separator", ["\t", " ", "  "])
def test_arff_values_may_be_separated_by_blanks(save, separator):
    head = "@relation r\n@attribute a numeric\n@attribute b {'u v',w}\n@attribute c {no,yes}\n@data\n"
    data = load_dataset(save(head + "1|'u v'|no\n?|w|yes\n".replace("|", separator) * 2, "t.arff"))
    np.testing.assert_array_equal(data.values, [[1, 0], [np.nan, 1]] * 2)


def test_a_code_page_is_named(save):
    path = save(with_column("town", ["Łódź", "Kraków"] * 30).encode("cp1250"))
    assert "cp1252" in notice(path, "encoding").message and "--encoding" in notice(path, "encoding").message
    assert "Łódź" in load_dataset(path, encoding="cp1250").features[0].categories


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_qualtrics_questions_become_labels(save, encoding, with_ids):
    top = [["ResponseId", *HEADER], ["Response ID", "How old\nare you?", *(f"Your {name}?" for name in HEADER[1:])]]
    top += [[f'{{"ImportId":"QID{n}"}}' for n in range(6)]] * with_ids
    body = [[f"R_{n * 7919}", *row] for n, row in enumerate(rows())]
    data = load_dataset(save(as_text(top + body, delimiter="," if encoding == "utf-8" else "\t").encode(encoding)))
    assert_clean(data)
    assert data.features[0].label == "How old are you?"


def test_a_redcap_export_with_labels(save):
    body = [[n // 3 + 1, *row, ["Complete", "Incomplete"][n % 7 == 0]] for n, row in enumerate(rows())]
    path = save(as_text([["Record ID", *HEADER, "Complete?"], *body]))
    assert_clean(data := load_dataset(path))
    assert np.bincount(data.groups).tolist() == [3] * 20


@pytest.mark.parametrize("separator", [" ", "\t", ";"])
def test_r_leaves_its_row_names_without_a_heading(save, separator):
    body = [[f"case {n}", *row] for n, row in enumerate(rows())]
    assert_clean(load_dataset(save(as_text([HEADER, *body], delimiter=separator, quoting=1), "table.txt")))


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [
        (["12%", "45%", "85%"], ["12", "85"], [0.12, 0.85]),
        (["12%", "45%", "85%"], ["0.12", "0.85"], [0.12, 0.85]),
        (["12", "45", "85"], ["12%", "85%"], [12, 85]),
        (["0.12", "0.45", "0.85"], ["12%", "85%"], [0.12, 0.85]),
        (["$1,200.50", "$30.00", "$7.25"], ["1,200", "30"], [1200, 30]),
        (["25/03/2020", "01/02/2020"], ["02/01/1970", "03/01/1970"], [1, 2]),
        (["25/03/2020", "01/02/2020"], ["1970-01-02", "1970-01-03"], [1, 2]),
        (["2020-03-25", "2020-02-01"], ["43831", "43832"], [18262, 18263]),
        (["0389", "389", "01882"], ["389", "0389"], [1, 0]),
        (["no", "yes"], ["TRUE", "FALSE"], [1, 0]),
        (["0", "1"], ["yes", "no"], [1, 0]),
        (["6:00", "7:30"], ["6", "7"], None),
        (["6", "7", "9"], ["6:00", "7:30"], None),
        (["$6", "$7", "$9"], ["€6", "€7"], None),
        (["6", "7", "9"], ["6", "pending"], None),
    ],
)
def test_new_rows_are_read_as_in_training_or_refused_by_column(save, trained, new, expected):
    data = load_dataset(save(with_column("x", (trained * N_ROWS)[:N_ROWS])))
    path = save(as_text([["x", *HEADER], *([cell, *row] for cell, row in zip(new, rows(), strict=False))]), "new.csv")
    if expected is None:
        with pytest.raises(PetError, match="Column 'x'"):
            read_test_table(path, data)
    else:
        np.testing.assert_allclose(read_test_table(path, data).values[:, 0], expected, 1e-6)


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("1", "0"), ("Y", "N"), ("Yes", "No")])
def test_a_test_tables_outcome_may_spell_yes_and_no_otherwise(save, yes, no):
    path = save(CLEAN.replace(",yes", f",{yes}").replace(",no", f",{no}"), "test.csv")
    assert_clean(read_test_table(path, load_dataset(save(CLEAN))))


@pytest.mark.parametrize(("cell", "value"), [("pending", np.nan), ("<0.01", 0.00999), ("1,234.5", 1234.5)])
def test_an_odd_cell_deep_in_a_long_file_is_seen(save, cell, value):
    numbers = np.random.default_rng(0).uniform(1, 99, 300_000).round(3)
    lines = [f"{number},{'yes' if row % 3 else 'no'},{number}\n" for row, number in enumerate(numbers)]
    lines[290_000], numbers[290_000] = f'"{cell}",no,1\n', value
    data = load_dataset(save("".join(["x,outcome,z\n", *lines])))
    np.testing.assert_array_equal(data.values[:, 0], numbers.astype(np.float32))
    assert any("'pending' in line 290002" in note.replace(",", "") for note in data.origin.notes) == (cell == "pending")


@pytest.mark.parametrize("gap", ["\n", "   \n"])
@pytest.mark.parametrize(
    "more",
    [
        [],
        [["Age?", "Dose?", "Ward?", "When?", "Relapsed?"], ['{"ImportId":"QID1"}'] * 5],
        [["continuous", "continuous", "discrete", "time", "discrete"], ["", "", "", "", "class"]],
    ],
)
def test_a_blank_third_line_costs_no_row(save, gap, more):
    lines = [HEADER, *more, *rows()]
    assert_clean(load_dataset(save(as_text(lines[:2]) + gap + as_text(lines[2:]))))


def test_row_names_that_passed_through_a_spreadsheet_are_pointed_out(save):
    lines = [[*HEADER, ""], *([f"P{at}", *row] for at, row in enumerate(rows()))]
    assert notice(save(as_text(lines)), "shifted-names").level == "warning"


def test_a_redcap_event_is_no_outcome(save):
    lines = [[*HEADER, "redcap_event_name"], *([*row, f"visit_{at % 2}_arm_1"] for at, row in enumerate(rows()))]
    assert findings(save(as_text(lines))).target == "relapsed"


@pytest.mark.parametrize(("name", "kind"), [("zip", "nominal"), ("site_code", "nominal"), ("income", "numeric")])
def test_numbers_padded_to_one_width_are_codes_if_so_named(save, name, kind):
    assert load_dataset(save(with_column(name, ["02139", "10001", "00501"] * 20))).features[0].kind == kind


def test_a_limit_beside_a_few_whole_measurements_is_no_band(save):
    data = load_dataset(save(with_column("egfr", [">90", "45", "60", "33", "> 90"] * 12)))
    assert data.values[:5, 0].tolist() == pytest.approx([90.09, 45, 60, 33, 90.09])
