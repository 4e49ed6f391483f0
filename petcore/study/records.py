"""The records that a study holds."""

from dataclasses import dataclass
from functools import cached_property

from petcore.learners.variants import Variant, find_variant


@dataclass(frozen=True)
class StoredLearner:
    """A learner as a study knows it. Fits go on one curve only if their definition and revision are the same."""

    name: str
    definition: str  # see `Variant`
    revision: str

    @classmethod
    def of(cls, variant: Variant) -> "StoredLearner":
        return cls(variant.name, variant.definition, str(variant.learner.revision))

    @classmethod
    def from_identity(cls, name: str, identity: str) -> "StoredLearner":
        definition, has_revision, revision = identity.rpartition(" revision ")
        return cls(name, definition, revision) if has_revision else cls(name, identity, "1")

    @property
    def identity(self) -> str:
        return f"{self.definition} revision {self.revision}"

    @cached_property
    def variant(self) -> Variant | None:
        """Today's revision of it; None for a user's classifier, or a learner that is not installed."""
        return find_variant(self.definition)
