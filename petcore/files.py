"""Writing files safely: whole or not at all, never over an input, nor over another unasked."""

import errno
import os
import re
import shlex
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from petcore.errors import PetError

_inputs: set[tuple[int, ...]] = set()
_NUMBER = re.compile(r"[-+]?[\d.,]*([eE][-+]?\d+)?\s*%?")


def user_path(name: str | os.PathLike[str]) -> Path:
    """With `~` expanded, which no shell does on Windows."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for a name such as ~$book.xlsx)


@contextmanager
def reporting(path: Path, done: str) -> Iterator[None]:
    """Turn the system's errors into the message that `path` cannot be "read" or "written"."""
    try:
        yield
    except OSError as error:
        raise PetError(f"{path} cannot be {done}: {error.strerror or error}.") from error


def protect(source: str | os.PathLike[str]) -> None:
    """Note a table or model that is being read. From now on this program refuses to write over it."""
    with suppress(OSError):
        _inputs.add(_identity(user_path(source)))


def check_not_input(path: Path) -> None:
    with suppress(OSError):
        if _identity(path) in _inputs:
            raise PetError(f"{path} is an input, and is never replaced. Write to another place (--out).")


def _identity(path: Path) -> tuple[int, ...]:
    """The same under any name or link. It has the time of change, since a deleted file's number is used again."""
    about = path.stat()
    return about.st_dev, about.st_ino, about.st_mtime_ns, about.st_size


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse now what would fail after the work."""
    with reporting(path, "written"):
        if path.is_dir():
            raise PetError(f"{path} is a folder. Give the name of a file.")
        if path.exists() and not path.is_file():
            raise PetError(f"{path} is a device or a pipe. Give the name of a file.")
        check_not_input(path)
        if os.path.lexists(path) and not overwrite:
            raise PetError(f"{path} already exists. Choose another name, or allow replacing it (--overwrite).")
        if not path.parent.is_dir():
            raise PetError(f"{path} cannot be written: there is no folder {path.parent}.")
        if not takes_files(path.parent):
            raise PetError(f"{path} cannot be written: its folder is read-only.")


def takes_files(folder: Path) -> bool:
    """Found out by making one, since `os.access` ignores a folder's permissions on Windows."""
    try:
        with scratch_file(folder):
            return True
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            return False
        raise


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """A new, empty file, which is gone after the block."""
    scratch = folder / f".{uuid.uuid4().hex}.part"
    try:
        scratch.touch()
        yield scratch
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def writing(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place once the block has ended well."""
    check_writable(path, overwrite=overwrite)
    with reporting(path, "written"), scratch_file(path.parent) as scratch:
        with suppress(OSError):
            scratch.chmod(path.stat().st_mode | stat.S_IWUSR)  # a file that is replaced stays as private as it was
        yield scratch
        check_writable(path, overwrite=overwrite)  # another program may have taken the name meanwhile
        scratch.replace(path)


def command_line(words: Iterable[str]) -> str:
    """A command to paste. Double quotes serve cmd.exe, PowerShell and Unix shells alike, for all but a few signs.

    >>> print(command_line(["petcore", "run", "my table.csv", "--where", "age >= 18 and sex == 'F'"]))
    petcore run "my table.csv" --where "age >= 18 and sex == 'F'"
    """

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w+=:,./-]+", word):
            return word
        if os.name != "nt" and re.search(r'["$`\\]|!(?!=)', word):
            return shlex.quote(word)
        return '"' + re.sub(r'(\\*)("|$)', lambda found: 2 * found[0], word) + '"'

    return " ".join(map(quoted, words))


def spreadsheet_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [spreadsheet_text(cell) for cell in ("=1+1", "-1.5", "+", "a=b")]
    ["'=1+1", '-1.5', '+', 'a=b']
    """
    text = cell.strip()
    is_formula = len(text) > 1 and text[0] in "-+=@" and not _NUMBER.fullmatch(text)
    return "'" + cell if is_formula else cell
