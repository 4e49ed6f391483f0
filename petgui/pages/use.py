"""Use: what the model relies on, a case to try, new rows to score, and the ways to hand it over."""

from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout, QStackedWidget

from petgui.background import calls
from petgui.cards.case import CaseCard
from petgui.cards.choices import ThresholdSlider
from petgui.cards.view_card import ViewCard
from petgui.content.messages import (
    Case,
    FileVersion,
    Headline,
    Mismatch,
    OpenModel,
    Option,
    Query,
    ScoredRows,
    SecondFile,
)
from petgui.dialogs.common import choose_data
from petgui.dialogs.form import Entry, FormDialog
from petgui.dialogs.matching import ask_for_match
from petgui.kit.controls import Button, Picker, term, text, toggle
from petgui.kit.layouts import column, frame, row, scrolling
from petgui.kit.painting import RIGHT, draw_icon, write
from petgui.kit.parts import Banner, Card, PaintedButton, drop_zone
from petgui.kit.table import TableView
from petgui.kit.theme import GUTTER, PADDING
from petgui.lab import Lab
from petgui.pages.page import Action, Page
from petgui.state.results import Feed

_FORMATS = {  # icon, name, purpose
    "petmodel": ("cube", "PET Lab model", "Open it here again"),
    "html": ("browser", "Web calculator", "One page, works offline"),
    "xlsx": ("grid-four", "Excel", "A sheet with formulas"),
    "sql": ("database", "SQL", "Score in a database"),
    "onnx": ("share-network", "ONNX", "For apps and servers"),
}
_DIALECTS = [Option("postgres", "PostgreSQL"), Option("sqlite", "SQLite"), Option("duckdb", "DuckDB")]
_MOST_RANKED = 8


