"""A real window, with folders of its own, and a user to work it."""

import multiprocessing
import shutil
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from petcore import open_study, run_study
from petcore.study.execution.warmup import warm_up
from petgui.shell import error_dialog
from petgui.shell.window import Window
from petgui.state import preferences, recovery

PATIENCE = 60_000  # milliseconds


class User:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, Window()
        self.setup, self.session, self.views = self.window.setup, self.window.session, self.window.views
        self.page = self.views.page
        self.window.resize(1280, 720)
        self.window.show()
        qtbot.waitExposed(self.window)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def click(self, button):
        self.wait(lambda: button.isEnabled() and button.isVisible())
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def run(self):
        self.window.go_to_step("Data")
        self.click(self.setup.run)

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def pick(self, box, label):
        index = box.findText(label, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)
        box.textActivated.emit(box.currentText())

    def tick(self, checklist, *names):
        self.window.go_to_step("Data")
        for name in names:
            (item,) = [item for item in checklist.rows() if item.text(0) == name]
            self.setup.lists.setCurrentWidget(checklist.parentWidget())
            checklist.scrollToItem(item)
            with self.qtbot.waitSignal(checklist.changed):
                at = checklist.visualItemRect(item).center()
                self.qtbot.mouseClick(checklist.viewport(), Qt.MouseButton.LeftButton, pos=at)

    def tick_column(self, ticks, name):
        self.wait(lambda: ticks.findItems(name, Qt.MatchFlag.MatchExactly))
        ticks.setCurrentItem(ticks.findItems(name, Qt.MatchFlag.MatchExactly)[0])
        self.qtbot.keyClick(ticks, Qt.Key.Key_Space)

    def dialog(self, kind):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.wait(shown)
        return shown()[-1]

    def answer(self, label):
        """Press a button of the message box, and return its text."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.click(next(button for button in box.buttons() if label in button.text()))
        return text

    def choose(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def settle(self):
        self.wait(lambda: not self.session.running and not self.window.jobs.busy and self.views.settled)

    def open(self, path, topic="summary"):
        self.window.open_file(path)
        self.wait(lambda: self.session.study and self.session.study.path == path)
        self.look_at(topic)

    def look_at(self, topic):
        self.views.go_to(topic)
        self.settle()
        assert self.views.shown.topic == topic

    def start_long_run(self, path=None):
        self.tick(self.setup.datasets, "liver")
        self.setup.training.repeats.setValue(1000)
        self.session.run(self.setup.draft(), path)
        self.wait(lambda: self.window.status.bar.value() > 0)

    def leave(self):
        self.window.close()
        self.wait(lambda: not self.window.isVisible())
        assert not self.window.jobs.busy


@pytest.fixture(scope="session", autouse=True)
def compiled():
    warm_up()


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    places = SimpleNamespace(**{f"user_{kind}_path": tmp_path / kind for kind in ("config", "data", "state", "log")})
    for path in vars(places).values():
        path.mkdir()
    for module in (preferences, recovery, error_dialog):
        monkeypatch.setattr(module, "FOLDERS", places)
    return places


@pytest.fixture
def launch(qtbot):
    """Opens windows. At the end they are closed, and may leave no process behind."""
    users, before = [], set(multiprocessing.active_children())
    yield lambda: users.append(User(qtbot)) or users[-1]
    for user in users:
        user.leave()
        user.window.deleteLater()
    qtbot.wait(1)
    assert set(multiprocessing.active_children()) <= before


@pytest.fixture
def user(launch):
    return launch()


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("studies") / "finished.petlab"
    learners = ["C4.5P", "C4.4", "CFT.LC.UP", "RDTF"]
    return run_study(["liver", "house-votes"], path, learners=learners, train_sizes=[20, 40, 80], repeats=4)


@pytest.fixture
def finished(original, tmp_path_factory):
    """A copy for each test, since the window saves the user's choices in it."""
    return open_study(shutil.copy(original.path, tmp_path_factory.mktemp("studies") / "finished.petlab"))
