"""How to test: on which rows, beside which outside scores, and in which subgroups."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QListWidget, QListWidgetItem, QSpinBox

from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design
from petcore.designs.external import External, NoTraining
from petcore.designs.folds import MOST_FOLDS, Folds
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.study.suggestions import ColumnUses
from petgui.common.widgets import Form, plain_caption, plain_label, push_button

_KINDS: dict[type[Design], tuple[str, str]] = {
    Folds: ("Folds of the table", "Every row is held out once. It tells how a model does on rows like these."),
    RandomSplit: ("Random splits", "The rows that are left after each draw of training rows."),
    External: ("Another table", "Does the model hold elsewhere?"),
    ByTime: ("The latest rows", "Does the model hold later? It is trained on earlier rows only."),
    BySite: ("Each site in turn", "Does the model hold at a new hospital or branch?"),
    NoTraining: ("All rows: train nothing", "Only the columns of probabilities ticked below are judged."),
}
_MOST_LISTED, _MOST_LINES = 200, 4


class ColumnTicks(QListWidget):
    """Columns side by side, each with a box to tick."""

    def __init__(self) -> None:
        super().__init__(flow=QListWidget.Flow.LeftToRight, isWrapping=True, spacing=2)  # type: ignore[call-arg]
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fill(self, names: Sequence[str], ticked: Collection[str]) -> None:
        self.blockSignals(True)
        self.clear()
        for name in dict.fromkeys([*ticked, *names[:_MOST_LISTED]]):
            state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self).setCheckState(state)
        self.blockSignals(False)
        width = sum(self.sizeHintForIndex(self.model().index(row, 0)).width() for row in range(self.count()))
        lines = min(1 + width // (25 * self.fontMetrics().averageCharWidth()), _MOST_LINES)
        self.setFixedHeight(lines * (max(self.sizeHintForRow(0), 1) + 2) + 8)

    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)


class DesignForm(Form):
    changed = Signal()
    kind_chosen = Signal()  # by the user
    file_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._uses, self._test_name = ColumnUses(), ""
        self._shown: Design = RandomSplit()
        self.kinds, self.column, self.hint = QComboBox(), QComboBox(), plain_label(muted=True, scale=0.92)
        self.column.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.folds = QSpinBox(minimum=2, maximum=MOST_FOLDS, value=5)
        self.share = QDoubleSpinBox(maximum=99, decimals=1, singleStep=5, suffix="%")
        self.share.setSpecialValueText("all the other rows")
        self.file = push_button("", self.file_wanted.emit)
        self.internal = QCheckBox("Validate internally too", checked=True)  # type: ignore[call-overload]
        self.scores, self.subgroups = ColumnTicks(), ColumnTicks()
        self.add("Test on", self.kinds, "The rows on which the models are judged. They are never trained on.")
        self.rows.addRow(self.hint)
        self.add("Folds", self.folds, "The number of parts, each of which is held out in turn.")
        self.add("By column", self.column, "The column that parts the rows. It is not learned from.")
        self.add("Test share", self.share, "The share of the rows to test on, the same at all training sizes.")
        self.add("Test table", self.file, "A table with the same features and outcome.")
        self.add("", self.internal, "The model is chosen within your own table, so that the test table stays a test.")
        self.add("Also judge", self.scores, "Other models' probabilities. They are judged, and never learned from.")
        self.add("Subgroups", self.subgroups, "Columns to break the results down by.")
        self.kinds.activated.connect(self._on_kind)
        for signal in (self.column.activated, self.folds.valueChanged, self.share.valueChanged, self.internal.toggled):
            signal.connect(self.changed)
        for ticks in (self.scores, self.subgroups):
            ticks.itemChanged.connect(self.changed)
        self.show_design(self._shown)

    @property
    def kind(self) -> type[Design]:
        return list(_KINDS)[self.kinds.currentData()]

    def show_design(self, design: Design) -> None:
        self._shown = design
        self.blockSignals(True)
        self.folds.setValue(design.k if isinstance(design, Folds) else 5)
        self.share.setValue(getattr(design, "test_percent", None) or 0)
        self.blockSignals(False)
        self._list_kinds(type(design), getattr(design, "column", ""))

    def offer(self, uses: ColumnUses, test_name: str) -> None:
        """What the one ticked table allows. With several tables, or none, `uses` is empty."""
        self._uses, self._test_name = uses, test_name
        self._list_kinds(self.kind, self.column.currentText())

    def show_columns(self, uses: ColumnUses, scores: Collection[str], subgroups: Collection[str]) -> None:
        """`uses` are those of the table that is tested on."""
        for ticks, names, ticked in ((self.scores, uses.scores, scores), (self.subgroups, uses.subgroups, subgroups)):
            ticks.fill(names, ticked)
            self.rows.setRowVisible(ticks, ticks.count() > 0)

    def _list_kinds(self, kind: type[Design], column: str) -> None:
        uses = self._uses
        possible = {External: uses.features, ByTime: uses.times, BySite: uses.sites, NoTraining: uses.scores}
        self.kinds.clear()
        for place, (each, (label, _)) in enumerate(_KINDS.items()):
            if each is kind or possible.get(each, uses.features or not uses.n_rows):
                self.kinds.addItem(label, place)
        self.kinds.setCurrentIndex(self.kinds.findData(list(_KINDS).index(kind)))
        self._show_rows(column)

    def _on_kind(self) -> None:
        self.share.setValue(ByTime.test_percent if self.kind is ByTime else 0)
        self._show_rows("")
        self.kind_chosen.emit()

    def _show_rows(self, column: str) -> None:
        kind, likely = self.kind, self._uses.likely
        self.column.clear()
        names = self._uses.times if kind is ByTime else self._uses.sites
        self.column.addItems(list(dict.fromkeys(filter(None, [column, *names]))))
        self.file.setText(plain_caption(self._test_name) or "Choose a File…")
        self.rows.setRowVisible(self.folds, kind is Folds)
        self.rows.setRowVisible(self.column, kind in (ByTime, BySite))
        self.rows.setRowVisible(self.share, kind in (ByTime, RandomSplit))
        self.rows.setRowVisible(self.file, kind is External)
        self.rows.setRowVisible(self.internal, kind is External)
        harder = [f"the latest rows by {name}" for name in likely.get("time", ())[:1]]
        harder += [f"each {name} in turn" for name in likely.get("site", ())[:1]]
        advice = f"For a model to be used later or elsewhere, test on {', '.join(harder)}, or another table."
        self.hint.setText(advice if harder and kind.evidence == "splits" else _KINDS[kind][1])

    def design(self) -> Design:
        """Raises PetError, saying what to mend."""
        kind, column, share = self.kind, self.column.currentText(), self.share.value() or None
        stored_share = getattr(self._shown, "test_percent", None)
        if stored_share and share == round(stored_share, 1):
            share = stored_share  # it may have more decimals than are shown
        if kind is External:
            if not self._test_name:
                raise PetError("Choose the table to test on.")
            return External(self._test_name)
        if kind is ByTime:
            return ByTime(column, share or ByTime.test_percent)
        if kind is BySite:
            return BySite(column, self._uses.n_sites.get(column) or getattr(self._shown, "n_sites", 0))
        return (
            Folds(self.folds.value()) if kind is Folds else RandomSplit(share) if kind is RandomSplit else NoTraining()
        )
