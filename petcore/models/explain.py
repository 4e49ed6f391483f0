"""Why a row got its probability: Shapley contributions, in one way for every learner.

A feature's contribution is the change in probability when it goes from a reference row's value to the row's own,
averaged over the reference rows and over the orders in which the features may change. With few features every order
counts. With more, each reference row gets some random orders and their reverses, which is still exact where features
act alone or in pairs. Either way the contributions sum to the row's probability less the base.
"""

from math import comb

import numpy as np

from petcore.errors import PetError
from petcore.learners.training import Predictor, derive_seed
from petcore.models.batches import Progress, batches, predict_values, silent
from petcore.models.profile import Profile
from petcore.trees.randomness import permutation

MOST_EXACT = 6  # features
_MOST_FEATURES = 5000  # a row costs their square
_STEPS_EACH = 40  # predictions for a reference row, if more than one pair of orders fits into them


class Explainer:
    """A row's contributions do not depend on which other rows are explained with it."""

    def __init__(self, predictor: Predictor, profile: Profile, base_rate: float) -> None:
        self._predictor, self.columns = predictor, np.flatnonzero(profile.varies())
        if len(self.columns) > _MOST_FEATURES:
            raise PetError(f"Rows can be explained with up to {_MOST_FEATURES:,} features, not {len(self.columns):,}.")
        probabilities = predict_values(predictor, profile.reference)
        n_sets = 2 ** max(0, MOST_EXACT - len(self.columns))  # each feature fewer halves the cost of a set
        typical = np.argsort(np.abs(probabilities.mean(axis=1) - base_rate), kind="stable")[:n_sets]
        self.reference, self._starts = np.concatenate(profile.reference[typical]), probabilities[typical].ravel()
        self.base = float(self._starts.mean())

    def contributions(self, values: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """(n_rows, n_features)."""
        found, n = np.zeros(values.shape), len(self.columns)
        if n <= MOST_EXACT:
            for batch in batches(len(values), len(self.reference) * 2**n * values.shape[1], progress):
                found[batch, self.columns] = self._over_all_orders(values[batch])
            return found
        turns = self.draw_turns()
        for batch in batches(len(values), turns.size * values.shape[1], progress):
            found[batch, self.columns] = self._over_orders(values[batch], turns)
        return found

    def _mixed(self, rows: np.ndarray, reference: np.ndarray, changed: np.ndarray) -> np.ndarray:
        """(n_rows, n_reference, n_steps): the probability of each reference row once `changed` columns are the row's.

        `changed` is (n_reference or 1, n_steps, n_columns).
        """
        own = np.ones((*changed.shape[:2], rows.shape[1]), bool)
        own[..., self.columns] = changed
        return predict_values(self._predictor, np.where(own, rows[:, None, None], reference[:, None]))

    def _over_all_orders(self, rows: np.ndarray) -> np.ndarray:
        n = len(self.columns)
        subsets = np.arange(2**n)
        members = (subsets[:, None] >> np.arange(n)) & 1 == 1
        worth = self._mixed(rows, self.reference, members[None]).mean(axis=1)
        found = np.zeros((len(rows), n))
        for subset, place in np.argwhere(~members):
            gain = worth[:, subset | 1 << place] - worth[:, subset]
            found[:, place] += gain / (n * comb(n - 1, members[subset].sum()))
        return found

    def draw_turns(self) -> np.ndarray:
        """(n_orders, n_columns): when each column changes. Order i starts from reference row i, counted round."""
        n = len(self.columns)
        n_pairs = len(self.reference) * max(1, _STEPS_EACH // (2 * (n - 1)))
        turns = np.array([permutation(n, derive_seed("order", pair)) for pair in range(n_pairs)])
        return np.vstack([turns, n - 1 - turns])

    def _over_orders(self, rows: np.ndarray, turns: np.ndarray) -> np.ndarray:
        n_orders, n = turns.shape
        origins = np.arange(n_orders) % len(self.reference)
        paths = np.empty((len(rows), n_orders, n + 1))
        paths[..., 0], paths[..., n] = self._starts[origins], predict_values(self._predictor, rows)[:, None]
        for batch in batches(n_orders, n * rows.size):
            changed = turns[batch, None] < np.arange(1, n)[:, None]
            paths[:, batch, 1:n] = self._mixed(rows, self.reference[origins[batch]], changed)
        return np.take_along_axis(np.diff(paths), turns[None], axis=2).mean(axis=1)
