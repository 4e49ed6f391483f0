"""The summary of several data sets."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from petcore.analysis.calibration import CANNOT_TELL, judge_calibration
from petcore.analysis.comparison import contenders, skill
from petcore.analysis.forecast import TIMES, Declined, forecast
from petcore.analysis.grid import Grid
from petcore.analysis.study_evidence import whole
from petcore.report.chart import Chart
from petcore.report.topics.scope import Scope
from petcore.report.topics.skill_chart import skill_chart
from petcore.report.topics.standing import lead_sentence, untestable
from petcore.report.words import counted

_MORE_ROWS = {
    "should help": "more rows should help",
    "unclear": "a gain is not clear",
    "perfect": "it is perfect already",
}


def overall_answer(part: Scope, learner: str) -> tuple[dict[str, str], Chart, pd.DataFrame]:
    """The paragraphs by their headings, and the learner's skill on each data set."""
    everything, records = whole(part.study), []
    for name in part.grid.datasets:
        one = replace(part, grid=part.grid.only(datasets=[name]), dataset=name)
        best = contenders(one.grid, "mse", one.fixed_rows)
        records.append(
            {"dataset": name}
            | skill(one.grid.only(learners=[learner]), one.fixed_rows).iloc[0].to_dict()
            | {"among_best": learner in best, "best_learner": best[0]}
            | {"confidence": judge_calibration(one.evidence, learner).verdict}
            | {"more_data": _more_rows(everything.only([name], [learner]))}
        )
    table = pd.DataFrame(records).sort_values("skill", ascending=False, kind="stable", ignore_index=True)
    n, verdicts = len(table), Counter(table["confidence"])

    lead = lead_sentence(part, "mse")
    if untestable(part) and len(part.grid.learners) > 1 and part.grid.repeats.min() > 1:
        n_behind = (~table["among_best"]).sum() or "none"
        lead += f" {learner} is clearly behind another model on {n_behind} of the {n}."
    beats = f"{learner} clearly beats predicting the base rate on {(table['low'] > 0).sum()} of the {n} data sets."
    if len(skills := table["skill"].dropna()):
        beats += (
            f" Its skill runs from {skills.min():z.0%} to {skills.max():z.0%}; the median is {skills.median():z.0%}."
        )
    phrases = {verdict: f"it is {verdict}" for verdict, _ in verdicts.most_common() if verdict != CANNOT_TELL}
    answer = {
        "Which model": lead,
        "How good": beats if table["low"].notna().any() else "One repeat gives no intervals. Run more repeats.",
        "Calibration": _tally(verdicts, phrases) or "On no data set is it clearly miscalibrated.",
        "More rows": _tally(Counter(table["more_data"]), _MORE_ROWS)
        or "There is no forecast: choose a data set to see why.",
    }
    rows = [(name, part.styles[learner], {"dataset": name}) for name in table["dataset"]]
    return answer, skill_chart(table, rows, learner), table


def _tally(found: Counter, phrases: dict[str, str]) -> str:
    parts = [f"on {counted(found[key], 'data set')} {phrase}" for key, phrase in phrases.items() if found[key]]
    if parts and (rest := found.total() - sum(found[key] for key in phrases)):
        parts.append(f"on {rest} there is no telling")
    return "; ".join(parts).capitalize() + "." if parts else ""


def _more_rows(grid: Grid) -> str:
    try:
        fitted = forecast(grid, "mse")
    except Declined:
        return "no forecast"
    if fitted.perfect:
        return "perfect"
    return "should help" if any(fitted.helps(times) for times in TIMES) else "unclear"
