"""What the rows are like: a paper's first table, and the view of a table that has just been read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from petcore.analysis.subgroups import FEWEST_SHOWN
from petcore.data.classes import class_sizes
from petcore.data.dataset import Dataset, SideColumn
from petcore.data.extras import NO_VALUE, spelled
from petcore.data.schema import PERCENT, UNSEEN, Feature
from petcore.data.weights import base_rate, follow_up_of, is_weighted, weights_of
from petcore.importing.reading import NOT_KNOWN
from petcore.report.cells import percent
from petcore.report.chart import INK, POSITIVE, Axis, Box, Chart, Label, Line, Panel
from petcore.report.document import INDENT
from petcore.report.exhibit import Exhibit, Table
from petcore.report.topics.axes import guide, risk_axis, round_top
from petcore.report.weighting import outcome_sentence
from petcore.report.words import wrapped
from petcore.words import counted, listing

MOST_FEATURES = 60  # in the table
_MOST_CATEGORIES = 8  # of one feature; the rest are counted together. A number with so few values counts as categories
FEWEST_NAMED = 5  # rows; a rarer category may be someone's name, or a note
_MOST_PANELS = _MOST_BARS = 6
_SAMPLE = 20_000  # rows that rank the features


def flow_of_rows(tables: Mapping[str, Dataset]) -> list[list[str]]:
    """From the rows of each file to those that were analysed."""
    left_out = []
    for table in tables.values():
        n_read = table.origin.n_read[0] if table.origin.n_read else int(table.row_numbers.max())
        left_out.append(table.origin.left_out or {NOT_KNOWN: n_read - len(table)})  # all that 2.0.0 left out
    reasons = dict.fromkeys(reason for each in left_out for reason, n_rows in each.items() if n_rows)
    sizes = [len(table) for table in tables.values()]
    counts = {
        "Available": [size + sum(each.values()) for size, each in zip(sizes, left_out, strict=True)],
        "Excluded": [sum(each.values()) for each in left_out],
        **{INDENT + reason: [each.get(reason, 0) for each in left_out] for reason in reasons},
        "Analysed": sizes,
        **{INDENT + name: sizes for name, sizes in _outcomes(list(tables.values()), "With the event").items()},
    }
    if follow_ups := [found for table in tables.values() if (found := follow_up_of(table))]:
        if any(rivals := [np.sum((each.status == 2) & ~each.followed) for each in follow_ups]):
            counts[f"{INDENT}With a competing event"] = rivals
        counts[f"{INDENT}Censored by the horizon"] = [each.censored.sum() for each in follow_ups]
        counts[f"{INDENT}Followed beyond it"] = [each.followed.sum() for each in follow_ups]
    return [["Observations", *tables], *([name, *(f"{n:,}" for n in row)] for name, row in counts.items())]


def _outcomes(tables: list[Dataset], positives: str) -> dict[str, list[int]]:
    """For each table, its positive rows under this name; or else the rows of each of several classes."""
    by_class = zip(tables[0].schema.classes, zip(*map(class_sizes, tables), strict=True), strict=True)
    found = {f"Outcome: {label}": list(sizes) for label, sizes in by_class}
    return found or {positives: [int(table.labels.sum()) for table in tables]}


def characteristics(parts: Mapping[str, Dataset], *, is_by_outcome: bool = False) -> list[list[str]]:
    """A column for each table; the first names the features. Numbers have their quartiles, and categories counts."""
    tables = list(parts.values())
    rows = [["Characteristic", *parts], ["Observations", *(f"{len(table):,}" for table in tables)]]
    if not is_by_outcome:
        rows += [[name, *map(_count, sizes, map(len, tables))] for name, sizes in _outcomes(tables, "Events").items()]
    columns = [
        table.with_role("subgroup") | {f.name: SideColumn(f, table.values[:, i]) for i, f in enumerate(table.features)}
        for table in tables
    ]
    names = [feature.name for feature in tables[0].features]
    for name in (*names[:MOST_FEATURES], *(name for name in columns[0] if name not in names)):
        absent = SideColumn(columns[0][name].feature, np.empty(0))
        # What a handful of rows hold would be their records.
        shown = [
            each.get(name, absent) if len(table) >= FEWEST_SHOWN else absent
            for each, table in zip(columns, tables, strict=True)
        ]
        rows += _describe(shown, is_by_outcome=is_by_outcome)
    return rows


def by_outcome(data: Dataset) -> list[list[str]]:
    sides = {data.schema.positive_name: 1, data.schema.negative_name: 0}
    parts = {f"Outcome: {name}": data.take(data.labels == label) for name, label in sides.items()}
    if follow_up := follow_up_of(data):
        masks = {"Event": data.labels == 1, "No event": (data.labels == 0) & ~follow_up.censored}
        parts = {name: data.take(mask) for name, mask in (masks | {"Censored": follow_up.censored}).items()}
    if classes := data.schema.classes:
        parts = {f"Outcome: {label}": data.take(data.classes == code) for code, label in enumerate(classes)}
    return characteristics({"All": data} | parts, is_by_outcome=True)


def _describe(columns: list[SideColumn], *, is_by_outcome: bool) -> Iterator[list[str]]:
    def row(name: str, counts: list[int]) -> list[str]:
        """By outcome, the first part is all the rows. The outcomes of a handful would be their records."""
        cells = [_count(n, len(column.values)) for n, column in zip(counts, columns, strict=True)]
        cells = [cell if n or len(values) else "" for cell, n, values in zip(cells, counts, known, strict=True)]
        is_withheld = is_by_outcome and 0 < counts[0] < FEWEST_SHOWN
        return [name, cells[0], *([""] * len(cells[1:]) if is_withheld else cells[1:])]

    feature, known = columns[0].feature, [column.values[~np.isnan(column.values)] for column in columns]
    levels = np.unique(np.concatenate(known))
    if feature.kind != "nominal" and np.isin(levels, (0, 1)).all():
        yield row(f"{feature.title} = 1", [(values == 1).sum() for values in known])
    elif feature.kind != "nominal" and len(levels) > _MOST_CATEGORIES:
        yield [feature.title, *(_quartiles(feature, values) for values in known)]
    else:
        tallies = [
            Counter(
                {
                    spelled(column.feature, value): n
                    for value, n in zip(*np.unique(values, return_counts=True), strict=True)
                }
            )
            for column, values in zip(columns, known, strict=True)
        ]
        order = [spelled(feature, value) for value in (feature.shown_order if feature.kind == "nominal" else levels)]
        totals = tallies[0] if is_by_outcome else sum(tallies, Counter[str]())
        common = [name for name, n in totals.most_common(_MOST_CATEGORIES) if n >= FEWEST_NAMED]
        yield [feature.title]
        yield from (row(INDENT + name, [each.pop(name, 0) for each in tallies]) for name in order if name in common)
        if any(tallies):
            yield row(f"{INDENT}Other", [each.total() for each in tallies])
    if any(gaps := [np.isnan(column.values).sum() for column in columns]):
        yield row(f"{INDENT}Missing", gaps)


def _commonest(feature: Feature, values: np.ndarray) -> list[int]:
    sizes = np.bincount(values[values > UNSEEN].astype(int), minlength=len(feature.categories))
    common = np.argsort(-sizes, kind="stable")[:_MOST_BARS]
    return [code for code in feature.shown_order if sizes[code] and code in common]


def _count(n: int, n_rows: int) -> str:
    return f"{n:,} ({percent(n / n_rows)})" if n else "0" if n_rows else ""


def _quartiles(feature: Feature, values: np.ndarray) -> str:
    if len(values) < FEWEST_NAMED:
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
    share, gaps = base_rate(data), np.isnan(data.values)
    answer = {
        "Outcome": f"{data.schema.event} in {data.labels.sum():,} of {counted(len(data), 'row')} ({percent(share)}).",
        "Missing values": "None.",
    }
    if is_weighted(data):
        answer["Outcome"] = f"{counted(len(data), 'row')}. {outcome_sentence(data)}"
    weights = weights_of(data)
    if classes := data.schema.classes:
        sizes = [f"{label} in {n_rows:,}" for label, n_rows in zip(classes, class_sizes(data), strict=True)]
        answer["Outcome"] = (
            f"{data.target} is {listing(sizes, 12)} of {counted(len(data), 'row')}. The chart sets {data.positive} "
            "against the rest."
        )
    if gaps.any():
        shares = gaps.mean(axis=0)
        worst = [f"{data.features[i].title} ({percent(shares[i])})" for i in np.argsort(-shares)[: (shares > 0).sum()]]
        answer["Missing values"] = (
            f"In {percent(gaps.any(axis=1).mean())} of the rows, which are kept: {listing(worst)}."
        )
    some = np.linspace(0, len(data) - 1, min(len(data), _SAMPLE)).astype(int)
    if weights is not None:
        some = some[weights[some] > 0]
    ties = [_association(data.values[some, i], data.labels[some], n) for i, n in enumerate(data.n_categories)]
    order = np.argsort(np.negative(ties), kind="stable")
    data = replace(
        data, schema=replace(data.schema, features=tuple(data.features[i] for i in order)), values=data.values[:, order]
    )
    bars = [
        _bars(feature, data.values[:, i], data.labels, weights)
        for i, feature in enumerate(data.features[:_MOST_PANELS])
    ]
    top = round_top(max((bar.share for each in bars for bar in each.values()), default=1))
    event = data.schema.event
    panels = [_panel(each.title, own, event, share, top) for each, own in zip(data.features, bars, strict=False)]
    names, *rows = by_outcome(data)
    headers = {f"part_{place}" if place else "characteristic": name for place, name in enumerate(names)}
    caption = (
        "These are the features that go most with the outcome; the dashed line is its share in all rows. The table has "
        "medians with quartiles, and counts."
    )
    return Exhibit(
        f"{data.name}: {counted(len(data), 'row')} and {counted(len(data.features), 'feature')}",
        tuple(answer.values()),
        caption + (f" It ends after {MOST_FEATURES} features." if data.features[MOST_FEATURES:] else ""),
        Chart(panels, min(3, len(panels))) if panels else None,
        Table(pd.DataFrame([dict(zip(headers, row, strict=False)) for row in rows]).fillna(""), headers),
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


class _Bar(NamedTuple):
    share: float
    words: str


def _bars(feature: Feature, values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None) -> dict[str, _Bar]:
    """By the bin's name."""

    def bar(rows: np.ndarray) -> _Bar:
        words = f"{labels[rows].sum():,} of {counted(int(rows.sum()), 'row')}"
        if weights is None or not weights[rows].any():
            return _Bar(share := float(labels[rows].mean()), f"{words} ({percent(share)})")
        share = float(np.average(labels[rows], weights=weights[rows]))
        return _Bar(share, f"{words} ({percent(share)} with their weights)")

    gaps = np.isnan(values)
    if feature.kind == "nominal":
        bars = {feature.categories[code]: bar(values == code) for code in _commonest(feature, values)}
    else:
        bins, bars = np.where(gaps, -1, np.searchsorted(_cuts(values), values)), {}
        for rows in (bins == number for number in range(bins.max() + 1)):
            ends = dict.fromkeys(_value(feature, end) for end in (values[rows].min(), values[rows].max()))
            bars[" to ".join(ends)] = bar(rows)
    return bars | ({NO_VALUE: bar(gaps)} if gaps.any() else {})


def _panel(title: str, bars: Mapping[str, _Bar], event: str, share: float, top: float) -> Panel:
    names = Axis("", (len(bars) - 0.4, -0.6), {place: wrapped(name, 24, 1) for place, name in enumerate(bars)})
    marks: list[Line | Box | Label] = []
    for place, (name, bar) in enumerate(bars.items()):
        tip = f"{title}, {name}: {bar.words}"
        style = INK if name == NO_VALUE else POSITIVE
        marks.append(Box((0, bar.share), (place - 0.36, place + 0.36), style, opacity=0.75, tip=tip))
    return Panel(title, risk_axis(f"Share with {event}", top), names, [*marks, guide((share, share), names.limits)])
