"""The language of --where, --derive and --match, against values worked out on paper."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from petcore import PetError, load_dataset
from petcore.importing.expressions.syntax import as_name, as_text, parse

NAN = np.nan
ROWS = pd.DataFrame(
    {
        "kg": [50, 80, NAN, 20],
        "body height": [2.0, 1.0, 1.5, 0.0],
        "sex (m/f)": ["F", "M", "F", None],
        "ph.ecog": [0, 1, 2, 1],
        "smoker": ["yes", "no", "no", "yes"],
        "seen": pd.to_datetime(["2020-01-01", "2020-03-01", "2021-12-31", None]),
        "y": [1, 0, 1, 0],
    }
)


def derived(expression):
    data = load_dataset(ROWS, target="y", derive={"new": expression})
    feature, cells = data.features[-1], data.values[:, -1]
    return [feature.categories[int(c)] if c == c else None for c in cells] if feature.categories else cells


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("kg / body height ** 2", [12.5, 80, NAN, NAN]),
        ("-2 ^ 2 + 2 * (PH.ECOG - 1)", [-6, -4, -2, -4]),
        ("20 < kg <= 50", [1, 0, NAN, 0]),
        ("kg > 60 or ph.ecog = 2", [0, 1, 1, 0]),
        ("kg > 30 & ph.ecog < 2", [1, 1, 0, 0]),
        ("NOT smoker and kg > 0", [0, 1, NAN, 0]),
        ("`sex (m/f)` == 'f'", [1, 0, 1, NAN]),
        ('`sex (m/f)` not in ["M"]', [1, 0, 1, NAN]),
        ("ph.ecog in (0, 2)", [1, 0, 1, 0]),
        ("smoker == true", [1, 0, 0, 1]),
        ("seen - '2020-01-01'", [0, 60, 730, NAN]),
        ("year(seen) * 100 + month(seen + 1)", [202001, 202003, 202101, NAN]),
        ("seen >= '2020-03-01'", [0, 1, 1, NAN]),
        ("round(kg / 20) + missing(kg)", [3, 4, NAN, 1]),
        ("coalesce(kg, 0) + min(ph.ecog, 1) + max(1, sqrt(4))", [52, 83, 3, 23]),
        ("log(exp(ph.ecog)) + log10(100) + abs(-1)", [3, 4, 5, 4]),
        ("band(kg, 20, 50)", ["20-50", ">50", None, "<=20"]),
        ("band(kg, 50, 'light', 'heavy')", ["light", "heavy", None, "light"]),
        ("if(kg > 60, 'it''s much', smoker)", ["yes", "it's much", None, "yes"]),
    ],
)
def test_values(expression, expected):
    np.testing.assert_array_equal(derived(expression), expected)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("kg +", "ends too soon"),
        ("kg $ 2", r"goes wrong at '\$ 2'"),
        ("kgs * 2", "Did you mean 'kg'"),
        ("lg(kg)", "Did you mean 'log'"),
        ("log(kg, 2)", "takes 1 value"),
        ('"body height" * 2', "backticks"),
        ("`sex (m/f)` + 1", "holds words"),
        ("kg and smoker", "'kg' is not true or false"),
        ("seen > 2020", "another date"),
        ("band(kg, 50, 20)", "rising"),
        ("__import__('os').system('true')", "cannot be read"),
        ("(" * 20 + "-" * 200 + "1" + ")" * 20, "nest"),
    ],
)
def test_mistakes_are_named(expression, message):
    with pytest.raises(PetError, match=message):
        derived(expression)


@given(st.text(min_size=1, max_size=12))
def test_any_name_or_label_can_be_written(text):
    assert (parse(as_name(text)).value, parse(as_text(text)).value) == (text, text)


@given(st.text("ab1 .,()'`<>=!+-*&|", max_size=12))
def test_any_text_is_a_tree_or_a_clear_error(text):
    try:
        assert parse(text).kind
    except PetError as error:
        assert "cannot be read" in str(error)


def test_a_filter_is_counted_and_comes_before_the_classes_are_found():
    frame = pd.DataFrame({"age": range(10, 70), "x": np.arange(60) % 7, "end": ["dead", "moved", "alive"] * 20})
    data = load_dataset(frame, where=["age >= 22", "end != 'moved'"])
    assert data.origin.left_out == {"Not meeting age >= 22": 12, "Not meeting end != 'moved'": 16}
    assert (data.labels.tolist(), data.row_numbers[0], data.origin.n_read) == ([1, 0] * 16, 13, (60,))
    with pytest.raises(PetError, match="Did you mean 'moved'"):
        load_dataset(frame, where="end != 'movd'")
    with pytest.raises(PetError, match="No row is left"):
        load_dataset(frame, where="age > 99")


def test_the_columns_of_a_derived_outcome_are_no_features():
    data = load_dataset(ROWS, derive="event = y == 1 and ph.ecog < 5", target="event")
    assert data.labels.tolist() == [1, 0, 1, 0] and not {"y", "ph.ecog"} & {f.name for f in data.features}


def test_a_derived_flag_is_not_taken_for_the_outcome():
    assert load_dataset(ROWS, derive="heavy = ph.ecog > 0").target == "y"
