import pytest

from petcore import PetError, load_dataset
from tests.importing.sample import AGES, CLEAN, LABELS, WARDS, notice, rows, with_column


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("1.0", "0.0"), ("+", "-")])
def test_the_rarer_class_is_positive_however_it_is_written(save, yes, no):
    assert load_dataset(save(CLEAN.replace("yes\n", f"{yes}\n").replace("no\n", f"{no}\n"))).labels.tolist() == LABELS


def test_the_other_class_can_be_positive(save):
    assert load_dataset(save(CLEAN), positive="NO").labels.tolist() == [1 - label for label in LABELS]


def test_a_clearly_better_name_beats_the_last_column(save):
    path = save(with_column("Survived", [0, 0, 1] * 20))
    assert load_dataset(path).target == "Survived"
    assert notice(path, "outcome-guessed").flag == "--target COLUMN"
    assert load_dataset(save(with_column("sex", ["f", "m"] * 30))).target == "relapsed"


@pytest.mark.parametrize("answer", [{"ignore": "time"}, {"use": "time"}, {"follow_up": "time", "horizon": 100}])
def test_an_answer_about_the_follow_up_keeps_the_outcome(save, answer):
    lines = [f"{50 + row * 7 % 200},{row % 3 + 1},{20 + row % 41},{row // 3 % 2}" for row in range(120)]
    assert load_dataset(save("\n".join(["time,status,age,ulcer", *lines])), positive="1", **answer).target == "status"


def test_one_of_three_classes_is_set_against_the_rest(save):
    with pytest.raises(PetError, match=r"3 classes.*--positive"):
        load_dataset(save(CLEAN), target="ward")
    data = load_dataset(save(CLEAN), target="ward", positive="north")
    assert data.labels.tolist() == [row[2] == WARDS[1] for row in rows()]


def test_numbers_take_a_threshold(save):
    with pytest.raises(PetError, match="--threshold"):
        load_dataset(save(CLEAN), target="age")
    assert load_dataset(save(CLEAN), target="age", threshold=48).labels.tolist() == [age > 48 for age in AGES]


def test_rows_without_an_outcome_are_left_out_and_counted(save):
    path = save(CLEAN.replace("no\n", "\n", 1).replace("no\n", "NA\n", 1))
    assert load_dataset(path).row_numbers.tolist()[:4] == [1, 2, 4, 6]
    assert notice(path, "no-outcome-rows").text.startswith("2 rows")


def test_a_mistyped_class_is_pointed_at(save):
    with pytest.raises(PetError, match=r"'yse' \(only in line 2\)"):
        load_dataset(save(CLEAN.replace("yes\n", "yse\n", 1)))
