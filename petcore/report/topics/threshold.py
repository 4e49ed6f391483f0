"""What acting at one probability, or at one cut-off of a marker, finds, misses and costs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.decisions import cheapest_cut_off, cost_per_row
from petcore.analysis.inference import Interval
from petcore.analysis.reliability import base_rate
from petcore.analysis.verdicts.benefit import Benefit, benefit_at
from petcore.evaluation.binning import quantiles
from petcore.evaluation.confusion import Confusion
from petcore.evaluation.thresholds import mean_confusion, net_benefit, share_curve, shares_at
from petcore.report.cells import percent
from petcore.report.chart import GUIDE, INK, NEGATIVE, POSITIVE, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.axes import guide, risk_axis, span
from petcore.report.topics.essentials import highest_risk
from petcore.report.topics.scope import Source, assess
from petcore.report.topics.validation import measures_table
from petcore.report.words import amount

_DRAWN = {"sensitivity": POSITIVE, "specificity": NEGATIVE, "ppv": Style("#006b4e", "#22b88c"), "flagged": INK}
_COST, _PLAIN = "Cost per row", "The least cost without a model"
_COST_STYLES = {_COST: Style("#93357a", "#d678bd"), _PLAIN: replace(GUIDE, dashes=(1, 2))}


def threshold(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    evidence, model, at = part.evidence, part.focus(selection), selection.threshold
    repeats, is_marker = evidence.repeats(model), model in evidence.markers
    share = base_rate(repeats)
    costs = _costs(selection, share if is_marker or at is None else at)
    if at is None:  # only a marker's is left open
        at = cheapest_cut_off(repeats[0], *costs)
    measures = shares_at(at) | ({} if is_marker else {"net_benefit": net_benefit(at)})
    others = [] if is_marker else [name for name in part.models if name != model and name not in evidence.markers]
    found = {name: {key: evidence.estimate(each, name) for key, each in measures.items()} for name in (model, *others)}
    cells = {name: mean_confusion(evidence.repeats(name), np.array([at])) for name in found}
    table = measures_table(found, measures)
    counts = pd.DataFrame(
        [np.append(each, cost_per_row(each, *costs)) for each in cells.values()], columns=[*Confusion._fields, "cost"]
    )
    table = replace(table, frame=table.frame.join(counts), shown=("learner", *measures))

    plain = min((share * costs[1], "none"), ((1 - share) * costs[0], "all"))
    verdict = None if is_marker else benefit_at(evidence, model, part.ranking(model), at)
    where = f"{at:.6g}" if is_marker else percent(at)
    answer = [
        _what_is_found(model, where, found[model]),
        _what_it_costs(selection, costs, counts["cost"][0], plain, verdict),
    ]
    if selection.threshold is None:
        answer[0] += " This cut-off was the cheapest on these very rows, which flatters it."
    panels, legend = _panels(part, model, at, costs, plain[0])
    return Exhibit(
        f"{model} at a {'cut-off' if is_marker else 'threshold'} of {where}: {part.where}",
        (*answer, *part.notes),
        f"Choose by what mistakes cost, not by what looks best here. {part.intervals}"
        + (" Counts are the means of the repeats." if repeats[1:] else ""),
        Chart(panels, 2, legend),
        table,
        detail=_two_by_two(part, cells[model]),
        verdicts={"Benefit": verdict} if verdict else {},
    )


def _costs(selection: Selection, threshold: float) -> tuple[float, float]:
    """Of a false alarm and of a miss: the user's, or else those for which the threshold is right."""
    costs = selection.costs or (1.0, (1 - threshold) / threshold if 0 < threshold < 1 else 1.0)
    if not (np.min(costs) > 0 and np.isfinite(costs).all()):
        raise NothingToShow("Give two costs above 0: that of a false alarm, and that of a miss.")
    return costs


