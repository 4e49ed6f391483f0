"""What to do next, and whether more rows would help."""

from dataclasses import dataclass
from typing import Literal

from petcore.analysis.classes import AllClasses
from petcore.analysis.evidence import Evidence, Splits
from petcore.analysis.forecast import Declined, Forecast, forecast
from petcore.analysis.grid import Grid
from petcore.analysis.inference import Interval
from petcore.analysis.verdicts.verdict import Status, Verdict

Step = Literal[
    "both outcomes",
    "direction",
    "other model",
    "inputs",
    "cut-off",
    "recalibrate",
    "other design",
    "elsewhere",
    "more tests",
    "classes",
    "threshold",
]
_STEPS: dict[Step, tuple[Status, str]] = {
    "both outcomes": ("undefined", "Test on rows with both outcomes"),
    "direction": ("poor", "Check which way it runs"),
    "other model": ("poor", "Look at the recommended model"),
    "inputs": ("poor", "Check the outcome and the columns"),
    "cut-off": ("good", "Choose a cut-off"),
    "recalibrate": ("poor", "Recalibrate it"),
    "other design": ("good", "See how it did on other rows"),
    "elsewhere": ("good", "Test it on other rows"),
    "more tests": ("unclear", "Test it on more rows"),
    "classes": ("good", "Look at the classes that matter most"),
    "threshold": ("good", "Choose a threshold"),
}
OUTLOOKS: dict[str, tuple[Status, str]] = {
    "perfect": ("poor", "More rows cannot help"),
    "flat": ("poor", "More rows have not helped so far"),
    "little": ("poor", "More rows would bring little"),
    "helps": ("good", "More rows should help"),
    "unclear": ("unclear", "It is not clear that more rows would help"),
}


@dataclass(frozen=True, kw_only=True)
class NextStep(Verdict):
    step: Step


@dataclass(frozen=True)
class MoreRows(Verdict):
    """Its figure is the `gain` in the Brier score with twice the rows, and its band."""

    forecast: Forecast | None = None


def next_step(
    evidence: Evidence, model: str, ranking: Verdict, calibration: Verdict, *, has_leader: bool, has_harder_test: bool
) -> NextStep:
    """The first thing that stands between the model and its use."""
    needs: dict[Step, bool] = {
        "both outcomes": ranking.status == "undefined",
        "direction": ranking.status == "poor",
        "other model": ranking.status == "unclear" and has_leader,
        "inputs": ranking.status == "unclear",
        "cut-off": model in evidence.markers,
        "recalibrate": calibration.status == "poor",
        "other design": isinstance(evidence.underlying, Splits) and has_harder_test,
        "elsewhere": isinstance(evidence.underlying, Splits),
        "more tests": calibration.status != "good",
        "classes": isinstance(evidence, AllClasses),
        "threshold": True,
    }
    step = next(step for step, is_needed in needs.items() if is_needed)
    return NextStep(*_STEPS[step], step=step)


def judge_more_rows(curve: Grid) -> MoreRows:
    """From one learner's fits on one data set, at every training size."""
    try:
        fitted = forecast(curve, "mse")
    except Declined as reason:
        return MoreRows("undefined", "There is no forecast", {"gain": Interval(float("nan"), cause=str(reason))})
    return MoreRows(*OUTLOOKS[fitted.status], {"gain": Interval(*fitted.gain(2))}, fitted)
