"""Creating or widening a study file, and adding fits to it. One program writes a study at a time."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from petcore.errors import PetError
from petcore.files import check_writable, reporting, scratch_file, takes_files
from petcore.study.joining import Joined, Request, join
from petcore.study.plan import Conflict
from petcore.study.records import FitResult
from petcore.study.storage import format3
from petcore.study.storage.connection import changing, creating, require_locks
from petcore.study.storage.format3 import insert
from petcore.study.storage.integrity import version_of
from petcore.study.storage.migrate import upgrade
from petcore.study.storage.reader import Study, open_study
from petcore.study.storage.study_file import StudyFile
from petcore.version import VERSION

_FORGET_FAILURE = f"DELETE FROM failures WHERE {' AND '.join(f'{name} = ?' for name in format3.KEY)}"


class Writer:
    """A study whose plan already covers a request. Get one from `open_writer`."""

    def __init__(self, study: Study, joined: Joined) -> None:
        self.study, self.tables, self.variants = study, joined.tables, joined.variants
        self.notes = joined.notes  # to tell the user

    def save(self, fits: Sequence[FitResult]) -> None:
        """All of them or none; they are on the disk when this returns."""
        file = self.study.file
        with changing(file.path) as connection:
            if version_of(connection, file.path) != format3.VERSION or (
                format3.plan_checksum(connection) != file.plan_checksum
            ):
                raise PetError(f"{file.path} has been replaced by another study, so this run cannot go on.")
            any_failed = connection.execute("SELECT 1 FROM failures").fetchone()
            lines, scored = [], []
            for fit in fits:
                arm, learner, repeat, fold = fit.key
                key = (file.arm_ids[arm], file.plan.learners.index(learner), repeat, fold)
                if any_failed:
                    connection.execute(_FORGET_FAILURE, key)
                if fit.failure:
                    insert(connection, "failures", [(*key, fit.failure)])
                else:
                    lines.append((*key, *(fit.numbers[name] for name in format3.FIT_COLUMNS[len(key) :])))
                    scored.append(fit)
            (first_id,) = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM fits").fetchone()
            numbered = list(enumerate(scored, first_id))
            insert(connection, "fits", format3.fit_rows(first_id, lines))
            insert(connection, "counts", [(number, fit.counts) for number, fit in numbered])
            insert(connection, "predictions", [(n, fit.predictions) for n, fit in numbered if fit.predictions])


def _store(path: Path, stored: StudyFile | None, joined: Joined) -> None:
    """Create the file, or bring its format and its plan up to date."""
    if stored is None:
        with creating(path) as connection:
            format3.create_tables(connection)
            _store_plan(connection, joined, joined.datasets)
        return
    changed = [
        n for n, data in joined.datasets.items() if n not in stored.descriptions or data is not stored.dataset(n)
    ]
    upgrade(path)
    if changed or joined.plan != stored.plan:
        with changing(path) as connection:
            _store_plan(connection, joined, changed)


def _store_plan(connection: sqlite3.Connection, joined: Joined, changed: Collection[str]) -> None:
    """`changed` names the tables that are new, or have new columns."""
    connection.execute("DELETE FROM study")
    insert(connection, "study", [(VERSION, int(joined.plan.seed))])
    insert(connection, "arms", format3.arm_rows(joined.plan.arms))
    insert(connection, "learners", [(n, each.name, each.identity) for n, each in enumerate(joined.learners.values())])
    for number, (name, data) in enumerate(joined.datasets.items()):
        if name in changed:
            insert(connection, "datasets", [format3.dataset_row(number, data)])
    format3.seal(connection)


def store_choices(path: Path, choices: Mapping[str, Any]) -> None:
    """Keep what the user chose with the study. Format 1 has no place for that."""
    with changing(path) as connection:
        if version_of(connection, path) > 1:
            connection.execute("DELETE FROM choices")
            insert(connection, "choices", [(name, json.dumps(value)) for name, value in choices.items()])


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
        stored = open_study(path).file if path.exists() else None
        try:
            joined = join(stored, request)
        except Conflict as error:
            raise Conflict(f"{path.name}: {error}") from None
        _store(path, stored, joined)
        file = stored or StudyFile(path)
        file.refresh()
        if request.model is not None:
            store_choices(path, file.choices() | {"learner": request.model})
        yield Writer(Study(file), joined)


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
