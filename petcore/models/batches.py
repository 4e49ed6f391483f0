"""Predicting many rows a batch at a time, so that memory stays small and progress can be shown."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from petcore.learners.meta.each_class import EachClass, normalised
from petcore.learners.training import Execution, Predictor, all_cores

T = TypeVar("T")
Progress = Callable[[int, int], object]  # is told how much is done, and of how much
_BATCH_CELLS = 400_000  # few enough to stay in the processor's cache while every tree reads them
_ROWS_FOR_A_THREAD = 2000


def silent(done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def batches(n_items: int, cells_each: int, progress: Progress = silent) -> Iterator[slice]:
    step = max(1, _BATCH_CELLS // max(1, cells_each))
    for start in range(0, n_items, step):
        yield slice(start, min(start + step, n_items))
        progress(min(start + step, n_items), n_items)


def map_batches(work: Callable[[slice], T], parts: list[slice], progress: Progress) -> Iterator[T]:
    """The results in order, worked out on all cores. If the caller stops, the batches still waiting are dropped."""
    pool = ThreadPoolExecutor(all_cores()) if parts[1:] else None  # a thread takes longer to start than a small batch
    try:
        for part, result in zip(parts, pool.map(work, parts) if pool else map(work, parts), strict=True):
            yield result
            progress(part.stop, parts[-1].stop)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def predict_outcome(predictor: Predictor, values: np.ndarray, progress: Progress = silent) -> np.ndarray:
    """As `predict_values`, but with several classes there is one more axis, for them all."""
    if not isinstance(predictor, EachClass):
        return predict_values(predictor, values, progress)
    n_parts, columns = len(predictor.parts), []
    for place, part in enumerate(predictor.parts):
        columns.append(predict_values(part, values))
        progress(len(values) * (place + 1) // n_parts, len(values))
    return normalised(columns)


def predict_values(predictor: Predictor, values: np.ndarray, progress: Progress = silent) -> np.ndarray:
    """A probability for each line of `values`, whose last axis is the features. Its cells must be a data set's."""
    rows = np.ascontiguousarray(values, np.float32).reshape(-1, values.shape[-1])
    rows.flags.writeable = False  # as a data set's are, or every kernel would be compiled again
    parts = list(batches(len(rows), min(rows.shape[1], 100)))
    threads = min(max(1, all_cores() // max(1, len(parts))), 1 + len(rows) // _ROWS_FOR_A_THREAD)  # for each batch
    found = map_batches(lambda part: predictor.predict(rows[part], Execution(threads=threads)), parts, progress)
    return np.concatenate([np.empty(0), *found]).reshape(values.shape[:-1])
