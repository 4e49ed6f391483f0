import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_auc_score, roc_curve

from petcore.analysis import decisions
from petcore.evaluation.confusion import confusion
from petcore.evaluation.counts import count


def predictions(seed, decimals=1):
    random = np.random.default_rng(seed)
    y = np.repeat([0, 1], [160, 40])
    return y, np.clip(random.normal(0.3 + 0.3 * y, 0.2), 0, 1).round(decimals)


def test_areas_under_roc_and_lift_are_the_mean_auc_and_aulc():
    repeats = [predictions(seed) for seed in range(3)]
    auc, counts = np.mean([roc_auc_score(y, p) for y, p in repeats]), [count(y, p) for y, p in repeats]
    assert np.trapezoid(*decisions.roc(counts).to_numpy().T[::-1]) == pytest.approx(auc, abs=1e-3)
    assert np.trapezoid(*decisions.lift(counts).to_numpy().T[::-1]) == pytest.approx(0.1 + 0.8 * auc, abs=1e-3)


def test_precision_equals_scikit_learns_at_each_threshold():
    y, p = predictions(4)
    precision, recall, _ = precision_recall_curve(y, p)
    ours = decisions.precision_recall([count(y, p)]).set_index("recall")["precision"]
    for level in np.unique(recall[recall > 0]):
        assert ours[round(level, 9)] == pytest.approx(precision[recall == level].max())


def test_cost_and_confusion_counts_equal_scikit_learns():
    y, p = predictions(5)
    thresholds = [0.0, 0.3, 0.5, 1.0]
    cells = confusion(count(y, p), thresholds)
    for threshold, cost, *found in zip(thresholds, decisions.cost_per_row(cells, 1, 6), *cells, strict=True):
        (tn, fp), (fn, tp) = confusion_matrix(y, p >= threshold)
        assert [cost, *found] == pytest.approx([(fp + 6 * fn) / 200, tp, fp, fn, tn])


def test_the_cheapest_cut_off_is_youdens_where_costs_balance_the_classes():
    y, p = predictions(6, decimals=3)
    false, true, cuts = roc_curve(y, p)
    assert decisions.cheapest_cut_off(count(y, p), 1, 4) == cuts[np.argmax(true - false)]


def test_a_repeat_with_one_class_is_left_out():
    both, one = count([0, 1], [0.2, 0.7]), count([0, 0], [0.2, 0.7])
    assert decisions.roc([both, one]).equals(decisions.roc([both]))
