"""How often the 95% intervals of fixed predictions cover the truth, with independent rows and with groups.

A tenth of the rows are positive. The truth is each measure on four million rows of the same population.
"""

import numpy as np
from scipy.special import expit

from petcore.analysis.evidence import FixedRows
from petcore.evaluation.reviewers import PAIRED_MEASURES, REVIEWERS_MEASURES
from petcore.evaluation.thresholds import net_benefit, shares_at
from tests.benchmarks.common import print_header, print_row

N_SAMPLES, EVENTS = 2000, (20, 100, 400)
SINGLE = (*REVIEWERS_MEASURES, net_benefit(0.1), *shares_at(0.1).values())


def sample(random, n_rows, grouped):
    """Groups have five rows on average. They share half of the risk that the scores see, and some that they do not."""
    groups = random.integers(0, n_rows // 5, n_rows) if grouped else np.arange(n_rows)
    shared, unseen = random.normal(size=(2, n_rows))[:, groups]
    risk = (shared + random.normal(size=n_rows)) / np.sqrt(2)
    labels = (random.random(n_rows) < expit(-2.95 + 1.2 * risk + unseen * 0.8)).astype(np.int8)
    scores = {"good": [expit(-2.6 + 1.2 * risk)], "poor": [expit(-2.6 + 0.9 * risk + 0.6 * random.normal(size=n_rows))]}
    return FixedRows(np.arange(n_rows), labels, scores, groups if grouped else None)


def intervals(rows):
    single = {each.label: rows.estimate(each, "good") for each in SINGLE}
    return single | {f"Paired: {each.label}": rows.difference(each, "poor", "good") for each in PAIRED_MEASURES}


def main():
    random = np.random.default_rng(0)
    truth = intervals(sample(random, 4_000_000, grouped=False))
    cases = [(events, grouped) for grouped in (False, True) for events in EVENTS]
    found = [[intervals(sample(random, 10 * events, grouped)) for _ in range(N_SAMPLES)] for events, grouped in cases]
    print_header("Measure", *(f"{events} events{', grouped' if grouped else ''}" for events, grouped in cases))
    for name, true in truth.items():
        covered = [np.mean([each[name].low <= true.value <= each[name].high for each in case]) for case in found]
        print_row(name, *(f"{share:.1%}" for share in covered))
