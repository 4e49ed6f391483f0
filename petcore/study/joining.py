"""Joining a request's learners and data sets to those of a stored study, so that no curve mixes unlike fits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.variants import Variant, find_variant
from petcore.study.plan import Conflict
from petcore.study.records import StoredLearner


def join_learners(
    stored: Sequence[StoredLearner], asked: Sequence[Variant]
) -> tuple[dict[str, StoredLearner], dict[str, Variant]]:
    """By name: every learner of the study, stored ones first; and those that can be run."""
    continued = [
        variant
        for learner in stored
        if (variant := find_variant(learner.name)) and variant.definition == learner.definition
    ]
    today = {(variant.name, variant.definition): StoredLearner.of(variant) for variant in (*continued, *asked)}
    learners: dict[str, StoredLearner] = {}
    for learner in stored:
        if today.get((learner.name, learner.definition), learner) != learner:  # its output has changed since
            learner = replace(learner, name=f"{learner.name} (revision {learner.revision})")
        if learner.name in learners:
            raise Conflict(f"The study holds two learners that would both be named '{learner.name}'. Start a new one.")
        learners[learner.name] = learner

    runnable: dict[str, Variant] = {}
    for variant in (*continued, *asked):
        learner = StoredLearner.of(variant)
        known = {other.identity for other in learners.values()}
        is_ours = bool(variant.learner.family)
        if is_ours and learner.name not in learners and learner.identity in known:
            continue  # the same settings, spelled another way
        if learners.setdefault(learner.name, learner) != learner:
            raise Conflict(
                f"The study already has another classifier named '{variant.name}'. Give this one a new name."
            )
        runnable[variant.name] = variant
    return learners, runnable


def join_datasets(stored: Mapping[str, str], asked: Sequence[Dataset]) -> dict[str, Dataset]:
    """The data sets asked for, by name. `stored` has the study's fingerprints."""
    by_name: dict[str, Dataset] = {}
    for data in asked:
        if by_name.setdefault(data.name, data).fingerprint != data.fingerprint:
            raise PetError(f"Two different data sets are both named '{data.name}'. Rename one of them.")
        if stored.get(data.name, data.fingerprint) != data.fingerprint:
            raise Conflict(
                f"The study already holds other data under the name '{data.name}' (other rows, or other import "
                "choices). Rename it, or start a new study."
            )
    return by_name
