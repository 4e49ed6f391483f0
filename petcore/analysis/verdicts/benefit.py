"""Is acting on a model better than the two plain rules: acting on every row, and acting on none?"""

from dataclasses import dataclass

import numpy as np

from petcore.analysis.evidence import Evidence
from petcore.analysis.inference import Z
from petcore.analysis.verdicts.verdict import Verdict
from petcore.evaluation.thresholds import mean_confusion, net_benefit


@dataclass(frozen=True)
class Benefit(Verdict):
    """Its figures are the gains in net benefit `over_all` and `over_none`, at the middle of its thresholds."""

    thresholds: tuple[float, float] | None = None  # the first and the last at which it clearly beats both rules


def benefit_at(evidence: Evidence, model: str, ranking: Verdict, threshold: float) -> Benefit:
    """A model that does not clearly rank is credited with no benefit: among many thresholds, some win by chance."""
    if model in evidence.markers or ranking.status == "undefined":
        return Benefit("undefined", "The benefit cannot be judged")
    gains = {
        "over_all": evidence.estimate(net_benefit(threshold, over_all=True), model),
        "over_none": evidence.estimate(net_benefit(threshold), model),
    }
    if ranking.status == "good" and all(gain.low > 0 for gain in gains.values()):
        return Benefit("good", "Worth acting on", gains, (threshold, threshold))
    if any(gain.high < 0 for gain in gains.values()):
        return Benefit("poor", "Worse than a plain rule", gains)
    return Benefit("unclear", "No clear benefit", gains)


def judge_benefit(evidence: Evidence, model: str, ranking: Verdict) -> Benefit:
    """Over the longest run of thresholds at which `benefit_at` finds one."""
    if model in evidence.markers or ranking.status == "undefined":
        return Benefit("undefined", "The benefit cannot be judged")
    run = _promising(evidence, model) if ranking.status == "good" else []
    for end in (0, -1):
        while run and benefit_at(evidence, model, ranking, run[end]).status != "good":
            del run[end]
    if not run:
        return Benefit("unclear", "No clear benefit")
    middle = benefit_at(evidence, model, ranking, run[len(run) // 2])
    return Benefit("good", "Worth acting on", middle.figures, (run[0], run[-1]))


def _promising(evidence: Evidence, model: str) -> list[float]:
    """The longest run at which the gains would be clear if the tested rows were independent. That is quick to find.

    Weighted rows may tell more than their weights suggest, so with them any gain is promising.
    """
    repeats = evidence.repeats(model)
    n_positive, n_negative = evidence.pooled(model).sizes()
    at = np.arange(1, 100) / 100
    for _ in range(int(-np.log10(n_positive / (n_positive + n_negative) / 5)) - 1):  # finer steps for a rare outcome
        at = np.append((np.arange(1, 10) * at[0] / 10).round(12), at)
    cells = np.array(mean_confusion(repeats, at))
    found, false, missed, cleared = cells * (n_positive + n_negative) / cells.sum(axis=0)
    odds = at / (1 - at)
    clear, reach = np.ones(len(at), bool), Z if evidence.worth(model) == 1 else 0
    for gain, squares in (
        (found - odds * false, found + odds**2 * false),
        (odds * cleared - missed, odds**2 * cleared + missed),
    ):
        clear &= gain > reach * np.sqrt(np.maximum(squares - gain**2 / (n_positive + n_negative), 0))
    runs = np.flatnonzero(np.diff(clear, prepend=False, append=False)).reshape(-1, 2)
    return at[slice(*max(runs, key=np.ptp, default=(0, 0)))].tolist()
