"""What the window remembers between launches, and where."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec
from platformdirs import PlatformDirs

from petcore.errors import PetError
from petcore.files import writing

FOLDERS = PlatformDirs("petlab", appauthor=False, ensure_exists=True)
_MOST_RECENT = 10


@dataclass
class Preferences:
    theme: str = "system"
    geometry: str = ""
    folder: str = ""  # of the last file chosen
    recent: list[str] = field(default_factory=list)
    located: dict[str, str] = field(default_factory=dict)  # the user's own copies of catalogue sets

    @classmethod
    def load(cls) -> tuple["Preferences", str]:
        """With a message, if they were damaged."""
        try:
            return msgspec.convert(json.loads(_path().read_bytes()), cls), ""
        except FileNotFoundError:
            return cls(), ""
        except (OSError, ValueError):
            return cls(), "The settings file could not be read, so the defaults are in use. No study is affected."

    def save(self) -> None:
        """A full disk must not keep the window from closing."""
        with suppress(PetError, OSError), writing(_path(), overwrite=True) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    def remember(self, study: Path) -> None:
        self.recent = list(dict.fromkeys([str(study), *self.recent]))[:_MOST_RECENT]
        self.save()


def _path() -> Path:
    return FOLDERS.user_config_path / "settings.json"
