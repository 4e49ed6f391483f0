"""Reading a study file. No connection stays open, so the file may be moved, copied or written meanwhile."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import Description
from petcore.errors import PetError
from petcore.files import reporting, user_path
from petcore.study.plan import Plan
from petcore.study.records import FitKey, StoredLearner
from petcore.study.storage import format2, integrity
from petcore.study.storage.connection import Damage, creating, reading
from petcore.study.storage.packed_counts import unpack_counts
from petcore.study.storage.packed_predictions import unpack_predictions

if TYPE_CHECKING:
    import pandas as pd

    from petcore.evaluation.counts import Counts
    from petcore.evaluation.predictions import Predictions

_N_TEST = format2.FIT_COLUMNS.index("n_test")


class Study:
    """A study as it stood when it was opened. Get one from `open_study` or `run_study`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_checksum: int | None = None
        self._fits = np.empty((0, len(format2.FIT_COLUMNS)))  # the fit with id n is on line n − 1
        self._last_checksum: int | None = None
        self._datasets: dict[str, Dataset] = {}
        self._later_metrics: dict[str, list[float]] = {}
        self._frame: pd.DataFrame | None = None
        with reading(path) as connection:
            integrity.check_file(connection, path)
        self.refresh()

    def __repr__(self) -> str:
        return f"<Study {self.path.name}: {self.n_finished:,} of {self.plan.n_fits:,} fits>"

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with reading(self.path) as connection:
            last = connection.execute("SELECT checksum FROM fits WHERE id = ?", (self.n_finished,)).fetchone()
            if self.n_finished and last != (self._last_checksum,):
                raise PetError(f"{self.path} has been replaced by another study. Open it again.")
            yield connection

    def refresh(self) -> None:
        """Catch up with a study that is being written."""
        with self._reading() as connection:
            checksum = format2.plan_checksum(connection)
            if checksum != self.plan_checksum:
                self._read_plan(connection)
                self.plan_checksum = checksum
            self._read_new_fits(connection)

    def _read_plan(self, connection: sqlite3.Connection) -> None:
        ((version, seed, repeats),) = connection.execute("SELECT program, seed, repeats FROM plan")
        design = integrity.format_of(connection, self.path).read_design(connection)
        sizes = tuple(float(size) for (size,) in connection.execute("SELECT * FROM sizes ORDER BY 1"))
        datasets = connection.execute("SELECT id, name, fingerprint, description FROM datasets ORDER BY id").fetchall()
        learners = connection.execute("SELECT id, name, identity FROM learners ORDER BY id").fetchall()
        integrity.check_names(datasets)
        integrity.check_names(learners)
        self.version = str(version)
        self.fingerprints: dict[str, str] = {name: fingerprint for _, name, fingerprint, _ in datasets}
        self.learners = {name: StoredLearner.from_identity(name, identity) for _, name, identity in learners}
        self.descriptions: dict[str, Description] = {
            name: integrity.read_description(name, text, design) for _, name, _, text in datasets
        }
        self.plan = Plan(tuple(self.fingerprints), tuple(self.learners), sizes, repeats, seed, design)
        integrity.check_plan(self.plan)
        self._datasets, self._frame = {}, None

    def _read_new_fits(self, connection: sqlite3.Connection) -> None:
        query = f"{integrity.format_of(connection, self.path).FITS} WHERE id > ? ORDER BY id"
        rows = np.array(connection.execute(query, (self.n_finished,)).fetchall(), np.float64)
        if not len(rows):
            return
        ids, fits, checksums = rows[:, 0], rows[:, 1:-1], rows[:, -1].tolist()
        if ids[-1] != self.n_finished + len(ids):
            raise Damage("some fits are missing")
        integrity.check_fits(fits, checksums, self.plan, self.descriptions)
        self._fits, self._last_checksum, self._frame = np.concatenate([self._fits, fits]), checksums[-1], None

    @property
    def n_finished(self) -> int:
        return len(self._fits)

    def finished(self) -> set[FitKey]:
        return set(self._keys(np.arange(self.n_finished)))

    def _keys(self, lines: np.ndarray) -> list[FitKey]:
        return [
            FitKey(self.plan.datasets[int(dataset)], self.plan.learners[int(learner)], percent, int(repeat), int(fold))
            for dataset, learner, percent, repeat, fold in self._fits[lines, : len(format2.KEY)].tolist()
        ]

    def _lines(self, dataset: str, learner: str, train_percent: float) -> np.ndarray:
        """Of that cell's fits, by repeat and fold."""
        datasets, learners, percents, repeats, folds = self._fits[:, : len(format2.KEY)].T
        chosen = (datasets == self.plan.datasets.index(dataset)) & (learners == self.plan.learners.index(learner))
        lines = np.flatnonzero(chosen & (percents == train_percent))
        return lines[np.lexsort((folds[lines], repeats[lines]))]

    def keys(self, dataset: str, learner: str, train_percent: float) -> list[FitKey]:
        """The finished fits of one learner at one size, by repeat and fold."""
        return self._keys(self._lines(dataset, learner, train_percent))

    def scores(self) -> "pd.DataFrame":
        """A row for each fit: dataset, learner, train_percent, repeat, any fold, n_train, n_test and the metrics."""
        return self.fits().drop(columns=[*format2.DETAILS, *(["fold"] if self.plan.design.n_folds == 1 else [])])

    def predictions(self, dataset: str, learner: str) -> "pd.DataFrame":
        """Each test row's probability at the largest training size.

        The columns are train_percent, repeat, fold, row, label and probability.
        `row` counts from 0 in the table that was tested on, and `fold` from 1.
        """
        from petcore.study.held_out import predictions_frame  # which may have to train, and so loads the engine

        return predictions_frame(self, dataset, learner)

    def fits(self) -> "pd.DataFrame":
        """The scores with each fit's details, in the plan's order. The frame is shared: do not change it."""
        if self._frame is None:
            self._frame = self._make_frame()
        return self._frame

    def _make_frame(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(self._fits, columns=format2.FIT_COLUMNS)
        for name, values in self._score_later_metrics().items():
            frame.insert(len(frame.columns) - len(format2.DETAILS), name, np.array(values, float))
        whole = dict.fromkeys((*format2.KEY[:2], "repeat", "fold", "n_train", "n_test", "predicted_positives"), "int64")
        frame = frame.astype(whole | {"fell_back": bool}).sort_values(list(format2.KEY), ignore_index=True)
        for column, names in (("dataset", self.plan.datasets), ("learner", self.plan.learners)):
            frame[column] = pd.array(names, dtype="str").take(frame[column].to_numpy())
        return frame

    def _score_later_metrics(self) -> dict[str, list[float]]:
        """Metrics that are newer than the format have no column in the file, and come from the counts."""
        from petcore.evaluation.registry import METRICS

        for name in [name for name in METRICS if name not in format2.STORED_METRICS]:
            values = self._later_metrics.setdefault(name, [])
            new_counts = self._read_counts(np.arange(len(values), self.n_finished))
            values += [METRICS[name].compute(counts) for counts in new_counts]
        return self._later_metrics

    def counts(self, dataset: str, learner: str, train_percent: float) -> "list[Counts]":
        """One for each of `keys`."""
        return list(self._read_counts(self._lines(dataset, learner, train_percent)))

    def stored_predictions(self, dataset: str, learner: str, train_percent: float) -> "list[Predictions | None]":
        """One for each of `keys`; None where they were not kept."""
        lines, labels = self._lines(dataset, learner, train_percent), self.dataset(dataset).labels
        found: list[Predictions | None] = []
        counts = list(self._read_counts(lines))
        with self._reading() as connection:
            query = f"SELECT packed FROM ({integrity.format_of(connection, self.path).PREDICTIONS}) WHERE fit = ?"
            for line, its_counts in zip(lines.tolist(), counts, strict=True):
                row = connection.execute(query, (line + 1,)).fetchone()
                found.append(row and unpack_predictions(row[0], its_counts, labels))
        return found

    def _read_counts(self, lines: np.ndarray) -> "Iterator[Counts]":
        with self._reading() as connection:
            for line in lines.tolist():
                (blob,) = connection.execute("SELECT packed FROM counts WHERE fit = ?", (line + 1,)).fetchone()
                yield unpack_counts(blob, int(self._fits[line, _N_TEST]))

    def dataset(self, name: str) -> Dataset:
        if name not in self._datasets:
            about, number = self.descriptions[name], self.plan.datasets.index(name)
            with self._reading() as connection:
                (cells,) = connection.execute("SELECT cells FROM datasets WHERE id = ?", (number,)).fetchone()
                self._datasets[name] = integrity.read_dataset(about, cells, self.fingerprints[name])
        return self._datasets[name]

    def failures(self) -> list[str]:
        """A sentence for each fit that failed when it was last tried."""
        with self._reading() as connection:
            query = (
                "SELECT learners.name, datasets.name, train_percent, repeat, fold, message "
                f"FROM ({integrity.format_of(connection, self.path).FAILURES}) "
                "JOIN learners ON learners.id = learner JOIN datasets ON datasets.id = dataset "
                "ORDER BY dataset, learner, train_percent, repeat, fold"
            )
            has_folds = self.plan.design.n_folds > 1
            return [
                f"{learner} on {dataset} at {percent:g}%, repeat {repeat}{f', fold {fold}' if has_folds else ''}: {why}"
                for learner, dataset, percent, repeat, fold, why in connection.execute(query)
            ]

    def choices(self) -> dict[str, Any]:
        """What the user chose in the window, such as the model and the threshold. Any value may be of any type."""
        with self._reading() as connection:
            rows = connection.execute(integrity.format_of(connection, self.path).CHOICES)
            return {name: json.loads(value) for name, value in rows}

    def save_copy(self, path: Path, *, overwrite: bool) -> None:
        """A whole copy, even while the study is being written."""
        if path.resolve() == self.path.resolve():
            return
        with self._reading() as source, creating(path, overwrite=overwrite) as target:
            source.backup(target)


def open_study(path: str | os.PathLike[str]) -> Study:
    """Open a study file. Nothing is recomputed, and nothing in the file is ever executed."""
    file = user_path(path)
    with reporting(file, "read"):
        if file.is_dir():
            raise PetError(f"{path} is a folder, not a study.")
        if not file.is_file():
            raise PetError(f"There is no study at {path}.")
    return Study(file.absolute())
