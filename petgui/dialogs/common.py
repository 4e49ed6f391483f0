"""Messages, questions and file choosers."""

from collections.abc import Callable, Mapping
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from petgui.kit import theme
from petgui.state.preferences import Preferences

STUDIES = "PET Lab studies and models (*.petlab *.petmodel)"
_FORMATS = {
    "Text": "*.csv *.tsv *.txt *.tab *.gz *.bz2 *.xz",
    "Spreadsheets": "*.xlsx *.xlsm *.xls *.ods",
    "SPSS, Stata and SAS": "*.sav *.zsav *.por *.dta *.sas7bdat *.xpt",
    "R, Parquet and Feather": "*.rds *.RData *.rda *.parquet *.feather *.arrow",
    "Weka, C4.5, KEEL and LIBSVM": "*.arff *.names *.data *.dat *.libsvm *.svm",
}
_TABLES = ";;".join(f"{name} ({ends})" for name, ends in ({"Tables": " ".join(_FORMATS.values())} | _FORMATS).items())
Chosen = Callable[[Path], object]


def message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "PET Lab", text, parent=parent)
    sign = ("question-fill", "accent") if icon == QMessageBox.Icon.Question else ("warning-fill", "warn")
    box.setIconPixmap(theme.icon(*sign).pixmap(QSize(28, 28), box.devicePixelRatioF()))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.finished.connect(box.deleteLater)
    return box


def tell(parent: QWidget, problem: str) -> None:
    if problem:
        message_box(parent, QMessageBox.Icon.Warning, problem).open()


def ask(parent: QWidget, question: str, detail: str, answers: Mapping[str, Callable[[], object]]) -> QMessageBox:
    box = message_box(parent, QMessageBox.Icon.Question, f"{question}\n\n{detail}")
    actions = {box.addButton(label, QMessageBox.ButtonRole.AcceptRole): act for label, act in answers.items()}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.finished.connect(lambda: actions.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()
    return box


def _chooser(parent: QWidget, preferences: Preferences, title: str, kinds: str, chosen: Chosen) -> QFileDialog:
    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences.folder = str(path.parent)
        chosen(path)

    dialog = QFileDialog(parent, title, preferences.folder, kinds)
    dialog.accepted.connect(accept)
    dialog.finished.connect(dialog.deleteLater)
    return dialog


def choose_file(parent: QWidget, preferences: Preferences, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _chooser(parent, preferences, title, f"{kinds};;All files (*)", chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)  # they would be wider than the dialog
    dialog.open()


def choose_data(parent: QWidget, preferences: Preferences, chosen: Chosen) -> None:
    choose_file(parent, preferences, "Choose a Table", _TABLES, chosen)


def choose_folder(parent: QWidget, preferences: Preferences, chosen: Chosen) -> None:
    dialog = _chooser(parent, preferences, "Choose a Folder", "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_name(parent: QWidget, preferences: Preferences, stem: str, suffix: str, chosen: Chosen) -> None:
    """The user has agreed to replace the file, if it exists."""

    def with_suffix(path: Path) -> None:  # Qt adds none to a name with a dot in it, such as "C4.4 curves"
        full = path if path.suffix.lower() == f".{suffix}" else path.with_name(f"{path.name}.{suffix}")
        if full != path and full.exists():
            ask(parent, f"{full.name} already exists.", "Replace it?", {"Replace": lambda: chosen(full)})
        else:
            chosen(full)

    dialog = _chooser(parent, preferences, "Save As", f"*.{suffix}", with_suffix)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(f"{sanitize_filename(stem, replacement_text='_', max_len=120)}.{suffix}")
    dialog.open()
