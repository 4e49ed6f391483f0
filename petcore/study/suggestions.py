"""The design, sizes and repeats that suit a table of a given size."""

from collections.abc import Mapping

from petcore.designs.design import Design
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.study.plan import Arm

_MOST_FOR_FOLDS = 50_000  # with more rows, a fifth of them is test set enough


def suggested_design(n_rows: int) -> Design:
    return Folds(5) if n_rows <= _MOST_FOR_FOLDS else RandomSplit(20.0)


def suggested_sizes(design: Design, n_rows: int) -> tuple[tuple[float, ...], int]:
    """Sizes and repeats for one's own table. Larger tables vary less, so they get fewer repeats."""
    repeats = 5 if n_rows <= 1000 else 3 if n_rows <= 5000 else 2
    if not (design.trains and n_rows):
        return design.default_sizes, design.default_repeats
    if not isinstance(design, RandomSplit):
        return (10.0, 25.0, 50.0, 100.0), repeats
    most = min(80.0, design.largest_size or 100)
    return (most / 8, most / 4, most / 2, most), 4 * repeats if n_rows <= _MOST_FOR_FOLDS else 3


def internal_arms(external: Mapping[Arm, int], design: Design) -> dict[Arm, int]:
    """The internal validation that goes with a test table: the same shares of the rows that are left for training."""
    most = design.largest_size or 80.0
    return {
        arm._replace(design=design, train_percent=round(arm.train_percent * most / 100, 9)): repeats
        for arm, repeats in external.items()
    }
