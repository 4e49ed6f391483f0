"""The chosen model in each subgroup and at each site, as a forest plot."""

from dataclasses import dataclass, replace

import numpy as np

from petcore.analysis.inference import ALPHA, Interval
from petcore.analysis.subgroups import (
    COMPARED,
    FEWEST_EVENTS,
    FEWEST_SHOWN,
    Subgroup,
    by_subgroup,
    differences,
    pool_sites,
)
from petcore.evaluation.calibration_line import OBSERVED_EXPECTED, SLOPE
from petcore.evaluation.measure import Measure
from petcore.evaluation.ranking import AUC
from petcore.evaluation.reviewers import CORE_MEASURES
from petcore.report.cells import fixed, with_interval
from petcore.report.chart import INK, Axis, Box, Chart, Label, Line, Panel, Style
from petcore.report.exhibit import Exhibit, NothingToShow, Selection
from petcore.report.topics.axes import dot, guide, name_axis, span, stroke
from petcore.report.topics.scope import Source, assess
from petcore.report.topics.validation import measures_table
from petcore.words import listing

_MOST_DRAWN = 12  # of one column
_FEWEST_SITES = 5  # a column with this many subgroups to judge is pooled, as one of sites is
_WORDS = {AUC: "AUC", SLOPE: "calibration slope", OBSERVED_EXPECTED: "observed/expected ratio"}
_RANGES = {AUC: (0.3, 1.0), SLOPE: (-0.5, 3.0), OBSERVED_EXPECTED: (0.0, 3.0)}  # past these an interval is cut off


@dataclass(frozen=True)
class _Row:
    label: str
    estimates: dict[Measure, Interval]
    style: Style
    n_rows: float = np.nan
    n_positive: float = np.nan
    too_small: bool = False
    drawn: bool = True


def subgroups(source: Source, selection: Selection) -> Exhibit:
    part = assess(source, selection)
    learner, data = part.focus(selection), part.table()
    sites = data.with_role("site") if part.kind == "sites" else {}
    if not (columns := data.with_role("subgroup") | sites):
        raise NothingToShow("No subgroups were named. Add a column to break the results down by (--subgroups).")
    found = {name: by_subgroup(part.evidence, learner, data.labels, column) for name, column in columns.items()}
    titles = {name: column.feature.title for name, column in columns.items()}
    p, tested, style = differences(found), data.labels[part.evidence.tested(learner)], part.styles[learner]
    overall = {measure: part.evidence.estimate(measure, learner) for measure in CORE_MEASURES}
    rows, answer = [_Row("All", overall, INK, len(tested), tested.sum())], []
    for name, groups in found.items():
        largest = [each.name for each in sorted(groups, key=lambda each: -each.n_rows)[:_MOST_DRAWN]]
        for each in (each for each in groups if each.n_rows >= FEWEST_SHOWN):
            sizes = (each.n_rows, each.n_positive, not each.large_enough)
            rows.append(_Row(f"{titles[name]}: {each.name}", each.estimates, style, *sizes, drawn=each.name in largest))
        answer.append(_verdict(groups, {measure: p[name, measure] for measure in COMPARED if (name, measure) in p}))
        if name in sites or sum(each.large_enough for each in groups) >= _FEWEST_SITES:
            pooled_rows, sentence = _pooled(titles[name], groups)
            rows, answer[-1] = rows + pooled_rows, f"{answer[-1]} {sentence}"

    measures = {measure.name: measure for measure in CORE_MEASURES}
    estimates = {row.label: {m.name: row.estimates.get(m, Interval(np.nan)) for m in measures.values()} for row in rows}
    table = measures_table(estimates, measures, "Subgroup")
    frame = table.frame.rename(columns={"learner": "subgroup"})
    by_label = {row.label: row for row in rows}.values()
    frame.insert(1, "rows", [row.n_rows for row in by_label])
    frame.insert(2, "positives", [row.n_positive for row in by_label])
    frame["too_small"] = [row.too_small for row in by_label]
    drawn = [row for row in rows if row.drawn]
    caption = (
        f"Lines are 95% intervals, and counts are positives of rows. Open markers have under {FEWEST_EVENTS} of a "
        "class, "
        "too few to judge. Among many intervals some miss by chance, so differences are tested together."
    )
    if any(each.n_rows < FEWEST_SHOWN for groups in found.values() for each in groups):
        caption += f" A subgroup of under {FEWEST_SHOWN} rows is left out, since it would show a few people's records."
    if len(drawn) < len(rows):
        caption += f" Only the {_MOST_DRAWN} largest of a column are drawn; the table has all."
    return Exhibit(
        f"{learner} by subgroup: {part.where}",
        tuple(answer),
        caption,
        Chart([_forest(measure, drawn) for measure in COMPARED], len(COMPARED)),
        replace(table, frame=frame, minor=("too_small",)),
        leads=tuple(f"By {title}" for title in titles.values()),
    )


