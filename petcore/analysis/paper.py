"""Does the paper hold? Its published figures and its claims, set against a study of its data sets and learners."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from petcore.analysis.agreement import across_learners
from petcore.analysis.grid import Grid, loss, mean
from petcore.analysis.inference import ALPHA, datasets_needed, holm, signed_rank
from petcore.evaluation.registry import METRICS, PAPER_METRICS

ALIKE = 0.8  # the rank correlation above which two metrics "rank alike"; the paper names none

# Metric, learners (two give their gap), the place that the paper gives, its figure, and the margin allowed.
FIGURES = (
    ("mse", ("baggedFullC4.5",), "best", 0.087, 0.005),
    ("mse", ("CFT.LC.UP",), "worst", 0.149, 0.005),
    ("mse", ("baggedFullC4.5", "baggedC4.4"), "", 0.0014, 0.001),
    ("cross_entropy", ("baggedC4.4",), "best", 0.415, 0.02),
    ("cross_entropy", ("CFT.LC.UP",), "worst", 0.691, 0.02),
    ("auc", ("baggedC4.4",), "best", 0.912, 0.008),
    ("auc", ("C4.5UP",), "worst", 0.839, 0.008),
    ("precision", ("RDTF",), "best", 0.831, 0.025),
    ("precision", ("CFT.FE.P",), "worst", 0.711, 0.025),
)
GROUPS = {
    "the C4.5s": ("C4.5P", "C4.5UP", "FullC4.5", "C4.4"),
    "CFTs": ("CFT.FE.P", "CFT.LC.P", "CFT.FE.UP", "CFT.LC.UP"),
    "bagged trees": ("baggedFullC4.5", "baggedC4.4"),
    "random trees": ("RDTH", "RDTF"),
}
GROUPS["single trees"] = GROUPS["the C4.5s"] + GROUPS["CFTs"]
GROUPS["ensembles"] = GROUPS["bagged trees"] + GROUPS["random trees"]

Evidence = dict[str, np.ndarray]  # what a claim implies → by how much it is so on each data set; positive agrees


def published_figures(grid: Grid, *, judge: bool) -> pd.DataFrame:
    """Each published figure beside ours. Only the whole of the paper's study can be judged."""
    rows = []
    for metric, learners, place, published, margin in FIGURES:
        means = pd.Series(grid.overall(metric), index=grid.learners)
        found = means.reindex(learners).to_numpy()
        ours = found[0] if place else found[1] - found[0]
        finite = [name for name in grid.ranked(metric) if np.isfinite(means[name])]
        evidence = ""
        if place and finite:
            evidence = f"{place.capitalize()} here: {finite[0 if place == 'best' else -1]}."
            evidence += " Infinite means are left out." if np.isinf(means).any() else ""
        subject = f"{learners[0]} ({place})" if place else f"{learners[-1]} minus {learners[0]}"
        verdict = (
            "not judged" if not judge else "within margin" if abs(ours - published) <= margin else "outside margin"
        )
        rows.append((f"{METRICS[metric].label} of {subject}", verdict, published, ours, margin, evidence))
    return pd.DataFrame(rows, columns=["statement", "verdict", "paper", "ours", "margin", "evidence"])


def claims(grid: Grid) -> pd.DataFrame:
    """Each claim as holds, does not hold or cannot tell, by signed-rank tests over the data sets."""
    rows = [(statement, *weigh(evidence)) for statement, evidence in _claims(grid).items()]
    return pd.DataFrame(rows, columns=["statement", "verdict", "evidence"])


def weigh(evidence: Evidence) -> tuple[str, str]:
    """A claim holds if all that it implies is significant, and fails if any of it is significantly reversed.

    Needing every test to pass takes no adjustment; needing only one to fail takes Holm's.
    """
    names, margins = list(evidence), np.array(list(evidence.values())).round(12)
    if np.isnan(margins).all(axis=1).any():
        return "cannot tell", "The study lacks learners or training sizes that this needs."
    ranks = np.nan_to_num(pd.DataFrame(np.abs(margins)).replace(0, np.nan).rank(axis=1).to_numpy() * np.sign(margins))
    lean, p = ranks.sum(axis=1), signed_rank(margins)
    shown, refuted = (lean > 0) & (p <= ALPHA), (lean < 0) & (holm(p) <= ALPHA)

    def tally(i: int) -> str:
        return f"{names[i]} on {(margins[i] > 0).sum()} of {margins.shape[1]} data sets (p = {p[i]:.2g})"

    weakest = int(np.argmin(np.sign(lean) * (1 - p)))
    text = f"{tally(weakest)}."
    if len(names) > 1:
        counts = f"Of {len(names)} comparisons, {(lean > 0).sum()} lean the paper's way, {shown.sum()} significantly"
        text = f"{counts}; {refuted.sum()} significantly against. Weakest: {text}"
    if margins.shape[1] < datasets_needed(1):
        return "cannot tell", f"Too few data sets to tell. {text}"
    return "holds" if shown.all() else "does not hold" if refuted.any() else "cannot tell", text


