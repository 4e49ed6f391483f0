"""Every learner by name. A new built-in one is a function from `Training` to `Predictor`, and a spec here."""

from dataclasses import replace
from functools import cache

from petcore.lazy import LazyFunction
from petcore.learners.plugins import find_plug_ins
from petcore.learners.settings import Value
from petcore.learners.spec import Ability, LearnerSpec

_TREE: dict[str, Value] = {"min_cases": 2, "depth": None}
_PRUNED = _TREE | {"confidence": 0.25}
_ONE_TREE = Ability.REFIT | Ability.SINGLE_TREE


def _c45(name: str, description: str, *, shape: str, laplace: bool) -> LearnerSpec:
    return LearnerSpec(
        name=name,
        family="C4.5",
        description=description,
        fit=LazyFunction("petcore.learners.builtin.single_trees", "fit_c45"),
        defaults=_PRUNED if shape == "pruned" else _TREE,
        fixed={"shape": shape, "laplace": laplace},
        abilities=_ONE_TREE | Ability.READABLE,
        shares="tree",
        cost=0.05,
        revision="2",
    )


def _cft(name: str, description: str, *, shape: str, laplace: bool) -> LearnerSpec:
    tree = _c45(name, description, shape=shape, laplace=laplace)
    return replace(
        tree,
        family="CFT",
        fit=LazyFunction("petcore.learners.builtin.single_trees", "fit_cft"),
        defaults={"confusion": 0.3, **tree.defaults},
        abilities=_ONE_TREE | Ability.ALL_LEAVES,
        cost=0.1,
    )


def _bagged(name: str, description: str, *, laplace: bool) -> LearnerSpec:
    return LearnerSpec(
        name=name,
        family="Bagged",
        description=description,
        fit=LazyFunction("petcore.learners.builtin.ensembles", "fit_bagged"),
        defaults={"trees": 30, **_TREE},
        fixed={"laplace": laplace},
        shares="bag",
        revision="2",
    )


def _random(name: str, description: str, *, half_depth: bool) -> LearnerSpec:
    return LearnerSpec(
        name=name,
        family="Random",
        description=description,
        fit=LazyFunction("petcore.learners.builtin.ensembles", "fit_random_trees"),
        defaults={"trees": 30, "min_cases": 2, "depth": None},
        fixed={"half_depth": half_depth},
        cost=0.4,
        revision="2",
    )


