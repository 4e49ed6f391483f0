"""Axes and marks that several topics share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from petcore.evaluation.registry import METRICS
from petcore.report.chart import GUIDE, Axis, Line, Link, Style

UNIT = (-0.02, 1.02)  # 0 to 1, with room for markers at the ends


def metric_label(metric: str) -> str:
    return f"{METRICS[metric].label} ({'higher' if METRICS[metric].higher_is_better else 'lower'} is better)"


def in_sentence(metric: str) -> str:
    """The metric's label with no capital, unless it is an abbreviation or a name."""
    label = METRICS[metric].label
    return label if label[:2].isupper() or metric == "mse" else label[0].lower() + label[1:]


def span(*values: ArrayLike, margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold every finite value."""
    found = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    found = found[np.isfinite(found)]
    if not len(found):
        return 0.0, 1.0
    low, high = float(found.min()), float(found.max())
    room = (high - low) * margin if high - low > 1e-9 else max(abs(high) * 0.1, 0.01)
    return low - room, high + room


def size_axis(train_percents: Sequence[float]) -> Axis:
    crowded = len(train_percents) > 1 and np.diff(train_percents).min() < np.ptp(train_percents) / 9
    ticks = None if crowded else {size: f"{size:g}" for size in train_percents}
    return Axis("Training size (% of rows)", span(train_percents), ticks)


def log_axis(label: str, logs: ArrayLike) -> Axis:
    """An axis for values given as their base-10 logarithms."""
    low, high = span(logs)
    decades = range(int(np.floor(low)), int(np.ceil(high)))
    steps = (
        (1,) if high - low > 2.6 else (1, 3) if high - low > 1.9 else (1, 2, 5) if high - low > 0.8 else range(1, 10)
    )
    values = [step * 10.0**decade for decade in decades for step in steps if low <= np.log10(step) + decade <= high]
    values = values if len(values) > 1 else [float(f"{value:.3g}") for value in np.logspace(low, high, 5)[1:-1]]
    return Axis(label, (low, high), {float(np.log10(v)): f"{v:,.0f}" if v >= 1000 else f"{v:g}" for v in values})


def name_axis(names: Sequence[str]) -> Axis:
    """A row for each name, from the top down, at 0, 1, 2…"""
    return Axis("", (len(names) - 0.4, -0.6), dict(enumerate(names)))


def risk_axis(label: str, top: float) -> Axis:
    """From 0 to `top`, in percent."""
    step = next(
        step for step in (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if top <= 6 * step
    )
    ticks = {float(at): f"{round(100 * at, 2):g}%" for at in np.arange(0, top + step / 100, step)}
    return Axis(label, (-0.02 * top, 1.02 * top), ticks)


def round_top(value: float) -> float:
    """A round limit for probabilities up to `value`.

    >>> round_top(0.37), round_top(0.012), round_top(0.83)
    (0.4, 0.015, 1.0)
    """
    tops = (step / 10**decade for decade in (4, 3, 2, 1) for step in (1, 1.5, 2, 3, 4, 5, 6, 8))
    return next((top for top in tops if top >= value), 1.0)


def guide(x: Sequence[float], y: Sequence[float], series: str = "") -> Line:
    return Line(np.array(x, dtype=float), np.array(y, dtype=float), GUIDE, series)


def stroke(x: Sequence[float], y: Sequence[float], style: Style, width: float) -> Line:
    """A solid line with no markers, in a style's colour."""
    return Line(np.array(x, dtype=float), np.array(y, dtype=float), replace(style, marker="", dashes=(), width=width))


def dot(x: float, y: float, style: Style, tip: str, *, hollow: bool = False, link: Link | None = None) -> Line:
    marker = replace(style, marker=style.marker or "o", width=0)
    return Line(np.array([x]), np.array([float(y)]), marker, hollow=hollow, tips=(tip,), links=(link,) if link else ())
