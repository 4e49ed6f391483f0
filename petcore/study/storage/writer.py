"""Creating or widening a study file, and adding fits to it. One program writes a study at a time."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from petcore.data.packing import Description, pack
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.files import check_writable, reporting, scratch_file, takes_files
from petcore.learners.registry import PAPER_LEARNERS
from petcore.learners.variants import parse_variant
from petcore.study.joining import join_datasets, join_learners, shared_scores
from petcore.study.plan import Conflict, Plan, Request
from petcore.study.records import FitResult, StoredLearner
from petcore.study.storage import format2
from petcore.study.storage.connection import changing, creating, require_locks
from petcore.study.storage.integrity import format_of
from petcore.study.storage.migrate import upgrade
from petcore.study.storage.reader import Study, open_study
from petcore.version import VERSION

_ADD_FIT = f"INSERT INTO fits VALUES (NULL, {', '.join('?' for _ in format2.FIT_COLUMNS)}, ?)"
_FORGET_FAILURE = f"DELETE FROM failures WHERE {' AND '.join(f'{name} = ?' for name in format2.KEY)}"


class Writer:
    """A study whose plan already covers a request. Get one from `open_writer`."""

    def __init__(self, path: Path, request: Request) -> None:
        stored = open_study(path) if path.exists() else None
        design = stored.plan.design if stored else request.design or RandomSplit()
        if stored:
            request.check_design(stored.plan)
        self.datasets = join_datasets(stored, request.datasets)
        asked = request.variants
        if asked and not design.trains:
            raise Conflict("The study judges outside scores, and has no rows to train on. Start a new study for that.")
        if design.trains and not (asked or stored):
            asked = tuple(map(parse_variant, PAPER_LEARNERS))
        known = list(stored.learners.values()) if stored else []
        learners, self.variants, notes = join_learners(known, asked, shared_scores(self.datasets.values()))
        plan = request.widen(stored.plan if stored else None, tuple(learners))
        for data in self.datasets.values():
            if self.variants and not data.features:
                raise PetError(f"{data.name}: no column is left to learn from.")
            plan.design.check_data(data)

        if stored is None:
            with creating(path) as connection:
                format2.create_tables(connection)
                self._store_plan(connection, plan, learners, plan.datasets)
        else:
            changed = [
                n for n in plan.datasets if n not in stored.descriptions or self.datasets[n] is not stored.dataset(n)
            ]
            upgrade(path)
            if plan != stored.plan or changed:
                with changing(path) as connection:
                    self._store_plan(connection, plan, learners, changed)
        self.study = stored or Study(path)
        self.study.refresh()
        self.notes = (*request.notes, *notes)  # to tell the user

    def _store_plan(
        self, connection: sqlite3.Connection, plan: Plan, learners: Mapping[str, StoredLearner], changed: Sequence[str]
    ) -> None:
        """`changed` names the data sets that are new, or have new extras."""
        connection.execute("DELETE FROM plan")
        settings = (VERSION, int(plan.seed), int(plan.repeats), plan.design.to_json())
        connection.execute("INSERT INTO plan VALUES (?, ?, ?, ?)", settings)
        for percent in plan.train_percents:
            connection.execute("INSERT OR IGNORE INTO sizes VALUES (?)", (percent,))
        for number, (name, learner) in enumerate(learners.items()):
            connection.execute("INSERT OR REPLACE INTO learners VALUES (?, ?, ?)", (number, name, learner.identity))
        for name in changed:
            data = self.datasets[name]
            row = (plan.datasets.index(name), name, data.fingerprint, Description.of(data).to_json(), pack(data))
            connection.execute("INSERT OR REPLACE INTO datasets VALUES (?, ?, ?, ?, ?)", row)
        format2.seal(connection)

    def save(self, fits: Sequence[FitResult]) -> None:
        """All of them or none; they are on the disk when this returns."""
        path, plan = self.study.path, self.study.plan
        with changing(path) as connection:
            if format2.plan_checksum(connection) != self.study.plan_checksum:
                raise PetError(f"{path} has been replaced by another study, so this run cannot go on.")
            any_failed = connection.execute("SELECT 1 FROM failures").fetchone()
            scored = []
            for fit in fits:
                dataset, learner, *split = fit.key
                key = (plan.datasets.index(dataset), plan.learners.index(learner), *split)
                if any_failed:
                    connection.execute(_FORGET_FAILURE, key)
                if fit.failure:
                    connection.execute("INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?)", (*key, fit.failure))
                else:
                    scored.append(((*key, *(fit.numbers[name] for name in format2.FIT_COLUMNS[len(key) :])), fit))
            _add_fits(connection, scored)


def _add_fits(connection: sqlite3.Connection, scored: list[tuple[tuple[float, ...], FitResult]]) -> None:
    """Each fit with its line of FIT_COLUMNS."""
    (first_id,) = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM fits").fetchone()
    rows, fits = [row for row, _ in scored], list(enumerate((fit for _, fit in scored), first_id))
    checksums = format2.fit_checksums(np.array(rows, np.float64))
    connection.executemany(_ADD_FIT, [(*row, checksum) for row, checksum in zip(rows, checksums, strict=True)])
    connection.executemany("INSERT INTO counts VALUES (?, ?)", [(number, fit.counts) for number, fit in fits])
    kept = [(number, fit.predictions) for number, fit in fits if fit.predictions]
    connection.executemany("INSERT INTO predictions VALUES (?, ?)", kept)


def store_choices(path: Path, choices: Mapping[str, Any]) -> None:
    """Keep what the user chose with the study. A file of an older format is left as it is."""
    with changing(path) as connection:
        if format_of(connection, path) is format2:
            connection.execute("DELETE FROM choices")
            connection.executemany(
                "INSERT INTO choices VALUES (?, ?)", [(k, json.dumps(v)) for k, v in choices.items()]
            )


@contextmanager
def open_writer(path: Path, request: Request) -> Iterator[Writer]:
    """Everything is checked before the file is created or changed."""
    with reporting(path, "written"):
        path = Path(os.path.realpath(path))  # so that a link and its target share one lock
        if path.is_file() and not (os.access(path, os.W_OK) and takes_files(path.parent)):
            raise PetError(f"{path} is read-only. It can be viewed and exported; copy it elsewhere to continue it.")
        check_writable(path, overwrite=True)
        # Eight more letters, as in "-journal": this raises where the name leaves SQLite no room for its journal's.
        tempfile.NamedTemporaryFile(dir=path.parent, prefix=path.name).close()
        with scratch_file(path.parent) as trial:
            require_locks(trial)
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
        if os.name != "nt":  # where an open file cannot go, and filelock removes it after closing it
            with suppress(OSError):
                Path(lock.lock_file).unlink()
        lock.release()
