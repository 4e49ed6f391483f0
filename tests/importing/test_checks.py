"""Warnings that protect a result, and their ways out."""

import numpy as np
import pytest

from petcore import load_dataset
from petcore.importing.checks import check
from tests.importing.sample import CLEAN, N_ROWS, with_column


def warned(data, sizes=(20, 80)):
    return {notice.name: notice for notice in check(data, sizes)}


def test_a_sound_table_gets_none(save):
    assert not warned(load_dataset(save(CLEAN)))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("constant", [7] * N_ROWS),
        ("mostly-missing", [row / 8 if row % 5 == 0 else "" for row in range(N_ROWS)]),
    ],
)
def test_a_harmful_column_is_named_and_can_be_set_aside(save, name, cells):
    path = save(with_column("odd", cells))
    warning = warned(load_dataset(path))[name]
    assert warning.columns == ("odd",)
    assert not warned(load_dataset(path, **warning.fixes[0].changes))


def test_small_training_sets(save):
    data = load_dataset(save(CLEAN))
    assert "2 rows of 'yes'" in warned(data, [10])["rare-class"].text
    assert "tiny-training-set" in warned(data, [2])


def test_a_group_column_is_no_feature(save):
    data = load_dataset(save(with_column("patient", [f"p{row // 3}" for row in range(N_ROWS)])), group="patient")
    assert len(data.features) == 4
    assert (data.groups[:, None] == data.groups).tolist() == np.equal.outer(*[np.arange(N_ROWS) // 3] * 2).tolist()
