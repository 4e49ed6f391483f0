"""The summary of several data sets."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from petcore.analysis.comparison import contenders
from petcore.analysis.study_evidence import whole
from petcore.analysis.verdicts.advice import judge_more_rows
from petcore.evaluation.accuracy import skill
from petcore.report.chart import Chart
from petcore.report.topics.scope import Scope
from petcore.report.topics.skill_chart import skill_chart
from petcore.report.topics.standing import lead_sentence, untestable
from petcore.words import counted

_MORE_ROWS = {"helps": "should help", "perfect": "perfect"}


def overall_answer(part: Scope, learner: str) -> tuple[dict[str, str], Chart, pd.DataFrame]:
    """The paragraphs by their headings, and the learner's skill on each data set."""
    everything, records, tallies = whole(part.study), [], {"Calibration": Counter[str](), "More rows": Counter[str]()}
    for name in part.grid.datasets:
        one = replace(part, grid=part.grid.only(datasets=[name]), dataset=name)
        best, assessed = contenders(one.grid, "mse", one.fixed_rows), one.assessment
        calibration, more = assessed.calibration(learner), judge_more_rows(everything.only([name], [learner]))
        gain = assessed.evidence.estimate(skill(assessed.training_rate), learner)
        records.append(
            {"dataset": name, "learner": learner, "skill": gain.value, "low": gain.low, "high": gain.high}
            | {"among_best": learner in best, "best_learner": best[0], "calibration_verdict": calibration.word}
            | {"more_data": _MORE_ROWS.get(more.forecast.status, "unclear") if more.forecast else "no forecast"}
        )
        tallies["Calibration"][calibration.headline] += 1
        tallies["More rows"][more.headline] += 1
    table = pd.DataFrame(records).sort_values("skill", ascending=False, kind="stable", ignore_index=True)
    n = len(table)

    lead = lead_sentence(part, "mse")
    if untestable(part) and len(part.grid.learners) > 1 and part.grid.repeats.min() > 1:
        n_behind = (~table["among_best"]).sum()
        lead += (
            f" Another model clearly beats {learner} on {n_behind} of the {n}."
            if n_behind
            else f" On no data set does another model clearly beat {learner}."
        )
    beats = f"{learner} clearly beats predicting the base rate on {(table['low'] > 0).sum()} of the {n} data sets."
    if len(skills := table["skill"].dropna()):
        beats += (
            f" Its skill runs from {skills.min():z.0%} to {skills.max():z.0%}; the median is {skills.median():z.0%}."
        )
    answer = {"Which model": lead, "How good": beats} | {
        heading: " ".join(f"{headline}: {counted(times, 'data set')}." for headline, times in tally.most_common())
        for heading, tally in tallies.items()
    }
    rows = [(name, part.styles[learner], {"dataset": name}) for name in table["dataset"]]
    return answer, skill_chart(table, rows, learner), table
