"""Follow-up that may end before the outcome is known, and the weights that make up for it.

A row whose outcome is known stands in for those like it that were censored. Its weight is one over its chance of
staying in follow-up for that long, which is read off the reverse Kaplan-Meier curve. docs/outcomes.md has the formulas.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from petcore.errors import PetError

FEWEST_FOLLOWED = 5  # rows still followed at the horizon, for a stratum to have a curve of its own
_LEAST_FOLLOWED, _LEAST_SHARE_FOLLOWED = 10, 0.05  # in a whole table; the share is of the rows with no event by then


class _Curve(NamedTuple):
    """Censoring in one stratum. The first two arrays are by row, and the others by distinct time."""

    rows: np.ndarray
    places: np.ndarray  # of the rows' times. The last place is for all times beyond the horizon
    later: np.ndarray  # the weight of the rows that are followed for longer
    hazard: np.ndarray  # the share of those at risk that is censored. Events at that very time are not at risk


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Arrays with a number for each row."""

    times: np.ndarray
    status: np.ndarray  # 0 if censored, 1 for the event, 2 for a competing one
    horizon: float
    sampling: np.ndarray  # weights above 0
    strata: np.ndarray  # whole numbers from 0; censoring is estimated within each
    depends_on: tuple[str, ...] = ()  # the features that the strata were made from

    @classmethod
    def of(
        cls, times: np.ndarray, status: np.ndarray, horizon: float, sampling: np.ndarray | None = None
    ) -> "FollowUp":
        ones = np.ones(len(times))
        return cls(times, status, horizon, ones if sampling is None else sampling, np.zeros(len(times), int))

    def take(self, rows: np.ndarray) -> "FollowUp":
        arrays = {name: getattr(self, name)[rows] for name in ("times", "status", "sampling", "strata")}
        return replace(self, **arrays)

    def within(self, codes: np.ndarray) -> "FollowUp":
        """With each stratum parted further by these codes."""
        codes = np.unique(codes, return_inverse=True)[1]
        strata = np.unique(self.strata * len(codes) + codes, return_inverse=True)[1]
        return replace(self, strata=strata)

    @property
    def events(self) -> np.ndarray:
        return (self.status == 1) & (self.times <= self.horizon)

    @property
    def followed(self) -> np.ndarray:
        """The rows that pass the horizon with no event of any kind."""
        return self.times > self.horizon

    @property
    def censored(self) -> np.ndarray:
        """The rows whose outcome is not known. One that is censored at the horizon itself is among them."""
        return (self.status == 0) & ~self.followed

    @property
    def reaches_horizon(self) -> bool:
        return bool(self.followed.any() or not self.censored.any())

    def still_followed(self, times: np.ndarray) -> np.ndarray:
        """How many rows pass each of these times."""
        return len(self.times) - np.sort(self.times).searchsorted(times, "right")

    def allows(self, horizons: np.ndarray) -> np.ndarray:
        """The few who are still followed stand for all who left, so with too few the risk is a guess."""
        n_open = len(self.times) - np.sort(self.times[self.status > 0]).searchsorted(horizons, "right")
        return self.still_followed(horizons) >= np.maximum(_LEAST_FOLLOWED, _LEAST_SHARE_FOLLOWED * n_open)

    def check(self, about: str) -> None:
        """Raise PetError unless enough rows are followed to the horizon. `about` names the times."""
        if not self.allows(np.array([self.horizon]))[0]:
            usable = self.times[self.allows(self.times) & (self.times < self.horizon) & (self.times > 0)]
            advice = f"The latest that would do is {usable.max():.10g} (--horizon)." if len(usable) else ""
            raise PetError(
                f"At the horizon {self.horizon:g} of {about}, only {self.followed.sum():,} of {len(self.times):,} rows "
                f"are still followed, which is too few to tell the risk. {advice or 'No horizon would do.'}"
            )

    def risk_by(self, times: np.ndarray) -> np.ndarray:
        """Of the event, at times up to the horizon: 1 − Kaplan-Meier, or Aalen-Johansen with competing events."""
        order = np.argsort(self.times)
        events = np.append(0, np.cumsum((self.weights * self.events)[order]))
        return events[self.times[order].searchsorted(times, "right")] / self.sampling.sum()

    @cached_property
    def _curves(self) -> list[_Curve]:
        n_followed, censored = np.bincount(self.strata, self.followed, 1), self.censored
        is_thin = (n_followed < FEWEST_FOLLOWED) & (np.bincount(self.strata, censored, 1) > 0)
        strata = np.where(is_thin[self.strata], n_followed.argmax(), self.strata)
        order, times, curves = np.argsort(strata, kind="stable"), np.where(self.followed, np.inf, self.times), []
        for rows in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
            distinct, places = np.unique(np.append(times[rows], np.inf), return_inverse=True)
            places = places[:-1]
            later = _sums_after(np.bincount(places, self.sampling[rows], len(distinct)))
            lost = np.bincount(places, self.sampling[rows] * censored[rows], len(distinct))
            curves.append(_Curve(rows, places, later, _ratio(lost, lost + later)))
        return curves

    @cached_property
    def weights(self) -> np.ndarray:
        """0 for a censored row. They add up to the sampling weights, if the follow-up reaches the horizon."""
        staying = np.empty(len(self.times))
        for rows, places, _, hazard in self._curves:
            staying[rows] = np.append(1, np.cumprod(1 - hazard))[places]
        return _ratio(self.sampling * ~self.censored, staying)

    def surprises(self) -> tuple[np.ndarray, np.ndarray]:
        """For each row, 1 if it was censored and else 0, less what its time at risk leads one to expect; and that."""
        expected, censored = np.empty(len(self.times)), self.censored
        for rows, places, _, hazard in self._curves:
            expected[rows] = _while_at_risk(hazard, places, censored[rows])
        return censored - expected, expected

    def through_weights(self, influence: np.ndarray) -> np.ndarray:
        """Each row's whole influence on an estimate, given its influence with the weights held fixed.

        A censored row has none of its own, but it hands its weight to the rows that are followed for longer.
        """
        whole, censored = influence.copy(), self.censored
        for rows, places, later, hazard in self._curves:
            of_later = _ratio(_sums_after(np.bincount(places, influence[rows], len(later))), later)
            handed_on = censored[rows] * of_later[places] - _while_at_risk(hazard * of_later, places, censored[rows])
            whole[rows] += self.sampling[rows] * handed_on
        return whole


def _sums_after(values: np.ndarray) -> np.ndarray:
    return np.append(np.cumsum(values[:0:-1])[::-1], 0)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)


def _while_at_risk(steps: np.ndarray, places: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """For each row, the sum of the steps at the times when it could have been censored."""
    return np.append(0, np.cumsum(steps))[places + censored]
