"""One exhibit on the screen: the answer first, then its chart or table, then how to read it."""

from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from petcore.report.chart import Chart
from petgui.background.messages import ViewData
from petgui.charts.view import ChartView
from petgui.common.widgets import horizontal, plain_label, vertical
from petgui.views.legend import Legend
from petgui.views.table import TableView

_MOST_UNSCROLLED = 15  # rows of a table
_LEAST_HEIGHT = 280  # of a chart or a long table, in pixels


class Page(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.Shape.NoFrame, accessibleName="Page")  # type: ignore[call-arg]
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.title, self.caption = plain_label(bold=True, scale=1.1), plain_label(muted=True, scale=0.92)
        self.chart, self.table, self.detail, self.legend = ChartView(), TableView(), TableView(), Legend()
        self._paragraphs = QGridLayout(horizontalSpacing=14, verticalSpacing=6)  # type: ignore[call-arg]
        self._paragraphs.setColumnStretch(1, 1)
        self._labels: list[tuple[QLabel, QLabel]] = []  # a lead and its paragraph
        self._caption_text = ""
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
        column = vertical(paper, spacing=7, margins=(14, 10, 14, 6))
        column.addWidget(self.title)
        self._words, self._figure = vertical(spacing=0), vertical(spacing=6)
        self._words.addLayout(self._paragraphs)
        self._words.addStretch()
        self._figure.addWidget(self._middle, 1000)
        self._figure.addWidget(self.detail)
        self._figure.addWidget(self.caption)
        self._figure.addStretch(1)
        self._body = vertical(spacing=8)
        self._body.addLayout(self._words)
        self._body.addLayout(self._figure, 2)
        column.addLayout(self._body, 1)
        self.setWidget(paper)
        self.show_message("")

    @property
    def answer(self) -> str:
        return "\n".join(label.text() for _, label in self._labels if not label.isHidden())

    def show_message(self, title: str, *paragraphs: str) -> None:
        self._write(title, paragraphs, (), "")
        self._put_beside(False)
        for widget in (self.chart, self.table, self.detail, self.legend):
            widget.hide()
        self._write_caption()

    def show_exhibit(self, shown: ViewData, *, as_numbers: bool) -> None:
        chart = None if as_numbers and shown.table else shown.chart
        self._write(shown.title, shown.answer, shown.leads, shown.caption)
        self._put_beside(bool(len(shown.leads) > 3 and chart and len(chart.panels) == 1))
        self.chart.setVisible(chart is not None)
        self.table.setVisible(chart is None and bool(shown.table))
        self.detail.setVisible(bool(shown.detail))
        if chart:
            self.chart.show_chart(chart)
        elif shown.table:
            self.table.show_table(shown.table)
        least, most = self.chart.height_range() if chart else (_LEAST_HEIGHT * bool(shown.table), 100_000)
        if chart is None and shown.table and self.table.table.rowCount() <= _MOST_UNSCROLLED:
            least = most = self.table.full_height()
        self._middle.setMinimumHeight(max(least, min(_LEAST_HEIGHT, most)) if least else 0)
        self._middle.setMaximumHeight(most)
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

    def _put_beside(self, beside: bool) -> None:
        """Many paragraphs read better in a column beside their chart than in long lines above it."""
        self._body.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        self._body.setSpacing(28 if beside else 8)
        self._body.setStretch(0, 3 if beside else 0)
        self._paragraphs.setVerticalSpacing(12 if beside else 5)
        for label in chain.from_iterable(self._labels):
            font = label.font()
            font.setPointSizeF(self.font().pointSizeF() * (1.12 if beside else 1))
            label.setFont(font)

    def _write(self, title: str, paragraphs: tuple[str, ...], leads: tuple[str, ...], caption: str) -> None:
        self.title.setText(title)
        self._caption_text = caption
        while len(self._labels) < len(paragraphs):
            self._labels.append((plain_label(bold=True), plain_label()))
            self._labels[-1][0].setWordWrap(False)
            for column, label in enumerate(self._labels[-1]):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._paragraphs.addWidget(label, len(self._labels) - 1, column)
        for place, labels in enumerate(self._labels):
            for label, texts in zip(labels, (leads, paragraphs), strict=True):
                label.setText(texts[place] if place < len(texts) else "")
                label.setVisible(place < len(texts))

    def _write_caption(self) -> None:
        hint = ""
        if not self.chart.isHidden() and len(self.chart.chart.panels) > 1:
            enlarged = self.chart.enlarged is not None
            hint = "Scroll to zoom, drag to move, click to go back." if enlarged else "Click a panel to enlarge it."
        self.caption.setText(f"{self._caption_text} {hint}".strip())
