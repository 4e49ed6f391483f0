"""Learners from other packages. They are listed from the packages' metadata, and imported only to be run."""

import re
import warnings
from collections.abc import Collection, Iterator
from importlib import metadata
from typing import Any

from petcore.errors import PetError
from petcore.lazy import LazyFunction
from petcore.learners.spec import Ability, LearnerSpec

GROUP = "petlab.learners"
_FIT = LazyFunction("petcore.learners.builtin.sklearn_adapters", "fit_plug_in")
_WEIGHTS_KEYWORD = LazyFunction("petcore.learners.builtin.sklearn_adapters", "weights_keyword")

# The boosters that people compare with: a name, the packages that provide it, what makes it, and its cost.
_PEERS = {
    "LightGBM": (("lightgbm",), LazyFunction("petcore.learners.builtin.peers", "lightgbm"), 3.0),
    "XGBoost": (("xgboost", "xgboost-cpu"), LazyFunction("petcore.learners.builtin.peers", "xgboost"), 3.0),
    "CatBoost": (("catboost",), LazyFunction("petcore.learners.builtin.peers", "catboost"), 150.0),
}


def find_plug_ins(taken: Collection[str]) -> dict[str, LearnerSpec]:
    """The installed plug-ins by name. One whose name cannot be used is left out, with a warning."""
    found: dict[str, LearnerSpec] = {}
    for spec in (*_from_entry_points(), *_installed_peers()):
        if spec.name.casefold() not in map(str.casefold, (*taken, *found)):
            found[spec.name] = spec
        elif spec.name not in _PEERS:
            warnings.warn(f"The plug-in {spec.name} is left out: another learner has that name.", stacklevel=1)
    return found


def _from_entry_points() -> Iterator[LearnerSpec]:
    for entry in metadata.entry_points(group=GROUP):
        module, _, function = (part.strip() for part in entry.value.partition(":"))
        if re.search(r"[\[\],]", entry.name) or not (module and function and entry.dist):
            problem = "its name may hold no comma or bracket, and it must point to a module:function"
            warnings.warn(f"The plug-in {entry.name} is left out: {problem}.", stacklevel=1)
            continue
        description = f"From the package {entry.dist.name} {entry.dist.version}."
        yield _spec(entry.name, description, LazyFunction(module, function), entry.dist.version, cost=5.0)


def _installed_peers() -> Iterator[LearnerSpec]:
    for name, (packages, make, cost) in _PEERS.items():
        for found in (found for package in packages for found in metadata.distributions(name=package)):
            yield _spec(
                name, f"{name} {found.version} at its defaults, with native categories.", make, found.version, cost
            )


def _spec(name: str, description: str, make: LazyFunction, version: str, cost: float) -> LearnerSpec:
    return LearnerSpec(
        name=name,
        family="Plug-in",
        description=description,
        fit=_FIT,
        fixed={"make": make},
        abilities=Ability.NONE,
        cost=cost,
        revision=version,
        source="plug-in",
    )


def is_classifier(estimator: object) -> bool:
    return not isinstance(estimator, type) and hasattr(estimator, "get_params") and hasattr(estimator, "predict_proba")


def make_classifier(make: LazyFunction) -> Any:
    """A plug-in's unfitted classifier. Whatever goes wrong in its code becomes a PetError."""
    try:
        classifier = make()
    except (Exception, SystemExit) as error:
        raise PetError(f"{make.module} failed to load ({type(error).__name__}: {error})") from error
    if not is_classifier(classifier):
        raise PetError(f"{make.module}:{make.name} gave no scikit-learn classifier with predict_proba")
    return classifier


def why_broken(spec: LearnerSpec, *, weighted: bool = False) -> str:
    """A sentence on why another package's classifier cannot be run; empty if it can, and for a built-in learner."""
    if spec.source == "built-in":
        return ""
    try:
        classifier = make_classifier(spec.fixed["make"]) if spec.source == "plug-in" else spec.fixed["estimator"]
    except PetError as error:
        return f"The plug-in {spec.name} cannot be run: {error}."
    if weighted and not _WEIGHTS_KEYWORD(classifier):
        return f"{spec.name} cannot be run: these rows are weighted, and its fit takes no sample_weight."
    return ""
