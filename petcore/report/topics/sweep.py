"""A score against the value of a setting, and where the gain ends."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.grid import loss
from petcore.analysis.sweep import Sweep, against_best, find_sweeps
from petcore.learners.settings import SETTINGS, Value
from petcore.report.cells import format_cell
from petcore.report.chart import Axis, Chart, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.axes import in_sentence, metric_label, span
from petcore.report.topics.scope import scope
from petcore.report.words import INTERVALS
from petcore.study.storage.reader import Study
from petcore.words import listing

_COLUMNS = ["sweep", "setting", "value", "learner", "mean", "low", "high", "behind", "p_holm", "clearly_behind"]
_HEADERS = {"low": "95% from", "high": "95% to", "p_holm": "p (Holm)"}
_HINTS = {
    "low": "The best value's mean, plus either end of the interval of the paired difference from it.",
    "behind": "How much worse than the best value of its sweep, paired.",
}
_MOST_OF_THE_GAIN = 0.9
_MOST_TOLD, _MOST_TICKS = 6, 12


def sweep(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    metric = part.grid.finite(selection.metric)
    defined = np.array(part.grid.learners)[np.isfinite(part.grid.overall(metric))]
    if not len(defined):
        raise NothingToShow(f"The {in_sentence(metric)} is undefined here. Choose another metric.")
    if not (sweeps := find_sweeps(study.learners[name] for name in defined)):
        raise NothingToShow(
            "A sweep needs variants of a learner that differ in one setting. Add some, such as "
            "baggedC4.4[trees=1|5|25]."
        )
    tables = [_table(each, against_best(each, part.grid, metric, part.fixed_rows), metric) for each in sweeps]
    answer = [_finding(each, table, metric) for each, table in zip(sweeps, tables, strict=True)]
    if len(answer) > _MOST_TOLD:
        answer[_MOST_TOLD - 1 :] = [f"The table has {len(answer) - _MOST_TOLD + 1} more sweeps."]

    styles = {each.name: _style(part.styles[list(each.learners.values())[-1]]) for each in sweeps}
    panels = []
    for setting in dict.fromkeys(each.setting for each in sweeps):
        ours = [(each, table) for each, table in zip(sweeps, tables, strict=True) if each.setting == setting]
        places, x = _setting_axis(setting, [list(each.learners) for each, _ in ours])
        lines = [_line(each, table, places, styles[each.name]) for each, table in ours]
        y = Axis(metric_label(metric), span(*(table[["mean", "low", "high"]] for _, table in ours)))
        panels.append(Panel("", x, y, list(lines)))
    pairs = INTERVALS[study.plan.design.evidence] if part.dataset else "The pairs are the data sets."
    return Exhibit(
        f"Sweep of {listing(dict.fromkeys(each.setting for each in sweeps))}: {part.where}",
        (*answer, *part.notes),
        f"Whiskers are 95% intervals of the paired difference from the best value, which therefore has none. {pairs}",
        Chart(panels, min(2, len(panels)), styles),
        Table(pd.concat(tables, ignore_index=True)[_COLUMNS], _HEADERS | {"mean": metric_label(metric)}, _HINTS),
    )


def _table(found: Sweep, gains: pd.DataFrame, metric: str) -> pd.DataFrame:
    """With the intervals on the score's own scale."""
    best = gains["mean"][gains["is_best"]].iloc[0]
    low, high = np.sort(best - loss(metric, gains[["low", "high"]].to_numpy()), axis=1).T
    values = pd.Series(["no limit" if value is None else value for value in found.learners])
    return gains.assign(
        sweep=found.name,
        setting=found.setting,
        value=values,
        behind=0 - gains["gain"],
        least_behind=-gains["high"],
        most_behind=-gains["low"],
        low=low,
        high=high,
        clearly_behind=gains["clear"],
    )


def _spelled(value: Value) -> str:
    return "no limit" if value is None else value if isinstance(value, str) else f"{value:,g}"


