"""What the setup panel holds, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from petcore.data.catalogue import CATALOGUE, is_available
from petcore.data.dataset import Dataset
from petcore.data.extras import external_table, own_table
from petcore.data.packing import Description
from petcore.importing.loading import load_dataset
from petcore.importing.scored_rows import only_scores
from petcore.learners.training import Execution
from petcore.learners.variants import Variant, find_variant
from petcore.study.evaluation import Evaluation
from petcore.study.plan import Plan, Request
from petcore.study.presets import PRESETS
from petcore.study.storage.reader import Study


@dataclass(frozen=True)
class Source:
    """A data set that can be ticked. Its rows are loaded only when needed, and never by the GUI thread."""

    name: str
    line: str
    hint: str
    load: Callable[[], Dataset] | None  # None until it has been downloaded or located
    fingerprint: str = ""  # known for one that a study holds
    in_memory: bool = False  # as it was imported, with the columns that a study leaves behind


def _line(n_rows: int, n_features: int, positive: str, n_positive: int) -> str:
    return f"{n_rows:,} rows × {n_features:,}, {n_positive / max(n_rows, 1):.0%} ‘{positive}’"


def described(about: Description, load: Callable[[], Dataset]) -> Source:
    outcome = f"Outcome: {about.schema.event}."
    hint = "\n".join(filter(None, (outcome, *about.origin.notes[:8], about.origin.credit)))
    return Source(
        about.name,
        _line(about.n_rows, len(about.schema.features), about.schema.positive_name, about.n_positive),
        hint,
        load,
    )


def imported(data: Dataset) -> Source:
    return replace(described(Description.of(data), lambda: data), in_memory=True)


def stored_sources(study: Study) -> list[Source]:
    def load(name: str) -> Dataset:
        return own_table(study.dataset(name))

    sources = [described(about, partial(load, name)) for name, about in study.descriptions.items()]
    return [replace(source, fingerprint=study.fingerprints[source.name]) for source in sources]


def stored_test(study: Study) -> Source | None:
    name = study.plan.datasets[0]
    for table in stored_columns(study, "test"):
        return Source(table, "", "", lambda: external_table(study.dataset(name)), study.fingerprints[name])
    return None


def stored_columns(study: Study, role: str) -> tuple[str, ...]:
    """Those that have this role in every one of its data sets."""
    names = [[feature.name for feature, its in about.extras if its == role] for about in study.descriptions.values()]
    return tuple(name for name in names[0] if all(name in others for others in names))


def as_run(stored: Source, used: Source | None) -> Source:
    """A study's data set, with all its columns if it has just been run from an imported table."""
    return replace(used, fingerprint=stored.fingerprint) if used and used.in_memory else stored


def named_source(name: str, located: str = "") -> Source:
    """A set of the catalogue, perhaps the user's own copy of it, or a synthetic one."""
    load = cache(partial(load_dataset, located or name, name=name))
    if name not in CATALOGUE:
        return Source(name, "Synthetic, with noisy labels", "The number is the percentage of labels flipped.", load)
    entry = CATALOGUE[name]
    hint = "\n".join(filter(None, (entry.caveat, entry.credit)))
    if located or is_available(name):
        return Source(name, _line(entry.n_rows, entry.n_features, entry.positive, entry.n_positive), hint, load)
    how = "download it" if entry.access == "download" else "locate a copy"
    return Source(name, f"Not included. Tick to {how}.", hint, None)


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
    def name(self) -> str:
        """For a study that the user has not named."""
        datasets = self.plan.datasets
        for preset in PRESETS.values():
            alike = set(preset.plan.learners) == set(self.plan.learners) and set(datasets) <= set(preset.plan.datasets)
            if (
                alike
                and preset.plan.datasets
                and all(name in datasets or not is_bundled(name) for name in preset.plan.datasets)
            ):
                return preset.label
        return f"{datasets[0]} and {len(datasets) - 1} more" if len(datasets) > 1 else datasets[0]

    def drawn_from(self, study: Study) -> "Draft":
        """With its stored data sets read from this study, since the file that they came from may have moved."""
        stored = {(s.name, s.fingerprint): s for s in (*stored_sources(study), stored_test(study)) if s}

        def drawn(source: Source) -> Source:
            return source if source.in_memory else stored.get((source.name, source.fingerprint), source)

        return replace(self, sources=tuple(map(drawn, self.sources)), test=self.test and drawn(self.test))

    def departure(self, study: Study) -> str:
        """Why this cannot continue the study; empty if it can."""
        ours, its = self.plan, study.plan
        if ours.seed != its.seed:
            return "has another seed"
        if ours.design != its.design:
            return "has another test design"
        if any(study.fingerprints.get(s.name, s.fingerprint) != s.fingerprint for s in self.sources):
            return "has other data under one of its names"
        if self.test and not self.test.fingerprint:
            return "has another test table"
        if set(self.scores) != set(stored_columns(study, "score")):
            return "judges other scores"
        pairs = (
            (ours.datasets, its.datasets),
            (ours.learners, its.learners),
            (ours.train_percents, its.train_percents),
            (self.subgroups, stored_columns(study, "subgroup")),
        )
        return "" if ours.repeats >= its.repeats and all(set(a) >= set(b) for a, b in pairs) else "has more in it"

    def continues(self, study: Study) -> bool:
        return not self.departure(study)

    def variants(self) -> tuple[Variant, ...]:
        """Those that can be run here: a study may also list outside classifiers."""
        return tuple(filter(None, (find_variant(name) for name in self.plan.learners if name not in self.scores)))

    def request(self) -> Request:
        plan, test = self.plan, self.test.load() if self.test and self.test.load else None
        evaluation = Evaluation(test=test, scores=self.scores, subgroups=self.subgroups).continuing(plan.design)
        prepare = partial(only_scores, scores=self.scores, subgroups=self.subgroups)
        tables = (source.load() for source in self.sources if source.load)
        datasets = tuple(map(evaluation.prepare if plan.design.trains else prepare, tables))
        return Request(datasets, self.variants(), plan.train_percents, plan.repeats, plan.seed, plan.design)

    def seconds(self, study: Study | None, cancel: np.ndarray) -> float:
        """About how long the missing fits will take on this computer. Slow, so not for the GUI thread."""
        from petcore.study.execution.runner import list_tasks
        from petcore.study.execution.timing import TimeEstimate

        datasets = {data.name: data for data in self.request().datasets}
        finished = study.finished() if study and self.continues(study) else ()
        tasks = list_tasks(self.plan, datasets, self.variants(), finished)
        return TimeEstimate(tasks, datasets, Execution(cancel)).seconds_left() / self.jobs


def is_bundled(name: str) -> bool:
    return name not in CATALOGUE or CATALOGUE[name].access == "bundled"
