"""What each topic shows of a finished study that suits it."""

from typing import NamedTuple


class Content(NamedTuple):
    title: str  # how it starts
    words: str  # a part of the answer
    panels: int
    column: str  # of the table
    study: str = "study"  # the fixture; by default, two of the paper's data sets and four of its learners


CONTENTS = {
    "summary": Content("The answer for 2 data sets, trained on 80%", "has the best Brier score", 1, "skill"),
    "forecast": Content("Learning curve of", "By Riley's criteria", 1, "rows"),
    "reliability": Content("Reliability of", "percentage points on average", 2, "observed_share"),
    "results": Content("Scores: 2 data sets, trained on 80%", "has the best Brier score", 0, "precision"),
    "curves": Content("Learning curves: 2 data sets", "on 20% it had", 9, "auc_sd"),
    "comparison": Content("Comparison by Brier score", "too few data sets", 1, "mean_rank"),
    "sweep": Content("Sweep of a setting", "differ in one setting", 0, ""),  # see test_sweeps.py for these two
    "class-share": Content("Share of positives", "run the preset 'class-share'", 0, ""),
    "calibration": Content("Calibration: ", "CFT.LC.UP", 3, "slope_low"),
    "decomposition": Content("Parts of the Brier score: ", "Calibration costs", 1, "within_bins"),
    "agreement": Content("Do the metrics agree?", "Brier score agrees most with", 2, "across_learners"),
    "growth": Content("Size and time", "leaves that the row does not reach", 3, "leaves"),
    "tree": Content("Tree of", "leaves, is at most", 1, "held_out_share"),
    "validation": Content("Validation of", "has an AUC of", 0, "observed_expected_low"),
    "confusion": Content("Confusion matrix", "is in the view Threshold", 0, ""),  # see tests/study/test_classes.py
    "four-figures": Content("Four figures for", "clearly beats both acting on all rows", 4, "observed_share"),
    "threshold": Content("RDTH[trees=5] at a threshold of", "as this threshold implies", 2, "npv_high"),
    "subgroups": Content("C4.4 by subgroup", "No difference was clear", 3, "auc_low", "with_subgroups"),
    "held-out": Content("Held-out rows of", "side of 0.5", 0, "miss"),
    "precision-recall": Content("Precision and recall of", "finds 80% of the positives", 1, "recall"),
    "lift": Content("Lift of", "times as many as by chance", 1, "share_found"),
    "calibration-curve": Content("Calibration of", "percentage points on average", 1, "observed_share"),
    "roc": Content("ROC curve of", "At 10% false alarms", 1, "true_positive_rate"),
    "decision-curve": Content("Decision curve of", "clearly beats both acting on all rows", 1, "net_benefit"),
    "risk-distribution": Content("Distribution of risk of", "The median probability is", 1, "share_of_positives"),
    "scoreboard": Content("Does the paper of Zhang", "shown but not judged", 0, "verdict"),
    "paper-accuracy": Content("Accuracy of the probabilities", "has the best Brier score", 3, "mse"),
    "paper-decomposition": Content("Parts of the Brier score: ", "has the best calibration", 3, "refinement"),
    "paper-ranking": Content("Ranking of the rows", "has the best AUC", 3, "aulc"),
    "noise": Content(
        "CFT calibration and label noise", "with 0% of the labels flipped", 3, "unreached_change", "noisy"
    ),
    "lesson-pruned": Content("A pruned tree", "leaves", 2, "held_out_share", "lesson"),
    "lesson-unpruned": Content("An unpruned tree is too sure", "claim to be certain", 2, "held_out_share", "lesson"),
    "lesson-smoothed": Content("Smoothing tempers the small leaves", "Keep the unpruned", 2, "estimate", "lesson"),
    "lesson-bagged": Content("Bagging averages the luck away", "One tree hangs on", 3, "auc", "lesson"),
}
