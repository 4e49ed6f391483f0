"""A learner with its settings, as users name it: `RDTF[trees=100;depth=8]`."""

import hashlib
import math
import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from petcore.errors import PetError, unknown
from petcore.lazy import LazyFunction
from petcore.learners.plugins import is_classifier
from petcore.learners.registry import BUILT_IN, all_learners, find_learner
from petcore.learners.settings import STORED_SETTINGS, Value
from petcore.learners.spec import Ability, LearnerSpec

_FIT_OUTSIDE = LazyFunction("petcore.learners.builtin.sklearn_adapters", "fit_outside")
_MOST_IN_A_SWEEP = 1000


@dataclass(frozen=True)
class Variant:
    name: str
    spec: LearnerSpec
    given: dict[str, Value]  # the settings in the name
    definition: str  # the learner and its sorted settings; for a user's classifier, a hash of its parameters

    @property
    def settings(self) -> dict[str, Value]:
        return {**self.spec.defaults, "recalibrate": "none", **self.given}


def parse_variant(text: str, *, stored: bool = False) -> Variant:
    """A name that is `stored` in a study or a model may have a setting that is no longer offered."""
    if not isinstance(text, str):
        raise PetError(f"A learner is given by its name, such as 'C4.4', not as a {type(text).__name__}.")
    if text in BUILT_IN:
        return Variant(text, BUILT_IN[text], {}, text)
    if re.search(r"=\s*\d+,\d", text):
        raise PetError(f"Write decimals with a point, and no commas within a number: '{text}' has one.")
    match = re.fullmatch(r"\s*([^\[\]]*?)\s*(?:\[([^\[\]]*)\])?\s*", text)
    if not match:
        raise PetError(f"'{text}' is not a learner. Write its settings as in RDTF[trees=100;depth=8].")
    learner = find_learner(match[1])
    if learner is None:
        raise unknown("learner", match[1], all_learners())
    allowed, given = [*learner.defaults, "recalibrate"], {}
    for item in filter(str.strip, re.split("[;,]", match[2] or "")):
        key, _, value = (part.strip() for part in item.partition("="))
        if key not in allowed and not (stored and key == "min_gap" and learner.grows_c45_trees):
            raise PetError(f"{learner.name} has no setting '{key}'. Its settings are {', '.join(allowed)}.")
        if key in given:
            raise PetError(f"{text.strip()} gives the setting {key} twice.")
        if "|" in value:
            raise PetError(f"{text.strip()} is a sweep, which only a study can run. Choose one value of {key}.")
        given[key] = STORED_SETTINGS[key].parse(key, value)
    name = f"{learner.name}[{match[2].strip()}]" if given else learner.name
    return Variant(name, learner, given, variant_name(learner.name, given))


def parse_sweep(text: str) -> list[Variant]:
    """A variant for each value of a setting that lists several, and for each combination of such settings.

    >>> [variant.name for variant in parse_sweep("RDTF[trees=1|5;depth=3]")]
    ['RDTF[trees=1;depth=3]', 'RDTF[trees=5;depth=3]']
    """
    parts = re.split(r"(?<==)([^;,=\[\]]*\|[^;,=\[\]]*)", text)  # every second part lists values
    options = [
        [value.strip() for value in part.split("|")] if place % 2 else [part] for place, part in enumerate(parts)
    ]
    if math.prod(map(len, options)) > _MOST_IN_A_SWEEP:
        raise PetError(f"{text.strip()} has too many combinations. A sweep may have {_MOST_IN_A_SWEEP:,}.")
    return [parse_variant("".join(combination)) for combination in product(*options)]


def find_variant(text: str) -> Variant | None:
    """As `parse_variant` for a stored name, but None for what this installation does not know."""
    try:
        return parse_variant(text, stored=True)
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
    if (namesake := find_variant(name)) and namesake.spec.source == "built-in":
        raise PetError(f"'{name}' is the name of a built-in learner. Give your classifier another.")
    if not is_classifier(estimator):
        raise PetError(f"'{name}' must be a scikit-learn classifier object that has predict_proba.")
    described = re.sub(" at 0x[0-9a-fA-F]+", "", f"{type(estimator).__name__} {sorted(estimator.get_params().items())}")
    learner = LearnerSpec(
        name=name,
        family="Your own",
        description="A classifier given in Python.",
        fit=_FIT_OUTSIDE,
        fixed={"estimator": estimator},
        abilities=Ability.NONE,
        cost=5.0,
        revision="2",
        source="python",
    )
    return Variant(name, learner, {}, f"outside {hashlib.sha256(described.encode()).hexdigest()[:16]}")
