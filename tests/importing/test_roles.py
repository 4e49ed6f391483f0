"""What each column is taken for: where it is safe the reading goes on and says so, and elsewhere it asks."""

import numpy as np
import pandas as pd
import pytest

from petcore import PetError, load_dataset
from tests.importing.sample import findings


def table(n=400, seed=0, **columns):
    """Two features of noise, more columns from functions of the outcome and a generator, and the outcome."""
    random = np.random.default_rng(seed)
    died = (random.random(n) < 0.3).astype(int)
    more = {name: make(died, random) for name, make in columns.items()}
    return pd.DataFrame(
        {"age": random.integers(30, 90, n), "bmi": random.normal(26, 4, n).round(2), **more, "died": died}
    )


def questions(frame, **choices):
    return {n.name: n for n in findings(frame, **choices).notices if n.level == "question"}


def days(died, random):
    return random.integers(1, 2000, len(died))


@pytest.mark.parametrize(
    ("name", "make", "question"),
    [
        *(
            (name, days, "follow-up")
            for name in ("followup_days", "futime", "time", "OS.time", "days_to_death", "rtime")
        ),
        ("weeks free", lambda died, r: np.where(died, r.integers(1, 52, len(died)), 52), "follow-up"),
        ("childage", lambda died, r: np.where(died, r.integers(1, 36, len(died)), 36), "follow-up"),
        ("last contact", lambda died, r: pd.to_datetime(days(died, r), unit="D"), "follow-up"),
        *(
            (name, lambda died, r: r.uniform(1, 9, len(died)), "weight")
            for name in ("sampling_weight", "pw", "WTMEC2YR")
        ),
        ("weight", lambda died, r: r.choice([1.0, 7.5, 40.0], len(died)), "weight"),
        ("weight", lambda died, r: np.append(0, r.lognormal(4, 1.5, len(died) - 1)), "weight"),
        ("p_old", lambda died, r: r.random(len(died)), "looks-like-score"),
        (
            "m1",
            lambda died, r: 0.15 + 0.3 * died + r.random(len(died)) * 0.1 + 0.3 * (r.random(len(died)) < 0.1),
            "looks-like-score",
        ),
        ("cost", lambda died, r: 100 * died + r.integers(0, 7, len(died)), "gives-away"),
        ("cause", lambda died, r: np.where(died & (r.random(len(died)) < 0.6), "stroke", None), "gives-away"),
        ("dob", lambda died, r: pd.to_datetime(-days(died, r), unit="D"), "birth-date"),
        (
            "sbp",
            lambda died, r: np.where(r.random(len(died)) < 0.05, 999, r.integers(90, 180, len(died))),
            "missing-codes",
        ),
    ],
)
def test_a_doubtful_column_stops_the_reading_until_any_answer_is_given(name, make, question):
    frame = table(**{name: make})
    assert {key: notice.columns for key, notice in questions(frame).items()} == {question: (name,)}
    with pytest.raises(PetError, match=f"'{name}'.*--use"):
        load_dataset(frame)
    for fix in questions(frame)[question].fixes:
        data = load_dataset(frame, **fix.changes, horizon=30 if "follow_up" in fix.changes else None)
        is_feature = name in [feature.name for feature in data.features]
        assert is_feature == bool(fix.changes.keys() & {"use", "missing"})


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("weight", lambda died, r: r.normal(75, 12, len(died)).round(1)),
        ("weight", lambda died, r: np.append(0, r.normal(75, 12, len(died) - 1).round(1))),
        ("wt", lambda died, r: r.integers(2000, 4500, len(died))),
        ("family", lambda died, r: r.integers(1, 8, len(died))),
        ("years smoked", lambda died, r: r.integers(0, 40, len(died))),
        ("year", lambda died, r: r.integers(2001, 2020, len(died))),
        ("birth year", lambda died, r: r.integers(1930, 1990, len(died))),
        ("bedtime", lambda died, r: r.uniform(20, 24, len(died))),
        ("share", lambda died, r: r.random(len(died))),
    ],
)
def test_an_ordinary_column_is_a_feature(name, make):
    data = load_dataset(table(**{name: make}))
    assert [feature.name for feature in data.features] == ["age", "bmi", name] and not data.origin.findings


