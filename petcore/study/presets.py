"""Ready-made plans."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from petcore.designs.random_split import RandomSplit
from petcore.study.plan import Plan


@dataclass(frozen=True)
class Preset:
    label: str
    description: str
    plan: Plan


def _read() -> dict[str, Preset]:
    tables = tomllib.loads((files("pet_resources") / "presets.toml").read_text(encoding="utf-8"))
    presets: dict[str, Preset] = {}
    for name, table in tables.items():
        label, description = table.pop("label"), table.pop("description")
        if "datasets_of" in table:
            table["datasets"] = presets[table.pop("datasets_of")].plan.datasets
        table["design"] = RandomSplit(table.pop("test_percent", None))
        fields: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
        }
        presets[name] = Preset(label, description, Plan(**fields))
    return presets


PRESETS = _read()
