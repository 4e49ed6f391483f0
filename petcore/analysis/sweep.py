"""Sweeps: variants of a learner that differ in one setting."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from petcore.analysis.evidence import Evidence
from petcore.analysis.gains import gains, judged
from petcore.analysis.grid import Grid
from petcore.learners.settings import SETTINGS, Value
from petcore.learners.variants import variant_name
from petcore.study.records import StoredLearner


@dataclass(frozen=True)
class Sweep:
    name: str  # the learner, with the settings that its variants share
    setting: str
    learners: dict[Value, str]  # by the setting's value, ascending; None, which is no limit, comes last


def find_sweeps(learners: Iterable[StoredLearner]) -> list[Sweep]:
    """Every set of two or more that differ in one setting alone, however they came into the study."""
    families: dict[tuple[str, str, str], dict[Value, str]] = {}
    for learner in learners:
        if (variant := learner.variant) is None or not learner.runs_by_name:
            continue
        defaults = {**variant.spec.defaults, "recalibrate": "none"}
        changed = {key: value for key, value in variant.settings.items() if value != defaults.get(key)}
        for setting in SETTINGS.keys() & variant.settings:
            name = variant_name(variant.spec.name, {key: value for key, value in changed.items() if key != setting})
            families.setdefault((setting, name, learner.revision), {})[variant.settings[setting]] = learner.name
    return [
        Sweep(name, setting, {value: names[value] for value in _in_order(setting, names)})
        for (setting, name, _), names in sorted(families.items())
        if len(names) > 1
    ]


def _in_order(setting: str, values: Iterable[Value]) -> list[Value]:
    words = SETTINGS[setting].words
    return sorted(values, key=lambda value: float("inf") if value is None else words.index(value) if words else value)


def against_best(sweep: Sweep, grid: Grid, metric: str, rows: Evidence | None) -> pd.DataFrame:
    """A row for each value, with its `gains` over the value that has the best mean."""
    names = list(sweep.learners.values())
    best = grid.only(learners=names).ranked(metric)[0]
    table = judged(gains(grid, metric, names, best, rows).assign(metric=metric))
    return table.assign(learner=names, is_best=[name == best for name in names])
