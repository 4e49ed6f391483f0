"""The answer as a headline, four tiles and a leaderboard, all drawn from the verdicts; and the paper's claims."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.comparison import contenders
from petcore.analysis.grid import mean
from petcore.analysis.inference import Interval, corrected_mean
from petcore.analysis.study_evidence import whole
from petcore.analysis.verdicts.advice import MoreRows, judge_more_rows
from petcore.analysis.verdicts.choice import Choice
from petcore.analysis.verdicts.ranking import WELL
from petcore.evaluation.accuracy import BRIER
from petcore.report.cells import fixed, format_cell, percent
from petcore.report.chart import Style
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.sentences import calibration_words, ranking_words
from petcore.report.topics.findings import own_findings
from petcore.report.topics.forecast import outlook
from petcore.report.topics.scope import Scope, focus
from petcore.report.topics.standing import untestable
from petcore.words import counted, listing
from petgui.content.messages import QUESTIONS, Badge, Board, Cell, Column, Figure, Headline, Span, StudyHandle
from petgui.content.remedy import remedy
from petgui.content.study import opened, scoped, topic
from petgui.content.views import Content

_YES_OR_NO = {"good": "Yes", "poor": "No", "unclear": "Unclear", "undefined": "Unknown"}
_STANDINGS = {"best": "Best", "level": "Close", "behind": "Behind", "good": "Ahead", "unclear": "Unproven"}
_CLAIMS = {"holds": "good", "within margin": "good", "does not hold": "poor", "outside margin": "poor"}


def ends(found: Interval, decimals: int) -> str:
    return f"{fixed(found.low, decimals)} to {fixed(found.high, decimals)}" if found.high > found.low else ""


def in_percent(found: Interval) -> tuple[str, str]:
    """Its value and its interval."""
    between = f"{percent(found.low)} to {percent(found.high)}" if found.high > found.low else ""
    return percent(found.value) if np.isfinite(found.value) else "", between


def spans(estimates: Sequence[tuple[Interval, Style]], limits: Sequence[float]) -> tuple[Span, ...]:
    """On a scale from the least of the limits to the greatest."""
    low, width = np.nanmin(limits), np.nanmax(limits) - np.nanmin(limits)
    return tuple(
        Span(*((np.array(found[:3]) - low) / (width or 1)).clip(0, 1).tolist(), style)  # type: ignore[call-arg]
        for found, style in estimates
        if np.isfinite(found.value)
    )


def headline(handle: StudyHandle, selection: Selection, varied: str) -> Headline:
    """`varied` is what the curves are about: "size", or the topic of a sweep."""
    failures = opened(handle).failures()
    failed = tuple(f"{counted(len(failures), 'fit')} failed. The first: {first}" for first in failures[:1])
    if failed and not opened(handle).n_finished:
        return Headline(
            "No fit succeeded", "Mend the cause below and press Continue, or choose other learners.", (), failed
        )
    part, chosen = scoped(handle, selection, "Compare", one_dataset=False)
    model, study = focus(part, chosen), part.study
    if part.dataset is None:
        found = _overall(part, model)
    else:
        choice, warnings = part.assessment.choice, tuple(own_findings(study, part.dataset))
        about = f" The tiles are about {model}." if choice.leader not in (model, None) else ""
        found = Headline(
            choice.headline.removesuffix(", which cannot be told from it"),
            _lead(choice) + about,
            _figures(part, model),
            warnings,
            remedy(part, model),
        )
    if varied == "class-share" and (shares := topic(handle, selection, varied)).chart:
        found = found._replace(title=shares.answer[0].removesuffix(", on any of these metrics.").removesuffix("."))
        found = found._replace(lead=f"That is for {model}. The tiles and the leaderboard are at the natural share.")
    elif varied == "sweep" and (sweep := topic(handle, selection, varied)).chart:
        found = found._replace(lead=sweep.answer[0])
    found = found._replace(warnings=(*failed, *found.warnings))
    if study.n_finished + len(failures) < study.n_fits:
        lead = f"Only {study.n_finished:,} of {study.n_fits:,} fits are done, so this may change. {found.lead}"
        found = found._replace(lead=lead)
    return found


def _lead(choice: Choice) -> str:
    if choice.leader is None:
        return "No model clearly tells the two outcomes apart. Check the outcome and the columns."
    if choice.ahead:
        return f"{listing(choice.ahead)} had a clearly lower error here."
    if choice.level:
        return f"Its error is the lowest, though its lead over {listing(choice.level, 3)} could be chance."
    return "Its error is clearly lower than every other model's." if choice.behind else "It is the only model here."


def _place(part: Scope, model: str) -> Badge:
    ranked = part.grid.ranked("mse")
    if not ranked[1:]:
        return Badge("undefined", "Alone")
    place = ranked.index(model) + 1
    return Badge("best", f"Best of {len(ranked)}") if place == 1 else Badge("behind", f"No. {place} of {len(ranked)}")


def _more_rows(part: Scope, dataset: str, model: str) -> MoreRows:
    return judge_more_rows(whole(part.study).only([dataset], [model]))


def _figures(part: Scope, model: str) -> tuple[Figure, ...]:
    assessed, more = part.assessment, _more_rows(part, part.dataset or "", model)
    brier, ranking, calibration = (
        assessed.evidence.estimate(BRIER, model),
        assessed.ranking(model),
        assessed.calibration(model),
    )
    auc, miss, gain = ranking.figures["auc"], calibration.figures["ici"], more.figures["gain"]
    change = [
        f"{-each / (brier.value or np.nan):+z.1%}".replace("-", "−").replace("+0.0%", "0%")
        for each in (gain.value, gain.high, gain.low)
    ]
    tiles = (
        (fixed(brier.value, 3), ends(brier, 3), "Brier score · 0 is perfect", _place(part, model), ""),
        (
            fixed(auc.value, 3),
            ends(auc, 3),
            "AUC · 0.5 is chance",
            Badge(
                ranking.status,
                "Somewhat" if ranking.status == "good" and auc.value < WELL else _YES_OR_NO[ranking.status],
            ),
            f"{ranking.headline}." if part.schema.classes else ranking_words(model, ranking),
        ),
        (
            *in_percent(miss),
            "Mean miss, worst class" if part.schema.classes else "Mean miss · 0 is ideal",
            Badge(calibration.status, _YES_OR_NO[calibration.status]),
            f"{calibration.headline}." if part.schema.classes else calibration_words(model, calibration),
        ),
        (
            change[0] if more.forecast and brier.value else "",
            " to ".join(change[1:]) if more.forecast and brier.value else "",
            "Error at twice the rows" if more.forecast else "There is no forecast",
            Badge("level", "Hardly") if more.status == "poor" else Badge(more.status, _YES_OR_NO[more.status]),
            outlook(more.forecast) if more.forecast else f"There is no forecast, since {gain.cause}.",
        ),
    )
    return tuple(Figure(question, tile[0] or "–", *tile[1:]) for question, tile in zip(QUESTIONS, tiles, strict=True))


def _overall(part: Scope, model: str) -> Headline:
    grid, n = part.grid, len(part.grid.datasets)
    leader, *level = contenders(grid, "mse", None)
    n_won = _wins(part)[leader]
    lead = f"It has the lowest error on {'all' if n_won == n else n_won} of them"
    if not level:
        lead += ", and is clearly better than every other learner." if grid.learners[1:] else "."
    elif untestable(part):
        lead += ". So few data sets cannot show that it would also win on others."
    else:
        lead += f", though its lead over {listing(level, 3)} could be chance."
    each = [replace(part, grid=grid.only(datasets=[name]), dataset=name).assessment for name in grid.datasets]
    n_ranking = sum(one.ranking(model).status == "good" for one in each)
    calibrations = [one.calibration(model).status for one in each]
    n_sound, n_faulty = calibrations.count("good"), calibrations.count("poor")
    n_helped = sum(_more_rows(part, name, model).status == "good" for name in grid.datasets)
    brier, auc = (fixed(grid.overall(metric)[grid.learners.index(model)], 3) or "–" for metric in ("mse", "auc"))
    faults = (
        Badge("poor", f"Poor on {n_faulty}")
        if n_faulty
        else Badge(*(("good", "Yes") if n_sound == n else ("unclear", "Unclear")))
    )
    tiles = (
        (brier, f"Mean of {n} data sets", "Brier score · 0 is perfect", _place(part, model)),
        (
            auc,
            f"Mean of {n} data sets",
            "AUC · 0.5 is chance",
            Badge("good" if n_ranking == n else "unclear", f"On {n_ranking} of {n}"),
        ),
        (f"{n_sound} of {n}", "data sets are good", f"{n_faulty} poor, {n - n_sound - n_faulty} unclear", faults),
        (
            f"{n_helped} of {n}",
            "data sets should gain",
            "from more rows",
            Badge(
                *(("good", "Yes") if n_helped == n else ("level", "On some") if n_helped else ("unclear", "Unclear"))
            ),
        ),
    )
    figures = tuple(Figure(question, *tile) for question, tile in zip(QUESTIONS, tiles, strict=True))
    about = f" The tiles are about {model}." if model != leader else ""
    return Headline(f"{leader} leads over {n} data sets", lead + about, figures, part.notes)


def _wins(part: Scope) -> dict[str, int]:
    errors = part.grid.by_dataset("mse")
    wins = (errors <= np.nanmin(errors, axis=1, keepdims=True)).sum(axis=0)
    return dict(zip(part.grid.learners, wins.tolist(), strict=True))


def _standings(part: Scope, running: bool) -> tuple[dict[str, Interval], dict[str, str]]:
    """Each learner's gap to the leader, and where that leaves it. Nothing is judged while the study runs."""
    grid, leader = part.grid, part.grid.ranked("mse")[0]
    errors = dict(zip(grid.learners, grid.by_dataset("mse").T, strict=True))
    gaps = {name: Interval(float(mean(each - errors[leader]))) for name, each in errors.items()}
    if running:
        return gaps, {}
    if part.dataset is None:
        level = contenders(grid, "mse", None)
        for name, each in errors.items():
            gap, low, high = map(float, corrected_mean(each - errors[leader], 0)[:3])
            gaps[name] = Interval(gap, low, high)
        standings = {name: "unclear" if untestable(part) else "level" if name in level else "behind" for name in errors}
        return gaps, standings | {leader: "best"}
    choice = part.assessment.choice
    if choice.leader is None or choice.measure is not BRIER:
        return gaps, {}
    groups = {"best": (choice.leader,), "level": choice.level, "behind": choice.behind, "good": choice.ahead}
    gaps |= choice.figures | {choice.leader: Interval(0.0)}
    standings = {name: key for key, names in groups.items() for name in names}
    return gaps, standings | {name: "unclear" for name in choice.level if np.isnan(gaps[name].low)}


