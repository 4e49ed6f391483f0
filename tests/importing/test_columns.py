"""Kinds, missing values, dates, and what is set aside."""

from datetime import date

import numpy as np
import pytest

from petcore import PetError, load_dataset
from tests.importing.sample import HEADER, N_ROWS, as_text, assert_clean, findings, notice, rows, with_column

NUMBERS = [str(row * 17 % 43 + 0.5) for row in range(N_ROWS)]


def test_none_beside_words_is_a_category_until_told_otherwise(save):
    path = save(with_column("pain", ["None", "Mild", "Severe"] * 20))
    assert load_dataset(path).features[0].categories == ("Mild", "None", "Severe")
    data = load_dataset(path, **notice(path, "missing-word-kept").fixes[0].changes)
    np.testing.assert_array_equal(data.values[:3, 0], [np.nan, 0, 1])


def test_missing_words_among_numbers_are_told(save):
    path = save(with_column("level", ["N/A", "None", *NUMBERS[2:]]))
    assert (findings(path).columns[0].kind, findings(path).columns[0].missing) == ("numeric", 2)
    assert "'N/A' and 'None'" in notice(path, "missing-words").text


def test_stray_words_are_named_and_the_column_stays_numeric(save):
    path = save(with_column("level", [*NUMBERS[:9], "pending", *NUMBERS[10:]]))
    assert load_dataset(path).features[0].kind == "numeric"
    assert "'pending' in line 11" in notice(path, "stray-words").text


def test_a_number_can_stand_for_missing(save):
    data = load_dataset(save(with_column("level", ["-999", *NUMBERS[1:]])), missing=[-999])
    np.testing.assert_array_equal(data.values[:2, 0], [np.nan, 17.5])


def test_spellings_of_a_label_are_one_with_a_note(save):
    path = save(with_column("smoker", ["Yes", "yes", "YES ", "Yes", "no", "no"] * 10))
    assert load_dataset(path).features[0].categories == ("no", "Yes")
    assert len(load_dataset(path, **notice(path, "merged-labels").fixes[0].changes).features[0].categories) == 4


@pytest.mark.parametrize(
    ("cell", "value"),
    [("1,234.5", 1234.5), ("$12.50", 12.5), ("15%", 0.15), ("−3.5", -3.5), ("1e3", 1000), ("+.5", 0.5)],
)
def test_numbers_as_people_write_them(save, cell, value):
    assert load_dataset(save(with_column("level", [cell] * N_ROWS))).values[0, 0] == np.float32(value)


def test_a_thousand_or_a_fraction_is_asked(save):
    path = save(as_text([["a", "y"], *([f"1,{100 + row}", row % 2] for row in range(20))], delimiter="\t"))
    with pytest.raises(PetError, match=r"'1,100' in line 2.*--decimal"):
        load_dataset(path)
    assert [load_dataset(path, decimal=mark).values[0, 0] for mark in ".,"] == [1100, np.float32(1.1)]


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y%m%d", "%d-%b-%y", "%B %d, %Y", "%FT00:00:00Z", "%D 12:00 AM"],
)
def test_dates_however_spelled(save, spelling):
    spelling = spelling.replace("%F", "%Y-%m-%d").replace("%D", "%m/%d/%y")
    assert_clean(load_dataset(save(as_text([HEADER, *rows(lambda day: day.strftime(spelling))]))))


def test_day_or_month_first_is_asked(save):
    path = save(as_text([["day", "y"], *([f"0{1 + row % 9}/02/2024", row % 2] for row in range(20))]))
    with pytest.raises(PetError, match=r"'01/02/2024' in line 2.*day first or month first"):
        load_dataset(path)
    for order, day in (("dmy", date(2024, 2, 1)), ("mdy", date(2024, 1, 2))):
        assert load_dataset(path, date_order=order).values[0, 0] == (day - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("name", "cell"), [("code", "P-{}"), ("patient_id", "10{}7"), ("n", "{}"), ("story", "came in for the {}th time")]
)
def test_identifiers_and_free_text_are_set_aside_visibly(save, name, cell):
    path = save(with_column(name, [cell.format(row) for row in range(N_ROWS)]))
    assert_clean(load_dataset(path))
    assert load_dataset(path, **notice(path, "set-aside").fixes[0].changes).features[0].name == name


def test_kinds_and_roles_can_be_given(save):
    data = load_dataset(save(with_column("zone", [1, 2, 10] * 20)), nominal=["Zone"], ignore=["dose,seen"])
    assert [feature.name for feature in data.features] == ["zone", "age", "ward"]
    assert data.features[0].categories == ("1", "2", "10")


@pytest.mark.parametrize("cell", ["{}e39", "-{}e300", "inf"])
def test_a_column_that_is_too_large_throughout_is_not_called_empty(save, cell):
    path = save("x,huge,y\n" + "".join(f"{n % 7},{cell.format(n + 1)},{n % 2}\n" for n in range(30)))
    with pytest.raises(PetError, match=r"'huge'.*within ±3\.4e38"):
        load_dataset(path, target="y")
    assert len(load_dataset(path, target="y", ignore=["huge"]).features) == 1
