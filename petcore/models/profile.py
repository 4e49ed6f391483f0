"""What a model keeps of its training rows: a coarse summary of each column, and made-up rows to compare with."""

from dataclasses import dataclass, replace

import numpy as np

from petcore.data.coarse import coarse_quantiles
from petcore.data.dataset import Dataset
from petcore.data.schema import Feature
from petcore.learners.training import Predictor
from petcore.models.batches import predict_values
from petcore.models.made_up_rows import coordinates, made_up_rows
from petcore.models.row_marks import agree_beyond_chance, mark_rows

N_QUANTILES = 101
N_SETS, SET_SIZE = 8, 32
_MOST_CANDIDATES, _MOST_CELLS = 2048, 1_000_000  # of the made-up rows from which the sets are chosen
_MOST_PREDICTED = 20_000  # training rows, for their mean probability
_FEWEST_KEPT = 100  # training rows, of those with sampling weights
_MOST_PAIRS = 60  # of columns, whose covariances a set must match
_WEIGHT_OF_THE_MEAN = 30  # probability, against the other things that a set must match


@dataclass(frozen=True)
class Profile:
    n_rows: int
    n_missing: np.ndarray  # (n_features,) int64
    quantiles: np.ndarray  # (n_features, N_QUANTILES) float32, coarse and ascending; NaN if nominal or empty
    counts: dict[int, np.ndarray]  # by nominal column, int64: the rows of each category
    reference: np.ndarray  # (N_SETS, SET_SIZE, n_features) float32: sets of made-up rows, each like the table
    marks: np.ndarray | None = None  # see `row_marks.py`; models of format 1 have none
    chance_agreement: float = 0.5  # of other rows with the marks

    @property
    def reference_rows(self) -> np.ndarray:
        return self.reference.reshape(-1, self.reference.shape[-1])

    def recognises(self, values: np.ndarray) -> bool:
        """Whether many of these rows were trained on. Without marks, only the whole table is known, by its summary."""
        if self.marks is not None:
            return agree_beyond_chance(values, self.marks, self.chance_agreement)
        numeric = np.flatnonzero(~np.isnan(self.quantiles[:, 0]))
        ends = [extreme.reduce(values[:, numeric]) for extreme in (np.fmin, np.fmax)]
        return len(values) == self.n_rows and np.array_equal(ends, self.quantiles[numeric][:, [0, -1]].T)

    def varies(self) -> np.ndarray:
        """For each feature, whether the training rows differ in it. No learner reads one in which they do not."""
        differ = self.quantiles[:, -1] > self.quantiles[:, 0]
        for column, counts in self.counts.items():
            differ[column] = np.count_nonzero(counts) > 1
        return differ | ((self.n_missing > 0) & (self.n_missing < self.n_rows))

    def is_flag(self, column: int, feature: Feature) -> bool:
        """Whether it is a plain number that is 0 or 1 at every percentile."""
        return feature.kind == "numeric" and not feature.unit and set(self.quantiles[column].tolist()) == {0, 1}

    def typical(self) -> np.ndarray:
        """A row of each column's median or commonest category."""
        row = self.quantiles[:, N_QUANTILES // 2].copy()
        for column, counts in self.counts.items():
            row[column] = counts.argmax() if counts.any() else np.nan
        return row


@dataclass(frozen=True)
class TrainingRows:
    """A profile that is not yet made. Most fits never need one, and it can take longer than a tree."""

    data: Dataset
    rows: np.ndarray

    def profile(self, predictor: Predictor) -> Profile:
        marks, chance = mark_rows(self.data, self.rows)
        return replace(self.summary(), reference=self._reference(predictor), marks=marks, chance_agreement=chance)

    def summary(self) -> Profile:
        """The part that describes the columns, which is quick to make."""
        n_features = len(self.data.features)
        n_missing, counts = np.empty(n_features, np.int64), {}
        quantiles = np.full((n_features, N_QUANTILES), np.nan, np.float32)
        for column, feature in enumerate(self.data.features):
            cells = self.data.values[self.rows, column]
            n_missing[column] = np.count_nonzero(np.isnan(cells))
            if feature.kind == "nominal":
                counts[column] = np.bincount(cells[cells >= 0].astype(np.int64), minlength=len(feature.categories))
            elif n_missing[column] < len(cells):
                quantiles[column] = coarse_quantiles(self.data, self.rows, column, np.linspace(0, 1, N_QUANTILES))
        return Profile(len(self.rows), n_missing, quantiles, counts, np.empty((0, 0, n_features), np.float32))

    def _like_the_population(self, random: np.random.RandomState) -> np.ndarray:
        """The rows, thinned where they were oversampled. None is repeated, which would show through in made-up rows."""
        if self.data.weights is None or len(self.rows) <= _FEWEST_KEPT:
            return self.rows
        weights = self.data.weights[self.rows]
        n_kept = max(_FEWEST_KEPT, round(weights.sum() / np.quantile(weights, 0.95)))
        return np.sort(self.rows[np.argsort(random.random_sample(len(weights)) / weights)[:n_kept]])

    def _reference(self, predictor: Predictor) -> np.ndarray:
        """Sets of made-up rows. Each has the training rows' mean probability, means and covariances."""
        random = np.random.RandomState(0)  # unlike the newer generators, it draws alike in every version of NumPy
        n_candidates = int(np.clip(_MOST_CELLS // len(self.data.features), 2 * N_SETS * SET_SIZE, _MOST_CANDIDATES))
        candidates = made_up_rows(self.data, self._like_the_population(random), n_candidates, random)
        some, weights = random.permutation(self.rows)[:_MOST_PREDICTED], self.data.weights
        of_rows = predict_values(predictor, self.data.values[some])
        mean_risk = np.average(of_rows, weights=None if weights is None else weights[some])
        risks = predict_values(predictor, candidates)
        risks = (risks - mean_risk)[:, None] / max(risks.std(), 1e-9)
        points = coordinates(candidates, self.data.n_categories)
        pairs = np.transpose(np.triu_indices(points.shape[1]))
        first, second = random.permutation(pairs)[:_MOST_PAIRS].T
        traits = np.hstack([points, points[:, first] * points[:, second] / 2, points * risks / 3])
        traits = np.hstack([traits - traits.mean(axis=0), _WEIGHT_OF_THE_MEAN * risks])
        return candidates[_balanced_sets(traits, np.argsort(risks[:, 0], kind="stable"), random)]


def _balanced_sets(traits: np.ndarray, by_risk: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """(N_SETS, SET_SIZE): rows whose traits sum to about 0 in each set.

    A set starts with a row from each band of risk. Each member in turn gives way to the free row that best cancels
    the others: first from its own band, which keeps the spread of risk, and then from any, which settles the mean.
    """
    bands = np.array_split(by_risk, SET_SIZE)
    sets = np.column_stack([random.permutation(band)[:N_SETS] for band in bands])
    lengths, is_taken = np.square(traits).sum(axis=1), np.isin(np.arange(len(traits)), sets)
    for members in sets:
        for place, rivals in [*enumerate(bands), *enumerate([by_risk] * SET_SIZE)]:
            is_taken[members[place]] = False
            others = traits[members].sum(axis=0) - traits[members[place]]
            misfits = np.full(len(traits), np.inf)
            misfits[rivals] = lengths[rivals] + 2 * np.einsum("rt,t->r", traits[rivals], others)
            members[place] = np.where(is_taken, np.inf, misfits).argmin()
            is_taken[members[place]] = True
    return sets
