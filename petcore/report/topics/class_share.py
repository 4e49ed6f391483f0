"""Whether another share of positives in training beats the natural one, and what the correction is worth."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.class_share import against_natural
from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell, percent
from petcore.report.chart import GUIDE, NEGATIVE, POSITIVE, Axis, Chart, Line, Panel
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.axes import guide, in_sentence, span
from petcore.report.topics.scope import Scope, focus, scope
from petcore.report.words import INTERVALS
from petcore.study.plan import Plan
from petcore.study.storage.reader import Study
from petcore.words import listing

_METRICS = ("mse", "error", "auc")
_RANKING = ("auc", "aulc")  # the correction keeps the order of the rows, so it changes none of these
_CORRECTED, _UNCORRECTED, _NATURAL = "Corrected to the natural share", "Not corrected", "Natural share"
_STYLES = {
    _CORRECTED: replace(NEGATIVE, marker="o"),
    _UNCORRECTED: replace(POSITIVE, marker="s", dashes=(4, 1.6)),
    _NATURAL: GUIDE,
}
_COLUMNS = ["metric", "class_share", "datasets", "mean", "gain", "low", "high", "p_holm", "verdict", "uncorrected"]
_HEADERS = {"class_share": "Positives (%)", "datasets": "Data sets", "low": "95% from", "high": "95% to"}
_HINTS = {
    "gain": "How much better than training on the natural share, paired.",
    "uncorrected": "The mean if the probabilities are left as they were learned.",
}


def class_share(study: Study, selection: Selection) -> Exhibit:
    whole = study.file.plan
    designs = [design for design in (study.plan.design, *whole.designs) if whole.under(design).class_shares]
    if not designs:
        raise NothingToShow(
            "Every model here was trained on the natural share of positives. Add other class shares to the study, or "
            "run the preset 'class-share'."
        )
    study, plan = study.under(designs[0].name), whole.under(designs[0])
    datasets = [name for name in plan.datasets if selection.dataset in (None, name)]
    # A large training set leaves too few rows to change its share, so a smaller one may have to stand in.
    sizes = {arm.train_percent for arm, n in plan.arms.items() if n and arm.class_share and arm.dataset in datasets}
    if not sizes:
        raise NothingToShow(" ".join(_not_supplied(plan, datasets, plan.train_percents[0])))
    size = max((each for each in sizes if each <= (selection.train_percent or 100)), default=min(sizes))
    part = scope(study, replace(selection, train_percent=size))
    learner = focus(part, selection)
    asked = "cross_entropy_clipped" if selection.metric == "cross_entropy" else selection.metric
    table = against_natural(study, part.grid.datasets, learner, size, list(dict.fromkeys([*_METRICS, asked])))
    if table.empty:
        raise NothingToShow("No fit at another class share has finished yet. Results appear as the study runs.")
    verdicts = np.where(table["clear"], np.where(table["gain"] > 0, "better", "worse"), "undecided")
    table = table.assign(verdict=verdicts)

    metrics = dict(list(table.groupby("metric", sort=False)))
    findings = [_finding(metric, rows) for metric, rows in metrics.items()]
    answer = (_headline(part, table), " ".join(findings), _harm(metrics["mse"]), *_not_supplied(plan, datasets, size))
    panels = [_panel(part, metric, rows, uncorrected=False) for metric, rows in metrics.items()]
    panels += [_panel(part, name, rows, uncorrected=True) for name, rows in metrics.items() if name not in _RANKING]
    pairs = INTERVALS[study.plan.design.evidence] if part.dataset else "The pairs are the data sets."
    return Exhibit(
        f"Class shares for {learner}: {part.where}",
        (*answer, *part.notes),
        "Each training set has the same size, and is tested on the same rows. Above the dashed line, a share does "
        f"better than the natural one. Whiskers are 95% intervals of the paired difference. {pairs} A clear "
        "difference has passed Holm's adjustment over all the shares and metrics.",
        Chart(panels, len(metrics), _STYLES),
        Table(table[_COLUMNS], _HEADERS | {"p_holm": "p (Holm)"}, _HINTS),
    )


def _shares(shares: Iterable[float], word: str = "and") -> str:
    return listing([f"{share:g}%" for share in sorted(shares)], 99, word)


def _natural_share(part: Scope) -> float:
    about = part.study.descriptions[part.grid.datasets[0]]
    return about.n_positive / about.n_rows


def _headline(part: Scope, table: pd.DataFrame) -> str:
    natural = "the natural share of positives" + (f" ({percent(_natural_share(part))})" if part.dataset else "")
    if table["p_holm"].isna().all():
        return f"These results give no interval, so they cannot say whether another share beats {natural}."
    if better := list(dict.fromkeys(table["metric"][table["verdict"] == "better"])):
        return f"Another share beats {natural} on the {listing(map(in_sentence, better))}."
    return f"No other share clearly beats {natural}, on any of these metrics."


def _finding(metric: str, rows: pd.DataFrame) -> str:
    name = in_sentence(metric)
    if rows["gain"].isna().all():
        return f"The {name} is undefined."
    better, worse = (rows[rows["verdict"] == verdict] for verdict in ("better", "worse"))
    if len(worse) == len(rows):
        return f"The {name} is clearly worse with every other share."
    top = rows.loc[(better if len(better) else rows)["gain"].idxmax()]
    interval = f" ({format_cell(top['low'])} to {format_cell(top['high'])})" if np.isfinite(top["low"]) else ""
    gain = f"a gain of {format_cell(top['gain'])}{interval} at {top['class_share']:g}%"
    if len(better):
        text = f"The {name} is clearly better with {_shares(better['class_share'])} positives, with {gain}."
    elif top["gain"] > 0:
        doubt = ", which could be chance among so many comparisons" if top["low"] > 0 else ""
        text = f"For the {name}, the best other share has {gain}{doubt}."
    else:
        text = f"For the {name}, the natural share did best."
    return text + (f" It is clearly worse with {_shares(worse['class_share'])}." if len(worse) else "")


def _harm(brier: pd.DataFrame) -> str:
    row = brier.loc[(brier["uncorrected"] - brier["mean"]).abs().fillna(0).idxmax()]
    return (
        "These probabilities were corrected back to the natural share. That matters most with "
        f"{row['class_share']:g}% positives, where the Brier score is {format_cell(row['mean'])} with the correction "
        f"and {format_cell(row['uncorrected'])} without it."
    )


def _not_supplied(plan: Plan, datasets: list[str], size: float) -> list[str]:
    short = [arm for arm, repeats in plan.arms.items() if not repeats and arm.train_percent == size]
    tables: dict[str, list[str]] = {}
    for name in datasets:
        if shares := [arm.class_share for arm in short if arm.dataset == name and arm.class_share]:
            tables.setdefault(_shares(shares, "or"), []).append(name)
    cases = [f"{listing(names)} cannot supply {shares} positives" for shares, names in tables.items()]
    advice = "A smaller training size would allow it."
    return [f"At this size, {'; '.join(cases)}: one class has too few rows. {advice}"] if cases else []


def _panel(part: Scope, metric: str, rows: pd.DataFrame, *, uncorrected: bool) -> Panel:
    x, gain, low, high, raw = rows[["class_share", "gain", "low", "high", "uncorrected_gain"]].to_numpy(float).T
    tips = tuple(f"{row.class_share:g}% positives: {format_cell(row.mean)}" for row in rows.itertuples())
    lines = [Line(x, gain, _STYLES[_CORRECTED], _CORRECTED, low, high, whiskers=True, tips=tips)]
    if uncorrected:
        tips = tuple(f"{row.class_share:g}% positives: {format_cell(row.uncorrected)}" for row in rows.itertuples())
        lines.append(Line(x, raw, _STYLES[_UNCORRECTED], _UNCORRECTED, tips=tips))
    y = Axis("Gain over the natural share", span(0, gain, low, high, raw if uncorrected else 0))
    guides = [guide((0, 100), (0, 0), _NATURAL)]
    if part.dataset:
        guides.append(guide([100 * _natural_share(part)] * 2, y.limits, _NATURAL))
    title = METRICS[metric].label + (", also uncorrected" if uncorrected else "")
    return Panel(title, Axis("Positives in training (%)", (0, 100)), y, [*guides, *lines])
