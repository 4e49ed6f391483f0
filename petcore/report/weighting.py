"""What is said and shown of weighted rows and of follow-up."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.data.censoring import FollowUp
from petcore.data.dataset import Dataset
from petcore.data.schema import Schema
from petcore.data.weights import base_rate, follow_up_of
from petcore.report.cells import percent
from petcore.report.chart import INK, POSITIVE, Axis, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Table
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.words import counted

_N_POINTS = 200  # of the curve


def allowed_for(schema: Schema) -> str:
    """What the rows' weights make up for."""
    if not schema.outcome.by_horizon:
        return "the sampling"
    return "censoring and the sampling" if schema.recipe.weights or schema.recipe.prevalence else "censoring"


def outcome_sentence(data: Dataset, rows: np.ndarray | None = None, rate: float | None = None) -> str:
    """How many of a weighted table's rows are positive, and what share that stands for."""
    among, rate = slice(None) if rows is None else rows, base_rate(data, rows) if rate is None else rate
    text = f"Of these, {data.labels[among].sum():,} had the event ({data.schema.event})"
    if follow_up := follow_up_of(data):
        text += f", and {follow_up.censored[among].sum():,} were censored before the horizon"
    return f"{text}. Allowing for {allowed_for(data.schema)}, that is a risk of {percent(rate)}."


def risk_over_time(follow_up: FollowUp, event: str, time: str) -> Exhibit:
    """The Kaplan-Meier curve, on which to choose a horizon. If none is chosen yet, `follow_up.horizon` is NaN."""
    ends, horizon = np.unique(follow_up.times), follow_up.horizon
    usable, whole = ends[follow_up.allows(ends)], replace(follow_up, horizon=np.inf)
    times = np.union1d(np.quantile(ends, np.linspace(0, 1, _N_POINTS), method="lower"), [0, np.nan_to_num(horizon)])
    times = times[times <= ends[-1]]
    risks, followed = whole.risk_by(times), follow_up.still_followed(times)
    tips = tuple(
        f"By {at:,.6g}: a risk of {percent(risk)}, with {counted(n_rows, 'row')} still followed"
        for at, risk, n_rows in zip(times, risks, followed, strict=True)
    )
    top, x = round_top(1.1 * risks[-1]), Axis(time, (0, 1.02 * ends[-1] or 1))
    steps, both = times.repeat(2)[1:], tuple(tip for tip in tips for _ in range(2))[1:]
    above = Panel("", x, risk_axis(f"Risk of {event}", top), [Line(steps, risks.repeat(2)[:-1], POSITIVE, tips=both)])
    below = Panel("", x, Axis("Still followed", (0, 1.05 * len(follow_up.times))))
    below.marks.append(Line(steps, followed.repeat(2)[:-1], INK))
    answer = [
        f"The latest horizon that can be used is {usable[-1]:,.10g}." if len(usable) else "No horizon can be used."
    ]
    if horizon <= ends[-1]:
        place = int(times.searchsorted(horizon))
        above.marks.extend([guide((horizon, horizon), (0, top)), Label(horizon, 0.96 * top, "Horizon ", INK, "right")])
        answer.insert(0, f"{tips[place]} and {follow_up.censored.sum():,} censored.")
    method = "Aalen-Johansen" if (follow_up.status == 2).any() else "Kaplan-Meier"
    return Exhibit(
        f"Risk of {event} over time",
        (" ".join(answer),),
        f"The {method} estimate. It grows uncertain as fewer rows are followed.",
        Chart([above, below], row_heights=(3, 1)),
        Table(pd.DataFrame({"time": times, "risk": risks, "still_followed": followed})),
    )
