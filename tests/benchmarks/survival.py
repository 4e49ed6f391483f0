"""PETBlend's risk by a horizon against a ridge Cox model's, on the tables of survival.toml."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, stats

import petcore
from petcore.evaluation.losses import mse
from petcore.evaluation.predictions import Predictions
from tests.benchmarks.common import print_header, print_row
from tests.benchmarks.tables import read
from tests.learners.made_up import dataset, followed

TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
LEARNERS = ("PETBlend", "LogisticRegression")
PENALTIES, N_FOLDS = (0.1, 1, 10, 100, 1000), 5


def load(name):
    """Without the importer, so that a change in its guesses moves no figure. The rows are shuffled."""
    table = TABLES[name]
    frame = read(table)
    frame = frame.query(table["where"]) if "where" in table else frame
    frame = frame.drop(columns=table.get("ignore", [])).sample(frac=1, random_state=0)[:6000]
    times, status = frame.pop(table["time"]).to_numpy(float), frame.pop(table["status"]).isin(table["event"]).to_numpy()
    n_categories = []
    for column, cells in frame.items():
        is_nominal = cells.dtype.kind not in "ifb" or column in table.get("nominal", [])
        codes, categories = pd.factorize(cells, sort=True)
        frame[column] = np.where(codes < 0, np.nan, codes) if is_nominal else cells
        n_categories.append(len(categories) * is_nominal)
    return followed(dataset(frame.to_numpy(float), status, n_categories), times, status, table["horizon"])


def terms_of(train, test):
    """Standardised numbers and dummies. A gap takes the median, and has a term of its own."""
    columns = []
    for cells, n_categories in zip(np.vstack([train.values, test.values]).T, train.n_categories, strict=True):
        filled = np.nan_to_num(cells, nan=np.nanmedian(cells[: len(train)]))
        columns += [np.isnan(cells), *([cells == code for code in range(n_categories)] or [filled])]
    own, other = np.split(np.column_stack(columns).astype(float), [len(train)])
    varies = own.std(axis=0) > 0
    return ((each - own.mean(axis=0))[:, varies] / own.std(axis=0)[varies] for each in (own, other))


def partial_loss(slopes, terms, times, events, penalty=0.0):
    """Minus Breslow's log partial likelihood, with its gradient and the baseline hazard's steps. The times ascend."""
    scores = terms @ slopes
    at_risk = np.cumsum(np.exp(scores)[::-1])[::-1][times.searchsorted(times)]
    expected = np.exp(scores) * np.cumsum(events / at_risk)[times.searchsorted(times, "right") - 1]
    loss = events @ (np.log(at_risk) - scores) + penalty * slopes @ slopes / 2
    return loss, terms.T @ (expected - events) + penalty * slopes, events / at_risk


def fit_cox(rows, penalty):
    start = np.zeros(rows[0].shape[1])
    return optimize.minimize(lambda b: partial_loss(b, *rows, penalty)[:2], start, jac=True, method="L-BFGS-B").x


def cox_risks(train, test):
    """It learns from the whole follow-up. Its penalty has the best cross-validated partial likelihood."""
    (terms, new), order = terms_of(train, test), np.argsort(train.follow_up, kind="stable")
    rows = terms[order], train.follow_up[order], train.status[order]

    def held_out_loss(penalty):
        rests = ([each[order % N_FOLDS != fold] for each in rows] for fold in range(N_FOLDS))
        fits = ((fit_cox(rest, penalty), rest) for rest in rests)
        return sum(partial_loss(slopes, *rows)[0] - partial_loss(slopes, *rest)[0] for slopes, rest in fits)

    slopes = fit_cox(rows, min(PENALTIES, key=held_out_loss))
    hazard = partial_loss(slopes, *rows)[2] @ (rows[1] <= train.schema.outcome.by_horizon.horizon)
    return -np.expm1(-hazard * np.exp(new @ slopes))


def brier_scores(data):
    """Cox's, then each learner's: the mean over five folds."""
    folds, scores = np.argsort(np.argsort(data.labels, kind="stable")) % N_FOLDS, []
    for fold in range(N_FOLDS):
        train, rows = data.take(folds != fold), np.flatnonzero(folds == fold)
        test = data.take(rows)
        risks = [cox_risks(train, test), *(petcore.fit(learner, train).predict(test) for learner in LEARNERS)]
        scores.append([mse(Predictions.of(data, rows, each).counts()) for each in risks])
    return np.mean(scores, axis=0)


def main():
    print_header("Table", "Rows", "Cox's Brier score", *(f"{learner} / Cox" for learner in LEARNERS))
    ratios = []
    for name in TABLES:
        data = load(name)
        try:
            cox, *ours = brier_scores(data)
        except petcore.PetError as error:
            print_row(name, f"{len(data):,}", f"Refused: {error}")
            continue
        ratios.append(np.array(ours) / cox)
        print_row(name, f"{len(data):,}", f"{cox:.4f}", *(f"{ratio:.3f}" for ratio in ratios[-1]))
    print_row("Geometric mean", "", "", *(f"{ratio:.3f}" for ratio in stats.gmean(ratios)))
