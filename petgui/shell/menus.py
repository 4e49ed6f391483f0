"""The three menus, and every shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from petcore.version import VERSION
from petgui.kit.controls import Button, text
from petgui.kit.glossary import GLOSSARY
from petgui.kit.layouts import column, row, scrolling
from petgui.kit.theme import THEMES
from petgui.lab import Lab
from petgui.shell.rail import STOPS

_Keys = QKeySequence.StandardKey
_TIPS = {
    "Pages": "Ctrl+0 to Ctrl+4 go home or to a step. Ctrl+R runs, and Ctrl+E exports. Tab moves on, and Enter "
    "or Space presses. A term explains itself when it has the focus.",
    "Charts": "Point at a mark for its value, which stays, and click it to go deeper. Click a panel to enlarge it, "
    "then scroll to zoom and drag to move. By keyboard, 1 to 9 enlarge a panel and Esc goes back, ← and → step "
    "through the marks, ↑ and ↓ pick out a line, and Enter opens a mark.",
    "Tables": "Click a heading to sort. Ctrl+C copies for a spreadsheet.",
    "Columns": "Select several with Shift or Ctrl, and the role or kind that you choose holds for all of them.",
}
_ABOUT = {
    f"PET Lab {VERSION}": "Learning curves and reliability diagrams for probability estimation trees. Free software "
    "under the MIT licence.",
    "Built on": "Qt for Python (LGPL 3), pyqtgraph, numba, NumPy, pandas, SciPy, scikit-learn and matplotlib. The type "
    "is Inter (SIL Open Font License), and the icons are Phosphor's (MIT).",
    "Data": "The bundled data sets come from the UCI Machine Learning Repository (CC BY 4.0). Point at one to see who "
    "made it.",
}


def _read(window: QWidget, title: str, entries: dict[str, str]) -> None:
    dialog = QDialog(window, windowTitle=title)  # type: ignore[call-arg]
    lines = (
        column(text(name, "strong"), text(words, tone="soft", wraps=True), gap=1) for name, words in entries.items()
    )
    page, close = scrolling(column(*lines, ..., gap=12)), row(..., Button("Close", dialog.accept))
    dialog.setLayout(column(text(title, "section"), (page, 1), close, gap=12, margins=(22, 18, 22, 18)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.resize(600, min(200 + 70 * len(entries), 620))
    dialog.open()


class Menus:
    def __init__(self, lab: Lab, export: Callable[[], object], set_theme: Callable[[str], object]) -> None:
        window, session = lab.window, lab.session
        self.study, self.help, self.settings = QMenu(window), QMenu(window), QMenu(window)

        def add(menu: QMenu | None, label: str, keys: _Keys | str, act: Callable[[], object]) -> QAction:
            action = QAction(label, window, shortcut=QKeySequence(keys))
            action.triggered.connect(lambda: act())
            for place in filter(None, (window, menu)):  # the window's own, so that the shortcut works
                place.addAction(action)
            return action

        add(self.study, "New study", _Keys.New, session.new)
        add(self.study, "Open your table…", "Ctrl+I", lab.choose_table)
        add(self.study, "Open a study or model…", _Keys.Open, lab.choose_study)
        self.study.addSeparator()
        of_a_study = [
            add(self.study, "Save as…", _Keys.Save, lab.save_as),
            add(self.study, "Export…", "Ctrl+E", export),
            add(self.study, "Write the report…", "Ctrl+Shift+R", lab.write_report),
        ]
        labels = add(self.study, "Edit the labels…", "", lab.edit_labels)
        discard = add(self.study, "Discard this study…", "", lab.discard)
        self.study.addSeparator()
        add(self.study, "Run", "Ctrl+R", lab.setup.start)
        stop = add(self.study, "Stop", "Ctrl+.", session.stop)
        add(self.study, "Quit", "Ctrl+Q", window.close)
        add(None, "Undo", _Keys.Undo, lab.table.undo)
        for number, name in enumerate(STOPS):
            add(None, name, f"Ctrl+{number}", partial(lab.go, "Step 1" if name == "Data" else name))
        themes = QActionGroup(window)
        for theme in THEMES:
            action = themes.addAction(add(self.settings, f"{theme.title()} theme", "", partial(set_theme, theme)))
            action.setCheckable(True)
            action.setChecked(theme == lab.preferences.theme)
        for label, keys, entries in (
            ("Glossary", "", GLOSSARY),
            ("Mouse and keyboard", "F1", _TIPS),
            ("About PET Lab", "", _ABOUT),
        ):
            add(self.help, label, keys, partial(_read, window, label, entries))
        add(self.help, "Take the lesson", "", partial(lab.run_preset, "lesson"))

        def enable() -> None:
            for action in of_a_study:
                action.setEnabled(session.study is not None)
            labels.setEnabled(lab.session.can_be_relabelled)
            discard.setEnabled(session.unsaved)
            stop.setEnabled(session.running)

        lab.results.changed.connect(enable)
        enable()