_PAPER = (
    _c45("C4.5P", "The classic pruned tree, with leaf frequencies.", shape="pruned", laplace=False),
    _c45("C4.5UP", "The tree collapsed but not pruned, with leaf frequencies.", shape="collapsed", laplace=False),
    _c45("FullC4.5", "The fully grown tree, with leaf frequencies.", shape="full", laplace=False),
    _c45("C4.4", "The fully grown tree, smoothed so that small leaves claim less.", shape="full", laplace=True),
    _cft("CFT.FE.P", "A pruned tree that averages all its leaves.", shape="pruned", laplace=False),
    _cft("CFT.LC.P", "A pruned tree that averages all its leaves, each smoothed.", shape="pruned", laplace=True),
    _cft("CFT.FE.UP", "An unpruned tree that averages all its leaves.", shape="collapsed", laplace=False),
    _cft("CFT.LC.UP", "An unpruned tree that averages all its leaves, each smoothed.", shape="collapsed", laplace=True),
    _bagged("baggedFullC4.5", "The mean of 30 full trees, each grown on a resample of the rows.", laplace=False),
    _bagged("baggedC4.4", "The mean of 30 smoothed trees, each grown on a resample of the rows.", laplace=True),
    _random("RDTH", "30 trees with random tests, of half depth.", half_depth=True),
    _random("RDTF", "30 trees with random tests, of full depth.", half_depth=False),
)
_LATER = (
    LearnerSpec(
        name="ShrunkTree",
        family="Repaired",
        description="One full tree, with each leaf pulled towards its ancestors.",
        fit=LazyFunction("petcore.learners.builtin.single_trees", "fit_shrunk_tree"),
        defaults={"shrinkage": 30.0, **_TREE, "leaves": None},
        abilities=_ONE_TREE | Ability.READABLE,
        shares="tree",
        cost=0.05,
        revision="2",
    ),
    LearnerSpec(
        name="CalibratedCFT",
        family="Repaired",
        description="A CFT whose confusion fades as data grows.",
        fit=LazyFunction("petcore.learners.builtin.single_trees", "fit_calibrated_cft"),
        defaults={"leak": 10.0, **_TREE},
        abilities=_ONE_TREE,
        shares="tree",
        cost=0.1,
        revision="2",
    ),
    LearnerSpec(
        name="PETForest",
        family="Repaired",
        description="100 varied trees, recalibrated out of bag with a linear model's help.",
        fit=LazyFunction("petcore.learners.builtin.pet_forest", "fit_pet_forest"),
        defaults={"trees": 100, "min_cases": 1, "depth": None, "blend": "linear"},
        shares="forest",
        cost=1.0,
        root_cost=0.3,
        revision="3",
    ),
    LearnerSpec(
        name="PETBoost",
        family="Repaired",
        description="Boosted trees that find their own number by cross-validation.",
        fit=LazyFunction("petcore.learners.builtin.booster", "fit_pet_boost"),
        defaults={"trees": 2000},
        shares="forest",
        cost=0.6,
        root_cost=0.5,
        revision="2",
    ),
    LearnerSpec(
        name="PETBlend",
        family="Repaired",
        description="A weighted blend of trees and smooth models. It is usually the best choice.",
        fit=LazyFunction("petcore.learners.builtin.pet_blend", "fit_pet_blend"),
        shares="forest",
        cost=1.1,
        root_cost=1.0,
        revision="2",
    ),
    LearnerSpec(
        name="RandomForest",
        family="scikit-learn",
        description="Breiman's forest of 100 trees.",
        fit=LazyFunction("petcore.learners.builtin.sklearn_adapters", "fit_random_forest"),
        defaults={"trees": 100},
        cost=10.0,
        revision="2",
    ),
    LearnerSpec(
        name="GradientBoosting",
        family="scikit-learn",
        description="100 boosted trees, grown on histograms.",
        fit=LazyFunction("petcore.learners.builtin.sklearn_adapters", "fit_gradient_boosting"),
        defaults={"trees": 100},
        cost=4.0,
        revision="2",
    ),
    LearnerSpec(
        name="LogisticRegression",
        family="Regression",
        description="A linear model of the log odds, with an odds ratio for each term.",
        fit=LazyFunction("petcore.learners.builtin.logistic_regression", "fit_logistic_regression"),
        defaults={"knots": None, "penalty": "auto"},
        abilities=Ability.REFIT | Ability.READABLE,
        cost=0.1,
        root_cost=0.08,
        curve_exponent=0.8,  # it tends to 1 with endless rows, as for any model with a fixed number of parameters
        revision="3",
    ),
)
BUILT_IN = {spec.name: spec for spec in _PAPER + _LATER}
PAPER_LEARNERS = tuple(spec.name for spec in _PAPER)


@cache
def plug_ins() -> dict[str, LearnerSpec]:
    return find_plug_ins(taken=BUILT_IN)


def all_learners() -> dict[str, LearnerSpec]:
    return BUILT_IN | plug_ins()


def find_learner(name: str) -> LearnerSpec | None:
    """In any letter case. The installed packages are searched only for a name that is not built in."""
    return _named(name, BUILT_IN) or _named(name, plug_ins())


def _named(name: str, specs: dict[str, LearnerSpec]) -> LearnerSpec | None:
    return next((spec for spec in specs.values() if spec.name.casefold() == name.casefold()), None)
