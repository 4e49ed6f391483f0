"""Where studies wait until they are saved, and which were open when the program last died."""

import os
import time
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from pathvalidate import sanitize_filename

from petcore.errors import PetError
from petgui.state.preferences import FOLDERS, Preferences


def new_unsaved_path(name: str) -> Path:
    stem = f"{sanitize_filename(name, max_len=80).lstrip('.')} {time.strftime('%Y-%m-%d %H.%M')}"
    try:
        folder = FOLDERS.user_data_path / "unsaved"
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise PetError(f"There is nowhere to keep the study: {error}.") from error
    paths = (folder / (f"{stem} ({number}).petlab" if number > 1 else f"{stem}.petlab") for number in count(1))
    return next(path for path in paths if not path.exists())


def unsaved_studies() -> list[Path]:
    with suppress(OSError):
        return [path.resolve() for path in (FOLDERS.user_data_path / "unsaved").glob("*.petlab")]
    return []


def recent_studies(preferences: Preferences) -> list[Path]:
    """An unsaved study never drops off this list, since the user knows no other way to it."""
    return [path for path in dict.fromkeys([*map(Path, preferences.recent), *unsaved_studies()]) if path.is_file()]


class OpenStudyMarker:
    """Names the open study in a locked file. One that outlives its lock was left by a crash."""

    def __init__(self) -> None:
        self._lock: FileLock | None = None

    def place(self, study: Path | None) -> None:
        with suppress(OSError):
            if self._lock:
                _remove(self._lock)
            self._lock = None
            if study:
                self._lock = FileLock(FOLDERS.user_state_path / f"{uuid.uuid4().hex}.lock")
                self._lock.acquire()
                Path(self._lock.lock_file).with_suffix(".open").write_bytes(bytes(study))


def interrupted_studies() -> list[Path]:
    """Each is reported once."""
    studies = []
    with suppress(OSError):
        for note in FOLDERS.user_state_path.glob("*.open"):
            with suppress(OSError), FileLock(note.with_suffix(".lock"), blocking=False) as lock:
                studies.append(Path(os.fsdecode(note.read_bytes())))
                _remove(lock)
    return [study for study in studies if study.is_file()]


def _remove(lock: FileLock) -> None:
    Path(lock.lock_file).with_suffix(".open").unlink(missing_ok=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
