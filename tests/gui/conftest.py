"""A real window, with folders of its own, and a user to work it."""

import shutil
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMessageBox

from petcore import open_study, run_study
from petcore.study.execution.warmup import warm_up
from petgui.background.child import Children
from petgui.shell import error_dialog
from petgui.shell.window import Window
from petgui.state import preferences, recovery

PATIENCE = 150_000  # milliseconds


class User:
    def __init__(self, qtbot, children):
        self.qtbot, self.window, self.clicks = qtbot, Window(children), 0
        self.lab = self.window.lab
        self.setup, self.session, self.top = self.lab.setup, self.lab.session, self.window.top
        self.window.resize(1280, 720)
        self.window.show()
        qtbot.waitExposed(self.window)

    @property
    def page(self):
        return self.window.page

    @property
    def news(self):
        return self.window.news.label.text()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def click(self, button):
        self.wait(lambda: button.isEnabled() and button.isVisible())
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        self.clicks += 1

    def press(self, widget, key):
        self.qtbot.keyClick(widget, getattr(Qt.Key, f"Key_{key}"))

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)

    def pick(self, picker, label):
        self.wait(lambda: picker.findText(label, Qt.MatchFlag.MatchStartsWith) >= 0)
        picker.setCurrentIndex(picker.findText(label, Qt.MatchFlag.MatchStartsWith))
        picker.activated.emit(picker.currentIndex())
        self.clicks += 2

    def learner(self, name):
        (chip,) = [chips.buttons[name] for chips in self.page.learners.groups.values() if name in chips.buttons]
        self.click(chip)

    def dialog(self, kind=QDialog):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.wait(shown)
        return shown()[-1]

    def fill(self, texts):
        """Type into the form that is open, and press OK."""
        form = self.dialog()
        for key, text in texts.items():
            (self.type if isinstance(form.fields[key], QLineEdit) else self.pick)(form.fields[key], text)
        self.click(form.ok)
        return form

    def answer(self, label):
        """Press a button of the message box, and return its text."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.click(next(button for button in box.buttons() if label in button.text()))
        return text

    def choose(self, path):
        """In a file dialog, one opens a file by a click on it and one on Open, and saves by typing and one click."""
        dialog = self.dialog(QFileDialog)
        self.clicks += 2 if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen else 1
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def save(self, button, path):
        self.click(button)
        self.choose(path)
        self.wait(lambda: self.window.news.buttons[0].text() == "Open it" and path.stem in self.news)

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *keys))

    def settle(self):
        self.wait(lambda: self.window.is_settled)

    def run(self):
        self.wait(lambda: self.setup.outlook.action)
        self.click(self.top.button)
        self.settle()

    def go(self, place, tab=""):
        self.window.go(place, tab)
        self.settle()
        assert self.window.place == place
        return self.page

    def open(self, path):
        self.lab.open_file(path)
        self.wait(lambda: self.session.study and self.session.study.path == path)
        self.settle()

    def start_long_run(self):
        self.setup.change(datasets=("liver",), learners=("C4.5P", "RDTF"), repeats=10_000)
        self.setup.start()
        self.wait(lambda: self.top.bar.value() > 0)

    def leave(self):
        self.window.close()
        self.wait(lambda: not self.window.isVisible())
        assert not self.lab.jobs.busy


@pytest.fixture(scope="session")
def children(qapp):
    """All windows share them, since each takes seconds to start."""
    warm_up()
    shared = Children.make()
    yield shared
    shared.close()


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    places = SimpleNamespace(**{f"user_{kind}_path": tmp_path / kind for kind in ("config", "data", "state", "log")})
    for path in vars(places).values():
        path.mkdir()
    for module in (preferences, recovery, error_dialog):
        monkeypatch.setattr(module, "FOLDERS", places)
    return places


@pytest.fixture
def launch(qtbot, children):
    users = []
    yield lambda: users.append(User(qtbot, children)) or users[-1]
    for user in users:
        user.leave()
        user.window.deleteLater()
    qtbot.wait(1)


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
