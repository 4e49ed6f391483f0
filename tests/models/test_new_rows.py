"""A test table, rows to score, a DataFrame and a typed case all come in one way, and get the same findings."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from petcore import PetError, fit, load_dataset, load_model
from petcore.models.case import read_case
from petcore.models.new_rows import read_test_table


def patients(n=400, seed=0):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "glucose": random.lognormal(4.8, 0.25, n).round(),
            "kg": random.normal(75, 12, n).round(1),
            "m": random.normal(1.7, 0.1, n).round(2),
            "male": random.integers(0, 2, n),
            "smoking": random.choice(["never", "former", "current"], n),
        }
    )
    risk = expit((rows.glucose - 130) / 25 + (rows.kg - 75) / 15 + (rows.smoking == "current"))
    return rows.assign(died=np.where(random.random(n) < risk, "Dead", "Alive"))


NEW = patients(200, 1)


@pytest.fixture(scope="module")
def data():
    return load_dataset(patients())


@pytest.fixture(scope="module")
def model(data):
    return fit("LogisticRegression", data)


@pytest.mark.parametrize(
    ("changed", "message", "match"),
    [
        (
            NEW.assign(glucose=NEW.glucose / 18),
            r"'glucose' seems to be in another unit.* here, and from",
            "glucose = glucose * 18",
        ),
        (NEW.assign(kg=NEW.kg * 2.2), "'kg' seems to be in another unit", "kg = kg / 2.2"),
        (NEW.assign(male=NEW.male + 1), "'male' is coded otherwise", "male = male - 1"),
        (NEW.replace("former", "ex"), "'ex'.*'former'", "smoking = if(smoking == 'ex', 'former', smoking)"),
        (NEW.rename(columns={"kg": "mass"}), "lacks the column 'kg'", "kg = mass"),
        (NEW.assign(mass=NEW.kg, kg=np.nan), "'kg' is empty in 200 of 200 rows", "kg = mass"),
    ],
)
def test_a_column_that_does_not_fit_stops_every_way_in_until_it_is_matched(data, model, save, changed, message, match):
    path = save(changed.to_csv(index=False))
    for read in (model.read, lambda rows: read_test_table(rows, data)):
        for source in (changed, path):
            with pytest.raises(PetError, match=f"{message}.*--match.*--without"):
                read(source)
    with pytest.warns(UserWarning, match="taken from this table as"):
        np.testing.assert_allclose(model.predict(changed, match=match), model.predict(NEW), atol=1e-6)
    np.testing.assert_allclose(read_test_table(path, data, match=match).values, model.read(NEW).data.values, 1e-6)


def test_a_table_loaded_by_itself_is_checked_too():
    numbers = ["glucose", "kg", "died"]
    with pytest.raises(PetError, match="another unit"):
        fit("C4.4", load_dataset(patients()[numbers])).predict(load_dataset(NEW[numbers].assign(kg=NEW.kg * 1000)))


def test_a_shift_is_a_finding_and_a_real_difference_can_be_vouched_for(data, model):
    sicker = NEW.assign(glucose=NEW.glucose + 30)
    (finding,) = read_test_table(sicker, data).origin.findings
    assert "'glucose': it has shifted" in finding and model.read(sicker).notes == [finding]
    assert "out of range" in model.read(NEW.assign(kg=NEW.kg / 4), match="kg = kg").notes[0]


@pytest.mark.parametrize("seed", range(20))
def test_rows_like_the_training_rows_are_never_refused(model, seed):
    rows = patients([5, 8, 20, 300][seed % 4], 100 + seed)
    assert len(model.read(rows).data) == len(rows)
    assert len(model.read(patients().nlargest(20, "glucose")).data) == 20


def test_going_without_a_feature_averages_over_it(model):
    with pytest.warns(UserWarning, match="not available"):
        averaged = model.predict(NEW.drop(columns="kg"), without="kg")
        reasons = model.explain(NEW.drop(columns="kg")[:5], without="KG")
    with pytest.warns(UserWarning):
        exact = np.mean(
            [model.predict(NEW.assign(kg=kg), match="kg = kg") for kg in patients().kg.sort_values()[5::10]], axis=0
        )
    np.testing.assert_allclose(averaged, exact, atol=0.01)
    np.testing.assert_allclose(reasons.sum(axis=1), averaged[:5])
    assert not reasons["kg"].any()


@pytest.mark.parametrize("positive", ["Dead", ["Dead", "Hospice"]])
def test_a_new_label_of_the_outcome_stops_however_the_classes_were_made(positive):
    own = patients().assign(died=lambda rows: np.where(rows.index % 9, rows.died, "Hospice"))
    data, other = load_dataset(own, positive=positive), NEW.replace("Dead", "Deceased")
    with pytest.raises(PetError, match=r"'died' holds 'Deceased'.*--match"):
        read_test_table(other, data)
    assert (
        read_test_table(other, data, match="died = died == 'Deceased'").labels.tolist() == (NEW.died == "Dead").tolist()
    )


def test_derived_columns_and_the_filter_travel_with_the_model(tmp_path):
    choices = {"derive": ["bmi = kg / m ** 2", "glucose = glucose / 18"], "ignore": "kg,m", "where": "kg > 60"}
    data = load_dataset(patients(), **choices)
    fit("LogisticRegression", data).save(tmp_path / "m.petmodel")
    model, kept = load_model(tmp_path / "m.petmodel"), NEW[NEW.kg > 60]
    by_hand = kept.assign(glucose=kept.glucose / 18, bmi=kept.kg / kept.m**2)
    np.testing.assert_allclose(model.read(kept).data.values[:, [0, 3]], by_hand[["glucose", "bmi"]], 1e-6)
    np.testing.assert_array_equal(model.predict(load_dataset(NEW, **choices)), model.predict(kept))
    assert read_test_table(NEW, data).origin.left_out == {"Not meeting kg > 60": 200 - len(kept)}
    assert f"not so in {200 - len(kept)} rows" in model.read(NEW).notes[0]
    with pytest.raises(PetError, match="lacks the column 'm'"):
        model.read(kept.drop(columns="m"))
    with pytest.raises(PetError, match="'m' seems to be in another unit"):
        model.read(kept.assign(m=kept.m * 100))
    assert model.read(kept.drop(columns="m"), without="m").data.origin.without == ("bmi",)


def test_a_typed_case_is_read_like_a_file():
    model = fit("LogisticRegression", load_dataset(patients(), derive="bmi = kg / m ** 2"))
    row = read_case(model, model.profile.typical(), {"kg": "80", "m": " 2,0", "smoking": "Former", "glucose": ""})
    np.testing.assert_array_equal(row[[0, 1, 2, 4, 5]], [np.nan, 80, 2, 1, 20])
    with pytest.raises(PetError, match="Column 'kg': not a number: 'heavy'"):
        read_case(model, row, {"kg": "heavy"})


def test_people_who_were_trained_on_are_not_tested_on():
    own = patients().assign(pid=range(400), died=patients().pop("died"))
    data, again = load_dataset(own, target="died"), own.assign(glucose=own.glucose + 1)
    with pytest.raises(PetError, match=r"'pid', 400 of its people.*--without pid"):
        read_test_table(again, data)
    assert len(read_test_table(again, data, without="pid")) == 400
    some = read_test_table(pd.concat([again[:30], NEW.assign(pid=range(1000, 1200))]), data)
    assert (len(some), some.origin.left_out) == (200, {"In the training table too, by pid": 30})
    numbered_anew = read_test_table(NEW.assign(pid=range(200)), data)
    assert len(numbered_anew) == 200 and "other people" in numbered_anew.origin.findings[0]


def test_a_name_may_part_its_words_in_another_way():
    own = patients().rename(columns={"kg": "body_mass"}).assign(patient_id=range(400))
    data = load_dataset(own, target="died")
    others = NEW.rename(columns={"kg": "body_mass"}).assign(patient_id=range(1000, 1200))
    rows = pd.concat([own[:30].assign(glucose=own.glucose[:30] + 1), others])
    test = read_test_table(rows.rename(columns={"body_mass": "Body Mass", "patient_id": "Patient.ID"}), data)
    np.testing.assert_array_equal(test.values[:, 1], NEW.kg.astype("f4"))
    assert test.origin.left_out == {"In the training table too, by patient_id": 30}
    assert "Column 'body_mass': taken from this table as Body Mass." in test.origin.findings
    with pytest.raises(PetError, match="lacks the column 'body_mass'"):
        read_test_table(NEW.rename(columns={"kg": "body mass", "m": "body.mass"}).assign(m=NEW.m), data)


def test_one_column_does_not_stand_for_two_whose_names_differ_in_case():
    model = fit("LogisticRegression", load_dataset(patients().rename(columns={"kg": "M"})))
    for rows, absent in ((NEW.drop(columns="kg"), "M"), (NEW.drop(columns="m").rename(columns={"kg": "M"}), "m")):
        with pytest.raises(PetError, match=f"lacks the column '{absent}'"):
            model.predict(rows)


def test_copies_of_training_rows_are_not_tested_on(data):
    assert len(read_test_table(pd.concat([patients()[:30], NEW]), data)) == 200
    assert "is no validation" in read_test_table(patients(), data).origin.findings[0]


def test_a_test_table_needs_the_column_that_groups_its_rows():
    data, rows = load_dataset(patients().assign(unit=np.arange(400) // 4), target="died", group="unit"), NEW
    with pytest.raises(PetError, match="lacks the column 'unit'"):
        read_test_table(rows, data)
    rows = rows.assign(who=1000 + np.arange(200) // 4)
    for test in (
        read_test_table(rows, data, match="unit = who"),
        read_test_table(rows.rename(columns={"who": "patient"}), data),
    ):
        assert test.groups.tolist() == (np.arange(200) // 4).tolist()


def test_codes_and_truths_are_never_mixed(shared):
    folder = shared / "data" / "faults" / "reports"
    data = load_dataset(folder / "no-yes-as-1-2.sav")
    coded, worded = (read_test_table(folder / f"no-yes-as-{form}.csv", data) for form in ("0-1", "words"))
    assert (coded.labels.sum(), coded.fingerprint) == (25, worded.fingerprint)
    with pytest.raises(PetError, match="'smoker' is coded otherwise"):  # 1 is the code of No, and also means yes
        fit("C4.4", data).predict(pd.DataFrame({"age": [50], "smoker": [1]}))