def test_all_questions_come_at_once_and_their_answers_are_findings():
    frame = table(rtime=days, recur=lambda died, r: r.integers(0, 2, len(died)), dtime=days)
    with pytest.raises(PetError, match=r"(?s)2 questions.*--ignore rtime,dtime.*--ignore recur"):
        load_dataset(frame)
    first, second = load_dataset(frame, ignore="rtime,dtime", use="recur").origin.findings
    assert "no fixed period" in first and "'recur': used as a feature by choice" in second


def visits(name, spell=int, n=100):
    people = table(n, height=lambda died, r: r.integers(150, 200, n))
    rows = people.assign(**{name: [spell(1000 + number) for number in range(n)]}).loc[np.repeat(range(n), 4)]
    return rows.assign(sbp=np.random.default_rng(1).integers(90, 180, 4 * n), died=rows.pop("died"))


@pytest.mark.parametrize(
    "name", ["patient_id", "patient_ref", "NHS number", "person", "name", "family", "animal", "ID"]
)
@pytest.mark.parametrize("spell", [int, "P-{}".format])
def test_an_id_that_repeats_keeps_its_rows_together(name, spell):
    data = load_dataset(visits(name, spell))
    assert data.groups.tolist() == np.repeat(range(100), 4).tolist()
    assert (
        name not in [feature.name for feature in data.features] and "100 values in 400 rows" in data.origin.findings[0]
    )
    assert load_dataset(visits(name, spell), ignore=name).groups is not None
    assert load_dataset(visits(name, spell), no_group=True).groups is None


def test_an_id_is_known_by_its_values_under_any_name():
    assert load_dataset(visits("contact", "user{}@example.org".format)).schema.recipe.group == "contact"
    for spell in (int, "Q{}".format):
        assert [fix.changes for fix in questions(visits("zq", spell))["unnamed-id"].fixes] == [
            {"group": "zq"},
            {"use": ["zq"]},
        ]
    assert not questions(table(2000).sort_values("age").assign(born=lambda rows: 2020 - rows.age), target="died")


def test_copies_stay_together_and_chance_matches_do_not():
    assert (
        load_dataset(pd.concat([table(200, x=days)] * 2).rename(columns={"x": "cost"})).groups.tolist()
        == [*range(200)] * 2
    )
    few = table(1000).assign(age=lambda rows: rows.age > 60, bmi=lambda rows: rows.bmi > 26)
    assert load_dataset(few).groups is None and not load_dataset(few).origin.findings
    assert load_dataset(few, group_identical=True).groups is None


@pytest.mark.parametrize(
    ("event", "other"),
    [
        (1, 0),
        (1, -1),
        ("yes", "no"),
        (True, False),
        ("dead", "alive"),
        ("case", "control"),
        ("+ve", "-ve"),
        ("ckd", "notckd"),
    ],
)
def test_the_event_is_positive_however_common_it_is(event, other):
    frame = table()
    labels = 1 - frame.pop("died")
    assert load_dataset(frame.assign(outcome=np.where(labels, event, other))).labels.tolist() == labels.tolist()


def test_codes_that_do_not_name_the_event_are_a_question():
    frame = table().assign(died=lambda rows: rows.died + 1)
    with pytest.raises(PetError, match="--positive 1 or --positive 2"):
        load_dataset(frame)
    assert load_dataset(frame, positive=2).labels.tolist() == table().died.tolist()


