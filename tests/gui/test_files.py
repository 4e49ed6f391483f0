"""Saving, opening, and getting over trouble."""

import json
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from petcore import open_study
from petgui.shell.error_dialog import ErrorDialog
from tests.benchmarks.common import PETGUI
from tests.benchmarks.kills import running, wait_until


def test_save_as_moves_a_running_study_which_goes_on(user, tmp_path):
    user.start_long_run()
    unsaved, path = user.session.study.path, tmp_path / "C4.4 study.petlab"
    assert user.top.where.text() == "Kept among the recent studies"
    user.lab.save_as()
    user.choose(tmp_path / "C4.4 study")
    user.wait(lambda: user.session.study.path == path and user.session.running)
    n_copied = open_study(path).n_finished
    user.wait(lambda: open_study(path).n_finished > n_copied)
    assert (user.window.windowTitle(), unsaved.exists()) == ("C4.4 study – PET Lab", False)


def test_a_new_run_that_has_not_begun_is_not_sent_into_the_saved_copy(user, finished, tmp_path):
    user.open(finished.path)
    user.lab.kernels.ready.clear()  # as while it compiles
    user.setup.change(seed=7)
    user.setup.start()
    user.session.save_as(tmp_path / "copy.petlab")
    user.wait((tmp_path / "copy.petlab").exists)
    user.lab.kernels.ready.set()
    user.wait(lambda: user.session.study.plan.seed == 7)
    assert open_study(tmp_path / "copy.petlab").scores().equals(finished.scores())


def test_closing_during_a_run_loses_nothing_and_home_lists_it(launch):
    user = launch()
    user.start_long_run()
    path, reported = user.session.study.path, user.top.bar.value()
    user.leave()
    assert open_study(path).n_finished >= reported

    again = launch()
    again.settle()
    ((name, _, best, status, _),) = again.page.recent.board.rows
    assert (name.text, best.note, status.badge.text, again.news) == (path.stem, "so far", "Unfinished", "")


def test_a_study_is_discarded_only_after_asking(user):
    user.start_long_run()
    path = user.session.study.path
    user.lab.discard()
    user.answer("Cancel")
    assert path.exists()
    user.lab.discard()
    user.answer("Discard")
    user.wait(lambda: user.session.study is None)
    assert not path.exists()


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # Qt 6.11 has only the form that 6.12 deprecates
def test_a_dropped_study_opens_and_a_bad_file_leaves_it_open(user, finished, save):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(finished.path)])
    for kind in (QDragEnterEvent, QDropEvent):
        how = Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(user.window, kind(QPoint(600, 300), *how))
    user.wait(lambda: user.window.place == "Compare")
    user.lab.open_file(save("<b>words", "<b>.petlab" if os.name == "posix" else "b.petlab"))
    assert user.dialog(QMessageBox).textFormat() == Qt.TextFormat.PlainText
    assert "is not a PET Lab study" in user.answer("OK")
    assert user.session.study.path == finished.path


@pytest.mark.skipif(sys.platform != "linux", reason="moves the program's folders as only Linux allows")
def test_a_killed_window_offers_its_unsaved_study_again(launch, folders, tmp_path, monkeypatch):
    for kind in ("config", "data", "state"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(tmp_path / kind))
        setattr(folders, f"user_{kind}_path", tmp_path / kind / "petlab")

    def studies():
        return [open_study(path) for path in tmp_path.glob("data/petlab/unsaved/*.petlab")]

    with running([*PETGUI, "--preset", "paper"], tmp_path / "window.log") as process:
        wait_until(process, lambda: any(study.n_finished for study in studies()))
        (seen,) = studies()
    user = launch()
    assert "ended unexpectedly" in user.news
    user.click(user.window.news.buttons[0])
    user.wait(lambda: user.session.study)
    assert user.session.study.n_finished >= seen.n_finished
    assert user.setup.outlook.action == "Continue"


@pytest.mark.parametrize("stored", ["{", "[]", json.dumps({"recent": [1]})])
def test_damaged_settings_give_way_to_the_defaults(launch, folders, stored):
    (folders.user_config_path / "settings.json").write_text(stored)
    assert "settings file could not be read" in launch().news


def test_an_unexpected_error_is_logged_and_can_be_copied(user, folders):
    ErrorDialog(user.window).report(KeyError, KeyError("odd one"), None)
    user.answer("Copy Details")
    assert "KeyError: 'odd one'" in QApplication.clipboard().text()
    assert "KeyError: 'odd one'" in (folders.user_log_path / "petlab.log").read_text()


def test_a_missing_file_exits_with_one_message(tmp_path):
    ended = subprocess.run([sys.executable, *PETGUI, "absent.csv"], capture_output=True, text=True, cwd=tmp_path)
    assert (ended.returncode, ended.stderr) == (2, "petgui: there is no file absent.csv.\n")
