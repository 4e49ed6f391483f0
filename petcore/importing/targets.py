"""From the outcome's labels, follow-up times and weights to what a study learns from and tests on."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from petcore.data.censoring import FollowUp
from petcore.data.dataset import Dataset, SideColumn, SideRole
from petcore.data.limits import check_size
from petcore.data.schema import Feature, Recipe
from petcore.errors import PetError
from petcore.importing.column_names import words_of
from petcore.importing.guessing.columns import Column
from petcore.importing.notices import Notice
from petcore.importing.raw_table import RawTable
from petcore.words import counted, quoted

NOT_KNOWN = "Outcome not known"  # a reason for leaving rows out


@dataclass(eq=False)
class RowFlow:
    """Which of a table's rows are kept, and why the others are not."""

    kept: np.ndarray
    left_out: dict[str, int]
    notices: list[Notice]  # it adds one for each reason

    @classmethod
    def of(cls, table: RawTable, notices: list[Notice]) -> "RowFlow":
        return cls(np.ones(len(table), bool), dict(table.left_out), notices)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if n_rows := int(np.count_nonzero(self.kept & rows)):
            self.kept &= ~rows
            self.left_out[reason] = n_rows
            text = (
                f"{counted(n_rows, 'row')} {'were' if n_rows > 1 else 'was'} left out: {reason[0].lower()}{reason[1:]}."
            )
            self.notices.append(Notice("no-outcome-rows" if reason == NOT_KNOWN else "left-out", text, "finding"))


@dataclass(frozen=True, eq=False)
class Targets:
    """Each array has an item for every row of the table, kept or not."""

    labels: np.ndarray  # 1, 0, or NaN for a row that is left out
    extras: tuple[SideColumn, ...] = ()
    counts: np.ndarray | None = None

    def applied_to(self, data: Dataset, kept: np.ndarray) -> Dataset:
        """`data` holds the kept rows. One that stands for several cases is repeated."""
        data = replace(data, extras=tuple(column.take(kept) for column in self.extras)) if self.extras else data
        if self.counts is None:
            return data
        check_size(int(self.counts[kept].sum()), len(data.features) + 1)
        cases = data.take(np.repeat(np.arange(len(data)), self.counts[kept].astype(int)))
        return replace(cases, origin=replace(data.origin, n_read=(len(cases) + sum(data.origin.left_out.values()),)))


def targets_of(recipe: Recipe, codes: np.ndarray, column: Callable[[str], Column], flow: RowFlow) -> Targets:
    """`codes` are places among the outcome's labels, or -1 for some other negative. Unusable rows leave the `flow`."""
    rule, extras, counts = recipe.outcome, [], None
    assert rule is not None

    def add(name: str, role: SideRole, values: np.ndarray, categories: tuple[str, ...] = ()) -> None:
        extras.append(SideColumn(Feature(name, "nominal" if categories else "numeric", categories), values, role))

    def among(labels: tuple[str, ...]) -> np.ndarray:
        return np.isin(codes, [code for code, label in enumerate(rule.column.categories) if label in labels])

    flow.leave_out(np.isnan(codes), NOT_KNOWN)
    is_positive, weights = among(rule.positives), None
    if recipe.counts:
        counts = _amounts(column(recipe.counts), "counts", flow)
        if (counts[flow.kept] % 1).any():
            raise PetError(f"The counts in {quoted(recipe.counts)} are not all whole. Are they weights (--weights)?")
        flow.kept &= counts > 0
    if recipe.weights:
        weights = _amounts(column(recipe.weights), "weights", flow)
        flow.leave_out(weights == 0, "A weight of 0")
    if by_horizon := rule.by_horizon:
        times = _amounts(column(by_horizon.follow_up), "follow-up times", flow)
        status = np.select([is_positive, among(by_horizon.competing)], [1.0, 2.0], 0.0)
        cases = np.repeat(
            np.flatnonzero(flow.kept), 1 if counts is None else np.minimum(counts[flow.kept], 1000).astype(int)
        )
        FollowUp.of(times[cases], status[cases], by_horizon.horizon).check(quoted(by_horizon.follow_up))
        is_positive &= times <= by_horizon.horizon
        add(by_horizon.follow_up, "follow-up", times)
        add(rule.column.name, "status", status)
    if recipe.prevalence is not None:
        sizes = np.bincount(is_positive[flow.kept], None if counts is None else counts[flow.kept], 2)
        shares = np.where(is_positive, recipe.prevalence, 1 - recipe.prevalence)
        weights = shares * sizes.sum() / sizes[is_positive.astype(int)].clip(1)
        text = (
            f"The classes are weighted so that {recipe.prevalence:.3g} of the cases are positive, as in the population."
        )
        flow.notices.append(Notice("prevalence", text, "finding"))
    if weights is not None:
        add(recipe.weights or "weight", "weight", weights)
    if rule.all_classes:
        add(rule.column.name, "class", codes.astype(float), rule.column.categories)
    if counts is not None:
        text = f"each row counts as this many cases: {counts[flow.kept].sum():,.0f} in all."
        flow.notices.append(Notice("counts", text, "finding", columns=(recipe.counts,)))
    return Targets(np.where(flow.kept, is_positive, np.nan), tuple(extras), counts)


def _amounts(column: Column, what: str, flow: RowFlow) -> np.ndarray:
    if column.kind != "numeric":
        hint = " For two dates, give START,END." if column.kind == "date" and "times" in what else ""
        raise PetError(f"The column {quoted(column.name)} does not hold numbers, so it cannot give the {what}.{hint}")
    if (below := flow.kept & (column.values < 0)).any():
        raise PetError(
            f"The {what} in {quoted(column.name)} are below 0 in {counted(int(below.sum()), 'row')}. Correct them, or "
            "leave those rows out (--where)."
        )
    flow.leave_out(np.isnan(column.values), f"No value of {column.name}")
    return column.values.astype(float)


def period(horizon: float, column: str, unit: str = "") -> str:
    """A horizon in words, if the column's unit or name tells what it counts.

    >>> period(1826, "followup_days"), period(18, "t", "months"), period(1, "Years"), period(5, "time")
    ('5 years', '18 months', '1 year', '5 units of time')
    """
    found = re.search(r"day|week|month|year", unit.lower() or words_of(column))
    name = found[0] if found else ""
    years = horizon / {"day": 365.25, "month": 12}.get(name, math.inf)
    if round(years) and abs(years - round(years)) < 0.001 * round(years):
        horizon, name = round(years), "year"
    if not name:
        return f"{horizon:,.10g} {unit or f'units of {column}'}"
    return f"{horizon:,.10g} {name}{'' if horizon == 1 else 's'}"
