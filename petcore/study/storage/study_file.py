"""Reading a study file. No connection stays open, so the file may be moved, copied or written meanwhile."""

import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from petcore.data.classes import table_for
from petcore.data.dataset import Dataset
from petcore.data.packing import Description
from petcore.designs.design import Design
from petcore.designs.registry import design_from_json
from petcore.errors import PetError
from petcore.study.labels import Labels
from petcore.study.plan import Arm, Plan
from petcore.study.records import FitKey, StoredLearner
from petcore.study.splits import Tables
from petcore.study.storage import format3, integrity, old_formats
from petcore.study.storage.connection import Damage, creating, reading
from petcore.study.storage.migrate import converted
from petcore.study.storage.packed_counts import unpack_counts
from petcore.study.storage.packed_predictions import unpack_classes, unpack_predictions

if TYPE_CHECKING:
    import pandas as pd

    from petcore.evaluation.classes import Loss
    from petcore.evaluation.counts import Counts
    from petcore.evaluation.predictions import Predictions

_N_TEST = format3.FIT_COLUMNS.index("n_test")
_WHOLE = ("repeat", "fold", "n_train", "n_test", "predicted_positives")


class StudyFile:
    """All that the file held when it was last refreshed, under every design."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_checksum: int | None = None
        self.positive: str | None = None  # with `loss`, see `for_class`
        self.loss: Loss | None = None
        self.labels = Labels()
        self._fits = np.empty((0, len(format3.FIT_COLUMNS)))  # the fit with id n is on line n − 1
        self._last_checksum: int | None = None
        self._later_metrics: dict[str, list[float]] = {}
        self._frame: pd.DataFrame | None = None
        # A file of an old format is read from a converted copy, with the state of the file that it was made from.
        self._copy: tuple[object, sqlite3.Connection] | None = None
        self._copy_in_use = threading.RLock()
        with reading(path) as connection:
            integrity.check_file(connection, path)
        self.refresh()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._copy_in_use, reading(self.path) as connection:
            if (version := integrity.version_of(connection, self.path)) != format3.VERSION:
                connection = self._converted(connection, version)
            last = connection.execute("SELECT checksum FROM fits WHERE id = ?", (self.n_finished,)).fetchone()
            if self.n_finished and last != (self._last_checksum,):
                raise PetError(f"{self.path} has been replaced by another study. Open it again.")
            yield connection

    def _converted(self, old: sqlite3.Connection, version: int) -> sqlite3.Connection:
        queries = (old_formats.PLAN[0], "SELECT id, checksum FROM fits ORDER BY id DESC LIMIT 1")
        state = [old.execute(query).fetchall() for query in queries]
        if self._copy is None or self._copy[0] != state:
            self._copy = state, converted(old, version)
            weakref.finalize(self, self._copy[1].close)
        return self._copy[1]

    def refresh(self) -> None:
        """Catch up with a study that is being written."""
        with self._reading() as connection:
            checksum = format3.plan_checksum(connection)
            if checksum != self.plan_checksum:
                self._read_plan(connection)
                self.plan_checksum = checksum
            self._read_new_fits(connection)

    def _read_plan(self, connection: sqlite3.Connection) -> None:
        ((version, seed),), datasets, arms, learners = (connection.execute(query).fetchall() for query in format3.PLAN)
        for rows in (datasets, [row[:3] for row in arms], learners):
            integrity.check_names(rows)
        self.version = str(version)
        self.fingerprints: dict[str, str] = {name: fingerprint for _, name, fingerprint, _ in datasets}
        self.descriptions = {name: integrity.read_description(name, text) for _, name, _, text in datasets}
        self.learners = {name: StoredLearner.from_identity(name, identity) for _, name, identity in learners}
        repeats = {Arm(name, design_from_json(design), size, share): n for _, name, design, size, share, n in arms}
        scores = {name: columns for name, about in self.descriptions.items() if (columns := about.with_role("score"))}
        self.plan = Plan(repeats, tuple(self.learners), seed, scores)
        integrity.check_plan(self.plan, len(arms), self.descriptions)
        self.arm_ids = {arm: number for number, arm in enumerate(repeats)}
        self._frame, self._described = None, dict(self.descriptions)
        for own, test in {(arm.dataset, arm.tested) for arm in repeats if arm.design.test_table}:
            self._described[test] = Labels.of(self.descriptions[own].columns).applied(self.descriptions[test])
        self.relabel(self.labels)

    def relabel(self, labels: Labels) -> None:
        """From now on the tables have these labels. The file is not changed."""
        self.labels = labels
        self.descriptions = {name: labels.applied(about) for name, about in self._described.items()}
        self._datasets: dict[str, Dataset] = {}
        self._tables: dict[tuple[str, Design], Tables] = {}

    def _read_new_fits(self, connection: sqlite3.Connection) -> None:
        query = "SELECT * FROM fits WHERE id > ? ORDER BY id"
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

    def for_class(self, positive: str, loss: "Loss | None" = None) -> "StudyFile":
        """The file as it stands, with the tables that have this class turned to it. See `as_yes_no` for `loss`."""
        view = copy(self)
        view.positive, view.loss, view._tables = positive, loss, {}
        names = [name for name, about in self.descriptions.items() if positive in about.schema.classes]
        turned = {name: table_for(self.dataset(name), positive) for name in names}
        view._datasets = self._datasets | turned
        view.descriptions = self.descriptions | {name: Description.of(data) for name, data in turned.items()}
        return view

    def finished(self) -> set[FitKey]:
        return set(self._keys(np.arange(self.n_finished)))

    def keys(self, arm: Arm, learner: str) -> list[FitKey]:
        """The finished fits of one learner in one arm, by repeat and fold."""
        return self._keys(self._lines(arm, learner))

    def _keys(self, lines: np.ndarray) -> list[FitKey]:
        arms, numbers = list(self.plan.arms), self._fits[lines, : len(format3.KEY)].astype(int).tolist()
        return [FitKey(arms[arm], self.plan.learners[learner], repeat, fold) for arm, learner, repeat, fold in numbers]

    def _lines(self, arm: Arm, learner: str) -> np.ndarray:
        arms, learners, repeats, folds = self._fits[:, : len(format3.KEY)].T
        lines = np.flatnonzero((arms == self.arm_ids.get(arm, -1)) & (learners == self.plan.learners.index(learner)))
        return lines[np.lexsort((folds[lines], repeats[lines]))]

    def fits(self) -> "pd.DataFrame":
        """A row for each fit, with its scores and details. The frame is shared: do not change it."""
        if self._frame is None:
            self._frame = self._make_frame()
        return self._frame

    def _make_frame(self) -> "pd.DataFrame":
        import pandas as pd

        plan, column = self.plan, dict(zip(format3.FIT_COLUMNS, self._fits.T, strict=True))
        of_arms = [
            (plan.designs.index(arm.design), plan.datasets.index(arm.dataset), arm.train_percent, arm.class_share)
            for arm in plan.arms
        ]
        design, dataset, size, share = np.array(of_arms, float)[column["arm"].astype(int)].T
        learner, repeat, fold = (column[name] for name in format3.KEY[1:])

        def named(numbers: np.ndarray, names: Any) -> Any:
            return pd.array(list(names), dtype="str").take(numbers.astype(int))

        frame = pd.DataFrame(
            {"dataset": named(dataset, plan.datasets), "learner": named(learner, plan.learners), "train_percent": size}
            | {"repeat": repeat, "fold": fold, "design": named(design, (each.name for each in plan.designs))}
            | {"class_share": share}
            | {name: column[name] for name in ("n_train", "n_test", *format3.STORED_METRICS)}
            | {name: np.array(values, float) for name, values in self._score_later_metrics().items()}
            | {name: column[name] for name in format3.DETAILS}
        ).astype(dict.fromkeys(_WHOLE, "int64") | {"fell_back": bool})
        order = np.lexsort((fold, repeat, size, learner, dataset, np.nan_to_num(share), design))
        return frame.take(order).reset_index(drop=True)

    def _score_later_metrics(self) -> dict[str, list[float]]:
        """Metrics that are newer than the format have no column in the file, and come from the counts."""
        from petcore.evaluation.registry import METRICS

        for name in [name for name in METRICS if name not in format3.STORED_METRICS]:
            values = self._later_metrics.setdefault(name, [])
            new_counts = self._read_counts(np.arange(len(values), self.n_finished))
            values += [METRICS[name].compute(counts) for counts in new_counts]
        return self._later_metrics

    def counts(self, arm: Arm, learner: str) -> "list[Counts]":
        """One for each of `keys`."""
        return list(self._read_counts(self._lines(arm, learner)))

    def _read_counts(self, lines: np.ndarray) -> "Iterator[Counts]":
        """The file counts every row once. Weights follow from which rows were tested, so those are kept too."""
        arms = list(self.plan.arms)
        of_lines = [arms[number] for number in self._fits[lines, 0].astype(int).tolist()]
        abouts = {arm: self.descriptions[arm.tested] for arm in set(of_lines)}
        by_row = {arm: self._tested(arm) for arm, about in abouts.items() if about.is_weighted or about.schema.classes}
        with self._reading() as connection:
            for line, arm in zip(lines.tolist(), of_lines, strict=True):
                if arm not in by_row:
                    yield self._stored_counts(connection, line)
                elif found := self._stored_predictions(connection, line, by_row[arm]):
                    yield found.counts()
                else:
                    raise Damage("a fit's predictions are missing")

    def _stored_counts(self, connection: sqlite3.Connection, line: int) -> "Counts":
        (blob,) = connection.execute("SELECT packed FROM counts WHERE fit = ?", (line + 1,)).fetchone()
        return unpack_counts(blob, int(self._fits[line, _N_TEST]))

    def _stored_predictions(self, connection: sqlite3.Connection, line: int, tested: Dataset) -> "Predictions | None":
        if tested.classes is not None:
            from petcore.evaluation.classes import as_yes_no

            return as_yes_no(self._stored_classes(connection, line, tested), tested, self.loss)
        row = connection.execute("SELECT packed FROM predictions WHERE fit = ?", (line + 1,)).fetchone()
        return row and unpack_predictions(row[0], self._stored_counts(connection, line), tested)

    def _stored_classes(self, connection: sqlite3.Connection, line: int, tested: Dataset) -> "Predictions":
        (blob,) = connection.execute("SELECT packed FROM predictions WHERE fit = ?", (line + 1,)).fetchone()
        return unpack_classes(blob, int(self._fits[line, _N_TEST]), tested)

    def class_predictions(self, arm: Arm, learner: str) -> "list[Predictions]":
        """One for each of `keys`, with a column for each of several classes."""
        lines, tested = self._lines(arm, learner), self._tested(arm)
        with self._reading() as connection:
            return [self._stored_classes(connection, line, tested) for line in lines.tolist()]

    def _tested(self, arm: Arm) -> Dataset:
        return self.tables(arm.dataset, arm.design).tested

    def predictions(self, arm: Arm, learner: str) -> "list[Predictions | None]":
        """One for each of `keys`; None where they were not kept."""
        lines, tested = self._lines(arm, learner), self._tested(arm)
        with self._reading() as connection:
            return [self._stored_predictions(connection, line, tested) for line in lines.tolist()]

    def dataset(self, name: str) -> Dataset:
        """A data set or a test table as it is stored, with the columns of every design."""
        if name not in self._datasets:
            about = self.descriptions[name]
            with self._reading() as connection:
                (cells,) = connection.execute("SELECT cells FROM datasets WHERE name = ?", (name,)).fetchone()
                self._datasets[name] = integrity.read_dataset(about, cells, self.fingerprints[name])
        return self._datasets[name]

    def tables(self, dataset: str, design: Design) -> Tables:
        if (dataset, design) not in self._tables:
            test = self.dataset(design.test_table) if design.test_table else None
            self._tables[dataset, design] = Tables.of(self.dataset(dataset), design, test)
        return self._tables[dataset, design]

    def failures(self) -> list[str]:
        """A sentence for each fit that failed when it was last tried."""
        arms, sentences = list(self.plan.arms), []
        with self._reading() as connection:
            # Another program may have added arms and learners since the last refresh.
            query = "SELECT * FROM failures WHERE arm < ? AND learner < ? ORDER BY 1, 2, 3, 4"
            for number, learner, repeat, fold, why in connection.execute(query, (len(arms), len(self.learners))):
                dataset, design, size, share = arms[number]
                where = [f"{self.plan.learners[learner]} on {dataset} at {size:g}%"]
                where += [design.name] * (len(self.plan.designs) > 1) + ([f"{share:g}% positives"] if share else [])
                where += [f"repeat {repeat:d}"] + [f"fold {fold}"] * (design.n_folds > 1)
                sentences.append(f"{', '.join(where)}: {why}")
        return sentences

    def choices(self) -> dict[str, Any]:
        """What the user chose, such as the model and the threshold. Any value may be of any type."""
        with reading(self.path) as connection:
            rows = (
                connection.execute("SELECT * FROM choices") if integrity.version_of(connection, self.path) > 1 else ()
            )
            return {name: json.loads(value) for name, value in rows}

    def save_copy(self, path: Path, *, overwrite: bool) -> None:
        """A whole copy, in the file's own format, even while the study is being written."""
        if path.resolve() == self.path.resolve():
            return
        with self._reading(), reading(self.path) as source, creating(path, overwrite=overwrite) as target:
            source.backup(target)
