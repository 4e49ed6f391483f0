"""The Data page's main card: a row for each column, with its picture and its role; or the rows themselves."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QStackedWidget

from petcore.errors import PetError
from petcore.importing.choices import DATE_ORDERS, SEPARATORS
from petcore.importing.expressions.syntax import as_name
from petcore.importing.facts import ColumnFacts
from petcore.words import counted
from petgui.content.messages import Board, Cell, Column, Option, TableColumn, TableLook
from petgui.dialogs.form import Entry, FormDialog
from petgui.kit.board import BoardView
from petgui.kit.controls import Button, Chips, Segments, field, text
from petgui.kit.layouts import row
from petgui.kit.parts import Card, Message
from petgui.kit.table import TableView
from petgui.kit.theme import icon
from petgui.state.table import OpenTable

_ROLES = {  # name, icon, and the choice that gives a column this role
    "feature": ("Feature", "check", "use"),
    "outcome": ("Outcome", "target", "target"),
    "person": ("Person", "user", "group"),
    "score": ("Probabilities", "percent", "scores"),
    "set aside": ("Set aside", "prohibit", "ignore"),
    "follow-up": ("Follow-up time", "clock", "follow_up"),
    "weight": ("Weight", "scales", "weights"),
    "count": ("Count of cases", "stack", "counts"),
}
_OF_THE_OUTCOME = ("follow_up", "weights", "counts")
_KINDS = {
    "numeric": ("Number", "hash"),
    "nominal": ("Category", "tag"),
    "date": ("Date", "calendar-blank"),
    "text": ("Text", "text-aa"),
}
_COLUMNS = (
    Column("Column", 2),
    Column("Values"),
    Column("", 2),
    Column("Kind"),
    Column("Role"),
    Column("Missing", right=True),
)
_NAME, _KIND, _ROLE = 0, 3, 4
_EXPRESSIONS = {  # title, lead, example
    "where": ("Keep only some rows", "Rows that do not meet the condition are left out.", "age >= 18 and sex == 'F'"),
    "derive": ("Derive a column", "It is worked out from the others, for new rows too.", "bmi = kg / m ** 2"),
}
_LANGUAGE = (
    "Arithmetic: + - * / **, log(x), sqrt(x), min(a, b). One date minus another gives days.\n"
    "Conditions: == != < <= > >=, and, or, not, stage in ('I', 'II'), missing(x).\n"
    "Choices: if(condition, a, b). Bands: band(size, 20, 50).\n"
    "Put text in 'quotes', and an unusual column name in `backticks`."
)
_DAYS = "days followed"
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift_jis", "gb18030", "euc_kr")
_YES_NO = [Option(False, "No"), Option(True, "Yes")]


class _Rows(Sequence):
    """The cells of a row are made when it is first seen, since a table may have thousands of columns."""

    def __init__(self, table: OpenTable, look: TableLook, places: list[int], asked: set[str]) -> None:
        self._table, self._look, self._places, self._asked = table, look, places, asked
        self._made: dict[int, list[Cell]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        if at not in self._made:
            self._made[at] = self._cells(
                self._look.facts.columns[self._places[at]], self._look.heights[self._places[at]]
            )
        return self._made[at]

    def _cells(self, column: ColumnFacts, heights: np.ndarray) -> list[Cell]:
        choices, is_asked = self._look.facts.choices, column.name in self._asked
        label, unit = (self._table.description(column.name, key) for key in ("label", "unit"))
        has_role = column.name in (*choices.scores, *(getattr(choices, key) for key in _OF_THE_OUTCOME))
        is_used = column.use != "ignored" or has_role
        role: str = (
            column.role if column.role in _ROLES and (is_used or is_asked) else "feature" if is_used else "set aside"
        )
        role = "count" if column.name == choices.counts else role
        tone = "warn" if is_asked else "muted" if not is_used else "text" if role == "feature" else "accent"
        (name, picture, _), share, plain = (
            _ROLES[role],
            column.missing / max(self._look.n_read, 1),
            "text" if is_used else "muted",
        )
        return [
            Cell(
                column.name,
                plain,
                bold=True,
                note=((label or column.label) + (f" ({unit})" if unit else "")).strip(),
                tip=f"{column.name}\nClick to give it a label, a unit or an order.",
            ),
            Cell(tone=tone, heights=tuple(heights[~np.isnan(heights)].tolist())),
            Cell(column.summary.replace(" | ", ", "), "soft", tip=column.summary),
            Cell(_KINDS[column.kind][0], "soft", icon=_KINDS[column.kind][1], tip="Click to read it as another kind."),
            Cell(
                f"{name}?" if is_asked and role != "feature" and not has_role else name,
                tone,
                icon=picture,
                opens_menu=True,
            ),
            Cell(
                f"{share:.0%}" if share == 0 or share > 0.01 else "<1%", plain if share else "muted", bar=share or None
            ),
        ]


class ColumnsCard(Card):
    def __init__(self, table: OpenTable) -> None:
        self._table, self._shown = table, list[ColumnFacts]()
        self._typed: dict[str, str] = {}  # the last filter and the last formula
        self.search = field("Find a column", placeholder="Find a column", picture="magnifying-glass")
        self.search.setFixedWidth(170)
        self.side = Segments([Option("columns", "Columns"), Option("rows", "Rows")])
        self.undo = Button("", table.undo, "quiet", "arrow-u-up-left-bold", "Undo the last change")
        self.layout_ = Button(
            "", self._ask_for_layout, "quiet", "sliders-horizontal-bold", "Sheet, separator and spellings"
        )
        again = Button("", table.read_again, "quiet", "arrows-clockwise-bold", "Read the file again")
        self.filter = Button("Filter", partial(self._ask_for_expression, "where"), "link", "funnel-simple-bold")
        self.derive = Button("Derive", partial(self._ask_for_expression, "derive"), "link", "plus-bold")
        self.steps, self.kept = Chips(removable=True), text(role="note", tone="muted")
        self.board, self.rows, self.message = BoardView("Columns", (36, 42), most_unscrolled=3), TableView(), Message()
        self.board.setSelectionMode(BoardView.SelectionMode.ExtendedSelection)
        self._stack = QStackedWidget()
        for part in (self.message, self.board, self.rows):
            self._stack.addWidget(part)
        tools = self.undo, self.layout_, again, self.search, self.side
        super().__init__("", row(self.filter, self.derive, (self.steps, 1), self.kept), (self._stack, 1), tools=tools)
        self.title.setMaximumWidth(260)
        self.board.picked.connect(self._on_pick)
        self.steps.chosen.connect(
            lambda step: table.change({step[0]: tuple(e for e in getattr(table.choices, step[0]) if e != step[1])})
        )
        for signal in (self.search.textChanged, self.side.chosen):
            signal.connect(self.display)

    def display(self) -> None:
        table, look = self._table, self._table.look
        self.title.setText(table.file.path.name if table.file else "")
        self.undo.setEnabled(table.can_undo)
        for part in (self.filter, self.derive, self.search, self.side):
            part.setEnabled(look is not None)
        steps = [
            Option((key, each), each, "Take it out") for key in _EXPRESSIONS for each in getattr(table.choices, key)
        ]
        self.steps.display(steps, [step.value for step in steps])
        if look is None:
            self.message.say(table.problem or "Reading the file…", "warning" if table.problem else "hourglass")
            for label in (self.note, self.kept):
                label.setText("")
            self.board.scrollToTop()
            self._stack.setCurrentWidget(self.message)
            return
        columns, wanted = look.facts.columns, self.search.text().strip().casefold()
        n_features = sum(each.use == "feature" for each in columns)
        self.note.setText(f"{counted(len(columns), 'column')} · {counted(n_features, 'feature')}")
        self.kept.setText(f"{look.facts.n_rows:,} of {look.n_read:,} rows kept")
        asked = {
            name for notice in look.facts.notices if notice.level in ("fault", "question") for name in notice.columns
        }
        places = [
            at for at, each in enumerate(columns) if not wanted or wanted in f"{each.name} {each.label}".casefold()
        ]
        if self.side.value == "rows":
            typed = {
                columns[at].name: TableColumn(columns[at].name, columns[at].label, look.cells[at], {})
                for at in places
                if at < len(look.cells)
            }
            self.rows.show_table({"": TableColumn("Line", "Its place in the file.", look.lines, {})} | typed)
            self._stack.setCurrentWidget(self.rows)
            return
        first = asked | {getattr(table.choices, key) for key in _OF_THE_OUTCOME}
        places.sort(key=lambda at: (columns[at].use != "target", columns[at].name not in first))
        if [columns[at].name for at in places] != [each.name for each in self._shown]:
            self.board.clearSelection()
        self._shown = [columns[at] for at in places]
        lit = {at: "warn" for at, each in enumerate(self._shown) if each.name in asked}
        self.board.display(Board(_COLUMNS, _Rows(table, look, places, asked), lit))
        self._stack.setCurrentWidget(self.board)

    def _on_pick(self, at: int, part: int) -> None:
        """A choice holds for all the columns that are selected."""
        spans = self.board.selectionModel().selection()  # listing every selected cell would be slow
        rows = {each for n in range(spans.count()) for each in range(spans.at(n).top(), spans.at(n).bottom() + 1)}
        chosen = [self._shown[each] for each in sorted(rows if at in rows else {at})]
        if part == _NAME and len(chosen) == 1:
            self._ask_for_label(chosen[0])
            return
        self.menu = QMenu(self)
        self.menu.aboutToHide.connect(self.menu.deleteLater)
        for kind, (name, picture) in _KINDS.items() if part == _KIND else ():
            if kind != "text":
                self.menu.addAction(
                    icon(picture), name, partial(self._table.change, {kind: [each.name for each in chosen]})
                )
        for name, picture, choice in _ROLES.values() if part == _ROLE else ():
            if len(chosen) == 1 or choice in ("use", "ignore", "scores"):
                self.menu.addAction(icon(picture), name, partial(self._give_role, chosen, choice))
        if not self.menu.isEmpty():
            self.menu.popup(self.board.corner_of(self.board.model().index(at, part)))

    def _give_role(self, columns: list[ColumnFacts], choice: str) -> None:
        names, before = [each.name for each in columns if each.use != "target"], self._table.choices
        if not names:
            if choice != "target":
                self._table.refused.emit("That is the outcome. Choose another outcome first.")
            return
        if choice == "follow_up" and columns[0].kind == "date":
            self._ask_for_dates(names[0])
            return
        changes: dict[str, Any] = {"scores": tuple(name for name in before.scores if name not in names)}
        if any(each.use == "group" for each in columns):
            changes |= {"group": None, "no_group": True}
        changes |= {key: None for key in _OF_THE_OUTCOME if getattr(before, key) in names}
        if "follow_up" in changes:
            changes |= {"horizon": None, "competing": ()}
        if choice == "group":
            changes["no_group"] = False
        if choice == "scores":
            self._table.change(changes | {"scores": (*changes["scores"], *names)})
        else:
            self._table.change(changes | {choice: names if choice in ("use", "ignore") else names[0]})

    def _ask_for_label(self, column: ColumnFacts) -> None:
        now, take = partial(self._table.description, column.name), partial(self._table.describe, column.name)
        entries = {"label": Entry("Label", now("label"), example=column.label or "such as Tumour size")}
        if column.kind == "nominal":
            entries["order"] = Entry(
                "Order of the categories", now("order"), f"With commas between. It has {column.summary}."
            )
        else:
            entries["unit"] = Entry("Unit", now("unit"), example="such as mm")
        FormDialog(self, f"Describe {column.name}", "Tables, figures and the report use these words.", entries, take)

    def _ask_for_expression(self, key: str) -> None:
        title, lead, example = _EXPRESSIONS[key]

        def take(typed: dict[str, str]) -> None:
            self._typed |= typed
            if typed[key]:
                self._table.change({key: [typed[key]]})

        last = self._typed.get(key, "")  # it is offered again if it was refused or taken out
        again = "" if last in getattr(self._table.choices, key) else last
        entry = Entry("Condition" if key == "where" else "Name = formula", again, _LANGUAGE, example=example)
        FormDialog(self, title, lead, {key: entry}, take)

    def ask_for_outcome(self) -> None:
        def take(typed: dict[str, str]) -> None:
            if not all(typed.values()):
                raise PetError("Give the outcome a name and a condition.")
            self._typed |= typed
            self._table.change({"derive": [f"{as_name(typed['name'])} = {typed['rule']}"], "target": typed["name"]})

        entries = {
            "name": Entry("Name", self._typed.get("name", ""), example="relapse"),
            "rule": Entry("Condition", self._typed.get("rule", ""), _LANGUAGE, example="recur == 1 or death == 1"),
        }
        FormDialog(self, "Combine columns into an outcome", "Rows that meet the condition have it.", entries, take)

    def _ask_for_dates(self, end: str) -> None:
        def take(given: dict[str, str]) -> None:
            days = f"{as_name(_DAYS)} = {as_name(given['end'])} - {as_name(given['start'])}"
            self._table.change({"derive": [days], "follow_up": _DAYS})

        columns = self._table.look.facts.columns if self._table.look else ()
        dates = [Option(each.name, each.name) for each in columns if each.kind == "date"]
        start = next((each.value for each in dates if each.value != end), end)
        entries = {"start": Entry("From", start, options=dates), "end": Entry("To", end, options=dates)}
        FormDialog(self, "Follow-up between two dates", "The time is the number of days between them.", entries, take)

    def _ask_for_layout(self) -> None:
        def guessed(label: str, key: str, options: dict[Any, str]) -> Entry:
            guess = Option(None, f"Guess ({options.get(used[key], used[key])})" if key in used else "Guess")
            return Entry(label, getattr(choices, key), options=[guess, *(Option(*each) for each in options.items())])

        def take(given: dict[str, Any]) -> None:
            given["missing"] = tuple(word.strip() for word in given["missing"].split(";") if word.strip())
            self._table.change({key: value for key, value in given.items() if value != getattr(choices, key)})

        choices, look = self._table.choices, self._table.look
        used, sheets = (look.facts.layout, look.facts.sheets) if look else ({}, ())
        entries = {"sheet": guessed("Sheet", "sheet", {name: name for name in sheets})} if sheets else {}
        entries |= {
            "separator": guessed("Separator", "separator", {mark: name for name, mark in SEPARATORS.items()}),
            "header": guessed(
                "The line that names the columns", "header", {line: str(line or "none") for line in range(21)}
            ),
            "encoding": guessed("Encoding", "encoding", {name: name for name in _ENCODINGS}),
            "decimal": guessed("Decimal mark", "decimal", {".": "point (1.5)", ",": "comma (1,5)"}),
            "date_order": guessed("Order in dates", "date_order", DATE_ORDERS),
            "missing": Entry("Also count as missing", "; ".join(choices.missing), example="such as -999; unknown"),
            "exact_labels": Entry("Keep 'Yes' and 'yes' apart", choices.exact_labels, options=_YES_NO),
            "group_identical": Entry(
                "Keep identical rows on one side of a split", choices.group_identical, options=_YES_NO
            ),
            "all_rows": Entry("Keep hidden rows, previews and spam", choices.all_rows, options=_YES_NO),
        }
        FormDialog(self, "How the file is read", "", entries, take)
