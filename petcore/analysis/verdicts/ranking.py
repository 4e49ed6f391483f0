"""Does a model give the positive rows higher probabilities than the others?"""

import numpy as np
from scipy import special

from petcore.analysis.evidence import Evidence, FixedRows
from petcore.analysis.inference import ALPHA, Z
from petcore.analysis.verdicts.verdict import Verdict
from petcore.evaluation.ranking import AUC

WELL = 0.75  # an AUC
_FEW = 10  # rows of a class, below which DeLong's variance is unreliable


def judge_ranking(evidence: Evidence, model: str, n_models: int = 1) -> Verdict:
    """Of several models one looks good by chance, so each must clear a bar that allows for `n_models` (Bonferroni)."""
    auc = evidence.estimate(AUC, model)
    figures = {AUC.name: auc}
    if np.isnan(auc.value):
        return Verdict("undefined", "The ranking cannot be judged", figures)
    error, (n_positive, n_negative) = auc.error, evidence.repeats(model)[0].least_rows()
    if min(n_positive, n_negative) < _FEW or np.isnan(error):  # Mann and Whitney's, for a ranking by chance
        error = np.fmax(error, np.sqrt((n_positive + n_negative + 1) / max(12 * n_positive * n_negative, 1)))
    if auc.value - 0.5 > error * special.ndtri(1 - ALPHA / 2 / n_models):
        return Verdict("good", f"Ranks the rows {'well' if auc.value >= WELL else 'better than chance'}", figures)
    # Where the rows take turns in training, a learner that finds nothing tends to fall below 0.5.
    if 0.5 - auc.value > error * Z and isinstance(rows := evidence.underlying, FixedRows) and rows.sites is None:
        return Verdict("poor", "Ranks the rows backwards", figures)
    return Verdict("unclear", "Not clearly better than chance", figures)
