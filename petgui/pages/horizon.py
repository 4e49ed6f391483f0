"""For an outcome with follow-up: the risk over time, on which the horizon is chosen."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from petcore.report.chart import ACCENT, GUIDE, Axis, Chart, Line, Panel
from petgui.charts.view import ChartView
from petgui.content.messages import Option, RiskOverTime
from petgui.kit.controls import Chips, Segments, field, text
from petgui.kit.layouts import row
from petgui.kit.parts import Card
from petgui.state.table import OpenTable

_UNITS = [Option(unit, unit.capitalize()) for unit in ("days", "months", "years")]


class HorizonCard(Card):
    def __init__(self, table: OpenTable) -> None:
        self._table, self.chart, self.unit, self.usual = table, ChartView(), Segments(_UNITS), Chips()
        self.typed = field("Horizon", placeholder="or type a horizon, in that unit")
        self.chart.setFixedHeight(140)
        self.chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chart.setAccessibleName("Chart: risk over time")
        super().__init__(
            "Risk over time",
            self.chart,
            row(text("The time is in", "label", "muted"), ..., self.unit),
            self.usual,
            self.typed,
            note="Click it to choose the horizon",
        )
        self.chart.followed.connect(table.change)
        self.usual.chosen.connect(lambda horizon: table.change({"horizon": horizon}))
        self.unit.chosen.connect(lambda unit: table.describe(table.choices.follow_up or "", {"unit": unit}))
        self.typed.returnPressed.connect(lambda: table.change({"horizon": self.typed.text().strip() or None}))

    def display(self, found: RiskOverTime) -> None:
        choices = self._table.choices
        self.unit.display(found.unit)
        self.usual.display(found.horizons, [choices.horizon])
        self.typed.setText(f"{choices.horizon:.10g}" if choices.horizon else "")
        self.chart.setVisible(bool(len(found.times)))
        if len(found.times):
            top = max(1.1 * float(found.risks.max()), 0.01)
            pairs = list(zip(found.times.tolist(), found.risks.tolist(), strict=True))
            tips, links = zip(*((f"{risk:.0%} by {time:,g}", {"horizon": time}) for time, risk in pairs), strict=True)
            marks = [Line(np.full(2, choices.horizon or np.nan), np.array([0, top]), GUIDE)]
            marks.append(Line(found.times, found.risks, ACCENT, tips=tips, links=links))
            y = Axis(
                "",
                (0, top),
                {at: f"{at:.0%}" for at in np.arange(0, top, 0.01 if top < 0.06 else 0.05 if top < 0.3 else 0.2)},
            )
            self.chart.display(Chart([Panel("", Axis("", (0, float(found.times[-1]))), y, list(marks))]))
