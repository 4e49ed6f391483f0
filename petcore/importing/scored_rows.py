"""Rows with an outcome and with probabilities to judge, and nothing to learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data.dataset import Dataset, SideColumn
from petcore.data.extras import in_role, with_extra, without_features
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.importing.checks import backwards
from petcore.importing.choices import Choices
from petcore.importing.loading import dataset_from, naming, read_table
from petcore.importing.reading import ColumnReader, Reading


def read_scored(source: str, choices: Mapping[str, Any], scores: Sequence[str], subgroups: Sequence[str]) -> Dataset:
    """Every column but the outcome is set aside, so that one which is not asked for cannot stand in the way."""
    if not scores:
        raise PetError("Name at least one column of probabilities (--scores).")
    given = Choices.of(choices)
    reader = ColumnReader(read_table(source, given))
    with naming(source):
        findings = Reading(reader, given.changed({"ignore": list(scores)})).findings
        if findings.target is None:
            raise PetError(next(notice.message for notice in findings.notices if notice.name == "no-outcome"))
        others = [name for name in reader.table.columns if name != findings.target]
        reading = Reading(
            reader, replace(given, target=findings.target, ignore=tuple(others), use=()), for_learning=False
        )
        data = dataset_from(reading, source)
    guessed = tuple(notice.message for notice in findings.notices if notice.name == "outcome-guessed")
    scored = only_scores(data, scores, subgroups, or_markers=True)
    notes = (*guessed, *(notice.message for notice in backwards(data, scores)), *data.origin.notes)
    return replace(scored, origin=replace(data.origin, choices=given.to_dict(), notes=notes))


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
    return replace(only_scores(data, ()), extras=(column,))
