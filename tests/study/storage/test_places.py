"""Studies in the places where people keep them: the home folder, network drives and cloud folders."""

import errno
import os
import random
from pathlib import Path

import pytest

from petcore import PetError, open_study, run_study
from petcore.cli import main
from petcore.study.storage import connection

SMALL = {"learners": "C4.4", "train_sizes": [50]}


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path))
    run_study("liver", "~/s.petlab", repeats=1, **SMALL)
    assert main(["run", "--out", "~/s.petlab", "--repeats", "2"]) == 0
    assert open_study("~/s.petlab").n_finished == open_study(tmp_path / "s.petlab").n_finished == 2
    assert not list(tmp_path.glob(".s.*")), "the lock file is gone"


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_without_locks_a_study_opens_but_is_not_run(saved, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    fcntl, scores = pytest.importorskip("fcntl"), open_study(saved).scores()
    monkeypatch.setattr(connection, "_locking_drives", {})
    monkeypatch.setattr(fcntl, "lockf", refuse)
    monkeypatch.setattr(fcntl, "flock", refuse)
    assert open_study(saved).scores().equals(scores)
    with pytest.raises(PetError, match="has no file locks"):
        run_study("liver", saved.with_name("new.petlab"))
    assert list(saved.parent.iterdir()) == [saved]


def test_a_copy_made_in_mid_commit_is_refused_or_holds_only_true_fits(out, tmp_path):
    def pages():
        content = out.read_bytes()
        return [content[start : start + 4096] for start in range(0, len(content), 4096)]

    run_study("liver", out, repeats=30, **SMALL)
    before = pages()
    true = run_study([], out, repeats=90).scores()
    after, coin, refused = pages(), random.Random(0), 0
    for number in range(40):
        torn = [old if coin.random() < 0.2 else new for old, new in zip(before, after, strict=False)]
        copy = tmp_path / f"{number}.petlab"
        copy.write_bytes(b"".join(torn + after[len(before) : coin.choice([len(before), None, None])]))
        try:
            scores = open_study(copy).scores()
        except PetError as error:
            refused += 1
            assert "cloud folder" in str(error)
        else:
            assert len(scores.merge(true)) == len(scores) >= 30
    assert refused


def test_a_commit_waits_for_the_disk_itself_on_macos(saved):
    with connection.changing(saved) as database:
        assert database.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_folder_that_only_seems_writable_is_refused_before_the_work(out, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "touch", refuse)
    assert os.access(out.parent, os.W_OK), "as it always is on Windows"
    with pytest.raises(PetError, match="its folder is read-only"):
        run_study("liver", out)
