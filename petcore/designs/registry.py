"""Every design, by the name under which a study stores it."""

import json

import msgspec

from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design
from petcore.designs.external import External, NoTraining
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit

DESIGNS: dict[str, type[Design]] = {
    design.kind: design for design in (RandomSplit, Folds, ByTime, BySite, External, NoTraining)
}


def design_from_json(text: str) -> Design:
    """Raises ValueError, LookupError or TypeError on text that `Design.to_json` did not write."""
    settings = json.loads(text)
    return msgspec.convert(settings, DESIGNS[settings["kind"]])
