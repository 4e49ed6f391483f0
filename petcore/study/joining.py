"""Joining a request's learners and data sets to those of a stored study, so that no curve mixes unlike fits."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.learners.plugins import why_broken
from petcore.learners.variants import Variant, parse_variant
from petcore.study.plan import Conflict
from petcore.study.records import StoredLearner
from petcore.study.storage.reader import Study


class JoinedLearners(NamedTuple):
    stored: dict[str, StoredLearner]  # every learner of the study, the earlier ones first
    runnable: dict[str, Variant]
    notes: list[str]  # on those that cannot be run


def join_learners(stored: Sequence[StoredLearner], asked: Sequence[Variant], scores: Sequence[str]) -> JoinedLearners:
    """`scores` are the columns of outside scores, which stand beside the learners."""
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

    for name in scores:
        if not learners.setdefault(name, StoredLearner.of_score(name)).is_score:
            raise PetError(f"The score '{name}' has the name of one of the learners. Rename its column.")

    idle = [name for name in learners if name not in (*runnable, *broken, *scores)]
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


def join_datasets(stored: Study | None, asked: Sequence[Dataset]) -> dict[str, Dataset]:
    """Every data set of the study by name. One that is asked for again may bring more scores and subgroups."""
    by_name: dict[str, Dataset] = {}
    for data in asked:
        if by_name.setdefault(data.name, data).fingerprint != data.fingerprint:
            raise PetError(f"Two different data sets are both named '{data.name}'. Rename one of them.")
    for old in map(stored.dataset, stored.plan.datasets) if stored else ():
        by_name[old.name] = _joined(old, by_name[old.name]) if old.name in by_name else old
    return by_name


def _joined(old: Dataset, new: Dataset) -> Dataset:
    known = {(column.name, column.role): column.values for column in old.extras}
    shared = [
        (column.values, known[column.name, column.role]) for column in new.extras if (column.name, column.role) in known
    ]
    if old.fingerprint != new.fingerprint or not all(np.array_equal(*pair, equal_nan=True) for pair in shared):
        ways = "other rows, or other import choices" + (", scores or test table" if old.extras or new.extras else "")
        raise Conflict(
            f"The study already holds other data under the name '{new.name}' ({ways}). Rename it, or start a new study."
        )
    added = tuple(column for column in new.extras if (column.name, column.role) not in known)
    return replace(old, extras=old.extras + added) if added else old


def shared_scores(datasets: Collection[Dataset]) -> list[str]:
    """The names of the outside scores, which every data set must have."""
    names = list(dict.fromkeys(name for data in datasets for name in data.with_role("score")))
    for data in datasets:
        if absent := [name for name in names if name not in data.with_role("score")]:
            raise PetError(f"{data.name} needs the score '{absent[0]}' too, as the study's other data has (--scores).")
    return names
