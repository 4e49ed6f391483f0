"""The paper of Zhang, Xu, Peng and Buckles (2005): its figures, its claims and its untested explanation."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.grid import Grid, mean
from petcore.analysis.noise import noise_effect
from petcore.analysis.paper import claims, published_figures
from petcore.analysis.study_evidence import whole
from petcore.data.catalogue import CATALOGUE
from petcore.data.synthetic import noise_percent
from petcore.evaluation.registry import PAPER_METRICS
from petcore.learners.registry import PAPER_LEARNERS
from petcore.report.cells import format_cell
from petcore.report.chart import Axis, Chart, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.style import learner_style
from petcore.report.topics.axes import guide, metric_label, size_axis, span
from petcore.report.topics.curves import metric_curves, trend
from petcore.report.topics.scope import scope
from petcore.report.words import PAPER
from petcore.study.presets import PRESETS
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

_PAPER = PRESETS["paper"].plan
_NOT_THE_PAPER = f"This study has none of the data sets and learners of {PAPER}. The preset 'paper' gives them."


def scoreboard(study: Study, selection: Selection) -> Exhibit:
    if not (grid := _papers_part(study)):
        raise NothingToShow(_NOT_THE_PAPER)
    if not (grid := grid.only(train_percents=_PAPER.train_percents)):
        sizes = listing([f"{size:g}%" for size in _PAPER.train_percents], 5)
        raise NothingToShow(f"The paper's claims are about training on {sizes}, and this study has other sizes.")
    if not (grid := grid.complete_datasets()):
        raise NothingToShow("None of the paper's data sets has results for every learner and size yet.")
    lacking = _lacking(study, grid)
    figures, verdicts = published_figures(grid, judge=not lacking), claims(grid)

    first = f"The published figures are shown but not judged, since this study {lacking}."
    if not lacking:
        outside = list(figures["statement"][figures["verdict"] != "within margin"])
        first = f"{len(figures) - len(outside)} of the {len(figures)} published figures are met within their margins."
        first += f" Outside: {listing(outside, 9)}." if outside else ""
    tally = Counter(verdicts["verdict"])
    second = (
        f"Of {len(verdicts)} claims tested on {counted(len(grid.datasets), 'data set')}: holds {tally['holds']}, "
        f"does not hold {tally['does not hold']}, cannot tell {tally['cannot tell']}."
    )
    return Exhibit(
        f"Does the paper of {PAPER} hold?",
        (first, second),
        "A claim holds if every comparison that it implies is significant over the data sets (Wilcoxon, 5%), and does "
        "not if any is significantly reversed (Holm-adjusted). Claims use clipped cross entropy where it is infinite.",
        table=Table(pd.concat([figures, verdicts], ignore_index=True)),
    )


def _papers_part(study: Study) -> Grid:
    """A file of the user's own, or another positive class, may go by the name of one of the paper's sets."""
    same = [
        name
        for name, about in study.descriptions.items()
        if name in _PAPER.datasets
        and (about.n_rows, about.n_positive) == (CATALOGUE[name].n_rows, CATALOGUE[name].n_positive)
    ]
    return whole(study).only(same, PAPER_LEARNERS)


def _lacking(study: Study, grid: Grid) -> str:
    """How the study falls short of the paper's, if it does."""
    if absent := [name for name in _PAPER.datasets if name not in grid.datasets]:
        return f"lacks {listing(absent, 3)} of the paper's {len(_PAPER.datasets)} data sets"
    if absent := [name for name in PAPER_LEARNERS if name not in grid.learners]:
        return f"lacks {listing(absent)}"
    if grid.train_percents != _PAPER.train_percents:
        return "lacks some of the paper's training sizes"
    if grid.repeats.min() < _PAPER.repeats:
        return f"has fewer than {_PAPER.repeats} repeats"
    design = study.plan.design
    return "" if design == _PAPER.design else f"tests on {design.tested_on}, and the paper on all remaining rows"


def accuracy_figure(study: Study, selection: Selection) -> Exhibit:
    return _figure(study, selection, "Accuracy of the probabilities", slice(0, 3))


def decomposition_figure(study: Study, selection: Selection) -> Exhibit:
    return _figure(study, selection, "Parts of the Brier score", slice(3, 6))


def ranking_figure(study: Study, selection: Selection) -> Exhibit:
    return _figure(study, selection, "Ranking of the rows", slice(6, 9))


