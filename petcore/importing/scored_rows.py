"""Rows with an outcome and with probabilities to judge, and nothing to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data.dataset import OUTCOME_ROLES, Dataset, SideColumn
from petcore.data.extras import in_role, with_extra, without_features
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.column_names import listed_names
from petcore.importing.column_reader import ColumnReader
from petcore.importing.loading import dataset_from, naming, read_table, reading_of


def read_scored(source: str, choices: Mapping[str, Any], score_names: str, subgroup_names: str | None) -> Dataset:
    """No column is a feature, so one that is not asked for cannot stand in the way. The names are lists as typed."""
    reader = ColumnReader(read_table(source, Choices.of(choices)))
    scores, subgroups = (listed_names(names, reader.table.columns) for names in (score_names, subgroup_names))
    if not scores:
        raise PetError("Name at least one column of probabilities (--scores).")
    given = Choices.of({**choices, "scores": scores})
    with naming(source):
        data = dataset_from(reading_of(reader, given, source, trains=False), source)
    return only_scores(
        replace(data, origin=replace(data.origin, choices=dict(choices))), scores, subgroups, or_markers=True
    )


def only_scores(
    data: Dataset, scores: Sequence[str], subgroups: Sequence[str] = (), *, or_markers: bool = False
) -> Dataset:
    """The data with these columns in their roles, and with no others."""
    for name in subgroups:
        data = with_extra(data, in_role(data, name, "subgroup"))
    for name in scores:
        data = with_extra(data, in_role(data, name, "score", or_marker=or_markers))
    return replace(without_features(data, [feature.name for feature in data.features]), set_aside=())


def with_probabilities(data: Dataset, name: str, probabilities: np.ndarray) -> Dataset:
    """The data's outcomes, with one model's probabilities as their only column."""
    column = SideColumn(Feature(name, "numeric"), np.asarray(probabilities, float), "score")
    outcome = tuple(each for each in data.extras if each.role in OUTCOME_ROLES)
    return replace(only_scores(data, ()), extras=(*outcome, column))
