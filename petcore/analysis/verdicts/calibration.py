"""Can the probabilities be taken at face value? The whole calibration curve decides."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from petcore.analysis.classes import AllClasses
from petcore.analysis.evidence import Evidence
from petcore.analysis.verdicts.verdict import Status, Verdict
from petcore.evaluation.calibration_curve import ICI, Curve
from petcore.evaluation.calibration_line import INTERCEPT, SLOPE

# A gap matters once it is as large as this error in the log odds would cause, and this part of the rarer class.
_LOG_ODDS, _LEAST_SHARE = 0.1, 0.02
_LARGE = 2.5  # times that; a model is well calibrated only if a gap so large is ruled out
_MINOR = 0.05  # a stretch of the curve with less than this part of the gap is not named
_SHAPES = {  # by where the curve lies from left to right: 1 above the diagonal, and -1 below
    (1, -1): "too extreme",
    (-1, 1): "too moderate",
    (1, -1, 1): "too low at both ends, and too high in the middle",
    (-1, 1, -1): "too high at both ends, and too low in the middle",
}


class Stretch(NamedTuple):
    """The rows with a probability from `first` to `last`."""

    first: float
    last: float
    predicted: float  # their mean probability
    observed: float  # the share of them that is positive


@dataclass(frozen=True, kw_only=True)
class Calibration(Verdict):
    overall: Stretch | None = None  # None where it is undefined
    worst: Stretch | None = None  # of a fault that is more than a shift: where most of the gap lies
    positive: str = ""  # of a verdict on several classes: the one with the largest fault

    @property
    def word(self) -> str:
        """For a cell of a table: the fault, such as "too high"; or "well calibrated", or "cannot tell"."""
        if self.status in ("unclear", "undefined"):
            return "cannot tell"
        return self.headline.removeprefix("Probabilities ").lower() + (self.positive and f" for {self.positive}")


def judge_calibration(evidence: Evidence, model: str) -> Calibration:
    """A fault is named only if the mean gap is both clearly above 0 and large enough to matter."""
    if isinstance(evidence, AllClasses):
        return _of_the_worst_class(evidence, model)
    figures = {measure.name: evidence.estimate(measure, model) for measure in (ICI, INTERCEPT, SLOPE)}
    gap, intercept, slope = figures.values()
    if gap.cause:
        return Calibration("undefined", "Calibration cannot be judged", figures)
    curve, reach = evidence.curve(model)
    p, overall = curve.counts.probabilities, _stretch(curve, slice(None))
    overall = overall._replace(predicted=overall.predicted * evidence.expected_ratio(model))
    share = (overall.predicted + overall.observed) / 2
    least = _LEAST_SHARE * max(min(share, 1 - share), 1e-4)
    matters = max(_LOG_ODDS * np.average(p * (1 - p), weights=curve.rows), least)
    if gap.low > 0 and gap.value >= matters:
        fault, worst = _fault(curve, reach, overall, gap.value, slope.value)
        return Calibration("poor", f"Probabilities {fault}", figures, overall=overall, worst=worst)

    line_is_off = intercept.excludes(0) and abs(intercept.value) > _LOG_ODDS
    line_is_off |= slope.excludes(1) and abs(slope.value - 1) > _LOG_ODDS
    is_sound = gap.high < (matters if line_is_off else _LARGE * matters) and 0 < overall.observed < 1
    status: Status = "good" if is_sound else "unclear"
    return Calibration(status, "Well calibrated" if is_sound else "Calibration is uncertain", figures, overall=overall)


def _of_the_worst_class(evidence: AllClasses, model: str) -> Calibration:
    """A class that cannot be judged, as when no test row has it, counts neither way."""
    verdicts = {label: judge_calibration(evidence.of_class(label), model) for label in evidence.data.schema.classes}
    order = ("poor", "unclear", "good", "undefined")
    label = min(verdicts, key=lambda each: (order.index(verdicts[each].status), -verdicts[each].figures["ici"].value))
    worst = verdicts[label]
    return replace(worst, positive=label) if worst.status == "poor" else worst


def _stretch(curve: Curve, cells: slice) -> Stretch:
    p, rows = curve.counts.probabilities[cells], curve.rows[cells]
    return Stretch(p[0], p[-1], p @ rows / rows.sum(), curve.counts.positives[cells].sum() / rows.sum())


def _fault(curve: Curve, reach: float, overall: Stretch, gap: float, slope: float) -> tuple[str, Stretch | None]:
    """Named by the stretches on either side of the diagonal in which the positives are clearly too many, or too few."""
    p, sides = curve.counts.probabilities, np.where(curve.gaps < 0, -1, 1)
    starts = np.flatnonzero(np.diff(sides, prepend=0))
    parts = np.add.reduceat(curve.rows * np.abs(curve.gaps), starts)
    excess = np.add.reduceat(curve.counts.positives - curve.rows * p, starts)
    is_clear = excess * sides[starts] > reach * np.sqrt(np.add.reduceat(curve.rows * p * (1 - p), starts))
    largest = int(np.argmax(parts))
    named = is_clear & (parts >= _MINOR * parts.sum())
    named[largest] = True
    shape = tuple(side for side, _ in groupby(sides[starts[named]].tolist()))
    worst = _stretch(curve, slice(starts[largest], np.append(starts, len(p))[largest + 1]))

    shift = overall.observed - overall.predicted
    level = "" if abs(shift) < gap / 2 else "too low" if shift > 0 else "too high"
    if len(shape) == 1:
        return (level, None) if level else (f"too {'low' if shape[0] > 0 else 'high'} in part of their range", worst)
    if len(shape) == 2 and shape[1] * (slope - 1) < _LOG_ODDS / 2:  # the slope beside it would say otherwise
        shape = ()
    fault = _SHAPES.get(shape, "too high in some ranges, and too low in others")
    return f"{level} and {fault}" if level and len(shape) == 2 else fault, worst
