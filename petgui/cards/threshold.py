"""The threshold, and the rows that it catches and misses."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from petgui.background import calls
from petgui.cards.choices import ThresholdSlider
from petgui.content.messages import Flagged
from petgui.kit.controls import Line, plain_tip, term, text
from petgui.kit.layouts import row
from petgui.kit.painting import CENTRE, fill, width_of, write
from petgui.kit.parts import Card, Picture
from petgui.kit.theme import colour
from petgui.state.results import Feed, Results

_NAMES = ("caught", "missed", "false alarms", "cleared")
_NOTHING = Flagged(("–",) * 4, ("With it", "Without"), "–", "–")


class ThresholdCard(Card):
    def __init__(self, results: Results) -> None:
        self.slider, self.meaning, self.counts = ThresholdSlider(), Line(), Picture(self._paint)
        self.sensitivity, self.specificity = text(role="strong"), text(role="strong")
        shares = row(term("Sensitivity"), self.sensitivity, ..., term("Specificity"), self.specificity, gap=5)
        super().__init__("Threshold", self.slider, self.meaning, (self.counts, 1), shares)
        self.body.setSpacing(4)
        self.counts.setMinimumHeight(112)
        self._results, self.shown = results, _NOTHING
        self.feed = Feed(self, results, lambda: results.query(calls.FLAGGED, reads=("threshold",)))
        self.feed.arrived.connect(self._display)
        for signal in (self.feed.failed, self.feed.emptied):
            signal.connect(lambda: self._display(_NOTHING))
        self.slider.chosen.connect(lambda at: results.choose(threshold=at))
        results.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.slider.display(at := self._results.shown.threshold)
        self.meaning.setText(f"Here one miss equals {(1 - at) / at:.2g} false alarms." if at else "")

    def _display(self, flagged: Flagged) -> None:
        self.shown = flagged
        self.note.setText("Counts are weighted" * bool(flagged.weighting))
        for part in (self.note, self.counts):
            part.setToolTip(plain_tip(flagged.weighting))
        self.sensitivity.setText(flagged.sensitivity)
        self.specificity.setText(flagged.specificity)
        self.counts.setAccessibleName(", ".join(map(" ".join, zip(flagged.counts, _NAMES, strict=True))))
        self.counts.update()

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        left = max(width_of(word, "label") for words in self.shown.outcomes for word in words.split()) + 12
        width, height = (area.width() - left - 4) / 2, (area.height() - 24) / 2
        for place, (count, name) in enumerate(zip(self.shown.counts, _NAMES, strict=True)):
            down, across = divmod(place, 2)
            cell = QRectF(left + across * (width + 4), 20 + down * (height + 4), width, height)
            fill(painter, cell, colour("tint" if down == across else "page"), 8)
            upper = QRectF(cell.left(), cell.center().y() - 20, width, 22)
            write(painter, upper, count, "section", "accent" if down == across else "text", CENTRE)
            write(painter, upper.translated(0, 19), name, "note", "soft", CENTRE)
            if not down:
                write(
                    painter,
                    QRectF(cell.left(), 0, width, 18),
                    ("Flagged", "Not flagged")[across],
                    "label",
                    "muted",
                    CENTRE,
                )
            if not across:
                for line, words in enumerate(self.shown.outcomes[down].split(" ", 1)):
                    write(painter, QRectF(0, cell.center().y() - 16 + 16 * line, left, 16), words, "label", "muted")
