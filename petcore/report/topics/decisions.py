"""What to do with the probabilities: ROC, precision and recall, lift, and expected cost."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis import decisions
from petcore.analysis.measures import AUC
from petcore.analysis.reliability import base_rate
from petcore.evaluation.counts import Counts
from petcore.report.cells import format_cell, with_interval
from petcore.report.chart import GUIDE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import UNIT, guide, risk_axis, span
from petcore.report.topics.scope import NothingToShow, Scope, focus, scope
from petcore.report.words import amount
from petcore.study.storage.reader import Study

_CAPTION = "Each curve is the mean of the repeats, and higher is better. The dashed grey line is chance."


def roc(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, table = focus(part, selection), _curves(part, decisions.roc)
    auc = with_interval(part.evidence.estimate(AUC, learner), 3)
    answer = (
        f"{learner} has an AUC of {auc}. At 10% false alarms it finds {_height(table, learner, 0.1):.0%} of the "
        "positives."
    )
    return _exhibit("ROC curve", part, learner, table, answer, roc_panel(part, learner, table))


def roc_panel(part: Scope, learner: str, table: pd.DataFrame | None = None) -> Panel:
    axes = risk_axis("False alarms (1 − specificity)", 1), risk_axis("Positives found (sensitivity)", 1)
    panel = _panel(part, learner, _curves(part, decisions.roc) if table is None else table, axes, (0, 1))
    auc = with_interval(part.evidence.estimate(AUC, learner), 3)
    panel.marks.append(Label(0.98, 0.07, f"AUC {auc}", align="right"))
    return panel


def precision_recall(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, table = focus(part, selection), _curves(part, decisions.precision_recall)
    answer = (
        f"When {learner} finds 80% of the positives, {_height(table, learner, 0.8):.0%} of the rows that it flags "
        "are positive."
    )
    axes = (
        risk_axis("Positives found (recall, or sensitivity)", 1),
        risk_axis("Flagged rows that are positive (precision)", 1),
    )
    panel = _panel(part, learner, table, axes, (base_rate(part.counts(learner)),) * 2)
    return _exhibit("Precision and recall", part, learner, table, answer, panel)


def lift(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, table = focus(part, selection), _curves(part, decisions.lift)
    found = _height(table, learner, 0.2)
    answer = (
        f"The fifth of the rows that {learner} finds likeliest holds {found:.0%} of the positives, "
        f"{found / 0.2:.1f} times as many as by chance."
    )
    axes = risk_axis("Share of rows taken, likeliest first", 1), risk_axis("Share of positives found", 1)
    return _exhibit("Lift", part, learner, table, answer, _panel(part, learner, table, axes, (0, 1)))


def cost(study: Study, selection: Selection) -> Exhibit:
    costs = false_alarm, miss = selection.false_positive_cost, selection.false_negative_cost
    if not (min(costs) >= 0 and 0 < sum(costs) < math.inf):
        raise NothingToShow("Give two costs of 0 or more, at least one of them above 0.")
    part = scope(study, selection)
    table = _curves(part, lambda repeats: decisions.expected_cost(repeats, *costs))
    learner, threshold = focus(part, selection), decisions.break_even(*costs)
    own = table[table["learner"] == learner]
    chosen, cheapest = own[own["threshold"] == threshold].iloc[0], own.loc[own["cost"].idxmin()]
    share = base_rate(part.counts(learner))
    blind = min(miss * share, false_alarm * (1 - share))

    def tip(row: list) -> str:
        name, at, each, *confusion = row
        counts = "{} true and {} false positives, {} false and {} true negatives".format(*map(amount, confusion))
        return f"{name} above {at:.3g}: {format_cell(each)} a row\n{counts}"

    # The ends of a curve can be many times its minimum, and would flatten the part that matters.
    ceiling = max(1.6 * blind, 1.1 * table["cost"][table["threshold"] == threshold].max())
    y = Axis("Cost per row (lower is better)", span(0, min(max(table["cost"].max(), blind), ceiling), margin=0.02))
    legend = (
        part.styles
        | plain_lines(part, learner)
        | {"Break-even threshold": GUIDE, "Same answer for all rows": replace(GUIDE, dashes=(1, 2))}
    )
    marks: list[Line | Box | Label] = [
        guide((threshold, threshold), y.limits, "Break-even threshold"),
        replace(guide((0, 1), (blind, blind), "Same answer for all rows"), style=legend["Same answer for all rows"]),
        *_lines(part, learner, table, tip),
    ]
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
        Chart(
            [Panel("", Axis(f"Act where the probability of {part.schema.event} is above", UNIT), y, marks)],
            legend=legend,
        ),
        Table(table),
        detail=Table(own[own["threshold"] == threshold].reset_index(drop=True), {"cost": "Cost per row"}),
    )


def _curves(part: Scope, curve: Callable[[list[Counts]], pd.DataFrame]) -> pd.DataFrame:
    """The learners' curves in one table, whose first columns are the learner, x and y."""
    curves = {name: curve(part.counts(name)) for name in part.styles}
    table = pd.concat(curves, names=["learner"]).reset_index(level=0).dropna(ignore_index=True)
    if table.empty:
        raise NothingToShow("This needs test rows of both classes, and no test set here has them.")
    return table


def _height(table: pd.DataFrame, learner: str, x: float) -> float:
    own = table[table["learner"] == learner]
    return float(np.interp(x, own.iloc[:, 1], own.iloc[:, 2]))


def _lines(part: Scope, learner: str, table: pd.DataFrame, tip: Callable[[list], str]) -> list[Line]:
    curves, lines = dict(list(table.groupby("learner", sort=False))), []
    for name, style in plain_lines(part, learner).items():
        if name in curves:
            x, y = curves[name].iloc[:, 1].to_numpy(), curves[name].iloc[:, 2].to_numpy()
            lines.append(Line(x, y, style, name, tips=tuple(map(tip, curves[name].to_numpy().tolist()))))
    return lines


def plain_lines(part: Scope, learner: str) -> dict[str, Style]:
    """For curves of many points: the styles in drawing order, without markers."""
    return {name: replace(style, marker="") for name, style in part.emphasising(learner).items()}


def _panel(
    part: Scope, learner: str, table: pd.DataFrame, axes: tuple[Axis, Axis], chance: tuple[float, float]
) -> Panel:
    x_name, y_name = (column.replace("_", " ") for column in table.columns[1:])
    lines = _lines(part, learner, table, lambda row: f"{row[0]}\n{x_name} {row[1]:.1%}, {y_name} {row[2]:.1%}")
    return Panel("", *axes, [guide((0, 1), chance), *lines])


def _exhibit(title: str, part: Scope, learner: str, table: pd.DataFrame, answer: str, panel: Panel) -> Exhibit:
    auc = part.evidence.estimate(AUC, learner)
    if auc.value < 0.6 and auc.low <= 0.5:
        answer = f"{learner} does not rank the rows clearly better than chance: its AUC is {with_interval(auc, 3)}."
    chart = Chart([panel], legend=part.styles | plain_lines(part, learner))
    return Exhibit(f"{title} of {learner}: {part.where}", (answer, *part.notes), _CAPTION, chart, Table(table))
