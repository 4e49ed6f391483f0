import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

import petcore
from petcore.evaluation.binning import BINNINGS, bin_counts
from petcore.evaluation.counts import count

RANDOM = np.random.default_rng(0)
P = RANDOM.beta(0.6, 0.9, 500).round(3)
Y = RANDOM.random(500) < P**1.5


def test_equal_width_equals_scikit_learns_curve():
    bins = bin_counts(count(Y, P), "width", 7)
    share, mean = calibration_curve(Y, P, n_bins=7, strategy="uniform")
    assert bins.positives / bins.rows == pytest.approx(share)
    assert bins.mean_probability == pytest.approx(mean)


def test_a_bin_holds_its_lower_edge_and_the_last_holds_one():
    bins = bin_counts(count([0, 0, 1, 1, 1], [0, 0.3, 0.39, 0.9, 1]), "width", 10)
    assert np.column_stack(bins[:4]).tolist() == [[0, 0.1, 1, 0], [0.3, 0.4, 2, 1], [0.9, 1, 2, 2]]


@pytest.mark.parametrize("n_rows", [1, 2, 128, 129, 500])
def test_the_default_bins_are_those_of_the_calibration_metric(n_rows):
    bins = bin_counts(count(Y[:n_rows], P[:n_rows]))
    assert bins.high - bins.low == pytest.approx(1 / (np.ceil(np.log2(n_rows)) + 1))
    calibration = np.average((bins.positives / bins.rows - bins.mean_probability) ** 2, weights=bins.rows)
    assert calibration == pytest.approx(petcore.score(Y[:n_rows], P[:n_rows])["calibration"])


def test_equal_counts_keep_ties_together():
    assert bin_counts(count(Y, np.linspace(0, 1, 500)), "count", 4).rows.tolist() == [125] * 4
    assert bin_counts(count([0] * 8, [0.1, 0.2, 0.2, 0.2, 0.2, 0.3, 0.4, 0.5]), "count", 2).rows.tolist() == [5, 3]


def test_with_a_bin_for_each_probability_mse_is_calibration_plus_refinement():
    bins = bin_counts(count(Y, P), "distinct")
    share = bins.positives / bins.rows
    parts = (share - bins.mean_probability) ** 2 + share * (1 - share)
    assert bins.mean_probability.tolist() == np.unique(P).tolist()
    assert np.average(parts, weights=bins.rows) == pytest.approx(np.mean((Y - P) ** 2))


def test_isotonic_bins_equal_scikit_learns_fit():
    bins = bin_counts(count(Y, P), "isotonic")
    fitted = np.repeat(bins.positives / bins.rows, bins.rows.astype(int))
    assert fitted == pytest.approx(IsotonicRegression().fit(P, Y).predict(np.sort(P)))


@pytest.mark.parametrize("binning", BINNINGS)
@pytest.mark.parametrize("p", [P, P.round(), np.full(500, 0.1)], ids=["varied", "certain", "constant"])
def test_bins_share_out_all_the_rows_in_order(binning, p):
    bins = bin_counts(count(Y, p), binning, 6)
    assert (bins.rows.sum(), bins.positives.sum()) == (500, Y.sum())
    assert bins.rows @ bins.mean_probability == pytest.approx(p.sum())
    assert (np.diff(np.column_stack([bins.low, bins.mean_probability, bins.high]).ravel()) >= 0).all()


@pytest.mark.parametrize(("binning", "bins", "message"), [("isotnic", 5, "'isotonic'"), ("width", 0, "between 1")])
def test_a_bad_choice_is_refused(binning, bins, message):
    with pytest.raises(petcore.PetError, match=message):
        bin_counts(count(Y, P), binning, bins)
