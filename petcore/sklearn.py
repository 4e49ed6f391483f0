"""PET Lab's learners as a scikit-learn classifier."""

import numbers
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from petcore.data.dataset import Dataset, loses_digits
from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.errors import PetError
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant, variant_name
from petcore.models.model import fit

__all__ = ["PETClassifier"]


class PETClassifier(ClassifierMixin, BaseEstimator):
    """Any of PET Lab's learners, for an outcome with two classes.

    learner: a name such as "PETForest", "ShrunkTree", "CalibratedCFT" or "C4.4".
    trees, ..., recalibrate: the learner's settings. None keeps its default; one that it lacks is an error.
    random_state: an integer is the `seed` of `petcore.fit`, and gives the same probabilities.

    An array holds numbers. In a DataFrame the dtypes decide: categorical, text and boolean columns are nominal, and
    numbers, dates and durations are numeric. Any cell may be missing, and a new category acts as an average one.

    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain"]})
    >>> model = PETClassifier("C4.4").fit(X, ["out", "out", "in", "in"])
    >>> model.predict_proba(pd.DataFrame({"sky": ["sun", None]})).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """

    def __init__(
        self,
        learner: str = "PETForest",
        *,
        trees: int | None = None,
        depth: int | None = None,
        min_cases: int | None = None,
        confidence: float | None = None,
        confusion: float | None = None,
        shrinkage: float | None = None,
        leak: float | None = None,
        blend: str | None = None,
        recalibrate: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.learner = learner
        self.trees = trees
        self.depth = depth
        self.min_cases = min_cases
        self.confidence = confidence
        self.confusion = confusion
        self.shrinkage = shrinkage
        self.leak = leak
        self.blend = blend
        self.recalibrate = recalibrate
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        named = parse_variant(self.learner)
        settings = {name: getattr(self, name) for name in SETTINGS if getattr(self, name) is not None}
        frame = self._frame(X, reset=True)
        classes, labels = _outcome(y)
        check_consistent_length(frame, labels)
        self._kinds = [_kind(column) for _, column in frame.items()]
        self._offsets = [_offset(_numbers(frame.iloc[:, place], kind)) for place, kind in enumerate(self._kinds)]
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        learner = variant_name(named.spec.name, named.given | settings)
        self._model = fit(learner, self._dataset(frame, labels), seed=int(seed))
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(n_rows, 2), in the order of `classes_`."""
        check_is_fitted(self, "classes_")
        frame = self._frame(X, reset=False)
        second = self._model.predict(self._dataset(frame, np.zeros(len(frame))))
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class; the first on a tie."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan"))
        return validate_data(self, X, reset=reset, skip_check_array=True).infer_objects()

    def _dataset(self, frame: pd.DataFrame, labels: np.ndarray) -> Dataset:
        features = tuple(
            Feature(str(place), "numeric")
            if isinstance(kind, str)
            else Feature(str(place), "nominal", tuple(map(str, kind)))
            for place, kind in enumerate(self._kinds)
        )
        values = np.empty(frame.shape, order="F")
        for place, (name, column) in enumerate(frame.items()):
            try:
                values[:, place] = _numbers(column, self._kinds[place]) - self._offsets[place]
            except (TypeError, ValueError) as error:
                raise PetError(f"The column '{name}' must hold {self._kinds[place]}, as it did in training.") from error
        return Dataset("X", Schema(features, "y", "1", "0"), values, labels, np.arange(1, len(frame) + 1))


def _outcome(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The two classes, and each row's place among them. The messages are worded as scikit-learn's checks require."""
    y = column_or_1d(y, warn=True)
    if pd.isna(y).any():
        raise PetError("Input y contains NaN. Leave out the rows whose outcome is missing.")
    check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) != 2:
        found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
        raise PetError(f"Only binary classification is supported, but y has {found}.")
    return classes, labels


def _kind(column: pd.Series) -> str | pd.Index:
    """What a numeric column holds, or a nominal one's categories."""
    held = pd.api.types.infer_dtype(column)
    if held in ("floating", "integer", "mixed-integer-float", "decimal"):
        return "numbers"
    if held in ("datetime64", "datetime", "date"):
        return "dates"
    if held in ("timedelta64", "timedelta"):
        return "durations"
    return pd.Categorical(column).categories


def _numbers(column: pd.Series, kind: Any) -> np.ndarray:
    if isinstance(kind, pd.Index):
        codes = kind.astype(object).get_indexer(column.astype(object))
        return np.where(column.isna(), np.nan, np.where(codes < 0, UNSEEN, codes))
    if column.isna().all():  # whatever its dtype
        return np.full(len(column), np.nan)
    found = _kind(column)
    if isinstance(found, str) and found != kind:
        raise TypeError(f"It holds {found}.")
    if kind == "dates":
        column = pd.to_datetime(column, utc=True, format="ISO8601") - pd.Timestamp(0, unit="s", tz="UTC")
    if kind != "numbers":
        column = pd.to_timedelta(column) / pd.Timedelta(days=1)
    return column.to_numpy(float, na_value=np.nan)


def _offset(values: np.ndarray) -> float:
    """The part that numbers such as Unix seconds share, where it would crowd out the digits that differ."""
    return float(np.nanmedian(values)) if loses_digits(values) else 0.0
