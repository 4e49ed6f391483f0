"""The record of what an export wrote, by which the next one can tell those files from the user's own."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from petcore.errors import PetError
from petcore.files import check_writable, writing

_NAME = ".petlab-export"


def _line(folder: Path, path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()} {path.relative_to(folder).as_posix()}"


def replace_export(folder: Path, written: Collection[Path], *, remove_earlier: bool) -> None:
    """Record these files. Those of an earlier export go, unless they were changed since or are inputs of this one."""
    manifest, lines = folder / _NAME, [_line(folder, path) for path in written]
    earlier = manifest.read_text(encoding="utf-8", errors="replace").splitlines() if manifest.is_file() else []
    for line in earlier:
        path = folder / line.partition(" ")[2]
        with suppress(OSError, ValueError, PetError):
            if path in written or not path.resolve().is_relative_to(folder.resolve()):
                continue
            check_writable(path, overwrite=True)
            if not remove_earlier:
                lines.append(line)
            elif _line(folder, path) == line:
                path.unlink()
    with writing(manifest, overwrite=True) as scratch:
        scratch.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
