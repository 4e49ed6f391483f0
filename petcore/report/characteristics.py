"""What the rows are like: a paper's first table, and the view of a table that has just been read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.subgroups import FEWEST_SHOWN
from petcore.data.dataset import Dataset, SideColumn
from petcore.data.extras import NO_VALUE, spelled
from petcore.data.schema import PERCENT, UNSEEN, Feature
from petcore.report.cells import percent
from petcore.report.chart import INK, POSITIVE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.exhibit import Exhibit, Table
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.report.words import counted, listing, wrapped

MOST_FEATURES = 60  # in the table
_MOST_CATEGORIES = 5  # of one feature; the rest are counted together
_MOST_PANELS = 6
_SAMPLE = 20_000  # rows that rank the features
_INDENT = "\N{EM SPACE}"


def characteristics(data: Dataset, parts: Mapping[str, np.ndarray], *, with_outcome: bool = True) -> Table:
    """A column for each mask of rows. Numbers have their median and quartiles, and categories their counts."""
    masks = list(parts.values())
    rows = [["Rows", *(f"{mask.sum():,}" for mask in masks)]]
    if with_outcome:
        rows.append([data.schema.event, *(_count(data.labels[mask] == 1) for mask in masks)])
    columns = [SideColumn(feature, data.values[:, i]) for i, feature in enumerate(data.features[:MOST_FEATURES])]
    names = {feature.name for feature in data.features}
    for column in (*columns, *(each for name, each in data.with_role("subgroup").items() if name not in names)):
        rows += _describe(column, masks, is_by_outcome=not with_outcome)
    headers = {"characteristic": "Characteristic"} | {f"part_{number}": name for number, name in enumerate(parts, 1)}
    return Table(pd.DataFrame(rows, columns=list(headers)), headers)


def by_outcome(data: Dataset) -> Table:
    schema = data.schema
    parts = {
        "All": np.ones(len(data), bool),
        f"Outcome: {schema.positive_name}": data.labels == 1,
        f"Outcome: {schema.negative_name}": data.labels == 0,
    }
    return characteristics(data, parts, with_outcome=False)


def _describe(column: SideColumn, masks: list[np.ndarray], *, is_by_outcome: bool) -> Iterator[list[str]]:
    def counts(marks: list[np.ndarray]) -> list[str]:
        """By outcome, the first part is all the rows. The outcomes of a handful would be their records."""
        is_withheld = is_by_outcome and 0 < marks[0].sum() < FEWEST_SHOWN
        return ["" if is_withheld and place else _count(each) for place, each in enumerate(marks)]

    feature, parts = column.feature, [column.values[mask] for mask in masks]
    name = f"{feature.name} ({feature.label})" if feature.label else feature.name
    if feature.kind == "nominal":
        yield [name, *[""] * len(parts)]
        codes = _commonest(column.values)
        for code in codes:
            yield [_INDENT + feature.categories[code], *counts([part == code for part in parts])]
        others = [~np.isnan(part) & ~np.isin(part, codes) for part in parts]
        if any(map(np.any, others)):
            are_new = np.isin(column.values[column.values > UNSEEN], codes).all()
            yield [f"{_INDENT}({'new categories' if are_new else 'others'})", *counts(others)]
    elif np.isin(column.values[~np.isnan(column.values)], (0, 1)).all():
        yield [f"{name} = 1", *counts([part == 1 for part in parts])]
    else:
        yield [name, *(_quartiles(feature, part[~np.isnan(part)]) for part in parts)]
    if any(np.isnan(part).any() for part in parts):
        yield [_INDENT + NO_VALUE, *counts([np.isnan(part) for part in parts])]


def _commonest(values: np.ndarray) -> list[int]:
    sizes = np.bincount(values[values > UNSEEN].astype(int))
    seen = np.flatnonzero(sizes)
    most = _MOST_CATEGORIES + (len(seen) == _MOST_CATEGORIES + 1)
    return sorted(sorted(seen.tolist(), key=lambda code: -sizes[code])[:most])


def _count(marks: np.ndarray) -> str:
    return f"{marks.sum():,} ({percent(marks.mean())})" if marks.any() else "0"


def _quartiles(feature: Feature, values: np.ndarray) -> str:
    if not len(values):
        return ""
    low, middle, high = (_value(feature, value) for value in np.quantile(values.astype(float), [0.25, 0.5, 0.75]))
    return f"{middle} ({low} to {high})"


def _value(feature: Feature, value: float) -> str:
    if feature.kind == "date":
        return spelled(feature, np.floor(value))
    if feature.unit == PERCENT:
        return percent(value)
    return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def overview(data: Dataset) -> Exhibit:
    """The outcome, the missing values, and each feature by outcome."""
    share, gaps = float(data.labels.mean()), np.isnan(data.values)
    answer = {
        "Outcome": f"{data.schema.event} in {data.labels.sum():,} of {counted(len(data), 'row')} ({percent(share)}).",
        "Missing values": "None.",
    }
    if gaps.any():
        shares = gaps.mean(axis=0)
        worst = [f"{data.features[i].name} ({percent(shares[i])})" for i in np.argsort(-shares)[: (shares > 0).sum()]]
        answer["Missing values"] = (
            f"In {percent(gaps.any(axis=1).mean())} of the rows, which are kept: {listing(worst)}."
        )
    some = np.linspace(0, len(data) - 1, min(len(data), _SAMPLE)).astype(int)
    ties = [_association(data.values[some, i], data.labels[some], n) for i, n in enumerate(data.n_categories)]
    order = np.argsort(np.negative(ties), kind="stable")
    data = replace(
        data, schema=replace(data.schema, features=tuple(data.features[i] for i in order)), values=data.values[:, order]
    )
    bars = [_bars(feature, data.values[:, i], data.labels) for i, feature in enumerate(data.features[:_MOST_PANELS])]
    top = round_top(max((hits.mean() for each in bars for hits in each.values()), default=1))
    event = data.schema.event
    panels = [_panel(each.name, own, event, share, top) for each, own in zip(data.features, bars, strict=False)]
    caption = (
        "These are the features that go most with the outcome; the dashed line is its share in all rows. The table has "
        "medians with quartiles, and counts."
    )
    return Exhibit(
        f"{data.name}: {counted(len(data), 'row')} and {counted(len(data.features), 'feature')}",
        tuple(answer.values()),
        caption + (f" It ends after {MOST_FEATURES} features." if data.features[MOST_FEATURES:] else ""),
        Chart(panels, min(3, len(panels))) if panels else None,
        by_outcome(data),
        leads=tuple(answer),
    )


def _cuts(values: np.ndarray) -> np.ndarray:
    """The upper ends of up to five bins with about as many rows each; the last bin has none."""
    known = values[~np.isnan(values)]
    if len(levels := np.unique(known)) <= 5:
        return levels[:-1]
    cuts = np.unique(np.quantile(known, [0.2, 0.4, 0.6, 0.8], method="lower"))
    return cuts[cuts < levels[-1]]


def _association(values: np.ndarray, labels: np.ndarray, n_categories: int) -> float:
    """The chi-squared of its bins against the outcome, less what chance gives."""
    bins = np.where(np.isnan(values), 0, 2 + (values if n_categories else np.searchsorted(_cuts(values), values)))
    sizes, share = np.bincount(bins.astype(int)), labels.mean()
    excess = (np.bincount(bins.astype(int), labels) - share * sizes)[sizes > 0]
    return float((excess**2 / sizes[sizes > 0]).sum() / max(share * (1 - share), 1e-12) - len(excess))


def _bars(feature: Feature, values: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """The labels of each bin's rows, by the bin's name."""
    gaps = np.isnan(values)
    if feature.kind == "nominal":
        bars = {feature.categories[code]: labels[values == code] for code in _commonest(values)}
    else:
        bins, bars = np.where(gaps, -1, np.searchsorted(_cuts(values), values)), {}
        for rows in (bins == number for number in range(bins.max() + 1)):
            ends = dict.fromkeys(_value(feature, end) for end in (values[rows].min(), values[rows].max()))
            bars[" to ".join(ends)] = labels[rows]
    return bars | ({NO_VALUE: labels[gaps]} if gaps.any() else {})


def _panel(title: str, bars: Mapping[str, np.ndarray], event: str, share: float, top: float) -> Panel:
    names = Axis("", (len(bars) - 0.4, -0.6), {place: wrapped(name, 24, 1) for place, name in enumerate(bars)})
    marks: list[Line | Box | Label] = []
    for place, (name, hits) in enumerate(bars.items()):
        tip = f"{title}, {name}: {hits.sum():,} of {counted(len(hits), 'row')} ({percent(hits.mean())})"
        style = INK if name == NO_VALUE else POSITIVE
        marks.append(Box((0, float(hits.mean())), (place - 0.36, place + 0.36), style, opacity=0.75, tip=tip))
    return Panel(title, risk_axis(f"Share with {event}", top), names, [*marks, guide((share, share), names.limits)])
