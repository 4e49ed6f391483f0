"""One exhibit on the screen: the answer first, then its chart or table, then how to read it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy, QWidget

from petcore.report.chart import Chart
from petgui.background.messages import ViewData
from petgui.charts.view import ChartView
from petgui.common.widgets import horizontal, plain_label, vertical
from petgui.views.legend import Legend
from petgui.views.table import TableView


class Page(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)  # type: ignore[call-arg]
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title, self.caption = plain_label(bold=True, scale=1.1), plain_label(muted=True, scale=0.92)
        self.chart, self.table, self.detail, self.legend = ChartView(), TableView(), TableView(), Legend()
        self._paragraphs = vertical(spacing=5)
        self._answer_labels: list[QLabel] = []
        self._caption_text = ""
        self.table.setMinimumHeight(140)
        self.chart.enlarged_changed.connect(self._write_caption)
        self.legend.highlighted.connect(self.chart.highlight)

        self._middle = QWidget()
        row = horizontal(self._middle, spacing=4)
        for widget in (self.chart, self.table):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            row.addWidget(widget, 1)
        self.legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        row.addWidget(self.legend)
        paper = QWidget(objectName="paper")  # type: ignore[call-arg]
        column = vertical(paper, spacing=5, margins=(10, 8, 10, 6))
        column.addWidget(self.title)
        column.addLayout(self._paragraphs)
        column.addWidget(self._middle, 1)
        column.addWidget(self.detail)
        column.addWidget(self.caption)
        self.setWidget(paper)
        self.show_message("")

    @property
    def answer(self) -> str:
        return "\n".join(label.text() for label in self._answer_labels if not label.isHidden())

    def show_message(self, title: str, *paragraphs: str) -> None:
        self._write(title, paragraphs, "")
        for widget in (self.chart, self.table, self.detail, self.legend):
            widget.hide()
        self._write_caption()

    def show_exhibit(self, shown: ViewData, *, as_numbers: bool) -> None:
        chart = None if as_numbers and shown.table else shown.chart
        self._write(shown.title, shown.answer, shown.caption)
        self.chart.setVisible(chart is not None)
        self.table.setVisible(chart is None and bool(shown.table))
        self.detail.setVisible(bool(shown.detail))
        if chart:
            self.chart.show_chart(chart)
        elif shown.table:
            self.table.show_table(shown.table)
        if shown.detail:
            self.detail.show_table(shown.detail)
            self.detail.setFixedHeight(self.detail.full_height())

        # Where learners are named on an axis or in a table, the legend is needed only to bring hidden ones back.
        hidden = shown.selection.hidden
        in_legend = chart is not None and not shown.learners.keys().isdisjoint(chart.legend)
        ticks = "hidden" in shown.controls and (in_legend or bool(hidden))
        self.legend.show_entries(chart or Chart([]), shown.learners if ticks else {}, hidden)
        self.legend.setVisible(self.legend.count() > 0)
        self._write_caption()

    def _write(self, title: str, paragraphs: tuple[str, ...], caption: str) -> None:
        self.title.setText(title)
        self._caption_text = caption
        while len(self._answer_labels) < len(paragraphs):
            label = plain_label()
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._paragraphs.addWidget(label)
            self._answer_labels.append(label)
        for place, label in enumerate(self._answer_labels):
            label.setText(paragraphs[place] if place < len(paragraphs) else "")
            label.setVisible(place < len(paragraphs))

    def _write_caption(self) -> None:
        hint = ""
        if not self.chart.isHidden() and len(self.chart.chart.panels) > 1:
            enlarged = self.chart.enlarged is not None
            hint = "Scroll to zoom, drag to move, click to go back." if enlarged else "Click a panel to enlarge it."
        self.caption.setText(f"{self._caption_text} {hint}".strip())
