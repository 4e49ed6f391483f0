"""Short connections to a study file, with SQLite's errors put in the user's words."""

import errno
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from petcore.errors import PetError
from petcore.files import reporting, writing

_TIMEOUT = 30  # seconds to wait for another program's read or commit
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or has failed",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "access to it or its folder is denied",
    sqlite3.SQLITE_BUSY: "another program is holding it, or its drive has no file locks",
}
_locking_drives: dict[int, bool] = {}
_asking = threading.Lock()


class Damage(ValueError):
    """What is wrong with a file's content. `reading` makes the message of it."""


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Whatever the file holds may be of any type, so errors in using it count as damage."""
    try:
        with reporting(path, "read"), _transaction(path, "BEGIN") as connection:
            yield connection
    except PetError:
        raise
    except sqlite3.DatabaseError as error:
        raise _explain(error, path, "{path} cannot be read: {cause}.") from error
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise _damaged(path, str(error) if isinstance(error, Damage) else "a part of it makes no sense") from error


@contextmanager
def changing(path: Path) -> Iterator[sqlite3.Connection]:
    """All of the block's changes reach the disk, or none."""
    require_locks(path)
    try:
        with _transaction(path, "BEGIN IMMEDIATE") as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        raise _explain(error, path, "{path} cannot be written: {cause}. What was saved is whole.") from error


@contextmanager
def creating(path: Path, *, overwrite: bool = False) -> Iterator[sqlite3.Connection]:
    """An empty database, which appears at `path` once the block has ended well."""
    with writing(path, overwrite=overwrite) as scratch:
        try:
            with closing(_connect(scratch, "mode=rw&nolock=1")) as connection, connection:  # nobody else knows of it
                connection.execute("PRAGMA journal_mode = MEMORY")
                yield connection
        except sqlite3.OperationalError as error:
            raise OSError(_CAUSES.get(_code(error), str(error))) from error
        # A crash may have left a journal for an earlier file of this name, and SQLite would replay it on ours.
        Path(f"{path}-journal").unlink(missing_ok=True)


@contextmanager
def _transaction(path: Path, begin: str) -> Iterator[sqlite3.Connection]:
    # Readers ask to write too, where the file allows it, since only so can they undo a commit that a crash cut short.
    # Without locks they must not: that commit might still be under way on another computer.
    with closing(_connect(path, "mode=rw" if _has_locks(path) else "mode=ro&nolock=1")) as connection, connection:
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA cell_size_check = ON")
        connection.execute(begin)
        yield connection


def _connect(path: Path, options: str) -> sqlite3.Connection:
    # The address is not `as_uri()`, which gives a Windows share a host name that SQLite refuses.
    connection = sqlite3.connect(f"file:{quote(os.fsencode(path), safe='')}?{options}", uri=True, timeout=_TIMEOUT)
    connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync ends in the drive's cache
    return connection


def require_locks(file: Path) -> None:
    if not _has_locks(file):
        raise PetError(
            f"The drive of {file.parent} has no file locks, so a study there can be viewed and exported, but not "
            "safely run. Run it in a folder of this computer, and copy it afterwards."
        )


def _has_locks(file: Path) -> bool:
    """Each drive is asked once, before SQLite has a lock on it: closing a file drops all of a process's locks."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        drive = file.stat().st_dev
        with _asking:
            if drive not in _locking_drives:
                with file.open("rb") as opened:
                    try:
                        fcntl.lockf(opened, fcntl.LOCK_SH | fcntl.LOCK_NB, 1)  # a byte that SQLite never locks
                        _locking_drives[drive] = True
                    except OSError as error:
                        _locking_drives[drive] = error.errno in (errno.EACCES, errno.EAGAIN)  # held by another
    except OSError:
        return True  # SQLite will say what is wrong with the file
    return _locking_drives[drive]


def _code(error: sqlite3.DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain(error: sqlite3.DatabaseError, path: Path, message: str) -> PetError:
    code = _code(error)
    if code == sqlite3.SQLITE_NOTADB:
        return not_a_study(path)
    if code not in _CAUSES:
        return _damaged(path, "some of its pages are broken")
    if not path.exists():
        return PetError(f"{path} is no longer there. If it was moved, open it in its new place.")
    return PetError(message.format(path=path, cause=_CAUSES[code]))


def not_a_study(path: Path) -> PetError:
    return PetError(f"{path} is not a PET Lab study.")


def _damaged(path: Path, detail: str) -> PetError:
    return PetError(
        f"{path} is damaged or cut short ({detail}). Use another copy of it; this one was not changed. "
        "A copy that a cloud folder made during a run can look so, until it has been synced again."
    )
