"""How often the 95% intervals cover the truth with a horizon, and with sampling weights."""

import numpy as np

from petcore.analysis.evidence import FixedRows, Splits, first_predictions
from petcore.data.weights import training_weights
from petcore.evaluation.binning import merge_close
from petcore.evaluation.predictions import Predictions
from petcore.evaluation.reviewers import PAIRED_MEASURES
from petcore.logistic.fit import ROUGH, fit_logistic
from petcore.logistic.log_odds import sigmoid
from tests.benchmarks.common import print_header, print_row
from tests.benchmarks.intervals import MODELS, N_NEW, OF_THE_FITS, SINGLE, expected
from tests.benchmarks.simulation import SIGNAL, draw
from tests.learners.made_up import dataset, followed, sampled

N_RUNS, N_ROWS = 600, 800
KINDS = ("horizon", "competing", "weights")
CASES = [(kind, design) for kind in KINDS for design in ("test table", "folds")]


def table_of(random, kind):
    """The risk by the horizon, 1, is `SIGNAL`'s. About 30% are censored before it. Weights span a factor of 12."""
    if kind == "weights":
        people = draw(random, SIGNAL, 12 * N_ROWS)
        chances = np.where(people.labels, 0.3, 0.1) * np.where(people.terms[:, 1] > 0, 1, 0.25) * 0.87
        kept = random.random(len(chances)) < chances
        return sampled(dataset(people.terms[kept, 1:], people.labels[kept]), 1 / chances[kept])
    people = draw(random, SIGNAL, N_ROWS)
    rivals = random.exponential(4, N_ROWS) if kind == "competing" else np.inf
    ends = np.where(people.labels, random.random(N_ROWS) ** (1 + people.risks), rivals)
    leaves = random.uniform(0, 3, N_ROWS)
    status = np.where(ends < leaves, 2 - people.labels, 0)
    return followed(dataset(people.terms[:, 1:], people.labels), np.minimum(ends, leaves), status, 1)


def fit(data, rows):
    """Each model's coefficients."""
    terms, weights, fits = np.insert(data.values[rows], 0, 1, 1).astype(float), training_weights(data, rows), {}
    for name, columns in MODELS.items():
        used, penalty, fits[name] = [0, *columns], np.append(1e-6, np.ones(len(columns))), np.zeros(len(SIGNAL))
        found = fit_logistic(terms[:, used], data.labels[rows], weights, precision=penalty, tolerance=ROUGH)
        fits[name][used] = found.coefficients
    return fits


def said(data, rows, coefficients):
    return sigmoid(coefficients[0] + data.values[rows] @ coefficients[1:])


def evaluate(random, kind, design):
    """The evidence, and the fits."""
    data = table_of(random, kind)
    if design == "test table":
        fits, test = fit(data, np.arange(len(data))), table_of(random, kind)
        rows = np.arange(len(test))
        return FixedRows.of(test, rows, {name: [said(test, rows, each)] for name, each in fits.items()}), [fits]
    fits, tested = [], {name: {} for name in MODELS}
    for repeat in (1, 2):
        folds = np.argsort(np.lexsort((random.random(len(data)), data.labels))) % 5
        for fold in range(5):
            fits.append(fit(data, np.flatnonzero(folds != fold)))
            rows = np.flatnonzero(folds == fold)
            for name, each in fits[-1].items():
                tested[name][repeat, fold + 1] = Predictions.of(data, rows, said(data, rows, each))

    def counts_of(name):
        return {split: each.counts() for split, each in tested[name].items()}

    return Splits(counts_of, tested.get, 0.25, 1, lambda n: first_predictions(n, tested[n].values(), data)), fits


def coverage(kind, design, n_runs=N_RUNS):
    """The truth is as in `intervals.py`: what these fits, or this learner, give on a population with no censoring."""
    random, runs, truths = np.random.default_rng([4, CASES.index((kind, design))]), [], []
    for _ in range(n_runs):
        (evidence, fits), new = evaluate(random, kind, design), draw(random, SIGNAL, N_NEW)
        full, part = (expected(new, [fits[0][name]]) for name in MODELS)
        together = expected(new, [each["full"] for each in fits[:5]]) if fits[1:] else merge_close([full])
        found = {each.label: evidence.estimate(each, "full") for each in SINGLE}
        true = {each.label: each.compute(together if each in OF_THE_FITS else full) for each in SINGLE}
        for each in PAIRED_MEASURES:
            found[f"Paired: {each.label}"] = evidence.difference(each, "part", "full")
            true[f"Paired: {each.label}"] = each.compute(part) - true[each.label]
        runs.append(found)
        truths.append(true)
    covered = {}
    for name in runs[0]:
        truth, (low, high) = np.array([each[name] for each in truths]), np.array([each[name][1:3] for each in runs]).T
        truth = truth.mean() if design == "folds" and name not in [each.label for each in OF_THE_FITS] else truth
        covered[name] = np.mean((low <= truth) & (truth <= high))
    return covered


def main():
    columns = [coverage(*case) for case in CASES]
    print_header("Covered, %", *(f"{kind.capitalize()}, {design}" for kind, design in CASES))
    for name in columns[0]:
        print_row(name, *(f"{100 * column[name]:.1f}" for column in columns))
