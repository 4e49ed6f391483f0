"""Exporting the view on the screen, with a preview, or the report, or the whole study."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QListWidget,
    QPlainTextEdit,
    QProgressBar,
    QSpinBox,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from petcore.report.exhibit import Selection
from petgui.background import calls
from petgui.background.child import Child
from petgui.background.messages import StudyHandle, ViewData
from petgui.common.widgets import plain_label
from petgui.dialogs.common import choose_folder, choose_name, tell
from petgui.state.preferences import Preferences

_FIGURES = {"pdf": "Figure as PDF", "svg": "Figure as SVG", "png": "Figure as PNG"}
_TABLES = {"csv": "Numbers as CSV", "tex": "Table as LaTeX"}
_WIDTHS = {"two-column": "Two columns (7 in)", "one-column": "One column (3.4 in)"}
EVERYTHING = ""  # in the place of a file's ending
_WHOLE = {"docx": "Report as Word", "html": "Report as HTML", EVERYTHING: "Everything, in a new folder"}
_CHOSEN = "The model, training size and threshold are those that you have chosen in the window."
_REPORT = (
    "One file, fit to submit: the answer, the rows' characteristics and their flow, the methods, the reviewer's "
    "table, the four figures, subgroups, the model, and what is left for the authors to write.\n\n" + _CHOSEN
)
_FOLDER = (
    "Makes a new folder in the place that you choose, with:\n\n"
    "the report, as Word and as HTML\n"
    "all the numbers, as CSV\n"
    "every figure, as PDF, SVG and PNG\n"
    "every table, as CSV and LaTeX\n\n" + _CHOSEN
)
_PREVIEW_DPI = 130


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def paintEvent(self, _: QPaintEvent) -> None:
        size = self.image.size().scaled(self.size().boundedTo(self.image.size()), Qt.AspectRatioMode.KeepAspectRatio)
        scaled = self.image.scaled(size * self.devicePixelRatioF(), mode=Qt.TransformationMode.SmoothTransformation)
        scaled.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            painter.drawImage((self.width() - size.width()) // 2, (self.height() - size.height()) // 2, scaled)


class ExportDialog(QDialog):
    exported = Signal(str, Path)  # what was written, and what to open to see it

    def __init__(
        self,
        parent: QWidget,
        preferences: Preferences,
        viewer: Child,
        handle: StudyHandle,
        shown: ViewData,
        chosen: Selection,
    ) -> None:
        """`chosen` holds what the user has set in any view."""
        super().__init__(parent, windowTitle="Export")  # type: ignore[call-arg]
        self._preferences, self._viewer, self._handle, self._shown = preferences, viewer, handle, shown
        self._chosen = chosen
        self._writer = Child(self)  # of its own, so that Cancel can end it
        self._open = True
        kinds = (_FIGURES if shown.chart else {}) | (_TABLES if shown.table else {})
        kinds |= {"txt": "Plain text"} if shown.has_text else {}
        self._suffixes = [*kinds, *_WHOLE]
        self.kinds, self.widths = QListWidget(spacing=2, accessibleName="What to export"), QComboBox()  # type: ignore[call-arg]
        self.kinds.addItems([*kinds.values(), *_WHOLE.values()])
        self.kinds.setCurrentRow(0)
        self.widths.addItems(list(_WIDTHS.values()))
        self.dpi = QSpinBox(minimum=50, maximum=1200, value=300, singleStep=50, suffix=" dpi")
        self.datasets = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.datasets.addItem("The whole study")
        for option in shown.options["dataset"]:
            if option.value is not None:
                self.datasets.addItem(option.label, option.value)
        self.datasets.setCurrentIndex(max(self.datasets.findData(chosen.dataset), 0))
        self.picture, self.note, self.text = (
            _Picture(),
            plain_label(muted=True),
            QPlainTextEdit(readOnly=True),
        )
        self.note.setMargin(40)
        self.text.setAccessibleName("Preview")
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview, self._progress = QStackedWidget(), QProgressBar(maximum=0, visible=False)  # type: ignore[call-arg]
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, rejected=self.reject, accepted=self._choose)  # type: ignore[call-overload]
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save.setProperty("primary", True)
        self.save.setDefault(True)
        self._lay_out(buttons)
        self.kinds.currentRowChanged.connect(self._ask_for_preview)
        self.widths.currentIndexChanged.connect(self._ask_for_preview)
        self._ask_for_preview()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        for page in (self.note, self.picture, self.text):
            self.preview.addWidget(page)
        self._side = QWidget(maximumWidth=250)
        self._form = QFormLayout(self._side)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.kinds)
        self._form.addRow("Width", self.widths)
        self._form.addRow("PNG", self.dpi)
        self._form.addRow("Data", self.datasets)
        middle, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        middle.addWidget(self._side)
        middle.addWidget(self.preview, 1)
        bottom.addWidget(self._progress, 1)
        bottom.addWidget(buttons)
        column.addLayout(middle)
        column.addLayout(bottom)
        self.resize(940, 590)

    def choose(self, suffix: str) -> None:
        self.kinds.setCurrentRow(self._suffixes.index(suffix))

    def done(self, result: int) -> None:
        self._open = False
        self._writer.close()
        super().done(result)
        self.deleteLater()

    @property
    def _suffix(self) -> str:
        return self._suffixes[self.kinds.currentRow()]

    @property
    def _width(self) -> str:
        return list(_WIDTHS)[self.widths.currentIndex()]

    def _order(self) -> tuple:
        return self._handle, self._shown.topic, self._shown.selection, self._suffix, self._width

    def _ask_for_preview(self) -> None:
        self._form.setRowVisible(self.widths, self._suffix in (*_FIGURES, EVERYTHING))
        self._form.setRowVisible(self.dpi, self._suffix in ("png", EVERYTHING))
        self._form.setRowVisible(self.datasets, self._suffix in _WHOLE and self.datasets.count() > 2)
        if self._suffix in _WHOLE:
            self._say(_FOLDER if self._suffix == EVERYTHING else _REPORT)
            self._writer.call(calls.GET_READY_TO_EXPORT, done=lambda _: None, failed=lambda _: None)
        else:
            self._say("Drawing the preview…")
            order = self._order()

            def show(content: bytes | str) -> None:
                if self._open and order == self._order():
                    self._show_preview(content)

            self._viewer.call(calls.PREVIEW, *order, _PREVIEW_DPI, done=show, failed=show)

    def _say(self, note: str) -> None:
        self.note.setText(note)
        self.preview.setCurrentWidget(self.note)

    def _show_preview(self, content: bytes | str) -> None:
        if isinstance(content, str):
            self.text.setPlainText(content)
        else:
            self.picture.image = QImage.fromData(content)
        self.preview.setCurrentWidget(self.text if isinstance(content, str) else self.picture)

    def _choose(self) -> None:
        if self._suffix == EVERYTHING:
            choose_folder(self, self._preferences, self._save_all)
            return
        if self._suffix in _WHOLE:
            about = self.datasets.itemData(1) if self.datasets.count() == 2 else self.datasets.currentData()
            choose_name(self, self._preferences, f"{about or 'overall'} report", self._suffix, self._save_report)
            return
        dataset = self._shown.selection.dataset if "dataset" in self._shown.controls else None
        about = self.datasets.itemData(1) if self.datasets.count() == 2 else dataset or "overall"
        choose_name(self, self._preferences, f"{about} {self._shown.topic}", self._suffix, self._save_file)

    def _save_file(self, path: Path) -> None:
        self._set_busy(True)
        self._viewer.call(
            calls.SAVE,
            *(*self._order(), self.dpi.value(), path),
            done=lambda _: self._succeed(f"Saved {path}", path),
            failed=self._fail,
        )

    def _save_report(self, path: Path) -> None:
        self._set_busy(True)
        selection = replace(self._chosen, dataset=self.datasets.currentData())
        done = partial(self._succeed, f"Saved {path}", path)
        self._writer.call(calls.SAVE_REPORT, self._handle, selection, path, done=lambda _: done(), failed=self._fail)

    def _save_all(self, place: Path) -> None:
        self._set_busy(True)
        selection = replace(self._chosen, dataset=self.datasets.currentData())
        self._writer.call(
            calls.EXPORT_ALL,
            *(self._handle, place, selection, self._width, self.dpi.value()),
            done=lambda folder: self._succeed(f"Exported everything to {folder}", folder),
            failed=self._fail,
            progress=self._advance,
        )

    def _advance(self, done: int, total: int) -> None:
        self._progress.setMaximum(total)
        self._progress.setValue(done)

    def _set_busy(self, busy: bool) -> None:
        self._advance(0, 0)
        self._progress.setVisible(busy)
        self._side.setEnabled(not busy)
        self.save.setEnabled(not busy)

    def _succeed(self, message: str, path: Path) -> None:
        if self._open:
            self.exported.emit(message, path)
            self.accept()

    def _fail(self, message: str) -> None:
        if self._open:
            self._set_busy(False)
            tell(self, message)
