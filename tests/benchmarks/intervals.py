"""How often the 95% intervals cover the truth in each design, and how often each verdict is given, rightly or not."""

import numpy as np

from petcore.analysis.verdicts.benefit import judge_benefit
from petcore.analysis.verdicts.calibration import judge_calibration
from petcore.analysis.verdicts.choice import judge_choice
from petcore.analysis.verdicts.ranking import judge_ranking
from petcore.evaluation.accuracy import skill
from petcore.evaluation.binning import merge_close
from petcore.evaluation.calibration_curve import ICI
from petcore.evaluation.calibration_line import INTERCEPT, OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.counts import Counts
from petcore.evaluation.reviewers import PAIRED_MEASURES, REVIEWERS_MEASURES
from petcore.evaluation.thresholds import net_benefit, shares_at
from petcore.logistic.log_odds import sigmoid
from tests.benchmarks.common import print_header, print_row
from tests.benchmarks.simulation import NOISE, SIGNAL, draw, evaluate, scored

N_RUNS, N_PEOPLE, N_NEW = 800, 520, 10_000
CASES = [(design, visits) for design in ("test table", "sites", "splits", "folds") for visits in (1, 3)]
MODELS = {"full": range(1, 9), "part": (1, 3, 5, 6)}
SINGLE = (*REVIEWERS_MEASURES, skill(), net_benefit(0.2), *shares_at(0.2).values())
OF_THE_FITS = (SLOPE, INTERCEPT, OBSERVED_EXPECTED, ICI, *shares_at(0.2).values())  # in every design
MISREAD = (SLOPE, shares_at(0.2)["flagged"])  # what becomes of these if they are taken for the learner's


def expected(new, fits):
    """The counts that these fits can expect on the new rows, whose true risks are known."""
    sets = []
    for weights in fits:
        order = np.argsort(said := sigmoid(new.terms @ weights))
        sets.append(Counts(said[order], new.risks[order], 1 - new.risks[order]))
    return merge_close(sets) if sets[1:] else sets[0]


def coverage(design, visits, n_runs=N_RUNS):
    """Under splits and folds the truth is the learner's mean over all the tables, but for `OF_THE_FITS`."""
    random = np.random.default_rng([1, CASES.index((design, visits))])
    runs, truths, is_resampled = [], [], design in ("splits", "folds")
    for _ in range(n_runs):
        evidence, fits = evaluate(random, design, SIGNAL, N_PEOPLE, visits, MODELS)
        new = draw(random, SIGNAL, N_NEW, 1, N_NEW if design == "sites" else 0)
        if visits > 1:
            new.terms[:, 1:] += random.normal(0, 0.3, (N_NEW, len(SIGNAL) - 1))
        full, part = (
            expected(new, fits[name][:1] if is_resampled else [np.mean(fits[name], axis=0)]) for name in MODELS
        )
        together = expected(new, fits["full"][:10]) if is_resampled else merge_close([full])
        found = {each.label: evidence.estimate(each, "full") for each in SINGLE}
        true = {each.label: (each.compute(together if each in OF_THE_FITS else full)) for each in SINGLE}
        for each in PAIRED_MEASURES:
            found[f"Paired: {each.label}"] = evidence.difference(each, "part", "full")
            true[f"Paired: {each.label}"] = each.compute(part) - true[each.label]
        for each in MISREAD if is_resampled else ():
            name = f"{each.label}, taken for the learner's"
            found[name], true[name] = found[each.label], true[each.label]
        runs.append(found)
        truths.append(true)
    covered = {}
    for name in runs[0]:
        truth, (low, high) = np.array([each[name] for each in truths]), np.array([each[name][1:3] for each in runs]).T
        truth = truth.mean() if is_resampled and name not in [each.label for each in OF_THE_FITS] else truth
        covered[name] = np.mean((low <= truth) & (truth <= high))
    return covered


def false_claims(design, visits, n_runs=N_RUNS // 2):
    """On noise, with three models; and on a signal that two models share equally."""
    random, claims = np.random.default_rng([2, CASES.index((design, visits))]), []
    rivals, twins = {"all": range(1, 9), "first": range(1, 5), "last": range(5, 9)}, {"a": (1, 3), "b": (2, 4)}
    for _ in range(n_runs):
        noise, _ = evaluate(random, design, NOISE, 200, visits, rivals)
        equal, _ = evaluate(random, design, np.array([-1.5, 0.8, 0.8, 0, 0]), 200, visits, twins)
        rankings = {name: judge_ranking(noise, name, len(rivals)) for name in rivals}
        benefits = [judge_benefit(noise, name, ranking) for name, ranking in rankings.items()]
        choice = judge_choice(equal, list(twins), (), len(twins))
        claims.append(
            {
                "Some model is recommended, on noise": any(each.status == "good" for each in rankings.values()),
                "Acting on some model pays, on noise": any(each.status == "good" for each in benefits),
                "A lone model ranks, on noise": judge_ranking(noise, "all").status == "good",
                "A lone model ranks backwards, on noise": judge_ranking(noise, "all").status == "poor",
                "The interval of the AUC leaves out 0.5, on noise": rankings["all"].figures["auc"].excludes(0.5),
                "One of two equal learners is clearly better": bool(choice.behind or choice.ahead),
            }
        )
    return {name: np.mean([each[name] for each in claims]) for name in claims[0]}


def _curved(x):
    """A quadratic risk, and the regression on x alone that fits it best."""
    return sigmoid(-2.6 + 0.6 * x + 0.55 * x**2), sigmoid(-2.0 + 0.79 * x)


# From a standard normal feature to the true probabilities, and the stated ones.
SCORES = {
    "Calibrated": lambda x: (sigmoid(x - 1.5), sigmoid(x - 1.5)),
    "Log odds 0.25 too high": lambda x: (sigmoid(x - 1.5), sigmoid(x - 1.25)),
    "Log odds 0.5 too high": lambda x: (sigmoid(x - 1.5), sigmoid(x - 1)),
    "A slope of 0.7": lambda x: (sigmoid(x - 1.5), sigmoid(x / 0.7 - 1.7)),
    "A curved risk, fitted by a line": _curved,
}


def calibration_verdicts(score, n_rows, n_runs=N_RUNS // 2):
    random = np.random.default_rng([3, n_rows])
    verdicts = [judge_calibration(scored(random, *score(random.normal(size=n_rows))), "p") for _ in range(n_runs)]
    return [np.mean([each.status == status for each in verdicts]) for status in ("poor", "good")]


def _by_design(first, columns):
    print_header(first, *(design.capitalize() + ", groups" * (visits > 1) for design, visits in CASES))
    for name in columns[-1]:
        print_row(name, *(f"{100 * column[name]:.1f}" if name in column else "" for column in columns))


def main():
    _by_design("Covered, %", [coverage(*case) for case in CASES])
    _by_design("Claimed falsely, %", [false_claims(*case) for case in CASES])
    sizes = (500, 5000)
    print_header("The score", *(f"{n:,} rows: {said}" for n in sizes for said in ("a fault", "well calibrated")))
    for name, score in SCORES.items():
        print_row(name, *(f"{100 * share:.1f}" for n in sizes for share in calibration_verdicts(score, n)))
