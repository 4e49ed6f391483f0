from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from petcore import fit, load_dataset
from petcore.analysis.sample_size import largest_r_squared, riley_rows, rows_to_develop
from petcore.logistic.log_odds import sigmoid
from petcore.report.model.formula import formula
from petcore.report.topics.forecast import riley_sentence
from tests.learners.made_up import dataset, mixed


def table(n_rows, strength, seed=0, n_features=10):
    random = np.random.default_rng(seed)
    values = random.normal(size=(n_rows, n_features))
    return dataset(values, random.random(n_rows) < sigmoid(-1.5 + strength * values[:, :4] @ [0.5, 0.4, 0.3, 0.2]))


def test_the_range_holds_the_true_need():
    found = [rows_to_develop(table(600, 1, seed)) for seed in range(100)]
    assert np.mean([each.fewest <= 1150 <= each.most for each in found]) >= 0.9
    large = rows_to_develop(table(100_000, 1))
    assert 1050 < large.fewest < large.most < 1250


@pytest.mark.parametrize("prevalence", [0.02, 0.2, 0.5])
def test_a_weaker_signal_never_needs_fewer_rows(prevalence):
    needs = [riley_rows(10, prevalence, r).least for r in np.geomspace(1e-4, 0.9, 200) * largest_r_squared(prevalence)]
    assert needs == sorted(needs, reverse=True)
    strong, weak, none = (rows_to_develop(table(1000, strength)) for strength in (2, 1, 0))
    assert strong.fewest < weak.fewest < none.fewest
    assert strong.most < weak.most < none.most == np.inf


def test_it_counts_the_terms_that_the_regression_has():
    data = mixed(300)
    assert rows_to_develop(data).n_parameters == len(formula(fit("LogisticRegression", data), 99).table.frame) == 11


def test_the_gaps_in_a_blood_pressure_are_a_parameter(shared):
    assert "these 5 parameters" in riley_sentence(load_dataset(shared / "data/faults/verdicts/diabetes.csv"))


def test_a_ward_that_ranks_well_has_an_r_squared_to_match(shared):
    data = load_dataset(shared / "data/faults/verdicts/ward.csv")
    peer = sm.Logit(data.labels, sm.add_constant(data.values.astype(float))).fit(disp=0)
    low, high = rows_to_develop(data).r_squared
    assert 0.15 < low < (1 - np.exp(-peer.llr / len(data))) / largest_r_squared(data.labels.mean()) < high


def test_copies_of_a_row_add_no_certainty():
    data = table(300, 1)
    copied = replace(data.take(np.repeat(np.arange(300), 5)), groups=np.repeat(np.arange(300), 5))
    assert rows_to_develop(copied).r_squared == pytest.approx(rows_to_develop(data).r_squared)
    assert "has 300 groups" in riley_sentence(copied)


def test_more_parameters_than_events_give_only_a_floor():
    assert "at least" in riley_sentence(table(60, 3, n_features=40))
