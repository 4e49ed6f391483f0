"""Data: what the models will predict, the table's columns, and the questions that must be answered first."""

from functools import partial
from itertools import chain
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout

from petcore.importing.choices import NAMES
from petcore.importing.notices import Notice
from petcore.words import counted, listing
from petgui.background import calls
from petgui.cards.view_card import ViewCard
from petgui.content.messages import Badge, Headline, Option, Query, TableLook
from petgui.dialogs.form import OUTCOME_NAMES, Entry, FormDialog
from petgui.kit.board import draw_heights
from petgui.kit.controls import Button, Line, Picker, text
from petgui.kit.layouts import Flow, clear, column, frame, row, scrolling
from petgui.kit.painting import RIGHT, draw_bar, write
from petgui.kit.parts import BadgeLabel, Card, Picture, emblem
from petgui.kit.theme import GUTTER, PADDING
from petgui.lab import Lab
from petgui.pages.columns import ColumnsCard
from petgui.pages.horizon import HorizonCard
from petgui.pages.page import Page

_MOST_NOTICES = 10
_COMBINE = Option(0, "Combine columns…", "Make an outcome from a condition on one column or more.")
_SIGNS = {"warning": ("warning-fill", "warn"), "finding": ("info-fill", "accent"), "note": ("info", "muted")}


