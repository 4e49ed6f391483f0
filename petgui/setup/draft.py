"""What the setup panel holds, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from petcore.data.catalogue import CATALOGUE, is_available
from petcore.data.dataset import Dataset
from petcore.data.packing import Description
from petcore.importing.loading import load_dataset
from petcore.learners.training import Execution
from petcore.learners.variants import Variant, find_variant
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
    fingerprint: str = ""  # known for one that comes from a study


def _line(n_rows: int, n_features: int, positive: str, n_positive: int) -> str:
    return f"{n_rows:,} rows × {n_features:,}, {n_positive / max(n_rows, 1):.0%} ‘{positive}’"


def described(about: Description, load: Callable[[], Dataset]) -> Source:
    outcome = f"Positive: {about.schema.target} is {about.schema.positive}."
    hint = "\n".join(filter(None, (outcome, *about.origin.notes[:8], about.origin.credit)))
    return Source(
        about.name, _line(about.n_rows, len(about.schema.features), about.schema.positive, about.n_positive), hint, load
    )


def stored_sources(study: Study) -> list[Source]:
    sources = [described(about, partial(study.dataset, name)) for name, about in study.descriptions.items()]
    return [replace(source, fingerprint=study.fingerprints[source.name]) for source in sources]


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

    @property
    def name(self) -> str:
        """For a study that the user has not named."""
        datasets = self.plan.datasets
        for preset in PRESETS.values():
            alike = set(preset.plan.learners) == set(self.plan.learners) and set(datasets) <= set(preset.plan.datasets)
            if alike and all(name in datasets or not is_bundled(name) for name in preset.plan.datasets):
                return preset.label
        return f"{datasets[0]} and {len(datasets) - 1} more" if len(datasets) > 1 else datasets[0]

    def drawn_from(self, study: Study) -> "Draft":
        """With its stored data sets read from this study, since the file that they came from may have moved."""
        stored = {(source.name, source.fingerprint): source for source in stored_sources(study)}
        return replace(self, sources=tuple(stored.get((s.name, s.fingerprint), s) for s in self.sources))

    def departure(self, study: Study) -> str:
        """Why this cannot continue the study; empty if it can."""
        ours, its = self.plan, study.plan
        if ours.seed != its.seed:
            return "has another seed"
        if ours.design != its.design:
            return "has another test design"
        if any(study.fingerprints.get(s.name, s.fingerprint) != s.fingerprint for s in self.sources):
            return "has other data under one of its names"
        pairs = (
            (ours.datasets, its.datasets),
            (ours.learners, its.learners),
            (ours.train_percents, its.train_percents),
        )
        return "" if ours.repeats >= its.repeats and all(set(a) >= set(b) for a, b in pairs) else "has more in it"

    def continues(self, study: Study) -> bool:
        return not self.departure(study)

    def variants(self) -> tuple[Variant, ...]:
        """Those that can be run here: a study may also list outside classifiers."""
        return tuple(filter(None, map(find_variant, self.plan.learners)))

    def request(self) -> Request:
        plan, datasets = self.plan, tuple(source.load() for source in self.sources if source.load)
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
