"""Running a study from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping

from petcore.files import user_path
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import run
from petcore.study.loading import Source, as_list
from petcore.study.options import Columns, Learners, choose_workers
from petcore.study.percents import Percents
from petcore.study.request import make_request
from petcore.study.storage.reader import Study
from petcore.study.storage.writer import open_writer


def run_study(
    data: "Source | Iterable[Source]",
    out: str | os.PathLike[str],
    *,
    preset: str | None = None,
    learners: Learners | None = None,
    model: str | None = None,
    train_sizes: Percents | None = None,
    class_shares: Percents | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    test_size: float | str | None = None,
    test: "Source | Iterable[Source] | Mapping[str, Source] | None" = None,
    match: str | Iterable[str] | Mapping[str, str] | None = None,
    without: Columns | None = None,
    split_by_time: str | None = None,
    split_by_site: str | None = None,
    folds: int | None = None,
    scores: Columns | None = None,
    subgroups: Columns | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Run a study into the file `out`, or continue the one that is there. The options are those of `petcore run`.

    `data` holds bundled names, paths or data sets. A learner is a name, a sweep such as "RDTF[trees=1|5|25]", or a
    pair of a name and a scikit-learn classifier. `train_sizes` are percentages of the rows, or fractions of 1;
    `test_size` asks for one fixed test set in each repeat, and `class_shares` for other percentages of positives.

    In place of random splits, give any of `folds`, `split_by_time` and `split_by_site` (a column), and `test` (a
    table, or several in a list or by name). `scores` names columns of other models' probabilities, and `subgroups`
    columns to break results down by. `match` and `without` say how a test table differs from the training table.
    `model` names the learner to report, before any result is seen.
    """
    options = dict(locals())
    path = user_path(out)
    request = make_request(path, as_list(data), {}, **options)
    open_workers = choose_workers(jobs, scheduler)
    with open_writer(path, request) as writer:
        for note in writer.notes:
            warnings.warn(note, stacklevel=2)
        *_, progress = run(writer, open_workers, new_cancel_flag())
        study = writer.study
        study.refresh()
    if progress.failed:
        warnings.warn(f"{progress.failed:,} fits failed. The first: {study.failures()[0]}", stacklevel=2)
    return study
