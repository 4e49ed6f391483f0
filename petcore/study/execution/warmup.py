"""Getting every kernel ready before a run: compiled on the first launch, and loaded from the cache after that.

numba compiles one kernel at a time, so the largest are compiled into the cache by processes side by side.
"""

import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.schema import Feature, Schema
from petcore.designs.random_split import RandomSplit
from petcore.jit import CACHE_FOLDER
from petcore.learners.builtin.binary_trees import single_leaf
from petcore.learners.builtin.linear import fit_linear
from petcore.learners.builtin.network import fit_network
from petcore.learners.builtin.single_trees import c45_tree
from petcore.learners.builtin.tree_predictors import AllLeaves, Trees
from petcore.learners.meta.out_of_fold import FOLDS
from petcore.learners.training import Execution, Training
from petcore.learners.variants import parse_variant
from petcore.study.execution.tasks import Task, run_tasks
from petcore.study.plan import Arm
from petcore.study.splits import Tables
from petcore.trees.estimates import smoothed
from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import LEAF, NODE
from petcore.trees.pruning import collapse, prune
from petcore.trees.ranking import ranks_of

COMPILING = "Compiling the engine. This happens once, and takes half a minute to a minute."
_READY = CACHE_FOLDER / "ready"
_ROWS = np.arange(40, dtype=np.uint32)


def is_compiled() -> bool:
    return _READY.exists()


def warm_up() -> None:
    _run("C4.5P", "CFT.LC.UP", "ShrunkTree", "PETBlend")
    single_leaf(0.5).predict(_table().values, Execution())
    with suppress(OSError):
        _READY.touch()


def compile_side_by_side() -> None:
    """Whatever these processes fail to do, `warm_up` does."""
    context = multiprocessing.get_context("spawn")
    processes = [context.Process(target=compile_part, args=(part,), daemon=True) for part in PARTS]
    for process in processes:
        process.start()
    for process in processes:
        process.join()


def compile_part(part: Callable[[], None]) -> None:
    """In a process of its own, which its parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    part()


def _table() -> Dataset:
    rows = _ROWS.astype(int)
    features = (Feature("number", "numeric"), Feature("category", "nominal", ("a", "b", "c")))
    return Dataset("warm-up", Schema(features, "", "", ""), np.column_stack([rows, rows % 3]), rows >= 20, rows)


def _run(*learners: str) -> None:
    data, variants = _table(), tuple(map(parse_variant, learners))
    arm = Arm(data.name, RandomSplit(), 50.0)
    run_tasks([Task(arm=arm, variants=variants)], {arm[:2]: Tables(data, data)}, Execution())


def _grow() -> None:
    c45_tree(Training(_table(), _ROWS, 0, Execution()), "full", min_cases=2, depth=None)


def _prune_and_read() -> None:
    """On a tree made by hand, so as not to wait for the grower."""
    data, cancel, nodes = _table(), Execution().cancel, np.zeros(3, NODE)
    nodes["feature"], nodes["branch"] = (0, LEAF, LEAF), (0, 0, 1)
    nodes["positive"], nodes["negative"] = (20, 0, 20), (20, 20, 0)
    nodes[["threshold", "listed", "first_child", "n_children"]][0] = 19.5, 0b11, 1, 2
    prune(collapse(nodes), ranks_of(data), _ROWS, 0.25, cancel)
    trees, estimates = [TreeBatch(nodes, np.zeros(1, np.int64), data.n_categories)], [smoothed(nodes, False)]
    for reader in (Trees(trees, estimates), AllLeaves(trees, estimates, np.zeros(3), False)):
        reader.predict(data.values, Execution())


def _boost_and_score() -> None:
    _run("PETBoost")
    training = Training(_table(), _ROWS, 0, Execution())
    if fitted := fit_linear(training):
        fit_network(training, fitted[0].terms, np.arange(len(_ROWS)) % FOLDS)
    single_leaf(0.5).predict(_table().values, Execution())


PARTS = (_grow, _prune_and_read, _boost_and_score)

if __name__ == "__main__":
    print(COMPILING)
    compile_side_by_side()
    warm_up()
