"""The table of learners. A new one is a function from `Training` to `Predictor`, and a row here."""

from dataclasses import dataclass, field
from typing import Any

from petcore.learners.settings import Value


@dataclass(frozen=True)
class Learner:
    name: str
    family: str
    description: str
    fit: str  # "module:function" in this package, imported on first use so that listing learners is quick
    defaults: dict[str, Value]  # its settings, which are keywords of the function
    fixed: dict[str, Any] = field(default_factory=dict)  # the function's other keywords
    grows: str = ""  # learners that name the same thing here share their trees, and run as one task
    cost: float = 1.0  # rough seconds for a million training cells, for estimates of time
    revision: int = 2  # raise this whenever the output changes, so that a study never mixes the two

    @property
    def single_tree(self) -> bool:
        return self.grows == "tree"


_TREE: dict[str, Value] = {"min_cases": 2, "depth": None, "min_gap": 0.0}
_PRUNED = _TREE | {"confidence": 0.25}
_BAGGED: dict[str, Value] = {"trees": 30, **_TREE}
_RANDOM: dict[str, Value] = {"trees": 30, "min_cases": 2, "depth": None}


def _c45(name: str, description: str, shape: str, laplace: bool = False) -> Learner:
    defaults, fixed = _PRUNED if shape == "pruned" else _TREE, {"shape": shape, "laplace": laplace}
    return Learner(name, "C4.5", description, "single_trees:fit_c45", defaults, fixed, "tree", 0.05)


def _cft(name: str, description: str, shape: str, laplace: bool) -> Learner:
    defaults = {"confusion": 0.3, **(_PRUNED if shape == "pruned" else _TREE)}
    fixed = {"shape": shape, "laplace": laplace}
    return Learner(name, "CFT", description, "single_trees:fit_cft", defaults, fixed, "tree", 0.1)


def _bagged(name: str, description: str, laplace: bool) -> Learner:
    return Learner(name, "Bagged", description, "ensembles:fit_bagged", _BAGGED, {"laplace": laplace}, "bag", 1.0)


def _random(name: str, description: str, half_depth: bool) -> Learner:
    fixed = {"half_depth": half_depth}
    return Learner(name, "Random", description, "ensembles:fit_random_trees", _RANDOM, fixed, cost=0.4)


_PAPER = (
    _c45("C4.5P", "The classic pruned tree, with leaf frequencies.", "pruned"),
    _c45("C4.5UP", "The tree collapsed but not pruned, with leaf frequencies.", "collapsed"),
    _c45("FullC4.5", "The fully grown tree, with leaf frequencies.", "full"),
    _c45("C4.4", "The fully grown tree, with Laplace-smoothed leaves.", "full", laplace=True),
    _cft("CFT.FE.P", "Every leaf of the pruned tree has a say; frequencies.", "pruned", False),
    _cft("CFT.LC.P", "Every leaf of the pruned tree has a say; Laplace.", "pruned", True),
    _cft("CFT.FE.UP", "Every leaf of the unpruned tree has a say; frequencies.", "collapsed", False),
    _cft("CFT.LC.UP", "Every leaf of the unpruned tree has a say; Laplace.", "collapsed", True),
    _bagged("baggedFullC4.5", "30 full trees on bootstrap samples; frequencies.", False),
    _bagged("baggedC4.4", "30 full trees on bootstrap samples; Laplace.", True),
    _random("RDTH", "30 trees with random tests, of half depth.", True),
    _random("RDTF", "30 trees with random tests, of full depth.", False),
)
_LATER = (
    Learner(
        "ShrunkTree",
        "Repaired",
        "One full tree, with each leaf pulled towards its ancestors.",
        "pet_forest:fit_shrunk_tree",
        {"shrinkage": 30.0, **_TREE},
        grows="tree",
        cost=0.05,
    ),
    Learner(
        "CalibratedCFT",
        "Repaired",
        "A CFT whose confusion fades as data grows.",
        "pet_forest:fit_calibrated_cft",
        {"leak": 10.0, **_TREE},
        grows="tree",
        cost=0.1,
    ),
    Learner(
        "PETForest",
        "Repaired",
        "100 varied trees, recalibrated out of bag with a linear model's help.",
        "pet_forest:fit_pet_forest",
        {"trees": 100, "min_cases": 1, "depth": None, "blend": "linear"},
        cost=3.0,
    ),
    Learner(
        "RandomForest",
        "scikit-learn",
        "Breiman's forest of 100 trees.",
        "sklearn_adapters:fit_random_forest",
        {"trees": 100},
        cost=10.0,
    ),
    Learner(
        "GradientBoosting",
        "scikit-learn",
        "100 boosted trees, grown on histograms.",
        "sklearn_adapters:fit_gradient_boosting",
        {"trees": 100},
        cost=4.0,
    ),
    Learner(
        "LogisticRegression",
        "scikit-learn",
        "A linear model on scaled and one-hot columns.",
        "sklearn_adapters:fit_logistic_regression",
        {},
        cost=1.0,
    ),
)
LEARNERS = {learner.name: learner for learner in _PAPER + _LATER}
PAPER_LEARNERS = tuple(learner.name for learner in _PAPER)
