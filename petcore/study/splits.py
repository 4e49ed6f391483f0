"""From an arm to its tables, and to the rows that one repeat and fold trains and tests on."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from petcore.data.dataset import Dataset
from petcore.designs.class_share import can_supply, odds_ratio, with_share
from petcore.designs.design import Design
from petcore.errors import PetError
from petcore.learners.training import derive_seed
from petcore.study.plan import Arm

_ROUND_SIZES = (80.0, 60.0, 50.0, 40.0, 30.0, 25.0, 20.0, 15.0, 10.0, 7.5, 5.0, 3.0, 2.0, 1.0, 0.5, 0.2, 0.1)


class Tables(NamedTuple):
    own: Dataset  # as the design learns from it
    tested: Dataset  # the same object, unless there is a test table

    @classmethod
    def of(cls, data: Dataset, design: Design, test_table: Dataset | None = None) -> "Tables":
        """Raises PetError for tables that the design cannot use."""
        own = design.prepare(data)
        design.check_data(own)
        if test_table is not None and not np.array_equal(test_table.n_categories, own.n_categories):
            raise PetError(f"{test_table.name} does not have the features of {own.name}.")
        return cls(own, own if test_table is None else test_table)


# By the data set and the design, which are an arm's first two fields.
TablesByDesign = Mapping[tuple[str, Design], Tables]


def tables_by_design(arms: Iterable[Arm], datasets: Mapping[str, Dataset]) -> TablesByDesign:
    return {
        (name, design): Tables.of(datasets[name], design, datasets[design.test_table] if design.test_table else None)
        for name, design in dict.fromkeys(arm[:2] for arm in arms)
    }


class Rows(NamedTuple):
    train: np.ndarray  # uint32 positions in the table that is learned from, ascending
    test: np.ndarray  # and in the table that is tested on
    odds_ratio: float = np.nan  # with a class share: what corrects the odds back to the natural share


# The tasks of one split follow each other, so each table remembers its last draw for as long as it lives.
_last_drawn: WeakKeyDictionary[Dataset, tuple[tuple[object, ...], Rows]] = WeakKeyDictionary()


def draw_rows(arm: Arm, tables: Tables, seed: int, repeat: int, fold: int) -> Rows:
    """The arrays are shared: do not change them."""
    key, last = (arm, len(tables.tested), seed, repeat, fold), _last_drawn.get(tables.own)
    if last is None or last[0] != key:
        last = _last_drawn[tables.own] = key, _draw_rows(arm, tables, seed, repeat, fold)
    return last[1]


def _draw_rows(arm: Arm, tables: Tables, seed: int, repeat: int, fold: int) -> Rows:
    data = tables.own
    train, test = arm.design.split(data, seed, repeat, fold, arm.train_percent)
    if arm.design.test_table:
        test = np.arange(len(tables.tested), dtype=np.uint32)
    if arm.class_share is None:
        return Rows(train, test)
    pool = _pool(arm.design, data, seed, repeat, fold)
    train = with_share(data.labels, train, pool, arm.class_share, derive_seed(seed, repeat, fold, "class share"))
    return Rows(train, test, odds_ratio(data.labels[pool], data.labels[train]))


def _pool(design: Design, data: Dataset, seed: int, repeat: int, fold: int) -> np.ndarray:
    """Every row that may be trained on."""
    assert design.largest_size is not None
    return design.split(data, seed, repeat, fold, design.largest_size).train


def is_supplied(arm: Arm, data: Dataset, seed: int, repeats: int) -> bool:
    """Whether the table has the rows for the arm's class share, in every repeat and fold."""
    if arm.class_share is None:
        return True
    n_unlike = 1 if data.groups is None else repeats  # without groups, every repeat has the same counts
    for repeat, fold in product(range(1, n_unlike + 1), range(1, arm.design.n_folds + 1)):
        n_rows = len(arm.design.split(data, seed, repeat, fold, arm.train_percent).train)
        if not can_supply(data.labels[_pool(arm.design, data, seed, repeat, fold)], n_rows, arm.class_share):
            return False
    return True


def supplying_size(design: Design, data: Dataset, shares: Iterable[float], seed: int, repeats: int) -> float:
    """The largest round training size at which the table supplies all these class shares, or else the smallest."""
    for size in (size for size in _ROUND_SIZES if size <= (design.largest_size or 0)):
        if all(is_supplied(Arm(data.name, design, size, share), data, seed, repeats) for share in shares):
            return size
    return _ROUND_SIZES[-1]
