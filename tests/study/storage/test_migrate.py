"""Studies of every format open whole, and are upgraded only to be continued."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from petcore import PetError, analyse, open_study, run_study
from petcore.cli import main
from petcore.evaluation.registry import score_counts
from petcore.report.exhibit import Selection
from petcore.report.saved_selection import save_selection, saved_selection
from petcore.study.storage import format3, migrate

FIXTURES = Path(__file__).parents[1] / "fixtures"
DESIGNS = FIXTURES / "format-2-designs"
# What release 2.0.0 was given for each of those studies, beside clinic.csv.
ASKED = {
    "test": ["--group=patient", f"--test={DESIGNS / 'later.csv'}", "--scores=p_old", "--subgroups=hospital"],
    "test-groups": ["--ignore=patient"],  # and, from Python, a test table that has groups
    "time": ["--ignore=patient", "--split-by-time=admitted", "--scores=p_old"],
    "site": ["--ignore=patient", "--split-by-site=hospital", "--subgroups=sex"],
    "folds": ["--group=patient", "--folds=2", "--scores=p_old"],
    "random": ["--group=patient", "--test-size=25", "--scores=p_old", "--subgroups=sex"],
}


def run_on_clinic(out, *flags):
    assert main(["run", str(DESIGNS / "clinic.csv"), "--target=died", *flags, f"--out={out}"]) == 0
    return open_study(out)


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
    assert (version(old), after.plan, after.file.fingerprints) == (3, before.plan, before.file.fingerprints)
    assert after.fits().equals(before.fits())
    cell = (before.plan.datasets[0], before.plan.learners[0])
    assert after.predictions(*cell).equals(before.predictions(*cell))


def test_an_upgrade_that_is_cut_off_leaves_the_old_file(old, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(format3, "seal", interrupt)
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


def recorded_by_2_0(file_name, study):
    rows = pd.read_csv(DESIGNS / file_name, engine="pyarrow").query("study == @study")  # which reads every digit
    return rows.drop(columns="study").reset_index(drop=True)


def assert_scores(study, recorded):
    pd.testing.assert_frame_equal(study.scores()[recorded.columns], recorded, check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("names_its_files", [False, True])
@pytest.mark.parametrize("name", ASKED)
def test_every_design_of_format_2_continues_as_release_2_0_continued_it(out, name, names_its_files):
    study, recorded = open_study(shutil.copy(DESIGNS / f"{name}.petlab", out)), recorded_by_2_0("continued.csv", name)
    assert_scores(study, recorded.query("train_percent == 60 and repeat == 1").reset_index(drop=True))
    assert len(analyse(study, "validation")) == len(study.learners)
    assert out.read_bytes() == (DESIGNS / f"{name}.petlab").read_bytes()

    if names_its_files:
        assert_scores(run_on_clinic(out, *ASKED[name], "--train-sizes=40", "--repeats=2"), recorded)
    else:
        assert_scores(run_study([], out, train_sizes=[40], repeats=2), recorded)
    study.refresh()
    assert (version(out), study.n_finished) == (3, len(recorded))


@pytest.mark.parametrize("name", ["test", "time"])
def test_the_test_rows_of_format_2_keep_their_numbers_and_probabilities(name):
    recorded = recorded_by_2_0("predictions.csv", name)
    rows = open_study(DESIGNS / f"{name}.petlab").predictions("clinic", "C4.4")
    pd.testing.assert_frame_equal(rows[recorded.columns], recorded)


def test_a_test_table_of_format_2_becomes_a_table_of_its_own():
    study = open_study(DESIGNS / "test.petlab")
    own, tested = study.dataset("clinic"), study.tested("clinic")
    assert (len(own), own.origin.n_read, len(tested), tested.origin.n_read) == (118, (120,), 58, (60,))
    assert (tested.name, len(set(tested.groups))) == ("later.csv", 25)
    assert "Abroad" in tested.with_role("subgroup")["hospital"].feature.categories


def test_scores_that_format_2_judged_without_training_open():
    assert_scores(open_study(DESIGNS / "scores.petlab"), recorded_by_2_0("continued.csv", "scores"))


def test_a_design_added_to_format_2_learns_from_the_column_that_the_old_one_split_by(out, tmp_path):
    flags = ["--ignore=patient", "--folds=2", "--train-sizes=100", "--repeats=1"]
    both = run_on_clinic(shutil.copy(DESIGNS / "site.petlab", out), *flags)
    as_in_2_0 = ["--no-group", "--use=p_old", f"--learners={','.join(both.plan.learners)}"]
    alone = run_on_clinic(tmp_path / "alone.petlab", *flags, *as_in_2_0)
    assert both.scores().query("design == '2 folds'").equals(alone.scores())


def test_a_study_in_format_3_opens_whole_and_every_fit_can_be_made_again():
    study, recorded = open_study(FIXTURES / "format-3.petlab"), pd.read_csv(FIXTURES / "format-3.csv")
    assert_scores(study, recorded)
    assert study.designs == ("2 folds", "site: hospital", "test: later.csv")
    for fit in recorded.query("learner != 'p_old'").itertuples():
        view = study.under(fit.design, fit.class_share if fit.class_share > 0 else None)
        counts = view.refit(fit.dataset, fit.learner, fit.train_percent, fit.repeat, fit.fold)[1].counts()
        assert score_counts(counts)["mse"] == pytest.approx(fit.mse, abs=1e-9)
