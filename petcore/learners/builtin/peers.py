"""LightGBM, XGBoost and CatBoost at their defaults, on one thread and with their own handling of categories."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone


class NativeCategories(ClassifierMixin, BaseEstimator):
    """Hands a booster a table whose columns and categories are numbered, since some refuse odd characters."""

    def __init__(self, booster: Any) -> None:
        self.booster = booster

    def fit(self, X: pd.DataFrame, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, self.varying_ = np.unique(y), (X.nunique(dropna=False) > 1).to_numpy()
        self.fitted_ = self._fit(self._table(X), y, sample_weight)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.fitted_.predict_proba(self._table(X))

    def _fit(self, table: pd.DataFrame, y: np.ndarray, weights: np.ndarray | None) -> Any:
        return clone(self.booster).fit(table, y, sample_weight=weights)

    def _table(self, X: pd.DataFrame) -> pd.DataFrame:
        columns = (column for _, column in X.loc[:, self.varying_].items())
        return pd.DataFrame({f"x{n}": self._nominal(c) if c.dtype == "category" else c for n, c in enumerate(columns)})

    def _nominal(self, column: pd.Series) -> pd.Series:
        return column.cat.rename_categories(range(len(column.cat.categories)))


class CatBoost(NativeCategories):
    """It wants to be told which columns are nominal, and takes a gap there only as a category of its own."""

    def __init__(self, booster: Any, random_state: int | None = None) -> None:
        self.booster, self.random_state = booster, random_state

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.fitted_.predict_proba(self._table(X), thread_count=1)

    def _fit(self, table: pd.DataFrame, y: np.ndarray, weights: np.ndarray | None) -> Any:
        booster = self.booster(random_seed=self.random_state, thread_count=1, verbose=0, allow_writing_files=False)
        return booster.fit(table, y, sample_weight=weights, cat_features=list(table.select_dtypes("integer")))

    def _nominal(self, column: pd.Series) -> pd.Series:
        return column.cat.codes


def lightgbm() -> NativeCategories:
    from lightgbm import LGBMClassifier

    return NativeCategories(LGBMClassifier(n_jobs=1, verbose=-1))


def xgboost() -> NativeCategories:
    from xgboost import XGBClassifier

    return NativeCategories(XGBClassifier(n_jobs=1, enable_categorical=True))


def catboost() -> NativeCategories:
    from catboost import CatBoostClassifier

    return CatBoost(CatBoostClassifier)
