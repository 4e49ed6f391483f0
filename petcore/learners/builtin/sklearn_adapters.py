"""scikit-learn classifiers as learners: our two yardsticks, plug-ins, and any that a user brings."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from petcore.data.schema import Feature
from petcore.errors import Cancelled
from petcore.lazy import LazyFunction
from petcore.learners.builtin.binary_trees import single_leaf
from petcore.learners.builtin.sklearn_copies import copy_booster, copy_forest
from petcore.learners.meta.unseen import averaging_unseen
from petcore.learners.plugins import make_classifier
from petcore.learners.training import Execution, Predictor, Training, derive_seed

_MOST_DUMMIES = 100  # for one column; its rarer values share one
_LARGEST = float(np.finfo(np.float32).max)

_pools = ThreadpoolController()
_blas_lock, _blas_limit = threading.Lock(), ExitStack()
_blas_users = 0


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums vary with the number of threads. OpenMP's limit is per thread; BLAS has one for the whole process."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_pools.select(user_api="blas").limit(limits=1))
        _blas_users += 1
    try:
        with _pools.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@dataclass(frozen=True)
class Classifier(Predictor):
    estimator: Any
    prepare: Callable[[np.ndarray], Any]  # from a data set's values to what the estimator takes

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        if not len(values):
            return np.zeros(len(values))
        with _one_thread():
            probabilities = self.estimator.predict_proba(self.prepare(values))
        return np.asarray(probabilities, np.float64)[:, -1].copy()


def _as_array(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values[:, columns].astype(np.float64)


def _as_frame(features: tuple[Feature, ...], constants: dict[int, float], values: np.ndarray) -> pd.DataFrame:
    """Every column, since the estimator may name any. One that did not vary in training keeps its value from there."""
    frame = {}
    for place, feature in enumerate(features):
        cells = np.full(len(values), constants[place]) if place in constants else values[:, place]
        frame[feature.name] = (
            pd.Categorical.from_codes(np.nan_to_num(cells, nan=-1).astype(int), feature.categories)
            if feature.kind == "nominal"
            else cells.astype(np.float64)
        )
    return pd.DataFrame(frame)


def _fit(
    training: Training, estimator: Any, as_frame: bool = False, copy: Callable[[Any, Training], Predictor] | None = None
) -> Predictor:
    """`copy` turns the fitted estimator into plain data, which can be saved."""
    if training.execution.cancel[0]:
        raise Cancelled
    if np.ptp(training.labels) == 0 or not len(training.columns):
        return single_leaf(training.base_rate)
    unseeded = [
        name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, derive_seed(training.seed, "scikit-learn") % 2**32))
    values = training.data.values[training.rows]
    prepare: Callable[[np.ndarray], Any] = partial(_as_array, training.columns)
    if as_frame:
        constant = np.setdiff1d(np.arange(values.shape[1]), training.columns).tolist()
        prepare = partial(_as_frame, training.data.features, {place: values[0, place] for place in constant})
    weights = {} if training.weights is None else {weights_keyword(estimator): training.weights}
    with _one_thread():
        estimator.fit(prepare(values), training.labels, **weights)
        plain = copy(estimator, training) if copy else Classifier(estimator, prepare)
    return averaging_unseen(plain, training)


def weights_keyword(estimator: Any) -> str:
    """The keyword by which its `fit` takes the rows' weights; empty if there is none."""
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return weights_keyword(estimator.estimator)
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (keyword := weights_keyword(last)) and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else ""


def _is_nominal(training: Training) -> np.ndarray:
    return training.data.n_categories[training.columns] > 0


def _columns(training: Training, numeric: Any, nominal: Any = None) -> ColumnTransformer:
    """Nominal columns come first; unless told otherwise they are one-hot, with missing as a value of its own."""
    nominal = nominal or OneHotEncoder(max_categories=_MOST_DUMMIES, sparse_output=False)
    is_nominal = _is_nominal(training)
    return ColumnTransformer([("nominal", nominal, is_nominal), ("numeric", numeric, ~is_nominal)])


def _imputer() -> SimpleImputer:
    return SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)


def _scales(training: Training) -> np.ndarray:
    """scikit-learn's trees part no values within 10⁻⁷ of each other. A power of two widens the gaps, and is exact."""
    numbers = np.sort(training.data.values[np.ix_(training.rows, training.columns[~_is_nominal(training)])], axis=0)
    gaps = np.diff(numbers.astype(np.float64), axis=0)
    least = np.where(gaps > 0, gaps, 1).min(axis=0, initial=1)
    room = 2.0**100 / np.fmax.reduce(np.abs(numbers), axis=0, initial=1).astype(np.float64)
    return 2 ** np.floor(np.log2(np.clip(room, 1, 1 / least)))


def _scaled(scales: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.clip(values * scales, -_LARGEST, _LARGEST)


def fit_random_forest(training: Training, trees: int) -> Predictor:
    scales = _scales(training)
    columns = _columns(training, FunctionTransformer(partial(_scaled, scales)))
    forest = make_pipeline(columns, RandomForestClassifier(trees))
    return _fit(training, forest, copy=partial(copy_forest, scales=scales))


def fit_gradient_boosting(training: Training, trees: int) -> Predictor:
    labels = training.labels
    booster = HistGradientBoostingClassifier(
        max_iter=trees,
        min_samples_leaf=min(20, max(2, len(labels) // 10)),  # the default, 20, allows no split in a small set
        early_stopping="auto" if 1 < labels.sum() < len(labels) - 1 else False,  # it splits each class in two
        categorical_features=np.sort(_is_nominal(training))[::-1],
    )
    columns = _columns(training, "passthrough", OrdinalEncoder(max_categories=250))
    return _fit(training, make_pipeline(columns, booster), copy=copy_booster)


def fit_outside(training: Training, estimator: Any) -> Predictor:
    """An estimator that deals with categories itself gets the table as it is; any other gets numbers."""
    parts = [part for part in (estimator, *estimator.get_params().values()) if isinstance(part, BaseEstimator)]
    encoders = (ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder, HistGradientBoostingClassifier)
    if any(isinstance(part, encoders) or type(part).__module__.startswith("petcore.") for part in parts):
        return _fit(training, clone(estimator), as_frame=True)
    numeric = "passthrough" if _takes_gaps(estimator) else _imputer()
    return _fit(training, make_pipeline(_columns(training, numeric), clone(estimator)))


def fit_plug_in(training: Training, make: LazyFunction) -> Predictor:
    return fit_outside(training, make_classifier(make))


def _takes_gaps(estimator: Any) -> bool:
    """A pipeline's own tags do not say, nor do those of a search over one."""
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return _takes_gaps(estimator.estimator)
    if not isinstance(estimator, Pipeline):
        return isinstance(estimator, BaseEstimator) and get_tags(estimator).input_tags.allow_nan
    for _, step in estimator.steps:
        if isinstance(step, SimpleImputer | KNNImputer):
            return True
        if step not in (None, "passthrough") and not _takes_gaps(step):
            return False
    return True
