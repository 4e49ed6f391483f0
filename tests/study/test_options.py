from dataclasses import replace

import pytest
from sklearn.ensemble import RandomForestClassifier

from petcore import PetError, load_dataset, run_study
from petcore.data import catalogue
from petcore.learners.variants import parse_variant
from petcore.study.evaluation import Evaluation
from petcore.study.options import make_request
from petcore.study.plan import Conflict
from petcore.study.presets import PRESETS

UNSET = dict.fromkeys(("preset", "learners", "train_sizes", "repeats", "seed"))


def test_the_presets_are_sound():
    for preset in PRESETS.values():
        replace(preset.plan, datasets=preset.plan.datasets or ("mine",)).check()
        assert [parse_variant(name).name for name in preset.plan.learners] == list(preset.plan.learners)
    assert PRESETS["paper"].plan.n_fits == 21_600


def test_a_file_takes_an_absent_sets_place_and_options_override_the_preset(out, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "downloaded_path", lambda name: tmp_path / name)
    given = [load_dataset("liver", name="mine"), load_dataset("sonar", name="pima")]
    request = make_request(out, given, Evaluation(), **UNSET | {"preset": "paper", "repeats": 2})
    plan = request.widen(None, ("C4.4",))
    assert plan.datasets == (*(name for name in PRESETS["paper"].plan.datasets if name != "sick-euthyroid"), "mine")
    assert plan.repeats == 2
    assert ["sick-euthyroid" in note for note in request.notes] == [True]


@pytest.mark.parametrize(("sizes", "percents"), [("25", (25.0,)), (25, (25.0,)), (range(10, 30, 10), (10.0, 20.0))])
def test_sizes_may_be_text_a_number_or_any_sequence(saved, sizes, percents):
    assert make_request(saved, [], Evaluation(), **UNSET | {"train_sizes": sizes}).train_percents == percents


def test_sizes_that_look_like_fractions_get_a_note(saved):
    assert "are percentages" in make_request(saved, [], Evaluation(), **UNSET | {"train_sizes": [0.1, 0.8]}).notes[0]


@pytest.mark.parametrize(
    "options",
    [
        {"train_sizes": []},
        {"train_sizes": [None]},
        {"train_sizes": [float("nan")]},
        {"repeats": 1.5},
        {"repeats": "2"},
        {"seed": 0.0},
        {"test_size": "a"},
        {"test_size": 0},
        {"jobs": 1.5},
        {"learners": []},
        {"learners": [3]},
        {"learners": RandomForestClassifier()},
        {"preset": 3},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_and_nothing_changes(saved, out, options):
    before = saved.read_bytes()
    for path in (saved, out):
        with pytest.raises(PetError):
            run_study("liver", path, **options)
    assert list(saved.parent.iterdir()) == [saved]
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("liver", {"seed": 1}, "seed 0, not 1"),
        ("liver", {"test_size": 20}, "another test design"),
        (load_dataset("hepatitis", positive="live"), {}, "other data under the name 'hepatitis'"),
    ],
)
def test_a_conflict_changes_nothing(saved, data, options, message):
    before = saved.read_bytes()
    with pytest.raises(Conflict, match=f"small.petlab: .*{message}"):
        run_study(data, saved, **options)
    assert saved.read_bytes() == before


@pytest.mark.parametrize("name", ["liver", "caf\udce9", "\x1b[2J"])
def test_a_name_that_is_taken_or_not_text_is_refused(out, name):
    with pytest.raises(PetError, match="Rename"):
        run_study(["liver", load_dataset("sonar", name=name)], out)
    assert not out.exists()
