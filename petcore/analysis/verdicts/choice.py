"""Which model should be used?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from petcore.analysis.comparison import clearly_behind
from petcore.analysis.evidence import Evidence
from petcore.analysis.verdicts.calibration import judge_calibration
from petcore.analysis.verdicts.ranking import judge_ranking
from petcore.analysis.verdicts.verdict import Status, Verdict
from petcore.evaluation.accuracy import BRIER
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC


@dataclass(frozen=True, kw_only=True)
class Choice(Verdict):
    """Its figures go by model: the leader's score, and how far each of the others is behind that."""

    measure: Measure
    leader: str | None = None  # None if no model can be recommended
    level: tuple[str, ...] = ()  # those that are not clearly behind the leader, best first
    behind: tuple[str, ...] = ()
    ahead: tuple[str, ...] = ()  # clearly, though they could not be chosen
    simple: str | None = None  # a model that a person can read, among the level ones


def judge_choice(
    evidence: Evidence, models: Sequence[str], readable: Collection[str], n_models: int, named: str | None = None
) -> Choice:
    """The leader is the first of `models`, which come best first, that clearly ranks the rows better than chance.

    So a model whose probabilities are merely too high or too low is not called useless. Markers have no Brier score:
    they are chosen, by their AUC, only where no model is. A model that was `named` beforehand is the only candidate.
    """
    candidates = models if named is None else [named]
    leader = next((name for name in candidates if judge_ranking(evidence, name, n_models).status == "good"), None)
    if leader is None:
        aucs = {name: evidence.estimate(AUC, name) for name in candidates}
        if all(np.isnan(auc.value) for auc in aucs.values()):
            return Choice("undefined", "No model can be chosen", aucs, measure=AUC)
        return Choice(
            "poor",
            "None can be recommended" if named is None or not models[1:] else f"{named} cannot be recommended",
            aucs,
            measure=AUC,
        )

    is_marker = leader in evidence.markers
    measure, score = (AUC if is_marker else BRIER), evidence.estimate(AUC if is_marker else BRIER, leader)
    rivals = [name for name in models if name != leader and (name in evidence.markers) == is_marker]
    gaps = {n: evidence.difference(measure, *((leader, n) if is_marker else (n, leader))) for n in rivals}
    sizes, p = np.array([(gap.value, gap.p) for gap in gaps.values()]).reshape(-1, 2).T
    sides = np.sign(np.nan_to_num(sizes)) * clearly_behind(measure.name, score.value, np.abs(sizes), p)[1]
    ahead, level, behind = (tuple(np.array(rivals)[sides == side].tolist()) for side in (-1, 0, 1))
    simple = None if leader in readable else next((n for n in level if n in readable and gaps[n].high >= 0), None)

    headline = f"Use {leader}" + (
        ", once it is recalibrated" if judge_calibration(evidence, leader).status == "poor" else ""
    )
    if simple:
        headline += f", or the simpler {simple}, which cannot be told from it"
    if ahead and named is not None:
        headline = f"{ahead[0]} does better here than {leader}, the model under test"
    figures = {leader: score} | gaps
    status: Status = "unclear" if level or ahead else "good"
    return Choice(
        status,
        headline,
        figures,
        measure=measure,
        leader=leader,
        level=level,
        behind=behind,
        ahead=ahead,
        simple=simple,
    )
