"""The answer: which model to use, how good it is, and what to do next."""

import numpy as np
import pandas as pd

from petcore.analysis.calibration import CANNOT_TELL, WELL_CALIBRATED, Calibration, judge_calibration
from petcore.analysis.comparison import contenders, skill
from petcore.analysis.forecast import Declined, forecast
from petcore.analysis.measures import AUC, BRIER
from petcore.analysis.study_evidence import whole
from petcore.learners.spec import Ability
from petcore.report.cells import format_cell, percent
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.topics.calibration import calibration_sentence
from petcore.report.topics.forecast import outlook
from petcore.report.topics.overall import overall_answer
from petcore.report.topics.scope import Scope, focus, scope
from petcore.report.topics.skill_chart import CAPTION, HEADERS, HINTS, skill_chart
from petcore.report.topics.standing import lead_sentence, possible_gap
from petcore.report.topics.validation import FLATTERED, accuracy_sentence
from petcore.report.words import counted, listing
from petcore.study.cautions import cautions
from petcore.study.storage.reader import Study

_NO_SKILL = 0.005
_AS_GOOD = 0.02  # a model whose Brier score is surely within this share of another's does as well


def summary(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner = focus(part, selection)
    if part.dataset is None:
        answer, chart, table = overall_answer(part, learner)
    else:
        level = contenders(part.grid, "mse", part.fixed_rows)
        table = skill(part.grid, part.fixed_rows).assign(mse=part.grid.overall("mse"))
        table = table.assign(among_best=table["learner"].isin(level)).sort_values(
            "mse", kind="stable", ignore_index=True
        )
        answer, styles = _answer(part, learner, table.set_index("learner")), part.emphasising(learner)
        chart = skill_chart(table, [(name, styles[name], {"learner": name}) for name in table["learner"]], "")
    answer |= {"Mind the data": _warnings(part), "Note": " ".join([*part.notes, *_progress(study)])}
    answer = {lead: text for lead, text in answer.items() if text}
    caption = f"{CAPTION} {FLATTERED}" if len(part.grid.learners) > 1 else CAPTION
    return Exhibit(
        f"The answer for {part.where}",
        tuple(answer.values()),
        caption,
        chart,
        Table(table, HEADERS, HINTS),
        leads=tuple(answer),
    )


def _answer(part: Scope, learner: str, skills: pd.DataFrame) -> dict[str, str]:
    """`skills` has the best model first."""
    evidence, best = part.evidence, skills.iloc[0]
    calibration = judge_calibration(evidence, learner)
    is_useless = best.skill < _NO_SKILL and not best.low > 0
    accuracy = accuracy_sentence(learner, evidence.estimate(AUC, learner), evidence.estimate(BRIER, learner))
    return {
        "Which model": _none_is_useful(part, skills) if is_useless else _which(part, learner, skills),
        "How good": f"{accuracy} {_skill_sentence(skills.loc[learner])}",
        "Calibration": calibration_sentence(learner, calibration),
        "A simple model": "" if is_useless else _simple(part, learner, skills),
        "More rows": _more_rows(part, learner, skills),
        "Next": _next_step(part, calibration, is_useless=is_useless),
    }


def _none_is_useful(part: Scope, skills: pd.DataFrame) -> str:
    why = "Either the features say nothing about the outcome, or it takes more rows to see what they say."
    if part.study.plan.design.evidence != "splits":
        why = "What holds elsewhere may not hold in these test rows."
    best = f"the best Brier score is {format_cell(skills['mse'].iloc[0])}, that of {skills.index[0]}"
    return f"None. No model does better than always predicting the base rate: {best}. {why}"


def _which(part: Scope, learner: str, skills: pd.DataFrame) -> str:
    leader = skills.index[0]
    if len(skills) == 1:
        return lead_sentence(part, "mse")
    if learner == leader:
        return f"Use {leader}. " + lead_sentence(part, "mse", pronoun="It")
    gap = part.evidence.difference(BRIER, learner, leader)
    trained = [name for name in skills.index if not part.study.learners[name].is_score]
    if trained[:1] == [learner]:
        return f"Of the models trained here, use {learner}. The outside score {lead_sentence(part, 'mse')}"
    text = (
        f"You have chosen {learner}, whose Brier score is {format_cell(gap.value)} worse than that of the best, "
        f"{leader}."
    )
    return text if np.isnan(gap.low) else f"{text} In truth it could be {possible_gap(gap.low, gap.high)}."


def _skill_sentence(row: pd.Series) -> str:
    base = "always predicting the base rate"
    if np.isnan(row.skill):
        return ""
    low, high = ("", "") if np.isnan(row.low) else (percent(row.low, 0), percent(row.high, 0))
    interval = f" (skill {low} to {high})" if row.high - row.low >= _NO_SKILL and low != high else ""
    if abs(row.skill) < _NO_SKILL and not row.low > 0:
        return f"That is no better than {base}{interval}."
    if row.mse < 5e-5 and row.skill > 0.999:
        return "That is all but perfect, which often means that a column gives the outcome away."
    change = f"That is {percent(abs(row.skill), 0)} {'lower' if row.skill >= 0 else 'higher'} than by {base}"
    if np.isnan(row.low):
        return f"{change}; one repeat gives no interval for that."
    return (
        f"{change}, "
        f"{'a clear gain' if row.low > 0 else 'clearly worse' if row.high < 0 else 'which may be chance'}{interval}."
    )


def _simple(part: Scope, learner: str, skills: pd.DataFrame) -> str:
    learners = part.study.learners
    if not part.study.plan.design.trains:
        return ""
    if learners[learner].can(Ability.READABLE):
        return f"{learner} is one: a person can read it, and work it out by hand."
    if not (simple := [name for name in skills.index if learners[name].can(Ability.READABLE)]):
        return "None was tried. Add LogisticRegression or ShrunkTree to see whether one does as well."
    gap, own = part.evidence.difference(BRIER, simple[0], learner), skills["mse"][learner]
    if np.isnan(gap.low):
        return f"{simple[0]} has a Brier score of {format_cell(skills['mse'][simple[0]])}."
    sizes = f"its Brier score could be {possible_gap(gap.low, gap.high)}"
    if gap.high <= _AS_GOOD * own:
        return f"{simple[0]} does about as well, and is easier to explain: {sizes}."
    if gap.low <= 0:
        return f"{simple[0]} may or may not do as well: {sizes}."
    # The interval is for this pair alone, while "clearly" allows for the number of models.
    return f"{simple[0]} is {'probably' if skills['among_best'][simple[0]] else 'clearly'} behind: {sizes}."


def _more_rows(part: Scope, learner: str, skills: pd.DataFrame) -> str:
    if not (trained := [name for name in (learner, *skills.index) if not part.study.learners[name].is_score]):
        return ""
    about = "" if trained[0] == learner else f"This is for {trained[0]}, the best that was trained here. "
    try:
        return about + outlook(forecast(whole(part.study).only(part.grid.datasets, trained[:1]), "mse"))
    except Declined as reason:
        return f"{about}There is no forecast, since {reason}."


def _next_step(part: Scope, calibration: Calibration, *, is_useless: bool) -> str:
    design = part.study.plan.design
    if is_useless:
        return "Check that the right outcome and columns are in use. More rows or other features may be needed."
    fault = calibration.verdict not in (WELL_CALIBRATED, CANNOT_TELL)
    if design.evidence == "splits":
        mend = "Try a variant with recalibrate=sigmoid. " if fault else ""
        return (
            f"{mend}Training and test rows came from one table: for use elsewhere or later, test on another "
            "table, time or site."
        )
    mend = "For use on rows like the test rows, score some with the model, and then update it for them. " * fault
    return f"{mend}Check the subgroups, and choose a threshold by what mistakes cost."


def _warnings(part: Scope) -> str:
    study = part.study
    found = {
        name: messages
        for name in part.grid.datasets
        if (messages := [n.sentence for n in cautions(study, name) if n.level == "warning" and n.name != "constant"])
    }
    if part.dataset in found:
        first, rest = found[part.dataset][:3], found[part.dataset][3:]
        return " ".join(first) + (f" The report lists {len(rest)} more." if rest else "")
    return f"There are warnings on {listing(found)}: see the summary of each, or the report." if found else ""


def _progress(study: Study) -> list[str]:
    done, failures, notes = len(study.fits()), study.failures(), []
    if done + len(failures) < study.plan.n_fits:
        notes.append(f"Only {done:,} of {study.plan.n_fits:,} fits are done, so all this may change.")
    if failures:
        notes.append(f"{counted(len(failures), 'fit')} failed. The first: {failures[0]}")
    return notes
