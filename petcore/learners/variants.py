"""A learner with its settings, as users name it: `RDTF[trees=100;depth=8]`."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from petcore.errors import PetError, unknown
from petcore.learners.registry import LEARNERS, Learner
from petcore.learners.settings import SETTINGS, Value


@dataclass(frozen=True)
class Variant:
    name: str
    learner: Learner
    given: dict[str, Value]  # the settings in the name
    definition: str  # the learner and its sorted settings; for a user's classifier, a hash of its parameters

    @property
    def settings(self) -> dict[str, Value]:
        return {**self.learner.defaults, "recalibrate": "none", **self.given}


def parse_variant(text: str) -> Variant:
    if not isinstance(text, str):
        raise PetError(f"A learner is given by its name, such as 'C4.4', not as a {type(text).__name__}.")
    if re.search(r"=\s*\d+,\d", text):
        raise PetError(f"Write decimals with a point, and no commas within a number: '{text}' has one.")
    match = re.fullmatch(r"\s*([^\[\]]*?)\s*(?:\[([^\[\]]*)\])?\s*", text)
    if not match:
        raise PetError(f"'{text}' is not a learner. Write its settings as in RDTF[trees=100;depth=8].")
    learner = next((row for name, row in LEARNERS.items() if name.casefold() == match[1].casefold()), None)
    if learner is None:
        raise unknown("learner", match[1], LEARNERS)
    allowed, given = [*learner.defaults, "recalibrate"], {}
    for item in filter(str.strip, re.split("[;,]", match[2] or "")):
        key, _, value = (part.strip() for part in item.partition("="))
        if key not in allowed:
            raise PetError(f"{learner.name} has no setting '{key}'. Its settings are {', '.join(allowed)}.")
        if key in given:
            raise PetError(f"{text.strip()} gives the setting {key} twice.")
        given[key] = SETTINGS[key].parse(key, value)
    name = f"{learner.name}[{match[2].strip()}]" if given else learner.name
    return Variant(name, learner, given, variant_name(learner.name, given))


def find_variant(text: str) -> Variant | None:
    """As `parse_variant`, but None for what this installation does not know."""
    try:
        return parse_variant(text)
    except PetError:
        return None


def variant_name(learner: str, given: dict[str, Value]) -> str:
    return f"{learner}[{';'.join(f'{key}={value}' for key, value in sorted(given.items()))}]" if given else learner


def split_names(text: str) -> list[str]:
    """The learners of a comma-separated list.

    >>> split_names("C4.4, RDTF[trees=9,depth=2],")
    ['C4.4', 'RDTF[trees=9,depth=2]']
    """
    return [name.strip() for name in re.split(r",(?![^\[]*\])", text) if name.strip()]


def outside_variant(name: str, estimator: Any) -> Variant:
    """A user's scikit-learn classifier. A study keeps only a hash of its parameters."""
    if not isinstance(name, str) or not name.strip():
        raise PetError("A classifier needs a name: give it as ('name', classifier).")
    if name.partition("[")[0].strip().casefold() in map(str.casefold, LEARNERS):
        raise PetError(f"'{name}' is the name of a built-in learner. Give your classifier another.")
    if isinstance(estimator, type) or not (hasattr(estimator, "get_params") and hasattr(estimator, "predict_proba")):
        raise PetError(f"'{name}' must be a scikit-learn classifier object that has predict_proba.")
    described = re.sub(" at 0x[0-9a-fA-F]+", "", f"{type(estimator).__name__} {sorted(estimator.get_params().items())}")
    learner = Learner(name, "", "", "sklearn_adapters:fit_outside", {}, {"estimator": estimator}, cost=5.0)
    return Variant(name, learner, {}, f"outside {hashlib.sha256(described.encode()).hexdigest()[:16]}")
