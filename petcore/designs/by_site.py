"""Leaving out each site in turn."""

from dataclasses import dataclass

import numpy as np

from petcore.data.dataset import Dataset, SideRole
from petcore.designs.held_out import HeldOut, check_learnable
from petcore.designs.sampling import Units, deal
from petcore.errors import PetError

_MOST_ALONE, _POOLED_FOLDS = 30, 10  # more sites than that are pooled into this many folds


@dataclass(frozen=True)
class BySite(HeldOut):
    kind = "site"
    evidence = "sites"
    rank = 1

    column: str
    n_sites: int

    @classmethod
    def of(cls, data: Dataset, column: str) -> "BySite":
        return cls(column, len(data.with_role("site")[column].feature.categories))

    @property
    def n_folds(self) -> int:
        return self.n_sites if self.n_sites <= _MOST_ALONE else _POOLED_FOLDS

    def hold_out(self, data: Dataset, seed: int, repeat: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
        sites = self._sites(data)
        known = ~np.isnan(sites)
        codes = sites[known].astype(int)
        if self.n_sites > _MOST_ALONE:
            codes = deal(np.argsort(-np.bincount(codes), kind="stable"), self.n_folds)[codes] - 1
        test = known.copy()
        test[known] = codes + 1 == fold
        train = known & ~test
        if data.groups is not None:
            train &= ~np.isin(data.groups, data.groups[test])
        return train, test

    def _sites(self, data: Dataset) -> np.ndarray:
        return data.with_role("site")[self.column].values

    def check_data(self, data: Dataset) -> None:
        if self.column not in data.with_role("site") or BySite.of(data, self.column) != self:
            raise PetError(f"{data.name} does not have the study's {self.n_sites:,} sites in a column '{self.column}'.")
        if self.n_sites < 2:
            raise PetError(f"{data.name}: the column '{self.column}' needs two sites or more, to leave one out.")
        names = data.with_role("site")[self.column].feature.categories
        for fold in range(1, self.n_folds + 1):
            left_out = f"the site '{names[fold - 1]}'" if self.n_folds == self.n_sites else f"fold {fold} of the sites"
            check_learnable(data, self.hold_out(data, 0, 1, fold)[0], f"the rows outside {left_out}")

    def describe(self, data: Dataset) -> str:
        pooled = f" The {self.n_sites:,} sites are pooled into {self.n_folds} folds of whole sites."
        return "A site is left out of training while it is tested." + (pooled if self.n_folds < self.n_sites else "")

    def notes(self, data: Dataset, tested: Dataset) -> list[str]:
        sites = self._sites(data)
        known, notes = ~np.isnan(sites), []
        if not known.all():
            notes.append(f"Rows without a {self.column} are left out: {(~known).sum():,}.")
        if n_pure := int(np.isin(Units.of(data.labels[known], sites[known]).shares, (0, 1)).sum()):
            notes.append(f"Sites with one class only count overall, but have no AUC of their own: {n_pure:,}.")
        if data.groups is not None:
            pairs = np.unique(np.column_stack([data.groups[known], sites[known]]), axis=0)
            if n_spanning := int((np.unique(pairs[:, 0], return_counts=True)[1] > 1).sum()):
                notes.append(
                    f"Groups at several sites are not trained on while any of those is tested: {n_spanning:,}."
                )
        return notes

    @property
    def splits_by(self) -> tuple[str, SideRole]:
        return self.column, "site"

    @property
    def name(self) -> str:
        return f"site: {self.column}"

    @property
    def tested_on(self) -> str:
        return f"each {self.column} in turn"

    @property
    def flags(self) -> list[str]:
        return [f"--split-by-site={self.column}"]
