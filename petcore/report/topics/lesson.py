"""The lesson: from a pruned tree to bagging, each beside its reliability diagram. Every number is the study's own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.reliability import reliability_bins
from petcore.report.cells import format_cell, percent
from petcore.report.chart import GREY, INK, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.axes import guide, metric_label, name_axis, risk_axis
from petcore.report.topics.scope import Scope, scope
from petcore.report.topics.tree import HEADERS, CheckedTree, boxes_caption, checked_tree
from petcore.report.topics.tree_drawing import TreeDrawing
from petcore.report.words import amount
from petcore.study.storage.reader import Study
from petcore.words import counted

_PRUNED, _FULL, _SMOOTHED, _BAGGED = "C4.5P", "FullC4.5", "C4.4", "baggedC4.4"
_NAMES = {_PRUNED: "Pruned", _FULL: "Unpruned", _SMOOTHED: "Smoothed", _BAGGED: "Bagged"}
_FEWEST = 30  # held-out rows that a leaf needs to be drawn or quoted
_ADULT = (
    "Does a person in the US census of 1994 earn over $50,000? The tree learns from a few people, and is checked on "
    "all the others, the held-out rows. (education-num is the level of schooling, and fnlwgt a survey weight.)"
)
_SCORES = (
    "The Brier score is the mean squared error of the probabilities, so lower is better. The AUC runs from 0.5 "
    "(chance) to 1."
)


def pruned(study: Study, selection: Selection) -> Exhibit:
    part = _scope(study, selection)
    tree = checked_tree(part, _PRUNED, selection.repeat)
    leaves = tree.leaves
    largest = leaves.loc[leaves["held_out_rows"].idxmax()]
    share = largest.held_out_rows / tree.table["held_out_rows"][0]
    answer = {"The data": _ADULT} if part.dataset == "adult" else {}
    answer |= {
        "The idea": "A tree sorts rows into leaves, and each leaf claims the share of positives among its training "
        "rows. Pruning removes every test that does not improve a yes/no answer.",
        "The cost": "Suppose a test parts the rows into a leaf of 5% and a leaf of 40%. Both leaves answer no, so "
        f"pruning removes the test. Yet 5% and 40% are very different risks. {_scores(part, _PRUNED)}",
        "The lit leaf": f"This tree puts {percent(share, 0)} of the held-out rows in one leaf, and tells them all "
        f"{percent(largest.estimate, 0)}. Even if that is right on average, some are far likelier than others.",
    }
    return _tree_exhibit("A pruned tree cannot tell rows apart", part, _PRUNED, tree, selection, answer, largest)


def unpruned(study: Study, selection: Selection) -> Exhibit:
    part = _scope(study, selection)
    tree = checked_tree(part, _FULL, selection.repeat)
    leaves = tree.leaves[tree.leaves["positives"] + tree.leaves["negatives"] > 0]
    sure = leaves[leaves["estimate"].isin((0, 1))]
    wrong = (sure["held_out_rows"] * (sure["held_out_share"] - sure["estimate"]).abs()).sum()
    answer = {
        "The idea": f"Do not prune. The same rows now fill {len(leaves):,} leaves, which could tell more "
        "rows apart. Each is a dot on the right; the drawing shows only a part of the tree.",
        "The cost": f"The leaves are small, and {len(sure):,} of them claim to be certain: 0% or 100%. Of the "
        f"{counted(round(sure['held_out_rows'].sum()), 'held-out row')} that reach them, they get {wrong:,.0f} wrong. "
        f"{_scores(part, _FULL, _PRUNED)}",
    }
    return _tree_exhibit("An unpruned tree is too sure", part, _FULL, tree, selection, answer, _worst_leaf(tree))


def smoothed(study: Study, selection: Selection) -> Exhibit:
    part = _scope(study, selection)
    tree = checked_tree(part, _SMOOTHED, selection.repeat)
    answer = {
        "The idea": "Keep the unpruned tree, but add one row of each outcome to every leaf (Laplace's correction). "
        "A leaf with 2 of 2 now says 75%, and one with 50 of 50 says 98%: small leaves claim less.",
        "What it does": f"No leaf is certain any more, and large pure leaves rank ahead of small ones. "
        f"{_scores(part, _SMOOTHED, _FULL)}",
    }
    return _tree_exhibit(
        "Smoothing tempers the small leaves", part, _SMOOTHED, tree, selection, answer, _worst_leaf(tree)
    )


def bagged(study: Study, selection: Selection) -> Exhibit:
    part = _scope(study, selection)
    table = pd.DataFrame({"learner": part.grid.learners} | {name: part.grid.overall(name) for name in ("mse", "auc")})
    table = table.set_index("learner").loc[list(_NAMES)].reset_index()
    panels = [
        _bars(part, table, "mse", 0),
        _bars(part, table, "auc", 0.5),
        _reliability(part, _BAGGED, selection.repeat),
    ]
    answer = {
        "The idea": "One tree hangs on the luck of its rows: choose another repeat in the earlier views, and see it "
        "change. Bagging grows many smoothed trees, each on a resample of the rows, and averages their probabilities.",
        "What it does": f"The luck averages out, and every row gets a probability of its own. "
        f"{_scores(part, _BAGGED, _SMOOTHED)}",
        "Next": "PETBlend carries this further. To try it on a table of your own, open it from the Home page.",
    }
    return Exhibit(
        f"Bagging averages the luck away: {part.where}",
        tuple(answer.values()),
        f"{_SCORES} Bars are means over the repeats. In the reliability diagram each dot is a twentieth of the "
        "held-out rows; a true claim lies on the diagonal.",
        Chart(panels, 3),
        Table(table, {"learner": "Model", "mse": "Brier score", "auc": "AUC"}),
        leads=tuple(answer),
    )


def _bars(part: Scope, table: pd.DataFrame, metric: str, start: float) -> Panel:
    marks: list[Line | Box | Label] = []
    room = table[metric].max() - start
    for place, (name, score) in enumerate(zip(table["learner"], table[metric], strict=True)):
        marks.append(Box((start, score), (place - 0.3, place + 0.3), part.styles[name], tip=name))
        marks.append(Label(score + 0.02 * room, place, f"{score:.3f}", align="left"))
    return Panel(metric_label(metric), Axis("", (start, start + 1.25 * room)), name_axis(list(_NAMES.values())), marks)


def _scope(study: Study, selection: Selection) -> Scope:
    if not _NAMES.keys() <= set(study.plan.learners):
        raise NothingToShow("The lesson needs a study of its own four learners. The preset 'lesson' gives one.")
    part = scope(study, selection)
    if not _NAMES.keys() <= set(part.grid.learners):
        raise NothingToShow("The trees are still growing. If the run has stopped, continue it.")
    return part


def _scores(part: Scope, learner: str, before: str = "") -> str:
    def of(metric: str, name: str) -> str:
        value = part.grid.overall(metric)[part.grid.learners.index(name)]
        return format_cell(value) if metric == "mse" else f"{value:.2f}"

    if not before:
        return (
            f"Over all repeats, its Brier score (lower is better) is {of('mse', learner)}, "
            f"and its AUC {of('auc', learner)}."
        )
    return (
        f"Beside the {_NAMES[before].lower()} tree, the Brier score (lower is better) goes from "
        f"{of('mse', before)} to {of('mse', learner)}, and the AUC from {of('auc', before)} to {of('auc', learner)}."
    )


def _worst_leaf(tree: CheckedTree) -> pd.Series | None:
    """The one whose claim costs most on the held-out rows."""
    leaves = tree.leaves.query(f"held_out_rows >= {_FEWEST} and positives + negatives >= 2")
    if leaves.empty:
        return None
    return leaves.loc[((leaves["estimate"] - leaves["held_out_share"]) ** 2 * leaves["held_out_rows"]).idxmax()]


def _claim(leaf: pd.Series) -> str:
    return (
        f"It claims {percent(leaf.estimate, 0)} on the strength of {amount(leaf.positives + leaf.negatives)} training "
        f"rows. Of the {leaf.held_out_rows:,} held-out rows that reach it, {percent(leaf.held_out_share, 0)} have the "
        "outcome."
    )


def _tree_exhibit(
    title: str,
    part: Scope,
    learner: str,
    tree: CheckedTree,
    selection: Selection,
    answer: dict[str, str],
    lit: pd.Series | None,
) -> Exhibit:
    """The drawing starts from the root, or else just above the `lit` leaf, if that would be out of sight."""
    node, marked = selection.node, None if lit is None else int(lit["node"])
    drawing = TreeDrawing(tree.nodes, tree.facts(), tree.top(node)[0], 3, 6, marked)
    if lit is not None:
        answer.setdefault("The lit leaf", _claim(lit))
        if not node and marked not in drawing.shown.get(lit["parent"], [marked] * (marked == 0)):
            node = int(lit["parent"])
            drawing = TreeDrawing(tree.nodes, tree.facts(), node, 3, 6, marked)
    leaves = tree.leaves[tree.leaves["held_out_rows"] >= _FEWEST]
    x, y, rows = (leaves[column].to_numpy() for column in ("estimate", "held_out_share", "held_out_rows"))
    tips = tuple(
        f"{leaf.test or 'All rows'}: says {percent(leaf.estimate, 0)}\n"
        f"{percent(leaf.held_out_share, 0)} of {leaf.held_out_rows:,} held-out rows"
        for leaf in leaves.itertuples()
    )
    links = tuple({"node": max(int(parent), 0)} for parent in leaves["parent"])
    style, sizes = replace(GREY, marker="o", width=0), 0.6 + 2.4 * np.sqrt(rows / rows.max(initial=1))
    diagram = _diagram(Line(x, y, style, sizes=sizes, tips=tips, links=links))
    if (own := (leaves["node"] == marked).to_numpy()).any():
        diagram.marks.append(Line(x[own], y[own], replace(INK, marker="o", width=0), sizes=sizes[own] + 0.4))
    return Exhibit(
        f"{title}: {part.where}",
        tuple(answer.values()),
        f"{boxes_caption(part.schema.event)}{tree.top(node)[1]} In the reliability diagram each dot is a leaf, sized "
        f"by its held-out rows; a true claim lies on the diagonal. {_SCORES} "
        f"This learner is called {learner}.",
        Chart([drawing.panel(), diagram], 2, column_widths=(2, 1)),
        Table(tree.table, HEADERS),
        leads=tuple(answer),
    )


def _reliability(part: Scope, learner: str, repeat: int) -> Panel:
    repeats = part.evidence.repeats(learner)
    bins = reliability_bins([repeats[min(repeat, len(repeats)) - 1]], "count", 20)
    x, y = bins["mean_probability"].to_numpy(), bins["observed_share"].to_numpy()
    tips = tuple(f"Says {percent(claim, 0)}, came true {percent(share, 0)}" for claim, share in zip(x, y, strict=True))
    return _diagram(Line(x, y, replace(part.styles[learner], marker="o", dashes=()), tips=tips))


def _diagram(points: Line) -> Panel:
    # The limits leave room for a large dot at 0% or 100%.
    x, y = (replace(risk_axis(label, 1), limits=(-0.07, 1.07)) for label in ("Claimed probability", "Held-out share"))
    return Panel("Reliability", x, y, [guide((0, 1), (0, 1)), points])
