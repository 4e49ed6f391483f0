"""PET Lab's engine. What is listed here, and in `petcore.sklearn`, is public; the rest may change.

Each name is imported on first use, so `import petcore` loads neither numba nor pandas.
"""

from typing import TYPE_CHECKING

from petcore.errors import PetError
from petcore.lazy import LazyFunction
from petcore.version import VERSION as __version__

__all__ = [
    "PetError",
    "__version__",
    "analyse",
    "export_model",
    "fit",
    "load_dataset",
    "load_model",
    "open_study",
    "run_study",
    "score",
    "validate",
]

_FUNCTIONS = (
    LazyFunction("petcore.analysis.validation", "validate"),
    LazyFunction("petcore.importing.loading", "load_dataset"),
    LazyFunction("petcore.evaluation.registry", "score"),
    LazyFunction("petcore.models.fitting", "fit"),
    LazyFunction("petcore.models.model", "load_model"),
    LazyFunction("petcore.report.analyse", "analyse"),
    LazyFunction("petcore.standalone.export", "export_model"),
    LazyFunction("petcore.study.api", "run_study"),
    LazyFunction("petcore.study.storage.reader", "open_study"),
)

if TYPE_CHECKING:
    from petcore.analysis.validation import validate
    from petcore.evaluation.registry import score
    from petcore.importing.loading import load_dataset
    from petcore.models.fitting import fit
    from petcore.models.model import load_model
    from petcore.report.analyse import analyse
    from petcore.standalone.export import export_model
    from petcore.study.api import run_study
    from petcore.study.storage.reader import open_study
else:

    def __getattr__(name: str) -> object:
        for function in _FUNCTIONS:
            if function.name == name:
                return globals().setdefault(name, function.resolve())
        raise AttributeError(f"module 'petcore' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
