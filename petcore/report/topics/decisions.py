"""What to do with the probabilities: ROC, precision and recall, lift, and expected cost."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis import decisions
from petcore.analysis.comparison import ranks_by_chance
from petcore.analysis.grid import mean
from petcore.metrics.counts import Counts
from petcore.report.cells import format_cell
from petcore.report.chart import GUIDE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import UNIT, guide, span
from petcore.report.topics.scope import NothingToShow, Scope, focus, scope
from petcore.report.words import amount, listing
from petcore.study.storage.reader import Study

_CHANCE = "Chance"
_CAPTION = "Each curve is the mean of the repeats, taken at fixed points of the horizontal axis."


def roc(study: Study, selection: Selection) -> Exhibit:
    part, table = _curves(study, selection, decisions.roc)
    name, found = _highest(table, 0.1)
    answer = f"At 10% false alarms, {name}: {found:.0%} of the positives are found."
    axes = Axis("False positive rate (lower is better)", UNIT), Axis("True positive rate (higher is better)", UNIT)
    return _exhibit("ROC curves", part, table, answer, axes, (0, 1))


def precision_recall(study: Study, selection: Selection) -> Exhibit:
    part, table = _curves(study, selection, decisions.precision_recall)
    name, precision = _highest(table, 0.8)
    answer = f"With 80% of the positives found, {name}: the precision is {precision:.0%}."
    axes = Axis("Recall (higher is better)", UNIT), Axis("Precision (higher is better)", UNIT)
    about = study.descriptions[part.grid.datasets[0]]
    return _exhibit("Precision and recall", part, table, answer, axes, (about.n_positive / about.n_rows,) * 2)


def lift(study: Study, selection: Selection) -> Exhibit:
    part, table = _curves(study, selection, decisions.lift)
    name, found = _highest(table, 0.2)
    answer = (
        f"For the likeliest fifth of the rows, {name}: they hold {found:.0%} of the "
        f"positives, {found / 0.2:.1f} times as many as by chance."
    )
    axes = Axis("Share of rows taken, likeliest first", UNIT), Axis("Share of positives found (higher is better)", UNIT)
    return _exhibit("Lift", part, table, answer, axes, (0, 1))


def cost(study: Study, selection: Selection) -> Exhibit:
    costs = false_alarm, miss = selection.false_positive_cost, selection.false_negative_cost
    if not (min(costs) >= 0 and 0 < sum(costs) < math.inf):
        raise NothingToShow("Give two costs of 0 or more, at least one of them above 0.")
    part, table = _curves(study, selection, lambda repeats: decisions.expected_cost(repeats, *costs))
    learner, threshold = focus(part, selection), decisions.break_even(*costs)
    own = table[table["learner"] == learner]
    chosen, cheapest = own[own["threshold"] == threshold].iloc[0], own.loc[own["cost"].idxmin()]
    base_rate = mean((own["true_positives"] + own["false_negatives"]).to_numpy()) / chosen.iloc[3:].sum()
    blind = min(miss * base_rate, false_alarm * (1 - base_rate))

    def tip(row: list) -> str:
        name, at, each, *confusion = row
        counts = "{} true and {} false positives, {} false and {} true negatives".format(*map(amount, confusion))
        return f"{name} above {at:.3g}: {format_cell(each)} a row\n{counts}"

    # The ends of a curve can be many times its minimum, and would flatten the part that matters.
    ceiling = max(1.6 * blind, 1.1 * table["cost"][table["threshold"] == threshold].max())
    y = Axis("Cost per row (lower is better)", span(0, min(max(table["cost"].max(), blind), ceiling), margin=0.02))
    legend = part.styles | {"Break-even threshold": GUIDE, "Same answer for all rows": replace(GUIDE, dashes=(1, 2))}
    marks: list[Line | Box | Label] = [
        guide((threshold, threshold), y.limits, "Break-even threshold"),
        replace(guide((0, 1), (blind, blind), "Same answer for all rows"), style=legend["Same answer for all rows"]),
        *_lines(part, table, tip),
    ]
    positive = study.descriptions[part.grid.datasets[0]].schema.positive
    answer = (
        f"With calibrated probabilities, act above {threshold:.3g}. There {learner} costs {format_cell(chosen.cost)} "
        f"a row, against {format_cell(blind)} for the cheaper of always and never acting."
    )
    if chosen.cost - cheapest.cost < 5e-5:
        answer += " No other threshold would have been cheaper."
    else:
        answer += f" In hindsight its best threshold was {cheapest.threshold:.3g}, at {format_cell(cheapest.cost)}."
    return Exhibit(
        f"Expected cost (false positive {false_alarm:g}, false negative {miss:g}): {part.where}",
        (answer, *part.notes),
        "Counts are means per test set. A threshold picked in hindsight, on these same rows, looks better than it is.",
        Chart([Panel("", Axis(f"Act where the probability of ‘{positive}’ is above", UNIT), y, marks)], legend=legend),
        Table(table),
        detail=Table(own[own["threshold"] == threshold].reset_index(drop=True), {"cost": "Cost per row"}),
    )


def _curves(
    study: Study, selection: Selection, curve: Callable[[list[Counts]], pd.DataFrame]
) -> tuple[Scope, pd.DataFrame]:
    """The learners' curves in one table, whose first columns are the learner, x and y."""
    part = scope(study, selection)
    dataset, size = part.grid.datasets[0], part.grid.train_percents[0]
    curves = {name: curve(study.counts(dataset, name, size)) for name in part.styles}
    table = pd.concat(curves, names=["learner"]).reset_index(level=0).dropna(ignore_index=True)
    if table.empty:
        raise NothingToShow("No test set here holds both classes. Choose a smaller training size.")
    return part, table