@pytest.mark.parametrize("label", ["unknown", "Lost to follow-up", "9", "Don't know"])
def test_unknown_outcomes_are_left_out(label):
    frame = table().astype({"died": str})
    frame.loc[:49, "died"] = label
    for choices in ({}, {"positive": "1"}):
        data = load_dataset(frame, **choices)
        assert (data.labels.tolist(), data.origin.left_out) == (table().died[50:].tolist(), {"Outcome not known": 50})


def test_several_labels_make_one_class():
    frame = table().assign(died=np.tile(["home", "ward", "dead", "hospice"], 100))
    data = load_dataset(frame, positive=["dead", "hospice"])
    assert (data.positive, data.labels.tolist()) == ("dead or hospice", [0, 0, 1, 1] * 100)


def test_a_last_column_does_not_beat_a_named_outcome_in_silence():
    frame = table().assign(smoker=np.tile([0, 1], 200))
    assert "'died' or 'smoker'" in questions(frame)["no-outcome"].text
    assert load_dataset(frame.rename(columns={"smoker": "sex"})).target == "died"


def test_a_score_that_runs_backwards_is_a_question():
    frame = table(p=lambda died, r: 0.8 - 0.3 * died - 0.4 * r.random(len(died)))
    assert "backward-score" in questions(frame, scores="p")
    assert not load_dataset(frame, scores="p", positive=0).origin.findings
    assert "other class" in load_dataset(frame, scores="p", positive=1).origin.findings[0]


def test_a_score_of_the_predicted_class_can_be_converted():
    random = np.random.default_rng(0)
    risk = random.random(400).round(3)
    frame = pd.DataFrame({"guess": risk > 0.5, "score": np.maximum(risk, 1 - risk), "died": random.random(400) < risk})
    fix = questions(frame, scores="score")["score-of-predicted-class"].fixes[0]
    (column,) = load_dataset(frame, scores="score", **fix.changes).set_aside
    np.testing.assert_allclose(column.values, risk)


@pytest.mark.parametrize("name", ["liver", "tic-tac-toe", "mushroom", "spectf"])
def test_the_papers_sets_are_as_they_were_from_a_file_and_with_choices(shared, name):
    bundled = load_dataset(name)
    assert load_dataset(shared / "data" / "bundled" / f"{name}.arff").fingerprint == bundled.fingerprint
    assert load_dataset(name, missing="no such word").fingerprint == bundled.fingerprint


@pytest.mark.parametrize(
    ("file", "named"),
    [
        ("roles/follow-up-time.csv", "followup_days"),
        ("roles/staggered-entry.csv", "followup_days"),
        ("roles/status-1-2.csv", "--positive"),
        ("roles/survey-weights.csv", "sampling_weight"),
        ("roles/case-control.csv", "sampling_weight"),
        ("roles/give-away.csv", "cause_of_death"),
        ("roles/old-score.csv", "--scores p_old"),
        ("roles/bmi-999.csv", "--missing bmi=999"),
        ("safety/birth-dates.csv", "dob"),
    ],
)
def test_the_reported_faults_are_questions(shared, file, named):
    with pytest.raises(PetError, match=named):
        load_dataset(shared / "data" / "faults" / file)


@pytest.mark.parametrize(
    ("file", "n_rows", "n_positive", "n_groups"),
    [
        ("roles/lost-to-follow-up.csv", 915, 265, None),
        ("roles/common-event.csv", 1000, 603, None),
        ("roles/visits.csv", 1000, None, 200),
        ("roles/visits-patient-ref.csv", 1000, None, 200),
        ("roles/appended-twice.csv", 600, None, 300),
        ("roles/few-categories.csv", 1000, None, None),
        ("safety/repeated-email.csv", 300, 94, 100),
    ],
)
def test_the_reported_faults_that_have_one_safe_reading(shared, file, n_rows, n_positive, n_groups):
    data = load_dataset(shared / "data" / "faults" / file)
    assert (len(data), None if data.groups is None else data.groups.max() + 1) == (n_rows, n_groups)
    assert n_positive in (None, data.labels.sum())
