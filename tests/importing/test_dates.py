"""Dates that are written as bare digits, or as a month."""

from datetime import date, timedelta

import pandas as pd
import pytest

from tests.importing.sample import as_text, column_of

DAYS = [date(2019, 1, 1) + timedelta(23 * row) for row in range(40)]


def saved(save, name, cells):
    return save(as_text([[name, "y"], *([cell, 1] for cell in cells)]))


def assert_dates(column, spelling):
    days = [day if "%d" in spelling else day.replace(day=1) for day in DAYS]
    assert (column.kind, column.values.tolist()) == ("date", [(day - date(1970, 1, 1)).days for day in days])


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%d%m%Y", "%m%d%Y", "%m.%Y", "%b-%y", "%b%y"])
def test_a_form_that_leaves_no_doubt_is_read_under_any_name(save, spelling):
    assert_dates(column_of(saved(save, "x", [day.strftime(spelling) for day in DAYS])), spelling)


@pytest.mark.parametrize("spelling", ["%d%m%Y", "%m.%Y", "%m%Y", "%Y%m", "%m%d%y"])
def test_under_the_name_of_a_date_it_may_have_passed_for_a_number(save, spelling):
    numbers = pd.to_numeric([day.strftime(spelling) for day in DAYS])
    for source in (saved(save, "visit_date", numbers), pd.DataFrame({"visit_date": numbers})):
        assert_dates(column_of(source, "visit_date"), spelling)


@pytest.mark.parametrize("spelling", ["%d%m%y", "%y%m%d"])
def test_six_digits_in_an_unknown_order_are_a_question(save, spelling):
    path = saved(save, "admitted", [day.strftime(spelling) for day in DAYS])
    assert [n.name for n in column_of(path, "admitted").notices if n.level == "question"] == ["ambiguous-dates"]
    assert_dates(column_of(path, "admitted", date_order=spelling[1::2]), spelling)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient", range(10012001, 10012040)),
        ("region", range(110101, 110129)),
        ("rate", [1.1987, 1.2013, 1.2021]),
        ("admission_fee", range(41990, 42030)),
        ("time", range(100_000, 900_000, 7919)),
    ],
)
def test_other_numbers_stay_numbers(save, name, cells):
    assert column_of(saved(save, name, cells), name).values.tolist() == list(cells)


def test_a_spreadsheets_day_numbers_are_dates_under_the_name_of_one(save):
    assert_dates(column_of(saved(save, "seen", [(day - date(1899, 12, 30)).days for day in DAYS]), "seen"), "%d")
