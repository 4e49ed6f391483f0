"""Joining a request's learners and data sets to those of a stored study, so that no curve mixes unlike fits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.plugins import why_broken
from petcore.learners.variants import Variant, parse_variant
from petcore.study.plan import Conflict
from petcore.study.records import StoredLearner


class JoinedLearners(NamedTuple):
    stored: dict[str, StoredLearner]  # every learner of the study, the earlier ones first
    runnable: dict[str, Variant]
    notes: list[str]  # on those that cannot be run


def join_learners(stored: Sequence[StoredLearner], asked: Sequence[Variant]) -> JoinedLearners:
    named = {variant.name for variant in asked}
    continued = [parse_variant(old.name) for old in stored if old.runs_by_name and old.name not in named]
    broken = {variant.name: problem for variant in (*continued, *asked) if (problem := why_broken(variant.spec))}
    variants = [variant for variant in (*continued, *asked) if variant.name not in broken]
    if broken and not (variants or stored):
        raise PetError(next(iter(broken.values())))

    learners, runnable = _set_old_revisions_apart(stored, variants), {}
    for variant in variants:
        learner = StoredLearner.of(variant)
        is_known = learner.identity in {other.identity for other in learners.values()}
        if is_known and learner.name not in learners and variant.spec.source != "python":
            continue  # the same settings, spelled another way
        if learners.setdefault(learner.name, learner) != learner:
            raise Conflict(
                f"The study already has another classifier named '{variant.name}'. Give this one a new name."
            )
        runnable[variant.name] = variant

    idle = [name for name in learners if name not in runnable and name not in broken]
    notes = [f"{problem} Going on without it." for problem in broken.values()]
    if idle:
        notes.append(
            f"These keep their fits and get no new ones: {', '.join(idle)}. Each is an earlier revision, a plug-in "
            "that is not installed, or a classifier from Python that was not given again."
        )
    return JoinedLearners(learners, runnable, notes)


def _set_old_revisions_apart(stored: Sequence[StoredLearner], variants: Sequence[Variant]) -> dict[str, StoredLearner]:
    """The stored learners by name, with those renamed whose output has changed since."""
    revisions = {(variant.name, variant.definition): variant.spec.revision for variant in variants}
    learners: dict[str, StoredLearner] = {}
    for learner in stored:
        if revisions.get((learner.name, learner.definition), learner.revision) != learner.revision:
            learner = replace(learner, name=f"{learner.name} (revision {learner.revision})")
        if learner.name in learners:
            raise Conflict(f"The study holds two learners that would both be named '{learner.name}'. Start a new one.")
        learners[learner.name] = learner
    return learners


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
