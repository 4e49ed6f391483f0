"""Set-up's card for how the rows are split, what is varied, and what else is tested."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.learners.registry import all_learners
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant
from petcore.study.percents import is_split, read_percents, spell_percents
from petcore.study.plan import MAX_REPEATS
from petcore.study.presets import PRESETS
from petcore.study.suggestions import suggested_sizes
from petgui.content.messages import Option
from petgui.dialogs.form import Entry, FormDialog
from petgui.kit.controls import Button, Chips, Line, Picker, Segments, Stepper, field, term
from petgui.kit.layouts import Item, column, frame, row
from petgui.kit.painting import CENTRE, RIGHT, fill, write
from petgui.kit.parts import Card
from petgui.kit.theme import colour
from petgui.lab import Lab
from petgui.state.form import Form, Sweep

_VARIED = [Option("size", "Training size"), Option("setting", "A learner's setting"), Option("share", "Class share")]
_VALUES = {  # with which a sweep begins
    "trees": "1 5 25 100",
    "depth": "1 2 4 8 16",
    "min_cases": "2 5 20 50",
    "confusion": "0.05 0.1 0.2 0.4",
    "confidence": "0.05 0.25 0.5",
    "knots": "3 4 5",
    "leaves": "4 8 16 32",
}
_MOST_COLUMNS = 12  # of each kind, among the designs


class SplitBar(QWidget):
    """The training sizes along a bar. The largest has a handle, which the pointer and the arrow keys move."""

    moved = Signal(float)

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Largest training size")
        self.sizes: tuple[float, ...] = ()
        self.rest = "Test"  # what the other rows are for
        self.setFixedHeight(36)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def paintEvent(self, _: QPaintEvent) -> None:
        bar, most = QRectF(0, 3, self.width() - 6, 30), max(self.sizes, default=0)
        train = QRectF(0, 3, bar.width() * most / 100, 30)
        with QPainter(self) as painter:
            fill(painter, bar, colour("line"), 7)
            fill(painter, train, colour("accent"), 7)
            for size in sorted(self.sizes)[:-1]:
                painter.fillRect(QRectF(round(bar.width() * size / 100), 3, 1, 30), colour("card", 0.6))
            words, rest = f"Train {most:g}%", bar.adjusted(train.width() + 8, 0, 0, 0)
            if train.width() > 95:
                write(painter, train.adjusted(0, 0, -14, 0), words, "strong", "on_accent", RIGHT)
            if rest.width() > 60:
                write(
                    painter,
                    rest,
                    f"Test {100 - most:g}%" if self.rest == "Test" else self.rest,
                    "strong",
                    "soft",
                    CENTRE,
                )
            painter.setBrush(colour("text" if self.hasFocus() and self.property("ring") else "card"))
            painter.setPen(QPen(colour("accent"), 2))
            painter.drawRoundedRect(QRectF(max(train.right() - 5, 1), 1, 10, 34), 5, 5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.moved.emit(5 * round(20 * event.position().x() / self.width()))

    mousePressEvent = mouseMoveEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Left: -5, Qt.Key.Key_Right: 5}.get(Qt.Key(event.key())):
            self.moved.emit(max(self.sizes, default=0) + step)
        else:
            event.ignore()


class Values(QFrame):
    """A list as chips that can be taken out. Edit turns it into a line of text."""

    removed = Signal(object)

    def __init__(self, name: str, example: str, take: Callable[[str], object], refuse: Callable[[str], object]) -> None:
        super().__init__()
        self._name, self._take, self._refuse, self._spelled = name, take, refuse, ""
        self.chips, self.line = Chips(removable=True), field(name, placeholder=example)
        self.edit = Button("Edit", self._begin, "link", "pencil-simple-bold", f"Type your own, such as {example}")
        self.edit.setAccessibleName(f"Edit the {name.lower()}")
        self.chips.chosen.connect(self.removed)
        self.line.editingFinished.connect(self._end)
        self.setLayout(row((self.chips, 1), (self.line, 1), self.edit, gap=2))
        self.line.hide()

    def display(self, labels: dict[Any, str], spelled: str) -> None:
        self._spelled = spelled
        self.chips.display([Option(value, label, "Take it out") for value, label in labels.items()], list(labels))

    def _begin(self) -> None:
        self.chips.hide()
        self.line.setText(self._spelled)
        self.line.show()
        self.line.selectAll()
        self.line.setFocus()

    def _end(self) -> None:
        try:
            self._take(self.line.text())
        except PetError as error:
            self._refuse(str(error))
        else:
            self.edit.setFocus()
            self.line.hide()
            self.chips.show()


class SplitsCard(Card):
    def __init__(self, lab: Lab) -> None:
        setup = self._setup = lab.setup
        self._before: Form | None = None  # the form as it was while the training size was varied
        self.design, self.varied, self.bar, self.meaning = Picker("How to test"), Segments(_VARIED), SplitBar(), Line()
        self.sizes = Values("Training sizes", "50/50, 70/30", self._take_sizes, self._refuse)
        self.shares = Values(
            "Class shares",
            "10, 30, 50",
            lambda typed: setup.change(shares=read_percents("class share", typed)),
            self._refuse,
        )
        self.values = Values("Values of the setting", "1, 5, 25", self._take_values, self._refuse)
        self.learner, self.setting = (
            Picker("Learner to vary", [Option(name, name) for name in all_learners()]),
            Picker("Setting to vary"),
        )
        self.repeats, self.more = Stepper("Repeats", MAX_REPEATS), Button("More settings", self._ask_for_more, "link")
        self.test = Button(
            "", partial(lab.choose_test_table, runs=False), "link", "plus-bold", "Also test on another table."
        )
        self.extras, self.subgroup = Chips(removable=True), Picker("Add a subgroup", prefix=True)
        self._lines = {
            "vary": _line("Vary", self.varied),
            "setting": _line("Setting", row((self.learner, 1), (self.setting, 1)), self.values),
            "share": _line("Class share", self.shares),
            "size": _line("Train / test", self.sizes, self.bar, self.meaning),
            "repeats": _line("Repeats", row(self.repeats, ..., self.more)),
            "also": _line("Also test", row(self.test, ..., self.subgroup), self.extras),
        }
        super().__init__("Splits", *((line, 1) for line in self._lines.values()), tools=(self.design,))
        self.body.setSpacing(6)
        self.design.chosen.connect(self._choose_design)
        self.varied.chosen.connect(self._vary)
        self.bar.moved.connect(self._move_largest)
        self.repeats.chosen.connect(lambda repeats: setup.change(repeats=repeats))
        self.sizes.removed.connect(lambda size: setup.switch("sizes", size) if setup.form.sizes[1:] else self.display())
        self.shares.removed.connect(
            lambda share: setup.switch("shares", share) if setup.form.shares[1:] else self.display()
        )
        self.values.removed.connect(self._remove_value)
        self.learner.chosen.connect(lambda name: self._sweep(name, ""))
        self.setting.chosen.connect(lambda name: self._sweep(self.learner.value, name))
        self.subgroup.chosen.connect(partial(setup.switch, "subgroups"))
        self.extras.chosen.connect(lambda extra: setup.switch(*extra) if extra[1] else setup.drop_test())

    def display(self) -> None:
        form, uses = self._setup.form, self._setup.uses
        self.design.display(
            form.design, [Option(each, _name(each), f"Tested on {each.tested_on}.") for each in self._designs()]
        )
        self.varied.display(form.varies)
        self.repeats.display(form.repeats)
        splits = form.design == RandomSplit()
        labels = {size: f"{size:g}/{100 - size:g}" if splits else f"{size:g}%" for size in form.sizes}
        self.sizes.display(labels, ", ".join(labels.values()) if splits else spell_percents(form.sizes, ", "))
        self.shares.display({share: f"{share:g}%" for share in form.shares}, spell_percents(form.shares, ", "))
        if sweep := form.sweep:
            self.learner.display(sweep.learner)
            settings = parse_variant(sweep.learner).settings
            self.setting.display(
                sweep.setting, [Option(n, SETTINGS[n].label, SETTINGS[n].description) for n in settings]
            )
            self.values.display({value: value for value in sweep.values}, ", ".join(sweep.values))
        self.bar.sizes, self.bar.rest = form.sizes, "Test" if splits else "Not used"
        if isinstance(form.design, RandomSplit) and (share := form.design.test_percent):
            self.bar.rest = f"Test {share:g}%, and {100 - share - max(form.sizes):g}% not used".removesuffix(
                ", and 0% not used"
            )
        self.bar.update()
        self.sizes.setVisible(form.varies == "size")
        self.meaning.tone = "muted"
        self.meaning.setText(self._meaning(form))
        self.test.relabel("Another table" if form.test is None else "Change the table")
        self.test.setVisible(form.design.trains)
        self.subgroup.display(None, [Option(name, name) for name in uses.subgroups[:200] if name not in form.subgroups])
        extras = [Option(("test", ""), f"on {form.test.name}")] if form.test else []
        extras += [Option(("scores", name), f"the scores {name}") for name in form.scores]
        extras += [Option(("subgroups", name), f"by {name}") for name in form.subgroups]
        self.extras.display(extras, [option.value for option in extras])
        self.extras.setVisible(bool(extras))
        shown = {"vary", form.varies, "size", "repeats"} if form.design.trains else set()
        for name, line in self._lines.items():
            line.setVisible(name in shown or (name == "also" and bool(uses.n_rows or extras)))

    def _meaning(self, form: Form) -> str:
        sizes = {name: size[0] for name in form.datasets if (size := self._setup.sources[name].size)}
        if form.design != RandomSplit() or not sizes:
            return f"Tested on {form.design.tested_on}." + " Sizes are shares of the other rows." * (
                not isinstance(form.design, RandomSplit)
            )
        (name, rows), most = next(iter(sizes.items())), max(form.sizes)
        return f"At {most:g}/{100 - most:g}, {name} trains on about {rows * most / 100:,.0f} of its {rows:,} rows."

    def _designs(self) -> list[Design]:
        uses, designs = (
            self._setup.uses,
            [RandomSplit(), RandomSplit(20.0), Folds(5), Folds(10), self._setup.form.design],
        )
        designs += [ByTime(name) for name in uses.times[:_MOST_COLUMNS]]
        return list(
            dict.fromkeys([*designs, *(BySite(name, uses.n_sites[name]) for name in uses.sites[:_MOST_COLUMNS])])
        )

    def _refuse(self, problem: str) -> None:
        self.meaning.tone = "warn"
        self.meaning.setText(problem)

    def _choose_design(self, design: Design) -> None:
        form, (sizes, repeats) = self._setup.form, suggested_sizes(design, self._setup.uses.n_rows)
        shares = form.shares if design.largest_size else ()
        self._setup.change(
            design=design, sizes=sizes if form.varies == "size" else sizes[-1:], repeats=repeats, shares=shares
        )

    def _take_sizes(self, typed: str) -> None:
        sizes, design = read_percents("training size", typed, or_all=True), self._setup.form.design
        design = RandomSplit() if is_split(typed) else design
        design.check_sizes(sizes)
        self._setup.change(sizes=sizes, design=design)

    def _move_largest(self, size: float) -> None:
        form = self._setup.form
        size = float(min(max(size, 5), form.design.largest_size or 95))
        self._setup.change(sizes=(*(each for each in sorted(form.sizes)[:-1] if each < size), size))

    def _vary(self, what: str) -> None:
        form = self._setup.form
        before = self._before = form if form.varies == "size" else self._before or Form()
        self._setup.change(sweep=None, shares=(), sizes=before.sizes, design=before.design, learners=before.learners)
        if what == "setting":
            self._setup.change(learners=(), sizes=(max(before.sizes),))
            self._sweep("baggedC4.4", "trees")
        elif what == "share":
            plan = PRESETS["class-share"].plan
            self._setup.change(design=plan.design, sizes=plan.train_percents, shares=plan.class_shares)

    def _sweep(self, learner: str, setting: str) -> None:
        setting = setting or next(iter(parse_variant(learner).settings))
        values = SETTINGS[setting].words or tuple(_VALUES.get(setting, "1 10 100").split())
        self._setup.change(sweep=Sweep(learner, setting, values))

    def _take_values(self, typed: str) -> None:
        sweep = Sweep(self.learner.value, self.setting.value, tuple(dict.fromkeys(typed.replace(",", " ").split())))
        if len(sweep.variants) < 2:
            raise PetError("A sweep needs two values or more, such as 1, 5, 25.")
        self._setup.change(sweep=sweep)

    def _remove_value(self, value: str) -> None:
        if (sweep := self._setup.form.sweep) and sweep.values[2:]:
            sweep = sweep._replace(values=tuple(each for each in sweep.values if each != value))
        self._setup.change(sweep=sweep)

    def _ask_for_more(self) -> None:
        def take(typed: dict[str, str]) -> None:
            if not (typed["seed"].isdecimal() and typed["jobs"].isdecimal() and 1 <= int(typed["jobs"]) <= 1024):
                raise PetError("The seed and the threads must be whole numbers, with 1 to 1,024 threads.")
            design = form.design
            if isinstance(design, RandomSplit | ByTime):
                share = read_percents("test share", typed["test"])[0] if typed["test"] else type(design).test_percent
                design = replace(design, test_percent=share)  # type: ignore[arg-type]
            elif "folds" in typed:
                design = Folds(int(typed["folds"]) if typed["folds"].isdecimal() else 0)
            design.check_sizes(form.sizes)
            self._setup.change(
                seed=int(typed["seed"]), jobs=int(typed["jobs"]), scheduler=typed["scheduler"], design=design
            )

        form, entries = self._setup.form, dict[str, Entry]()
        if isinstance(form.design, Folds):
            entries["folds"] = Entry(
                "Folds", str(form.design.k), "The number of parts, each of which is held out in turn."
            )
        elif isinstance(form.design, RandomSplit | ByTime):
            share = spell_percents(filter(None, [form.design.test_percent]))
            entries["test"] = Entry(
                "Test share (%)", share, "The same rows at every training size.", example="all the other rows"
            )
        entries |= {
            "seed": Entry("Seed", str(form.seed), "The same seed gives the same splits and the same numbers."),
            "jobs": Entry("Threads", str(form.jobs), "How many fits run at once. It never changes a result."),
            "scheduler": Entry(
                "Cluster", form.scheduler, "The address of a Dask scheduler.", example="none: this computer"
            ),
        }
        FormDialog(self, "More settings", "", entries, take)


def _name(design: Design) -> str:
    if isinstance(design, RandomSplit):
        return "Random splits" + (f", {design.test_percent:g}% to test" if design.test_percent else "")
    if isinstance(design, ByTime | BySite):
        return f"The latest rows by {design.column}" if isinstance(design, ByTime) else f"Each {design.column} in turn"
    return design.name[0].upper() + design.name[1:]


def _line(name: str, *parts: Item) -> QFrame:
    (label := term(name)).setFixedSize(98, 28)
    line = row(label, (column(*parts, gap=5), 1), gap=4)
    line.setAlignment(label, Qt.AlignmentFlag.AlignTop)
    return frame(column(..., line, ..., gap=0))
