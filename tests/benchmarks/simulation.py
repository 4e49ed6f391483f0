"""Made-up tables whose truth is known, and quick regressions on them under each design, as the product's evidence."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from petcore.analysis.evidence import FixedRows, Splits, first_predictions
from petcore.evaluation.predictions import Predictions
from petcore.logistic.fit import ROUGH, fit_logistic
from petcore.logistic.log_odds import sigmoid
from tests.learners.made_up import dataset

SIGNAL = np.array([-1.7, 0.8, 0.6, 0.4, 0.3, 0, 0, 0, 0])  # a fifth of the rows are positive, and the AUC is 0.77
NOISE = np.array([-1.0, *[0] * 8])
N_SITES = 20


class Table(NamedTuple):
    terms: np.ndarray  # a column of ones, then the features
    risks: np.ndarray
    labels: np.ndarray
    people: np.ndarray
    sites: np.ndarray
    groups: np.ndarray | None


def draw(random, weights, n_people, visits=1, n_sites=0):
    """A person's visits share one outcome, and their features but for some noise. Each site shifts the log odds."""
    features, sites = random.normal(size=(n_people, len(weights) - 1)), np.arange(n_people) % max(n_sites, 1)
    shifts = random.normal(0, 0.4, n_sites)[sites] if n_sites else 0
    risks = sigmoid(weights[0] + features @ weights[1:] + shifts)
    labels, people = (random.random(n_people) < risks).astype(np.int8), np.repeat(np.arange(n_people), visits)
    seen = features[people] + (random.normal(0, 0.3, (len(people), features.shape[1])) if visits > 1 else 0)
    terms = np.column_stack([np.ones(len(people)), seen])
    return Table(terms, risks[people], labels[people], people, sites[people], people if visits > 1 else None)


def fit(table, rows, columns):
    """The weights of a lightly penalised regression on these columns; 0 for the others."""
    weights, penalty = np.zeros(table.terms.shape[1]), np.append(1e-6, np.ones(len(columns)))
    terms = table.terms[rows][:, [0, *columns]]
    weights[[0, *columns]] = fit_logistic(terms, table.labels[rows], precision=penalty, tolerance=ROUGH).coefficients
    return weights


def on_test_table(table, test, models):
    """Here and below: the evidence, and each model's fits. `models` has each one's columns."""
    fits = {name: [fit(table, slice(None), columns)] for name, columns in models.items()}
    said = {name: [sigmoid(test.terms @ weights)] for name, (weights,) in fits.items()}
    return FixedRows(np.arange(len(test.labels)), test.labels, said, test.groups), fits


def by_site(table, models):
    tests = [table.sites == site for site in range(N_SITES)]
    fits = {name: [fit(table, ~test, columns) for test in tests] for name, columns in models.items()}
    said = {name: [sigmoid((table.terms * np.array(own)[table.sites]).sum(axis=1))] for name, own in fits.items()}
    return FixedRows(np.arange(len(table.labels)), table.labels, said, table.groups, table.sites), fits


def by_splits(random, table, models, n_repeats, n_folds):
    """Each repeat deals the people into five stratified parts, and tests on `n_folds` of them in turn."""
    outcomes, tests = table.labels[np.unique(table.people, return_index=True)[1]], {}
    for repeat in range(1, n_repeats + 1):
        parts = (np.argsort(np.lexsort((random.random(len(outcomes)), outcomes))) % 5)[table.people]
        tests |= {(repeat, fold): parts == fold - 1 for fold in range(1, n_folds + 1)}
    fits = {name: [fit(table, ~test, columns) for test in tests.values()] for name, columns in models.items()}
    said = {
        name: {
            split: Predictions(np.flatnonzero(test), table.labels[test], sigmoid(table.terms[test] @ weights))
            for (split, test), weights in zip(tests.items(), own, strict=True)
        }
        for name, own in fits.items()
    }

    def counts_of(name):
        return {split: each.counts() for split, each in said[name].items()}

    def each_row_once(name):
        data = replace(dataset(table.terms[:, 1:], table.labels), groups=table.groups)
        return first_predictions(name, said[name].values(), data)

    return Splits(counts_of, said.get, 0.25, n_folds / 5, None if table.groups is None else each_row_once), fits


def evaluate(random, design, weights, n_people, visits, models):
    """A fresh table under one of the designs "test table", "sites", "splits" and "folds"."""
    table = draw(random, weights, n_people, visits, N_SITES if design == "sites" else 0)
    if design == "test table":
        return on_test_table(table, draw(random, weights, n_people, visits), models)
    if design == "sites":
        return by_site(table, models)
    return by_splits(random, table, models, *((20, 1) if design == "splits" else (3, 5)))


def scored(random, truth, said):
    """One column of probabilities, "p", against outcomes drawn from the true ones."""
    return FixedRows(np.arange(len(said)), (random.random(len(said)) < truth).astype(np.int8), {"p": [said]})
