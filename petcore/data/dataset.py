"""A table made ready for learning: numbers, category codes and an outcome."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from petcore.data.cells import canonical
from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.errors import PetError

# What a study uses a side column for. A score is another model's probabilities. An exact column is a copy of a feature
# with all its digits, in case it is later used as a time or a site.
SideRole = Literal["time", "site", "subgroup", "score", "exact", "weight", "follow-up", "status", "class"]
OUTCOME_ROLES = ("weight", "follow-up", "status", "class")  # these go wherever the labels go


def row_blocks(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of rows that are small enough to stay in the processor's cache."""
    step = max(1000, 200_000 // max(1, n_columns))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def loses_digits(values: np.ndarray) -> bool:
    """Whether many of these numbers become equal at the seven digits that a data set keeps."""
    distinct = np.unique(values[:2000])
    with np.errstate(over="ignore"):
        return len(np.unique(distinct.astype(np.float32))) < 0.9 * len(distinct)


@dataclass(frozen=True)
class Origin:
    """Where a data set came from and how it was read. A study keeps this beside the data."""

    source: str = ""  # the catalogue name, or the file's name without its folder
    choices: dict[str, Any] = field(default_factory=dict)  # the keywords of `load_dataset` that read it again
    credit: str = ""
    notes: tuple[str, ...] = ()  # caveats, and what the reader decided
    n_read: tuple[int, ...] = ()  # the table's rows, with an outcome or not; format 2 added a test table's
    findings: tuple[str, ...] = ()  # what bears on a result. Unlike the notes they quote no cell, so they can be shared
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by a reason such as "Outcome not known", in order
    without: tuple[str, ...] = ()  # in a second table: the features that it lacks, over which a model averages


@dataclass(frozen=True, eq=False)
class SideColumn:
    """A column that is never learned from."""

    feature: Feature  # its name, kind and categories
    values: np.ndarray  # (n_rows,) float64, coded as a feature's are
    role: SideRole | None = None  # what a study uses it for

    @property
    def name(self) -> str:
        return self.feature.name

    def take(self, rows: np.ndarray) -> "SideColumn":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Get one from `load_dataset`. `labels` is 1 for the class named `positive`, even among several `classes`."""

    name: str
    schema: Schema
    values: np.ndarray  # (n_rows, n_features) float32; NaN is missing, and a category is its code or UNSEEN
    labels: np.ndarray  # (n_rows,) int8
    row_numbers: np.ndarray  # (n_rows,) int32: each row's place among the source's data rows, from 1
    groups: np.ndarray | None = None  # (n_rows,) int32; rows with one number stay on one side of a split
    origin: Origin = field(default_factory=Origin)
    set_aside: tuple[SideColumn, ...] = ()  # the table's other columns, which a study may be asked to use
    extras: tuple[SideColumn, ...] = ()  # those that it does use, and stores; each has a role

    def __post_init__(self) -> None:
        # Kernels check no bounds, so every data set is checked here and its arrays are then frozen.
        n_rows = len(self.labels)
        if np.shape(self.values) != (n_rows, len(self.features)):
            raise PetError(f"{self.name}: the values must have one row per label and one column per feature.")
        if not ((self.labels == 0) | (self.labels == 1)).all():
            raise PetError(f"{self.name}: labels must be 0 or 1.")
        self._freeze("values", np.float32)
        for name, dtype in (("labels", np.int8), ("row_numbers", np.int32), ("groups", np.int32)):
            if getattr(self, name) is not None:
                if np.shape(getattr(self, name)) != (n_rows,):
                    raise PetError(f"{self.name}: {name} must hold one number per row.")
                self._freeze(name, dtype)
        nominal = np.array([feature.kind == "nominal" for feature in self.features], bool)
        for rows in row_blocks(*self.values.shape):
            if np.isinf(self.values[rows]).any():
                raise PetError(f"{self.name}: the values must be finite, and within ±3.4e38.")
            codes = self.values[rows, nominal]
            if ((codes < UNSEEN) | (codes >= self.n_categories[nominal]) | (codes > np.floor(codes))).any():
                raise PetError(f"{self.name}: a nominal cell holds a code that its column does not declare.")

    def _freeze(self, name: str, dtype: type) -> None:
        given = getattr(self, name)
        is_frozen = isinstance(given, np.ndarray) and given.flags.owndata and not given.flags.writeable
        with np.errstate(over="ignore"):
            array: np.ndarray = np.array(given, dtype=dtype, order="C", copy=None if is_frozen else True)
        array.flags.writeable = False
        object.__setattr__(self, name, array)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Arrays come out of another process writable, which would compile every kernel a second time.
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(state)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self)} rows, {len(self.features)} features, positive '{self.positive}'>"

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.schema.features

    @property
    def target(self) -> str:
        return self.schema.target

    @property
    def positive(self) -> str:
        return self.schema.positive

    @property
    def negative(self) -> str:
        return self.schema.negative

    @property
    def n_categories(self) -> np.ndarray:
        return self.schema.n_categories

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that learning sees. Names play no part, so a renamed file gives the same numbers."""
        digest = hashlib.sha256(self.n_categories.astype("<i4").tobytes())
        digest.update(canonical(self.values).astype("<f4").tobytes())
        digest.update((self.labels if self.classes is None else self.classes.astype("<i4")).tobytes())
        if self.groups is not None:
            digest.update(self.groups.astype("<i4").tobytes())
        return digest.hexdigest()

    @cached_property
    def extras_fingerprint(self) -> str:
        """Apart from `fingerprint`, which seeds the splits: naming a subgroup must not change a score."""
        digest = hashlib.sha256()
        for column in self.extras:
            digest.update(canonical(column.values).astype("<f8").tobytes())
        return digest.hexdigest()

    def with_role(self, role: SideRole) -> dict[str, SideColumn]:
        return {column.name: column for column in self.extras if column.role == role}

    def _outcome_column(self, role: SideRole) -> np.ndarray | None:
        return next((column.values for column in self.extras if column.role == role), None)

    @property
    def weights(self) -> np.ndarray | None:
        """Each row's sampling weight, which is above 0."""
        return self._outcome_column("weight")

    @property
    def follow_up(self) -> np.ndarray | None:
        """For an outcome by a horizon: each row's time to its event or to the end of its follow-up."""
        return self._outcome_column("follow-up")

    @property
    def status(self) -> np.ndarray | None:
        """How that time ended: 0 if censored, 1 in the event, 2 in a competing one."""
        return self._outcome_column("status")

    @property
    def classes(self) -> np.ndarray | None:
        """With several classes: each row's place in `schema.classes`, as a float."""
        return self._outcome_column("class")

    @cached_property
    def strata(self) -> np.ndarray:
        """What splits are stratified by: the labels or, with several classes, 0 for the commonest and so on up."""
        if self.classes is None:
            return self.labels
        codes = self.classes.astype(int)
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]

    def take(self, rows: ArrayLike) -> "Dataset":
        """The given rows (positions or a mask), with the same features, categories and positive class."""
        index = np.asarray(rows)
        if index.ndim != 1:
            raise PetError(f"Give the rows of {self.name} as one list of positions, or as a mask.")
        index = index if index.size else np.empty(0, dtype=int)
        try:
            labels = self.labels[index]
        except IndexError as error:
            raise PetError(f"{self.name} has {len(self)} rows: {error}.") from error
        if index.dtype == bool:
            (index,) = index.nonzero()
        arrays = {"values": self.values.take(index, 0), "labels": labels, "row_numbers": self.row_numbers[index]}
        if self.groups is not None:
            arrays["groups"] = self.groups[index]
        for array in arrays.values():
            array.setflags(write=False)
        part = object.__new__(Dataset)  # these rows need no second check, which would take longer than a tree
        vars(part).update(arrays, name=self.name, schema=self.schema, origin=self.origin)
        if self.extras or self.set_aside:
            vars(part).update(
                extras=tuple(column.take(index) for column in self.extras),
                set_aside=tuple(column.take(index) for column in self.set_aside),
            )
        return part
