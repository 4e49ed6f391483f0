"""Ready-made options for a run."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

from petcore.designs.random_split import RandomSplit
from petcore.learners.registry import PAPER_LEARNERS
from petcore.study.percents import read_percents
from petcore.study.plan import Plan, arms_of


@dataclass(frozen=True)
class Preset:
    label: str
    description: str
    datasets: tuple[str, ...]
    options: dict[str, Any]  # keywords of `run_study`

    @cached_property
    def plan(self) -> Plan:
        """What it runs if nothing else is asked for."""
        options, design = self.options, RandomSplit(self.options.get("test_size"))
        sizes = read_percents("training size", options["train_sizes"])
        arms = arms_of(self.datasets, design, sizes, options["repeats"], options.get("class_shares", ()))
        return Plan(arms, tuple(options["learners"]))


def _read() -> dict[str, Preset]:
    tables = tomllib.loads((files("pet_resources") / "presets.toml").read_text(encoding="utf-8"))
    paper = {
        "learners": PAPER_LEARNERS,
        "train_sizes": RandomSplit.default_sizes,
        "repeats": RandomSplit.default_repeats,
    }
    presets: dict[str, Preset] = {}
    for name, table in tables.items():
        datasets = presets[table.pop("datasets_of")].datasets if "datasets_of" in table else table.pop("datasets")
        presets[name] = Preset(table.pop("label"), table.pop("description"), tuple(datasets), paper | table)
    return presets


PRESETS = _read()
