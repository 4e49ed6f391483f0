"""Is the leader really better? Paired differences on one data set, a critical-difference diagram on several."""

from dataclasses import replace

import numpy as np

from petcore.analysis.comparison import Ranking, across_datasets, against_leader
from petcore.analysis.inference import ALPHA
from petcore.report.cells import format_cell
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.axes import dot, guide, in_sentence, name_axis, span, stroke
from petcore.report.topics.scope import Scope, averaged, scope
from petcore.report.topics.standing import lead_sentence
from petcore.report.words import INTERVALS, wrapped
from petcore.study.storage.reader import Study
from petcore.words import listing

_HEADERS = {"p_holm": "p (Holm)", "low": "95% from", "high": "95% to", "differs": "Differs from leader"}
_HINTS = {
    "behind": "How much worse than the leader, paired.",
    "p_holm": "Against the leader, adjusted for the number of comparisons.",
    "wins": "Data sets on which it does better than the leader.",
    "losses": "Data sets on which it does worse than the leader.",
}


def comparison(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    if len(part.grid.learners) < 2:
        raise NothingToShow("A comparison needs two learners. Add one to the study, or show one that is hidden.")
    metric = part.grid.finite(selection.metric)
    if metric != selection.metric:
        part = replace(part, notes=("Cross entropy is infinite for some fits, so it is clipped for all.", *part.notes))
    title = f"Comparison by {in_sentence(metric)}: {averaged(part)}"
    if part.dataset is not None and not np.isnan(part.grid.overall(metric)).all():
        return _differences(part, metric, title)
    if ranking := across_datasets(part.grid, metric):
        return _ranks(part, ranking, title)
    raise NothingToShow(f"The {in_sentence(metric)} is undefined here. Choose another metric.")


def _differences(part: Scope, metric: str, title: str) -> Exhibit:
    table = against_leader(part.grid, metric, part.fixed_rows)
    names = name_axis(list(table["learner"]))
    marks: list[Line | Box | Label] = [guide((0, 0), names.limits)]
    for i, row in table.iterrows():
        style = part.styles[row.learner]
        tip = f"{row.learner}: {format_cell(row['mean'])}" + (f", p = {row.p_holm:.2g}" if row.p_holm >= 0 else "")
        marks += [stroke((row.low, row.high), (i, i), style, 1), dot(row.behind, i, style, tip, hollow=not row.differs)]
    x = Axis(f"Behind the leader in {in_sentence(metric)} (lower is better)", span(0, table[["behind", "low", "high"]]))
    return Exhibit(
        title,
        (lead_sentence(part, metric), *part.notes),
        f"Paired differences with 95% intervals. {INTERVALS[part.study.plan.design.evidence]} Filled markers are "
        "clearly "
        "behind the leader after Holm's adjustment; open ones are undecided.",
        Chart([Panel("", x, names, marks)]),
        Table(table, _HEADERS, _HINTS),
    )


def _ranks(part: Scope, ranking: Ranking, title: str) -> Exhibit:
    table = ranking.table
    leader, level = table["learner"][0], list(table["learner"][~table["differs"]])[1:]
    answer = f"{leader} has the best mean rank, {table['mean_rank'][0]:.2f}. "
    if ranking.n_datasets < ranking.n_needed:
        answer += (
            f"There are too few data sets to tell whether any learners differ: comparing {len(table)} learners takes "
            f"at least {ranking.n_needed} data sets. Choose one data set to compare them on it."
        )
    elif ranking.friedman_p > ALPHA:
        answer += f"Friedman's test finds no difference among the learners (p = {ranking.friedman_p:.2g})."
    else:
        answer += (
            f"Its lead over {listing(level, 5)} could be chance." if level else "It differs from every other learner."
        )
        answer += f" Friedman's test gives p = {ranking.friedman_p:.2g}." if len(table) > 2 else ""
    if ranking.n_datasets < len(part.grid.datasets):
        answer += f" Only {ranking.n_datasets} data sets have this score for every learner."
    return Exhibit(
        title,
        (answer, *part.notes),
        "Rank 1 is the best. A bar joins learners of which no two clearly differ, by Wilcoxon signed-rank tests "
        "over the data "
        "sets, Holm-adjusted at 5%.",
        Chart([_critical_differences(part, ranking)]),
        Table(table, _HEADERS, _HINTS),
    )


def _critical_differences(part: Scope, ranking: Ranking) -> Panel:
    """The scale on top, bars beneath it, and the better half named on the left. y counts lines of text."""
    table, cliques = ranking.table, ranking.cliques()
    n, ranks = len(table), table["mean_rank"].to_numpy()
    unit = (n - 1) / 100
    marks: list[Line | Box | Label] = [Label((n + 1) / 2, -2.4, "Mean rank (lower is better)")]
    marks.append(stroke((1, n), (0, 0), INK, 0.6))
    for rank in range(1, n + 1, 1 + n // 20):
        marks += [stroke((rank, rank), (0, -0.35), INK, 0.6), Label(rank, -1.1, str(rank))]

    bottom = start = 1.2 + 0.55 * len(cliques)
    half = (n + 1) // 2
    for side, rows in ((-1, range(half)), (1, range(n - 1, half - 1, -1))):
        y, edge = start, (1 if side < 0 else n) + side * 2 * unit
        for i in rows:
            row = table.iloc[i]
            style, text = part.styles[row.learner], wrapped(f"{row.learner} ({row.mean_rank:.2f})", 26)
            height = text.count("\n") + 1.3
            tip = f"{row.learner}: {row.wins} wins, {row.ties} ties and {row.losses} losses against the leader"
            marks.append(stroke((ranks[i], ranks[i], edge), (0, y + height / 2, y + height / 2), style, 0.8))
            marks.append(dot(ranks[i], 0, style, tip))
            marks.append(Label(edge + side * unit, y + height / 2, text, INK, "right" if side < 0 else "left", tip=tip))
            y += height
        bottom = max(bottom, y)
    for place, (first, last) in enumerate(cliques):
        marks.append(stroke((ranks[first] - unit, ranks[last] + unit), (0.9 + 0.55 * place,) * 2, INK, 2.2))
    return Panel("", Axis("", (1 - 55 * unit, n + 55 * unit), {}), Axis("", (bottom + 0.3, -3.2), {}), marks)
