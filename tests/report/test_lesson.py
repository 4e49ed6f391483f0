import pytest

from petcore import analyse


def test_the_leaves_account_for_every_held_out_row(lesson):
    nodes, rows = analyse(lesson, "lesson-pruned"), lesson.predictions("adult", "C4.5P").query("repeat == 1")
    leaves = nodes[nodes["feature"] == ""]
    assert leaves["held_out_rows"].sum() == len(rows)
    assert (leaves["held_out_rows"] * leaves["held_out_share"]).sum() == pytest.approx(rows["label"].sum())


def test_the_study_bears_out_what_the_lesson_teaches(lesson):
    scores = analyse(lesson, "lesson-bagged").set_index("learner")
    assert scores["mse"]["FullC4.5"] > scores["mse"]["C4.4"] > scores["mse"]["baggedC4.4"]
    assert scores["auc"]["C4.5P"] < scores["auc"]["C4.4"] < scores["auc"]["baggedC4.4"]
    assert "claim to be certain" in analyse(lesson, "lesson-unpruned").attrs["answer"]
    assert not analyse(lesson, "lesson-smoothed")["estimate"].isin((0, 1)).any()
