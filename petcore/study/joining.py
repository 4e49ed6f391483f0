"""Joining a request to a stored study, so that no curve mixes unlike fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from petcore.data.classes import refuse_classes
from petcore.data.dataset import Dataset, SideColumn
from petcore.data.extras import without_columns
from petcore.data.groups import numbered
from petcore.data.weights import is_weighted
from petcore.errors import PetError, unknown
from petcore.learners.plugins import why_broken
from petcore.learners.variants import Variant, parse_variant
from petcore.study.plan import Conflict, Plan
from petcore.study.records import StoredLearner
from petcore.study.splits import TablesByDesign, is_supplied, supplying_size, tables_by_design
from petcore.study.storage.study_file import StudyFile
from petcore.study.weighting import check_weighting


@dataclass(frozen=True)
class Request:
    """A plan to run, with the tables and the learners that it names. A stored study supplies any that it holds."""

    plan: Plan
    datasets: Mapping[str, Dataset] = field(default_factory=dict)  # test tables too
    variants: Sequence[Variant] = ()
    notes: Sequence[str] = ()  # to tell the user
    model: str | None = None  # the learner to report, if it is named before any result is seen


class Joined(NamedTuple):
    """The whole study that results."""

    plan: Plan
    datasets: dict[str, Dataset]  # as they are stored
    tables: TablesByDesign  # as they are used
    learners: dict[str, StoredLearner]  # the earlier ones first
    variants: list[Variant]  # those that can be run
    notes: list[str]


def join(stored: StudyFile | None, request: Request) -> Joined:
    """Raises PetError unless all of it can be run."""
    asked = request.plan
    if stored and asked.seed != stored.plan.seed:
        raise Conflict(f"The study was run with seed {stored.plan.seed}, not {asked.seed}. Start a new study for that.")
    plan = stored.plan.widened(asked) if stored else asked
    if not all(design.trains for design in plan.designs) and (request.variants or plan.designs[1:]):
        raise Conflict("The study judges outside scores, and has no rows to train on. Start a new study for that.")

    datasets = _join_datasets(stored, request.datasets)
    scores = {name: tuple(data.with_role("score")) for name, data in datasets.items() if data.with_role("score")}
    known = list(stored.learners.values()) if stored else []
    weighted = any(is_weighted(datasets[name]) for name in plan.datasets)
    columns = [name for names in scores.values() for name in names]
    learners, variants, notes = _join_learners(known, request.variants, columns, weighted)
    plan = replace(plan, learners=tuple(learners), scores=scores)
    plan.check()
    if request.model not in (None, *learners):
        raise unknown("learner of this study called", str(request.model), learners)
    tables = tables_by_design(plan.arms, datasets)
    for (name, design), (own, tested) in tables.items():
        if tested.with_role("score"):
            refuse_classes(tested.schema, "A column of scores")
        if plan.under(design).class_shares:
            refuse_classes(own.schema, "A class share")
        if variants and not own.features:
            raise PetError(f"{name}: no column is left to learn from.")
        judged = [score for score in plan.under(design).learners if learners[score].is_score]
        if absent := [score for score in judged if score not in tested.with_role("score")]:
            raise PetError(f"{name} needs the score '{absent[0]}' too, as the study's other data has (--scores).")
    check_weighting(plan, tables)
    plan, short = _within_supply(plan, tables, stored.plan if stored else Plan())
    return Joined(plan, datasets, tables, learners, variants, [*request.notes, *notes, *short])


def _within_supply(plan: Plan, tables: TablesByDesign, earlier: Plan) -> tuple[Plan, list[str]]:
    """The plan without repeats for the class shares that a table cannot supply, and a note for each such table."""
    short = [arm for arm, n in plan.arms.items() if not is_supplied(arm, tables[arm[:2]].own, plan.seed, n)]
    notes = []
    for name, design in dict.fromkeys(arm[:2] for arm in short):
        its = [arm for arm in short if arm[:2] == (name, design)]
        shares, data = sorted({arm.class_share for arm in its if arm.class_share}), tables[name, design].own
        from_size: dict[float, list[str]] = {}
        for share in shares:
            least = min(arm.train_percent for arm in its if arm.class_share == share)
            from_size.setdefault(least, []).append(f"{share:g}%")
        cases = [
            f"{' or '.join(each)} positives from a training size of {size:g}% up" for size, each in from_size.items()
        ]
        size = supplying_size(design, data, shares, plan.seed, plan.under(design).repeats)
        notes.append(
            f"{name}, where {data.labels.mean():.1%} of the rows are positive, cannot supply {', or '.join(cases)}: "
            f"one class has too few rows. Those are left out. A training size of {size:g}% would allow every share."
        )
    return replace(plan, arms={**plan.arms, **{arm: earlier.arms.get(arm, 0) for arm in short}}), notes


def _join_learners(
    stored: Sequence[StoredLearner], asked: Sequence[Variant], scores: Sequence[str], weighted: bool
) -> tuple[dict[str, StoredLearner], list[Variant], list[str]]:
    """Every learner and outside score by name; the learners that can be run; and notes on those that cannot."""
    named = {variant.name for variant in asked}
    continued = [parse_variant(old.name, stored=True) for old in stored if old.runs_by_name and old.name not in named]
    broken = {each.name: why for each in (*continued, *asked) if (why := why_broken(each.spec, weighted=weighted))}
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
    return learners, list(runnable.values()), notes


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


def _join_datasets(stored: StudyFile | None, asked: Mapping[str, Dataset]) -> dict[str, Dataset]:
    """Every table of the study by name. One that is asked for again may bring more columns with roles."""
    if stored is None:
        return dict(asked)
    datasets = {name: stored.dataset(name) for name in stored.descriptions}
    for name, data in asked.items():
        joined = same_table(stored, name, data) if name in datasets else data
        if joined is None:
            raise Conflict(
                f"The study already holds other data under the name '{name}' (other rows, import choices or scores). "
                "Rename it, or start a new study."
            )
        datasets[name] = joined
    return datasets


def same_table(stored: StudyFile, name: str, new: Dataset) -> Dataset | None:
    """The study's table of that name with what `new` adds to it. None if `new` would change any of its fits."""
    old = stored.dataset(name)
    known = {(column.name, column.role): column for column in old.extras}
    if len(old) != len(new) or not all(_agree(c, known.get((c.name, c.role), c)) for c in new.extras):
        return None
    extras = old.extras + tuple(column for column in new.extras if (column.name, column.role) not in known)
    new = without_columns(new, [score for scores in stored.plan.scores.values() for score in scores])
    if not np.array_equal(_grouping(old), _grouping(new)):
        return None
    new = replace(new, name=name, groups=old.groups, extras=extras)  # the groups' numbers decide the splits
    if new.fingerprint == old.fingerprint:
        return old if extras == old.extras else replace(old, extras=extras)
    # Format 2 kept no time or site among the features. The whole table takes the place of that one.
    designs = {arm.design for arm in stored.plan.arms if name in (arm.dataset, arm.tested)}
    is_same = all(design.prepare(new).fingerprint == design.prepare(old).fingerprint for design in designs)
    return new if is_same else None


def _agree(one: SideColumn, other: SideColumn) -> bool:
    """Whether they part the rows alike. Format 2 has times to seven digits, and may number sites in another order."""
    if one.feature.kind == "nominal":
        return np.array_equal(numbered(one.values), numbered(other.values))
    kind = np.float32 if one.role == "time" else np.float64
    return np.array_equal(one.values.astype(kind), other.values.astype(kind), equal_nan=True)


def _grouping(data: Dataset) -> np.ndarray:
    return np.arange(len(data)) if data.groups is None else numbered(data.groups)
