"""PET Lab's learners as a scikit-learn classifier."""

import numbers
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from petcore.data.classes import with_classes
from petcore.data.dataset import Dataset, SideColumn, loses_digits
from petcore.data.schema import Feature, Schema, Spellings
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.notices import findings_in, gathered
from petcore.importing.readers.frames import read_frame
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import parse_variant, variant_name
from petcore.models.fitting import fit

__all__ = ["PETClassifier"]

_MOST_REPEATED = 1_000_000  # rows; whole weights that add up to more are a survey's
_KINDS = {  # by pandas' word for what a column holds
    **dict.fromkeys(("floating", "integer", "mixed-integer-float", "decimal"), "numbers"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "dates"),
    **dict.fromkeys(("timedelta64", "timedelta"), "durations"),
}
_CONVERTERS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "numbers": lambda column: column.astype("Float64").astype(float),
    "dates": partial(pd.to_datetime, utc=True),
    "durations": pd.to_timedelta,
    "categories": lambda column: column.astype("category"),
}


class PETClassifier(ClassifierMixin, BaseEstimator):
    """Any of PET Lab's learners, for an outcome with any number of classes.

    learner: a name such as "PETBlend", "PETForest", "ShrunkTree", "CalibratedCFT" or "C4.4".
    trees, ..., recalibrate: the learner's settings. None keeps its default; one that it lacks is an error.
    random_state: an integer is the `seed` of `petcore.fit`, and gives the same probabilities.

    With more than two classes, one model is fitted for each against the rest, and their probabilities are normalised.
    An array holds numbers. In a DataFrame the dtypes decide: categorical, text and boolean columns are nominal, and
    numbers, dates and durations are numeric. Any cell may be missing, and a new category acts as an average one.

    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain"]})
    >>> model = PETClassifier("C4.4").fit(X, ["out", "out", "in", "in"])
    >>> model.predict_proba(pd.DataFrame({"sky": ["sun", None]})).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """

    def __init__(
        self,
        learner: str = "PETBlend",
        *,
        trees: int | None = None,
        depth: int | None = None,
        min_cases: int | None = None,
        confidence: float | None = None,
        confusion: float | None = None,
        shrinkage: float | None = None,
        leak: float | None = None,
        blend: str | None = None,
        leaves: int | None = None,
        knots: int | None = None,
        penalty: str | None = None,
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
        self.leaves = leaves
        self.knots = knots
        self.penalty = penalty
        self.recalibrate = recalibrate
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Weights that are whole numbers count cases. Any others are sampling weights, whose scale plays no part."""
        named = parse_variant(self.learner)
        settings = {name: getattr(self, name) for name in SETTINGS if getattr(self, name) is not None}
        frame = self._frame(X, reset=True)
        classes, labels = _outcome(y)
        check_consistent_length(frame, labels)
        self._kinds = [_kind(column) for _, column in frame.items()]
        self._offsets = {name: offset for name, column in frame.items() if (offset := _offset(column)) is not None}
        reader = ColumnReader(read_frame(self._typed(frame)))
        columns = reader.all(dict.fromkeys(reader.table.columns), Choices()).values()
        schema = Schema(tuple(map(reader.feature, columns)), "y", "1", "0", Spellings(exact_labels=True))
        values = np.column_stack([column.values for column in columns])
        data = Dataset("X", schema, values, labels == 1, np.arange(1, len(frame) + 1))
        if len(classes) > 2:
            data = with_classes(data, labels, [str(place) for place in range(len(classes))])
        if sample_weight is not None:
            data = _weighted(data, sample_weight)
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        learner = variant_name(named.spec.name, named.given | settings)
        self._model = fit(learner, data, seed=int(seed))
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(n_rows, n_classes), in the order of `classes_`."""
        check_is_fitted(self, "classes_")
        frame, model = self._typed(self._frame(X, reset=False)), self._model
        frame.columns = [feature.name for feature in model.schema.features]
        # An estimator has no way to be told that a difference is real, and cross-validation meets many.
        rows = model.read(frame, as_it_is=True)
        for note in findings_in(gathered(rows.notices)) if isinstance(X, pd.DataFrame) else ():
            warnings.warn(note, stacklevel=2)
        found = model.predict(rows.data)
        return found if found.ndim == 2 else np.column_stack([1 - found, found])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likelier class; the first on a tie."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            return pd.DataFrame(validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan"))
        return validate_data(self, X, reset=reset, skip_check_array=True).infer_objects()

    def _typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With one dtype for each kind of column, so that nothing about it is guessed."""
        columns = []
        for (name, column), kind in zip(frame.items(), self._kinds, strict=True):
            if kind != "categories" and column.notna().any() and _kind(column) != kind:
                raise PetError(f"The column '{name}' must hold {kind}, as it did in training.")
            column = _CONVERTERS[kind](column)
            columns.append(column - self._offsets[name] if name in self._offsets else column)
        return pd.concat(columns, axis=1)


def _outcome(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each row's place among them. The messages are worded as scikit-learn's checks require."""
    y = column_or_1d(y, warn=True)
    if pd.isna(y).any():
        raise PetError("Input y contains NaN. Leave out the rows whose outcome is missing.")
    check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise PetError("At least two classes are needed, but y has one class.")
    return classes, labels


def _weighted(data: Dataset, sample_weight: ArrayLike) -> Dataset:
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (len(data),) or weights.min() < 0:
        raise PetError(f"sample_weight must hold a weight of 0 or more for each of the {len(data):,} rows.")
    if not weights.any():
        raise PetError("Sample weights must contain at least one non-zero number.")
    if (weights % 1).any() or weights.sum() > _MOST_REPEATED:
        column = SideColumn(Feature("sample_weight", "numeric"), weights, "weight")
        return replace(data, extras=(*data.extras, column)).take(weights > 0)
    # A row's copies form a group, or a learner that holds rows out would be judged on rows that it had seen.
    rows = np.repeat(np.arange(len(data)), weights.astype(int))
    return replace(data.take(rows), groups=rows if weights.max() > 1 else None)


def _kind(column: pd.Series) -> str:
    return _KINDS.get(pd.api.types.infer_dtype(column), "categories")


def _offset(column: pd.Series) -> float | None:
    """The part that numbers such as Unix seconds share, where it would crowd out the digits that differ."""
    values = _CONVERTERS["numbers"](column).to_numpy() if _kind(column) == "numbers" else np.zeros(1)
    return float(np.nanmedian(values)) if loses_digits(values) else None
