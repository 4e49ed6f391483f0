"""Running a study from Python."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from petcore.data.dataset import Dataset
from petcore.importing.loading import load_dataset
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import run
from petcore.study.options import Learners, Sizes, choose_workers, make_request
from petcore.study.storage.reader import Study
from petcore.study.storage.writer import open_writer

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | Dataset | pd.DataFrame"


def run_study(
    data: "Source | Iterable[Source]",
    out: str | os.PathLike[str],
    *,
    preset: str | None = None,
    learners: Learners | None = None,
    train_sizes: Sizes | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    test_size: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Run a study into the file `out`, or continue the one that is there. The options are those of `petcore run`.

    `data` holds bundled names, paths or data sets. A learner is a name, or a pair of a name and a scikit-learn
    classifier. Sizes are percentages of the rows; `test_size` asks for one fixed test set in each repeat.
    """
    datasets = [source if isinstance(source, Dataset) else load_dataset(source) for source in _as_list(data)]
    request = make_request(
        Path(out),
        datasets,
        preset=preset,
        learners=learners,
        train_sizes=train_sizes,
        repeats=repeats,
        seed=seed,
        test_size=test_size,
    )
    open_workers = choose_workers(jobs, scheduler)
    with open_writer(Path(out), request) as writer:
        for note in writer.notes:
            warnings.warn(note, stacklevel=2)
        *_, progress = run(writer, open_workers, new_cancel_flag())
        study = writer.study
        study.refresh()
    if progress.failed:
        warnings.warn(f"{progress.failed:,} fits failed. The first: {study.failures()[0]}", stacklevel=2)
    return study


def _as_list(data: Any) -> list[Any]:
    is_one = isinstance(data, str) or not isinstance(data, Iterable) or hasattr(data, "columns")  # as a DataFrame has
    return [data] if is_one else list(data)
