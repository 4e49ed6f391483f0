"""A model that a person can read whole: a logistic regression as odds ratios, and a single tree as rules."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from petcore.analysis.subgroups import FEWEST_SHOWN
from petcore.data.schema import PERCENT, TIME, Feature
from petcore.learners.builtin.logistic_regression import LogOdds
from petcore.learners.builtin.tree_predictors import AllLeaves
from petcore.learners.meta.out_of_fold import predict_out_of_fold
from petcore.learners.meta.recalibration import Recalibrated
from petcore.learners.spec import Ability
from petcore.learners.training import Training
from petcore.learners.variants import Variant, parse_variant
from petcore.logistic.log_odds import sigmoid
from petcore.models.cell_text import cell_text
from petcore.models.fitting import train
from petcore.models.model import Model
from petcore.models.outline import is_single_tree, outline, rules
from petcore.models.updated import Updated
from petcore.report.cells import percent
from petcore.report.exhibit import Exhibit, Table
from petcore.report.model.equation import equation
from petcore.report.model.points import brier, own_rows, points_exhibits
from petcore.words import counted

MOST_LISTED = 200  # terms or rules, on a screen
_ODDS_RATIOS, _RULES = "Odds ratios", "Rules"
_FEW_RULES = 12
_SMALL_TREE = f"ShrunkTree[leaves={_FEW_RULES}]"
_SEPARATED = 50  # a standard error of log odds that only terms which separate the classes have


def has_formula(variant: Variant) -> bool:
    """Known without training it."""
    return variant.spec.name == "LogisticRegression" or Ability.SINGLE_TREE in variant.spec.abilities


def formula_name(model: Model) -> str:
    return _ODDS_RATIOS if isinstance(model.core, LogOdds) else _RULES if is_single_tree(model) else ""


def formula(model: Model, most_rows: int) -> Exhibit | None:
    if isinstance(model.core, LogOdds):
        return _odds_ratios(model, model.core, most_rows)
    if not is_single_tree(model):
        return None
    listed = _rules(model, most_rows)
    if model.core.leaves() <= 2 * _FEW_RULES:
        return listed
    return replace(listed, answer=(*listed.answer, f"For a tree that fits on a page, compare it with {_SMALL_TREE}."))


def specification(model: Model, most_rows: int) -> list[Exhibit]:
    """All that an article needs to print of the model; nothing if it cannot be printed."""
    is_whole = not model.schema.classes  # with several, no one equation or tree gives a class's probability
    if isinstance(regression := model.core, LogOdds):
        whole = [equation(model, regression), *points_exhibits(model, regression)] if is_whole else []
        fits = all(len(each.table.frame) <= 2 * most_rows for each in whole[:2] if each.table)
        return [_odds_ratios(model, regression, most_rows), *(whole if fits else [])]
    if not is_single_tree(model):
        return []
    training = own_rows(model) if is_whole and model.core.leaves() > 2 * _FEW_RULES else None
    return [_rules(model, most_rows, FEWEST_SHOWN), *([_small_tree(model, training)] if training else [])]


def _small_tree(model: Model, training: Training) -> Exhibit:
    small, large = parse_variant(_SMALL_TREE), parse_variant(model.name, stored=True)
    listed = _rules(replace(train(small, training), schema=model.schema), _FEW_RULES, FEWEST_SHOWN)
    text = f"A smaller tree, {_SMALL_TREE}, was fitted to the same rows. {listed.answer[0]}"
    if scores := [score for each in (small, large) if (score := _held_out_brier(each, training)) is not None]:
        text += (
            f" In five-fold cross-validation its Brier score was {scores[0]:.4f}, against {scores[1]:.4f} for "
            f"{model.name}. Lower is better."
        )
    return replace(listed, title="Rules of a small tree", answer=(text,))


def _held_out_brier(variant: Variant, training: Training) -> float | None:
    probabilities = predict_out_of_fold(training, lambda rest: train(variant, rest).predictor)
    return None if probabilities is None else brier(training, probabilities)


def _of_class(model: Model) -> str:
    return f" for {model.schema.positive} against the rest" if model.schema.classes else ""


def _adjusted(model: Model) -> str:
    if model.schema.classes:
        return " This is before any recalibration, and before the classes' probabilities are scaled to sum to 1."
    is_adjusted = isinstance(model.predictor, Recalibrated | Updated)
    return " This is the model before its probabilities were recalibrated." if is_adjusted else ""


def _odds_ratios(model: Model, regression: LogOdds, most_rows: int) -> Exhibit:
    table = pd.DataFrame(_terms(model, regression), columns=["term", "log_odds", "error"])
    for end, side in (("_low", -1), ("_high", 1)):
        table[f"log_odds{end}"] = table["log_odds"] + side * regression.critical_value * table["error"]
    with np.errstate(over="ignore"):
        for end in ("", "_low", "_high"):
            table[f"odds_ratio{end}"] = np.exp(table[f"log_odds{end}"])
    answer = (
        f"A row with each number near its median and each category at its commonest has log odds of "
        f"{regression.intercept:.4f}, a probability of {percent(float(sigmoid(regression.intercept)))}. Each "
        f"term multiplies the odds of {model.schema.event} by its ratio, with the other features held still."
    )
    if len(table) > most_rows:
        answer += f" The first {most_rows:,} of {len(table):,} terms are listed."
    caption = "With 95% Wald intervals, which take the rows as independent."
    if regression.n_groups:
        caption = f"With 95% cluster-robust intervals, which allow for the {counted(regression.n_groups, 'group')}."
    caption += _penalty(model, regression, (table["error"] > _SEPARATED).any())
    if any(number.knots for number in regression.numbers.values()):
        caption += " A spline's ratios are given at its knots."
    if table["error"].isna().all():
        caption = "There are no intervals, since the terms are too many or the groups too few."
    elif table["error"].isna().any():
        caption += " In a column with few gaps, a gap acts much as the mean does, and has no interval."
    shown = Table(
        table.head(most_rows),
        {"term": "Term", "odds_ratio": "Odds ratio", "log_odds": "Log odds"},
        shown=("term", "odds_ratio", "log_odds"),
        intervals={"odds_ratio": 2, "log_odds": 4},
    )
    return Exhibit(_ODDS_RATIOS + _of_class(model), (answer + _adjusted(model),), caption, table=shown)


def _penalty(model: Model, regression: LogOdds, is_separated: bool) -> str:
    if regression.strength == 0:
        warning = " Some terms separate the classes, so their ratios have no finite estimate and should not be used."
        return " The fit is by maximum likelihood, without a penalty." + warning * bool(is_separated)
    is_chosen = parse_variant(model.name, stored=True).given.get("penalty") == "cv" and regression.strength
    strength = f" Its ridge has a strength of {regression.strength:.3g}." if is_chosen else ""
    return f" A penalty draws a ratio towards 1 where few rows bear on it.{strength}"


def _terms(model: Model, regression: LogOdds) -> Iterator[tuple[str, float, float]]:
    """What each adds to the log odds, with its standard error."""
    for column, feature in enumerate(model.schema.features):
        if number := regression.numbers.get(column):
            step, words = _step(feature, model.profile.quantiles[column])
            median = cell_text(feature, number.median)
            if len(levels := np.unique(model.profile.quantiles[column])) == 2 and not number.knots:
                (low, high), apart = (cell_text(feature, level) for level in levels), float(np.ptp(levels))
                yield f"{feature.title} of {high}, against {low}", apart * number.slope, apart * number.slope_error
            elif not number.knots:
                yield f"{feature.title}, per {words} above {median}", step * number.slope, step * number.slope_error
            for knot, added, error in zip(
                number.knots, number.added(np.array(number.knots)), number.knot_errors, strict=True
            ):
                if (value := cell_text(feature, knot)) != median:
                    yield f"{feature.title} of {value}, against {median}", added, error
            if model.profile.n_missing[column]:
                yield f"{feature.title} missing, against {median}", number.gap, number.gap_error
        elif category := regression.categories.get(column):
            names = (*feature.categories, "missing")
            for code in [
                code for code in (*feature.shown_order, len(names) - 1) if not np.isnan(category.logits[code])
            ]:
                if code != category.reference and (code < len(feature.categories) or model.profile.n_missing[column]):
                    term = f"{feature.title} = {names[code]}, against {names[category.reference]}"
                    yield term, category.logits[code], category.errors[code]


def _step(feature: Feature, quantiles: np.ndarray) -> tuple[float, str]:
    """A round step, of about the spread of the training values."""
    if feature.unit == TIME:
        return 1 / 24, "hour"
    low, high = quantiles[[25, 75] if quantiles[75] > quantiles[25] else [0, -1]].astype(float)
    step = float(10 ** np.floor(np.log10(high - low) + 1e-6)) if high > low else 1.0
    if feature.kind == "date":
        return step, f"{step:g} days"
    return step, f"{100 * step:g} points" if feature.unit == PERCENT else f"{step:g}"


def _rules(model: Model, most_rows: int, fewest_counted: int = 0) -> Exhibit:
    """The counts of a rule with under `fewest_counted` rows are withheld, since they would be those rows' records."""
    found = rules(outline(model))
    fullest = sorted(found, key=lambda rule: -rule[1].positives - rule[1].negatives)[:most_rows]
    rows = [
        (" and ".join(tests) or "any row", leaf.estimate, leaf.positives + leaf.negatives, leaf.positives)
        for tests, leaf in sorted(fullest, key=lambda rule: -rule[1].estimate)
    ]
    table = pd.DataFrame(rows, columns=["rule", "probability", "rows", "positives"])
    answer = f"The tree is {counted(len(found), 'rule')}, and a row with no gaps meets exactly one."
    if len(found) > most_rows:
        share = table["rows"].sum() / model.card.n_rows
        answer += f" These {most_rows:,} hold the most training rows: {percent(share, 0)} of them."
    if isinstance(model.core, AllLeaves):
        answer += (
            f" {model.name} gives a weighted mean of all the rules, with most weight on those that a row nearly meets."
        )
    for column in ("rows", "positives"):
        table[column] = table[column].round().astype(int)
    caption = "The highest probability comes first. A row with a gap goes down every branch, in parts."
    if (is_small := table["rows"].between(1, fewest_counted - 1)).any():
        table[["rows", "positives"]] = table[["rows", "positives"]].astype(object).mask(is_small, None)
        caption += f" No counts are given for a rule with fewer than {fewest_counted} rows."
    headers = {
        "rule": "If",
        "probability": f"Probability of {model.schema.event}",
        "rows": "Training rows",
        "positives": "Positive",
    }
    return Exhibit(_RULES + _of_class(model), (answer + _adjusted(model),), caption, table=Table(table, headers))
