"""A fitted learner, as scripts use it."""

import os
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from petcore.data.classes import refuse_classes, schema_for
from petcore.data.dataset import Dataset
from petcore.data.schema import Schema
from petcore.data.weights import is_weighted
from petcore.errors import PetError
from petcore.learners.meta.each_class import EachClass
from petcore.learners.meta.recalibration import Recalibrated
from petcore.learners.meta.unseen import AveragingUnseen
from petcore.learners.training import Predictor
from petcore.models.absent import averaging_over
from petcore.models.batches import predict_outcome
from petcore.models.card import Card
from petcore.models.explain import Explainer
from petcore.models.importance import measure_importance
from petcore.models.profile import Profile, TrainingRows
from petcore.models.updated import Updated

if TYPE_CHECKING:
    import pandas as pd

    from petcore.models.new_rows import Matches, NewRows

Names = str | Iterable[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A fitted learner. Get one from `fit` or `load_model`.

    New rows are a data set, or a DataFrame with the training columns. Unless they are a part of the training table
    itself, they are read as that was. A column that does not fit is refused, and a warning names one that has shifted.
    """

    name: str  # the learner's
    schema: Schema
    predictor: Predictor
    card: Card
    trained_on: Profile | TrainingRows
    fell_back: bool = False  # it was to be recalibrated, but the rows were too few
    threshold: float | None = None  # a row with at least this probability is decided to be positive

    def __post_init__(self) -> None:
        if self.threshold is not None:
            refuse_classes(self.schema, "A threshold for deciding")

    def __repr__(self) -> str:
        what = f"each of {len(self.classes)} classes" if self.schema.classes else f"'{self.schema.positive}'"
        return f"<Model {self.name}: the probability of {what}>"

    @property
    def classes(self) -> tuple[str, ...]:
        """With several classes, those of `predict`'s columns. Otherwise the negative class and the positive."""
        return self.schema.classes or (self.schema.negative, self.schema.positive)

    def for_class(self, positive: str) -> "Model":
        """The same model of several classes, with its `predictor` and its explanations turned to this one."""
        schema = schema_for(self.schema, positive)
        assert isinstance(self.predictor, EachClass)
        predictor = replace(self.predictor, positive=self.classes.index(positive))
        card = replace(self.card, n_positive=self.card.class_sizes[predictor.positive], weighted_rate=None)
        return replace(self, schema=schema, predictor=predictor, card=card, trained_on=self.profile)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"trained_on": self.profile}  # a pickle holds no copy of the table either

    @cached_property
    def profile(self) -> Profile:
        return self.trained_on if isinstance(self.trained_on, Profile) else self.trained_on.profile(self.predictor)

    @cached_property
    def _summary(self) -> Profile:
        return self.trained_on if isinstance(self.trained_on, Profile) else self.trained_on.summary()

    @property
    def core(self) -> Predictor:
        """The predictor without what is wrapped round it: a recalibration, an update, or a way with new categories."""
        predictor = self.predictor
        if isinstance(predictor, EachClass):
            predictor = predictor.parts[predictor.positive]
        while isinstance(predictor, Recalibrated | Updated | AveragingUnseen):
            predictor = predictor.plain
        return predictor

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.predictor, self.profile, self.card.base_rate)

    def without(self, features: Collection[str]) -> "Model":
        """The model for a table that lacks these features. It averages over the values that they had in training."""
        if not features:
            return self
        return replace(self, predictor=averaging_over(features, self.predictor, self.schema, self._summary))

    def predict(self, data: "Dataset | pd.DataFrame", *, match: "Matches" = (), without: Names = ()) -> np.ndarray:
        """For each row, the probability (float64) of the class that was positive in training.

        With several classes there is a column for each of `classes`, and a row sums to 1.

        match: how to get a feature from these rows' columns, as "glucose = glu_mmol * 18".
        without: features that these rows lack.
        """
        rows = self._read(data, match, without)
        return predict_outcome(self.without(rows.origin.without).predictor, rows.values)

    def explain(
        self, data: "Dataset | pd.DataFrame", *, match: "Matches" = (), without: Names = (), positive: str | None = None
    ) -> "pd.DataFrame":
        """`base`, then each feature's Shapley contribution. A row sums to its probability.

        positive: with several classes, the one whose probability is explained.
        """
        import pandas as pd

        if self.schema.classes and positive is None:
            raise PetError(f"Name the class to explain, as in positive={self.classes[0]!r}.")
        rows, model = self._read(data, match, without), self if positive is None else self.for_class(positive)
        explainer = model.without(rows.origin.without).explainer
        return pd.DataFrame(
            np.insert(explainer.contributions(rows.values), 0, explainer.base, axis=1),
            index=None if isinstance(data, Dataset) else data.index,
            columns=["base", *(feature.name for feature in self.schema.features)],
        )

    def importance(self, data: Dataset) -> "pd.DataFrame":
        """feature, importance, low, high: the rise in MSE when a feature is shuffled, with its 95% interval.

        `data` must be rows that the model was not trained on.
        """
        require_dataset(data)
        if self.schema.classes or data.schema.classes:
            data = self._with_own_classes(data)
        positive, negative = self.schema.positive, self.schema.negative
        if positive not in (data.positive, data.negative):
            raise PetError(
                f"{self.name} tells '{positive}' from '{negative}' in {self.schema.target}, but {data.name} has "
                f"'{data.positive}' and '{data.negative}' in {data.target}. Load it with the same target."
            )
        labels = data.labels if data.positive == positive else 1 - data.labels
        if (is_weighted(data) and data.positive != positive) or _horizon(data.schema) != _horizon(self.schema):
            raise PetError(f"{self.name} gives the risk of {self.schema.event}. Load {data.name} with that outcome.")
        rows = replace(data, schema=self.schema, values=self._read(data).values, labels=labels)
        if self.profile.recognises(rows.values):
            raise PetError(
                f"{data.name} holds training rows of this model, on which even noise looks important. "
                "Give other rows, or run a study, which measures importance on rows that it holds out."
            )
        return measure_importance(self.without(data.origin.without).predictor, rows).frame(self.schema)

    def _with_own_classes(self, data: Dataset) -> Dataset:
        """Another table may lack some classes, or have them in another order."""
        from petcore.importing.judged_rows import with_outcomes

        if not self.schema.classes:
            refuse_classes(data.schema, "This model")
        return with_outcomes(self.read(data))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a `.petmodel` file, which `load_model` opens. It holds summaries of the rows, not the rows."""
        from petcore.models.model_file import PARTS, write_parts  # which loads every learner

        write_parts({key: getattr(self, key) for key in ("schema", *PARTS)}, Path(path), overwrite=overwrite)

    def read(self, source: object, match: "Matches" = (), without: Names = (), **layout: Any) -> "NewRows":
        """A file, a DataFrame or a data set, as this model's features. See `NewRows`."""
        from petcore.models.new_rows import NewRows  # which loads the readers

        return NewRows(source, self.schema, self._summary, match, without, **layout)

    def _read(self, data: "Dataset | pd.DataFrame", match: "Matches" = (), without: Names = ()) -> Dataset:
        if not (isinstance(data, Dataset) or hasattr(data, "columns")):
            raise PetError(
                f"A data set from petcore.load_dataset or a DataFrame is needed, not a {type(data).__name__}."
            )
        if isinstance(data, Dataset) and not (match or without) and _is_one_table(data.schema, self.schema):
            return data
        rows = self.read(data, match, without)
        for note in rows.notes:
            warnings.warn(note, stacklevel=3)
        return rows.data


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a file that `Model.save` wrote. It is plain data: nothing in it is ever executed."""
    from petcore.models.model_file import read_parts

    parts = read_parts(path)
    return Model(trained_on=parts.pop("profile"), **parts)


def _horizon(schema: Schema) -> float | None:
    return schema.outcome.by_horizon.horizon if schema.outcome.by_horizon else None


def _is_one_table(first: Schema, second: Schema) -> bool:
    pairs = zip(first.features, second.features, strict=True)
    return first.features == second.features and all(one.magnitudes == other.magnitudes for one, other in pairs)


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise PetError(f"A data set from petcore.load_dataset is needed, not a {type(data).__name__}.")
