"""What each topic shows of a finished study of two of the paper's data sets and four of its learners."""

from typing import NamedTuple


class Content(NamedTuple):
    title: str  # how it starts
    words: str  # a part of the answer
    panels: int
    column: str  # of the table; empty if there is none


CONTENTS = {
    "summary": Content("Summary: 2 data sets", "has the best mean MSE", 1, "skill"),
    "curves": Content("Learning curves: 2 data sets", "", 9, "auc_sd"),
    "forecast": Content("Would more data help", "forecast", 1, "rows"),
    "growth": Content("Size and time", "leaves that the row does not reach", 3, "leaves"),
    "reliability": Content("Reliability", "The calibration intercept is", 4, "observed_share"),
    "calibration": Content("Calibration: ", "CFT.LC.UP", 2, "slope_low"),
    "decomposition": Content("Parts of the MSE: ", "Calibration costs", 1, "within_bins"),
    "results": Content("Scores: 2 data sets", "has the best mean MSE", 0, "precision"),
    "comparison": Content("Comparison by MSE", "too few data sets", 1, "mean_rank"),
    "agreement": Content("Do the metrics agree?", "MSE agrees most with", 2, "across_learners"),
    "roc": Content("ROC curves: ", "At 10% false alarms", 1, "true_positive_rate"),
    "precision-recall": Content("Precision and recall: ", "With 80% of the positives found", 1, "recall"),
    "lift": Content("Lift: ", "times as many as by chance", 1, "share_found"),
    "cost": Content("Expected cost (", "act above 0.5", 1, "threshold"),
    "held-out": Content("Held-out rows of", "side of 0.5", 0, "miss"),
    "tree": Content("Tree of", "leaves, is at most", 1, "estimate"),
    "scoreboard": Content("Does the paper hold?", "shown but not judged", 0, "verdict"),
    "paper-accuracy": Content("Accuracy of the probabilities", "", 3, "mse"),
    "paper-decomposition": Content("Parts of the MSE: ", "", 3, "refinement"),
    "paper-ranking": Content("Ranking of the rows", "", 3, "aulc"),
    "noise": Content("Label noise", "The preset 'noise' gives them", 0, ""),
}
