"""Getting every kernel ready before a run: compiled on the first launch, and loaded from the cache after that."""

from contextlib import suppress

import numpy as np

from petcore.data.dataset import Dataset, Feature
from petcore.jit import CACHE_FOLDER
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
    data = Dataset("warm-up", features, np.column_stack([rows, rows % 3]), rows >= 20, "", "", "", rows)
    variants = tuple(map(parse_variant, ("C4.5P", "CFT.LC.UP", "ShrunkTree", "PETForest[trees=1]")))
    run_tasks([Task(data.name, variants, 50.0, 1, 0, None)], {data.name: data}, Execution())
    with suppress(OSError):
        _READY.touch()
