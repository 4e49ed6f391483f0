import json

import pytest

from petcore import load_dataset
from petcore.data.packing import Description
from petcore.data.schema import Feature, Outcome, OutcomeNames, Recipe, Schema, Spellings

FULL = Schema(
    (
        Feature("ef", "numeric", label="Ejection", unit="%", spelling=",", missing=("999",), magnitudes=(0.1, 0.7)),
        Feature("sex", "nominal", ("male", "female"), codes=("1", "2")),
        Feature("seen", "date", spelling="dmy", stray_hashes=(7,), missing_ranges=((97.0, 99.0),)),
    ),
    "died_14d",
    "1",
    "0",
    Spellings(("-99",), True, ",", "dmy"),
    OutcomeNames("death within 14 days", "died", "survived"),
    Recipe(
        Outcome(Feature("died_14d", "nominal", ("0", "1"), codes=("2", "1")), ("1",), ("9",)),
        ("age >= 18",),
        (("ef", "stroke / volume"),),
        (Feature("stroke", "numeric"), Feature("volume", "numeric")),
        {"pid": "person"},
    ),
)


def test_every_field_comes_back_from_json():
    assert repr(Schema.from_json(json.loads(json.dumps(FULL.to_json())))) == repr(FULL)


def test_the_first_releases_description_keeps_its_spellings():
    old = json.loads(Description.of(load_dataset("liver")).to_json())
    old = {key: value for key, value in old.items() if key not in ("spellings", "names", "recipe")}
    old["origin"]["choices"] = {"missing": ["-99"], "decimal": ",", "target": "selector"}
    assert Description.from_json(json.dumps(old)).schema.spellings == Spellings(("-99",), decimal=",")


@pytest.mark.parametrize(
    "damage",
    [
        {"features": 3},
        {"features": [{"name": "a", "kind": "image", "categories": []}]},
        {"features": [{"name": "a", "kind": "nominal", "categories": "ab"}]},
        {"features": [{"name": "a", "kind": "nominal", "categories": ["a"], "codes": ["1", "2"]}]},
        {"features": [{"name": "a", "kind": "numeric", "categories": [], "magnitudes": [1]}]},
        {"target": None},
        {"spellings": {"decimal": ";"}},
        {"names": []},
    ],
)
def test_malformed_json_is_refused(damage):
    with pytest.raises(ValueError, match="column"):
        Schema.from_json(FULL.to_json() | damage)


def test_names_change_what_is_shown_and_nothing_that_is_learned():
    plain, named = load_dataset("hepatitis"), load_dataset("hepatitis", event="death", negative_name="survived")
    assert plain.schema.event == f"{plain.target} = die"
    assert (named.schema.event, named.schema.positive_name, named.schema.negative_name) == ("death", "die", "survived")
    assert (named.negative, named.fingerprint) == (plain.negative, plain.fingerprint)
