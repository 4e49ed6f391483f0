"""The findings in plain words."""

from collections import Counter

import numpy as np
import pandas as pd

from petcore.analysis.calibration import CANNOT_TELL, Calibration, judge_calibration
from petcore.analysis.comparison import contenders, skill
from petcore.analysis.forecast import Declined, forecast
from petcore.analysis.grid import Grid, mean
from petcore.importing.checks import check
from petcore.report.cells import format_cell, percent
from petcore.report.chart import Axis, Box, Chart, Label, Line, Link, Panel, Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.axes import dot, guide, name_axis, span, stroke
from petcore.report.topics.calibration import calibration_sentence
from petcore.report.topics.forecast import TIMES, outlook
from petcore.report.topics.results import lead_sentence, untestable
from petcore.report.topics.scope import Scope, scope, whole
from petcore.report.words import counted, listing
from petcore.study.storage.reader import Study

_MORE_DATA = {
    "should help": "more data should help",
    "unclear": "a gain from more data is not clear",
    "perfect": "it is perfect already",
}
_HEADERS = {"mse": "MSE", "confidence": "Calibration", "low": "95% from", "high": "95% to"}
_HINTS = {
    "skill": "The share of the error of predicting the base rate that the learner removes.",
    "among_best": "Whether it has the best MSE, or cannot be told from the learner that has.",
}
_CAPTION = (
    "Skill is 1 − MSE / MSE of always predicting the base rate: 0 is no better, and 1 is perfect. Lines are 95% "
    "intervals; open markers are {}."
)