def _verdict(groups: list[Subgroup], p: dict[Measure, float]) -> str:
    small = [each for each in groups if not each.large_enough]
    sentences = [] if p else ["Fewer than two subgroups were large enough to compare."]
    for measure in (measure for measure in p if p[measure] <= ALPHA):
        judged = [each for each in groups if each.large_enough and each.estimates[measure].error > 0]
        low, *_, high = sorted(judged, key=lambda each: each.estimates[measure].value)
        ends = [f"{fixed(each.estimates[measure].value, 2)} in {each.name}" for each in (low, high)]
        sentences.append(f"The {_WORDS[measure]} clearly differed, from {ends[0]} to {ends[1]}.")
    sentences = sentences or ["No difference was clear, although the intervals do not exclude one."]
    if small:
        sentences.append(
            f"Of the {len(groups):,} subgroups, {len(small):,} {'were' if small[1:] else 'was'} too small to compare."
        )
    return " ".join(sentences)


def _pooled(column: str, sites: list[Subgroup]) -> tuple[list[_Row], str]:
    pooled = {measure: found for measure in COMPARED if (found := pool_sites(measure, sites))}
    if not pooled:
        return [], f"A prediction interval for a new {column} requires three that are large enough."
    rows = [
        _Row(
            f"Pooled over {column}", {measure: each.mean for measure, each in pooled.items()}, replace(INK, marker="D")
        ),
        _Row(
            f"At a new {column}", {measure: each.new_site for measure, each in pooled.items()}, replace(INK, marker="s")
        ),
    ]
    ranges = [
        f"{_WORDS[m]} {fixed(each.new_site.low, 2)} to {fixed(each.new_site.high, 2)}" for m, each in pooled.items()
    ]
    n_sites = max(each.n_sites for each in pooled.values())
    return rows, f"From {n_sites} of them, the 95% prediction intervals for a new {column} were: {listing(ranges)}."


def _forest(measure: Measure, rows: list[_Row]) -> Panel:
    labels = [r.label + ("" if np.isnan(r.n_positive) else f" ({r.n_positive:,.0f} of {r.n_rows:,.0f})") for r in rows]
    names, ideal = name_axis(labels), rows[0].estimates[AUC].value if measure is AUC else 1.0
    marks: list[Line | Box | Label] = [guide((ideal, ideal), names.limits)]
    seen = [ideal]
    for place, row in enumerate(rows):
        found = row.estimates.get(measure, Interval(np.nan))
        tip = f"{row.label}: {with_interval(found, measure.decimals) or found.cause}"
        marks.append(stroke((found.low, found.high), (place, place), row.style, 0.6 if row.too_small else 1.2))
        marks.append(dot(found.value, place, row.style, tip, hollow=row.too_small))
        seen += [found.value, *np.clip([found.low, found.high], *_RANGES[measure])]
    label = "Higher is better" if measure is AUC else "1 is ideal"
    return Panel(measure.label, Axis(label, span(np.clip(seen, -2, 6))), names, marks)
