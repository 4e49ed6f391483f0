"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from petcore.study.presets import PRESETS
from petcore.version import VERSION
from petgui.common.theme import THEMES
from petgui.common.widgets import plain_caption
from petgui.dialogs.common import message_box
from petgui.dialogs.export import EVERYTHING
from petgui.shell.steps import ASIDES, STEPS
from petgui.shell.welcome import labelled
from petgui.state.recovery import recent_studies

if TYPE_CHECKING:
    from petgui.shell.window import Window

_Keys = QKeySequence.StandardKey
_TIPS = """Steps
Ctrl+1 to Ctrl+4 go to a step, and Ctrl+R runs. Tab moves on, and ← and → change the view.

Charts
Point at a mark for its numbers, and click it to go deeper. Click a panel to enlarge it.
By keyboard: Tab to the chart; 1 to 9 enlarge a panel and Esc goes back; ← and → step through the marks, and Enter \
opens one.

Legend
Point at a learner to highlight it, and untick it to hide it. Right-click to show it alone.
By keyboard: ↑ and ↓ highlight, and Space hides.

Tables
Click a heading to sort, or point at it to see what it means. Ctrl+C copies for a spreadsheet."""
_ABOUT = f"""PET Lab {VERSION}

Learning curves and reliability diagrams for probability estimation trees. Free software under the MIT licence.

Built on Qt for Python (LGPL 3), pyqtgraph, numba, NumPy, pandas, SciPy, scikit-learn and matplotlib. The bundled \
data sets come from the UCI Machine Learning Repository (CC BY 4.0); point at one to see who made it."""


def _add(menu: QMenu, text: str, keys: _Keys | str, act: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


def add_menus(window: "Window") -> None:
    session, views = window.session, window.views
    file, study, view, help_menu = map(window.menuBar().addMenu, ("&File", "&Study", "&View", "&Help"))
    _add(file, "&New Study", _Keys.New, session.new)
    _add(file, "Open My &Data…", "Ctrl+I", window.choose_data)
    _add(file, "&Check My Predictions…", "", partial(window.choose_data, trains=False))
    _add(file, "&Open Study or Model…", _Keys.Open, window.choose_study)
    recent = file.addMenu("Open &Recent")
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    file.addSeparator()
    save = _add(file, "Save &As…", _Keys.Save, window.save_as)
    discard = _add(file, "Discard Unsaved Study…", "", window.discard)
    file.addSeparator()
    exports = [
        _add(file, "Save a Re&port…", "Ctrl+Shift+R", partial(window.export, "docx")),
        _add(file, "&Export This View…", "Ctrl+E", window.export),
        _add(file, "Export E&verything…", "Ctrl+Shift+E", partial(window.export, EVERYTHING)),
    ]
    file.addSeparator()
    _add(file, "&Quit", "Ctrl+Q", window.close)

    _add(study, "&Run", "Ctrl+R", window.setup.start)
    stop = _add(study, "&Stop", "Ctrl+.", session.stop)
    presets = study.addMenu("Run a &Preset")
    presets.setToolTipsVisible(True)
    for name, preset in PRESETS.items():
        if preset.plan.datasets:
            _add(presets, preset.label, "", partial(window.run_preset, name)).setToolTip(preset.description)
    study.addSeparator()
    score = _add(study, "Score &New Rows…", "Ctrl+P", window.score_rows)

    steps = {
        step: _add(view, step, f"Ctrl+{number}", partial(window.go_to_step, step))
        for number, step in enumerate(STEPS | ASIDES, 1)
    }
    view.addSeparator()
    numbers = _add(view, "&Numbers or Chart", "Ctrl+T", views.numbers.click)
    themes, group = view.addMenu("&Theme"), QActionGroup(window)
    for theme in THEMES:
        action = group.addAction(_add(themes, f"&{theme.title()}", "", partial(window.set_theme, theme)))
        action.setCheckable(True)
        action.setChecked(theme == window.preferences.theme)

    _add(help_menu, "Take the &Lesson", "", partial(window.run_preset, "lesson"))
    for label, keys, text in (("&Mouse and Keyboard", "F1", _TIPS), ("&About PET Lab", "", _ABOUT)):
        _add(help_menu, label, keys, lambda text=text: message_box(window, QMessageBox.Icon.NoIcon, text).open())  # type: ignore[misc]

    def enable() -> None:
        for step, action in steps.items():
            action.setEnabled(window.steps.allows(step))
        for action in (save, numbers):
            action.setEnabled(session.study is not None)
        for action in exports:
            action.setEnabled(views.shown is not None)
        score.setEnabled(window.steps.allows("Use"))
        discard.setEnabled(session.unsaved)
        stop.setEnabled(session.running)

    for signal in (session.replaced, session.updated, session.running_changed, views.displayed, window.use.changed):
        signal.connect(enable)
    enable()


def _list_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for path, label in labelled(recent_studies(window.preferences)).items():
        _add(menu, plain_caption(label), "", partial(window.open_file, path))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)
