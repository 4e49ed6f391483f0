"""In words: who leads, who is clearly behind, and what the data cannot settle. Undecided never reads as a tie."""

import numpy as np

from petcore.analysis.comparison import against_leader, contenders
from petcore.analysis.grid import loss, room
from petcore.analysis.inference import corrected_mean, datasets_needed
from petcore.analysis.measures import BY_METRIC
from petcore.report.cells import format_cell
from petcore.report.topics.axes import in_sentence
from petcore.report.topics.scope import Scope
from petcore.report.words import listing

_SMALL = 0.01  # of the way to a perfect score
_POWER = 2.0  # the rows for an 80% chance of a clear result, over those at which the interval just leaves out 0


def untestable(part: Scope, metric: str = "mse") -> str:
    """Why no difference between these learners could be significant, if that is so."""
    n_learners = len(part.grid.learners)
    needed = datasets_needed(n_learners * (n_learners - 1) // 2)
    if part.dataset is None and len(part.grid.datasets) < needed:
        return f"there are too few data sets to tell whether it is really better ({n_learners} learners need {needed})"
    if part.fixed_rows is not None:
        return "" if metric in BY_METRIC else "this metric cannot be compared row by row, as the design requires"
    if part.dataset is not None and part.grid.repeats.max() < 2:
        return "one repeat is too few to tell whether it is really better"
    return ""


def lead_sentence(part: Scope, metric: str, pronoun: str = "") -> str:
    """`pronoun` stands for the leader, where it has just been named."""
    leader, *undecided = contenders(part.grid, metric, part.fixed_rows)
    score = format_cell(part.grid.overall(metric)[part.grid.learners.index(leader)])
    if len(part.grid.learners) == 1:
        return f"The {in_sentence(metric)} of {leader} is {score}, with no other model to compare it with."
    text = f"{pronoun or leader} has the best {in_sentence(metric)}, {score}"
    if reason := untestable(part, metric):
        return f"{text}, but {reason}."
    behind = [name for name in part.grid.ranked(metric) if name not in (leader, *undecided)]
    if not undecided:
        return f"{text}, and is clearly better than {behind[0] if len(behind) == 1 else 'every other model'}."
    if behind:
        text += f", and is clearly better than {listing(behind, 3) if len(behind) < 4 else f'{len(behind)} others'}"
    return f"{text}. {_undecided(part, metric, leader, undecided)}"


def possible_gap(low: float, high: float) -> str:
    """From the interval of how far one model is behind another.

    >>> possible_gap(-0.002, 0.011), possible_gap(0.001, 0.011)
    ('from 0.0020 better to 0.0110 worse', 'from 0.0010 to 0.0110 worse')
    """
    if high <= 0:
        return f"from {format_cell(-high)} to {format_cell(-low)} better"
    return f"from {format_cell(abs(low))}{' better' if low < 0 else ''} to {format_cell(high)} worse"


def _undecided(part: Scope, metric: str, leader: str, names: list[str]) -> str:
    grid = part.grid
    if part.dataset is None:
        means = loss(metric, grid.by_dataset(metric)).T
        gaps = corrected_mean(means[[grid.learners.index(n) for n in names]] - means[grid.learners.index(leader)], 0)
        behind, low, high = gaps.mean, gaps.low, gaps.high
    else:
        table = against_leader(grid, metric, part.fixed_rows).set_index("learner")
        behind, low, high = table.loc[names, ["behind", "low", "high"]].to_numpy().T
    who = listing(names, 4)
    if np.isnan(high).any():
        return f"Against {who} there are too few results to tell."
    if max(high.max(), -low.min()) < 5e-5:
        return f"{who} {'give' if names[1:] else 'gives'} the same score, to four decimals."
    text = (
        f"On that score the data cannot settle it against {who}, which could be {possible_gap(low.min(), high.max())}."
    )
    if max(high.max(), -low.min()) < _SMALL * room(metric, grid.overall(metric)[grid.learners.index(leader)]):
        return f"{text} That is too little to matter."
    return f"{text} {_what_would_settle(part, names[0], behind[0], high[0] - behind[0])}"


def _what_would_settle(part: Scope, runner_up: str, gap: float, margin: float) -> str:
    design = part.study.plan.design
    if part.dataset is None:
        return "More data sets would narrow that."
    if design.evidence == "splits" and part.grid.test_ratio > 0.6:
        return "Small training sets leave it wide: compare at the largest size, or test on folds."
    if design.evidence == "splits" and part.grid.repeats.max() < 10:
        return "More repeats would narrow that."
    what = {"splits": "rows", "rows": "test rows", "sites": "sites"}[design.evidence]
    times = max(2, _POWER * (margin / gap) ** 2) if gap > 0 else np.inf
    amount = "over 100" if times > 100 else f"about {float(f'{times:.1g}'):.0f}"
    return f"A gap like that to {runner_up} would take {amount} times as many {what} to settle."
