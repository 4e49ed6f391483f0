from dataclasses import replace

import pytest
from sklearn.ensemble import RandomForestClassifier

from petcore import PetError, load_dataset, run_study
from petcore.data import catalogue
from petcore.importing.scored_rows import read_scored
from petcore.learners.variants import parse_variant
from petcore.study.plan import Conflict
from petcore.study.presets import PRESETS
from petcore.study.request import make_request
from tests.clinic import clinic, unscored

QUICK = {"learners": "C4.4", "repeats": 1}


def test_the_presets_are_sound():
    for preset in PRESETS.values():
        if preset.datasets:
            preset.plan.check()
        assert [parse_variant(name).name for name in preset.plan.learners] == list(preset.plan.learners)
    assert PRESETS["paper"].plan.n_fits == 21_600
    assert PRESETS["lesson"].plan.train_percents == (0.1, 0.2, 0.4)


def test_a_file_takes_an_absent_sets_place_and_options_override_the_preset(out, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "downloaded_path", lambda name: tmp_path / name)
    given = [load_dataset("liver", name="mine"), load_dataset("sonar", name="pima")]
    request = make_request(out, given, preset="paper", repeats=2)
    assert request.plan.datasets == (*(name for name in PRESETS["paper"].datasets if name != "sick-euthyroid"), "mine")
    assert request.plan.repeats == 2
    assert ["sick-euthyroid" in note for note in request.notes] == [True]


@pytest.mark.parametrize(
    ("sizes", "percents"),
    [
        ("25", (25,)),
        (25, (25,)),
        (range(10, 30, 10), (10, 20)),
        (0.3, (30,)),
        ("0.07, .5", (7, 50)),
        ("0.3%", (0.3,)),
        ([0.5, 2], (0.5, 2)),
        (1, (1,)),
        ("70/30", (70,)),
        ("80% / 20%, 0.6:0.4", (60, 80)),
    ],
    ids=str,
)
def test_sizes_are_read_as_people_type_them(saved, sizes, percents):
    assert make_request(saved, train_sizes=sizes).plan.train_percents == percents


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"train_sizes": "70/30"}, [140, 60]),
        ({"train_sizes": 0.3, "test_size": 0.25}, [60, 50]),
        ({"train_sizes": 50, "test_size": "70/30"}, [100, 60]),
        ({"train_sizes": "70/30", "split_by_time": "admitted"}, [140, 60]),
    ],
    ids=str,
)
def test_a_split_or_a_fraction_gives_those_rows(out, options, rows):
    scores = run_study(unscored(200), out, **QUICK | options).scores()
    assert scores[["n_train", "n_test"]].to_numpy().tolist() == [pytest.approx(rows, abs=1)]


def test_ones_own_table_gets_the_windows_defaults_and_a_bundled_one_the_papers(out):
    own, bundled = (make_request(out, [data]).plan for data in (unscored(), "liver"))
    assert (own.learners, own.design.name) == (PRESETS["best"].plan.learners, "5 folds")
    assert (own.train_percents, own.repeats) == ((10, 25, 50, 100), 5)
    assert (bundled.learners, bundled.design.name) == (PRESETS["paper"].plan.learners, "random")
    assert make_request(out, [unscored()], train_sizes="70/30").plan.design.name == "random"


@pytest.mark.parametrize(
    ("options", "designs"),
    [({}, ["5 folds"]), ({"preset": "best"}, ["5 folds"]), ({"folds": 3}, ["3 folds"]), ({"learners": "C4.4"}, [])],
    ids=str,
)
def test_a_test_table_brings_internal_validation_unless_learners_are_named(out, options, designs):
    plan = make_request(out, [unscored()], test=unscored(50, seed=1), **options).plan
    assert [design.name for design in plan.designs] == [*designs, "test: test table"]


def test_two_readings_of_one_file_are_two_data_sets_at_once_or_later(out, tmp_path, save):
    file = save(unscored(120).to_csv(index=False), "clinic.csv")
    readings = [load_dataset(file, target="died"), load_dataset(file, target="died", ignore="marker")]
    with pytest.warns(UserWarning, match="read in more than one way"):
        at_once = run_study(readings, out, train_sizes=50, **QUICK)
        run_study(readings[0], tmp_path / "later.petlab", train_sizes=50, **QUICK)
        for _ in range(2):
            later = run_study(readings[1], tmp_path / "later.petlab")
    assert at_once.plan.datasets == ("clinic", "clinic (ignore marker)")
    assert later.scores().equals(at_once.scores())


def test_a_file_that_has_changed_is_refused(out, save):
    run_study(save(unscored(120).to_csv(index=False)), out, **QUICK)
    with pytest.raises(Conflict, match="other data under the name 'table'"):
        run_study(save(unscored(120, seed=1).to_csv(index=False)), out)


def test_a_comma_may_be_part_of_a_columns_name(out, save):
    file = save(clinic(120).rename(columns={"sex": "sex, at birth", "p_old": "risk, old"}).to_csv(index=False))
    study = run_study(file, out, subgroups="hospital,sex, at birth", scores="risk, old", **QUICK)
    assert [column.name for column in study.tested("table").extras if column.role != "exact"] == [
        "hospital",
        "sex, at birth",
        "risk, old",
    ]
    judged = read_scored(str(file), {}, "risk, old", "sex, at birth")  # as `petcore validate` reads it
    assert [*judged.with_role("score"), *judged.with_role("subgroup")] == ["risk, old", "sex, at birth"]


@pytest.mark.parametrize(
    "options",
    [
        {"train_sizes": []},
        {"train_sizes": [None]},
        {"train_sizes": [float("nan")]},
        {"train_sizes": "60/20"},
        {"train_sizes": "70/30", "folds": 3},
        {"class_shares": 100},
        {"model": "RDTF[trees=7]"},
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
        (load_dataset("hepatitis").take(range(100)), {}, "other data under the name 'hepatitis'"),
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


def test_a_presets_class_shares_go_with_any_design(out):
    plan = make_request(out, preset="class-share", folds=3).plan
    assert (plan.design.name, plan.class_shares, plan.repeats) == ("3 folds", (10, 30, 50, 70, 90), 5)


def test_a_stored_study_keeps_its_reading_of_a_file_that_would_now_be_read_otherwise(tmp_path, save):
    path, out = save(clinic(120).assign(patient=[*range(60)] * 2).to_csv(index=False)), tmp_path / "old.petlab"
    old = load_dataset(path, target="died", positive="no", use="p_old,patient")  # as 2.0.0 read it, unasked
    run_study(replace(old, origin=replace(old.origin, choices={})), out, train_sizes=50, **QUICK)
    study = run_study(path, out, repeats=2)
    assert (study.plan.datasets, len(study.scores())) == (("table",), 2 * study.plan.design.n_folds)
    assert study.dataset("table").fingerprint == old.fingerprint
