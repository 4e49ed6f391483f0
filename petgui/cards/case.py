"""Try a case: a form of the model's features, whose probability and reasons follow as one types."""

import math
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from petcore.models.cell_text import cell_text
from petcore.report.cells import percent
from petgui.background import calls
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Case, Field, OpenModel, Option, Query, Risk, View
from petgui.kit.controls import Button, Line, Picker, field, restyle, text
from petgui.kit.layouts import clear, column, row, scrolling
from petgui.kit.painting import RIGHT, draw_badge, fill, write
from petgui.kit.parts import Card, Picture
from petgui.kit.theme import colour
from petgui.lab import Lab

_MOST_FIELDS = 16  # at a time; a search finds the others
_MOST_CLASSES = 4  # the likeliest


class CaseCard(Card):
    def __init__(self, lab: Lab) -> None:
        self.reset = Button("Reset", lambda: self.show_case(self._case), "link", "arrow-counter-clockwise-bold")
        super().__init__("Try a case", tools=(self.reset,))
        self._lab, self._case, self._fields = lab, Case(b"", ""), list[Field]()
        self._typed: dict[str, str] = {}  # by the feature's name
        self.editors: dict[str, Any] = {}
        self.risk: Risk | None = None
        self.search, self._form = (
            field("Find a feature", picture="magnifying-glass"),
            column(gap=3, margins=(0, 0, 6, 0)),
        )
        self.search.textEdited.connect(self._fill)
        self._answer = Picture(self._paint, height=118)
        self.why = ViewCard(lab, "Why?", self._query, note="Each bar adds or removes percentage points")
        self.why.setProperty("kind", "")
        self.why.body.setContentsMargins(0, 0, 0, 0)
        self.why.feed.arrived.connect(self._on_answer)
        for signal in (self.why.feed.failed, self.why.feed.emptied):
            signal.connect(lambda: self._on_answer(None))
        form = scrolling(self._form)
        for part in (form, self.search):
            part.setFixedWidth(220)
        self.body.addLayout(row(column(self.search, form), (column(self._answer, (self.why, 1), gap=4), 1), gap=18), 1)
        self.search.hide()

    def _query(self) -> Query | None:
        return (
            self._lab.results.model_query(calls.WHY, self._case.values, tuple(self._typed.items()))
            if self._fields
            else None
        )

    def show_model(self, model: OpenModel | None) -> None:
        """A case stays in the form for another model of the same features, so that the two can be compared."""
        before, self._fields = sorted(self._fields), model.fields if model else []
        self.search.setVisible(len(self._fields) > _MOST_FIELDS)
        self.search.setPlaceholderText(f"Find among {len(self._fields):,}")
        if before != sorted(self._fields):
            typical = model.typical.astype(np.float32).tobytes() if model else b""
            self.show_case(Case(typical, "A typical row. Change a value, and the probability follows"))

    def show_case(self, case: Case) -> None:
        self._case, self._typed = case, {}
        self.note.setText(case.origin)
        self._fill()
        self.why.feed.refresh()

    def _fill(self) -> None:
        clear(self._form)
        wanted, values = self.search.text().casefold(), np.frombuffer(self._case.values, np.float32)
        found = [each for each in self._fields if wanted in f"{each.feature.name} {each.feature.label}".casefold()]
        self.editors = {}
        for at, feature, hint, is_flag in found[:_MOST_FIELDS]:
            words = self._typed.get(feature.name, "" if math.isnan(values[at]) else cell_text(feature, values[at]))
            editor: Any
            if feature.kind == "nominal" or (is_flag and words in ("0", "1", "")):
                labels = ["0", "1"] if is_flag else [feature.categories[code] for code in feature.shown_order]
                others = [Option("(another)", "another category")] * (not is_flag) + [Option("", "missing")]
                editor = Picker(feature.name, [*(Option(each, each) for each in labels), *others])
                editor.display(words if words in (*labels, "") else "(another)")
                editor.chosen.connect(partial(self._on_edit, feature.name))
            else:
                editor = field(feature.name, words, "missing")
                editor.textEdited.connect(partial(self._on_edit, feature.name))
            name = Line(feature.title, "label", "soft")
            self._form.addLayout(row((name, 1), text(hint, "tick", "muted")))
            self._form.addWidget(editor)
            self._form.addSpacing(6)
            self.editors[feature.name] = editor
        self._form.addStretch()

    def _on_edit(self, name: str, words: str) -> None:
        self._typed[name] = words
        self.note.setText("Your own case")
        self.why.feed.refresh()

    def _on_answer(self, view: View | None) -> None:
        self.risk = view.data if view and isinstance(view.data, Risk) else None
        unread = view.data if view and not self.risk else ()
        for name, editor in self.editors.items():
            restyle(editor, "tone", "warn" * (name in unread))
        self._answer.setAccessibleName(view.title if view else "")
        self._answer.update()

    def _paint(self, painter: QPainter, area: QRectF) -> None:
        fill(painter, area, colour("page"), 8)
        if self.risk is None:
            return
        (event, probability, badge, classes), step = self.risk, min(12, (area.width() - 260) / 20)
        left, n_lit = area.right() - 16 - 20 * step, round(100 * probability)
        write(painter, QRectF(18, 8, area.width() - 36, 20), f"Probability of {event}", "medium", "soft")
        write(painter, QRectF(18, 26, 240, 60), percent(probability, 0), "hero")
        if badge:
            draw_badge(painter, 18, 98, badge)
        if classes:
            for line, (label, share) in enumerate(list(classes.items())[:_MOST_CLASSES]):
                place = QRectF(left, 30 + 20 * line, 20 * step, 20)
                fill(painter, QRectF(left, place.top() + 1, place.width() * share, 18), colour("accent_line"), 4)
                write(painter, place.adjusted(6, 0, -52, 0), label, "label")
                write(painter, place.adjusted(0, 0, -6, 0), percent(share, 0), "label", "text", RIGHT)
            return
        for dot in range(100):
            place = QRectF(left + dot // 5 * step, 30 + dot % 5 * step, 0.78 * step, 0.78 * step)
            fill(painter, place, colour("accent", 1 if dot < n_lit else 0.16), 6)
        write(
            painter,
            QRectF(left, 34 + 5 * step, 20 * step + 12, 18),
            f"About {n_lit} in 100 like this one",
            "note",
            "soft",
        )