def leaderboard(handle: StudyHandle, selection: Selection, running: bool) -> Exhibit:
    part, chosen = scoped(handle, selection, "Compare", one_dataset=False)
    grid, names, (gaps, standings), wins = part.grid, part.grid.ranked("mse"), _standings(part, running), _wins(part)
    table = pd.DataFrame({"learner": grid.learners} | {key: grid.overall(key) for key in ("mse", "auc", "seconds")})
    table = table.set_index("learner").loc[names].reset_index()
    table[["gap", "gap_low", "gap_high"]] = [gaps[name][:3] for name in names]
    table = table.assign(
        wins=table["learner"].map(wins), verdict=[_STANDINGS.get(standings.get(n, ""), "") for n in names]
    )
    limits = [0, *table[["gap", "gap_low", "gap_high"]].to_numpy().ravel()]
    rows = []
    for place, row in enumerate(table.itertuples(), 1):
        gap, style, is_chosen = gaps[row.learner], part.styles[row.learner], row.learner == chosen.learner
        last = f"{row.wins} of {len(grid.datasets)}" if part.dataset is None else f"{row.seconds:.2g} s"
        zero = spans([(Interval(0), style)], limits)[0].value
        rows.append([
            Cell(str(place), "muted"),
            Cell(row.learner, bold=is_chosen, marker=style),
            Cell(fixed(row.mse, 4), bold=True),
            Cell(f"{gap.value:+.4f}" if gap.value else "–", "muted"),
            Cell(spans=spans([(gap, style)], limits), reference=zero, tip=ends(gap, 4)),
            Cell(fixed(row.auc, 3)),
            Cell(last if row.seconds >= 0.001 or part.dataset is None else "<1 ms", "muted"),
            Cell(badge=Badge(standings[row.learner], row.verdict) if row.verdict else None),
        ])  # fmt: skip
    columns = (
        *(Column(), Column("Learner"), Column("Brier", right=True), Column("Gap", right=True)),
        Column("Gap to the best so far" if running else "95% interval of the gap", 1),
        *(Column("AUC", right=True), Column("One fit" if part.dataset else "Best on", right=True), Column("Verdict")),
    )
    size = f"{mean(grid['n_train'].ravel()):,.0f} rows" if part.dataset else f"{grid.train_percents[0]:g}% of the rows"
    return Content(
        f"Leaderboard: {part.where}",
        caption="Behind: clearly worse than the best. Close: the gap could be chance, which does not make them equal. "
        "Unproven: there are too few data sets or repeats to judge by.",
        table=Table(table, {"mse": "Brier score", "auc": "AUC", "wins": "Data sets won"}, intervals={"gap": 4}),
        board=Board(columns, rows, {names.index(chosen.learner): "accent"} if chosen.learner in names else {}, names),
        data=f"Trained on {size}" * part.study.plan.design.trains
        + ("" if part.dataset else f" · mean of {len(grid.datasets)} data sets"),
    )


def claims(handle: StudyHandle, selection: Selection) -> Exhibit:
    exhibit = topic(handle, selection, "scoreboard")
    if exhibit.table is None:
        return exhibit
    frame, rows = exhibit.table.frame, []
    for row in frame.sort_values("paper", key=pd.notna, kind="stable").itertuples():
        figures = "" if pd.isna(row.paper) else f"The paper has {row.paper:g}, and this study {format_cell(row.ours)}. "
        badge = Badge(_CLAIMS.get(row.verdict, "unclear"), row.verdict.capitalize())
        rows.append([Cell(badge=badge), Cell(row.statement, below=figures + row.evidence, tip=figures + row.evidence)])
    verdicts = frame["verdict"][frame["paper"].isna()]
    title = f"{(verdicts == 'holds').sum()} of the paper's {len(verdicts)} claims hold here"
    if n_open := (~verdicts.isin(_CLAIMS)).sum():
        title += f", and {n_open} cannot be decided"
    board = Board((Column("Verdict"), Column("What the paper says", 1)), rows)
    found = Headline(title, exhibit.answer[0])
    return Content(exhibit.title, exhibit.answer[1:], exhibit.caption, table=exhibit.table, board=board, data=found)
