from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from petcore.analysis.agreement import metric_agreement
from petcore.analysis.comparison import Ranking, across_datasets, against_leader, contenders
from petcore.analysis.inference import corrected_mean, holm, signed_rank
from petcore.evaluation.registry import PAPER_METRICS


def test_holm_equals_statsmodels_and_passes_over_nan():
    p = np.random.default_rng(0).random(9) ** 3
    assert holm(np.append(np.nan, p)) == pytest.approx([np.nan, *multipletests(p, method="holm")[1]], nan_ok=True)


def test_without_overlap_the_corrected_test_is_students():
    values = np.random.default_rng(1).normal(0.3, 1, 12)
    ours, theirs = corrected_mean(values, 0), stats.ttest_1samp(values, 0)
    assert (ours.p, ours.low, ours.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))


def test_more_repeats_do_not_shrink_an_interval_to_nothing():
    assert corrected_mean(np.tile([-1.0, 1.0], 50_000), 0.25).high == pytest.approx(1.96 * 0.5, abs=1e-3)


def test_two_equal_differences_prove_nothing():
    assert corrected_mean(np.array([0.1, 0.1]), 0.25).p == 0.5


def test_leader_against_each_learner_by_hand(grid_of):
    leader = np.array([0.9, 0.8, 0.85, 0.95])
    auc = np.array([leader - [0.1, 0.2, 0.2, 0.3], leader, leader - [0.05, -0.04, 0.03, 0.0]])[None, :, None]
    table = against_leader(grid_of(auc=auc), "auc")
    t = 0.2 / np.sqrt((1 / 4 + 200 / 800) * 0.02 / 3)
    assert list(table["learner"]) == ["B", "C", "A"]
    assert (table["behind"][2], table["p_holm"][2]) == pytest.approx((0.2, 2 * 2 * stats.t.sf(t, 3)))


def test_ranks_and_tests_across_data_sets(grid_of):
    mse = np.random.default_rng(2).normal([0.3, 0.1, 0.11, 0.2], 0.03, (14, 4))
    ranking = across_datasets(grid_of(mse=mse[:, :, None, None]), "mse")
    ranks = (mse.argsort(axis=1).argsort(axis=1) + 1).mean(axis=0)
    ordered = mse[:, ranks.argsort()]
    pairs = [stats.wilcoxon(a, b).pvalue for a, b in combinations(ordered.T, 2)]
    assert list(ranking.table["mean_rank"]) == pytest.approx(sorted(ranks))
    assert list(ranking.table["p_holm"][1:]) == pytest.approx(multipletests(pairs, method="holm")[1][:3])
    assert ranking.friedman_p == pytest.approx(stats.chi2.sf(12 * 14 / 20 * ((ranks - 2.5) ** 2).sum(), 3))
    assert list(ranking.table["losses"]) == list((ordered > ordered[:, :1]).sum(axis=0))
    assert ranking.cliques() == [(0, 1)]


def test_a_bar_never_spans_two_learners_that_differ():
    differs = np.zeros((4, 4), bool)
    differs[1, 2] = differs[2, 1] = True  # although both are level with the first and the last
    assert Ranking(None, differs, 0, 0, 0).cliques() == [(0, 1), (2, 3)]


@pytest.mark.parametrize(("n_datasets", "differs"), [(5, False), (6, True)])
def test_too_few_data_sets_is_where_even_a_clean_sweep_fails(grid_of, n_datasets, differs):
    mse = np.arange(1, n_datasets + 1)[:, None] * [0.01, 0.02]
    ranking = across_datasets(grid_of(mse=mse[:, :, None, None]), "mse")
    assert ranking.differs.any() == (ranking.n_datasets >= ranking.n_needed) == differs


def test_identical_learners_are_level(grid_of):
    assert contenders(grid_of(mse=np.full((20, 3, 1, 2), 0.1)), "mse") == ["A", "B", "C"]


def test_an_infinite_mean_is_no_contender(grid_of):
    grid = grid_of(cross_entropy=[[[[0.1, np.inf]], [[0.5, 0.6]]]])
    assert contenders(grid, "cross_entropy") == ["B"]


def test_agreement_is_spearmans_with_better_meaning_the_same(grid_of):
    random = np.random.default_rng(3)
    scores = {metric: random.random((2, 6, 1, 7)) for metric in PAPER_METRICS}
    table = metric_agreement(grid_of(**scores), "B").set_index(["metric", "other_metric"])
    both = list(zip(scores["mse"][:, :, 0], scores["auc"][:, :, 0], strict=True))
    across = np.mean([-stats.spearmanr(mse.mean(axis=1), auc.mean(axis=1))[0] for mse, auc in both])
    within = np.mean([-stats.spearmanr(mse[1], auc[1])[0] for mse, auc in both])
    assert list(table.loc["mse", "auc"]) == pytest.approx([across, within])


@pytest.mark.parametrize("seed", range(8))
def test_wilcoxon_with_ties_and_zeros_equals_a_count_of_every_signing(seed):
    differences = np.random.default_rng(seed).integers(-2, 5, 11)
    kept = differences[differences != 0]
    ranks = stats.rankdata(np.abs(kept))
    sums = np.array(list(product((-1, 1), repeat=len(kept)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(kept) @ ranks))
    assert signed_rank(np.append(differences, np.zeros(49))[None]) == pytest.approx([expected])


def test_wilcoxon_on_many_data_sets_equals_scipy():
    differences = np.random.default_rng(0).normal(0.1, 1, (1, 300))
    assert signed_rank(differences) == pytest.approx(stats.wilcoxon(differences, axis=1).pvalue)
    assert signed_rank(differences[:, :60]) == pytest.approx([stats.wilcoxon(differences[0, :60], method="exact")[1]])


def test_intervals_stay_within_what_is_possible(grid_of):
    mse = np.array([[[[0.02, 0.2]], [[0.25, 0.21]]]])
    grid = grid_of(mse=mse, refinement=np.full_like(mse, 0.25), resolution=np.zeros_like(mse))
    assert against_leader(grid, "mse").loc[1, ["low", "high"]].tolist() == [-1, 1]


def test_a_steady_difference_in_the_sixth_decimal_is_none(grid_of):
    assert contenders(grid_of(mse=np.repeat([0.25, 0.250001], 20).reshape(1, 2, 1, 20)), "mse") == ["A", "B"]
