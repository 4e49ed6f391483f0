"""A plan as Set-up holds it: with tables that are not loaded yet, and with where to run it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from petcore.data.catalogue import CATALOGUE, is_available
from petcore.data.dataset import Dataset, Origin, SideRole
from petcore.data.extras import without_roles
from petcore.data.packing import Description
from petcore.importing.loading import load_dataset
from petcore.importing.scored_rows import only_scores
from petcore.learners.training import Execution
from petcore.learners.variants import Variant, find_variant
from petcore.study.joining import Request, join
from petcore.study.plan import Plan
from petcore.study.presets import PRESETS
from petcore.study.storage.reader import Study
from petcore.study.table_names import renamed
from petcore.study.tables import give_roles


@dataclass(frozen=True)
class Source:
    """A data set that can be ticked. Its rows are loaded only when needed, and never by the GUI thread."""

    name: str
    size: tuple[int, int, int] | None  # rows, features and positives; not known of a synthetic set
    hint: str
    load: Callable[[], Dataset] | None  # None until it has been downloaded or located
    fingerprint: str = ""  # known for one that a study holds
    in_memory: bool = False  # as it was imported, with the columns that a study leaves behind
    origin: Origin | None = field(default=None, compare=False)


def described(about: Description, load: Callable[[], Dataset]) -> Source:
    outcome = f"Outcome: {about.schema.event}."
    hint = "\n".join(filter(None, (outcome, *about.origin.notes[:8], about.origin.credit)))
    return Source(
        about.name,
        (about.n_rows, len(about.schema.features), about.n_positive),
        hint,
        load,
        origin=about.origin,
    )


def imported(data: Dataset) -> Source:
    return replace(described(Description.of(data), lambda: data), in_memory=True)


def stored_sources(study: Study) -> dict[str, Source]:
    """Its data sets and its test tables, by name."""
    file = study.file

    def load(name: str) -> Dataset:
        return without_roles(file.dataset(name))

    return {
        name: replace(described(about, partial(load, name)), fingerprint=file.fingerprints[name])
        for name, about in file.descriptions.items()
    }


def stored_columns(study: Study, role: SideRole) -> tuple[str, ...]:
    """Those that have this role in any of its tables."""
    return tuple(dict.fromkeys(name for about in study.file.descriptions.values() for name in about.with_role(role)))


def as_run(stored: Source, used: Source | None) -> Source:
    """A study's data set, with all its columns if it has just been run from an imported table."""
    return replace(used, fingerprint=stored.fingerprint) if used and used.in_memory else stored


def named_source(name: str, located: str = "") -> Source:
    """A set of the catalogue, perhaps the user's own copy of it, or a synthetic one."""
    load = cache(partial(load_dataset, located or name, name=name))
    if name not in CATALOGUE:
        return Source(name, None, "Synthetic. The number is the percentage of labels flipped.", load)
    entry = CATALOGUE[name]
    hint = "\n".join(filter(None, (f"Outcome: {entry.positive}.", entry.caveat, entry.credit)))
    size = entry.n_rows, entry.n_features, entry.n_positive
    return Source(name, size, hint, load if located or is_available(name) else None)


@dataclass(frozen=True)
class Draft:
    plan: Plan
    sources: tuple[Source, ...]  # of the plan's data sets
    jobs: int
    scheduler: str = ""
    test: Source | None = None
    scores: tuple[str, ...] = ()  # they are among the plan's learners too
    subgroups: tuple[str, ...] = ()

    @property
    def _tables(self) -> tuple[Source, ...]:
        return (*self.sources, self.test) if self.test else self.sources

    @property
    def name(self) -> str:
        """For a study that the user has not named."""
        datasets = self.plan.datasets
        for preset in PRESETS.values():
            alike = set(preset.plan.learners) == set(self.plan.learners) and set(datasets) <= set(preset.datasets)
            if alike and preset.datasets and all(name in datasets or not is_bundled(name) for name in preset.datasets):
                return preset.label
        return f"{datasets[0]} and {len(datasets) - 1} more" if len(datasets) > 1 else datasets[0]

    def drawn_from(self, study: Study) -> "Draft":
        """With its stored data sets read from this study, since the file that they came from may have moved."""
        stored = {(s.name, s.fingerprint): s for s in stored_sources(study).values()}

        def drawn(source: Source) -> Source:
            return source if source.in_memory else stored.get((source.name, source.fingerprint), source)

        return replace(self, sources=tuple(map(drawn, self.sources)), test=self.test and drawn(self.test))

    def departure(self, study: Study) -> str:
        """Why this cannot continue the study; empty if it can."""
        ours, its, fingerprints = self.plan, study.file.plan, study.file.fingerprints
        if ours.seed != its.seed:
            return "has another seed"
        if ours.design.trains != its.design.trains:
            return "has another test design"
        if any(fingerprints.get(s.name, s.fingerprint) != s.fingerprint for s in self._tables):
            return "has other data under one of its names"
        comes_with_test = self.test is not None and self.test.name not in fingerprints
        judged = set(stored_columns(study, "score"))
        if set(self.scores) != judged and not (comes_with_test and judged < set(self.scores)):
            return "judges other scores"
        ours_shown, its_shown = (plan.under(ours.designs[-1]) for plan in (ours, its))
        pairs: tuple[tuple[Collection, Collection], ...] = (
            (ours.datasets, its.datasets),
            (ours.learners, its.learners),
            (ours_shown.arms, its_shown.arms),
            (self.subgroups, stored_columns(study, "subgroup")),
        )
        has_all = all(set(a) >= set(b) for a, b in pairs) and ours.repeats >= max(its_shown.arms.values(), default=0)
        return "" if has_all else "has more in it"

    def plan_with(self, study: Study | None) -> Plan:
        """What the open study would hold after the run, or else a new one."""
        if study is None or self.departure(study):
            return self.plan
        plan = study.file.plan.widened(self.plan)
        return replace(plan, arms={**plan.arms, **{arm: 0 for arm, n in study.file.plan.arms.items() if not n}})

    def continues(self, study: Study) -> bool:
        return not self.departure(study)

    def variants(self) -> tuple[Variant, ...]:
        """Those that can be run here: a study may also list outside classifiers."""
        return tuple(filter(None, (find_variant(name) for name in self.plan.learners if name not in self.scores)))

    def request(self) -> Request:
        tables = {source.name: renamed(source.load(), source.name) for source in self._tables if source.load}
        if not self.plan.design.trains:
            return Request(self.plan, {n: only_scores(data, self.scores, self.subgroups) for n, data in tables.items()})
        tables, notes = give_roles(tables, [arm[:2] for arm in self.plan.arms], self.scores, self.subgroups)
        return Request(self.plan, tables, self.variants(), notes)

    def seconds(self, study: Study | None, cancel: np.ndarray) -> float:
        """About how long the missing fits will take on this computer. Slow, so not for the GUI thread."""
        from petcore.study.execution.runner import list_tasks
        from petcore.study.execution.timing import TimeEstimate

        stored = study.file if study and self.continues(study) else None
        whole = join(stored, self.request())
        tasks = list_tasks(whole.plan, whole.tables, whole.variants, stored.finished() if stored else ())
        return TimeEstimate(tasks, whole.tables, Execution(cancel)).seconds_left() / self.jobs


def is_bundled(name: str) -> bool:
    return name not in CATALOGUE or CATALOGUE[name].access == "bundled"
