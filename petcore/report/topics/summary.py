"""The answer: which model to use, how good it is, and what to do next."""

import numpy as np
import pandas as pd

from petcore.analysis.classes import AllClasses
from petcore.analysis.study_evidence import whole
from petcore.analysis.verdicts.advice import NextStep, Step, judge_more_rows
from petcore.analysis.verdicts.verdict import Verdict
from petcore.evaluation.accuracy import BRIER, skill
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.sentences import accuracy_words, benefit_words, calibration_words, choice_words, ranking_words
from petcore.report.style import emphasising
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.classes import performance_over_classes
from petcore.report.topics.findings import findings
from petcore.report.topics.forecast import outlook
from petcore.report.topics.overall import overall_answer
from petcore.report.topics.scope import Scope, Source, focus, scope
from petcore.report.topics.skill_chart import CAPTION, HEADERS, HINTS, skill_chart
from petcore.report.topics.standing import what_would_settle
from petcore.report.topics.validation import FLATTERED
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

FINDINGS, NEXT = "Mind the data", "Next"
_ADVICE: dict[Step, str] = {
    "both outcomes": "Without them there is no telling whether a model separates the two.",
    "direction": "Its higher values go with fewer positives. Either it is a score for the other outcome, or these "
    "rows follow the opposite pattern.",
    "other model": "This one does not clearly tell the outcomes apart.",
    "inputs": "If they are the right ones, it will take more rows or other features to predict this outcome.",
    "cut-off": "Go by what a miss and a false alarm cost, and test it on other rows.",
    "recalibrate": "It tells the rows apart, so only its probabilities need correcting.",
    "other design": "Here the training and test rows came from one table.",
    "elsewhere": "Training and test rows came from one table. For use elsewhere or later, test on another table, time "
    "or site.",
    "more tests": "These are too few to show that its probabilities can be taken at face value.",
    "classes": "The confusion matrix shows which it mixes up, and each has its own reliability diagram.",
    "threshold": "Go by what a miss and a false alarm cost, and check the subgroups.",
}


def summary(source: Source, selection: Selection) -> Exhibit:
    if isinstance(source, Assessment):
        return _exhibit(source, source.focus(selection), None, findings(source), "")
    part = scope(source, selection)
    learner, note = focus(part, selection), " ".join([*part.notes, *_progress(source)])
    if part.dataset is not None:
        return _exhibit(part.assessment, learner, part, findings(source, part.dataset), note)
    answer, chart, table = overall_answer(part, learner)
    if marked := [name for name in part.grid.datasets if findings(source, name)]:
        answer[FINDINGS] = f"There are warnings on {listing(marked)}: see the answer for each, or the report."
    answer |= {"Note": note} if note else {}
    title, words = f"The answer for {part.where}", tuple(answer.values())
    return Exhibit(title, words, CAPTION, chart, Table(table, HEADERS, HINTS), leads=tuple(answer))


def _exhibit(part: Assessment, model: str, fits: Scope | None, warnings: list[str], note: str) -> Exhibit:
    evidence, choice, gain = part.evidence, part.choice, skill(part.training_rate)
    ranking, calibration, benefit = part.ranking(model), part.calibration(model), part.benefit(model)
    accuracy = accuracy_words(evidence.estimate(BRIER, model), evidence.estimate(gain, model), part.training_rate)
    step = part.next_step(model)
    said: dict[str, tuple[Verdict, str]] = {
        "Which model": (choice, _which(part, model)),
        "Ranking": (ranking, ranking_words(model, ranking)),
        "Calibration": (calibration, calibration_words(model, calibration)),
        "Benefit": (benefit, benefit_words(model, benefit)),
    }
    if isinstance(evidence, AllClasses):
        words = performance_over_classes(part, evidence, model)
        said |= {lead: (said[lead][0], words[lead]) for lead in ("Ranking", "Calibration")}
        accuracy, _ = words["Accuracy"], said.pop("Benefit")
    if fits is not None and model in part.trained:
        more = judge_more_rows(whole(fits.study).only(fits.grid.datasets, [model]))
        why = f"{more.headline}, since {more.figures['gain'].cause}."
        said["More rows"] = more, outlook(more.forecast) if more.forecast else why
    said[NEXT] = step, f"{step.headline}. {_ADVICE[step.step]} {_how(part, model, step)}".strip()

    answer = {"Which model": "", FINDINGS: " ".join(warnings), "Ranking": "", "Accuracy": accuracy}
    answer |= {lead: text for lead, (_, text) in said.items()} | {"Note": note}
    answer = {lead: text for lead, text in answer.items() if text}
    table = _skills(part)
    styles = emphasising(part.styles, model)
    rows = [(name, styles[name], {"learner": name}) for name in table["learner"]]
    return Exhibit(
        f"The answer for {part.where}",
        tuple(answer.values()),
        f"{CAPTION} {FLATTERED}" if part.models[1:] and not part.named else CAPTION,
        skill_chart(table, rows, "") if table["skill"].notna().any() else None,
        Table(table, HEADERS, HINTS),
        leads=tuple(answer),
        verdicts={lead: verdict for lead, (verdict, _) in said.items()},
    )


def _skills(part: Assessment) -> pd.DataFrame:
    gain, estimate = skill(part.training_rate), part.evidence.estimate
    rows = [
        (name, *estimate(gain, name)[:3], estimate(BRIER, name).value, name not in part.choice.behind)
        for name in part.models
    ]
    return pd.DataFrame(rows, columns=["learner", "skill", "low", "high", "mse", "among_best"])


def _which(part: Assessment, model: str) -> str:
    choice, sentences = part.choice, [choice_words(part.choice)]
    if choice.leader is None:
        return sentences[0]
    if choice.level and np.isfinite((gap := choice.figures[choice.level[0]]).high):
        sentences.append(what_would_settle(part.evidence, choice.level[0], gap))
    if part.trained and not part.readable and part.n_models == len(part.models):
        sentences.append("Add LogisticRegression or ShrunkTree to see whether a simple model does as well.")
    if part.named and part.models[1:]:
        sentences.append(f"The test table had no say in the choice of {model}.")
    if model != choice.leader:
        sentences.append(f"The rest of this answer is about {model}.")
    return " ".join(filter(None, sentences))


def _how(part: Assessment, model: str, step: NextStep) -> str:
    if step.step == "other design":
        return f"It was also tested on {listing(part.harder_tests)}."
    if step.step != "recalibrate" or model not in part.trained:
        return ""
    if part.kind == "splits":
        return "Add a variant of it with the setting recalibrate=sigmoid, or with isotonic if its curve bends."
    return "Save the model, and update it on rows from where it will be used."


def _progress(study: Study) -> list[str]:
    done, failures, notes = len(study.fits()), study.failures(), []
    if done + len(failures) < study.plan.n_fits:
        notes.append(f"Only {done:,} of {study.plan.n_fits:,} fits are done, so all this may change.")
    if failures:
        notes.append(f"{counted(len(failures), 'fit')} failed. The first: {failures[0]}")
    return notes
