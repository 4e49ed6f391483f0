"""Warnings that protect a result, and their ways out."""

import numpy as np
import pytest

from petcore import load_dataset
from petcore.importing.checks import check, check_scores
from petcore.importing.scored_rows import read_scored
from tests.importing.sample import CLEAN, LABELS, N_ROWS, with_column


def warned(data, sizes=(20, 80)):
    return {notice.name: notice for notice in check(data, sizes)}


def test_a_sound_table_gets_none(save):
    assert not warned(load_dataset(save(CLEAN)))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("gives-away", [100 * label + row % 7 for row, label in enumerate(LABELS)]),
        ("gives-away", ["abc"[2 if label else row % 2] for row, label in enumerate(LABELS)]),
        ("constant", [7] * N_ROWS),
        ("mostly-missing", [row / 8 if row % 5 == 0 else "" for row in range(N_ROWS)]),
    ],
)
def test_a_harmful_column_is_named_and_can_be_set_aside(save, name, cells):
    path = save(with_column("odd", cells))
    warning = warned(load_dataset(path))[name]
    assert warning.columns == ("odd",)
    assert not warned(load_dataset(path, **warning.fixes[0].changes))


def test_repeated_rows_are_counted_and_can_be_kept_together():
    warning = warned(load_dataset("spectf"))["repeated-rows"]
    assert warning.text.startswith("82 rows")
    together = load_dataset("spectf", **warning.fixes[0].changes)
    assert (len(together), len(np.unique(together.groups))) == (349, 267)
    assert "repeated-rows" not in warned(together)


def test_small_training_sets(save):
    data = load_dataset(save(CLEAN))
    assert "2 rows of 'yes'" in warned(data, [10])["rare-class"].text
    assert "tiny-training-set" in warned(data, [2])


def test_a_group_column_is_no_feature(save):
    data = load_dataset(save(with_column("patient", [f"p{row // 3}" for row in range(N_ROWS)])), group="patient")
    assert len(data.features) == 4
    assert (data.groups[:, None] == data.groups).tolist() == np.equal.outer(*[np.arange(N_ROWS) // 3] * 2).tolist()


@pytest.mark.parametrize(("positive", "is_backward"), [("yes", True), ("no", False)])
def test_probabilities_of_the_other_class_are_pointed_out(save, positive, is_backward):
    path = save(with_column("risk", [0.8 - 0.6 * label + row / 1000 for row, label in enumerate(LABELS)]))
    notices = check_scores(load_dataset(path, positive=positive))
    assert [fix.changes for notice in notices for fix in notice.fixes] == [{"positive": "no"}] * is_backward
    notes = read_scored(str(path), {"positive": positive}, ["risk"], []).origin.notes
    assert any("--positive no" in note for note in notes) == is_backward