def _highest(table: pd.DataFrame, x: float) -> tuple[str, float]:
    """A phrase for whose curve is highest at `x`, and its height."""
    heights = table[table.iloc[:, 1] == x].set_index("learner").iloc[:, 1]
    top = list(heights.index[heights >= heights.max() - 1e-9])
    if len(top) == 1:
        return f"the highest curve is that of {top[0]}", heights.max()
    return f"{'all learners' if len(top) == len(heights) else listing(top)} share the highest curve", heights.max()


def _lines(part: Scope, table: pd.DataFrame, tip: Callable[[list], str]) -> list[Line]:
    """Each curve, and a few markers on it, staggered so that those of neighbours do not pile up."""
    lines = []
    for place, (name, curve) in enumerate(table.groupby("learner", sort=False)):
        x, y, style = curve.iloc[:, 1].to_numpy(), curve.iloc[:, 2].to_numpy(), part.styles[name]
        marked = np.searchsorted(x, (np.arange(4) + (place + 0.5) / len(part.styles)) / 4)
        lines.append(Line(x, y, replace(style, marker=""), name, tips=tuple(map(tip, curve.to_numpy().tolist()))))
        lines.append(Line(x[marked], y[marked], replace(style, width=0), name))
    return lines


def _exhibit(
    title: str, part: Scope, table: pd.DataFrame, answer: str, axes: tuple[Axis, Axis], chance: tuple[float, float]
) -> Exhibit:
    x_name, y_name = (column.replace("_", " ") for column in table.columns[1:])
    lines = _lines(part, table, lambda row: f"{row[0]}\n{x_name} {row[1]:.3f}, {y_name} {row[2]:.3f}")
    chart = Chart([Panel("", *axes, [guide((0, 1), chance, _CHANCE), *lines])], legend=part.styles | {_CHANCE: GUIDE})
    if ranks_by_chance(part.grid):
        answer = "No learner ranks the rows clearly better than chance, so the gaps between these curves mean little."
    return Exhibit(f"{title}: {part.where}", (answer, *part.notes), _CAPTION, chart, Table(table))