def _finding(found: Sweep, table: pd.DataFrame, metric: str) -> str:
    values, score = list(map(_spelled, found.learners)), in_sentence(metric)
    best, behind = int(table["is_best"].argmax()), table["clearly_behind"].to_numpy()
    text = (
        f"{found.name} has its best {score}, {format_cell(table['mean'][best])}, at {found.setting} = {values[best]}."
    )
    if table["p_holm"].isna().all():
        return f"{text} These results give no interval, so they cannot say where the gain ends."
    if not behind.any():
        worst = table["most_behind"].idxmax()
        return (
            f"{text} No other value is clearly worse, so these results cannot say where the gain ends. With "
            f"{found.setting} = {values[worst]} it could be worse by up to {format_cell(table['most_behind'][worst])}."
        )
    if SETTINGS[found.setting].words or not behind[:best].any():
        return f"{text} It does clearly worse at {listing(np.array(values)[behind], 8)}."
    worse = np.array(values)[best:][behind[best:]]
    again = f" It does clearly worse again at {listing(worse, 8)}." if len(worse) else ""
    return (
        f"{text} {_end_of_gain(values, table, is_open=best == len(values) - 1 and None not in found.learners)}{again}"
    )


def _end_of_gain(values: list[str], table: pd.DataFrame, *, is_open: bool) -> str:
    """By the size of what is left, since a test would put the end wherever its power happens to run out.

    `is_open` says that the best value is the largest so far, and that larger ones could be tried.
    """
    best, left = int(table["is_best"].argmax()), table["behind"].to_numpy()
    start = int(left[:best].argmax())
    enough = start + int(np.argmax(left[start:] <= (1 - _MOST_OF_THE_GAIN) * left[start]))
    last = min(enough, best - 1)
    row = table.iloc[last]
    ends = f"{format_cell(row['least_behind'])} to {format_cell(row['most_behind'])}"
    step = f"going from {values[last]} to {values[best]} gains {format_cell(row['behind'])} ({ends})"
    if enough < best:
        share = f"{1 - left[enough] / left[start]:.0%} of the gain from {values[start]} to {values[best]}"
        return f"The gain all but ends at {values[enough]}, which has {share}: {step}."
    if not is_open:
        return f"The gain ends there: {step}, and no larger value adds to it."
    return f"The gain {'has not' if row['clearly_behind'] else 'may not have'} ended: {step}. Try larger values."


def _setting_axis(setting: str, sweeps: list[list[Value]]) -> tuple[dict[Value, float], Axis]:
    """Where each value stands. Words, no limit, and a zero among far larger numbers have no place on a scale."""
    label, words = SETTINGS[setting].label, SETTINGS[setting].words
    present = {value for values in sweeps for value in values}
    numbers = sorted(value for value in present if isinstance(value, int | float))
    values: list[Value] = [*numbers, *(word for word in (*words, None) if word in present)]
    positive = [number for number in numbers if number > 0]
    is_wide = len(positive) > 1 and positive[-1] >= 10 * positive[0]
    if len(numbers) < len(values) or (is_wide and len(positive) < len(numbers)):
        x = np.arange(len(values), dtype=float)
    else:
        x, label = (np.log10(numbers), f"{label} (log scale)") if is_wide else (np.array(numbers, float), label)
    ticks = list(zip(x.tolist(), map(_spelled, values), strict=True))[:: 1 + len(x) // _MOST_TICKS]
    return dict(zip(values, x.tolist(), strict=True)), Axis(label, span(x), dict(ticks))


def _style(style: Style) -> Style:
    return replace(style, marker=style.marker or "o", width=1.0)


def _line(found: Sweep, table: pd.DataFrame, places: dict[Value, float], style: Style) -> Line:
    x = np.array([places[value] for value in found.learners])
    y, low, high = table[["mean", "low", "high"]].to_numpy().T
    tips = tuple(f"{row.learner}: {format_cell(row.mean)}" for row in table.itertuples())
    return Line(x, y, style, found.name, low, high, whiskers=True, tips=tips)
