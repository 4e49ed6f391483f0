"""Running a study from Python."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from petcore.data.dataset import Dataset
from petcore.designs.external import NoTraining
from petcore.files import user_path
from petcore.learners.training import new_cancel_flag
from petcore.study.evaluation import Evaluation
from petcore.study.execution.runner import run
from petcore.study.options import Learners, Sizes, Source, choose_workers, column_names, load_tables, make_request
from petcore.study.plan import Request
from petcore.study.storage.reader import Study
from petcore.study.storage.writer import open_writer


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
    test: "Source | None" = None,
    split_by_time: str | None = None,
    split_by_site: str | None = None,
    folds: int | None = None,
    scores: str | Iterable[str] | None = None,
    subgroups: str | Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Run a study into the file `out`, or continue the one that is there. The options are those of `petcore run`.

    `data` holds bundled names, paths or data sets. A learner is a name, or a pair of a name and a scikit-learn
    classifier. Sizes are percentages of the rows; `test_size` asks for one fixed test set in each repeat.

    In place of random splits, give one of `test` (another table), `split_by_time` or `split_by_site` (a column), or
    `folds`. `scores` names columns of other models' probabilities, and `subgroups` columns to break results down by.
    """
    score_columns = column_names(scores)
    datasets, test_table = load_tables(_as_list(data), {}, test=test, scores=score_columns)
    evaluation = Evaluation(
        test=test_table,
        split_by_time=split_by_time,
        split_by_site=split_by_site,
        folds=folds,
        test_size=test_size,
        scores=score_columns,
        subgroups=column_names(subgroups),
    )
    options: dict[str, Any] = {"learners": learners, "train_sizes": train_sizes, "repeats": repeats, "seed": seed}
    path = user_path(out)
    return _run(path, make_request(path, datasets, evaluation, preset=preset, **options), jobs, scheduler)


def validate_rows(out: Path, data: Dataset) -> Study:
    """A study of the data's outside scores alone, with no training. See `petcore.importing.scored_rows`."""
    return _run(out, Request((data,), design=NoTraining()), jobs=1, scheduler=None)


def _run(out: Path, request: Request, jobs: int | None, scheduler: str | None) -> Study:
    open_workers = choose_workers(jobs, scheduler)
    with open_writer(out, request) as writer:
        for note in writer.notes:
            warnings.warn(note, stacklevel=3)
        *_, progress = run(writer, open_workers, new_cancel_flag())
        study = writer.study
        study.refresh()
    if progress.failed:
        warnings.warn(f"{progress.failed:,} fits failed. The first: {study.failures()[0]}", stacklevel=3)
    return study


def _as_list(data: Any) -> list[Any]:
    is_one = isinstance(data, str) or not isinstance(data, Iterable) or hasattr(data, "columns")  # as a DataFrame has
    return [data] if is_one else list(data)
