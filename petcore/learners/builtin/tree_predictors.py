"""The two ways of reading grown trees."""

from dataclasses import dataclass, replace

import numpy as np

from petcore.learners.training import Execution, Predictor
from petcore.trees.all_leaves import all_leaves
from petcore.trees.growing import TreeBatch
from petcore.trees.nodes import count_leaves
from petcore.trees.prediction import add_predictions

_WALKS_FOR_A_THREAD = 100_000  # of a row down a tree; fewer are done sooner than a thread starts


@dataclass(frozen=True)
class Trees(Predictor):
    """The mean, over one tree or many, of the estimate at the leaf that a row reaches."""

    batches: list[TreeBatch]
    estimates: list[np.ndarray]  # for each node of each batch

    @property
    def n_trees(self) -> int:
        return sum(len(batch.roots) for batch in self.batches)

    def leaves(self) -> float:
        return sum(count_leaves(batch.nodes, batch.n_categories) for batch in self.batches) / self.n_trees

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        totals = np.zeros(len(values))

        def add(rows: range) -> None:  # by rows, so that each row sums its trees in one order on any number of threads
            part = slice(rows.start, rows.stop)
            for batch, estimates in zip(self.batches, self.estimates, strict=True):
                add_predictions(batch, estimates, values[part], totals[part], execution.cancel)

        if execution.threads > 1:
            threads = min(execution.threads, 1 + len(values) * self.n_trees // _WALKS_FOR_A_THREAD)
            execution = replace(execution, threads=threads)
        execution.map_ranges(add, len(values))
        return totals / self.n_trees


@dataclass(frozen=True)
class AllLeaves(Trees):
    """One tree, in which a row reaches every leaf with some weight."""

    leaks: np.ndarray  # for each node
    by_share: bool

    def predict(self, values: np.ndarray, execution: Execution) -> np.ndarray:
        return self.predict_with_share(values, execution)[0]

    def predict_with_share(self, values: np.ndarray, execution: Execution) -> tuple[np.ndarray, float]:
        (batch,) = self.batches
        tree = (batch.nodes, self.estimates[0], self.leaks, self.by_share)
        parts = execution.map_ranges(
            lambda rows: all_leaves(*tree, values[rows.start : rows.stop], batch.n_categories, execution.cancel),
            len(values),
        )
        probabilities, weights = np.concatenate(parts, axis=1)
        if self.by_share or not len(values):
            return probabilities, np.nan
        return probabilities, float(np.mean(1 - 1 / weights))  # the leaves that a row reaches weigh 1