def _figure(study: Study, selection: Selection, title: str, metrics: slice) -> Exhibit:
    if not _papers_part(study):
        raise NothingToShow(_NOT_THE_PAPER)
    hidden = selection.hidden | (set(study.plan.learners) - set(PAPER_LEARNERS))
    part = scope(study, Selection(hidden=hidden), gaps=True)
    exhibit = metric_curves(part, PAPER_METRICS[metrics], bands=False)
    return replace(
        exhibit, title=f"{title}: {part.where}", answer=(trend(part, PAPER_METRICS[metrics][0]), *part.notes)
    )


def noise(study: Study, selection: Selection) -> Exhibit:
    levels = {name: level for name in study.plan.datasets if (level := noise_percent(name)) is not None}
    grid = Grid.of(study.fits(), sorted(levels, key=levels.__getitem__), study.plan.learners).complete_datasets()
    learner = selection.learner
    if learner is None or learner not in grid.learners or min(len(grid.datasets), len(grid.train_percents)) < 2:
        raise NothingToShow(
            "This needs results for a CFT on two or more of the data sets noise-0 to noise-40, at two sizes or more. "
            "The preset 'noise' gives them."
        )
    table, sizes = noise_effect(grid, learner), grid.train_percents
    own, percents = grid.only(learners=[learner]), table["noise_percent"].to_numpy()

    shades = {f"{percent:g}% flipped": _shade(i, len(percents)) for i, percent in enumerate(percents)}
    panels = []
    for column, label in (
        ("unreached_share", "Weight on leaves not reached"),
        ("calibration", metric_label("calibration")),
    ):
        means = mean(own[column][:, 0])
        lines = [_line(sizes, y, style, name) for (name, style), y in zip(shades.items(), means, strict=True)]
        panels.append(Panel(learner, size_axis(sizes), Axis(label, span(means)), list(lines)))
    styles = {name: learner_style(name, study.learners) for name in grid.learners}
    last = mean(grid["calibration"][:, :, -1]).T
    x = Axis("Labels flipped (%)", span(percents))
    lines = [_line(percents, y, style, name) for (name, style), y in zip(styles.items(), last, strict=True)]
    y = Axis(metric_label("calibration"), span(0, last))
    panels.append(Panel(f"All, trained on {sizes[-1]:g}%", x, y, [guide(x.limits, (0, 0)), *lines]))

    clean, noisy = table.iloc[0], table.iloc[-1]
    answer = (
        f"From {sizes[0]:g}% to {sizes[-1]:g}% of the rows, the weight that {learner} gives to leaves not reached "
        f"{_trend(table, 'unreached')}. Its calibration error {_trend(table, 'calibration')}.",
        f"Trained on {sizes[-1]:g}%, its calibration error is {format_cell(clean.calibration_last)} with "
        f"{clean.noise_percent:g}% of the labels flipped, and {format_cell(noisy.calibration_last)} with "
        f"{noisy.noise_percent:g}%.",
    )
    caption = (
        f"The explanation of {PAPER}: as trees grow, leaves that a row does not reach take more of its weight, "
        "which hurts on data with little noise. A change counts as clear if its 95% interval leaves out 0."
    )
    return Exhibit("CFT calibration and label noise", answer, caption, Chart(panels, 3, shades | styles), Table(table))


def _trend(table: pd.DataFrame, name: str) -> str:
    ways = {"clearly rises": table[f"{name}_low"] > 0, "clearly falls": table[f"{name}_high"] < 0}
    ways["does not clearly change"] = ~(ways["clearly rises"] | ways["clearly falls"])
    return "; it ".join(
        f"{way} at every level of noise"
        if at.all()
        else f"{way} at {listing([f'{percent:g}%' for percent in table['noise_percent'][at]], 9)} noise"
        for way, at in ways.items()
        if at.any()
    )


def _shade(place: int, n: int) -> Style:
    """Greys that fade as the noise rises, so that they are taken for no learner."""
    level = round(170 * place / (n - 1))
    return Style(
        "#" + f"{level:02x}" * 3, "#" + f"{255 - level:02x}" * 3, ("o", "s", "^", "v", "D", "P", "X")[place % 7]
    )


def _line(x: tuple[float, ...] | np.ndarray, y: np.ndarray, style: Style, name: str) -> Line:
    return Line(np.array(x), y, style, name, tips=tuple(f"{name}: {format_cell(value)}" for value in y))
