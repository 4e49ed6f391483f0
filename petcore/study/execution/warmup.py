"""Getting every kernel ready before a run: compiled on the first launch, and loaded from the cache after that."""

from contextlib import suppress

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.schema import Feature, Schema
from petcore.designs.random_split import RandomSplit
from petcore.jit import CACHE_FOLDER
from petcore.learners.builtin.binary_trees import single_leaf
from petcore.learners.training import Execution
from petcore.learners.variants import parse_variant
from petcore.study.execution.tasks import Task, run_tasks

COMPILING = "Compiling the engine. This happens once, and takes about half a minute."
_READY = CACHE_FOLDER / "ready"


def is_compiled() -> bool:
    return _READY.exists()


def warm_up() -> None:
    rows = np.arange(40)
    features = (Feature("number", "numeric"), Feature("category", "nominal", ("a", "b", "c")))
    data = Dataset("warm-up", Schema(features, "", "", ""), np.column_stack([rows, rows % 3]), rows >= 20, rows)
    variants = tuple(map(parse_variant, ("C4.5P", "CFT.LC.UP", "ShrunkTree", "PETBlend")))
    task = Task(dataset=data.name, variants=variants, train_percent=50.0, repeat=1, seed=0, design=RandomSplit())
    run_tasks([task], {data.name: data}, Execution())
    single_leaf(0.5).predict(data.values, Execution())
    with suppress(OSError):
        _READY.touch()


if __name__ == "__main__":
    print(COMPILING)
    warm_up()
