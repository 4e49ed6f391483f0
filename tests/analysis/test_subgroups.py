import numpy as np
import pytest
from scipy.special import expit
from statsmodels.stats.meta_analysis import combine_effects

from petcore.analysis.evidence import FixedRows
from petcore.analysis.subgroups import COMPARED, by_subgroup, differences, pool_sites
from petcore.data.dataset import SideColumn
from petcore.data.schema import Feature
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE


def sites(random, shifts, n_rows=400):
    """A score that is right but for a shift of the log odds at each site."""
    site, logits = np.repeat(np.arange(len(shifts)), n_rows), random.normal(-1, 1.2, len(shifts) * n_rows)
    labels = (random.random(len(site)) < expit(logits + np.take(shifts, site))).astype(np.int8)
    column = SideColumn(Feature("site", "nominal", tuple(map(str, range(len(shifts))))), site.astype(float))
    return by_subgroup(FixedRows(np.arange(len(site)), labels, {"p": [expit(logits)]}), "p", labels, column, COMPARED)


def test_many_equal_subgroups_seldom_raise_an_alarm():
    random = np.random.default_rng(0)
    alarms = [min(differences({"site": sites(random, [0] * 10)}).values()) <= 0.05 for _ in range(100)]
    assert sum(alarms) <= 10  # at the level of 5%, 11 or more would happen once in 90 runs


def test_a_site_with_higher_risks_is_found_in_the_right_measure():
    p = differences({"site": sites(np.random.default_rng(0), [0, 0, 0, 1.2])})
    assert [measure for (_, measure), value in p.items() if value <= 0.05] == [OBSERVED_EXPECTED]


def test_pooling_is_paule_and_mandels():
    found = sites(np.random.default_rng(0), [-0.6, -0.2, 0, 0.1, 0.5, 0.8])
    ratios = [each.estimates[OBSERVED_EXPECTED] for each in found]
    expected = combine_effects(np.log([r.value for r in ratios]), np.square([r.error for r in ratios]), method_re="pm")
    pooled = pool_sites(OBSERVED_EXPECTED, found)
    assert pooled.mean.value == pytest.approx(np.exp(expected.mean_effect_re), rel=1e-4)
    reach = 2.776445 * np.sqrt(expected.tau2 + expected.var_eff_w_re)  # t with 4 degrees of freedom
    assert np.log(pooled.new_site.high / pooled.mean.value) == pytest.approx(reach, rel=1e-3)


def test_small_sites_are_neither_judged_nor_pooled():
    found = sites(np.random.default_rng(0), [0] * 8, n_rows=12)
    assert not any(each.large_enough for each in found)
    assert (differences({"site": found}), pool_sites(SLOPE, found)) == ({}, None)
