"""How a user asks for learners to be tested and judged, and the design and data that come of it."""

from dataclasses import dataclass, replace
from numbers import Integral

from petcore.data.dataset import Dataset
from petcore.data.extras import external_table, in_role, joined_with_test, own_table, with_extra, without_features
from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design, check_percent
from petcore.designs.external import External
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Each field is a flag of `petcore run`."""

    test: Dataset | None = None  # read under the training table's schema
    split_by_time: str | None = None
    split_by_site: str | None = None
    folds: int | None = None
    test_size: float | None = None
    scores: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        ways = {"--test": self.test, "--split-by-time": self.split_by_time, "--split-by-site": self.split_by_site}
        chosen = [flag for flag, value in (ways | {"--folds": self.folds}).items() if value is not None]
        if len(chosen) > 1:
            raise PetError(f"Choose one way to test, not both {chosen[0]} and {chosen[1]}.")
        if self.test_size is not None:
            check_percent("test size", self.test_size)
            if chosen and self.split_by_time is None:
                raise PetError(f"With {chosen[0]} the test rows are settled, so --test-size does not apply.")

    @property
    def names_a_design(self) -> bool:
        ways = (self.test, self.split_by_time, self.split_by_site, self.folds, self.test_size)
        return any(way is not None for way in ways)

    def continuing(self, design: Design) -> "Evaluation":
        """With the column that a stored design splits by, so that it need not be named again."""
        if self.names_a_design:
            return self
        if isinstance(design, ByTime):
            return replace(self, split_by_time=design.column, test_size=design.test_percent)
        return replace(self, split_by_site=design.column) if isinstance(design, BySite) else self

    def prepare(self, data: Dataset) -> Dataset:
        """The data with its columns in their roles, and with the rows of any test table."""
        if self.test is not None:
            test = self._with_scores_and_subgroups(self.test)
            data = without_features(own_table(data), list(test.with_role("score")))
            wanted = {feature.name for feature in data.features}
            return joined_with_test(
                data, without_features(test, [f.name for f in test.features if f.name not in wanted])
            )
        if data.from_test_table.any():  # as a study stores it
            return replace(self, test=external_table(data)).prepare(data)
        data = self._with_scores_and_subgroups(data)
        if self.split_by_time is not None:
            data = with_extra(data, in_role(data, self.split_by_time, "time"))
        if self.split_by_site is not None:
            data = with_extra(data, in_role(data, self.split_by_site, "site"))
        return data

    def _with_scores_and_subgroups(self, data: Dataset) -> Dataset:
        for name in self.subgroups:
            data = with_extra(data, in_role(data, name, "subgroup"))
        for name in self.scores:
            data = with_extra(data, in_role(data, name, "score"))
        return data

    def design(self, prepared: Dataset) -> Design:
        """`prepared` is one of the study's data sets, from `prepare`."""
        size = None if self.test_size is None else float(self.test_size)
        if self.folds is not None:
            return Folds(int(self.folds) if isinstance(self.folds, Integral) else self.folds)
        if self.split_by_time is not None:
            return ByTime(list(prepared.with_role("time"))[-1], size or ByTime.test_percent)
        if self.split_by_site is not None:
            return BySite.of(prepared)
        if self.test is not None:
            return External(next(iter(prepared.with_role("test"))))
        return RandomSplit(size)
