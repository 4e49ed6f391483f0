"""Set-up: the data sets and the learners to choose from, and what they come to."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QMenu

from petcore.data.catalogue import CATALOGUE
from petcore.learners.registry import all_learners
from petcore.learners.variants import find_variant
from petcore.report.style import learner_style
from petcore.study.presets import PRESETS
from petgui.content.messages import Option
from petgui.dialogs.form import ask_for_variant
from petgui.kit.controls import Act, Button, Chips, Picker, Segments, field, plain_tip, term, text
from petgui.kit.layouts import column, frame, row, scrolling
from petgui.kit.painting import RIGHT, draw_bar, draw_icon, write
from petgui.kit.parts import Card, PaintedButton, drop_zone
from petgui.kit.theme import GUTTER, PADDING
from petgui.lab import Lab
from petgui.pages.page import Page
from petgui.pages.splits import SplitsCard
from petgui.state.draft import Source
from petgui.state.setup import Setup

_FILTERS = {  # from a data set's rows and positives
    "All": lambda rows, positives: True,
    "Small": lambda rows, positives: rows < 1000,
    "Large": lambda rows, positives: rows >= 1000,
    "Rare outcome": lambda rows, positives: positives < 0.25 * rows,
}
_GROUPS = {  # by a learner's family, or else its name
    "Recommended": ("PETBlend", "PETBoost", "PETForest", "ShrunkTree"),
    "One tree": ("C4.5",),
    "All leaves vote": ("CFT", "CalibratedCFT"),
    "Many trees": ("Bagged", "Random"),
    "Yardsticks": ("Regression", "scikit-learn"),
    "Others": (),
}
_ACROSS = 3  # tiles


class DatasetsCard(Card):
    def __init__(self, lab: Lab) -> None:
        setup = self._setup = lab.setup
        self.all = Button(
            "Choose all",
            lambda: setup.change(datasets=tuple(n for n in self._listed() if setup.sources[n].load)),
            "link",
        )
        self.clear = Button("Clear", lambda: setup.change(datasets=()), "link")
        self.search = field("Search the data sets", placeholder="Search", picture="magnifying-glass")
        self.filter, self._grid = Segments([Option(name, name) for name in _FILTERS]), QGridLayout()
        self._grid.setSpacing(8)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._lab, self._order = lab, list[str]()
        self.tiles: dict[str, PaintedButton] = {}
        self.add = drop_zone(partial(lab.choose_table, joins=True), "plus-bold", "Add your table")
        tiles = scrolling(column((self._grid, 100), ..., gap=0))
        super().__init__("Data sets", row((self.search, 1), self.filter), (tiles, 1), tools=(self.all, self.clear))
        for signal in (self.search.textChanged, self.filter.chosen):
            signal.connect(self.display)

    def _listed(self) -> list[str]:
        """The user's own first, and those that do not ship last."""
        wanted, suits = self.search.text().strip().casefold(), _FILTERS[self.filter.value]
        found = [
            s
            for s in self._setup.sources.values()
            if wanted in s.name.casefold() and suits(*(s.size or (0, 0, 0))[::2])
        ]
        return [s.name for s in sorted(found, key=lambda s: (s.name in CATALOGUE, s.load is None))]

    def display(self) -> None:
        setup, names = self._setup, self._listed()
        self.note.setText(f"{len(setup.form.datasets)} chosen")
        for name in (name for name in names if name not in self.tiles):
            self.tiles[name] = PaintedButton(
                name, partial(self._switch, name), "choice", partial(self._paint, name), 66
            )
            self.tiles[name].setCheckable(True)
            self.tiles[name].setMaximumHeight(96)
        if names != self._order:
            self._order = names
            for tile in (*self.tiles.values(), self.add):
                self._grid.removeWidget(tile)
                tile.hide()
            self.add.setMaximumHeight(96)
            for place, tile in enumerate([*(self.tiles[name] for name in names), self.add]):
                self._grid.addWidget(tile, *divmod(place, _ACROSS))
                self._grid.setColumnStretch(place % _ACROSS, 1)
                tile.show()
        for name, tile in self.tiles.items():
            tile.setChecked(name in setup.form.datasets)
            tile.setToolTip(plain_tip(setup.sources[name].hint))

    def _switch(self, name: str) -> None:
        if self._setup.sources[name].load:
            self._setup.switch("datasets", name)
        else:
            self.display()
            self._lab.offer_dataset(name)

    def _paint(self, name: str, painter: QPainter, area: QRectF) -> None:
        source: Source = self._setup.sources[name]
        is_on, width, top = name in self._setup.form.datasets, area.width() - 24, max(area.height() / 2 - 34, 6)
        write(painter, QRectF(12, top, width - 18, 18), name, "strong", "text" if source.load else "muted")
        picture = "check-square-fill" if is_on else "square" if source.load else "download-simple"
        draw_icon(painter, area.right() - 28, top + 9, picture, "accent" if is_on else "muted", 18)
        rows, features, positives = source.size or (0, 0, 0)
        about = (
            f"{rows:,} rows · {features:,} {'columns' if width > 150 else 'col.'}" if rows else "Synthetic, with noise"
        )
        write(
            painter,
            QRectF(12, top + 18, width + 8, 17),
            about if source.load else "Not included: get it",
            "note",
            "muted",
        )
        if rows:
            bottom = area.bottom() - top - 8
            draw_bar(painter, QRectF(12, bottom - 3, width - 58, 6), positives / rows, "accent" if is_on else "edge")
            write(painter, QRectF(12, bottom - 8, width, 16), f"{positives / rows:.0%} yes", "note", "soft", RIGHT)


