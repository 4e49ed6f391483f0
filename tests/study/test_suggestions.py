import numpy as np

from petcore import load_dataset
from petcore.study.column_uses import column_uses
from petcore.study.suggestions import suggested_design, suggested_sizes
from tests.clinic import clinic


def test_times_sites_scores_and_subgroups_are_found():
    uses = column_uses(
        load_dataset(clinic().assign(birth_year=1930 + np.arange(600) % 60), target="died", scores="p_old")
    )
    assert uses.likely == {"time": ("admitted",), "site": ("hospital",), "score": ("p_old",), "subgroup": ("sex",)}
    assert uses.n_sites["hospital"] == 4 and "marker" not in uses.sites


def test_a_plain_table_gets_no_suggestion():
    assert not any(column_uses(load_dataset("ionosphere")).likely.values())


def test_a_larger_table_gets_fewer_fits():
    designs = {n: suggested_design(n) for n in (300, 10_000, 1_000_000)}
    assert [suggested_sizes(design, n)[1] * design.n_folds for n, design in designs.items()] == [25, 10, 3]
