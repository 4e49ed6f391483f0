"""Each verdict in words: its headline, then a plain sentence with its figures. Nothing is decided here."""

import numpy as np

from petcore.analysis.inference import Interval
from petcore.analysis.verdicts.benefit import Benefit
from petcore.analysis.verdicts.calibration import Calibration
from petcore.analysis.verdicts.choice import Choice
from petcore.analysis.verdicts.verdict import Verdict
from petcore.report.cells import fixed, percent, with_interval
from petcore.words import listing

PLAIN_RULES = "both acting on all rows and acting on none"


def ranking_words(model: str, verdict: Verdict) -> str:
    auc = verdict.figures["auc"]
    if verdict.status == "undefined":
        return f"{verdict.headline}. {model} has no AUC, since {auc.cause}."
    text = f"{verdict.headline}. {model} has an AUC of {with_interval(auc, 3)}, where 0.5 is chance and 1 is perfect."
    if verdict.status == "unclear" and not auc.low <= 0.5:
        text += " With so few rows of one class, or among several models, chance can give that much."
    if verdict.status == "good" and auc.value > 0.9995:
        text += " So high a figure often means that a column gives the outcome away."
    return text


def accuracy_words(brier: Interval, skill: Interval, base_rate: float | None = None) -> str:
    """`base_rate` is the training table's, where the skill is measured against that."""
    if np.isnan(brier.value):
        return ""
    text = f"Its Brier score, the mean squared error of its probabilities, is {with_interval(brier, 4)}"
    if not skill.value < 1:
        return f"{text}."
    guess = "the share of positives" if base_rate is None else f"the training rows' {percent(base_rate)}"
    return f"{text}. Giving every row {guess} would score {fixed(brier.value / (1 - skill.value), 4)}."


def calibration_words(model: str, verdict: Calibration) -> str:
    gap, overall, worst = verdict.figures["ici"], verdict.overall, verdict.worst
    if overall is None:
        return f"{verdict.headline}. {model} has no calibration curve, since {gap.cause}."
    first, last, predicted, observed = map(percent, worst or overall)
    level = f"{model} gives {predicted} on average, and {observed} of the rows are positive."
    if worst is not None:
        given = first if first == last else f"from {first} to {last}"
        level = f"Where {model} says {given}, it expects {predicted} of the rows to be positive, and {observed} are."
    decimals = 1 if gap.high >= 0.01 else 2 if gap.high >= 0.001 else 3
    points = with_interval([100 * number for number in gap[:3]], decimals)
    text = f"{verdict.headline}. {level} A row's probability is off by {points} percentage points on average"
    if verdict.status == "unclear":
        return f"{text}; it takes more test rows to tell whether that matters."
    return f"{text}, which is too little to matter." if verdict.status == "good" and gap.low > 0 else f"{text}."


def benefit_words(model: str, verdict: Benefit) -> str:
    if verdict.status == "undefined":
        return f"{verdict.headline}. That takes probabilities, and rows with both outcomes."
    if verdict.thresholds is None:
        return f"{verdict.headline}. At no threshold does acting on {model} clearly beat {PLAIN_RULES}."
    first, last = (percent(threshold, 0) for threshold in verdict.thresholds)
    where = f"a threshold of {first}" if first == last else f"thresholds from {first} to {last}"
    return f"{verdict.headline}. At {where}, acting on {model} clearly beats {PLAIN_RULES}."


def choice_words(choice: Choice) -> str:
    if choice.leader is None:
        best, auc = max(choice.figures.items(), key=lambda each: np.nan_to_num(each[1].value))
        if choice.status == "undefined":
            return f"{choice.headline}. No ranking can be judged, since {auc.cause}."
        if len(choice.figures) == 1:
            return f"{choice.headline}. {best} does not rank the rows clearly better than chance."
        return (
            f"{choice.headline}. No model ranks the rows clearly better than chance: the highest AUC is "
            f"{with_interval(auc, 3)}, that of {best}."
        )
    if len(choice.figures) == 1:
        return f"{choice.headline}. There is no other model of its kind here to compare it with."
    score = fixed(choice.figures[choice.leader].value, choice.measure.decimals)
    text = f"{choice.headline}. The {choice.measure.label} of {choice.leader} is {score}"
    if choice.behind:
        beats_all = len(choice.behind) == len(choice.figures) - 1 > 3
        text += f", clearly better than that of {'every other model' if beats_all else listing(choice.behind, 3)}"
    if choice.ahead:
        text += f", {'but ' if choice.behind else ''}clearly worse than that of {listing(choice.ahead, 3)}"
    return f"{text}. {level_words({name: choice.figures[name] for name in choice.level})}".strip()


def level_words(gaps: dict[str, Interval]) -> str:
    """Of the models that are not clearly behind the leader. Undecided never reads as a tie."""
    if not gaps:
        return ""
    who, (low, high) = listing(gaps, 4), np.array([gap[1:3] for gap in gaps.values()]).T
    if np.isnan(high).any():
        return f"There are too few results to compare it with {who}."
    if max(high.max(), -low.min()) < 5e-5:
        return f"{who} {'give' if len(gaps) > 1 else 'gives'} the same score, to four decimals."
    possible = possible_gap(low.min(), high.max())
    return f"{who} {'are' if len(gaps) > 1 else 'is'} not clearly behind, and could be {possible}."


def possible_gap(low: float, high: float) -> str:
    """From the interval of how far one model is behind another.

    >>> possible_gap(-0.002, 0.011), possible_gap(0.001, 0.011)
    ('from 0.0020 better to 0.0110 worse', 'from 0.0010 to 0.0110 worse')
    """
    first, last = (fixed(abs(end), 4 if abs(end) >= 5e-5 else 6) for end in (low, high))
    if high <= 0:
        return f"from {last} to {first} better"
    return f"from {first}{' better' if low < 0 else ''} to {last} worse"
