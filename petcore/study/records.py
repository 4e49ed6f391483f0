"""The records that a study holds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from petcore.learners.spec import Ability
from petcore.learners.variants import Variant, find_variant
from petcore.study.plan import Arm

_OUTSIDE_SCORE = "outside score"


class FitKey(NamedTuple):
    arm: Arm
    learner: str
    repeat: int  # from 1
    fold: int = 1


@dataclass(frozen=True)
class FitResult:
    key: FitKey
    numbers: dict[str, float] = field(default_factory=dict)  # its sizes, scores and details, by column
    counts: bytes = b""  # see `packed_counts`
    predictions: bytes = b""  # see `packed_predictions`; not every fit keeps them
    failure: str = ""  # why there is nothing else


@dataclass(frozen=True)
class StoredLearner:
    """A learner as a study knows it. Fits go on one curve only if their definition and revision are the same."""

    name: str
    definition: str  # see `Variant`
    revision: str

    @classmethod
    def of(cls, variant: Variant) -> "StoredLearner":
        return cls(variant.name, variant.definition, variant.spec.revision)

    @classmethod
    def of_score(cls, column: str) -> "StoredLearner":
        return cls(column, _OUTSIDE_SCORE, "1")

    @classmethod
    def from_identity(cls, name: str, identity: str) -> "StoredLearner":
        definition, has_revision, revision = identity.rpartition(" revision ")
        return cls(name, definition, revision) if has_revision else cls(name, identity, "1")

    @property
    def identity(self) -> str:
        return f"{self.definition} revision {self.revision}"

    @property
    def is_score(self) -> bool:
        """Whether it is a column of another model's probabilities, which goes by the column's name."""
        return self.definition == _OUTSIDE_SCORE

    @property
    def is_superseded(self) -> bool:
        """An earlier revision can no longer be trained, so it is the last to be chosen."""
        return self.variant is not None and not self.runs_by_name

    @cached_property
    def variant(self) -> Variant | None:
        """Today's revision of it; None for a user's classifier, or a learner that is not installed."""
        return None if self.is_score else find_variant(self.definition)

    @property
    def runs_by_name(self) -> bool:
        """Whether its name still means it. A curve that was set apart as an old revision has a name that does not."""
        named = find_variant(self.name) if self.variant else None
        return named is not None and named.definition == self.definition

    def can(self, ability: Ability) -> bool:
        return ability in (self.variant.spec.abilities if self.variant else Ability.NONE)
