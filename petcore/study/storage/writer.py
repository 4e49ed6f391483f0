"""Creating or widening a study file, and adding fits to it. One program writes a study at a time."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from petcore.data.packing import Description, pack
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.files import check_writable, reporting
from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.variants import parse_variant
from petcore.study.joining import join_datasets, join_learners
from petcore.study.plan import Conflict, Plan, Request
from petcore.study.records import FitResult, StoredLearner
from petcore.study.storage import format1
from petcore.study.storage.connection import changing, creating
from petcore.study.storage.reader import Study, open_study
from petcore.version import VERSION

_ADD_FIT = f"INSERT INTO fits VALUES (NULL, {', '.join('?' for _ in format1.FIT_COLUMNS)}, ?)"
_FORGET_FAILURE = f"DELETE FROM failures WHERE {' AND '.join(f'{name} = ?' for name in format1.KEY)}"


class Writer:
    """A study whose plan already covers a request. Get one from `open_writer`."""

    def __init__(self, path: Path, request: Request) -> None:
        stored = open_study(path) if path.exists() else None
        if stored is None:
            learners, self.variants, notes = join_learners(
                [], request.variants or [*map(parse_variant, PAPER_LEARNERS)]
            )
            plan = request.widen(None, tuple(learners))
            self.datasets = join_datasets({}, request.datasets)
        else:
            learners, self.variants, notes = join_learners(list(stored.learners.values()), request.variants)
            plan = request.widen(stored.plan, tuple(learners))
            self.datasets = join_datasets(stored.fingerprints, request.datasets)
            self.datasets |= {name: stored.dataset(name) for name in plan.datasets if name not in self.datasets}
        for data in self.datasets.values():
            plan.design.check_data(data)

        if stored is None:
            with creating(path) as connection:
                _create_tables(connection)
                self._store_plan(connection, plan, learners)
        elif plan != stored.plan:
            with changing(path) as connection:
                self._store_plan(connection, plan, learners)
        self.study = stored or Study(path)
        self.study.refresh()
        self.notes = (*request.notes, *notes)  # to tell the user

    def _store_plan(self, connection: sqlite3.Connection, plan: Plan, learners: Mapping[str, StoredLearner]) -> None:
        connection.execute("DELETE FROM plan")
        assert isinstance(plan.design, RandomSplit)
        settings = (VERSION, int(plan.seed), int(plan.repeats), plan.design.test_percent)
        connection.execute("INSERT INTO plan VALUES (?, ?, ?, ?)", settings)
        for percent in plan.train_percents:
            connection.execute("INSERT OR IGNORE INTO sizes VALUES (?)", (percent,))
        for number, (name, learner) in enumerate(learners.items()):
            connection.execute("INSERT OR REPLACE INTO learners VALUES (?, ?, ?)", (number, name, learner.identity))
        (n_stored,) = connection.execute("SELECT count(*) FROM datasets").fetchone()
        for number, name in enumerate(plan.datasets[n_stored:], n_stored):
            data = self.datasets[name]
            row = (number, name, data.fingerprint, Description.of(data).to_json(), pack(data))
            connection.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?)", row)
        connection.execute("DROP TABLE IF EXISTS seal")
        connection.execute(format1.SEAL)
        connection.execute("INSERT INTO seal VALUES (?)", (format1.plan_checksum(connection),))

    def save(self, fits: Sequence[FitResult]) -> None:
        """All of them or none; they are on the disk when this returns."""
        path, plan = self.study.path, self.study.plan
        with changing(path) as connection:
            if format1.plan_checksum(connection) != self.study.plan_checksum:
                raise PetError(f"{path} has been replaced by another study, so this run cannot go on.")
            any_failed = connection.execute("SELECT 1 FROM failures").fetchone()
            scored = []
            for fit in fits:
                dataset, learner, percent, repeat, _ = fit.key
                key = (plan.datasets.index(dataset), plan.learners.index(learner), percent, repeat)
                if any_failed:
                    connection.execute(_FORGET_FAILURE, key)
                if fit.failure:
                    connection.execute("INSERT INTO failures VALUES (?, ?, ?, ?, ?)", (*key, fit.failure))
                else:
                    numbers = (fit.numbers[column] for column in format1.FIT_COLUMNS[len(key) :])
                    scored.append(((*key, *numbers), fit.counts))
            _add_fits(connection, scored)


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    connection.execute(f"PRAGMA application_id = {format1.APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {format1.FORMAT_VERSION}")
    for table in format1.TABLES:
        connection.execute(table)


def _add_fits(connection: sqlite3.Connection, fits: list[tuple[tuple[float, ...], bytes]]) -> None:
    (first_id,) = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM fits").fetchone()
    rows, blobs = [row for row, _ in fits], [blob for _, blob in fits]
    checksums = format1.fit_checksums(np.array(rows, np.float64))
    connection.executemany(_ADD_FIT, [(*row, checksum) for row, checksum in zip(rows, checksums, strict=True)])
    connection.executemany("INSERT INTO counts VALUES (?, ?)", enumerate(blobs, first_id))


@contextmanager
def open_writer(path: Path, request: Request) -> Iterator[Writer]:
    """Everything is checked before the file is created or changed."""
    with reporting(path, "written"):
        path = Path(os.path.realpath(path))  # so that a link and its target share one lock
        if path.is_file() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise PetError(f"{path} is read-only. It can be viewed and exported; copy it elsewhere to continue it.")
        check_writable(path, overwrite=True)
        Path(f"{path}-journal").exists()  # raises where the name leaves SQLite no room for its journal's
    with sole_writer(path):
        try:
            writer = Writer(path, request)
        except Conflict as error:
            raise Conflict(f"{path.name}: {error}") from None
        yield writer


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """The system frees the lock when its holder dies, so a crash leaves no study locked."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    with reporting(path, "written"):
        try:
            lock.acquire()
        except Timeout:
            raise PetError(f"{path} is being written by another run. Wait for that to end, or stop it.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
