"""Every design, by the name under which a study stores it."""

import json
from dataclasses import fields

from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design
from petcore.designs.external import External, NoTraining
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit

DESIGNS = {design.kind: design for design in (RandomSplit, Folds, ByTime, BySite, External, NoTraining)}


def design_from_json(text: str) -> Design:
    """Raises ValueError, LookupError or TypeError on text that `Design.to_json` did not write."""
    settings = dict(json.loads(text))
    design = DESIGNS[settings.pop("kind")](**settings)
    for field in fields(design):
        if not isinstance(getattr(design, field.name), field.type):  # type: ignore[arg-type]
            raise TypeError(f"the design's {field.name} is of the wrong type")
    return design
