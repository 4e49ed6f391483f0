"""Studies of every format open whole, and are upgraded only to be continued."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from petcore import PetError, analyse, open_study, run_study
from petcore.report.exhibit import Selection
from petcore.report.saved_selection import save_selection, saved_selection
from petcore.study.storage import format2, migrate

FIXTURES = Path(__file__).parents[1] / "fixtures"


def version(path):
    with closing(sqlite3.connect(path)) as study:
        return study.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def old(out):
    return shutil.copy(FIXTURES / "format-1.petlab", out)


def test_viewing_format_1_leaves_it_as_it_is(old):
    study = open_study(old)
    analyse(study, "validation", dataset=study.plan.datasets[0])
    save_selection(study, Selection(threshold=0.2))
    assert old.read_bytes() == (FIXTURES / "format-1.petlab").read_bytes()


def test_an_upgrade_keeps_everything(old):
    migrate.upgrade(old)
    before, after = open_study(FIXTURES / "format-1.petlab"), open_study(old)
    assert (version(old), after.plan, after.fingerprints) == (2, before.plan, before.fingerprints)
    assert after.fits().equals(before.fits())
    cell = (before.plan.datasets[0], before.plan.learners[0])
    assert after.predictions(*cell).equals(before.predictions(*cell))


def test_an_upgrade_that_is_cut_off_leaves_the_old_file(old, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(format2, "seal", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_study([], old, repeats=3)
    assert old.read_bytes() == (FIXTURES / "format-1.petlab").read_bytes()
    assert list(old.parent.iterdir()) == [old]


def test_a_refused_request_upgrades_nothing(old):
    with pytest.raises(PetError, match="seed"):
        run_study([], old, seed=1)
    assert version(old) == 1


@pytest.mark.filterwarnings("ignore:.*keep their fits")  # a learner's revision may have risen since
def test_a_study_in_format_2_opens_whole_and_continues(out):
    study, recorded = open_study(shutil.copy(FIXTURES / "format-2.petlab", out)), pd.read_csv(FIXTURES / "format-2.csv")
    pd.testing.assert_frame_equal(study.scores()[recorded.columns], recorded, rtol=1e-12)
    assert (version(out), study.plan.design.tested_on) == (2, "each hospital in turn")
    assert saved_selection(study) == Selection(learner="C4.4", train_percent=50.0, threshold=0.2)
    for learner, fits in recorded.query("train_percent == 100").groupby("learner"):
        rows = study.predictions("clinic", learner)
        errors = ((rows["probability"] - rows["label"]) ** 2).groupby([rows["repeat"], rows["fold"]]).mean()
        assert list(errors) == pytest.approx(list(fits["mse"]))
    assert "sex: F" in set(analyse(study, "subgroups")["subgroup"])
    assert set(recorded["mse"].round(9)) < set(run_study([], out, repeats=3).scores()["mse"].round(9))
