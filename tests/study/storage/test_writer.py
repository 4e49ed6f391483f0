"""What was saved stays whole, whatever happens to the disk or the program."""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from petcore import PetError, open_study, run_study
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import on_threads, run
from tests.study.writing import writer_for


@contextmanager
def files_limited_to(n_bytes):
    resource = pytest.importorskip("resource", reason="this system cannot limit the size of files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def crash_in_a_commit(source, path):
    """Leave at `path` what a program would, if it died with half of a change written."""
    with closing(sqlite3.connect(source)) as connection:
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE fits SET mse = 0")
        connection.execute("UPDATE counts SET packed = zeroblob(50000)")
        shutil.copy(source, path)
        shutil.copy(f"{source}-journal", f"{path}-journal")


def test_a_full_disk_keeps_what_was_saved(original, saved, out):
    with files_limited_to(saved.stat().st_size + 4096), pytest.raises(PetError, match=r"disk is full.*saved is whole"):
        run_study([], saved, repeats=100)
    assert set(original.scores().mse) <= set(open_study(saved).scores().mse)
    unbroken = run_study("hepatitis", out, learners=original.plan.learners, train_sizes=[20, 60], repeats=100)
    assert run_study([], saved).scores().equals(unbroken.scores())


def test_a_full_disk_leaves_no_half_made_file(original, out):
    for write in (lambda: run_study("liver", out), lambda: original.file.save_copy(out, overwrite=False)):
        with files_limited_to(20_000), pytest.raises(PetError, match=r"new.petlab cannot be written: the disk is full"):
            write()
        assert not list(out.parent.iterdir())


def test_a_commit_cut_short_is_undone(original, saved, out):
    crash_in_a_commit(saved, out)
    assert out.read_bytes() != saved.read_bytes()
    assert open_study(out).scores().equals(original.scores())


def test_the_journal_of_a_deleted_study_does_not_spoil_a_new_one(saved, out):
    crash_in_a_commit(saved, out)
    out.unlink()
    assert run_study("liver", out, learners="C4.4", repeats=1).n_finished == 5


def test_a_second_writer_is_refused_while_readers_go_on(saved):
    with writer_for(saved):
        with pytest.raises(PetError, match="being written by another run"):
            run_study([], saved, repeats=3)
        assert open_study(saved).plan.repeats == 2
    assert run_study([], saved, repeats=3).n_finished == 12


@pytest.mark.skipif(os.name == "nt", reason="Windows does not move a folder that holds an open lock")
def test_a_folder_that_vanishes_in_a_run_is_reported(original, saved, tmp_path):
    (tmp_path / "here").mkdir()
    with writer_for(saved.rename(tmp_path / "here" / "s.petlab"), repeats=3) as writer:
        reports = run(writer, on_threads(1), new_cancel_flag())
        next(reports)
        (tmp_path / "here").rename(tmp_path / "there")
        with pytest.raises(PetError, match="no longer there"):
            list(reports)
    assert not (tmp_path / "here").exists()
    assert open_study(tmp_path / "there" / "s.petlab").scores().equals(original.scores())


def test_fits_never_land_in_another_study(saved, out):
    before = saved.read_bytes()
    with writer_for(out, "liver", repeats=1) as writer:
        reports = run(writer, on_threads(1), new_cancel_flag())
        next(reports)
        saved.replace(out)
        with pytest.raises(PetError, match="replaced by another study"):
            list(reports)
    assert out.read_bytes() == before


@pytest.mark.parametrize("name", ["a" * 300, "a" * 249, "missing/s.petlab", "."])
def test_a_name_that_cannot_be_used_is_refused(tmp_path, name):
    with pytest.raises(PetError, match=r"cannot be written|is a folder"):
        run_study("liver", Path(tmp_path, name))
    assert not list(tmp_path.iterdir())
