"""What acting at one probability finds, misses and costs."""

import numpy as np

from petcore.analysis.inference import Interval
from petcore.analysis.net_benefit import net_benefit, share_curve, shares_at
from petcore.analysis.reliability import base_rate
from petcore.evaluation.counts import pool
from petcore.report.cells import percent
from petcore.report.chart import INK, NEGATIVE, POSITIVE, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, Selection
from petcore.report.topics.axes import guide, risk_axis
from petcore.report.topics.essentials import highest_risk
from petcore.report.topics.scope import focus, scope
from petcore.report.topics.validation import measures_table
from petcore.report.words import INTERVALS
from petcore.study.storage.reader import Study

_DRAWN = {"sensitivity": POSITIVE, "specificity": NEGATIVE, "ppv": Style("#006b4e", "#22b88c"), "flagged": INK}


def threshold(study: Study, selection: Selection) -> Exhibit:
    part, at = scope(study, selection), selection.threshold
    assert at is not None  # it has been settled
    learner, measures = focus(part, selection), shares_at(at) | {"net_benefit": net_benefit(at)}
    models = sorted(part.grid.ranked("mse"), key=lambda name: name != learner)
    found = {model: {name: part.evidence.estimate(each, model) for name, each in measures.items()} for model in models}
    own = found[learner]

    answer = f"Acting at {percent(at)} or more, {learner} flags {_share(own['flagged'])} of the rows"
    if np.isfinite(own["sensitivity"].value):
        answer += f", and so finds {_share(own['sensitivity'])} of the positives"
    if np.isfinite(own["ppv"].value):
        answer += f". Of the rows that it flags, {_share(own['ppv'])} are positive"
    top, counts = highest_risk(part, learner, at), pool(part.counts(learner))
    steps = np.arange(1, 100) * top / 100
    marks: list[Line | Box | Label] = [guide((at, at), (0, 1))]
    for name, style in _DRAWN.items():
        label, values = measures[name].label, share_curve(name, counts, steps)
        tips = tuple(f"At {percent(t)}: {label.lower()} {value:.1%}" for t, value in zip(steps, values, strict=True))
        marks.append(Line(steps, values, style, label, tips=tips, links=tuple({"threshold": float(t)} for t in steps)))
    legend = {measures[name].label: style for name, style in _DRAWN.items()}
    return Exhibit(
        f"{learner} at a threshold of {percent(at)}: {part.where}",
        (f"{answer}.", _costs(at, base_rate([counts]), own["net_benefit"].value), *part.notes),
        f"Choose the threshold by what mistakes cost, not by what looks best here. "
        f"{INTERVALS[study.plan.design.evidence]}",
        Chart([Panel("", risk_axis("Threshold for acting", top), risk_axis("Share", 1), marks)], legend=legend),
        measures_table(found, measures),
        detail=measures_table({learner: own}, measures),
    )


def _share(found: Interval) -> str:
    return f"{percent(found.value, 0)} ({percent(found.low, 0)} to {percent(found.high, 0)})"


def _costs(at: float, share: float, benefit: float) -> str:
    """In false alarms: net benefit is the positives' share, less the cost per row in misses."""
    odds = (1 - at) / at
    ratio = f"{odds:.3g} false alarms" if odds >= 1 else f"{odds:.2g} of a false alarm"
    blind, plan = min((share * odds, "none"), (1 - share, "all"))
    text = f"This threshold is right if a miss costs as much as {'one false alarm' if odds == 1 else ratio}."
    if not blind:
        return text
    saved = 1 - (share - benefit) * odds / blind
    change = f"{percent(saved, 0)} less than" if saved >= 0.005 else "no less than"
    return f"{text} Mistakes then cost {change} with the better plain rule, which is to act on {plan}."
