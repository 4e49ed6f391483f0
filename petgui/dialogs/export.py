"""The one export dialog: what a card shows, with a preview; or the report; or the whole study."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontDatabase, QImage, QPainter
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QStackedWidget, QWidget

from petgui.background import calls
from petgui.background.child import Child
from petgui.content.messages import Option, Order, Query, View
from petgui.kit.controls import Button, Chips, Picker, field, one_shot_timer, text, toggle
from petgui.kit.layouts import column, frame, row
from petgui.kit.parts import Message, Picture

EVERYTHING = ""  # in the place of a file's ending
FIGURES = {"pdf": "PDF", "svg": "SVG", "png": "PNG"}
WHOLE = {"docx": "Word report", "html": "HTML report", EVERYTHING: "Everything"}
_WIDTHS = [Option("two-column", "Two columns (7 in)"), Option("one-column", "One column (3.4 in)")]
_FONTS = [Option("sans", "Sans serif, as Arial"), Option("serif", "Serif, as Times")]
_CHOSEN = "\n\nThe data set, model, training size and threshold are those that you have chosen in the window."
_REPORT = (
    "One file, fit to submit: the answer, the rows and their flow, the methods, the measures, the four figures, "
    "subgroups, the model, and what is left for the authors to write."
)
_FOLDER = (
    "A new folder in the place that you choose. It has the report, all the scores as CSV, every figure as PDF, SVG "
    "and PNG, and every table as CSV and LaTeX."
)


class ExportDialog(QDialog):
    ordered = Signal(object, bool)  # an Order, and whether the numbers go with a figure

    def __init__(
        self, parent: QWidget, child: Child, query: Query, view: View | None, panel: int | None, suffix: str | None
    ) -> None:
        """Without a `view` it offers only the whole study."""
        super().__init__(parent, windowTitle="Export")  # type: ignore[call-arg]
        self.finished.connect(self.deleteLater)
        self._child, self._query, self._panel, self._image = child, query, panel, QImage()
        numbers = {"csv": "CSV", "tex": "LaTeX"} if view and view.table else {}
        groups = {
            "The enlarged panel" if panel is not None else "This figure": FIGURES if view and view.chart else {},
            "Its numbers": numbers | ({"txt": "Plain text"} if view and view.has_text else {}),
            "The whole study": {} if query.trains else WHOLE,
        }
        self._groups = {Chips(): [Option(*kind) for kind in kinds.items()] for kinds in groups.values() if kinds}
        self.title = field("Title", view.title if view else "", "No title")
        self.width_, self.font_ = Picker("Size", _WIDTHS, prefix=True), Picker("Font", _FONTS, prefix=True)
        self.dpi = Picker("Resolution", [Option(dpi, f"{dpi:,} dpi") for dpi in (300, 600, 1200, 150, 72)], prefix=True)
        self.numbers, self._has_numbers = toggle("Save its numbers too, as CSV"), bool(numbers)
        self.save = Button("Save…", self._order, "primary")
        self.save.setDefault(True)
        self.note, self.picture, self.text = Message(), Picture(self._paint), QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Preview")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview, side = QStackedWidget(), column(text("Export", "section"))
        for page in (self.note, self.picture, self.text):
            self.preview.addWidget(page)
        for heading, chips in zip((heading for heading, kinds in groups.items() if kinds), self._groups, strict=True):
            side.addLayout(column(text(heading, "label", "muted"), chips, gap=5, margins=(0, 4, 0, 0)))
            chips.chosen.connect(self.choose)
        self._titling = frame(column(text("Title", "label", "muted"), self.title, gap=5, margins=(0, 8, 0, 0)))
        buttons = row((Button("Cancel", self.reject).wide(), 1), (self.save.wide(), 1))
        side.addLayout(column(self._titling, self.width_, self.font_, self.dpi, self.numbers, ..., buttons), 1)
        (panel_of_choices := frame(side)).setFixedWidth(270)
        shown = frame(column(self.preview, margins=(12, 12, 12, 12)), "card")
        self.setLayout(row(panel_of_choices, (shown, 1), gap=20, margins=(20, 18, 20, 18)))
        self.resize(1020, 600)
        self._pause = one_shot_timer(self, self._ask_for_preview, 400)
        self.title.textEdited.connect(lambda: self._pause.start())
        for picker in (self.width_, self.font_):
            picker.chosen.connect(self._ask_for_preview)
        self.choose(next(iter(self._groups.values()))[0].value if suffix is None else suffix)
        self.kinds = {suffix: chip for chips in self._groups for suffix, chip in chips.buttons.items()}
        self.save.setFocus()

    def choose(self, suffix: str) -> None:
        self.suffix, is_figure = suffix, suffix in FIGURES
        for chips, options in self._groups.items():
            chips.display(options, [suffix])
        self._titling.setVisible(is_figure)
        self.font_.setVisible(is_figure)
        self.width_.setVisible(is_figure or suffix == EVERYTHING)
        self.dpi.setVisible(suffix in ("png", EVERYTHING))
        self.numbers.setVisible(is_figure and self._has_numbers)
        self._ask_for_preview()

    @property
    def order(self) -> Order:
        looks = self.width_.value, self.dpi.value, self.font_.value
        return Order(self._query, self._panel, self.title.text().strip(), self.suffix, *looks)

    def _ask_for_preview(self) -> None:
        order, is_open = self.order, [True]
        self.finished.connect(lambda: is_open.clear())

        def show(content: bytes | str) -> None:
            if is_open and order == self.order:
                self._show_preview(content)

        if self.suffix in WHOLE:
            self.note.say((_FOLDER if self.suffix == EVERYTHING else _REPORT) + _CHOSEN, "file-text")
        else:
            self.note.say("Drawing the preview…", "hourglass")
            self._child.call(calls.PREVIEW, order, done=show, failed=show)
        self.preview.setCurrentWidget(self.note)

    def _show_preview(self, content: bytes | str) -> None:
        if isinstance(content, str):
            self.text.setPlainText(content)
        else:
            self._image = QImage.fromData(content)
        self.preview.setCurrentWidget(self.text if isinstance(content, str) else self.picture)

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        room = area.size().toSize().boundedTo(self._image.size() * 0.7) * self.devicePixelRatioF()
        scaled = self._image.scaled(
            room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        place = QRectF(scaled.rect().topLeft(), scaled.size() / self.devicePixelRatioF())
        place.moveCenter(area.center())
        painter.drawImage(place.toRect(), scaled)

    def _order(self) -> None:
        order, with_numbers = self.order, self.numbers.isVisible() and self.numbers.isChecked()
        self.accept()
        self.ordered.emit(order, with_numbers)