class DataPage(Page):
    first_tab = "data"

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._look: TableLook | None = None
        self.target, self.positive = Picker("Outcome", role="headline"), Picker("Its value to predict", role="headline")
        self.target.chosen.connect(self._choose_target)
        self.positive.chosen.connect(lambda label: lab.table.change({"positive": label, "all_classes": label is None}))
        self.within = Picker("Horizon", role="headline")
        self.within.setPlaceholderText("how long?")
        self.within.chosen.connect(lambda horizon: lab.table.change({"horizon": horizon}))
        self._words = [text(words, "headline") for words in ("Predict whether", "is", "within")]
        parts = zip(self._words, (self.target, self.positive, self.within), strict=True)
        self.sentence = frame(row(*chain.from_iterable(parts), ...))
        self.heading.insertWidget(0, self.sentence)
        self.labels = Button("Edit the labels", lab.edit_labels, picture="pencil-simple")
        self.tools.addWidget(self.labels)
        self.tools.addWidget(Button("Open another table", lab.choose_table, picture="folder-open"))
        lab.setup.changed.connect(self._display)

    def show_tab(self, tab: str = "") -> None:
        super().show_tab("data" if self.lab.setup.reads_table else "stored")

    def _choose_target(self, name: str) -> None:
        if name != _COMBINE.value:
            self.lab.table.change({"target": name})
        elif self._look:
            self.target.display(self._look.facts.target)
            self.columns.ask_for_outcome()

    def showEvent(self, event: QShowEvent) -> None:
        self._display()

    def make(self, tab: str) -> QLayout:
        lab = self.lab
        if tab == "stored":
            card = ViewCard(
                lab,
                "The rows",
                lambda: Query(calls.DESCRIBE, (lab.setup.data,)) if lab.setup.data else None,
                wordy=True,
            )
            lab.setup.changed.connect(card.feed.refresh)
            return column(card)
        self.columns, self._questions, self._notices = ColumnsCard(lab.table), column(), column(gap=10)
        self.horizon, self._share = HorizonCard(lab.table), 0.0
        self._balance = Picture(lambda painter, area: draw_bar(painter, area, self._share), height=10)
        self._counts = Line("", "strong", "accent"), text(role="medium", tone="soft")
        self.predicted = text(tone="soft", wraps=True)
        self.rename = Button("Edit", self._ask_for_names, "link", tip="Name the outcome, or cut a number in two.")
        self.outcome = Card(
            "Outcome", self.predicted, self._balance, row((self._counts[0], 1), self._counts[1]), tools=(self.rename,)
        )
        self.plan, lines = {name: text(role="medium") for name in ("Learners", "Sizes", "Test", "Time")}, QGridLayout()
        for place, (name, picture) in enumerate(
            zip(self.plan, ("tree-structure", "chart-line", "repeat", "timer"), strict=True)
        ):
            lines.addLayout(
                row(emblem(picture, 15, "muted", ""), text(name, tone="soft"), ..., self.plan[name]), place, 0
            )
        self.change = Button("Change", partial(lab.go, "Setup"), "link")
        self._run, self._read = (
            Card("What Run will do", lines, tools=(self.change,)),
            Card("How it was read", self._notices),
        )
        side = scrolling(column(self._questions, self.horizon, self.outcome, self._run, self._read, ..., gap=GUTTER))
        side.setFixedWidth(370)
        return row((self.columns, 1), side, gap=GUTTER)

    def _display(self) -> None:
        if not self.isVisible():
            return
        table, setup = self.lab.table, self.lab.setup
        self.show_tab()
        self.sentence.setVisible(is_read := self.tab == "data" and table.look is not None)
        self.headline.setVisible(not is_read)
        self.labels.setVisible(setup.is_of_study and self.lab.session.can_be_relabelled)
        if self.tab == "stored":
            self.announce(Headline(listing(setup.form.datasets) or "No data yet", "Each feature, by the outcome."))
            return
        title = "This file cannot be used as it is" if table.problem else "Reading your table…"
        if table.look is None:
            lead = "Mend the file and read it again, or choose its sheet or separator below." if table.problem else " "
        elif table.look.facts.obstacle:
            lead = "Answer the question on the right, and check the role of each column."
        else:
            lead = "Check the role of each column below, then press Run."
        self.announce(Headline(title, lead))
        self.columns.display()
        self._show_plan()
        if table.look is not self._look or not is_read:
            self._look = table.look
            self._show_facts(table.look)

    def _show_plan(self) -> None:
        setup, form = self.lab.setup, self.lab.setup.form
        self._run.setVisible(bool(setup.table_name) and not self.lab.table.hindrance)
        names = (*form.learners, *form.scores) if form.design.trains else form.scores
        lines = (
            f"{names[0]} and {len(names) - 1} more" if names[1:] else "".join(names),
            counted(len(form.sizes), "training size") if form.design.trains else "Nothing is trained",
            f"{form.design.name}, {counted(form.repeats, 'repeat')}" + " and a test table" * bool(form.test),
            setup.outlook.text + (f", about {setup.duration}" if setup.duration else ""),
        )
        for label, words in zip(self.plan.values(), lines, strict=True):
            label.setText(words[:44])

    def _show_facts(self, look: TableLook | None) -> None:
        for layout in (self._questions, self._notices):
            clear(layout)
        facts = look.facts if look else None
        self.outcome.setVisible(bool(facts and facts.target))
        others = [each for each in facts.notices if each.level in _SIGNS] if facts else []
        self._read.setVisible(bool(others))
        self.horizon.setVisible(bool(look and look.follow_up))
        if look is None or facts is None:
            return
        self.target.display(facts.target, [_COMBINE, *(Option(each.name, each.name) for each in facts.columns)])
        self._show_sentence(look)
        self._show_outcome(look)
        if facts.obstacle:
            self._questions.addWidget(self._question(look, facts.obstacle))
        for notice in others[:_MOST_NOTICES]:
            sign = column(emblem(_SIGNS[notice.level][0], 16, _SIGNS[notice.level][1], ""), ...)
            fixes = frame(flow := Flow())
            for fix in notice.fixes:
                flow.addWidget(Button(fix.label, partial(self.lab.table.change, fix.changes), "chip"))
            said = column(text(notice.sentence, "note", "soft", wraps=True), *([fixes] if notice.fixes else []), gap=4)
            self._notices.addLayout(row(sign, (said, 1)))
        if rest := others[_MOST_NOTICES:]:
            everything = partial(self.lab.tell, "\n\n".join(each.sentence for each in rest))
            self._notices.addWidget(Button(f"{len(rest)} more", everything, "link"))

    def _show_sentence(self, look: TableLook) -> None:
        facts, is_timed = look.facts, look.follow_up is not None
        labels = [Option(label, label, counted(n, "row")) for label, n in facts.classes.items()]
        if len(labels) > 2 and not is_timed:
            labels.append(Option(None, f"one of {len(labels)} classes", "One probability for each class."))
        self.positive.display(None if facts.choices.all_classes else facts.positive or "", labels)
        are_all = facts.choices.all_classes
        opening = "Risk that" if is_timed else "Predict" if are_all else "Predict whether"
        self._words[0].setText(opening if self.lab.table.trains or are_all else "Check predictions that")
        self._words[1].setText("as" if are_all else "is")
        for part in (self._words[2], self.within):
            part.setVisible(is_timed)
        if look.follow_up:
            self.within.display(facts.choices.horizon, look.follow_up.horizons)
            self.horizon.display(look.follow_up)

    def _show_outcome(self, look: TableLook) -> None:
        facts, choices = look.facts, look.facts.choices
        total, n_positive = sum(facts.classes.values()), facts.classes.get(facts.positive or "", 0)
        self._share, words = n_positive / max(total, 1), ("", "")
        if choices.all_classes:
            self._share = min(facts.classes.values(), default=0) / max(total, 1)
            words = f"The rarest class has {self._share:.0%}", f"{len(facts.classes)} classes"
        elif look.event and (choices.follow_up or choices.weights or choices.prevalence):
            self._share = look.share
            words = (
                f"{look.share:.0%} have it",
                "allowing for " + ("those who left early" if choices.follow_up else "the weights"),
            )
        elif facts.outcome:
            words = f"{n_positive:,} have it · {self._share:.0%}", f"{total - n_positive:,} do not"
        event = look.event or (facts.outcome.event if facts.outcome else "Not settled yet")
        self.predicted.setText(f"each class of {facts.target}" if choices.all_classes else event)
        for label, each in zip(self._counts, words, strict=True):
            label.setText(each)
        self._balance.update()

    def _question(self, look: TableLook, notice: Notice) -> QFrame:
        n_open = sum(each.level in ("fault", "question") for each in look.facts.notices)
        badge = Badge("poor", "Answer this to run" if notice.level == "question" else "Mend this to run")
        words = f"{notice.text[0].upper()}{notice.text[1:]} {notice.advice}".strip()
        parts: list[Any] = [row(BadgeLabel(badge), ..., text(f"1 of {n_open}", "note", "muted"))]
        title = "Choose the horizon" if notice.name == "needs-horizon" else f"What about {listing(notice.columns, 3)}?"
        parts += [text(title, "section", wraps=True)] if notice.columns else []
        # Where the answers are alternatives of one kind, such as columns or classes, none is put forward.
        kinds = [tuple(fix.changes) for fix in notice.fixes]
        n_first = kinds.count(kinds[0]) if kinds else 0
        parts.append(text(words, tone="soft", wraps=True))
        parts += (
            [Picture(partial(_paint_by_outcome, look.by_outcome), height=84)]
            if look.by_outcome and notice.fixes and not notice.columns[1:]
            else []
        )
        self.answers = [
            Button(
                fix.label,
                partial(self.lab.table.change, fix.changes),
                "" if place >= n_first else "primary" if n_first == 1 else "tonal",
            ).wide()
            for place, fix in enumerate(notice.fixes)
        ]
        for button in self.answers:
            button.setMinimumWidth(1)
        pairs = (row(*((each, 1) for each in self.answers[at : at + 2])) for at in range(n_first, len(self.answers), 2))
        return frame(column(*parts, *self.answers[:n_first], *pairs, margins=(PADDING, 14, PADDING, 16)), "question")

    def _ask_for_names(self) -> None:
        def take(typed: dict[str, Any]) -> None:
            # Names go last, since another outcome drops them.
            changed = {key: value or None for key, value in typed.items() if value != entries[key].value}
            if settings := {key: value for key, value in changed.items() if key not in NAMES}:
                table.change(settings | ({"positive": None} if "threshold" in settings else {}))
            table.change({key: typed[key] for key in NAMES})

        def number(key: str) -> str:
            return "" if getattr(table.choices, key) is None else f"{getattr(table.choices, key):.12g}"

        table = self.lab.table
        if table.look is None:
            return
        facts, schema = table.look.facts, table.look.facts.outcome
        usual = (table.look.event or schema.event, schema.positive, schema.negative) if schema else ("", "", "")
        names = zip(OUTCOME_NAMES.items(), usual, strict=True)
        entries = {key: Entry(label, getattr(table.choices, key) or "", example=now) for (key, label), now in names}
        if table.choices.follow_up:
            others = [Option((), "None"), *(Option((each,), each) for each in facts.classes if each != facts.positive)]
            hint = "An event that rules this one out. Every other value counts as lost to follow-up."
            entries["competing"] = Entry("Competing event", table.choices.competing, hint, others)
        elif facts.takes_threshold:
            entries["threshold"] = Entry("Cut the number at", number("threshold"), "Rows above it have the outcome.")
        else:
            hint = "Only if the rows were chosen by their outcome, as in a case-control study."
            entries["prevalence"] = Entry(
                "Its share in the population", number("prevalence"), hint, example="such as 0.02"
            )
        FormDialog(self, "The outcome", "Charts and reports use these names.", entries, take)


def _paint_by_outcome(sides: tuple[tuple[float, ...], ...], painter: QPainter, area: QRectF) -> None:
    half, width = area.height() / 2 - 1, area.width() - 76
    draw_heights(painter, QRectF(0, 0, width, half), sides[0], "accent")
    draw_heights(painter, QRectF(0, half + 2, width, half), tuple(-share for share in sides[1]), "edge")
    write(painter, QRectF(0, half - 20, area.width(), 18), "Outcome", "label", "accent", RIGHT)
    write(painter, QRectF(0, half + 4, area.width(), 18), "No outcome", "label", "soft", RIGHT)