class UsePage(Page):
    step, first_tab, one_dataset = "Use", "overview", True

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.model: OpenModel | None = None
        self.rows: SecondFile | None = None
        self.scored: ScoredRows | None = None
        self.case = CaseCard(lab)
        self._column: int | None = None  # whose effect is drawn
        self._case_to_try: Case | None = None
        self.back = Button("Back to the study", partial(lab.results.show_model, None), tip="Close this saved model.")
        self.threshold = ThresholdSlider()
        self.threshold.slider.hide()
        self.threshold.chosen.connect(self._set_threshold)
        self._threshold = frame(row(term("Threshold"), self.threshold))
        self.positive = Picker("Class", prefix=True)
        self.positive.chosen.connect(lambda label: lab.results.choose(positive=label))
        for tool in (self.positive, self._threshold, self.back):
            self.tools.addWidget(tool)
        self.feed = Feed(self, lab.results, partial(lab.results.model_query, calls.OPEN_MODEL))
        self.feed.arrived.connect(self._show_model)
        self.feed.failed.connect(lambda why: self._show_model(None, Headline("There is no model to show", why)))
        self.feed.emptied.connect(self._show_model)
        self.feed.slow.connect(lambda: self.announce(self._waiting))
        lab.results.cleared.connect(partial(self.score_file, None))
        self._show_model()

    @property
    def choices(self) -> tuple[str, ...]:
        return () if self.lab.results.model_file else ("dataset", "learner")

    @property
    def action(self) -> Action:
        can = self.model and self.model.can_be_saved
        return Action("Save model", "download-simple-bold", partial(self._save_model, "petmodel") if can else None)

    @property
    def _waiting(self) -> Headline:
        if file := self.lab.results.model_file:
            return Headline(f"Opening {file.path.name}…", " ")
        if self.lab.session.running:
            return Headline(
                "The study is still running", "The chosen model is trained on all the rows when the run ends."
            )
        return Headline("Training the model…", "It learns from all the rows, and is then examined on held-out ones.")

    def _show_model(self, model: OpenModel | None = None, otherwise: Headline | None = None) -> None:
        before, self.model, results = self.model, model, self.lab.results
        self.announce(Headline(f"Put {model.name} to work", model.lead) if model else otherwise or self._waiting)
        self.back.setVisible(bool(results.model_file and self.lab.session.study))
        self._threshold.setVisible(bool(model and model.threshold))
        classes, chosen = model.classes if model else (), results.selection.positive
        options = [Option(None, "The likeliest"), *(Option(label, label) for label in classes)]
        self.positive.display(chosen if chosen in classes else None, options)
        self.positive.setVisible(bool(classes))
        self.case.show_model(model)
        if model:
            self.threshold.display(model.threshold)
            if before is None or before.fields != model.fields:
                self._column = model.fields[0].column if model.fields else None
            if self._case_to_try:
                self.case.show_case(self._case_to_try)
            self._case_to_try = None
        self._offer_tabs()
        self.update()
        for card in self.findChildren(ViewCard):
            card.feed.refresh()

    def _offer_tabs(self) -> None:
        tabs = {"overview": "Overview", "rows": "New rows"}
        tabs |= {"validation": "Validation"} if self.scored and self.scored.has_outcomes else {}
        tabs |= {"formula": self.model.formula} if self.model and self.model.formula else {}
        self.offer_tabs(tabs | {"about": "About"})
        self.changed.emit()

    def _set_threshold(self, threshold: float) -> None:
        results = self.lab.results
        if results.model_file:
            results.show_model(results.model_file.path, threshold)
        else:
            results.choose(threshold=threshold)

    def try_case(self, case: Case) -> None:
        if self.model:
            self.case.show_case(case)
        else:
            self._case_to_try = case
        self.show_tab("overview")

    def _query(self, call: Any, *arguments: Any) -> Query | None:
        """Nothing is asked before the model is there, or with an argument that is still missing."""
        is_ready = self.model and all(argument is not None for argument in arguments)
        return self.lab.results.model_query(call, *arguments) if is_ready else None

    def make(self, tab: str) -> QLayout:
        lab = self.lab
        if tab in ("overview", "rows"):
            return self._make_overview() if tab == "overview" else self._make_rows()
        if tab == "validation":
            self.adapt = Button(
                "Update for these rows…", self._save_updated, tip="Recalibrate it, and save a new model."
            )
            self.report = Button(
                "Save a report…", lambda: self._save(calls.SAVE_VALIDATION, "validation", "docx", self.rows)
            )
            ask = lambda: self._query(calls.VALIDATED, self.rows)  # noqa: E731
            return column(ViewCard(lab, "Validation", ask, controls=(self.adapt, self.report), wordy=True))
        if tab == "about":
            return column(ViewCard(lab, "About this model", partial(self._query, calls.ABOUT_MODEL), wordy=True))
        part = Picker("Part")
        card = ViewCard(
            lab, "In print", lambda: self._query(calls.FORMULA, part.value or 0), controls=[part], wordy=True
        )
        card.displayed.connect(
            lambda view: part.display(view.data.index(view.title), [*starmap(Option, enumerate(view.data))])
        )
        part.chosen.connect(card.feed.refresh)
        return column(card)

    def _make_overview(self) -> QLayout:
        def ask_for_ranking() -> Query | None:
            return self._query(calls.IMPORTANCE, _MOST_RANKED, *filter(None, [self.rows]))

        def ask_for_effect() -> Query | None:
            fields = self.model.fields if self.model else []
            self.feature.display(self._column, [Option(each.column, each.feature.title) for each in fields])
            return self._query(calls.EFFECT, self._column)

        def choose(column: int) -> None:
            self._column = column
            self.effect.feed.refresh()

        self.feature = Picker("Feature")
        self.ranking = ViewCard(
            self.lab, "What matters", ask_for_ranking, note="Share of its reliance", heights=(20, 30)
        )
        self.effect = ViewCard(self.lab, "Effect of", ask_for_effect, controls=[self.feature])
        for signal in (self.ranking.picked, self.feature.chosen):
            signal.connect(choose)
        self.formats = {
            suffix: PaintedButton(
                about[1], partial(self._save_model, suffix), "choice", partial(self._paint_format, suffix), 58
            )
            for suffix, about in _FORMATS.items()
        }
        title = column(..., text("Hand it over", "title"), text("Choose a form", "note", "muted"), ..., gap=1)
        choices = ((each, 1) for each in self.formats.values())
        handing = frame(row(title, (row(*choices), 1), gap=GUTTER, margins=(PADDING, 10, 10, 10)), "card")
        self.changed.connect(lambda: handing.setEnabled(bool(self.model and self.model.can_be_saved)))
        left = column((self.ranking, 1), (self.effect, 1), gap=GUTTER)
        return column((scrolling(row((left, 1), (self.case, 2), gap=GUTTER)), 1), handing, gap=GUTTER)

    def _make_rows(self) -> QLayout:
        self.table, self.summary, self.notes = TableView(), text(tone="soft", wraps=True), Banner()
        self.table.setAccessibleName("Scored rows")
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.explain = toggle("With reasons", tip="Add a column for what each feature adds. This takes longer.")
        self.flagged = toggle("Flagged only", tip="Save only the rows from the threshold up, the likeliest first.")
        self.save_rows = Button("Save rows…", self._save_rows, "tonal")
        another = Button("", self.choose_rows, "quiet", "folder-open-bold", "Score another file")
        tools = self.flagged, self.explain, self.save_rows, another
        listed = Card("New rows", self.summary, self.notes, (self.table, 1), tools=tools)
        self.why = ViewCard(
            self.lab, "Why?", lambda: self._query(calls.WHY, case.values) if (case := self._current()) else None
        )
        self.why.displayed.connect(lambda view: self.why.note.setText(view.title))
        self.table.selectionModel().currentRowChanged.connect(self.why.feed.refresh)
        self.table.activated.connect(lambda: self.try_case(case) if (case := self._current()) else None)
        lines = (
            "It needs the model's features as columns, in any order.",
            "With the outcome too, the model is validated on it.",
        )
        self.drop, self._rows_stack = (
            drop_zone(self.choose_rows, "file-arrow-up", "Drop a table here, or choose one", *lines),
            QStackedWidget(),
        )
        self._rows_stack.addWidget(Card("Score new rows", (self.drop, 1)))
        self._rows_stack.addWidget(frame(row((listed, 3), (self.why, 2), gap=GUTTER)))
        self.rows_feed = Feed(self._rows_stack, self.lab.results, lambda: self._query(calls.SCORE, self.rows))
        self.rows_feed.arrived.connect(self._show_rows)
        self.rows_feed.failed.connect(self._refuse_rows)
        self.rows_feed.emptied.connect(lambda: self._show_rows(None))
        self.changed.connect(self.rows_feed.refresh)
        return column(self._rows_stack)

    def choose_rows(self) -> None:
        choose_data(self, self.lab.preferences, self.score_file)

    def score_file(self, file: Path | SecondFile | None) -> None:
        self.rows, self.scored = SecondFile(FileVersion.of(file)) if isinstance(file, Path) else file, None
        if self.rows:
            self.lab.say(f"Scoring {self.rows.file.path.name}…")
            self.show_tab("rows")

    def _refuse_rows(self, why: str) -> None:
        self.rows = None
        self._show_rows(None)
        self.lab.tell(why)

    def _show_rows(self, found: ScoredRows | Mismatch | None) -> None:
        if found and not self.scored:
            self.lab.say("")
        if isinstance(found, Mismatch):
            rows, self.rows = self.rows, None
            if rows:
                ask_for_match(self, rows, found, self.score_file)
            return
        had_outcomes, self.scored = bool(self.scored and self.scored.has_outcomes), found
        self._rows_stack.setCurrentIndex(found is not None)
        if found:
            self.summary.setText(found.summary + " Double-click a row to change its values.")
            self.notes.announce(
                "\n".join(found.notes[:4]) + (f"\nAnd {len(found.notes) - 4} more." if found.notes[4:] else "")
            )
            self.flagged.setVisible(bool(self.model and self.model.threshold))
            self.table.show_table(found.table)
            self.table.selectRow(0)
        if had_outcomes != bool(found and found.has_outcomes):
            self._offer_tabs()

    def _current(self) -> Case | None:
        if not (self.scored and self.rows) or (at := self.table.currentIndex().row()) < 0:
            return None
        place, lines = self.table.table.order[at], self.scored.table["place"]
        return Case(
            self.scored.values[place].tobytes(), f"{lines.heading} {lines.cells[place]:,} of {self.rows.file.path.name}"
        )

    def _save(self, call: Any, what: str, suffix: str, *arguments: Any, reports: bool = False) -> None:
        if self.model and (query := self._query(call, *arguments)):
            stem = f"{self.rows.file.path.stem} {what}" if self.rows and what else self.model.file_stem
            self.lab.save(self.lab.workers.modeller, call, query.arguments, stem, suffix, reports=reports)

    def _save_model(self, suffix: str) -> None:
        if self.model and (refusal := self.model.refusals.get(suffix)):
            self.lab.tell(refusal)
        elif suffix == "petmodel":
            self._save(calls.SAVE_MODEL, "", suffix)
        elif suffix == "sql":
            entries = {"dialect": Entry("Database", "postgres", options=_DIALECTS), "table": Entry("Table", "cases")}
            lead = "One query that gives each row of a table its probability."
            FormDialog(self, "Hand it over as SQL", lead, entries, partial(self._save, calls.HAND_OVER, "", suffix))
        else:
            self._save(calls.HAND_OVER, "", suffix, {})

    def _save_updated(self) -> None:
        self._save(calls.SAVE_UPDATED, "model", "petmodel", self.rows)

    def _save_rows(self) -> None:
        self._save(
            calls.SAVE_SCORED,
            "scored",
            "csv",
            self.rows,
            self.explain.isChecked(),
            self.flagged.isChecked(),
            reports=True,
        )

    def _paint_format(self, suffix: str, painter: QPainter, area: QRectF) -> None:
        (picture, name, purpose), middle = _FORMATS[suffix], area.center().y()
        is_refused = bool(self.model and self.model.refusals.get(suffix))
        draw_icon(painter, 12, middle, picture, "muted" if is_refused else "accent", 24)
        words = QRectF(46, middle - 18, area.width() - 56, 18)
        write(painter, words, name, "strong", "muted" if is_refused else "text")
        write(painter, words.translated(0, 18), "Not for this model" if is_refused else purpose, "note", "soft")
        write(painter, words, f".{suffix}" * (suffix != "petmodel"), "note", "muted", RIGHT)
