"""What passes between the Use step and its child process."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from petcore.data.schema import Feature
from petgui.background.messages import StudyHandle, TableColumn


class FileVersion(NamedTuple):
    """A file as it was when first read. A child that starts afresh must not read another under the same name."""

    path: Path
    changed: int  # nanoseconds
    size: int


class StudyModel(NamedTuple):
    handle: StudyHandle
    dataset: str
    learner: str
    threshold: float | None


class SavedModel(NamedTuple):
    file: FileVersion
    threshold: float | None  # at first the file's own


ModelSource = StudyModel | SavedModel


class Field(NamedTuple):
    """A feature in the form."""

    column: int
    feature: Feature
    hint: str  # what the training rows held


class OpenModel(NamedTuple):
    source: ModelSource
    title: str
    subtitle: str
    file_stem: str  # a name to save it under
    features: tuple[Feature, ...]
    fields: list[Field]  # those that it reads, the most important first
    typical: np.ndarray  # a row of medians and commonest categories
    formula: str  # "Odds ratios", "Rules" or ""
    can_be_saved: bool


class Case(NamedTuple):
    values: np.ndarray  # one row, coded as a data set's
    origin: str  # a sentence on where it comes from


class ScoredRows(NamedTuple):
    file: FileVersion
    summary: str
    notes: list[str]
    table: dict[str, TableColumn]  # the rows with the highest probabilities, in that order
    values: np.ndarray  # of those rows
    has_outcomes: bool