def summary(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    level = contenders(part.grid, "mse")
    answer, chart, table = (_overall if part.dataset is None else _one_dataset)(study, part, level)
    answer += filter(None, [_warnings(study, part), " ".join([*part.notes, *_progress(study)])])
    caption = _CAPTION.format("clearly behind the best learner there")
    return Exhibit(f"Summary: {part.where}", tuple(answer), caption, chart, Table(table, _HEADERS, _HINTS))


def _one_dataset(study: Study, part: Scope, level: list[str]) -> tuple[list[str], Chart, pd.DataFrame]:
    grid, leader = part.grid, level[0]
    table = skill(grid).assign(mse=grid.overall("mse"), among_best=[name in level for name in grid.learners])
    table = table.sort_values("mse", kind="stable", ignore_index=True)
    try:
        ahead = outlook(forecast(whole(study).only(grid.datasets, [leader]), "mse"))
    except Declined as reason:
        ahead = f"There is no forecast of what more data would bring: {reason}."
    answer = [
        f"With {mean(grid['n_train'].ravel()):,.0f} training rows, {lead_sentence(part, 'mse', level)}",
        _skill_sentence(table.iloc[0]),
        calibration_sentence(leader, _calibration(study, grid, leader)),
        ahead,
    ]
    if len(table) > 1 and table["skill"][0] < 0.005 and not table["low"][0] > 0:
        answer[:2] = [
            f"With {mean(grid['n_train'].ravel()):,.0f} training rows, no learner does better than always predicting "
            f"the base rate: the best mean MSE is {format_cell(table['mse'][0])}, that of {leader}. Either the "
            "features say nothing about the outcome, or it takes more rows to see what they say."
        ]
    rows = [(name, part.styles[name], {"topic": "reliability", "learner": name}) for name in table["learner"]]
    return answer, _skill_chart(table, rows, ""), table


def _skill_sentence(row: pd.Series) -> str:
    base = "always predicting the base rate"
    if np.isnan(row.skill):
        return f"The test rows hold one class only, so it cannot be compared with {base}."
    if abs(row.skill) < 0.005 and not row.low > 0:
        within = "" if not row.high - row.low >= 0.005 else f" (skill {percent(row.low, 0)} to {percent(row.high, 0)})"
        return f"It does no better than {base}{within}."
    if row.mse < 5e-5 and row.skill > 0.999:
        return "It is all but perfect on the test rows, which often means that a column gives the outcome away."
    change = f"Its MSE is {percent(abs(row.skill), 0)} {'lower' if row.skill >= 0 else 'higher'} than that of {base}"
    if np.isnan(row.low):
        return f"{change}; one repeat gives no interval for that."
    verdict = "a clear gain" if row.low > 0 else "clearly worse" if row.high < 0 else "which may be chance"
    low, high = percent(row.low, 0), percent(row.high, 0)
    return f"{change}, {verdict}" + ("." if low == high else f" (skill {low} to {high}).")


def _overall(study: Study, part: Scope, level: list[str]) -> tuple[list[str], Chart, pd.DataFrame]:
    leader, everything, records = level[0], whole(study), []
    for name in part.grid.datasets:
        grid = part.grid.only(datasets=[name])
        best = contenders(grid, "mse")
        records.append(
            {"dataset": name}
            | skill(grid.only(learners=[leader])).iloc[0].to_dict()
            | {"among_best": leader in best, "best_learner": best[0]}
            | {"confidence": _calibration(study, grid, leader).verdict}
            | {"more_data": _more_data(everything.only([name], [leader]))}
        )
    table = pd.DataFrame(records).sort_values("skill", ascending=False, kind="stable", ignore_index=True)
    n, sure, ahead = len(table), Counter(table["confidence"]), Counter(table["more_data"])

    lead = f"Trained on {part.grid.train_percents[0]:g}% of the rows, {lead_sentence(part, 'mse', level)}"
    if untestable(part) and len(part.grid.learners) > 1 and part.grid.repeats.min() > 1:
        lead += f" Taken one at a time, it is the best or cannot be told from it on {table['among_best'].sum()} of {n}."
    beats = f"{leader} clearly beats predicting the base rate on {(table['low'] > 0).sum()} of the {n} data sets."
    if len(skills := table["skill"].dropna()):
        beats += (
            f" Its skill runs from {skills.min():z.0%} to {skills.max():z.0%}; the median is {skills.median():z.0%}."
        )
    answer = [
        lead,
        beats,
        _tally(sure, {verdict: f"it is {verdict}" for verdict, _ in sure.most_common() if verdict != CANNOT_TELL})
        or "On no data set is it clearly miscalibrated.",
        _tally(ahead, _MORE_DATA)
        or "There is no forecast of what more data would bring: choose a data set to see why.",
    ]
    if part.grid.repeats.max() < 2:
        answer[1:] = ["With one repeat there are no intervals, so nothing more can be said. Run more repeats."]
    rows = [(name, part.styles[leader], {"dataset": name}) for name in table["dataset"]]
    return answer, _skill_chart(table, rows, leader), table


def _tally(found: Counter, phrases: dict[str, str]) -> str:
    parts = [f"on {counted(found[key], 'data set')} {phrase}" for key, phrase in phrases.items() if found[key]]
    if parts and (rest := found.total() - sum(found[key] for key in phrases)):
        parts.append(f"on {rest} there is no telling")
    return "; ".join(parts).capitalize() + "." if parts else ""


def _calibration(study: Study, grid: Grid, learner: str) -> Calibration:
    return judge_calibration(study.counts(grid.datasets[0], learner, grid.train_percents[0]), grid.test_ratio)


def _more_data(grid: Grid) -> str:
    try:
        fitted = forecast(grid, "mse")
    except Declined:
        return "no forecast"
    if fitted.perfect:
        return "perfect"
    return "should help" if any(fitted.helps(times) for times in TIMES) else "unclear"


def data_warnings(study: Study, dataset: str) -> list[str]:
    return [notice.sentence for notice in check(study.dataset(dataset), study.plan.train_percents)]


def _warnings(study: Study, part: Scope) -> str:
    found = {name: messages for name in part.grid.datasets if (messages := data_warnings(study, name))}
    if part.dataset in found:
        first, rest = found[part.dataset][:3], found[part.dataset][3:]
        return "Mind the data. " + " ".join(first) + (f" The report lists {len(rest)} more." if rest else "")
    return f"There are warnings on {listing(found)}: see the summary of each, or the report." if found else ""


def _progress(study: Study) -> list[str]:
    done, failures, notes = len(study.fits()), study.failures(), []
    if done + len(failures) < study.plan.n_fits:
        notes.append(f"Only {done:,} of {study.plan.n_fits:,} fits are done, so all this may change.")
    if failures:
        notes.append(f"{counted(len(failures), 'fit')} failed. The first: {failures[0]}")
    return notes


def _skill_chart(table: pd.DataFrame, rows: list[tuple[str, Style, Link]], title: str) -> Chart:
    names = name_axis([name for name, _, _ in rows])
    marks: list[Line | Box | Label] = [guide((0, 0), names.limits)]
    for (i, row), (name, style, link) in zip(table.iterrows(), rows, strict=True):
        tip = f"{name}: skill {row.skill:.1%}" + ("" if np.isnan(row.low) else f" ({row.low:.1%} to {row.high:.1%})")
        marks.append(stroke((row.low, row.high), (i, i), style, 1))
        marks.append(dot(row.skill, i, style, tip, hollow=not row.among_best, link=link))
    limits = span(0, table[["skill", "low", "high"]], margin=0.03)
    return Chart([Panel(title, Axis("Skill over the base rate (higher is better)", limits), names, marks)])
