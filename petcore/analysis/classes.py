"""Intervals over all of several classes, from those of yes/no outcomes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import special

from petcore.analysis.evidence import Evidence, FixedRows
from petcore.analysis.inference import ALPHA, Interval, Z
from petcore.data.classes import class_shares, table_for
from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.evaluation.accuracy import BRIER
from petcore.evaluation.classes import BY_ROW, Loss, as_yes_no
from petcore.evaluation.counts import Counts
from petcore.evaluation.measure import SEPARATED, Measure, Measured
from petcore.evaluation.predictions import Predictions, joined
from petcore.evaluation.ranking import AUC

ONE_AT_A_TIME = "it is for one class at a time"


def _bounded(evidence: Evidence, measure: Measure, model: str) -> Interval:
    """A class that is told apart perfectly has no standard error of its AUC, but its AUC has a lower bound.

    Under an AUC of a, n separate pairs of rows are all in the right order with a chance of aⁿ.
    """
    found = evidence.estimate(measure, model)
    if measure is not AUC or found.cause != SEPARATED or found.value < 1:
        return found
    low = (ALPHA / 2) ** (1 / min(evidence.pooled(model).sizes()))
    return Interval(1.0, low, 1.0, (1 - low) / Z)


@dataclass(eq=False)
class AllClasses(Evidence):
    """It has the Brier score, log loss, error, skill and mean AUC. For all else, turn to `of_class`."""

    data: Dataset  # that holds the test rows
    through: Callable[[str, Loss | None], Evidence]  # for a class against the rest; or for a loss, see `as_yes_no`
    predictions_of: Callable[[str], list[list[Predictions]]]  # a model's, by repeat and fold, with every class
    trained_shares: np.ndarray | None = None  # of the classes in training, where they may differ from the test rows'

    def __post_init__(self) -> None:
        super().__post_init__()
        self.through, self.predictions_of = cache(self.through), cache(self.predictions_of)

    @classmethod
    def of(cls, data: Dataset, model: str, probabilities: np.ndarray) -> "AllClasses":
        """Of one model, on all the rows."""
        rows = np.arange(len(data))

        def through(positive: str, loss: Loss | None) -> Evidence:
            table = table_for(data, positive)
            column = as_yes_no(Predictions.of(table, rows, probabilities), table, loss).probabilities
            return FixedRows.of(table, rows, {model: [column]})

        return cls(data, through, lambda _: [[Predictions.of(data, rows, probabilities)]])

    def of_class(self, label: str) -> Evidence:
        return self.through(label, None)

    @cached_property
    def _commonest(self) -> str:
        return self.data.schema.classes[int(class_shares(self.data).argmax())]

    @property
    def underlying(self) -> Evidence:
        return self.of_class(self._commonest)

    def _of_loss(self, loss: Loss) -> Evidence:
        found = self.through(self._commonest, loss)
        found.signal_from = self.underlying
        return found

    def shares(self, model: str) -> np.ndarray:
        """Of the classes among the test rows."""
        return class_shares(self.data, joined(self.predictions_of(model)[0]).rows)

    def guessing(self, model: str) -> float:
        """The Brier score of giving every row the classes' shares."""
        shares = self.shares(model)
        guess = shares if self.trained_shares is None else self.trained_shares
        return float(shares @ (1 - shares) + np.square(shares - guess).sum())

    def estimate(self, measure: Measure, model: str) -> Interval:
        if measure.name == "skill":
            brier, base = self.estimate(BRIER, model), self.repeats(model) and self.guessing(model)
            if not base:
                return Interval(np.nan, cause="the rows hold one class only")
            return Interval(1 - brier.value / base, 1 - brier.high / base, 1 - brier.low / base, brier.error / base)
        return self._over_classes(measure, model, lambda each: _bounded(each, measure, model))

    def difference(self, measure: Measure, model: str, other: str) -> Interval:
        found = self._over_classes(measure, model, lambda each: each.difference(measure, model, other))
        if measure is AUC and found.error > 0:
            return found._replace(p=2 * special.ndtr(-abs(found.value) / found.error))
        return found

    def _over_classes(self, measure: Measure, model: str, interval: Callable[[Evidence], Interval]) -> Interval:
        if measure.name in BY_ROW:
            loss, factor = BY_ROW[measure.name]
            value, low, high, error, p, cause = interval(self._of_loss(loss))
            return Interval(factor * value, factor * low, factor * high, factor * error, p, cause)
        if measure is not AUC or not self.repeats(model):
            return Interval(np.nan, cause=ONE_AT_A_TIME)
        # The mean of the ends is as wide as if the classes' errors went together, which is the most that they can.
        shares = self.shares(model)
        found = [interval(self.of_class(label)) for label, n in zip(self.data.schema.classes, shares, strict=True) if n]
        # A class of one row has no interval, so it may have any value.
        widest = (*((-1, 1) if found[0].p >= 0 else measure.possible), 0.5)
        ends = [each[:4] if each.error >= 0 or each.low <= each.high else (each.value, *widest) for each in found]
        value, low, high, error = (shares[shares > 0] @ np.array(ends)).tolist()
        if not any(each.low <= each.high for each in found):
            return Interval(value, cause=found[0].cause)
        return Interval(value, low, high, error)

    def repeats(self, model: str) -> list[Counts]:
        """Of the commonest class against the rest, which tells how many rows and repeats there are."""
        return self.underlying.repeats(model)

    def tested(self, model: str) -> np.ndarray:
        return self.underlying.tested(model)

    def widening(self, measure: Measure, model: str) -> float:
        return self.underlying.widening(measure, model)

    def worth(self, model: str) -> float:
        return self.underlying.worth(model)

    def expected_ratio(self, model: str) -> float:
        return 1.0

    def within(self, chosen: np.ndarray) -> Evidence:
        raise PetError("Subgroups are compared for one class at a time.")

    def pooled(self, model: str) -> Counts:
        raise PetError("A curve is drawn for one class at a time.")

    def _measure(self, measure: Measure, model: str) -> Measured:
        return Measured(np.nan, cause=ONE_AT_A_TIME)
