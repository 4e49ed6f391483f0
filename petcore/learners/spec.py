"""All that PET Lab knows of a learner before it imports it."""

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, Literal

from petcore.lazy import LazyFunction
from petcore.learners.settings import Value

USUAL_CURVE_EXPONENT = 0.25


class Ability(Flag):
    """What a view may ask of a learner."""

    NONE = 0
    SINGLE_TREE = auto()  # it is one tree, which can be drawn
    ALL_LEAVES = auto()  # it gives weight to leaves that a row does not reach
    READABLE = auto()  # it is a simple model, which a person can work out by hand
    REFIT = auto()  # a study's fit can be made again without importing another package's code


@dataclass(frozen=True, kw_only=True)
class LearnerSpec:
    name: str
    family: str  # its heading in the window
    description: str  # one line
    fit: LazyFunction  # from a `Training` to a `Predictor`
    defaults: dict[str, Value] = field(default_factory=dict)  # its settings, which are keywords of `fit`
    fixed: dict[str, Any] = field(default_factory=dict)  # the other keywords of `fit`
    abilities: Ability = Ability.REFIT
    shares: str = ""  # learners that name the same thing here run as one task, and so can share their work
    # For estimates of time: m million training cells take about cost × m + root_cost × √m seconds.
    cost: float = 1.0
    root_cost: float = 0.0  # learners that stop early, or learn from a sample, slow down less than their data grows
    curve_exponent: float = USUAL_CURVE_EXPONENT  # its excess loss tends to fall as rows to the minus this
    revision: str = "1"  # change it whenever the output changes, so that a study never mixes the two
    source: Literal["built-in", "plug-in", "python"] = "built-in"

    @property
    def grows_c45_trees(self) -> bool:
        return self.shares in ("tree", "bag")
