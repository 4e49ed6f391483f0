"""In words: who leads, who is clearly behind, and what the data cannot settle. Undecided never reads as a tie."""

import numpy as np

from petcore.analysis.comparison import against_leader, contenders
from petcore.analysis.evidence import Evidence, FixedRows, Splits
from petcore.analysis.grid import loss, room
from petcore.analysis.inference import Interval, corrected_mean, datasets_needed
from petcore.evaluation.registry import METRICS
from petcore.report.cells import format_cell
from petcore.report.sentences import level_words
from petcore.report.topics.axes import in_sentence
from petcore.report.topics.scope import Scope
from petcore.words import listing

_SMALL = 0.01  # of the way to a perfect score
_POWER = 2.0  # the rows for an 80% chance of a clear result, over those at which the interval just leaves out 0


def untestable(part: Scope, metric: str = "mse") -> str:
    """Why no difference between these learners could be significant, if that is so."""
    n_learners = len(part.grid.learners)
    needed = datasets_needed(n_learners * (n_learners - 1) // 2)
    if part.dataset is None and len(part.grid.datasets) < needed:
        return (
            "there are too few data sets to tell whether it is really better: "
            f"comparing {n_learners} learners takes at least {needed} data sets"
        )
    if part.fixed_rows is not None:
        return "" if METRICS[metric].with_error else "this metric cannot be compared row by row, as the design requires"
    if part.dataset is not None and part.grid.repeats.max() < 2:
        return "one repeat is too few to tell whether it is really better"
    return ""


def lead_sentence(part: Scope, metric: str) -> str:
    leader, *undecided = contenders(part.grid, metric, part.fixed_rows)
    score = format_cell(part.grid.overall(metric)[part.grid.learners.index(leader)])
    if len(part.grid.learners) == 1:
        return f"The {in_sentence(metric)} of {leader} is {score}, with no other model to compare it with."
    text = f"{leader} has the best {in_sentence(metric)}, {score}"
    if reason := untestable(part, metric):
        return f"{text}, but {reason}."
    behind = [name for name in part.grid.ranked(metric) if name not in (leader, *undecided)]
    if not undecided:
        return f"{text}, and is clearly better than {behind[0] if len(behind) == 1 else 'every other model'}."
    if behind:
        text += f", and is clearly better than {listing(behind, 3) if len(behind) < 4 else f'{len(behind)} others'}"
    return f"{text}. {_undecided(part, metric, leader, undecided)}"


def _undecided(part: Scope, metric: str, leader: str, names: list[str]) -> str:
    grid = part.grid
    if part.dataset is None:
        means = loss(metric, grid.by_dataset(metric)).T
        gaps = corrected_mean(means[[grid.learners.index(n) for n in names]] - means[grid.learners.index(leader)], 0)
        rows = np.array(gaps[:3]).T
    else:
        rows = (
            against_leader(grid, metric, part.fixed_rows)
            .set_index("learner")
            .loc[names, ["behind", "low", "high"]]
            .to_numpy()
        )
    found = {name: Interval(*row) for name, row in zip(names, rows.tolist(), strict=True)}
    text, widest = level_words(found), np.abs(rows[:, 1:]).max()
    if not widest >= 5e-5:
        return text
    if widest < _SMALL * room(metric, grid.overall(metric)[grid.learners.index(leader)]):
        return f"{text} That is too little to matter."
    if part.dataset is None:
        return f"{text} More data sets would narrow that."
    return f"{text} {what_would_settle(part.evidence, names[0], found[names[0]])}".strip()


def what_would_settle(evidence: Evidence, runner_up: str, gap: Interval) -> str:
    evidence = evidence.underlying
    what = "test rows" if isinstance(evidence, FixedRows) and evidence.sites is None else "sites"
    if not gap.high - gap.low >= 1e-4:
        return ""
    if isinstance(evidence, Splits):
        what = "rows"
        if evidence.test_ratio > 0.6:
            return "Small training sets leave it wide: compare at the largest size, or test on folds."
        if len(evidence.counts_of(runner_up)) < 10:
            return "More repeats would narrow that."
    times = max(2, _POWER * ((gap.high - gap.value) / gap.value) ** 2) if gap.value > 0 else np.inf
    amount = "over 100" if times > 100 else f"about {float(f'{times:.1g}'):.0f}"
    return f"It would take {amount} times as many {what} to settle the gap to {runner_up}."
