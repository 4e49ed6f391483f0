"""The one way in for a second table: a test table, rows to score, a DataFrame, or a case typed into a form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.extras import without_features
from petcore.data.schema import Schema
from petcore.importing.judged_rows import with_outcomes
from petcore.importing.labels import fold
from petcore.importing.loading import naming
from petcore.importing.notices import Notice, gathered
from petcore.importing.second_table import SecondTable
from petcore.models.drift import Drift, drift_notices, find_drift
from petcore.models.misfit import check_fit
from petcore.models.profile import Profile, TrainingRows
from petcore.words import counted

Matches: TypeAlias = str | Iterable[str] | Mapping[str, str]


class NewRows(SecondTable):
    """A second table that has been held against the training rows. One that does not fit them is refused."""

    def __init__(
        self,
        source: object,
        schema: Schema,
        profile: Profile,
        match: Matches = (),
        without: str | Iterable[str] = (),
        *,
        as_it_is: bool = False,
        **layout: Any,
    ) -> None:
        """If the table is taken `as_it_is`, a column that does not fit only draws a warning."""
        super().__init__(source, schema, match, without, **layout)
        with naming(source):
            meeting = np.logical_and.reduce([np.ones(len(self.data), bool), *self.meeting_filter().values()])
            rows = np.flatnonzero(meeting if meeting.any() else ~meeting)
            values = self.data.values if len(rows) == len(meeting) else self.data.values[rows]
            if not as_it_is:
                self._check_columns(values, profile)
        found = find_drift(schema, profile, values, self.data.origin.without)
        self.notices += drift_notices(found)
        self.drift = [replace(drift, rows=rows[drift.rows]) for drift in found]
        self.outside = np.flatnonzero(~meeting)
        if len(self.outside):
            self.drift.append(Drift("filter", "not met", "", self.outside))

    def _check_columns(self, values: np.ndarray, profile: Profile) -> None:
        for at in np.flatnonzero(profile.varies()).tolist():
            feature = self.schema.features[at]
            is_site = at in profile.counts and self.schema.recipe.roles.get(feature.name) == "site"  # new ones are fine
            if feature.name in self.columns and feature.name not in self.taken_as_is and not is_site:
                check_fit(feature, self.columns[feature.name], values[:, at], profile, at)

    @property
    def notes(self) -> list[str]:
        """What to tell whoever scores all of these rows."""
        notices = list(self.notices)
        if len(self.outside):
            where = " and ".join(self.schema.recipe.where)
            text = f"Every training row had {where}, which is not so in {counted(len(self.outside), 'row')}."
            notices.append(Notice("filter", text, "warning"))
        return [notice.sentence for notice in gathered(notices)]


def read_test_table(
    source: object, like: Dataset, scores: Sequence[str] = (), match: Matches = (), without: str | Iterable[str] = ()
) -> Dataset:
    """The rows to test on, with the features of `like` but for `scores`. Every column is set aside too."""
    wanted = {fold(name) for name in scores}
    like = without_features(like, [feature.name for feature in like.features if fold(feature.name) in wanted])
    rows = NewRows(source, like.schema, TrainingRows(like, np.arange(len(like))).summary(), match, without)
    data = with_outcomes(rows, like.schema.recipe.group, like)
    earlier = source.origin.findings if isinstance(source, Dataset) else ()  # from when it was loaded
    return replace(data, origin=replace(data.origin, findings=tuple(dict.fromkeys(earlier + data.origin.findings))))