def _what_is_found(model: str, where: str, found: dict[str, Interval]) -> str:
    def share(name: str) -> str:
        value, low, high = (percent(number, 0) for number in found[name][:3])
        return f"{value} ({low} to {high})" if found[name].high > found[name].low and low != high else value

    text = f"Acting at {where} or more, {model} flags {share('flagged')} of the rows"
    if np.isfinite(found["sensitivity"].value):
        text += f", and so finds {share('sensitivity')} of the positives"
    if np.isfinite(found["ppv"].value):
        text += f". Of the rows that it flags, {share('ppv')} are positive"
    return f"{text}."


def _what_it_costs(
    selection: Selection, costs: tuple[float, float], own: float, plain: tuple[float, str], verdict: Benefit | None
) -> str:
    prices = f"If a false alarm costs {_money(costs[0])} and a miss {_money(costs[1])}"
    is_right = verdict is not None and np.isclose(selection.threshold or 0, costs[0] / sum(costs), rtol=1e-4)
    text = (
        f"{prices}{', as this threshold implies' if is_right and not selection.costs else ''}, mistakes cost "
        f"{_money(own)} a row. Without a model the cheapest course is to act on {plain[1]}, which costs "
        f"{_money(plain[0])}."
    )
    if verdict is not None and not is_right:
        return f"{text} With those costs, true probabilities should be acted on from {percent(costs[0] / sum(costs))}."
    return f"{verdict.headline} at this threshold. {text}" if verdict else text


def _money(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"


def _two_by_two(part: Assessment, cells: Confusion) -> Table:
    found, false, missed, cleared = (amount(cell.item()) for cell in cells)
    frame = pd.DataFrame(
        {"rows": ["Flagged", "Not flagged"], "positive": [found, missed], "negative": [false, cleared]}
    )
    outcomes = {"positive": part.schema.positive_name, "negative": part.schema.negative_name}
    return Table(frame, {column: f"Outcome: {name}" for column, name in outcomes.items()})


def _panels(
    part: Assessment, model: str, at: float, costs: tuple[float, float], plain: float
) -> tuple[list[Panel], dict[str, Style]]:
    repeats = part.evidence.repeats(model)
    if model in part.evidence.markers:
        steps = np.unique(quantiles(repeats[0], np.linspace(0.01, 0.99, 99).tolist()))
        x, places = Axis(f"Cut-off of {model}", span(steps, at, margin=0.02)), [f"{step:.4g}" for step in steps]
    else:
        top = highest_risk(part, model, at)
        steps = np.arange(1, 100) * top / 100
        x, places = risk_axis("Threshold for acting", top), [percent(step) for step in steps]
    cells, links = mean_confusion(repeats, steps), tuple({"threshold": float(step)} for step in steps)

    def line(label: str, style: Style, values: np.ndarray, texts: list[str]) -> Line:
        tips = tuple(f"At {place}: {label.lower()} {text}" for place, text in zip(places, texts, strict=True))
        return Line(steps, values, style, label, tips=tips, links=links)

    shares: list[Line | Box | Label] = [guide((at, at), (0, 1))]
    legend = {shares_at(at)[name].label: style for name, style in _DRAWN.items()}
    for name, (label, style) in zip(_DRAWN, legend.items(), strict=True):
        values = share_curve(name, cells)
        shares.append(line(label, style, values, [f"{value:.1%}" for value in values]))
    cost = cost_per_row(cells, *costs)
    # The ends of the curve can be many times its minimum, and would flatten the part that matters.
    y = Axis(f"{_COST} (lower is better)", span(0, plain, min(cost.max(), 1.6 * max(plain, cost.min()))))
    marks: list[Line | Box | Label] = [
        guide((at, at), y.limits),
        replace(guide(x.limits, (plain, plain), _PLAIN), style=_COST_STYLES[_PLAIN]),
        line(_COST, _COST_STYLES[_COST], cost, list(map(_money, cost))),
    ]
    return [Panel("", x, risk_axis("Share", 1), shares), Panel("", x, y, marks)], legend | _COST_STYLES