class LearnersCard(Card):
    def __init__(self, setup: Setup) -> None:
        self._setup, self._variants = setup, dict[str, None]()
        self.variant, self.clear = (
            Button("Add a variant", None, "link", "plus-bold"),
            Button("Clear", lambda: setup.change(learners=()), "link"),
        )
        self.variant.setMenu(QMenu(self.variant))
        for name in all_learners():
            self.variant.menu().addAction(
                name, partial(ask_for_variant, self.variant, name, partial(setup.switch, "learners"))
            )
        self.groups, lines = {name: Chips() for name in _GROUPS}, column(gap=3)
        self._lines: dict[str, QFrame] = {}
        for name, chips in self.groups.items():
            (label := text(name, "label", "muted")).setFixedSize(98, 28)
            self._lines[name] = frame(column(..., row(label, (chips, 1), gap=4), ..., gap=0))
            lines.addWidget(self._lines[name], 1)
            chips.chosen.connect(partial(setup.switch, "learners"))
        super().__init__("Learners", (lines, 1), tools=(self.variant, self.clear))

    def display(self) -> None:
        """A variant stays on offer once it has been made."""
        form, specs = self._setup.form, all_learners()
        self._variants |= dict.fromkeys(name for name in form.learners if name not in specs)
        options: dict[str, list[Option]] = {name: [] for name in _GROUPS}
        for name in (*dict.fromkeys([*_GROUPS["Recommended"], *specs]), *self._variants):
            variant, family = find_variant(name), specs[name].family if name in specs else ""
            group = next(
                (group for group, members in _GROUPS.items() if name in members or family in members), "Others"
            )
            hint = variant.spec.description if variant else "The study has its results, but it cannot be run here."
            options[group].append(
                Option(name, name, hint, learner_style(name, form.learners) if name in form.learners else None)
            )
        for group, chips in self.groups.items():
            chips.display(options[group], form.learners)
            self._lines[group].setVisible(bool(options[group]))
        note = f"{len(form.learners)} chosen"
        if form.sweep:
            note = f"{len(form.sweep.values)} variants of {form.sweep.learner}"
            note += f", and {len(form.learners)} more" * bool(form.learners)
        self.note.setText(note)
        self.setEnabled(form.design.trains)


class SumCard(QFrame):
    """The number of fits, as the product that it is."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._setup, line = setup, row(gap=6, margins=(PADDING, 3, PADDING, 6))
        self.figures = {
            name: text(role="figure", tone="accent" * (name == "fits"))
            for name in ("data sets", "learners", "splits", "repeats", "fits", "time")
        }
        self._captions = {name: term(name, "note") for name in self.figures}
        for name, sign in zip(self.figures, "×××= ", strict=False):
            line.addLayout(column(self.figures[name], self._captions[name], gap=0))
            for part in (None, text(sign, tone="muted"), None):
                if part:
                    line.addWidget(part)
                else:
                    line.addStretch(1)
        line.addLayout(column(self.figures["time"], self._captions["time"], gap=0))
        self._captions["time"].setText("on this computer")
        self._captions["splits"].setToolTip(
            "The training sizes, times any folds and class shares, and any test table's."
        )
        self.setLayout(line)

    def display(self) -> None:
        setup, form = self._setup, self._setup.form
        n_models, n_splits = (
            len(form.learners) + len(form.scores),
            len(form.sizes) * form.design.n_folds * (1 + len(form.shares)),
        )
        n_models += len(form.sweep.values) if form.sweep else 0
        numbers = [len(form.datasets), n_models, n_splits, form.repeats, setup.outlook.n_fits]
        for name, number in zip(self.figures, numbers, strict=False):
            self.figures[name].setText(f"{number:,}")
            self._captions[name].setText(name.removesuffix("s" * (number == 1)))
        is_product = numbers[0] * n_models * n_splits * form.repeats == numbers[4]
        self._captions["fits"].setText("fits" if is_product else "fits to do")
        self.figures["time"].setText(f"About {setup.duration}" if setup.duration else "–")


class SetupPage(Page):
    first_tab = "setup"

    def __init__(self, lab: Lab) -> None:
        super().__init__(
            lab,
            "Set up an experiment",
            "Each learner is trained on each data set, then tested on rows that it never saw.",
        )
        presets = [Option(name, preset.label, preset.description) for name, preset in PRESETS.items()]
        self.preset = Picker("Start from a preset", presets, prefix=True)
        self.preset.display(None)
        self.preset.chosen.connect(lab.setup.show_preset)
        self.preset.chosen.connect(lambda: self.preset.display(None))
        self.look = Button("See the data", partial(lab.go, "Data"), picture="table")
        for tool in (self.look, self.preset):
            self.tools.addWidget(tool)
        lab.setup.changed.connect(self._display)

    def make(self, tab: str) -> QLayout:
        self.datasets, self.learners = DatasetsCard(self.lab), LearnersCard(self.lab.setup)
        self.splits, self.sum = SplitsCard(self.lab), SumCard(self.lab.setup)
        choices = scrolling(column((self.learners, 1), (self.splits, 1), gap=GUTTER))
        return row((self.datasets, 10), (column((choices, 1), self.sum, gap=GUTTER), 13), gap=GUTTER)

    def preparations(self) -> Iterator[Act]:
        yield all_learners  # which looks for plug-ins
        yield from super().preparations()
        yield from (card.display for card in (self.datasets, self.learners, self.splits))

    def showEvent(self, event: QShowEvent) -> None:
        self._display()

    def _display(self) -> None:
        if self.isVisible() and self.tab:
            self.look.setVisible(len(self.lab.setup.form.datasets) == 1 or self.lab.setup.reads_table)
            for card in (self.datasets, self.learners, self.splits, self.sum):
                card.display()
