"""A verdict as plain data."""

from dataclasses import dataclass, field
from typing import Literal

from petcore.analysis.inference import Interval

Status = Literal[
    "good",
    "unclear",  # the intervals leave it open
    "poor",
    "undefined",  # the measure that it needs has no value, which counts neither for the model nor against it
]


@dataclass(frozen=True)
class Verdict:
    status: Status
    headline: str  # a few words, with a capital and no full stop
    figures: dict[str, Interval] = field(default_factory=dict)  # what it rests on, by the measures' names
