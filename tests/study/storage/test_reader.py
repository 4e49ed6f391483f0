import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from petcore import PetError, load_dataset, open_study, run_study, score
from petcore.evaluation.counts import count
from petcore.evaluation.registry import score_counts
from petcore.study.storage.packed_counts import pack_counts, unpack_counts

FIXTURES = Path(__file__).parents[1] / "fixtures"


@given(st.lists(st.tuples(st.integers(0, 1), st.floats(0, 1)), min_size=1))
def test_counts_come_back_bit_for_bit(rows):
    labels, probabilities = zip(*rows, strict=True)
    counts = count(labels, np.round(probabilities, 9))
    assert np.array_equal(unpack_counts(pack_counts(counts), len(rows)), counts)


def test_a_study_is_one_file_that_opens_whole_anywhere(out, tmp_path):
    data = replace(load_dataset("hepatitis"), name="'; DROP TABLE fits; 数据", groups=np.arange(155) // 3)
    study = run_study(data, out, learners="C4.5P", train_sizes=[2.5, 50], repeats=2, seed=2**63 - 1, test_size=30)
    scores = study.scores()
    assert list(tmp_path.iterdir()) == [out]
    moved = open_study(out.rename(tmp_path / "100% é #1 & ;.petlab"))
    assert moved.plan == study.plan
    assert moved.scores().equals(scores)
    keys = ["dataset", "learner", "train_percent", "repeat", "fold", "design", "class_share"]
    assert list(scores.columns[:10]) == [*keys, "n_train", "n_test", "mse"]
    stored = moved.dataset(data.name)
    assert (stored.features, stored.origin, stored.positive) == (data.features, data.origin, data.positive)
    for array in ("values", "labels", "groups", "row_numbers"):
        np.testing.assert_array_equal(getattr(stored, array), getattr(data, array))


def test_changing_the_scores_leaves_the_study_as_it_was(original):
    scores = original.scores()
    scores.loc[0, "mse"] = 7
    assert original.scores().mse[0] < 1


def test_a_reader_catches_up(saved):
    study = open_study(saved)
    study.scores()
    wider = run_study("liver", saved)
    assert study.n_finished == 8
    study.refresh()
    assert study.scores().equals(wider.scores())


def test_a_reader_notices_another_study_in_its_place(saved, out):
    study = open_study(saved)
    run_study("hepatitis", out, learners=study.plan.learners, train_sizes=[20, 60], repeats=2, seed=1)
    out.replace(saved)
    for read in (study.refresh, lambda: study.counts("hepatitis", "C4.4", 20.0)):
        with pytest.raises(PetError, match="replaced by another study"):
            read()


def test_a_copy_is_whole_and_replaces_nothing_unasked(original, out):
    out.write_text("mine")
    with pytest.raises(PetError, match="already exists"):
        original.file.save_copy(out, overwrite=False)
    assert out.read_text() == "mine"
    original.file.save_copy(out, overwrite=True)
    assert open_study(out).fits().equals(original.fits())


@pytest.mark.filterwarnings("ignore:.*keep their fits")  # a learner's revision may have risen since
def test_a_study_in_format_1_opens_whole_and_continues(out):
    study = open_study(shutil.copy(FIXTURES / "format-1.petlab", out))
    recorded = pd.read_csv(FIXTURES / "format-1.csv", engine="pyarrow")  # which reads every digit
    pd.testing.assert_frame_equal(study.scores()[recorded.columns], recorded, check_exact=True)
    assert (study.plan.seed, study.plan.design.test_percent, study.plan.n_fits) == (5, 25.0, len(recorded))
    assert [(len(data), data.groups is None) for data in map(study.dataset, study.plan.datasets)] == [
        (60, True),
        (50, False),
    ]
    for fit in recorded.itertuples():
        assert score_counts(study.counts(*fit[1:4])[fit.repeat - 1])["mse"] == pytest.approx(fit.mse)

    wider = run_study([], out, repeats=3)
    kept = wider.scores().query("learner.str.endswith(' (revision 1)')")
    assert list(kept.mse) == list(recorded.mse)  # on curves of their own, to which nothing was added
    assert (wider.scores().repeat == 3).sum() == len(recorded) // 2


def test_every_fit_of_format_1_can_be_made_again():
    """Where this fails, a split, a seed or a learner has changed, and a continued study would mix unlike fits."""
    study = open_study(FIXTURES / "format-1.petlab")
    for fit in study.scores().itertuples():
        rows = study.refit(*fit[1:5])[1]
        assert score(rows.targets, rows.probabilities)["mse"] == pytest.approx(fit.mse, abs=1e-9), fit.learner