def _claims(grid: Grid) -> dict[str, Evidence]:
    absent = np.full((len(grid.datasets), len(grid.train_percents)), np.nan)
    losses = {metric: loss(metric, mean(grid[grid.finite(metric)])) for metric in PAPER_METRICS}

    def curves(who: str, metric: str) -> np.ndarray:
        """(n_datasets, n_sizes): the loss of a learner, or the mean loss of a group."""
        members = GROUPS.get(who, (who,))
        if not set(members) <= set(grid.learners):
            return absent
        return losses[metric][:, [grid.learners.index(name) for name in members]].mean(axis=1)

    def beat(pairs: Sequence[tuple[str, str]], metrics: Sequence[str]) -> Evidence:
        return {
            f"{a} ahead of {b} in {METRICS[metric].label}": mean(curves(b, metric) - curves(a, metric))
            for (a, b), metric in product(pairs, metrics)
        }

    def best_single(who: str, metrics: Sequence[str]) -> Evidence:
        return beat([(who, other) for other in GROUPS["single trees"] if other != who], metrics)

    def trend(groups: Sequence[str], metrics: Sequence[str], way: str) -> Evidence:
        sign = (1 if way == "improves" else -1) if len(grid.train_percents) > 1 else np.nan
        return {
            f"{METRICS[metric].label} of {who} {way}": sign * (curves(who, metric)[:, 0] - curves(who, metric)[:, -1])
            for who, metric in product(groups, metrics)
        }

    def but(*left_out: str) -> list[str]:
        return [metric for metric in PAPER_METRICS if metric not in left_out]

    correlations = across_learners(grid)

    def rho(first: str, second: str) -> np.ndarray:
        return correlations[:, PAPER_METRICS.index(first), PAPER_METRICS.index(second)]

    families, ranking = list(GROUPS)[:4], ["auc", "aulc"]
    unpruned = [("CFT.FE.UP", "CFT.FE.P"), ("CFT.LC.UP", "CFT.LC.P")]
    laplace = [("CFT.LC.P", "CFT.FE.P"), ("CFT.LC.UP", "CFT.FE.UP")]
    return {
        "1. Ensembles outdo single trees on every metric": beat([("ensembles", "single trees")], but()),
        "2. Bagged trees outdo random trees, except in AUC and precision": beat(
            [("bagged trees", "random trees")], but("auc", "precision")
        ),
        "3. RDTF outdoes RDTH": beat([("RDTF", "RDTH")], but()),
        "4. C4.4 leads the single trees in MSE, its parts and cross entropy": best_single(
            "C4.4", but("error", "precision", *ranking)
        ),
        "5. C4.5P leads the single trees in error and precision": best_single("C4.5P", ["error", "precision"]),
        "6a. CFT.LC.UP leads the single trees in AUC and AULC": best_single("CFT.LC.UP", ranking),
        "6b. CFTs rank better unpruned, and with Laplace estimates": beat(unpruned + laplace, ranking),
        "7. Every metric but calibration gains from more data": trend(families, but("calibration"), "improves"),
        "8a. CFTs are the worst calibrated": beat([(f, "CFTs") for f in families if f != "CFTs"], ["calibration"]),
        "8b. The CFTs' calibration error rises with more data": trend(["CFTs"], ["calibration"], "worsens"),
        "8c. The ensembles' calibration error rises too": trend(["ensembles"], ["calibration"], "worsens"),
        "8d. The calibration error of the C4.5s falls": trend(["the C4.5s"], ["calibration"], "improves"),
        "9a. MSE ranks learners as cross entropy does, and AUC as AULC": {
            f"MSE and cross entropy correlate above {ALIKE}": rho("mse", "cross_entropy") - ALIKE,
            f"AUC and AULC correlate above {ALIKE}": rho("auc", "aulc") - ALIKE,
        },
        "9b. Error ranks learners differently": {
            "MSE agrees less with error than with cross entropy": rho("mse", "cross_entropy") - rho("mse", "error"),
            "AUC agrees less with error than with AULC": rho("auc", "aulc") - rho("auc", "error"),
        },
    }
