"""PET Lab's engine. What is listed here, and in `petcore.sklearn`, is public; the rest may change.

Each name is imported on first use, so `import petcore` loads neither numba nor pandas.
"""

import pkgutil
from typing import Any

from petcore.errors import PetError
from petcore.version import VERSION as __version__

_HOMES = {
    "load_dataset": "importing.loading",
    "fit": "models.model",
    "score": "metrics.registry",
    "run_study": "study.api",
    "open_study": "study.storage.reader",
    "analyse": "report.analyse",
}
__all__ = ["PetError", "__version__", "analyse", "fit", "load_dataset", "open_study", "run_study", "score"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'petcore' has no attribute '{name}'")
    globals()[name] = pkgutil.resolve_name(f"petcore.{_HOMES[name]}:{name}")
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
