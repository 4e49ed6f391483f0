"""What to do with the probabilities: ROC, precision and recall, and lift."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from petcore.analysis import decisions
from petcore.analysis.reliability import base_rate
from petcore.evaluation.counts import Counts
from petcore.evaluation.ranking import AUC, AVERAGE_PRECISION
from petcore.report.cells import with_interval
from petcore.report.chart import Axis, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.sentences import ranking_words
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.axes import guide, risk_axis
from petcore.report.topics.scope import Source, assess

_CAPTION = "Each curve is the mean of the repeats, and higher is better. The dashed grey line is chance."


def roc(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner, table = part.focus(selection), _curves(part, decisions.roc)
    auc = with_interval(part.evidence.estimate(AUC, learner), 3)
    answer = (
        f"{learner} has an AUC of {auc}. At 10% false alarms it finds {_height(table, learner, 0.1):.0%} of the "
        "positives."
    )
    return _exhibit("ROC curve", part, learner, table, answer, roc_panel(part, learner, table))


def roc_panel(part: Assessment, learner: str, table: pd.DataFrame | None = None) -> Panel:
    axes = risk_axis("False alarms (1 − specificity)", 1), risk_axis("Positives found (sensitivity)", 1)
    panel = _panel(part, learner, _curves(part, decisions.roc) if table is None else table, axes, (0, 1))
    auc = with_interval(part.evidence.estimate(AUC, learner), 3)
    panel.marks.append(Label(0.98, 0.07, f"AUC {auc}", align="right"))
    return panel


def precision_recall(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner, table = part.focus(selection), _curves(part, decisions.precision_recall)
    area, share = part.evidence.estimate(AVERAGE_PRECISION, learner), base_rate(part.evidence.repeats(learner))
    answer = (
        f"The area under the curve is {with_interval(area, 3)}, where chance gives {share:.3f} and 1 is perfect. "
        f"When {learner} finds 80% of the positives, {_height(table, learner, 0.8):.0%} of the rows that it flags "
        "are positive."
    )
    axes = (
        risk_axis("Positives found (recall, or sensitivity)", 1),
        risk_axis("Flagged rows that are positive (precision)", 1),
    )
    panel = _panel(part, learner, table, axes, (share, share))
    return _exhibit("Precision and recall", part, learner, table, answer, panel)


def lift(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner, table = part.focus(selection), _curves(part, decisions.lift)
    found = _height(table, learner, 0.2)
    answer = (
        f"The fifth of the rows that {learner} finds likeliest holds {found:.0%} of the positives, "
        f"{found / 0.2:.1f} times as many as by chance."
    )
    axes = risk_axis("Share of rows taken, likeliest first", 1), risk_axis("Share of positives found", 1)
    return _exhibit("Lift", part, learner, table, answer, _panel(part, learner, table, axes, (0, 1)))


def _curves(part: Assessment, curve: Callable[[list[Counts]], pd.DataFrame]) -> pd.DataFrame:
    """The learners' curves in one table, whose first columns are the learner, x and y."""
    curves = {name: curve(part.evidence.repeats(name)) for name in part.styles}
    table = pd.concat(curves, names=["learner"]).reset_index(level=0).dropna(ignore_index=True)
    if table.empty:
        raise NothingToShow("This needs test rows of both classes, and no test set here has them.")
    return table


def _height(table: pd.DataFrame, learner: str, x: float) -> float:
    own = table[table["learner"] == learner]
    return float(np.interp(x, own.iloc[:, 1], own.iloc[:, 2]))


def _lines(part: Assessment, learner: str, table: pd.DataFrame, tip: Callable[[list], str]) -> list[Line]:
    curves, lines = dict(list(table.groupby("learner", sort=False))), []
    for name, style in part.lines(learner, with_markers=True).items():
        if name in curves:
            x, y = curves[name].iloc[:, 1].to_numpy(), curves[name].iloc[:, 2].to_numpy()
            lines.append(Line(x, y, style, name, tips=tuple(map(tip, curves[name].to_numpy().tolist()))))
    return lines


def _panel(
    part: Assessment, learner: str, table: pd.DataFrame, axes: tuple[Axis, Axis], chance: tuple[float, float]
) -> Panel:
    x_name, y_name = (column.replace("_", " ") for column in table.columns[1:])
    lines = _lines(part, learner, table, lambda row: f"{row[0]}\n{x_name} {row[1]:.1%}, {y_name} {row[2]:.1%}")
    return Panel("", *axes, [guide((0, 1), chance), *lines])


def _exhibit(title: str, part: Assessment, learner: str, table: pd.DataFrame, answer: str, panel: Panel) -> Exhibit:
    if (ranking := part.ranking(learner)).status != "good":
        answer = ranking_words(learner, ranking)
    chart = Chart([panel], legend=part.styles | part.lines(learner, with_markers=True))
    return Exhibit(f"{title} of {learner}: {part.where}", (answer, *part.notes), _CAPTION, chart, Table(table))
